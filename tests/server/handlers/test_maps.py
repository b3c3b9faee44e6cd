"""Map uploads, table changes and table images, through the SDK."""

import asyncio
import json
from base64 import b64decode
from hashlib import sha256

import pytest
from msgspec.structs import replace

from skirmish_client import create_match, host, join, read_crew, verify
from skirmish_protocol.event_log.export import (
    format_head_line,
    format_header_line,
    format_image_line,
    format_record_lines,
    iter_chained_records,
)
from skirmish_protocol.event_log.records import INITIAL_CHAIN_HASH, compute_chain_hash
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_protocol.wire import messages, requests
from skirmish_rules.commands import Deploy, EndMatch, Ready
from skirmish_rules.decide import decide_command
from skirmish_rules.evolve import replay_events
from skirmish_server.app import open_server
from skirmish_server.handlers import maps
from skirmish_server.live import execution
from tests.support.crew_files import CREW_TOML
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_exif_photo,
    make_image,
    make_map_file,
    make_room_grid_map,
    make_table_file,
    make_universal_vtt,
)
from tests.support.match_clients import (
    TEST_LIMITS,
    connect_clients,
    create_connected_match,
    get_refusal_code,
)


async def find_stored_image(server, client):
    return await server.context.store.find_image(client.state.table.picture)


async def test_map_image_is_stored_outside_events(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(make_bulkhead_map())
    )
    table = match.spectator.state.table
    assert (table.name, table.width, table.height) == ("bulkhead", 24_000, 16_000)
    assert sha256(await find_stored_image(server, match.spectator)).hexdigest() == table.picture
    await match.complete_setup()
    await match.play_steps(6)
    await match.assert_states_consistent()
    assert verify(await match.gm.export()).problem is None


async def test_photo_metadata_is_stripped_for_players_and_exports(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(make_exif_photo(), width=24)
    )
    await match.gm.set_table(
        make_map_file(make_universal_vtt(image=make_exif_photo("WEBP"))), "another"
    )
    lines = map(json.loads, (await match.spectator.export()).splitlines())
    exported_images = [b64decode(line["picture"]) for line in lines if "picture" in line]
    assert exported_images
    for image in (*exported_images, (await match.blue.table_plan()).picture):
        assert not any(
            metadata_marker in image for metadata_marker in (b"EXIF", b"XMP ", b"Home Street")
        )


async def test_map_can_be_given_as_path(server, tmp_path):
    (map_path := tmp_path / "old_mill.uvtt").write_text(json.dumps(make_universal_vtt()))
    async with join((await create_match(server.host_link, map=map_path)).gm) as gm:
        assert (gm.state.table.name, gm.state.table.picture) == ("old mill", "")


async def test_table_with_thousands_of_walls_reaches_all_clients(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link)
    await match.gm.set_table(make_map_file(make_room_grid_map()), "a bigger game")
    await match.assert_states_consistent()
    late_spectator = await exit_stack.enter_async_context(join(match.links.spectator))
    assert len(late_spectator.state.table.terrain) > 2000


@pytest.mark.parametrize(
    ("settings", "expected_code"),
    [
        ({"mode": "open"}, "open_play"),
        ({"table": "cold-store"}, "bad_table"),
        ({"seats": 4}, "bad_table"),
    ],
)
async def test_map_incompatible_with_settings_creates_no_match(server, settings, expected_code):
    small_map = make_map_file(make_universal_vtt((10, 10)))
    assert (
        await get_refusal_code(create_match(server.host_link, map=small_map, **settings))
        == expected_code
    )
    assert await server.context.store.list_matches(0, 1) == []


async def test_host_can_preview_map(server):
    async with host(server.host_link) as host_client:
        map_result = await host_client.read_map(make_map_file(make_image(), width=36), seats=3)
        assert await get_refusal_code(host_client.read_map(make_map_file(b""))) == "not_a_map"
    assert (map_result.plan.height, len(map_result.survey.zones), map_result.survey.faults) == (
        24,
        3,
        (),
    )


async def test_create_match_retry_without_upload_returns_same_match(server):
    async with host(server.host_link) as host_client:
        connection, map_file = host_client._connection, make_map_file(make_bulkhead_map())
        await connection.send_request(requests.Upload("part", 0, map_file.data), messages.Uploaded)
        request = requests.CreateMatch("once", map=requests.MapUpload.from_file(map_file))
        assert await connection.send_request(
            request, messages.Links
        ) == await connection.send_request(request, messages.Links)


