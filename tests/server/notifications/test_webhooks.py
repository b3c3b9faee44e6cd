"""Webhook notifications: triggers, configuration, escaping and delivery retries."""

import asyncio
import json
import logging
import re
import subprocess
import sys
from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from skirmish_client import create_match, host, join
from skirmish_protocol.wire import messages, requests
from skirmish_rules.commands import Adjust, Deploy, EndMatch, Ready
from skirmish_server.app import open_server
from skirmish_server.live.turn_notifier import find_turn_notifier
from skirmish_server.notifications import delivery_queue, webhook_client
from skirmish_server.notifications.templates import escape_markdown, get_awaited_roles
from skirmish_server.store.contract import Receipt, StoreError
from tests.support.match_clients import (
    TEST_LIMITS,
    create_connected_match,
    get_refusal_code,
    play_until_turn_ends,
    wait_until,
)
from tests.support.server_process import run_cli
from tests.support.store_fixtures import inject_single_failure, make_step_write, open_store
from tests.support.webhook_receiver import (
    CLOSE_CONNECTION,
    NO_RESPONSE,
    WEBHOOK_SECRET,
    run_webhook_receiver,
)

GRACE_SECONDS = TEST_LIMITS.webhook_grace_seconds


@pytest.fixture
async def receiver():
    async with run_webhook_receiver() as running_receiver:
        yield running_receiver


@pytest.fixture
async def host_client(server):
    async with host(server.host_link) as client:
        yield client


@pytest.fixture
async def store(db, receiver):
    """A store whose match "m" has `receiver` as its webhook."""
    opened_store = await open_store(db)
    await opened_store.commit_write(make_step_write(1, 3, 0))
    await opened_store.set_webhook("m", receiver.url)
    yield opened_store
    await opened_store.close()


def make_notification(match_id, url, text):
    return delivery_queue.Notification(match_id, url, text, text, Receipt(1, 0, 3))


@pytest.fixture
async def message_sender(store, receiver):
    """A function that delivers `texts` for one match and returns the last error, or None."""

    async def send_messages(*texts, **limits):
        queue = delivery_queue.DeliveryQueue(store, replace(TEST_LIMITS, **limits))
        for text in texts:
            queue.enqueue_notification(make_notification("m", receiver.url, text))
        await queue._deliveries["m"][1]
        return queue.last_errors.get("m")

    return send_messages


async def collect_remaining_messages(gm, receiver):
    """End the match, and return the unread messages that precede the match-over message."""
    await asyncio.sleep(3 * GRACE_SECONDS)
    await gm.send(EndMatch("time", "red"))
    texts = [await receiver.receive_text()]
    while not texts[-1].startswith("The match is over"):
        texts.append(await receiver.receive_text())
    assert re.search(r"\. Red.* wins\. The GM has ended the match\. ", texts.pop())
    return texts


async def test_disconnected_player_is_notified_once_per_turn(server, exit_stack, receiver):
    links = await create_match(server.host_link, webhook=receiver.url)
    gm, red = [
        await exit_stack.enter_async_context(join(link)) for link in (links.gm, links.players[0])
    ]
    match_title = " v ".join(crew.name for crew in gm.state.crews.values())
    await play_until_turn_ends(red)
    assert (
        await receiver.receive_text()
        == f"Blue, it is time to get your crew ready in {match_title}."
    )
    for _ in range(3):
        async with join(links.players[1]) as blue:
            await blue.take_name("Sam")
            await play_until_turn_ends(blue)
        await red.wait_for(blue.position)
        await play_until_turn_ends(red)
        turn = red.state.turn
        assert (
            await receiver.receive_text()
            == f"Blue (Sam), it is your turn in {match_title}, round {turn.round}."
        )
        await red.say("hurry up")
        await gm.pause("tea")
        await gm.resume()
    assert await collect_remaining_messages(gm, receiver) == []


