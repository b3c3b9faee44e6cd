/** The header's list of seats, with their presence and score. */

import { SideMarker } from "../components/side_marker.tsx";
import { GM, SPECTATOR } from "../protocol/messages.ts";
import { useMatch, useUi } from "../store/context.ts";
import { formatCount, getPlayerName } from "../text/format.ts";

export function SeatList() {
  const { replica, ownSeat, isGm } = useMatch(), { drawnState } = useUi();
  const { crews, loot, turn, table } = drawnState.value;
  const room = replica.room.value, presence = replica.presence.value;
  const presenceLabels = [
    presence[GM] && (isGm ? "You are the GM" : "GM here"),
    presence[SPECTATOR] && formatCount(presence[SPECTATOR], "spectator"),
  ].filter(Boolean);
  return (
    <ul class="seat-list" aria-label="Who is here" tabIndex={0}>
      {Object.entries(crews).map(([seat, crew]) => {
        const isOffline = !presence[seat] && !room.bots.includes(seat);
        const securedLootCount = Object.values(loot).filter(({ secured_by }) =>
          secured_by === seat
        ).length;
        const statusLabels = [
          seat === ownSeat ? "you" : isOffline ? "away" : !room.bots.includes(seat) && "here",
          crew.conceded ? "conceded" : crew.ready && (turn.phase === "setup" || !table) && "ready",
          table && turn.round > 0 && `${securedLootCount} loot`,
        ];
        return (
          <li
            key={seat}
            data-side={seat}
            data-offline={isOffline}
            data-active-turn={turn.seat === seat}
          >
            <SideMarker seat={seat} />
            <strong>
              <bdi>{getPlayerName(room, seat)}</bdi>
            </strong>
            <small>{statusLabels.filter(Boolean).join(" · ")}</small>
          </li>
        );
      })}
      {presenceLabels.map((label) => <li key={label} class="presence-label">{label}</li>)}
    </ul>
  );
}
