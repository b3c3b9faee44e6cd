/** The Match panel: options, record, links, seat settings and keyboard shortcuts. */

import { useSignal } from "@preact/signals";
import { Objective } from "../actions/objective.tsx";
import { NameField } from "../actions/seat_setup.tsx";
import { Button } from "../components/button.tsx";
import { ConfirmDialog } from "../components/dialog.tsx";
import { Checkbox } from "../components/fields.tsx";
import { InviteLinks, LinkField } from "../components/invite_links.tsx";
import { OwnLink } from "../components/own_link.tsx";
import { openLab } from "../components/overlay_route.ts";
import { useQuery } from "../components/use_query.ts";
import { DisputeList } from "../disputes/disputes.tsx";
import { buildLink } from "../protocol/links.ts";
import { RecordSection } from "../records/record.tsx";
import { useMatch, useUi } from "../store/context.ts";
import { Legend } from "../table/terrain.tsx";
import { capitalizeText } from "../text/format.ts";
import { SHORTCUTS } from "./shortcuts.ts";

const TABLE_SHORTCUTS = [
  ["Arrows", "Move the cursor; finely with Shift"],
  ["Enter", "Pick what is under it"],
  ["V R P", "Play, ruler, ping"],
  ["+ − 0", "Zoom in, out, whole table"],
];

export function MatchInfo() {
  const match = useMatch();
  const { options, table } = match.replica.state.value;
  const catalogue = useQuery(match.connection, { type: "GetCatalogue" }, "Catalogue");
  const systemName = options.system.type, spectatorToken = match.spectatorToken.value;
  return (
    <div class="info-panel stack">
      <h3>{table?.name ?? "Open play"}</h3>
      <p>
        <strong>{capitalizeText(systemName)}.</strong> {catalogue?.systems[systemName]}{" "}
        The match ends after round {options.round_limit} at the latest.
        {options.typed_dice && " Players roll real dice and type them in."}
      </p>
      {table && (
        <>
          <Objective />
          <Legend table={table} />
        </>
      )}
      {options.house.text && (
        <details class="house-rules" open>
          <summary>House rules</summary>
          <pre>{options.house.text}</pre>
        </details>
      )}
      <Button icon="chart" onClick={openLab}>Open the lab</Button>
      {!match.isGm && match.replica.room.value.disputes.length > 0 && <DisputeList />}
      <RecordSection />
      <h3>Links</h3>
      {match.isGm
        ? <MatchLinks />
        : spectatorToken && <LinkField label="Spectators' link" link={buildLink(spectatorToken)} />}
      <OwnLink token={match.connection.token} />
      {match.ownSeat && <SeatSettings seat={match.ownSeat} />}
      <h3>Keys</h3>
      <ShortcutList rows={SHORTCUTS.map(({ key, description }) => [key, description])} />
      {table && (
        <>
          <h4>On the table</h4>
          <ShortcutList rows={TABLE_SHORTCUTS} />
        </>
      )}
      <a class="hint" href="licences.txt" target="_blank" rel="noreferrer">Third-party licences</a>
    </div>
  );
}

function MatchLinks() {
  const { connection, replica } = useMatch();
  const links = useQuery(connection, { type: "GetLinks" }, "Links", replica.room.value.replaced);
  return links && <InviteLinks tokens={links.tokens} />;
}

function SeatSettings({ seat }: { seat: string }) {
  const match = useMatch(), ui = useUi();
  const { crews, result, turn } = match.replica.state.value;
  const isConcedeDialogOpen = useSignal(false);
  return (
    <>
      <h3>Your seat</h3>
      {turn.phase !== "setup" && <NameField />}
      <Checkbox
        label={`The bot plays ${seat}`}
        value={match.replica.room.value.bots.includes(seat)}
        onChange={(isBot) => match.sendWrite({ type: "SeatBot", seat, bot: isBot }, "Seat")}
      />
      {!result && !crews[seat].conceded && (
        <Button
          icon="flag"
          onClick={() => isConcedeDialogOpen.value = true}
        >
          Concede
        </Button>
      )}
      {isConcedeDialogOpen.value && (
        <ConfirmDialog
          title="Concede the match?"
          confirmLabel="Concede"
          onClose={() => isConcedeDialogOpen.value = false}
          onConfirm={() => ui.sendCommand({ type: "Concede" }, "Concede")}
        >
          <p>Your crew leaves the table, and you can no longer win.</p>
        </ConfirmDialog>
      )}
    </>
  );
}

function ShortcutList({ rows }: { rows: string[][] }) {
  return (
    <dl class="shortcut-list">
      {rows.map(([key, description]) => (
        <div key={key}>
          <dt>
            <kbd>{key}</kbd>
          </dt>
          <dd>{description}</dd>
        </div>
      ))}
    </dl>
  );
}
