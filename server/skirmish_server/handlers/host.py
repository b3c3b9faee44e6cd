"""Routes and handlers for the host link, which creates, lists and deletes matches."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from msgspec import convert

from skirmish_protocol.event_log.verification import verify
from skirmish_protocol.wire import requests
from skirmish_protocol.wire.messages import (
    Deleted,
    Links,
    Listing,
    Matches,
    Response,
    Summary,
    Uploaded,
    Verified,
)
from skirmish_server.handlers import catalogue, crews, links, maps, match_creation, webhooks
from skirmish_server.history.summaries import decode_settings, decode_summary
from skirmish_server.live.context import ServerContext
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.live.tokens import derive_link_tokens
from skirmish_server.store.contract import MatchRow
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process

log = logging.getLogger(__name__)

type HostHandler = Callable[[ServerContext, WebSocketConnection, Any], Awaitable[Response]]


def build_host_routes(registry: MatchRegistry) -> dict[type, HostHandler]:
    """Return the handler for each request type, with `registry` bound to those that need it."""
    webhook_handler = partial(webhooks.handle_webhook_request, registry)
    return {
        requests.CreateMatch: partial(_handle_create_match, registry),
        requests.ListMatches: _handle_list_matches,
        requests.DeleteMatch: partial(_handle_delete_match, registry),
        requests.ReplaceHostLink: links.handle_replace_host_link,
        requests.ReplaceMatchLinks: partial(links.handle_replace_match_links, registry),
        requests.Upload: _handle_upload,
        requests.ImportMatch: match_creation.handle_import_match,
        requests.VerifyRecord: _handle_verify_record,
        requests.SetWebhook: webhook_handler,
        requests.GetWebhook: webhook_handler,
        requests.TestWebhook: webhook_handler,
        requests.ReadCrew: crews.handle_read_crew,
        requests.CheckCrew: crews.handle_check_crew,
        requests.CheckHouseRules: catalogue.handle_check_house_rules,
        requests.GetCrewBook: crews.handle_get_crew_book,
        requests.ReadMap: maps.handle_read_map,
        requests.GetStockPlan: maps.handle_get_stock_plan,
        requests.GetLab: catalogue.handle_get_lab,
        requests.GetCatalogue: catalogue.handle_get_catalogue,
    }


async def _handle_create_match(
    registry: MatchRegistry,
    context: ServerContext,
    websocket: WebSocketConnection,
    request: requests.CreateMatch,
) -> Links:
    if request.webhook is not None:
        return await webhooks.create_match_with_webhook(
            registry, context, websocket, request, request.webhook
        )
    return await match_creation.create_new_match(context, websocket, request)


async def _handle_upload(
    context: ServerContext, websocket: WebSocketConnection, request: requests.Upload
) -> Uploaded:
    websocket.append_upload_chunk(request.offset, request.data, context.limits.upload_bytes)
    return Uploaded(request.id)


async def _handle_verify_record(
    context: ServerContext, websocket: WebSocketConnection, request: requests.VerifyRecord
) -> Verified:
    record_bytes = await websocket.take_upload(request.size)
    return Verified(request.id, await run_in_process(verify, record_bytes, request.head))


async def _handle_list_matches(
    context: ServerContext, websocket: WebSocketConnection, request: requests.ListMatches
) -> Matches:
    page_size = context.limits.page_matches
    rows = await context.store.list_matches(request.skip, page_size + 1)
    return Matches(
        request.id, [_build_listing(row) for row in rows[:page_size]], len(rows) > page_size
    )


async def _handle_delete_match(
    registry: MatchRegistry,
    context: ServerContext,
    websocket: WebSocketConnection,
    request: requests.DeleteMatch,
) -> Deleted:
    await context.store.delete_match(request.match)
    log.info("A match was deleted", extra={"match": request.match})
    if match := await registry.find_loaded_match(request.match):
        registry.unload_match(match)
    context.delivery_queue.cancel_deliveries(request.match)
    return Deleted(request.id)


def _build_listing(row: MatchRow) -> Listing:
    summary = convert(decode_summary(row), Summary, from_attributes=True)
    return Listing(row.id, row.created, decode_settings(row), summary, derive_link_tokens(row))
