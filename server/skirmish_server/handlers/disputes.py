"""Handlers for disputes, which the GM settles, and takebacks, which the players agree on."""

from skirmish_protocol.event_log.journal import (
    Disputed,
    Settled,
    Takeback,
    TakebackAgreed,
    TakebackAsked,
    TakebackEnded,
)
from skirmish_protocol.wire.requests import AnswerTakeback, AskTakeback, Dispute, Settle
from skirmish_rules.refusal import RefusalError, require_reason
from skirmish_rules.state import GM
from skirmish_server.handlers.cut_previews import has_ruling_after
from skirmish_server.handlers.rewind_dice import predict_rewind_dice
from skirmish_server.handlers.rewinds import load_rewind_target, truncate_log
from skirmish_server.history.replay import load_step_at
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite

MAX_CONSECUTIVE_TAKEBACK_REQUESTS = 3
"""Per seat, until another step is played."""


async def handle_dispute(match: Match, pending_write: PendingWrite, request: Dispute) -> None:
    if request.rev is not None and request.seq > pending_write.tip.seq:
        raise _create_cut_step_error()
    step = await load_step_at(match.store, match.id, request.seq)
    if request.rev not in (None, step.rev):
        raise _create_cut_step_error()
    sender_disputes = [
        dispute for dispute in pending_write.room.disputes if dispute.by == pending_write.sender
    ]
    if any(dispute.seq == step.seq for dispute in sender_disputes):
        raise RefusalError("already_disputed", "You have already disputed that step.")
    if len(sender_disputes) >= match.limits.open_disputes:
        raise RefusalError("too_many_disputes", "Wait for the GM to settle your other disputes.")
    pending_write.append_journal_entry(
        Disputed(pending_write.sender, step.seq, require_reason(request.comment), step.rev)
    )


async def handle_settle(match: Match, pending_write: PendingWrite, request: Settle) -> None:
    """Close a dispute: as upheld if the GM sends `request`, or as withdrawn if its author does."""
    if request.epoch is not None and pending_write.room.has_recovered_since(request.epoch):
        raise RefusalError(
            "stale", "The server has gone back to a backup. Look at the disputes again."
        )
    disputes = pending_write.room.disputes
    dispute = next((dispute for dispute in disputes if dispute.number == request.dispute), None)
    if dispute is None:
        raise RefusalError("no_such_dispute", f"There is no open dispute {request.dispute}.")
    if pending_write.sender == GM:
        pending_write.append_journal_entry(
            Settled(dispute.number, "upheld", require_reason(request.reason))
        )
        # The pending takeback would now cut a ruling that those who agreed to it have not seen.
        if (takeback := pending_write.room.takeback) and takeback.to < dispute.seq:
            pending_write.append_journal_entry(TakebackEnded("lapsed"))
    elif pending_write.sender == dispute.by:
        pending_write.append_journal_entry(
            Settled(dispute.number, "withdrawn", request.reason.strip())
        )
    else:
        raise RefusalError("forbidden", "Only the GM can settle someone else's dispute.")


async def handle_ask_takeback(
    match: Match, pending_write: PendingWrite, request: AskTakeback
) -> None:
    if pending_write.room.takeback is not None:
        raise RefusalError(
            "takeback_pending", "A takeback has already been asked for. Answer it first."
        )
    room, requester, tip_rev = pending_write.room, pending_write.sender, pending_write.tip.rev
    if room.count_takeback_requests(requester, tip_rev) >= MAX_CONSECUTIVE_TAKEBACK_REQUESTS:
        raise RefusalError(
            "too_many_takebacks",
            f"You have asked {MAX_CONSECUTIVE_TAKEBACK_REQUESTS} times. "
            "Play on, or dispute the step for the GM to rule on.",
        )
    target = await load_rewind_target(match, pending_write, request.to)
    dice = await predict_rewind_dice(
        match, pending_write, target.step, "takeback", request.fresh_dice
    )
    approvers = room.get_required_approvers(pending_write.state.crews, requester)
    if await has_ruling_after(match, match.live_state, request.to):
        approvers += (GM,)
    reason = require_reason(request.reason)
    takeback = Takeback(
        requester, request.to, reason, request.fresh_dice, approvers, tip_rev, dice.outlook
    )
    pending_write.append_journal_entry(TakebackAsked(takeback))
    await apply_takeback_if_agreed(match, pending_write)


async def handle_answer_takeback(
    match: Match, pending_write: PendingWrite, request: AnswerTakeback
) -> None:
    """Record an answer. Writes are serialized, so concurrent answers have a single outcome."""
    takeback = pending_write.room.takeback
    if takeback is None or pending_write.room.takeback_rev != request.takeback:
        raise RefusalError("no_takeback", "That takeback has been settled, or has lapsed.")
    if not request.agree:
        pending_write.append_journal_entry(
            TakebackEnded("withdrawn" if pending_write.sender == takeback.by else "declined")
        )
    elif pending_write.sender in takeback.waiting_for:
        pending_write.append_journal_entry(TakebackAgreed(pending_write.sender))
        await apply_takeback_if_agreed(match, pending_write)
    else:
        raise RefusalError("already_agreed", "It is for the others to answer.")


async def apply_takeback_if_agreed(match: Match, pending_write: PendingWrite) -> None:
    takeback = pending_write.room.takeback
    if takeback is not None and not takeback.waiting_for:
        await truncate_log(
            match, pending_write, takeback.to, "takeback", takeback.reason, takeback.fresh_dice
        )


def _create_cut_step_error() -> RefusalError:
    return RefusalError("stale", "That step has been taken back, so there is nothing to dispute.")
