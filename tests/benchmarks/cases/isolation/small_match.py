"""Measurement of a small match's worst wait, alone and then beside each neighbour."""

import asyncio
import os
from collections.abc import Awaitable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from time import perf_counter

from skirmish_client import MatchClient, create_match, host, join
from skirmish_rules.commands import Move
from skirmish_server.limits import Limits
from tests.benchmarks.cases.cluster import start_cluster
from tests.benchmarks.cases.isolation.long_record import build_long_record
from tests.benchmarks.cases.isolation.neighbours import (
    NEIGHBOURS,
    NeighbourContext,
    complete_setup,
    run_neighbour,
)
from tests.benchmarks.config import BenchmarkConfig, log_progress
from tests.benchmarks.results import CaseResult, Metric, apply_upper_bound
from tests.benchmarks.servers import Server, start_skirmish

TARGET_RATIO, TARGET_MS = 3, 50
BASELINE_SAMPLE_COUNT = 3
REQUEST_INTERVAL_SECONDS = 0.005
MIN_EVENT_COUNT = 30
LONG_LOG_FRACTION = 0.4
"""Of `match_events`. A log of shots that is much longer exceeds the limit on a record's size."""
NEIGHBOUR_NICENESS = 5
BOT_FLAGS = ("--bot-pause", "0")


async def measure_server_isolation(config: BenchmarkConfig) -> CaseResult:
    async with start_skirmish(config, *BOT_FLAGS) as server:
        return await _measure_isolation(config, server, server.url, "one server")


async def measure_cluster_isolation(config: BenchmarkConfig) -> CaseResult:
    with start_cluster(config, *BOT_FLAGS) as cluster:
        node, gm_node, _ = cluster.nodes
        server = Server("Skirmish", "skirmish", node.host_link, node.pid)
        return await _measure_isolation(config, server, gm_node.host_link, "a cluster node")


async def _measure_isolation(
    config: BenchmarkConfig, server: Server, gm_host_link: str, deployment: str
) -> CaseResult:
    event_count = config.scale_count(round(LONG_LOG_FRACTION * Limits().match_events))
    record = build_long_record(max(event_count, MIN_EVENT_COUNT))
    async with host(server.url) as host_client:
        long_match_link = (await host_client.import_record(record)).gm
    context = NeighbourContext(server.url, gm_host_link, long_match_link, config.scale)
    links = await create_match(server.url)
    # Decoding the neighbours' large responses in this process would delay the small match's.
    with ProcessPoolExecutor(1, get_context("spawn"), os.nice, (NEIGHBOUR_NICENESS,)) as executor:
        async with join(links.players[0]) as red, join(links.players[1]) as blue:
            player = await complete_setup((red, blue))
            move = next(move for move in await player.legal_actions() if isinstance(move, Move))
            # The first requests build the geometry, which would inflate the baseline.
            await _measure_worst_wait(player, move, asyncio.sleep(0))
            # One stall of the disk must not raise every target.
            alone_ms = median(
                [
                    await _measure_worst_wait(player, move, asyncio.sleep(config.sample_seconds))
                    for _ in range(BASELINE_SAMPLE_COUNT)
                ]
            )
            metrics = [Metric("Alone: worst wait", alone_ms, "ms")]
            for name in NEIGHBOURS:
                start_time = perf_counter()
                neighbour = asyncio.wrap_future(executor.submit(run_neighbour, name, context))
                with server.attach_profiler():
                    wait_ms = await _measure_worst_wait(player, move, neighbour)
                log_progress(f"  Beside {name}: took {perf_counter() - start_time:.1f} s")
                metric = Metric(f"Beside {name}: worst wait", wait_ms, "ms")
                metrics.append(
                    apply_upper_bound(metric, max(TARGET_MS, round(TARGET_RATIO * alone_ms)))
                )
    return CaseResult(
        f"A small match beside inputs at the limits, on {deployment}",
        "A player on a stock table asks for a figure's reach, previews a move, makes it and undoes "
        "it, repeatedly, while another process sends one neighbour's requests. The figure is the "
        "slowest single request, and none of these requests needs a worker. "
        "The server and its workers share one core. The long log has "
        f"{event_count:,} events. The target is {TARGET_RATIO}x the wait alone, or {TARGET_MS} ms.",
        metrics,
    )


async def _measure_worst_wait(player: MatchClient, move: Move, neighbour: Awaitable[None]) -> float:
    """Return the milliseconds of the slowest request that `player` sends during `neighbour`."""
    neighbour_task, worst_seconds = asyncio.ensure_future(neighbour), 0.0
    requests = (
        lambda: player.reach(move.figure),
        lambda: player.preview(move),
        lambda: player.send(move),
        player.undo,
    )
    while not neighbour_task.done():
        for send_request in requests:
            start_time = perf_counter()
            await send_request()
            worst_seconds = max(worst_seconds, perf_counter() - start_time)
            await asyncio.sleep(REQUEST_INTERVAL_SECONDS)
    await neighbour_task
    return 1000 * worst_seconds
