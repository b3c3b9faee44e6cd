"""Browser tests that a result is marked if the players did not play the match out."""

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import ActFor, Concede, EndMatch
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

NOTE = "The bot finished the match for Blue."


async def test_takeover_is_marked(server, match_factory, open_page):
    match = await match_factory(mode="open")
    await match.complete_setup()
    viewer = await open_page(match.links.players[0])
    await match.gm.seat_bot("blue", True, "gone")
    await match.gm.send(EndMatch("time", "blue"))
    result = viewer.page.get_by_role("region", name="Result")
    await expect(result).to_contain_text(NOTE)
    await viewer.press_button("Read the report", result)
    await expect(viewer.dialog).to_contain_text(NOTE)
    host = await open_page(server.host_link, PHONE)
    finished_matches = host.page.get_by_role("region", name="Finished")
    await expect(finished_matches).to_contain_text(f"The GM has ended the match. {NOTE}")


async def test_gm_concession_during_setup_is_marked(match_factory, open_page):
    match = await match_factory(mode="open")
    red = await open_page(match.links.players[0], PHONE)
    await match.gm.send(ActFor("absent", "red", Concede()))
    result = red.page.get_by_role("region", name="Result")
    await expect(result).to_contain_text("The GM has conceded for Red.")
    await expect(red.page.locator(".turn-banner")).to_contain_text("Not played")


async def test_conceding_on_phone_shows_result(match_factory, open_page):
    match = await match_factory(mode="open")
    red = await open_page(match.links.players[0], PHONE)
    await red.open_panel("Match")
    await red.press_button("Concede")
    await red.press_button("Concede", red.dialog)
    await expect(red.page.get_by_role("region", name="Result")).to_contain_text("Red has conceded.")
