"""Browser tests that no token stays in the address bar, and of replacing the host link."""

import pytest
from playwright.async_api import expect

from skirmish_client import create_match
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.page_object import DESKTOP, PHONE, PageObject

pytestmark = pytest.mark.asyncio(loop_scope="session")


def remove_signature(link):
    return link.rpartition(".")[0]


async def expect_open_link(viewer, link):
    """Assert that `viewer` is connected with `link`, and has no signature in its history entry."""
    await expect(viewer.page).to_have_url(remove_signature(link))
    assert await viewer.page.evaluate("history.state") is None
    await viewer.open_panel("Match")
    await viewer.press_button("Show my link")
    await expect(viewer.page.get_by_role("textbox", name="Your link")).to_have_value(link)


async def open_tab(viewer, url):
    tab = PageObject(await viewer.page.context.new_page(), DESKTOP)
    await tab.page.goto(url)
    return tab


async def test_each_tab_and_history_entry_keeps_its_role(server, open_page):
    links = await create_match(server.host_link, mode="open")
    red_link, blue_link = links.players
    viewer = await open_page(red_link)
    await expect_open_link(viewer, red_link)
    await expect_open_link(await open_tab(viewer, blue_link), blue_link)
    await viewer.page.reload()
    await expect_open_link(viewer, red_link)

    for link in (links.gm, links.spectator):
        await viewer.page.goto(link)
        await expect_open_link(viewer, link)
    for navigate, link in (
        (viewer.page.go_back, links.gm),
        (viewer.page.go_back, red_link),
        (viewer.page.go_forward, links.gm),
    ):
        await navigate()
        await expect_open_link(viewer, link)

    async with viewer.page.expect_popup() as popup_info:
        await viewer.page.evaluate("void open(location.href)")
    await expect_open_link(PageObject(await popup_info.value, DESKTOP), links.gm)


async def test_address_works_only_in_browser_that_opened_link(server, open_page):
    red_link = (await create_match(server.host_link, mode="open")).players[0]
    red = await open_page(red_link)
    await expect_open_link(red, red_link)
    address = red.page.url
    await red.page.goto(f"{address}.revoked")
    await expect(red.banner).to_contain_text("does not open anything")
    await expect(red.page).to_have_url(address)

    stranger = await open_page(address, PHONE)
    await expect(stranger.banner).to_have_text("This address is not a full link")
    await audit_accessibility(stranger)
    await stranger.page.get_by_label("Paste a link").fill(address)
    await stranger.press_button("Open")
    await expect(stranger.page.get_by_text("That is not a full link")).to_be_visible()

    # A new context with the same `localStorage` is the browser after a restart.
    restarted = await open_page(address, storage_state=await red.page.context.storage_state())
    await expect_open_link(restarted, red_link)
    await restarted.press_button("Forget my link")
    await restarted.press_button("Forget")
    await expect(restarted.banner).to_contain_text("You need a link")
    await restarted.page.goto(address)
    await expect(restarted.banner).to_have_text("This address is not a full link")


async def test_link_survives_reload_when_storage_is_blocked(server, open_page):
    links = await create_match(server.host_link)
    script = "Storage.prototype.setItem = () => { throw new DOMException('', 'SecurityError') }"
    viewer = await open_page(
        links.spectator, prepare_page=lambda page: page.add_init_script(script)
    )
    await expect(viewer.table).to_be_visible()
    await viewer.page.reload()
    await expect(viewer.table).to_be_visible()


async def test_host_replaces_host_link_and_match_links(dedicated_server, open_page):
    old_link = dedicated_server.host_link
    links = await create_match(old_link, mode="open")
    host, intruder = await open_page(old_link, PHONE), await open_page(old_link)
    red = await open_page(links.players[0])
    await expect(intruder.get_button("Links")).to_be_visible()
    await expect(red.banner).to_have_text("Get ready")

    await host.press_button("Replace the host link")
    await host.press_button("Replace", host.dialog)
    new_link = await host.dialog.get_by_role("textbox", name="New host link").input_value()
    assert new_link != old_link
    await expect(intruder.banner).to_contain_text("does not open anything")
    await audit_accessibility(host)
    await host.press_button("Replace every match's links")
    await expect(host.dialog.get_by_role("status")).to_contain_text("Replaced.")
    await expect(red.banner).to_contain_text("does not open anything")

    await host.page.reload()
    await expect(host.page).to_have_url(remove_signature(new_link))
    await host.press_button("Links")
    await red.page.goto(await host.dialog.get_by_role("textbox", name="Red").input_value())
    await expect(red.banner).to_have_text("Get ready")
    await host.press_button("Replace them all")
    await host.press_button("Replace", host.dialog)
    await expect(red.banner).to_contain_text("does not open anything")
