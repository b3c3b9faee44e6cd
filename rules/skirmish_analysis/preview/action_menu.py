"""Action menus: a seat's legal commands, with the labels, odds and reach that a client displays."""

from msgspec import Struct
from msgspec.structs import replace

from skirmish_analysis.preview.forfeits import Forfeit, list_forfeits
from skirmish_analysis.preview.labels import describe_command
from skirmish_analysis.preview.preview import compute_success_chance
from skirmish_analysis.preview.reach import compute_reach, has_move_available
from skirmish_rules.commands import Command
from skirmish_rules.distances import Point
from skirmish_rules.legal_actions import list_crew_actions, list_figure_actions, list_legal_actions
from skirmish_rules.state import State
from skirmish_rules.turn.activation import find_pending_paired_action, list_commandable_figures


class ReachPolygons(Struct, frozen=True):
    """Where a move can end: inside any of `fans`, and inside none of `holes`."""

    with_power: bool
    """Whether the move is the free one that goes with a power."""
    fans: list[list[Point]]
    """Polygons that may overlap, in thousandths of an inch."""
    holes: list[list[Point]]
    """Polygons that may overlap, and extend beyond `fans`."""


class ActionMenu(Struct, frozen=True):
    """The fields of the `Actions` message that depend only on the game state."""

    actions: list[Command]
    labels: list[str]
    able: list[str]
    can_move: list[str]
    can_power_move: list[str]
    forfeits: list[Forfeit]
    figure: str | None = None
    chances: list[float | None] = []
    reach: ReachPolygons | None = None


def build_full_menu(state: State, seat: str, include_text: bool) -> ActionMenu:
    """Return the menu of all the figures of `seat`, without odds or reach."""
    return _build_menu(state, seat, list_legal_actions(state, seat), include_text)


def select_menu_figure(state: State, seat: str, preferred_id: str | None) -> str | None:
    """Return `preferred_id` if `seat` can command it, or else the first id that it can."""
    figures = list_commandable_figures(state, seat) if seat in state.crews else []
    figure_ids = [figure.id for figure in figures]
    return preferred_id if preferred_id in figure_ids else next(iter(figure_ids), None)


def build_figure_menu(
    state: State,
    seat: str,
    include_text: bool,
    figure_id: str | None,
    include_moves: bool,
    prefers_power_move: bool | None,
) -> ActionMenu:
    """Return the menu of `figure_id`, which is a result of `select_menu_figure`."""
    actions = list_crew_actions(state, seat)
    if figure_id is not None:
        actions = list_figure_actions(state, state.figures[figure_id], include_moves) + actions
    menu = _build_menu(state, seat, actions, include_text)
    return replace(
        menu,
        figure=figure_id,
        chances=[compute_success_chance(state, action) for action in actions],
        reach=_compute_reach(state, menu, figure_id, prefers_power_move) if figure_id else None,
    )


def _build_menu(state: State, seat: str, actions: list[Command], include_text: bool) -> ActionMenu:
    figures = list_commandable_figures(state, seat)
    return ActionMenu(
        actions=actions,
        labels=[describe_command(state, action) for action in actions] if include_text else [],
        able=[figure.id for figure in figures],
        can_move=[figure.id for figure in figures if has_move_available(state, figure, False)],
        can_power_move=[figure.id for figure in figures if has_move_available(state, figure, True)],
        forfeits=list_forfeits(state, seat, actions) if include_text else [],
    )


def _compute_reach(
    state: State, menu: ActionMenu, figure_id: str, prefers_power_move: bool | None
) -> ReachPolygons | None:
    """Return the reach of `figure_id`. `prefers_power_move` applies if it has both moves."""
    can_move, can_power_move = figure_id in menu.can_move, figure_id in menu.can_power_move
    if not (can_move or can_power_move):
        return None
    if prefers_power_move is None:
        prefers_power_move = find_pending_paired_action(state.figures[figure_id]) == "power_move"
    with_power = can_power_move and (prefers_power_move or not can_move)
    area = compute_reach(state, figure_id, with_power)
    return ReachPolygons(with_power, area.fans, area.holes)
