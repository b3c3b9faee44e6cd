"""Browser tests that interrupt the table editor, and of its doorways, windows and cropping."""

import pytest
from playwright.async_api import expect

from skirmish_rules.table.geometry import get_geometry
from tests.support.browser.figure_setup import convert_inches_to_point
from tests.support.browser.page_object import DESKTOP, PHONE, SCREENS, PageObject
from tests.support.browser.table_editor import (
    EditorPageObject,
    choose_map_file,
    open_editor,
    open_match_form,
    submit_match_form,
)
from tests.support.map_fixtures import make_bulkhead_map, make_image, make_map_file

pytestmark = pytest.mark.asyncio(loop_scope="session")

FIRST_BOX = ("wall", [[4, 10], [8, 10], [8, 14], [4, 14]])


@pytest.mark.parametrize("screen", SCREENS)
async def test_used_table_survives_interruptions(server, open_page, exit_stack, screen):
    host = await open_page(server.host_link, SCREENS[screen])
    editor, summary = EditorPageObject(host), host.page.get_by_role("region", name="Your table")
    await open_match_form(host)
    await host.press_button("Draw a table")
    await editor.draw_shape("Box", (4, 10), (8, 14))
    await editor.press_button("Use this table")
    await expect(summary).to_contain_text("1 piece of terrain")

    async def visit_builder():
        await host.press_button("Close")
        await host.click_element(host.page.get_by_role("button", name="Build a crew"))
        await host.press_button("Home")

    for interrupt_form in (lambda: host.press_key("Escape"), host.page.reload, visit_builder):
        await interrupt_form()
        await expect(summary).to_be_hidden()
        await open_match_form(host)
        await expect(summary).to_contain_text("1 piece of terrain")

    await host.press_button("Edit this table")
    await editor.draw_shape("Box", (24, 10), (28, 14))
    await editor.press_button("Use this table")
    await host.press_button("Close")
    await open_match_form(host)
    await expect(summary).to_contain_text("2 pieces of terrain")

    # A draft that is opened but not used does not replace the used one.
    await host.press_button("Edit this table")
    await editor.press_button("Relay Station")
    await expect(editor.dialog.get_by_label("Name", exact=True)).to_have_value("Relay Station")
    await host.page.go_back()
    await expect(summary).to_contain_text("2 pieces of terrain")
    assert len((await submit_match_form(host, server, exit_stack)).state.table.terrain) == 2


async def test_editor_keeps_outline_history_and_drafts_across_reload_and_tabs(server, open_page):
    editor = await open_editor(server, open_page)
    await editor.draw_shape("Box", (4, 10), (8, 14))
    assert (await editor.start_download()).suggested_filename == "unnamed.table.json"
    await editor.draw_shape("Outline", (20, 10), (26, 10), (26, 14), (30, 20))
    await editor.press_keys("Control+z Control+z Control+y")
    await editor.page.reload()
    await expect(editor.validation_status).to_contain_text("Ready to play")
    await editor.click_points((20, 14), (20, 10))
    outline = ("wall", [[20, 10], [26, 10], [26, 14], [20, 14]])
    assert await editor.download_terrain() == [FIRST_BOX, outline]
    await editor.press_keys("Control+z Control+z")
    assert await editor.download_terrain() == []
    await editor.press_button("Redo")
    await editor.dialog.get_by_label("Name", exact=True).fill("Yard")
    await expect(editor.dialog.get_by_text("Saved in this browser")).to_be_visible()

    second_tab = PageObject(await editor.page.context.new_page(), DESKTOP)
    await second_tab.page.goto(server.host_link)
    await second_tab.press_button("Open the table editor")
    second_editor = EditorPageObject(second_tab)
    assert await second_editor.download_terrain() == [FIRST_BOX]
    await second_editor.press_button("A blank table")
    await second_editor.dialog.get_by_label("Name", exact=True).fill("Dock")
    await editor.press_button("Drafts")
    await expect(editor.page.locator(".draft-list bdi")).to_have_text(["Dock", "Yard"])
    await editor.press_keys("Escape")
    assert await editor.download_terrain() == [FIRST_BOX]
    assert second_tab.list_console_errors() == []


