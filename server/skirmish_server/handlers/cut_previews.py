"""Previews of cuts: each is applied to a write that is never committed, and then described."""

from collections.abc import AsyncIterator
from functools import partial
from hashlib import sha256
from textwrap import shorten

from msgspec import msgpack

from skirmish_analysis.text.events.description import capitalize_text
from skirmish_protocol.event_log.journal import Restored, Rewound, Settled
from skirmish_protocol.event_log.records import JournalRecord, StepRecord
from skirmish_protocol.event_log.rewind_dice import find_fixed_outlook
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.dice_descriptions import describe_rewind_dice
from skirmish_protocol.wire.messages import CutPreview, StepSummary
from skirmish_protocol.wire.record_descriptions import (
    SETTLEMENT_DESCRIPTIONS,
    describe_dispute,
    describe_record,
    describe_restored_disputes,
    describe_ruling,
)
from skirmish_protocol.wire.requests import GetCutPreview
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import GM
from skirmish_server.handlers import rewinds
from skirmish_server.handlers.re_resolve import require_attack
from skirmish_server.history.replay import iter_readable_steps, load_step_at
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import LiveState, PendingWrite
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.time_slices import collect_in_slices

MAX_LISTED_STEPS = 1000
MAX_SUMMARY_LENGTH = 240


async def handle_get_cut_preview(
    match: Match, websocket: WebSocketConnection, request: GetCutPreview
) -> CutPreview:
    if request.kind != "takeback" and websocket.role != GM:
        raise RefusalError("forbidden", "Only the GM can do that.")
    live_state = match.live_state
    _require_epoch(request, live_state.head.epoch)
    pending_write = PendingWrite(match.id, live_state, GM, "", match.limits.snapshot_events)
    await _apply_cut(match, pending_write, request)
    assert pending_write.write.truncation is not None
    fork_seq = pending_write.write.truncation.after_seq
    step_count, player_steps, gm_steps = 0, list[StepRecord](), list[StepRecord]()
    damage = live_state.room.damage
    damaged_event_count = (damage.until if damage else live_state.tip.seq) - fork_seq
    async for step in _iter_cut_steps(match, live_state, fork_seq):
        step_count += 1
        damaged_event_count -= len(step.events)
        if len(steps := gm_steps if step.by == GM else player_steps) < MAX_LISTED_STEPS:
            steps.append(step)
    needs_gm = await has_ruling_after(match, live_state, fork_seq)
    # Without the write lock, another cut may have changed the stored log during the reads.
    _require_epoch(request, (await match.store.read_live_steps(match.id, 0, limit=0)).epoch)
    listed_steps = sorted((gm_steps + player_steps)[:MAX_LISTED_STEPS], key=lambda step: step.seq)
    rulings = live_state.room.list_rulings_after(fork_seq)
    return CutPreview(
        request.id,
        _compute_token(live_state),
        step_count,
        await collect_in_slices(_summarize_step(step, live_state) for step in listed_steps),
        [describe_ruling(ruling) for ruling in rulings],
        _describe_dispute_changes(live_state.room, pending_write),
        needs_gm,
        damaged_event_count,
        _describe_dice(pending_write),
        can_choose_dice=request.kind in ("rewind", "takeback") and _can_choose_dice(live_state),
    )


def require_current_preview(live_state: LiveState, token: str | None) -> None:
    """Refuse a write whose preview `token` is out of date. A write without one is accepted."""
    if token not in (None, _compute_token(live_state)):
        raise RefusalError(
            "stale", "The match has moved on, so nothing was cut. Check again what would be cut."
        )


async def has_ruling_after(match: Match, live_state: LiveState, seq: int) -> bool:
    """Return True if a cut after `seq` would remove a step by the GM, or overturn a ruling."""
    if live_state.room.list_rulings_after(seq):
        return True
    async for step in _iter_cut_steps(match, live_state, seq):
        if step.by == GM:
            return True
    return False


async def _apply_cut(match: Match, pending_write: PendingWrite, request: GetCutPreview) -> None:
    target, use_fresh_dice = request.target, request.fresh_dice
    match request.kind:
        case "rewind":
            await rewinds.rewind_as_gm(match, pending_write, target, "", use_fresh_dice)
        case "takeback":
            await rewinds.truncate_log(match, pending_write, target, "takeback", "", use_fresh_dice)
        case "re-resolve":
            # The attack itself is not resolved, because its outcome could reveal a roll.
            step = await load_step_at(match.store, match.id, target)
            require_attack(step)
            await rewinds.rewind_for_re_resolve(match, pending_write, step, "")
        case "restore":
            await rewinds.restore_branch(match, pending_write, target, "")


def _iter_cut_steps(match: Match, live_state: LiveState, seq: int) -> AsyncIterator[StepRecord]:
    return iter_readable_steps(
        match.store, match.id, seq, live_state.tip.seq, match.limits.page_records
    )


def _can_choose_dice(live_state: LiveState) -> bool:
    find_outlook = partial(find_fixed_outlook, live_state.state, live_state.room, "rewind")
    return find_outlook(use_fresh_dice=True) != find_outlook(use_fresh_dice=False)


def _describe_dice(pending_write: PendingWrite) -> str:
    for record, _ in pending_write.record_updates:
        if isinstance(record, JournalRecord) and isinstance(record.entry, Rewound):
            return describe_rewind_dice(record.entry)
    return ""


def _require_epoch(request: GetCutPreview, epoch: int) -> None:
    if request.epoch != epoch:
        raise RefusalError("stale", "The match has been rewound. Look at the log and try again.")


def _compute_token(live_state: LiveState) -> str:
    """Return a digest of everything that a cut depends on. Chat, for example, is not part of it."""
    room = live_state.room
    position = live_state.head.epoch, live_state.tip.rev
    inputs = position, room.disputes, room.rulings, room.takeback_rev
    return sha256(msgpack.encode(inputs)).hexdigest()


def _summarize_step(step: StepRecord, live_state: LiveState) -> StepSummary:
    lines = describe_record(step, live_state.state, live_state.room)
    text = shorten(" ".join(line.text for line in lines), MAX_SUMMARY_LENGTH, placeholder=" …")
    return StepSummary(step.rev, step.seq, text, ruling=step.by == GM)


def _describe_dispute_changes(previous_room: Room, pending_write: PendingWrite) -> list[str]:
    disputes_by_number = {dispute.number: dispute for dispute in previous_room.disputes}
    sentences = []
    for record, _ in pending_write.record_updates:
        match record:
            case JournalRecord(entry=Settled(dispute_number, outcome, overturned=False)):
                subject = capitalize_text(describe_dispute(disputes_by_number[dispute_number]))
                sentences.append(f"{subject} is settled, and {SETTLEMENT_DESCRIPTIONS[outcome]}.")
            case JournalRecord(entry=Restored() as entry):
                sentences += describe_restored_disputes(entry)
    return sentences
