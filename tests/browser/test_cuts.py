"""Browser tests of cut previews, the GM's consent to a takeback, and links to cut steps."""

import re

import pytest
from msgspec import msgpack
from playwright.async_api import expect
from websockets.asyncio.client import connect

from skirmish_protocol.links import Link
from skirmish_rules.commands import Adjust, Move, Shoot, Situation
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import expand_last_shot, submit_reason, submit_ruling
from tests.support.browser.match_setup import (
    get_active_player,
    list_legal_commands,
    play_legal_move,
)
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

MISS_FACES = [2, 19]


def get_cut_preview(page_object):
    return page_object.page.get_by_role("region", name="What this cuts")


async def test_gm_sees_cut_rulings_and_restore_reopens_dispute(match_factory, open_page):
    match = await match_factory(mode="open", typed_dice=True)
    await match.complete_setup()
    seqs = [
        (await match.red.send(Shoot(shooter_id, "b4"), MISS_FACES)).seq
        for shooter_id in ("r4", "r5")
    ]
    first_number, second_number = [await match.blue.dispute(seq, "cover") for seq in seqs]
    await match.gm.re_resolve(seqs[1], Situation(cover="heavy"), "a wall")
    gm = await open_page(match.links.gm, PHONE)
    await gm.open_panel("GM")
    await gm.press_button("Review and rule")
    await gm.dialog.get_by_role("radio", name="Re-resolve").check()
    preview = get_cut_preview(gm)
    await expect(preview).to_contain_text("2 steps")
    await expect(preview).to_contain_text(f"The GM ruled on dispute {second_number}")
    await expect(preview).to_contain_text(f"Dispute {first_number} (Blue: cover) is settled")
    await match.gm.send(Adjust("a scratch", "r1", health=9))
    await expect(preview).to_contain_text("a scratch")
    await audit_accessibility(gm)
    await submit_ruling(gm, "a crate" + ", and another" * 12, "Re-resolve")
    latest_step = gm.page.get_by_role("status", name="Latest")
    await expect(latest_step).to_contain_text("a miss")
    assert await latest_step.locator("> div").evaluate(
        "(strip) => strip.scrollHeight <= strip.clientHeight"
    )
    log = await gm.open_log()
    await expect(log).to_contain_text(f"The ruling on dispute {second_number} no longer stands")

    await match.gm.wait_until(lambda: match.gm.position.epoch == 2)
    await match.gm.restore((await match.gm.branches())[-1].number, "as it was")
    await expect(log).to_contain_text(f"Dispute {first_number} (Blue: cover) is open again")
    await expect(gm.page.get_by_role("tab", name="GM")).to_contain_text("1 open")


async def test_gm_is_asked_about_takeback_of_ruling_during_pause(match_factory, open_page):
    match = await match_factory(mode="open")
    await match.complete_setup()
    start_seq = match.gm.position.seq
    await match.gm.send(Adjust("a scratch", "r1", health=9))
    red, gm = await open_page(match.links.players[0], PHONE), await open_page(match.links.gm, PHONE)
    log = await red.open_log()
    await expect(log).to_contain_text("a scratch")
    await match.red.ask_takeback(start_seq, "first try")
    await expect(log).to_contain_text("first try. It would cut a ruling")
    await gm.press_button("Decline")
    await expect(red.page.get_by_role("status", name="Latest")).to_contain_text("GM has declined")
    await red.open_panel("History")
    await red.press_button("Previous step")
    await red.press_button("Ask to go back here")
    await expect(red.dialog).to_contain_text("the GM must agree")
    await submit_ruling(red, "please", "Ask")
    await match.gm.pause("tea")
    await match.gm.seat_bot("blue")
    await expect(red.page.get_by_text("Waiting for the GM.")).to_be_in_viewport(ratio=1)
    await expect(get_cut_preview(gm)).to_contain_text("a scratch")
    await audit_accessibility(gm)
    await gm.press_button("Show that moment")
    await expect(get_cut_preview(gm)).to_be_hidden()
    await gm.press_button("Back to the request")
    await gm.press_button("Agree")
    await match.gm.wait_until(lambda: match.gm.position.epoch == 1)


async def test_link_opens_cut_moment_until_it_is_restored(match_factory, open_page):
    match = await match_factory()
    await match.complete_setup()
    start_seq = match.gm.position.seq
    await play_legal_move(match)
    linked_state, linked_seq = match.gm.state, match.gm.position.seq
    viewer = await open_page(f"{match.links.spectator}@{linked_seq}")
    await expect(viewer.page.locator(".timeline-caption")).to_contain_text("moves")
    await viewer.press_button("Link to this moment")
    link = await viewer.dialog.get_by_role("textbox").input_value()
    await viewer.page.keyboard.press("Escape")
    # The protocol of release 0.1.0 defines a link as `BASE#TOKEN@SEQ`, with an opaque token.
    token, seq_text = link.split("#")[1].split("@")
    assert int(seq_text) == linked_seq
    async with connect(Link.from_string(link).websocket_url) as websocket:
        await websocket.send(msgpack.encode({"type": "Hello", "token": token}))
        assert msgpack.decode(await websocket.recv())["role"] == "spectator"
    await match.gm.rewind(start_seq, "again")
    await match.sync_clients()
    player = get_active_player(match)
    await player.send(list_legal_commands(player, Move)[-1])
    await play_legal_move(match)

    recipient = await open_page(link, PHONE)
    banners = [page.page.get_by_role("region", name="Cut moment") for page in (viewer, recipient)]
    for page_object, banner in zip((viewer, recipient), banners, strict=True):
        await expect(banner).to_contain_text("moves")
        await page_object.expect_figure_positions(linked_state)
    await audit_accessibility(recipient)
    await recipient.press_button("See its branch")
    await expect(recipient.dialog).to_contain_text("1 step")
    await recipient.page.keyboard.press("Escape")
    await recipient.open_panel("History")
    await recipient.press_button("Previous step")
    await expect(recipient.page.get_by_role("slider")).to_have_attribute(
        "aria-valuetext", re.compile(f"^Step {start_seq}:")
    )
    await match.gm.restore((await match.gm.branches())[0].number, "it stands")
    await expect(banners[0]).to_be_hidden()
    await expect(viewer.banner).to_have_text("Looking back")


async def test_dispute_typed_during_rewind_applies_only_to_its_step(match_factory, open_page):
    match = await match_factory(mode="open", typed_dice=True)
    await match.complete_setup()
    start_seq = match.gm.position.seq
    await match.red.send(Shoot("r4", "b4"), MISS_FACES)
    blue = await open_page(match.links.players[1])
    log = await expand_last_shot(blue)
    await blue.press_button("Dispute")
    await match.gm.rewind(start_seq, "again")
    await match.sync_clients()
    await match.red.send(Shoot("r5", "b4"), MISS_FACES)
    await expect(log).to_contain_text("again")
    await submit_reason(blue, "cover", "Dispute")
    await expect(blue.dialog.get_by_role("alert")).to_contain_text("has been taken back")
    await match.gm.restore((await match.gm.branches())[0].number, "it stands")
    await expect(log).to_contain_text("it stands")
    await submit_ruling(blue, "cover", "Dispute")
    await expect(log.get_by_text("Disputed", exact=True)).to_be_visible()
