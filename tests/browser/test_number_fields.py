"""Browser tests of the number field: the number typed is submitted, or its range is shown."""

import pytest
from playwright.async_api import expect

from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import fetch_synced_state, submit_reason, submit_ruling
from tests.support.browser.page_object import DESKTOP, PHONE
from tests.support.map_fixtures import make_exif_photo

pytestmark = pytest.mark.asyncio(loop_scope="session")

MODIFIER_ERROR = "Enter a whole number from \N{MINUS SIGN}20 to 20."
WIDTH_ERROR = "Enter a number from 6 to 300."


async def type_text(field, text):
    """Replace the text of `field` one key at a time, so that the page sees every prefix."""
    await field.clear()
    await field.press_sequentially(text)


async def expect_error(field, text, message):
    await expect(field).to_have_value(text)
    await expect(field).to_have_accessible_description(message)


async def open_match_form(server, open_page):
    host = await open_page(server.host_link)
    await host.page.get_by_role("button", name="Set up a match").click()
    return host


async def expect_created_round_limit(host, round_limit):
    await host.press_button("Create the match")
    await expect(host.dialog).to_contain_text("Your match is ready")
    await host.page.goto(await host.dialog.get_by_role("textbox").first.input_value())
    await host.open_panel("Match")
    await expect(host.page.locator(".info-panel")).to_contain_text(f"after round {round_limit} ")


async def open_shot_preview(match, open_page, screen):
    await match.complete_setup()
    red = await open_page(match.links.players[0], screen)
    await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
    await red.click_element(red.get_figure_row(match.gm.state.list_crew_figures("red")[3]))
    await red.click_element(red.get_figure_row(match.gm.state.list_crew_figures("blue")[2]))
    await expect(red.get_button("Roll")).to_be_enabled()
    return red


async def test_health_above_maximum_blocks_ruling(match_factory, open_page):
    match = await match_factory(mode="open")
    await match.complete_setup()
    figure = match.gm.state.list_crew_figures("red")[0]
    gm = await open_page(match.links.gm)
    await gm.open_panel("GM")
    await gm.press_button("Set or move")
    field, invalid_text = gm.dialog.get_by_label("Health"), str(figure.health + 1)
    await expect(field).to_have_accessible_description(f"0 to {figure.health}")
    await type_text(field, invalid_text)
    await submit_reason(gm, "a typo", "Set")
    await expect(field).to_be_focused()
    await expect_error(field, invalid_text, f"Enter a whole number from 0 to {figure.health}.")
    await audit_accessibility(gm)
    assert (await fetch_synced_state(match)).figures[figure.id].health == figure.health

    await type_text(field, " +8 ")
    await field.press("ArrowUp")
    await submit_ruling(gm, "corrected", "Set")
    assert (await fetch_synced_state(match)).figures[figure.id].health == 9


async def test_invalid_round_limit_blocks_match_form(server, open_page):
    host = await open_match_form(server, open_page)
    field = host.page.get_by_label("Rounds")
    for text in ("2000", "7.5", ""):
        await type_text(field, text)
        await field.press("Enter")
        await host.press_button("Create the match")
        await expect(field).to_be_focused()
        await expect_error(field, text, "Enter a whole number from 1 to 1000.")
    await type_text(field, "8")
    await expect_created_round_limit(host, 8)


async def test_invalid_modifier_blocks_roll_button_and_shortcut(match_factory, open_page):
    match = await match_factory(mode="open")
    red = await open_shot_preview(match, open_page, DESKTOP)
    field = red.page.get_by_label("Other, to attack")
    for keys, text in ((["2", "5"], "25"), (["3", "Backspace"], "")):
        await field.clear()
        for key in [*keys, "Enter"]:
            await field.press(key)
        await field.blur()
        await expect_error(field, text, MODIFIER_ERROR)
        await expect(red.get_button("Roll")).to_be_disabled()
        await expect(red.preview.locator(".attack-odds")).to_be_hidden()
        await expect(red.preview).not_to_contain_text("named")
        await red.page.keyboard.press("c")
    await type_text(field, "\N{MINUS SIGN}4")
    await red.press_button("Roll")
    log = await red.open_log()
    await red.click_element(log.get_by_text("shoots at"))
    await expect(log).to_contain_text("- 4 named")


