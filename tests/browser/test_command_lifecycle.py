"""Browser tests of a command from preparation to outcome, across outages and reloads."""

import pytest
from playwright.async_api import expect

from skirmish_rules import events
from skirmish_rules.commands import EndActivation, EndRound, GiveOrder, PassPhase, Shoot
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.figure_setup import fetch_events, start_typed_dice_match
from tests.support.browser.match_setup import (
    advance_to_first_turn,
    confirm_dice,
    enter_face,
    get_active_player,
    get_entered_dice,
    get_player_link,
    get_point_ahead,
)
from tests.support.browser.page_object import DESKTOP, PHONE, SCREENS

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def network():
    return FaultyNetwork()


@pytest.fixture
def prepare_shot(match_factory, open_page, network):
    """A function that previews red's shot in open play, and returns the match and red's page."""

    async def open_shot_preview(screen=DESKTOP, **settings):
        match = await match_factory(mode="open", **settings)
        await match.complete_setup()
        red = await open_page(match.links.players[0], screen, network.install_route)
        await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
        await red.click_element(red.get_figure_row(match.gm.state.figures["b1"]))
        await expect(red.get_button("Roll")).to_be_enabled()
        return match, red

    return open_shot_preview


def get_command_banner(page_object):
    return page_object.page.get_by_role("region", name="Your order")


async def count_attacks(match):
    return len(await fetch_events(match, events.AttackDeclared))


async def press_and_lose_reply(page_object, network, button_name):
    await expect(page_object.get_button(button_name)).to_be_enabled()
    network.dropped_types = {"Stepped", "Described", "Done", "Heartbeat"}
    await page_object.press_button(button_name)
    await network.wait_for_drop("Done")
    await network.disconnect_page(page_object)


@pytest.mark.parametrize("resume_page", [FaultyNetwork.reconnect_page, FaultyNetwork.reload_page])
async def test_shot_with_lost_reply_is_played_once_and_shows_result(
    prepare_shot, network, resume_page
):
    match, red = await prepare_shot(PHONE)
    await press_and_lose_reply(red, network, "Roll")
    await expect(get_command_banner(red)).to_contain_text("Sent: Shoot")
    await expect(red.get_button("Roll")).to_be_disabled()

    await resume_page(network, red)
    await expect(get_command_banner(red)).to_contain_text("Played: Shoot")
    await expect(get_command_banner(red)).to_contain_text("shoots at")
    await expect(red.preview).to_be_hidden()
    await audit_accessibility(red)
    first_request, resent_request = network.list_sent_requests("Act")
    assert first_request == resent_request
    assert await count_attacks(match) == 1


async def test_move_with_lost_reply_leaves_no_preview(match_factory, open_page, network):
    match = await match_factory()
    player, figure = await advance_to_first_turn(match)
    page_object = await open_page(get_player_link(match, player), DESKTOP, network.install_route)
    await page_object.select_figure(figure)
    await page_object.click_point(get_point_ahead(figure, 2))
    await press_and_lose_reply(page_object, network, "Move")
    await network.reconnect_page(page_object)
    await expect(get_command_banner(page_object)).to_contain_text("Played: Move")
    await expect(page_object.preview).to_be_hidden()


@pytest.mark.parametrize("screen", SCREENS)
async def test_back_cancels_queued_command(prepare_shot, network, screen):
    match, red = await prepare_shot(SCREENS[screen])
    await network.disconnect_page(red)
    await red.press_button("Roll")
    await expect(get_command_banner(red)).to_contain_text("Not sent yet: Shoot")
    await audit_accessibility(red)
    await red.press_button("Back")
    await expect(get_command_banner(red)).to_be_hidden()
    await network.reconnect_page(red)
    assert (network.list_sent_requests("Act"), await count_attacks(match)) == ([], 0)


async def test_queued_command_survives_reload_and_is_stored_without_token(prepare_shot, network):
    match, red = await prepare_shot()
    await network.disconnect_page(red)
    await red.press_button("Roll")
    stored_text = await red.page.evaluate("JSON.stringify(sessionStorage)")
    assert "Shoot" in stored_text
    assert match.links.players[0].partition("#")[2] not in stored_text
    await network.reload_page(red)
    await expect(get_command_banner(red)).to_contain_text("Played: Shoot")
    assert await count_attacks(match) == 1


