/** The table editor's tools. Every shape can be drawn by dragging, tapping or the keyboard. */

import type { Signal } from "@preact/signals";
import {
  MAX_MARKERS,
  type PlannedLoot,
  type Point,
  type TablePlan,
  type TerrainKind,
} from "../protocol/messages.ts";
import type { DragHandler, Tool } from "../store/tool.ts";
import { measureDistance } from "../table/geometry.ts";
import { cropPlan } from "./crop.ts";
import type { EditorStore } from "./editor_store.ts";
import {
  buildMoveChanges,
  buildRectangle,
  buildZone,
  findShapeAt,
  getShapePoints,
  type Shape,
} from "./shapes.ts";

export interface EditorTool extends Tool {
  hint?: string;
  /** The category of shape that the tool draws. It determines the sidebar's settings. */
  shapeCategory?: "terrain" | "loot" | "creature" | "zone";
  /** Return the preview path for `points`. By default, the preview is a polyline through them. */
  buildPreviewPath?(points: Point[]): Point[];
  /** Commit the pending shape, for a tool that accepts any number of points. */
  finishShape?(): void;
}

/** The state and snapping functions that the tools share. `EditorController` documents them. */
export interface EditorToolContext {
  readonly editorStore: EditorStore;
  readonly terrainKind: Signal<TerrainKind>;
  readonly lootKind: Signal<PlannedLoot["kind"]>;
  readonly creatureKind: Signal<string>;
  readonly zoneSeatIndex: Signal<number>;
  readonly pendingPoints: Signal<Point[]>;
  readonly hoverPoint: Signal<Point | null>;
  readonly hitRadius: number;
  roundToGrid(length: number): number;
  snapPoint(point: Point, terrain?: TablePlan["terrain"]): Point;
}

export function createEditorTools(context: EditorToolContext): EditorTool[] {
  const { editorStore } = context, getDisplayedPlan = () => editorStore.displayedPlan.value;

  function addTerrain(outline: Point[], thin: boolean, kind = context.terrainKind.value): void {
    const piece = { kind, outline, name: "", thin, firm: false, open: false };
    editorStore.updatePlan({ terrain: [...getDisplayedPlan().terrain, piece] });
  }

  function setZone(corner: Point, oppositeCorner: Point): void {
    const zones = getDisplayedPlan().zones!,
      seatIndex = Math.min(context.zoneSeatIndex.value, zones.length);
    editorStore.updatePlan({
      zones: zones.toSpliced(seatIndex, 1, buildZone(corner, oppositeCorner)),
    });
    context.zoneSeatIndex.value = (seatIndex + 1) % editorStore.seatCount.value;
  }

  return [
    { name: "Select", icon: "pointer", shortcut: "V", ...createSelectHandlers(context) },
    {
      name: "Box",
      icon: "box",
      shortcut: "B",
      shapeCategory: "terrain",
      ...createRectangleHandlers(
        context,
        (corner, oppositeCorner) => addTerrain(buildRectangle(corner, oppositeCorner), false),
      ),
    },
    {
      name: "Outline",
      icon: "outline",
      shortcut: "O",
      shapeCategory: "terrain",
      hint: "Tap each corner, and then the first or the last again.",
      ...createPolylineHandlers(context, 3, (points) => addTerrain(points, false)),
    },
    {
      name: "Line",
      icon: "line",
      shortcut: "L",
      shapeCategory: "terrain",
      hint: "Drag a straight line, or tap each bend and then the last again.",
      ...createPolylineHandlers(context, 2, (points) => addTerrain(points, true)),
      startDrag: (startPoint) =>
        context.pendingPoints.value.length
          ? null
          : createTwoPointHandlers(context, (...endpoints) => addTerrain(endpoints, true))
            .startDrag(startPoint),
    },
    {
      name: "Door",
      icon: "door",
      shortcut: "D",
      hint: "Drag from post to post, or tap both. It cuts a doorway in the wall under it.",
      ...createTwoPointHandlers(context, (...endpoints) => addTerrain(endpoints, true, "door")),
    },
    {
      name: "Window",
      icon: "window",
      shortcut: "W",
      hint: "Drag along a wall, or tap both ends. Sight and shots pass, and figures do not.",
      ...createTwoPointHandlers(context, (...endpoints) => addTerrain(endpoints, true, "window")),
    },
    {
      name: "Loot",
      icon: "loot",
      shortcut: "T",
      shapeCategory: "loot",
      ...createMarkerHandlers(
        context,
        "loot",
        (point) => ({ kind: context.lootKind.value, at: point }),
      ),
    },
    {
      name: "Creature",
      icon: "creature",
      shortcut: "C",
      shapeCategory: "creature",
      ...createMarkerHandlers(
        context,
        "creatures",
        (point) => ({ kind: context.creatureKind.value, at: point, round: 0 }),
      ),
    },
    {
      name: "Zone",
      icon: "flag",
      shortcut: "Z",
      shapeCategory: "zone",
      ...createRectangleHandlers(context, setZone),
    },
    {
      name: "Crop",
      icon: "crop",
      shortcut: "X",
      ...createRectangleHandlers(
        context,
        (...corners) => editorStore.updatePlan(cropPlan(editorStore.plan.value, ...corners)),
      ),
      hint: "Drag over the part to keep, or tap two of its corners. Then check the table's width.",
    },
  ];
}

