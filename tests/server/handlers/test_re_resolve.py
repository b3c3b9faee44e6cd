"""Re-resolves: each attack keeps its dice in every version, and the log says what changed."""

from contextlib import AsyncExitStack

import pytest

from skirmish_client import DiceNeeded, verify
from skirmish_rules.commands import EndMatch, Shoot, Situation
from skirmish_server.app import open_server
from tests.support.area_attacks import play_grenade_attack
from tests.support.match_clients import (
    TEST_LIMITS,
    connect_clients,
    create_connected_match,
    get_refusal_code,
    import_match,
)
from tests.support.match_records import forge_export, parse_records, set_rules_version
from tests.support.re_resolves import (
    BURST_SETTINGS,
    HIT,
    MISS,
    add_gunner,
    make_burst,
    play_keyed_miss_and_hit,
    re_resolve_last_step,
)

TYPED_SHOTS = [{"attack": (10, 11), "wound": (7, 8, 9)}, {"attack": (12, 13), "wound": (4, 5, 6)}]


@pytest.fixture
async def keyed_match(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, **BURST_SETTINGS)
    await add_gunner(match)
    return match


@pytest.fixture
async def typed_match(server, exit_stack):
    """A match whose last step is a burst of `TYPED_SHOTS`, in which the first shot missed."""
    match = await create_connected_match(
        exit_stack, server.host_link, typed_dice=True, **BURST_SETTINGS
    )
    await add_gunner(match)
    await match.red.send(make_burst(MISS, HIT), [10, 11, 12, 13, 4, 5, 6])
    await match.sync_clients()
    return match


@pytest.fixture
async def toggled_export(keyed_match):
    """A finished match in which a first shot was re-resolved to a hit, a miss and a hit."""
    await play_keyed_miss_and_hit(keyed_match)
    for situation in (HIT, MISS, HIT):
        await re_resolve_last_step(keyed_match, situation)
    await keyed_match.gm.send(EndMatch("time"))
    return await keyed_match.gm.export()


def list_re_resolved_steps(records):
    return [record for record in records if "dice_from" in record]


def list_wound_rolls(step):
    return [event for event in step["events"] if event.get("purpose") == "wound"]


async def test_corrected_first_shot_does_not_take_typed_dice_of_second(typed_match):
    with pytest.raises(DiceNeeded, match="wound die 1"):
        await re_resolve_last_step(typed_match, HIT)
    assert await re_resolve_last_step(typed_match, HIT, dice=[7, 8, 9]) == TYPED_SHOTS
    assert (await re_resolve_last_step(typed_match, MISS))[1] == TYPED_SHOTS[1]


async def test_typed_dice_are_kept_across_miss_restore_and_import(server, exit_stack, typed_match):
    await re_resolve_last_step(typed_match, HIT, dice=[7, 8, 9])
    await re_resolve_last_step(typed_match, MISS, MISS)
    assert await re_resolve_last_step(typed_match, HIT, HIT) == TYPED_SHOTS
    await typed_match.gm.restore((await typed_match.gm.branches())[0].number, "as played")
    match = await import_match(exit_stack, server.host_link, typed_match)
    assert await re_resolve_last_step(match, HIT) == TYPED_SHOTS

    record = await match.gm.export()
    verdict = verify(record)
    assert (verdict.status, verdict.problem) == ("incomplete", None)
    assert verdict.unchecked_revs == [
        step["rev"] for step in parse_records(record) if step.get("rolled")
    ]


@pytest.mark.parametrize("has_typed_dice", [False, True])
async def test_dice_are_kept_across_restart(db, has_typed_dice):
    async with open_server(db, limits=TEST_LIMITS) as server, AsyncExitStack() as exit_stack:
        match = await create_connected_match(
            exit_stack, server.host_link, typed_dice=has_typed_dice, **BURST_SETTINGS
        )
        await add_gunner(match)
        if has_typed_dice:
            await match.red.send(make_burst(MISS, HIT), [10, 11, 12, 13, 4, 5, 6])
            await match.sync_clients()
        else:
            await play_keyed_miss_and_hit(match)
        shots = await re_resolve_last_step(match, HIT, dice=[7, 8, 9] if has_typed_dice else [])
        assert all("wound" in shot for shot in shots)
        await re_resolve_last_step(match, MISS, MISS)
    async with (
        open_server(db, port=server.port, limits=TEST_LIMITS),
        AsyncExitStack() as exit_stack,
    ):
        match = await connect_clients(exit_stack, match.links)
        assert await re_resolve_last_step(match, HIT, HIT) == shots


