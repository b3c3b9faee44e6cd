"""A full match can be ended, rewound and have its links replaced, a bounded number of times."""

from contextlib import AsyncExitStack

import pytest
from msgspec.structs import replace

from skirmish_client import Refused, host, join, verify
from skirmish_rules.commands import Concede, EndActivation, EndMatch, Shoot, Situation
from skirmish_server.app import open_server
from skirmish_server.live import capacity
from tests.support.map_fixtures import make_map_file, make_room_grid_map
from tests.support.match_clients import TEST_LIMITS, create_connected_match, get_refusal_code
from tests.support.server_inspection import execute_sqlite

MAX_EVENT_COUNT = 40
MAX_RECORD_BYTES = 200_000


@pytest.fixture
async def match(db):
    limits = replace(TEST_LIMITS, match_events=MAX_EVENT_COUNT)
    async with open_server(db, limits=limits) as server, AsyncExitStack() as stack:
        match = await create_connected_match(stack, server.host_link, mode="open")
        await match.complete_setup()
        yield match


async def repeat_until_full(send_request):
    """Await `send_request` until it is refused as `match_full`, and return the accepted count."""
    for accepted_count in range(2 * MAX_EVENT_COUNT):
        try:
            await send_request()
        except Refused as refusal:
            assert refusal.code == "match_full"  # noqa: PT017
            return accepted_count
    raise AssertionError("The match accepted every request.")


async def fill_events(match):
    await match.red.send(Shoot("r4", "b4"))
    await repeat_until_full(lambda: match.red.send(EndActivation("r1")))


async def fill_records(match):
    await match.red.send(Shoot("r4", "b4"))
    await repeat_until_full(lambda: match.gm.set_gallery(True))


@pytest.mark.parametrize("fill_match", [fill_events, fill_records])
async def test_full_match_can_be_ended_rewound_and_verified(match, fill_match):
    await fill_match(match)
    await match.sync_clients()
    await match.gm.replace_link("spectator", "leaked")
    assert await get_refusal_code(join(match.links.spectator).__aenter__()) == "bad_token"
    full_seq = match.gm.position.seq
    await match.gm.send(EndMatch("full"))
    assert verify(await match.gm.export()).status == "verified"
    await match.gm.rewind(full_seq, "blue concedes instead")
    await match.blue.wait_until(
        lambda: match.blue.room.key.number == len(match.blue.room.key.contributions) == 2
    )
    assert await get_refusal_code(match.blue.send(Shoot("b5", "r5"))) == "match_full"
    await match.blue.send(Concede())
    verdict = verify(await match.gm.export())
    assert (verdict.status, verdict.warnings) == ("verified", [])


async def test_full_match_cannot_grow_without_bound(match, monkeypatch):
    async def end_and_rewind():
        await match.gm.send(EndMatch("full"))
        await match.gm.rewind(full_seq, "again")

    monkeypatch.setattr(capacity, "MAX_DICE_KEYS_WHEN_FULL", 3)
    monkeypatch.setattr(capacity, "MAX_LINK_REPLACEMENTS_WHEN_FULL", 3)
    await fill_records(match)
    full_seq = match.gm.position.seq
    assert await get_refusal_code(match.gm.re_resolve(full_seq, Situation(attack=1), "x")) == (
        "match_full"
    )
    assert await repeat_until_full(end_and_rewind) == 2
    assert await get_refusal_code(match.gm.restore((await match.gm.branches())[0].number, "x")) == (
        "match_full"
    )
    assert await repeat_until_full(lambda: match.gm.replace_link("spectator", "x")) == 3
    assert verify(await match.gm.export()).status == "verified"


async def test_roll_that_crosses_limit_is_accepted(match):
    while match.red.position.seq < MAX_EVENT_COUNT - 1:
        await match.red.send(EndActivation("r1"))
    assert (await match.red.send(Shoot("r4", "b4"))).seq > MAX_EVENT_COUNT
    assert await get_refusal_code(match.red.send(Shoot("r5", "b5"))) == "match_full"


@pytest.mark.parametrize("is_size_stored", [True, False], ids=["current", "released"])
async def test_export_stays_within_size_limit(
    server, connected_match, db, monkeypatch, is_size_stored
):
    async def save_table():
        if not is_size_stored:
            execute_sqlite(
                db, "update matches set summary = json_remove(summary, '$.export_checkpoint')"
            )
        server.registry.loaded_matches[gm_match_id].mark_unloaded()
        await gm.set_table(make_map_file(make_room_grid_map(6)), "again")

    monkeypatch.setattr(capacity, "MAX_RECORD_BYTES", MAX_RECORD_BYTES)
    gm, gm_match_id = connected_match.gm, connected_match.links.match
    assert await repeat_until_full(save_table) > 1
    await connected_match.complete_setup()
    await repeat_until_full(lambda: gm.say("🎲" * 500))
    await repeat_until_full(lambda: gm.pause("🎲" * 500))
    await gm.send(EndMatch("full"))
    record = await gm.export(with_chat=True)
    assert MAX_RECORD_BYTES * capacity.PLAY_SIZE_FRACTION < len(record) <= MAX_RECORD_BYTES
    assert execute_sqlite(db, "select summary ->> '$.export_checkpoint[1]' from matches") == [
        (len(record) - capacity.HEADER_AND_HEAD_BYTES,)
    ]
    assert verify(record).status == "verified"
    async with host(server.host_link) as host_client:
        await host_client.import_record(record)


async def test_imported_record_cannot_outgrow_size_limit(server, open_play_match, monkeypatch):
    record = await open_play_match.gm.export()
    async with host(server.host_link) as host_client:
        async with join((await host_client.import_record(record)).gm) as gm:
            monkeypatch.setattr(capacity, "MAX_RECORD_BYTES", len(await gm.export()))
            assert await get_refusal_code(gm.send(EndMatch("full"))) == "match_full"
        monkeypatch.setattr(capacity, "MAX_RECORD_BYTES", len(record))
        assert await get_refusal_code(host_client.import_record(record)) == "too_big"
