"""Browser tests of the table view: camera, move and shot previews, animation, ruler and pings."""

import re
from math import dist

import pytest
from msgspec import msgpack
from playwright.async_api import expect

from skirmish_analysis.preview.preview import preview_command
from skirmish_rules.commands import Adjust
from tests.support.browser.forfeits import press_and_confirm
from tests.support.browser.match_setup import (
    advance_to_first_turn,
    advance_to_legal_shot,
    get_player_link,
    get_point_ahead,
    play_legal_move,
)
from tests.support.browser.page_object import PHONE, SCREENS

pytestmark = pytest.mark.asyncio(loop_scope="session")

CENTRE_POINT, EAST_POINT = (18_000, 18_000), (28_000, 18_000)


async def measure_scale(page_object):
    """Return the on-screen length, in pixels, of ten inches of table."""
    return dist(
        await page_object.convert_to_pixel(CENTRE_POINT),
        await page_object.convert_to_pixel(EAST_POINT),
    )


async def expect_camera_change(page_object, gesture):
    """Await `gesture`, then wait for the camera transform to change."""
    camera = page_object.page.locator(".camera-transform")
    transform_before = await camera.get_attribute("transform")
    await gesture
    await expect(camera).not_to_have_attribute("transform", transform_before)


async def dispatch_swipe(page_object, *strokes):
    """Swipe with one finger per `[start, end]` stroke, through CDP: Playwright can only tap."""
    cdp_session = await page_object.page.context.new_cdp_session(page_object.page)
    starts, ends = zip(*strokes, strict=True)
    for event_type, pixels in (("touchStart", starts), ("touchMove", ends), ("touchEnd", ())):
        touch_points = [{"id": index, "x": x, "y": y} for index, (x, y) in enumerate(pixels)]
        await cdp_session.send(
            "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points}
        )


async def test_wheel_zooms_around_pointer_and_drag_pans(match_factory, open_page):
    spectator = await open_page((await match_factory()).links.spectator)
    # The table's viewport shrinks when the timeline's caption and the fonts have loaded.
    await expect(spectator.page.locator(".timeline-caption")).not_to_be_empty()
    await spectator.page.evaluate("document.fonts.ready.then(() => null)")
    initial_scale, (x, y) = (
        await measure_scale(spectator),
        await spectator.convert_to_pixel(EAST_POINT),
    )
    await spectator.page.mouse.move(x, y)
    await expect_camera_change(spectator, spectator.page.mouse.wheel(0, -500))
    assert await measure_scale(spectator) > 2 * initial_scale
    assert await spectator.convert_to_pixel(EAST_POINT) == pytest.approx([x, y], abs=3)

    await expect_camera_change(spectator, spectator.drag_mouse((x, y), (x - 60, y + 40)))
    assert await spectator.convert_to_pixel(EAST_POINT) == pytest.approx([x - 60, y + 40], abs=3)
    await expect_camera_change(spectator, spectator.press_button("Whole table"))
    assert await measure_scale(spectator) == pytest.approx(initial_scale)


async def test_pinch_zooms_and_swipe_pans(match_factory, open_page):
    spectator = await open_page((await match_factory()).links.spectator, PHONE)
    initial_scale, (x, y) = (
        await measure_scale(spectator),
        await spectator.convert_to_pixel(CENTRE_POINT),
    )
    await expect_camera_change(
        spectator, dispatch_swipe(spectator, [(x - 30, y), (x - 90, y)], [(x + 30, y), (x + 90, y)])
    )
    assert await measure_scale(spectator) == pytest.approx(3 * initial_scale, rel=0.05)

    pixel_before = await spectator.convert_to_pixel(CENTRE_POINT)
    await expect_camera_change(spectator, dispatch_swipe(spectator, [(x, y), (x + 50, y)]))
    assert await spectator.convert_to_pixel(CENTRE_POINT) == pytest.approx(
        [pixel_before[0] + 50, pixel_before[1]], abs=3
    )