async def test_gm_draft_survives_back_and_reload_until_table_changes(match_factory, open_page):
    match = await match_factory(map=make_map_file(make_bulkhead_map()))
    gm = await open_page(match.links.gm)
    editor = EditorPageObject(gm)

    async def reopen_editor():
        await expect(editor.dialog).to_be_hidden()
        await gm.open_panel("GM")
        await gm.press_button("Edit the table")

    await reopen_editor()
    await editor.draw_shape("Box", (2, 6), (4, 7))
    await gm.page.go_back()
    await reopen_editor()
    assert len(await editor.download_terrain()) == 4
    await gm.page.reload()
    await editor.press_button("Use this table")
    await match.gm.wait_until(lambda: len(match.gm.state.table.terrain) == 3)

    await expect(editor.dialog).to_be_hidden()
    await match.gm.set_table(make_map_file(make_image(), "mat.png", width=36), "A new mat")
    await reopen_editor()
    await expect(editor.dialog.get_by_label("Name", exact=True)).to_have_value("mat")
    await editor.press_button("Undo")
    await expect(editor.dialog.get_by_label("Name", exact=True)).to_have_value("bulkhead")
    assert len(await editor.download_terrain()) == 4


async def test_drawn_doors_and_window_cut_walls(server, open_page, exit_stack):
    editor = await open_editor(server, open_page)
    await editor.draw_shape("Line", (2, 10), (10, 10), (10, 10), (10, 10), (16, 10), (16, 10))
    await editor.draw_shape("Box", (22, 9), (32, 11))
    await editor.draw_shape("Window", (3, 10), (5, 10))
    for door_ends in ((9, 10), (11, 10)), ((26, 10), (28, 10)):
        await editor.draw_shape("Door", *door_ends)
        await editor.draw_shape("Select", (door_ends[0][0] + 0.5, 10))
        await editor.dialog.get_by_label("Starts open").check()
    await expect(editor.validation_status).to_contain_text("Ready to play")
    await expect(editor.validation_status).to_contain_text("Cut away the wall")
    await editor.press_button("Use this table")
    geometry = get_geometry((await submit_match_form(editor.page_object, server, exit_stack)).state)

    def check_crossing(x):
        """Return whether sight, and then whether movement, crosses the walls at `x` inches."""
        ends = convert_inches_to_point(x, 7), convert_inches_to_point(x, 13)
        return not geometry.is_sight_blocked(*ends), not geometry.has_wall_between(*ends)

    assert {x: check_crossing(x) for x in (4, 7, 10, 24, 27)} == {
        4: (True, False),
        7: (False, False),
        10: (True, True),
        24: (False, False),
        27: (True, True),
    }


async def test_photo_cropped_by_touch_stays_under_terrain(server, open_page, exit_stack):
    editor = await open_editor(server, open_page, PHONE)
    await choose_map_file(editor.dialog, "kitchen.png", make_image())
    await editor.press_button("Use this width")
    await expect(editor.dialog.get_by_label("Height in inches")).to_have_value("24")
    await editor.select_option("Snap to", 'Corners and 1"')
    await editor.draw_shape("Box", (16, 10), (20, 14), (1, 10), (4, 14))
    await editor.draw_shape("Crop", (6, 2), (30, 22))
    width_field = editor.dialog.get_by_label("Width in inches", exact=True)
    await expect(width_field).to_have_value("24")
    await width_field.fill("36")
    plan = await editor.download_plan()
    assert (plan["height"], plan["picture_corners"]) == (30, [[-9, -3], [45, 33]])
    assert [piece["outline"][::2] for piece in plan["terrain"]] == [[[15, 12], [21, 18]]]
    await editor.press_button("Use this table")
    table = (await submit_match_form(editor.page_object, server, exit_stack)).state.table
    assert (table.width, bool(table.picture), table.picture_corners) == (36_000, True, None)


async def test_table_that_is_edited_offline_is_checked_on_reconnection(dedicated_server, open_page):
    editor = await open_editor(dedicated_server, open_page)
    editor.page_object.expects_outage = True
    dedicated_server.stop()
    await editor.draw_shape("Outline", (6, 6), (9, 6), (9, 9))
    await editor.dialog.get_by_label("A new size scales everything").check()
    await editor.dialog.get_by_label("Width in inches").fill("72")
    await editor.press_keys("Enter")
    await expect(editor.validation_status).to_contain_text("Not checked while offline")
    assert await editor.download_terrain() == [("wall", [[12, 12], [18, 12], [18, 18]])]
    dedicated_server.start()
    await expect(editor.validation_status).to_contain_text("Ready to play")
