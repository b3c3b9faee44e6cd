"""The request dispatcher: its interface, and the implementation that never leaves this process."""

from typing import Protocol

from skirmish_protocol.links import Token
from skirmish_protocol.wire.messages import Done, Refused, Response
from skirmish_protocol.wire.requests import Request
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import GM
from skirmish_server.handlers import routes
from skirmish_server.handlers.host import build_host_routes
from skirmish_server.live.context import ServerContext
from skirmish_server.live.loader import require_match_row
from skirmish_server.live.match import Match, MatchUnloadedError, create_corrupt_match_error
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.tokens import build_keyring
from skirmish_server.transport.websocket import WebSocketConnection


class RequestDispatcher(Protocol):
    """Executes a session's requests. A cluster uses `ForwardingDispatcher`."""

    async def authenticate_token(self, token: Token) -> Match:
        """Validate a match's `token`, and return that match, loaded."""

    async def dispatch_host_request(
        self, websocket: WebSocketConnection, request: Request
    ) -> Response: ...

    async def dispatch_query(
        self, match: Match, websocket: WebSocketConnection, request: Request
    ) -> Response: ...

    async def dispatch_write(
        self, match: Match, websocket: WebSocketConnection, request: Request, is_rate_limited: bool
    ) -> Done | Refused:
        """Execute a request in `WRITE_ROUTES`. If `is_rate_limited`, only a duplicate succeeds."""


class LocalDispatcher:
    """Checks each request's permissions, and calls its handler in this process."""

    def __init__(self, context: ServerContext, registry: MatchRegistry) -> None:
        self._context = context
        self._registry = registry
        self._host_routes = build_host_routes(registry)

    async def authenticate_token(self, token: Token) -> Match:
        context, registry = self._context, self._registry
        assert token.match_id is not None
        # Look the match up again after every await, because it may have been unloaded or reloaded.
        while (match := registry.loaded_matches.get(token.match_id)) is None or match.is_unloaded:
            # Validate first, so that a guessed token cannot make the server load a match.
            row = await require_match_row(context.store, token.match_id)
            build_keyring(row).validate_token(token)
            await registry.ensure_match_loaded(token.match_id)
        match.keyring.validate_token(token)
        if match.live_state.room.damage and token.role != GM:
            raise create_corrupt_match_error(match.live_state.room.damage)
        return match

    async def dispatch_host_request(
        self, websocket: WebSocketConnection, request: Request
    ) -> Response:
        if (handler := self._host_routes.get(type(request))) is None:
            raise RefusalError(
                "forbidden", "The host link is for making matches. Use a match's own link."
            )
        await self._context.host_access.disconnect_revoked_sessions()
        if websocket.is_closed:
            raise MatchUnloadedError
        return await handler(self._context, websocket, request)

    async def dispatch_query(
        self, match: Match, websocket: WebSocketConnection, request: Request
    ) -> Response:
        handler = routes.require_query_handler(websocket.role, request)
        return await handler(match, websocket, request)

    async def dispatch_write(
        self, match: Match, websocket: WebSocketConnection, request: Request, is_rate_limited: bool
    ) -> Done:
        routes.require_write_permission(websocket.role, request)
        operation = routes.build_write_operation(match, request, is_rate_limited)
        receipt = await match.execute_write(websocket.role, request.id, operation, websocket)
        return Done(request.id, *receipt)
