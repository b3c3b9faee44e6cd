"""The read-write PostgreSQL store of one node, with its lease and match ownership."""

import secrets
from collections.abc import Awaitable
from datetime import timedelta
from functools import partial
from typing import NamedTuple, Self, override

from skirmish_server.limits import Limits
from skirmish_server.store.bulk_writes import is_bulk_import, is_bulk_truncation
from skirmish_server.store.contract import Claim, MatchWrite, Receipt, Store, StoreError
from skirmish_server.store.group_commit import GroupCommitter
from skirmish_server.store.postgres import writes
from skirmish_server.store.postgres.connection import (
    DEFAULT_LIMITS,
    ConnectionPool,
    translate_postgres_errors,
)
from skirmish_server.store.postgres.queries import PostgresQueries
from skirmish_server.store.postgres.schema import apply_migrations

POOL_SIZE = 4
ORPHAN_BATCH_SIZE = 100


class OwnershipStatus(NamedTuple):
    rev: int
    fence: int
    is_unowned: bool
    """True unless a node with an unexpired lease owns the match."""
    webhook_url: str | None


class PostgresStore(PostgresQueries, Store):
    """The lease decides when a match can be claimed; the fencing token excludes stale writers."""

    def __init__(self, url: str, limits: Limits) -> None:
        self._pool = ConnectionPool(url, POOL_SIZE, limits)
        super().__init__(self._pool)
        self.node_id = secrets.token_hex(8)
        self.lease_seconds = limits.lease_seconds
        self._lease_duration = timedelta(seconds=limits.lease_seconds)
        self._is_lease_renewed = False
        # Use separate pools, so that reads cannot delay a commit, nor commits a lease renewal.
        self._write_pool = ConnectionPool(url, 1, limits)
        self._lease_pool = ConnectionPool(url, 1, limits)
        self._group_committer = GroupCommitter(partial(writes.commit_batch, self._write_pool))
        # A long import or rewind has its own connection, so that other matches commit meanwhile.
        self._bulk_pool = ConnectionPool(url, 1, limits)
        self._bulk_committer = GroupCommitter(partial(writes.commit_batch, self._bulk_pool))

    @classmethod
    async def open(cls, url: str, limits: Limits = DEFAULT_LIMITS) -> Self:
        with translate_postgres_errors(url):
            store = cls(url, limits)
            try:
                await apply_migrations(store._pool)
                await store._db.fetch_rows("call sweep_nodes()")
                await store.renew_lease()
            except BaseException:
                await store.close()
                raise
        return store

    @override
    async def close(self) -> None:
        """Close the pools without releasing the lease: this node owns its matches until expiry."""
        await self._group_committer.drain_queue()
        await self._bulk_committer.drain_queue()
        for pool in (self._pool, self._write_pool, self._bulk_pool, self._lease_pool):
            pool.close()

    @override
    async def check_health(self) -> None:
        await self.read_host_key()
        # Use the lease renewal as the test of commits: a failed write may only have been fenced.
        if not self._is_lease_renewed:
            raise StoreError("The latest renewal of this node's lease failed.")

    @override
    def commit_write(self, write: MatchWrite) -> Awaitable[None]:
        is_bulk = is_bulk_import(write) or is_bulk_truncation(write)
        return (self._bulk_committer if is_bulk else self._group_committer).enqueue_write(write)

    @override
    async def delete_match(self, match_id: str) -> None:
        await self._db.fetch_rows("call delete_match($1)", match_id, use_long_timeout=True)

    @override
    async def set_webhook(self, match_id: str, url: str | None) -> None:
        if url is None:
            await self._db.fetch_rows("delete from webhooks where match = $1", match_id)
            return
        # `for key share` blocks a concurrent deletion, but not a write or a claim.
        query = """
            insert into webhooks select id, $2 from matches where id = $1 for key share
            on conflict (match) do update set url = excluded.url, failure = null
        """
        await self._db.fetch_rows(query, match_id, url)

    @override
    async def disable_webhook(self, match_id: str, url: str, cause: str) -> None:
        query = "update webhooks set url = '', failure = $3 where match = $1 and url = $2"
        await self._db.fetch_rows(query, match_id, url, cause)

    @override
    async def update_host_link_version(self, expected_version: int, new_version: int) -> bool:
        query = "update host_link set version = $2 where version = $1 returning version"
        return bool(await self._db.fetch_rows(query, expected_version, new_version))

    @override
    async def add_receipt(
        self, match_id: str, sender: str, request_id: str, receipt: Receipt
    ) -> None:
        query = """
            insert into receipts select id, $2, $3, $4, $5, $6 from matches where id = $1
            for key share on conflict do nothing
        """
        await self._db.fetch_rows(query, match_id, sender, request_id.encode(), *receipt)

    async def renew_lease(self) -> None:
        """Extend the lease. If it had expired, this node keeps its still unclaimed matches."""
        try:
            await self._lease_pool.fetch_rows(
                "call renew_lease($1, $2)", self.node_id, self._lease_duration
            )
        except StoreError:
            self._is_lease_renewed = False
            raise
        self._is_lease_renewed = True

    async def claim_match(self, match_id: str) -> Claim | None:
        """Claim the match unless its owner's lease is valid, and return the resulting `Claim`.

        Return None if the match does not exist.
        """
        query = "call claim_match($1, $2, $3, null, null)"
        owner, fence = await self._db.fetch_row(query, match_id, self.node_id, self._lease_duration)
        return Claim(owner, fence) if owner else None

    async def release_match(self, match_id: str, fence: int) -> None:
        """Release the match if this node still owns it with the fencing token `fence`."""
        await self._db.fetch_rows("call release_match($1, $2, $3)", match_id, self.node_id, fence)

    async def release_lease(self) -> None:
        """End the lease, which fences and orphans every match that this node owns."""
        await self._lease_pool.fetch_rows("call resign($1)", self.node_id)

    async def read_ownership_statuses(self, match_ids: list[str]) -> dict[str, OwnershipStatus]:
        """Return the status of each match in `match_ids`, skipping deleted matches."""
        query = """
            select id, rev, fence, coalesce(expires < now(), true), url from matches
            left join nodes on name = owner left join webhooks on match = id and failure is null
            where id = any($1)
        """
        rows = await self._db.fetch_rows(query, match_ids) if match_ids else []
        return {match_id: OwnershipStatus(*status_fields) for match_id, *status_fields in rows}

    async def list_orphaned_matches(self) -> list[str]:
        """Return up to `ORPHAN_BATCH_SIZE` random matches whose owner's lease has ended."""
        await self._db.fetch_rows("call sweep_nodes()")
        query = """
            select id from matches
            where owner = any(array(select name from nodes where expires < now()))
            order by random() limit $1
        """
        return await self._fetch_column(query, ORPHAN_BATCH_SIZE)