async def test_preview_is_refused_for_step_that_is_not_an_attack(open_play_match):
    gm = open_play_match.gm
    assert await get_refusal_code(gm.preview_cut("re-resolve", gm.position.seq)) == "not_an_attack"


async def test_keyed_dice_are_kept_across_fresh_dice_restore_and_new_key(keyed_match):
    gm, start_seq = keyed_match.gm, keyed_match.gm.position.seq
    _, second_shot = await play_keyed_miss_and_hit(keyed_match)
    shots = await re_resolve_last_step(keyed_match, HIT)
    played_branch = (await gm.branches())[-1].number
    assert ("wound" in shots[0], shots[1]) == (True, second_shot)
    await re_resolve_last_step(keyed_match, MISS, MISS)
    assert await re_resolve_last_step(keyed_match, HIT, HIT) == shots

    await gm.rewind(start_seq, "new dice", fresh_dice=True)
    await gm.restore(played_branch, "as played")
    assert await re_resolve_last_step(keyed_match, HIT) == shots

    await re_resolve_last_step(keyed_match, MISS)
    burst_seq = gm.position.seq
    await gm.send(EndMatch("time"))
    await gm.re_resolve(burst_seq, HIT, "after the end")
    assert gm.room.key.number == 2
    assert await re_resolve_last_step(keyed_match, HIT) == shots
    await gm.send(EndMatch("time"))
    assert verify(await gm.export()).status == "verified"


def alter_restored_die(records):
    step = list_re_resolved_steps(records)[-1]
    faces = list_wound_rolls(step)[0]["faces"]
    faces[0] = faces[0] % 10 + 1
    return step


def alter_replaced_events(records):
    step = list_re_resolved_steps(records)[-1]
    step["replaced_events"].pop()
    return step


def drop_dice_source(records):
    step = list_re_resolved_steps(records)[-1]
    del step["dice_from"], step["replaced_events"]
    return step


def claim_ordered_reuse_under_version_4(records):
    set_rules_version(records, 4)
    step = list_re_resolved_steps(records)[0]
    del step["replaced_events"]
    return step


def test_forged_re_resolve_fails(toggled_export):
    assert verify(toggled_export).status == "verified"
    for mutate_records, expected_problem in (
        (alter_restored_die, "the step that it replaces has"),
        (alter_replaced_events, "misquotes"),
        (drop_dice_source, "without its dice"),
        (claim_ordered_reuse_under_version_4, "misquotes"),
    ):
        forged_export, rev = forge_export(toggled_export, mutate_records)
        verdict = verify(forged_export)
        assert (verdict.status, verdict.rev) == ("failed", rev)
        assert expected_problem in verdict.problem


def test_re_resolve_of_rules_version_3_verifies_with_dice_reused_in_order(toggled_export):
    def rewrite_as_version_3(records):
        set_rules_version(records, 3)
        step = list_re_resolved_steps(records)[0]
        del step["replaced_events"]
        first_roll, second_roll = list_wound_rolls(step)
        first_roll["faces"], second_roll["faces"] = second_roll["faces"], first_roll["faces"]
        position = {"rev": step["rev"] + 1, "epoch": step["epoch"], "seq": step["seq"]}
        records[step["rev"] :] = [records[-1] | position]
        return step

    assert verify(forge_export(toggled_export, rewrite_as_version_3)[0]).status == "verified"


async def test_re_resolve_reads_as_one_ruling_that_says_what_changed(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, mode="open", typed_dice=True)
    await match.complete_setup()
    seq = (await match.red.send(Shoot("r4", "b4", situation=Situation("light")), [10, 10])).seq
    await match.blue.dispute(seq, "no crate")
    seq = (await match.gm.re_resolve(seq, Situation("heavy", attack=6), "I measured it")).seq
    figures = match.gm.state.figures
    damage = figures["b4"].profile.health - figures["b4"].health
    review = await match.gm.review(seq)
    assert review.words[0].text.startswith(
        f"The GM re-resolves red's attack: I measured it. {figures['r4'].name} (red) against "
        f"{figures['b4'].name} (blue): the attack now has +6 named modifier; the defence now has "
        f"+4 heavy cover instead of +2 light cover; the result was “miss” "
        f"and is now “{damage} damage"
    )


async def test_re_resolved_throw_lists_attacks_that_no_longer_happen(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, typed_dice=True)
    seq = await play_grenade_attack(match)
    seq = (await match.gm.re_resolve(seq, None, "a gale", throw=-20)).seq
    text = (await match.gm.review(seq)).words[0].text
    assert "the throw now has -20 named modifier; the result was “on the mark” and is now" in text
    assert text.count("the result was “miss” and is now “no attack”") == 2
