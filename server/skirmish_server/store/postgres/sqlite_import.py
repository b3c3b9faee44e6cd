"""Import of a SQLite database into PostgreSQL, with one transaction per match."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from time import time_ns
from typing import Any, NamedTuple

# Lazy, so that the `store.sqlite` package is the first to import it, with numpy hidden.
lazy from sqlite_utils import Database

from skirmish_server.store.contract import MatchRow, StoreError
from skirmish_server.store.postgres.connection import (
    ConnectionPool,
    PostgresFailureError,
    PostgresTransaction,
    translate_postgres_errors,
)
from skirmish_server.store.postgres.schema import apply_migrations
from skirmish_server.store.sqlite import queries, secret_custody
from skirmish_server.store.sqlite.connection import open_write_connection
from skirmish_server.store.sqlite.read_only import open_read_only_database
from skirmish_server.store.sqlite.schema import MATCH_TABLES

CURSOR_PREFETCH_ROW_COUNT = 200
_DATA_ERROR_SQLSTATE_CLASSES = ("22", "23")
"""Data exceptions and constraint violations, which affect only the match being imported."""

_HAS_RECORD_SQL = """
    select link_key = $2 and (hash = $4 or exists (
        select from steps where match = $1 and rev = $3 and hash = $4
        union all select from cut_steps where match = $1 and rev = $3 and hash = $4
        union all select from journal where match = $1 and rev = $3 and hash = $4
    )) from matches where id = $1
"""
# Require that no node is running, since it would keep using the host key that it has already read.
# Reset `born`, or the row's new xmin would be detected as a restore.
# The last update sees the previous key: under the same key, the later host link is kept.
_IMPORT_HOST_KEY_SQL = """
    with imported as (
        update server set host_key = $1, born = pg_current_xact_id()::xid
        where not exists (select from matches)
        and not exists (select from nodes where is_alive(name))
        returning host_key
    )
    update host_link set version = case
        when (select host_key = $1 from server) then greatest(version, $2)
        when exists (select from imported) then $2
        else version
    end
"""


class SqliteImportResult(NamedTuple):
    imported_count: int
    existing_count: int
    errors_by_match_id: dict[str, str]
    """The reason for each match that was not imported."""
    has_same_host_link: bool


class _MatchImportError(Exception):
    """One match cannot be imported. The import continues with the next."""


async def import_sqlite_database(
    path: Path,
    url: str,
    should_merge: bool,
    track_progress: Callable[[list[str]], Iterable[str]] = iter,
) -> SqliteImportResult:
    """Copy the host key and matches from `path` to `url`, skipping matches already imported.

    A database that is in use under another host key is refused unless `should_merge`.
    `track_progress` wraps the iteration over match ids.
    """
    with ExitStack() as exit_stack, translate_postgres_errors(url):
        # Validate read-only first: `open_write_connection` would create a missing file.
        with open_read_only_database(path):
            source_db = open_write_connection(path, exit_stack)
        target_pool = exit_stack.enter_context(closing(ConnectionPool(url, 1)))
        try:
            importer = _SqliteImporter(source_db, target_pool)
            match_ids = [
                match_id
                for (match_id,) in source_db.execute("select id from matches order by rowid")
            ]
            await apply_migrations(target_pool)
            has_same_host_link = await importer.import_host_key(should_merge)
            return SqliteImportResult(
                *await importer.import_matches(track_progress(match_ids)), has_same_host_link
            )
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {path}: {error}.") from None


class _SourceTable:
    """A SQLite table. Its `query` selects one match's rows, in key order, in either database."""

    def __init__(self, source: Database, name: str) -> None:
        table, self._source, self.name = source.table(name), source, name
        self.columns = list(table.columns_dict)
        # The first primary key column of every table is the match id.
        clauses = f"from {name} where {table.pks[0]} = $1 order by {', '.join(table.pks)}"
        self.query = f"select {', '.join(self.columns)} {clauses}"

    def iter_rows(self, match_id: str) -> Iterator[tuple[Any, ...]]:
        rows = self._source.execute(self.query, {"1": match_id})
        if self.name == "receipts":
            # PostgreSQL stores the request id as bytea.
            return (
                (match_id, sender, request_id.encode(), *receipt)
                for _, sender, request_id, *receipt in rows
            )
        return rows


