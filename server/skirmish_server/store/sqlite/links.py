"""Reading and raising the link versions of a SQLite file, outside a server."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from sqlite_utils import Database

from skirmish_server.store.contract import MatchRow, StoreError
from skirmish_server.store.link_versions import (
    NO_LINK_VERSIONS,
    LinkCarryover,
    LinkVersions,
    compute_link_carryover,
    compute_next_link_version,
)
from skirmish_server.store.sqlite import queries
from skirmish_server.store.sqlite.backup_header import rename_stale_wal
from skirmish_server.store.sqlite.connection import open_write_connection
from skirmish_server.store.sqlite.read_only import UnreadableDatabaseError, open_read_only_database
from skirmish_server.store.sqlite.schema import migrations


def read_link_versions(path: Path) -> LinkVersions:
    """Return the link versions in `path`, or `NO_LINK_VERSIONS` if it is too corrupt to read."""
    try:
        with open_read_only_database(path) as db:
            return LinkVersions.from_rows(
                queries.read_host_key(db), queries.read_host_link_version(db), _list_all_matches(db)
            )
    except UnreadableDatabaseError, sqlite3.Error:
        return NO_LINK_VERSIONS


def carry_over_link_versions(db: Database, replaced_versions: LinkVersions) -> LinkCarryover:
    """Raise the link versions of the restored `db` to `replaced_versions`."""
    carryover = compute_link_carryover(
        queries.read_host_key(db), _list_all_matches(db), replaced_versions
    )
    with db.atomic():
        db.execute("update host_link set version = max(version, ?)", [carryover.host_version or 0])
        for match_id, summary in carryover.summaries_by_match_id.items():
            db.execute("update matches set summary = ? where id = ?", [summary, match_id])
    return carryover


def replace_sqlite_host_link(path: Path) -> None:
    """Raise the host link's version in `path`, whether or not a server is using the file."""
    try:
        with open_read_only_database(path) as db:
            needs_migration = bool(migrations.pending(db))
        rename_stale_wal(path)
        with ExitStack() as exit_stack:
            # A migration needs the server's lock. The update alone is safe beside a server.
            if needs_migration:
                db = open_write_connection(path, exit_stack)
            else:
                db = exit_stack.enter_context(closing(Database(path, execute_plugins=False)))
                db.execute("pragma fullfsync = on")
            with db.atomic():
                db.execute(
                    "update host_link set version = max(version + 1, ?)",
                    [compute_next_link_version(0)],
                )
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot write {path}: {error}.") from None


def _list_all_matches(db: Database) -> list[MatchRow]:
    return queries.list_matches(db, 0, queries.count_matches(db))
