"""Rewinds, restored branches, undo, and queries for past states."""

import asyncio

from skirmish_protocol.event_log.journal import Cut, Rewound
from skirmish_rules.commands import Concede, Deploy, EndActivation, Ready, Shoot
from tests.support.match_clients import get_refusal_code
from tests.support.raw_client import connect_raw_client


async def test_rewind_truncates_log_and_increments_epoch(connected_match):
    await connected_match.play_steps(10)
    earlier_position, state, events = (
        connected_match.gm.position,
        connected_match.gm.state,
        await connected_match.gm.history(),
    )
    await connected_match.play_steps(25)
    position = await connected_match.gm.rewind(to=earlier_position.seq, reason="wrong target")
    assert position == (1, earlier_position.seq)
    await connected_match.assert_states_consistent()
    assert connected_match.spectator.state == state
    assert await connected_match.spectator.history() == events


async def test_rewind_is_broadcast_with_author_and_reason(connected_match):
    await connected_match.play_steps(6)
    updates, tip_rev, end_seq = (
        connected_match.spectator.updates(),
        connected_match.spectator.rev,
        connected_match.spectator.position.seq,
    )
    await connected_match.gm.rewind(to=4, reason="  wrong zone ")
    update = await anext(updates)
    expected_entry = Rewound(Cut(4, end_seq, tip_rev), "wrong zone", dice="same")
    assert (update.by, update.entry) == ("gm", expected_entry)


async def test_rewind_requires_reason_and_earlier_step_boundary(connected_match):
    await connected_match.complete_setup()
    gm, end_seq = connected_match.gm, connected_match.gm.position.seq
    assert await get_refusal_code(gm.rewind(4, " ")) == "reason_needed"
    for seq in (0, 2, end_seq - 1, end_seq, end_seq + 1):
        assert await get_refusal_code(gm.rewind(seq, "why")) == "bad_position"
    assert gm.position == (0, end_seq)


async def test_command_from_earlier_epoch_is_stale(open_play_match):
    await open_play_match.red.send(EndActivation("r1"))
    stale_position = open_play_match.red.position
    await open_play_match.gm.rewind(stale_position.seq - 1, "too soon")
    assert (
        await get_refusal_code(open_play_match.red.send(Shoot("r1", "b1"), seen=stale_position))
        == "stale"
    )


async def test_second_concurrent_rewind_is_stale(connected_match):
    await connected_match.complete_setup()
    results = await asyncio.gather(
        connected_match.gm.rewind(5, "one"),
        connected_match.gm.rewind(4, "two"),
        return_exceptions=True,
    )
    assert (results[0], results[1].code) == ((1, 5), "stale")


async def test_archived_branch_can_be_read_and_restored(connected_match):
    await connected_match.play_steps(30)
    state, events = connected_match.gm.state, await connected_match.gm.history()
    await connected_match.gm.rewind(4, "from the top")
    await connected_match.play_steps(5)
    [branch] = await connected_match.spectator.branches()
    rewound_steps = await connected_match.spectator.branch(branch.number)
    assert [event for step in rewound_steps for event in step.events] == events[4:]

    assert await connected_match.gm.restore(branch.number, "as it was") == (2, len(events))
    await connected_match.assert_states_consistent()
    assert connected_match.spectator.state == state
    second_branch = (await connected_match.spectator.branches())[1]
    assert len(await connected_match.spectator.branch(second_branch.number)) == 5
    assert (
        await get_refusal_code(connected_match.gm.restore(branch.number, "again")) == "already_live"
    )
    assert (
        await get_refusal_code(connected_match.gm.restore(2, "a key, not a cut"))
        == "no_such_branch"
    )


async def test_restoring_branch_restores_ancestor_steps_rewound_later(connected_match):
    await connected_match.play_steps(8)
    middle_seq = connected_match.gm.position.seq
    await connected_match.play_steps(8)
    state = connected_match.gm.state
    await connected_match.gm.rewind(middle_seq, "first")
    await connected_match.gm.rewind(4, "second")
    await connected_match.gm.restore((await connected_match.gm.branches())[0].number, "all of it")
    await connected_match.assert_states_consistent()
    assert connected_match.red.state == state


async def test_player_undoes_one_or_several_own_steps(connected_match):
    start_seq, state = connected_match.red.position.seq, connected_match.red.state
    for send_undo in (
        lambda: connected_match.red.undo(),
        lambda: connected_match.red.undo(to=start_seq),
    ):
        await connected_match.red.send(Deploy())
        await connected_match.red.send(Ready())
        assert (await connected_match.red.fetch_actions()).can_undo
        while connected_match.red.position.seq > start_seq:
            await send_undo()
        assert connected_match.red.state == state
    assert connected_match.red.position == (3, start_seq)
    assert await get_refusal_code(connected_match.red.undo()) == "cannot_undo"
    await connected_match.assert_states_consistent()


async def test_player_cannot_undo_past_other_players_step(connected_match):
    start_seq = connected_match.red.position.seq
    await connected_match.red.send(Deploy())
    await connected_match.blue.send(Deploy())
    assert not (await connected_match.red.fetch_actions()).can_undo
    assert await get_refusal_code(connected_match.red.undo()) == "cannot_undo"
    await connected_match.red.send(Ready())
    assert await get_refusal_code(connected_match.red.undo(to=start_seq)) == "cannot_undo"


async def test_player_cannot_undo_roll_or_match_end(open_play_match):
    red, start_seq = open_play_match.red, open_play_match.red.position.seq
    await red.send(EndActivation("r2"))
    await red.undo()
    await red.send(Shoot("r10", "b1"))
    assert await get_refusal_code(red.undo()) == "cannot_undo"
    await red.send(EndActivation("r2"))
    assert await get_refusal_code(red.undo(to=start_seq)) == "cannot_undo"
    await red.send(Concede())
    assert await get_refusal_code(red.undo()) == "cannot_undo"


async def test_retry_of_rewound_step_returns_original_response_without_reapplying(connected_match):
    request = {"type": "Act", "id": "a", "epoch": 0, "command": {"type": "Deploy"}}
    async with connect_raw_client(connected_match.links.players[0]) as red:
        first_response = await red.send_request(**request)
        await connected_match.gm.rewind(3, "no")
        assert await red.send_request(**request) == first_response
    assert connected_match.gm.position == (1, 3)


async def test_state_at_returns_any_past_state(connected_match):
    updates = connected_match.spectator.updates()
    await connected_match.play_steps(25)
    for _ in range(25):
        update = await anext(updates)
        assert await connected_match.spectator.state_at(update.position.seq) == update.state
    last_steps = (await connected_match.spectator.steps())[-2:]
    mid_step_state = await connected_match.spectator.state_at(last_steps[1].position.seq - 1)
    assert mid_step_state == await connected_match.spectator.state_at(last_steps[0].position.seq)
    assert await get_refusal_code(connected_match.spectator.state_at(10_000)) == "bad_position"