async def test_swipe_collapses_bottom_sheet_and_tab_reopens_it(match_factory, open_page):
    spectator = await open_page((await match_factory()).links.spectator, PHONE)
    handle_box = await spectator.get_button("Resize the sheet").bounding_box()
    await dispatch_swipe(spectator, [(195, handle_box["y"] + 10), (195, handle_box["y"] + 120)])
    await expect(spectator.page.get_by_role("tabpanel")).to_be_hidden()
    # Click instead of tapping: Chromium would consume a tap to cancel the swipe's fling.
    await spectator.page.get_by_role("tab", name="Log").click()
    await expect(spectator.page.get_by_role("log")).to_be_visible()


@pytest.mark.parametrize("screen", SCREENS)
async def test_move_preview_shows_reach_path_and_cost(match_factory, open_page, screen):
    match = await match_factory()
    player, figure = await advance_to_first_turn(match)
    page_object = await open_page(get_player_link(match, player), SCREENS[screen])
    position_before = player.position
    await expect(page_object.page.locator(".reach-area")).to_be_visible()
    await page_object.click_point(get_point_ahead(figure, 2))
    await expect(page_object.preview).to_contain_text(re.compile(r'Costs (1\.9|2|2\.1)" of 6"'))
    await expect(page_object.page.locator(".move-path")).to_contain_text('of 6"')
    assert player.position == position_before

    await expect(page_object.get_button("Move")).to_be_enabled()
    await page_object.click_point(get_point_ahead(figure, 2))
    await player.wait_until(lambda: player.position > position_before)
    assert player.state.figures[figure.id].at == pytest.approx(get_point_ahead(figure, 2), abs=100)


async def test_dragging_figure_previews_move(match_factory, open_page):
    match = await match_factory()
    player, figure = await advance_to_first_turn(match)
    page_object = await open_page(get_player_link(match, player))
    await expect(page_object.page.locator(".reach-area")).to_be_visible()
    await page_object.drag_mouse(
        await page_object.convert_to_pixel(figure.at),
        await page_object.convert_to_pixel(get_point_ahead(figure, 2)),
    )
    await expect(page_object.preview).to_contain_text("Costs")


async def test_shot_is_previewed_with_sight_lines_modifiers_and_odds_then_animated(
    match_factory, open_page
):
    match = await match_factory()
    player, shot = await advance_to_legal_shot(match)
    figures = player.state.figures
    forecast = preview_command(player.state, player.role, shot).attack
    page_object = await open_page(get_player_link(match, player), reduced_motion="no-preference")
    await page_object.select_figure(figures[shot.figure])
    await page_object.click_point(figures[shot.target].at)

    await expect(page_object.page.locator(".sight-line")).to_have_count(5)
    await expect(page_object.preview).to_contain_text(
        f"{round(round(100 * forecast.hit, 6))}% to hit"
    )
    for title, modifiers in (("Attack", forecast.attack), ("Defence", forecast.defence)):
        modifier_items = page_object.preview.get_by_role("list", name=title).get_by_role("listitem")
        await expect(modifier_items).to_contain_text(
            [f"{abs(modifier.value)} {modifier.reason}" for modifier in modifiers]
        )
    await expect(page_object.preview.get_by_role("img", name="Harm dealt")).to_be_visible()

    tracer = await page_object.observe_selector(".tracer")
    dice_text = await page_object.observe_selector(".latest-step .dice-roll")
    await page_object.press_button("Roll")
    await tracer
    assert (await dice_text).isdigit()


async def test_illegal_shot_preview_shows_refusal(match_factory, open_page):
    match = await match_factory()
    player, figure = await advance_to_first_turn(match)
    page_object = await open_page(get_player_link(match, player))
    await page_object.select_figure(figure)
    await page_object.click_point(player.state.list_enemies(figure)[0].at)
    await expect(page_object.preview.get_by_role("status")).to_contain_text(
        re.compile("range|away")
    )
    await expect(
        page_object.get_button("Roll").or_(page_object.get_button("Confirm"))
    ).to_be_disabled()


@pytest.mark.parametrize(
    ("reduced_motion", "should_animate"), [("no-preference", True), ("reduce", False)]
)
async def test_move_is_animated_unless_motion_is_reduced(
    match_factory, open_page, reduced_motion, should_animate
):
    match = await match_factory()
    await match.complete_setup()
    spectator = await open_page(match.links.spectator, reduced_motion=reduced_motion)
    await spectator.expect_figure_positions(match.gm.state)
    await spectator.page.evaluate(
        "() => { SVGGElement.prototype.animate = () => window.wasAnimated = true }"
    )
    await play_legal_move(match)
    await spectator.expect_figure_positions(match.gm.state)
    assert await spectator.page.evaluate("'wasAnimated' in window") == should_animate


