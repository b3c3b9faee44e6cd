"""Changes to a PostgreSQL database outside a node: marking a restore, and replacing a link."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from skirmish_server.store.link_versions import (
    LinkCarryover,
    LinkVersions,
    compute_link_carryover,
    compute_next_link_version,
)
from skirmish_server.store.postgres.connection import ConnectionPool, translate_postgres_errors
from skirmish_server.store.postgres.queries import PostgresQueries
from skirmish_server.store.postgres.schema import (
    apply_migrations,
    read_schema_version,
    require_current_schema,
)


async def mark_database_restored(
    url: str, is_original_gone: bool, replaced_versions: LinkVersions
) -> tuple[int, LinkCarryover]:
    """Mark every match as restored, so each unfinished one gets a new dice key.

    Raise the link versions to `replaced_versions`. If `is_original_gone`, also make the old dice
    secrets publishable. Return the match count and the changes to links.
    """
    async with _open_migrated_pool(url) as pool:
        queries = PostgresQueries(pool)
        rows = await queries.list_matches(0, await queries.count_matches())
        carryover = compute_link_carryover(await queries.read_host_key(), rows, replaced_versions)
        await pool.fetch_rows(
            "update host_link set version = greatest(version, $1)", carryover.host_version or 0
        )
        for match_id, summary in carryover.summaries_by_match_id.items():
            query = "update matches set summary = $2 where id = $1"
            await pool.fetch_rows(query, match_id, summary)
        await pool.fetch_rows(
            "call mark_restored(false, $1)", is_original_gone, use_long_timeout=True
        )
        return len(rows), carryover


async def replace_postgres_host_link(url: str) -> None:
    """Raise the host link's version, whether or not any node is running."""
    async with _open_migrated_pool(url) as pool:
        await pool.fetch_rows(
            "update host_link set version = greatest(version + 1, $1)", compute_next_link_version(0)
        )


@asynccontextmanager
async def _open_migrated_pool(url: str) -> AsyncIterator[ConnectionPool]:
    """Yield a pool for `url`, migrating a Skirmish schema but refusing a database without one."""
    with translate_postgres_errors(url), closing(ConnectionPool(url, 1)) as pool:
        if await read_schema_version(pool):
            await apply_migrations(pool)
        await require_current_schema(pool)
        yield pool
