"""Enforcement of the server's `Limits`, which docs/hosts/hosting.md lists."""

import asyncio
import gc
import re
import tracemalloc
from contextlib import AsyncExitStack, asynccontextmanager

import msgpack
import pytest
from msgspec import to_builtins
from msgspec.structs import replace
from websockets import ConnectionClosed

from skirmish_client import create_match, host, join
from skirmish_rules.commands import Deploy, EndActivation
from skirmish_rules.refusal import RefusalError
from skirmish_server.app import open_server
from skirmish_server.handlers import history
from skirmish_server.history.replay import load_live_steps
from skirmish_server.limits import Limits
from skirmish_server.rate_limit import RateLimiter
from tests.support.match_clients import (
    TEST_LIMITS,
    create_connected_match,
    get_refusal_code,
    wait_until,
)
from tests.support.paths import PROJECT_ROOT
from tests.support.raw_client import connect_raw_client

END_ACTIVATION_REQUEST = {
    "type": "Act",
    "epoch": 0,
    "command": {"type": "EndActivation", "figure": "r1"},
}
HIGH_REQUEST_RATE = 10_000


@pytest.fixture
def server_factory(db):
    """A context manager that takes limit overrides and yields `(server, match)`."""

    @asynccontextmanager
    async def open_limited_server(**limits):
        async with (
            open_server(db, limits=replace(TEST_LIMITS, **limits)) as server,
            AsyncExitStack() as stack,
        ):
            match = await create_connected_match(stack, server.host_link, mode="open")
            await match.complete_setup()
            yield server, match

    return open_limited_server


def make_forwarded_for_options(address):
    return {"additional_headers": {"X-Forwarded-For": address}}


def test_rate_limiter_caps_burst_and_refills_at_rate(monkeypatch):
    clock_seconds = [100.0]
    monkeypatch.setattr("skirmish_server.rate_limit.monotonic", lambda: clock_seconds[0])
    rate_limiter = RateLimiter(rate=4, burst_seconds=1)
    assert [rate_limiter.consume_tokens() or rate_limiter.get_delay() for _ in range(6)] == [
        0,
        0,
        0,
        0,
        0.25,
        0.5,
    ]
    clock_seconds[0] += 3600
    assert [rate_limiter.consume_tokens() or rate_limiter.get_delay() for _ in range(5)] == [
        0,
        0,
        0,
        0,
        0.25,
    ]


async def test_request_flood_gets_ordered_responses_and_applies_only_accepted_requests(
    server_factory,
):
    async with (
        server_factory(requests_per_second=50) as (_, match),
        connect_raw_client(match.links.players[0]) as red,
    ):
        start_seq = match.gm.position.seq
        for index in range(300):
            await red.send_message(**END_ACTIVATION_REQUEST, id=str(index))
        responses = [await red.receive_message("Done", "Refused") for _ in range(300)]
        assert [response["id"] for response in responses] == [str(index) for index in range(300)]
        assert {response.get("code") for response in responses} == {None, "too_fast"}
        accepted_count = sum(response["type"] == "Done" for response in responses)
        assert await match.blue.send(EndActivation("b1")) == (0, start_seq + accepted_count + 1)


async def test_rate_limited_retry_gets_original_response(server_factory):
    async with (
        server_factory(requests_per_second=20) as (_, match),
        connect_raw_client(match.links.players[0]) as red,
    ):
        first_response = await red.send_request(**END_ACTIVATION_REQUEST, id="once")
        for _ in range(100):
            await red.send_message(**END_ACTIVATION_REQUEST, id="once")
        assert [await red.receive_message("Done", "Refused") for _ in range(100)] == [
            first_response
        ] * 100


async def test_sequential_client_is_throttled_without_refusal(server_factory):
    async with server_factory(requests_per_second=40) as (_, match):
        start_seq = match.red.position.seq
        for _ in range(60):
            await match.red.send(EndActivation("r1"))
        assert match.red.position.seq == start_seq + 60


async def test_server_pauses_reading_from_client_that_does_not_read(server_factory):
    async with (
        server_factory(receive_buffer_bytes=2000) as (server, match),
        connect_raw_client(match.links.spectator, max_queue=1, close_timeout=0) as stalled_client,
    ):
        websocket = server.registry.loaded_matches[match.links.match].broadcaster.websockets[-1]
        while websocket._transport.is_reading() or not websocket.has_backpressure:
            await stalled_client.send_message(type="GetCatalogue", id="again")
            await asyncio.sleep(0)
        await match.red.send(EndActivation("r1"))
        assert not websocket.is_closed
        assert websocket._transport.get_write_buffer_size() < TEST_LIMITS.send_buffer_bytes // 4


async def test_chat_rate_limit_is_shared_across_connections_of_link(server_factory):
    async with server_factory(requests_per_second=HIGH_REQUEST_RATE, chat_per_minute=4) as (
        _,
        match,
    ):
        for _ in range(3):
            await match.spectator.say("boo")
        async with join(match.links.spectator) as second_spectator:
            assert await get_refusal_code(second_spectator.say("boo")) == "too_fast"
        await match.red.say("quiet, please")


