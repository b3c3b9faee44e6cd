"""A match with an SDK client for every role, and helpers for refusals and polling."""

import asyncio
import inspect
import time
from dataclasses import dataclass

import pytest

from skirmish_bot.policy import choose_command
from skirmish_client import MatchClient, MatchLinks, Refused, create_match, host, join
from skirmish_rules.evolve import replay_events
from skirmish_server.limits import Limits

TEST_LIMITS = Limits(
    requests_per_second=0,
    bot_seconds=0,
    presence_seconds=0.01,
    page_records=7,
    page_matches=2,
    snapshot_events=20,
    webhook_grace_seconds=0.02,
    webhook_retry_seconds=0,
)
"""Small pages and frequent snapshots, so that ordinary tests cross their boundaries."""

WAIT_TIMEOUT_SECONDS = 90
"""Long enough for a loaded machine, and shorter than pytest's timeout for a whole test."""


@dataclass
class ConnectedMatch:
    links: MatchLinks
    red: MatchClient
    blue: MatchClient
    gm: MatchClient
    spectator: MatchClient

    @property
    def clients(self):
        return [self.red, self.blue, self.gm, self.spectator]

    async def sync_clients(self):
        """Wait until every client has reached the highest rev that any of them has."""
        latest_rev = max(client.rev for client in self.clients)
        for client in self.clients:
            await client.wait_until(lambda client=client: client.rev >= latest_rev)

    async def complete_setup(self):
        while self.gm.state.turn.phase == "setup":
            await self.play_steps(1)

    async def play_steps(self, step_count):
        """Send up to `step_count` commands, each chosen by the bot for a seat that can act."""
        for _ in range(step_count):
            await self.sync_clients()
            for player in (self.red, self.blue):
                if command := choose_command(player.state, player.role):
                    await player.send(command)
                    break
        await self.sync_clients()

    async def assert_states_consistent(self):
        """Assert that every client's state equals a replay of the event log."""
        await self.sync_clients()
        replayed_state = replay_events(await self.gm.history())
        assert [client.state for client in self.clients] == [replayed_state] * 4


async def create_connected_match(exit_stack, host_link, **settings):
    return await connect_clients(exit_stack, await create_match(host_link, **settings))


async def connect_clients(exit_stack, links):
    role_links = [*links.players[:2], links.gm, links.spectator]
    match = ConnectedMatch(
        links, *[await exit_stack.enter_async_context(join(link)) for link in role_links]
    )
    await match.sync_clients()
    return match


async def import_match(exit_stack, host_link, match):
    """Import the export of `match`, and return the new match with its clients connected."""
    async with host(host_link) as host_client:
        links = await host_client.import_record(await match.gm.export())
    return await connect_clients(exit_stack, links)


async def get_refusal_code(request):
    """Await `request`, assert that it is refused with a message, and return the refusal code."""
    with pytest.raises(Refused) as exc_info:
        await request
    assert exc_info.value.message.strip()
    return exc_info.value.code


def list_rolled_faces(events):
    return [event.faces for event in events if type(event).__name__ == "DiceRolled"]


async def wait_until(condition, timeout_seconds=WAIT_TIMEOUT_SECONDS):
    """Poll `condition` until it is true. Raise AssertionError after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(
                f"Condition still false after {timeout_seconds} s: {_format_condition(condition)}"
            )
        await asyncio.sleep(0.01)


def _format_condition(condition):
    """Return the source of `condition` on one line, or its repr if it has no source."""
    try:
        return " ".join(inspect.getsource(condition).split())
    except OSError, TypeError:
        return repr(condition)


async def play_until_turn_ends(player):
    while command := choose_command(player.state, player.role):
        await player.send(command)
