"""A cache of query results for a match's current state, shared by all of its connections."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import cast

from skirmish_rules.state import State

MAX_ENTRY_COUNT = 16
LIFETIME_SECONDS = 10
"""Clients query a new state at once, so a longer lifetime would only hold memory."""


@dataclass(slots=True)
class _Entry:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    result: object = None


class QueryCache:
    """Holds the most recently used results for one state, and joins concurrent equal queries."""

    __slots__ = ("_entries", "_expiry_timer", "_state")

    def __init__(self) -> None:
        self._state: State | None = None
        self._entries: dict[Hashable, _Entry] = {}
        self._expiry_timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return len(self._entries)

    async def fetch_result[T](
        self, state: State, key: Hashable, compute_result: Callable[[], Awaitable[T]]
    ) -> T:
        """Return the result for `key` in `state`. On a cache miss, await `compute_result()`."""
        if state is not self._state:
            self.clear_entries()
            self._state = state
            loop = asyncio.get_running_loop()
            self._expiry_timer = loop.call_later(LIFETIME_SECONDS, self.clear_entries)
        entry = self._entries.pop(key, None) or _Entry()
        self._entries[key] = entry
        if len(self._entries) > MAX_ENTRY_COUNT:
            del self._entries[next(iter(self._entries))]
        # If the lock's holder fails or is cancelled, the next waiter computes the result.
        async with entry.lock:
            if entry.result is None:
                entry.result = await compute_result()
        return cast("T", entry.result)

    def clear_entries(self) -> None:
        if self._expiry_timer:
            self._expiry_timer.cancel()
        self._state = self._expiry_timer = None
        self._entries.clear()
