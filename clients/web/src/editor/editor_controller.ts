/** The table editor's controller: tools, tool settings, snapping and keyboard input. */

import { computed, effect, type Signal, signal } from "@preact/signals";
import { INCH, type PlannedLoot, type Point, type TerrainKind } from "../protocol/messages.ts";
import { loadStoredValue, saveStoredValue } from "../protocol/storage.ts";
import { Camera } from "../table/camera.ts";
import { clampValue, measureDistance } from "../table/geometry.ts";
import { ARROW_KEY_DIRECTIONS } from "../table/table_controller.ts";
import { HIT_RADIUS_PIXELS, RulerTool } from "../table/tools.ts";
import { EditorHistory } from "./editor_history.ts";
import type { EditorStore } from "./editor_store.ts";
import { getShapePoints } from "./shapes.ts";
import { tableDrafts } from "./table_drafts.ts";
import { createEditorTools, type EditorTool, type EditorToolContext } from "./tools.ts";

const FINE_STEP_DISTANCE = INCH / 20;
const PENDING_SHAPE_STORAGE_KEY = "skirmish.pending-shape";

interface PendingShape {
  draftId: string;
  toolName: string;
  terrainKind: TerrainKind;
  points: Point[];
}

export class EditorController implements EditorToolContext {
  readonly editorStore: EditorStore;
  readonly ruler = new RulerTool();
  readonly tools: EditorTool[];
  readonly activeTool: Signal<EditorTool>;

  // Settings for the next shape to be drawn.
  readonly terrainKind = signal<TerrainKind>("wall");
  readonly lootKind = signal<PlannedLoot["kind"]>("data");
  readonly creatureKind: Signal<string>;
  readonly zoneSeatIndex = signal(0);
  /** The spacing of the snap grid in table units. 0 disables snapping. */
  readonly gridSpacing = signal(INCH / 2);

  /** The vertices of the unfinished shape. */
  readonly pendingPoints = signal<Point[]>([]);
  /** The snapped point at which the next vertex would be added. */
  readonly hoverPoint = signal<Point | null>(null);
  /** The keyboard cursor, which substitutes for the mouse pointer. */
  readonly cursor = signal<Point | null>(null);

  readonly history = new EditorHistory(
    tableDrafts,
    this.pendingPoints,
    () => this.editorStore.selectShape(null),
  );

