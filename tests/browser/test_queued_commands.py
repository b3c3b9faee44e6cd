"""Browser tests that a command which waits for a connection is the one that the page shows."""

import pytest
from playwright.async_api import expect

from tests.support.browser.disputes import submit_reason
from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.figure_setup import start_typed_dice_match
from tests.support.browser.match_setup import get_point_ahead
from tests.support.browser.page_object import DESKTOP, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_editing_preview_cancels_its_queued_command(match_factory, open_page):
    network, match = FaultyNetwork(), await match_factory(mode="open")
    await match.complete_setup()
    red = await open_page(match.links.players[0], PHONE, network.install_route)
    await expect(red.page.get_by_role("group", name="Actions")).to_be_visible()
    await red.click_element(red.get_figure_row(match.gm.state.figures["b1"]))
    await expect(red.get_button("Roll")).to_be_enabled()
    await network.disconnect_page(red)
    await red.press_button("Roll")
    await red.click_element(red.get_figure_row(new_target := match.gm.state.figures["b2"]))
    await expect(red.page.get_by_text("You changed the order")).to_be_visible()
    await expect(red.preview.get_by_role("heading").first).to_have_text("Shoot")
    await expect(red.preview).not_to_contain_text("to hit")
    await network.reconnect_page(red)
    await red.press_button("Roll")
    await expect(red.preview).to_be_hidden()
    [request] = network.list_sent_requests("Act")
    assert request["command"]["target"] == new_target.id


async def test_preview_is_independent_of_another_queued_command(match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0], DESKTOP, network.install_route)
    await red.select_figure(leader := match.gm.state.figures["r1"])
    await network.disconnect_page(red)
    await red.page.get_by_label("Force combat").click()
    await red.click_point(get_point_ahead(leader, 2))
    await expect(red.get_button("Move")).to_be_disabled()
    await red.press_button("Back")
    await network.reconnect_page(red)
    await expect(red.page.get_by_text("Played: Standing order")).to_be_visible()


async def test_fields_of_queued_ruling_are_disabled(match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    gm = await open_page(match.links.gm, DESKTOP, network.install_route)
    await gm.open_panel("GM")
    await gm.page.get_by_label("Figure", exact=True).select_option(index=1)
    await gm.press_button("Apply damage")
    await gm.dialog.get_by_label("which everyone will see").fill("a fall")
    await network.disconnect_page(gm)
    await gm.press_button("Apply")
    await expect(gm.dialog.get_by_label("Damage")).to_be_disabled()
    await expect(gm.get_button("Cancel", gm.dialog)).to_be_enabled()


async def test_form_that_is_cancelled_offline_sends_nothing(match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    gm = await open_page(match.links.gm, DESKTOP, network.install_route)
    await gm.open_panel("GM")
    await gm.press_button("Give to bot", gm.page.get_by_role("group", name="red seat"))
    await gm.dialog.get_by_label("which everyone will see").fill("a long tunnel")
    await network.disconnect_page(gm)
    await gm.press_button("Give")
    await expect(gm.dialog.get_by_role("alert")).to_contain_text("nothing was sent")
    await gm.press_button("Cancel", gm.dialog)
    await network.reconnect_page(gm)
    assert network.list_sent_requests("SeatBot") == []


@pytest.mark.parametrize(
    ("is_stale", "expected_outcome"),
    [(False, "“Give” took effect."), (True, "“Give” was refused.")],
)
async def test_form_that_is_cancelled_after_sending_reports_its_outcome(
    match_factory, open_page, is_stale, expected_outcome
):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    gm = await open_page(match.links.gm, DESKTOP, network.install_route)
    await gm.open_panel("GM")
    await gm.press_button("Give to bot", gm.page.get_by_role("group", name="red seat"))
    network.dropped_types = {"SeatBot"}
    await submit_reason(gm, "a long tunnel", "Give")
    await network.wait_for_drop("SeatBot")
    await network.disconnect_page(gm)
    await gm.press_button("Cancel", gm.dialog)
    await expect(gm.page.get_by_role("alert")).to_contain_text("may still take effect")
    network.refusal_codes["SeatBot"] = ["stale"] * is_stale
    await network.reconnect_page(gm)
    await expect(gm.page.get_by_role("alert")).to_contain_text(expected_outcome)


async def test_fork_is_refused_offline(match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    gm = await open_page(match.links.gm, DESKTOP, network.install_route)
    await expect(await gm.open_log()).to_contain_text("Initiative")
    await gm.press_button("Previous step")
    await gm.press_button("Fork from here")
    await network.disconnect_page(gm)
    await gm.press_button("Fork")
    await expect(gm.dialog.get_by_role("alert")).to_contain_text("nothing was sent")
    await network.reconnect_page(gm)
    assert network.list_sent_requests("Fork") == []


async def test_new_match_and_upload_are_refused_offline(server, open_page):
    network = FaultyNetwork()
    host = await open_page(server.host_link, DESKTOP, network.install_route)
    await host.page.get_by_role("button", name="Set up a match").click()
    await expect(host.get_button("Create the match")).to_be_visible()
    await network.disconnect_page(host)
    await host.press_button("Create the match")
    await expect(host.dialog.get_by_role("alert")).to_contain_text("nothing was sent")
    await host.press_button("Close")

    await host.press_button("Check a record")
    file = {"name": "match.jsonl", "mimeType": "text/plain", "buffer": b"{}"}
    await host.dialog.get_by_label("Record file").set_input_files(file)
    await host.press_button("Check", host.dialog)
    await expect(host.dialog).to_contain_text("nothing was sent")
    await network.reconnect_page(host)
    assert network.list_sent_requests("CreateMatch") == network.list_sent_requests("Upload") == []


async def test_tab_with_queued_command_asks_before_closing_and_names_it(match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0], DESKTOP, network.install_route)
    await red.select_figure(match.gm.state.figures["r1"])
    await network.disconnect_page(red)
    await red.page.get_by_label("Force combat").click()
    await red.page.reload()
    await expect(red.page.get_by_role("status")).to_contain_text("Not sent yet: Standing order")

    await red.page.get_by_role("heading").click()
    async with red.page.expect_event("dialog") as dialog_info:
        await red.page.close(run_before_unload=True)
    assert (await dialog_info.value).type == "beforeunload"


async def test_leaving_match_reports_queued_command(server, match_factory, open_page):
    network, match = FaultyNetwork(), await start_typed_dice_match(match_factory)
    red = await open_page(server.host_link, PHONE, network.install_route)
    await red.page.goto(match.links.players[0])
    await expect(red.get_button("End activation")).to_be_enabled()
    await network.disconnect_page(red)
    await red.press_button("End activation")
    await red.page.go_back()
    await expect(red.page.locator(".toast")).to_contain_text("“End activation” has not been sent")
