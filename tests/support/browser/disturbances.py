"""Disturbances: each plays one intent while something goes wrong, and checks that it went wrong."""

from dataclasses import replace
from functools import partial

from playwright.async_api import expect

from tests.support.browser.faulty_network import FaultyNetwork
from tests.support.browser.intents import SEAT

_REPLY_TYPES = {"Stepped", "Noted", "Described", "Done", "Heartbeat"}
"""The reply, and every update that would reveal a gap and so make the page reconnect."""


async def double_tap_final_button(player, intent):
    await player.commit_by_double_tap(intent, await player.reach_final_button(intent))


async def send_own_chat(player, intent):
    page_object, text = player.page_object, f"message {len(player.expected_messages)}"
    button = await player.prepare_command(intent)
    await page_object.open_panel("Chat")
    await page_object.page.get_by_label("Message").fill(text)
    player.expected_messages.append((SEAT, text))
    await player.tap_element(page_object.get_button("Send"))
    await expect(page_object.page.locator(".chat-message p").last).to_have_text(text)
    # A desktop has no Orders tab, and an open Chat tab counts no unread messages.
    await page_object.open_panel("Log")
    await page_object.open_panel("Orders")
    await player.commit_by_double_tap(intent, await player.complete_dialogs(intent, button))


async def receive_chat(player, intent):
    button = await player.reach_final_button(intent)
    chat_tab = player.page_object.page.locator("#tab-Chat")
    previous_text = await chat_tab.text_content()
    for client in (player.match.blue, player.match.gm):
        text = f"message {len(player.expected_messages)}"
        player.expected_messages.append((client.role, text))
        await client.say(text)
    await expect(chat_tab).not_to_have_text(previous_text)
    await player.commit_by_double_tap(intent, button)


async def reload_before_commit(player, intent):
    """A preview and its typed dice survive the reload. Without one, the player starts again."""
    button = await player.reach_final_button(intent)
    await player.network.reload_page(player.page_object)
    if not (intent.has_preview or intent.faces):
        await player.open_orders()
        button = await player.reach_final_button(intent)
    await player.commit_by_double_tap(intent, button)


async def drop_messages(message_types, awaited_type, resume_page, player, intent):
    """Drop `message_types` from the commit on, and cut the socket after `awaited_type`."""
    button = await player.reach_final_button(intent)
    player.network.dropped_types = message_types
    player.expect_command(intent)
    await player.tap_element(button)
    await player.network.wait_for_drop(awaited_type)
    await player.network.disconnect_page(player.page_object)
    await expect(player.command_banner).to_contain_text(f"Sent: {intent.label}")
    await resume_page(player.network, player.page_object)
    await player.dismiss_banner(f"Played: {intent.label}")


async def commit_offline(resume_page, player, intent):
    await _queue_command(player, intent)
    player.expect_command(intent)
    await resume_page(player.network, player.page_object)
    await player.dismiss_banner(f"Played: {intent.label}")


async def cancel_queued_command(player, intent):
    await _queue_command(player, intent)
    await player.tap_element(player.page_object.get_button("Cancel", player.command_banner))
    await expect(player.command_banner).to_be_hidden()
    await player.network.reconnect_page(player.page_object)
    await _close_preview(player, intent)


async def pause_while_command_is_queued(player, intent):
    """The server refuses the command, so the page must say that it was not played."""
    # The page would keep typed dice for a retry, so queue the command before it asks for any.
    await _queue_command(player, replace(intent, faces=()))
    await player.match.gm.pause("checking a rule")
    await player.network.reconnect_page(player.page_object)
    await player.dismiss_banner(f"Not played: {intent.label}")
    await player.match.gm.resume()
    await expect(player.page_object.page.get_by_role("region", name="Pause")).to_be_hidden()
    await _close_preview(player, intent)


async def _queue_command(player, intent):
    button = await player.reach_final_button(intent)
    await player.network.disconnect_page(player.page_object)
    await player.tap_element(button)
    await expect(player.command_banner).to_contain_text(f"Not sent yet: {intent.label}")


async def _close_preview(player, intent):
    if intent.has_preview:
        await player.page_object.press_button("Back")


_drop_reply = partial(drop_messages, _REPLY_TYPES, "Done")
_drop_request = partial(drop_messages, {"Act"}, "Act")

DISTURBANCES = {
    "double tap": double_tap_final_button,
    "own chat": send_own_chat,
    "others' chat": receive_chat,
    "reload before the commit": reload_before_commit,
    "dropped reply, reconnect": partial(_drop_reply, FaultyNetwork.reconnect_page),
    "dropped reply, reload": partial(_drop_reply, FaultyNetwork.reload_page),
    "dropped request, reconnect": partial(_drop_request, FaultyNetwork.reconnect_page),
    "offline, reconnect": partial(commit_offline, FaultyNetwork.reconnect_page),
    "offline, reload": partial(commit_offline, FaultyNetwork.reload_page),
    "offline, cancel": cancel_queued_command,
    "offline, refusal": pause_while_command_is_queued,
}
