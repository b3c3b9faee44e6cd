/** Crops a plan to a rectangle. The image keeps its position under the terrain. */

import {
  INCH,
  MIN_SIDE_INCHES,
  type PlannedPiece,
  type Point,
  type TablePlan,
} from "../protocol/messages.ts";
import { getImageCorners, transformPlanPoints } from "./plan_conversion.ts";
import { buildZone, isInsidePolygon } from "./shapes.ts";

/**
 * Return the part of `plan` between two opposite corners, enlarged to the minimum table size.
 *
 * Terrain and markers outside it are removed. If a zone no longer fits, or no loot is left, those
 * revert to automatic placement.
 */
export function cropPlan(plan: TablePlan, corner: Point, oppositeCorner: Point): TablePlan {
  const area = buildZone(corner, oppositeCorner);
  const width = Math.max(area.east - area.west, MIN_SIDE_INCHES * INCH);
  const height = Math.max(area.south - area.north, MIN_SIDE_INCHES * INCH);
  const west = Math.min(area.west, plan.width - width);
  const north = Math.min(area.north, plan.height - height);
  const shiftedPlan = transformPlanPoints(
    { ...plan, picture_corners: getImageCorners(plan) },
    ([x, y]) => [x - west, y - north],
  );
  const isOnTable = ({ at: [x, y] }: { at: Point }) => 0 < x && x < width && 0 < y && y < height;
  const doZonesFit = shiftedPlan.zones?.every((zone) =>
    Math.min(zone.west, zone.north, width - zone.east, height - zone.south) >= 0
  );
  const loot = shiftedPlan.loot?.filter(isOnTable);
  return {
    ...shiftedPlan,
    width,
    height,
    terrain: shiftedPlan.terrain.filter((piece) => isPieceOnTable(piece, [width, height])),
    zones: doZonesFit ? shiftedPlan.zones : null,
    loot: loot?.length ? loot : null,
    creatures: shiftedPlan.creatures.filter(isOnTable),
  };
}

function isPieceOnTable({ outline, thin }: PlannedPiece, tableSize: Point): boolean {
  const path = thin ? outline : [...outline, outline[0]];
  return path.slice(1).some((end, index) => isSegmentOnTable(path[index], end, tableSize)) ||
    (!thin && isInsidePolygon(outline, [0, 0]));
}

/** Clip the segment's parameter range to each axis in turn, as Liang-Barsky clipping does. */
function isSegmentOnTable(start: Point, end: Point, tableSize: Point): boolean {
  let entryFraction = 0, exitFraction = 1;
  for (const axis of [0, 1]) {
    const delta = end[axis] - start[axis];
    if (delta === 0) {
      if (start[axis] < 0 || start[axis] > tableSize[axis]) return false;
      continue;
    }
    const fractions = [-start[axis] / delta, (tableSize[axis] - start[axis]) / delta];
    entryFraction = Math.max(entryFraction, Math.min(...fractions));
    exitFraction = Math.min(exitFraction, Math.max(...fractions));
  }
  return entryFraction < exitFraction;
}
