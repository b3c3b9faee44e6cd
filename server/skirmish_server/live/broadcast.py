"""Broadcast of updates and presence to the WebSockets connected to one match."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache

from msgspec import Struct

from skirmish_protocol.links import SPECTATOR
from skirmish_protocol.wire.messages import Presence
from skirmish_server.limits import Limits
from skirmish_server.transport.websocket import WebSocketConnection, encode_frame

SEND_BATCH_SIZE = 32

type FrameBuilder = Callable[[bool], bytes]
"""Takes `include_text`, and returns the encoded frames of one broadcast."""


class Broadcaster:
    """Sends to players and the first spectators directly, and to later spectators in batches."""

    __slots__ = (
        "_counts_by_role",
        "_direct_websockets",
        "_limits",
        "_presence_timer",
        "_remote_presence",
        "_spectator_batcher",
        "on_presence_broadcast",
    )

    def __init__(self, limits: Limits) -> None:
        self.on_presence_broadcast: Callable[[], None] | None = None
        self._limits = limits
        self._direct_websockets: list[WebSocketConnection] = []
        self._spectator_batcher: SpectatorBatcher | None = None
        self._counts_by_role: dict[str, int] = {}
        self._remote_presence: Counter[str] | None = None
        self._presence_timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return sum(self._counts_by_role.values())

    @property
    def websockets(self) -> list[WebSocketConnection]:
        return [
            *self._direct_websockets,
            *(self._spectator_batcher.sent_counts if self._spectator_batcher else ()),
        ]

    def get_presence(self) -> dict[str, int]:
        """Return the connection count of each connected role, on all servers."""
        presence = self.get_local_presence()
        if self._remote_presence:
            return dict(Counter(presence) + self._remote_presence)
        return presence

    def get_local_presence(self) -> dict[str, int]:
        return {
            role: connection_count
            for role, connection_count in self._counts_by_role.items()
            if connection_count
        }

    def set_remote_presence(self, presence: Counter[str]) -> None:
        """Set the connection counts of all other servers, and schedule a presence broadcast."""
        self._remote_presence = presence
        self._schedule_presence_broadcast()

    def add_websocket(self, websocket: WebSocketConnection) -> None:
        # Abort the client's previous connection: a command still in flight on it could otherwise
        # be applied after its retry was refused.
        for previous_websocket in self._direct_websockets if websocket.client_id else ():
            if (
                previous_websocket.client_id == websocket.client_id
                and previous_websocket.role == websocket.role
            ):
                previous_websocket.abort_connection()
        if (
            websocket.role == SPECTATOR
            and len(self._direct_websockets) >= self._limits.unbatched_connections
        ):
            self._spectator_batcher = self._spectator_batcher or SpectatorBatcher(
                self._limits.spectator_batch_seconds
            )
            self._spectator_batcher.add_websocket(websocket)
        else:
            self._direct_websockets.append(websocket)
        self._update_presence_count(websocket, 1)

    def remove_websocket(self, websocket: WebSocketConnection) -> None:
        if not (self._spectator_batcher and self._spectator_batcher.remove_websocket(websocket)):
            self._direct_websockets.remove(websocket)
        self._update_presence_count(websocket, -1)

    def broadcast_message(self, message: Struct) -> None:
        frame = encode_frame(message)
        self.broadcast_frames(lambda include_text: frame)

    def broadcast_frames(
        self,
        build_frames: FrameBuilder,
        sender: WebSocketConnection | None = None,
        builders_by_role: Mapping[str, FrameBuilder] = frozendict(),
    ) -> None:
        """Send frames to every WebSocket, building each `include_text` variant once, on demand.

        The frames for `sender` are deferred, to be sent with its response. `builders_by_role`
        overrides `build_frames` for roles other than spectators, whose frames may be batched.
        """
        frame_cache = [b"", b""]
        for websocket in self._direct_websockets:
            include_text = websocket.include_text
            if websocket.role in builders_by_role:
                frames = builders_by_role[websocket.role](include_text)
            else:
                frames = frame_cache[include_text] or build_frames(include_text)
                frame_cache[include_text] = frames
            if websocket is sender:
                websocket.defer_frames(frames)
            else:
                websocket.send_frames(frames)
        if self._spectator_batcher:
            self._spectator_batcher.enqueue_frames(
                lambda include_text: frame_cache[include_text] or build_frames(include_text)
            )

    def flush_pending_frames(self, websocket: WebSocketConnection) -> None:
        """Send the batched updates for `websocket`, so that a response cannot overtake them."""
        if self._spectator_batcher:
            self._spectator_batcher.flush_pending_frames(websocket)

    def _update_presence_count(self, websocket: WebSocketConnection, delta: int) -> None:
        self._counts_by_role[websocket.role] = self._counts_by_role.get(websocket.role, 0) + delta
        self._schedule_presence_broadcast()

    def _schedule_presence_broadcast(self) -> None:
        if self._presence_timer is None:
            loop = asyncio.get_running_loop()
            self._presence_timer = loop.call_later(
                self._limits.presence_seconds, self._broadcast_presence
            )

    def _broadcast_presence(self) -> None:
        self._presence_timer = None
        self.broadcast_message(Presence(self.get_presence()))
        if self.on_presence_broadcast:
            self.on_presence_broadcast()


class SpectatorBatcher:
    """Batches updates for spectators, who tolerate more latency than players.

    One socket write costs the same for several updates as for one. The flush loop yields after
    every `SEND_BATCH_SIZE` sockets, so that a player's command never waits for a whole flush.
    """

    def __init__(self, interval_seconds: float) -> None:
        self.sent_counts: dict[WebSocketConnection, int] = {}
        """The value of `_enqueued_count` when each WebSocket was last flushed or added."""
        self._interval_seconds = interval_seconds
        self._frame_builders: list[FrameBuilder] = []
        self._enqueued_count = 0
        self._batch_cache: dict[tuple[int, bool], bytes] = {}
        self._flush_task: asyncio.Task[None] | None = None

    def add_websocket(self, websocket: WebSocketConnection) -> None:
        self.sent_counts[websocket] = self._enqueued_count

    def remove_websocket(self, websocket: WebSocketConnection) -> bool:
        """Remove `websocket`, and return whether it was present."""
        return self.sent_counts.pop(websocket, None) is not None

    def enqueue_frames(self, build_frames: FrameBuilder) -> None:
        self._frame_builders.append(cache(build_frames))
        self._enqueued_count += 1
        self._batch_cache.clear()
        if self._flush_task is None:
            self._flush_task = asyncio.create_task(self._run_flush_loop())

    def flush_pending_frames(self, websocket: WebSocketConnection) -> None:
        pending_count = self._enqueued_count - self.sent_counts.get(websocket, self._enqueued_count)
        if pending_count:
            cache_key = pending_count, websocket.include_text
            if cache_key not in self._batch_cache:
                self._batch_cache[cache_key] = b"".join(
                    build_frames(websocket.include_text)
                    for build_frames in self._frame_builders[-pending_count:]
                )
            self.sent_counts[websocket] = self._enqueued_count
            websocket.send_frames(self._batch_cache[cache_key])

    async def _run_flush_loop(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while flushed_count := len(self._frame_builders):
                next_flush_time = loop.time() + self._interval_seconds
                websockets = list(self.sent_counts)
                for start_index in range(0, len(websockets), SEND_BATCH_SIZE):
                    for websocket in websockets[start_index : start_index + SEND_BATCH_SIZE]:
                        self.flush_pending_frames(websocket)
                    await asyncio.sleep(0)
                del self._frame_builders[:flushed_count]
                await asyncio.sleep(next_flush_time - loop.time())
        finally:
            self._flush_task = None
