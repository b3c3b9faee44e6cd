"""Browser tests of the confirmation of commands that forfeit something."""

import pytest
from playwright.async_api import expect

from skirmish_rules import events
from skirmish_rules.catalogue.definitions import load_powers
from skirmish_rules.commands import Adjust, EndActivation, EndRound, Move, Ready
from skirmish_rules.state import Turn
from tests.support.ascii_board import make_point, parse_board
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import (
    choose_action,
    fetch_events,
    import_match_from_state,
)
from tests.support.browser.forfeits import press_and_confirm
from tests.support.browser.page_object import DESKTOP, SCREENS
from tests.support.power_fixtures import create_power_board, make_power_command

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def open_board(server, exit_stack, open_page):
    """A function that imports a board as a match, and returns the match and red's page."""

    async def open_red_page(board, screen=DESKTOP):
        match = await import_match_from_state(server, exit_stack, board.state)
        return match, await open_page(match.links.players[0], screen)

    return open_red_page


@pytest.mark.parametrize("screen", SCREENS)
async def test_pass_names_lost_activations_and_waits_for_confirmation(open_board, screen):
    match, red = await open_board(parse_board("G H . r"), SCREENS[screen])
    await red.press_button("Pass the phase")
    await expect(red.dialog).to_contain_text("G, H and Z each lose an activation.")
    await audit_accessibility(red)
    await red.press_button("Cancel")
    assert await fetch_events(match, events.PhasePassed) == []

    await press_and_confirm(red, "Pass the phase")
    await expect(red.banner).to_have_text("Blue's turn")


async def test_confirmation_closes_with_a_notice_when_its_forfeit_changes(open_board):
    match, red = await open_board(parse_board("G H . r"))
    await red.press_button("Pass the phase")
    await expect(red.dialog).to_be_visible()
    await match.red.send(EndActivation("G"))
    await expect(red.dialog).to_be_hidden()
    await expect(red.page.get_by_role("alert")).to_contain_text("“Pass the phase” was not sent.")
    assert await fetch_events(match, events.PhasePassed) == []


async def test_confirmation_outlasts_a_step_that_leaves_its_forfeit_unchanged(open_board):
    match, red = await open_board(parse_board("G H . r"))
    await red.press_button("Pass the phase")
    await match.gm.send(Adjust("test", "r", at=make_point(9)))
    await match.sync_clients()
    await red.expect_figure_positions(match.gm.state)
    await red.press_button("Pass the phase", red.dialog)
    await expect(red.banner).to_have_text("Blue's turn")


async def test_end_activation_asks_only_when_it_ends_the_turn(open_board):
    _, red = await open_board(parse_board("G . r"))
    await red.press_button("End activation")
    await expect(red.get_button("Undo")).to_be_enabled()
    await red.press_button("End activation")
    await expect(red.dialog).to_contain_text("Z loses an activation.")


async def test_leaving_the_table_asks_when_it_ends_the_match(open_board):
    match, red = await open_board(parse_board("G . . . . . r", G={"carrying": "data"}))
    await red.expand_suggested_moves()
    await choose_action(red, "Carry the loot off the table")
    await red.press_button("Move")
    await expect(red.dialog).to_contain_text("G leaves the table for good. The match ends.")
    await red.press_button("Cancel")
    await expect(red.preview).to_be_visible()
    assert await fetch_events(match, events.FigureMoved) == []


async def test_declining_exertion_asks_when_it_ends_the_turn(open_board):
    board = create_power_board("G . . . . . r", G={"stunned": True}, Z={"activated": True})
    board.play_command(Move("G", make_point(1), with_power=True))
    _, red = await open_board(board.play_command(make_power_command("Dark Energy", "r"), 8))
    await red.press_button("Let it fail")
    await expect(red.dialog).to_contain_text("G's Dark Energy fails.")


async def test_last_ready_names_unprepared_powers(open_board):
    board = parse_board("G . r", G={"powers": (load_powers()["Armour Plates"],)})
    _, red = await open_board(board.update_state(turn=Turn()).play_command(Ready(), sender="blue"))
    await red.press_button("Ready")
    await expect(red.dialog).to_contain_text("You could prepare Armour Plates.")


@pytest.mark.parametrize("screen", SCREENS)
async def test_vote_tells_the_awaited_player_and_asks_before_ending_the_match(
    open_board, open_page, screen
):
    match, red = await open_board(parse_board("G r", mode="open", round_limit=1), SCREENS[screen])
    blue = await open_page(match.links.players[1])
    await match.blue.send(EndRound())
    await expect(blue.banner).to_have_text("Waiting for Red")
    await expect(red.banner).to_have_text("End the round?")
    await expect(red.page).to_have_title("● End the round? · Skirmish")
    status = red.page.get_by_role("status").filter(has_text="voted")
    await expect(status).to_have_text("Blue voted to end the round. Waiting for you.")
    await audit_accessibility(red)

    await red.press_button("End the round")
    await expect(red.dialog).to_contain_text("The match ends.")
