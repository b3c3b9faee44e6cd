"""Browser tests of map import and the table editor."""

import json
from base64 import b64decode

import pytest
from axe_playwright_python.async_playwright import Axe
from msgspec.structs import replace
from playwright.async_api import expect

from skirmish_rules.commands import Deploy, Move, PassPhase, Ready, Shoot
from skirmish_rules.decide import find_refusal
from tests.support.browser.crew_import import import_crew
from tests.support.browser.figure_setup import convert_inches_to_point
from tests.support.browser.page_object import PHONE, SCREENS
from tests.support.browser.table_editor import (
    EditorPageObject,
    choose_map_file,
    join_newest_match,
    open_editor,
    submit_match_form,
)
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_exif_photo,
    make_image,
    make_map_file,
    make_table_file,
    make_universal_vtt,
)
from tests.support.match_clients import connect_clients

pytestmark = pytest.mark.asyncio(loop_scope="session")

DROP_FILE_SCRIPT = """(target, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
IMAGE_WIDTH_SCRIPT = """async (element) => {
    const image = Object.assign(new Image(), { src: element.getAttribute("href") });
    await image.decode();
    return image.naturalWidth;
}"""


async def measure_image_width(container):
    """Return the natural width, in pixels, of the map image drawn in `container`."""
    return await container.locator(".terrain-layer image").first.evaluate(IMAGE_WIDTH_SCRIPT)


async def test_dropped_map_is_previewed_and_used_in_match_and_rematch(
    server, open_page, exit_stack
):
    host_page = await open_page(server.host_link)
    await host_page.page.get_by_role("button", name="Set up a match").click()
    await host_page.dialog.evaluate(
        DROP_FILE_SCRIPT, ["bulkhead.dd2vtt", json.dumps(make_bulkhead_map())]
    )
    summary = host_page.page.get_by_role("region", name="Your table")
    await expect(summary).to_contain_text("with 2 pieces of terrain and 1 door.")
    await expect(summary).to_contain_text("Ready to play")
    assert await measure_image_width(summary) == 96
    axe_results = await Axe().run(host_page.page)
    assert axe_results.violations_count == 0, axe_results.generate_report()
    await host_page.press_button("Add a seat")
    gm = await submit_match_form(host_page, server, exit_stack)
    assert (gm.state.table.name, len(gm.state.crews)) == ("bulkhead", 3)
    assert await measure_image_width((await open_page((await gm.links()).spectator)).table) == 96

    await host_page.press_button("Close")
    await host_page.get_button("Rematch").first.click()
    await expect(host_page.dialog).to_be_visible()
    rematch_gm = await join_newest_match(server, exit_stack)
    assert await rematch_gm.links() != await gm.links()
    assert rematch_gm.state.table == gm.state.table


async def test_photo_is_scaled_traced_and_used_in_match(server, open_page, exit_stack):
    editor = await open_editor(server, open_page)
    await choose_map_file(editor.dialog, "notes.txt", b"not a map")
    await expect(editor.dialog.get_by_role("alert")).to_contain_text("That is not a map")
    await choose_map_file(editor.dialog, "kitchen.jpg", make_exif_photo())
    await editor.dialog.get_by_label("Its width in inches").fill("20")
    await editor.press_button("Use this width")
    await expect(editor.dialog.get_by_label("Height in inches")).to_have_value("30")
    assert await measure_image_width(editor.dialog) == 64
    await editor.press_button("Box")
    await editor.drag_mouse((4, 10), (8, 12))
    await editor.dialog.get_by_label("Width in inches", exact=True).fill("30")
    await editor.press_keys("Tab")
    assert b64decode((await editor.download_plan())["picture"]).startswith(b"RIFF")
    await editor.press_button("Use this table")
    table = (await submit_match_form(editor.page_object, server, exit_stack)).state.table
    assert (table.name, table.height, bool(table.picture)) == ("kitchen", 45_000, True)
    assert table.terrain[0].outline[::2] == (
        convert_inches_to_point(6, 15),
        convert_inches_to_point(12, 18),
    )


async def test_import_remarks_are_shown_and_cropped_photo_keeps_its_position(
    server, open_page, exit_stack
):
    editor = await open_editor(server, open_page)
    content = make_universal_vtt(walls=[[(2, 8), (20, 8)]], windows=[[(10, 8), (12, 8)]])
    await choose_map_file(editor.dialog, "hut.dd2vtt", make_map_file(content).data)
    remarks = editor.dialog.get_by_role("status", name="Changes to the map")
    await expect(remarks).to_contain_text("Cut away the wall")
    await expect(remarks).to_contain_text("The map has 1 window")
    await expect(editor.dialog.locator('.thin-terrain[data-kind="window"]')).to_have_count(1)

    await choose_map_file(editor.dialog, "kitchen.png", make_image())
    await editor.press_button("Use this width")
    await expect(editor.dialog.get_by_label("Height in inches")).to_have_value("24")
    await editor.dialog.get_by_label("A new size scales everything").uncheck()
    for label, inches in ("Width in inches", "27"), ("Height in inches", "30"):
        await editor.dialog.get_by_label(label, exact=True).fill(inches)
        await editor.press_keys("Tab")
    await expect(editor.dialog.locator("image")).to_have_attribute("width", "36000")
    await editor.press_button("Use this table")
    gm = await submit_match_form(editor.page_object, server, exit_stack)
    assert gm.state.table.picture_corners == ((0, 0), (27_000, 24_000))
    spectator = await open_page((await gm.links()).spectator)
    await expect(spectator.table.locator("image")).to_have_attribute("height", "24000")
    assert await measure_image_width(spectator.table) == 72


async def test_editor_draws_moves_reshapes_and_deletes_terrain_by_mouse(server, open_page):
    editor = await open_editor(server, open_page)
    await editor.press_button("Box")
    await editor.drag_mouse((4.1, 9.9), (8.1, 14.1))
    await editor.press_button("Line")
    await editor.drag_mouse((20, 10), (30, 10))
    await editor.press_button("Door")
    await editor.drag_mouse((26, 10), (24, 10))
    wall_path = editor.dialog.locator('[data-kind="wall"] .thin-terrain-fill')
    await expect(wall_path).to_have_attribute(
        "d", "M20000,10000L24000,10000M26000,10000L30000,10000"
    )
    other_pieces = [("wall", [[20, 10], [30, 10]]), ("door", [[26, 10], [24, 10]])]
    assert await editor.download_terrain() == [
        ("wall", [[4, 10], [8, 10], [8, 14], [4, 14]]),
        *other_pieces,
    ]

    await editor.press_button("Select")
    await editor.drag_mouse((6, 12), (7, 15))
    await editor.drag_mouse((9, 17), (10, 19))
    await editor.select_option("Kind", "Soft cover")
    edited_terrain = [("soft", [[5, 13], [9, 13], [10, 19], [5, 17]]), *other_pieces]
    assert await editor.download_terrain() == edited_terrain
    await editor.click_points((7, 15))
    await editor.press_button("Delete")
    assert await editor.download_terrain() == other_pieces

    await editor.press_button("Undo")
    assert await editor.download_terrain() == edited_terrain
    await editor.press_keys("Control+z Control+z Control+z Control+y")
    assert (await editor.download_terrain())[0] == ("wall", [[5, 13], [9, 13], [9, 17], [5, 17]])


async def test_table_drawn_by_touch_round_trips_through_file(server, open_page):
    editor = await open_editor(server, open_page, PHONE)
    await editor.select_option("Snap to", 'Corners and 1"')
    await editor.press_button("Outline")
    await editor.click_points((4, 10), (12, 10), (8, 16), (4, 10))
    await editor.press_button("Creature")
    await editor.select_option("Kind", "Slagback")
    await editor.click_points((28, 10))
    await editor.press_button("Loot")
    await editor.click_points((30, 28))
    await editor.press_button("Zone")
    await editor.click_points((2, 30), (20, 34))
    plan = await editor.download_plan()
    assert plan["terrain"][0]["outline"] == [[4, 10], [12, 10], [8, 16]]
    assert plan["creatures"] == [{"kind": "slagback", "at": [28, 10], "round": 0}]
    assert (len(plan["loot"]), plan["loot"][-1]) == (6, {"kind": "data", "at": [30, 28]})
    assert plan["zones"][0] == {"west": 2, "north": 30, "east": 20, "south": 34}

    saved_path = await editor.download_file()
    await editor.press_button("A blank table")
    assert await editor.download_terrain() == []
    await choose_map_file(editor.dialog, ".json", saved_path.read_bytes())
    await expect(editor.dialog.locator(".creature-spawn")).to_have_count(1)
    assert await editor.download_plan() | {"name": ""} == plan


async def test_editor_draws_moves_and_deletes_terrain_by_keyboard(server, open_page):
    editor = await open_editor(server, open_page)
    await editor.press_keys(
        "b Enter ArrowRight ArrowRight ArrowUp Enter l Enter ArrowUp Enter Enter"
    )
    await editor.press_keys("v Escape" + " n" * 6 + " ArrowLeft ArrowLeft n Delete")
    assert await editor.download_terrain() == [
        ("wall", [[17, 18], [18, 18], [18, 17.5], [17, 17.5]])
    ]


async def test_editor_validates_each_edit(server, open_page):
    editor = await open_editor(server, open_page)
    await editor.press_button("Relay Station")
    await expect(editor.dialog.get_by_label("Name", exact=True)).to_have_value("Relay Station")
    await editor.press_button("Box")
    await editor.drag_mouse((17, 17), (19, 19))
    await expect(editor.validation_status).to_contain_text('loot at 18", 18" is inside a wall.')
    await editor.press_keys("Escape Escape Escape")
    await editor.press_button("Undo")
    await expect(editor.validation_status).to_contain_text("Ready to play")
    await editor.press_button("Close the editor")
    await expect(editor.dialog).to_be_hidden()


async def test_gm_edits_table_during_setup(match_factory, open_page):
    match = await match_factory(
        map=make_map_file(make_table_file(loot=[{"kind": "data", "at": [12, 12]}]))
    )
    gm, spectator = await open_page(match.links.gm), await open_page(match.links.spectator)
    await gm.open_panel("GM")
    await gm.press_button("Edit the table")
    editor = EditorPageObject(gm)
    await editor.press_button("Box")
    await editor.drag_mouse((10, 10), (14, 14))
    await editor.press_button("Use this table")
    await expect(editor.dialog.get_by_role("alert")).to_contain_text("is inside a wall")
    await choose_map_file(editor.dialog, "bulkhead.dd2vtt", make_map_file(make_bulkhead_map()).data)
    await expect(editor.dialog.get_by_label("Name", exact=True)).to_have_value("bulkhead")
    await editor.press_button("Use this table")
    await expect(editor.dialog).to_be_hidden()
    await expect(spectator.page.get_by_role("img", name="door 1, shut")).to_be_attached()
    assert await measure_image_width(spectator.table) == 96

    await match.red.send(Deploy())
    await spectator.expect_figure_positions(match.red.state)
    await spectator.press_button("Review this step")
    assert await measure_image_width(spectator.dialog) == 96
    await spectator.press_button("Close")
    await spectator.press_button("Previous step")
    await spectator.press_button("Previous step")
    await expect(spectator.table.locator("image")).to_have_count(0)
    await spectator.press_button("Next step")
    assert await measure_image_width(spectator.table) == 96


@pytest.mark.parametrize(("screen", "color_scheme"), [("desktop", "light"), ("phone", "dark")])
async def test_editor_has_no_axe_violations(server, open_page, screen, color_scheme):
    editor = await open_editor(server, open_page, SCREENS[screen], color_scheme=color_scheme)
    await editor.press_keys("n")
    axe_results = await Axe().run(editor.page)
    assert axe_results.violations_count == 0, axe_results.generate_report()


async def test_imported_map_walls_block_imported_crew_movement_and_sight(
    server, open_page, exit_stack
):
    host_page = await open_page(server.host_link)
    await host_page.page.get_by_role("button", name="Set up a match").click()
    divided_map = make_universal_vtt((24, 10), walls=[[(-9, 5), (20, 5)]], image=make_image())
    await choose_map_file(host_page.dialog, "divided.dd2vtt", make_map_file(divided_map).data)
    await expect(host_page.dialog.get_by_role("status", name="Check")).to_contain_text(
        "Ready to play"
    )
    await host_page.dialog.get_by_role("button", name="Edit this table").click()
    editor = EditorPageObject(host_page)
    await editor.press_button("Zone")
    await editor.drag_mouse((0, 7), (12, 10))
    await editor.drag_mouse((0, 0), (12, 3))
    await editor.press_button("Use this table")
    match = await connect_clients(
        exit_stack, await (await submit_match_form(host_page, server, exit_stack)).links()
    )
    red = await open_page(match.links.players[0])
    await import_crew(red)
    await red.press_button("Deploy for me")
    await red.press_button("Ready")
    await match.blue.send(Deploy())
    await match.blue.send(Ready())

    async def advance_to_red_turn():
        """Pass blue's phases, so that only the page moves figures. Return the resulting state."""
        await match.gm.wait_until(lambda: match.gm.state.turn.round > 0)
        await match.sync_clients()
        while match.gm.state.turn.seat == "blue":
            await match.blue.send(PassPhase())
            await match.sync_clients()
        return match.gm.state

    state = await advance_to_red_turn()
    captain, enemy = state.figures["r1"], state.figures["b1"]
    assert (state.crews["red"].name, captain.name) == ("Salt Kestrels", "Zoë Varga")
    blocked_point, reachable_point = (captain.at[0], 4000), (captain.at[0], 6000)
    state_without_terrain = replace(state, table=replace(state.table, terrain=()))
    assert find_refusal(state_without_terrain, "red", Shoot("r1", "b1")) is None
    assert find_refusal(state_without_terrain, "red", Move("r1", blocked_point)) is None

    await red.expect_figure_positions(state)
    await red.select_figure(captain)
    await red.click_point(enemy.at)
    await expect(red.preview).to_contain_text(f"cannot see {enemy.name}")
    await red.press_button("Back")
    await red.click_point(blocked_point)
    # The only path is round the wall's east end.
    await expect(red.preview).to_contain_text('Move 5" east')
    await red.click_point(reachable_point)
    await expect(red.preview).to_contain_text('" north')
    await red.press_button("Move")
    await match.gm.wait_until(lambda: match.gm.state.figures["r1"].at != captain.at)
    assert match.gm.state.figures["r1"].at == pytest.approx(reachable_point, abs=100)

    while (await advance_to_red_turn()).turn.round == 1:
        position_before = match.gm.position
        await red.press_button("Pass the phase")
        await red.press_button("Pass the phase", red.dialog)
        await match.gm.wait_until(
            lambda position_before=position_before: match.gm.position > position_before
        )
    await expect(red.page.get_by_role("banner")).to_contain_text("Round 2")
