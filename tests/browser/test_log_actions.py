"""Browser tests of a step's actions in the log and on the table, and of the result's reason."""

import time

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import FollowUp, Move, PassPhase, Shoot
from skirmish_rules.events import ActionTaken, DiceRolled
from skirmish_rules.mission import Mission
from skirmish_rules.state import CREATURES
from tests.support.ascii_board import make_point, parse_board
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import advance_to_soldier_phase, import_match_from_state
from tests.support.browser.match_setup import get_active_player
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

ANIMAL = {"weapons": (), "traits": ("animal",)}
CREATURE_PHASE_DICE = (12, 9, 14, 9, 20, 1)
"""Each creature wins its fight, and then red wins initiative."""
TICK_MS = 200
PAUSE_LEAD_SECONDS = 5
"""A clock can be paused only at a future time. This is shorter than the heartbeat timeout."""


@pytest.fixture
def open_paused_page(server, exit_stack, open_page):
    """A function that imports `board` as a match, opens red's page and pauses the page's clock."""

    async def open_board(board, **context_options):
        match = await import_match_from_state(server, exit_stack, board.state)
        red = await open_page(
            match.links.players[0],
            prepare_page=lambda page: page.clock.install(),
            **context_options,
        )
        await red.expect_figure_positions(board.state)
        await red.page.clock.pause_at(time.time() + PAUSE_LEAD_SECONDS)
        return match, red

    return open_board


async def open_creature_board(open_paused_page, **context_options):
    """Open a board on which blue's pass makes two creatures each move and fight."""
    creatures = {"1": ANIMAL, "2": ANIMAL | {"name": "Ripper"}}
    board = parse_board("G . . 1 . . . . . . 2 . . r", **creatures)
    board.update_state(mission=Mission(1, ())).play_command(PassPhase())
    return await open_paused_page(board, **context_options)


async def pass_to_creatures(match, red):
    await match.blue.send(PassPhase(), CREATURE_PHASE_DICE)
    await match.sync_clients()
    await expect(get_ticker(red)).to_contain_text("Blue passes")


async def start_creature_phase(open_paused_page, **context_options):
    """Play the creatures' phase, and return while the page shows its first action."""
    match, red = await open_creature_board(open_paused_page, **context_options)
    await pass_to_creatures(match, red)
    return match, red


def get_ticker(page_object):
    return page_object.page.get_by_role("status", name="Latest")


async def advance_clock_until(page_object, ticker_text):
    """Run the paused clock until the ticker shows `ticker_text`, which must precede its expiry."""
    while ticker_text not in (current_text := await get_ticker(page_object).text_content()):
        assert current_text
        await page_object.page.clock.run_for(TICK_MS)


async def get_token_point(page_object, figure_id):
    script = "(token) => (({ e, f }) => [e, f])(new DOMMatrix(token.style.transform))"
    return tuple(await page_object.get_token(figure_id).evaluate(script))


async def test_log_and_review_give_each_creature_action_its_own_dice(match_factory, open_page):
    match = await match_factory(table="brood-pit")
    await match.complete_setup()
    await advance_to_soldier_phase(match)
    await get_active_player(match).send(PassPhase())
    await match.sync_clients()
    player, start_seq = get_active_player(match), match.gm.position.seq
    figure_ids = player.state.turn.eligible
    await player.send(PassPhase())
    await match.sync_clients()
    events = (await match.gm.history())[start_seq:]
    rolls = [event for event in events if isinstance(event, DiceRolled)]

    spectator = await open_page(match.links.spectator)
    log = await spectator.open_log()
    pass_entry = log.locator(".log-entry").filter(has_text="passes the rest").last
    await expect(pass_entry.get_by_role("img")).to_have_accessible_name(player.role)
    for figure_id in figure_ids:
        await expect(pass_entry).to_contain_text(player.state.figures[figure_id].name)
    creature_entries = log.locator(f".log-entry[data-side={CREATURES}]")
    assert await creature_entries.count() >= sum(isinstance(event, ActionTaken) for event in events)
    await expect(creature_entries.locator(".dice-roll")).to_have_count(
        sum(roll.purpose != "initiative" for roll in rolls)
    )
    await audit_accessibility(spectator)

    await pass_entry.locator("summary").click()
    await pass_entry.get_by_role("button", name="Review").click()
    review = spectator.dialog.get_by_role("region", name="What happened")
    await expect(review.locator(".dice-roll")).to_have_count(len(rolls))
    await expect(review.locator(f"[data-side={player.role}] .dice-roll")).to_have_count(0)
    await audit_accessibility(spectator)


