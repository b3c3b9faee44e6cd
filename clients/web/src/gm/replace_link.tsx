/** The GM's dialog for revoking a role's link and issuing a new one. */

import { useSignal } from "@preact/signals";
import { Select } from "../components/fields.tsx";
import { LinkField } from "../components/invite_links.tsx";
import { MatchDialog, ReasonForm } from "../dialogs/reason_form.tsx";
import { buildLink } from "../protocol/links.ts";
import { GM, SPECTATOR } from "../protocol/messages.ts";
import { adoptReplacementToken } from "../session.ts";
import { useMatch, useUi } from "../store/context.ts";
import { capitalizeText } from "../text/format.ts";

export function ReplaceLinkDialog() {
  const { connection, replica } = useMatch(), { dialog } = useUi();
  const seats = Object.keys(replica.state.value.crews);
  const role = useSignal(seats[0]);
  const options = [
    ...seats.map((value) => ({ value, name: `${capitalizeText(value)} player's` })),
    { value: SPECTATOR, name: "Spectators'" },
    { value: GM, name: "GM's (your own)" },
  ];

  async function replaceLink(reason: string) {
    const replacedRole = role.value;
    await connection.sendIfConnected(
      { type: "ReplaceLink", role: replacedRole, reason },
      "Replace a link",
    );
    const { tokens } = await connection.sendRequest({ type: "GetLinks" }, "Links");
    // The server keeps this connection open, but a reconnection or reload needs the new token.
    if (connection.token !== tokens.gm) adoptReplacementToken(connection, tokens.gm);
    const token = tokens.seats[replacedRole] ??
      (replacedRole === GM ? tokens.gm : tokens.spectator);
    dialog.value = <NewLinkDialog token={token} isOwnLink={replacedRole === GM} />;
  }

  return (
    <MatchDialog title="Replace a link">
      <ReasonForm submitLabel="Replace" isDestructive onSubmit={replaceLink}>
        <Select
          label="Whose link"
          options={options}
          value={role.value}
          onChange={(value) => role.value = value}
        />
        <p>
          The old link dies at once, and whoever is using it is turned out.
          {role.value === GM && " This tab moves to the new one."}
        </p>
      </ReasonForm>
    </MatchDialog>
  );
}

function NewLinkDialog({ token, isOwnLink }: { token: string; isOwnLink: boolean }) {
  return (
    <MatchDialog title="The link is replaced">
      <LinkField label="New link" link={buildLink(token)} />
      <p>
        {isOwnLink
          ? "This browser now uses it. Keep a copy for any other."
          : "Send it to whoever should have it."}
      </p>
    </MatchDialog>
  );
}
