"""Tests that a bot's takeover and a no-show are marked wherever a result is shown."""

import asyncio

import pytest

from skirmish_client import host, join
from skirmish_rules.commands import EndMatch, Ready
from tests.support.match_clients import create_connected_match
from tests.support.server_process import run_cli
from tests.support.webhook_receiver import run_webhook_receiver

GM_NOTE = "The GM has ended the match."


async def end_after_takeover(match):
    await match.complete_setup()
    await match.gm.seat_bot("blue", True, "gone")
    await match.gm.send(EndMatch("time", "blue"))
    # Neither change of seat may alter who is credited with the finished match.
    await match.gm.seat_bot("blue", False, "back")
    await match.gm.seat_bot("red", True, "gone")


async def end_after_return(match):
    await match.complete_setup()
    await match.gm.seat_bot("blue", True, "gone")
    await match.gm.seat_bot("blue", False, "back")
    await match.gm.send(EndMatch("time", "blue"))


async def end_after_no_show(match):
    await match.red.send(Ready())
    await match.gm.send(EndMatch("no-show", "red"))


@pytest.mark.parametrize(
    ("end_match", "headline", "note"),
    [
        (end_after_takeover, "Blue (bot) wins.", "The bot finished the match for Blue (Bob)."),
        (
            end_after_return,
            "Blue (Bob) wins.",
            "The bot stood in for Blue (Bob) for part of the match.",
        ),
        (end_after_no_show, "Red wins.", "It was not played: Blue did not get ready."),
    ],
)
async def test_note_is_in_every_result(server, exit_stack, tmp_path, end_match, headline, note):
    async with run_webhook_receiver() as receiver:
        match = await create_connected_match(
            exit_stack, server.host_link, mode="open", webhook=receiver.url
        )
        await match.blue.take_name("Bob")
        await end_match(match)
        while not (text := await receiver.receive_text()).startswith("The match is over"):
            pass
        assert note in text
    report = await match.gm.report()
    assert report.notes == [GM_NOTE, note]
    assert report.headline.startswith(headline)

    record_path = tmp_path / "record"
    record_path.write_bytes(await match.gm.export())
    async with host(server.host_link) as host_client:
        imported_links = await host_client.import_record(record_path.read_bytes())
        listings = await host_client.matches()
    assert [listing.summary.notes for listing in listings] == [(GM_NOTE, note)] * 2
    async with join(imported_links.spectator) as spectator:
        assert await spectator.report() == report
    for arguments in (
        ("report", imported_links.spectator),
        ("log", imported_links.spectator),
        ("replay", record_path),
        ("matches", server.host_link),
    ):
        cli_result = await asyncio.to_thread(run_cli, *arguments)
        assert note in " ".join(cli_result.stdout.split()), arguments


async def test_bot_seated_at_creation_is_not_a_takeover(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, mode="open", bots=["blue"])
    await match.gm.send(EndMatch("time"))
    assert not any("bot" in note for note in (await match.gm.report()).notes)


async def test_ending_keeps_its_players_after_cut_and_restore(open_play_match, exit_stack):
    gm = open_play_match.gm
    reader = await exit_stack.enter_async_context(join(open_play_match.links.spectator, words=True))
    start_seq = gm.position.seq
    await gm.send(EndMatch("time", "blue"))
    await gm.pause("keeps the bot idle")
    ending_lines, report = (await reader.steps())[-1].words, await gm.report()
    await gm.rewind(start_seq, "too soon")
    await gm.seat_bot("blue", True, "gone")
    [branch] = await gm.branches()
    assert (await reader.branch(branch.number))[-1].words == ending_lines
    await gm.restore(branch.number, "as played")
    assert (await reader.steps())[-1].words == ending_lines
    assert await gm.report() == report
