"""The `open` case: server CPU per action, with back-to-back shots in open-play matches."""

from contextlib import AsyncExitStack
from statistics import median
from typing import NamedTuple

from tests.benchmarks.config import BenchmarkConfig
from tests.benchmarks.load_generator import (
    LoadGenerator,
    create_open_play_matches,
    start_load_generator,
)
from tests.benchmarks.machine import measure_cpu_seconds
from tests.benchmarks.results import CaseResult, Metric, compute_ratio, summarize_samples
from tests.benchmarks.servers import (
    Server,
    ServerContext,
    start_boardgame_io,
    start_colyseus,
    start_skirmish,
)

MATCH_COUNT = 200
SAMPLES_PER_REPEAT = 3


class ThroughputSample(NamedTuple):
    cpu_microseconds_per_action: float
    actions_per_second: float
    server_cpu_percent: float
    generator_cpu_percent: float


class ThroughputMetrics(NamedTuple):
    cpu_per_action: Metric
    action_rate: Metric
    server_utilization: Metric
    generator_utilization: Metric


async def measure_open_play(config: BenchmarkConfig) -> CaseResult:
    min_ratios = {start_colyseus: None, start_boardgame_io: 20} if config.include_peers else {}
    skirmish_metrics, *metrics_by_peer = await measure_throughput(
        config, start_skirmish(config), *(start_peer(config) for start_peer in min_ratios)
    )
    metrics = [*skirmish_metrics]
    for peer_metrics, min_ratio in zip(metrics_by_peer, min_ratios.values(), strict=True):
        ratio = compute_ratio(
            f"Actions per CPU-second, Skirmish over {peer_metrics.cpu_per_action.subject}",
            peer_metrics.cpu_per_action,
            skirmish_metrics.cpu_per_action,
            lower_bound=min_ratio,
        )
        metrics += [*peer_metrics, ratio]
    return CaseResult(
        f"Open play: {config.scale_count(MATCH_COUNT):,} matches of 4 clients",
        "Each match has one action in flight, which is counted when all four clients have received "
        "it. Skirmish plays stock crews, clears jams, and syncs each step to disk before "
        "broadcasting it. The peers apply one formula to twenty figures, and store nothing. The "
        f"servers are sampled round-robin, {SAMPLES_PER_REPEAT * config.repeat_count} times each, "
        "because the speed of a shared machine drifts.",
        metrics,
    )


async def measure_throughput(
    config: BenchmarkConfig, *server_contexts: ServerContext
) -> list[ThroughputMetrics]:
    """Return the metrics of each server under back-to-back shots, sampling them round-robin.

    Only the first server is profiled.
    """
    async with AsyncExitStack() as stack:
        runs: list[tuple[Server, LoadGenerator, list[ThroughputSample]]] = []
        for server_context in server_contexts:
            server = await stack.enter_async_context(server_context)
            plans = await create_open_play_matches(server, config.scale_count(MATCH_COUNT))
            generator = await stack.enter_async_context(start_load_generator(server, plans))
            await generator.play_scripts()
            await generator.send_shots_for_duration(
                config.sample_seconds
            )  # Warm up Node.js's JIT compiler.
            runs.append((server, generator, []))
        first_server, _, _ = runs[0]
        with first_server.attach_profiler():
            for server, generator, samples in runs * SAMPLES_PER_REPEAT * config.repeat_count:
                samples.append(await _measure_sample(server, generator, config.sample_seconds))
    return [_summarize_throughput(server.name, samples) for server, _, samples in runs]


async def _measure_sample(
    server: Server, generator: LoadGenerator, seconds: float
) -> ThroughputSample:
    generator_cpu_start = measure_cpu_seconds(generator.pid)
    with server.measure_time() as elapsed_time:
        action_count = (await generator.send_shots_for_duration(seconds))["action_count"]
    generator_cpu_seconds = measure_cpu_seconds(generator.pid) - generator_cpu_start
    return ThroughputSample(
        cpu_microseconds_per_action=1e6 * elapsed_time.cpu_seconds / action_count,
        actions_per_second=action_count / elapsed_time.wall_seconds,
        server_cpu_percent=100 * elapsed_time.cpu_seconds / elapsed_time.wall_seconds,
        generator_cpu_percent=100 * generator_cpu_seconds / elapsed_time.wall_seconds,
    )


def _summarize_throughput(server_name: str, samples: list[ThroughputSample]) -> ThroughputMetrics:
    cpu_times, action_rates, server_percents, generator_percents = zip(*samples, strict=True)
    return ThroughputMetrics(
        summarize_samples(f"{server_name}: server CPU per action", cpu_times, "µs"),
        summarize_samples(f"{server_name}: actions a second", action_rates, ""),
        Metric(f"{server_name}: server's core in use", median(server_percents), "%"),
        Metric(f"{server_name}: load's core in use", median(generator_percents), "%"),
    )
