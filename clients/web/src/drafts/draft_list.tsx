/** The list of drafts, in a dialog that opens, renames, duplicates and deletes them. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form, TextField } from "../components/fields.tsx";
import { IconButton } from "../components/icon.tsx";
import type { DraftSummary } from "./database.ts";
import type { Named } from "./draft.ts";
import { DraftSaveStatus, UndoRedoButtons } from "./draft_controls.tsx";
import type { DraftStore } from "./draft_store.ts";

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function DraftListButton<T extends Named>({ drafts }: { drafts: DraftStore<T> }) {
  const isOpen = useSignal(false), closeDialog = () => isOpen.value = false;
  const summaries = drafts.summaries.value;
  return (
    <>
      <Button icon="log" onClick={() => isOpen.value = true}>Drafts</Button>
      {isOpen.value && (
        <Dialog title="Drafts" onClose={closeDialog}>
          {summaries.length === 0 && <p>No drafts yet.</p>}
          <ul class="draft-list">
            {summaries.map((summary) => (
              <DraftRow key={summary.id} drafts={drafts} summary={summary} onOpen={closeDialog} />
            ))}
          </ul>
          <div class="row draft-list-footer">
            <DraftSaveStatus drafts={drafts} />
            <UndoRedoButtons history={drafts} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function DraftRow<T extends Named>(
  { drafts, summary, onOpen }: { drafts: DraftStore<T>; summary: DraftSummary; onOpen(): void },
) {
  const { id, editedAtMs } = summary, name = summary.name.trim() || "Unnamed";
  const isCurrent = id === drafts.draftId.value;
  const editedName = useSignal<string | null>(null), isRenaming = editedName.value !== null;
  const rowRef = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    const row = rowRef.current!;
    if (!isRenaming) return;
    row.querySelector("input")!.focus();
    row.querySelector("input")!.select();
    return () => queueMicrotask(() => row.querySelector("button")?.focus());
  }, [isRenaming]);

  async function submitName() {
    await drafts.renameDraft(id, editedName.value!.trim());
    editedName.value = null;
  }

  return (
    <li ref={rowRef} aria-current={isCurrent}>
      {isRenaming
        ? (
          <Form onSubmit={submitName}>
            <TextField
              label="Draft's name"
              maxLength={drafts.maxNameLength}
              value={editedName.value!}
              onChange={(newName) => editedName.value = newName}
            />
            <div class="row justify-end">
              <Button onClick={() => editedName.value = null}>Cancel</Button>
              <Button variant="primary">Rename</Button>
            </div>
          </Form>
        )
        : (
          <>
            <button type="button" onClick={() => drafts.openDraft(id).then(onOpen)}>
              <span class="visually-hidden">Open</span> <bdi>{name}</bdi>{" "}
              <small>{TIME_FORMAT.format(editedAtMs)}{isCurrent && " · open now"}</small>
            </button>
            <IconButton
              icon="pencil"
              label={`Rename ${name}`}
              onClick={() => editedName.value = summary.name}
            />
            <IconButton
              icon="copy"
              label={`Duplicate ${name}`}
              onClick={() => drafts.duplicateDraft(id)}
            />
            <IconButton
              icon="trash"
              label={`Delete ${name}`}
              onClick={() => drafts.deleteDraft(id)}
            />
          </>
        )}
    </li>
  );
}
