"""Accounting of the CPU time that one request uses, on the event loop and in workers."""

from collections.abc import Coroutine, Generator
from contextvars import ContextVar
from time import thread_time
from types import coroutine
from typing import Any

_current_account: ContextVar[CpuAccount | None] = ContextVar("cpu_account", default=None)


class CpuAccount:
    """The CPU time of a request of the match `match_id`, or of the host if that is None."""

    __slots__ = ("cpu_seconds", "match_id")

    def __init__(self, match_id: str | None) -> None:
        self.match_id = match_id
        self.cpu_seconds = 0.0

    async def measure_coroutine[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Await `work`, and add its CPU time and that of its jobs. Waiting adds nothing."""
        with _current_account.set(self):
            return await self._measure_steps(work)

    @coroutine
    def _measure_steps[T](self, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """Delegate to `work` as `await` does, timing each run between two suspensions."""
        thrown_error: BaseException | None = None
        while True:
            start_time = thread_time()
            try:
                future = work.throw(thrown_error) if thrown_error else work.send(None)
            except StopIteration as stop:
                return stop.value  # type: ignore[no-any-return]
            finally:
                self.cpu_seconds += thread_time() - start_time
                thrown_error = None
            try:
                yield future
            except BaseException as error:
                thrown_error = error


def charge_cpu_time(cpu_seconds: float) -> None:
    """Add `cpu_seconds` to the account of the current request, if it has one."""
    if account := _current_account.get():
        account.cpu_seconds += cpu_seconds


def get_current_match_id() -> str | None:
    account = _current_account.get()
    return account.match_id if account else None
