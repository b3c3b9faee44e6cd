"""The read-only SQLite store. It never writes, locks or checkpoints, so a server may be running."""

import os
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Self, override

from sqlite_utils import Database

from skirmish_server.store.contract import ReadOnlyStore, StoreError
from skirmish_server.store.sqlite.backup_header import get_wal_path, is_backup_file
from skirmish_server.store.sqlite.connection import (
    CORRUPT_SCHEMA_MESSAGE,
    ConnectionThread,
    open_read_connection,
    require_compatible_schema,
)
from skirmish_server.store.sqlite.queries import SqliteQueries
from skirmish_server.store.sqlite.schema import migrations
from skirmish_server.store.sqlite.staging import list_staged_match_ids


class UnreadableDatabaseError(StoreError):
    """The file exists, but is empty, corrupt or not a SQLite database."""


@contextmanager
def open_read_only_database(path: Path) -> Iterator[Database]:
    """Yield a read-only connection to `path`. Raise `StoreError` if it is not Skirmish's."""
    if not path.exists():
        raise StoreError(f"There is no database at {path}.")
    try:
        is_backup = is_backup_file(path)
        is_idle = is_backup or not get_wal_path(path).exists()
        # Validate as immutable: `mode=ro` creates -wal and -shm files, even beside another
        # program's database.
        with open_read_connection(path, is_immutable=is_idle) as db:
            require_compatible_schema(db, path)
            if not migrations.applied(db):
                raise UnreadableDatabaseError(f"{path} is empty.")
        needs_immutable_mode = is_backup or (
            is_idle and not os.access(path.resolve().parent, os.W_OK)
        )
        db = open_read_connection(path, is_immutable=needs_immutable_mode)
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise UnreadableDatabaseError(f"Cannot read {path}: {error}.") from None
    except UnicodeDecodeError:
        raise UnreadableDatabaseError(f"Cannot read {path}: {CORRUPT_SCHEMA_MESSAGE}.") from None
    with closing(db):
        yield db


class ReadOnlySqliteStore(SqliteQueries, ReadOnlyStore):
    @classmethod
    async def open(cls, path: Path) -> Self:
        reader = ConnectionThread("reader")
        store = cls(reader)
        try:
            reader.db = await reader.run_in_thread(
                reader.exit_stack.enter_context, open_read_only_database(path)
            )
        except StoreError:
            await store.close()
            raise
        return store

    @override
    async def close(self) -> None:
        await self._reader.close()

    @override
    @asynccontextmanager
    async def open_read_transaction(self) -> AsyncIterator[None]:
        await self._reader.run_in_thread(self._reader.db.execute, "begin")
        try:
            yield
        finally:
            await self._reader.run_in_thread(self._reader.db.conn.rollback)

    @override
    async def list_integrity_errors(self) -> list[str]:
        try:
            rows = await self._run_query(lambda db: db.execute("pragma integrity_check").fetchall())
        except StoreError as error:
            return [str(error)]
        return [line for (text,) in rows if text != "ok" for line in text.splitlines()]

    @override
    async def list_match_ids(self) -> list[str]:
        query = """
            select id from (select id from matches order by created)
            union all select distinct match from steps where match not in (select id from matches)
        """

        def list_unstaged_ids(db: Database) -> list[str]:
            staged_ids = list_staged_match_ids(db)
            return [match_id for (match_id,) in db.execute(query) if match_id not in staged_ids]

        return await self._run_query(list_unstaged_ids)

    @override
    async def has_match(self, match_id: str) -> bool:
        query = (
            "select 1 from matches where id = :id union all select 1 from steps where match = :id"
        )
        return await self._run_query(
            lambda db: (
                match_id not in list_staged_match_ids(db)
                and db.execute(query, {"id": match_id}).fetchone() is not None
            )
        )

    @override
    async def list_image_hashes(self, match_id: str) -> list[str]:
        # This store does not migrate, so the file may predate the `picture_uses` table.
        has_table = await self._run_query(lambda db: db.table("picture_uses").exists())
        return await super().list_image_hashes(match_id) if has_table else []
