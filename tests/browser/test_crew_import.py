"""Browser tests of crew import, GM approval of illegal crews, and the crew builder."""

import pytest
from playwright.async_api import expect

from skirmish_client import read_crew
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.crew_import import choose_crew_file, import_crew
from tests.support.browser.page_object import PHONE
from tests.support.crew_files import (
    CREW_CELLS,
    CREW_CSV,
    CREW_FILES,
    CREW_TOML,
    ILLEGAL_CREW_CSV,
    ILLEGAL_CREW_VIOLATIONS,
    encode_json,
    make_squad_builder_export,
    make_workbook,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

KESTRELS_SHEET = read_crew(CREW_TOML).appraisal.sheet
DROP_FILE_SCRIPT = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "crew.csv"));
    document.querySelector("main").dispatchEvent(
        new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


async def wait_for_imported_profiles(match):
    """Wait until red's crew is the Salt Kestrels, and return its figures' profiles."""
    await match.gm.wait_until(lambda: match.gm.state.crews["red"].name == KESTRELS_SHEET.name)
    return tuple(figure.profile for figure in match.gm.state.list_crew_figures("red"))


async def test_import_reports_invalid_file_and_accepts_roster(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    await choose_crew_file(red, "crew.csv", b"Name,Role,Move\nPip,Runner,fast")
    await expect(red.dialog.get_by_role("alert")).to_contain_text("Row 2: Move is “fast”")
    await red.press_button("Try another file")
    await audit_accessibility(red)
    await red.press_button("Close")
    await import_crew(red)
    assert await wait_for_imported_profiles(match) == KESTRELS_SHEET.profiles


async def test_shared_formats_are_previewed_with_credits_and_notes(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    files = {
        **{name: CREW_FILES[name] for name in ("post.txt", "export.txt", "table.md")},
        "builder.json": encode_json(make_squad_builder_export()),
        "counts.csv": b"Role,No.,Cost\nSentry,3,50\nBruiser,2,75\nTotal,,310",
    }
    for file_name, data in files.items():
        import_result = read_crew(data, file_name)
        await choose_crew_file(red, file_name, data)
        for expected_text in (
            f"{import_result.appraisal.used.credits} of 400 credits",
            *(profile.name for profile in import_result.appraisal.sheet.profiles),
            *import_result.notes,
        ):
            await expect(red.dialog).to_contain_text(expected_text)
        await red.press_button("Close")


async def test_workbook_import_requires_exactly_one_crew_sheet(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    await choose_crew_file(red, "crews.xlsx", make_workbook(May=CREW_CELLS, June=CREW_CELLS))
    await expect(red.dialog.get_by_role("alert")).to_contain_text("“May”, “June”")
    await red.press_button("Close")
    await import_crew(red, "crew.xlsx")
    assert await wait_for_imported_profiles(match) == KESTRELS_SHEET.profiles


async def test_pasted_rows_are_previewed_before_import(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0], permissions=["clipboard-write"])
    await expect(red.get_button("Import a crew")).to_be_visible()
    rows = CREW_CSV.replace("Moss", "<i>Moss</i>")
    await red.page.evaluate("(text) => navigator.clipboard.writeText(text)", rows)
    await red.page.keyboard.press("ControlOrMeta+v")
    await expect(red.dialog.get_by_role("row", name="<i>Moss</i>")).to_contain_text("5+2+311+014")
    assert match.gm.state.crews["red"].name != KESTRELS_SHEET.name
    await red.press_button("Edit in the builder")
    await expect(red.page.get_by_role("list", name="Budget")).to_contain_text("50 of 400 credits")
    await red.press_button("Use this crew")
    assert (await wait_for_imported_profiles(match))[2].name == "<i>Moss</i>"
    await expect(red.table).to_be_visible()


async def test_dropped_illegal_crew_is_visible_to_all_and_needs_gm_approval(
    match_factory, open_page
):
    match = await match_factory()
    red, gm = await open_page(match.links.players[0], PHONE), await open_page(match.links.gm)
    await expect(red.get_button("Import a crew")).to_be_visible()
    await red.page.evaluate(DROP_FILE_SCRIPT, ILLEGAL_CREW_CSV)
    fault_list_query = {"role": "list", "name": "Against the rules"}
    await expect(red.dialog.get_by_role(**fault_list_query).get_by_role("listitem")).to_have_text(
        [*ILLEGAL_CREW_VIOLATIONS]
    )
    await audit_accessibility(red)
    await red.press_button("Ask the GM to allow it")
    await red.press_button("Deploy for me")
    await expect(red.get_button("Needs the GM's permission")).to_be_disabled()

    blue = await open_page(match.links.players[1])
    await blue.press_button("See why")
    await expect(blue.dialog).to_contain_text(ILLEGAL_CREW_VIOLATIONS[-1])
    await expect(blue.get_button("Answer")).to_have_count(0)

    for decision, expected_text in (
        ("Turn it down", "turned it down"),
        ("Allow it", "has allowed it"),
    ):
        await gm.press_button("Judge the crew")
        await gm.dialog.get_by_label(decision).check()
        await gm.dialog.get_by_label("Reason").fill("A campaign crew")
        await audit_accessibility(gm)
        await gm.press_button("Answer")
        await expect(red.page.get_by_role("region", name="Permission for red")).to_contain_text(
            expected_text
        )
    await red.press_button("Ready")
    await match.gm.wait_until(lambda: match.gm.state.crews["red"].ready)


async def fill_leader_card(page_object, role, leader):
    card = page_object.page.get_by_role("region", name=role, exact=True)
    await card.get_by_label("Name").fill(leader.name)
    background_option = card.get_by_role("option", name=f"{leader.background} (")
    await card.get_by_label("Background").select_option(
        await background_option.get_attribute("value")
    )
    await card.get_by_label(leader.raised[0].capitalize(), exact=True).check()
    for power in leader.powers:
        await card.get_by_label("Add a power").select_option(power)
    for power in leader.honed:
        await card.get_by_role("listitem", name=power).get_by_label("Hone").check()
    for item in leader.gear:
        await card.get_by_label("Add gear").select_option(item)


async def test_builder_creates_saves_and_prints_crew_on_phone(server, open_page):
    host = await open_page(server.host_link, PHONE)
    page, budget = host.page, host.page.get_by_role("list", name="Budget")
    await host.click_element(page.get_by_role("button", name="Build a crew"))
    await page.get_by_label("Crew's name").fill("Salt Kestrels")
    await expect(host.get_button("4 faults")).to_be_visible()
    for leader in read_crew(CREW_TOML).crew.leaders:
        await fill_leader_card(host, leader.role, leader)
    for role in ("Trooper", "Armoured trooper", "Runner", "Runner"):
        await host.click_element(page.get_by_role("button", name=f"Hire {role}"))
    await expect(budget).to_contain_text("200 of 400 credits")
    await host.press_button("Remove Armoured trooper")
    trooper = page.get_by_role("region", name="Trooper", exact=True)
    await trooper.get_by_label("Name").fill("Moss")
    await trooper.get_by_label("Robot").check()
    await trooper.get_by_label("Shotgun").check()
    await expect(host.get_button("✓ Legal")).to_be_visible()
    await audit_accessibility(host)

    await page.get_by_label("Start from").select_option(label="Iron Lancers")
    await expect(budget).to_contain_text("8 of 8 soldiers")
    await host.press_button("Undo")
    await expect(budget).to_contain_text("50 of 400 credits")
    await page.reload()
    await expect(budget).to_contain_text("50 of 400 credits")
    async with page.expect_download() as download_info:
        await host.press_button("Save")
    assert (
        read_crew((await (await download_info.value).path()).read_bytes()).appraisal.sheet
        == KESTRELS_SHEET
    )

    await page.emulate_media(media="print")
    await expect(budget).to_be_hidden()
    await expect(page.get_by_role("article")).to_contain_text("Lift 11+")
    await expect(page.get_by_role("article").get_by_role("heading", level=3)).to_have_count(5)
