/** The field and dialog that configure a match's Discord or Slack webhook for turn alerts. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form, TextField } from "../components/fields.tsx";
import { useQuery } from "../components/use_query.ts";
import type { ClientRequest, Connection } from "../protocol/connection.ts";
import { MAX_WEBHOOK_URL_LENGTH } from "../protocol/messages.ts";
import { RefusalError, requireRefusal } from "../protocol/refusal.ts";

export function WebhookField(props: { label: string; value: string; onChange(url: string): void }) {
  return <TextField placeholder="https://" maxLength={MAX_WEBHOOK_URL_LENGTH} {...props} />;
}

export function WebhookDialog(props: { connection: Connection; matchId: string; onClose(): void }) {
  const { connection, matchId, onClose } = props;
  const requestCount = useSignal(0);
  const webhook = useQuery(
    connection,
    { type: "GetWebhook", match: matchId },
    "Webhook",
    requestCount.value,
  );
  const url = useSignal("");
  const feedback = useSignal<string | RefusalError>("");
  const { service, failure } = webhook ?? {};
  const isBusy = connection.pendingRequests.value.length > 0;

  async function sendWebhookRequest(
    request: ClientRequest,
    pendingLabel: string,
    successMessage: string,
  ) {
    if (isBusy) return;
    feedback.value = "";
    const result = await connection.sendRequest(request, "Webhook", pendingLabel).catch(
      requireRefusal,
    );
    feedback.value = result instanceof RefusalError ? result : successMessage;
    // Refresh the status even after a refusal: a failed test can remove the webhook.
    requestCount.value++;
    if (request.type === "SetWebhook" && !(result instanceof RefusalError)) url.value = "";
  }

  const saveWebhook = () =>
    sendWebhookRequest({ type: "SetWebhook", match: matchId, url: url.value }, "Save", "Saved.");
  const testWebhook = () =>
    sendWebhookRequest(
      { type: "TestWebhook", match: matchId },
      "Test",
      "Sent. Look in the channel.",
    );
  const removeWebhook = () =>
    sendWebhookRequest({ type: "SetWebhook", match: matchId, url: null }, "Remove", "Removed.");

  return (
    <Dialog title="Turn alerts" onClose={onClose}>
      <Form onSubmit={saveWebhook}>
        <p>
          A Discord or Slack channel can be told when the turn passes to someone who is away, and
          when the match ends. Make a webhook for the channel, and paste its address here.
        </p>
        {webhook && (
          <p>
            <strong>{service ? `Messages go to ${service}.` : "This match has no webhook."}</strong>
          </p>
        )}
        {failure && !(feedback.value instanceof RefusalError) && (
          <p class="error-message">The last message did not arrive: {failure}</p>
        )}
        <WebhookField
          label={service ? "New webhook address" : "Webhook address"}
          value={url.value}
          onChange={(value) => url.value = value}
        />
        {feedback.value instanceof RefusalError
          ? <p class="error-message" role="alert">{feedback.value.message}</p>
          : <p class="hint" role="status">{feedback.value}</p>}
        <div class="row justify-end">
          <Button isDisabled={isBusy || !service} onClick={removeWebhook}>Remove</Button>
          <Button isDisabled={isBusy || !service} onClick={testWebhook}>Send a test</Button>
          <Button variant="primary" isDisabled={isBusy || !url.value.trim()}>Save</Button>
        </div>
      </Form>
    </Dialog>
  );
}
