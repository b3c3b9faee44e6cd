"""In open play, a change of selection, target or state never alters a command unnoticed."""

import pytest
from playwright.async_api import expect

from skirmish_rules import events
from skirmish_rules.commands import Adjust, EndActivation, EndRound
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.figure_setup import add_test_figure, choose_action, fetch_events
from tests.support.browser.match_setup import enter_face
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def open_red_page(match_factory, open_page):
    """A function that starts a match in open play, and returns it and red's page on a phone."""

    async def open_match(prepare_page=None, **settings):
        match = await match_factory(mode="open", **settings)
        await match.complete_setup()
        red = await open_page(match.links.players[0], PHONE, prepare_page)
        await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
        return match, red

    return open_match


async def tap_figure(match, page_object, figure_id):
    await page_object.click_element(page_object.get_figure_row(match.gm.state.figures[figure_id]))


async def test_undo_button_keeps_its_position_after_other_seats_step(open_red_page):
    match, red = await open_red_page()
    await red.press_button("End activation")
    await expect(red.get_button("Undo")).to_be_enabled()
    initial_x = (await red.get_button("Undo").bounding_box())["x"]
    await match.blue.send(EndRound())
    await expect(red.get_button("Undo")).to_be_disabled()
    assert (await red.get_button("Undo").bounding_box())["x"] == initial_x


async def test_selected_figure_survives_reload_and_preview_names_it(open_red_page):
    network = FaultyNetwork()
    match, red = await open_red_page(network.install_route)
    await tap_figure(match, red, "r4")
    await network.reload_page(red)
    await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
    await tap_figure(match, red, "b9")
    await expect(red.preview).to_contain_text(f"By {match.gm.state.figures['r4'].name}")


async def test_new_target_keeps_attackers_modifiers_and_reports_reset_cover(open_red_page):
    match, red = await open_red_page()
    await tap_figure(match, red, "b3")
    await red.page.get_by_label("Cover").select_option(label="Heavy")
    await red.page.get_by_label("Other, to attack").fill("-3")
    await tap_figure(match, red, "b4")
    await expect(red.page.get_by_text("cover and modifiers were cleared")).to_be_visible()
    await expect(red.preview).to_contain_text(f"Shoot {match.gm.state.figures['b4'].name}")
    await red.press_button("Roll")
    await expect(red.preview).to_be_hidden()
    (attack,) = await fetch_events(match, events.AttackDeclared)
    assert (attack.target, dict(attack.attack)["other"]) == ("b4", -3)
    assert "cover" not in dict(attack.defence)


async def test_refusal_after_undo_lists_unused_typed_dice(open_red_page):
    match, red = await open_red_page(typed_dice=True)
    await tap_figure(match, red, "b3")
    await red.press_button("Roll")
    await enter_face(red, 3)
    await enter_face(red, 18)
    await expect(red.get_button("Confirm dice")).to_be_enabled()
    await match.blue.send(EndActivation("b2"))
    await match.blue.undo()
    await red.press_button("Confirm dice")
    await expect(red.page.get_by_text("Your dice were not used: 3, 18.")).to_be_visible()


async def test_fallen_figure_can_be_unticked_from_blast(open_red_page):
    match, red = await open_red_page()
    thrower = await add_test_figure(match, "red", "Commando")
    await red.click_element(red.get_figure_row(thrower))
    await choose_action(red, "Grenade")
    await tap_figure(match, red, "b3")
    await tap_figure(match, red, "b4")
    await match.gm.send(Adjust("miscounted", "b3", status="down"))
    await expect(red.preview).to_contain_text("is down")
    await expect(red.get_button("Confirm")).to_be_disabled()
    checklist = red.preview.get_by_role("group", name="Who is caught")
    await checklist.get_by_label(match.gm.state.figures["b3"].name).click()
    await expect(red.get_button("Roll")).to_be_enabled()
