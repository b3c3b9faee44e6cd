"""A pool of worker processes, which start on demand and are shared fairly between job queues."""

import asyncio
import logging
import os
from collections import deque
from functools import partial
from time import monotonic
from typing import NamedTuple

from skirmish_rules.refusal import RefusalError
from skirmish_server.limits import Limits
from skirmish_server.workers.cpu_account import charge_cpu_time
from skirmish_server.workers.serialization import Payload, serialize_value
from skirmish_server.workers.worker_process import JobResult, WorkerExitedError, WorkerProcess

log = logging.getLogger(__name__)

CANCELLATION_GRACE_SECONDS = 1
"""A cancelled job may run this much longer. Replacing its worker would cost about as much."""

_STARTUP_PAYLOAD = serialize_value((os.getpid, ()))


class WorkerFailedError(RefusalError):
    """A worker exited or timed out, which implies nothing about the job. It can be repeated."""


class _Job:
    __slots__ = ("payload", "result", "start_time", "task")

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.result: asyncio.Future[JobResult] = asyncio.Future()
        self.task: asyncio.Task[JobResult] | None = None
        self.start_time = 0.0


class QueueKey(NamedTuple):
    match_id: str | None
    """None for the host's requests."""
    has_affinity: bool
    """Whether the jobs use the match's table, whose geometry their last worker has cached."""


class _StartupKey(NamedTuple):
    """The key of a worker that is starting because the queue `queue_key` found none idle."""

    queue_key: QueueKey


class _IdleState(NamedTuple):
    affinity_key: QueueKey | None
    stop_timer: asyncio.TimerHandle


class WorkerPool:
    """Runs one job at a time from each queue, and serves the queues in rotation."""

    def __init__(self, niceness: int, reserves_workers: bool) -> None:
        """If `reserves_workers`, a queue with affinity loses its worker only in a full pool."""
        self.max_worker_count = 1
        self.limits = Limits()
        self._niceness = niceness
        self._reserves_workers = reserves_workers
        self._queues: dict[QueueKey, deque[_Job]] = {}
        """The waiting jobs, in the order in which their queues will be served."""
        self._busy_workers: dict[QueueKey | _StartupKey, WorkerProcess] = {}
        self._idle_workers: dict[WorkerProcess, _IdleState] = {}
        """The least recently used is first."""

    @property
    def worker_count(self) -> int:
        return len(self._busy_workers) + len(self._idle_workers)

    async def run_job(self, queue_key: QueueKey, payload: Payload) -> Payload:
        """Return the outcome of the job in `payload`, and charge its CPU time to the caller."""
        job = _Job(payload)
        self._queues.setdefault(queue_key, deque()).append(job)
        self._dispatch_jobs()
        try:
            outcome, cpu_seconds = await job.result
        except asyncio.CancelledError:
            if job.task:
                # Its CPU time will not be reported to this caller. This is an upper bound.
                charge_cpu_time(monotonic() - job.start_time)
                job.task.get_loop().call_later(CANCELLATION_GRACE_SECONDS, job.task.cancel)
            raise
        charge_cpu_time(cpu_seconds)
        return outcome

    def stop_idle_workers(self) -> None:
        for worker in list(self._idle_workers):
            self._stop_idle_worker(worker)

    def _dispatch_jobs(self) -> None:
        for worker in [worker for worker in self._idle_workers if worker.has_exited]:
            self._stop_idle_worker(worker)
        for queue_key, queue in list(self._queues.items()):
            while queue and queue[0].result.done():
                queue.popleft()
            is_runnable = bool(queue) and queue_key not in self._busy_workers
            if is_runnable and (idle_worker := self._request_worker(queue_key)):
                self._idle_workers.pop(idle_worker).stop_timer.cancel()
                self._start_job(queue_key, idle_worker, queue.popleft())
            if not queue:
                del self._queues[queue_key]

    def _request_worker(self, queue_key: QueueKey) -> WorkerProcess | None:
        """Return the best idle worker for the queue, or else start one if the pool has room.

        A job is not bound to a starting worker, because another usually becomes idle sooner.
        """
        shared_worker = None
        for worker, (affinity_key, _) in self._idle_workers.items():
            if affinity_key == queue_key:
                return worker
            # Choose the most recently used, so that a surplus worker stays idle and stops.
            if affinity_key is None or not self._reserves_workers:
                shared_worker = worker
        startup_key = _StartupKey(queue_key)
        if shared_worker or startup_key in self._busy_workers:
            return shared_worker
        if self.worker_count >= self.max_worker_count:
            return next(iter(self._idle_workers), None)
        self._start_job(startup_key, WorkerProcess(self._niceness), _Job(_STARTUP_PAYLOAD))
        return None

    def _start_job(self, key: QueueKey | _StartupKey, worker: WorkerProcess, job: _Job) -> None:
        self._busy_workers[key], job.start_time = worker, monotonic()
        job.task = asyncio.create_task(self._execute_job(worker, job.payload))
        job.task.add_done_callback(partial(self._finish_job, key, job))

    async def _execute_job(self, worker: WorkerProcess, payload: Payload) -> JobResult:
        timeout_seconds = self.limits.worker_seconds
        try:
            async with asyncio.timeout(timeout_seconds):
                return await worker.run_job(payload)
        except TimeoutError:
            log.error("A worker process timed out", extra={"cause": f"{timeout_seconds:g} s"})
            raise WorkerFailedError(*create_timeout_error(timeout_seconds).args) from None
        except WorkerExitedError as error:
            log.error("A worker process failed", extra={"cause": str(error)})
            message = "The server's worker process failed, so nothing was changed. Try again."
            raise WorkerFailedError("busy", message) from None

    def _finish_job(
        self, key: QueueKey | _StartupKey, job: _Job, task: asyncio.Task[JobResult]
    ) -> None:
        worker = self._busy_workers.pop(key)
        if task.cancelled():
            worker.stop()
        elif error := task.exception():
            worker.stop()
            # If no worker can start, the jobs that wait for one must fail instead of retrying.
            failed_jobs = self._queues.get(key.queue_key, ()) if type(key) is _StartupKey else [job]
            for failed_job in failed_jobs:
                if not failed_job.result.done():
                    failed_job.result.set_exception(error)
        else:
            self._mark_idle(worker, key if type(key) is QueueKey and key.has_affinity else None)
            if not job.result.done():
                job.result.set_result(task.result())
        if type(key) is QueueKey and key in self._queues:
            self._queues[key] = self._queues.pop(key)
        self._dispatch_jobs()

    def _mark_idle(self, worker: WorkerProcess, affinity_key: QueueKey | None) -> None:
        stop_timer = asyncio.get_running_loop().call_later(
            self.limits.worker_idle_seconds, self._stop_idle_worker, worker
        )
        self._idle_workers[worker] = _IdleState(affinity_key, stop_timer)

    def _stop_idle_worker(self, worker: WorkerProcess) -> None:
        self._idle_workers.pop(worker).stop_timer.cancel()
        worker.stop()


def create_timeout_error(timeout_seconds: float) -> RefusalError:
    return RefusalError("busy", f"The request timed out after {timeout_seconds:g} s.")
