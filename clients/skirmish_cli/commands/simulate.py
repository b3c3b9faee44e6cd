"""`skirmish simulate`: play a series of seeded bot matches in parallel."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal
lazy from concurrent.futures import ProcessPoolExecutor

from typer import Option
lazy from msgspec import json
lazy from rich.console import Console
lazy from rich.progress import track

from skirmish_cli.commands.parameters import JsonFlag, SystemOption
lazy from skirmish_analysis.lab.series_summary import summarize_series
lazy from skirmish_analysis.lab.simulation import MatchSummary, SeriesConfig, simulate_match
lazy from skirmish_cli.output.simulation import iter_report_lines


def run_simulate(
    system: SystemOption = "margin",
    match_count: Annotated[int, Option("--matches", min=1, help="The number of matches.")] = 100,
    seed: Annotated[int, Option(help="The random seed. The same seed gives the same report.")] = 0,
    opponent: Annotated[
        Literal["bot", "random"], Option("--against", help="The bot's opponent.")
    ] = "bot",
    seat_count: Annotated[int, Option("--seats", help="Crews in each match, from 2 to 4.")] = 2,
    mode: Annotated[Literal["refereed", "open"], Option(help="The play mode.")] = "refereed",
    is_mixed: Annotated[
        bool, Option("--mixed", help="Use random legal crews and every table.")
    ] = False,
    worker_count: Annotated[
        int | None,
        Option("--workers", min=1, help="The number of processes.", show_default="one per core"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play seeded bot matches, rotating seats and crews, and print their statistics."""
    series_config = SeriesConfig(system, seed, opponent, seat_count, mode, is_mixed)
    match_summaries = track(
        play_series(series_config, match_count, worker_count),
        description="Playing",
        total=match_count,
        console=Console(stderr=True),
        transient=True,
        # Redraw after each match instead: forking workers is unsafe while a refresh thread runs.
        auto_refresh=False,
        disable=not sys.stderr.isatty(),
    )
    series_summary = summarize_series(series_config, list(match_summaries))
    print(
        json.encode(series_summary).decode()
        if as_json
        else "\n".join(iter_report_lines(series_summary))
    )


def play_series(
    series_config: SeriesConfig, match_count: int, worker_count: int | None
) -> Iterator[MatchSummary]:
    """Yield each match's summary in index order, so that `worker_count` cannot affect a report."""
    # The geometry's matrices are small, but OpenBLAS would start a thread per core in each worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    worker_count = min(match_count, worker_count or os.cpu_count() or 1)
    if worker_count == 1:
        yield from map(partial(simulate_match, series_config), range(match_count))
        return
    pool = ProcessPoolExecutor(
        worker_count, initializer=_initialize_worker, initargs=gc.get_threshold()
    )
    try:
        yield from pool.map(partial(simulate_match, series_config), range(match_count))
    finally:
        pool.shutdown(cancel_futures=True)


def _initialize_worker(*gc_thresholds: int) -> None:
    # Only the parent handles Ctrl-C. Otherwise each worker would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*gc_thresholds)
