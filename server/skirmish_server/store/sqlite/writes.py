"""SQLite write statements. All of them run on the store's writer thread."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

from msgspec import json
from sqlite_utils import Database

from skirmish_server.store.contract import (
    DuplicateWriteError,
    MatchWrite,
    OutcomeUnknownError,
    Receipt,
    Truncation,
    WriteFailedError,
)
from skirmish_server.store.group_commit import BatchRejectedError
from skirmish_server.store.rows import MATCH_COLUMNS
from skirmish_server.store.sqlite import queries, staging
from skirmish_server.store.sqlite.schema import MATCH_TABLES

_STEP_COLUMNS = "match, seq, rev, parent, body, hash"
_UPDATE_HEADS_SQL = """
    update matches set rev = column1, epoch = column2, seq = column3, hash = column4,
        summary = coalesce(column5, summary)
    from (values {}) where id = column6 and rev = column7
"""
MAX_ROWS_PER_STATEMENT = 128


def commit_batch(db: Database, writes: list[MatchWrite]) -> None:
    """Commit `writes` in one transaction. If several fail together, raise `BatchRejectedError`."""
    try:
        with db.atomic():
            _apply_writes(db.conn, writes)
    except (sqlite3.Error, OutcomeUnknownError, WriteFailedError) as error:
        raise (
            BatchRejectedError if len(writes) > 1 else _classify_write_error(db, writes[0], error)
        ) from None


def stage_rows(db: Database, page: MatchWrite) -> None:
    """Commit only the rows of `page`, for a match that a later write will create."""
    with db.atomic():
        staging.require_current_attempt(db.conn, page)
        _insert_rows(db.conn, [page])


def delete_match(db: Database, match_id: str) -> None:
    with db.atomic():
        db.execute("delete from matches where id = ?", [match_id])
        _release_images(db, match_id)
        for table in MATCH_TABLES:
            db.execute(f"delete from {table} where match = ?", [match_id])


def set_webhook(db: Database, match_id: str, url: str | None) -> None:
    # The URL is a secret, so it is stored in its own table and not in the event log.
    with db.atomic():
        db.execute("delete from webhooks where match = ?", [match_id])
        if url is not None:
            db.execute(
                "insert into webhooks (match, url) select id, ? from matches where id = ?",
                [url, match_id],
            )


def disable_webhook(db: Database, match_id: str, url: str, cause: str) -> None:
    with db.atomic():
        db.execute(
            "update webhooks set url = '', failure = ? where match = ? and url = ?",
            [cause, match_id, url],
        )


def update_host_link_version(db: Database, expected_version: int, new_version: int) -> bool:
    with db.atomic():
        query = "update host_link set version = ? where version = ?"
        return db.execute(query, [new_version, expected_version]).rowcount == 1


def add_receipt(
    db: Database, match_id: str, sender: str, request_id: str, receipt: Receipt
) -> None:
    with db.atomic():
        db.execute(
            "insert or ignore into receipts (match, sender, id, rev, epoch, seq) "
            "select id, ?, ?, ?, ?, ? from matches where id = ?",
            [sender, request_id, *receipt, match_id],
        )


def _apply_writes(connection: sqlite3.Connection, writes: list[MatchWrite]) -> None:
    for write in writes:
        _apply_optional_changes(connection, write)
    head_rows = [
        (*write.head, write.summary, write.match_id, write.expected_rev) for write in writes
    ]
    updated_count = _execute_multi_row(connection, _UPDATE_HEADS_SQL, head_rows)
    if updated_count != len(writes):
        expected_revs = [write.expected_rev for write in writes]
        raise OutcomeUnknownError(
            f"Revision conflict: updated {updated_count} of {len(writes)} matches; "
            f"expected revs {expected_revs}."
        )
    _execute_multi_row(
        connection,
        "insert into receipts (match, sender, id, rev, epoch, seq) values {}",
        [(write.match_id, write.sender, write.request_id, *write.head[:3]) for write in writes],
    )
    _insert_rows(connection, writes)


def _insert_rows(connection: sqlite3.Connection, writes: list[MatchWrite]) -> None:
    _execute_multi_row(
        connection,
        f"insert into steps ({_STEP_COLUMNS}) values {{}}",
        [step for write in writes for step in write.steps],
    )
    _execute_multi_row(
        connection,
        f"insert into cut_steps ({_STEP_COLUMNS}, branch) values {{}}",
        [step for write in writes for step in write.cut_steps],
    )
    _execute_multi_row(
        connection,
        "insert into journal (match, rev, kind, body, hash) values {}",
        [row for write in writes for row in write.journal_rows],
    )
    _execute_multi_row(
        connection,
        "insert into snapshots (match, seq, step_hash, code, state) values {}",
        [(write.match_id, *snapshot) for write in writes for snapshot in write.snapshots],
    )


def _execute_multi_row(
    connection: sqlite3.Connection, statement: str, rows: Sequence[tuple[object, ...]]
) -> int:
    """Execute `statement` with `rows` as its `values` list, and return the changed row count.

    This is faster than `executemany`, which must reacquire the GIL after each row.
    """
    changed_count = start_index = 0
    while remaining_count := len(rows) - start_index:
        # Use powers of two, so that there are few distinct statements to prepare.
        chunk_size = min(MAX_ROWS_PER_STATEMENT, 1 << remaining_count.bit_length() - 1)
        placeholders = ",".join([f"({','.join('?' * len(rows[0]))})"] * chunk_size)
        values = list(chain.from_iterable(rows[start_index : start_index + chunk_size]))
        changed_count += connection.execute(statement.format(placeholders), values).rowcount
        start_index += chunk_size
    return changed_count


def _apply_optional_changes(connection: sqlite3.Connection, write: MatchWrite) -> None:
    """Apply the parts of `write` that are too infrequent to need a multi-row statement."""
    if row := write.new_match_row:
        staging.finish_staging(connection, write)
        connection.execute(
            f"insert or ignore into matches ({MATCH_COLUMNS}) values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (row.id, row.created, row.link_key, row.settings, row.summary, *row.head),
        )
    if write.truncation:
        _apply_truncation(connection, write.match_id, write.truncation)
    if write.secret:
        connection.execute(
            "insert into secrets (match, key, secret) values (?, ?, ?)",
            (write.match_id, *write.secret),
        )
    if write.images:
        _insert_images(connection, write)


def _apply_truncation(
    connection: sqlite3.Connection, match_id: str, truncation: Truncation
) -> None:
    live_steps_clause = "from steps where match = ? and seq > ?"
    connection.execute(
        f"insert into cut_steps ({_STEP_COLUMNS}, branch) "
        f"select {_STEP_COLUMNS}, ? {live_steps_clause}",
        (truncation.branch, match_id, truncation.after_seq),
    )
    connection.execute(f"delete {live_steps_clause}", (match_id, truncation.after_seq))
    if truncation.restored_revs:
        cut_steps_clause = (
            "from cut_steps where match = ? and rev in (select value from json_each(?))"
        )
        parameters = match_id, json.encode(truncation.restored_revs).decode()
        connection.execute(
            f"insert into steps ({_STEP_COLUMNS}) select {_STEP_COLUMNS} {cut_steps_clause}",
            parameters,
        )
        connection.execute(f"delete {cut_steps_clause}", parameters)


def _insert_images(connection: sqlite3.Connection, write: MatchWrite) -> None:
    for image_hash, body in write.images.items():
        connection.execute(
            "insert or ignore into pictures (hash, body) values (?, ?)", (image_hash, body)
        )
        connection.execute(
            "insert or ignore into picture_uses (match, hash) values (?, ?)",
            (write.match_id, image_hash),
        )


def _release_images(db: Database, match_id: str) -> None:
    """Delete the match's image references, and the images that no other match references."""
    db.execute(
        """
        delete from pictures where hash in (
            select hash from picture_uses as released where match = :match and not exists (
                select 1 from picture_uses where hash = released.hash and match != :match
            )
        )
        """,
        {"match": match_id},
    )
    db.execute("delete from picture_uses where match = ?", [match_id])


def _classify_write_error(db: Database, write: MatchWrite, error: Exception) -> Exception:
    """Return the contract's exception for `error`, according to whether `write` may be stored."""
    # After SQLITE_IOERR_WRITE the commit is incomplete. After any other I/O error, such as a
    # failed fsync, it may or may not be on disk.
    error_name = getattr(error, "sqlite_errorname", "")
    if error_name.startswith("SQLITE_IOERR") and error_name != "SQLITE_IOERR_WRITE":
        return OutcomeUnknownError(str(error))
    if isinstance(error, OutcomeUnknownError):
        return error
    if isinstance(error, sqlite3.IntegrityError):
        receipt = queries.find_receipt(db, write.match_id, write.sender, write.request_id)
        return DuplicateWriteError(receipt) if receipt else OutcomeUnknownError(str(error))
    return WriteFailedError(str(error))
