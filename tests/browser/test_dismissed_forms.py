"""Browser tests for forms that are closed after their request was sent, and before its response."""

import pytest
from playwright.async_api import expect

from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.page_object import PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def expect_late_outcome(page_object, network, label):
    """Reconnect, which resends the dropped request, and check the toasts before and after."""
    toast = page_object.page.locator(".toast")
    await expect(toast).to_contain_text(f"“{label}” was already sent")
    await network.socket.close()
    await expect(toast).to_contain_text(f"“{label}” took effect.")


async def test_late_crew_response_does_not_navigate_back(match_factory, open_page):
    network, match = FaultyNetwork(), await match_factory()
    red = await open_page(match.links.players[0], PHONE, network.install_route)
    await red.press_button("Build a crew")
    network.dropped_types = {"BringCrew"}
    await red.press_button("Use this crew")
    await network.wait_for_drop("BringCrew")
    await red.page.go_back()
    await expect_late_outcome(red, network, "Use this crew")
    await red.press_button("Deploy for me")
    await expect(red.get_button("Ready")).to_be_enabled()


async def test_closed_record_import_reports_outcome(dedicated_server, match_factory, open_page):
    network, match = FaultyNetwork(), await match_factory()
    host = await open_page(dedicated_server.host_link, PHONE, network.install_route)
    await host.press_button("Import a record")
    file = {"name": "match.jsonl", "mimeType": "text/plain", "buffer": await match.gm.export()}
    await host.dialog.get_by_label("Record file").set_input_files(file)
    network.dropped_types = {"ImportMatch"}
    await host.press_button("Import", host.dialog)
    await network.wait_for_drop("ImportMatch")
    await host.press_button("Close", host.dialog)
    await expect_late_outcome(host, network, "Import")
    await expect(host.page.get_by_text("No matches yet")).to_have_count(0)