async def test_negative_modifier_needs_only_digit_keys_on_phone(match_factory, open_page):
    red = await open_shot_preview(await match_factory(mode="open"), open_page, PHONE)
    field = red.page.get_by_label("Other, to attack")
    await expect(field).to_have_attribute("inputmode", "numeric")
    await red.get_button("Change the sign").first.tap()
    await red.page.keyboard.type("2")
    await expect(field).to_have_value("-2")
    await expect(red.preview).to_contain_text("2 named")
    await expect(red.get_button("Roll")).to_be_enabled()
    await audit_accessibility(red)


async def test_photo_width_accepts_decimal_comma_and_enter(server, open_page):
    host = await open_match_form(server, open_page)
    file = {"name": "kitchen.jpg", "mimeType": "image/jpeg", "buffer": make_exif_photo()}
    await host.page.get_by_label("Choose a map").set_input_files(file)
    field = host.page.get_by_label("Its width in inches")
    await type_text(field, "3550")
    await host.press_button("Use this width")
    await expect(field).to_be_focused()
    await expect_error(field, "3550", WIDTH_ERROR)
    await type_text(field, "35,5")
    await field.press("Enter")
    await expect(host.page.get_by_role("region", name="Your table")).to_contain_text('35.5" by')


async def test_invalid_width_blocks_editor(server, open_page):
    host = await open_page(server.host_link)
    await host.press_button("Open the table editor")
    field = host.page.get_by_label("Width in inches")
    await type_text(field, "400")
    await host.press_button("Use this table")
    await expect(field).to_be_focused()
    await expect_error(field, "400", WIDTH_ERROR)
    await type_text(field, "35.5")
    # As on iOS, the field keeps the focus when the button is pressed.
    await host.get_button("Use this table").dispatch_event("click")
    await expect(host.page.get_by_role("region", name="Your table")).to_contain_text('35.5" by')


async def test_lab_withholds_results_while_invalid_and_keeps_fighters_on_reload(server, open_page):
    host = await open_page(server.host_link)
    await host.page.get_by_role("button", name="Open the lab").click()
    health_field = host.page.get_by_label("Health", exact=True)
    results = host.page.get_by_role("region", name="Findings")
    await type_text(health_field, "6")
    await host.page.get_by_label("In melee").check()
    await expect(results).to_contain_text("take all 6 Health")
    await type_text(health_field, "25")
    await expect_error(health_field, "25", "Enter a whole number from 1 to 24.")
    await expect(results).to_have_text("Correct the marked numbers to see the results.")
    await audit_accessibility(host)

    await host.page.reload()
    await expect(health_field).to_have_value("6")
    await expect(host.page.get_by_label("In melee")).to_be_checked()
    await expect(results).to_contain_text("take all 6 Health")


async def test_match_form_shows_round_limit_of_house_rules(server, open_page):
    host = await open_match_form(server, open_page)
    field, house_rules = host.page.get_by_label("Rounds"), host.page.get_by_label("Paste TOML")
    await type_text(field, "8")
    await host.dialog.get_by_text("House rules").click()
    await house_rules.fill("round_limit = 10")
    await expect(field).to_have_value("10")
    await house_rules.fill("# round_limit = 10")
    await expect(field).to_have_value("8")
    await field.clear()
    await house_rules.fill("```toml\nRound-Limit = 6\n```")
    await expect(field).to_have_value("6")
    await expect(field).not_to_be_editable()
    await expect(field).to_have_accessible_description("Set by the house rules")
    await expect_created_round_limit(host, 6)