  readonly #width = computed(() => this.editorStore.plan.value.width);
  readonly #height = computed(() => this.editorStore.plan.value.height);
  readonly camera = computed(() =>
    new Camera({ width: this.#width.value, height: this.#height.value })
  );

  constructor(editorStore: EditorStore, creatureKind: string) {
    this.editorStore = editorStore;
    this.creatureKind = signal(creatureKind);
    this.tools = [...createEditorTools(this), this.ruler];
    this.activeTool = signal(this.tools[0]);
    this.#restorePendingShape();
  }

  /**
   * Store the unfinished shape as it changes, and clear it and the selection when another draft
   * opens. Return a function that stops this.
   */
  watchDraft(): () => void {
    let previousDraftId = tableDrafts.draftId.value;
    return effect(() => {
      const draftId = tableDrafts.draftId.value;
      if (draftId !== previousDraftId) {
        previousDraftId = draftId;
        this.pendingPoints.value = [];
        this.editorStore.selectShape(null);
      }
      const pendingShape: PendingShape = {
        draftId,
        toolName: this.activeTool.value.name,
        terrainKind: this.terrainKind.value,
        points: this.pendingPoints.value,
      };
      saveStoredValue("sessionStorage", PENDING_SHAPE_STORAGE_KEY, pendingShape);
    });
  }

  /** `HIT_RADIUS_PIXELS` in table units, at the current zoom level. */
  get hitRadius(): number {
    return HIT_RADIUS_PIXELS / this.camera.value.scale.value;
  }

  selectTool(tool: EditorTool): void {
    this.activeTool.value.finishShape?.();
    this.activeTool.value.handleDeactivate?.();
    this.pendingPoints.value = [];
    this.hoverPoint.value = null;
    this.editorStore.selectShape(null);
    this.activeTool.value = tool;
  }

  roundToGrid(length: number): number {
    const spacing = this.gridSpacing.value || 1;
    return Math.round(length / spacing) * spacing;
  }

  /**
   * Snap `point` to the nearest vertex of `terrain` within half of `hitRadius`, so that walls join.
   *
   * If there is none, return the nearest grid point, clamped to the table.
   */
  snapPoint(point: Point, terrain = this.editorStore.plan.value.terrain): Point {
    const gridPoint = this.#clampToTable([this.roundToGrid(point[0]), this.roundToGrid(point[1])]);
    if (!this.gridSpacing.value) return gridPoint;
    const vertices = terrain.flatMap(({ outline }) => outline);
    const nearbyVertices = vertices.filter((vertex) =>
      measureDistance(vertex, point) <= this.hitRadius / 2
    );
    return nearbyVertices.sort((a, b) =>
      measureDistance(a, point) - measureDistance(b, point)
    )[0] ?? gridPoint;
  }

  /** Return whether `key` was handled. */
  handleKey(key: string, isFineStep: boolean): boolean {
    const { editorStore } = this, direction = ARROW_KEY_DIRECTIONS[key];
    const shortcutTool = this.tools.find((tool) => tool.shortcut === key.toUpperCase());
    if (direction) {
      this.#handleArrowKey(
        direction,
        isFineStep ? FINE_STEP_DISTANCE : this.gridSpacing.value || INCH / 4,
      );
    } else if (shortcutTool) this.selectTool(shortcutTool);
    else if (key === "Enter" || key === " ") {
      this.activeTool.value.handleTap(this.#getCursorPoint());
    } else if (key === "Delete" || key === "Backspace") this.#handleDeleteKey();
    else if (key.toUpperCase() === "N") this.#selectNextShape();
    else if (key === "Escape" && this.pendingPoints.value.length) this.pendingPoints.value = [];
    else if (key === "Escape" && editorStore.selectedShape) editorStore.selectShape(null);
    else if (key === "Escape") this.selectTool(this.tools[0]);
    else return this.camera.value.handleKey(key);
    return true;
  }

  #restorePendingShape(): void {
    const shape = loadStoredValue("sessionStorage", PENDING_SHAPE_STORAGE_KEY) as
      | PendingShape
      | null;
    const tool = this.tools.find(({ name }) => name === shape?.toolName);
    if (!tool || shape?.draftId !== tableDrafts.draftId.value || !shape.points.length) return;
    this.activeTool.value = tool;
    this.terrainKind.value = shape.terrainKind;
    this.pendingPoints.value = shape.points;
  }

  #handleDeleteKey(): void {
    if (this.pendingPoints.value.length) this.history.undoEdit();
    else this.editorStore.removeSelectedShape();
  }

  #selectNextShape(): void {
    if (this.activeTool.value !== this.tools[0]) this.selectTool(this.tools[0]);
    this.editorStore.selectNextShape();
    this.#moveCursorToSelection();
  }

  #moveCursorToSelection(): void {
    const { selectedShape, displayedPlan } = this.editorStore;
    if (selectedShape) {
      this.#moveCursor(
        getShapePoints(displayedPlan.value, selectedShape)[selectedShape.vertexIndex ?? 0],
      );
    }
  }

  #handleArrowKey([dx, dy]: Point, distance: number): void {
    if (this.editorStore.selectedShape && this.activeTool.value === this.tools[0]) {
      this.editorStore.moveSelectedShape([dx * distance, dy * distance]);
      return this.#moveCursorToSelection();
    }
    const [x, y] = this.#getCursorPoint();
    this.#moveCursor(this.#clampToTable([x + dx * distance, y + dy * distance]));
  }

  #moveCursor(point: Point): void {
    this.cursor.value = point;
    this.camera.value.revealPoints([point]);
    this.activeTool.value.handleHover?.(point);
  }

  #getCursorPoint(): Point {
    const [x, y] = this.camera.value.center.value;
    return this.cursor.value ?? this.#clampToTable([this.roundToGrid(x), this.roundToGrid(y)]);
  }

  #clampToTable([x, y]: Point): Point {
    return [clampValue(x, 0, this.#width.value), clampValue(y, 0, this.#height.value)];
  }
}
