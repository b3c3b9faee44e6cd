"""Operations that cut the live log. Each that has a preview checks it against the outcome."""

from functools import partial

from skirmish_analysis.review.corrections import AttackCommand
from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.records import JournalRecord
from skirmish_protocol.wire import requests
from skirmish_rules.commands import Situation, Throw
from tests.evidence.dice_model import get_seat_and_command
from tests.evidence.invariants.previews import check_preview
from tests.evidence.operations import play, room
from tests.evidence.operations.play import REASON
from tests.evidence.scenario import SEATS

SITUATIONS = (Situation(attack=-20), Situation(defence=-20), Situation("heavy"), Situation())
INTERLEAVED_OPERATIONS = (
    play.play_steps,
    room.open_dispute,
    room.uphold_dispute,
    room.chat_at_table,
    room.toggle_bot,
)


async def undo_step(scenario):
    sender = scenario.model.live_steps[-1].by
    return sender in SEATS and await scenario.send_request(sender, requests.Undo)


async def rewind_with_same_dice(scenario):
    return await _rewind_log(scenario, "gm", "rewind", requests.Rewind, use_fresh_dice=False)


async def rewind_with_fresh_dice(scenario):
    return await _rewind_log(scenario, "gm", "rewind", requests.Rewind, use_fresh_dice=True)


async def ask_takeback(scenario):
    seat, use_fresh_dice = scenario.random.choice(SEATS), scenario.draw_chance(0.3)
    return await _rewind_log(scenario, seat, "takeback", requests.AskTakeback, use_fresh_dice)


async def accept_takeback(scenario):
    if (takeback := scenario.room.takeback) is None:
        return False
    role = scenario.random.choice(takeback.waiting_for)
    send_answer = partial(
        scenario.send_request, role, requests.AnswerTakeback, scenario.room.takeback_rev, True
    )
    return await _confirm_cut(
        scenario, role, send_answer, "takeback", takeback.to, takeback.fresh_dice
    )


async def decline_takeback(scenario):
    if (takeback := scenario.room.takeback) is None:
        return False
    role = scenario.random.choice((takeback.by, *takeback.waiting_for))
    return await scenario.send_request(
        role, requests.AnswerTakeback, scenario.room.takeback_rev, False
    )


async def restore_branch(scenario):
    if not scenario.model.tips_by_branch:
        return False
    branch = scenario.choose_recent(list(scenario.model.tips_by_branch))
    send_restore = partial(scenario.send_request, "gm", requests.Restore, branch, REASON)
    return await _confirm_cut(scenario, "gm", send_restore, "restore", branch)


async def re_resolve_attack(scenario):
    random, model = scenario.random, scenario.model
    attack_steps = [
        step
        for step in model.live_steps
        if isinstance(get_seat_and_command(step)[1], AttackCommand)
    ]
    if not attack_steps:
        return False
    re_resolved_steps = [step for step in attack_steps if step.dice_from]
    step = scenario.choose_recent(attack_steps + re_resolved_steps)
    is_throw = isinstance(get_seat_and_command(step)[1], Throw)
    send_correction = partial(
        play.send_with_dice,
        *(scenario, "gm", requests.ReResolve, step.seq, random.choice(SITUATIONS), REASON),
        second=random.choice((None, *SITUATIONS)),
        throw=random.choice((None, -20, 20)) if is_throw else None,
    )
    await _confirm_cut(scenario, "gm", send_correction, "re-resolve", step.seq)
    [new_step] = (live_step for live_step in model.live_steps if live_step.parent == step.parent)
    assert new_step.dice_from == step.rev
    return True


async def _rewind_log(scenario, role, kind, request_type, use_fresh_dice):
    if not (earlier_steps := scenario.model.live_steps[:-1]):
        return False
    seq = scenario.choose_recent(earlier_steps).seq
    send_rewind = partial(scenario.send_request, role, request_type, seq, REASON, use_fresh_dice)
    return await _confirm_cut(scenario, role, send_rewind, kind, seq, use_fresh_dice)


async def _confirm_cut(scenario, role, send_cut, *preview_fields):
    """Preview a cut and confirm it. The match sometimes changes between the two."""
    model = scenario.model
    preview = await scenario.send_request(role, requests.GetCutPreview, *preview_fields)
    if scenario.draw_chance(0.1):
        await scenario.random.choice(INTERLEAVED_OPERATIONS)(scenario)
        await scenario.sync_model()
    previous_view, record_count = model.build_live_view(), len(model.records)
    await send_cut(preview=preview.token)
    await scenario.sync_model()
    for record in model.records[record_count:]:
        match record:
            case JournalRecord(entry=journal.Rewound() | journal.Restored() as entry):
                view = model.build_live_view()
                check_preview(preview, entry, previous_view, view)
                for step in previous_view.list_cut_steps(view)[-1:]:
                    scenario.share_moment(step)
    return True
