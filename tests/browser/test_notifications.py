"""Browser test of a match's webhook settings."""

import pytest
from playwright.async_api import expect

from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.page_object import SCREENS
from tests.support.webhook_receiver import WEBHOOK_SECRET, run_webhook_receiver

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("screen", SCREENS)
async def test_host_sets_tests_removes_and_replaces_webhook(dedicated_server, open_page, screen):
    async with run_webhook_receiver() as receiver:
        host = await open_page(dedicated_server.host_link, SCREENS[screen])
        dialog = host.dialog
        await host.click_element(host.page.get_by_role("button", name="Set up a match"))
        await dialog.get_by_label("webhook").fill("my channel")
        await host.press_button("Create the match")
        await expect(dialog.get_by_role("alert")).to_contain_text("not a webhook's address")
        await dialog.get_by_label("webhook").fill(receiver.url)
        await host.press_button("Create the match")
        await expect(dialog).to_contain_text("Your match is ready")
        await host.press_button("Close", dialog)

        await host.press_button("Alerts")
        await expect(dialog).to_contain_text("Messages go to 127.0.0.1.")
        receiver.responses = ["404 Gone"]
        await host.press_button("Send a test")
        await expect(dialog.get_by_role("alert")).to_contain_text("answered 404")
        await expect(dialog).to_contain_text("This match has no webhook.")
        await audit_accessibility(host)
        await host.press_button("Close", dialog)
        await host.press_button("Alerts")
        await expect(dialog).to_contain_text("answered 404, so the webhook was removed.")
        await dialog.get_by_label("Webhook address").fill(receiver.url + "/new")
        await host.press_button("Save")
        await expect(dialog.get_by_label("New webhook address")).to_have_value("")
        await host.press_button("Send a test")
        await expect(dialog.get_by_role("status")).to_contain_text("Sent.")
        await host.press_button("Remove")
        await expect(dialog).to_contain_text("This match has no webhook.")
        assert receiver.request_paths == [
            f"/hooks/{WEBHOOK_SECRET}",
            f"/hooks/{WEBHOOK_SECRET}/new",
        ]
