"""The SDK's host client, which creates, lists and deletes matches and manages webhooks."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from msgspec import Struct

from skirmish_client.connection import Connection
from skirmish_client.errors import Refused
from skirmish_client.upload import send_request_with_upload
from skirmish_protocol.event_log.export import MAX_RECORD_BYTES, create_record_size_error
from skirmish_protocol.event_log.verification import Verdict
from skirmish_protocol.links import Link
from skirmish_protocol.wire import messages, requests
from skirmish_protocol.wire.map_file import MapFile
from skirmish_rules.crew import SEATS
from skirmish_rules.crews.crew_file import CrewFile
from skirmish_rules.options import Mode
from skirmish_rules.quoting import quote_value


class MatchLinks(Struct, frozen=True):
    """A match's id, and the link of each role."""

    match: str
    gm: str
    players: list[str]
    """In seat order: red, blue, green, yellow."""
    spectator: str

    @classmethod
    def from_tokens(cls, server_link: Link, match_id: str, tokens: messages.Tokens) -> Self:
        """Build the links for `tokens`, with the base URL of `server_link`."""
        players = [server_link.format_with_token(token) for token in tokens.seats.values()]
        return cls(
            match_id,
            server_link.format_with_token(tokens.gm),
            players,
            server_link.format_with_token(tokens.spectator),
        )


class Host:
    """A connection with the host link. Open one with `host`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def create_match(
        self,
        settings: requests.Settings,
        map: MapFile | None = None,
        webhook: str | None = None,
        crews: dict[str, CrewFile] | None = None,
    ) -> MatchLinks:
        """Create a match with `settings`, on `map` and with turn alerts to `webhook` if given.

        `crews` holds players' own crews, by seat.
        """
        request = requests.CreateMatch(
            self._connection.create_request_id(),
            settings,
            requests.MapUpload.from_file(map) if map else None,
            webhook=webhook,
            crews=crews or {},
        )
        if map is None:
            response = await self._connection.send_request(request, messages.Links)
        else:
            response = await send_request_with_upload(
                self._connection, map.data, request, messages.Links
            )
        return MatchLinks.from_tokens(self._connection.link, response.match, response.tokens)

    async def read_map(self, map: MapFile, seats: int = 2) -> messages.MapRead:
        """Parse `map` for `seats` crews, and return its terrain, zones, loot and any errors."""
        request = requests.ReadMap(
            self._connection.create_request_id(), requests.MapUpload.from_file(map), seats
        )
        return await send_request_with_upload(self._connection, map.data, request, messages.MapRead)

    async def import_record(self, record: bytes) -> MatchLinks:
        """Create a match with new links from an exported `record`, keeping branches and journal."""
        links, _ = await self.import_record_with_verdict(record)
        return links

    async def import_record_with_verdict(self, record: bytes) -> tuple[MatchLinks, Verdict | None]:
        """As `import_record`, but also return the server's verdict, if it gives one."""
        if len(record) > MAX_RECORD_BYTES:
            raise create_record_size_error()
        request = requests.ImportMatch(self._connection.create_request_id(), len(record))
        response = await send_request_with_upload(self._connection, record, request, messages.Links)
        links = MatchLinks.from_tokens(self._connection.link, response.match, response.tokens)
        return links, response.verdict

    async def matches(self) -> list[messages.Listing]:
        """List every match on the server, newest first."""
        listings: list[messages.Listing] = []
        while True:
            page = await self._connection.send_request(
                requests.ListMatches(self._connection.create_request_id(), len(listings)),
                messages.Matches,
            )
            listings += page.matches
            if not page.more:
                # Deduplicate: a match created between requests shifts a listing onto the next page.
                return list({listing.match: listing for listing in listings}.values())

    def links(self, listing: messages.Listing) -> MatchLinks:
        """Return the links of `listing`, an item of `matches()`."""
        return MatchLinks.from_tokens(self._connection.link, listing.match, listing.tokens)

    async def delete(self, match: str) -> None:
        """Permanently delete the match with id `match`."""
        await self._connection.send_request(
            requests.DeleteMatch(self._connection.create_request_id(), match), messages.Deleted
        )

    async def replace_host_link(self) -> str:
        """Revoke the host link, and return a new one, which this connection then uses.

        The old link revealed every match's links. Replace those with `replace_match_links`.
        """
        response = await self._connection.send_request(
            requests.ReplaceHostLink(self._connection.create_request_id()), messages.HostLink
        )
        host_link = self._connection.link.format_with_token(response.token)
        self._connection.link = Link.from_string(host_link)
        return host_link

    async def replace_match_links(self, match: str) -> MatchLinks:
        """Revoke every link of the match with id `match`, and return the new ones."""
        response = await self._connection.send_request(
            requests.ReplaceMatchLinks(self._connection.create_request_id(), match), messages.Links
        )
        return MatchLinks.from_tokens(self._connection.link, response.match, response.tokens)

    async def set_webhook(self, match: str, url: str | None) -> messages.Webhook:
        """Send the turn alerts of `match` to a Discord or Slack `url`. None removes the webhook."""
        return await self._connection.send_request(
            requests.SetWebhook(self._connection.create_request_id(), match, url), messages.Webhook
        )

    async def webhook(self, match: str) -> messages.Webhook:
        """Fetch the webhook status of `match`: its service and the last delivery's failure."""
        return await self._connection.send_request(
            requests.GetWebhook(self._connection.create_request_id(), match), messages.Webhook
        )

    async def test_webhook(self, match: str) -> messages.Webhook:
        """Post a test message to the webhook of `match`, and wait until the service accepts it."""
        return await self._connection.send_request(
            requests.TestWebhook(self._connection.create_request_id(), match), messages.Webhook
        )

    async def catalogue(self) -> messages.Catalogue:
        """Fetch the server's damage systems, stock crews and stock tables."""
        return await self._connection.send_request(
            requests.GetCatalogue(self._connection.create_request_id()), messages.Catalogue
        )


