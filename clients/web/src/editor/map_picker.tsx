/** The controls that import a map from a chosen or dropped file, or from pasted text. */

import { useEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { FieldGroup, FieldGroupContext } from "../components/field_group.ts";
import { Icon } from "../components/icon.tsx";
import { NumberField } from "../components/number_field.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import { MAX_SIDE_INCHES, MIN_SIDE_INCHES, type TablePlan } from "../protocol/messages.ts";
import { type MapImporter, pastedText } from "./map_importer.ts";

type ImporterProps = { importer: MapImporter };

/**
 * `plan` is the open draft's, or null while another table is selected.
 *
 * The picker must be inside a `<dialog>`, all of which becomes the drop target.
 */
export function MapPicker({ importer, plan }: ImporterProps & { plan: TablePlan | null }) {
  const rootRef = useRef<HTMLDivElement>(null);
  const isReading = importer.isReading.value, refusal = importer.refusal.value;
  const blockingReason = importer.blockingReason.value;
  const blockedCount = importer.blockedSubmissionCount.value;
  const importFirstFile = (files: FileList | null) => files?.[0] && importer.importFile(files[0]);

  useEffect(() => {
    const dialog = rootRef.current!.closest("dialog")!, abortController = new AbortController();
    const options = { signal: abortController.signal };
    const createDragListener = (onFiles?: (files: FileList) => void) => (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      onFiles?.(event.dataTransfer.files);
    };
    dialog.addEventListener("dragover", createDragListener(), options);
    dialog.addEventListener("drop", createDragListener(importFirstFile), options);
    return () => abortController.abort();
  }, [importer]);

  useEffect(() => {
    if (isReading || refusal || blockedCount) {
      rootRef.current!.lastElementChild!.scrollIntoView({ block: "center" });
    }
  }, [isReading, refusal, blockedCount]);

  return (
    <div ref={rootRef} class="map-picker">
      {plan && <ImportResult importer={importer} plan={plan} />}
      <label class="drop-zone">
        <Icon name="upload" />
        <strong>Choose a map, or drop one here</strong>
        <small>Universal VTT, a Foundry scene, a saved table, or a photo of your table</small>
        <input
          type="file"
          class="visually-hidden"
          onChange={({ currentTarget: input }) => {
            importFirstFile(input.files);
            input.value = "";
          }}
        />
      </label>
      <PasteField importer={importer} />
      {isReading && (
        <progress
          aria-label="Reading the map"
          {...importer.uploadProgress.value < 1 && { value: importer.uploadProgress.value }}
        />
      )}
      <RefusalMessage refusal={refusal} />
      {importer.needsWidth.value && (
        <WidthPrompt
          value={importer.widthInches.value}
          onChange={(value) => importer.widthInches.value = value}
          onSubmit={() => importer.applyWidth()}
        />
      )}
      {blockingReason && blockedCount > 0 && (
        <p class="error-message" role="alert">{blockingReason}</p>
      )}
      {blockingReason && (
        <Button
          variant="link"
          onClick={() => importer.cancelImport()}
        >
          Go on without it
        </Button>
      )}
    </div>
  );
}

function ImportResult({ importer, plan }: ImporterProps & { plan: TablePlan }) {
  const { runSubmission, isBusy, refusal } = useSubmission(), remarks = importer.remarks.value;
  return (
    <>
      {remarks.length > 0 && (
        <div class="validation-status" role="status" aria-label="Changes to the map">
          <ul>{remarks.map((remark) => <li key={remark}>{remark}</li>)}</ul>
        </div>
      )}
      {plan.terrain.some(({ kind }) => kind === "window") && (
        <Button
          icon="door"
          isDisabled={isBusy}
          onClick={() => runSubmission(() => importer.convertWindowsToDoors())}
        >
          Turn the windows into doors
        </Button>
      )}
      <RefusalMessage refusal={refusal} />
    </>
  );
}

function PasteField({ importer }: ImporterProps) {
  const isOpen = importer.isPasteFieldOpen.value, inputRef = useRef<HTMLTextAreaElement>(null);
  useEffect(() => inputRef.current?.focus(), [isOpen]);
  if (!isOpen) {
    return (
      <Button variant="link" onClick={() => importer.isPasteFieldOpen.value = true}>
        Paste a table file instead
      </Button>
    );
  }
  return (
    <>
      <label class="field">
        <span>The table file's text</span>
        <textarea
          ref={inputRef}
          rows={4}
          spellcheck={false}
          value={pastedText.value}
          onInput={(event) => pastedText.value = event.currentTarget.value}
        />
      </label>
      <Button isDisabled={!pastedText.value.trim()} onClick={() => importer.importPastedText()}>
        Read it
      </Button>
    </>
  );
}

interface WidthPromptProps {
  value: number;
  onChange(inches: number): void;
  onSubmit(): void;
}

/** Not a `<form>`, because it may be nested in the new match form. */
function WidthPrompt({ value, onChange, onSubmit }: WidthPromptProps) {
  const fieldGroup = useMemo(() => new FieldGroup(), []), rootRef = useRef<HTMLDivElement>(null);
  const handleSubmit = () => fieldGroup.reportValidity() && onSubmit();
  useEffect(() => rootRef.current!.querySelector("input")!.focus(), []);
  return (
    <div ref={rootRef} class="width-prompt">
      <FieldGroupContext.Provider value={fieldGroup}>
        <NumberField
          label="Its width in inches"
          min={MIN_SIDE_INCHES}
          max={MAX_SIDE_INCHES}
          allowsDecimals
          value={value}
          onChange={onChange}
          onEnter={handleSubmit}
        />
      </FieldGroupContext.Provider>
      <Button onClick={handleSubmit}>Use this width</Button>
    </div>
  );
}
