"""Tests of `move-to-postgres`, which imports a SQLite database into PostgreSQL."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from skirmish_client import host, join
from skirmish_server.app import open_server
from skirmish_server.store.contract import SnapshotRow, StoreError
from skirmish_server.store.postgres.sqlite_import import import_sqlite_database
from skirmish_server.store.sqlite.schema import MATCH_TABLES
from skirmish_server.store_factory import open_read_only_store
from tests.support.match_clients import TEST_LIMITS, connect_clients, create_connected_match
from tests.support.server_process import run_cli
from tests.support.store_fixtures import (
    commit_writes,
    make_rewind_write,
    make_step_write,
    open_store,
    read_live_step_bodies,
)


@pytest.fixture
async def populated_db(db):
    """The path of a database with three matches, and a row in every table that a server writes."""
    store = await open_store(db)
    binary_id_write = make_step_write(2, 5, 1, snapshots=[SnapshotRow(5, "hash 2", "v1", "state")])
    binary_id_write.request_id = "é\0"
    await commit_writes(
        store,
        make_step_write(1, 3, 0, secret=(1, "secret"), images={"p": b"\0shared"}),
        binary_id_write,
        make_step_write(3, 6, 2),
        make_rewind_write(4, 1, after_seq=5),
        make_step_write(1, 3, 0, "n", images={"p": b"\0shared"}),
        make_step_write(1, 3, 0, "o"),
    )
    await store.set_webhook("m", "hook")
    await store.close()
    return db


async def read_contents(db_location):
    async with AsyncExitStack() as stack:
        store = await open_read_only_store(db_location)
        stack.push_async_callback(store.close)
        return [
            await store.read_host_key(),
            await store.list_matches(0, 10),
            await store.read_records("m", 0, 10, include_steps=True),
            await store.read_log_until("m", 9, "v1"),
            await store.read_branch_index("m", 3),
            await store.find_receipt("m", "red", "é\0"),
            await store.read_secret("m", 1),
            await store.list_image_hashes("n"),
            await store.find_image("p"),
            await store.find_webhook("m"),
        ]


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


async def run_cli_async(*arguments):
    return await asyncio.to_thread(run_cli, *arguments)


async def test_imported_match_continues_with_same_links_and_dice_key(db, pg_url, postgres):
    async with open_server(db, limits=TEST_LIMITS) as sqlite_server, AsyncExitStack() as stack:
        match = await create_connected_match(stack, sqlite_server.host_link, mode="open")
        await match.complete_setup()
        await match.play_steps(8)
        await match.gm.rewind(to=(await match.gm.steps())[-3].position.seq, reason="again")
        record, key = await match.gm.export(), match.gm.room.key
        locked_result = await run_cli_async("move-to-postgres", pg_url, "--db", db)
        assert (locked_result.returncode, "is using" in locked_result.stderr) == (1, True)

    result = await run_cli_async("move-to-postgres", pg_url, "--db", db)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Moved 1 match to postgresql://127.0.0.1" in result.stdout
    assert postgres.password not in result.stdout

    async with (
        open_server(pg_url, port=sqlite_server.port, limits=TEST_LIMITS) as postgres_server,
        AsyncExitStack() as stack,
    ):
        assert postgres_server.host_link == sqlite_server.host_link
        assert (
            await run_cli_async("link", "--db", pg_url, "--port", sqlite_server.port)
        ).stdout.strip() == postgres_server.host_link
        await stack.enter_async_context(host(sqlite_server.host_link))
        imported_match = await connect_clients(stack, match.links)
        assert (await imported_match.gm.export(), imported_match.gm.room.key) == (record, key)
        await imported_match.gm.restore((await imported_match.gm.branches())[0].number, "as it was")
        await imported_match.play_steps(4)
        await imported_match.assert_states_consistent()
        assert "1 match: no damage found" in (await run_cli_async("check", "--db", pg_url)).stdout

    async with (
        open_server(db, port=sqlite_server.port, limits=TEST_LIMITS),
        join(match.links.gm) as gm,
    ):
        assert gm.state == match.gm.state
        assert gm.room.key.hash != key.hash


async def test_import_copies_all_data_and_preserves_source(populated_db, pg_url, store_factory):
    original_contents = await read_contents(populated_db)
    assert await import_sqlite_database(populated_db, pg_url, should_merge=False) == (
        3,
        0,
        {},
        True,
    )
    assert await read_contents(pg_url) == await read_contents(populated_db) == original_contents
    assert await (await store_factory()).find_backup_info("m") is None


def test_import_covers_every_sqlite_table(populated_db):
    query = "select name from sqlite_master where type = 'table' and name not like '%migrations'"
    expected_tables = {"server", "host_link", "matches", "pictures", "picture_uses", *MATCH_TABLES}
    # A staged match has no row in `matches`, so it is not imported.
    expected_tables.add("staged_matches")
    assert {name for (name,) in execute_sql(populated_db, query)} == expected_tables


async def test_interrupted_import_is_completed_by_rerun(
    populated_db, pg_url, postgres, sql_executor
):
    def kill_postgres_after_first_match(match_ids):
        yield match_ids[0]
        postgres.kill()
        yield from match_ids[1:]

    original_contents = await read_contents(populated_db)
    with pytest.raises(StoreError, match="Cannot use postgresql"):
        await import_sqlite_database(
            populated_db, pg_url, should_merge=False, track_progress=kill_postgres_after_first_match
        )
    postgres.start()
    assert await import_sqlite_database(populated_db, pg_url, should_merge=False) == (
        2,
        1,
        {},
        True,
    )
    assert await read_contents(pg_url) == original_contents
    assert sql_executor("select count(*) from copies") == "0"


async def test_repeated_import_overwrites_no_later_writes(populated_db, pg_url, store_factory):
    await import_sqlite_database(populated_db, pg_url, should_merge=False)
    target_store, source_store = await store_factory(), await open_store(populated_db)
    await target_store.commit_write(make_step_write(2, 5, 1, "n"))
    await source_store.commit_write(make_step_write(2, 5, 1, "o"))
    await source_store.close()
    result = await run_cli_async("move-to-postgres", pg_url, "--db", populated_db)
    assert (result.returncode, "2 matches there already" in result.stdout) == (1, True)
    assert result.stderr.startswith("Match o was not moved.")
    assert (
        await read_live_step_bodies(target_store, "n"),
        await read_live_step_bodies(target_store, "o"),
    ) == (
        ["step 1", "step 2"],
        ["step 1"],
    )


async def test_import_into_used_database_requires_merge_and_keeps_host_key(
    populated_db, pg_url, store_factory
):
    target_store = await store_factory()
    key = await target_store.read_host_key()
    with pytest.raises(StoreError, match="--merge"):
        await import_sqlite_database(populated_db, pg_url, should_merge=False)
    await target_store.commit_write(make_step_write(1, 3, 0, "z"))
    await target_store.release_lease()
    with pytest.raises(StoreError, match="--merge"):
        await import_sqlite_database(populated_db, pg_url, should_merge=False)
    assert await target_store.count_matches() == 1
    assert await import_sqlite_database(populated_db, pg_url, should_merge=True) == (
        3,
        0,
        {},
        False,
    )
    assert (await target_store.read_host_key(), await target_store.count_matches()) == (key, 4)


@pytest.mark.parametrize(
    "statement",
    [
        "update journal set body = cast(x'ff' as text)",
        "update journal set body = 'a' || char(0)",
        "insert into picture_uses values ('m', 'lost')",
    ],
)
async def test_import_skips_corrupt_match_and_copies_others(
    populated_db, pg_url, sql_executor, statement
):
    execute_sql(populated_db, statement)
    result = await import_sqlite_database(populated_db, pg_url, should_merge=False)
    assert (result.imported_count, list(result.errors_by_match_id)) == (2, ["m"])
    assert sql_executor("select string_agg(match, '' order by match) from steps") == "no"
    assert execute_sql(populated_db, "select custody from secrets") == [("own",)]


async def test_read_back_mismatch_rolls_back_match(
    populated_db, pg_url, store_factory, sql_executor
):
    await (await store_factory()).release_lease()
    sql_executor("insert into journal values ('n', 9, 'Said', 'stray', 'hash')")
    result = await import_sqlite_database(populated_db, pg_url, should_merge=False)
    assert result.errors_by_match_id == {
        "n": "Its rows in `journal` did not read back as they were written."
    }
    assert sql_executor("select string_agg(id, '' order by id) from matches") == "mo"


async def test_import_does_not_create_missing_source_file(db, pg_url):
    with pytest.raises(StoreError, match="no database at"):
        await import_sqlite_database(db, pg_url, should_merge=False)
    assert list(db.parent.iterdir()) == []
