"""The registry of loaded matches: loads one when a client joins, and unloads it when idle."""

import asyncio
import logging
from time import monotonic

from skirmish_protocol.wire.messages import Heartbeat
from skirmish_server.live.backup_recovery import recover_from_backup
from skirmish_server.live.context import ServerContext
from skirmish_server.live.loader import load_live_state, require_match_row
from skirmish_server.live.match import Match, create_corrupt_match_error
from skirmish_server.live.match_factory import MatchFactory
from skirmish_server.live.turn_notifier import configure_webhook, find_turn_notifier
from skirmish_server.live.warm_up import import_geometry_modules, start_warm_up
from skirmish_server.transport.websocket import WebSocketConnection

log = logging.getLogger(__name__)

MAINTENANCE_BATCH_SIZE = 16


class MatchRegistry:
    def __init__(self, context: ServerContext, match_factory: MatchFactory) -> None:
        self.loaded_matches: dict[str, Match] = {}
        self._match_factory = match_factory
        self._store = context.store
        self._limits = context.limits
        self._bot_runner = context.bot_runner
        self._delivery_queue = context.delivery_queue
        self._load_tasks: dict[str, asyncio.Task[None]] = {}
        self._idle_matches: dict[Match, None] = {}
        """An ordered set, oldest first."""

    def add_websocket(self, match: Match, websocket: WebSocketConnection) -> None:
        self._idle_matches.pop(match, None)
        match.add_websocket(websocket)

    def remove_websocket(self, match: Match, websocket: WebSocketConnection) -> None:
        match.broadcaster.remove_websocket(websocket)
        self.mark_idle_if_unused(match)

    def mark_idle_if_unused(self, match: Match) -> None:
        """Count `match` as idle if nothing uses it, and unload the oldest over `idle_matches`."""
        match.last_used_time = monotonic()
        # Bots play without connections, so their match is not idle until they stop.
        if match.broadcaster or match.is_unloaded or self._bot_runner.is_running(match):
            return
        self._idle_matches[match] = None
        if len(self._idle_matches) > self._limits.idle_matches:
            oldest_match = next(iter(self._idle_matches))
            del self._idle_matches[oldest_match]
            if not (oldest_match.is_busy or _has_pending_notification(oldest_match)):
                self.unload_match(oldest_match)

    async def find_loaded_match(self, match_id: str) -> Match | None:
        """Return the loaded match, awaiting any load in progress, which may have read old data."""
        if load_task := self._load_tasks.get(match_id):
            await asyncio.wait([load_task])
        return self.loaded_matches.get(match_id)

    async def run_maintenance(self) -> None:
        """Send heartbeats and unload idle matches, until cancelled."""
        while True:
            await asyncio.sleep(self._limits.heartbeat_seconds)
            for processed_count, match in enumerate(list(self.loaded_matches.values()), 1):
                self._evict_if_idle(match)
                match.ownership.handle_maintenance_tick()
                if processed_count % MAINTENANCE_BATCH_SIZE == 0:
                    await asyncio.sleep(0)

    def unload_match(self, match: Match) -> None:
        is_registered = self.loaded_matches.get(match.id) is match
        # Only the owner can determine that the bots have no pending commands.
        are_bots_idle = match.is_owned and not self._bot_runner.is_running(match)
        match.mark_unloaded()
        self._idle_matches.pop(match, None)
        if is_registered:
            del self.loaded_matches[match.id]
        self._match_factory.dispose_match(match, is_registered and not are_bots_idle)

    async def ensure_match_loaded(self, match_id: str) -> None:
        """Load the match if needed. Callers share one task, so it never has two writers."""
        match = self.loaded_matches.get(match_id)
        if match is not None and not match.is_unloaded:
            return
        if match_id not in self._load_tasks:
            self._load_tasks[match_id] = asyncio.create_task(self._load_match(match_id))
        await asyncio.shield(self._load_tasks[match_id])

    def _evict_if_idle(self, match: Match) -> None:
        if _has_pending_notification(match):
            match.last_used_time = monotonic()
        is_expired = monotonic() - match.last_used_time >= self._limits.idle_seconds
        if match.is_unloaded or (is_expired and not match.is_busy):
            self.unload_match(match)
        else:
            match.broadcaster.broadcast_message(
                Heartbeat(match.live_state.head.rev, match.live_state.head.hash)
            )

    async def _load_match(self, match_id: str) -> None:
        match = None
        try:
            live_state = None
            while live_state is None:
                row = await require_match_row(self._store, match_id)
                live_state = await load_live_state(self._store, row)
            if live_state.state.is_refereed:
                start_warm_up(match_id, live_state.state)
                await import_geometry_modules()
            match = await self._match_factory.create_match(row, live_state)
            await recover_from_backup(match)
            webhook_url = await self._store.find_webhook(match_id)
        except Exception as error:
            log.error("A match cannot be loaded", extra={"match": match_id, "cause": str(error)})
            if match:
                self.unload_match(match)
            raise
        finally:
            del self._load_tasks[match_id]
        if corrupt_range := match.live_state.room.damage:
            log.error(create_corrupt_match_error(corrupt_range).message, extra={"match": match_id})
        if previous_match := self.loaded_matches.get(match_id):
            self.unload_match(previous_match)
        self.loaded_matches[match_id] = match
        match.on_change = self._bot_runner.start_bots
        configure_webhook(match, webhook_url, self._delivery_queue)
        self._bot_runner.start_bots(match)


def _has_pending_notification(match: Match) -> bool:
    """Return True while a notification is pending: reloading the match would drop it."""
    return (
        match.is_owned
        and (turn_notifier := find_turn_notifier(match)) is not None
        and turn_notifier.has_pending_roles
    )
