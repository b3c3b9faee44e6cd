"""Cut previews, rulings and disputes across cuts, and references to steps, on both backends."""

from contextlib import AsyncExitStack

import pytest

from skirmish_client import join, verify
from skirmish_protocol.event_log.journal import Settled
from skirmish_rules.commands import Adjust, EndActivation, EndMatch, Shoot, Situation
from tests.support.in_process_cluster import InProcessCluster
from tests.support.match_clients import TEST_LIMITS, create_connected_match, get_refusal_code
from tests.support.raw_client import connect_raw_client

HEAVY_COVER = Situation(cover="heavy")
MISS_FACES = [2, 19]


@pytest.fixture(params=["sqlite", "cluster"])
def cluster_urls(request):
    if request.param == "cluster":
        return request.getfixturevalue("pg_url"), request.getfixturevalue("nats").start().url
    return None


@pytest.fixture
async def match(cluster_urls, server):
    """An open-play match with typed dice, in its first round."""
    settings = {"mode": "open", "typed_dice": True}
    async with AsyncExitStack() as stack:
        if cluster_urls:
            cluster = InProcessCluster(stack, *cluster_urls)
            for _ in range(3):
                await cluster.start_node()
            connected_match = await cluster.create_distributed_match(**settings)
        else:
            connected_match = await create_connected_match(stack, server.host_link, **settings)
        await connected_match.complete_setup()
        yield connected_match


async def play_command(match, client, command, dice=()):
    """Send `command`, and return its step once every client has it."""
    await match.sync_clients()
    position = await client.send(command, dice)
    await match.sync_clients()
    return await client.step(position.seq)


async def play_disputed_shot(match, shooter_id):
    """Return the seq of a missed shot by `shooter_id`, and the number of blue's dispute of it."""
    step = await play_command(match, match.red, Shoot(shooter_id, "b4"), MISS_FACES)
    dispute_number = await match.blue.dispute(step.position.seq, f"about {shooter_id}")
    await match.sync_clients()
    return step.position.seq, dispute_number


async def fetch_last_branch_number(match):
    await match.sync_clients()
    return (await match.gm.branches())[-1].number


def join_text(updates):
    return " ".join(line.text for update in updates for line in update.words)


def list_open_disputes(client):
    return [dispute.number for dispute in client.room.disputes]


async def test_re_resolve_previews_and_records_the_later_ruling_that_it_cuts(match):
    gm = match.gm
    first_seq, first_number = await play_disputed_shot(match, "r4")
    second_seq, second_number = await play_disputed_shot(match, "r5")
    await gm.re_resolve(second_seq, HEAVY_COVER, "a wall")
    cut_steps, rev = await gm.steps(first_seq - 1), gm.rev

    preview = await gm.preview_cut("re-resolve", first_seq)
    assert gm.rev == rev
    assert [(step.rev, step.ruling) for step in preview.steps] == [
        (cut_steps[0].rev, False),
        (cut_steps[1].rev, True),
    ]
    assert preview.rulings == [
        f"The GM ruled on dispute {second_number} (Blue: about r5) that the attack is "
        "re-resolved: a wall"
    ]
    assert preview.disputes == [
        f"Dispute {first_number} (Blue: about r4) is settled, and the attack is re-resolved."
    ]

    await gm.re_resolve(first_seq, HEAVY_COVER, "a crate", preview=preview)
    branch_number = await fetch_last_branch_number(match)
    assert [step.rev for step in await gm.branch(branch_number)] == [
        step.rev for step in preview.steps
    ]
    assert (await gm.journal())[-1].entry == Settled(second_number, "rewound", "a crate", True)

    await gm.restore(branch_number, "the first was right")
    await match.sync_clients()
    assert list_open_disputes(match.blue) == [first_number]
    assert [ruling.outcome for ruling in match.blue.room.rulings] == ["re-resolved", "restored"]
    assert match.blue.room.rulings[0].dispute.number == second_number
    assert verify(await gm.export()).problem is None


