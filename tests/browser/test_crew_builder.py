"""Browser tests of the crew builder's drafts under interruption, and of its controls."""

import json
from contextlib import suppress

import pytest
from playwright.async_api import Error, expect

from skirmish_client import read_crew
from skirmish_rules.presets import load_stock_crews
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.crew_import import choose_crew_file, import_crew
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.page_object import DESKTOP, PHONE, PageObject
from tests.support.crew_files import CREW_CSV, CREW_TOML

pytestmark = pytest.mark.asyncio(loop_scope="session")

RELEASED_CREW = {
    "name": "Night Shift",
    "about": "Saved by the previous release.",
    "leaders": [{"name": "Vey", "role": "Captain", "background": "Mystic", "powers": ["Heal"]}],
    "soldiers": [{"name": "Dob", "role": "Trooper", "robot": True, "move": None, "fight": 4}],
}
CAMPAIGN_CREW = {
    "name": "Old Hands",
    "leaders": [{"role": "Captain", "level": 17, "experience": 40, "injuries": ["Lost toes"]}],
    "soldiers": [{"name": "Ogre", "role": "Brute", "cost": 125, "health": 30}],
}


async def open_builder(page_object):
    await page_object.click_element(page_object.page.get_by_role("button", name="Build a crew"))
    await expect(page_object.banner).to_have_text("Crew builder")
    return page_object


async def open_builder_in_new_tab(context, link):
    tab = PageObject(await context.new_page(), DESKTOP)
    await tab.page.goto(link)
    return await open_builder(tab)


def get_name_field(page_object):
    return page_object.page.get_by_label("Crew's name")


def get_card(page_object, role):
    return page_object.page.get_by_role("region", name=role, exact=True)


async def hire_soldier(page_object, role):
    await page_object.click_element(page_object.page.get_by_role("button", name=f"Hire {role}"))


async def start_from(page_object, crew_name):
    await page_object.page.get_by_label("Start from").select_option(label=crew_name)
    await expect(get_name_field(page_object)).to_have_value(crew_name)


async def undo_to_crew(page_object, crew_name):
    await page_object.press_button("Undo")
    await expect(get_name_field(page_object)).to_have_value(crew_name)


async def expect_drafts(page_object, *expected_names):
    await page_object.press_button("Drafts")
    await expect(page_object.dialog.locator("bdi")).to_have_text([*expected_names])
    await page_object.press_button("Close")


async def download_crew(page_object):
    async with page_object.page.expect_download() as download_info:
        await page_object.press_button("Save")
    return json.loads((await (await download_info.value).path()).read_bytes())


async def test_draft_survives_reload_back_other_tabs_and_crash(server, open_page):
    first_tab = await open_builder(await open_page(server.host_link))
    page, context = first_tab.page, first_tab.page.context
    await hire_soldier(first_tab, "Sniper")
    await get_name_field(first_tab).fill("Moths")
    await page.reload()
    await expect(get_name_field(first_tab)).to_have_value("Moths")
    await page.go_back()
    await open_builder(first_tab)
    await expect(get_card(first_tab, "Sniper")).to_be_visible()

    second_tab = await open_builder_in_new_tab(context, server.host_link)
    await hire_soldier(second_tab, "Runner")
    await expect(get_card(first_tab, "Runner")).to_be_visible()
    await start_from(second_tab, "Iron Lancers")
    await hire_soldier(first_tab, "Medic")
    await start_from(second_tab, "New crew")
    await page.reload()
    await expect(get_name_field(first_tab)).to_have_value("Moths")
    await second_tab.page.reload()
    await undo_to_crew(second_tab, "Iron Lancers")
    await undo_to_crew(second_tab, "Moths")
    await second_tab.page.close()

    await get_card(first_tab, "Medic").get_by_label("Name").fill("Last edit")
    await expect(page.get_by_text("Saved in this browser")).to_be_visible()
    async with page.expect_event("crash"):
        with suppress(Error):
            await page.goto("chrome://crash")
    third_tab = await open_builder_in_new_tab(context, server.host_link)
    await expect(get_card(third_tab, "Medic").get_by_label("Name")).to_have_value("Last edit")
    await expect_drafts(third_tab, "Moths", "New crew", "Iron Lancers")
    await third_tab.page.keyboard.press("Control+z")
    await expect(get_card(third_tab, "Medic").get_by_label("Name")).to_have_value("")
    assert second_tab.list_console_errors() == third_tab.list_console_errors() == []


