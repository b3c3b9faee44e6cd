"""The SDK's methods for every role: live state, updates, history, reports and chat."""

from collections.abc import AsyncIterator, Callable

from msgspec import Struct

from skirmish_analysis.review.report import MatchReport
from skirmish_analysis.review.what_if import WhatIfReport
from skirmish_client.connection import Connection
from skirmish_client.errors import Refused
from skirmish_client.replica import StateReplica
from skirmish_client.updates import Update
from skirmish_protocol.event_log.journal import Cut, Restored, Rewound
from skirmish_protocol.event_log.records import Position
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.links import Link
from skirmish_protocol.wire import messages, requests
from skirmish_rules.events import Event
from skirmish_rules.maps.table_plan import TablePlan
from skirmish_rules.state import State


class Branch(Struct, frozen=True):
    """The steps that one rewind or restore removed from the live log. `by` is its sender."""

    number: int
    by: str
    reason: str
    cut: Cut
    is_takeback: bool = False
    """If True, `by` is only the last role that agreed to it."""


def get_preview_token(preview: messages.CutPreview | None) -> str | None:
    return preview.token if preview else None


class SpectatorClient:
    """The read-only methods and chat, which any of a match's links may use."""

    def __init__(self, link: Link, include_text: bool, reconnect_timeout_seconds: float) -> None:
        self.role = link.token.role
        """A seat's colour, "gm" or "spectator"."""
        self._replica = StateReplica()
        self._connection = Connection(
            link, self._replica.handle_message, include_text, reconnect_timeout_seconds
        )
        self._connection.on_change = self._replica.notify_waiters

    @property
    def state(self) -> State:
        """The current game state."""
        return self._replica.state.decoded_state

    @property
    def position(self) -> Position:
        """The live log's current `(epoch, seq)`."""
        return self._replica.position

    @property
    def rev(self) -> int:
        """The number of stored steps and journal entries. Only a backup recovery decreases it."""
        return self._replica.rev

    @property
    def recovery_count(self) -> int:
        """The number of backup recoveries that this client has observed."""
        return len(self._replica.recovery_revs)

    @property
    def head(self) -> tuple[int, str]:
        """The latest `(rev, hash)` of the match's hash chain that the server has sent."""
        return self._replica.head

    @property
    def room(self) -> Room:
        """The match's state outside the game, such as names, pauses and disputes."""
        return self._replica.room

    @property
    def conditions(self) -> dict[str, list[str]]:
        """Each figure's conditions, by figure id. Empty unless joined with `words=True`."""
        return self._replica.conditions

    @property
    def present(self) -> dict[str, int]:
        """The number of open connections, by role."""
        return self._replica.presence_counts

    @property
    def connected(self) -> bool:
        """Whether the WebSocket is open. It is false while reconnecting."""
        return self._connection.is_connected

    async def wait_for(self, position: tuple[int, int]) -> None:
        """Wait until this client is at or past `position`, an `(epoch, seq)` pair."""
        await self.wait_until(lambda: self.position >= tuple(position))

    async def wait_until(self, condition: Callable[[], object]) -> None:
        """Wait until `condition()` is true, evaluating it after each change to this client.

        Raise `Unreachable` or `Refused` if the connection ends first.
        """
        while not condition():
            if self._connection.fatal_error is not None:
                raise self._connection.fatal_error
            await self._replica.change_event.wait()

    def updates(self, after: int | None = None) -> AsyncIterator[Update]:
        """Iterate over every step and journal entry after rev `after`, by default from now.

        A reconnect leaves no gap. After a backup recovery, revs go back to a `Recovered` entry.
        """
        return self._iter_updates(self.rev if after is None else after, self.recovery_count)

    async def history(self) -> list[Event]:
        """Fetch the live log's events, oldest first. An event's seq is its index plus one."""
        return [event for step in await self.steps() for event in step.events]

    async def steps(self, after: int = 0) -> list[Update]:
        """Fetch the live log's steps that end after seq `after`."""
        return await self._fetch_all_pages(
            lambda seq, _: requests.GetHistory(self._create_request_id(), seq or after)
        )

    async def step(self, seq: int) -> Update:
        """Fetch the live step that contains event `seq`."""
        request = requests.GetHistory(self._create_request_id(), max(0, seq - 1))
        page = await self._connection.send_request(request, messages.Page)
        if seq < 1 or not page.updates:
            raise Refused("bad_position", f"There is no event {seq} on the live log.")
        return Update(page.updates[0])

    async def journal(self) -> list[Update]:
        """Fetch every journal entry, oldest first."""
        return await self._fetch_all_pages(
            lambda _, rev: requests.GetUpdates(self._create_request_id(), rev, steps=False)
        )

    async def branches(self) -> list[Branch]:
        """List the branches that rewinds and restores have archived, oldest first."""
        return [
            Branch(
                update.rev,
                update.by,
                update.entry.reason,
                update.entry.cut,
                is_takeback=isinstance(update.entry, Rewound) and update.entry.kind == "takeback",
            )
            for update in await self.journal()
            if isinstance(update.entry, Rewound | Restored) and update.entry.cut
            if update.entry.cut.after < update.entry.cut.until
        ]

    async def branch(self, number: int) -> list[Update]:
        """Fetch the steps that restoring branch `number` would return to the live log."""
        return await self._fetch_all_pages(
            lambda seq, _: requests.GetBranch(self._create_request_id(), number, seq)
        )

    async def preview_cut(
        self, kind: requests.CutKind, target: int, fresh_dice: bool = False
    ) -> messages.CutPreview:
        """Fetch the steps, rulings and disputes that a cut would remove or settle now.

        `target` is the seq to go back to for a "rewind" or "takeback", the attack's seq for a
        "re-resolve", and the branch's number for a "restore". Pass the result as the write's
        `preview`: the write is then refused as `stale` if the match has moved on.
        """
        request = requests.GetCutPreview(*self._create_request_header(), kind, target, fresh_dice)
        return await self._connection.send_request(request, messages.CutPreview)

    async def state_at(self, seq: int, *, rev: int | None = None) -> State:
        """Fetch the state after the last live step that ends at or before `seq`.

        With `rev`, fetch the state after that step, which ends at `seq`, even if it has been cut.
        """
        request = requests.GetState(self._create_request_id(), seq, rev)
        return (await self._connection.send_request(request, messages.PastState)).state

    async def review(self, seq: int) -> messages.Review:
        """Fetch the details of the step that contains event `seq`.

        They include positions, sight lines, modifiers, dice and the result under each system.
        """
        return await self._connection.send_request(
            requests.GetReview(self._create_request_id(), seq), messages.Review
        )

    async def what_if(self, system: str) -> WhatIfReport:
        """Compare the match with its replay under damage system `system`, with the same dice."""
        request = requests.GetWhatIf(self._create_request_id(), system)
        return (await self._connection.send_request(request, messages.Compared)).what_if

    async def report(self) -> MatchReport:
        """Fetch the match's result, and its statistics for each figure and seat."""
        request = requests.GetReport(self._create_request_id())
        return (await self._connection.send_request(request, messages.Reported)).report

    async def export(self, with_chat: bool = False) -> bytes:
        """Fetch the match record, in the format that `verify` and `Host.import_record` read.

        Chat is redacted unless `with_chat`, which includes the messages that this role may read.
        """
        page_texts: list[str] = []
        cursor: int | None = 0
        while cursor is not None:
            page = await self._connection.send_request(
                requests.Export(self._create_request_id(), cursor, with_chat), messages.Exported
            )
            page_texts.append(page.text)
            cursor = page.next
        return "".join(page_texts).encode()

    async def table_plan(self) -> TablePlan:
        """Fetch the current table with its image. `MapFile.of` converts it to a table file."""
        request = requests.GetPlan(self._create_request_id())
        return (await self._connection.send_request(request, messages.Planned)).plan

    async def catalogue(self) -> messages.Catalogue:
        """Fetch the server's damage systems, stock crews and stock tables."""
        return await self._connection.send_request(
            requests.GetCatalogue(self._create_request_id()), messages.Catalogue
        )

    async def say(self, text: str, name: str = "", gallery: bool = False) -> None:
        """Send the chat message `text`.

        `name` is a spectator's display name. With `gallery`, the GM writes to the spectators' chat.
        """
        await self._send_write_request(requests.Say(self._create_request_id(), text, name, gallery))

    def _create_request_id(self) -> str:
        return self._connection.create_request_id()

    def _create_request_header(self) -> tuple[str, int]:
        """Return the `id` and `epoch` fields of a new epoch-scoped request."""
        return self._create_request_id(), self.position.epoch

    async def _send_write_request(self, request: requests.WriteRequest) -> Position:
        response = await self._connection.send_request(request, messages.Done)
        return Position(response.epoch, response.seq)

    async def _iter_updates(self, last_rev: int, recovery_count: int) -> AsyncIterator[Update]:
        def has_new_updates() -> bool:
            return self.rev > last_rev or self.recovery_count > recovery_count

        while True:
            await self.wait_until(has_new_updates)
            last_rev, recovery_count = (
                min([last_rev, *self._replica.recovery_revs[recovery_count:]]),
                self.recovery_count,
            )
            if cached_update := self._replica.find_cached_update(last_rev + 1):
                update_batch = [cached_update]
            else:
                latest_rev = self.rev
                page = await self._connection.send_request(
                    requests.GetUpdates(self._create_request_id(), last_rev), messages.Page
                )
                # The server omits corrupt records, so an empty page's revs are skipped.
                last_rev = last_rev if page.updates else latest_rev
                update_batch = [
                    self._replica.find_cached_update(message.rev) or Update(message)
                    for message in page.updates
                ]
            for update in update_batch:
                if self.recovery_count > recovery_count:
                    break
                last_rev = update.rev
                yield update

    async def _fetch_all_pages(
        self, build_page_request: Callable[[int, int], requests.Request]
    ) -> list[Update]:
        """Fetch every page of updates, starting over if a rewind changes the epoch.

        `build_page_request` receives the seq and rev of the last update fetched, or zeros.
        """
        update_messages: list[messages.UpdateMessage] = []
        epoch = None
        while True:
            cursor = (
                (update_messages[-1].seq, update_messages[-1].rev) if update_messages else (0, 0)
            )
            page = await self._connection.send_request(build_page_request(*cursor), messages.Page)
            if update_messages and page.epoch != epoch:
                update_messages = []
                continue
            epoch = page.epoch
            update_messages += page.updates
            if not page.more:
                return [Update(message) for message in update_messages]
