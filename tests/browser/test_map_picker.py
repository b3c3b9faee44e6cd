"""Browser tests of the new match form's map picker, with a map of each kind."""

import json
from collections import Counter
from typing import NamedTuple

import pytest
from playwright.async_api import expect

from tests.support.browser.page_object import PHONE
from tests.support.browser.table_editor import (
    EditorPageObject,
    choose_map_file,
    open_editor,
    open_match_form,
    submit_match_form,
)
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_foundry_scene,
    make_image,
    make_map_file,
    make_table_file,
    make_thin_piece,
    make_universal_vtt,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

WALL, OPENING = [(2, 8), (20, 8)], [(10, 8), (12, 8)]
CUPBOARD_WALL, CUPBOARD_WINDOW = [(4, 5), (4, 5.4), (6, 5.4), (6, 5)], [(4, 5), (6, 5)]
WINDOW_MAP = make_universal_vtt(walls=[WALL, CUPBOARD_WALL], windows=[OPENING, CUPBOARD_WINDOW])


class MapCase(NamedTuple):
    content: dict | bytes
    expected_summary: str
    expected_remark: str = ""


MAP_CASES = {
    "clipped walls": MapCase(
        make_bulkhead_map(), '24" by 16", with 2 pieces of terrain and 1 door'
    ),
    "door on wall": MapCase(
        make_universal_vtt(walls=[WALL], doors=[OPENING]),
        "2 pieces of terrain and 1 door",
        "Cut away the wall",
    ),
    "duplicate door": MapCase(
        make_universal_vtt(doors=[OPENING, OPENING[::-1]]), "and 1 door", "Merged duplicate doors"
    ),
    "hairline gap": MapCase(
        make_universal_vtt(walls=[[(2, 8), (10, 8)], [(10.03, 8), (20, 8)]]),
        "and 0 doors",
        "Closed a hairline gap",
    ),
    "windows": MapCase(WINDOW_MAP, "2 windows and 0 doors", "The map has 2 windows"),
    "image path": MapCase(
        make_universal_vtt(walls=[WALL]) | {"image": "hut.png"}, "1 piece of terrain", "hut.png"
    ),
    "foundry scene": MapCase(
        make_foundry_scene({"c": [500, 400, 700, 400]}), '26" by 20", with 1 piece of terrain'
    ),
    "fenced table": MapCase(
        f"```json\n{json.dumps(make_table_file())}\n```".encode(), '24" by 24", with 0 pieces'
    ),
}


@pytest.mark.parametrize("case_name", MAP_CASES)
async def test_map_gives_expected_table(server, open_page, case_name):
    content, expected_summary, expected_remark = MAP_CASES[case_name]
    form = await open_match_form(await open_page(server.host_link))
    await choose_map_file(form, "map.json", make_map_file(content).data)
    summary = form.get_by_role("region", name="Your table")
    await expect(summary).to_contain_text(expected_summary)
    await expect(summary).to_contain_text("Ready to play")
    remarks = form.get_by_role("status", name="Changes to the map")
    if expected_remark:
        await expect(remarks).to_contain_text(expected_remark)
    else:
        await expect(remarks).to_be_hidden()


async def test_windows_become_doors_in_picker_and_editor(server, open_page, exit_stack):
    host = await open_page(server.host_link)
    form = await open_match_form(host)
    await choose_map_file(form, "hut.dd2vtt", make_map_file(WINDOW_MAP).data)
    await host.press_button("Turn the windows into doors")
    await expect(form).to_contain_text("4 pieces of terrain and 1 door")
    await expect(form).to_contain_text("Made a wall of a door")
    await host.press_button("Edit this table")
    editor = EditorPageObject(host)
    await editor.press_button("Undo")
    await editor.press_button("Turn the windows into doors")
    await expect(host.get_button("Turn the windows into doors")).to_be_hidden()
    await editor.press_button("Use this table")
    state = (await submit_match_form(host, server, exit_stack)).state
    assert Counter(piece.kind for piece in state.table.terrain) == {"wall": 4}
    assert len(state.features) == 1


