"""Browser tests of group moves, doors, standing orders, fight follow-ups and powers."""

import re

import pytest
from playwright.async_api import expect

from skirmish_rules import events
from skirmish_rules.commands import Fight, Move
from skirmish_rules.turn.groups import list_group_candidates
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import (
    add_test_figure,
    advance_to_soldier_phase,
    choose_action,
    convert_inches_to_point,
    fetch_events,
    open_page_for_figure,
    place_figure,
    roll_typed_dice,
    start_typed_dice_match,
)
from tests.support.browser.match_setup import list_legal_commands
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


def get_captain(match, seat="red"):
    return match.gm.state.list_crew_figures(seat)[0]


async def test_leader_selects_group_members(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    leader = await place_figure(match, get_captain(match), (1, 32.5))
    for soldier, point in zip(
        match.gm.state.list_crew_figures("red")[2:], [(2.5, 32.5), (1, 34)], strict=False
    ):
        await place_figure(match, soldier, point)
    excluded_soldier, *included_soldiers = list_group_candidates(match.gm.state, leader)[:3]
    red = await open_page_for_figure(match, open_page, leader)
    await choose_action(red, "Move as a group")
    await red.page.get_by_role("checkbox", name=excluded_soldier.name).uncheck()
    await audit_accessibility(red)
    await red.press_button("Confirm")
    await expect(red.get_token(included_soldiers[0].id)).to_have_attribute(
        "aria-label", re.compile("in a group")
    )
    [group] = await fetch_events(match, events.GroupFormed)
    assert group.members == (leader.id, *(soldier.id for soldier in included_soldiers))


async def test_door_is_opened_by_click_and_shut_from_action_list(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, table="cold-store")
    leader = await place_figure(match, get_captain(match), (15, 19.2))
    red = await open_page_for_figure(match, open_page, leader)
    await expect(red.table.get_by_role("img", name=re.compile(", shut$"))).to_have_count(8)
    await expect(red.page.get_by_role("list", name="Terrain")).to_contain_text("Open door")
    await red.click_point(convert_inches_to_point(15, 18))
    await red.press_button("Confirm")
    open_doors = red.table.get_by_role("img", name=re.compile(", open$"))
    await expect(open_doors).to_have_count(1)
    await audit_accessibility(red)
    await choose_action(red, "Shut ")
    await red.press_button("Confirm")
    await expect(open_doors).to_have_count(0)


async def test_standing_order_given_out_of_turn_updates_enemy_preview(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    leader = await place_figure(match, get_captain(match), (1, 32))
    guard = await add_test_figure(match, "blue", "Sentry", (4, 33.6))
    red = await open_page_for_figure(match, open_page, leader)
    blue = await open_page(match.links.players[1])
    await red.click_point(convert_inches_to_point(6.5, 32))
    await expect(red.preview).to_contain_text("forces combat")
    await expect(red.page.locator(".forced-move")).to_be_visible()

    await blue.expect_figure_positions(match.gm.state)
    await blue.click_point(guard.at)
    await blue.page.get_by_label("Force combat on enemies that pass").click()
    await expect(red.preview).not_to_contain_text("forces combat")
    await expect(blue.page.get_by_label("Force combat on enemies that pass")).not_to_be_checked()


@pytest.mark.parametrize(
    ("action_name", "expected_shifted_ids"),
    [("Push the loser", ["r1"]), ("Step back", ["b1"]), ("Stay", [])],
)
async def test_winning_defender_chooses_follow_up_out_of_turn(
    match_factory, open_page, action_name, expected_shifted_ids
):
    match = await start_typed_dice_match(match_factory)
    attacker = await place_figure(match, get_captain(match), (3, 32.5))
    defender = await place_figure(match, get_captain(match, "blue"), (4, 32.5))
    blue = await open_page(match.links.players[1], PHONE)
    await blue.open_panel("Chat")
    await match.red.send(Fight(attacker.id, defender.id), (2, 8))

    await expect(blue.page.locator(".pending-choice")).to_contain_text("You choose")
    await choose_action(blue, action_name)
    if expected_shifted_ids:
        await expect(blue.page.locator(".forced-move .ghost-token")).to_be_visible()
        await blue.press_button("Confirm")
    await match.gm.wait_until(lambda: match.gm.state.pending is None)
    assert [
        event.figure for event in await fetch_events(match, events.FigureShifted)
    ] == expected_shifted_ids
    await blue.expect_figure_positions(match.gm.state)


async def test_suggested_moves_are_deduplicated_by_label(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    await advance_to_soldier_phase(match)
    red = await open_page(match.links.players[0])
    move_buttons = red.page.get_by_role("group", name="Actions").locator("[data-command=Move]")
    button_count = 0
    for soldier in match.gm.state.list_crew_figures("red")[2:]:
        await red.select_figure(soldier)
        await red.expand_suggested_moves()
        labels = await move_buttons.all_inner_texts()
        assert 0 < len(set(labels)) == len(labels)
        button_count += len(labels)
    assert button_count < len(list_legal_commands(match.red, Move))


async def test_each_power_has_one_button_and_failed_activation_can_be_exerted(
    match_factory, open_page
):
    match = await start_typed_dice_match(match_factory)
    leader, target = get_captain(match), match.gm.state.list_crew_figures("red")[2]
    leader = await place_figure(match, leader, (1, 32.5), health=leader.health - 1)
    target = await place_figure(match, target, (5.5, 32.5), health=6)
    heal = next(power for power in leader.profile.powers if power.name == "Heal")
    red = await open_page_for_figure(match, open_page, leader)
    power_buttons = red.page.get_by_role("group", name="Powers").get_by_role("button")
    await expect(power_buttons).to_contain_text([power.name for power in leader.profile.powers])
    await expect(power_buttons).to_have_count(5)
    await choose_action(red, "Heal")
    await expect(red.preview).to_contain_text(heal.about)
    await red.page.get_by_label("Use", exact=True).select_option(label=f"Heal on {target.name}")
    await audit_accessibility(red)
    await roll_typed_dice(red, heal.activation - 2)

    await expect(red.page.locator(".pending-choice")).to_contain_text("short")
    await choose_action(red, "Exert")
    await match.gm.wait_until(lambda: match.gm.state.figures[target.id].health == 11)


async def test_power_places_barrier_at_clicked_point(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, crews=("jackals", "wardens"))
    leader = await place_figure(match, get_captain(match), (1, 32.5))
    red = await open_page_for_figure(match, open_page, leader)
    await choose_action(red, "Wall of Force")
    await red.click_point(convert_inches_to_point(5, 32.5))
    await expect(red.preview).to_contain_text(re.compile(r"bearing of (89|90|91)°"))
    await expect(red.page.locator(".area-template")).to_have_count(1)
    await roll_typed_dice(red, 20)
    await expect(red.page.locator(".features .thin-terrain[data-kind=barrier]")).to_have_count(1)
    await expect(red.page.get_by_role("list", name="Terrain")).to_contain_text("Barrier")


async def test_resistible_power_takes_target_and_point(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, crews=("jackals", "wardens"))
    leader = await place_figure(match, get_captain(match), (1, 32.5))
    target = await add_test_figure(match, "blue", "Recruit", (6, 32.5))
    red = await open_page_for_figure(match, open_page, leader)
    await choose_action(red, "Pull")
    await red.click_point(target.at)
    await expect(red.preview.get_by_role("heading").first).to_contain_text(f"on {target.name}")
    await red.click_point(convert_inches_to_point(3, 32.5))
    await expect(red.preview).to_contain_text(re.compile(r"^Pull[^°]* (269|270|271)°"))
    await expect(red.preview).to_contain_text("that the target resists")
    await roll_typed_dice(red, 20, 1)
    [shift_event] = await fetch_events(match, events.FigureShifted)
    assert (shift_event.figure, shift_event.to) == (
        target.id,
        pytest.approx(convert_inches_to_point(3, 32.5), abs=150),
    )


async def test_power_stat_modifier_is_shown_on_figure_card(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, mode="open", crews=("lancers", "wardens"))
    red = await open_page_for_figure(match, open_page, match.gm.state.list_crew_figures("red")[1])
    await choose_action(red, "Armour Plates")
    await roll_typed_dice(red, 20)
    await expect(red.page.locator(".stat-line").get_by_title("Armour Plates")).to_have_text("+2")
