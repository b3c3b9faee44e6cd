"""A client session: authenticates one WebSocket, then rate-limits and dispatches its requests."""

import asyncio
from time import monotonic

from websockets.frames import CloseCode

from skirmish_protocol import PROTOCOL_VERSION
from skirmish_protocol.links import HOST, Token
from skirmish_protocol.wire.codec import MalformedRequestError, decode_request
from skirmish_protocol.wire.messages import (
    TRANSIENT_REFUSAL_CODES,
    HostWelcome,
    Pinged,
    Refused,
    Response,
)
from skirmish_protocol.wire.requests import Hello, Ping, Request
from skirmish_rules.refusal import RefusalError
from skirmish_server.handlers import routes
from skirmish_server.handlers.errors import build_error_response
from skirmish_server.live.match import Match, MatchUnloadedError
from skirmish_server.net.gateway import Gateway
from skirmish_server.rate_limit import (
    GRACE_SECONDS,
    RateLimiter,
    create_rate_limit_error,
    create_request_rate_error,
)
from skirmish_server.transport.websocket import WebSocketConnection, encode_frame
from skirmish_server.workers.cpu_account import CpuAccount
from skirmish_server.workers.pool import WorkerFailedError

FRAME_OVERHEAD_BYTES = 256
"""Approximate memory that a queued frame uses in addition to its payload."""


