"""SQLite read queries: synchronous functions, and `SqliteQueries` to run them on a thread."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any, override

from msgspec import json
from msgspec.structs import replace
from sqlite_utils import Database

from skirmish_server.store.contract import (
    BackupInfo,
    BranchIndex,
    MatchRow,
    Receipt,
    RecordBatch,
    SecretMissingError,
    SnapshotRow,
    StoreReader,
)
from skirmish_server.store.rows import MATCH_COLUMNS, RECORD_COLUMNS, parse_match_row
from skirmish_server.store.sqlite.connection import ConnectionThread

_VALUE_SEPARATOR = "\x1e\x1f\x1d\x1c"
"""JSON text has no control characters, and corruption is unlikely to produce this sequence."""
_LIVE_STEPS_SQL = (
    f"select {RECORD_COLUMNS} from steps where match = :match and seq > :seq "
    "order by seq limit :limit"
)


class SqliteQueries(StoreReader):
    """Runs each query in its own transaction on the `reader` thread."""

    def __init__(self, reader: ConnectionThread) -> None:
        self._reader = reader

    @override
    async def read_host_key(self) -> bytes:
        return await self._run_query(read_host_key)

    @override
    async def read_host_link_version(self) -> int:
        return await self._run_query(read_host_link_version)

    @override
    async def find_match(self, match_id: str) -> MatchRow | None:
        return await self._run_query(find_match, match_id)

    @override
    async def list_matches(self, offset: int, limit: int) -> list[MatchRow]:
        return await self._run_query(list_matches, offset, limit)

    @override
    async def count_matches(self) -> int:
        return await self._run_query(count_matches)

    @override
    async def find_receipt(self, match_id: str, sender: str, request_id: str) -> Receipt | None:
        return await self._run_query(find_receipt, match_id, sender, request_id)

    @override
    async def read_secret(self, match_id: str, key_number: int) -> str:
        return await self._run_query(read_secret, match_id, key_number)

    @override
    async def read_log_until(self, match_id: str, seq: int, code_version: str) -> RecordBatch:
        return await self._run_query(read_log_until, match_id, seq, code_version)

    @override
    async def read_live_steps(self, match_id: str, after_seq: int, limit: int) -> RecordBatch:
        return await self._run_query(read_live_steps, match_id, after_seq, limit)

    @override
    async def read_records(
        self, match_id: str, after_rev: int, limit: int, include_steps: bool
    ) -> RecordBatch:
        return await self._run_query(read_records, match_id, after_rev, limit, include_steps)

    @override
    async def read_journal(self, match_id: str, until_rev: int, excluded_kind: str) -> list[str]:
        return await self._run_query(read_journal, match_id, until_rev, excluded_kind)

    @override
    async def read_branch_index(self, match_id: str, tip_rev: int) -> BranchIndex:
        return await self._run_query(read_branch_index, match_id, tip_rev)

    @override
    async def read_cut_children(self, match_id: str, parent_rev: int) -> RecordBatch:
        return await self._run_query(read_cut_children, match_id, parent_rev)

    @override
    async def find_image(self, image_hash: str) -> bytes | None:
        return await self._run_query(find_image, image_hash)

    @override
    async def list_image_hashes(self, match_id: str) -> list[str]:
        return await self._run_query(list_image_hashes, match_id)

    @override
    async def find_webhook(self, match_id: str) -> str | None:
        return await self._run_query(find_webhook, match_id)

    @override
    async def find_webhook_failure(self, match_id: str) -> str | None:
        return await self._run_query(find_webhook_failure, match_id)

    @override
    async def find_backup_info(self, match_id: str) -> BackupInfo | None:
        return await self._run_query(find_backup_info, match_id)

    async def _run_query[T](self, query: Callable[..., T], *arguments: Any) -> T:
        def run_in_transaction() -> T:
            with self._reader.db.atomic():
                return query(self._reader.db, *arguments)

        return await self._reader.run_in_thread(run_in_transaction)


def read_host_key(db: Database) -> bytes:
    return bytes(db.table("server").get("host_key")["value"])


def read_host_link_version(db: Database) -> int:
    # A database that is opened read-only is not migrated, so it may predate the table.
    if not db.table("host_link").exists():
        return 0
    return int(db.execute("select version from host_link").fetchone()[0])


def find_match(db: Database, match_id: str) -> MatchRow | None:
    row = db.execute(f"select {MATCH_COLUMNS} from matches where id = ?", [match_id]).fetchone()
    return parse_match_row(row) if row else None


def list_matches(db: Database, offset: int, limit: int) -> list[MatchRow]:
    query = (
        f"select {MATCH_COLUMNS} from matches order by created desc, rowid desc limit ? offset ?"
    )
    return [parse_match_row(row) for row in db.execute(query, [limit, offset])]


def count_matches(db: Database) -> int:
    return db.table("matches").count


def find_receipt(db: Database, match_id: str, sender: str, request_id: str) -> Receipt | None:
    query = "select rev, epoch, seq from receipts where match = ? and sender = ? and id = ?"
    row = db.execute(query, [match_id, sender, request_id]).fetchone()
    return Receipt(*row) if row else None


def read_secret(db: Database, match_id: str, key_number: int) -> str:
    query = "select secret from secrets where match = ? and key = ?"
    row = db.execute(query, [match_id, key_number]).fetchone()
    if row is None:
        raise SecretMissingError(key_number)
    return str(row[0])


def read_log_until(db: Database, match_id: str, seq: int, code_version: str) -> RecordBatch:
    # The join excludes snapshots of rewound steps.
    row = db.execute(
        """
        select snapshots.seq, step_hash, code, state from snapshots join steps using (match, seq)
        where match = ? and snapshots.seq < ? and code = ? and step_hash = steps.hash
        order by snapshots.seq desc limit 1
        """,
        [match_id, seq, code_version],
    ).fetchone()
    snapshot = SnapshotRow(*row) if row else None
    steps_query = f"""
        select {RECORD_COLUMNS} from steps
        where match = :match and seq > :after_seq and seq <= :until_seq order by seq
    """
    after_seq = snapshot.seq if snapshot else 0
    record_batch = _read_record_batch(
        db, steps_query, match=match_id, after_seq=after_seq, until_seq=seq
    )
    rev_range = [record_batch.revs[0] - 1, record_batch.revs[-1]] if record_batch.revs else [0, 0]
    journal_query = "select rev, hash from journal where match = ? and rev between ? and ?"
    journal_hashes = dict(db.execute(journal_query, [match_id, *rev_range]))
    return replace(record_batch, snapshot=snapshot, journal_hashes=journal_hashes)


def read_live_steps(db: Database, match_id: str, after_seq: int, limit: int) -> RecordBatch:
    return _read_record_batch(db, _LIVE_STEPS_SQL, match=match_id, seq=after_seq, limit=limit)


def read_records(
    db: Database, match_id: str, after_rev: int, limit: int, include_steps: bool
) -> RecordBatch:
    clauses = "where match = :match and rev > :rev order by rev limit :limit"
    subqueries = [f"select {RECORD_COLUMNS} from journal {clauses}"]
    if include_steps:
        subqueries += f"select {RECORD_COLUMNS} from cut_steps {clauses}", _LIVE_STEPS_SQL
    query = " union all ".join(f"select * from ({subquery})" for subquery in subqueries)
    seq = _convert_rev_to_seq(db, match_id, after_rev) if include_steps else 0
    query += " order by rev limit :limit"
    return _read_record_batch(db, query, match=match_id, rev=after_rev, seq=seq, limit=limit)


def _convert_rev_to_seq(db: Database, match_id: str, rev: int) -> int:
    """Return the seq after which every live step has a rev greater than `rev`.

    Revs increase along the live log, so a binary search replaces an index on `rev`, which every
    write would have to update.
    """

    def read_next_step_rev(seq: int) -> int:
        query = "select rev from steps where match = ? and seq > ? order by seq limit 1"
        return int(db.execute(query, [match_id, seq]).fetchone()[0])

    (last_seq,) = db.execute("select max(seq) from steps where match = ?", [match_id]).fetchone()
    return bisect_right(range(last_seq or 0), rev, key=read_next_step_rev)


def read_journal(db: Database, match_id: str, until_rev: int, excluded_kind: str) -> list[str]:
    query = "select body from journal where match = ? and rev <= ? and kind != ? order by rev"
    return [body for (body,) in db.execute(query, [match_id, until_rev, excluded_kind])]


def read_branch_index(db: Database, match_id: str, tip_rev: int) -> BranchIndex:
    query = """
        with recursive ancestry as (
            select rev, seq, branch, parent from cut_steps where match = :match and rev = :tip
            union all
            select cut.rev, cut.seq, cut.branch, cut.parent from ancestry
            join cut_steps as cut on cut.match = :match and cut.rev = ancestry.parent
            where cut.rev < ancestry.rev
        )
        select json_group_array(rev), json_group_array(seq), json_group_array(branch)
        from (select * from ancestry order by rev)
    """
    row = db.execute(query, {"match": match_id, "tip": tip_rev}).fetchone()
    return BranchIndex(_read_epoch(db, match_id), *map(json.decode, row))


def read_cut_children(db: Database, match_id: str, parent_rev: int) -> RecordBatch:
    query = f"""
        select {RECORD_COLUMNS} from cut_steps
        where match = :match and rev > :parent and parent = :parent order by rev
    """
    return _read_record_batch(db, query, match=match_id, parent=parent_rev)


def find_image(db: Database, image_hash: str) -> bytes | None:
    row = db.execute("select body from pictures where hash = ?", [image_hash]).fetchone()
    return bytes(row[0]) if row else None


def list_image_hashes(db: Database, match_id: str) -> list[str]:
    rows = db.execute("select hash from picture_uses where match = ? order by hash", [match_id])
    return [image_hash for (image_hash,) in rows]


def find_webhook(db: Database, match_id: str) -> str | None:
    row = db.execute(
        "select url from webhooks where match = ? and failure is null", [match_id]
    ).fetchone()
    return str(row[0]) if row else None


def find_webhook_failure(db: Database, match_id: str) -> str | None:
    row = db.execute("select failure from webhooks where match = ?", [match_id]).fetchone()
    return row[0] if row else None


def find_backup_info(db: Database, match_id: str) -> BackupInfo | None:
    row = db.execute("select epoch, taken from copies where match = ?", [match_id]).fetchone()
    if row is None:
        return None
    query = "select secret from secrets where match = ? and custody = 'free' order by key"
    return BackupInfo(row[0], row[1], tuple(secret for (secret,) in db.execute(query, [match_id])))


def _read_epoch(db: Database, match_id: str) -> int:
    row = db.execute("select epoch from matches where id = ?", [match_id]).fetchone()
    return int(row[0]) if row else 0


def _read_record_batch(db: Database, query: str, **parameters: str | int) -> RecordBatch:
    epoch = _read_epoch(db, str(parameters["match"]))
    # Concatenate each column into one value: every fetched row must reacquire the GIL, for which
    # this thread competes with the event loop.
    columns = ", ".join(
        f"group_concat({name}, '{_VALUE_SEPARATOR}')" for name in RECORD_COLUMNS.split(", ")
    )
    row = db.execute(f"select {columns} from ({query})", parameters).fetchone()
    bodies, hashes, revs = (_split_column(column) for column in row)
    return RecordBatch(epoch, bodies, hashes, list(map(int, revs)))


def _split_column(column: str | None) -> list[str]:
    return [] if column is None else column.split(_VALUE_SEPARATOR)
