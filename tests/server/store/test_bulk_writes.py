"""A long import or rewind is atomic, and other matches commit while it is in progress."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

import asyncpg
import pytest

from skirmish_server.store import bulk_writes
from skirmish_server.store.contract import (
    CutStepRow,
    DuplicateWriteError,
    JournalRow,
    MatchHead,
    SnapshotRow,
    StepRow,
    StoreError,
    Truncation,
)
from skirmish_server.store.sqlite.read_only import ReadOnlySqliteStore
from tests.support.store_fixtures import (
    make_rewind_write,
    make_step_write,
    open_store,
    read_live_step_bodies,
)

STEP_COUNT = 60
BODIES = [f"imported {seq}" for seq in range(1, STEP_COUNT + 1)]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(bulk_writes, "MAX_PAGE_ROWS", 2)


@pytest.fixture(params=["db", "pg_url"], ids=["sqlite", "postgres"])
def db_location(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def store(db_location):
    async with closing_store(await open_store(db_location)) as opened_store:
        yield opened_store


@asynccontextmanager
async def closing_store(store):
    try:
        yield store
    finally:
        await store.close()


def make_import_write():
    write = make_step_write(1, STEP_COUNT, 0, images={"image hash": b"image"}, secret=(1, "secret"))
    write.head = MatchHead(62, 0, STEP_COUNT, "hash 62")
    write.steps = [
        StepRow("m", seq, seq, seq - 1, body, f"hash {seq}") for seq, body in enumerate(BODIES, 1)
    ]
    write.cut_steps = [CutStepRow("m", 61, 61, 60, "cut", "hash 61", 62)]
    write.journal_rows = [JournalRow("m", 62, "Rewound", "note", "hash 62")]
    write.snapshots = [SnapshotRow(5, "hash 5", "v1", "state")]
    return write


async def assert_imported(store):
    assert (await store.find_match("m")).head.rev == 62
    assert (await store.read_records("m", 0, 100, True)).bodies == [*BODIES, "cut", "note"]
    assert (await store.read_log_until("m", 9, "v1")).snapshot.state == "state"
    assert await store.find_image("image hash") == b"image"
    assert await store.read_secret("m", 1) == "secret"


async def test_other_match_commits_before_an_earlier_import(store):
    await store.commit_write(make_step_write(1, 3, 0, "a"))
    import_task = asyncio.ensure_future(store.commit_write(make_import_write()))
    await asyncio.sleep(0)
    await store.commit_write(make_step_write(2, 5, 1, "a"))
    assert await store.find_match("m") is None
    await import_task
    await assert_imported(store)


async def test_concurrent_and_later_retries_store_one_import(store):
    attempts = [store.commit_write(make_import_write()) for _ in range(2)]
    assert (await asyncio.gather(*attempts, return_exceptions=True)).count(None) == 1
    with pytest.raises((DuplicateWriteError, StoreError)):
        await store.commit_write(make_import_write())
    await assert_imported(store)


async def test_failed_import_stores_nothing_and_can_be_repeated(store):
    write = make_import_write()
    write.steps.append(write.steps[0])
    with pytest.raises(StoreError):
        await store.commit_write(write)
    assert await store.find_match("m") is None
    assert await read_live_step_bodies(store) == []
    await store.commit_write(make_import_write())
    await assert_imported(store)


async def test_cancelled_import_leaves_no_rows(db):
    async with closing_store(await open_store(db)) as store:
        import_task = asyncio.ensure_future(store.commit_write(make_import_write()))
        while not await read_live_step_bodies(store):
            pass
        import_task.cancel()
        await asyncio.wait([import_task])
        assert await read_live_step_bodies(store) == []


async def test_small_write_replaces_an_import_of_the_same_match(db):
    async with closing_store(await open_store(db)) as store:
        import_task = asyncio.ensure_future(store.commit_write(make_import_write()))
        while not await read_live_step_bodies(store):
            pass
        await store.commit_write(make_step_write(1, 3, 0))
        with pytest.raises(StoreError, match="another attempt"):
            await import_task
        assert await read_live_step_bodies(store) == ["step 1"]


async def test_rows_staged_before_a_crash_pass_the_check_and_are_removed(db, tmp_path):
    crashed_path = tmp_path / "crashed.db"
    async with closing_store(await open_store(db)) as store:
        import_task = asyncio.ensure_future(store.commit_write(make_import_write()))
        while not await read_live_step_bodies(store):
            pass
        with closing(sqlite3.connect(db)) as connection:
            connection.execute("vacuum into ?", [str(crashed_path)])
        await import_task
    async with closing_store(await ReadOnlySqliteStore.open(crashed_path)) as store:
        assert await read_live_step_bodies(store)
        assert await store.list_match_ids() == []
        assert not await store.has_match("m")
    async with closing_store(await open_store(crashed_path)) as store:
        assert await read_live_step_bodies(store) == []


async def test_other_match_commits_during_a_long_rewind_on_postgres(pg_url):
    async with (
        closing_store(await open_store(pg_url)) as store,
        closing_store(await asyncpg.connect(pg_url)) as connection,
    ):
        await store.commit_write(make_step_write(1, 3, 0))
        rewind = make_rewind_write(2, 1, after_seq=0)
        rewind.truncation = Truncation(0, 2, event_count=bulk_writes.MIN_BULK_TRUNCATION_EVENTS)
        async with connection.transaction():
            await connection.execute("select from skirmish.steps for update")
            rewind_task = asyncio.ensure_future(store.commit_write(rewind))
            await store.commit_write(make_step_write(1, 3, 0, "a"))
            assert not rewind_task.done()
        await rewind_task
        assert await read_live_step_bodies(store) == []
