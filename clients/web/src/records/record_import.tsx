/** The home screen's dialogs for importing and verifying a match record. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { reportIfDismissed, useIsMounted } from "../components/dismissed_form.ts";
import { Form, TextField } from "../components/fields.tsx";
import { InviteLinks } from "../components/invite_links.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import type { Connection } from "../protocol/connection.ts";
import { uploadFile } from "../protocol/file_transfer.ts";
import type { Links, Verdict } from "../protocol/messages.ts";
import { formatCount } from "../text/format.ts";

const HASH_HEX_LENGTH = 64;

const VERDICT_LABELS: Record<Verdict["status"], string> = {
  verified: "Verified: everything was checked",
  incomplete: "Incomplete: nothing is wrong, but not all could be checked",
  failed: "Failed",
};

interface RecordDialogProps {
  connection: Connection;
  onClose(): void;
}

export function RecordImportSection({ connection }: { connection: Connection }) {
  const activeDialog = useSignal<"import" | "verify" | null>(null);
  const closeDialog = () => activeDialog.value = null;
  return (
    <section class="stack" aria-label="Records">
      <h2>Records</h2>
      <p class="hint">
        A record is a whole match in one file. Export one from a match's Match tab.
      </p>
      <div class="row">
        <Button icon="upload" onClick={() => activeDialog.value = "import"}>Import a record</Button>
        <Button icon="search" onClick={() => activeDialog.value = "verify"}>Check a record</Button>
      </div>
      {activeDialog.value === "import" && (
        <ImportDialog connection={connection} onClose={closeDialog} />
      )}
      {activeDialog.value === "verify" && (
        <VerifyDialog connection={connection} onClose={closeDialog} />
      )}
    </section>
  );
}

function ImportDialog({ connection, onClose }: RecordDialogProps) {
  const links = useSignal<Links | null>(null), isMounted = useIsMounted();

  async function importRecord(file: File, onProgress: (fraction: number) => void) {
    const request = { type: "ImportMatch" as const, size: file.size };
    const pendingLinks = uploadFile(connection, file, request, "Links", onProgress);
    links.value = await reportIfDismissed("Import", isMounted, pendingLinks);
  }

  return links.value
    ? (
      <Dialog key="links" title="The match is imported" onClose={onClose}>
        {links.value.verdict && (
          <div role="status" aria-label="Verdict">
            <VerificationResult {...links.value.verdict} />
          </div>
        )}
        <p>It has its whole history, and these new links.</p>
        <InviteLinks tokens={links.value.tokens} />
      </Dialog>
    )
    : (
      <Dialog key="form" title="Import a record" onClose={onClose}>
        <FileForm submitLabel="Import" onSubmit={importRecord}>
          <p class="hint">It is checked first. If it fails, nothing is imported.</p>
        </FileForm>
      </Dialog>
    );
}

function VerifyDialog({ connection, onClose }: RecordDialogProps) {
  const headHashText = useSignal(""), verdict = useSignal<Verdict | null>(null);
  const clearVerdict = () => verdict.value = null;

  async function verifyRecord(file: File, onProgress: (fraction: number) => void) {
    clearVerdict();
    const expectedHeadHash = headHashText.value.trim().toLowerCase() || undefined;
    const request = { type: "VerifyRecord" as const, size: file.size, head: expectedHeadHash };
    verdict.value = (await uploadFile(connection, file, request, "Verified", onProgress)).verdict;
  }

  return (
    <Dialog title="Check a record" onClose={onClose}>
      {/* Clear the verdict when the file or the head hash changes, as it no longer applies. */}
      <div onInput={clearVerdict}>
        <FileForm submitLabel="Check" onSubmit={verifyRecord}>
          <TextField
            label="A head of the chain that you saw in play"
            placeholder="Optional. A dozen digits will do"
            maxLength={HASH_HEX_LENGTH}
            value={headHashText.value}
            onChange={(value) => headHashText.value = value}
          />
        </FileForm>
      </div>
      <div role="status" aria-label="Verdict">
        {verdict.value && <VerificationResult {...verdict.value} />}
      </div>
    </Dialog>
  );
}

function VerificationResult({ status, steps, dice, head, unchecked, warnings, problem }: Verdict) {
  return (
    <div class="verification-result card stack" data-status={status}>
      <h3>{VERDICT_LABELS[status]}</h3>
      {problem ? <p>{problem}</p> : (
        <>
          <p>
            The chain is valid. {formatCount(steps, "step")} followed from the rules, and {dice}
            {" "}
            {dice === 1 ? "die" : "dice"} from a published secret.
          </p>
          {unchecked.map((description) => (
            <p key={description}>
              <b>Not checked:</b> {description}
            </p>
          ))}
          {warnings.map((warning) => <p key={warning}>{warning}</p>)}
          <p class="hint">Its head is {head}</p>
        </>
      )}
    </div>
  );
}

interface FileFormProps {
  submitLabel: string;
  onSubmit(file: File, onProgress: (fraction: number) => void): Promise<void>;
  children: ComponentChildren;
}

function FileForm({ submitLabel, onSubmit, children }: FileFormProps) {
  const selectedFile = useSignal<File | undefined>(undefined), uploadProgress = useSignal(0);
  const { runSubmission, isBusy, refusal } = useSubmission();

  function handleSubmit() {
    const file = selectedFile.value;
    if (file) runSubmission(() => onSubmit(file, (fraction) => uploadProgress.value = fraction));
  }

  return (
    <Form onSubmit={handleSubmit}>
      <label class="field file-field">
        <span>Record file</span>
        <input
          type="file"
          required
          disabled={isBusy}
          onChange={({ currentTarget }) => selectedFile.value = currentTarget.files?.[0]}
        />
      </label>
      {children}
      <RefusalMessage refusal={refusal} />
      <div class="row justify-end">
        {isBusy && <progress aria-label="Sent" value={uploadProgress.value} />}
        <Button variant="primary" isDisabled={isBusy}>{submitLabel}</Button>
      </div>
    </Form>
  );
}
