/** Shows whose turn it is, in the header and in the document title. */

import { findRoundVote } from "../actions/round_vote.tsx";
import { Button } from "../components/button.tsx";
import { useDocumentTitle } from "../components/document_title.ts";
import { SideMarker } from "../components/side_marker.tsx";
import { CREATURES, CREWS, type State } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import type { MatchStore } from "../store/match_store.ts";
import { describeRoundAndPhase, getPlayerName } from "../text/format.ts";

interface TurnStatus {
  text: string;
  seat?: string | null;
  /** Whether the match is waiting for this user. */
  isOwnTurn?: boolean;
}

function getTurnStatus({ ownSeat, replica }: MatchStore, state: State): TurnStatus {
  const { result, turn, pending, crews, figures } = state;
  const getSeatName = (seat: string) => getPlayerName(replica.room.value, seat);
  if (result) {
    const { winner } = result;
    if (!winner) return { text: "A draw" };
    if (winner === CREATURES) return { text: "The creatures win", seat: winner };
    if (winner === CREWS) {
      return { text: ownSeat && result.together.includes(ownSeat) ? "You win" : "The crews win" };
    }
    return { text: winner === ownSeat ? "You win" : `${getSeatName(winner)} wins`, seat: winner };
  }
  if (replica.room.value.paused !== null) return { text: "Paused" };
  if (turn.phase === "setup") {
    return ownSeat && !crews[ownSeat].ready
      ? { text: "Get ready", seat: ownSeat, isOwnTurn: true }
      : { text: "Waiting for crews" };
  }
  // `turn.seat` is null in the playback of a creature phase that resumes after a player's choice.
  const turnSeat = turn.seat ?? (turn.phase === "creature" ? CREATURES : null);
  const seat = pending ? figures[pending.figure].seat : turnSeat;
  if (!seat) {
    const awaitedSeats = findRoundVote(state)?.awaitedSeats;
    if (!awaitedSeats) return { text: "Anyone may act", seat: ownSeat };
    return ownSeat && awaitedSeats.includes(ownSeat)
      ? { text: "End the round?", seat: ownSeat, isOwnTurn: true }
      : { text: `Waiting for ${awaitedSeats.map(getSeatName).join(" and ")}`, seat: ownSeat };
  }
  if (seat === CREATURES) return { text: "The creatures' turn", seat };
  return seat === ownSeat
    ? { text: "Your turn", seat, isOwnTurn: true }
    : { text: `${getSeatName(seat)}'s turn`, seat };
}

export function TurnBanner() {
  const match = useMatch(), ui = useUi(), isLive = ui.timeline.isLive.value;
  const state = ui.drawnState.value;
  const liveStatus = getTurnStatus(match, match.replica.state.value);
  useDocumentTitle(liveStatus.isOwnTurn ? `● ${liveStatus.text}` : liveStatus.text);
  const { text, seat, isOwnTurn }: TurnStatus = isLive
    ? getTurnStatus(match, state)
    : { text: "Looking back" };
  return (
    <div class="turn-banner" data-side={seat} data-own-turn={isOwnTurn} data-historical={!isLive}>
      {seat && <SideMarker seat={seat} />}
      <div aria-live="polite">
        <h1 key={text} style={{ "--character-count": text.length }}>{text}</h1>
        <p>{describeRoundAndPhase(state.turn)}</p>
      </div>
      {!isLive && (
        <Button
          variant="primary"
          onClick={() => ui.timeline.showLiveState()}
        >
          {liveStatus.isOwnTurn ? "Back to live: your turn" : "Back to live"}
        </Button>
      )}
    </div>
  );
}
