"""A WebSocket connection on the `websockets` sans-I/O core. Sending never blocks."""

import asyncio
import logging
from collections.abc import Callable
from struct import pack
from typing import Protocol, override

from msgspec import Struct
from websockets import protocol
from websockets.frames import BINARY, CONT, PONG, TEXT, CloseCode, Frame

from skirmish_protocol.wire.codec import encode_message
from skirmish_server.limits import Limits
from skirmish_server.rate_limit import RateLimiter
from skirmish_server.transport.uploads import UploadBuffers

READ_BUFFER_BYTES = 16 * 1024
"""Maximum bytes parsed per read, so that a flood of tiny frames cannot block the event loop."""
FLOOD_FACTOR = 10
"""Pause reading from a socket whose frame rate exceeds `FLOOD_FACTOR * requests_per_second`.

At that rate, even refusing each request costs too much.
"""

# At DEBUG level the library would log every frame, including tokens.
PROTOCOL_LOGGER = logging.getLogger("skirmish_server.wire")
PROTOCOL_LOGGER.setLevel(logging.WARNING)


def encode_frame(message: Struct) -> bytes:
    """Return `message` as a binary frame. It is unmasked and uncompressed, so it can be shared."""
    payload = encode_message(message)
    payload_size = len(payload)
    if payload_size < 126:
        return pack("!BB", 0x82, payload_size) + payload
    return (
        pack("!BBH", 0x82, 126, payload_size)
        if payload_size < 2**16
        else pack("!BBQ", 0x82, 127, payload_size)
    ) + payload


class WebSocketListener(Protocol):
    def handle_message(self, message: bytes | str) -> None: ...

    def handle_disconnect(self) -> None: ...