class _SqliteImporter:
    def __init__(self, source: Database, target: ConnectionPool) -> None:
        self._source, self._target = source, target
        self._tables = [
            _SourceTable(source, name) for name in ("matches", "picture_uses", *MATCH_TABLES)
        ]

    async def import_host_key(self, should_merge: bool) -> bool:
        """Copy the host link unless the target is in use. Return True if both now have the same."""
        host_key = queries.read_host_key(self._source)
        version = queries.read_host_link_version(self._source)
        await self._target.fetch_rows(_IMPORT_HOST_KEY_SQL, host_key, version)
        is_same_key = bool(
            await self._target.fetch_value("select host_key = $1 from server", host_key)
        )
        if not (is_same_key or should_merge):
            raise PostgresFailureError(
                "it has matches or running nodes, under another host link. "
                "Pass --merge to add to it, and use that link"
            )
        target_version = await self._target.fetch_value("select version from host_link")
        return is_same_key and target_version == version

    async def import_matches(self, match_ids: Iterable[str]) -> tuple[int, int, dict[str, str]]:
        """Return the imported count, the already-imported count and the errors by match id."""
        imported_count, existing_count, errors_by_match_id = 0, 0, {}
        for match_id in match_ids:
            try:
                is_new = await self._import_match(match_id)
            except _MatchImportError as error:
                errors_by_match_id[match_id] = str(error)
                continue
            imported_count += is_new
            existing_count += not is_new
            # If the file is served again, it must use new dice keys, or it would reveal the rolls
            # that the PostgreSQL copy will make.
            secret_custody.mark_matches_copied(self._source, time_ns() // 1_000_000, match_id)
        return imported_count, existing_count, errors_by_match_id

    async def _import_match(self, match_id: str) -> bool:
        """Import one match. Return False if the target already has it."""
        try:
            row = queries.find_match(self._source, match_id)
            assert row is not None
            if await self._is_already_imported(row):
                return False
            async with self._target.open_transaction("read committed") as target:
                for table in self._tables:
                    await self._copy_rows(target, table, match_id)
                await self._copy_images(target, match_id)
        except sqlite3.Error as error:
            raise _MatchImportError(f"It cannot be read: {_redact_sqlite_error(error)}.") from None
        except PostgresFailureError as error:
            if not error.sqlstate.startswith(_DATA_ERROR_SQLSTATE_CLASSES):
                raise
            raise _MatchImportError(f"PostgreSQL refused it: {error.cause}.") from None
        return True

    async def _is_already_imported(self, row: MatchRow) -> bool:
        """Return True if the target has the head record of `row`, even if later records follow."""
        head = row.head
        has_head_record = await self._target.fetch_value(
            _HAS_RECORD_SQL, row.id, row.link_key, head.rev, head.hash
        )
        if has_head_record is False:
            raise _MatchImportError(
                f"PostgreSQL has a match with that id, but without this one's rev {head.rev}."
            )
        return has_head_record is True

    async def _copy_rows(
        self, target: PostgresTransaction, table: _SourceTable, match_id: str
    ) -> None:
        """Copy the match's rows of `table`, then read them back and compare."""
        if next(table.iter_rows(match_id), None):
            await target.connection.copy_records_to_table(
                table.name, records=table.iter_rows(match_id), columns=table.columns
            )
        expected_rows = table.iter_rows(match_id)
        async for row in target.connection.cursor(
            table.query, match_id, prefetch=CURSOR_PREFETCH_ROW_COUNT
        ):
            if tuple(row) != next(expected_rows, None):
                raise _create_mismatch_error(table.name)
        if next(expected_rows, None):
            raise _create_mismatch_error(table.name)

    async def _copy_images(self, target: PostgresTransaction, match_id: str) -> None:
        for image_hash in queries.list_image_hashes(self._source, match_id):
            if (body := queries.find_image(self._source, image_hash)) is None:
                raise _MatchImportError(f"Picture {image_hash[:12]} is missing.")
            await target.fetch_rows("call keep_picture($1)", (match_id, image_hash, body))
            if not await target.fetch_value(
                "select body = $2 from pictures where hash = $1", image_hash, body
            ):
                raise _create_mismatch_error("pictures")


def _create_mismatch_error(table_name: str) -> _MatchImportError:
    return _MatchImportError(f"Its rows in `{table_name}` did not read back as they were written.")


def _redact_sqlite_error(error: sqlite3.Error) -> str:
    """Return the message of `error` without the invalid UTF-8 it quotes, which may be a secret."""
    return str(error).partition(" with text ")[0]
