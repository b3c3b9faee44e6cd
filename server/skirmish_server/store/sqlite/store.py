"""The read-write SQLite store. A writer thread and a reader thread keep I/O off the event loop."""

import secrets
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import Self, override

from msgspec.structs import replace

from skirmish_server.store.bulk_writes import is_bulk_import, iter_row_pages, omit_rows
from skirmish_server.store.contract import MatchWrite, Receipt, Store, StoreError
from skirmish_server.store.group_commit import GroupCommitter
from skirmish_server.store.sqlite import staging, writes
from skirmish_server.store.sqlite.connection import (
    ConnectionThread,
    open_read_connection,
    open_write_connection,
)
from skirmish_server.store.sqlite.queries import SqliteQueries


class SqliteStore(SqliteQueries, Store):
    def __init__(self) -> None:
        super().__init__(ConnectionThread("reader"))
        self._writer = ConnectionThread("writer")
        self._group_committer = GroupCommitter(self._commit_batch)

    @classmethod
    async def open(cls, path: Path) -> Self:
        store = cls()
        writer, reader = store._writer, store._reader
        try:
            writer.db = await writer.run_in_thread(open_write_connection, path, writer.exit_stack)
            await writer.run_in_thread(staging.discard_staged_matches, writer.db)
            reader.db = await reader.run_in_thread(open_read_connection, path)
            reader.exit_stack.callback(reader.db.close)
        except StoreError:
            await store.close()
            raise
        return store

    @override
    async def close(self) -> None:
        await self._group_committer.drain_queue()
        # Close the writer last, so that it can checkpoint the write-ahead log into the file.
        await self._reader.close()
        await self._writer.close()

    @override
    async def check_health(self) -> None:
        await self.read_host_key()
        if self._group_committer.is_failing:
            raise StoreError("The latest write failed.")

    @override
    def commit_write(self, write: MatchWrite) -> Awaitable[None]:
        if is_bulk_import(write):
            return self._commit_in_stages(write)
        return self._group_committer.enqueue_write(write)

    @override
    async def delete_match(self, match_id: str) -> None:
        await self._writer.run_in_thread(writes.delete_match, self._writer.db, match_id)

    @override
    async def set_webhook(self, match_id: str, url: str | None) -> None:
        await self._writer.run_in_thread(writes.set_webhook, self._writer.db, match_id, url)

    @override
    async def disable_webhook(self, match_id: str, url: str, cause: str) -> None:
        await self._writer.run_in_thread(
            writes.disable_webhook, self._writer.db, match_id, url, cause
        )

    @override
    async def update_host_link_version(self, expected_version: int, new_version: int) -> bool:
        return await self._writer.run_in_thread(
            writes.update_host_link_version, self._writer.db, expected_version, new_version
        )

    @override
    async def add_receipt(
        self, match_id: str, sender: str, request_id: str, receipt: Receipt
    ) -> None:
        await self._writer.run_in_thread(
            writes.add_receipt, self._writer.db, match_id, sender, request_id, receipt
        )

    async def _commit_in_stages(self, write: MatchWrite) -> None:
        """Commit the rows a page at a time, between other matches' writes, and then the match."""
        run_in_writer, db = self._writer.run_in_thread, self._writer.db
        staging_id = secrets.token_hex(8)
        try:
            if await run_in_writer(staging.begin_staging, db, write.match_id, staging_id):
                write = replace(write, staging_id=staging_id)
                for page in iter_row_pages(write):
                    await run_in_writer(writes.stage_rows, db, page)
                write = omit_rows(write)
            await self._group_committer.enqueue_write(write)
        except BaseException:
            # If this fails too, the next start discards the rows.
            with suppress(StoreError):
                await run_in_writer(staging.discard_staged_matches, db, staging_id)
            raise

    async def _commit_batch(self, batch: list[MatchWrite]) -> None:
        await self._writer.run_in_thread(writes.commit_batch, self._writer.db, batch)
