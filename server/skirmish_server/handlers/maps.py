"""Handlers for imported and drawn maps. Every map is parsed in a worker process."""

from typing import NamedTuple, Self

from skirmish_protocol.wire.map_file import MapFile
from skirmish_protocol.wire.messages import Done, MapRead, Planned
from skirmish_protocol.wire.requests import (
    CreateMatch,
    GetPlan,
    GetStockPlan,
    MapUpload,
    ReadMap,
    SetTable,
)
from skirmish_rules import presets
from skirmish_rules.commands import LayTable
from skirmish_rules.events import TableLaid
from skirmish_rules.evolve import replay_events
from skirmish_rules.maps.conversion import convert_plan_to_scenario, convert_state_to_plan
from skirmish_rules.maps.table_plan import TablePlan, TableValidationResult
from skirmish_rules.refusal import RefusalError, require_reason
from skirmish_rules.state import State
from skirmish_rules.table.terrain import Scenario, Table
from skirmish_rules.turn.setup import require_changeable_table
from skirmish_server.history.replay import iter_setup_steps, load_state_at
from skirmish_server.live.execution import execute_command
from skirmish_server.live.match import Match, create_no_such_match_error
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.store.contract import Store
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process
from skirmish_server.workers.serialization import preencode_field
from skirmish_server.workers.workload import classify_table_choice
lazy from skirmish_importers.maps.images import is_normalized_image
lazy from skirmish_importers.maps.reader import import_map, import_playable_map

MAX_IMAGES = 16
"""Per match, so that images fill at most half of the largest importable record."""


class PlayableMap(NamedTuple):
    """A validated plan in the form that a match uses. Converting a large plan needs a worker."""

    scenario: Scenario
    image: bytes

    @classmethod
    def from_plan(cls, plan: TablePlan, seat_count: int) -> Self:
        return cls(convert_plan_to_scenario(plan, seat_count), plan.picture)


async def handle_read_map(
    scope: object, websocket: WebSocketConnection, request: ReadMap
) -> MapRead:
    plan, validation_result = await run_in_process(
        _validate_map_in_worker, await _take_uploaded_map(websocket, request.map), request.seats
    )
    return MapRead(request.id, plan, validation_result)


async def handle_get_stock_plan(
    scope: object, websocket: WebSocketConnection, request: GetStockPlan
) -> Planned:
    workload = classify_table_choice(request.table, "refereed")
    plan = await run_in_process(_build_stock_plan, request.table, request.seats, workload=workload)
    return Planned(request.id, plan)


def _build_stock_plan(table_name: str, seat_count: int) -> TablePlan:
    crew_names = [presets.DEFAULT_CREWS[0]] * seat_count
    events = presets.create_stock_match(crew_names=crew_names, table=table_name)
    return convert_state_to_plan(replay_events(events))


async def handle_get_plan(
    match: Match, websocket: WebSocketConnection, request: GetPlan
) -> Planned:
    state = match.live_state.state
    image = await load_table_image(match.store, _require_table(state))
    return Planned(request.id, await match.compute(_encode_plan, state, image))


def _encode_plan(state: State, image: bytes) -> TablePlan:
    return preencode_field(convert_state_to_plan(state, image))


async def handle_set_table(match: Match, websocket: WebSocketConnection, request: SetTable) -> Done:
    async def apply_table_change(pending_write: PendingWrite) -> None:
        require_changeable_table(pending_write.state)
        reason, seat_count = require_reason(request.reason), len(pending_write.state.crews)
        scenario, image = await _read_playable_upload(websocket, request.map, seat_count)
        await _require_image_capacity(match, scenario.table.picture)
        command = LayTable(reason, scenario.table, scenario.layouts[seat_count])
        await execute_command(match, pending_write, command, pending_write.create_keyed_dice())
        attach_table_image(pending_write, image)

    await match.ownership.acquire_ownership(websocket)
    return Done(
        request.id,
        *await match.execute_write(websocket.role, request.id, apply_table_change, websocket),
    )


