"""Cooperative iteration, for work whose result would cost as much to unpickle as to compute."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from time import perf_counter

SLICE_SECONDS = 0.001


async def iter_in_slices[T](items: Iterable[T]) -> AsyncIterator[T]:
    """Yield `items`, and let other tasks run whenever the iteration has taken `SLICE_SECONDS`."""
    deadline = perf_counter() + SLICE_SECONDS
    for item in items:
        yield item
        if perf_counter() > deadline:
            await asyncio.sleep(0)
            deadline = perf_counter() + SLICE_SECONDS


async def collect_in_slices[T](items: Iterable[T]) -> list[T]:
    return [item async for item in iter_in_slices(items)]
