"""Handlers that import, validate and muster players' own crews."""

from skirmish_importers.crews import read_crew
from skirmish_protocol.wire.messages import Appraised, CrewBook, CrewRead, FieldedCrew
from skirmish_protocol.wire.requests import (
    BringCrew,
    CheckCrew,
    GetCrewBook,
    GetFieldedCrew,
    ReadCrew,
)
from skirmish_rules.catalogue.definitions import (
    load_backgrounds,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.commands import Muster
from skirmish_rules.crew import CrewSheet
from skirmish_rules.crews.crew_file import CrewFile, load_stock_crew_files
from skirmish_rules.crews.sheet_conversion import convert_sheet_to_file, find_stock_crew
from skirmish_rules.crews.validation import check_crew, require_legal_crew
from skirmish_rules.events import CrewMustered, Event, MatchForked
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import DEFAULT_CREWS, require_choice
from skirmish_server.history.replay import iter_setup_steps
from skirmish_server.live.execution import execute_command
from skirmish_server.live.match import Match, create_no_such_match_error
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.store.contract import Store
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process
from skirmish_server.workers.workload import Workload

MAX_FORK_DEPTH = 16
"""Maximum number of nested forks that a rematch follows to find its crews."""


async def handle_read_crew(
    scope: object, websocket: WebSocketConnection, request: ReadCrew
) -> CrewRead:
    import_result = await run_in_process(
        read_crew, await websocket.take_upload(request.size), request.name
    )
    return CrewRead(request.id, import_result)


async def handle_check_crew(
    scope: object, websocket: WebSocketConnection, request: CheckCrew
) -> Appraised:
    return Appraised(request.id, check_crew(request.crew))


async def handle_get_crew_book(
    scope: object, websocket: WebSocketConnection, request: GetCrewBook
) -> CrewBook:
    return CrewBook(
        request.id,
        roles=load_roles(),
        backgrounds=load_backgrounds(),
        slots={name: gear.slots for name, gear in load_gear().items()},
        powers=load_powers(),
        stock=[load_stock_crew_files()[name] for name in DEFAULT_CREWS],
    )


async def handle_get_fielded_crew(
    match: Match, websocket: WebSocketConnection, request: GetFieldedCrew
) -> FieldedCrew:
    state, seat = match.live_state.state, websocket.role
    sheets_by_seat = await _load_mustered_crews(match.store, match.id, MAX_FORK_DEPTH)
    # A fork has no mustered sheet once its source is deleted.
    sheet = sheets_by_seat.get(seat) or CrewSheet(
        state.crews[seat].name, tuple(figure.profile for figure in state.list_crew_figures(seat))
    )
    house_rules = state.options.house
    stock_key = find_stock_crew(sheet, house_rules)
    crew_file = (
        load_stock_crew_files()[stock_key]
        if stock_key
        else await run_in_process(
            convert_sheet_to_file, sheet, house_rules, workload=Workload.SHORT
        )
    )
    return FieldedCrew(request.id, crew_file, crew_file.to_sheet(), stock_key)


async def handle_bring_crew(match: Match, pending_write: PendingWrite, request: BringCrew) -> None:
    crew_sheet = check_crew(request.crew).sheet
    if not request.ask_gm:
        require_legal_crew(crew_sheet)
    await execute_command(
        match,
        pending_write,
        Muster(pending_write.state.options.house.apply_to_crew_sheet(crew_sheet)),
        pending_write.create_keyed_dice(),
    )


async def copy_crews_from_match(
    store: Store, source_match_id: str, opening_events: list[Event]
) -> list[Event]:
    """Return `opening_events` with the starting crews of the match `source_match_id`."""
    if await store.find_match(source_match_id) is None:
        raise create_no_such_match_error()
    sheets_by_seat = await _load_mustered_crews(store, source_match_id, MAX_FORK_DEPTH)
    return _replace_crews(opening_events, sheets_by_seat)


def muster_custom_crews(
    crews_by_seat: dict[str, CrewFile], opening_events: list[Event]
) -> list[Event]:
    """Return `opening_events` with `crews_by_seat`, legal or not, in those seats."""
    state, sheets_by_seat = replay_events(opening_events), {}
    for seat, crew in crews_by_seat.items():
        require_choice("seat", state.crews, seat)
        crew_sheet = check_crew(crew).sheet
        sheets_by_seat[seat] = state.options.house.apply_to_crew_sheet(crew_sheet)
    return _replace_crews(opening_events, sheets_by_seat)


def _replace_crews(events: list[Event], sheets_by_seat: dict[str, CrewSheet]) -> list[Event]:
    return [
        CrewMustered(event.seat, sheets_by_seat.get(event.seat, event.sheet))
        if isinstance(event, CrewMustered)
        else event
        for event in events
    ]


async def _load_mustered_crews(
    store: Store, match_id: str, max_fork_depth: int
) -> dict[str, CrewSheet]:
    """Return crew sheets by seat. A fork starts mid-play, so its sheets come from its source."""
    sheets_by_seat: dict[str, CrewSheet] = {}
    async for step in iter_setup_steps(store, match_id):
        for event in step.events:
            if isinstance(event, CrewMustered):
                sheets_by_seat[event.seat] = event.sheet
            elif isinstance(event, MatchForked) and max_fork_depth:
                source_sheets = await _load_mustered_crews(store, event.source, max_fork_depth - 1)
                crews = event.state.crews
                sheets_by_seat = {
                    seat: source_sheets[seat]
                    for seat in crews.keys() & source_sheets
                    if source_sheets[seat].name == crews[seat].name
                }
    return sheets_by_seat
