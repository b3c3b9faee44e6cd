"""Handlers that create a match: from settings, by forking another, or by importing a record."""

import hmac
import logging
import secrets
from base64 import b32encode
from itertools import batched

from msgspec import json
from msgspec.structs import replace

from skirmish_protocol.event_log.export import create_record_size_error, iter_chained_records
from skirmish_protocol.event_log.journal import BotSeated, Imported, get_journal_kind
from skirmish_protocol.event_log.records import INITIAL_CHAIN_HASH, StepRecord
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_protocol.event_log.verification import Verdict, verify
from skirmish_protocol.links import HOST
from skirmish_protocol.wire.messages import Links
from skirmish_protocol.wire.requests import (
    CreateMatch,
    Fork,
    ImportMatch,
    Request,
    SeatPlan,
    Settings,
)
from skirmish_rules import presets
from skirmish_rules.conversion import convert_damage_system
from skirmish_rules.crew import SEATS
from skirmish_rules.events import Event, MatchForked
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.handlers.crews import copy_crews_from_match, muster_custom_crews
from skirmish_server.handlers.maps import (
    attach_table_image,
    load_requested_map,
    load_table_image,
    validate_record_images,
)
from skirmish_server.history.replay import load_state_in_range
from skirmish_server.history.snapshots import create_snapshot
from skirmish_server.history.summaries import decode_summary, extend_journal_hash
from skirmish_server.limits import Limits
from skirmish_server.live.capacity import is_importable_size
from skirmish_server.live.context import ServerContext
from skirmish_server.live.export_size import measure_written_lines
from skirmish_server.live.match import Match, create_not_saved_error
from skirmish_server.live.pending_write import (
    LiveState,
    LogTip,
    PendingWrite,
    get_timestamp_ms,
)
from skirmish_server.live.tokens import Keyring, derive_link_tokens
from skirmish_server.live.warm_up import import_geometry_modules, start_warm_up
from skirmish_server.store.bulk_writes import ROW_FIELDS
from skirmish_server.store.contract import (
    CutStepRow,
    DuplicateWriteError,
    JournalRow,
    MatchHead,
    MatchRow,
    StepRow,
    Store,
    StoreError,
)
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process, run_job
from skirmish_server.workers.serialization import Serialized
from skirmish_server.workers.time_slices import iter_in_slices
from skirmish_server.workers.workload import classify_table_choice

log = logging.getLogger(__name__)

EMPTY_HEAD = MatchHead(0, 0, 0, INITIAL_CHAIN_HASH)

type RowPage = tuple[str, Serialized[tuple[object, ...]]]
"""The name of a list in `MatchWrite`, and some of its rows."""


async def create_new_match(
    context: ServerContext, websocket: WebSocketConnection, request: CreateMatch
) -> Links:
    settings, default_crews = request.settings, presets.DEFAULT_CREWS
    match_id = _derive_match_id(context.host_key, request)
    if request.map and (row := await context.store.find_match(match_id)):
        return Links(request.id, row.id, derive_link_tokens(row))
    playable_map = await load_requested_map(context.store, websocket, request)
    table_name = settings.table or presets.DEFAULT_TABLE
    if table_name == presets.RANDOM_TABLE:
        table_name += f"-{secrets.randbelow(10**6)}"
    table = playable_map.scenario if playable_map else table_name
    if settings.mode == "refereed":
        await import_geometry_modules()
    events = await run_job(
        classify_table_choice(table, settings.mode),
        match_id,
        presets.create_stock_match,
        settings.system,
        [
            seat_plan.crew or default_crews[index % len(default_crews)]
            for index, seat_plan in enumerate(settings.seats)
        ],
        table,
        settings.mode,
        settings.typed_dice,
        settings.round_limit,
        settings.house_rules,
    )
    if request.crews_from:
        events = await copy_crews_from_match(context.store, request.crews_from, events)
    if request.crews:
        events = muster_custom_crews(request.crews, events)
    bot_seats = [
        seat for seat, seat_plan in zip(SEATS, settings.seats, strict=False) if seat_plan.bot
    ]
    pending_write = _build_opening_write(match_id, request, events, bot_seats, context.limits)
    attach_table_image(pending_write, playable_map.image if playable_map else b"")
    return await _store_new_match(context.store, context.limits, pending_write, settings)


