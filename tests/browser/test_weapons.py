"""Browser tests of every kind of attack: shots, rapid fire, grenades, smoke and flame."""

import re

import pytest
from playwright.async_api import expect

from skirmish_rules import events
from skirmish_rules.damage import SYSTEMS
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import (
    add_test_figure,
    advance_to_soldier_phase,
    choose_action,
    convert_inches_to_point,
    fetch_events,
    open_page_for_figure,
    roll_typed_dice,
    start_typed_dice_match,
)
from tests.support.browser.match_setup import enter_dice
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

# In inches, on the open ground along relay-station's south edge.
ATTACKER_POINT = (1, 32.5)
TARGET_POINTS = ((5, 32.5), (5, 33.7))


async def set_up_attack(match_factory, open_page, role, screen=DESKTOP, system="margin", **options):
    """Select a red figure with `role` near two blue targets. Return match, page and targets."""
    match = await start_typed_dice_match(match_factory, system=system)
    figure = await add_test_figure(match, "red", role, ATTACKER_POINT)
    targets = [await add_test_figure(match, "blue", "Recruit", point) for point in TARGET_POINTS]
    await advance_to_soldier_phase(match)
    return match, await open_page_for_figure(match, open_page, figure, screen, **options), targets


@pytest.mark.parametrize("system", SYSTEMS)
async def test_shot_shows_damage_chart_and_resolves_under_every_system(
    match_factory, open_page, system
):
    match, red, (target, _) = await set_up_attack(
        match_factory, open_page, "Trooper", PHONE, system
    )
    await red.open_panel("Crews")
    await red.click_element(red.get_figure_row(target))
    chart = red.preview.get_by_role("img", name="Harm dealt")
    await expect(chart).to_be_in_viewport(ratio=1)
    chart_box, button_box = await chart.bounding_box(), await red.get_button("Roll").bounding_box()
    assert chart_box["y"] + chart_box["height"] <= button_box["y"]
    await expect(red.page.get_by_label("Called shot")).to_have_count(int(system == "hit-location"))
    await roll_typed_dice(red, 15, 8)

    [damage_event] = await fetch_events(match, events.DamageApplied | events.WoundRolled)
    assert damage_event.figure == target.id
    await expect(await red.open_log()).to_contain_text(f"shoots at {target.name}")


async def test_called_shot_is_selected_on_body_diagram_and_disables_limb(match_factory, open_page):
    _, red, (target, _) = await set_up_attack(
        match_factory, open_page, "Trooper", system="hit-location"
    )
    await red.click_point(target.at)
    await red.preview.locator(".called-shot-field [data-area=left_leg]").click()
    await expect(red.page.get_by_label("Called shot").locator(":checked")).to_have_text("Left leg")
    await expect(red.preview.get_by_role("list", name="Attack")).to_contain_text("called")
    await audit_accessibility(red)
    await roll_typed_dice(red, 19, 2)

    await red.click_point(target.at)
    await expect(red.preview).to_contain_text("Left leg: 6 damage")
    limb = red.preview.locator(".called-shot-field [data-grade=disabled]")
    await expect(limb).to_have_attribute("data-area", "left_leg")


async def test_rapid_fire_takes_second_target(match_factory, open_page):
    match, red, targets = await set_up_attack(match_factory, open_page, "Gunner")
    await red.click_point(targets[1].at)
    await red.page.get_by_label("Second shot").select_option(label=f"{targets[0].name} (blue)")
    await expect(
        red.preview.get_by_role("list", name="line of fire").locator("summary")
    ).to_have_count(2)
    await roll_typed_dice(red, 2, 19, 2, 19)
    shots = await fetch_events(match, events.AttackDeclared)
    assert [shot.target for shot in shots] == [targets[1].id, targets[0].id]


async def test_secondary_weapon_can_be_selected(match_factory, open_page):
    match, red, (target, _) = await set_up_attack(match_factory, open_page, "Gunner")
    await red.click_point(target.at)
    await red.page.get_by_label("Weapon").select_option(label="Pistol")
    await expect(red.preview.locator("header").first).to_contain_text("pistol")
    await roll_typed_dice(red, 2, 19)
    assert [shot.weapon for shot in await fetch_events(match, events.AttackDeclared)] == ["pistol"]


async def test_grenade_targets_point_and_blast_is_animated(match_factory, open_page):
    match, red, targets = await set_up_attack(match_factory, open_page, "Commando")
    await choose_action(red, "Grenade")
    await red.click_point(convert_inches_to_point(2, 32.5))
    await expect(red.preview.get_by_role("list", name="line of fire")).to_contain_text("friend")
    await red.click_point(convert_inches_to_point(5.5, 33))
    await expect(red.page.locator(".area-target-ring")).to_have_count(2)
    await expect(red.page.locator(".area-template")).to_be_visible()
    await red.preview.locator("summary").first.click()
    await audit_accessibility(red)
    blast = await red.observe_selector(".blast")
    await roll_typed_dice(red, 20, 2, 19, 2, 19)
    await blast

    [throw_event] = await fetch_events(match, events.GrenadeThrown)
    assert throw_event.at == pytest.approx(convert_inches_to_point(5.5, 33), abs=150)
    shots = await fetch_events(match, events.AttackDeclared)
    assert {shot.target for shot in shots} == {target.id for target in targets}