async def test_confirmation_is_stale_after_a_step_or_dispute_but_not_chat(match):
    gm, red, start_seq = match.gm, match.red, match.gm.position.seq
    step = await play_command(match, red, EndActivation("r1"))
    preview = await gm.preview_cut("rewind", start_seq)
    await play_command(match, red, EndActivation("r2"))
    assert await get_refusal_code(gm.rewind(start_seq, "no", preview=preview)) == "stale"
    assert await get_refusal_code(red.ask_takeback(start_seq, "no", preview=preview)) == "stale"

    await red.ask_takeback(start_seq, "please")
    await match.sync_clients()
    preview = await match.blue.preview_cut("takeback", start_seq)
    await red.dispute(step.position.seq, "hmm")
    assert await get_refusal_code(match.blue.answer_takeback(True, preview=preview)) == "stale"

    preview = await gm.preview_cut("rewind", start_seq)
    await red.say("hello")
    assert await gm.rewind(start_seq, "yes", preview=preview) == (1, start_seq)
    branch_number = await fetch_last_branch_number(match)
    preview = await gm.preview_cut("restore", branch_number)
    await play_command(match, red, EndActivation("r3"))
    assert await get_refusal_code(gm.restore(branch_number, "no", preview=preview)) == "stale"


async def test_restore_reopens_only_the_disputes_of_the_restored_steps(match):
    gm, start_seq = match.gm, match.gm.position.seq
    first_seq, first_number = await play_disputed_shot(match, "r4")
    await gm.rewind(start_seq, "again")
    first_branch = await fetch_last_branch_number(match)
    second_seq, second_number = await play_disputed_shot(match, "r5")
    assert second_seq == first_seq

    preview = await gm.preview_cut("restore", first_branch)
    assert preview.disputes == [
        f"Dispute {first_number} (Blue: about r4) is open again.",
        f"Dispute {second_number} (Blue: about r5) is settled, and the step is rewound.",
    ]
    await gm.restore(first_branch, "as it was", preview=preview)
    second_branch = await fetch_last_branch_number(match)
    assert list_open_disputes(match.spectator) == [first_number]

    await match.blue.settle(first_number)
    await gm.restore(second_branch, "the other")
    assert list_open_disputes(gm) == [second_number]
    await gm.restore(first_branch, "the first")
    assert list_open_disputes(gm) == []


async def test_cut_step_is_found_by_rev_and_cannot_be_disputed(match):
    gm, start_seq = match.gm, match.gm.position.seq
    step = await play_command(match, match.red, EndActivation("r1"))
    seq, state = step.position.seq, gm.state
    await gm.rewind(start_seq, "again")
    await match.sync_clients()
    assert await get_refusal_code(match.blue.dispute(seq, "why?", rev=step.rev)) == "stale"
    other_step = await play_command(match, match.red, EndActivation("r2"))
    assert other_step.position.seq == seq
    assert await get_refusal_code(match.blue.dispute(seq, "why?", rev=step.rev)) == "stale"
    assert await match.spectator.state_at(seq, rev=step.rev) == state != gm.state
    assert await match.spectator.state_at(seq, rev=other_step.rev) == gm.state
    async with connect_raw_client(match.links.spectator) as client:
        request = {"type": "GetState", "seq": seq, "rev": step.rev}
        archived_step = (await client.send_request(id="1", epoch=0, **request))["archived"]
        assert (archived_step["step"]["rev"], archived_step["after"]) == (step.rev, start_seq)
        assert (await client.send_request(id="2", epoch=1, **request))["code"] == "bad_position"


