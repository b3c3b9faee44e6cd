"""PostgreSQL read queries. Each is a single statement, so it sees a single commit."""

from typing import Any, override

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
from skirmish_server.store.postgres.connection import LONG_QUERY_ROW_THRESHOLD, QueryExecutor
from skirmish_server.store.rows import MATCH_COLUMNS, RECORD_COLUMNS, parse_match_row

# An aggregate preserves the order of a sorted subquery that has no join. An `order by` inside the
# aggregate would sort the bodies again, spilling to disk if there are many.
_RECORD_BATCH_COLUMNS_SQL = """
    coalesce((select epoch from matches where id = $1), 0),
    coalesce(array_agg(body), '{}'), coalesce(array_agg(hash), '{}'), coalesce(array_agg(rev), '{}')
"""

# The join excludes snapshots of rewound steps.
_LOG_UNTIL_SQL = f"""
    with snapshot as (
        select seq, step_hash, code, state from snapshots join steps using (match, seq)
        where match = $1 and seq < $2 and code = $3 and step_hash = hash
        order by seq desc limit 1
    )
    select {_RECORD_BATCH_COLUMNS_SQL}, (select snapshot from snapshot), array(
        select (rev, hash) from journal
        where match = $1 and rev between min(records.rev) - 1 and max(records.rev)
    ) from (
        select {RECORD_COLUMNS} from steps
        where match = $1 and seq > coalesce((select seq from snapshot), 0) and seq <= $2
        order by seq
    ) as records
"""

_BRANCH_INDEX_SQL = """
    with recursive ancestry as (
        select rev, seq, branch, parent from cut_steps where match = $1 and rev = $2
        union all
        select cut.rev, cut.seq, cut.branch, cut.parent from ancestry
        join cut_steps as cut
        on cut.match = $1 and cut.rev = ancestry.parent and cut.rev < ancestry.rev
    )
    select coalesce((select epoch from matches where id = $1), 0), coalesce(array_agg(rev), '{}'),
        coalesce(array_agg(seq), '{}'), coalesce(array_agg(branch), '{}')
    from (select * from ancestry order by rev) as steps
"""

_CUT_CHILDREN_SQL = f"""
    select {RECORD_COLUMNS} from cut_steps
    where match = $1 and rev > $2 and parent = $2 order by rev
"""


