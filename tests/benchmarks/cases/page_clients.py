"""The `pages` case: server CPU when clients send the page's queries as well as commands."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from skirmish_protocol.wire.requests import Settings
from tests.benchmarks.cases.crowd import SPECTATOR_COUNT, measure_broadcast
from tests.benchmarks.cases.open_play import measure_throughput
from tests.benchmarks.config import BenchmarkConfig
from tests.benchmarks.load_generator import (
    ScriptedAction,
    create_scripted_matches,
    start_load_generator,
)
from tests.benchmarks.recordings import RECORDING_COUNT, load_match_scripts
from tests.benchmarks.results import CaseResult, Metric, compute_ratio, summarize_samples
from tests.benchmarks.servers import Server, start_boardgame_io, start_skirmish

ACTIONS_PER_SECOND = 5


async def measure_page_clients(config: BenchmarkConfig) -> CaseResult:
    match_count = config.scale_count(RECORDING_COUNT)
    spectator_count = config.scale_count(SPECTATOR_COUNT)
    action_metrics = await _measure_action_cost(config, match_count)
    broadcast_metrics = await measure_broadcast(
        config,
        _start_page_server(config),
        spectator_count,
        ACTIONS_PER_SECOND,
        config.sample_seconds,
    )
    return CaseResult(
        f"Pages: {match_count} whole refereed matches of 4 on random tables, "
        f"and {spectator_count:,} watching one match",
        "Each client subscribes to commentary, and sends the same queries as the page on a touch "
        "screen: the selected figure's menu with its odds and reach, another menu if the player "
        "changes figure, and the command's previews. Suggested moves stay collapsed, and nothing "
        "is hovered over. Each sample uses a new server process, and is followed by a sample of "
        "boardgame.io's bare action, as in the open-play case. The spectators receive "
        f"{ACTIONS_PER_SECOND} open-play actions per second.",
        [*action_metrics, *broadcast_metrics],
    )


async def _measure_action_cost(config: BenchmarkConfig, match_count: int) -> list[Metric]:
    """Sample Skirmish and boardgame.io alternately, because a shared machine's speed drifts."""
    match_scripts = load_match_scripts(config, match_count, use_random_tables=True)
    page_samples, peer_samples = [], []
    for _ in range(config.repeat_count):
        page_samples.append(await _sample_page_action(config, match_scripts))
        if config.include_peers:
            peer_samples.append(await _sample_peer_action(config))
    page_cpu = summarize_samples(
        "Refereed: server CPU per action, with its questions", page_samples, "µs"
    )
    if not peer_samples:
        return [page_cpu]
    peer_cpu = summarize_samples("boardgame.io: server CPU per bare action", peer_samples, "µs")
    ratio_name = "CPU per action, Skirmish with its questions over boardgame.io bare"
    return [page_cpu, peer_cpu, compute_ratio(ratio_name, page_cpu, peer_cpu, upper_bound=1)]


async def _sample_page_action(
    config: BenchmarkConfig, match_scripts: list[tuple[Settings, list[ScriptedAction]]]
) -> float:
    """Return Skirmish's CPU microseconds per action of `match_scripts`."""
    async with _start_page_server(config) as server:
        plans = await create_scripted_matches(server, match_scripts)
        async with start_load_generator(server, plans) as generator:
            with server.attach_profiler(), server.measure_time() as elapsed_time:
                action_count: int = (await generator.play_scripts())["action_count"]
    return 1e6 * elapsed_time.cpu_seconds / action_count


async def _sample_peer_action(config: BenchmarkConfig) -> float:
    """Return boardgame.io's CPU microseconds per action, as the open-play case measures it."""
    [metrics] = await measure_throughput(
        replace(config, repeat_count=1), start_boardgame_io(config)
    )
    return metrics.cpu_per_action.value


@asynccontextmanager
async def _start_page_server(config: BenchmarkConfig) -> AsyncIterator[Server]:
    """Start Skirmish, selecting `load/page.js` as the load generator's client."""
    async with start_skirmish(config) as server:
        yield replace(server, name="A crowd of pages", protocol="page")
