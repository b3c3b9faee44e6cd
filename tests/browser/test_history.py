"""Browser tests of the timeline, replay, links to past steps, undo and rewind."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser.disputes import expand_last_shot, play_typed_miss
from tests.support.browser.match_setup import (
    advance_to_first_turn,
    get_player_link,
    play_legal_move,
)
from tests.support.browser.page_object import PHONE, SCREENS

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def play_three_moves(match):
    """Return the initial state and the state after each move. Moves 1 and 2 are one activation."""
    await match.complete_setup()
    states = [match.gm.state]
    for _ in range(3):
        await play_legal_move(match)
        states.append(match.gm.state)
    return states


@pytest.mark.parametrize("screen", SCREENS)
async def test_spectator_steps_and_scrubs_timeline_during_play(match_factory, open_page, screen):
    match = await match_factory()
    states = await play_three_moves(match)
    spectator = await open_page(match.links.spectator, SCREENS[screen])
    await spectator.open_panel("History")
    timeline = spectator.page.get_by_role("slider", name="Timeline")
    await expect(timeline).to_have_value("7")
    await spectator.press_button("Previous step")
    await spectator.expect_figure_positions(states[2])
    await expect(spectator.banner).to_have_text("Looking back")
    await spectator.press_button("Previous activation")
    await spectator.expect_figure_positions(states[0])
    await timeline.fill("5")
    await spectator.expect_figure_positions(states[1])

    await play_legal_move(match)
    await expect(timeline).to_have_attribute("max", "8")
    await spectator.expect_figure_positions(states[1])
    await spectator.press_button("Back to live")
    await spectator.expect_figure_positions(match.gm.state)
    assert match.gm.position.epoch == 0


async def test_replay_continues_to_live_state(match_factory, open_page):
    match = await match_factory()
    states = await play_three_moves(match)
    spectator = await open_page(match.links.spectator)
    await expect(await spectator.open_log()).to_contain_text("moves")
    await spectator.page.get_by_role("slider").fill("5")
    await spectator.expect_figure_positions(states[1])
    await spectator.press_button("Replay")
    await expect(spectator.banner).to_contain_text("turn")
    await spectator.expect_figure_positions(states[3])


async def test_replay_from_review_starts_in_history_and_continues_to_live_state(
    match_factory, open_page
):
    match = await match_factory(mode="open", typed_dice=True)
    await play_typed_miss(match)
    spectator = await open_page(match.links.spectator)
    await expand_last_shot(spectator)
    await spectator.press_button("Review")
    historical_heading = await spectator.observe_selector(".turn-banner[data-historical=true] h1")
    await spectator.press_button("Replay from here")
    assert await historical_heading == "Looking back"
    await expect(spectator.dialog).to_be_hidden()
    await expect(spectator.banner).to_have_text("Anyone may act")


async def test_step_link_opens_at_step_and_omits_sharer_token(match_factory, open_page):
    match = await match_factory()
    states = await play_three_moves(match)
    for sharer_link in (match.links.gm, match.links.players[0]):
        sharer = await open_page(sharer_link)
        await (await sharer.open_log()).get_by_text("moves").first.click()
        await sharer.press_button("Go to this moment")
        await sharer.press_button("Link to this moment")
        link = await sharer.dialog.get_by_role("textbox").input_value()
        assert re.fullmatch(rf"{re.escape(match.links.spectator)}-rev\d+-epoch0@\d+", link)

    recipient = await open_page(link, PHONE)
    await expect(recipient.banner).to_have_text("Looking back")
    await recipient.expect_figure_positions(states[1])
    await recipient.press_button("Back to live")
    await expect(recipient.page).to_have_url(match.links.spectator.rpartition(".")[0])


async def test_player_undoes_own_move(match_factory, open_page):
    match = await match_factory()
    player, _ = await advance_to_first_turn(match)
    state_before = player.state
    await play_legal_move(match)
    page_object = await open_page(get_player_link(match, player))
    log = await page_object.open_log()
    await expect(log).to_contain_text("moves")
    await page_object.press_button("Undo")
    await page_object.expect_figure_positions(state_before)
    await expect(log).not_to_contain_text("moves")
    await expect(page_object.get_button("Undo")).to_be_disabled()


async def test_viewer_of_removed_step_stays_until_returning_to_live_state(match_factory, open_page):
    match = await match_factory()
    states = await play_three_moves(match)
    gm, spectator = await open_page(match.links.gm), await open_page(match.links.spectator)
    for page_object, slider_value in ((gm, "4"), (spectator, "6")):
        await expect(await page_object.open_log()).to_contain_text("moves")
        await page_object.page.get_by_role("slider").fill(slider_value)
    await expect(spectator.get_button("Rewind to here")).to_be_hidden()
    await gm.press_button("Rewind to here")
    await expect(gm.dialog).to_contain_text("takes back 3 steps")
    await gm.page.get_by_role("checkbox", name="Fresh dice").check()
    await gm.page.get_by_label("Reason").fill("the cat jumped up")
    await gm.press_button("Rewind")
    await expect(spectator.page.get_by_role("region", name="Cut moment")).to_be_visible()
    await spectator.expect_figure_positions(states[2])
    await spectator.press_button("Back to live")
    latest_step = spectator.page.get_by_role("status", name="Latest")
    await expect(latest_step).to_contain_text("fresh dice: the cat jumped up")
    await spectator.expect_figure_positions(states[0])

    await match.gm.wait_until(lambda: match.gm.position.epoch == 1)
    await match.gm.restore(match.gm.rev, reason="it was only a shadow")
    await spectator.expect_figure_positions(states[3])
    await expect((await spectator.open_log()).get_by_text("moves")).to_have_count(3)