async def test_table_change_resets_deployment(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link, table="brood-pit")
    await match.red.send(Deploy())
    original_position, original_state = await match.red.send(Ready()), match.red.state
    await match.gm.set_table(make_map_file(make_bulkhead_map()), "a new map")
    await match.assert_states_consistent()
    state = match.red.state
    assert (state.table.name, list(state.features), state.mission) == ("bulkhead", ["door 1"], None)
    assert {(figure.seat, figure.at) for figure in state.figures.values()} == {
        ("red", None),
        ("blue", None),
    }
    assert not state.crews["red"].ready
    assert (await match.spectator.table_plan()).picture == await find_stored_image(
        server, match.spectator
    )
    assert verify(await match.gm.export()).status == "verified"
    await match.gm.rewind(original_position.seq, "the old one was better")
    assert match.gm.state == original_state


async def test_table_change_places_creatures(connected_match):
    table_file = make_table_file(creatures=[{"kind": "spitter", "at": [15, 12]}])
    await connected_match.gm.set_table(make_map_file(table_file), "a lair")
    assert connected_match.gm.state.figures["c1"].at is not None
    await connected_match.complete_setup()
    await connected_match.assert_states_consistent()
    assert verify(await connected_match.gm.export()).problem is None


async def test_table_change_requires_gm_and_setup_phase(connected_match, open_play_match):
    map_file = make_map_file(make_table_file())
    request = requests.SetTable("id", requests.MapUpload.from_file(map_file), "mine")
    assert (
        await get_refusal_code(connected_match.red._connection.send_request(request, messages.Done))
        == "forbidden"
    )
    assert await get_refusal_code(connected_match.gm.set_table(map_file, " ")) == "reason_needed"
    assert (
        await get_refusal_code(
            connected_match.gm.set_table(make_map_file(make_table_file(zones=[])), "why")
        )
        == "bad_table"
    )
    assert await get_refusal_code(open_play_match.gm.set_table(map_file, "why")) == "open_play"
    await connected_match.complete_setup()
    assert (
        await get_refusal_code(connected_match.gm.set_table(map_file, "too late"))
        == "already_started"
    )


async def test_ready_bot_redeploys_after_table_change(server, exit_stack):
    links = await create_match(server.host_link, bots=["blue"])
    gm = await exit_stack.enter_async_context(join(links.gm))
    await gm.wait_until(lambda: gm.state.crews["blue"].ready)
    await gm.set_table(make_map_file(make_bulkhead_map()), "a new map")
    await asyncio.wait_for(gm.wait_until(lambda: gm.state.crews["blue"].ready), 60)
    assert all(
        gm.state.crews["blue"].zone.contains_base(figure.at)
        for figure in gm.state.list_crew_figures("blue")
    )


async def test_shared_image_is_deleted_with_last_match(server, exit_stack):
    match = await create_connected_match(exit_stack, server.host_link)
    await match.gm.set_table(make_map_file(make_bulkhead_map()), "a new map")
    initial_state = match.gm.state
    await match.complete_setup()
    fork_links = await match.gm.fork(match.gm.position.seq)
    async with host(server.host_link) as host_client:
        response = await host_client._connection.send_request(
            requests.CreateMatch("again", table_from=match.links.match), messages.Links
        )
        listing = next(
            listing for listing in await host_client.matches() if listing.match == response.match
        )
        rematch = await connect_clients(exit_stack, host_client.links(listing))
        assert rematch.gm.state == replace(initial_state, options=rematch.gm.state.options)
        for match_id in (match.links.match, response.match, fork_links.match):
            assert await server.context.store.find_image(initial_state.table.picture)
            await host_client.delete(match_id)
    assert await server.context.store.find_image(initial_state.table.picture) is None


async def create_match_with_two_images(server, exit_stack):
    """Return a finished match and its two image hashes. Only a branch uses the second."""
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(make_bulkhead_map())
    )
    opening_position, first_image_hash = match.gm.position, match.gm.state.table.picture
    await match.gm.set_table(make_map_file(make_image(size=(80, 80)), width=30), "a photo")
    second_image_hash = match.gm.state.table.picture
    await match.gm.rewind(opening_position.seq, "the first was better")
    await match.complete_setup()
    await match.gm.send(EndMatch("time"))
    return match, [first_image_hash, second_image_hash]


async def test_exported_images_are_imported_on_another_server(server, exit_stack, tmp_path):
    match, image_hashes = await create_match_with_two_images(server, exit_stack)
    record = await match.gm.export()
    assert record.startswith(b'{"skirmish_record":2}')
    assert verify(record).status == "verified"
    assert Timeline.from_export(record).state == match.gm.state
    async with (
        open_server(tmp_path / "other.db", limits=TEST_LIMITS) as other_server,
        host(other_server.host_link) as other_host_client,
    ):
        async with join((await other_host_client.import_record(record)).gm) as gm:
            assert await gm.export() == record
        for image_hash in image_hashes:
            assert (
                sha256(await other_server.context.store.find_image(image_hash)).hexdigest()
                == image_hash
            )


