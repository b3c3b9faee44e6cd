"""Running a function according to its workload. The pools, like the cores, are per process."""

import os
from collections.abc import Callable

from skirmish_server.limits import Limits
from skirmish_server.workers.cpu_account import get_current_match_id
from skirmish_server.workers.pool import QueueKey, WorkerPool
from skirmish_server.workers.serialization import deserialize_value, serialize_value
from skirmish_server.workers.workload import Workload

POOLS = {
    Workload.SHORT: WorkerPool(niceness=2, reserves_workers=False),
    Workload.LONG: WorkerPool(niceness=5, reserves_workers=True),
}


def configure_pools(limits: Limits) -> None:
    for pool in POOLS.values():
        pool.limits, pool.max_worker_count = limits, limits.workers
    # A second worker keeps one mispredicted job from delaying all others, even on one core.
    POOLS[Workload.SHORT].max_worker_count = min(
        limits.workers, max(2, os.process_cpu_count() or 1)
    )


def stop_idle_workers() -> None:
    for pool in POOLS.values():
        pool.stop_idle_workers()


async def run_job[*Ts, T](
    workload: Workload, match_id: str, function: Callable[[*Ts], T], *args: *Ts
) -> T:
    """Return `function(*args)`, computed inline or in the worker that has the match's table.

    `function` must be a pure module-level function, and `args` and its result picklable.
    """
    if workload is Workload.INLINE:
        return function(*args)
    return await _run_in_pool(workload, QueueKey(match_id, has_affinity=True), function, args)


async def run_in_process[*Ts, T](
    function: Callable[[*Ts], T], *args: *Ts, workload: Workload = Workload.LONG
) -> T:
    """Like `run_job`, for work that needs no live table, such as parsing a file or a whole log.

    Each match has a separate queue for these jobs, so that they never delay its commands.
    """
    if workload is Workload.INLINE:
        return function(*args)
    queue_key = QueueKey(get_current_match_id(), has_affinity=False)
    return await _run_in_pool(workload, queue_key, function, args)


async def _run_in_pool[T](
    workload: Workload, queue_key: QueueKey, function: Callable[..., T], args: object
) -> T:
    outcome = await POOLS[workload].run_job(queue_key, serialize_value((function, args)))
    result: T
    result, error = deserialize_value(outcome)
    if error is None:
        return result
    try:
        raise error
    finally:
        # The traceback references this frame, and a cycle would keep `args` in memory.
        del error
