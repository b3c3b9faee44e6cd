"""The Python interface to the load generator in `load/`, and the match plans that it executes."""

import asyncio
import json
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from msgspec import Struct, to_builtins

from skirmish_client import MatchLinks, host
from skirmish_protocol.wire.requests import Settings
from skirmish_rules.commands import Adjust, AnyCommand, Ready
from tests.benchmarks.config import BenchmarkError
from tests.benchmarks.machine import raise_open_file_limit
from tests.benchmarks.node import prepare_node_command
from tests.benchmarks.servers import Server

RED_SEAT_INDEX, BLUE_SEAT_INDEX, GM_SEAT_INDEX, SPECTATOR_SEAT_INDEX = range(4)
"""Indexes into `MatchPlan.seats`."""
DEFAULT_TIMEOUT_SECONDS = 600
DRAIN_TIMEOUT_SECONDS = 60
"""How long deliveries may continue after a timed request has sent its last action."""

type GeneratorResponse = dict[str, Any]


class ScriptedAction(NamedTuple):
    client_index: int
    command: AnyCommand
    dice: tuple[int, ...] | None = None


class MatchPlan(Struct):
    """The clients that the load generator connects to one match, and the actions that they send."""

    seats: Sequence[str | int]
    """One entry for each client: a link for Skirmish, or a seat number for a peer."""
    script: Sequence[ScriptedAction] = ()
    room: str | None = None
    """The id of the match on a peer server."""


OPEN_PLAY_SETUP_SCRIPT = (
    ScriptedAction(RED_SEAT_INDEX, Ready()),
    ScriptedAction(BLUE_SEAT_INDEX, Ready()),
    ScriptedAction(GM_SEAT_INDEX, Adjust("A target that lasts", "b4", health=1_000_000)),
)


class LoadGenerator:
    """A running `load/main.js`, whose handlers document the fields of each response."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self.pid = process.pid
        self.room_ids: list[str | None] = []

    async def join_matches(self, server: Server, plans: Sequence[MatchPlan]) -> None:
        """Connect every client in `plans` to `server`, and set `room_ids`."""
        response = await self._send_request(
            "joinMatches",
            protocol=server.protocol,
            serverUrl=server.url,
            canMergeSteps=server.can_merge_steps,
            plans=plans,
        )
        self.room_ids = response["room_ids"]

    async def play_scripts(self) -> GeneratorResponse:
        """Send the remaining actions of every match's script."""
        return await self._send_request("playScripts")

    async def record_script_queries(self) -> list[list[dict[str, Any]]]:
        """Play the scripts, and return the queries that each client of the first match sends."""
        return list((await self._send_request("recordScriptQueries"))["queries"])

    async def send_shots(self, shot_count: int) -> GeneratorResponse:
        """Send `shot_count` shots back to back in every match, with a minimum of one."""
        return await self._send_request("sendShots", maxActionCount=shot_count)

    async def send_shots_for_duration(self, seconds: float) -> GeneratorResponse:
        """Send shots back to back in every match until `seconds` have elapsed."""
        return await self._send_request(
            "sendShots", seconds + DRAIN_TIMEOUT_SECONDS, seconds=seconds
        )

    async def send_shots_at_rate(self, rate: float, seconds: float) -> GeneratorResponse:
        """Send `rate` shots per second in every match for `seconds`, and measure the latency."""
        return await self._send_request(
            "sendShotsAtRate", seconds + DRAIN_TIMEOUT_SECONDS, rate=rate, seconds=seconds
        )

    async def record_deliveries(self) -> None:
        """Start recording when each client receives the steps that another generator causes."""
        await self._send_request("recordDeliveries")

    async def measure_latency(self, due_times: list[float]) -> GeneratorResponse:
        """Wait until every client has the actions due at `due_times`, and return the latency."""
        return await self._send_request("measureLatency", DRAIN_TIMEOUT_SECONDS, dueTimes=due_times)

    async def _send_request(
        self, method: str, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS, **parameters: Any
    ) -> GeneratorResponse:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        stdin.write(json.dumps(to_builtins({"method": method, **parameters})).encode() + b"\n")
        try:
            response_line = await asyncio.wait_for(stdout.readline(), timeout_seconds)
        except TimeoutError:
            raise BenchmarkError(
                f"The load generator's {method} request timed out after {timeout_seconds:.0f} s."
            ) from None
        if not response_line:
            raise BenchmarkError(f"The load generator exited during {method}; see its error above.")
        return dict(json.loads(response_line))


@asynccontextmanager
async def start_load_generator(
    server: Server, plans: Sequence[MatchPlan]
) -> AsyncIterator[LoadGenerator]:
    """Yield a load generator after every client in `plans` has joined. Kill it on exit."""
    raise_open_file_limit(socket_count=sum(len(plan.seats) for plan in plans))
    process = await asyncio.create_subprocess_exec(
        *prepare_node_command("load", "main.js"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        limit=2**24,
    )
    try:
        generator = LoadGenerator(process)
        await generator.join_matches(server, plans)
        yield generator
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def create_open_play_matches(server: Server, match_count: int) -> list[MatchPlan]:
    """Return plans for four-client matches that accept unlimited shots after their scripts."""
    if server.protocol in ("skirmish", "page"):
        # In a cluster, the node of the first client to act owns the match. Alternate that client,
        # so that the shooter is not always connected to the owner.
        red_ready, blue_ready, adjustment = OPEN_PLAY_SETUP_SCRIPT
        scripts = [(red_ready, blue_ready, adjustment), (blue_ready, red_ready, adjustment)]
        return await create_scripted_matches(
            server, [(Settings(mode="open"), scripts[index % 2]) for index in range(match_count)]
        )
    # Colyseus generates its own room ids.
    room_ids = [
        f"match{index}" if server.protocol == "boardgame" else None for index in range(match_count)
    ]
    return [
        MatchPlan(
            [RED_SEAT_INDEX, BLUE_SEAT_INDEX, GM_SEAT_INDEX, SPECTATOR_SEAT_INDEX], room=room_id
        )
        for room_id in room_ids
    ]


async def create_scripted_matches(
    server: Server, match_scripts: Sequence[tuple[Settings, Sequence[ScriptedAction]]]
) -> list[MatchPlan]:
    """Create a Skirmish match for each (settings, script) pair, and return the plans."""
    async with host(server.url) as host_client:
        return [
            MatchPlan(_list_seat_links(await host_client.create_match(settings)), script)
            for settings, script in match_scripts
        ]


def _list_seat_links(links: MatchLinks) -> list[str]:
    return [*links.players, links.gm, links.spectator]
