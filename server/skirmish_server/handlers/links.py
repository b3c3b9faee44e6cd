"""Handlers that return link tokens, and the host's handlers that replace them."""

import logging

from skirmish_protocol.links import HOST, SPECTATOR
from skirmish_protocol.wire.messages import HostLink, Links, SpectatorLink
from skirmish_protocol.wire.requests import (
    GetLinks,
    GetSpectatorLink,
    ReplaceHostLink,
    ReplaceMatchLinks,
)
from skirmish_rules.state import GM
from skirmish_server.live.context import ServerContext
from skirmish_server.live.loader import require_match_row
from skirmish_server.live.match import Match, MatchUnloadedError, create_corrupt_match_error
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.tokens import append_link_replacement
from skirmish_server.transport.websocket import WebSocketConnection

log = logging.getLogger(__name__)

HOST_REPLACEMENT_REASON = "every link of the match was replaced"


async def handle_get_links(
    match: Match, websocket: WebSocketConnection, request: GetLinks
) -> Links:
    tokens = match.keyring.derive_tokens(match.live_state.state.crews)
    return Links(request.id, match.id, tokens)


async def handle_get_spectator_link(
    match: Match, websocket: WebSocketConnection, request: GetSpectatorLink
) -> SpectatorLink:
    return SpectatorLink(request.id, str(match.keyring.derive_token(SPECTATOR)))


async def handle_replace_host_link(
    context: ServerContext, websocket: WebSocketConnection, request: ReplaceHostLink
) -> HostLink:
    token = await context.host_access.replace_link(websocket)
    log.info("The host link was replaced")
    return HostLink(request.id, str(token))


async def handle_replace_match_links(
    registry: MatchRegistry,
    context: ServerContext,
    websocket: WebSocketConnection,
    request: ReplaceMatchLinks,
) -> Links:
    async def append_replacements(pending_write: PendingWrite) -> None:
        if corrupt_range := pending_write.room.damage:
            raise create_corrupt_match_error(corrupt_range)
        for role in (*pending_write.state.crews, GM, SPECTATOR):
            append_link_replacement(pending_write, role, HOST_REPLACEMENT_REASON)

    # Check first, because a failed load is logged as an error.
    await require_match_row(context.store, request.match)
    await registry.ensure_match_loaded(request.match)
    if (match := registry.loaded_matches.get(request.match)) is None:
        raise MatchUnloadedError
    await match.ownership.acquire_ownership()
    await match.execute_write(HOST, request.id, append_replacements)
    registry.mark_idle_if_unused(match)
    return Links(request.id, match.id, match.keyring.derive_tokens(match.live_state.state.crews))
