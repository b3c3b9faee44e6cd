/** The controls that every editor of drafts shares: undo, redo and the save status. */

import type { ReadonlySignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { IconButton } from "../components/icon.tsx";
import { getShortcutKey } from "../components/shortcut_key.ts";
import type { Named, StorageFailure } from "./draft.ts";
import type { DraftStore } from "./draft_store.ts";

const TEXT_INPUT_SELECTOR = "textarea, [type=text], [type=number]";
const FAILURE_MESSAGES: Record<StorageFailure, string> = {
  full: "Not saved: this browser's storage is full. Delete a draft, or save your work to a file.",
  unavailable: "Not saved: this browser's storage is unavailable. Save your work to a file.",
};

/** A `DraftStore`, or a wrapper that first undoes something of its own, such as a vertex. */
export interface UndoHistory {
  canUndo: ReadonlySignal<boolean>;
  canRedo: ReadonlySignal<boolean>;
  undoEdit(): unknown;
  redoEdit(): unknown;
}

/** Load `drafts`, and return whether they are ready to show and edit. */
export function useDrafts<T extends Named>(drafts: DraftStore<T>): boolean {
  useEffect(() => void drafts.loadDrafts(), [drafts]);
  return drafts.isLoaded.value;
}

export function UndoRedoButtons({ history }: { history: UndoHistory }) {
  return (
    <>
      <IconButton
        icon="undo"
        label="Undo"
        shortcut="Control+Z"
        isRepeatable
        isDisabled={!history.canUndo.value}
        onClick={() => history.undoEdit()}
      />
      <IconButton
        icon="redo"
        label="Redo"
        shortcut="Control+Y"
        isRepeatable
        isDisabled={!history.canRedo.value}
        onClick={() => history.redoEdit()}
      />
    </>
  );
}

/** Undo or redo if `event` is the shortcut, except in a text input, which has its own history. */
export function handleUndoShortcut(event: KeyboardEvent, history: UndoHistory): void {
  const key = getShortcutKey(event).toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if ((event.target as Element).matches(TEXT_INPUT_SELECTOR)) return;
  if (key === "z" && !event.shiftKey) history.undoEdit();
  else if (key === "z" || key === "y") history.redoEdit();
  else return;
  event.preventDefault();
}

/** Says whether the open draft is saved, and raises an alert if storage has failed. */
export function DraftSaveStatus<T extends Named>({ drafts }: { drafts: DraftStore<T> }) {
  const failure = drafts.storageFailure.value;
  if (failure) return <p class="error-message" role="alert">{FAILURE_MESSAGES[failure]}</p>;
  const savedText = drafts.isListed.value
    ? "Saved in this browser"
    : "Changes are saved as you make them";
  return <p class="hint">{drafts.hasUnsavedChanges.value ? "Saving…" : savedText}</p>;
}
