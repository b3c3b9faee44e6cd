"""Background tasks that play the seats assigned to the bot."""

import asyncio
import logging
from functools import partial
from secrets import token_hex

from skirmish_rules.commands import Command
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.live.execution import execute_command
from skirmish_server.live.match import Match, MatchUnloadedError
from skirmish_server.live.pending_write import LiveState, PendingWrite
from skirmish_server.store.contract import StoreError
from skirmish_server.workers.pool import WorkerFailedError
from skirmish_server.workers.workload import Workload
lazy from skirmish_bot.policy import choose_command

log = logging.getLogger(__name__)

RETRY_DELAY_SECONDS = 2
"""Delay after a failure that does not depend on the match's state, such as a full disk."""


class BotRunner:
    """Runs one task per match, only while that match's bots have a command to play."""

    def __init__(self) -> None:
        self._tasks: dict[Match, asyncio.Task[None]] = {}

    def start_bots(self, match: Match) -> None:
        if match.live_state.room.bots and match.is_owned and match not in self._tasks:
            self._tasks[match] = asyncio.create_task(self._run_bots(match))

    def is_running(self, match: Match) -> bool:
        return match in self._tasks

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run_bots(self, match: Match) -> None:
        try:
            while match.is_owned:
                await asyncio.sleep(match.limits.bot_seconds)
                live_state = match.live_state
                try:
                    seat_and_command = await _find_bot_command(match, live_state)
                except WorkerFailedError:
                    await asyncio.sleep(RETRY_DELAY_SECONDS)
                    continue
                if seat_and_command is not None:
                    await _submit_bot_command(match, live_state, *seat_and_command)
                elif match.live_state is live_state:
                    return
        except Exception:
            log.exception("The bot task failed", extra={"match": match.id})
        finally:
            del self._tasks[match]


async def _find_bot_command(match: Match, live_state: LiveState) -> tuple[str, Command] | None:
    if live_state.room.paused is not None or live_state.room.takeback or live_state.room.damage:
        return None
    # In open play any bot can act at any time, so the seat that acted last is tried last.
    seats = sorted(live_state.room.bots, key=lambda seat: seat == live_state.tip.sender)
    return await match.compute(
        _choose_next_command, live_state.state, seats, min_workload=Workload.SHORT
    )


def _choose_next_command(state: State, seats: list[str]) -> tuple[str, Command] | None:
    for seat in seats:
        if command := choose_command(state, seat):
            return seat, command
    return None


async def _submit_bot_command(
    match: Match, observed_state: LiveState, seat: str, command: Command
) -> None:
    try:
        await match.execute_write(
            seat, token_hex(8), partial(_execute_bot_command, match, observed_state, command)
        )
    except RefusalError, MatchUnloadedError, StoreError:
        if match.live_state is observed_state and match.is_owned:
            await asyncio.sleep(RETRY_DELAY_SECONDS)


async def _execute_bot_command(
    match: Match, observed_state: LiveState, command: Command, pending_write: PendingWrite
) -> None:
    if (
        pending_write.write.head.epoch != observed_state.head.epoch
        or pending_write.room != observed_state.room
    ):
        raise RefusalError("stale", "The epoch or room changed after the bot chose its command.")
    # The bot cannot roll physical dice, so it uses keyed dice even when `typed_dice` is set.
    await execute_command(match, pending_write, command, pending_write.create_keyed_dice())