async def test_connected_player_is_notified_only_after_leaving_without_playing(
    server, exit_stack, receiver
):
    links = await create_match(server.host_link, webhook=receiver.url)
    gm, red = [
        await exit_stack.enter_async_context(join(link)) for link in (links.gm, links.players[0])
    ]
    async with join(links.players[1]) as blue:
        await play_until_turn_ends(red)
        await play_until_turn_ends(blue)
        await red.wait_for(blue.position)
        await play_until_turn_ends(red)
        await asyncio.sleep(3 * GRACE_SECONDS)
        assert receiver.request_paths == []
    assert (await receiver.receive_text()).startswith("Blue, it is your turn")
    assert await collect_remaining_messages(gm, receiver) == []


async def wait_for_deliveries(server):
    await wait_until(lambda: not server.context.delivery_queue._deliveries)


@pytest.mark.parametrize("is_notified_before_restart", [False, True])
async def test_turn_is_notified_exactly_once_across_restart(
    db, receiver, is_notified_before_restart
):
    limits = replace(TEST_LIMITS, webhook_grace_seconds=0 if is_notified_before_restart else 600)
    async with open_server(db, limits=limits) as server:
        links = await create_match(server.host_link, webhook=receiver.url)
        async with join(links.players[0]) as red:
            await play_until_turn_ends(red)
            if is_notified_before_restart:
                await wait_until(lambda: receiver.request_paths)
                await wait_for_deliveries(server)
            await red.say("hurry up")
    for _ in range(2):
        async with open_server(db, port=server.port, limits=TEST_LIMITS) as server:
            async with join(links.players[1]):
                pass
            notifier = find_turn_notifier(server.registry.loaded_matches[links.match])
            await wait_until(lambda notifier=notifier: not notifier.has_pending_roles)
            await wait_for_deliveries(server)
        assert len(receiver.request_paths) == 1
    assert (await receiver.receive_text()).startswith("Blue, it is time to get your crew ready")


async def test_player_who_has_started_turn_is_not_notified_after_reload(
    server, exit_stack, host_client, receiver
):
    match = await create_connected_match(exit_stack, server.host_link)
    await play_until_turn_ends(match.red)
    await match.blue.send(Deploy())
    await host_client.set_webhook(match.links.match, receiver.url)
    assert get_awaited_roles(match.blue.state, match.blue.room) == {"blue"}
    loaded_match = server.registry.loaded_matches[match.links.match]
    assert not find_turn_notifier(loaded_match).has_pending_roles


async def test_rewound_turn_is_notified_again(server, exit_stack, receiver):
    links = await create_match(server.host_link, webhook=receiver.url)
    gm, red = [
        await exit_stack.enter_async_context(join(link)) for link in (links.gm, links.players[0])
    ]
    await play_until_turn_ends(red)
    first_text, turn_seq = await receiver.receive_text(), red.position.seq
    async with join(links.players[1]) as blue:
        await play_until_turn_ends(blue)
        await gm.wait_for(blue.position)
        await gm.send(EndMatch("time"))
    assert (await receiver.receive_text()).startswith("The match is over")
    await gm.rewind(to=turn_seq, reason="again")
    assert await receiver.receive_text() == first_text


async def test_bots_play_without_turn_notifications(server, receiver):
    links = await create_match(
        server.host_link, mode="open", bots=["red", "blue"], round_limit=1, webhook=receiver.url
    )
    async with join(links.spectator):
        assert (await receiver.receive_text()).startswith("The match is over")


async def test_awaited_roles_follow_takeback_and_pause(open_play_match):
    red = open_play_match.red
    assert get_awaited_roles(red.state, red.room) == set()
    await red.ask_takeback((await red.steps())[-2].position.seq, "oops")
    assert get_awaited_roles(red.state, red.room) == {"blue"}
    await open_play_match.gm.pause("tea")
    assert get_awaited_roles(open_play_match.gm.state, open_play_match.gm.room) == set()


