"""The SDK's methods for a player: commands, crews, undo, disputes and takebacks."""

from collections.abc import Sequence

from skirmish_analysis.preview.preview import Preview
from skirmish_client.spectator import SpectatorClient, get_preview_token
from skirmish_protocol.event_log.records import Position
from skirmish_protocol.wire import messages, requests
from skirmish_rules.commands import Command, Ruling
from skirmish_rules.crews.crew_file import CrewFile
from skirmish_rules.distances import Point


class PlayerClient(SpectatorClient):
    """The methods that act for a seat, or query what it can do."""

    async def legal_actions(self, seat: str | None = None) -> list[Command]:
        """List the commands that this seat can send now. The GM may pass the `seat` to query."""
        return (await self.fetch_actions(seat)).actions

    async def fetch_actions(self, seat: str | None = None) -> messages.Actions:
        """Fetch the legal commands, their labels and position, and whether undo is allowed."""
        return await self._connection.send_request(
            requests.GetActions(self._create_request_id(), seat), messages.Actions
        )

    async def preview(self, command: Command, seat: str | None = None) -> Preview:
        """Fetch the odds, modifiers, sight lines or path of `command`, or why it is illegal.

        No dice are rolled. The GM may pass the `seat` that would send the command.
        """
        request = requests.GetPreview(self._create_request_id(), command, seat)
        return (await self._connection.send_request(request, messages.Previewed)).preview

    async def reach(self, figure: str, with_power: bool = False) -> messages.Reach:
        """Fetch the area in which the next move of the figure with id `figure` can end."""
        return await self._connection.send_request(
            requests.GetReach(self._create_request_id(), figure, with_power), messages.Reach
        )

    async def send(
        self,
        command: Command | Ruling,
        dice: Sequence[int] = (),
        *,
        seen: tuple[int, int] | None = None,
    ) -> Position:
        """Send `command`, and return the new position once it is durable and applied to `state`.

        With typed dice, `dice` holds the faces rolled so far, and `DiceNeeded` is raised if one is
        missing. `seen` is the position at which the command was chosen. The command is refused
        as `stale` after a rewind since then or, unless it is a standing order, a concession or a
        ruling, after a new turn, phase or round has begun or this seat has played the same action.
        """
        epoch, seq = seen or (self.position.epoch, None)
        return await self._send_write_request(
            requests.Act(self._create_request_id(), epoch, command, tuple(dice), seq)
        )

    async def choose_crew(self, crew: str) -> Position:
        """Field the stock crew named `crew`, a key of `catalogue().crews`."""
        return await self._send_write_request(
            requests.ChooseCrew(*self._create_request_header(), crew)
        )

    async def bring_crew(self, crew: CrewFile, *, ask_gm: bool = False) -> Position:
        """Field a custom `crew`, such as `read_crew(data).crew`.

        An illegal crew is refused, with its violations. With `ask_gm` it is fielded anyway, and
        the seat can become ready once the GM allows it.
        """
        return await self._send_write_request(
            requests.BringCrew(*self._create_request_header(), crew, ask_gm)
        )

    async def take_name(self, name: str) -> None:
        """Set this seat's display name."""
        await self._send_write_request(requests.TakeName(self._create_request_id(), name))

    async def seat_bot(self, seat: str, bot: bool = True, reason: str = "") -> None:
        """Assign `seat` to the server's bot, or unassign it if `bot` is false."""
        await self._send_write_request(
            requests.SeatBot(self._create_request_id(), seat, bot, reason)
        )

    async def ping(self, at: Point) -> None:
        """Highlight the point `at` on every client's table. The ping is not stored."""
        await self._connection.send_ping(requests.Ping(at))

    async def undo(self, to: int | None = None) -> Position:
        """Undo this seat's last step, or all its steps after seq `to`, if none rolled dice."""
        return await self._send_write_request(requests.Undo(*self._create_request_header(), to))

    async def dispute(self, seq: int, comment: str, *, rev: int | None = None) -> int:
        """Dispute the step that contains event `seq`, and return the dispute's number.

        With the step's `rev`, the request is refused as `stale` if that step has been cut.
        """
        request = requests.Dispute(*self._create_request_header(), seq, comment, rev)
        return (await self._connection.send_request(request, messages.Done)).rev

    async def settle(self, dispute: int, reason: str = "") -> None:
        """Close dispute number `dispute`: its player withdraws it, or the GM upholds the step."""
        await self._send_write_request(
            requests.Settle(self._create_request_id(), dispute, reason, self.position.epoch)
        )

    async def ask_takeback(
        self,
        to: int,
        reason: str,
        fresh_dice: bool = False,
        *,
        preview: messages.CutPreview | None = None,
    ) -> Position:
        """Ask the other players to agree to a rewind to the step that ends at seq `to`.

        The GM must also agree if it cuts a ruling. `preview` is the result of `preview_cut`.
        """
        return await self._send_write_request(
            requests.AskTakeback(
                *self._create_request_header(), to, reason, fresh_dice, get_preview_token(preview)
            )
        )

    async def answer_takeback(
        self, agree: bool, *, preview: messages.CutPreview | None = None
    ) -> Position:
        """Accept or decline `room.takeback`. Its requester withdraws it with `agree=False`."""
        return await self._send_write_request(
            requests.AnswerTakeback(
                *self._create_request_header(),
                self.room.takeback_rev,
                agree,
                get_preview_token(preview),
            )
        )
