"""Browser tests that a preview's options, the banners and captions stay readable."""

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import Adjust, Concede, Shoot
from skirmish_rules.mission import Mission
from tests.support.ascii_board import make_weapons, parse_board
from tests.support.browser.disputes import expand_last_shot
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.figure_setup import import_match_from_state, open_page_for_figure
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def assert_above(upper_element, lower_element):
    upper_box, lower_box = await upper_element.bounding_box(), await lower_element.bounding_box()
    assert upper_box["y"] + upper_box["height"] <= lower_box["y"]


async def test_phone_preview_leads_to_options_and_explains_them(server, exit_stack, open_page):
    board = parse_board("G r b", mode="open", G={"weapons": make_weapons("rapid-fire")})
    match = await import_match_from_state(server, exit_stack, board.state)
    network, figures = FaultyNetwork(), board.state.figures
    red = await open_page_for_figure(
        match, open_page, figures["G"], PHONE, prepare_page=network.install_route
    )
    await red.click_element(red.get_figure_row(figures["r"]))
    await expect(red.preview).to_contain_text("to hit")
    await red.press_button("Modifiers")
    await assert_above(red.preview.get_by_label("Cover"), red.get_button("Roll"))

    await red.preview.get_by_label("Things in the way").fill("99")
    await expect(red.preview.get_by_text("Correct the modifier").first).to_be_visible()
    await red.preview.get_by_label("Things in the way").fill("1")

    second_shot = red.preview.get_by_label("Second shot")
    await second_shot.select_option(label="b (blue)")
    await match.gm.send(Adjust("test", "b", status="out"))
    await expect(red.preview.locator(".error-message")).to_be_visible()
    await expect(second_shot.locator("option:checked")).to_have_text("b (blue)")


async def test_phone_toast_is_below_the_command_banner(server, exit_stack, open_page):
    board = parse_board("G r b", mode="open")
    match = await import_match_from_state(server, exit_stack, board.state)
    network, figures = FaultyNetwork(), board.state.figures
    red = await open_page_for_figure(
        match, open_page, figures["G"], PHONE, prepare_page=network.install_route
    )
    await red.click_element(red.get_figure_row(figures["r"]))
    await red.preview.get_by_label("Cover").select_option(label="Heavy")
    await expect(red.get_button("Roll")).to_be_enabled()
    await network.disconnect_page(red)
    await red.press_button("Roll")
    await match.gm.pause("checking a rule")
    await network.reconnect_page(red)
    await expect(red.page.get_by_text("Not played")).to_be_visible()
    await red.click_element(red.get_figure_row(figures["b"]))
    await assert_above(
        red.page.get_by_role("region", name="Your order"), red.page.locator(".toast")
    )


async def test_phone_fits_long_result_and_adjacent_captions(server, exit_stack, open_page):
    names = {"G": {"name": "Bartholomew"}, "1": {"name": "Maximiliana"}}
    board = parse_board("G . 1 . . . . r", **names).update_state(mission=Mission(1, ()))
    match = await import_match_from_state(server, exit_stack, board.state)
    await match.red.send(Shoot("G", "1"), [2, 19])
    for player in (match.red, match.blue):
        await player.send(Concede())
    spectator = await open_page(match.links.spectator, PHONE)
    await expect(spectator.banner).to_have_text("The creatures win")
    assert await spectator.banner.evaluate("(h1) => h1.scrollWidth <= h1.clientWidth")

    log = await expand_last_shot(spectator)
    await spectator.click_element(log.locator("details[open]").get_by_role("button", name="Review"))
    captions = spectator.page.locator(".table-snapshot .caption:not(.token-name, .token-status)")
    await expect(captions).to_have_count(2)
    lower_box, upper_box = await captions.first.bounding_box(), await captions.last.bounding_box()
    # A caption's box includes its outline, which may touch the next caption's.
    assert lower_box["y"] - upper_box["y"] > 0.75 * upper_box["height"]