function createSelectHandlers(context: EditorToolContext) {
  const { editorStore } = context;

  /** Return the shape at `point`. A vertex of the selected shape takes priority. */
  function findTargetShape(point: Point): Shape | null {
    const plan = editorStore.displayedPlan.value, { selectedShape } = editorStore;
    const vertexDistances = selectedShape
      ? getShapePoints(plan, selectedShape).map((vertex) => measureDistance(vertex, point))
      : [];
    const minDistance = Math.min(...vertexDistances);
    if (vertexDistances.length > 1 && minDistance <= context.hitRadius) {
      return { ...selectedShape!, vertexIndex: vertexDistances.indexOf(minDistance) };
    }
    return findShapeAt(plan, point, context.hitRadius / 2);
  }

  function startDrag(startPoint: Point): DragHandler | null {
    const shape = findTargetShape(startPoint), plan = editorStore.displayedPlan.value;
    if (!shape) return null;
    editorStore.selectShape(shape);
    const otherTerrain = plan.terrain.filter((_, index) =>
      shape.listName !== "terrain" || index !== shape.index
    );
    const dragHandler: DragHandler = {
      handleMove(currentPoint) {
        const draggedVertex = shape.vertexIndex === undefined
          ? null
          : getShapePoints(plan, shape)[shape.vertexIndex];
        const [x, y] = draggedVertex ? context.snapPoint(currentPoint, otherTerrain) : currentPoint;
        const offset: Point = draggedVertex
          ? [x - draggedVertex[0], y - draggedVertex[1]]
          : [context.roundToGrid(x - startPoint[0]), context.roundToGrid(y - startPoint[1])];
        editorStore.updatePlan(buildMoveChanges(plan, shape, offset), dragHandler);
      },
    };
    return dragHandler;
  }

  const hint = "Tap something to change it. Drag it to move it, or drag one of its corners.";
  return {
    hint,
    startDrag,
    handleTap: (point: Point) => editorStore.selectShape(findTargetShape(point)),
  };
}

function createHoverHandler(context: EditorToolContext) {
  return (point: Point | null) =>
    void (context.hoverPoint.value = point && context.snapPoint(point));
}

/** Return handlers that call `addShape` with two distinct points, from two taps or one drag. */
function createTwoPointHandlers(
  context: EditorToolContext,
  addShape: (startPoint: Point, endPoint: Point) => void,
) {
  const handleHover = createHoverHandler(context);
  function handleTap(point: Point): void {
    const [firstPoint] = context.pendingPoints.value, snappedPoint = context.snapPoint(point);
    context.pendingPoints.value = firstPoint ? [] : [snappedPoint];
    context.hoverPoint.value = null;
    if (firstPoint && measureDistance(firstPoint, snappedPoint) > 0) {
      addShape(firstPoint, snappedPoint);
    }
  }
  function startDrag(startPoint: Point): DragHandler {
    context.pendingPoints.value = [context.snapPoint(startPoint)];
    return { handleMove: handleHover, handleDrop: handleTap };
  }
  return { handleTap, handleHover, startDrag };
}

function createRectangleHandlers(
  context: EditorToolContext,
  addShape: (corner: Point, oppositeCorner: Point) => void,
) {
  return {
    hint: "Drag from corner to corner, or tap both.",
    buildPreviewPath: ([start, end = start]: Point[]) => [...buildRectangle(start, end), start],
    ...createTwoPointHandlers(
      context,
      (corner, oppositeCorner) =>
        corner[0] !== oppositeCorner[0] && corner[1] !== oppositeCorner[1] &&
        addShape(corner, oppositeCorner),
    ),
  };
}

/** Return handlers that add a point per tap, and pass at least `minPointCount` to `addShape`. */
function createPolylineHandlers(
  context: EditorToolContext,
  minPointCount: number,
  addShape: (points: Point[]) => void,
) {
  function finishShape(): void {
    const points = context.pendingPoints.value;
    context.pendingPoints.value = [];
    if (points.length >= minPointCount) addShape(points);
  }
  function handleTap(point: Point): void {
    const points = context.pendingPoints.value, snappedPoint = context.snapPoint(point);
    const isTapOnVertex = (vertex?: Point) =>
      !!vertex &&
      (measureDistance(vertex, snappedPoint) === 0 ||
        measureDistance(vertex, point) <= context.hitRadius / 2);
    if (isTapOnVertex(points.at(-1))) return finishShape();
    if (points.length < 3 || !isTapOnVertex(points[0])) {
      return void (context.pendingPoints.value = [...points, snappedPoint]);
    }
    // A polygon is closed implicitly. A polyline must repeat its first point.
    if (minPointCount === 2) context.pendingPoints.value = [...points, points[0]];
    finishShape();
  }
  return { handleTap, finishShape, handleHover: createHoverHandler(context) };
}

function createMarkerHandlers<TListName extends "loot" | "creatures">(
  context: EditorToolContext,
  listName: TListName,
  buildMarker: (point: Point) => NonNullable<TablePlan[TListName]>[number],
) {
  function handleTap(point: Point): void {
    const markers = context.editorStore.displayedPlan.value[listName]!;
    if (markers.length >= MAX_MARKERS) return;
    context.editorStore.updatePlan({
      [listName]: [...markers, buildMarker(context.snapPoint(point))],
    });
  }
  return { hint: "Tap where it goes.", handleTap, handleHover: createHoverHandler(context) };
}
