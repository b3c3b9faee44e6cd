"""Browser tests of the GM panel: pauses, figure rulings, seats and link replacement."""

import pytest
from playwright.async_api import expect

from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import fetch_synced_state, submit_reason, submit_ruling
from tests.support.browser.match_setup import (
    advance_to_first_turn,
    get_player_link,
    get_point_ahead,
)
from tests.support.browser.page_object import DESKTOP, PHONE, SCREENS

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def open_gm_panel(match, open_page, screen=DESKTOP):
    gm = await open_page(match.links.gm, screen)
    await gm.open_panel("GM")
    return gm


async def test_pause_is_shown_to_players_and_hides_their_actions(match_factory, open_page):
    match = await match_factory()
    active_player, _ = await advance_to_first_turn(match)
    player = await open_page(get_player_link(match, active_player), PHONE)
    gm = await open_gm_panel(match, open_page)
    await expect(player.get_button("End activation")).to_be_visible()
    await gm.press_button("Pause play")
    await submit_ruling(gm, "pizza", "Pause")
    await expect(player.banner).to_have_text("Paused")
    await expect(player.page.get_by_role("region", name="Pause")).to_contain_text("pizza")
    await expect(player.get_button("End activation")).to_be_hidden()
    await expect(player.get_button("Resume")).to_be_hidden()
    await audit_accessibility(player)
    await gm.press_button("Resume")
    await submit_ruling(gm, "", "Resume")
    await expect(player.get_button("End activation")).to_be_enabled()


@pytest.mark.parametrize("screen", SCREENS)
async def test_gm_adjusts_moves_damages_and_removes_figure(match_factory, open_page, screen):
    match = await match_factory()
    await match.complete_setup()
    figure = match.gm.state.list_crew_figures("blue")[0]
    destination = get_point_ahead(figure, 1)
    gm = await open_gm_panel(match, open_page, SCREENS[screen])
    await gm.page.get_by_label("Figure", exact=True).select_option(label=f"Blue: {figure.name}")
    await gm.press_button("Set or move")
    await gm.dialog.get_by_label("Health").fill("12")
    await gm.dialog.get_by_label("Stunned").check()
    await audit_accessibility(gm)
    await gm.press_button("Point at a place")
    await expect(gm.table).to_be_focused()
    await gm.click_point(destination)
    await audit_accessibility(gm)
    await gm.press_button("Use this place")
    await submit_ruling(gm, "knocked over", "Set")
    adjusted_figure = (await fetch_synced_state(match)).figures[figure.id]
    assert (adjusted_figure.health, adjusted_figure.stunned) == (12, True)
    assert adjusted_figure.at == pytest.approx(destination, abs=250)

    await gm.press_button("Apply damage")
    await gm.dialog.get_by_label("Damage").fill("3")
    await submit_ruling(gm, "a fall", "Apply")
    assert (await fetch_synced_state(match)).figures[figure.id].health == 9
    await gm.press_button("Remove")
    await submit_ruling(gm, "wrong model", "Remove")
    await expect(gm.get_token(figure.id)).to_be_hidden()
    await gm.open_panel("Orders")
    await expect(gm.get_button("Undo")).to_be_hidden()
    await expect(await gm.open_log()).to_contain_text("wrong model")


async def test_gm_sets_wounds_and_adds_figure_by_keyboard(match_factory, open_page):
    match = await match_factory(system="lethality")
    await match.complete_setup()
    leader = match.gm.state.list_crew_figures("red")[0]
    gm = await open_gm_panel(match, open_page)
    await gm.page.get_by_label("Figure", exact=True).select_option(label=f"Red: {leader.name}")
    await gm.press_button("Set or move")
    await gm.press_button("Add a wound")
    await gm.dialog.get_by_label("Area").select_option(label="Left arm")
    await audit_accessibility(gm)
    await submit_ruling(gm, "an old one", "Set")
    [wound] = (await fetch_synced_state(match)).figures[leader.id].wounds
    assert (wound.grade, wound.area) == ("light", "left_arm")

    await gm.get_button("Add a figure").press("Enter")
    await expect(gm.dialog.get_by_label("Role")).to_contain_text("Trooper")
    await gm.dialog.get_by_label("Name").fill("Latecomer")
    await submit_reason(gm, "reinforcements", "Add")
    await expect(gm.dialog.get_by_role("alert")).to_contain_text("Say where")
    await audit_accessibility(gm)
    for keys in (["Escape"], ["ArrowUp", "ArrowUp", "Enter", "Shift+Tab", "Enter"]):
        await gm.get_button("Point at a place").press("Enter")
        await expect(gm.table).to_be_focused()
        for key in keys:
            await gm.press_key(key)
    await gm.get_button("Add").press("Enter")
    await expect(gm.dialog).to_be_hidden()
    added_figure = (await fetch_synced_state(match)).list_crew_figures("red")[-1]
    assert (added_figure.name, added_figure.at) == ("Latecomer", get_point_ahead(leader, 2))


