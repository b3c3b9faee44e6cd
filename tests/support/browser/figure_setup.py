"""Helpers for typed-dice browser tests: place figures by GM ruling, then act through the page."""

from itertools import chain, repeat

from playwright.async_api import expect

from skirmish_client import host
from skirmish_protocol.event_log.export import (
    format_head_line,
    format_header_line,
    format_record_lines,
)
from skirmish_protocol.event_log.records import (
    INITIAL_CHAIN_HASH,
    StepRecord,
    compute_chain_hash,
    encode_record,
)
from skirmish_protocol.links import HOST
from skirmish_rules import RULES_VERSION
from skirmish_rules.commands import Adjust, Deploy, PassPhase, Ready
from skirmish_rules.events import MatchForked
from tests.support.browser.match_setup import confirm_dice, enter_face, get_active_player
from tests.support.browser.page_object import DESKTOP
from tests.support.match_clients import connect_clients

RED_FIRST_ROLLS = (20, 1)
FIGURE_NAMES = ("Alpha", "Bravo", "Delta", "Kilo")


def convert_inches_to_point(x, y):
    return round(1000 * x), round(1000 * y)


async def start_typed_dice_match(match_factory, **settings):
    """Create a typed-dice match and complete its setup, so that red's captain acts first."""
    match = await match_factory(typed_dice=True, **settings)
    for player, dice in ((match.red, ()), (match.blue, RED_FIRST_ROLLS)):
        if player.state.is_refereed:
            await player.send(Deploy())
        await player.send(Ready(), dice if player.state.is_refereed else ())
    await match.sync_clients()
    return match


async def import_match_from_state(server, exit_stack, state):
    """Import a one-step record that starts at `state`, and connect a client for every role."""
    events = (MatchForked("staged", 0, state),)
    body = encode_record(StepRecord(1, 0, 1, 0, 0, HOST, None, RULES_VERSION, 0, False, events))
    chain_head = compute_chain_hash(INITIAL_CHAIN_HASH, body)
    record = (
        format_header_line(False)
        + format_record_lines([body], [chain_head])
        + format_head_line(chain_head)
    )
    async with host(server.host_link) as host_client:
        return await connect_clients(exit_stack, await host_client.import_record(record.encode()))


async def add_test_figure(connected_match, seat, role, point_inches=None):
    """Add a figure with `role` to `seat`, so that a test does not depend on the stock crews."""
    name = FIGURE_NAMES[len(connected_match.gm.state.figures) % len(FIGURE_NAMES)]
    await connected_match.gm.add_figure(
        seat, role, "test", name=name, at=point_inches and convert_inches_to_point(*point_inches)
    )
    await connected_match.sync_clients()
    return connected_match.gm.state.list_crew_figures(seat)[-1]


async def place_figure(connected_match, figure, point_inches, **changes):
    """Move `figure` to `point_inches` and apply `changes` by GM ruling. Return the new figure."""
    await connected_match.gm.send(
        Adjust("test", figure.id, at=convert_inches_to_point(*point_inches), **changes)
    )
    await connected_match.sync_clients()
    return connected_match.gm.state.figures[figure.id]


async def advance_to_soldier_phase(connected_match):
    while connected_match.gm.state.turn.phase != "soldier":
        await get_active_player(connected_match).send(PassPhase())
        await connected_match.sync_clients()


async def open_page_for_figure(connected_match, open_page, figure, screen=DESKTOP, **options):
    """Open red's page and select `figure`."""
    red = await open_page(connected_match.links.players[0], screen, **options)
    await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
    if connected_match.gm.state.is_refereed:
        await red.select_figure(figure)
    else:
        await red.click_element(red.get_figure_row(figure))
        await red.wait_for_figure_actions()
    return red


async def choose_action(page_object, action_name):
    actions = page_object.page.get_by_role("group", name="Actions")
    await page_object.click_element(actions.get_by_role("button", name=action_name).first)


async def roll_typed_dice(page_object, *dice):
    """Press Roll and enter `dice` in order, then a 1 for each further die that is requested."""
    await page_object.press_button("Roll")
    faces = chain(dice, repeat(1))
    while await enter_face(page_object, next(faces)):
        pass
    await confirm_dice(page_object)
    await expect(page_object.preview).to_be_hidden()


async def fetch_events(connected_match, event_type):
    """Return the events in the match's history that are instances of `event_type`."""
    return [event for event in await connected_match.gm.history() if isinstance(event, event_type)]
