"""Turn notifications in a cluster, when the player and the match's owner are on different nodes."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from skirmish_client import create_match, host, join
from skirmish_rules.commands import EndMatch
from skirmish_server.live.turn_notifier import TurnNotifier, find_turn_notifier
from tests.support.match_clients import play_until_turn_ends, wait_until
from tests.support.webhook_receiver import NO_RESPONSE, run_webhook_receiver


@pytest.fixture
async def receiver():
    async with run_webhook_receiver() as running_receiver:
        yield running_receiver


@asynccontextmanager
async def keep_blue_idle(cluster, owner_node, other_node, receiver):
    """Yield the id of a match in which red has played and disconnected, and it is blue's turn.

    Blue stays connected to `other_node`, without playing, until the block exits.
    """
    links = await create_match(owner_node.host_link, webhook=receiver.url)
    async with AsyncExitStack() as blue_exit_stack:
        async with join(links.players[0]) as red:
            await red.say("mine")
            blue = await blue_exit_stack.enter_async_context(
                join(cluster.get_node_link(other_node, links.players[1]))
            )
            await red.wait_until(lambda: "blue" in red.present)
            await play_until_turn_ends(red)
        await blue.wait_for(red.position)
        assert cluster.list_owners(links.match) in ([owner_node], [])
        yield links.match
        assert receiver.request_paths == []


@pytest.mark.parametrize(
    "limits", [{"idle_seconds": 0.1}, {"idle_matches": 0}], ids=["idle timeout", "idle match limit"]
)
async def test_idle_owner_keeps_match_loaded_until_notification_is_sent(cluster, receiver, limits):
    owner_node = await cluster.start_node(heartbeat_seconds=0.2, **limits)
    other_node = await cluster.start_node(heartbeat_seconds=0.05)
    async with keep_blue_idle(cluster, owner_node, other_node, receiver) as match_id:
        await asyncio.sleep(0.6)
        assert cluster.list_owners(match_id) == [owner_node]
    assert (await receiver.receive_text()).startswith("Blue, it is time")


async def test_follower_sends_notification_after_owner_stops(cluster, receiver, monkeypatch):
    owner_node, other_node, third_node = cluster.nodes
    for node in (other_node, third_node):
        # Otherwise either node could claim the match before the notification is due.
        monkeypatch.setattr(
            node.context.store, "list_orphaned_matches", lambda: asyncio.sleep(0, [])
        )
    async with keep_blue_idle(cluster, owner_node, other_node, receiver):
        await cluster.stop_node(owner_node)
    assert (await receiver.receive_text()).startswith("Blue, it is time")


async def test_follower_triggers_notification_unknown_to_new_owner(cluster, receiver, monkeypatch):
    owner_node, other_node, third_node = cluster.nodes
    async with keep_blue_idle(cluster, owner_node, other_node, receiver) as match_id:
        with monkeypatch.context() as patch:
            patch.setattr(TurnNotifier, "add_pending_roles", lambda *_: None)
            await third_node.registry.ensure_match_loaded(match_id)
        await third_node.registry.loaded_matches[match_id].ownership.acquire_ownership()
        await wait_until(
            lambda: (
                "blue" in third_node.registry.loaded_matches[match_id].broadcaster.get_presence()
            )
        )
    assert (await receiver.receive_text()).startswith("Blue, it is time")


async def test_node_learns_presence_on_load_without_heartbeat(cluster):
    first_node, second_node = [await cluster.start_node(heartbeat_seconds=600) for _ in range(2)]
    links = await create_match(first_node.host_link)
    async with join(links.players[0]) as red, join(links.players[1]):
        await red.wait_until(lambda: "blue" in red.present)
        await second_node.registry.ensure_match_loaded(links.match)
        broadcaster = second_node.registry.loaded_matches[links.match].broadcaster
        await wait_until(lambda: "blue" in broadcaster.get_presence())


async def test_turn_is_notified_exactly_once_as_nodes_stop(cluster, receiver):
    first_node = await cluster.start_node(webhook_grace_seconds=600)
    links = await create_match(first_node.host_link, webhook=receiver.url)
    async with join(links.players[0]) as red:
        await play_until_turn_ends(red)
    await cluster.stop_node(first_node)
    for node in cluster.nodes[:2]:
        async with join(cluster.get_node_link(node, links.players[1])):
            match = node.registry.loaded_matches[links.match]
            await match.ownership.acquire_ownership()
        await wait_until(lambda match=match: not find_turn_notifier(match).has_pending_roles)
        await wait_until(lambda: receiver.request_paths)
        await wait_until(
            lambda: not any(node.context.delivery_queue._deliveries for node in cluster.nodes)
        )
        await cluster.stop_node(node)
    assert len(receiver.request_paths) == 1


async def test_webhook_replaced_on_another_node_receives_no_more_messages(cluster, receiver):
    owner_node = await cluster.start_node(webhook_seconds=600)
    async with (
        run_webhook_receiver() as old_receiver,
        host(cluster.nodes[0].host_link) as host_client,
    ):
        old_receiver.responses = [NO_RESPONSE]
        links = await create_match(owner_node.host_link, webhook=old_receiver.url)
        async with join(links.players[0]) as red, join(links.gm) as gm:
            await play_until_turn_ends(red)
            await old_receiver.receive_text()
            await host_client.set_webhook(links.match, receiver.url)
            await wait_until(
                lambda: owner_node.registry.loaded_matches[links.match].webhook_url == receiver.url
            )
            await gm.send(EndMatch("time"))
            assert (await receiver.receive_text()).startswith("The match is over")