@pytest.mark.parametrize("screen", SCREENS)
async def test_gm_acts_for_absent_seat_then_assigns_it_to_bot(match_factory, open_page, screen):
    match = await match_factory()
    absent_player, figure = await advance_to_first_turn(match)
    gm = await open_gm_panel(match, open_page, SCREENS[screen])
    await gm.press_button(f"Act for {absent_player.role}")
    await submit_ruling(gm, "on a train", "Start")
    await gm.select_figure(figure)
    await expect(gm.page.locator(".reach-area")).to_be_attached()
    await audit_accessibility(gm)
    await gm.click_point(get_point_ahead(figure, 2))
    await gm.press_button("Move")
    await expect(await gm.open_log()).to_contain_text("on a train")
    assert (await fetch_synced_state(match)).figures[figure.id].at != figure.at
    await gm.press_button("Stop acting")
    await gm.open_panel("History")
    await expect(gm.page.locator(".timeline-caption")).to_contain_text(
        f"{figure.name} ({absent_player.role}) moves"
    )

    await gm.open_panel("GM")
    await gm.press_button(
        "Give to bot", gm.page.get_by_role("group", name=f"{absent_player.role} seat")
    )
    await submit_ruling(gm, "a long tunnel", "Give")
    await expect(await gm.open_log()).to_contain_text(
        f"bot takes {absent_player.role}'s seat: a long tunnel"
    )


async def test_gm_deploys_manually_for_seat_and_marks_it_ready(match_factory, open_page):
    match = await match_factory()
    captain = match.gm.state.list_crew_figures("blue")[0]
    gm = await open_gm_panel(match, open_page)
    await gm.press_button("Act for blue")
    await submit_ruling(gm, "running late", "Start")
    await gm.open_panel("Orders")
    await expect(gm.page.get_by_text("Pick a place")).to_contain_text(captain.name)
    await gm.click_point((10_000, 1000))
    await expect(gm.get_token(captain.id)).to_be_visible()
    await audit_accessibility(gm)
    await gm.press_button("Deploy for me")
    await gm.press_button("Ready")
    await match.gm.wait_until(lambda: match.gm.state.crews["blue"].ready)
    assert match.gm.state.figures[captain.id].at == pytest.approx((10_000, 1000), abs=150)
    await expect(await gm.open_log()).to_contain_text("running late")


async def test_gm_reclaims_seat_from_bot(match_factory, open_page):
    match = await match_factory(bots=["blue"])
    await match.gm.wait_until(lambda: match.gm.state.crews["blue"].ready)
    gm = await open_gm_panel(match, open_page)
    await expect(gm.get_button("Act for blue")).to_be_disabled()
    await gm.press_button("Take from bot", gm.page.get_by_role("group", name="blue seat"))
    await audit_accessibility(gm)
    await submit_ruling(gm, "back from lunch", "Take")
    await expect(gm.get_button("Act for blue")).to_be_enabled()
    await fetch_synced_state(match)
    assert match.gm.room.bots == ()
    await expect(await gm.open_log()).to_contain_text("back from lunch")


async def test_replaced_link_is_revoked_and_gm_tab_stays_connected(match_factory, open_page):
    match = await match_factory()
    red, gm = await open_page(match.links.players[0]), await open_gm_panel(match, open_page)
    await expect(red.banner).to_have_text("Get ready")

    async def replace_link(owner_label):
        await gm.press_button("Replace a link")
        await gm.dialog.get_by_label("Whose link").select_option(label=owner_label)
        await submit_reason(gm, "it leaked", "Replace")
        link = await gm.dialog.get_by_role("textbox", name="New link").input_value()
        await gm.press_button("Close")
        return link

    link = await replace_link("Red player's")
    await expect(red.banner).to_contain_text("does not open anything")
    await red.page.goto(link)
    await expect(red.banner).to_have_text("Get ready")

    link = await replace_link("GM's (your own)")
    assert link != match.links.gm
    await expect(gm.page).to_have_url(link.rpartition(".")[0])
    await gm.page.evaluate("dispatchEvent(new Event('online'))")
    link = await replace_link("Spectators'")
    await gm.press_button("Link to this moment")
    assert (await gm.dialog.get_by_role("textbox").input_value()).startswith(f"{link}-rev")
    await gm.page.reload()
    await expect(gm.page.get_by_role("tab", name="GM")).to_be_visible()
