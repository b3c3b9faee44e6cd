"""The `large` case: the time to create a match on 9,000 walls, and then to get its first answer."""

from collections import defaultdict
from time import perf_counter

from skirmish_client import create_match, join
from skirmish_protocol.wire.map_file import MapFile
from tests.benchmarks.cases.isolation.neighbours import complete_setup
from tests.benchmarks.config import BenchmarkConfig
from tests.benchmarks.results import CaseResult, apply_upper_bound, summarize_samples
from tests.benchmarks.servers import Server, start_skirmish
from tests.support.large_maps import WALL_COUNT, WALL_MAP_BUILDERS

TARGET_SECONDS = {
    "creating the match": 2,
    "joining and deploying": 1,
    "the first answer": 1,
    "CPU for all three": None,
}


async def measure_large_table(config: BenchmarkConfig) -> CaseResult:
    wall_count, metrics = config.scale_count(WALL_COUNT), []
    for map_name, build_map in WALL_MAP_BUILDERS.items():
        map_file, samples = build_map(wall_count), defaultdict(list)
        for _ in range(config.repeat_count):
            async with start_skirmish(config) as server:
                durations = await _time_match_start(server, map_file)
            for quantity, seconds in zip(TARGET_SECONDS, durations, strict=True):
                samples[quantity].append(seconds)
        metrics += [
            apply_upper_bound(
                summarize_samples(f"{map_name.capitalize()}: {quantity}", samples[quantity], "s"),
                target_seconds,
            )
            for quantity, target_seconds in TARGET_SECONDS.items()
        ]
    return CaseResult(
        f"A table of {wall_count:,} walls",
        "Each sample starts a new server, so creating the match includes starting a worker "
        "process, and reading and checking the map. The first answer is the SDK's `legal_actions` "
        "for the first turn, with suggested moves, followed by one figure's `reach`. "
        "Deploying has the same target, because it waits for the geometry that the answer uses.",
        metrics,
    )


async def _time_match_start(server: Server, map_file: MapFile) -> list[float]:
    """Return the seconds of each quantity in `TARGET_SECONDS`."""
    with server.attach_profiler(), server.measure_time() as elapsed_time:
        start_time = perf_counter()
        links = await create_match(server.url, map=map_file)
        creation_time = perf_counter()
        async with join(links.players[0]) as red, join(links.players[1]) as blue:
            player = await complete_setup((red, blue))
            setup_time = perf_counter()
            actions = await player.fetch_actions()
            await player.reach(actions.can_move[0])
            answer_time = perf_counter()
    return [
        creation_time - start_time,
        setup_time - creation_time,
        answer_time - setup_time,
        elapsed_time.cpu_seconds,
    ]