async def test_released_crew_opens_whole_and_is_managed_in_list(server, open_page):
    host = await open_page(server.host_link, PHONE)
    await host.page.evaluate(
        "(text) => localStorage.setItem('skirmish.crew', text)", json.dumps(RELEASED_CREW)
    )
    await open_builder(host)
    await host.page.reload()
    assert await download_crew(host) == RELEASED_CREW

    await host.press_button("Drafts")
    await host.press_button("Duplicate Night Shift")
    await host.press_button("Rename Night Shift (copy)")
    await host.dialog.get_by_label("Draft's name").fill("Day Shift")
    await host.press_button("Rename")
    await host.press_button("Delete Night Shift")
    await expect(host.dialog.locator("bdi")).to_have_text(["Day Shift"])
    await audit_accessibility(host)
    await host.press_button("Undo", host.dialog)
    await expect(host.dialog.locator("bdi")).to_have_text(["Day Shift", "Night Shift"])
    await host.click_element(host.dialog.get_by_role("button", name="Open Day Shift"))
    assert await download_crew(host) == {**RELEASED_CREW, "name": "Day Shift"}


async def test_full_storage_is_reported_and_loses_nothing(server, open_page):
    host = await open_page(server.host_link)
    devtools = await host.page.context.new_cdp_session(host.page)
    origin = await host.page.evaluate("location.origin")
    await devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1})
    await open_builder(host)
    await get_name_field(host).fill("Moths")
    await expect(host.page.get_by_role("alert").filter(has_text="is full")).to_be_visible()
    await start_from(host, "Iron Lancers")
    await undo_to_crew(host, "Moths")

    await devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin})
    await hire_soldier(host, "Sniper")
    await expect(host.page.get_by_text("Saved in this browser")).to_be_visible()
    await host.page.reload()
    await expect_drafts(host, "Moths", "Iron Lancers")


async def test_keyboard_choice_acts_once_on_confirming(match_factory, open_page):
    match, network = await match_factory(), FaultyNetwork()
    red = await open_page(match.links.players[0], prepare_page=network.install_route)
    keyboard = red.page.keyboard

    async def press_arrow_twice(select):
        await select.focus()
        for _ in range(2):
            await keyboard.press("ArrowDown")

    await expect(red.page.get_by_label("Your crew").get_by_role("option")).to_have_count(4)
    await press_arrow_twice(red.page.get_by_label("Your crew"))
    await keyboard.press("Tab")
    await match.gm.wait_until(lambda: match.gm.state.crews["red"].name == "Iron Lancers")
    assert len(network.list_sent_requests("ChooseCrew")) == 1

    await expect(await red.open_log()).to_contain_text("Red fields the Iron Lancers")
    await open_builder(red)
    await start_from(red, "New crew")
    captain = get_card(red, "Captain")
    await captain.get_by_label("Add gear").focus()
    await keyboard.type("carb")
    await keyboard.press("Enter")
    await press_arrow_twice(captain.get_by_label("Add a power"))
    await red.press_button("Add", captain)
    await expect(captain.get_by_label("Add a power")).to_have_value("")
    await press_arrow_twice(red.page.get_by_label("Start from"))
    await keyboard.press("Escape")
    saved_captain = (await download_crew(red))["leaders"][0]
    assert (saved_captain["gear"], len(saved_captain["powers"])) == (["carbine"], 1)
    await expect_drafts(red, "New crew", "Iron Lancers")


async def test_refused_text_is_kept_and_one_click_corrects_role(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0], PHONE)
    misspelt_text = (
        CREW_CSV.replace("Trooper", "Troper")
        .replace("Captain", "Capitan")
        .replace("Runner", "Runer")
    )
    refused_text = "Name,Role,Move\nPip,Runner,fast"
    await red.press_button("Import a crew")
    text_field = red.dialog.get_by_label("Or paste")
    await text_field.fill(refused_text)
    await red.press_button("Read it")
    await expect(red.dialog.get_by_role("alert")).to_contain_text("“fast”")
    await expect(text_field).to_have_value(refused_text)

    await text_field.fill(misspelt_text)
    await red.press_button("Read it")
    await red.press_button("Change “Capitan” to Captain")
    await expect(red.get_button("Change “Capitan” to Captain")).to_be_hidden()
    await red.press_button("Change “Runer” to Runner")
    await expect(red.get_button("Change “Runer” to Runner")).to_be_hidden()
    await red.press_button("Edit in the builder")
    await red.press_button("Change “Troper” to Trooper")
    await expect(red.get_button("✓ Legal")).to_be_visible()
    corrected_sheet = read_crew(json.dumps(await download_crew(red))).appraisal.sheet
    assert corrected_sheet == read_crew(CREW_CSV).appraisal.sheet

    await get_card(red, "Runner").first.get_by_label("Role").select_option(label="Sniper")
    await expect(get_card(red, "Sniper")).to_be_visible()


