"""The `Move` command: path validation and resolution."""

from skirmish_rules.attack.melee import engage_adjacent_enemies
from skirmish_rules.commands import Move
from skirmish_rules.distances import format_inches
from skirmish_rules.events import FigureMoved, LootSecured, StatusChanged
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints, get_movement_constraints
from skirmish_rules.table.pathfinding import find_path
from skirmish_rules.turn.activation import require_unengaged, spend_action
from skirmish_rules.turn.encumbrance import compute_move_allowance
from skirmish_rules.turn.forced_combat import find_interception
from skirmish_rules.turn.forced_movement import shift_figure


def decide_move(step: Step, figure: Figure, command: Move) -> None:
    constraints = build_movement_constraints(step.state, figure, command.with_power)
    spend_action(step, figure, "power_move" if command.with_power else "move")
    resolve_movement(step, figure, constraints, _require_legal_path(constraints, figure, command))


def resolve_movement(
    step: Step, figure: Figure, constraints: MovementConstraints, path: MovePath
) -> None:
    """Move `figure` along the legal `path`, stopping early if an enemy intercepts it."""
    interception = find_interception(step.state, figure, constraints, path)
    completed_path = interception.path if interception else path
    step.emit_event(FigureMoved(figure.id, completed_path.points, completed_path.cost))
    if interception:
        shift_figure(
            step,
            step.state.figures[interception.enemy_id],
            interception.enemy_destination,
            "forced_combat",
        )
    if figure.loot is not None and constraints.geometry.is_at_edge(completed_path.points[-1]):
        step.emit_event(LootSecured(figure.seat, figure.loot, figure.id))
        step.emit_event(StatusChanged(figure.id, "left"))
    else:
        engage_adjacent_enemies(step, step.get_current_figure(figure))


def build_movement_constraints(
    state: State, figure: Figure, is_power_move: bool = False
) -> MovementConstraints:
    """Return the constraints on the next move of `figure`. Refuse if it cannot move."""
    allowance = require_move_allowance(state, figure, is_power_move)
    return get_movement_constraints(state, figure, allowance)


def require_move_allowance(state: State, figure: Figure, is_power_move: bool) -> int:
    if not state.is_refereed:
        raise RefusalError("open_play", "Open play has no table. Move your own miniature.")
    require_unengaged(figure, "move")
    if is_power_move and not figure.profile.powers:
        raise RefusalError("no_such_power", f"{figure.name} has no power to move with.")
    allowance = compute_move_allowance(state, figure, is_power_move)
    if not allowance:
        raise RefusalError("legs_disabled", f"{figure.name} has no working leg, and cannot move.")
    return allowance


def _require_legal_path(
    constraints: MovementConstraints, figure: Figure, command: Move
) -> MovePath:
    if not constraints.is_on_table(command.to):
        raise RefusalError(
            "off_table", "Keep the whole base on the table. Only loot is carried off."
        )
    if not constraints.can_stop_at(command.to):
        raise RefusalError("no_room", f"There is no room for {figure.name} to stand there.")
    if command.via:
        path = constraints.build_path((constraints.start, *command.via, command.to))
    else:
        path = find_path(constraints, command.to)
    if path is None:
        raise RefusalError("blocked", "A wall or a figure is in the way.")
    if path.cost > constraints.allowance:
        raise RefusalError(
            "too_far",
            f"That move costs {format_inches(path.cost, 3)}, "
            f"and {figure.name} has {format_inches(constraints.allowance, 3)}.",
        )
    return path
