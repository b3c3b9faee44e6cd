"""Browser tests of the home page: the connect screen, the match form and the match list."""

import re

import pytest
from playwright.async_api import expect

from skirmish_client import create_match, join
from skirmish_rules.commands import Concede
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_connect_screen_explains_missing_link_and_accepts_pasted_link(server, open_page):
    links = await create_match(server.host_link)
    page_object = await open_page(server.host_link.partition("#")[0], PHONE)
    await expect(page_object.page.get_by_role("main")).to_contain_text(
        "ask whoever set up the match"
    )
    await page_object.page.get_by_label("Paste a link").fill(f" {links.spectator} ")
    await page_object.press_button("Open")
    await expect(page_object.table).to_be_visible()


async def test_connect_screen_reports_truncated_link(server, open_page):
    page_object = await open_page(server.host_link[:-4])
    await expect(page_object.page.get_by_role("main")).to_contain_text(
        "Ask for it to be sent again"
    )


async def test_bot_match_starts_in_one_click_and_is_listed_on_home_page(
    dedicated_server, open_page
):
    host = await open_page(dedicated_server.host_link)
    await host.page.get_by_role("button", name="Watch two bots").click()
    await expect(await host.open_log()).to_contain_text("moves")
    match_url = host.page.url
    await host.page.get_by_role("link", name="your matches").click()
    await expect(host.page.get_by_role("link", name="Watch")).to_have_attribute(
        "href", re.compile(rf"^{re.escape(match_url)}\.")
    )


async def test_match_form_creates_match_with_chosen_options(server, open_page):
    host = await open_page(server.host_link, permissions=["clipboard-read", "clipboard-write"])
    page = host.page
    await page.get_by_role("button", name="Set up a match").click()
    await host.press_button("Add a seat")
    await page.get_by_label("Red crew").select_option(label="Pale Drifters")
    await page.get_by_label("Green is played by").select_option(label="The bot")
    await page.get_by_role("radio", name="Lethality No hit points").check()
    await page.get_by_role("radio", name="Open play").check()
    await page.get_by_label("We roll real dice").check()
    await page.get_by_label("Rounds").fill("4")
    await host.press_button("Create the match")
    await host.press_button("Copy Blue player's link")
    await expect(host.dialog).to_contain_text("Copied")

    async with join(await page.evaluate("navigator.clipboard.readText()")) as blue:
        options = blue.state.options
        assert (blue.role, blue.room.bots) == ("blue", ("green",))
        assert blue.state.crews["red"].name == "Pale Drifters"
        assert (options.system.name, options.mode) == ("lethality", "open")
        assert (options.typed_dice, options.round_limit) == (True, 4)


async def test_link_is_copied_in_insecure_context(server, open_page):
    links = await create_match(server.host_link)
    insecure_context_script = (
        "delete Navigator.prototype.clipboard; delete Crypto.prototype.randomUUID"
    )
    gm = await open_page(
        links.gm, prepare_page=lambda page: page.add_init_script(insecure_context_script)
    )
    await gm.open_panel("Match")
    await gm.press_button("Copy Red player's link")
    await expect(gm.get_button("Copied Red player's link")).to_be_visible()
    await gm.open_panel("Chat")
    await gm.page.get_by_label("Message").press("ControlOrMeta+v")
    await expect(gm.page.get_by_label("Message")).to_have_value(links.players[0])


async def test_finished_match_supports_rematch_and_deletion(dedicated_server, open_page):
    links = await create_match(dedicated_server.host_link, system="lethality")
    async with join(links.players[1]) as blue:
        await blue.choose_crew("lancers")
        await blue.send(Concede())
    spectator, host = await open_page(links.spectator), await open_page(dedicated_server.host_link)
    finished_section = host.page.get_by_role("region", name="Finished")
    running_section = host.page.get_by_role("region", name="Running")
    await expect(finished_section).to_contain_text("Red won")

    await host.press_button("Rematch")
    await host.press_button("Close")
    await expect(running_section).to_contain_text("Iron Lancers")
    await expect(running_section).to_contain_text("Lethality")

    await host.press_button("Delete", finished_section)
    await host.press_button("Delete", host.dialog)
    await expect(finished_section).to_be_hidden()
    await expect(spectator.page.get_by_role("main")).to_contain_text("It may have been deleted")