async def test_offline_edit_is_marked_unchecked_and_not_printed(server, open_page):
    network = FaultyNetwork()
    host = await open_builder(await open_page(server.host_link, prepare_page=network.install_route))
    await start_from(host, "Iron Lancers")
    await expect(host.get_button("✓ Legal")).to_be_visible()
    await network.disconnect_page(host)
    await hire_soldier(host, "Sniper")
    await expect(host.get_button("Not checked")).to_be_visible()
    await expect(host.get_button("Print")).to_be_disabled()
    await expect(host.page.get_by_text("legal crew")).to_have_count(0)
    await expect(host.page.get_by_role("list", name="Budget")).to_have_count(0)
    await expect(host.page.get_by_role("article", include_hidden=True)).to_have_count(0)
    await network.reconnect_page(host)
    await expect(host.page.get_by_role("list", name="Budget")).to_contain_text("9 of 8 soldiers")


async def test_builder_opens_fielded_crew_with_its_own_description(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    stock_name, selected_crew = match.gm.state.crews["red"].name, red.page.get_by_label("Your crew")
    stock_description = red.page.get_by_text(load_stock_crews()["wardens"].about)
    await expect(stock_description).to_be_visible()
    await open_builder(red)
    await expect(get_name_field(red)).to_have_value(stock_name)
    await get_card(red, "Captain").get_by_label("Name").fill("Renamed")
    await red.page.go_back()
    await open_builder(red)
    await expect(get_card(red, "Captain").get_by_label("Name")).to_have_value("Renamed")
    await expect(red.get_button("Open the fielded crew")).to_be_visible()
    await red.press_button("Use this crew")
    await expect(selected_crew.locator(":checked")).to_have_text(f"{stock_name} (your own)")
    await expect(stock_description).to_have_count(0)

    await import_crew(red)
    other_browser = await open_page(match.links.players[0])
    for page_object in (red, other_browser):
        await open_builder(page_object)
        await expect(page_object.page.get_by_text("the crew that you are fielding")).to_be_visible()
        saved_crew = json.dumps(await download_crew(page_object))
        assert read_crew(saved_crew).appraisal.sheet == read_crew(CREW_TOML).appraisal.sheet
    await expect_drafts(red, "Salt Kestrels", stock_name)


async def test_imported_campaign_fields_survive_and_keep_previous_draft(match_factory, open_page):
    match = await match_factory()
    red = await open_builder(await open_page(match.links.players[0]))
    await get_name_field(red).fill("Moths")
    await red.press_button("The match")
    await choose_crew_file(red, "crew.json", json.dumps(CAMPAIGN_CREW).encode())
    await red.press_button("Edit in the builder")
    await undo_to_crew(red, "Moths")
    await red.press_button("Redo")
    await get_card(red, "Brute").get_by_label("Name").fill("Troll")
    await get_name_field(red).clear()
    await red.press_button("Ask the GM to allow it")

    await expect(red.page.get_by_label("Your crew")).to_contain_text("Unnamed crew")
    await open_builder(red)
    await expect(get_card(red, "Captain")).to_contain_text(
        "Level 17 · 40 experience · Injuries: Lost toes"
    )
    await expect(get_card(red, "Brute")).to_contain_text("125 cr")
    saved_crew = await download_crew(red)
    assert saved_crew["leaders"][0].items() >= CAMPAIGN_CREW["leaders"][0].items()
    assert saved_crew["soldiers"] == [{**CAMPAIGN_CREW["soldiers"][0], "name": "Troll"}]


async def test_stray_paste_and_deleted_draft_lose_nothing(match_factory, open_page):
    match, typed_text = await match_factory(), "The Moths\nCaptain Vex\n2x Runner"
    red = await open_page(match.links.players[0], permissions=["clipboard-read", "clipboard-write"])
    text_field = red.dialog.get_by_label("Or paste")
    await red.press_button("Import a crew")
    await text_field.fill(typed_text)
    await red.press_button("Close")
    await red.page.evaluate("navigator.clipboard.writeText('see you at eight')")
    await red.page.keyboard.press("ControlOrMeta+v")
    await expect(text_field).to_have_value("see you at eight")
    await red.press_button("Restore the previous text")
    await expect(text_field).to_have_value(typed_text)
    await red.press_button("Read it")
    await red.press_button("Ask the GM to allow it")
    await expect(await red.open_log()).to_contain_text("Red fields The Moths")

    await open_builder(red)
    await red.press_button("Drafts")
    await red.press_button("Delete The Moths")
    await expect(red.dialog).to_contain_text("No drafts yet")
    await red.press_button("Close")
    await red.press_button("The match")
    await open_builder(red)
    await expect(get_name_field(red)).to_have_value("The Moths")
