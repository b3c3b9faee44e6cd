"""Browser tests of whole matches in which every command meets a random disturbance.

The log must contain exactly the commands that the player intended. A failure's captured output
lists the seed and each action. Set `DISTURBANCE_SEEDS="2 3"` to run other seeds. A seed determines
the order of the disturbances and the player's choices and typed dice, but not the server's dice.
"""

import os
import random
import re

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import EndRound, Fight, Ready, RemoveFigure, Shoot, Throw, UsePower
from tests.support.browser.disturbances import DISTURBANCES
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.intents import choose_intent
from tests.support.browser.page_object import SCREENS
from tests.support.browser.page_player import PagePlayer

pytestmark = pytest.mark.asyncio(loop_scope="session")

SEEDS = os.environ.get("DISTURBANCE_SEEDS", "1").split()
CREW_SIZE = 3
MAX_MATCH_COUNT = 4
"""A match can end before every disturbance has occurred. Another one is then played."""
REQUIRED_TYPES = {"refereed": {UsePower}, "open": {Shoot, Fight, Throw, UsePower}}
"""The commands that each mode must play. On a table, the others depend on the bot's moves."""
MATCH_SETTINGS = {
    "refereed": {"bots": ["blue"]},
    "open": {"mode": "open", "typed_dice": True},
}


def iter_disturbance_names(rng):
    """Yield every name in a random order, repeatedly."""
    while True:
        yield from rng.sample(list(DISTURBANCES), len(DISTURBANCES))


async def reduce_crews(match):
    for seat in match.gm.state.crews:
        for figure in match.gm.state.list_crew_figures(seat)[CREW_SIZE:]:
            await match.gm.wait_for(await match.gm.send(RemoveFigure("a short match", figure.id)))


async def send_opponent_command(match, command):
    await match.sync_clients()
    await match.gm.wait_for(await match.blue.send(command))


async def play_disturbed_intent(player, name):
    """Play an intent under the disturbance `name`, and check the log."""
    page_object, state = player.page_object, player.match.gm.state
    intent = choose_intent(state, player.rng, {Shoot, Fight, Throw, UsePower} - player.played_types)
    print(f"round {state.turn.round}, {name}: {intent}")
    await player.open_orders()
    await DISTURBANCES[name](player, intent)
    await player.assert_log_matches()
    await expect(page_object.dialog.or_(page_object.preview)).to_have_count(0)
    player.completed_disturbances.add(name)


async def play_match(player, disturbance_names):
    """Play from the setup to the result. In open play, blue only votes to end each round."""
    match, page_object = player.match, player.page_object
    while (await player.wait_for_turn()).turn.phase == "setup":
        await play_disturbed_intent(player, next(disturbance_names))
    await reduce_crews(match)
    # The reload is a barrier: the page has all of those rulings afterwards.
    await player.network.reload_page(page_object)

    while not (state := await player.wait_for_turn()).result:
        if state.is_refereed or state.crews["blue"].ready:
            await play_disturbed_intent(player, next(disturbance_names))
        else:
            await send_opponent_command(match, EndRound())
            await expect(page_object.banner).to_have_text("End the round?")

    # A reload would send any command that the page still holds.
    await player.network.reload_page(page_object)
    await expect(page_object.banner).to_have_text(re.compile(r"wins?$|A draw"))
    await expect(player.command_banner).to_be_hidden()
    await player.assert_log_matches()


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("mode", MATCH_SETTINGS)
@pytest.mark.parametrize("seed", SEEDS)
async def test_log_contains_exactly_the_intended_commands(
    match_factory, open_page, seed, mode, screen
):
    print(f"DISTURBANCE_SEEDS={seed}")
    rng = random.Random(f"player {seed} {mode} {screen}")
    disturbance_names = iter_disturbance_names(random.Random(f"order {seed} {mode} {screen}"))
    completed_names, played_types, ignored_tap_count = set(), set(), 0
    for _ in range(MAX_MATCH_COUNT):
        match = await match_factory(
            round_limit=2, crews=["drifters", "lancers"], **MATCH_SETTINGS[mode]
        )
        if mode == "open":
            await send_opponent_command(match, Ready())
        network = FaultyNetwork()
        page_object = await open_page(
            match.links.players[0], SCREENS[screen], network.install_route
        )
        player = PagePlayer(match, page_object, network, rng)
        await play_match(player, disturbance_names)
        completed_names |= player.completed_disturbances
        played_types |= player.played_types
        ignored_tap_count += player.ignored_tap_count
        if completed_names == set(DISTURBANCES) and played_types >= REQUIRED_TYPES[mode]:
            break
    assert completed_names == set(DISTURBANCES)
    assert played_types >= REQUIRED_TYPES[mode]
    assert ignored_tap_count > 0
