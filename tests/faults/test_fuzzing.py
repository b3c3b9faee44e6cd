"""Fuzzed frames and files cause no server error, and a refusal leaves the database unchanged."""

import asyncio
import json
import sqlite3
from collections import Counter
from contextlib import AsyncExitStack, closing, suppress
from itertools import count, cycle

import msgpack
import pytest
from websockets.frames import Frame, Opcode

from skirmish_client import create_match, join
from skirmish_protocol.wire import requests
from skirmish_protocol.wire.codec import MalformedRequestError, decode_request
from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import (
    load_backgrounds,
    load_creatures,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.commands import EndMatch
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.refusal import RefusalError
from skirmish_server.notifications.webhook_client import parse_webhook_url
from tests.support import map_fixtures
from tests.support.crew_files import CREW_FILES
from tests.support.match_clients import create_connected_match, wait_until
from tests.support.message_fuzzer import CLIENT_MESSAGE_TYPES, MessageFuzzer
from tests.support.paths import PROJECT_ROOT
from tests.support.raw_client import connect_raw_client
from tests.support.server_inspection import (
    count_open_files,
    fetch_health_status,
    load_verified_timeline,
    read_rss_kib,
)
from tests.support.server_process import ServerProcess

# The long pause keeps bots from acting, so only the frame under test can cause a write.
SERVER_FLAGS = ("--rate-limit", "0", "--bot-pause", "99999", "--limit", "idle_matches=1")
MAX_RSS_GROWTH_KIB = 16 * 1024
FRAMES_PER_MATCH = 500
MATCH_SETUPS = [
    ({"mode": "open"}, 4),
    ({"system": "lethality"}, 30),
    ({"system": "hit-location", "mode": "open", "typed_dice": True}, 2),
    ({"table": "brood-pit"}, 0),
    ({"table": "cold-store", "system": "rulebook"}, 60),
]
HOUSE_RULE_FILES = [
    path.read_bytes() for path in sorted(PROJECT_ROOT.glob("docs/house-rules/*.toml"))
]
FIGURE_IDS = [f"{seat}{n}" for seat in "rb" for n in (1, 1, 2, 3, 6)]
VALUES_BY_FIELD = {
    **dict.fromkeys(["figure", "target", "second", "other", "places"], FIGURE_IDS),
    **dict.fromkeys(["targets", "among", "soldiers"], FIGURE_IDS),
    **dict.fromkeys(["seat", "winner"], ("red", "blue", "green", "gm")),
    **dict.fromkeys(["weapon", "gear", "jammed"], tuple(load_gear())),
    **dict.fromkeys(["power", "powers"], tuple(load_powers())),
    "coordinate": range(0, 30_001, 1500),
    "role": [*load_roles(), *load_creatures(), "blue"],
    "background": list(load_backgrounds()),
    "system": list(SYSTEMS),
    "crew": list(presets.load_stock_crews()),
    "table": [*presets.load_scenarios(), "random-7"],
    "dice": range(1, 21),
    "house_rules": [""],
}


class FuzzHarness:
    """Sends one frame at a time, so that every effect is attributable to that frame."""

    def __init__(self, server, stack, seed):
        self.server = server
        self.fuzzer = MessageFuzzer(seed)
        self.fuzzer.values_by_field |= VALUES_BY_FIELD
        self.code_counts = Counter()
        self.request_ids = map(str, count())
        self._db = stack.enter_context(closing(sqlite3.connect(server.db)))

    @property
    def refusal_count(self):
        return self.code_counts.total() - self.code_counts[None]

    async def send_frame(self, client, frame):
        try:
            request = decode_request(frame)
        except MalformedRequestError:
            request = None
        if _has_webhook_url(request):
            return {}
        data_version = self._read_data_version()
        await client.socket.send(frame)
        if isinstance(request, requests.Ping):
            # Ping is the only request that may get no response, so follow it with one that does.
            await client.send_message(type="GetSpectatorLink", id="after a ping")
            while (await _receive_response(client))["id"] is None:
                pass
            return {}
        response = await _receive_response(client)
        self.code_counts[response.get("code")] += 1
        assert response["id"] == getattr(request, "id", response["id"])
        if response["type"] == "Refused":
            assert response["code"] not in ("server_error", "unavailable", "busy"), (
                frame[:2000],
                self.server.error_lines[-1:],
            )
            assert response["message"].strip()
            assert self._read_data_version() == data_version, frame
        return response

    async def send_request(self, client, **message):
        return await self.send_frame(
            client, msgpack.packb({"id": next(self.request_ids), **message})
        )

    def _read_data_version(self):
        return self._db.execute("pragma data_version").fetchone()


async def _receive_response(client):
    while "id" not in (message := msgpack.unpackb(await client.socket.recv())):
        pass
    return message


def _has_webhook_url(request):
    """Return whether `request` sets a valid webhook URL.

    Such a request is never sent: only a webhook makes the server open an outbound connection.
    """
    with suppress(RefusalError):
        url = getattr(request, "webhook", None) or getattr(request, "url", None) or ""
        return bool(parse_webhook_url(url))
    return False


async def fuzz_match(harness, settings, setup_step_count, type_role_pairs, frame_count):
    """Play `setup_step_count` legal steps in a new match, then send `frame_count` fuzzed frames."""
    fuzzer, server = harness.fuzzer, harness.server
    links = await create_match(server.host_link, **settings)
    role_links = [*links.players, links.gm, links.spectator, server.host_link]
    async with AsyncExitStack() as stack:
        connection_options = {"ping_interval": None, "max_queue": None, "max_size": None}
        clients = [
            await stack.enter_async_context(connect_raw_client(link, False, **connection_options))
            for link in role_links
        ]
        for client, link in zip(clients, role_links, strict=True):
            await client.send_message(type="Hello", token=link.partition("#")[2], words=True)
            client.welcome = await client.receive_message("Welcome", "HostWelcome")
        state, epoch, seq = clients[0].welcome["state"], 0, 0
        object_ids = [*state.get("loot", ()), *FIGURE_IDS]
        fuzzer.values_by_field |= dict.fromkeys(["loot", "door", "barrier"], object_ids)
        for frame_index in range(-setup_step_count, frame_count):
            fuzzer.values_by_field |= {"epoch": [epoch], "id": [next(harness.request_ids)]}
            fuzzer.values_by_field |= dict.fromkeys(
                ["seq", "to", "after", "branch"], range(seq + 2)
            )
            if frame_index < 0 or frame_index % 10 == 0:
                client, message = await _choose_legal_action(fuzzer, clients[:2], epoch)
            elif frame_index % 2:
                client = fuzzer.choice(clients[:3])
                message = fuzzer.generate_message(
                    fuzzer.choice([requests.Act, requests.Act, requests.GetPreview])
                )
            else:
                message_type, role_index = next(type_role_pairs)
                client, message = clients[role_index], fuzzer.generate_message(message_type)
            frame = msgpack.packb(message) if frame_index < 0 else fuzzer.generate_frame(message)
            response = await harness.send_frame(client, frame)
            # A finished match exercises little code, so stop soon after it ends.
            if response.get("code") == "match_over" and fuzzer.random() < 0.1:
                break
            if response.get("type") == "HostLink":
                server.host_link = f"{server.host_link.partition('#')[0]}#{response['token']}"
            if response.get("type") == "Done":
                epoch, seq = max((epoch, seq), (response["epoch"], response["seq"]))
                if isinstance(decode_request(frame), requests.ReplaceLink):
                    break
        links = await clients[2].send_request(type="GetLinks", id="now")
    async with join(f"{server.host_link.partition('#')[0]}#{links['tokens']['gm']}") as gm:
        assert gm.state == load_verified_timeline(server.db, links["match"]).state


async def _choose_legal_action(fuzzer, player_clients, epoch):
    for player_client in fuzzer.sample(player_clients, 2):
        if actions := (await player_client.send_request(type="GetActions", id="legal"))["actions"]:
            return player_client, fuzzer.generate_message(requests.Act) | {
                "epoch": epoch,
                "command": fuzzer.choice(actions),
                "dice": [],
            }
    return player_client, fuzzer.generate_message(requests.Act)


@pytest.fixture
async def harness(tmp_path):
    async with AsyncExitStack() as stack:
        server = stack.enter_context(ServerProcess(tmp_path, *SERVER_FLAGS))
        yield FuzzHarness(server, stack, seed=7)
        assert fetch_health_status(server) == 200
        assert server.error_lines == []


async def assert_no_resource_growth(server, metrics_recorder, fuzz_until_count, total_count):
    """Assert that the server's RSS and open file count are stable over `total_count` inputs.

    The first third is a warm-up, which fills the caches and starts the worker processes.
    """
    await fuzz_until_count(total_count // 3)
    warm_rss_kib, warm_file_count = read_rss_kib(server), count_open_files(server)
    await fuzz_until_count(total_count)
    # A worker process that starts late adds a pipe in each direction.
    await wait_until(lambda: count_open_files(server) <= warm_file_count + 4)
    metrics_recorder(warm_rss_kib=warm_rss_kib, final_rss_kib=read_rss_kib(server))
    assert read_rss_kib(server) - warm_rss_kib < MAX_RSS_GROWTH_KIB


async def test_server_survives_fuzzed_frames_of_every_type_and_role(
    harness, size_selector, metrics_recorder
):
    all_pairs = [
        (message_type, role_index)
        for message_type in CLIENT_MESSAGE_TYPES
        for role_index in range(5)
    ]
    match_setups, type_role_pairs = (
        cycle(MATCH_SETUPS),
        cycle(harness.fuzzer.sample(all_pairs, len(all_pairs))),
    )

    async def fuzz_until_count(target_count):
        while harness.refusal_count < target_count:
            await fuzz_match(harness, *next(match_setups), type_role_pairs, FRAMES_PER_MATCH)

    await assert_no_resource_growth(
        harness.server, metrics_recorder, fuzz_until_count, size_selector(1500, 100_000)
    )
    # Many distinct refusal codes show that frames get past the decoder and reach the handlers.
    assert len(harness.code_counts) > 25
    metrics_recorder(
        refused=harness.refusal_count,
        accepted=harness.code_counts[None],
        codes=len(harness.code_counts) - 1,
    )


async def create_match_export(server):
    async with AsyncExitStack() as stack:
        match = await create_connected_match(stack, server.host_link, mode="open")
        await match.play_steps(6)
        await match.gm.rewind((await match.gm.steps())[-2].position.seq, "Again")
        await match.gm.send(EndMatch("Time"))
        return await match.gm.export()


async def test_server_survives_fuzzed_records_crews_maps_and_house_rules(
    harness, size_selector, metrics_recorder
):
    fuzzer, export_bytes = harness.fuzzer, await create_match_export(harness.server)

    async def upload_and_send_request(request, file_bytes):
        await host_client.send_request(type="Upload", id="file", offset=0, data=file_bytes)
        return await harness.send_request(host_client, **request)

    async def fuzz_record():
        file_bytes = fuzzer.mutate_file(export_bytes)
        request = {"type": fuzzer.choice(["ImportMatch", "VerifyRecord"]), "size": len(file_bytes)}
        await assert_created_match_usable(await upload_and_send_request(request, file_bytes))

    async def fuzz_crew():
        name = fuzzer.choice(list(CREW_FILES))
        file_bytes = fuzzer.mutate_file(CREW_FILES[name])
        await upload_and_send_request(
            {"type": "ReadCrew", "size": len(file_bytes), "name": name}, file_bytes
        )

    async def fuzz_map():
        file_bytes = fuzzer.mutate_file(fuzzer.choice(map_files))
        scale = {} if file_bytes.startswith(b"{") else {"width": 24}
        await upload_and_send_request(
            {"type": "ReadMap", "map": {"size": len(file_bytes), "scale": scale}}, file_bytes
        )

    async def fuzz_house_rules():
        text = fuzzer.mutate_file(fuzzer.choice(HOUSE_RULE_FILES)).decode(errors="replace")
        settings = {"house_rules": text, "mode": "open", "system": fuzzer.choice(list(SYSTEMS))}
        await assert_created_match_usable(
            await harness.send_request(host_client, type="CreateMatch", settings=settings)
        )

    async def assert_created_match_usable(response):
        if response["type"] == "Links":
            base_url = harness.server.host_link.partition("#")[0]
            async with connect_raw_client(f"{base_url}#{response['tokens']['gm']}") as gm:
                assert gm.welcome["type"] == "Welcome"
                for query_type in ("GetHistory", "GetActions"):
                    assert (await gm.send_request(type=query_type, id="try"))["type"] != "Refused"

    json_maps = [map_fixtures.make_bulkhead_map(), map_fixtures.make_table_file()]
    map_files = [
        *(json.dumps(json_map).encode() for json_map in json_maps),
        *map(map_fixtures.make_image, ["PNG", "JPEG", "WEBP"]),
    ]
    fuzz_functions = cycle([fuzz_record, fuzz_crew, fuzz_house_rules] * 2 + [fuzz_map])

    async def fuzz_until_count(target_count):
        while harness.code_counts.total() < target_count:
            await next(fuzz_functions)()

    async with connect_raw_client(
        harness.server.host_link, ping_interval=None, max_size=None
    ) as host_client:
        await assert_no_resource_growth(
            harness.server, metrics_recorder, fuzz_until_count, size_selector(150, 2500)
        )
    assert harness.refusal_count > harness.code_counts.total() / 4
    metrics_recorder(files=harness.code_counts.total(), refused=harness.refusal_count)


STATIC_FILE_REQUEST = (
    b"GET /main.js?x HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\nIf-None-Match: x\r\n\r\n"
)
HEALTH_REQUEST = b"HEAD /healthz HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: 127.0.0.1, ::1\r\n\r\n"
POST_REQUEST = b"POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi"
UPGRADE_REQUEST = (
    b"GET /ws HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Protocol: a, b\r\nSec-WebSocket-Extensions: permessage-deflate; a=1\r\n\r\n"
)


def generate_invalid_frames(fuzzer):
    """Return WebSocket frames with random opcodes, flags, masks and lengths, sometimes mutated."""
    frames = b""
    for _ in range(fuzzer.randint(1, 4)):
        body = fuzzer.choice([b"", b"\x03", b"\x03\xe8\xff", b"\x80", bytes(200), bytes(70_000)])
        frame = bytearray(Frame(Opcode.BINARY, body).serialize(mask=fuzzer.random() < 0.9))
        frame[0] = fuzzer.choice([0, 0x80, 0x80, 0xC0]) | fuzzer.choice([0, 1, 2, 2, 3, 8, 9, 10])
        frames += frame
    return fuzzer.choice([frames, frames, fuzzer.mutate_bytes(frames), b"\x82\xff" + b"\xff" * 12])


async def test_server_survives_fuzzed_http_and_websocket_framing(
    harness, size_selector, metrics_recorder
):
    server, fuzzer, connection_counter = harness.server, harness.fuzzer, count(1)
    links = await create_match(server.host_link)
    hello_frame = msgpack.packb({"type": "Hello", "token": links.gm.partition("#")[2]})

    async def fuzz_connection():
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        with closing(writer), suppress(OSError):
            if fuzzer.random() < 0.5:
                writer.write(
                    fuzzer.mutate_bytes(
                        fuzzer.choice(
                            [STATIC_FILE_REQUEST, HEALTH_REQUEST, POST_REQUEST, UPGRADE_REQUEST]
                        )
                    )
                )
            else:
                writer.write(UPGRADE_REQUEST)
                assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
                if fuzzer.random() < 0.8:
                    writer.write(Frame(Opcode.BINARY, hello_frame).serialize(mask=True))
                    await reader.read(fuzzer.choice([0, 1]))
                writer.write(generate_invalid_frames(fuzzer))
            if fuzzer.random() < 0.3:
                writer.transport.abort()
            else:
                writer.write_eof()
                assert not (await reader.read()).startswith(b"HTTP/1.1 500")

    async def fuzz_until_count(target_count):
        while next(connection_counter) < target_count:
            await fuzz_connection()

    async with join(links.spectator) as spectator:
        initial_rev_and_state, total_count = (
            (spectator.rev, spectator.state),
            size_selector(1000, 20_000),
        )
        await assert_no_resource_growth(server, metrics_recorder, fuzz_until_count, total_count)
        await spectator.wait_until(lambda: spectator.present == {"spectator": 1})
        assert (spectator.rev, spectator.state) == initial_rev_and_state
    metrics_recorder(connections=total_count)
