"""`QueryCache`: one computation for each key and state, in bounded memory."""

import asyncio

import pytest

from skirmish_server.live import query_cache
from skirmish_server.live.query_cache import MAX_ENTRY_COUNT, QueryCache

STATE, NEXT_STATE = object(), object()


class CountingQuery:
    """Returns its call count, once `release_event` is set."""

    def __init__(self, is_blocked=False):
        self.call_count = 0
        self.release_event = asyncio.Event()
        if not is_blocked:
            self.release_event.set()

    async def __call__(self):
        self.call_count += 1
        await self.release_event.wait()
        return self.call_count


async def start_fetches(cache, query, task_count):
    tasks = [
        asyncio.create_task(cache.fetch_result(STATE, "key", query)) for _ in range(task_count)
    ]
    await asyncio.sleep(0)
    return tasks


async def test_concurrent_and_later_queries_share_result_until_state_changes():
    cache, query = QueryCache(), CountingQuery(is_blocked=True)
    tasks = await start_fetches(cache, query, 3)
    query.release_event.set()
    assert await asyncio.gather(*tasks) == [1, 1, 1]
    assert await cache.fetch_result(STATE, "key", query) == 1
    assert await cache.fetch_result(NEXT_STATE, "key", query) == 2


async def test_cancelled_query_does_not_cancel_waiting_query():
    cache, query = QueryCache(), CountingQuery(is_blocked=True)
    first_task, second_task = await start_fetches(cache, query, 2)
    first_task.cancel()
    query.release_event.set()
    assert await second_task == 2


async def test_failure_is_not_cached():
    async def raise_error():
        raise KeyError

    cache = QueryCache()
    with pytest.raises(KeyError):
        await cache.fetch_result(STATE, "key", raise_error)
    assert await cache.fetch_result(STATE, "key", CountingQuery()) == 1


async def test_least_recently_used_entry_is_evicted_and_idle_cache_empties(monkeypatch):
    monkeypatch.setattr(query_cache, "LIFETIME_SECONDS", 0)
    cache, query = QueryCache(), CountingQuery()
    for key in range(2 * MAX_ENTRY_COUNT):
        assert await cache.fetch_result(STATE, "menu", query) == 1
        await cache.fetch_result(STATE, key, query)
    assert len(cache) == MAX_ENTRY_COUNT
    # Timers run in order, so the expiry precedes the end of any longer sleep.
    await asyncio.sleep(0.001)
    assert len(cache) == 0