async def test_command_queued_in_earlier_turn_is_refused(match_factory, open_page, network):
    match = await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0], PHONE, network.install_route)
    await expect(red.get_button("End activation")).to_be_enabled()
    await network.disconnect_page(red)
    await red.press_button("End activation")
    for _ in range(2):
        await get_active_player(match).send(PassPhase())
        await match.sync_clients()
    await network.reconnect_page(red)
    await expect(get_command_banner(red)).to_contain_text("Not played: End activation")
    await expect(get_command_banner(red)).to_contain_text("chosen in an earlier")


async def test_queued_undo_does_not_cut_later_step(match_factory, open_page, network):
    match = await match_factory(mode="open")
    await match.complete_setup()
    await match.red.send(EndActivation("r1"))
    red = await open_page(match.links.players[0], DESKTOP, network.install_route)
    await expect(red.get_button("Undo")).to_be_enabled()
    await network.disconnect_page(red)
    await red.press_button("Undo")
    await match.red.send(EndActivation("r2"))
    await network.reconnect_page(red)
    await expect(get_command_banner(red)).to_contain_text("nothing was undone")


async def test_closing_dialog_cancels_queued_ruling(match_factory, open_page, network):
    match = await start_typed_dice_match(match_factory)
    gm = await open_page(match.links.gm, DESKTOP, network.install_route)
    await gm.open_panel("GM")
    await gm.press_button("End the match")
    await gm.dialog.get_by_label("which everyone will see").fill("closing time")
    await network.disconnect_page(gm)
    await gm.press_button("End it")
    await expect(gm.dialog).to_contain_text("Not sent yet")
    await gm.press_button("Cancel", gm.dialog)
    await network.reconnect_page(gm)
    assert network.list_sent_requests("Act") == []


async def test_prepared_command_lasts_until_its_round_ends(prepare_shot, network):
    match, red = await prepare_shot()
    cover = red.page.get_by_label("Cover")
    await cover.select_option(label="Heavy")
    await match.blue.say("hurry up")
    await match.blue.take_name("Sam")
    position = await match.blue.send(Shoot("b4", "r9"))
    await match.blue.dispute(position.seq, "cocked die")
    await match.blue.send(EndActivation("b2"))
    await match.blue.undo()
    await match.gm.pause("checking")
    await expect(red.page.get_by_role("region", name="Pause")).to_be_visible()
    await match.gm.resume()
    await expect(await red.open_log()).to_contain_text("resumes the match")
    await network.reload_page(red)
    await expect(red.get_button("Roll")).to_be_enabled()
    await expect(cover.locator(":checked")).to_have_text("Heavy")

    await match.gm.send(EndRound())
    await expect(red.preview).to_be_hidden()


async def test_own_standing_order_keeps_prepared_command(match_factory, open_page):
    match = await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0])
    await red.select_figure(leader := match.gm.state.figures["r1"])
    await red.click_point(get_point_ahead(leader, 2))
    await expect(red.get_button("Move")).to_be_enabled()
    await match.red.send(GiveOrder("r3", forces_combat=False))
    await expect(await red.open_log()).to_contain_text("let enemies pass")
    await expect(red.get_button("Move")).to_be_enabled()


async def test_step_from_another_tab_clears_prepared_command_after_outage(prepare_shot, network):
    match, red = await prepare_shot(typed_dice=True)
    await network.disconnect_page(red)
    await match.red.send(Shoot("r1", "b1"), dice=[2, 19])
    await network.reconnect_page(red)
    await expect(red.preview).to_be_hidden()


@pytest.mark.parametrize("screen", SCREENS)
async def test_typed_dice_survive_reload_and_are_corrected_before_commit(
    prepare_shot, network, screen
):
    match, red = await prepare_shot(SCREENS[screen], typed_dice=True)
    await red.press_button("Roll")
    await red.double_tap(red.get_button("17", red.dialog))
    await network.reload_page(red)
    await expect(get_entered_dice(red)).to_contain_text(["17"])
    await expect(get_entered_dice(red)).to_have_count(1)
    await audit_accessibility(red)
    assert not await enter_face(red, 16)
    await red.click_element(get_entered_dice(red).first)
    assert not await enter_face(red, 7)
    await audit_accessibility(red)
    assert await count_attacks(match) == 0

    await confirm_dice(red)
    await expect(red.preview).to_be_hidden()
    assert [roll.faces for roll in await fetch_events(match, events.DiceRolled)] == [(7, 16)]
