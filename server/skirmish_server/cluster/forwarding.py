"""Forwarding of a client's writes to the node that owns the match, and their execution there."""

import asyncio
import logging
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from itertools import count
from secrets import randbits
from time import monotonic

from skirmish_protocol.links import Token
from skirmish_protocol.wire.codec import decode_request, encode_message
from skirmish_protocol.wire.messages import Done, Refused, Response
from skirmish_protocol.wire.requests import ReplaceLink, Request
from skirmish_rules.refusal import RefusalError
from skirmish_server.cluster.context import NodeContext
from skirmish_server.cluster.match_ownership import RETRY_DELAY_SECONDS, ClusterOwnership
from skirmish_server.cluster.messages import (
    ForwardedWrite,
    HandoverRequest,
    OwnerReply,
    RequestOrigin,
)
from skirmish_server.cluster.nats_connection import PayloadTooLargeError
from skirmish_server.cluster.replication import refresh_from_store, replicate_to_rev
from skirmish_server.handlers import routes
from skirmish_server.handlers.dispatcher import LocalDispatcher
from skirmish_server.handlers.errors import build_error_response
from skirmish_server.live.context import ServerContext
from skirmish_server.live.match import Match, MatchUnloadedError
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.tokens import create_bad_token_error
from skirmish_server.store.contract import Claim, StoreError
from skirmish_server.transport.websocket import WebSocketConnection

log = logging.getLogger(__name__)

INITIAL_RETRY_SECONDS = 0.002


class ForwardingDispatcher:
    """Wraps a `LocalDispatcher`: replicates before reads, and sends writes to the owner."""

    def __init__(
        self,
        server_context: ServerContext,
        context: NodeContext,
        registry: MatchRegistry,
        ownerships: Mapping[Match, ClusterOwnership],
    ) -> None:
        self._local_dispatcher = LocalDispatcher(server_context, registry)
        self._counters = server_context.counters
        self._bus = context.bus
        self._node_id = context.node_id
        self._registry = registry
        self._ownerships = ownerships
        self._request_counter = count()
        self._salt = randbits(62)
        """Makes connection ids unique across nodes."""

    async def authenticate_token(self, token: Token) -> Match:
        # The client may have seen a later revision on another node, or hold a link created there.
        if match := await self._registry.find_loaded_match(token.match_id or ""):
            await refresh_from_store(match)
        return await self._local_dispatcher.authenticate_token(token)

    async def dispatch_host_request(
        self, websocket: WebSocketConnection, request: Request
    ) -> Response:
        return await self._local_dispatcher.dispatch_host_request(websocket, request)

    async def dispatch_query(
        self, match: Match, websocket: WebSocketConnection, request: Request
    ) -> Response:
        """Execute a query on this node. Only a spectator's query may read a stale replica."""
        if websocket.role in routes.PARTICIPANT_ROLES:
            await refresh_from_store(match)
        return await self._local_dispatcher.dispatch_query(match, websocket, request)

    async def dispatch_write(
        self,
        match: Match,
        websocket: WebSocketConnection,
        request: Request,
        is_rate_limited: bool,
    ) -> Done | Refused:
        routes.require_write_permission(websocket.role, request)
        if match.is_unloaded:
            raise MatchUnloadedError
        ownership = self._ownerships[match]
        link_version = match.live_state.room.replaced.get(websocket.role, 0)
        previous_rev = match.live_state.head.rev
        origin = RequestOrigin(
            websocket.role,
            link_version,
            is_rate_limited,
            id(websocket) ^ self._salt,
            next(self._request_counter),
        )
        if not (isinstance(request, ReplaceLink) and request.role == websocket.role):
            return await self._send_write_with_retries(ownership, websocket, origin, request)
        # Only the response shows whether a replicated `LinkReplaced` came from this request.
        ownership.revocation_exempt_websockets.add(websocket)
        try:
            response = await self._send_write_with_retries(ownership, websocket, origin, request)
            if isinstance(response, Done) and response.rev > previous_rev:
                link_version += 1
            return response
        finally:
            ownership.revocation_exempt_websockets.discard(websocket)
            if match.live_state.room.replaced.get(websocket.role, 0) != link_version:
                websocket.abort_connection()

    async def _send_write_with_retries(
        self,
        ownership: ClusterOwnership,
        websocket: WebSocketConnection,
        origin: RequestOrigin,
        request: Request,
    ) -> Done | Refused:
        """Send `request` to the owner, under the same id, until a response arrives.

        An earlier attempt may have committed, so a timeout never becomes a refusal. Instead it
        raises `MatchUnloadedError`, and the client reconnects and retries.
        """
        match = ownership.match
        deadline = monotonic() + match.limits.forward_timeout_seconds
        delay_seconds = INITIAL_RETRY_SECONDS
        while not (websocket.is_closed or match.is_unloaded) and monotonic() < deadline:
            with suppress(MatchUnloadedError, StoreError):
                claim = await ownership.get_owner()
                if websocket.is_closed or not ownership.confirm_connection(websocket, claim):
                    response: Done | Refused | None = None
                elif match.is_owned:
                    response = await _execute_as_owner(
                        ownership, claim.fence, origin, request, websocket
                    )
                elif not (response := await self._forward_to_owner(match, claim, origin, request)):
                    ownership.invalidate_claim(claim)
                if isinstance(response, Refused):
                    self._counters.refusal_counts[response.code] += 1
                if response:
                    return response
            await asyncio.sleep(delay_seconds)
            delay_seconds = min(2 * delay_seconds, RETRY_DELAY_SECONDS)
        if monotonic() >= deadline:
            warning_message = (
                "A command got no answer. Nodes that share a database need the same --bus"
            )
            log.warning(warning_message, extra={"match": match.id})
        raise MatchUnloadedError

    async def _forward_to_owner(
        self, match: Match, claim: Claim, origin: RequestOrigin, request: Request
    ) -> Done | Refused | None:
        if claim.owner == self._node_id:
            return None
        message = ForwardedWrite(match.id, claim.fence, origin, encode_message(request))
        timeout_seconds = match.limits.owner_seconds
        try:
            reply = await self._bus.send_request(claim.owner, message, timeout_seconds)
        except PayloadTooLargeError:
            # The next attempt claims the released match, and executes `request` on this node.
            handover_request = HandoverRequest(match.id, claim.fence)
            reply = await self._bus.send_request(claim.owner, handover_request, timeout_seconds)
        if reply is None:
            return None
        await replicate_to_rev(match, reply.rev)
        return reply.response


