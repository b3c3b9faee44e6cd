"""Browser tests of matches played only by clicks and taps. An SDK client only observes."""

import re

import pytest
from playwright.async_api import expect

from skirmish_analysis.preview.labels import describe_command
from skirmish_client import create_match, join
from skirmish_rules.commands import EndActivation, Move, Shoot
from skirmish_rules.legal_actions import list_legal_actions
from tests.support.browser.forfeits import press_and_confirm_if_asked
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def play_step_by_clicks(page_object, observer):
    """Play the first legal shot, else move, else end the activation. Return the command."""
    state, position_before = observer.state, observer.position
    actions = list_legal_actions(state, state.turn.seat)
    command = next(
        action
        for command_type in (Shoot, Move, EndActivation)
        for action in actions
        if type(action) is command_type
    )
    await page_object.expect_figure_positions(state)
    await page_object.select_figure(state.figures[command.figure])
    if isinstance(command, Shoot):
        await page_object.open_panel("Crews")
        await page_object.click_element(page_object.get_figure_row(state.figures[command.target]))
        await page_object.press_button("Roll")
    elif isinstance(command, Move):
        await page_object.expand_suggested_moves()
        await page_object.click_element(
            page_object.page.get_by_role("button", name=describe_command(state, command)).first
        )
        await press_and_confirm_if_asked(page_object, "Move")
    else:
        await press_and_confirm_if_asked(page_object, "End activation")
    await observer.wait_until(lambda: observer.position > position_before)
    return command


@pytest.mark.parametrize(
    ("system", "red_screen", "blue_screen"),
    [("margin", DESKTOP, PHONE), ("lethality", PHONE, DESKTOP)],
)
async def test_pages_stay_consistent_across_rewind_reload_and_server_restart(
    dedicated_server, open_page, exit_stack, system, red_screen, blue_screen
):
    links = await create_match(dedicated_server.host_link, system=system)
    observer = await exit_stack.enter_async_context(join(links.gm))
    red, blue = (
        await open_page(links.players[0], red_screen),
        await open_page(links.players[1], blue_screen),
    )
    spectator, gm = (
        await open_page(links.spectator, red_screen),
        await open_page(links.gm, blue_screen),
    )
    players, page_objects = {"red": red, "blue": blue}, [red, blue, spectator, gm]

    async def play_next_step():
        seat = observer.state.turn.seat
        return seat, await play_step_by_clicks(players[seat], observer)

    async def expect_pages_consistent():
        for page_object in page_objects:
            await page_object.expect_figure_positions(observer.state)

    for player in players.values():
        await player.press_button("Deploy for me")
        await player.press_button("Ready")
    await observer.wait_until(lambda: observer.state.turn.round == 1)
    initial_state = observer.state
    await play_next_step()

    await gm.expect_figure_positions(observer.state)
    await gm.open_panel("History")
    await gm.press_button("Previous step")
    await gm.press_button("Rewind to here")
    await gm.page.get_by_label("Reason").fill("wrong figure")
    await gm.press_button("Rewind")
    await observer.wait_until(lambda: observer.position.epoch == 1)
    assert observer.state == initial_state
    await expect_pages_consistent()
    await expect(await spectator.open_log()).to_contain_text("wrong figure")

    await play_next_step()
    await red.page.reload()
    await expect_pages_consistent()

    for page_object in page_objects:
        page_object.expects_outage = True
    dedicated_server.kill()
    await expect(blue.connection_status).to_contain_text("Reconnecting")
    dedicated_server.start()

    shooter_seats = set()
    while shooter_seats != set(players):
        seat, command = await play_next_step()
        if isinstance(command, Shoot):
            shooter_seats.add(seat)
    await expect_pages_consistent()
    await expect(await spectator.open_log()).to_contain_text(
        re.compile(r"\(blue\) shoots at \w+ \(red\)")
    )

    await blue.open_panel("Match")
    await blue.press_button("Concede")
    await blue.press_button("Concede", blue.dialog)
    await expect(red.banner).to_have_text("You win")
    await expect(spectator.banner).to_have_text("Red wins")


async def test_player_reaches_first_shot_from_host_link_using_suggested_actions(server, open_page):
    player = await open_page(server.host_link)
    await player.page.get_by_role("button", name="Play the bot").click()
    await player.press_button("Deploy for me")
    await player.press_button("Ready")
    await player.expand_suggested_moves()
    actions = player.page.get_by_role("group", name="Actions")
    shoot_buttons = actions.get_by_role("button", name="Shoot")
    move_buttons = actions.get_by_role("button", name=re.compile(r"^Move \d"))
    while True:
        # Either button is enabled once the page has the legal actions that follow the last click.
        stay_button = player.get_button("Stay in the fight")
        await expect(player.get_button("End activation").or_(stay_button)).to_be_enabled()
        if await stay_button.count():
            await stay_button.click()
            await expect(stay_button).to_be_hidden()
            continue
        if await shoot_buttons.count():
            break
        if await move_buttons.count():
            await move_buttons.first.click()
            await player.press_button("Move")
            await expect(player.preview).to_be_hidden()
        else:
            await press_and_confirm_if_asked(player, "End activation")
    if await shoot_buttons.first.get_attribute("aria-expanded"):
        await shoot_buttons.first.click()
    await shoot_buttons.last.click()
    await player.press_button("Roll")
    await expect(await player.open_log()).to_contain_text("(red) shoots at")
