/** Overlays that only this client sees: server-computed previews, the ruler and the cursor. */

import type { ReadonlySignal } from "@preact/signals";
import { FigureBadge } from "../crews/figure_badge.tsx";
import { BASE_RADIUS, type Figure, type Point, type Preview } from "../protocol/messages.ts";
import { findObjectPoint, getAimPoint, getTargetId } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import { formatInches, formatPercent } from "../text/format.ts";
import {
  computeMidpoint,
  formatPolygonPath,
  formatPolylinePath,
  measureDistance,
} from "./geometry.ts";
import { TOKEN_SCALE } from "./token.tsx";

/** A label just above `point`, with the same screen size at every zoom level. */
export function Caption({ point: [x, y], text }: { point: Point; text: string }) {
  return (
    <g transform={`translate(${x} ${y - 1.7 * BASE_RADIUS})`}>
      <text class="caption" y="-8">{text}</text>
    </g>
  );
}

export function SightLines() {
  const { selection, timeline, displayedState } = useUi();
  const { command, sight } = timeline.isLive.value && selection.preview.value || {};
  const origin = command && "figure" in command && displayedState.value.figures[command.figure]?.at;
  if (!sight || !origin) return null;
  return (
    <g class="aim-overlay">
      {sight.lines.map(({ to, crosses }, index) => (
        <path
          key={index}
          class="sight-line"
          data-crosses={crosses}
          d={formatPolylinePath([origin, to])}
        />
      ))}
    </g>
  );
}

export function CommandOverlay() {
  const { selection, timeline, displayedState } = useUi();
  const preview = timeline.isLive.value && selection.preview.value;
  if (!preview) return null;
  const { command, path, allowance } = preview, { figures } = displayedState.value;
  if (command.type === "Deploy") {
    const [figureId, point] = Object.entries(command.places ?? {})[0] ?? [];
    return figureId && point
      ? <GhostToken figure={figures[figureId]} point={point} isAllowed={!preview.objection} />
      : null;
  }
  const figure = "figure" in command ? figures[command.figure] : undefined;
  if (!figure?.at) return null;
  if (path) {
    const destination = path.points[path.points.length - 1];
    // A figure's name is below it, so the caption stays above both ends of the path.
    const captionPoint: Point = [destination[0], Math.min(destination[1], figure.at[1])];
    return (
      <g class="move-path">
        <path class="line-outline" d={formatPolylinePath(path.points)} />
        <path class="line-stroke" d={formatPolylinePath(path.points)} />
        <GhostToken figure={figure} point={destination} isAllowed={!preview.objection} />
        <Caption
          point={captionPoint}
          text={`${formatInches(path.cost)} of ${formatInches(allowance ?? 0)}`}
        />
      </g>
    );
  }
  const targetId = ("other" in command && command.other) || getTargetId(command);
  const aimPoint = getAimPoint(command) ?? findObjectPoint(displayedState.value, targetId ?? "");
  return aimPoint ? <AimReticle point={aimPoint} preview={preview} /> : null;
}

/** The previewed command's area template, the figures inside it, and any forced movement. */
export function EffectOverlay() {
  const { selection, timeline, displayedState } = useUi();
  const preview = timeline.isLive.value && selection.preview.value;
  if (!preview) return null;
  const { template, caught, shift, objection } = preview, { figures } = displayedState.value;
  const shiftedFigure = shift && figures[shift.figure];
  return (
    <g class="aim-overlay">
      {template && (
        <path
          class="area-template"
          data-harmful={caught.length > 0}
          data-allowed={!objection}
          data-thin={template.length === 2}
          d={formatPolygonPath(template)}
        />
      )}
      {caught.map(({ figure, friend }, index) => {
        const point = figures[figure]?.at;
        return point && (
          <circle
            key={index}
            class="area-target-ring"
            data-friendly={friend}
            cx={point[0]}
            cy={point[1]}
            r={1.5 * BASE_RADIUS}
          />
        );
      })}
      {shift && shiftedFigure?.at && (
        <g class="forced-move">
          <path class="line-outline" d={formatPolylinePath([shiftedFigure.at, shift.to])} />
          <path class="line-stroke" d={formatPolylinePath([shiftedFigure.at, shift.to])} />
          <GhostToken figure={shiftedFigure} point={shift.to} isAllowed />
        </g>
      )}
    </g>
  );
}

function GhostToken(
  { figure, point, isAllowed }: { figure: Figure; point: Point; isAllowed: boolean },
) {
  return (
    <g
      class="ghost-token"
      data-allowed={isAllowed}
      transform={`translate(${point}) ${TOKEN_SCALE}`}
    >
      <FigureBadge seat={figure.seat} profile={figure.profile} />
      {!isAllowed && <path class="cross-out" d="M-9-9L9 9M9-9L-9 9" />}
    </g>
  );
}

function AimReticle({ point, preview }: { point: Point; preview: Preview }) {
  const { sight, attack, roll, range } = preview;
  const chance = attack?.hit ?? roll?.chance;
  const captionParts = [
    range !== null && formatInches(range),
    chance !== undefined ? formatPercent(chance) : sight?.clear === false && "hidden",
  ];
  return (
    <g class="aim-overlay">
      <g class="reticle" transform={`translate(${point}) ${TOKEN_SCALE}`}>
        <path d="M-19-9v-10h10M9-19h10v10M19 9v10H9M-9 19h-10V9" />
      </g>
      <Caption point={point} text={captionParts.filter(Boolean).join(" · ")} />
    </g>
  );
}

export function RulerOverlay({ endpoints }: { endpoints: ReadonlySignal<[Point, Point] | null> }) {
  if (!endpoints.value) return null;
  const [startPoint, endPoint] = endpoints.value;
  return (
    <g class="ruler" role="status">
      <path class="line-outline" d={formatPolylinePath([startPoint, endPoint])} />
      <path class="line-stroke" d={formatPolylinePath([startPoint, endPoint])} />
      <path class="line-endpoints" d={`M${startPoint}h0M${endPoint}h0`} />
      <Caption
        point={computeMidpoint(startPoint, endPoint)}
        text={formatInches(measureDistance(startPoint, endPoint))}
      />
    </g>
  );
}

export function Cursor({ point }: { point: ReadonlySignal<Point | null> }) {
  if (!point.value) return null;
  const crosshairPath = "M-16 0h10M6 0h10M0-16v10M0 6v10";
  return (
    <g class="cursor" transform={`translate(${point.value}) ${TOKEN_SCALE}`}>
      <path class="line-outline" d={crosshairPath} />
      <path class="line-stroke" d={crosshairPath} />
    </g>
  );
}
