"""Handlers for the host's webhook requests. No response contains the webhook URL."""

from skirmish_protocol.wire.messages import Links, Webhook
from skirmish_protocol.wire.requests import CreateMatch, GetWebhook, SetWebhook, TestWebhook
from skirmish_rules.refusal import RefusalError
from skirmish_server.handlers import match_creation
from skirmish_server.history.summaries import decode_summary
from skirmish_server.live.context import ServerContext
from skirmish_server.live.loader import require_match_row
from skirmish_server.live.match import create_not_saved_error
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.turn_notifier import configure_webhook
from skirmish_server.notifications import templates
from skirmish_server.notifications.webhook_client import (
    DeliveryError,
    get_hostname,
    parse_webhook_url,
)
from skirmish_server.store.contract import StoreError
from skirmish_server.transport.websocket import WebSocketConnection


async def create_match_with_webhook(
    registry: MatchRegistry,
    context: ServerContext,
    websocket: WebSocketConnection,
    request: CreateMatch,
    raw_url: str,
) -> Links:
    url = parse_webhook_url(raw_url)
    links = await match_creation.create_new_match(context, websocket, request)
    await _save_webhook(registry, context, links.match, url)
    return links


async def handle_webhook_request(
    registry: MatchRegistry,
    context: ServerContext,
    websocket: WebSocketConnection,
    request: SetWebhook | GetWebhook | TestWebhook,
) -> Webhook:
    row = await require_match_row(context.store, request.match)
    if isinstance(request, SetWebhook):
        await _save_webhook(
            registry,
            context,
            row.id,
            None if request.url is None else parse_webhook_url(request.url),
        )
    url = await context.store.find_webhook(row.id)
    if isinstance(request, TestWebhook):
        if url is None:
            raise RefusalError("no_webhook", "This match has no webhook.")
        text = templates.format_test_notification(decode_summary(row).crews)
        try:
            await context.delivery_queue.send_message(row.id, url, text)
        except DeliveryError as error:
            raise RefusalError("undelivered", f"The test did not arrive: {error}") from None
    if url is None:
        return Webhook(request.id, None, await context.store.find_webhook_failure(row.id))
    return Webhook(request.id, get_hostname(url), context.delivery_queue.last_errors.get(row.id))


async def _save_webhook(
    registry: MatchRegistry, context: ServerContext, match_id: str, url: str | None
) -> None:
    try:
        await context.store.set_webhook(match_id, url)
    except StoreError as error:
        raise create_not_saved_error(error) from None
    match = await registry.find_loaded_match(match_id)
    context.delivery_queue.cancel_deliveries(match_id)
    if match is not None:
        configure_webhook(match, url, context.delivery_queue)
