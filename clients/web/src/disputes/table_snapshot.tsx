/** A static SVG of the table before a step, zoomed to the figures involved. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { INCH, type Point, type Preview, type State, type Table } from "../protocol/messages.ts";
import { listEvents, type Step } from "../protocol/steps.ts";
import { formatPolygonPath, formatPolylinePath } from "../table/geometry.ts";
import { stackLabels } from "../table/label_layout.ts";
import { LootMarker } from "../table/loot_marker.tsx";
import { Caption } from "../table/overlays.tsx";
import { Features, Scenery } from "../table/terrain.tsx";
import { FigureToken, TOKEN_SCALE } from "../table/token.tsx";

const VIEW_MARGIN = 3 * INCH;

interface TableSnapshotProps {
  state: State;
  preview: Preview | null;
  step: Step;
}

export function TableSnapshot({ state, preview, step }: TableSnapshotProps) {
  const isZoomedOut = useSignal(false), widthPixels = useSignal(400);
  const svgRef = useRef<SVGSVGElement>(null);
  useLayoutEffect(
    () => void (widthPixels.value = svgRef.current?.clientWidth || widthPixels.value),
    [],
  );
  const { table, figures } = state;
  if (!table) return null;

  const actor = preview && "figure" in preview.command ? figures[preview.command.figure] : null;
  const targets = listEvents(step, "AttackDeclared").map(({ target }) => figures[target]);
  const involvedFigures = [...new Set([actor, ...targets])].filter((figure) => !!figure);
  const paths = listEvents(step, "FigureMoved").map(({ path }) => path);
  const templateOutlines = listEvents(step, "TemplateLaid").map(({ outline }) => outline);
  const focusPoints = [
    ...involvedFigures.flatMap(({ at: point }) => point ? [point] : []),
    ...paths.flat(),
    ...templateOutlines.flat(),
  ];
  const [x, y, sideLength] = computeBoundingSquare(isZoomedOut.value ? [] : focusPoints, table);
  const nameLabels = involvedFigures.flatMap(({ at: point, profile }) =>
    point ? [{ point, text: profile.name }] : []
  );
  const sightOrigin = actor?.at, sight = preview?.sight;

  return (
    <figure class="table-snapshot">
      <svg
        ref={svgRef}
        role="img"
        aria-label="The table as it stood"
        viewBox={`${x} ${y} ${sideLength} ${sideLength}`}
        style={{ "--units-per-pixel": sideLength / widthPixels.value }}
      >
        <Scenery table={table} />
        <Features features={state.features} />
        {templateOutlines.map((outline, index) => (
          <path key={index} class="area-template" data-harmful d={formatPolygonPath(outline)} />
        ))}
        {sightOrigin &&
          sight?.lines.map(({ to: endPoint, crosses }, index) => (
            <path
              key={index}
              class="sight-line"
              data-crosses={crosses}
              d={formatPolylinePath([sightOrigin, endPoint])}
            />
          ))}
        <g class="move-path">
          <path class="line-outline" d={paths.map(formatPolylinePath).join("")} />
          <path class="line-stroke" d={paths.map(formatPolylinePath).join("")} />
        </g>
        {Object.entries(state.loot).map(([id, { at: point, kind, locked }]) =>
          point && (
            <g key={id} transform={`translate(${point}) ${TOKEN_SCALE}`}>
              <LootMarker kind={kind} locked={locked} />
            </g>
          )
        )}
        {Object.values(figures).map((figure) =>
          figure.at && (
            <FigureToken
              key={figure.id}
              state={state}
              figure={figure}
              point={figure.at}
              conditions={[]}
              ring={figure === actor
                ? "active"
                : involvedFigures.includes(figure)
                ? "target"
                : undefined}
            />
          )
        )}
        {stackLabels(nameLabels, widthPixels.value / sideLength).map((label, index) => (
          <Caption key={index} {...label} />
        ))}
      </svg>
      <figcaption class="hint">
        <span>
          Just before the step.{sight &&
            " Sight is solid if clear, dashed through cover, and dotted if blocked."}
        </span>
        {focusPoints.length > 0 && (
          <Button
            variant="link"
            onClick={() => isZoomedOut.value = !isZoomedOut.value}
          >
            {isZoomedOut.value ? "Close up" : "Whole table"}
          </Button>
        )}
      </figcaption>
    </figure>
  );
}

/** Return `[x, y, sideLength]` of a square around `focusPoints`, or around the table if empty. */
function computeBoundingSquare(focusPoints: Point[], { width, height }: Table): number[] {
  const points = focusPoints.length ? focusPoints : [[0, 0], [width, height]];
  const axisRanges = [0, 1].map((axis) => points.map((point) => point[axis]))
    .map((values) => [Math.min(...values), Math.max(...values)]);
  const margin = focusPoints.length ? VIEW_MARGIN : INCH;
  const sideLength = Math.max(...axisRanges.map(([min, max]) => max - min)) + 2 * margin;
  return [...axisRanges.map(([min, max]) => (min + max - sideLength) / 2), sideLength];
}
