"""Browser tests that a pending command is the one chosen, with only the targets chosen."""

import pytest
from playwright.async_api import expect

from skirmish_rules.catalogue.definitions import load_powers
from skirmish_rules.commands import Throw
from tests.support.ascii_board import make_point, make_weapons, parse_board
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import (
    add_test_figure,
    choose_action,
    import_match_from_state,
    open_page_for_figure,
    place_figure,
    start_typed_dice_match,
)
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

DISTANT_ENEMY_DIAGRAM = "G" + " ." * 18 + " r"


def make_powers(*power_names):
    return tuple(load_powers()[name] for name in power_names)


@pytest.fixture
def open_board(server, exit_stack, open_page):
    """A function that imports a board as a match, and returns red's page with G selected."""

    async def open_red_page(board, screen=DESKTOP):
        match = await import_match_from_state(server, exit_stack, board.state)
        return await open_page_for_figure(match, open_page, board["G"], screen)

    return open_red_page


@pytest.mark.parametrize("action_name", ["Flame", "Grenade", "Psionic Fire", "Target Lock"])
async def test_area_attack_in_open_play_starts_with_nobody_ticked(open_board, action_name):
    overrides = {
        "weapons": make_weapons("grenades", "flamethrower"),
        "powers": make_powers("Psionic Fire", "Target Lock"),
    }
    red = await open_board(parse_board("G r s", mode="open", G=overrides), PHONE)
    await choose_action(red, action_name)
    await expect(red.preview).to_contain_text("would catch nobody")
    checklist = red.preview.get_by_role("group", name="Who is caught")
    await expect(checklist.get_by_role("checkbox", checked=True)).to_have_count(0)
    await expect(red.preview.locator(".submit-bar .primary")).to_be_disabled()

    await checklist.get_by_label("s (blue)").check()
    await expect(red.get_button("Roll")).to_be_enabled()
    await expect(
        red.preview.get_by_role("list", name="line of fire").locator("> li")
    ).to_have_count(1)


async def test_grenade_does_not_inherit_the_aim_point_of_a_smoke_throw(open_board):
    board = parse_board(DISTANT_ENEMY_DIAGRAM, G={"weapons": make_weapons("grenades")})
    red = await open_board(board)
    await choose_action(red, "Grenade")
    await expect(red.preview).to_contain_text("Pick a point. The table says who is caught.")
    await red.click_point(make_point(5))
    await expect(red.get_button("Roll")).to_be_enabled()


async def test_power_never_becomes_a_shot_or_a_move(open_board):
    board = parse_board(
        DISTANT_ENEMY_DIAGRAM, G={"powers": make_powers("Dark Energy", "Void Blade")}
    )
    red = await open_board(board)
    await choose_action(red, "Dark Energy")
    await red.click_point(board["r"].at)
    await expect(red.preview.get_by_role("heading").first).to_have_text("Dark Energy on r (blue)")
    await expect(red.preview).to_contain_text("Out of range")
    await expect(red.get_button("Roll")).to_be_disabled()

    await red.click_point(make_point(3, 2))
    await expect(red.preview).to_be_hidden()


async def test_fight_stays_a_fight_against_another_enemy(open_board):
    board = parse_board("G r s", mode="open")
    red = await open_board(board)
    await red.click_element(red.get_figure_row(board["r"]))
    await red.press_button("Fight r (blue)", red.preview)
    await red.click_element(red.get_figure_row(board["s"]))
    await expect(red.preview.get_by_role("heading").first).to_have_text("Fight s (blue)")


async def test_obstructed_power_move_previews_the_distance_moved(open_board):
    red = await open_board(parse_board("G . . #", G={"powers": make_powers("Quick-Step")}))
    await choose_action(red, "Quick-Step")
    await expect(red.preview).to_have_attribute("aria-busy", "false")
    await red.click_point(make_point(3.5))
    await expect(red.preview.get_by_role("heading").first).to_contain_text('Quick-Step, 2" on')


async def test_table_shows_the_number_that_names_a_door(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, table="cold-store")
    leader = await place_figure(match, match.gm.state.list_crew_figures("red")[0], (15, 19.2))
    red = await open_page_for_figure(match, open_page, leader, PHONE)
    label = await red.page.get_by_role("button", name="Open door").inner_text()
    number = label.split()[-1]
    door = red.table.get_by_role("img", name=f"door {number}, shut")
    await expect(door.get_by_text(number, exact=True)).to_be_visible()


async def test_scatter_prompt_gives_distance_and_direction(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, mode="open")
    thrower = await add_test_figure(match, "red", "Commando")
    target = match.gm.state.list_crew_figures("blue")[0]
    await match.red.send(Throw(thrower.id, targets=(target.id,), unseen=True), dice=[7, 3])
    red = await open_page(match.links.players[0])
    await expect(red.page.locator(".pending-choice")).to_contain_text("2\" wide, toward 3 o'clock")


async def test_phone_shows_a_link_to_the_powers(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0], PHONE)
    first_power = red.page.get_by_role("group", name="Powers").get_by_role("button").first
    await expect(red.get_button("Powers")).to_be_in_viewport(ratio=1)
    await red.expand_suggested_moves()
    await expect(first_power).not_to_be_in_viewport()
    await audit_accessibility(red)
    await red.press_button("Powers")
    await expect(first_power).to_be_in_viewport(ratio=1)
