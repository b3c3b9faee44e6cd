"""Decides when to send turn and result notifications for a loaded match that has a webhook."""

import asyncio
from collections.abc import Callable
from functools import partial

from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import LiveState
from skirmish_server.notifications import templates
from skirmish_server.notifications.delivery_queue import DeliveryQueue, Notification
from skirmish_server.store.contract import Receipt

type NotificationCallback = Callable[[str, frozenset[str]], None]
"""Takes the notification's text and the roles that it addresses."""


class TurnNotifier:
    """Wraps `match.on_change`, so a match without a webhook has no notification overhead."""

    def __init__(self, match: Match, send_notification: NotificationCallback) -> None:
        self._match = match
        self._send_notification = send_notification
        self._previous_on_change = match.on_change
        self._previous_live_state = live_state = match.live_state
        self._awaited_roles = templates.get_awaited_roles(live_state.state, live_state.room)
        self._pending_roles: frozenset[str] = frozenset()
        """Awaited roles that have neither been notified nor acted."""
        self._notified_roles: set[str] = set()
        """Roles that have not connected or acted since their last notification."""
        self._timer: asyncio.TimerHandle | None = None
        match.on_change = self
        # The previous instance may have stopped before notifying these roles. If it did notify
        # them, the delivery queue finds its receipt.
        acting_roles = set() if live_state.room.takeback else {live_state.tip.sender}
        self.add_pending_roles(self._awaited_roles - acting_roles)

    def detach_from_match(self) -> None:
        self._match.on_change = self._previous_on_change
        if self._timer is not None:
            self._timer.cancel()

    @property
    def has_pending_roles(self) -> bool:
        return bool(self._pending_roles)

    def add_pending_roles(self, roles: frozenset[str]) -> None:
        """Add `roles`, whose notification may have become due before this instance was loaded."""
        self._pending_roles |= (roles & self._awaited_roles) - self._notified_roles
        self._schedule_notification()

    def __call__(self, match: Match) -> None:
        self._previous_on_change(match)
        previous_live_state, live_state = self._previous_live_state, match.live_state
        if live_state.state.result is not None and previous_live_state.state.result is None:
            self._send_notification(
                templates.format_result_notification(live_state.state, live_state.room), frozenset()
            )
        awaited_roles = templates.get_awaited_roles(live_state.state, live_state.room)
        acting_roles = (
            {live_state.tip.sender} if live_state.tip.rev > previous_live_state.head.rev else set()
        )
        self._notified_roles.difference_update(acting_roles, match.broadcaster.get_presence())
        self._pending_roles = ((self._pending_roles - acting_roles) & awaited_roles) | (
            awaited_roles - self._awaited_roles - self._notified_roles
        )
        self._previous_live_state, self._awaited_roles = live_state, awaited_roles
        self._schedule_notification()

    def _schedule_notification(self) -> None:
        if self._pending_roles and self._timer is None:
            grace_seconds = self._match.limits.webhook_grace_seconds
            self._timer = asyncio.get_running_loop().call_later(
                grace_seconds, self._notify_disconnected_roles
            )

    def _notify_disconnected_roles(self) -> None:
        """Notify disconnected roles. Connected ones stay pending: they may leave without acting."""
        self._timer, match = None, self._match
        if match.is_unloaded:
            return
        if disconnected_roles := self._pending_roles.difference(match.broadcaster.get_presence()):
            self._send_notification(
                templates.format_turn_notification(
                    match.live_state.state, match.live_state.room, disconnected_roles
                ),
                disconnected_roles,
            )
            self._pending_roles -= disconnected_roles
            self._notified_roles |= disconnected_roles
        self._schedule_notification()


def find_turn_notifier(match: Match) -> TurnNotifier | None:
    return match.on_change if isinstance(match.on_change, TurnNotifier) else None


def configure_webhook(match: Match, url: str | None, delivery_queue: DeliveryQueue) -> None:
    """Send the notifications of `match` to `url` from now on, or stop them if it is None."""
    match.webhook_url = url
    if turn_notifier := find_turn_notifier(match):
        turn_notifier.detach_from_match()
    if not url:
        return

    def send_notification(text: str, roles: frozenset[str]) -> None:
        key = _build_idempotency_key(match.live_state, roles)
        notification = Notification(match.id, url, text, key, Receipt(*match.live_state.head[:3]))
        match.ownership.route_notification(
            partial(delivery_queue.enqueue_notification, notification), roles
        )

    TurnNotifier(match, send_notification)


def _build_idempotency_key(live_state: LiveState, roles: frozenset[str]) -> str:
    """Return a key for notifying `roles` of the latest step. Chat and pauses do not change it."""
    takeback = live_state.room.takeback
    topic = f"takeback-{takeback.by}-{takeback.to}" if takeback else "step"
    return f"{live_state.head.epoch}/{live_state.tip.rev}/{topic}/{','.join(sorted(roles))}"
