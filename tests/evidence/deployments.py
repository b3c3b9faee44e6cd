"""A standalone server and a cluster, with one interface for restarts, backups and restores."""

import asyncio
from contextlib import AsyncExitStack

from msgspec.structs import replace

from skirmish_server.app import open_server
from skirmish_server.store.sqlite.backup import create_backup, restore_database
from tests.support.match_clients import TEST_LIMITS
from tests.support.server_process import run_cli

LIMITS = replace(TEST_LIMITS, page_records=40, snapshot_events=50)
BOT_POLL_SECONDS = 0.002


class Deployment:
    """Runs `node_count` servers on `database`, in this process."""

    def __init__(self, database, backup_path, node_count=1, bus_url=None):
        self.nodes = []
        self._database, self._backup_path = database, backup_path
        self._node_count, self._bus_url = node_count, bus_url
        self._exit_stack = AsyncExitStack()

    async def start(self):
        self.nodes = [
            await self._exit_stack.enter_async_context(
                open_server(self._database, limits=LIMITS, bus_url=self._bus_url)
            )
            for _ in range(self._node_count)
        ]

    async def stop(self):
        await self._exit_stack.aclose()

    async def wait_until_idle(self, match_id):
        """Wait until no bot has a command to play in `match_id`, and return the match's rev."""
        replicas = [
            (node.context.bot_runner, match)
            for node in self.nodes
            if (match := node.registry.loaded_matches.get(match_id))
        ]
        while any(runner.is_running(match) for runner, match in replicas):  # noqa: ASYNC110
            await asyncio.sleep(BOT_POLL_SECONDS)
        return max(match.live_state.head.rev for _, match in replicas)


class SqliteDeployment(Deployment):
    def create_backup(self):
        create_backup(self._database, self._backup_path, should_overwrite=True)

    def restore_backup(self):
        result = restore_database(self._backup_path, self._database, should_replace=True)
        result.replaced_database_path.unlink()


class ClusterDeployment(Deployment):
    def __init__(self, postgres, backup_path, bus_url):
        super().__init__(postgres.create_database(), backup_path, 2, bus_url)
        self._postgres = postgres

    def create_backup(self):
        self._postgres.run_program(
            "pg_dump", "--format=custom", "--file", self._backup_path, self._database
        )

    def restore_backup(self):
        replaced_url, self._database = self._database, self._postgres.create_database()
        self._postgres.run_program("pg_restore", "--dbname", self._database, self._backup_path)
        result = run_cli(
            "mark-restored", "--db", self._database, "--replaces", replaced_url, "--original-gone"
        )
        assert result.returncode == 0, result.stderr
