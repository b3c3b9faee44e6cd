"""PostgreSQL writes: committing a batch in one transaction, and classifying its failures."""

from collections.abc import Sequence
from typing import Any

from skirmish_server.store.bulk_writes import is_bulk_import, iter_row_pages, omit_rows
from skirmish_server.store.contract import (
    DuplicateWriteError,
    FencedError,
    MatchWrite,
    OutcomeUnknownError,
    WriteFailedError,
)
from skirmish_server.store.group_commit import BatchRejectedError
from skirmish_server.store.postgres.connection import (
    LONG_QUERY_ROW_THRESHOLD,
    ConnectionPool,
    PostgresFailureError,
    PostgresUnreachableError,
)
from skirmish_server.store.postgres.queries import PostgresQueries

_SQLSTATE_FENCED, _SQLSTATE_REV_CONFLICT, _SQLSTATE_UNIQUE_VIOLATION = "SK001", "SK002", "23505"
_ROLLBACK_SQLSTATE_PREFIXES = ("SK", "22", "23", "25", "40", "42", "53100", "54", "55P03", "P0")
"""SQLSTATEs that guarantee a rollback. A cancellation or a shutdown can follow the commit."""

# Only its own session sees a temporary table, which blocks no other and ends with the connection.
_BEGIN_STAGING_SQL = """
    discard temp;
    create temp table staged_arguments (
        writes write[], steps steps[], journal journal[],
        cut_steps cut_steps[], snapshots snapshots[], pictures picture[]
    )
"""
_STAGE_ARGUMENTS_SQL = "insert into staged_arguments values ($1, $2, $3, $4, $5, $6)"
_COMMIT_STAGED_SQL = """
    do $$ declare
        all_writes write[] := array(select unnest(writes) from staged_arguments);
        new_steps steps[] := array(select unnest(steps) from staged_arguments);
        new_notes journal[] := array(select unnest(journal) from staged_arguments);
        new_cut_steps cut_steps[] := array(select unnest(cut_steps) from staged_arguments);
        new_snapshots snapshots[] := array(select unnest(snapshots) from staged_arguments);
        new_pictures picture[] := array(select unnest(pictures) from staged_arguments);
    begin
        drop table staged_arguments;
        call store_writes(
            all_writes, new_steps, new_notes, new_cut_steps, new_snapshots, new_pictures
        );
    end $$
"""


async def commit_batch(pool: ConnectionPool, writes: list[MatchWrite]) -> None:
    """Commit `writes` in one transaction. If several fail together, raise `BatchRejectedError`."""
    try:
        await (_stage_and_store if any(map(is_bulk_import, writes)) else _store_writes)(
            pool, writes
        )
    except PostgresUnreachableError as error:
        raise WriteFailedError(f"PostgreSQL cannot be reached: {error.cause}") from None
    except PostgresFailureError as error:
        if not error.sqlstate.startswith(_ROLLBACK_SQLSTATE_PREFIXES):
            raise OutcomeUnknownError(str(error)) from None
        raise (
            BatchRejectedError
            if len(writes) > 1
            else await _classify_write_error(pool, writes[0], error)
        ) from None


async def _store_writes(pool: ConnectionPool, writes: list[MatchWrite]) -> None:
    step_count = sum(len(write.steps) for write in writes)
    await pool.fetch_rows(
        "call store_writes($1, $2, $3, $4, $5, $6)",
        [_build_write_row(write) for write in writes],
        *_collect_rows(writes),
        use_long_timeout=step_count > LONG_QUERY_ROW_THRESHOLD
        or any(map(_needs_long_timeout, writes)),
    )


async def _stage_and_store(pool: ConnectionPool, writes: list[MatchWrite]) -> None:
    """Like `_store_writes`, but send the rows in pages: asyncpg encodes them on the event loop."""
    async with pool.acquire_connection(pool.limits.database_long_seconds) as connection:
        await connection.execute(_BEGIN_STAGING_SQL)
        for write in writes:
            for page in iter_row_pages(write):
                await connection.execute(_STAGE_ARGUMENTS_SQL, [], *_collect_rows([page]))
            await connection.execute(
                _STAGE_ARGUMENTS_SQL, [_build_write_row(write)], *_collect_rows([omit_rows(write)])
            )
        await connection.execute(_COMMIT_STAGED_SQL)


def _collect_rows(writes: list[MatchWrite]) -> tuple[Sequence[object], ...]:
    """Return the arguments of the procedure `store_writes`, except for the first."""
    return (
        [step for write in writes for step in write.steps],
        [row for write in writes for row in write.journal_rows],
        [step for write in writes for step in write.cut_steps],
        [(write.match_id, *snapshot) for write in writes for snapshot in write.snapshots],
        [(write.match_id, *image) for write in writes for image in write.images.items()],
    )


def _needs_long_timeout(write: MatchWrite) -> bool:
    return bool(write.truncation or write.cut_steps or write.images)


def _build_write_row(write: MatchWrite) -> tuple[Any, ...]:
    """Convert `write` to the fields of the SQL composite type `write`."""
    row, truncation = write.new_match_row, write.truncation
    return (
        write.match_id,
        write.expected_rev,
        write.fence,
        write.sender,
        write.request_id.encode(),
        *write.head,
        write.summary,
        row and (row.id, row.created, row.link_key, row.settings, row.summary, *row.head),
        truncation and (truncation.after_seq, truncation.branch, truncation.restored_revs),
        write.secret,
    )


async def _classify_write_error(
    pool: ConnectionPool, write: MatchWrite, error: PostgresFailureError
) -> Exception:
    """Return the contract's exception for the `error` that rolled back `write`."""
    if error.sqlstate == _SQLSTATE_FENCED:
        return FencedError(f"{error.cause}.")
    if error.sqlstate == _SQLSTATE_REV_CONFLICT:
        return OutcomeUnknownError(f"{error.cause}.")
    if error.sqlstate == _SQLSTATE_UNIQUE_VIOLATION:
        receipt = await PostgresQueries(pool).find_receipt(
            write.match_id, write.sender, write.request_id
        )
        return DuplicateWriteError(receipt) if receipt else OutcomeUnknownError(str(error))
    return WriteFailedError(error.cause)
