"""Functions for worker processes to run, and a job that a test holds open."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from tests.support.match_clients import wait_until


def get_worker_pid(*_):
    return os.getpid()


def exit_abruptly(*_):
    os._exit(1)


def print_to_descriptor(text):
    return os.write(1, text.encode())


def raise_unpicklable_error():
    raise ValueError(lambda: None)


def consume_cpu(cpu_seconds):
    deadline = time.thread_time() + cpu_seconds
    while time.thread_time() < deadline:
        pass


def wait_for_file(started_path, release_path):
    """Write this process's id to `started_path`, and return once `release_path` exists."""
    started_path.write_text(str(os.getpid()))
    while not release_path.exists():
        time.sleep(0.01)


@asynccontextmanager
async def hold_job(directory, run_job):
    """Occupy a worker through `run_job(function, *args)`, and yield the task and its pid."""
    directory.mkdir()
    started_path, release_path = directory / "started", directory / "release"
    task = asyncio.ensure_future(run_job(wait_for_file, started_path, release_path))
    try:
        await wait_until(lambda: started_path.exists() and started_path.read_text())
        yield task, int(started_path.read_text())
    finally:
        release_path.touch()
        await asyncio.gather(task, return_exceptions=True)
