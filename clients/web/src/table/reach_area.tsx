/** The area in which the selected figure's move can end, drawn from overlapping polygons. */

import { useId } from "preact/hooks";
import { INCH, type ReachPolygons } from "../protocol/messages.ts";
import { useUi } from "../store/context.ts";
import { formatPolygonPath } from "./geometry.ts";

export function ReachArea() {
  const { selection, timeline, isDrawingEarlierTurn } = useUi();
  const isAiming = selection.pendingCommand.value && selection.pendingCommand.value.type !== "Move";
  const reach = timeline.isLive.value && !isDrawingEarlierTurn.value && !isAiming &&
    selection.reach.value;
  return reach && reach.fans.length > 0 ? <PolygonUnion reach={reach} /> : null;
}

/**
 * Fills a rectangle through a mask, whose opaque layers cover every edge inside the union: all
 * outlines are painted first, and then all interiors.
 */
function PolygonUnion({ reach: { fans, holes } }: { reach: ReachPolygons }) {
  const id = useId(), bounds = computeBounds(fans);
  // The fans all wind the same way, so the non-zero fill of one path is their union.
  const fanPath = fans.map(formatPolygonPath).join("");
  const renderHoles = () =>
    holes.map((hole, index) => <path key={index} d={formatPolygonPath(hole)} />);
  return (
    <>
      <clipPath id={`${id}-clip`}>
        <path d={fanPath} />
      </clipPath>
      <mask id={`${id}-mask`} maskUnits="userSpaceOnUse" {...bounds}>
        <path class="reach-outline" d={fanPath} />
        <path class="reach-interior" d={fanPath} />
        <g class="reach-outline" clip-path={`url(#${id}-clip)`}>{renderHoles()}</g>
        <g class="reach-holes">{renderHoles()}</g>
      </mask>
      <rect class="reach-area" mask={`url(#${id}-mask)`} {...bounds} />
    </>
  );
}

/** Return the bounding box of `fans`, with a margin for the outline. */
function computeBounds(fans: ReachPolygons["fans"]) {
  const points = fans.flat(), margin = INCH / 2;
  const [[x, width], [y, height]] = [0, 1].map((axis) => {
    const min = points.reduce((min, point) => Math.min(min, point[axis]), Infinity);
    const max = points.reduce((max, point) => Math.max(max, point[axis]), -Infinity);
    return [min - margin, max - min + 2 * margin];
  });
  return { x, y, width, height };
}