async def test_ruler_measures_by_drag_or_two_clicks(match_factory, open_page):
    spectator = await open_page((await match_factory()).links.spectator)
    await spectator.press_button("Ruler")
    await spectator.drag_mouse(
        await spectator.convert_to_pixel(CENTRE_POINT), await spectator.convert_to_pixel(EAST_POINT)
    )
    await expect(spectator.table.get_by_role("status")).to_have_text(
        re.compile(r'^(9\.9|10|10\.1)"')
    )
    await spectator.click_point(CENTRE_POINT)
    await spectator.click_point((21_000, 22_000))
    await expect(spectator.table.get_by_role("status")).to_have_text(re.compile(r'^(4\.9|5|5\.1)"'))


async def test_player_ping_is_shown_to_spectator(match_factory, open_page):
    match = await match_factory()
    blue = await open_page(match.links.players[1], PHONE)
    spectator = await open_page(match.links.spectator)
    await expect(spectator.table).to_be_visible()
    ping_text = await spectator.observe_selector(".ping")
    await blue.press_button("Ping")
    await blue.click_point(CENTRE_POINT)
    assert await ping_text == "Blue"


async def test_document_title_shows_active_seat(match_factory, open_page):
    match = await match_factory()
    player, _ = await advance_to_first_turn(match)
    page_object = await open_page(get_player_link(match, player))
    await expect(page_object.page).to_have_title("● Your turn · Skirmish")
    await press_and_confirm(page_object, "Pass the phase")
    await expect(page_object.page).to_have_title(re.compile("^(Red|Blue)'s turn"))


async def test_spectator_sees_figure_status_without_requesting_actions(match_factory, open_page):
    match, request_types = await match_factory(), []

    def handle_sent_frame(frame):
        request_types.append(msgpack.decode(frame)["type"])

    async def record_requests(page):
        page.on("websocket", lambda socket: socket.on("framesent", handle_sent_frame))

    await match.complete_setup()
    await match.gm.send(Adjust("a flash", "r4", stunned=True))
    spectator = await open_page(match.links.spectator, prepare_page=record_requests)
    await expect(spectator.get_token("r4")).to_contain_text("stunned")
    await match.gm.send(Adjust("it passes", "r4", stunned=False))
    await match.gm.send(Adjust("another", "b4", stunned=True))
    await expect(spectator.get_token("b4")).to_contain_text("stunned")
    await expect(spectator.get_token("r4")).not_to_contain_text("stunned")
    assert "Hello" in request_types
    assert "GetActions" not in request_types


async def test_zooming_in_reveals_name_label_before_status_label(match_factory, open_page):
    match = await match_factory()
    await match.complete_setup()
    await match.gm.send(Adjust("test", "r1", stunned=True))
    spectator = await open_page(match.links.spectator)
    name_label, status_label = (
        spectator.get_token("r1").locator(selector) for selector in (".token-name", ".token-status")
    )
    for press_count, expected_label_count in ((3, 1), (1, 2)):
        for _ in range(press_count):
            await spectator.press_button("Zoom in")
        await expect(name_label.or_(status_label).filter(visible=True)).to_have_count(
            expected_label_count
        )
    await expect(status_label).to_have_text("stunned")


@pytest.mark.parametrize(
    ("screen", "covered_selector"), [("desktop", ".main-view > .legend"), ("phone", ".seat-list")]
)
async def test_latest_step_overlay_hides_covered_element(
    match_factory, open_page, screen, covered_selector
):
    match = await match_factory()
    await match.complete_setup()
    start_seq = match.gm.position.seq
    spectator = await open_page(match.links.spectator, SCREENS[screen])
    await expect(spectator.page.locator(covered_selector)).to_have_css("opacity", "1")
    await play_legal_move(match)
    await match.gm.rewind(start_seq, "no")
    await expect(spectator.page.get_by_role("status", name="Latest")).to_contain_text("rewinds")
    await expect(spectator.page.locator(covered_selector)).to_have_css("opacity", "0")