async def test_cut_steps_are_described_from_their_own_state(match):
    gm, start_seq = match.gm, match.gm.position.seq
    await gm.add_figure("red", "Trooper", "late", name="Alpha")
    for figure_id in ("r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r11"):
        await play_command(match, match.red, EndActivation(figure_id))
    await gm.rewind(start_seq, "again")
    branch_number = await fetch_last_branch_number(match)
    await gm.add_figure("red", "Trooper", "later", name="Omega")
    async with join(match.links.gm, words=True) as client:
        steps = await client.branch(branch_number)
        updates = client.updates(after=0)
        replayed_updates = [await anext(updates) for _ in range(branch_number)]
    assert len(steps) == 10
    for text in (join_text(steps[:1]), join_text(steps[-1:]), join_text(replayed_updates)):
        assert ("Alpha" in text, "Omega" in text) == (True, False)


@pytest.mark.parametrize("ruling", [Adjust("fair", "r1", health=1), EndMatch("time")])
async def test_takeback_past_a_ruling_against_the_bot_needs_the_gm(match, ruling):
    gm, red, start_seq = match.gm, match.red, match.gm.position.seq
    await play_command(match, gm, ruling)
    await gm.seat_bot("blue")
    assert (await red.preview_cut("takeback", start_seq)).needs_gm
    for should_agree in (False, True):
        await red.ask_takeback(start_seq, "please")
        await match.sync_clients()
        assert (gm.room.takeback.waiting_for, gm.position.epoch) == (("gm",), 0)
        await gm.answer_takeback(should_agree)
    assert gm.position.epoch == 1
    assert verify(await gm.export()).problem is None


async def test_upheld_or_restored_step_cannot_be_cut_without_the_gm(match):
    gm, red, blue, start_seq = match.gm, match.red, match.blue, match.gm.position.seq
    step = await play_command(match, red, EndActivation("r1"))
    dispute_number = await blue.dispute(step.position.seq, "too soon")
    await red.ask_takeback(start_seq, "before the ruling")
    await gm.settle(dispute_number, "it stands")
    assert gm.room.takeback is None

    for _ in ("upheld", "restored"):
        await match.sync_clients()
        assert not (await red.fetch_actions()).can_undo
        assert await get_refusal_code(red.undo()) == "cannot_undo"
        await red.ask_takeback(start_seq, "please")
        await match.sync_clients()
        await blue.answer_takeback(True)
        assert blue.room.takeback.waiting_for == ("gm",)
        await gm.answer_takeback(True)
        assert gm.room.rulings == ()
        await gm.restore(await fetch_last_branch_number(match), "after all")


async def test_takeback_is_answered_during_a_pause_and_limited_until_play_goes_on(match):
    gm, red, blue, start_seq = match.gm, match.red, match.blue, match.gm.position.seq
    await play_command(match, red, EndActivation("r1"))
    for responder in (red, blue, blue):
        await red.ask_takeback(start_seq, "please")
        await gm.pause("tea")
        await match.sync_clients()
        await responder.answer_takeback(False)
        await gm.resume()
    assert await get_refusal_code(red.ask_takeback(start_seq, "please")) == "too_many_takebacks"
    await play_command(match, blue, EndActivation("b1"))
    await red.ask_takeback(start_seq, "please")
    await gm.pause("tea")
    await match.sync_clients()
    assert await blue.answer_takeback(True) == (1, start_seq)


async def test_paging_through_a_branch_reads_each_step_once(server, open_play_match, monkeypatch):
    gm, start_seq = open_play_match.gm, open_play_match.gm.position.seq
    step_count = 10 * TEST_LIMITS.page_records
    for _ in range(step_count):
        await gm.send(Adjust("again", "r1", health=9))
    await gm.rewind(start_seq, "all of it")
    branch_number = await fetch_last_branch_number(open_play_match)
    store = server.registry.loaded_matches[open_play_match.links.match].store
    read_records, record_counts = store.read_records, []

    async def read_and_count_records(*arguments, **options):
        record_batch = await read_records(*arguments, **options)
        record_counts.append(len(record_batch.revs))
        return record_batch

    monkeypatch.setattr(store, "read_records", read_and_count_records)
    async with join(open_play_match.links.gm, words=True) as client:
        assert len(await client.branch(branch_number)) == step_count
    assert step_count <= sum(record_counts) < 2 * step_count
