"""Ownership of a match in a cluster: one node claims it and writes, and the others replicate."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter

from msgspec.structs import replace

from skirmish_protocol.event_log.room import compute_commitment
from skirmish_protocol.wire.messages import Pinged
from skirmish_server.cluster.context import NodeContext
from skirmish_server.cluster.messages import (
    ClusterMessage,
    CommitMessage,
    HandoverRequest,
    NotificationDue,
    PresenceUpdate,
    TablePing,
)
from skirmish_server.cluster.presence import ClusterPresence
from skirmish_server.cluster.refusal_cache import RefusalCache
from skirmish_server.cluster.replication import apply_commit_message, replicate_next_page
from skirmish_server.live.match import Match, MatchUnloadedError, create_no_such_match_error
from skirmish_server.live.turn_notifier import find_turn_notifier
from skirmish_server.store.contract import (
    BackupInfo,
    Claim,
    FencedError,
    JournalRow,
    MatchWrite,
    OutcomeUnknownError,
    StepRow,
    StoreError,
)
from skirmish_server.transport.websocket import WebSocketConnection

RETRY_DELAY_SECONDS = 0.1
INITIAL_FENCE = 1
_get_rev = attrgetter("rev")


class NotOwnerError(MatchUnloadedError):
    """This node does not own the match, and nothing was written."""


class ClusterOwnership:
    """The `MatchOwnership` of one match instance on one node."""

    def __init__(self, context: NodeContext, backup_info: BackupInfo | None, match: Match) -> None:
        self.match = match
        self.presence = ClusterPresence(context, match.id, match.broadcaster)
        self.claim: Claim | None = None
        """The owner when PostgreSQL was last queried."""
        self.revocation_exempt_websockets: set[WebSocketConnection] = set()
        """Connections awaiting the response to a request that replaces their own link."""
        self.refusal_caches: dict[str, RefusalCache] = defaultdict(
            lambda: RefusalCache(match.limits.cached_refusals)
        )
        self.last_reconciled_rev = match.live_state.head.rev
        """The match's revision when it was last compared with the stored log."""
        self._context = context
        self._backup_info = backup_info
        self._held_fence = 0
        """The fence of this instance's last successful claim, or 0 once that is released."""
        self._lease_term: int | None = None

    @property
    def is_held(self) -> bool:
        return self._lease_term is not None and self._lease_term == self._context.lease.term

    async def get_owner(self) -> Claim:
        """Return the current claim, claiming the match for this node if no live node owns it."""
        if claim := self._find_valid_claim():
            return claim
        async with self.match.write_lock:
            if self.match.is_unloaded:
                raise NotOwnerError
            self.claim = self._find_valid_claim() or await self._claim_match()
            return self.claim

    async def claim_if_unowned(self) -> None:
        if self.claim and not self.match.is_owned:
            self.invalidate_claim(self.claim)
        await self.get_owner()

    def invalidate_claim(self, claim: Claim) -> None:
        """Make the next `get_owner()` query PostgreSQL, unless `claim` was already replaced."""
        if self.claim is claim:
            self.claim = self._lease_term = None

    def confirm_connection(self, websocket: WebSocketConnection, claim: Claim) -> bool:
        """Return whether `websocket` is known to have been open since `claim`. If not, ping it.

        A client that has moved to another connection may have been refused there by an earlier
        owner, and this owner's refusal cache does not contain that refusal.
        """
        fence_payload = claim.fence.to_bytes(8)
        if claim.fence == INITIAL_FENCE or websocket.last_pong_payload == fence_payload:
            return True
        websocket.send_ping(fence_payload)
        return False

    async def acquire_ownership(self, websocket: WebSocketConnection | None = None) -> None:
        try:
            async with asyncio.timeout(self.match.limits.forward_timeout_seconds):
                while not await self._try_acquire_ownership(websocket):
                    pass
        except TimeoutError, StoreError:
            # An earlier attempt by the client may have committed, so a refusal could be wrong.
            if websocket:
                raise MatchUnloadedError from None
            raise

    async def release_ownership(self) -> None:
        async with self.match.write_lock:
            held_fence, self._held_fence = self._held_fence, 0
            self.claim = self._lease_term = None
            if held_fence:
                await self._context.release_claim(self.match.id, held_fence)

    def require_fence(self) -> int:
        if not (self.claim and self.match.is_owned):
            raise NotOwnerError
        return self.claim.fence

    async def commit_write(self, write: MatchWrite) -> None:
        context, bus = self._context, self._context.bus
        try:
            await context.store.commit_write(write)
        except FencedError:
            self.claim = self._lease_term = None
            raise NotOwnerError from None
        except OutcomeUnknownError, asyncio.CancelledError:
            context.mark_fence_stale(self.match.id, write.fence)
            raise
        rows: list[StepRow | JournalRow] = [*write.steps, *write.journal_rows]
        bodies = [row.body for row in sorted(rows, key=_get_rev)]
        # A character takes up to four bytes in UTF-8.
        included_bodies = bodies if 4 * sum(map(len, bodies)) < bus.max_payload_bytes else []
        bus.broadcast_message(
            self.match.id, CommitMessage(write.head.rev, included_bodies, write.head.hash)
        )

    def route_notification(
        self, send_notification: Callable[[], None], roles: frozenset[str]
    ) -> None:
        if self.match.is_owned:
            send_notification()
        elif roles:
            self._context.start_background_task(
                self._forward_notification(send_notification, roles)
            )

    def relay_ping(self, ping: Pinged) -> None:
        self._context.bus.broadcast_message(self.match.id, TablePing(ping.by, ping.at))

    def handle_websocket_added(self, websocket: WebSocketConnection) -> None:
        # A connection that opens after the claim needs no ping in `confirm_connection`.
        if self.claim:
            websocket.last_pong_payload = self.claim.fence.to_bytes(8)

    def handle_maintenance_tick(self) -> None:
        self.presence.expire_remote_presence(self.match.limits.heartbeat_seconds)
        if self.match.broadcaster:
            self.presence.publish_local_presence()

    def handle_unload(self) -> None:
        # The next instance will not have this one's refusal cache, so it needs a new fence.
        if self._held_fence:
            self._context.mark_fence_stale(self.match.id, self._held_fence)

    async def handle_message(self, message: ClusterMessage) -> None:
        """Apply a message that another node has broadcast about this match."""
        match message:
            case CommitMessage():
                await apply_commit_message(self.match, message)
            case PresenceUpdate(node_id, presence):
                self.presence.update_remote_presence(node_id, presence)
            case TablePing(role, point):
                self.match.broadcast_ping(Pinged(role, point))
            case NotificationDue(roles):
                if self.match.is_owned and (turn_notifier := find_turn_notifier(self.match)):
                    turn_notifier.add_pending_roles(roles)

    def _find_valid_claim(self) -> Claim | None:
        """Return `claim` if it names another node, or this node in the lease's current term."""
        if self.claim is None or self.match.is_unloaded:
            return None
        return self.claim if self.is_held or self.claim.owner != self._context.node_id else None

    async def _forward_notification(
        self, send_notification: Callable[[], None], roles: frozenset[str]
    ) -> None:
        """Claim the match and notify `roles`, or else send `NotificationDue` to its owner."""
        await self.claim_if_unowned()
        if self.match.is_owned:
            send_notification()
        else:
            self._context.bus.broadcast_message(self.match.id, NotificationDue(roles))

    async def _try_acquire_ownership(self, websocket: WebSocketConnection | None) -> bool:
        match, bus = self.match, self._context.bus
        claim = await self.get_owner()
        if websocket and websocket.is_closed:
            raise MatchUnloadedError
        if websocket and not self.confirm_connection(websocket, claim):
            await asyncio.sleep(RETRY_DELAY_SECONDS)
        elif match.is_owned:
            return True
        else:
            message = HandoverRequest(match.id, claim.fence)
            if not await bus.send_request(claim.owner, message, match.limits.owner_seconds):
                await asyncio.sleep(RETRY_DELAY_SECONDS)
            self.invalidate_claim(claim)
        return False

    async def _claim_match(self) -> Claim:
        match, context, store = self.match, self._context, self._context.store
        lease_term, self._lease_term = context.lease.term, None
        # A write with an unknown outcome can still commit until its fence is released.
        if (fence := context.stale_fences.get(match.id)) is not None:
            await context.release_claim(match.id, fence)
        if (claim := await store.claim_match(match.id)) is None:
            match.mark_unloaded()
            raise create_no_such_match_error()
        self._held_fence = claim.fence if claim.owner == context.node_id else 0
        if self._held_fence:
            # The match was marked as restored, and only reloading it replaces its dice key.
            if await store.find_backup_info(match.id) != self._backup_info:
                match.mark_unloaded()
                raise NotOwnerError
            # The previous owner is fenced, so this reads the complete log.
            while await replicate_next_page(match):
                pass
            room, secret = match.live_state.room, match.live_state.secret
            if not room.damage and compute_commitment(secret) != room.key.hash:
                secret = room.key.secret or await store.read_secret(match.id, room.key.number)
            match.live_state = replace(match.live_state, secret=secret, derived_dice_key=b"")
            self._lease_term = lease_term
            match.on_change(match)
        return claim
