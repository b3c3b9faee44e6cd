"""Preparation of a table's geometry ahead of the first request that needs it."""

import asyncio
from contextlib import suppress
from contextvars import Context
from functools import cache
from importlib import import_module

from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.table.geometry import get_geometry
from skirmish_server.workers.jobs import run_job
from skirmish_server.workers.workload import GEOMETRY_MODULES, Workload, classify_state

_warm_up_tasks: set[asyncio.Task[None]] = set()


async def import_geometry_modules() -> None:
    """Import numpy and shapely on a thread: on first use, that would hold the loop for 100 ms."""
    if not _import_modules.cache_info().currsize:
        await asyncio.to_thread(_import_modules)


def start_warm_up(match_id: str, state: State) -> None:
    """If the match's queries will run in a worker, start one and build the geometry there."""
    if classify_state(state) is Workload.LONG:
        # An empty context, so that the current request is not charged.
        task = asyncio.create_task(_warm_up_worker(match_id, state), context=Context())
        _warm_up_tasks.add(task)
        task.add_done_callback(_warm_up_tasks.discard)


@cache
def _import_modules() -> None:
    for module_name in GEOMETRY_MODULES:
        import_module(module_name)


async def _warm_up_worker(match_id: str, state: State) -> None:
    # After a failure, the first request builds the geometry.
    with suppress(RefusalError):
        await run_job(Workload.LONG, match_id, _build_geometry, state)


def _build_geometry(state: State) -> None:
    """Query each of the lazily built structures that a move needs."""
    geometry = get_geometry(state)
    geometry.can_stand_at(geometry.centre)
    geometry.graph.layer.filter_unblocked_corners(geometry.graph.layer.corners[:1])
