"""Handlers for queries on a seat's current options: legal actions, previews and reach."""

from collections.abc import Awaitable, Callable

from msgspec import msgpack
from msgspec.structs import asdict

from skirmish_analysis.preview.action_menu import (
    build_figure_menu,
    build_full_menu,
    select_menu_figure,
)
from skirmish_analysis.preview.preview import preview_command
from skirmish_analysis.preview.reach import Ring, compute_reach
from skirmish_protocol.links import SPECTATOR
from skirmish_protocol.wire.messages import Actions, Previewed, Reach
from skirmish_protocol.wire.requests import GetActions, GetPreview, GetReach
from skirmish_rules.state import GM, State
from skirmish_server.live.match import Match
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.workload import Workload


async def handle_get_actions(
    match: Match, websocket: WebSocketConnection, request: GetActions
) -> Actions:
    live_state = match.live_state
    seat = _get_effective_seat(websocket, request.seat)
    if live_state.room.paused is not None and websocket.role != GM:
        seat = SPECTATOR
    options = request.menu
    # A search for suggested moves can take tens of milliseconds on any table.
    has_search = live_state.state.is_refereed and (options is None or options.moves)
    workload = Workload.SHORT if has_search else Workload.INLINE
    if options is None:
        menu = await _run_query(
            match, build_full_menu, seat, websocket.include_text, min_workload=workload
        )
    else:
        menu = await _run_query(
            match,
            build_figure_menu,
            seat,
            websocket.include_text,
            select_menu_figure(live_state.state, seat, options.figure),
            options.moves,
            options.with_power,
            min_workload=workload,
        )
    can_undo = (
        live_state.tip.sender == seat == websocket.role != GM
        and live_state.tip.is_undoable
        and not live_state.room.list_rulings_after(live_state.tip.start_seq)
    )
    head = live_state.head
    return Actions(request.id, head.epoch, head.seq, can_undo=can_undo, **asdict(menu))


async def handle_get_preview(
    match: Match, websocket: WebSocketConnection, request: GetPreview
) -> Previewed:
    seat = _get_effective_seat(websocket, request.seat)
    return Previewed(request.id, await _run_query(match, preview_command, seat, request.command))


async def handle_get_reach(
    match: Match, websocket: WebSocketConnection, request: GetReach
) -> Reach:
    allowance, rings = await _run_query(
        match, _compute_reach_outline, request.figure, request.with_power
    )
    return Reach(request.id, allowance, rings)


def _run_query[*Ts, T](
    match: Match,
    query: Callable[[State, *Ts], T],
    *args: *Ts,
    min_workload: Workload = Workload.INLINE,
) -> Awaitable[T]:
    """Return `query(state, *args)` for the live state, from the match's cache if it is there."""
    state = match.live_state.state
    # Encode `args`, because a command may hold a dict, which is not hashable.
    key = query, msgpack.encode(args)
    return match.query_cache.fetch_result(
        state, key, lambda: match.compute(query, state, *args, min_workload=min_workload)
    )


def _compute_reach_outline(
    state: State, figure_id: str, with_power: bool
) -> tuple[int, list[Ring]]:
    area = compute_reach(state, figure_id, with_power)
    return area.allowance, area.compute_outline()


def _get_effective_seat(websocket: WebSocketConnection, seat: str | None) -> str:
    return seat if seat and websocket.role == GM else websocket.role
