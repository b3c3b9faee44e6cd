"""Command execution: runs the rules on a command and appends the step to a pending write."""

from collections.abc import Sequence
from typing import NoReturn

from skirmish_protocol.event_log.records import StepRecord
from skirmish_rules.commands import AnyCommand
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import Dice, KeyedDice, TypedDice
from skirmish_rules.events import Event
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.workers.workload import Workload, classify_command


async def execute_command(
    match: Match,
    pending_write: PendingWrite,
    command: AnyCommand,
    dice: Dice,
    replaced_step: StepRecord | None = None,
) -> None:
    """Decide `command`, in a worker process if that may be slow, and append its step."""
    state, sender = pending_write.state, pending_write.sender
    workload = classify_command(state, command)
    if workload is Workload.INLINE:
        step = decide_command(state, sender, command, dice)
        events, state, has_rolled = step.events, step.state, step.has_rolled
    else:
        keyed_dice = pending_write.keyed_dice
        events, has_rolled, has_used_key = await match.compute(
            _decide_events, state, sender, command, dice, keyed_dice, min_workload=workload
        )
        if keyed_dice:
            keyed_dice.has_rolled = has_used_key
        # Unlike the worker's copy, this state shares structure with the last, which diffs rely on.
        state = replay_events(events, state)
    pending_write.append_step(command, events, state, has_rolled, replaced_step)


def _decide_events(
    state: State, sender: str, command: AnyCommand, dice: Dice, keyed_dice: KeyedDice | None
) -> tuple[list[Event], bool, bool]:
    """Return the events, and whether `dice` and `keyed_dice`, which it may wrap, have rolled."""
    step = decide_command(state, sender, command, dice)
    return step.events, step.has_rolled, keyed_dice is not None and keyed_dice.has_rolled


def select_dice(
    pending_write: PendingWrite, faces: Sequence[int], is_dry_run: bool = False
) -> Dice:
    """Return dice that roll `faces` if the match uses typed dice, else the server's keyed dice."""
    if pending_write.state.options.typed_dice:
        return TypedDice(faces)
    # A dry run on the server's dice could reveal a roll, through its refusal or its duration.
    if faces or is_dry_run:
        raise RefusalError("dice_not_typed", "The server rolls the dice in this match.")
    return pending_write.create_keyed_dice()


def abort_dry_run() -> NoReturn:
    """Refuse a dry run that has succeeded, which discards its pending write."""
    raise RefusalError("dice_complete", "No more dice are needed. Nothing was played.")