async def handle_fork(match: Match, websocket: WebSocketConnection, request: Fork) -> Links:
    historical_state = await load_state_in_range(
        match.store, match.id, request.seq, match.live_state.head.seq
    )
    if historical_state.epoch != request.epoch:
        raise RefusalError("stale", "The match has been rewound. Look at the log and try again.")
    if historical_state.state.result is not None:
        raise RefusalError("match_over", "Fork from a position before the end.")
    state = historical_state.state
    if request.system is not None:
        state = convert_damage_system(
            state,
            presets.require_choice(
                "system", presets.get_available_systems(state.options), request.system
            ),
        )
    events: list[Event] = [MatchForked(match.id, historical_state.step.seq, state)]
    bot_seats = list(match.live_state.room.bots)
    pending_write = _build_opening_write(
        _derive_match_id(match.link_key, request), request, events, bot_seats, match.limits
    )
    attach_table_image(pending_write, await load_table_image(match.store, state.table))
    return await _store_new_match(
        match.store, match.limits, pending_write, _infer_settings(pending_write)
    )


async def handle_import_match(
    context: ServerContext, websocket: WebSocketConnection, request: ImportMatch
) -> Links:
    match_id = _derive_match_id(context.host_key, request)
    # A retry on a new connection has no upload, and needs none if the first attempt committed.
    if row := await context.store.find_match(match_id):
        return Links(request.id, row.id, derive_link_tokens(row))
    record = await websocket.take_upload(request.size)
    verdict, pending_write, row_pages = await run_in_process(
        _verify_and_build_import, match_id, request, record, context.limits
    )
    async for field_name, page in iter_in_slices(row_pages):
        getattr(pending_write.write, field_name).extend(page.load_value())
    links = await _store_new_match(
        context.store, context.limits, pending_write, _infer_settings(pending_write)
    )
    return replace(links, verdict=verdict)


def _derive_match_id(key: bytes, request: Request) -> str:
    """Derive the id from `request.id`, so that a retry finds the match that was already created."""
    digest = hmac.digest(key, f"match/{request.id}".encode(), "sha256")
    return b32encode(digest).decode().lower()[:12]


def _build_opening_write(
    match_id: str, request: Request, events: list[Event], bot_seats: list[str], limits: Limits
) -> PendingWrite:
    state = replay_events(events)
    initial_state = LiveState(EMPTY_HEAD, LogTip(), state, Room(), secret="")
    pending_write = PendingWrite(match_id, initial_state, HOST, request.id, limits.snapshot_events)
    pending_write.append_step(None, events, state, has_rolled=False)
    for seat in bot_seats:
        pending_write.append_journal_entry(BotSeated(seat, True))
    return pending_write


def _verify_and_build_import(
    match_id: str, request: Request, record_bytes: bytes, limits: Limits
) -> tuple[Verdict, PendingWrite, list[RowPage]]:
    """Return the write without its rows, which the server cannot unpickle in one short step."""
    verdict = verify(record_bytes)
    if verdict.problem:
        raise RefusalError("broken_record", verdict.problem)
    pending_write = _build_import_write(match_id, request, record_bytes, limits)
    row_pages: list[RowPage] = []
    for field_name in ROW_FIELDS:
        rows = getattr(pending_write.write, field_name)
        pages = batched(rows, limits.page_records, strict=False)
        row_pages += ((field_name, Serialized.from_value(page)) for page in pages)
        rows.clear()
    return verdict, pending_write, row_pages