@pytest.mark.parametrize("ruling", [Adjust("a scratch", "r1", health=9), EndMatch("time")])
async def test_absent_gm_is_notified_of_takeback_that_cuts_ruling(
    server, host_client, receiver, ruling
):
    links = await create_match(server.host_link, mode="open", bots=["blue"])
    async with join(links.players[0]) as red:
        await red.send(Ready())
        await red.wait_until(lambda: red.state.turn.phase == "open")
        start_seq = red.position.seq
        async with join(links.gm) as gm:
            await red.wait_for(await gm.send(ruling))
        await host_client.set_webhook(links.match, receiver.url)
        await red.ask_takeback(start_seq, "please")
        assert (await receiver.receive_text()).startswith("GM, a takeback needs your answer in ")


async def test_webhook_is_set_replaced_and_removed_during_play(
    server, open_play_match, host_client, receiver
):
    match_id, gm = open_play_match.links.match, open_play_match.gm
    original_on_change, end_seq = (
        server.registry.loaded_matches[match_id].on_change,
        gm.position.seq,
    )
    await host_client.set_webhook(match_id, receiver.url + "/old")
    assert (await host_client.set_webhook(match_id, f" <{receiver.url}>\n")).service == "127.0.0.1"
    assert await collect_remaining_messages(gm, receiver) == []
    assert (await host_client.set_webhook(match_id, None)).service is None
    assert server.registry.loaded_matches[match_id].on_change == original_on_change
    await gm.rewind(to=end_seq, reason="again")
    await gm.send(EndMatch("time"))
    assert await get_refusal_code(host_client.test_webhook(match_id)) == "no_webhook"
    assert receiver.request_paths == [f"/hooks/{WEBHOOK_SECRET}"]


async def test_webhook_is_host_only_and_url_is_never_exposed(
    server, exit_stack, host_client, receiver, caplog
):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.INFO, "websockets")
    match = await create_connected_match(
        exit_stack, server.host_link, mode="open", webhook=receiver.url
    )
    match_id = match.links.match
    for client in match.clients:
        for request_type in (requests.SetWebhook, requests.GetWebhook, requests.TestWebhook):
            assert (
                await get_refusal_code(
                    client._connection.send_request(request_type("id", match_id), messages.Webhook)
                )
                == "forbidden"
            )
    fork_links = await match.gm.fork(match.gm.position.seq)
    assert (await host_client.webhook(fork_links.match)).service is None
    receiver.responses = ["404 Not Found"]
    await match.gm.send(EndMatch("time"))
    body = json.dumps(await receiver.request_bodies.get())
    await asyncio.gather(*(task for _, task in server.context.delivery_queue._deliveries.values()))
    webhook_status = await host_client.webhook(match_id)
    assert "404" in webhook_status.failure
    assert "was dropped" in caplog.text
    assert WEBHOOK_SECRET not in str(
        [webhook_status, await host_client.matches(), await match.gm.export(), caplog.text]
    )
    for link in (*match.links.players, match.links.gm, match.links.spectator):
        assert link.rpartition(".")[2] not in body


@pytest.mark.parametrize(
    "url_template", ["ftp{}", "{}", "http{} x", "http{}\r\nHost: x", "http://[", ""]
)
async def test_invalid_webhook_url_creates_no_match(server, host_client, receiver, url_template):
    url = url_template.format(receiver.url.removeprefix("http"))
    assert await get_refusal_code(create_match(server.host_link, webhook=url)) == "bad_webhook"
    assert await host_client.matches() == []


async def test_plain_http_is_allowed_only_for_loopback(receiver, monkeypatch):
    monkeypatch.setattr(webhook_client, "LOOPBACK_HOSTS", ())
    with pytest.raises(webhook_client.RefusalError):
        webhook_client.parse_webhook_url(receiver.url)
    assert (
        webhook_client.parse_webhook_url(https_url := receiver.url.replace("http", "https"))
        == https_url
    )


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("@everyone <!channel> <@U12>", "everyone !channel U12"),
        ("[win](https://a.example)", "win (https a. example)"),
        ("a.example\N{IDEOGRAPHIC FULL STOP}org", "a. example org"),
        ("```\n# *big* ||x|| _y_", "big x y"),
        ("&lt;!here&gt;\N{RIGHT-TO-LEFT OVERRIDE}", "&lt !here&gt"),
        ("Zoë O'Neil-Smith & Dr. 李 🎲", "Zoë O'Neil-Smith & Dr. 李 🎲"),
    ],
)
def test_escape_markdown_keeps_words_and_strips_markup(text, expected_text):
    assert escape_markdown(text) == expected_text


