"""Browser tests of what the rewind form and the takeback banner say about the dice."""

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import EndMatch, Shoot
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import submit_ruling
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


def get_dice_statement(page_object):
    return page_object.page.get_by_role("status", name="Dice", exact=True)


async def open_takeback_form(page_object):
    await expect(await page_object.open_log()).to_contain_text("shoots at")
    await page_object.press_button("Previous step")
    await page_object.press_button("Ask to go back here")


async def test_requester_and_approver_see_that_earlier_key_rolls_anew(match_factory, open_page):
    match = await match_factory(mode="open")
    await match.complete_setup()
    shot_seq = (await match.red.send(Shoot("r4", "b4"))).seq
    await match.sync_clients()
    await match.gm.send(EndMatch("time"))
    await match.gm.rewind(shot_seq, "resumed")
    red = await open_page(match.links.players[0])
    blue = await open_page(match.links.players[1], PHONE)
    await open_takeback_form(red)
    await expect(get_dice_statement(red)).to_contain_text("earlier dice key")
    fresh_dice_checkbox = red.dialog.get_by_role("checkbox", name="Fresh dice")
    await fresh_dice_checkbox.check()
    await expect(get_dice_statement(red)).to_contain_text("nobody has seen")
    await fresh_dice_checkbox.uncheck()
    await expect(get_dice_statement(red)).to_contain_text("earlier dice key")
    await submit_ruling(red, "a slip", "Ask")

    await expect(get_dice_statement(blue)).to_contain_text("earlier dice key")
    await expect(blue.page.get_by_role("region", name="Takeback")).not_to_contain_text("same dice")
    await audit_accessibility(blue)
    await blue.press_button("Agree")
    await expect(await blue.open_log()).to_contain_text("go back, with new dice: a slip")


async def test_typed_dice_offer_no_choice(match_factory, open_page):
    match = await match_factory(mode="open", typed_dice=True)
    await match.complete_setup()
    await match.red.send(Shoot("r4", "b4"), [2, 19])
    red = await open_page(match.links.players[0])
    await open_takeback_form(red)
    await expect(get_dice_statement(red)).to_contain_text("typed again")
    await expect(red.dialog.get_by_role("checkbox", name="Fresh dice")).to_have_count(0)
