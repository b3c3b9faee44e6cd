"""The server's handle on one worker process."""

import asyncio
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from skirmish_server.workers.serialization import Payload

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _CREATION_FLAGS = 0


type JobResult = tuple[Payload, float]
"""A job's serialized outcome, and its CPU seconds."""


class WorkerExitedError(Exception):
    """The worker process could not be started, or exited before it returned a result."""


class WorkerProcess:
    """A process that starts with its first job.

    A thread does the blocking I/O, so that spawning never holds the event loop, and so that any
    implementation of that loop works, with or without support for subprocesses.
    """

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._io_thread = ThreadPoolExecutor(1, "worker-io")
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    @property
    def has_exited(self) -> bool:
        return self._is_stopped or (self._process is not None and self._process.poll() is not None)

    async def run_job(self, payload: Payload) -> JobResult:
        return await asyncio.wrap_future(self._io_thread.submit(self._exchange_messages, payload))

    def stop(self) -> None:
        """Kill the process, which holds only caches. This is idempotent, and does not block."""
        if not self._is_stopped:
            self._is_stopped = True
            if self._process:
                self._process.kill()
            self._io_thread.submit(self._reap_process)
            self._io_thread.shutdown(wait=False)

    def _exchange_messages(self, payload: Payload) -> JobResult:
        try:
            process = self._process = self._process or self._spawn_process()
            assert process.stdin
            assert process.stdout
            # `stop` may have run while there was no process to kill.
            if self._is_stopped:
                raise WorkerExitedError("it was stopped")
            pickle.dump(payload, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            outcome, cpu_seconds = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            exit_code = self._reap_process()
            raise WorkerExitedError(f"{error!r}, exit code {exit_code}") from None
        return outcome, cpu_seconds

    def _spawn_process(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            # -P keeps the working directory off `sys.path`, unless it is on the server's.
            [sys.executable, "-P", "-m", __package__, str(self._niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Libraries' warnings may quote an uploaded file, and are not lines of the JSON log.
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            creationflags=_CREATION_FLAGS,
        )

    def _reap_process(self) -> int | None:
        """Close the pipes, wait for the process to exit, and return its exit code."""
        if self._process is None:
            return None
        with suppress(OSError), self._process:
            self._process.kill()
        return self._process.wait()