async def test_smoke_aimed_by_keyboard_appears_on_table_and_in_legend(match_factory, open_page):
    _, red, _ = await set_up_attack(match_factory, open_page, "Commando")
    await choose_action(red, "Smoke")
    await expect(red.preview).to_contain_text("Smoke 3")
    for key in ("t", "ArrowRight", "ArrowRight", "Enter"):
        await red.press_key(key)
    await expect(red.preview).to_contain_text("Smoke 5")
    await roll_typed_dice(red, 20)
    await expect(red.table.get_by_role("img", name=re.compile("^smoke"))).to_be_visible()
    await expect(red.page.get_by_role("list", name="Terrain")).to_contain_text("Smoke")


async def test_flame_requires_figure_under_template(match_factory, open_page):
    match, red, _ = await set_up_attack(match_factory, open_page, "Burner", PHONE)
    await choose_action(red, "Flame")
    await expect(red.get_button("Roll")).to_be_enabled()
    await red.click_point(convert_inches_to_point(1, 30))
    await expect(red.preview.get_by_role("status")).to_contain_text("nobody")
    await red.click_point(convert_inches_to_point(5, 33.1))
    await expect(red.page.locator(".area-target-ring")).to_have_count(2)
    await audit_accessibility(red)
    await roll_typed_dice(red, 2, 19, 2, 19)
    assert len(await fetch_events(match, events.TemplateLaid)) == 1


async def test_open_play_grenade_targets_are_reselected_after_scatter(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, mode="open")
    thrower = await add_test_figure(match, "red", "Commando")
    blue_figures = match.gm.state.list_crew_figures("blue")
    red = await open_page_for_figure(match, open_page, thrower)
    await choose_action(red, "Grenade")
    for figure in blue_figures[:2]:
        await red.click_element(red.get_figure_row(figure))
    await expect(red.page.get_by_label(f"{blue_figures[1].name} (blue)")).to_be_checked()
    await red.page.get_by_label("The point is unseen").check()
    await audit_accessibility(red)
    await roll_typed_dice(red, 7, 3)

    await expect(red.page.locator(".pending-choice")).to_contain_text('fell 2" wide')
    await choose_action(red, f"It fell among {blue_figures[0].name}")
    for figure in blue_figures[:3]:
        await red.page.get_by_label(f"{figure.name} (blue)").click()
    await expect(red.preview).to_contain_text(f"It fell among {blue_figures[2].name}")
    await red.page.get_by_role("button", name=re.compile("^(Roll|Confirm)$")).click()
    await enter_dice(red, 2, 19)
    await expect(red.preview).to_be_hidden()
    assert [shot.target for shot in await fetch_events(match, events.AttackDeclared)] == [
        blue_figures[2].id
    ]


async def test_open_play_shot_into_melee_takes_declared_participants(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, mode="open")
    shooter = await add_test_figure(match, "red", "Gunner")
    blue_figures = match.gm.state.list_crew_figures("blue")
    ally = match.gm.state.list_crew_figures("red")[0]
    red = await open_page_for_figure(match, open_page, shooter)
    await red.click_element(red.get_figure_row(blue_figures[0]))
    await red.page.get_by_label("Second shot").select_option(label=f"{blue_figures[1].name} (blue)")
    await red.page.get_by_text("Into a melee", exact=True).click()
    await red.page.get_by_role("checkbox", name=ally.name).check()
    await expect(red.preview.get_by_role("list", name="line of fire")).to_contain_text("friend")
    await roll_typed_dice(red, 2, 2, 19, 2, 19)
    shots = await fetch_events(match, events.AttackDeclared)
    assert [shot.target for shot in shots] == [ally.id, blue_figures[1].id]


async def test_open_play_flame_and_power_take_declared_targets_and_cover(match_factory, open_page):
    match = await start_typed_dice_match(match_factory, mode="open")
    burner = await add_test_figure(match, "red", "Burner")
    blue_figures = match.gm.state.list_crew_figures("blue")
    red = await open_page_for_figure(match, open_page, burner, PHONE)
    await choose_action(red, "Flame")
    for figure in blue_figures[:2]:
        await red.click_element(red.get_figure_row(figure))
    await roll_typed_dice(red, 2, 19, 2, 19)

    await red.click_element(red.get_figure_row(match.gm.state.list_crew_figures("red")[0]))
    await choose_action(red, "Dark Energy")
    await red.click_element(red.get_figure_row(blue_figures[2]))
    await red.page.get_by_label("Cover").select_option(label="Heavy")
    await expect(red.preview.get_by_role("list", name="Defence")).to_contain_text("heavy cover")
    await roll_typed_dice(red, 20, 2, 19)
    shots = await fetch_events(match, events.AttackDeclared)
    assert [shot.target for shot in shots] == [figure.id for figure in blue_figures[:3]]
