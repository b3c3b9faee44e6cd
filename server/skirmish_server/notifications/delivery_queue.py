"""Bounded background queue that delivers each match's webhook messages in order, with retries."""

import asyncio
import logging
from collections import deque
from contextlib import suppress

from msgspec import Struct

from skirmish_server.limits import Limits
from skirmish_server.notifications.webhook_client import (
    DeliveryError,
    WebhookNotFoundError,
    post_message,
)
from skirmish_server.store.contract import Receipt, Store, StoreError

log = logging.getLogger(__name__)

BACKOFF_FACTOR = 5
RECEIPT_SENDER = "notifier"
"""Not a role, so no client's request id can collide with a notification's."""


class Notification(Struct, frozen=True):
    match_id: str
    url: str
    text: str
    idempotency_key: str
    """Once delivered, no server sends another of the match's notifications with this key."""
    receipt: Receipt
    """The match's rev and position, stored under `idempotency_key` after delivery."""


class DeliveryQueue:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self.last_errors: dict[str, str] = {}
        """Failure cause by match id, for matches whose most recent delivery failed."""
        self._deliveries: dict[str, tuple[deque[Notification], asyncio.Task[None]]] = {}

    def enqueue_notification(self, notification: Notification) -> None:
        match_id = notification.match_id
        if match_id in self._deliveries:
            self._deliveries[match_id][0].append(notification)
        elif len(self._deliveries) < self._limits.webhook_matches:
            backlog = deque([notification], self._limits.webhook_messages)
            task = asyncio.create_task(self._drain_backlog(match_id, backlog))
            self._deliveries[match_id] = backlog, task
        else:
            self._record_failure(match_id, "Too many other messages were waiting.")

    async def send_message(self, match_id: str, url: str, text: str) -> None:
        """Post `text` once, bypassing the queue. After a 404, remove the match's webhook."""
        try:
            await post_message(url, text, self._limits.webhook_seconds)
        except WebhookNotFoundError as error:
            # Discord restricts a caller that keeps posting to a deleted webhook.
            with suppress(StoreError):
                await self._store.disable_webhook(match_id, url, str(error))
            raise
        self.last_errors.pop(match_id, None)

    def cancel_deliveries(self, match_id: str) -> None:
        self.last_errors.pop(match_id, None)
        if delivery := self._deliveries.pop(match_id, None):
            _, task = delivery
            task.cancel()

    async def close(self) -> None:
        tasks = [task for _, task in self._deliveries.values()]
        for match_id in list(self._deliveries):
            self.cancel_deliveries(match_id)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _drain_backlog(self, match_id: str, backlog: deque[Notification]) -> None:
        while backlog:
            try:
                await self._deliver_with_retries(backlog.popleft())
            except DeliveryError as error:
                self._record_failure(match_id, str(error))
            except Exception as error:
                # The error's message or traceback could contain the URL, which is a secret.
                self._record_failure(match_id, f"The server failed ({type(error).__name__}).")
        del self._deliveries[match_id]

    async def _deliver_with_retries(self, notification: Notification) -> None:
        delay_seconds = self._limits.webhook_retry_seconds
        max_delay_seconds = self._limits.webhook_max_retry_seconds
        for _ in range(self._limits.webhook_attempts - 1):
            try:
                return await self._attempt_delivery(notification)
            except DeliveryError as error:
                if not error.is_transient or error.retry_after_seconds > max_delay_seconds:
                    raise
                await asyncio.sleep(
                    max(min(delay_seconds, max_delay_seconds), error.retry_after_seconds)
                )
                delay_seconds *= BACKOFF_FACTOR
        return await self._attempt_delivery(notification)

    async def _attempt_delivery(self, notification: Notification) -> None:
        """Send `notification`, unless it was already delivered or its webhook has changed."""
        store, match_id, key = self._store, notification.match_id, notification.idempotency_key
        # While the store is unavailable, risk a duplicate instead of losing the notification.
        with suppress(StoreError):
            is_current_url = await store.find_webhook(match_id) == notification.url
            if not is_current_url or await store.find_receipt(match_id, RECEIPT_SENDER, key):
                return
        await self.send_message(match_id, notification.url, notification.text)
        with suppress(StoreError):
            await store.add_receipt(match_id, RECEIPT_SENDER, key, notification.receipt)

    def _record_failure(self, match_id: str, cause: str) -> None:
        self.last_errors[match_id] = cause
        log.warning("A webhook message of match %s was dropped: %s", match_id, cause)
