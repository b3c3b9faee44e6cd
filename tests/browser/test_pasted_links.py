"""Links as messengers deliver them, in the address bar and in the page's link field."""

import pytest
from playwright.async_api import expect

from skirmish_client import create_match
from tests.support.pasted_links import format_pasted_link

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("case_name", ["full stop", "zero-width space", "tracking parameter"])
async def test_link_with_suffix_opens_from_address_bar(server, open_page, case_name):
    links = await create_match(server.host_link)
    page_object = await open_page(format_pasted_link(case_name, links.spectator))
    await expect(page_object.table).to_be_visible()


async def test_link_in_punctuation_opens_from_link_field(server, open_page):
    links = await create_match(server.host_link)
    page_object = await open_page(server.host_link.partition("#")[0])
    pasted_link = format_pasted_link("nested punctuation", links.spectator)
    await page_object.page.get_by_label("Paste a link").fill(pasted_link)
    await page_object.press_button("Open")
    await expect(page_object.table).to_be_visible()


async def test_link_to_another_server_opens_there(server, dedicated_server, open_page):
    links = await create_match(dedicated_server.host_link)
    page_object = await open_page(server.host_link.partition("#")[0])
    link_field = page_object.page.get_by_label("Paste a link")
    await link_field.fill("http://[/#" + links.spectator.partition("#")[2])
    await page_object.press_button("Open")
    await expect(page_object.page.get_by_text("is not valid")).to_be_visible()
    await link_field.fill(links.spectator)
    await page_object.press_button("Open")
    await expect(page_object.table).to_be_visible()
    assert page_object.page.url.startswith(links.spectator.partition("#")[0])