@settings(derandomize=True)
@given(st.text(st.characters() | st.sampled_from("@<>.:/a *`\n")))
def test_escape_markdown_leaves_no_special_characters(text):
    assert not re.search(r"[@<>#:/\\*_~`|\[\];\n\r]|\.\S", escape_markdown(text))


async def test_names_are_escaped_in_discord_and_slack_fields(server, exit_stack, receiver):
    match = await create_connected_match(
        exit_stack, server.host_link, mode="open", webhook=receiver.url
    )
    await match.red.take_name("@everyone <!here>")
    await match.gm.send(EndMatch("time", "red"))
    body = await receiver.request_bodies.get()
    assert body["content"] == body["text"]
    assert body["text"].endswith(
        "Red (everyone !here) wins. The GM has ended the match. "
        "It was not played: Red and Blue did not get ready. The GM awards it to Red. "
        "Figures not out: Red (everyone !here) 10, Blue 10."
    )
    assert (body["allowed_mentions"], body["mrkdwn"]) == ({"parse": []}, False)


@pytest.mark.parametrize(
    ("responses", "attempt_count", "expected_error"),
    [
        (["429 Slow\r\nRetry-After: 0.01", CLOSE_CONNECTION, "503 Busy"], 4, None),
        (["500 Broken"] * 9, 4, "answered 500"),
        (["429 Slow\r\nRetry-After: 9999"], 1, "answered 429"),
        (["404 Gone"], 1, "answered 404"),
        (["307 Moved\r\nLocation: /elsewhere"], 1, "answered 307"),
    ],
)
async def test_only_transient_failures_are_retried(
    receiver, message_sender, responses, attempt_count, expected_error
):
    receiver.responses = list(responses)
    error_message = await message_sender("hello")
    assert expected_error in error_message if expected_error else error_message is None
    assert receiver.request_paths == [f"/hooks/{WEBHOOK_SECRET}"] * attempt_count


@pytest.mark.parametrize(
    ("path", "expected_path"),
    [
        ("/api/webhooks/12/a-b_c", "/api/webhooks/12/a-b_c?wait=true"),
        ("/api/v10/webhooks/12/a?thread_id=7", "/api/v10/webhooks/12/a?thread_id=7&wait=true"),
        ("/api/webhooks/12/a?wait=false&thread_id=7", "/api/webhooks/12/a?wait=true&thread_id=7"),
        ("/services/T1/B2/a?b=%2F", "/services/T1/B2/a?b=%2F"),
    ],
)
async def test_request_has_discord_query_and_user_agent(receiver, path, expected_path):
    await webhook_client.post_message(urljoin(receiver.url, path), "hello", timeout_seconds=30)
    assert receiver.request_paths == [expected_path]
    assert re.fullmatch(r"DiscordBot \(\w+:\S+, \d\S+\)", receiver.user_agents[0])


async def test_not_found_response_discards_backlog(receiver, message_sender):
    receiver.responses = ["404 Not Found"]
    assert "was removed" in await message_sender("first", "second")
    assert len(receiver.request_paths) == 1


@pytest.mark.parametrize("is_test_message", [False, True])
async def test_not_found_response_stops_posts_until_webhook_is_set_again(
    server, open_play_match, host_client, receiver, is_test_message
):
    match_id, gm = open_play_match.links.match, open_play_match.gm
    start_seq = gm.position.seq

    async def trigger_notification():
        await gm.send(EndMatch("time"))
        await wait_for_deliveries(server)
        await gm.rewind(to=start_seq, reason="again")

    await host_client.set_webhook(match_id, receiver.url)
    receiver.responses = ["404 Not Found"]
    if is_test_message:
        assert await get_refusal_code(host_client.test_webhook(match_id)) == "undelivered"
    else:
        await trigger_notification()
    await trigger_notification()
    assert len(receiver.request_paths) == 1
    assert (await host_client.webhook(match_id)).service is None
    await host_client.set_webhook(match_id, receiver.url)
    await trigger_notification()
    assert len(receiver.request_paths) == 2


