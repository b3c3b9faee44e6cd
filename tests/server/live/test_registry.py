"""Creating, listing, joining, unloading and deleting matches."""

import asyncio
from contextlib import AsyncExitStack

from msgspec.structs import replace

from skirmish_client import create_match, host, join
from skirmish_rules.commands import Concede, Deploy, Ready
from skirmish_server.app import open_server
from tests.support.match_clients import (
    TEST_LIMITS,
    create_connected_match,
    get_refusal_code,
    wait_until,
)
from tests.support.raw_client import connect_raw_client


async def test_host_lists_matches_with_links_and_summaries(server, connected_match):
    later_links = [await create_match(server.host_link, "lethality", seats=3) for _ in range(4)]
    await connected_match.red.take_name("Red Leader")
    await connected_match.blue.send(Concede())
    async with host(server.host_link) as host_client:
        listings = await host_client.matches()
        assert [host_client.links(listing) for listing in listings] == [
            *reversed(later_links),
            connected_match.links,
        ]
    assert (listings[0].settings.system, len(listings[0].summary.crews)) == ("lethality", 3)
    summary = listings[-1].summary
    assert (summary.names, summary.result.winner) == ({"red": "Red Leader"}, "red")


async def test_retried_creation_creates_one_match(server):
    async with connect_raw_client(server.host_link) as host_client:
        first_response = await host_client.send_request(type="CreateMatch", id="once")
        assert await host_client.send_request(type="CreateMatch", id="once") == first_response
        assert len((await host_client.send_request(type="ListMatches", id="list"))["matches"]) == 1


async def test_invalid_settings_get_specific_refusal_codes(server):
    link = server.host_link
    assert await get_refusal_code(create_match(link, "gurps")) == "no_such_system"
    assert await get_refusal_code(create_match(link, crews=["wardens", "x"])) == "no_such_crew"
    assert await get_refusal_code(create_match(link, table="moon")) == "no_such_table"
    assert await get_refusal_code(create_match(link, seats=5)) == "bad_seats"
    assert await get_refusal_code(create_match(link, bots=["green"])) == "no_such_seat"


async def test_deleted_match_refuses_connected_clients(server, connected_match):
    async with host(server.host_link) as host_client:
        await host_client.delete(connected_match.links.match)
        assert await host_client.matches() == []
    assert await get_refusal_code(connected_match.red.send(Deploy())) == "no_such_match"


async def test_concurrent_joins_load_one_match_and_count_all_clients(server, exit_stack):
    links = await create_match(server.host_link)
    join_contexts = [join(link) for link in (*links.players * 3, *[links.spectator] * 4)]
    clients = await asyncio.gather(*map(exit_stack.enter_async_context, join_contexts))
    position = await clients[0].send(Deploy())
    for client in clients:
        await client.wait_for(position)
        await client.wait_until(
            lambda client=client: client.present == {"red": 3, "blue": 3, "spectator": 4}
        )
        assert sorted(client.room.key.contributions) == ["blue", "red"]


async def test_seat_stays_usable_after_second_connection_closes(connected_match):
    async with join(connected_match.links.players[0]) as second_client:
        await second_client.send(Deploy())
    await connected_match.red.send(Ready())
    assert connected_match.red.state.crews["red"].ready


async def test_idle_match_unloads_and_reloads_on_join(db):
    limits = replace(TEST_LIMITS, idle_seconds=0, heartbeat_seconds=0.02)
    async with open_server(db, limits=limits) as server:
        async with AsyncExitStack() as stack:
            match = await create_connected_match(stack, server.host_link)
            await match.play_steps(6)
            async with connect_raw_client(match.links.gm) as gm:
                assert (await gm.receive_message("Heartbeat"))["rev"] == match.gm.rev
            assert list(server.registry.loaded_matches) == [match.links.match]
        await wait_until(lambda: not server.registry.loaded_matches)
        async with join(match.links.spectator) as spectator:
            assert spectator.state == match.spectator.state


async def test_player_can_choose_crew_only_during_setup(connected_match):
    await connected_match.red.send(Deploy())
    await connected_match.red.choose_crew("lancers")
    assert (
        connected_match.red.state.crews["red"].name
        == (await connected_match.red.catalogue()).crews["lancers"].name
    )
    await connected_match.complete_setup()
    assert await get_refusal_code(connected_match.red.choose_crew("wardens")) == "already_started"
    await connected_match.assert_states_consistent()


async def test_chat_is_stored_with_gallery_flag(connected_match):
    await connected_match.red.take_name("Red Leader")
    await connected_match.red.say("good luck", gallery=True)
    await connected_match.spectator.say("come on blue", name="Row B")
    await connected_match.gm.set_gallery(False)
    assert await get_refusal_code(connected_match.spectator.say("boo")) == "gallery_closed"
    assert await get_refusal_code(connected_match.red.say("  ")) == "empty"
    chat_entries = [
        record.entry
        for record in await connected_match.gm.journal()
        if hasattr(record.entry, "text")
    ]
    assert [(entry.name, entry.text, entry.gallery) for entry in chat_entries] == [
        ("Red Leader", "good luck", False),
        ("Row B", "come on blue", True),
    ]


async def test_house_rules_apply_to_every_crew_and_persist_in_fork(server, exit_stack):
    house_rules = "[lethality]\npenalty_cap = 1\n[weapons.carbine]\nlethality = 11"
    match = await create_connected_match(
        exit_stack, server.host_link, mode="open", house_rules=house_rules
    )
    await match.red.choose_crew("lancers")
    await match.complete_setup()
    position = await match.gm.add_figure("blue", "Sniper", "late")
    weapons = [
        weapon for figure in match.gm.state.figures.values() for weapon in figure.profile.weapons
    ]
    assert {weapon.lethality for weapon in weapons if weapon.name == "carbine"} == {11}
    async with join((await match.gm.fork(position.seq, "lethality")).gm) as fork_gm:
        assert (fork_gm.state.options.system.penalty_cap, fork_gm.state.options.house.text) == (
            1,
            house_rules,
        )
    assert (
        await get_refusal_code(create_match(server.host_link, house_rules="x = 1"))
        == "bad_house_rules"
    )


async def test_random_table_repeats_only_with_seed(server, exit_stack):
    table_names = "random", "random", "random-7", "random-7"
    tables = [
        (
            await create_connected_match(exit_stack, server.host_link, table=table_name)
        ).gm.state.table
        for table_name in table_names
    ]
    assert tables[0] != tables[1]
    assert tables[2] == tables[3]


async def test_lab_is_available_to_host_and_spectator(server, connected_match):
    for link in (server.host_link, connected_match.links.spectator):
        async with connect_raw_client(link) as client:
            response = await client.send_request(type="GetLab", id="1", fighters={"health": 5})
            assert len(response["comparison"]["systems"]) == 7
