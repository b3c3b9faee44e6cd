"""What a preview and the log say about the dice after a rewind is what then happens."""

import pytest

from skirmish_client import verify
from skirmish_protocol.event_log.journal import Rewound, TakebackAsked
from skirmish_protocol.event_log.records import JournalRecord
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.record_descriptions import describe_record
from skirmish_rules.commands import EndActivation, EndMatch, Shoot
from tests.support.match_clients import create_connected_match, import_match, list_rolled_faces
from tests.support.match_records import forge_export, set_rules_version
from tests.support.re_resolves import (
    BURST_SETTINGS,
    HIT,
    MISS,
    add_gunner,
    play_keyed_miss_and_hit,
    re_resolve_last_step,
)

SAME_DICE_PHRASE = "with the same dice for the same actions in the same order"


async def play_shots(match, figure_numbers=(4, 5, 6), dice=()):
    """Play a shot by each of these red figures, and return the faces of their attack rolls."""
    faces = []
    for number in figure_numbers:
        await match.sync_clients()
        await match.red.send(Shoot(f"r{number}", f"b{number}", situation=MISS), dice)
        faces.append(list_rolled_faces((await match.red.steps())[-1].events)[0])
    await match.sync_clients()
    return faces


async def describe_last_entry(match, entry_type):
    note = [note for note in await match.gm.journal() if isinstance(note.entry, entry_type)][-1]
    record = JournalRecord(note.rev, 0, 0, 0, note.by, note.entry)
    return describe_record(record, match.gm.state, Room())[0].text


async def rewind_with_preview(match, seq, fresh_dice=False):
    """Rewind to `seq`, and return the preview's statement and the log's line."""
    await match.sync_clients()
    preview = await match.gm.preview_cut("rewind", seq, fresh_dice)
    await match.gm.rewind(seq, "why", fresh_dice)
    return preview.dice, await describe_last_entry(match, Rewound)


async def test_same_dice_are_promised_only_for_same_order(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    faces = await play_shots(match)
    statement, line = await rewind_with_preview(match, start_seq)
    assert statement.startswith("The same actions in the same order roll the same dice.")
    assert line == f"The GM rewinds, {SAME_DICE_PHRASE}: why"
    assert await play_shots(match) == faces


async def test_rewind_past_no_roll_promises_nothing(open_play_match):
    start_seq = open_play_match.gm.position.seq
    await open_play_match.red.send(EndActivation("r1"))
    assert await rewind_with_preview(open_play_match, start_seq) == (
        "No roll is taken back.",
        "The GM rewinds: why",
    )


async def test_restored_branches_repeat_their_own_dice(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    original_faces = await play_shots(match)
    statement, line = await rewind_with_preview(match, start_seq, fresh_dice=True)
    assert ("nobody has seen" in statement, line) == (True, "The GM rewinds, with fresh dice: why")
    fresh_faces = await play_shots(match)
    assert fresh_faces != original_faces
    for branch_index, expected_faces in enumerate([original_faces, fresh_faces]):
        await match.gm.restore((await match.gm.branches())[branch_index].number, "as it was")
        _, line = await rewind_with_preview(match, start_seq)
        assert SAME_DICE_PHRASE in line
        assert await play_shots(match) == expected_faces
    await match.gm.send(EndMatch("time"))
    record = await match.gm.export()
    assert verify(record).status == "verified"

    for changes in ({"kept": []}, {"dice": "new"}, {"dice": None, "kept": []}):

        def misstate_dice(records, changes=changes):
            set_rules_version(records, 4)
            note = next(record for record in records if record.get("entry", {}).get("kept"))
            note["entry"].update(changes)
            return note

        forged_record, rev = forge_export(record, misstate_dice)
        verdict = verify(forged_record)
        assert (verdict.rev, "misstates" in verdict.problem) == (rev, True)


@pytest.mark.parametrize("cause", ["import", "resumed match"])
async def test_rolls_of_earlier_key_are_not_promised(server, exit_stack, open_play_match, cause):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    faces = await play_shots(match)
    key_change_seq = match.gm.position.seq
    if cause == "import":
        match = await import_match(exit_stack, server.host_link, match)
    else:
        await match.gm.send(EndMatch("time"))
        await match.sync_clients()
        assert not (await match.gm.preview_cut("rewind", key_change_seq)).can_choose_dice
        assert "with fresh dice" in (await rewind_with_preview(match, key_change_seq))[1]
    later_faces = await play_shots(match, [7])
    assert "may not repeat" in (await match.gm.preview_cut("rewind", start_seq)).dice
    assert SAME_DICE_PHRASE in (await rewind_with_preview(match, key_change_seq))[1]
    assert await play_shots(match, [7]) == later_faces

    await match.gm.rewind(key_change_seq, "again")
    await match.sync_clients()
    await match.red.ask_takeback(start_seq, "please")
    await match.sync_clients()
    assert "with new dice: please" in await describe_last_entry(match, TakebackAsked)
    assert "earlier dice key" in (await match.blue.preview_cut("takeback", start_seq)).dice
    await match.blue.answer_takeback(True)
    assert "with new dice: please" in await describe_last_entry(match, Rewound)
    assert await play_shots(match) != faces
    assert verify(await match.gm.export()).problem is None


async def test_import_lapses_takeback_that_promised_same_dice(server, exit_stack, open_play_match):
    start_seq = open_play_match.gm.position.seq
    await play_shots(open_play_match)
    await open_play_match.red.ask_takeback(start_seq, "please")
    assert SAME_DICE_PHRASE in await describe_last_entry(open_play_match, TakebackAsked)
    match = await import_match(exit_stack, server.host_link, open_play_match)
    assert match.gm.room.takeback is None


async def test_typed_dice_are_not_promised(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, mode="open", typed_dice=True)
    await match.complete_setup()
    start_seq = match.gm.position.seq
    await play_shots(match, dice=[5, 15])
    assert await rewind_with_preview(match, start_seq) == (
        "The dice are typed, so they are rolled and typed again.",
        "The GM rewinds, with dice to be typed again: why",
    )


async def test_re_resolved_step_is_promised_only_if_its_dice_are_in_key_order(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, **BURST_SETTINGS)
    await add_gunner(match)
    start_seq = match.gm.position.seq
    await play_keyed_miss_and_hit(match)
    await re_resolve_last_step(match, MISS, MISS)
    assert (await match.gm.preview_cut("rewind", start_seq)).dice.startswith("The same actions")
    await re_resolve_last_step(match, HIT, HIT)
    assert "with dice that may differ" in (await rewind_with_preview(match, start_seq))[1]
    await match.gm.send(EndMatch("time"))
    assert verify(await match.gm.export()).status == "verified"


async def test_bot_rolls_are_not_promised_to_be_typed(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, mode="open", typed_dice=True)
    await match.complete_setup()
    gm, start_seq = match.gm, match.gm.position.seq
    await gm.seat_bot("blue", True, "gone")
    await gm.wait_until(lambda: gm.room.key.fixed)
    await gm.pause("keeps the bot idle")
    assert (await gm.preview_cut("rewind", start_seq)).can_choose_dice
    assert "nobody has seen" in (await gm.preview_cut("rewind", start_seq, fresh_dice=True)).dice
    assert await rewind_with_preview(match, start_seq) == (
        "Typed dice are rolled and typed again. The bot's rolls may repeat.",
        "The GM rewinds, with dice to be typed again, except the bot's: why",
    )
    assert verify(await gm.export()).problem is None
