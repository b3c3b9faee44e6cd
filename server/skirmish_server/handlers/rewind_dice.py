"""What a rewind will do to the dice. The source for the log, previews and takeback requests."""

from skirmish_protocol.event_log.journal import RewindKind
from skirmish_protocol.event_log.records import StepRecord
from skirmish_protocol.event_log.rewind_dice import (
    KeyedDicePredictor,
    RewindDice,
    find_fixed_outlook,
)
from skirmish_server.history.replay import iter_readable_steps
from skirmish_server.history.step_versions import load_step_versions
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite


async def predict_rewind_dice(
    match: Match,
    pending_write: PendingWrite,
    target_step: StepRecord,
    kind: RewindKind,
    use_fresh_dice: bool,
) -> RewindDice:
    """Predict the dice after a rewind to the live `target_step`. This derives no face."""
    room, tip = pending_write.room, pending_write.tip
    if outlook := find_fixed_outlook(pending_write.state, room, kind, use_fresh_dice):
        return RewindDice(outlook)
    if tip.roll_count == target_step.rolls:
        return RewindDice("unrolled")
    cut_steps = iter_readable_steps(
        match.store, match.id, target_step.seq, tip.seq, match.limits.page_records
    )
    predictor = KeyedDicePredictor(room, kind, target_step.seq)
    async for step in cut_steps:
        if step.rolled:
            versions = (
                await load_step_versions(match.store, match.id, step) if step.dice_from else [step]
            )
            predictor.add_step(step, versions)
    if predictor.step_count != tip.roll_count - target_step.rolls:
        return RewindDice("unknown")
    return predictor.get_prediction()
