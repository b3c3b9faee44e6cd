/** The screen shown while connecting, and when the link is missing or the connection is refused. */

import { useSignal } from "@preact/signals";
import { Button } from "../components/button.tsx";
import { useDocumentTitle } from "../components/document_title.ts";
import { Form, TextField } from "../components/fields.tsx";
import { Logo } from "../components/logo.tsx";
import { showToast } from "../components/toasts.tsx";
import type { Connection } from "../protocol/connection.ts";
import { buildLink, parseLink, parsePageUrl } from "../protocol/links.ts";
import { findHostAlias, getTokenAlias } from "../protocol/saved_tokens.ts";
import type { Submission } from "../store/command_lifecycle.ts";

interface ConnectScreenProps {
  connection?: Connection;
  /** Whether the address names a role whose token this browser does not have. */
  hasUnknownAlias?: boolean;
  openSubmissions: Submission[];
}

export function ConnectScreen(
  { connection, hasUnknownAlias, openSubmissions }: ConnectScreenProps,
) {
  useDocumentTitle(null);
  return (
    <main class="connect-screen dark-theme">
      <div class="stack">
        <Logo />
        {connection && <ConnectionProgress connection={connection} />}
        {!connection && (hasUnknownAlias ? <UnknownAliasMessage /> : <MissingLinkMessage />)}
        {openSubmissions.map((submission) => (
          <SubmissionNotice key={submission.id} {...submission} />
        ))}
      </div>
    </main>
  );
}

function SubmissionNotice({ status, label }: Submission) {
  return (
    <p role="status">
      <b>{status === "sent" ? "Sent, with no answer yet" : "Not sent yet"}: {label}.</b>{" "}
      This tab keeps the order until it connects to the match, unless you close it.
    </p>
  );
}

function ConnectionProgress({ connection }: { connection: Connection }) {
  if (connection.refusal.value?.code === "match_damaged") {
    return (
      <>
        <h1>This match needs repair</h1>
        <p>{connection.refusal.value.message}</p>
        <p>Reload this page once that is done.</p>
      </>
    );
  }
  if (connection.refusal.value) {
    return (
      <>
        <h1>This link does not open anything</h1>
        <p>{connection.refusal.value.message}</p>
        <PasteLinkForm />
      </>
    );
  }
  if (connection.transientError.value) {
    return (
      <>
        <h1>Waiting for the server</h1>
        <p>{connection.transientError} This page will keep trying.</p>
      </>
    );
  }
  if (connection.status.value !== "blocked") return <h1 class="is-waiting">Connecting…</h1>;
  return (
    <>
      <h1>The page loaded, but the game cannot connect</h1>
      <p>
        Skirmish plays over a WebSocket, and this one will not open. Either the server has just
        stopped, or something on the way is blocking it. This page will keep trying.
      </p>
      <p>
        If the server is behind a proxy, the proxy must pass on the <code>Upgrade</code> and{" "}
        <code>Connection</code> headers for the path <code>ws</code>. Unless it passes on{" "}
        <code>Host</code> too, start the server with <code>--public-url</code>.
      </p>
    </>
  );
}

function UnknownAliasMessage() {
  return (
    <>
      <h1>This address is not a full link</h1>
      <p>
        An address from the browser's bar or a bookmark works only in the browser that opened the
        full link. Open the link that you were sent, or ask for it again.
      </p>
      <p>To share a match, copy the spectators' link from its Match tab.</p>
      <PasteLinkForm />
    </>
  );
}

function MissingLinkMessage() {
  return (
    <>
      <h1>You need a link to get in</h1>
      <p>
        To play or watch, ask whoever set up the match for a <strong>player's link</strong> or the
        {" "}
        <strong>spectators' link</strong>. There are no accounts.
      </p>
      <p>
        If this is your server, open the <strong>host link</strong> that it printed when it started.
      </p>
      <PasteLinkForm />
    </>
  );
}

function PasteLinkForm() {
  const linkText = useSignal("");
  const hostAlias = findHostAlias();

  function handleSubmit() {
    const { token, moment } = parseLink(linkText.value);
    if (!token) showToast("That link is incomplete. Copy all of it, past the #.");
    else if (token === getTokenAlias(token)) {
      showToast("That is not a full link. Use “Show my link” on the device that has it.");
    } else {
      try {
        location.assign(buildLink(token, moment, parsePageUrl(linkText.value)));
      } catch {
        showToast("That link's address, before the #, is not valid. Copy it again.");
      }
    }
  }

  return (
    <Form onSubmit={handleSubmit}>
      <TextField
        label="Paste a link"
        value={linkText.value}
        onChange={(value) => linkText.value = value}
      />
      <div class="row">
        <Button variant="primary">Open</Button>
        {hostAlias && <a class="button" href={buildLink(hostAlias)}>Your matches</a>}
      </div>
    </Form>
  );
}
