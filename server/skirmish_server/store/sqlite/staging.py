"""The `staged_matches` table, which marks the rows of a match whose import has not committed.

No reader finds such rows, because the match has no row in `matches`. A retry has the same match
id, so each attempt has its own `staging_id`, and a later attempt supersedes an earlier one.
"""

import sqlite3

from sqlite_utils import Database

from skirmish_server.store.contract import MatchWrite, WriteFailedError
from skirmish_server.store.sqlite import queries
from skirmish_server.store.sqlite.schema import MATCH_TABLES


def begin_staging(db: Database, match_id: str, staging_id: str) -> bool:
    """Reserve `match_id` for the attempt `staging_id`. Return False if the match exists."""
    with db.atomic():
        if queries.find_match(db, match_id):
            return False
        _delete_staged_rows(db.conn, match_id)
        db.execute("insert into staged_matches (match, id) values (?, ?)", [match_id, staging_id])
        return True


def require_current_attempt(connection: sqlite3.Connection, write: MatchWrite) -> None:
    query = "select 1 from staged_matches where match = ? and id = ?"
    if connection.execute(query, (write.match_id, write.staging_id)).fetchone() is None:
        raise WriteFailedError("another attempt has replaced this import")


def finish_staging(connection: sqlite3.Connection, write: MatchWrite) -> None:
    """In the transaction that creates a match, keep its staged rows only if `write` staged them."""
    if write.staging_id is None:
        _delete_staged_rows(connection, write.match_id)
    else:
        require_current_attempt(connection, write)
        connection.execute("delete from staged_matches where match = ?", [write.match_id])


def discard_staged_matches(db: Database, staging_id: str | None = None) -> None:
    """Delete the uncommitted rows of the attempt `staging_id`, or of all attempts if it is None."""
    query = "select match from staged_matches where id = coalesce(?, id)"
    with db.atomic():
        for (match_id,) in db.execute(query, [staging_id]).fetchall():
            _delete_staged_rows(db.conn, match_id)


def list_staged_match_ids(db: Database) -> list[str]:
    # A database that is opened read-only is not migrated, so it may predate the table.
    if not db.table("staged_matches").exists():
        return []
    return [match_id for (match_id,) in db.execute("select match from staged_matches")]


def _delete_staged_rows(connection: sqlite3.Connection, match_id: str) -> None:
    if connection.execute("delete from staged_matches where match = ?", [match_id]).rowcount:
        for table in MATCH_TABLES:
            connection.execute(f"delete from {table} where match = ?", [match_id])
