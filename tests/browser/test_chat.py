"""Browser tests of the players' chat and the spectators' gallery."""

import pytest
from playwright.async_api import expect

from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=alert(1)>"


async def test_chat_is_delivered_and_persists_after_reload(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    blue = await open_page(match.links.players[1], PHONE)
    await expect(blue.table).to_be_visible()
    await red.open_panel("Chat")
    await red.send_chat("Good luck")
    await expect(blue.page.get_by_role("tab", name="Chat")).to_contain_text("1 unread")
    await blue.page.reload()
    await blue.open_panel("Chat")
    await expect(blue.page.get_by_role("log", name="Chat")).to_contain_text("Good luck")


async def test_gallery_is_hidden_from_players_and_gm_can_close_it(match_factory, open_page):
    match = await match_factory()
    red, gm = await open_page(match.links.players[0]), await open_page(match.links.gm)
    spectator = await open_page(match.links.spectator, PHONE)
    await spectator.open_panel("Gallery")
    await spectator.send_chat("Mind the sniper")
    await gm.open_panel("Gallery")
    await expect(gm.page.get_by_role("log", name="Gallery")).to_contain_text("Mind the sniper")

    await gm.page.get_by_label("Spectators may chat").click()
    await expect(spectator.page.get_by_label("Message")).to_be_hidden()
    await expect(await red.open_log()).to_contain_text("turns spectators' chat off")
    await expect(red.page.get_by_role("tab", name="Gallery")).to_be_hidden()
    await expect(red.page.locator("body")).not_to_contain_text("Mind the sniper")
    await red.open_panel("Chat")
    await expect(red.page.get_by_role("log", name="Chat")).to_have_text("Nobody has spoken yet.")


async def test_export_has_chat_only_if_asked_and_import_shows_verdict(
    dedicated_server, match_factory, open_page
):
    match = await match_factory()
    await match.spectator.say("Mind the sniper")
    await match.blue.say("Good luck")
    red = await open_page(match.links.players[0], PHONE)
    await red.open_panel("Match")
    records = []
    for include_chat in (False, True):
        await red.page.get_by_label("Include chat in the export").set_checked(include_chat)
        async with red.page.expect_download() as download_info:
            await red.press_button("Export")
        records.append((await (await download_info.value).path()).read_bytes())
        assert (b"Good luck" in records[-1], b"sniper" in records[-1]) == (include_chat, False)

    host = await open_page(dedicated_server.host_link, PHONE)
    await host.press_button("Import a record")
    await host.dialog.get_by_label("Record file").set_input_files(
        {"name": "match.jsonl", "mimeType": "application/jsonl", "buffer": records[0]}
    )
    await host.dialog.get_by_role("button", name="Import", exact=True).click()
    await expect(host.dialog.get_by_role("status", name="Verdict")).to_contain_text("Verified")
    await host.dialog.get_by_role("link", name="Open Spectators' link").click()
    await expect(await host.open_log()).to_contain_text("imported from a record")
    await host.open_panel("Chat")
    await expect(host.page.get_by_role("log", name="Chat")).to_have_text("Nobody has spoken yet.")


async def test_markup_in_names_and_chat_is_escaped(match_factory, open_page):
    match = await match_factory()
    red = await open_page(match.links.players[0])
    spectator = await open_page(match.links.spectator, PHONE)
    await red.page.get_by_label("Your name").fill(MARKUP)
    await red.open_panel("Chat")
    await red.send_chat(f"</p>{MARKUP}{'w' * 300}")
    await expect(spectator.seat_list).to_contain_text(MARKUP)
    await expect(await spectator.open_log()).to_contain_text(MARKUP)
    await spectator.open_panel("Chat")
    await expect(spectator.page.get_by_role("log", name="Chat")).to_contain_text(f"</p>{MARKUP}")
    await expect(spectator.page.locator("img[src=x]")).to_have_count(0)
    assert await spectator.page.evaluate("document.documentElement.scrollWidth") == 390
