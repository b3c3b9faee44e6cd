"""Nodes recover from PostgreSQL and NATS outages that interrupt their work."""

import asyncio
from functools import partial

import pytest

from skirmish_client import create_match, join
from skirmish_rules.commands import EndActivation, Shoot
from skirmish_server.store.contract import OutcomeUnknownError, StoreError
from skirmish_server.store.link_versions import NO_LINK_VERSIONS
from skirmish_server.store.postgres.restore import mark_database_restored
from skirmish_server.workers.pool import WorkerFailedError
from tests.support.in_process_cluster import InProcessCluster
from tests.support.match_clients import wait_until
from tests.support.services import Nats
from tests.support.store_fixtures import inject_single_failure


async def create_unwatched_bot_match(node):
    """Create a match between two bots, disconnect once it has started, and return its id."""
    links = await create_match(node.host_link, bots=["red", "blue"])
    async with join(links.gm) as gm:
        await gm.wait_until(lambda: gm.state.turn.round)
    return links.match


async def wait_for_next_step(store, match_id):
    initial_seq = (await store.find_match(match_id)).head.seq
    while (await store.find_match(match_id)).head.seq == initial_seq:  # noqa: ASYNC110
        await asyncio.sleep(0.05)


async def test_bots_resume_after_write_with_unknown_outcome(cluster, monkeypatch):
    node = await cluster.start_node(bot_seconds=0.1, heartbeat_seconds=0.05)
    match_id, store = await create_unwatched_bot_match(node), node.context.store
    failed_calls = inject_single_failure(monkeypatch, store, "commit_write", OutcomeUnknownError)
    await wait_until(lambda: failed_calls)
    await wait_for_next_step(store, match_id)


async def test_bots_resume_after_outage_longer_than_idle_timeout(cluster, monkeypatch):
    for other_node in cluster.nodes:
        await cluster.stop_node(other_node)
    node = await cluster.start_node(bot_seconds=0.1, heartbeat_seconds=0.05, idle_seconds=1)
    match_id, store = await create_unwatched_bot_match(node), node.context.store

    async def raise_store_error(*arguments):
        raise StoreError("connection refused")

    for method_name in (
        "commit_write",
        "renew_lease",
        "claim_match",
        "release_match",
        "read_ownership_statuses",
        "list_orphaned_matches",
    ):
        monkeypatch.setattr(store, method_name, raise_store_error)
    await wait_until(lambda: not node.registry.loaded_matches)
    monkeypatch.undo()
    await wait_for_next_step(store, match_id)


@pytest.mark.parametrize("error_type", [StoreError, partial(WorkerFailedError, "busy")])
async def test_orphan_adoption_is_retried_after_load_failure(cluster, monkeypatch, error_type):
    first_node = await cluster.start_node(bot_seconds=0.1)
    match_id = await create_unwatched_bot_match(first_node)
    for node in cluster.nodes[:3]:
        inject_single_failure(monkeypatch, node.context.store, "read_journal", error_type)
    await cluster.stop_node(first_node)
    await wait_for_next_step(cluster.nodes[0].context.store, match_id)


async def test_delayed_release_does_not_undo_newer_claim(cluster, open_play_match, monkeypatch):
    registry, match_id = cluster.nodes[0].registry, open_play_match.links.match
    store = cluster.nodes[0].context.store
    failed_calls = inject_single_failure(monkeypatch, store, "release_match", StoreError)
    with pytest.raises(StoreError):
        await registry.loaded_matches[match_id].ownership.release_ownership()
    await open_play_match.red.say("mine again")
    await store.release_match(*failed_calls[0])
    assert not (await store.read_ownership_statuses([match_id]))[match_id].is_unowned


async def test_running_nodes_rotate_dice_key_after_database_restore(cluster, open_play_match):
    key_number = open_play_match.red.room.key.number
    await mark_database_restored(
        cluster.db, is_original_gone=False, replaced_versions=NO_LINK_VERSIONS
    )
    await open_play_match.red.say("still there?")
    await open_play_match.red.send(Shoot("r1", "b1"))
    assert open_play_match.red.room.key.number == key_number + 1


async def test_clients_discard_step_lost_in_database_failover(cluster, postgres, open_play_match):
    rev, epoch, seq, head_hash = (
        await cluster.nodes[0].context.store.find_match(open_play_match.links.match)
    ).head
    await open_play_match.red.send(EndActivation("r1"))
    await open_play_match.sync_clients()
    postgres.execute_sql(
        f"""
        delete from skirmish.steps where rev > {rev};
        delete from skirmish.receipts where rev > {rev};
        update skirmish.matches set rev = {rev}, seq = {seq}, hash = '{head_hash}'
        """,
        cluster.db,
    )
    await wait_until(lambda: open_play_match.spectator.position == (epoch, seq))


async def test_node_stops_cleanly_during_bus_outage(cluster, nats):
    node = cluster.nodes[0]
    links = await create_match(node.host_link)
    nats.kill()
    await wait_until(lambda: node.cluster_node.bus.nats_connection.client.is_closed)
    async with join(links.gm) as gm:
        await gm.say("anyone?")
    await cluster.stop_node(node)
    ownership_statuses = await cluster.nodes[1].context.store.read_ownership_statuses([links.match])
    assert ownership_statuses[links.match].is_unowned


async def test_node_keeps_using_bus_after_nats_error(cluster, tmp_path):
    (config_path := tmp_path / "nats.conf").write_text("max_subscriptions: 2")
    with Nats("--config", str(config_path)) as bus:
        limited_cluster = InProcessCluster(cluster.exit_stack, cluster.db, bus.url)
        for _ in range(3):
            await limited_cluster.start_node()
        match = await limited_cluster.create_distributed_match(mode="open")
        await match.complete_setup()
        await match.assert_states_consistent()


async def test_nodes_resubscribe_after_bus_restart(cluster, nats, open_play_match):
    nats_connections = [node.cluster_node.bus.nats_connection for node in cluster.nodes]
    nats.kill()
    await wait_until(lambda: all(connection.client.is_closed for connection in nats_connections))
    nats.start()
    await wait_until(lambda: all(connection.client.is_connected for connection in nats_connections))
    # Presence is never stored, so it can reach another node only over the bus.
    async with join(open_play_match.links.gm):
        await open_play_match.spectator.wait_until(
            lambda: open_play_match.spectator.present.get("gm") == 2
        )
