/** The editor's undo history: the vertices of the unfinished shape, and then the draft's edits. */

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { UndoHistory } from "../drafts/draft_controls.tsx";
import type { Point } from "../protocol/messages.ts";

/** One undone vertex. It can be redone only while the pending points are still `pointsAfter`. */
interface UndoneVertex {
  pointsBefore: Point[];
  pointsAfter: Point[];
}

export class EditorHistory implements UndoHistory {
  readonly #drafts: UndoHistory;
  readonly #pendingPoints: Signal<Point[]>;
  readonly #onDraftChange: () => void;
  readonly #undoneVertices = signal<UndoneVertex[]>([]);
  readonly #canRedoVertex = computed(() =>
    this.#undoneVertices.value.at(-1)?.pointsAfter === this.#pendingPoints.value
  );

  readonly canUndo = computed(() =>
    this.#pendingPoints.value.length > 0 || this.#drafts.canUndo.value
  );
  readonly canRedo = computed(() =>
    this.#canRedoVertex.value || (!this.#pendingPoints.value.length && this.#drafts.canRedo.value)
  );

  /** `onDraftChange` is called before an edit of `drafts` is undone or redone. */
  constructor(drafts: UndoHistory, pendingPoints: Signal<Point[]>, onDraftChange: () => void) {
    this.#drafts = drafts;
    this.#pendingPoints = pendingPoints;
    this.#onDraftChange = onDraftChange;
  }

  undoEdit(): void {
    const pointsBefore = this.#pendingPoints.value, pointsAfter = pointsBefore.slice(0, -1);
    batch(() => {
      if (pointsBefore.length) {
        const earlierVertices = this.#canRedoVertex.value ? this.#undoneVertices.value : [];
        this.#undoneVertices.value = [...earlierVertices, { pointsBefore, pointsAfter }];
        this.#pendingPoints.value = pointsAfter;
      } else {
        this.#undoneVertices.value = [];
        this.#onDraftChange();
        this.#drafts.undoEdit();
      }
    });
  }

  redoEdit(): void {
    batch(() => {
      if (this.#canRedoVertex.value) {
        this.#pendingPoints.value = this.#undoneVertices.value.at(-1)!.pointsBefore;
        this.#undoneVertices.value = this.#undoneVertices.value.slice(0, -1);
      } else if (this.canRedo.value) {
        this.#onDraftChange();
        this.#drafts.redoEdit();
      }
    });
  }
}