@asynccontextmanager
async def host(host_link: str) -> AsyncIterator[Host]:
    """Connect with `host_link` for the duration of an `async with` block."""
    link = Link.from_string(host_link)
    if link.token.match_id is not None:
        raise Refused(
            "bad_link", "Expected the host link, which the server printed, but got a match's link."
        )
    connection = Connection(link, on_message=lambda message, raw_message: None)
    try:
        await connection.open()
        yield Host(connection)
    finally:
        await connection.close()


async def create_match(
    host_link: str,
    system: str = "margin",
    *,
    mode: Mode = "refereed",
    seats: int = 2,
    crews: Sequence[str | CrewFile] = (),
    bots: Collection[str] = (),
    table: str | None = None,
    map: MapFile | str | Path | None = None,
    typed_dice: bool = False,
    round_limit: int = 10,
    house_rules: str = "",
    webhook: str | None = None,
) -> MatchLinks:
    """Create a match, and return its links.

    Args:
        host_link: The link that the server printed.
        system: The damage system's name.
        mode: "refereed", or "open" for a physical table.
        seats: The number of seats. It is increased to `len(crews)` if that is greater.
        crews: In seat order, a stock crew's name or a crew from `read_crew`. A crew with faults
            needs the GM's approval.
        bots: The seats that the server's bot plays, such as `["blue"]`.
        table: A stock table's name, "random" or "random-SEED".
        map: A map file, or its path, to use instead of `table`.
        typed_dice: Whether players roll physical dice and enter the faces.
        round_limit: The maximum number of rounds.
        house_rules: The text of a house rules TOML file.
        webhook: A Discord or Slack URL for turn alerts.
    """
    seats = max(seats, len(crews))
    if not 1 <= seats <= len(SEATS):
        raise Refused("bad_seats", f"A match has 1 to {len(SEATS)} seats, not {seats}.")
    for seat in set(bots).difference(SEATS[:seats]):
        valid_seats_text = ", ".join(SEATS[:seats])
        raise Refused(
            "no_such_seat",
            f"There is no seat {quote_value(seat)}. Choose from: {valid_seats_text}.",
        )
    crews_by_seat = dict(zip(SEATS, crews, strict=False))
    stock_names = {seat: crew for seat, crew in crews_by_seat.items() if isinstance(crew, str)}
    custom_crews = {seat: crew for seat, crew in crews_by_seat.items() if not isinstance(crew, str)}
    seat_plans = tuple(
        requests.SeatPlan(stock_names.get(seat), seat in bots) for seat in SEATS[:seats]
    )
    async with host(host_link) as host_client:
        return await host_client.create_match(
            requests.Settings(
                system, seat_plans, table, mode, typed_dice, round_limit, house_rules
            ),
            MapFile.at(map) if isinstance(map, str | Path) else map,
            webhook,
            custom_crews,
        )