async def test_paged_export_verifies_despite_concurrent_writes(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(make_bulkhead_map())
    )
    text, after_rev = "", 0
    while after_rev is not None:
        export_page = await match.spectator._connection.send_request(
            requests.Export(f"part {after_rev}", after_rev), messages.Exported
        )
        text, after_rev = text + export_page.text, export_page.next
        await match.red.say("meanwhile")
    assert verify(text.encode()).problem is None


async def test_record_with_missing_or_altered_image_fails_verification(server, exit_stack):
    match, _ = await create_match_with_two_images(server, exit_stack)
    *records, last_image_line, head_line = (await match.gm.export()).splitlines(keepends=True)
    assert "is missing" in verify(b"".join([*records, head_line])).problem
    altered_line = last_image_line.replace(b"UklG", b"UklH", 1)
    assert "has been altered" in verify(b"".join([*records, altered_line, head_line])).problem


async def test_import_refuses_non_image_data(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(make_bulkhead_map())
    )
    html = b"<script>alert(1)</script>"
    opening_body = next(iter_chained_records(await match.gm.export())).body
    body = opening_body.replace(match.gm.state.table.picture, sha256(html).hexdigest())
    head_hash = compute_chain_hash(INITIAL_CHAIN_HASH, body)
    forged_export = (
        format_header_line(True)
        + format_record_lines([body], [head_hash])
        + format_image_line(html)
        + format_head_line(head_hash)
    )
    assert verify(forged_export.encode()).problem is None
    async with host(server.host_link) as host_client:
        assert (
            await get_refusal_code(host_client.import_record(forged_export.encode()))
            == "not_a_picture"
        )


async def test_match_image_count_is_limited(connected_match, monkeypatch):
    monkeypatch.setattr(maps, "MAX_IMAGES", 1)
    for map_content in (make_bulkhead_map(), make_table_file(), make_bulkhead_map()):
        await connected_match.gm.set_table(make_map_file(map_content), "again")
    second_image_map = make_map_file(make_image(size=(80, 80)), width=30)
    assert (
        await get_refusal_code(connected_match.gm.set_table(second_image_map, "another"))
        == "too_big"
    )


async def test_log_pages_are_limited_by_byte_size(tmp_path, exit_stack):
    limits = replace(TEST_LIMITS, page_bytes=4096)
    server = await exit_stack.enter_async_context(open_server(tmp_path / "small.db", limits=limits))
    match = await create_connected_match(exit_stack, server.host_link)
    for _ in range(3):
        await match.gm.set_table(make_map_file(make_room_grid_map(6)), "again")
    send_request = match.spectator._connection.send_request
    for request in (requests.GetHistory("steps", 0), requests.GetUpdates("updates", 0, steps=True)):
        page = await send_request(request, messages.Page)
        assert (len(page.updates), page.more) == (1, True)
    export_page = await send_request(requests.Export("export", 0), messages.Exported)
    assert (export_page.text.count('{"record":'), bool(export_page.next)) == (1, True)
    assert replay_events(await match.gm.history()) == match.gm.state
    assert verify(await match.gm.export()).status == "verified"


@pytest.mark.parametrize(
    ("map_content", "is_on_event_loop"),
    [(make_bulkhead_map(), True), (make_room_grid_map(10), False)],
)
async def test_only_large_table_commands_run_in_worker_process(
    server, exit_stack, monkeypatch, map_content, is_on_event_loop
):
    match = await create_connected_match(
        exit_stack, server.host_link, map=make_map_file(map_content)
    )
    inline_calls = []

    def decide_and_record_call(*arguments):
        inline_calls.append(arguments)
        return decide_command(*arguments)

    monkeypatch.setattr(execution, "decide_command", decide_and_record_call)
    await match.red.send(Deploy())
    assert bool(inline_calls) == is_on_event_loop


@pytest.mark.parametrize("is_forked", [False, True])
async def test_rematch_keeps_crews(server, exit_stack, is_forked):
    match = await create_connected_match(exit_stack, server.host_link)
    await match.red.bring_crew(read_crew(CREW_TOML).crew)
    await match.gm.wait_for(await match.blue.choose_crew("lancers"))
    mustered_figures = match.gm.state.figures
    await match.complete_setup()
    await match.play_steps(4)
    source_links = await match.gm.fork(match.gm.position.seq) if is_forked else match.links
    async with host(server.host_link) as host_client:
        send_request = host_client._connection.send_request
        response = await send_request(
            requests.CreateMatch("again", crews_from=source_links.match), messages.Links
        )
        listing = next(
            listing for listing in await host_client.matches() if listing.match == response.match
        )
        assert (
            await connect_clients(exit_stack, host_client.links(listing))
        ).gm.state.figures == mustered_figures
        missing_source_request = send_request(
            requests.CreateMatch("gone", crews_from="nowhere"), messages.Links
        )
        assert await get_refusal_code(missing_source_request) == "no_such_match"
