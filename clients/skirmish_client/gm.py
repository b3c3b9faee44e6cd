"""The SDK's methods for the GM. Rulings on figures are commands, and are passed to `send`."""

from collections.abc import Mapping, Sequence

from skirmish_client.host import MatchLinks
from skirmish_client.spectator import SpectatorClient, get_preview_token
from skirmish_client.upload import send_request_with_upload
from skirmish_protocol.event_log.records import Position
from skirmish_protocol.links import Link
from skirmish_protocol.wire import messages, requests
from skirmish_protocol.wire.map_file import MapFile
from skirmish_rules.commands import JudgeCrew, Situation
from skirmish_rules.distances import Point


class GmClient(SpectatorClient):
    """The methods that require the GM's link. Everyone in the match sees each `reason`."""

    async def rewind(
        self,
        to: int,
        reason: str,
        fresh_dice: bool = False,
        *,
        preview: messages.CutPreview | None = None,
    ) -> Position:
        """Truncate the live log after the step that ends at seq `to`, archiving the rest.

        With `fresh_dice`, later rolls use dice that nobody has seen. Otherwise the archived ones
        may repeat, and the `dice` of `preview_cut` says which.
        `preview` is the result of `preview_cut` that this confirms.
        """
        return await self._send_write_request(
            requests.Rewind(
                *self._create_request_header(),
                to,
                reason,
                fresh_dice,
                preview=get_preview_token(preview),
            )
        )

    async def restore(
        self, branch: int, reason: str, *, preview: messages.CutPreview | None = None
    ) -> Position:
        """Make `branch` live again. The steps that it replaces are archived as a new branch."""
        return await self._send_write_request(
            requests.Restore(
                *self._create_request_header(), branch, reason, get_preview_token(preview)
            )
        )

    async def re_resolve(
        self,
        seq: int,
        situation: Situation | None,
        reason: str,
        dice: Sequence[int] = (),
        second: Situation | None = None,
        caught: Mapping[str, Situation] | None = None,
        throw: int | None = None,
        *,
        preview: messages.CutPreview | None = None,
    ) -> Position:
        """Resolve the attack at `seq` again, with the same dice and corrected modifiers.

        Later steps are archived as a branch.

        Args:
            seq: The seq of any event in the attack's step.
            situation: The modifiers, or None to keep the original. For a blast or flame, they
                apply to every figure that is not in `caught`.
            reason: The explanation that everyone sees.
            dice: Any further faces that the attack needs, in a match with typed dice.
            second: The modifiers of a weapon's second shot, or None to keep the original.
            caught: The modifiers for single figures under a blast or flame, by figure id.
            throw: The modifier to a grenade's landing roll.
            preview: The result of `preview_cut` that this confirms.
        """
        return await self._send_write_request(
            requests.ReResolve(
                *self._create_request_header(),
                seq,
                situation,
                reason,
                tuple(dice),
                second,
                dict(caught or {}),
                throw,
                preview=get_preview_token(preview),
            )
        )

    async def judge_crew(self, seat: str, allow: bool, reason: str) -> Position:
        """Allow or reject the crew of `seat`, with the `faults` now in `state.crews[seat]`."""
        crew = self.state.crews.get(seat)
        ruling = JudgeCrew(reason, seat, crew.petition if crew else 0, allow)
        return await self._send_write_request(requests.Act(*self._create_request_header(), ruling))

    async def add_figure(
        self, seat: str, role: str, reason: str, name: str = "", at: Point | None = None
    ) -> Position:
        """Add a figure with `role`, such as "Trooper", to the crew of `seat`, at point `at`."""
        return await self._send_write_request(
            requests.AddFigure(*self._create_request_header(), seat, role, name, reason, at)
        )

    async def set_table(self, map: MapFile, reason: str) -> Position:
        """Replace the table with `map`, before the match starts. Every crew must redeploy."""
        request = requests.SetTable(
            self._create_request_id(), requests.MapUpload.from_file(map), reason
        )
        response = await send_request_with_upload(
            self._connection, map.data, request, messages.Done
        )
        return Position(response.epoch, response.seq)

    async def pause(self, reason: str) -> None:
        """Pause the match, which blocks commands from players and bots until `resume`."""
        await self._send_write_request(requests.Pause(self._create_request_id(), True, reason))

    async def resume(self, reason: str = "") -> None:
        """Resume a paused match."""
        await self._send_write_request(requests.Pause(self._create_request_id(), False, reason))

    async def set_gallery(self, is_open: bool) -> None:
        """Enable or disable the spectators' chat."""
        await self._send_write_request(requests.SetGallery(self._create_request_id(), is_open))

    async def fork(self, seq: int, system: str | None = None) -> MatchLinks:
        """Create a match from the state at `seq`, under damage system `system` if given."""
        return await self._fetch_links(requests.Fork(*self._create_request_header(), seq, system))

    async def links(self) -> MatchLinks:
        """Fetch the current link of every role."""
        return await self._fetch_links(requests.GetLinks(self._create_request_id()))

    async def replace_link(self, role: str, reason: str) -> MatchLinks:
        """Revoke the link of `role` immediately, issue a new one, and return every link."""
        await self._send_write_request(
            requests.ReplaceLink(self._create_request_id(), role, reason)
        )
        links = await self.links()
        # If the GM's own link was replaced, reconnecting needs the new token.
        self._connection.link = Link.from_string(links.gm)
        return links

    async def _fetch_links(self, request: requests.Request) -> MatchLinks:
        response = await self._connection.send_request(request, messages.Links)
        return MatchLinks.from_tokens(self._connection.link, response.match, response.tokens)