async def execute_forwarded_write(
    ownership: ClusterOwnership, message: ForwardedWrite
) -> OwnerReply:
    """Execute another node's forwarded write on this node, which owns the match."""
    request = decode_request(message.encoded_request)
    assert isinstance(request, Request)
    response = None
    with suppress(MatchUnloadedError):
        response = await _execute_as_owner(ownership, message.fence, message.origin, request)
    return OwnerReply(response, ownership.match.live_state.head.rev)


async def _execute_as_owner(
    ownership: ClusterOwnership,
    fence: int,
    origin: RequestOrigin,
    request: Request,
    websocket: WebSocketConnection | None = None,
) -> Done | Refused:
    match, refusal_cache = ownership.match, ownership.refusal_caches[origin.role]

    # Check inside the write, so that only the owner refuses and a duplicate finds its receipt.
    def apply_request(pending_write: PendingWrite) -> Awaitable[None]:
        if pending_write.write.fence != fence:
            raise MatchUnloadedError
        if cached_refusal:
            raise RefusalError(cached_refusal.code, cached_refusal.message)
        if pending_write.room.replaced.get(origin.role, 0) != origin.link_version:
            raise create_bad_token_error()
        return routes.build_write_operation(match, request, origin.is_rate_limited)(pending_write)

    async with refusal_cache.lock:
        cached_refusal = refusal_cache.find_refusal(origin, request)
        try:
            return Done(
                request.id,
                *await match.execute_write(origin.role, request.id, apply_request, websocket),
            )
        except MatchUnloadedError:
            raise
        except Exception as error:
            refusal = cached_refusal or build_error_response(request.id, error, match.id)
            refusal_cache.store_refusal(origin, request, refusal)
            return refusal
