"""The `cluster` case: CPU time per tier, and failover time, of a three-node cluster."""

import asyncio
import os
import signal
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import override

from skirmish_client import create_match, join
from tests.benchmarks.cases.crowd import ACTIONS_PER_SECOND, SPECTATOR_COUNT, measure_broadcast
from tests.benchmarks.cases.open_play import MATCH_COUNT, measure_throughput
from tests.benchmarks.config import BenchmarkConfig
from tests.benchmarks.machine import measure_cpu_seconds
from tests.benchmarks.results import CaseResult, Metric, summarize_samples
from tests.benchmarks.servers import RELAXED_LIMIT_FLAGS, ElapsedTime, Server
from tests.support.cluster_deployment import ClusterDeployment, deploy_cluster

FAILOVER_SIGNALS = {
    "kill -9": signal.SIGKILL,
    "a pause": signal.SIGSTOP,
    "a clean stop": signal.SIGTERM,
}


@dataclass(frozen=True)
class ClusterServer(Server):
    """A cluster measured as one server, whose CPU time is the sum over its tiers."""

    pids_by_tier: dict[str, list[int]] = field(default_factory=dict)
    cpu_seconds_by_tier: Counter[str] = field(default_factory=Counter)
    """The CPU time of each tier during the latest `measure_time` block."""

    @override
    @contextmanager
    def measure_time(self) -> Iterator[ElapsedTime]:
        elapsed_time = ElapsedTime()
        cpu_start, wall_start = self._measure_tier_cpu_seconds(), time.perf_counter()
        yield elapsed_time
        self.cpu_seconds_by_tier.clear()
        self.cpu_seconds_by_tier.update(self._measure_tier_cpu_seconds() - cpu_start)
        elapsed_time.cpu_seconds = self.cpu_seconds_by_tier.total()
        elapsed_time.wall_seconds = time.perf_counter() - wall_start

    def compute_tier_shares(self, total_microseconds: float, quantity: str) -> list[Metric]:
        """Divide `total_microseconds` among the tiers in proportion to `cpu_seconds_by_tier`."""
        cpu_seconds_by_tier = self.cpu_seconds_by_tier
        return [
            Metric(
                f"{tier}: {quantity}",
                total_microseconds * cpu_seconds_by_tier[tier] / cpu_seconds_by_tier.total(),
                "µs",
            )
            for tier in self.pids_by_tier
        ]

    def _measure_tier_cpu_seconds(self) -> Counter[str]:
        return Counter(
            {tier: sum(map(measure_cpu_seconds, pids)) for tier, pids in self.pids_by_tier.items()}
        )


async def measure_cluster(config: BenchmarkConfig) -> CaseResult:
    spectator_count = config.scale_count(SPECTATOR_COUNT)
    match_count = config.scale_count(MATCH_COUNT)
    with start_cluster(config) as cluster:
        node_pids = [node.pid for node in cluster.nodes]
        pids_by_tier = {
            "Nodes": node_pids,
            "PostgreSQL": [cluster.postgres.pid],
            "NATS": [cluster.nats.pid],
            "nginx": [cluster.proxy.pid],
        }
        server = ClusterServer(
            "All tiers", "skirmish", cluster.host_link, node_pids[0], pids_by_tier=pids_by_tier
        )
        [throughput_metrics] = await measure_throughput(config, nullcontext(server))
        metrics = [
            throughput_metrics.cpu_per_action,
            *server.compute_tier_shares(throughput_metrics.cpu_per_action.value, "CPU per action"),
        ]
        broadcast_metrics = await measure_broadcast(
            config, nullcontext(server), spectator_count, ACTIONS_PER_SECOND, config.sample_seconds
        )
        # 1% of a core is 10,000 µs of CPU time per second.
        cpu_per_spectator = 1e4 * broadcast_metrics.server_cpu.value / spectator_count
        metrics += [
            broadcast_metrics.server_cpu,
            *server.compute_tier_shares(cpu_per_spectator, "CPU per spectator-second"),
            broadcast_metrics.player_p99,
            broadcast_metrics.spectator_p99,
        ]
        for label, stop_signal in FAILOVER_SIGNALS.items():
            samples = [
                await _measure_failover_seconds(cluster, stop_signal)
                for _ in range(config.repeat_count)
            ]
            metrics.append(summarize_samples(f"Failover after {label}", samples, "s"))
    return CaseResult(
        f"A cluster: {match_count:,} matches of 4 clients, "
        f"and then {spectator_count:,} spectators of one",
        "Three nodes, PostgreSQL with fsync on, NATS and nginx share the server core, and nginx "
        "balances the clients across the nodes. Each player acts first in half of the matches, "
        "which makes that player's node the owner. Failover is timed from the signal until the "
        "response to the next command, which is sent through another node.",
        metrics,
    )


@contextmanager
def start_cluster(config: BenchmarkConfig, *extra_flags: str) -> Iterator[ClusterDeployment]:
    """Deploy a cluster whose processes inherit an affinity for `config.server_core`."""
    original_cores = os.sched_getaffinity(0)
    cluster_cores = original_cores if config.server_core is None else {config.server_core}
    flags = *RELAXED_LIMIT_FLAGS, *config.serve_flags, *extra_flags
    with ExitStack() as stack:
        os.sched_setaffinity(0, cluster_cores)
        try:
            cluster = stack.enter_context(
                deploy_cluster(config.create_temp_directory(), *flags, fsync="on")
            )
        finally:
            os.sched_setaffinity(0, original_cores)
        yield cluster


async def _measure_failover_seconds(
    cluster: ClusterDeployment, stop_signal: signal.Signals
) -> float:
    """Send `stop_signal` to a match's owner, time a request through a follower, and restart it."""
    owner, follower, _ = cluster.nodes
    links = await create_match(owner.host_link)
    follower_gm_link = links.gm.replace(f":{owner.port}/", f":{follower.port}/")
    async with join(follower_gm_link) as gm:
        async with join(links.players[0]) as red:
            await red.say("This node owns the match")
        await gm.say("This one follows")
        start_time = time.perf_counter()
        os.kill(owner.pid, stop_signal)
        if stop_signal == signal.SIGTERM:
            # Wait for the exit: otherwise the owner could still respond, with no failover.
            await asyncio.to_thread(owner.stop)
        await gm.say("Anyone there?")
        failover_seconds = time.perf_counter() - start_time
    owner.kill()
    await asyncio.to_thread(owner.start)
    return failover_seconds
