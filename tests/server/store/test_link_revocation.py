"""Tests that a revoked link stays revoked across restores, moves and forks, on both stores."""

import asyncio
import shlex
from contextlib import AsyncExitStack

import pytest

from skirmish_client import Refused, create_match, host, join
from skirmish_server.app import open_server
from skirmish_server.store.sqlite.backup import create_backup, restore_database
from tests.support.match_clients import TEST_LIMITS, get_refusal_code, wait_until
from tests.support.raw_client import connect_raw_client
from tests.support.server_inspection import execute_sqlite
from tests.support.server_process import run_cli
from tests.support.webhook_receiver import run_webhook_receiver


async def run_cli_successfully(*arguments):
    """Return the command's output, with each run of whitespace as one space."""
    cli_result = await asyncio.to_thread(run_cli, *arguments)
    assert (cli_result.returncode, cli_result.stderr) == (0, "")
    return " ".join(cli_result.stdout.split())


def get_server_link(server, link):
    return f"http://127.0.0.1:{server.port}/#{link.partition('#')[2]}"


def list_links(links):
    return [*links.players, links.gm, links.spectator]


async def is_link_accepted(server, link):
    open_link = host if "#host." in link else join
    try:
        async with open_link(get_server_link(server, link)):
            return True
    except Refused as refusal:
        if refusal.code != "bad_token":
            raise
        return False


async def assert_only_current_links_work(server, revoked_links, current_links):
    for link in (*revoked_links, *current_links):
        assert await is_link_accepted(server, link) == (link in current_links), link


async def replace_every_link(server, links):
    """Replace the host link and all of `links` but blue's. Return the old and the new links."""
    async with join(links.gm) as gm:
        for role in ("red", "spectator", "gm"):
            new_links = await gm.replace_link(role, "leaked")
    async with host(server.host_link) as host_client:
        host_link = await host_client.replace_host_link()
    revoked_links = [links.players[0], links.gm, links.spectator, server.host_link]
    return revoked_links, [*list_links(new_links), host_link]


@pytest.fixture
def backup_path(tmp_path):
    return tmp_path / "backup.db"


@pytest.fixture
async def links_replaced_after_backup(db, backup_path):
    async with open_server(db, limits=TEST_LIMITS) as server:
        links = await create_match(server.host_link)
        create_backup(db, backup_path)
        return await replace_every_link(server, links)


async def test_sqlite_restore_keeps_revocations(links_replaced_after_backup, db, backup_path):
    revoked_links, current_links = links_replaced_after_backup
    output = await run_cli_successfully("restore-backup", backup_path, "--db", db, "--replace")
    assert "Kept the link replacements of 1 match" in output
    assert "works again" not in output
    # The second restore replaces a database in which the match was never loaded.
    restore_database(backup_path, db, should_replace=True)
    for _ in range(2):
        async with open_server(db, limits=TEST_LIMITS) as server:
            await assert_only_current_links_work(server, revoked_links, current_links)
            async with host(server.host_link) as host_client:
                (listing,) = await host_client.matches()
                assert (
                    get_server_link(server, current_links[0])
                    == (host_client.links(listing).players[0])
                )
    assert "no damage found" in await run_cli_successfully("check", "--db", db)


@pytest.mark.parametrize("replaced_database", ["missing", "corrupt", "unrelated"])
async def test_sqlite_restore_without_replaced_database_says_what_to_do(
    links_replaced_after_backup, db, backup_path, replaced_database
):
    db.unlink()
    if replaced_database == "corrupt":
        db.write_bytes(b"\xff" * 4096)
    elif replaced_database == "unrelated":
        async with open_server(db):
            pass
    output = await run_cli_successfully("restore-backup", backup_path, "--db", db, "--replace")
    assert f"skirmish link --replace --db {shlex.quote(str(db))}" in output
    assert "skirmish replace-match-links HOST_LINK --all" in output


async def test_replacement_after_restore_reissues_no_lost_link(
    links_replaced_after_backup, backup_path
):
    revoked_links, lost_links = links_replaced_after_backup
    await run_cli_successfully("link", "--replace", "--db", backup_path)
    async with open_server(backup_path, limits=TEST_LIMITS) as server:
        output = await run_cli_successfully("replace-match-links", server.host_link, "--all")
        new_links = [word for word in output.split() if word.startswith("http")]
        assert len(new_links) == 4
        await assert_only_current_links_work(server, revoked_links + lost_links, new_links)


async def test_database_without_host_link_table_is_migrated(db):
    async with open_server(db) as server:
        old_link = server.host_link
    execute_sqlite(db, "drop table host_link")
    execute_sqlite(db, "alter table webhooks drop column failure")
    execute_sqlite(db, "delete from _sqlite_migrations where name like '005_%'")
    assert (await run_cli_successfully("link", "--db", db)).endswith(old_link.partition("#")[2])
    new_link = (await run_cli_successfully("link", "--replace", "--db", db)).split()[0]
    async with open_server(db) as server:
        await assert_only_current_links_work(server, [old_link], [new_link])


async def test_postgres_database_without_host_link_table_is_migrated(postgres, pg_url):
    async with open_server(pg_url) as server:
        old_link = server.host_link
    postgres.execute_sql(
        "set search_path = skirmish; drop table host_link; "
        "alter table webhooks drop column failure; delete from migrations where version = 2",
        pg_url,
    )
    await run_cli_successfully("mark-restored", "--db", pg_url)
    async with open_server(pg_url) as server:
        assert await is_link_accepted(server, old_link)


