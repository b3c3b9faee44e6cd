"""The handler that re-resolves an attack under the GM's corrected modifiers."""

from skirmish_analysis.review.corrections import AttackCommand, StepModifiers, apply_correction
from skirmish_analysis.review.step_history import get_seat_and_command
from skirmish_protocol.event_log.records import StepRecord
from skirmish_protocol.event_log.step_versions import collect_reusable_rolls
from skirmish_protocol.wire.requests import ReResolve
from skirmish_rules.commands import ActFor
from skirmish_rules.dice import KeyedDice, RecordedDice
from skirmish_rules.refusal import RefusalError, require_reason
from skirmish_server.handlers.rewinds import rewind_for_re_resolve
from skirmish_server.history.replay import load_step_at
from skirmish_server.history.step_versions import load_step_versions
from skirmish_server.live.execution import abort_dry_run, execute_command, select_dice
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite


async def handle_re_resolve(match: Match, pending_write: PendingWrite, request: ReResolve) -> None:
    reason = require_reason(request.reason)
    step = await load_step_at(match.store, match.id, request.seq)
    seat, command = require_attack(step)
    reusable_rolls = collect_reusable_rolls(
        step, await load_step_versions(match.store, match.id, step)
    )
    was_over = pending_write.state.result is not None
    await rewind_for_re_resolve(match, pending_write, step, reason)
    modifiers = StepModifiers(request.situation, request.second, request.caught, request.throw)
    command = await match.compute(apply_correction, pending_write.state, step, command, modifiers)
    # A miss that becomes a hit may need dice that no version of the step has rolled.
    extra_dice = select_dice(pending_write, request.dice, request.dry_run)
    keyed_dice = (
        extra_dice.skip_rolls(reusable_rolls.values())
        if isinstance(extra_dice, KeyedDice)
        else None
    )
    await execute_command(
        match,
        pending_write,
        ActFor(reason, seat, command),
        RecordedDice.from_indexed_rolls(reusable_rolls, extra_dice),
        replaced_step=step,
    )
    if was_over and keyed_dice and keyed_dice.has_rolled:
        raise RefusalError(
            "key_published",
            "That outcome needs new dice, and this match's key has been published. "
            "Rewind first, so that the players can make a new key.",
        )
    if request.dry_run:
        abort_dry_run()


def require_attack(step: StepRecord) -> tuple[str, AttackCommand]:
    """Return the seat and command of `step`. Raise `RefusalError` if it cannot be re-resolved."""
    seat, command = get_seat_and_command(step)
    if not isinstance(command, AttackCommand):
        raise RefusalError(
            "not_an_attack",
            "Only a shot, a fight, a grenade or a flame can be re-resolved. Rewind instead.",
        )
    return seat, command
