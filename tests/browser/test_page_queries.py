"""The queries that each role's page sends during play, and the menu and reach that it shows."""

import shutil

import pytest
from msgspec import convert, msgpack
from playwright.async_api import expect

from skirmish_rules.commands import Adjust, Command, Fight, PassPhase
from tests.benchmarks.load_generator import MatchPlan, ScriptedAction, start_load_generator
from tests.benchmarks.servers import Server
from tests.support.browser.figure_setup import (
    add_test_figure,
    advance_to_soldier_phase,
    choose_action,
    place_figure,
    roll_typed_dice,
    start_typed_dice_match,
)
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

SET_HIDDEN_SCRIPT = """(isHidden) => {
    Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class RequestRecorder:
    """Records a page's requests, without their ids. While `is_holding`, it delays its queries."""

    def __init__(self):
        self.requests = []
        self.is_holding = False
        self._held_frames = []

    async def install_route(self, page):
        await page.route_web_socket("**/ws", self._connect_socket)

    def list_queries(self):
        return [request for request in self.requests if request["type"] != "Act"]

    def release_frames(self):
        self.is_holding = False
        while self._held_frames:
            self._server.send(self._held_frames.pop(0))

    def _connect_socket(self, socket):
        self._server = socket.connect_to_server()
        socket.on_message(self._handle_frame)

    def _handle_frame(self, frame):
        self.requests.append({k: v for k, v in msgpack.decode(frame).items() if k != "id"})
        if self.is_holding and self.requests[-1]["type"] != "Act":
            self._held_frames.append(frame)
        else:
            self._server.send(frame)


async def start_soldier_phase(match_factory):
    """Return a match in red's soldier phase, with red's `r4` in sight of blue's `b4`."""
    match = await start_typed_dice_match(match_factory)
    await advance_to_soldier_phase(match)
    await place_figure(match, match.gm.state.figures["r4"], (1, 32.5))
    await place_figure(match, match.gm.state.figures["b4"], (5.5, 32.5))
    return match


def list_links(match):
    return [*match.links.players, match.links.gm, match.links.spectator]


@pytest.mark.skipif(not shutil.which("npm"), reason="The load generator requires Node.js.")
async def test_benchmark_client_sends_same_queries_as_page(server, match_factory, open_page):
    match = await start_soldier_phase(match_factory)
    recorders = [RequestRecorder() for _ in list_links(match)]
    pages = [
        await open_page(link, PHONE, recorder.install_route)
        for link, recorder in zip(list_links(match), recorders, strict=True)
    ]
    red, blue, *_ = pages
    await expect(red.get_button("End activation")).to_be_enabled()
    for page_object, recorder in zip(pages, recorders, strict=True):
        await expect(await page_object.open_log()).to_contain_text("test")
        await page_object.open_panel("Orders" if page_object in (red, blue) else "Crews")
        recorder.requests.clear()

    await red.select_figure(match.gm.state.figures["r4"])
    await choose_action(red, f"Shoot {match.gm.state.figures['b4'].name}")
    await roll_typed_dice(red, 2, 19)
    await expect(red.get_button("End activation")).to_be_enabled()
    await red.click_point((1000, 30500))
    await red.press_button("Move")
    await expect(red.preview).to_be_hidden()
    await red.press_button("Pass the phase")
    await red.press_button("Pass the phase", red.dialog)
    await blue.press_button("End activation")
    await expect(blue.get_button("Undo")).to_be_enabled()

    script = [
        ScriptedAction(index, convert(request["command"], Command), request.get("dice"))
        for index, recorder in enumerate(recorders)
        for request in recorder.requests
        if request["type"] == "Act" and not request.get("dry_run")
    ]
    # The page learns that a shot needs typed dice by sending it without them.
    del script[0]
    plan = MatchPlan(list_links(await start_soldier_phase(match_factory)), script)
    page_server = Server("Skirmish", "page", server.host_link, pid=0)
    async with start_load_generator(page_server, [plan]) as generator:
        benchmark_queries = await generator.record_script_queries()
    assert benchmark_queries == [recorder.list_queries() for recorder in recorders]
    assert [[query["type"] for query in queries] for queries in benchmark_queries] == [
        ["GetActions", "GetPreview", "GetActions", "GetPreview", "GetActions", "GetActions"],
        ["GetActions", "GetActions"],
        [],
        [],
    ]


async def test_hidden_page_sends_no_query_until_shown(match_factory, open_page):
    match, recorder = await start_soldier_phase(match_factory), RequestRecorder()
    red = await open_page(match.links.players[0], PHONE, recorder.install_route)
    await red.select_figure(match.gm.state.figures["r4"])
    await choose_action(red, f"Shoot {match.gm.state.figures['b4'].name}")
    await expect(red.get_button("Roll")).to_be_enabled()
    await red.page.evaluate(SET_HIDDEN_SCRIPT, True)
    recorder.requests.clear()
    for figure_id in ("b1", "b2"):
        await match.gm.send(Adjust("test", figure_id, stunned=True))
    await expect(red.get_token("b2")).to_contain_text("stunned")
    assert recorder.requests == []

    await red.page.evaluate(SET_HIDDEN_SCRIPT, False)
    await expect(red.get_button("Roll")).to_be_enabled()
    assert {"GetActions", "GetPreview"} <= {query["type"] for query in recorder.requests}