async def test_work_limit_applies_per_connection_to_queries_but_not_commands(
    server_factory, monkeypatch
):
    monkeypatch.setattr("skirmish_client.connection.QUERY_RETRY_DELAYS_SECONDS", (0, 0))
    async with server_factory(
        requests_per_second=HIGH_REQUEST_RATE, query_seconds_per_minute=1e-6
    ) as (_, match):
        await match.red.report()
        for query in (match.red.history(), match.red.export(), match.red.what_if("lethality")):
            assert await get_refusal_code(query) == "too_fast"
        await match.red.send(EndActivation("r1"))
        assert await match.blue.legal_actions()


async def test_spectator_queries_are_serialized_without_blocking_players(
    server_factory, monkeypatch
):
    started_calls, release_event = [], asyncio.Event()

    async def block_first_call(*arguments):
        started_calls.append(arguments)
        if len(started_calls) == 1:
            await release_event.wait()
        return await load_live_steps(*arguments)

    async with server_factory() as (_, match), join(match.links.spectator) as second_spectator:
        monkeypatch.setattr(history, "load_live_steps", block_first_call)
        spectator_queries = asyncio.gather(match.spectator.history(), second_spectator.history())
        while not started_calls:
            await match.gm.catalogue()
        assert await match.red.history()
        assert len(started_calls) == 2
        release_event.set()
        first_history, second_history = await spectator_queries
        assert first_history == second_history


async def test_slow_query_times_out(server_factory, monkeypatch):
    async with server_factory(query_timeout_seconds=0.5) as (_, match):
        with monkeypatch.context() as patch:
            patch.setattr(history, "load_live_steps", lambda *_: asyncio.Event().wait())
            assert await get_refusal_code(match.spectator.history()) == "busy"
        await match.spectator.say("still here")


async def test_full_server_refuses_connections_until_one_closes(server_factory):
    async with server_factory() as (server, match):
        server.context.limits = replace(TEST_LIMITS, connections=5)
        await wait_until(lambda: len(server.gateway.connections) <= 4)
        async with connect_raw_client(match.links.spectator) as fifth_client:
            assert fifth_client.welcome["type"] == "Welcome"
            assert await get_refusal_code(join(match.links.spectator).__aenter__()) == "server_full"
        await wait_until(lambda: len(server.gateway.connections) <= 4)
        async with join(match.links.spectator) as spectator:
            assert spectator.state == match.gm.state


async def test_connections_are_limited_per_address(server_factory):
    async with server_factory(connections_per_address=2) as (_, match), AsyncExitStack() as stack:

        async def connect_from_address(address):
            client = connect_raw_client(
                match.links.spectator, **make_forwarded_for_options(address)
            )
            welcome = (await stack.enter_async_context(client)).welcome
            return welcome.get("code", welcome["type"])

        # A spoofed hop precedes the one that the proxy appends. All three are in one /64.
        same_prefix_addresses = "2001:db8::1", "2001:db8::2", "203.0.113.9, 2001:db8::3"
        assert [await connect_from_address(address) for address in same_prefix_addresses] == [
            "Welcome",
            "Welcome",
            "server_full",
        ]
        assert await connect_from_address("2001:db8:0:1::1") == "Welcome"


async def test_incomplete_http_request_times_out(db):
    async with open_server(db, limits=replace(TEST_LIMITS, hello_seconds=0.1)) as server:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        writer.write(b"GET / HTTP/1.1\r\n")
        assert await reader.read() == b""
        writer.close()
        assert not server.gateway.connections


async def test_idle_timeout_drops_only_connections_that_ignore_pings(server_factory):
    async with (
        server_factory() as (server, match),
        connect_raw_client(match.links.gm, close_timeout=0) as half_open_client,
    ):
        half_open_client.socket.transport.pause_reading()
        broadcaster = server.registry.loaded_matches[match.links.match].broadcaster
        healthy_websockets = broadcaster.websockets[:4]
        while broadcaster.get_presence()["gm"] == 2:
            for websocket in broadcaster.websockets:
                websocket.check_idle_timeout(TEST_LIMITS.connection_idle_seconds / 4)
            await wait_until(
                lambda: all(
                    websocket.idle_seconds <= TEST_LIMITS.connection_idle_seconds / 2
                    for websocket in healthy_websockets
                )
            )
            await asyncio.sleep(0)
        assert broadcaster.websockets == healthy_websockets


