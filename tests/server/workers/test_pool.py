"""Worker pools: scheduling, affinity, failures, and accounting of CPU time."""

import asyncio
import os
import signal
import sys
from functools import partial
from time import monotonic_ns

import psutil
import pytest
from msgspec.structs import replace

from skirmish_rules import presets
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_server.limits import Limits
from skirmish_server.workers import pool
from skirmish_server.workers.cpu_account import CpuAccount
from skirmish_server.workers.jobs import POOLS, configure_pools, run_job, stop_idle_workers
from skirmish_server.workers.workload import Workload
from tests.support.match_clients import wait_until
from tests.support.worker_jobs import (
    consume_cpu,
    exit_abruptly,
    get_worker_pid,
    hold_job,
    print_to_descriptor,
    raise_unpicklable_error,
)

run_long_job = partial(run_job, Workload.LONG)


@pytest.fixture(autouse=True)
def empty_pools():
    stop_idle_workers()
    configure_pools(Limits())


async def test_each_match_keeps_a_lower_priority_worker_until_idle():
    pids = [await run_long_job(match_id, get_worker_pid) for match_id in "abab"]
    assert pids[:2] == pids[2:]
    assert pids[0] != pids[1]
    assert psutil.Process(pids[0]).nice() > psutil.Process().nice()
    configure_pools(Limits(worker_idle_seconds=0.01))
    await run_long_job("a", get_worker_pid)
    await wait_until(lambda: not psutil.pid_exists(pids[0]))
    assert psutil.pid_exists(pids[1])


async def test_full_pool_serves_matches_in_rotation_and_spares_short_jobs(tmp_path):
    configure_pools(Limits(workers=1))
    async with hold_job(tmp_path / "job", partial(run_long_job, "a")):
        jobs = asyncio.gather(*(run_long_job(match_id, monotonic_ns) for match_id in "aabbc"))
        assert await run_job(Workload.SHORT, "d", get_worker_pid) != os.getpid()
        assert not jobs.done()
    served_jobs = sorted(zip(await jobs, "aabbc", strict=True))
    assert "".join(match_id for _, match_id in served_jobs) == "bcaba"


async def test_crash_refuses_only_its_own_job():
    crash, pid = await asyncio.gather(
        run_long_job("a", exit_abruptly), run_long_job("a", get_worker_pid), return_exceptions=True
    )
    assert crash.code == "busy"
    psutil.Process(pid).kill()
    # A process is a zombie as soon as its main thread is, before its parent can see it exit.
    await wait_until(lambda: os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    assert await run_long_job("a", get_worker_pid) != pid


async def test_job_is_refused_if_no_worker_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(RefusalError, match="worker process failed"):
        await run_long_job("a", get_worker_pid)
    assert POOLS[Workload.LONG].worker_count == 0


async def test_unexpected_error_keeps_its_type_its_traceback_and_the_worker():
    pid = await run_long_job("a", get_worker_pid)
    with pytest.raises(ZeroDivisionError, match="in _run_job"):
        await run_long_job("a", divmod, 1, 0)
    with pytest.raises(RuntimeError, match="in raise_unpicklable_error"):
        await run_long_job("a", raise_unpicklable_error)
    assert await run_long_job("a", get_worker_pid) == pid


async def test_worker_survives_a_certificate_reload_and_a_library_that_prints():
    pid = await run_long_job("a", get_worker_pid)
    os.kill(pid, signal.SIGHUP)
    assert await run_long_job("a", print_to_descriptor, "warning") == len("warning")
    assert await run_long_job("a", get_worker_pid) == pid


async def test_timeout_kills_the_worker():
    pid = await run_long_job("a", get_worker_pid)
    configure_pools(Limits(worker_seconds=0.05))
    with pytest.raises(RefusalError, match="timed out"):
        await run_long_job("a", consume_cpu, 1000)
    await wait_until(lambda: not psutil.pid_exists(pid))


async def test_cancelled_job_loses_its_worker_only_after_the_grace_period(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "CANCELLATION_GRACE_SECONDS", 1000)
    async with hold_job(tmp_path / "first", partial(run_long_job, "a")) as (task, pid):
        task.cancel()
    assert await run_long_job("a", get_worker_pid) == pid
    monkeypatch.setattr(pool, "CANCELLATION_GRACE_SECONDS", 0)
    async with hold_job(tmp_path / "second", partial(run_long_job, "a")) as (task, _):
        task.cancel()
        await wait_until(lambda: not psutil.pid_exists(pid))


async def test_table_returns_from_a_worker_as_the_same_object():
    state = replay_events(presets.create_stock_match())
    returned_state = await run_long_job("a", replace, state)
    assert returned_state == state
    assert returned_state.table is state.table


@pytest.mark.parametrize("workload", [Workload.INLINE, Workload.LONG])
async def test_account_includes_own_cpu_time_only(workload):
    busy_account, waiting_account = CpuAccount("a"), CpuAccount("a")
    await asyncio.gather(
        waiting_account.measure_coroutine(asyncio.sleep(0)),
        busy_account.measure_coroutine(run_job(workload, "a", consume_cpu, 0.2)),
        waiting_account.measure_coroutine(run_job(workload, "a", get_worker_pid)),
    )
    assert waiting_account.cpu_seconds < 0.2 <= busy_account.cpu_seconds
