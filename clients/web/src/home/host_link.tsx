/** The home screen's section for showing and replacing the host link. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { ConfirmDialog, Dialog } from "../components/dialog.tsx";
import { CopyField } from "../components/invite_links.tsx";
import { OwnLink } from "../components/own_link.tsx";
import { catchRefusalAsToast } from "../components/toasts.tsx";
import type { Connection } from "../protocol/connection.ts";
import { buildLink } from "../protocol/links.ts";
import { RefusalError, requireRefusal } from "../protocol/refusal.ts";
import { adoptReplacementToken } from "../session.ts";
import { fetchMatches, replaceMatchLinks } from "./match_list.tsx";

export function HostLinkSection({ connection }: { connection: Connection }) {
  const activeDialog = useSignal<"confirm" | "replaced" | null>(null);
  const closeDialog = () => activeDialog.value = null;

  async function replaceHostLink() {
    connection.requireConnection();
    const request = { type: "ReplaceHostLink" as const };
    const { token } = await connection.sendRequest(request, "HostLink", "Replace the host link");
    adoptReplacementToken(connection, token);
    activeDialog.value = "replaced";
  }

  return (
    <section class="stack" aria-label="Host link">
      <h2>Host link</h2>
      <OwnLink token={connection.token} />
      <div class="row">
        <Button onClick={() => activeDialog.value = "confirm"}>Replace the host link</Button>
      </div>
      {activeDialog.value === "confirm" && (
        <ConfirmDialog
          title="Replace the host link?"
          confirmLabel="Replace"
          onClose={closeDialog}
          onConfirm={() => catchRefusalAsToast(replaceHostLink())}
        >
          <p>
            The old link stops working at once, for everyone. This browser moves to the new one.
          </p>
        </ConfirmDialog>
      )}
      {activeDialog.value === "replaced" && (
        <NewHostLinkDialog connection={connection} onClose={closeDialog} />
      )}
    </section>
  );
}

function NewHostLinkDialog({ connection, onClose }: { connection: Connection; onClose(): void }) {
  const progress = useSignal<"offered" | "running" | "finished">("offered");
  const errorMessages = useSignal<string[]>([]);

  async function replaceAllMatchLinks() {
    progress.value = "running";
    errorMessages.value = [];
    const matchList = await catchRefusalAsToast(fetchMatches(connection, Infinity));
    for (const { match, summary } of matchList?.matches ?? []) {
      const result = await replaceMatchLinks(connection, match).catch(requireRefusal);
      if (!(result instanceof RefusalError)) continue;
      const title = Object.values(summary.crews).join(" v ");
      errorMessages.value = [...errorMessages.value, `${title} keeps its links. ${result.message}`];
    }
    progress.value = matchList && !errorMessages.value.length ? "finished" : "offered";
  }

  return (
    <Dialog title="The host link is replaced" onClose={onClose}>
      <CopyField label="New host link" text={buildLink(connection.token)} />
      <p>
        Whoever had the old one could read every match's links, and change its alerts. If you
        replace those links too, everyone is turned out until you send them a new one.
      </p>
      {errorMessages.value.map((message, index) => (
        <p key={index} class="error-message" role="alert">{message}</p>
      ))}
      <p class="hint" role="status">
        {progress.value === "finished" && "Replaced. Each match's new links are under Links."}
      </p>
      <div class="row justify-end">
        <Button
          variant="danger"
          isDisabled={progress.value !== "offered"}
          onClick={replaceAllMatchLinks}
        >
          Replace every match's links
        </Button>
      </div>
    </Dialog>
  );
}
