/** The table editor's state: the open draft's plan, its validation and the selected shape. */

import { computed, signal } from "@preact/signals";
import type { Connection } from "../protocol/connection.ts";
import type { Point, TablePlan } from "../protocol/messages.ts";
import {
  buildMoveChanges,
  buildRemovalChanges,
  getShapePoints,
  listShapes,
  type Shape,
} from "./shapes.ts";
import { tableDrafts } from "./table_drafts.ts";
import { PlanValidator } from "./validation.tsx";

export class EditorStore {
  readonly plan = tableDrafts.value;
  readonly seatCount;
  readonly validator: PlanValidator;
  /** The plan that the tools edit, which includes any automatically placed zones and loot. */
  readonly displayedPlan = computed(() => this.validator.completedPlan);
  readonly #selectedShape = signal<Shape | null>(null);

  constructor(connection: Connection, seatCount: number) {
    this.seatCount = signal(seatCount);
    this.validator = new PlanValidator(connection, this.plan, this.seatCount);
  }

  /** Null if the shape or its vertex no longer exists: validation or another tab can remove it. */
  get selectedShape(): Shape | null {
    const shape = this.#selectedShape.value;
    return shape && getShapePoints(this.displayedPlan.value, shape)[shape.vertexIndex ?? 0]
      ? shape
      : null;
  }

  selectShape(shape: Shape | null): void {
    this.#selectedShape.value = shape;
    tableDrafts.endUndoGroup();
  }

  selectNextShape(): void {
    const shapes = listShapes(this.displayedPlan.value), selectedShape = this.selectedShape;
    const selectedIndex = shapes.findIndex(({ listName, index }) =>
      listName === selectedShape?.listName && index === selectedShape.index
    );
    this.selectShape(shapes[selectedIndex + 1] ?? null);
  }

  /** Apply `changes`. Consecutive calls with one non-null `undoGroupKey` form one undo step. */
  updatePlan(changes: Partial<TablePlan>, undoGroupKey: unknown = null): void {
    tableDrafts.updateValue(changes, undoGroupKey);
  }

  moveSelectedShape(offset: Point): void {
    if (this.selectedShape) {
      const changes = buildMoveChanges(this.displayedPlan.value, this.selectedShape, offset);
      this.updatePlan(changes, "keyboard move");
    }
  }

  removeSelectedShape(): void {
    const shape = this.selectedShape;
    if (!shape) return;
    this.selectShape(null);
    this.updatePlan(buildRemovalChanges(this.displayedPlan.value, shape));
  }
}
