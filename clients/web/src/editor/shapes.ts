/** Hit testing and editing of terrain, zones, loot and creatures as shapes with vertices. */

import type { PlannedZone, Point, TablePlan } from "../protocol/messages.ts";
import { clampValue, measureDistance } from "../table/geometry.ts";

/** In hit-test order, from the top layer to the bottom. */
const SHAPE_LIST_NAMES = ["creatures", "loot", "terrain", "zones"] as const;

export type ShapeListName = typeof SHAPE_LIST_NAMES[number];

export interface Shape {
  listName: ShapeListName;
  index: number;
  /** Set when a single vertex is selected, not the entire shape. */
  vertexIndex?: number;
}

export function listShapes(plan: TablePlan): Shape[] {
  return SHAPE_LIST_NAMES.flatMap((listName) =>
    (plan[listName] ?? []).map((_, index) => ({ listName, index }))
  );
}

export function getShapePoints(plan: TablePlan, { listName, index }: Shape): Point[] {
  const item = plan[listName]?.[index];
  if (!item) return [];
  if ("at" in item) return [item.at];
  return "outline" in item
    ? item.outline
    : buildRectangle([item.west, item.north], [item.east, item.south]);
}

export function isPolyline(plan: TablePlan, { listName, index }: Shape): boolean {
  return listName === "terrain" && plan.terrain[index].thin;
}

/** Return the plan changes that move `shape`, or only its selected vertex, by `[dx, dy]`. */
export function buildMoveChanges(
  plan: TablePlan,
  shape: Shape,
  [dx, dy]: Point,
): Partial<TablePlan> {
  const { listName, index, vertexIndex } = shape;
  const points = getShapePoints(plan, shape)
    .map(([x, y], i): Point => (vertexIndex ?? i) === i ? [x + dx, y + dy] : [x, y]);
  const anchorIndex = vertexIndex ?? 0;
  const changes = listName === "zones"
    ? buildZone(points[anchorIndex], points[(anchorIndex + 2) % 4])
    : listName === "terrain"
    ? { outline: points }
    : { at: points[0] };
  return {
    [listName]: plan[listName]!.map((item, i) => i === index ? { ...item, ...changes } : item),
  };
}

/** Return the plan changes that remove `shape`, or only its selected vertex if enough remain. */
export function buildRemovalChanges(
  plan: TablePlan,
  { listName, index, vertexIndex }: Shape,
): Partial<TablePlan> {
  const piece = listName === "terrain" ? plan.terrain[index] : null;
  if (piece && vertexIndex !== undefined && piece.outline.length > (piece.thin ? 2 : 3)) {
    const outline = piece.outline.toSpliced(vertexIndex, 1);
    return { terrain: plan.terrain.with(index, { ...piece, outline }) };
  }
  return { [listName]: plan[listName]!.toSpliced(index, 1) };
}

/**
 * Return the nearest shape with an edge within `hitRadius` of `point`, or else one containing it.
 *
 * Edges take priority so that a small shape on top of a large one can be selected. A door or
 * window takes priority over the wall under it.
 */
export function findShapeAt(plan: TablePlan, point: Point, hitRadius: number): Shape | null {
  const shapes = listShapes(plan);
  const measureEdgeDistance = (shape: Shape) => {
    const vertices = getShapePoints(plan, shape), isMarker = vertices.length === 1;
    const path = isPolyline(plan, shape) ? vertices : [...vertices, vertices[0]];
    const distances = path.slice(1).map((segmentEnd, index) =>
      measureDistance(point, projectOntoSegment(path[index], segmentEnd, point))
    );
    if (isMarker) return distances[0] - 2 * hitRadius;
    return Math.min(...distances) - (isOpening(plan, shape) ? hitRadius / 2 : 0);
  };
  const [nearest] = shapes.map((shape) => ({ shape, distance: measureEdgeDistance(shape) }))
    .sort((a, b) => a.distance - b.distance);
  if (nearest && nearest.distance <= hitRadius) return nearest.shape;
  const containingShapes = shapes.filter((shape) =>
    !isPolyline(plan, shape) && isInsidePolygon(getShapePoints(plan, shape), point)
  );
  return containingShapes.findLast(({ listName }) => listName === "terrain") ??
    containingShapes[0] ?? null;
}

export function buildRectangle([ax, ay]: Point, [bx, by]: Point): Point[] {
  return [[ax, ay], [bx, ay], [bx, by], [ax, by]];
}

export function buildZone([ax, ay]: Point, [bx, by]: Point): PlannedZone {
  const { min, max } = Math;
  return { west: min(ax, bx), north: min(ay, by), east: max(ax, bx), south: max(ay, by) };
}

function isOpening(plan: TablePlan, { listName, index }: Shape): boolean {
  return listName === "terrain" && ["door", "window"].includes(plan.terrain[index].kind);
}

function projectOntoSegment([ax, ay]: Point, [bx, by]: Point, [x, y]: Point): Point {
  const dx = bx - ax, dy = by - ay;
  const lineFraction = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1);
  const segmentFraction = clampValue(lineFraction, 0, 1);
  return [ax + dx * segmentFraction, ay + dy * segmentFraction];
}

export function isInsidePolygon(outline: Point[], [x, y]: Point): boolean {
  const crossings = outline.filter(([ax, ay], index) => {
    const [bx, by] = outline.at(index - 1)!;
    return (ay > y) !== (by > y) && x < ax + (bx - ax) * (y - ay) / (by - ay);
  });
  return crossings.length % 2 === 1;
}
