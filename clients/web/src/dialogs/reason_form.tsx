/** Forms and dialogs for overriding the rules, each of which requires a public reason. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { reportIfDismissed } from "../components/dismissed_form.ts";
import { Form, TextField } from "../components/fields.tsx";
import { RefusalMessage } from "../components/refusal_message.tsx";
import { useSubmission } from "../components/use_submission.ts";
import { MAX_TEXT_LENGTH } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";

interface ReasonFormProps {
  submitLabel: string;
  label?: string;
  /** Whether to style the submit button as dangerous. */
  isDestructive?: boolean;
  isOptional?: boolean;
  isDisabled?: boolean;
  /** The dialog closes afterwards, unless this rejects with `RefusalError` or resolves to false. */
  onSubmit(reason: string): Promise<unknown>;
  children?: ComponentChildren;
}

export function ReasonForm(
  { submitLabel, label, isDestructive, isOptional, isDisabled, onSubmit, children }:
    ReasonFormProps,
) {
  const { dialog, lifecycle } = useUi();
  const reason = useSignal("");
  const { runSubmission, isBusy, refusal } = useSubmission();
  const isQueued = isBusy && lifecycle.submission.value?.status === "queued";

  async function submitReason() {
    const submittedDialog = dialog.value;
    const result = await reportIfDismissed(submitLabel, dialog, onSubmit(reason.value));
    // On a slow connection, another dialog may be open by the time the response arrives.
    if (result !== false && dialog.value === submittedDialog) {
      dialog.value = null;
    }
  }

  return (
    <Form onSubmit={() => runSubmission(submitReason)}>
      {/* A queued request already holds the values, so an edit would be lost. */}
      <fieldset class="stack reason-fields" disabled={isQueued}>
        {children}
        <TextField
          label={`${label ?? "Reason"}, which everyone will see`}
          required={!isOptional}
          placeholder={isOptional ? "Optional" : undefined}
          maxLength={MAX_TEXT_LENGTH}
          value={reason.value}
          onChange={(text) => reason.value = text}
        />
      </fieldset>
      <RefusalMessage refusal={refusal} />
      {isQueued && (
        <p class="hint" role="status">Not sent yet. It will be sent when the connection is back.</p>
      )}
      <div class="row justify-end">
        <Button onClick={() => dialog.value = null}>Cancel</Button>
        <Button variant={isDestructive ? "danger" : "primary"} isDisabled={isBusy || isDisabled}>
          {submitLabel}
        </Button>
      </div>
    </Form>
  );
}

/** The frame for the content of `UiStore.dialog`. It is hidden while `placementTool` is set. */
export function MatchDialog({ title, children }: { title: string; children: ComponentChildren }) {
  const { dialog, placementTool } = useUi();
  return (
    <Dialog title={title} isHidden={!!placementTool.value} onClose={() => dialog.value = null}>
      {children}
    </Dialog>
  );
}

export function ReasonDialog({ title, ...formProps }: ReasonFormProps & { title: string }) {
  return (
    <MatchDialog title={title}>
      <ReasonForm {...formProps} />
    </MatchDialog>
  );
}

/** Return the epoch at mount, because after a rewind the same seq may identify another step. */
export function useInitialEpoch(): number {
  const { replica } = useMatch();
  return useMemo(() => replica.epoch.peek(), []);
}
