/** The host's paginated list of running and finished matches. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { ConfirmDialog, Dialog } from "../components/dialog.tsx";
import { IconButton } from "../components/icon.tsx";
import { InviteLinks } from "../components/invite_links.tsx";
import { SideMarker } from "../components/side_marker.tsx";
import { catchRefusalAsToast } from "../components/toasts.tsx";
import type { Connection } from "../protocol/connection.ts";
import { buildLink } from "../protocol/links.ts";
import type { Listing, Settings } from "../protocol/messages.ts";
import { capitalizeText } from "../text/format.ts";
import { WebhookDialog } from "./webhook.tsx";

/** The server pushes no match updates to the host's connection, so the list polls. */
const REFRESH_INTERVAL_MS = 10_000;
const DATE_TIME_FORMAT = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});

interface MatchListProps {
  connection: Connection;
  onRematch(settings: Settings, matchId: string): void;
}

export function MatchList(props: MatchListProps) {
  const { connection } = props;
  const pageCount = useSignal(1);
  const matchList = useSignal<{ matches: Listing[]; hasMore: boolean } | null>(null);
  const isIdle = connection.status.value === "connected" &&
    connection.pendingRequests.value.length === 0;

  useEffect(() => {
    if (!isIdle) return;
    const refreshMatches = async () =>
      matchList.value = await catchRefusalAsToast(fetchMatches(connection, pageCount.value)) ??
        matchList.value;
    refreshMatches();
    const timer = setInterval(refreshMatches, REFRESH_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [isIdle, pageCount.value]);

  if (!matchList.value) return null;
  const { matches, hasMore } = matchList.value;
  const listingsByTitle = {
    Running: matches.filter(({ summary }) => !summary.result),
    Finished: matches.filter(({ summary }) => summary.result),
  };
  const nonEmptySections = Object.entries(listingsByTitle)
    .filter(([, listings]) => listings.length);
  return (
    <>
      {matches.length === 0 && <p class="hint">No matches yet. They will be listed here.</p>}
      {nonEmptySections.map(([title, listings]) => (
        <section key={title} aria-label={title} class="stack">
          <h2>{title}</h2>
          <ul class="match-list">
            {listings.map((listing) => (
              <MatchListItem key={listing.match} listing={listing} {...props} />
            ))}
          </ul>
        </section>
      ))}
      {hasMore && <Button onClick={() => pageCount.value++}>Show older matches</Button>}
    </>
  );
}

export async function fetchMatches(connection: Connection, pageCount: number) {
  const matches: Listing[] = [];
  let hasMore = true;
  for (let pageIndex = 0; pageIndex < pageCount && hasMore; pageIndex++) {
    const response = await connection.sendRequest(
      { type: "ListMatches", skip: matches.length },
      "Matches",
    );
    matches.push(...response.matches);
    hasMore = response.more;
  }
  return { matches, hasMore };
}

export async function replaceMatchLinks(connection: Connection, match: string) {
  connection.requireConnection();
  return await connection.sendRequest(
    { type: "ReplaceMatchLinks", match },
    "Links",
    "Replace links",
  );
}

function MatchListItem({ listing, connection, onRematch }: MatchListProps & { listing: Listing }) {
  const { summary, settings, tokens, match } = listing;
  const activeDialog = useSignal<"links" | "replace" | "webhook" | "delete" | null>(null);
  const closeDialog = () => activeDialog.value = null;
  const seats = Object.keys(summary.crews);
  const humanSeats = seats.filter((_, index) => !settings.seats?.[index]?.bot);
  const isSinglePlayerInProgress = humanSeats.length === 1 && !summary.result;
  const deleteMatch = () =>
    catchRefusalAsToast(
      connection.sendRequest({ type: "DeleteMatch", match }, "Deleted", "Delete"),
    );

  return (
    <li class="match-list-item">
      <div class="row justify-between">
        <strong class="match-progress">{describeProgress(listing)}</strong>
        <time class="hint">{DATE_TIME_FORMAT.format(listing.created)}</time>
      </div>
      {summary.notes.length > 0 && <p>{summary.notes.join(" ")}</p>}
      <ul>
        {seats.map((seat) => (
          <li key={seat} class="row">
            <SideMarker seat={seat} />
            <strong>{summary.crews[seat]}</strong>
            <span class="hint">
              {summary.names[seat] ?? (humanSeats.includes(seat) ? "" : "bot")}
            </span>
          </li>
        ))}
      </ul>
      <div class="row justify-between">
        <p class="hint">
          {capitalizeText(settings.system ?? "margin")} ·{" "}
          {settings.mode === "open" ? "open play" : "refereed"}
          {settings.typed_dice && " · typed dice"}
        </p>
        <Button variant="link" icon="bell" onClick={() => activeDialog.value = "webhook"}>
          Alerts
        </Button>
      </div>
      <div class="row">
        <a
          class="button"
          href={buildLink(
            isSinglePlayerInProgress ? tokens.seats[humanSeats[0]] : tokens.spectator,
          )}
        >
          {isSinglePlayerInProgress ? "Play" : "Watch"}
        </a>
        <Button onClick={() => activeDialog.value = "links"}>Links</Button>
        <Button onClick={() => onRematch(settings, match)}>Rematch</Button>
        <IconButton icon="trash" label="Delete" onClick={() => activeDialog.value = "delete"} />
      </div>
      {activeDialog.value === "links" && (
        <Dialog title="Links to this match" onClose={closeDialog}>
          <InviteLinks tokens={tokens} />
          <div class="row justify-end">
            <Button onClick={() => activeDialog.value = "replace"}>Replace them all</Button>
          </div>
        </Dialog>
      )}
      {activeDialog.value === "replace" && (
        <ConfirmDialog
          title="Replace this match's links?"
          confirmLabel="Replace"
          onClose={closeDialog}
          onConfirm={() => catchRefusalAsToast(replaceMatchLinks(connection, match))}
        >
          <p>Everyone is turned out until you send them their new link.</p>
        </ConfirmDialog>
      )}
      {activeDialog.value === "webhook" && (
        <WebhookDialog connection={connection} matchId={match} onClose={closeDialog} />
      )}
      {activeDialog.value === "delete" && (
        <ConfirmDialog
          title="Delete this match?"
          confirmLabel="Delete"
          onClose={closeDialog}
          onConfirm={deleteMatch}
        >
          <p>Its whole history goes with it, and its links stop working. This cannot be undone.</p>
        </ConfirmDialog>
      )}
    </li>
  );
}

function describeProgress({ summary: { result, round } }: Listing): string {
  if (result) return result.winner ? `${capitalizeText(result.winner)} won` : "Drawn";
  return round ? `Round ${round}` : "Setting up";
}
