"""A scenario that checks every path by which a gallery message could reach a player."""

from contextlib import AsyncExitStack

import msgpack

from skirmish_client import verify
from skirmish_rules.commands import EndMatch
from tests.support.raw_client import connect_raw_client

TABLE_TEXT, GALLERY_TEXT, GALLERY_NAME = "good luck", "mind the sniper", "Row B"


async def assert_gallery_is_withheld_until_match_ends(match, player_link):
    """`player_link` is a link to a seat of `match`, on any node."""
    async with AsyncExitStack() as stack:
        raw_players = []
        for include_text in (False, True):
            player = await stack.enter_async_context(connect_raw_client(player_link, False))
            await player.send_message(
                type="Hello", token=player_link.partition("#")[2], words=include_text
            )
            await player.receive_message("Welcome")
            raw_players.append(player)
        await match.spectator.say(GALLERY_TEXT, name=GALLERY_NAME)
        await match.gm.say(GALLERY_TEXT, gallery=True)
        await match.red.say(TABLE_TEXT)
        await match.sync_clients()
        gm_entries = [update.entry for update in await match.gm.journal()][-3:]
        assert [entry.text for entry in gm_entries] == [GALLERY_TEXT, GALLERY_TEXT, TABLE_TEXT]
        assert [update.entry for update in await match.spectator.journal()][-3:] == gm_entries
        private_values = [GALLERY_TEXT, GALLERY_NAME, gm_entries[0].salt, gm_entries[1].salt]

        for player in raw_players:
            updates = []
            while not updates or updates[-1]["rev"] < match.gm.rev:
                updates.append(await player.receive_message("Noted"))
            assert [update["rev"] - match.gm.rev for update in updates[-3:]] == [-2, -1, 0]
            pages = [
                await player.send_request(
                    type="GetUpdates", id="page", after=match.gm.rev - 3, steps=include_steps
                )
                for include_steps in (False, True)
            ]
            for messages in (updates, *pages):
                _assert_only_table_chat(msgpack.packb(messages), private_values)
    running_record = await match.blue.export(with_chat=True)
    _assert_only_table_chat(running_record, private_values)
    assert verify(running_record, verify(await match.gm.export()).head).problem is None

    await match.gm.send(EndMatch("time"))
    await match.sync_clients()
    full_record = await match.blue.export(with_chat=True)
    assert GALLERY_TEXT.encode() in full_record
    for client in match.clients:
        record = await client.export()
        assert not any(value.encode() in record for value in [*private_values, TABLE_TEXT])
        assert verify(record) == verify(full_record)
    assert verify(full_record).status == "verified"


def _assert_only_table_chat(data, private_values):
    assert TABLE_TEXT.encode() in data
    assert not any(value.encode() in data for value in private_values)
