"""A loaded match, and `execute_write`, the only way to change it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

from msgspec.structs import replace

from skirmish_analysis.text.conditions import get_conditions_by_figure
from skirmish_protocol.event_log.journal import Cut
from skirmish_protocol.links import HOST
from skirmish_protocol.wire.messages import Pinged, Welcome
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.history.branches import BranchReader
from skirmish_server.limits import Limits
from skirmish_server.live.broadcast import Broadcaster
from skirmish_server.live.capacity import require_capacity, require_export_capacity
from skirmish_server.live.commit_frames import broadcast_commit
from skirmish_server.live.export_size import load_export_size, measure_written_lines
from skirmish_server.live.ownership import MatchOwnership
from skirmish_server.live.pending_write import LiveState, PendingWrite
from skirmish_server.live.query_cache import QueryCache
from skirmish_server.live.tokens import Keyring
from skirmish_server.live.warm_up import start_warm_up
from skirmish_server.rate_limit import RateLimiter
from skirmish_server.store.contract import (
    DuplicateWriteError,
    MatchRow,
    MatchWrite,
    OutcomeUnknownError,
    Receipt,
    Store,
    StoreError,
    WriteFailedError,
)
from skirmish_server.transport.websocket import WebSocketConnection, encode_frame
from skirmish_server.workers.jobs import run_job
from skirmish_server.workers.serialization import preencode_table
from skirmish_server.workers.workload import Workload, classify_state

log = logging.getLogger(__name__)

type WriteOperation = Callable[[PendingWrite], Awaitable[None]]

MAX_PINGS_PER_SECOND = 5


class MatchUnloadedError(Exception):
    """The match instance or the connection is closed. The client must reconnect and retry."""


class Match:
    def __init__(
        self,
        row: MatchRow,
        live_state: LiveState,
        store: Store,
        limits: Limits,
        create_ownership: Callable[[Match], MatchOwnership],
    ) -> None:
        self.id = row.id
        self.link_key = row.link_key
        self.live_state = live_state
        self.store = store
        self.limits = limits
        self.branch_reader = BranchReader(store, row.id, limits.page_records)
        self.broadcaster = Broadcaster(limits)
        self.query_cache = QueryCache()
        self.on_change: Callable[[Match], None] = _ignore_change
        self.webhook_url: str | None = None
        self.is_unloaded = False
        self.last_used_time = monotonic()
        self._rate_limiters: dict[tuple[str, str], RateLimiter] = {}
        self._export_size: int | None = None
        """Measured by the first write, and again after another node has written."""
        self.write_lock = asyncio.Lock()
        """Held by whatever replaces `live_state`: a write, replication or a change of owner."""
        self.ownership = create_ownership(self)

    @property
    def keyring(self) -> Keyring:
        return Keyring(self.link_key, self.id, self.live_state.room.link_versions)

    @property
    def is_owned(self) -> bool:
        """Whether this instance may write. In a cluster, another node may own the match."""
        return not self.is_unloaded and self.ownership.is_held

    @property
    def needs_bots(self) -> bool:
        return bool(self.live_state.room.bots) and self.live_state.state.result is None

    @property
    def is_busy(self) -> bool:
        return bool(self.broadcaster) or self.write_lock.locked()

    def compute[*Ts, T](
        self,
        function: Callable[[State, *Ts], T],
        state: State,
        *args: *Ts,
        min_workload: Workload = Workload.INLINE,
    ) -> Awaitable[T]:
        """Return `function(state, *args)`, computed in a worker process if `state` is large.

        `function` must be a pure module-level function, and `args` and its result picklable. Pass
        `min_workload=Workload.SHORT` if it takes more than a few milliseconds on any table.
        """
        return run_job(max(min_workload, classify_state(state)), self.id, function, state, *args)

    def add_websocket(self, websocket: WebSocketConnection) -> None:
        """Subscribe `websocket` to updates, and send it the current state."""
        # There is no await between subscribing and the Welcome, so no step can be missed.
        self.broadcaster.add_websocket(websocket)
        head, state, room = self.live_state.head, self.live_state.state, self.live_state.room
        presence = self.broadcaster.get_presence()
        conditions = get_conditions_by_figure(state) if websocket.include_text else {}
        if state.table and state.table.is_large:
            state = replace(state, table=preencode_table(state.table))
        websocket.send_frames(
            encode_frame(Welcome(self.id, websocket.role, *head, state, room, presence, conditions))
        )
        self.ownership.handle_websocket_added(websocket)

    def mark_unloaded(self) -> None:
        """Stop this instance from writing, and disconnect its clients."""
        if not self.is_unloaded:
            self.ownership.handle_unload()
        self.is_unloaded = True
        for websocket in self.broadcaster.websockets:
            websocket.abort_connection()

    def get_rate_limiter(
        self, role: str, bucket_name: str, rate: float, burst_seconds: float
    ) -> RateLimiter:
        """Return the limiter shared by all connections of `role`, creating it if needed."""
        return self._rate_limiters.setdefault((role, bucket_name), RateLimiter(rate, burst_seconds))

    def publish_ping(self, ping: Pinged) -> None:
        """Send `ping` to the clients of every server."""
        self.broadcast_ping(ping)
        self.ownership.relay_ping(ping)

    def broadcast_ping(self, ping: Pinged) -> None:
        """Send `ping` to this server's clients, unless its role exceeds the ping rate."""
        rate_limiter = self.get_rate_limiter(
            ping.by, "pings", MAX_PINGS_PER_SECOND, burst_seconds=2
        )
        if not rate_limiter.get_delay():
            rate_limiter.consume_tokens()
            self.broadcaster.broadcast_message(ping)

    async def execute_write(
        self,
        sender: str,
        request_id: str,
        operation: WriteOperation,
        websocket: WebSocketConnection | None = None,
    ) -> Receipt:
        """Apply `operation` at most once per `request_id`, and return when it is durable.

        `websocket` is the requesting connection. Its updates are deferred until its response, so
        the caller must send that response immediately.
        """
        # The common case, a first attempt, costs no read. A duplicate is detected either after it
        # is refused, or by a receipt conflict in the store.
        try:
            async with self.write_lock:
                if websocket is not None and websocket.is_closed:
                    raise MatchUnloadedError
                pending_write = self._begin_write(sender, request_id)
                await operation(pending_write)
                if self._export_size is None or pending_write.write.images:
                    await self._prepare_export_size(pending_write.write)
                export_size = self._export_size and self._export_size + measure_written_lines(
                    pending_write.write
                )
                self._validate_write(pending_write, export_size)
                if pending_write.needs_summary(self.live_state.state):
                    pending_write.write.summary = pending_write.build_summary(export_size)
                await self._commit_write(pending_write)
                self.publish_commit(pending_write, websocket, export_size)
                return Receipt(*pending_write.write.head[:3])
        except DuplicateWriteError as duplicate_error:
            return duplicate_error.receipt
        except RefusalError, StoreError:
            if receipt := await self._find_receipt(sender, request_id):
                return receipt
            raise

    def publish_commit(
        self,
        pending_write: PendingWrite,
        sender: WebSocketConnection | None,
        export_size: int | None = None,
    ) -> None:
        """Apply and broadcast `pending_write`, which is durable. Requires `write_lock`."""
        previous_live_state, self.live_state = self.live_state, pending_write.to_live_state()
        self._export_size = export_size
        if pending_write.room.replaced is not previous_live_state.room.replaced:
            exempt_websockets = {sender, *self.ownership.revocation_exempt_websockets}
            self._disconnect_revoked_sessions(
                previous_live_state.room.replaced, exempt_websockets=exempt_websockets
            )
        if pending_write.state is not previous_live_state.state:
            self.query_cache.clear_entries()
        self.last_used_time = monotonic()
        broadcast_commit(self.broadcaster, previous_live_state.state, pending_write, sender)
        if self.live_state.state.table is not previous_live_state.state.table:
            start_warm_up(self.id, self.live_state.state)
        self.on_change(self)

    def _begin_write(self, sender: str, request_id: str) -> PendingWrite:
        if self.is_unloaded:
            raise MatchUnloadedError
        fence = self.ownership.require_fence()
        pending_write = PendingWrite(
            self.id, self.live_state, sender, request_id, self.limits.snapshot_events
        )
        pending_write.write.fence = fence
        return pending_write

    async def _prepare_export_size(self, write: MatchWrite) -> None:
        """Load the export's size, and drop from `write` the images that it already counts."""
        # A match whose store cannot be read must remain repairable.
        with suppress(StoreError):
            self._export_size = await load_export_size(self.store, self.id)
            for image_hash in await self.store.list_image_hashes(self.id) if write.images else ():
                write.images.pop(image_hash, None)

    def _validate_write(self, pending_write: PendingWrite, export_size: int | None) -> None:
        # A full or corrupt match must still replace the dice key of a backup.
        if pending_write.sender == HOST:
            return
        require_capacity(self.live_state.head, pending_write, self.limits.match_events)
        if self._export_size and export_size:
            require_export_capacity(self._export_size, export_size, pending_write)
        if corrupt_range := pending_write.room.damage:
            raise create_corrupt_match_error(corrupt_range)

    async def _commit_write(self, pending_write: PendingWrite) -> None:
        try:
            await self.ownership.commit_write(pending_write.write)
        except WriteFailedError as error:
            log.error("A write failed", extra={"match": self.id, "cause": str(error)})
            raise create_not_saved_error(error) from None
        except OutcomeUnknownError as error:
            # Any response could be wrong. On retry, the receipt shows the outcome.
            log.error(
                "A write's outcome is unknown; unloading the match",
                extra={"match": self.id, "cause": str(error)},
            )
            self.mark_unloaded()
            raise MatchUnloadedError from None
        except asyncio.CancelledError:
            # The store may still commit, which would leave `live_state` behind the log.
            self.mark_unloaded()
            raise

    def _disconnect_revoked_sessions(
        self, previous_versions: dict[str, int], exempt_websockets: set[WebSocketConnection | None]
    ) -> None:
        """Abort connections whose link version differs from `previous_versions`."""
        link_versions = self.live_state.room.replaced
        for websocket in self.broadcaster.websockets:
            role = websocket.role
            if websocket not in exempt_websockets and link_versions.get(
                role
            ) != previous_versions.get(role):
                websocket.abort_connection()

    async def _find_receipt(self, sender: str, request_id: str) -> Receipt | None:
        try:
            return await self.store.find_receipt(self.id, sender, request_id)
        except StoreError:
            # An earlier attempt may have committed, so a refusal could be wrong.
            raise MatchUnloadedError from None


def create_not_saved_error(error: Exception) -> RefusalError:
    return RefusalError("not_saved", f"The server could not save that ({error}). Try again.")


def create_no_such_match_error() -> RefusalError:
    return RefusalError("no_such_match", "There is no such match here. It may have been deleted.")


def create_corrupt_match_error(corrupt_range: Cut) -> RefusalError:
    description = f"stored log is damaged after event {corrupt_range.after}"
    if corrupt_range.after == corrupt_range.until:
        description = (
            f"journal is damaged, though its steps are whole to event {corrupt_range.after}"
        )
    return RefusalError(
        "match_damaged",
        f"This match's {description}. "
        "The GM's link still opens it, and the GM can rewind to there.",
    )


def _ignore_change(match: Match) -> None:
    pass