async def test_form_is_not_submitted_while_map_is_unapplied(server, open_page, exit_stack):
    host = await open_page(server.host_link, PHONE)
    form = await open_match_form(host)
    summary = form.get_by_role("region", name="Your table")

    async def expect_blocked_submission(expected_reason):
        await host.press_button("Create the match")
        await expect(form.get_by_role("alert").last).to_contain_text(expected_reason)
        await expect(form.get_by_role("alert").last).to_be_in_viewport()

    await host.press_button("Paste a table file instead")
    text_field, table_text = form.get_by_label("table file's text"), json.dumps(make_table_file())
    await text_field.fill(table_text[:-1])
    await expect_blocked_submission("Press “Read it”")
    await host.press_button("Read it")
    await expect(form.get_by_role("alert")).to_contain_text("damaged or cut short")
    await expect(text_field).to_have_value(table_text[:-1])
    await text_field.fill(table_text)
    await host.press_button("Read it")
    await expect(summary).to_contain_text('24" by 24"')

    await choose_map_file(form, "notes.txt", b"not a map")
    await expect(form.get_by_role("alert")).to_contain_text("That is not a map")
    await expect_blocked_submission("That map was refused")
    await host.press_button("Go on without it")
    await expect(form.get_by_role("alert")).to_be_hidden()
    await expect(summary).to_contain_text('24" by 24"')

    await choose_map_file(form, "kitchen.png", make_image())
    width_field = form.get_by_label("Its width in inches")
    await width_field.fill("30")
    await expect_blocked_submission("Press “Use this width”")
    await width_field.focus()
    await host.press_key("Enter")
    await expect(summary).to_contain_text('30" by 20"')
    table = (await submit_match_form(host, server, exit_stack)).state.table
    assert (table.name, table.width, bool(table.picture)) == ("kitchen", 30_000, True)


async def test_form_keeps_its_input_until_match_is_created(server, open_page, exit_stack):
    host = await open_page(server.host_link)
    form = await open_match_form(host)
    await host.press_button("Add a seat")
    await form.get_by_text("House rules").click()
    await form.get_by_label("Paste TOML").fill("round_limit = 6")
    await host.page.reload()
    await choose_map_file(await open_match_form(host), "kitchen.png", make_image())
    await form.get_by_label("Its width in inches").fill("48")
    await host.press_key("Escape")
    await expect(form).to_be_hidden()
    await open_match_form(host)
    await host.press_button("Use this width")
    await expect(form).to_contain_text('48" by 32"')
    state = (await submit_match_form(host, server, exit_stack)).state
    assert (len(state.crews), state.options.round_limit, state.table.width) == (3, 6, 48_000)
    await host.press_key("Escape")
    await expect((await open_match_form(host)).get_by_label("Green crew")).to_be_hidden()


async def test_blocked_door_is_repaired_in_file_and_refused_in_editor(server, open_page):
    editor = await open_editor(server, open_page, PHONE)
    for button in (
        await editor.dialog.get_by_role("group", name="Tools").get_by_role("button").all()
    ):
        button_box = await button.bounding_box()
        assert min(button_box["width"], button_box["height"]) >= 44
    terrain = [
        *(make_thin_piece("wall", (x, 4), (x, 20)) for x in (11.75, 12.25)),
        make_thin_piece("door", (11.5, 8), (12.5, 8)),
    ]
    await choose_map_file(
        editor.dialog, "yard.json", make_map_file(make_table_file(terrain=terrain)).data
    )
    await expect(editor.dialog).to_contain_text("Made a wall of a door")
    await expect(editor.validation_status).to_contain_text("Ready to play")
    await editor.draw_shape("Door", (11.5, 16), (12.5, 16))
    await expect(editor.validation_status).to_contain_text("leads nowhere")