class PostgresQueries(StoreReader):
    """Runs each query on `db`, which is a pool or a transaction."""

    def __init__(self, db: QueryExecutor) -> None:
        self._db = db

    @override
    async def read_host_key(self) -> bytes:
        return bytes(await self._db.fetch_value("select host_key from server"))

    @override
    async def read_host_link_version(self) -> int:
        return int(await self._db.fetch_value("select version from host_link"))

    @override
    async def find_match(self, match_id: str) -> MatchRow | None:
        row = await self._db.fetch_row(
            f"select {MATCH_COLUMNS} from matches where id = $1", match_id
        )
        return parse_match_row(row) if row else None

    @override
    async def list_matches(self, offset: int, limit: int) -> list[MatchRow]:
        query = f"""
            select {MATCH_COLUMNS} from matches
            order by created desc, number desc offset $1 limit $2
        """
        return [parse_match_row(row) for row in await self._db.fetch_rows(query, offset, limit)]

    @override
    async def count_matches(self) -> int:
        return int(await self._db.fetch_value("select count(*) from matches"))

    @override
    async def find_receipt(self, match_id: str, sender: str, request_id: str) -> Receipt | None:
        query = "select rev, epoch, seq from receipts where match = $1 and sender = $2 and id = $3"
        row = await self._db.fetch_row(query, match_id, sender, request_id.encode())
        return Receipt(*row) if row else None

    @override
    async def read_secret(self, match_id: str, key_number: int) -> str:
        query = "select secret from secrets where match = $1 and key = $2"
        if (secret := await self._db.fetch_value(query, match_id, key_number)) is None:
            raise SecretMissingError(key_number)
        return str(secret)

    @override
    async def read_log_until(self, match_id: str, seq: int, code_version: str) -> RecordBatch:
        (row,) = await self._db.fetch_rows(
            _LOG_UNTIL_SQL,
            match_id,
            seq,
            code_version,
            use_long_timeout=seq > LONG_QUERY_ROW_THRESHOLD,
        )
        epoch, bodies, hashes, revs, snapshot, journal_hashes = row
        return RecordBatch(
            epoch, bodies, hashes, revs, snapshot and SnapshotRow(*snapshot), dict(journal_hashes)
        )

    @override
    async def read_live_steps(self, match_id: str, after_seq: int, limit: int) -> RecordBatch:
        query = f"""
            select {RECORD_COLUMNS} from steps where match = $1 and seq > $2 order by seq limit $3
        """
        return await self._read_record_batch(
            query, match_id, after_seq, limit, use_long_timeout=limit > LONG_QUERY_ROW_THRESHOLD
        )

    @override
    async def read_records(
        self, match_id: str, after_rev: int, limit: int, include_steps: bool
    ) -> RecordBatch:
        tables = ("journal", "steps", "cut_steps") if include_steps else ("journal",)
        clauses = "where match = $1 and rev > $2 order by rev limit $3"
        union_query = " union all ".join(
            f"(select {RECORD_COLUMNS} from {table} {clauses})" for table in tables
        )
        query = f"select * from ({union_query}) as parts order by rev limit $3"
        return await self._read_record_batch(
            query, match_id, after_rev, limit, use_long_timeout=limit > LONG_QUERY_ROW_THRESHOLD
        )

    @override
    async def read_journal(self, match_id: str, until_rev: int, excluded_kind: str) -> list[str]:
        query = (
            "select body from journal where match = $1 and rev <= $2 and kind != $3 order by rev"
        )
        return await self._fetch_column(query, match_id, until_rev, excluded_kind)

    @override
    async def read_branch_index(self, match_id: str, tip_rev: int) -> BranchIndex:
        (row,) = await self._db.fetch_rows(
            _BRANCH_INDEX_SQL, match_id, tip_rev, use_long_timeout=True
        )
        return BranchIndex(*row)

    @override
    async def read_cut_children(self, match_id: str, parent_rev: int) -> RecordBatch:
        return await self._read_record_batch(
            _CUT_CHILDREN_SQL, match_id, parent_rev, use_long_timeout=True
        )

    @override
    async def find_image(self, image_hash: str) -> bytes | None:
        body: bytes | None = await self._db.fetch_value(
            "select body from pictures where hash = $1", image_hash
        )
        return body

    @override
    async def list_image_hashes(self, match_id: str) -> list[str]:
        query = "select hash from picture_uses where match = $1 order by hash"
        return await self._fetch_column(query, match_id)

    @override
    async def find_webhook(self, match_id: str) -> str | None:
        url: str | None = await self._db.fetch_value(
            "select url from webhooks where match = $1 and failure is null", match_id
        )
        return url

    @override
    async def find_webhook_failure(self, match_id: str) -> str | None:
        query = "select failure from webhooks where match = $1"
        failure: str | None = await self._db.fetch_value(query, match_id)
        return failure

    @override
    async def find_backup_info(self, match_id: str) -> BackupInfo | None:
        secrets_query = (
            "select secret from secrets where match = $1 and custody = 'free' order by key"
        )
        query = f"select epoch, taken, array({secrets_query}) from copies where match = $1"
        row = await self._db.fetch_row(query, match_id)
        return BackupInfo(row[0], row[1], tuple(row[2])) if row else None

    async def _read_record_batch(
        self, query: str, match_id: str, *parameters: int, use_long_timeout: bool
    ) -> RecordBatch:
        aggregate_query = f"select {_RECORD_BATCH_COLUMNS_SQL} from ({query}) as records"
        (row,) = await self._db.fetch_rows(
            aggregate_query, match_id, *parameters, use_long_timeout=use_long_timeout
        )
        return RecordBatch(*row)

    async def _fetch_column(self, query: str, *parameters: Any) -> list[str]:
        return [text for (text,) in await self._db.fetch_rows(query, *parameters)]