async def test_not_found_response_keeps_replacement_webhook(store, receiver):
    queue = delivery_queue.DeliveryQueue(store, TEST_LIMITS)
    receiver.responses = ["404 Not Found"]
    with pytest.raises(webhook_client.WebhookNotFoundError):
        await queue.send_message("m", f"{receiver.url}/old", "hello")
    assert await store.find_webhook("m") == receiver.url


async def test_notification_is_sent_while_store_is_unavailable(
    store, receiver, message_sender, monkeypatch
):
    for method_name in ("find_webhook", "add_receipt"):
        inject_single_failure(monkeypatch, store, method_name, StoreError)
    assert await message_sender("hello") is None
    assert await receiver.receive_text() == "hello"


async def test_retry_backoff_is_capped_and_honours_retry_after(
    receiver, message_sender, monkeypatch
):
    delays, original_sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: original_sleep(0, delays.append(seconds)))
    receiver.responses = ["429 Slow\r\nRetry-After: 17", *["503 Busy"] * 3]
    assert await message_sender("hello", webhook_retry_seconds=2, webhook_attempts=5) is None
    assert [delay for delay in delays if delay >= 1] == [17, 10, 50, 120]


async def test_unresponsive_service_times_out(receiver, message_sender):
    receiver.responses = [NO_RESPONSE] * 4
    assert "in time" in await message_sender("hello", webhook_seconds=0.1)


async def test_backlog_keeps_newest_messages_in_order(receiver, message_sender):
    await message_sender(*"abcdefgh")
    assert [await receiver.receive_text() for _ in receiver.request_paths] == list("defgh")


async def test_messages_beyond_match_limit_are_dropped_immediately(store, receiver):
    queue = delivery_queue.DeliveryQueue(store, replace(TEST_LIMITS, webhook_matches=2))
    for match_id in "abc":
        queue.enqueue_notification(make_notification(match_id, receiver.url, "hello"))
    assert list(queue.last_errors) == ["c"]
    await queue.close()


async def test_pending_delivery_does_not_block_play(server, exit_stack, receiver):
    match = await create_connected_match(
        exit_stack, server.host_link, mode="open", webhook=receiver.url
    )
    receiver.responses, start_seq = [NO_RESPONSE], match.gm.position.seq
    await match.gm.send(EndMatch("time"))
    await receiver.receive_text()
    await match.gm.rewind(to=start_seq, reason="again")
    await match.complete_setup()
    assert len(receiver.request_paths) == 1
    assert server.context.delivery_queue._deliveries


async def test_cli_sets_tests_and_removes_webhook(server, receiver):
    def run_cli_in_thread(*arguments):
        return asyncio.to_thread(run_cli, *arguments)

    creation_result = await run_cli_in_thread(
        "new", server.host_link, "--webhook", receiver.url, "--json"
    )
    links = json.loads(creation_result.stdout)
    match_arguments = server.host_link, links["spectator"]
    assert "accepted" in (await run_cli_in_thread("webhook", "test", *match_arguments)).stdout
    assert (await receiver.receive_text()).startswith("This is a test.")
    assert "no webhook" in (await run_cli_in_thread("webhook", "remove", *match_arguments)).stdout
    await run_cli_in_thread("webhook", "set", server.host_link, links["match"], receiver.url)
    assert (
        await run_cli_in_thread("webhook", "show", *match_arguments)
    ).stdout == "Messages go to 127.0.0.1.\n"
    receiver.responses = ["403 No"]
    failed_result = await run_cli_in_thread("webhook", "test", *match_arguments)
    assert (failed_result.returncode, "answered 403" in failed_result.stderr) == (1, True)


def test_server_startup_does_not_import_httpx():
    script = "import sys, skirmish_server.app; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
