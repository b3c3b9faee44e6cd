"""The `replay` case: events per CPU-second when matches load from SQLite without snapshots."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil

from skirmish_client import join
from skirmish_protocol.links import Link
from skirmish_rules.events import Event
from skirmish_server.history.replay import load_state_at
from skirmish_server.store.sqlite.store import SqliteStore
from tests.benchmarks.config import BenchmarkConfig, BenchmarkError
from tests.benchmarks.load_generator import (
    GM_SEAT_INDEX,
    create_scripted_matches,
    start_load_generator,
)
from tests.benchmarks.machine import measure_cpu_seconds
from tests.benchmarks.recordings import RECORDING_COUNT, load_match_scripts
from tests.benchmarks.results import CaseResult, compute_ratio, summarize_samples
from tests.benchmarks.servers import start_skirmish
lazy from tests.benchmarks.peers.event_sourcing import measure_peer_replay_seconds

type EventsByMatchId = dict[str, list[Event]]


async def measure_replay(config: BenchmarkConfig) -> CaseResult:
    db_path = config.create_temp_directory() / "skirmish.db"
    event_logs = await _populate_database(config, db_path)
    event_count = sum(map(len, event_logs.values()))
    rate_samples = [
        event_count / await _measure_replay_seconds(db_path, event_logs)
        for _ in range(config.repeat_count)
    ]
    skirmish_rate = summarize_samples("Skirmish: events a CPU-second", rate_samples, "")
    metrics = [skirmish_rate]
    if config.include_peers:
        peer_durations = measure_peer_replay_seconds(
            config.create_temp_directory() / "peer.db", event_logs.values(), config.repeat_count
        )
        peer_samples = [event_count / seconds for seconds in peer_durations]
        peer_rate = summarize_samples("eventsourcing: events a CPU-second", peer_samples, "")
        ratio = compute_ratio(
            "Skirmish over eventsourcing", skirmish_rate, peer_rate, lower_bound=10
        )
        metrics += [peer_rate, ratio]
    return CaseResult(
        f"Replay: {len(event_logs)} whole refereed matches, {event_count:,} events",
        "Skirmish loads each match as its server does, from a database whose snapshots have been "
        "deleted. The eventsourcing library loads the same events from its own SQLite store, into "
        "an aggregate that only counts them and stores each figure's latest event.",
        metrics,
    )


async def _populate_database(config: BenchmarkConfig, db_path: Path) -> EventsByMatchId:
    """Play the recorded matches into `db_path`, delete the snapshots, and return the events."""
    match_scripts = load_match_scripts(config, config.scale_count(RECORDING_COUNT))
    event_logs = {}
    async with start_skirmish(config, db_path=db_path) as server:
        plans = await create_scripted_matches(server, match_scripts)
        async with start_load_generator(server, plans) as generator:
            await generator.play_scripts()
        for gm_link in (plan.seats[GM_SEAT_INDEX] for plan in plans):
            async with join(gm_link) as gm:
                event_logs[Link.from_string(gm_link).token.match_id] = await gm.history()
    with closing(sqlite3.connect(db_path)) as connection, connection:
        connection.execute("delete from snapshots")
    return event_logs


async def _measure_replay_seconds(db_path: Path, event_logs: EventsByMatchId) -> float:
    """Return the CPU time to load the final state of every match in `event_logs`."""
    store = await SqliteStore.open(db_path)
    try:
        worker_start_time = _measure_worker_seconds()
        start_time = time.process_time()
        for match_id, events in event_logs.items():
            if (await load_state_at(store, match_id, len(events))).state.result is None:
                raise BenchmarkError(f"Match {match_id} has no result after {len(events)} events.")
        return time.process_time() - start_time + _measure_worker_seconds() - worker_start_time
    finally:
        await store.close()


def _measure_worker_seconds() -> float:
    """Return the CPU time of this process's workers, which replay the longest logs."""
    return sum(measure_cpu_seconds(child.pid) for child in psutil.Process().children())