async def test_postgres_restore_keeps_revocations(postgres, pg_url, tmp_path):
    dump_path, restored_url = tmp_path / "dump", postgres.create_database()
    async with open_server(pg_url, limits=TEST_LIMITS) as server:
        links = await create_match(server.host_link)
        postgres.run_program("pg_dump", "--format=custom", "--file", dump_path, pg_url)
        revoked_links, current_links = await replace_every_link(server, links)
    postgres.run_program("pg_restore", "--dbname", restored_url, dump_path)
    command = "mark-restored", "--db", restored_url
    assert "skirmish link --replace" in await run_cli_successfully(*command)
    assert "works again" not in await run_cli_successfully(*command, "--replaces", pg_url)
    async with open_server(restored_url, limits=TEST_LIMITS) as server:
        await assert_only_current_links_work(server, revoked_links, current_links)


async def test_move_to_postgres_keeps_revocations(
    links_replaced_after_backup, db, backup_path, pg_url
):
    revoked_links, (*match_links, host_link) = links_replaced_after_backup
    restore_database(backup_path, db, should_replace=True)
    await run_cli_successfully("move-to-postgres", pg_url, "--db", db)
    async with (
        open_server(pg_url, limits=TEST_LIMITS) as server,
        host(get_server_link(server, host_link)) as host_client,
    ):
        await assert_only_current_links_work(server, revoked_links, match_links)
        new_host_link = await host_client.replace_host_link()
        await run_cli_successfully("move-to-postgres", pg_url, "--db", db)
        await assert_only_current_links_work(server, [host_link], [new_host_link])


async def test_fork_and_import_accept_no_revoked_link(server, connected_match):
    gm = connected_match.gm
    async with connect_raw_client(connected_match.links.gm) as raw_gm:
        fork_request = {"type": "Fork", "id": "fork", "epoch": 0, "seq": gm.position.seq}
        fork_tokens = (await raw_gm.send_request(**fork_request))["tokens"]
        async with join(get_server_link(server, f"#{fork_tokens['gm']}")) as fork_gm:
            fork_links = await fork_gm.replace_link("gm", "handed over")
            record = await fork_gm.export()
        assert (await raw_gm.send_request(**fork_request))["tokens"] == fork_tokens
    async with host(server.host_link) as host_client:
        imported_links = await host_client.import_record(record)
    revoked_links = [
        f"#{fork_tokens['gm']}",
        f"#{fork_tokens['gm']}".replace(fork_links.match, imported_links.match),
        fork_links.gm.replace(fork_links.match, imported_links.match),
    ]
    await assert_only_current_links_work(server, revoked_links, list_links(imported_links))


@pytest.fixture(params=["sqlite", "cluster"])
async def deployment(request, db):
    """The database, and its servers: one on SQLite, or two nodes on PostgreSQL."""
    is_cluster = request.param == "cluster"
    database = request.getfixturevalue("pg_url") if is_cluster else db
    bus_url = request.getfixturevalue("nats").start().url if is_cluster else None
    async with AsyncExitStack() as stack:
        yield (
            database,
            [
                await stack.enter_async_context(
                    open_server(database, limits=TEST_LIMITS, bus_url=bus_url)
                )
                for _ in range(1 + is_cluster)
            ],
        )


async def test_each_way_to_replace_host_link_disconnects_old_one(deployment):
    database, servers = deployment

    async def replace_with_sdk(link):
        async with host(link) as host_client:
            new_link = await host_client.replace_host_link()
            assert await host_client.matches() == []
            return new_link

    async def replace_with_cli(*arguments):
        output = await run_cli_successfully(*arguments)
        assert "replace-match-links" in output
        return output.split()[0]

    link = servers[0].host_link
    for replace_link in (
        replace_with_sdk,
        lambda link: replace_with_cli("replace-host-link", link),
        lambda _: replace_with_cli("link", "--replace", "--db", database),
    ):
        other_link = get_server_link(servers[-1], link)
        async with host(other_link) as active_client, host(other_link) as idle_client:
            new_link = await replace_link(get_server_link(servers[0], link))
            assert await get_refusal_code(active_client.replace_host_link()) == "bad_token"
            await wait_until(lambda: idle_client._connection.fatal_error)
        for server in servers:
            await assert_only_current_links_work(server, [link], [new_link])
        link = new_link
    printed_link = await run_cli_successfully("link", "--db", database)
    assert printed_link.partition("#")[2] == link.partition("#")[2]


async def test_host_replaces_every_link_of_match(deployment):
    _, servers = deployment
    links = await create_match(servers[-1].host_link)
    async with join(links.players[0]) as red, host(servers[0].host_link) as host_client:
        await red.say("mine")
        new_links = await host_client.replace_match_links(links.match)
        await wait_until(lambda: red._connection.fatal_error)
        assert await get_refusal_code(host_client.replace_match_links("none")) == "no_such_match"
    for server in servers:
        await assert_only_current_links_work(server, list_links(links), list_links(new_links))


async def test_removed_webhook_is_explained_on_every_node(deployment):
    _, servers = deployment
    async with run_webhook_receiver() as receiver, host(servers[0].host_link) as host_client:
        match_id = (await create_match(servers[0].host_link, webhook=receiver.url)).match
        receiver.responses = ["404 Not Found"]
        assert await get_refusal_code(host_client.test_webhook(match_id)) == "undelivered"
        async with host(servers[-1].host_link) as other_client:
            status = await other_client.webhook(match_id)
        assert (status.service, "answered 404" in status.failure) == (None, True)
        status = await host_client.set_webhook(match_id, receiver.url)
        assert (status.service, status.failure) == ("127.0.0.1", None)