async def test_tap_during_change_of_figure_awaits_its_actions(match_factory, open_page):
    match, recorder = await start_soldier_phase(match_factory), RequestRecorder()
    enemy = await place_figure(match, match.gm.state.figures["b4"], (2, 32.5))
    assert Fight("r4", enemy.id) in await match.red.legal_actions()
    red = await open_page(match.links.players[0], DESKTOP, recorder.install_route)
    await expect(red.get_button("End activation")).to_be_enabled()
    await red.open_panel("Crews")
    recorder.is_holding = True
    await red.click_element(red.get_figure_row(match.gm.state.figures["r4"]))
    await expect(red.page.locator(".action-list")).to_have_attribute("aria-busy", "true")
    await expect(red.get_button("End activation")).to_be_disabled()
    await red.click_element(red.get_figure_row(enemy))
    recorder.release_frames()
    await expect(red.preview).to_contain_text(f"Fight {enemy.name}")


async def test_suggested_moves_open_by_keyboard_and_stay_open(match_factory, open_page):
    match = await start_soldier_phase(match_factory)
    red = await open_page(match.links.players[0])
    move_buttons = red.page.locator("[data-command=Move]")
    await expect(red.get_button("Suggested moves")).to_be_visible()
    await expect(move_buttons).to_have_count(0)
    await red.get_button("Suggested moves").focus()
    await red.press_key("Enter")
    await expect(move_buttons.first).to_be_visible()
    await red.page.keyboard.press("Tab")
    await expect(move_buttons.first).to_be_focused()
    await red.page.reload()
    await expect(move_buttons.first).to_be_visible()


async def open_captain_page(match_factory, open_page):
    """Return red's page, its recorder and an enemy that is 5.5 inches from the selected captain."""
    match, recorder = await start_typed_dice_match(match_factory), RequestRecorder()
    await place_figure(match, match.gm.state.figures["r1"], (1, 32.5))
    enemy = await place_figure(match, match.gm.state.figures["b4"], (6.5, 32.5))
    red = await open_page(match.links.players[0], DESKTOP, recorder.install_route)
    await expect(red.get_button("End activation")).to_be_enabled()
    return red, recorder, enemy


async def test_outdated_menu_shows_no_odds_and_defers_tap(match_factory, open_page):
    red, recorder, enemy = await open_captain_page(match_factory, open_page)
    actions = red.page.locator(".action-list")
    await expect(actions).to_contain_text("%")
    recorder.is_holding = True
    await red.press_key("n")
    await expect(actions).not_to_contain_text("%")
    await expect(actions).to_have_css("opacity", "0.35")
    recorder.release_frames()
    await red.press_button("Ashgrove", red.page.get_by_role("group", name="that can act"))

    await red.click_point((5500, 32500))
    await expect(red.preview).to_contain_text(f"Charge {enemy.name}")
    await expect(red.get_button("Move")).to_be_enabled()
    recorder.is_holding = True
    await red.press_button("Move")
    await expect(actions).to_have_attribute("aria-busy", "true")
    await expect(actions).not_to_contain_text("%")
    await expect(red.page.locator("[data-ring=target]")).to_have_count(0)
    await red.click_point(enemy.at)
    recorder.release_frames()
    await expect(red.preview.get_by_role("heading").first).to_contain_text(f"Fight {enemy.name}")


async def test_tap_straight_after_power_uses_free_move(match_factory, open_page):
    red, recorder, _ = await open_captain_page(match_factory, open_page)
    await choose_action(red, "Void Blade")
    await expect(red.get_button("Roll")).to_be_enabled()
    recorder.is_holding = True
    await roll_typed_dice(red, 20)
    await red.click_point((1000, 30500))
    recorder.release_frames()
    await expect(red.preview).to_contain_text("of 3")


async def test_start_of_turn_reports_pending_menu(match_factory, open_page):
    match, recorder = await start_typed_dice_match(match_factory), RequestRecorder()
    blue = await open_page(match.links.players[1], PHONE, recorder.install_route)
    status = blue.page.get_by_text("Asking for your orders…")
    await expect(blue.table).to_be_visible()
    await expect(status).to_be_hidden()
    recorder.is_holding = True
    await match.red.send(PassPhase())
    await expect(blue.banner).to_contain_text("Your turn")
    await expect(status).to_be_visible()
    recorder.release_frames()
    await expect(blue.get_button("End activation")).to_be_enabled()
    await expect(status).to_be_hidden()


async def test_changed_menu_option_shows_no_outdated_answer(match_factory, open_page):
    red, recorder, _ = await open_captain_page(match_factory, open_page)
    reach, actions = red.page.locator(".reach-area"), red.page.locator(".action-list")
    await expect(reach).to_be_visible()
    recorder.is_holding = True
    await red.page.get_by_label("Use the free move").check()
    await expect(reach).to_have_count(0)
    await red.press_button("Suggested moves")
    await expect(actions).to_contain_text("Waiting for the server")
    recorder.release_frames()
    await expect(reach).to_be_visible()
    await expect(actions).not_to_contain_text("Waiting for the server")


async def test_page_survives_rewind_that_removes_listed_figure(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    start_seq = match.gm.position.seq
    figure = await add_test_figure(match, "red", "trooper", (3, 30))
    await advance_to_soldier_phase(match)
    red = await open_page(match.links.players[0])
    await red.select_figure(figure)
    await match.gm.rewind(start_seq, "test")
    await expect(red.get_token("r1")).to_have_attribute("data-ring", "selected")
    await expect(red.get_button("End activation")).to_be_enabled()


async def test_short_move_label_is_clear_of_figure_name(match_factory, open_page):
    red, _, _ = await open_captain_page(match_factory, open_page)
    await red.click_point((1000, 34700))
    await expect(red.preview).to_contain_text("south")
    label_box = await red.page.locator(".move-path .caption").bounding_box()
    name_box = await red.get_token("r1").locator(".token-name").bounding_box()
    assert label_box["y"] + label_box["height"] < name_box["y"]