async def test_creature_phase_plays_one_action_at_a_time(open_paused_page):
    match, red = await start_creature_phase(open_paused_page, reduced_motion="no-preference")
    labels, dice = red.page.locator(".floating-text text"), get_ticker(red).locator(".die")
    assert await get_token_point(red, "1") == make_point(3)
    card = red.page.locator(".action-panel .figure-heading")
    card_before_fight = await card.text_content()

    await advance_clock_until(red, "1 fights G")
    await expect(red.banner).to_have_text("The creatures' turn")
    await expect(card).not_to_have_text(card_before_fight)
    assert await get_token_point(red, "1") == match.gm.state.figures["1"].at
    assert await get_token_point(red, "2") == make_point(10)
    await expect(dice).to_have_text(["12", "9"])
    await expect(labels).to_have_text(["\N{MINUS SIGN}3"])

    await advance_clock_until(red, "Ripper fights r")
    await expect(dice).to_have_text(["14", "9"])
    await expect(labels).to_have_count(1)

    await advance_clock_until(red, "Initiative")
    await expect(red.banner).to_have_text("Your turn")
    await red.expect_figure_positions(match.gm.state)


async def test_creature_phase_that_resumes_after_choice_is_creatures_turn(open_paused_page):
    board = parse_board("G 1 . . . . . 2 . . r", **{"1": ANIMAL, "2": ANIMAL})
    board.update_state(mission=Mission(1, ())).end_phase(9, 12)
    match, red = await open_paused_page(board, reduced_motion="no-preference")
    await match.red.send(FollowUp("G", "push"), CREATURE_PHASE_DICE[2:])
    await expect(get_ticker(red)).to_contain_text("is pushed back")
    await expect(red.banner).to_have_text("The creatures' turn")


async def test_tap_during_playback_picks_drawn_figure_and_skips_to_end(open_paused_page):
    match, red = await start_creature_phase(open_paused_page, reduced_motion="no-preference")
    await expect(red.get_token("G")).to_have_attribute("data-ring", "selected")
    await red.click_point(make_point(10))
    await expect(red.preview).to_contain_text("Ripper")
    await red.expect_figure_positions(match.gm.state)


async def test_next_turns_orders_await_end_of_playback(open_paused_page):
    match, red = await start_creature_phase(open_paused_page, reduced_motion="no-preference")
    orders = red.page.locator(".action-list").or_(red.get_button("End activation"))
    await expect(red.get_token("G")).to_have_attribute("data-ring", "selected")
    await expect(orders).to_have_count(0)
    await red.press_button("Skip to your turn")
    await expect(orders).to_have_count(2)
    await red.expect_figure_positions(match.gm.state)


async def test_second_tap_of_double_tap_does_not_skip_playback(open_paused_page):
    match, red = await open_creature_board(open_paused_page, reduced_motion="no-preference")
    await red.double_tap(red.table, lambda: pass_to_creatures(match, red))
    await advance_clock_until(red, "1 fights G")


async def test_reduced_motion_shows_current_table_and_steps_through_ticker(open_paused_page):
    match, red = await start_creature_phase(open_paused_page)
    await red.expect_figure_positions(match.gm.state)
    await advance_clock_until(red, "1 fights G")
    await advance_clock_until(red, "Ripper fights r")


async def test_last_step_plays_shot_then_salvage_then_result(open_paused_page):
    board = parse_board("G . r $", include_reserves=False)
    match, red = await open_paused_page(board, reduced_motion="no-preference")
    await match.red.send(Shoot("G", "r"), [20, 2, 15, 10])
    dice = get_ticker(red).locator(".die")
    await expect(dice).to_have_text(["20", "2"])
    await advance_clock_until(red, "Red finds a token")
    await expect(dice).to_have_text(["15"])
    await advance_clock_until(red, "Red wins.")


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_finished_match_explains_win_by_crew_that_left(server, exit_stack, open_page, screen):
    board = parse_board("G . r $", include_reserves=False, G={"carrying": "data"})
    match = await import_match_from_state(server, exit_stack, board.state)
    await match.red.take_name("<b>Ann</b>")
    await match.red.send(Move("G", (0, 500)), [14])

    blue = await open_page(match.links.players[1], screen)
    reason = "Red has left the table. Red secured more loot than Blue."
    result = blue.page.get_by_role("region", name="Result")
    await expect(result.get_by_role("heading")).to_have_text("Red (<b>Ann</b>) wins.")
    await expect(result).to_contain_text(reason)
    await audit_accessibility(blue)
    await expect(await blue.open_log()).to_contain_text(
        f"{reason} Loot: Red (<b>Ann</b>) 1, Blue 0."
    )