def _build_import_write(
    match_id: str, request: Request, record_bytes: bytes, limits: Limits
) -> PendingWrite:
    """Build the write that imports `record_bytes`, preserving each record's bytes and hash."""
    images: dict[str, bytes] = {}
    chained_records = list(iter_chained_records(record_bytes, images))
    validate_record_images(images)
    timeline = Timeline.from_records(chained_record.record for chained_record in chained_records)
    tip_step, last_chained_record = timeline.live_steps[-1], chained_records[-1]
    head = MatchHead(
        last_chained_record.record.rev, timeline.epoch, tip_step.seq, last_chained_record.hash
    )
    live_state = LiveState(
        head, LogTip.from_step(tip_step), timeline.state, timeline.room, secret=""
    )
    pending_write = PendingWrite(match_id, live_state, HOST, request.id, limits.snapshot_events)
    write = pending_write.write
    write.expected_rev, write.images = 0, images
    for record, body, record_hash in chained_records:
        if not isinstance(record, StepRecord):
            entry_kind = get_journal_kind(record.entry)
            write.journal_rows.append(
                JournalRow(match_id, record.rev, entry_kind, body, record_hash)
            )
            pending_write.journal_hash = extend_journal_hash(
                pending_write.journal_hash, entry_kind, body
            )
            continue
        row = StepRow(match_id, record.seq, record.rev, record.parent, body, record_hash)
        if branch_number := timeline.branches_by_step_rev.get(record.rev):
            write.cut_steps.append(CutStepRow(*row, branch_number))
        else:
            write.steps.append(row)
        if record.seq // limits.snapshot_events > record.previous_seq // limits.snapshot_events:
            write.snapshots.append(
                create_snapshot(record, record_hash, timeline.states_by_rev[record.rev])
            )
    # A finished match needs no dice key, so nothing is appended and it exports byte for byte.
    if pending_write.state.result is None:
        pending_write.append_journal_entry(Imported())
        pending_write.update_dice_key()
    return pending_write


def _infer_settings(pending_write: PendingWrite) -> Settings:
    """Infer a forked or imported match's settings, for the match list and for rematches."""
    state: State = pending_write.state
    crew_keys = {sheet.name: key for key, sheet in presets.load_stock_crews().items()}
    table_keys = {
        table_choice.table.name: key for key, table_choice in presets.load_table_choices().items()
    }
    return Settings(
        state.options.system.name,
        tuple(
            SeatPlan(crew_keys.get(crew.name), seat in pending_write.room.bots)
            for seat, crew in state.crews.items()
        ),
        table_keys.get(state.table.name) if state.table else None,
        state.options.mode,
        state.options.typed_dice,
        state.options.round_limit,
        state.options.house.text,
    )


async def _store_new_match(
    store: Store, limits: Limits, pending_write: PendingWrite, settings: Settings
) -> Links:
    write, max_match_count = pending_write.write, limits.matches
    if (
        await store.count_matches() >= max_match_count
        and await store.find_match(write.match_id) is None
    ):
        message = (
            f"This server holds {max_match_count:,} matches, and no more. The host can delete some."
        )
        raise RefusalError("too_many_matches", message)
    # An import appends records, and one in UTF-16 may be larger in UTF-8.
    if not is_importable_size(export_size := measure_written_lines(write)):
        raise create_record_size_error()
    write.new_match_row = MatchRow(
        write.match_id,
        get_timestamp_ms(),
        secrets.token_bytes(32),
        json.encode(settings).decode(),
        pending_write.build_summary(export_size),
        EMPTY_HEAD,
    )
    commit_error: Exception = StoreError("the match was deleted immediately after its commit")
    try:
        await store.commit_write(write)
    except (StoreError, DuplicateWriteError) as error:
        commit_error = error
    row = await store.find_match(write.match_id)
    if row is None:
        raise create_not_saved_error(commit_error)
    start_warm_up(row.id, pending_write.state)
    log.info("A match was created", extra={"match": row.id})
    # Return the original links: repeating a `Fork` must not reveal the links that replaced them.
    keyring = Keyring(row.link_key, row.id, pending_write.room.link_versions)
    return Links(write.request_id, row.id, keyring.derive_tokens(decode_summary(row).crews))