class WebSocketConnection(asyncio.BufferedProtocol):
    __slots__ = (
        "_deferred_frames",
        "_drain_event",
        "_flood_limiter",
        "_limits",
        "_partial_message",
        "_pause_count",
        "_protocol",
        "_read_buffer",
        "_transport",
        "_uploads",
        "client_id",
        "idle_seconds",
        "include_text",
        "is_closed",
        "last_pong_payload",
        "listener",
        "role",
    )
    listener: WebSocketListener

    def __init__(
        self,
        transport: asyncio.Transport,
        read_buffer: memoryview,
        uploads: UploadBuffers,
        limits: Limits,
    ) -> None:
        """All connections share `read_buffer`: each consumes it before the next one reads."""
        self.role = self.client_id = ""
        self.include_text = False
        self.is_closed = False
        self.last_pong_payload = b""
        """Payload of the most recent pong frame."""
        self.idle_seconds = 0.0
        self._transport = transport
        self._read_buffer = read_buffer
        self._uploads = uploads
        self._limits = limits
        self._protocol = protocol.Protocol(
            protocol.SERVER, max_size=limits.frame_bytes, logger=PROTOCOL_LOGGER
        )
        max_frames_per_second = FLOOD_FACTOR * limits.requests_per_second
        self._flood_limiter = (
            RateLimiter(max_frames_per_second, burst_seconds=1) if max_frames_per_second else None
        )
        self._deferred_frames = b""
        self._partial_message: Frame | None = None
        self._pause_count = 0
        self._drain_event: asyncio.Event | None = None

    def defer_frames(self, frames: bytes) -> None:
        """Buffer `frames` until the next `send_frames`, so that both take one system call."""
        self._deferred_frames += frames

    def send_frames(self, frames: bytes) -> None:
        if self._deferred_frames:
            frames, self._deferred_frames = self._deferred_frames + frames, b""
        transport = self._transport
        if self.is_closed or transport.is_closing():
            return
        if self._drain_event and transport.get_write_buffer_size() > self._limits.send_buffer_bytes:
            self.abort_connection()
        else:
            transport.write(frames)

    @property
    def has_backpressure(self) -> bool:
        return self._drain_event is not None

    async def wait_for_drain(self) -> None:
        if self._drain_event:
            await self._drain_event.wait()

    def pause_reading(self) -> None:
        self._pause_count += 1
        if self._pause_count == 1 and not self._transport.is_closing():
            self._transport.pause_reading()

    def resume_reading(self) -> None:
        self._pause_count -= 1
        if self._pause_count == 0 and not self._transport.is_closing():
            self._transport.resume_reading()

    def check_idle_timeout(self, elapsed_seconds: float) -> None:
        """Ping or abort an idle connection. Only this periodic check detects a half-open one."""
        if self.is_closed or (self._pause_count and not self.has_backpressure):
            return
        self.idle_seconds += elapsed_seconds
        if self.idle_seconds > self._limits.connection_idle_seconds:
            self.abort_connection()
        elif self.idle_seconds > self._limits.connection_idle_seconds / 2:
            self.send_ping(self.last_pong_payload)

    def send_ping(self, payload: bytes) -> None:
        if not self.is_closed:
            self._protocol.send_ping(payload)
            self._flush_control_frames()

    def close(self, code: CloseCode, reason: str = "") -> None:
        if not self.is_closed:
            self._protocol.fail(code, reason)
            self._flush_control_frames()

    def abort_connection(self) -> None:
        """Close immediately. A close frame would queue behind the client's unread data."""
        self.is_closed = True
        self._transport.abort()

    def append_upload_chunk(self, offset: int, chunk: bytes, max_bytes: int) -> None:
        self._uploads.append_chunk(self, offset, chunk, max_bytes)

    async def take_upload(self, size: int) -> bytes:
        return await self._uploads.take_upload(self, size)

    @override
    def get_buffer(self, sizehint: int) -> memoryview:
        return self._read_buffer

    @override
    def buffer_updated(self, nbytes: int) -> None:
        if self.is_closed:
            return
        self.idle_seconds = 0
        websocket_protocol = self._protocol
        websocket_protocol.receive_data(self._read_buffer[:nbytes].tobytes())
        frames: list[Frame] = websocket_protocol.events_received()  # type: ignore[assignment]
        for frame in frames:
            if frame.opcode is BINARY and frame.fin:
                self.listener.handle_message(frame.data)  # type: ignore[arg-type]
            elif frame.opcode in (BINARY, TEXT, CONT):
                self._append_fragment(frame)
            elif frame.opcode is PONG:
                self.last_pong_payload = bytes(frame.data)
        if websocket_protocol.writes:
            self._flush_control_frames()
        if self._flood_limiter:
            self._flood_limiter.consume_tokens(len(frames) + nbytes / READ_BUFFER_BYTES)
            if delay_seconds := self._flood_limiter.get_delay():
                self.pause_reading()
                _schedule_callback(delay_seconds, self.resume_reading)

    @override
    def pause_writing(self) -> None:
        self._drain_event = asyncio.Event()

    @override
    def resume_writing(self) -> None:
        drain_event, self._drain_event = self._drain_event, None
        if drain_event:
            drain_event.set()

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        self.is_closed = True
        self.resume_writing()
        self._uploads.discard_upload(self)
        # Break the parser's reference cycle, so that it is freed without the cycle collector.
        self._protocol.parser.close()
        self.listener.handle_disconnect()
        del self.listener

    def _append_fragment(self, frame: Frame) -> None:
        message_frame = self._partial_message = self._partial_message or Frame(
            frame.opcode, bytearray()
        )
        message_frame.data += frame.data  # type: ignore[operator]
        if frame.fin:
            self._partial_message = None
            self.listener.handle_message(
                "" if message_frame.opcode is TEXT else bytes(message_frame.data)
            )

    def _flush_control_frames(self) -> None:
        """Send the pings, pongs and close frames that the protocol object has queued."""
        for data in self._protocol.data_to_send():
            if data:
                self.send_frames(data)
            elif not self.is_closed:
                self.is_closed = True
                close_transport(self._transport, self._limits.close_seconds)


def close_transport(transport: asyncio.Transport, timeout_seconds: float) -> None:
    """Half-close `transport`, and abort it after `timeout_seconds`.

    A full close with unread input would send a TCP reset, which can discard the last data sent.
    """
    if transport.is_closing():
        return
    if transport.can_write_eof():
        transport.write_eof()
    else:
        transport.close()
    _schedule_callback(timeout_seconds, transport.abort)


def _schedule_callback(delay_seconds: float, callback: Callable[[], None]) -> None:
    asyncio.get_running_loop().call_later(delay_seconds, callback)
