/** The table editor: a full-window dialog over the home screen or a match. */

import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { FieldGroup, FieldGroupContext } from "../components/field_group.ts";
import { IconButton } from "../components/icon.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import {
  DraftSaveStatus,
  handleUndoShortcut,
  UndoRedoButtons,
  useDrafts,
} from "../drafts/draft_controls.tsx";
import { DraftListButton } from "../drafts/draft_list.tsx";
import type { Connection } from "../protocol/connection.ts";
import type { Catalogue, TablePlan } from "../protocol/messages.ts";
import { EditorCanvas } from "./canvas.tsx";
import { EditorController } from "./editor_controller.ts";
import { EditorStore } from "./editor_store.ts";
import { MapImporter } from "./map_importer.ts";
import { savePlan } from "./plan_conversion.ts";
import { PlanSources } from "./plan_sources.tsx";
import { SelectionSettings, TableSettings } from "./settings.tsx";
import { closeEditor, tableDrafts } from "./table_drafts.ts";
import { ValidationStatus } from "./validation.tsx";

interface TableEditorProps {
  connection: Connection;
  catalogue: Catalogue;
  /** The current table of the match that is being edited, if any. */
  matchPlan?: TablePlan;
  /** The seat count of the match that will use the table. If omitted, the user can choose it. */
  seatCount?: number;
  /** If this rejects with a refusal, the editor shows it. */
  onSubmit(plan: TablePlan): Promise<unknown> | void;
}

/** Edits the open draft of `tableDrafts`. Render it while `isEditorOpen` is true. */
export function TableEditor(props: TableEditorProps) {
  return useDrafts(tableDrafts) ? <LoadedTableEditor {...props} /> : null;
}

function LoadedTableEditor(
  { connection, catalogue, matchPlan, seatCount, onSubmit }: TableEditorProps,
) {
  const controller = useMemo(() => {
    const [defaultCreatureKind] = Object.keys(catalogue.creatures);
    return new EditorController(new EditorStore(connection, seatCount ?? 2), defaultCreatureKind);
  }, []);
  const { editorStore } = controller, dialogRef = useRef<HTMLDialogElement>(null);
  const { runSubmission, isBusy, refusal } = useSubmission();
  const fieldGroup = useMemo(() => new FieldGroup(), []);
  const importer = useMemo(() => new MapImporter(connection), []);

  useLayoutEffect(() => {
    const element = dialogRef.current!;
    element.showModal();
    element.querySelector<HTMLElement>(".viewport")?.focus();
    return () => element.close();
  }, []);
  useEffect(() => editorStore.validator.watchPlan(), []);
  useLayoutEffect(() => controller.watchDraft(), []);

  /** Complete any edit in progress and pass the plan to `handlePlan`, unless a field is invalid. */
  function finalizePlan(handlePlan: (plan: TablePlan) => void) {
    if (!fieldGroup.reportValidity()) return;
    // A deferred field commits on blur, which tapping a button does not cause on iOS.
    dialogRef.current!.querySelector<HTMLElement>("input:focus")?.blur();
    controller.activeTool.value.finishShape?.();
    handlePlan(editorStore.plan.value);
  }

  async function submitPlan(plan: TablePlan) {
    if (importer.allowSubmission()) await onSubmit(plan);
  }

  function handleKeyDown(event: KeyboardEvent) {
    if ((event.target as Element).closest("dialog") !== dialogRef.current) return;
    // Escape clears the selection. It must not also close the dialog.
    if (event.key === "Escape") event.preventDefault();
    handleUndoShortcut(event, controller.history);
  }

  return (
    <dialog
      ref={dialogRef}
      class="table-editor"
      aria-label="Table editor"
      onKeyDown={handleKeyDown}
      onCancel={(event) => {
        // A dismissed file picker also fires `cancel`, which bubbles to the dialog.
        if (event.target !== dialogRef.current) return;
        event.preventDefault();
        closeEditor();
      }}
      onClose={({ currentTarget: element }) => element.isConnected && element.showModal()}
    >
      <div class="row dark-theme">
        <h2>Table editor</h2>
        <UndoRedoButtons history={controller.history} />
        <IconButton
          icon="download"
          label="Save to a file"
          onClick={() => finalizePlan(savePlan)}
        />
        <Button
          variant="primary"
          isDisabled={isBusy}
          onClick={() => finalizePlan((plan) => runSubmission(() => submitPlan(plan)))}
        >
          Use this table
        </Button>
        <IconButton icon="close" label="Close the editor" onClick={closeEditor} />
      </div>
      <EditorCanvas controller={controller} />
      <div class="editor-sidebar stack">
        <RefusalMessage refusal={refusal} />
        <div class="row justify-between editor-drafts">
          <DraftSaveStatus drafts={tableDrafts} />
          <DraftListButton drafts={tableDrafts} />
        </div>
        <FieldGroupContext.Provider value={fieldGroup}>
          <SelectionSettings controller={controller} catalogue={catalogue} />
          <ValidationStatus validator={editorStore.validator} />
          <TableSettings controller={controller} isSeatCountFixed={seatCount !== undefined} />
        </FieldGroupContext.Provider>
        <PlanSources
          connection={connection}
          catalogue={catalogue}
          importer={importer}
          seatCount={editorStore.seatCount.value}
          matchPlan={matchPlan}
        />
        <p class="hint">
          On the table, arrow keys move a cursor or the thing in hand, and Enter taps. N takes the
          next thing, Delete removes it, and Escape lets go.
        </p>
      </div>
    </dialog>
  );
}