class Session:
    """Handles requests one at a time, in order, in a task that exists only while any are queued."""

    __slots__ = (
        "_admission_error",
        "_context",
        "_dispatcher",
        "_gateway",
        "_hello_timer",
        "_is_disconnected",
        "_match",
        "_query_time_limiter",
        "_queued_bytes",
        "_queued_frames",
        "_registry",
        "_request_limiter",
        "_task",
        "_websocket",
    )

    def __init__(self, gateway: Gateway, websocket: WebSocketConnection) -> None:
        self._gateway = gateway
        self._context = gateway.context
        self._registry = gateway.registry
        self._dispatcher = gateway.dispatcher
        self._websocket = websocket
        self._match: Match | None = None
        self._hello_timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self._admission_error: RefusalError | None = None
        self._is_disconnected = False
        self._queued_frames: list[tuple[bytes | str, float | None]] = []
        """Each frame with its due time: 0 for immediately, or None if it is rate-limited."""
        self._queued_bytes = 0
        self._request_limiter = self._query_time_limiter = None
        limits = self._context.limits
        if limits.requests_per_second:
            self._request_limiter = RateLimiter(limits.requests_per_second, burst_seconds=1)
            self._query_time_limiter = RateLimiter(
                limits.query_seconds_per_minute / 60, burst_seconds=60
            )

    def start_session(self, address: str) -> None:
        self._websocket.listener = self
        self._gateway.register_connection(self, address)
        limits = self._context.limits
        timeout_error = RefusalError("hello_late", "No Hello arrived in time.")
        timeout_seconds = limits.hello_seconds
        try:
            self._gateway.require_capacity(address)
        except RefusalError as refusal:
            # A client may not read until it has sent its Hello, so delay the refusal until then.
            self._admission_error = timeout_error = refusal
            timeout_seconds = limits.close_seconds
        self._hello_timer = asyncio.get_running_loop().call_later(
            timeout_seconds, self._reject_connection, timeout_error
        )

    def handle_message(self, message: bytes | str) -> None:
        due_time: float | None = 0
        if self._request_limiter:
            if (delay_seconds := self._request_limiter.get_delay()) > GRACE_SECONDS:
                due_time = None
            else:
                due_time = delay_seconds and monotonic() + delay_seconds
                self._request_limiter.consume_tokens()
        self._queued_frames.append((message, due_time))
        if self._task is None:
            self._task = self._gateway.loop.create_task(self._process_queued_frames())
        elif not self._is_queue_full:
            self._queued_bytes += len(message) + FRAME_OVERHEAD_BYTES
            if self._is_queue_full:
                self._websocket.pause_reading()

    def handle_disconnect(self) -> None:
        self._is_disconnected = True
        if self._hello_timer:
            self._hello_timer.cancel()
        if self._match:
            self._registry.remove_websocket(self._match, self._websocket)
        else:
            self._context.host_access.remove_websocket(self._websocket)
        # The connection counts against the limits until its task has finished.
        if self._task is None:
            self._gateway.unregister_connection(self)

    def check_idle_timeout(self, elapsed_seconds: float) -> None:
        self._websocket.check_idle_timeout(elapsed_seconds)

    def close_connection(self) -> asyncio.Task[None] | None:
        self._websocket.close(CloseCode.GOING_AWAY)
        asyncio.get_running_loop().call_soon(self._websocket.abort_connection)
        return self._task

    @property
    def _is_queue_full(self) -> bool:
        return self._queued_bytes > self._context.limits.receive_buffer_bytes

    async def _process_queued_frames(self) -> None:
        websocket = self._websocket
        try:
            while frame_batch := self._queued_frames:
                if self._queued_bytes and self._is_queue_full:
                    websocket.resume_reading()
                self._queued_frames, self._queued_bytes = [], 0
                for frame, due_time in frame_batch:
                    if due_time:
                        await asyncio.sleep(due_time - monotonic())
                    if websocket.has_backpressure:
                        await websocket.wait_for_drain()
                    # Frames that were queued before the connection closed must not be executed.
                    if websocket.is_closed:
                        return
                    if not websocket.role:
                        await self._handle_hello(frame)
                    elif response := await self._handle_request_frame(
                        frame, is_rate_limited=due_time is None
                    ):
                        self._send_response(response)
        except MatchUnloadedError:
            websocket.abort_connection()
        except Exception as error:
            # Without a response, the client would wait indefinitely.
            self._reject_connection(error)
        finally:
            self._task = None
            if self._is_disconnected:
                self._gateway.unregister_connection(self)

    async def _handle_hello(self, frame: bytes | str) -> None:
        websocket = self._websocket
        if self._hello_timer:
            self._hello_timer.cancel()
            self._hello_timer = None
        try:
            if self._admission_error:
                raise self._admission_error
            hello = _parse_hello(frame)
            token = Token.from_string(hello.token)
            if token.match_id is None:
                match = None
                await self._context.host_access.authenticate_websocket(websocket, token)
            else:
                match = await self._dispatcher.authenticate_token(token)
        except WorkerFailedError as error:
            # A client reconnects only after one of `TRANSIENT_REFUSAL_CODES`.
            self._reject_connection(RefusalError("unavailable", error.message))
            return
        except Exception as error:
            self._reject_connection(error)
            return
        if websocket.is_closed:
            return
        self._match, websocket.role = match, token.role if match else HOST
        websocket.include_text, websocket.client_id = hello.words, hello.client
        if match:
            self._registry.add_websocket(match, websocket)
        else:
            websocket.send_frames(encode_frame(HostWelcome()))

    def _send_response(self, response: Response | Refused) -> None:
        if self._match:
            self._match.broadcaster.flush_pending_frames(self._websocket)
        try:
            frame = encode_frame(response)
        except Exception as error:
            frame = encode_frame(self._record_refusal(response.id, error))
        self._websocket.send_frames(frame)

    def _reject_connection(self, error: Exception) -> None:
        refusal = self._record_refusal(None, error)
        self._websocket.send_frames(encode_frame(refusal))
        close_code = (
            CloseCode.TRY_AGAIN_LATER
            if refusal.code in TRANSIENT_REFUSAL_CODES
            else CloseCode.POLICY_VIOLATION
        )
        self._websocket.close(close_code, refusal.code)

    async def _handle_request_frame(
        self, frame: bytes | str, is_rate_limited: bool
    ) -> Response | Refused | None:
        try:
            request = decode_request(frame)
        except MalformedRequestError as malformed_error:
            return self._record_refusal(malformed_error.request_id, malformed_error)
        if not isinstance(request, Request):
            return self._handle_control_message(request, is_rate_limited)
        start_time = monotonic()
        try:
            if self._match and type(request) in routes.WRITE_ROUTES:
                return await self._dispatcher.dispatch_write(
                    self._match, self._websocket, request, is_rate_limited
                )
            if is_rate_limited:
                raise create_request_rate_error(self._context.limits)
            return await self._execute_query(request)
        except MatchUnloadedError:
            raise
        except Exception as error:
            return self._record_refusal(request.id, error)
        finally:
            self._context.counters.record_request(type(request), monotonic() - start_time)

    async def _execute_query(self, request: Request) -> Response:
        """Execute a request that is not in `WRITE_ROUTES`, and rate-limit it by CPU time."""
        websocket, match = self._websocket, self._match
        time_limiter = self._query_time_limiter
        if time_limiter and (delay_seconds := time_limiter.get_delay()):
            if delay_seconds > GRACE_SECONDS:
                raise create_rate_limit_error("too much work for one connection", delay_seconds)
            await asyncio.sleep(delay_seconds)
        async with self._context.query_queue.acquire_slot(
            match.id if match else None, websocket.role, request
        ):
            if websocket.is_closed:
                raise MatchUnloadedError
            cpu_account = CpuAccount(match.id if match else None)
            try:
                return await cpu_account.measure_coroutine(
                    self._dispatcher.dispatch_query(match, websocket, request)
                    if match
                    else self._dispatcher.dispatch_host_request(websocket, request)
                )
            finally:
                if time_limiter:
                    time_limiter.consume_tokens(cpu_account.cpu_seconds)

    def _handle_control_message(
        self, message: Hello | Ping, is_rate_limited: bool
    ) -> Refused | None:
        if isinstance(message, Hello):
            return Refused(None, "malformed", "Hello is only for the start of a connection.")
        if self._match is None or self._websocket.role not in routes.PARTICIPANT_ROLES:
            return Refused(None, "forbidden", "Only a player or the GM can point at the table.")
        if not is_rate_limited:
            self._match.publish_ping(Pinged(self._websocket.role, message.at))
        return None

    def _record_refusal(self, request_id: str | None, error: Exception) -> Refused:
        refusal = build_error_response(request_id, error, self._match.id if self._match else None)
        self._context.counters.refusal_counts[refusal.code] += 1
        return refusal


def _parse_hello(frame: bytes | str) -> Hello:
    hello = decode_request(frame)
    if not isinstance(hello, Hello):
        raise RefusalError("hello_needed", "The first message must be Hello, with a link's token.")
    if hello.protocol != PROTOCOL_VERSION:
        raise RefusalError(
            "bad_protocol", f"This server speaks protocol {PROTOCOL_VERSION}, not {hello.protocol}."
        )
    return hello
