"""Fair scheduling of queries between links, however many connections each link has."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from skirmish_protocol.wire.requests import ExpensiveRequest, Request
from skirmish_server.workers.pool import create_timeout_error


class QueryQueue:
    """Runs at most one cheap and one expensive query per link at a time.

    All spectators share a link, so a player waits behind at most one of their queries.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def acquire_slot(
        self, match_id: str | None, role: str, request: Request
    ) -> AsyncIterator[None]:
        lock = self._locks.setdefault(
            (match_id, role, isinstance(request, ExpensiveRequest)), asyncio.Lock()
        )
        try:
            async with asyncio.timeout(self._timeout_seconds), lock:
                # An inline query never suspends, so a link's backlog would run as one step.
                await asyncio.sleep(0)
                yield
        except TimeoutError:
            raise create_timeout_error(self._timeout_seconds) from None