async def _require_image_capacity(match: Match, image_hash: str) -> None:
    if len({*await match.store.list_image_hashes(match.id), image_hash} - {""}) > MAX_IMAGES:
        message = f"A match may use at most {MAX_IMAGES} pictures. Make a new one on this map."
        raise RefusalError("too_big", message)


async def load_requested_map(
    store: Store, websocket: WebSocketConnection, request: CreateMatch
) -> PlayableMap | None:
    """Return the map that `request` specifies, or None for a stock table or open play."""
    settings, seat_count = request.settings, len(request.settings.seats)
    if request.map is None:
        source_match_id = request.table_from if settings.mode == "refereed" else None
        return (
            await _load_initial_map(store, source_match_id, seat_count) if source_match_id else None
        )
    if settings.mode == "open":
        raise RefusalError("open_play", "Open play has no table, and so cannot use a map.")
    if settings.table or request.table_from:
        raise RefusalError("bad_table", "Choose a map or another table, not both.")
    return await _read_playable_upload(websocket, request.map, seat_count)


async def _read_playable_upload(
    websocket: WebSocketConnection, upload: MapUpload, seat_count: int
) -> PlayableMap:
    return await run_in_process(
        _read_playable_map_in_worker, await _take_uploaded_map(websocket, upload), seat_count
    )


async def _load_initial_map(store: Store, match_id: str, seat_count: int) -> PlayableMap:
    """Return the table that the match `match_id` started on, or will start on."""
    table_seq = 0
    async for step in iter_setup_steps(store, match_id):
        if not table_seq or TableLaid in map(type, step.events):
            table_seq = step.seq
    if not table_seq:
        raise create_no_such_match_error()
    state = (await load_state_at(store, match_id, table_seq)).state
    image = await load_table_image(store, _require_table(state))
    return await run_in_process(_convert_state_in_worker, state, image, seat_count)


async def load_table_image(store: Store, table: Table | None) -> bytes:
    return (table and table.picture and await store.find_image(table.picture)) or b""


def attach_table_image(pending_write: PendingWrite, image: bytes) -> None:
    """Add `image` to `pending_write`, so that it commits atomically with its table."""
    if image and pending_write.state.table:
        pending_write.write.images[pending_write.state.table.picture] = image


def _require_table(state: State) -> Table:
    if state.table is None:
        raise RefusalError("open_play", "Open play has no table.")
    return state.table


async def _take_uploaded_map(websocket: WebSocketConnection, upload: MapUpload) -> MapFile:
    return MapFile(
        await websocket.take_upload(upload.size),
        upload.name,
        upload.scale,
        upload.windows_as_doors,
        upload.strict,
    )


# Only worker processes call the functions below. Passing a lazy import itself to `run_in_process`
# would resolve it, and load Pillow into the server process.


def validate_record_images(images: dict[str, bytes]) -> None:
    """Raise `RefusalError` unless every image is normalized: anyone can forge a valid record."""
    for image in images.values():
        if not is_normalized_image(image):
            raise RefusalError("broken_record", "The record has a picture that no server stored.")


def _validate_map_in_worker(
    map_file: MapFile, seat_count: int
) -> tuple[TablePlan, TableValidationResult]:
    plan, validation_result = import_map(map_file, seat_count)
    return preencode_field(plan), validation_result


def _read_playable_map_in_worker(map_file: MapFile, seat_count: int) -> PlayableMap:
    return PlayableMap.from_plan(import_playable_map(map_file, seat_count), seat_count)


def _convert_state_in_worker(state: State, image: bytes, seat_count: int) -> PlayableMap:
    plan = convert_state_to_plan(state, image)
    if plan.loot is None:
        plan = import_playable_map(MapFile.from_plan(plan), seat_count)
    return PlayableMap.from_plan(plan, seat_count)
