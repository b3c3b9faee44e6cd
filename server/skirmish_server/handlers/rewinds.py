"""Handlers that truncate the log (undo and rewind) or restore an archived branch."""

from skirmish_protocol.event_log.journal import (
    Cut,
    FreshDice,
    Restored,
    RewindKind,
    Rewound,
    Settled,
)
from skirmish_protocol.event_log.records import StepRecord
from skirmish_protocol.wire.requests import Restore, Rewind, Undo
from skirmish_rules.refusal import RefusalError, require_reason
from skirmish_server.handlers.rewind_dice import predict_rewind_dice
from skirmish_server.history.archived_disputes import collect_archived_disputes
from skirmish_server.history.replay import (
    HistoricalState,
    iter_live_steps,
    load_state_in_range,
)
from skirmish_server.history.summaries import UNHASHED_ENTRY_KIND
from skirmish_server.live.match import Match, create_corrupt_match_error
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.workers.jobs import run_job
from skirmish_server.workers.workload import classify_replay


async def handle_undo(match: Match, pending_write: PendingWrite, request: Undo) -> None:
    if request.seq not in (None, pending_write.tip.seq):
        raise RefusalError("stale", "Another step has been played since, so nothing was undone.")
    target_seq = pending_write.tip.start_seq if request.to is None else request.to
    async for step in iter_live_steps(match.store, match.id, target_seq):
        if step.by != pending_write.sender or not step.is_undoable:
            raise RefusalError(
                "cannot_undo",
                "You can undo only your own latest actions, and nothing that rolled dice "
                "or ended the match. The GM can rewind further.",
            )
    if pending_write.room.list_rulings_after(target_seq):
        raise RefusalError(
            "cannot_undo", "The GM has ruled on that step. Ask for a takeback instead."
        )
    await truncate_log(match, pending_write, target_seq, "undo", reason="")


async def handle_rewind(match: Match, pending_write: PendingWrite, request: Rewind) -> None:
    await rewind_as_gm(
        match, pending_write, request.to, require_reason(request.reason), request.fresh_dice
    )


async def handle_restore(match: Match, pending_write: PendingWrite, request: Restore) -> None:
    await restore_branch(match, pending_write, request.branch, require_reason(request.reason))


async def rewind_as_gm(
    match: Match, pending_write: PendingWrite, target_seq: int, reason: str, use_fresh_dice: bool
) -> None:
    kind: RewindKind = "repair" if pending_write.room.damage else "rewind"
    await truncate_log(match, pending_write, target_seq, kind, reason, use_fresh_dice)


async def rewind_for_re_resolve(
    match: Match, pending_write: PendingWrite, step: StepRecord, reason: str
) -> None:
    """Settle the disputes of `step` as re-resolved, and cut it with every later step."""
    for dispute in pending_write.room.disputes:
        if dispute.seq == step.seq:
            pending_write.append_journal_entry(Settled(dispute.number, "re-resolved", reason))
    await truncate_log(match, pending_write, step.previous_seq, "re-resolve", reason)


async def truncate_log(
    match: Match,
    pending_write: PendingWrite,
    target_seq: int,
    kind: RewindKind,
    reason: str,
    use_fresh_dice: bool = False,
) -> None:
    if pending_write.room.damage and kind != "repair":
        raise create_corrupt_match_error(pending_write.room.damage)
    historical_state = await load_rewind_target(match, pending_write, target_seq)
    fresh_dice = None
    # A finished match has revealed its dice key, so play can resume only with fresh dice.
    if use_fresh_dice or pending_write.room.key.secret is not None:
        fresh_dice = FreshDice(len(pending_write.room.fresh) + 1, historical_state.step.rolls)
    dice = await predict_rewind_dice(
        match, pending_write, historical_state.step, kind, use_fresh_dice
    )
    pending_write.move_log_tip(
        Rewound(_build_cut(pending_write, target_seq), reason, fresh_dice, kind, *dice),
        target_seq,
        historical_state.step,
        historical_state.state,
    )


async def restore_branch(
    match: Match, pending_write: PendingWrite, branch_number: int, reason: str
) -> None:
    reader, head = match.branch_reader, pending_write.write.head
    index = await reader.load_index(branch_number, head.epoch)
    if not index.revs:
        raise RefusalError("already_live", "Every step of that branch is already on the live log.")
    state = await reader.replay_index(index, index.revs[-1], index.seqs[-1])
    fork_seq = (await reader.load_step(index.revs[0])).previous_seq
    tip_step = await reader.load_step(index.revs[-1])
    journal_bodies = await match.store.read_journal(match.id, head.rev, UNHASHED_ENTRY_KIND)
    entry = Restored(
        branch_number,
        _build_cut(pending_write, fork_seq) if pending_write.tip.seq > fork_seq else None,
        reason,
        tip_step.seq,
        *await run_job(
            classify_replay(journal_bodies),
            match.id,
            collect_archived_disputes,
            journal_bodies,
            index,
            fork_seq,
        ),
        tip_step.rev,
    )
    pending_write.move_log_tip(entry, fork_seq, tip_step, state, index.revs)


async def load_rewind_target(
    match: Match, pending_write: PendingWrite, seq: int
) -> HistoricalState:
    if seq > pending_write.tip.seq or (
        seq == pending_write.tip.seq and not pending_write.room.damage
    ):
        raise RefusalError(
            "bad_position", f"The log ends at {pending_write.tip.seq}. Choose an earlier step."
        )
    historical_state = await load_state_in_range(match.store, match.id, seq, pending_write.tip.seq)
    if (step_seq := historical_state.step.seq) != seq:
        raise RefusalError(
            "bad_position",
            f"Event {seq} is in the middle of a step. The step before it ends at {step_seq}.",
        )
    return historical_state


def _build_cut(pending_write: PendingWrite, after_seq: int) -> Cut:
    if corrupt_range := pending_write.room.damage:
        return Cut(after_seq, corrupt_range.until, corrupt_range.tip)
    return Cut(after_seq, pending_write.tip.seq, pending_write.tip.rev)
