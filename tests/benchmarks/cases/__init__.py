"""The table of benchmark cases. The command line and `--json` call a case a row."""

import gc
from collections.abc import Awaitable, Callable

from tests.benchmarks.config import BenchmarkConfig, BenchmarkError
from tests.benchmarks.results import CaseResult
lazy from tests.benchmarks.cases.bytes_per_shot import measure_bytes_per_shot
lazy from tests.benchmarks.cases.cluster import measure_cluster
lazy from tests.benchmarks.cases.crowd import measure_crowd
lazy from tests.benchmarks.cases.isolation.small_match import (
    measure_cluster_isolation,
    measure_server_isolation,
)
lazy from tests.benchmarks.cases.large_table import measure_large_table
lazy from tests.benchmarks.cases.long_match import measure_long_match
lazy from tests.benchmarks.cases.many_clients import measure_many_clients
lazy from tests.benchmarks.cases.memory import measure_memory
lazy from tests.benchmarks.cases.odds import measure_odds
lazy from tests.benchmarks.cases.open_play import measure_open_play
lazy from tests.benchmarks.cases.page_clients import measure_page_clients
lazy from tests.benchmarks.cases.refereed_play import measure_refereed_play
lazy from tests.benchmarks.cases.replay import measure_replay
lazy from tests.benchmarks.cases.scaling.cli_commands import measure_cli_commands
lazy from tests.benchmarks.cases.scaling.file_imports import measure_file_imports
lazy from tests.benchmarks.cases.scaling.page import measure_page
lazy from tests.benchmarks.cases.scaling.sdk_calls import measure_sdk_calls
lazy from tests.benchmarks.cases.scaling.walls import measure_walls
lazy from tests.benchmarks.cases.simulate import measure_simulate

# Each lambda defers its lazy import, so a run imports only the cases that it measures.
CASES: dict[str, Callable[[BenchmarkConfig], Awaitable[CaseResult]]] = {
    "open": lambda config: measure_open_play(config),
    "refereed": lambda config: measure_refereed_play(config),
    "crowd": lambda config: measure_crowd(config),
    "many": lambda config: measure_many_clients(config),
    "memory": lambda config: measure_memory(config),
    "replay": lambda config: measure_replay(config),
    "long": lambda config: measure_long_match(config),
    "odds": lambda config: measure_odds(config),
    "simulate": lambda config: measure_simulate(config),
    "bytes": lambda config: measure_bytes_per_shot(config),
    "pages": lambda config: measure_page_clients(config),
    "cluster": lambda config: measure_cluster(config),
    "large": lambda config: measure_large_table(config),
    "isolation.server": lambda config: measure_server_isolation(config),
    "isolation.cluster": lambda config: measure_cluster_isolation(config),
    "wide.commands": lambda config: measure_cli_commands(config),
    "wide.calls": lambda config: measure_sdk_calls(config),
    "wide.page": lambda config: measure_page(config),
    "wide.walls": lambda config: measure_walls(config),
    "wide.files": lambda config: measure_file_imports(config),
}
NODE_PEER_CASES = frozenset({"open", "crowd", "memory", "bytes"})
"""The cases that start a Node.js server from `peers/`."""


def expand_case_name(name: str) -> list[str]:
    """Return the cases that `name` selects: one case, or every case in a group such as `wide`."""
    case_names = [
        case_name for case_name in CASES if name in (case_name, case_name.partition(".")[0])
    ]
    if not case_names:
        raise BenchmarkError(f"Unknown row {name!r}. Choose from: {', '.join(CASES)}.")
    return case_names


async def run_case(case_name: str, config: BenchmarkConfig) -> CaseResult:
    # Freeze the objects of earlier cases, so that GC traversal of them is not timed in this one.
    gc.collect()
    gc.freeze()
    return await CASES[case_name](config)
