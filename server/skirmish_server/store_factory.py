"""Selection of SQLite or PostgreSQL from the value of `--db`, for use outside a server."""

from pathlib import Path

from skirmish_server.store.contract import ReadOnlyStore
from skirmish_server.store.database_url import is_database_url, require_postgres_url
from skirmish_server.store.sqlite.links import replace_sqlite_host_link
from skirmish_server.store.sqlite.read_only import ReadOnlySqliteStore
lazy from skirmish_server.store.postgres.read_only import ReadOnlyPostgresStore
lazy from skirmish_server.store.postgres.restore import replace_postgres_host_link


async def open_read_only_store(db: str | Path) -> ReadOnlyStore:
    """Open the file or URL `db` without writing or locking, so a server may be using it."""
    if not is_database_url(db):
        return await ReadOnlySqliteStore.open(Path(db))
    # This checks that asyncpg is installed, so it must precede the lazy import.
    url = require_postgres_url(db)
    return await ReadOnlyPostgresStore.open(url)


async def replace_stored_host_link(db: str | Path) -> None:
    """Revoke the host link in the file or URL `db`. A running server notices by polling."""
    if is_database_url(db):
        url = require_postgres_url(db)
        await replace_postgres_host_link(url)
    else:
        replace_sqlite_host_link(Path(db))
