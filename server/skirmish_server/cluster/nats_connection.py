"""A reconnecting NATS connection that never blocks its callers.

nats-py closes permanently on a server error, blocks indefinitely on a server that has stopped
reading, and swallows cancellation while blocked. So each `Client` is used for one connection,
only this module's tasks await it, and a blocked one is abandoned.
"""

import asyncio
import logging
import os
import random
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error

from skirmish_rules.refusal import RefusalError
from skirmish_server.limits import Limits

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.25
PING_INTERVAL_SECONDS = 1
BAD_URL_MESSAGE = (
    "The bus's URL should be like nats://USER:PASSWORD@HOST:4222, with commas between several."
)
# uvloop raises RuntimeError on a closed socket.
_CONNECTION_ERRORS = OSError, RuntimeError, Error

type MessageCallback = Callable[[Msg], Awaitable[None]]


class PayloadTooLargeError(Exception):
    """A message exceeds the NATS server's `max_payload`, so no retry can deliver it."""


class NatsConnection:
    def __init__(self, client_name: str, limits: Limits, on_disconnect: Callable[[], None]) -> None:
        self.client = Client()
        self._client_name = client_name
        self._limits = limits
        self._on_disconnect = on_disconnect
        self._callbacks: dict[str, MessageCallback] = {}
        self._subscriptions: dict[str, Subscription] = {}
        self._essential_subjects: set[str] = set()
        self._dirty_subjects: set[str] = set()
        """Subjects whose subscription state on the server may differ from `_callbacks`."""
        self._backoff_deadline = 0.0
        self._send_queue: deque[tuple[str, bytes, str]] = deque()
        self._send_queue_bytes = 0
        self._wakeup_event = asyncio.Event()
        self._disconnect_event = asyncio.Event()
        self._is_closing = False
        self._tasks: set[asyncio.Task[Any]] = set()
        self._send_task: asyncio.Task[None] | None = None
        self._reconnect_task: asyncio.Task[None] | None = None

    async def open_connection(self, urls: list[str]) -> None:
        """Connect, or raise `RefusalError` to expose a bad URL. Reconnects retry indefinitely."""
        redacted_urls = ", ".join(map(_redact_url, urls))
        if error := await self._connect_to_any_server(urls):
            cause = _format_error(error)
            # NATS closes the socket after refusing a password, and the reset can discard its reply.
            if isinstance(error, ConnectionResetError):
                cause += ", which can mean an Authorization Violation"
            raise RefusalError("bad_bus", f"Cannot use {redacted_urls} as the bus: {cause}.")
        self._reconnect_task = asyncio.create_task(self._run_reconnect_loop(urls))

    async def close(self) -> None:
        """Flush the send queue for at most `close_seconds`, then disconnect."""
        self._is_closing = True
        self._wakeup_event.set()
        if self._reconnect_task:
            self._reconnect_task.cancel()
        if self._send_task:
            await asyncio.wait([self._send_task], timeout=self._limits.close_seconds)
            await self._discard_connection()
        for task in self._tasks:
            task.cancel()

    def add_subscription(
        self, subject: str, callback: MessageCallback, is_essential: bool = False
    ) -> None:
        self._callbacks[subject] = callback
        if is_essential:
            self._essential_subjects.add(subject)
        self._mark_subjects_dirty(subject)

    def remove_subscription(self, subject: str) -> None:
        del self._callbacks[subject]
        self._mark_subjects_dirty(subject)

    @property
    def is_ready(self) -> bool:
        """Whether the client is connected and the send queue has capacity."""
        return self.client.is_connected and self._send_queue_bytes < self._limits.bus_buffer_bytes

    def enqueue_message(self, subject: str, payload: bytes, reply_subject: str) -> None:
        """Queue `payload` for sending, or log and raise `PayloadTooLargeError`."""
        if len(payload) > self.client.max_payload:
            cause = f"{len(payload)} bytes; max_payload is {self.client.max_payload}"
            log.warning("A message is too large for NATS", extra={"cause": cause})
            raise PayloadTooLargeError(cause)
        self._send_queue.append((subject, payload, reply_subject))
        self._send_queue_bytes += len(payload)
        self._wakeup_event.set()

    def _mark_subjects_dirty(self, *subjects: str) -> None:
        if self.client.is_connected:
            self._dirty_subjects.update(subjects)
            self._wakeup_event.set()

    async def _connect_to_any_server(self, urls: list[str]) -> Exception | None:
        """Try `urls` in random order. Return None once connected, or else the last error."""
        connection_errors: deque[Exception] = deque(maxlen=1)

        async def handle_error(error: Exception) -> None:
            connection_errors.append(error)
            if client.is_connected:
                log.warning("NATS reported an error", extra={"cause": _format_error(error)})

        async def handle_disconnect() -> None:
            disconnect_event.set()
            if client.is_reconnecting:
                # Block the library's own reconnect task until the client is closed.
                await asyncio.Future()

        for url in random.sample(urls, len(urls)):
            client, disconnect_event = Client(), asyncio.Event()
            try:
                await client.connect(
                    url,
                    error_cb=handle_error,
                    disconnected_cb=handle_disconnect,
                    name=self._client_name,
                    no_echo=True,
                    allow_reconnect=False,
                    max_reconnect_attempts=1,
                    reconnect_time_wait=0,
                    connect_timeout=self._limits.bus_seconds,  # type: ignore[arg-type]
                    skip_subject_validation=True,
                )
            except Exception as error:
                # The library's "no servers" error would hide the cause.
                if not connection_errors:
                    connection_errors.append(error)
                await _close_client(client, [])
            else:
                # Otherwise the client closes itself on disconnect, and can fail partway through.
                client.options["allow_reconnect"] = True
                self.client, self._disconnect_event, self._subscriptions = (
                    client,
                    disconnect_event,
                    {},
                )
                self._mark_subjects_dirty(*self._callbacks)
                self._send_task = self._start_task(self._run_send_loop(client))
                return None
        return connection_errors[0]

    async def _run_reconnect_loop(self, urls: list[str]) -> None:
        while not self._is_closing:
            await self._wait_for_disconnect()
            error = self.client.last_error
            log_fields = {"cause": _format_error(error)} if error else {}
            log.warning("Disconnected from NATS", extra=log_fields)
            await self._discard_connection()
            self._on_disconnect()
            # Exceeding the server's subscription limit closes the connection. Subscribe only to
            # essential subjects for `bus_seconds`, so that commands are still forwarded.
            if type(error) is Error:
                self._backoff_deadline = monotonic() + self._limits.bus_seconds
            while not self._is_closing and await self._connect_to_any_server(urls):  # noqa: ASYNC110
                await asyncio.sleep(RETRY_SECONDS)
            log.info("Reconnected to NATS")

    async def _wait_for_disconnect(self) -> None:
        """Return when the connection has closed or a ping has timed out."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(PING_INTERVAL_SECONDS):
                    await self._disconnect_event.wait()
            ping_task = self._start_task(_ping_server(self.client, self._limits.bus_seconds))
            await asyncio.wait([ping_task], timeout=self._limits.bus_seconds)
            if not ping_task.done() or ping_task.cancelled() or not ping_task.result():
                ping_task.cancel()
                return
            if 0 < self._backoff_deadline < monotonic():
                self._backoff_deadline = 0
                self._mark_subjects_dirty(*self._callbacks)

    async def _run_send_loop(self, client: Client) -> None:
        subscriptions = self._subscriptions
        while not client.is_closed:
            try:
                if self._dirty_subjects:
                    await self._sync_subscription(client, subscriptions, self._dirty_subjects.pop())
                elif self._send_queue:
                    subject, payload, reply_subject = self._send_queue.popleft()
                    self._send_queue_bytes -= len(payload)
                    await client.publish(subject, payload, reply_subject)
                elif self._is_closing:
                    await client.close()
                else:
                    self._wakeup_event.clear()
                    await self._wakeup_event.wait()
            except _CONNECTION_ERRORS:
                pass

    async def _sync_subscription(
        self, client: Client, subscriptions: dict[str, Subscription], subject: str
    ) -> None:
        if subject not in self._callbacks:
            if subscription := subscriptions.pop(subject, None):
                await subscription.unsubscribe()
        elif subject not in subscriptions and (
            subject in self._essential_subjects or not self._backoff_deadline
        ):

            async def handle_message(message: Msg) -> None:
                if callback := self._callbacks.get(subject):
                    await callback(message)

            # Messages that overflow the buffer are dropped, and recovered like any lost message.
            subscriptions[subject] = await client.subscribe(
                subject, cb=handle_message, pending_bytes_limit=self._limits.bus_buffer_bytes
            )

    async def _discard_connection(self) -> None:
        self._start_task(_close_client(self.client, list(self._subscriptions.values())))
        # Let that task start: the client counts as closed as soon as the task begins.
        await asyncio.sleep(0)
        if self._send_task:
            self._send_task.cancel()
        self._send_queue.clear()
        self._send_queue_bytes = 0

    def _start_task(self, coroutine: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _ping_server(client: Client, timeout_seconds: float) -> bool:
    with suppress(*_CONNECTION_ERRORS):
        await client.flush(timeout_seconds)  # type: ignore[arg-type]
        return client.is_connected
    return False


async def _close_client(client: Client, subscriptions: list[Subscription]) -> None:
    """Close `client`. Only while it is reconnecting can its subscription tasks end unblocked."""
    with suppress(*_CONNECTION_ERRORS):
        await client.force_reconnect()
        for subscription in subscriptions:
            await subscription.unsubscribe()
        await client.close()


def _redact_url(url: str) -> str:
    """Return `url` without its credentials. Raise `RefusalError` if it is malformed."""
    with suppress(ValueError):
        url_parts = urlsplit(url)
        # An unescaped / in the password would make part of the password parse as the host.
        has_only_authority = (
            url_parts.path in ("", "/") and not url_parts.query and not url_parts.fragment
        )
        if url_parts.scheme in ("nats", "tls") and url_parts.hostname and has_only_authority:
            return f"{url_parts.scheme}://{url_parts.hostname}:{url_parts.port or 4222}"
    raise RefusalError("bad_bus", BAD_URL_MESSAGE)


def _format_error(error: BaseException) -> str:
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    return str(error).removeprefix("nats: ") or "it did not answer in time"
