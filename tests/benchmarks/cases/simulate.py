"""The `simulate` case: bot matches per CPU-second, compared with the first release."""

import os
import resource
import subprocess
import sys
import tarfile
from compileall import compile_dir
from io import BytesIO
from pathlib import Path

from skirmish_rules.damage import SYSTEMS
from tests.benchmarks.config import BENCHMARKS_DIRECTORY, BenchmarkConfig, BenchmarkError
from tests.benchmarks.results import CaseResult, Metric, compute_ratio

PROJECT_DIRECTORY = BENCHMARKS_DIRECTORY.parents[1]
PACKAGE_DIRECTORIES = ("rules", "protocol", "server", "clients")
RELEASE_COMMIT = "03aa70e901c563c0b9a425d252baac1d991cbc0c"
MATCH_COUNT = 24
"""Per series: each pairing of the stock crews, twice."""

MIN_SPEEDUP = 3
SERIES_FLAGS = {"stock": (), "mixed": ("--mixed",)}


async def measure_simulate(config: BenchmarkConfig) -> CaseResult:
    release_directory = _extract_release(config) if config.include_peers else None
    system_names = list(SYSTEMS) if config.scale >= 1 else ["margin"]
    metrics = []
    for system_name in system_names:
        for series_name, flags in SERIES_FLAGS.items():
            subject, arguments = f"{system_name}, {series_name}", ("--system", system_name, *flags)
            rate = _measure_rate(config, f"Skirmish: {subject}", PROJECT_DIRECTORY, arguments)
            metrics.append(rate)
            if release_directory:
                baseline = _measure_rate(
                    config, f"First release: {subject}", release_directory, arguments
                )
                speedup = compute_ratio(
                    f"Speed, over the release: {subject}", rate, baseline, lower_bound=MIN_SPEEDUP
                )
                metrics += [baseline, speedup]
    return CaseResult(
        "Simulated matches",
        f"One run of `skirmish simulate --workers 1 --matches {config.scale_count(MATCH_COUNT)}`, "
        "including its start-up. The first release is extracted from git, and runs on the same "
        "interpreter and libraries. Below scale 1, only `margin` is measured.",
        metrics,
    )


def _extract_release(config: BenchmarkConfig) -> Path:
    """Return a new directory with the source of `RELEASE_COMMIT`, compiled to bytecode."""
    command = ["git", "-C", PROJECT_DIRECTORY, "archive", RELEASE_COMMIT, *PACKAGE_DIRECTORIES]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        raise BenchmarkError(
            f"git cannot read {RELEASE_COMMIT}. Fetch the full history, or pass --no-peers. "
            f"{archive.stderr.decode()}"
        )
    release_directory = config.create_temp_directory()
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as tar_file:
        tar_file.extractall(release_directory)
    compile_dir(release_directory, quiet=1)
    return release_directory


def _measure_rate(
    config: BenchmarkConfig, name: str, source_directory: Path, arguments: tuple[str, ...]
) -> Metric:
    """Return the matches per CPU-second of the command line in `source_directory`."""
    match_count = config.scale_count(MATCH_COUNT)
    python_path = os.pathsep.join(str(source_directory / path) for path in PACKAGE_DIRECTORIES)
    start_seconds = _get_child_cpu_seconds()
    process = subprocess.run(
        [
            *(sys.executable, "-m", "skirmish_cli", "simulate", *arguments),
            *("--workers", "1", "--matches", str(match_count)),
        ],
        env=os.environ | {"PYTHONPATH": python_path},
        capture_output=True,
        check=False,
    )
    if process.returncode:
        raise BenchmarkError(f"{name} failed: {process.stderr.decode()}")
    return Metric(name, match_count / (_get_child_cpu_seconds() - start_seconds), "per CPU-second")


def _get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