async def test_fragmented_message_is_reassembled_under_one_size_limit(connected_match):
    async with connect_raw_client(connected_match.links.gm) as gm:
        frame = msgpack.packb({"type": "GetLinks", "id": "parts"})
        await gm.socket.send([frame[:3], frame[3:9], frame[9:]])
        assert (await gm.receive_message("Links"))["id"] == "parts"
        with pytest.raises(ConnectionClosed, match="1009"):  # noqa: PT012
            await gm.socket.send([bytes(TEST_LIMITS.frame_bytes // 2)] * 3)
            await gm.receive_message("Links")


async def test_uploads_share_quota_that_is_released_on_disconnect(server_factory):
    upload_request = {"type": "Upload", "id": "u", "offset": 0, "data": bytes(600)}
    async with (
        server_factory(all_uploads_bytes=1000) as (server, match),
        connect_raw_client(server.host_link) as second_client,
    ):
        async with connect_raw_client(match.links.gm) as first_client:
            assert (await first_client.send_request(**upload_request))["type"] == "Uploaded"
            assert (await second_client.send_request(**upload_request))["code"] == "busy"
        await match.gm.wait_until(lambda: match.gm.present["gm"] == 1)
        while (response := await second_client.send_request(**upload_request))[
            "type"
        ] != "Uploaded":
            assert response["code"] == "busy"


@pytest.mark.parametrize("timeout_seconds", [60, 0.001], ids=["refused", "timed out"])
@pytest.mark.parametrize("request_type", ["ReadCrew", "ReadMap", "ImportMatch", "VerifyRecord"])
async def test_rejected_upload_is_freed_without_garbage_collection(
    db, request_type, timeout_seconds
):
    file_size = 200_000
    request_fields = (
        {"map": {"size": file_size}} if request_type == "ReadMap" else {"size": file_size}
    )
    limits = replace(TEST_LIMITS, query_timeout_seconds=timeout_seconds)
    async with (
        open_server(db, limits=limits) as server,
        connect_raw_client(server.host_link) as client,
    ):

        async def upload_files(file_count):
            for _ in range(file_count):
                await client.send_request(type="Upload", id="part", offset=0, data=bytes(file_size))
                response = await client.send_request(type=request_type, id="file", **request_fields)
                assert response["code"] != "malformed"

        await upload_files(1)
        # The garbage collector counts objects, not bytes, so it may not run for a thousand files.
        gc.disable()
        tracemalloc.start()
        try:
            await upload_files(12)
            allocated_bytes, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
            gc.enable()
    assert allocated_bytes < 8 * file_size


async def test_match_count_is_limited(server_factory):
    async with server_factory(matches=2) as (server, match), host(server.host_link) as host_client:
        second_links = await create_match(server.host_link)
        for create_request in (
            create_match(server.host_link),
            match.gm.fork(match.gm.position.seq),
        ):
            assert await get_refusal_code(create_request) == "too_many_matches"
        await host_client.delete(second_links.match)
        await create_match(server.host_link)
        assert len(await host_client.matches()) == 2


async def test_chat_cannot_fill_match_and_full_match_can_be_forked(server_factory):
    async def repeat_request(send_request):
        while True:
            await send_request()

    async with server_factory(match_events=60) as (_, match):
        assert (
            await get_refusal_code(repeat_request(lambda: match.spectator.say("boo")))
            == "match_full"
        )
        assert match.spectator.rev == 30
        assert (
            await get_refusal_code(repeat_request(lambda: match.red.send(EndActivation("r1"))))
            == "match_full"
        )
        assert match.red.rev == 60
        await match.assert_states_consistent()
        async with join((await match.gm.fork(match.gm.position.seq)).players[0]) as red:
            await red.send(EndActivation("r1"))


async def test_only_newest_idle_matches_stay_loaded(server_factory):
    async with server_factory(idle_matches=2) as (server, match):
        match_links = [await create_match(server.host_link) for _ in range(5)]
        for links in match_links:
            async with join(links.players[0]) as red:
                await red.send(Deploy())
        await wait_until(lambda: len(server.registry.loaded_matches) <= 3)
        assert set(server.registry.loaded_matches) == {
            match.links.match,
            match_links[3].match,
            match_links[4].match,
        }


def test_limit_overrides_are_parsed_and_validated():
    limits = Limits().apply_overrides(["Connections=500", "hello-seconds=2.5"])
    assert limits == Limits(connections=500, hello_seconds=2.5)
    with pytest.raises(RefusalError, match="Did you mean connections"):
        limits.apply_overrides(["conections=5"])
    for limit_override in (
        "matches",
        "matches=0",
        "matches=1.5",
        "idle_seconds=nan",
        "idle_seconds=inf",
    ):
        with pytest.raises(RefusalError, match="above 0"):
            limits.apply_overrides([limit_override])


def test_hosting_doc_lists_every_limit_with_default():
    doc_text = (PROJECT_ROOT / "docs/hosts/hosting.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([\d.,]+)( [KM]iB)? ", doc_text, re.MULTILINE)
    bytes_by_unit = {"": 1, " KiB": 2**10, " MiB": 2**20}
    documented_limits = {
        name: float(number.replace(",", "")) * bytes_by_unit[unit] for name, number, unit in rows
    }
    assert documented_limits == to_builtins(Limits())
