"""Statement 4: a link to a moment, a dispute and a branch always mean the same steps."""

from skirmish_protocol.wire import requests
from tests.support.match_clients import get_refusal_code


async def check_references(scenario):
    """Check every reference after a cut or a reconnect, and otherwise one of each kind."""
    _check_disputes(scenario)
    moments, branches = list(scenario.shared_moments), list(scenario.model.tips_by_branch)
    epoch = scenario.clients["gm"].replica.position.epoch
    if epoch == scenario.checked_epoch:
        moments, branches = (
            scenario.random.sample(values, min(1, len(values))) for values in (moments, branches)
        )
    scenario.checked_epoch = epoch
    for moment in moments:
        await _check_moment(scenario, *moment)
    for branch in branches:
        await _check_branch(scenario, branch)


def _check_disputes(scenario):
    view, room = scenario.model.build_live_view(), scenario.room
    assert sorted((dispute.number, dispute.step, dispute.seq) for dispute in room.disputes) == [
        (number, step.rev, step.seq) for number, step in sorted(view.open_disputes.items())
    ]
    assert sorted(
        (
            next(step.rev for step in view.steps if step.seq >= ruling.seq),
            ruling.outcome,
            ruling.dispute and ruling.dispute.number,
        )
        for ruling in room.rulings
    ) == sorted(view.rulings)


async def _check_moment(scenario, seq, rev, epoch):
    model, step = scenario.model, scenario.model.steps_by_rev.get(rev)
    request = scenario.clients["red"].send_request(requests.GetState, seq, rev, epoch)
    if step is None or step.epoch != epoch:
        assert await get_refusal_code(request) == "bad_position", "The step was lost in a restore."
        return
    response = await request
    assert response.state == scenario.shared_moments[seq, rev, epoch]
    archived_rev = response.archived and response.archived.step.rev
    assert archived_rev == (None if step in model.live_steps else rev)


async def _check_branch(scenario, branch):
    model, client = scenario.model, scenario.clients["spectator"]
    page = await client.send_request(requests.GetUpdates, branch - 1, False, branch)
    updates, has_more = page.updates, True
    while has_more:
        after_seq = updates[-1].seq if updates[1:] else 0
        page = await client.send_request(requests.GetBranch, branch, after_seq)
        updates, has_more = updates + page.updates, page.more
    live_revs = {step.rev for step in model.live_steps}
    branch_revs = [step.rev for step in model.list_ancestors(model.tips_by_branch[branch])]
    assert [update.rev for update in updates] == [
        branch,
        *(rev for rev in branch_revs if rev not in live_revs),
    ]
    for update in updates:
        assert update.words == scenario.descriptions_by_rev.setdefault(update.rev, update.words)
