/** Imports a crew from a file or pasted text, and previews the parsed crew before it is used. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/fields.tsx";
import { Icon } from "../components/icon.tsx";
import { QueryError } from "../components/query_error.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useQueryResult } from "../components/use_query.ts";
import type { Connection } from "../protocol/connection.ts";
import { uploadFile } from "../protocol/file_transfer.ts";
import { type CrewImportResult, MAX_CREW_BYTES } from "../protocol/messages.ts";
import { RefusalError } from "../protocol/refusal.ts";
import { createStoredSignal } from "../protocol/storage.ts";
import { ImportPreview } from "./import_preview.tsx";

const EXAMPLE_LIST = "Captain Okoro: carbine, knife\n2x Runner\nTrooper x3";

/** A file, or pasted text. */
type CrewSource = File | string;

/** Kept until its crew is used, so that it can be corrected after a refusal or a reload. */
const pastedText = createStoredSignal("sessionStorage", "skirmish.crew-text", "");
/** The text that a paste or a drop on the page replaced, which the text area cannot undo. */
const replacedText = createStoredSignal("sessionStorage", "skirmish.replaced-crew-text", "");

function replacePastedText(text: string): void {
  if (text === pastedText.value) return;
  if (pastedText.value) replacedText.value = pastedText.value;
  pastedText.value = text;
}

interface CrewImportProps {
  connection: Connection;
  /** Render the buttons that act on the imported crew. They call `finishImport` on success. */
  children(importResult: CrewImportResult, finishImport: () => void): ComponentChildren;
}

/** The import button. While it is mounted, a drop or paste anywhere on the page also imports. */
export function CrewImport({ connection, children }: CrewImportProps) {
  // `importId` changes with each source, to remount `ImportOutcome`.
  const dialogState = useSignal<{ source?: CrewSource; importId: number } | null>(null);
  const { source, importId } = dialogState.value ?? {};
  const closeDialog = () => dialogState.value = null;

  function openDialog(newSource?: CrewSource) {
    if (typeof newSource === "string") replacePastedText(newSource);
    dialogState.value = { source: newSource, importId: (dialogState.value?.importId ?? 0) + 1 };
  }

  function finishImport() {
    if (typeof source === "string") pastedText.value = "";
    closeDialog();
  }

  useDropAndPaste(openDialog);
  return (
    <>
      <Button icon="upload" onClick={() => openDialog()}>Import a crew</Button>
      {dialogState.value && (
        <Dialog title="Import a crew" onClose={closeDialog}>
          {source === undefined ? <CrewSourceForm onSelect={openDialog} /> : (
            <ImportOutcome
              key={importId}
              connection={connection}
              source={source}
              onSelect={openDialog}
            >
              {(importResult) => children(importResult, finishImport)}
            </ImportOutcome>
          )}
        </Dialog>
      )}
    </>
  );
}

interface ImportOutcomeProps {
  connection: Connection;
  source: CrewSource;
  /** Import another source, or with no argument, return to the form. */
  onSelect(source?: CrewSource): void;
  children(importResult: CrewImportResult): ComponentChildren;
}

function ImportOutcome({ connection, source, onSelect, children }: ImportOutcomeProps) {
  const result = useQueryResult(() => importCrew(connection, source), []);
  const isText = typeof source === "string";
  if (result?.refusal && isText) {
    return (
      <>
        <RefusalMessage refusal={result.refusal} />
        <CrewSourceForm onSelect={onSelect} />
      </>
    );
  }
  return (
    <>
      {!result && <p class="hint" role="status">Reading it…</p>}
      {result?.refusal && <QueryError failure={result} />}
      {result?.response && (
        <ImportPreview connection={connection} importResult={result.response}>
          {children}
        </ImportPreview>
      )}
      <div class="row">
        <Button variant="link" icon="back" onClick={() => onSelect()}>
          {isText ? "Change the text" : "Try another file"}
        </Button>
      </div>
    </>
  );
}

function CrewSourceForm({ onSelect }: { onSelect(source: CrewSource): void }) {
  return (
    <Form onSubmit={() => onSelect(pastedText.value)}>
      <label class="drop-zone">
        <Icon name="upload" />
        <b>Choose a file, or drop it here</b>
        <small>Text, Markdown, CSV, .xlsx, BattleScribe, New Recruit, .sg, JSON or TOML</small>
        <input
          type="file"
          class="visually-hidden"
          onChange={({ currentTarget: { files } }) => files?.[0] && onSelect(files[0])}
        />
      </label>
      <label class="field">
        <span>Or paste a list, a builder's text export, or a table with its headings</span>
        <textarea
          class="crew-textarea"
          rows={6}
          spellcheck={false}
          required
          placeholder={EXAMPLE_LIST}
          value={pastedText.value}
          onInput={(event) => pastedText.value = event.currentTarget.value}
        />
      </label>
      <div class="row justify-end">
        {replacedText.value && replacedText.value !== pastedText.value && (
          <Button
            variant="link"
            onClick={() => replacePastedText(replacedText.value)}
          >
            Restore the previous text
          </Button>
        )}
        <Button>Read it</Button>
      </div>
    </Form>
  );
}

async function importCrew(connection: Connection, source: CrewSource): Promise<CrewImportResult> {
  const file = typeof source === "string" ? new File([source], "") : source;
  if (file.size > MAX_CREW_BYTES) {
    const size = file.size.toLocaleString("en"), maxMebibytes = MAX_CREW_BYTES / 2 ** 20;
    const message = `The file is ${size} bytes; the maximum is ${maxMebibytes} MiB.`;
    throw new RefusalError({ code: "too_big", message });
  }
  const request = { type: "ReadCrew" as const, size: file.size, name: file.name };
  return (await uploadFile(connection, file, request, "CrewRead", () => {})).reading;
}

/** Call `onTransfer` with each file or text that is dropped or pasted on the page. */
function useDropAndPaste(onTransfer: (source: CrewSource) => void): void {
  useEffect(() => {
    const abortController = new AbortController(), { signal } = abortController;
    function handleTransfer(event: Event, dataTransfer: DataTransfer | null) {
      const targetInput = event.target instanceof Element &&
        event.target.closest("input, textarea");
      const text = targetInput ? "" : dataTransfer?.getData("text/plain");
      // A spreadsheet copies its cells both as text and as an image. Prefer the text.
      const transferredFile = dataTransfer?.files[0],
        isImage = transferredFile?.type.startsWith("image/");
      const source = text && (!transferredFile || isImage) ? text : transferredFile;
      if (!source || event.defaultPrevented) return;
      event.preventDefault();
      onTransfer(source);
    }
    // Allow drops. Otherwise the browser navigates away from the match to the dropped file.
    addEventListener("dragover", (event) => event.preventDefault(), { signal });
    addEventListener("drop", (event) => handleTransfer(event, event.dataTransfer), { signal });
    addEventListener("paste", (event) => handleTransfer(event, event.clipboardData), { signal });
    return () => abortController.abort();
  }, []);
}
