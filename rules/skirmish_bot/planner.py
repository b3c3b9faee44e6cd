"""Activation planning: act then move, move then act, or move twice.

Sight lines are the expensive part of a score. Plans are therefore first scored without them, and
lines are traced, in one batch, only for the plans that they could make the best.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from skirmish_bot.action_plans import (
    ActionPlan,
    iter_scored_actions,
    list_action_plans,
    list_contact_plans,
    select_best_action,
)
from skirmish_bot.attack_scores import score_clear_shot
from skirmish_bot.collision_avoidance import CollisionAvoidance
from skirmish_bot.door_routing import route_through_doors
from skirmish_bot.exposure import Exposure
from skirmish_bot.move_candidates import MoveCandidate, list_move_candidates, score_task_progress
from skirmish_bot.target_selection import list_shot_estimates
from skirmish_bot.task_assignment import CrewTasks, TaskAssignment
from skirmish_rules import commands
from skirmish_rules.attack.aim_points import iter_area_attack_commands
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import INCH, measure_distance
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import PointPair, trace_terrain_sights
from skirmish_rules.turn.activation import (
    can_spend_action,
    count_remaining_actions,
    find_pending_paired_action,
    needs_group_move,
)
from skirmish_rules.turn.encumbrance import compute_move_allowance

MAX_TARGETS_AFTER_MOVE = 3
"""The targets scored per move candidate. More are scored once the move has been made."""

MOVE_REPLACEMENT_COMMANDS = (
    commands.ClearJam,
    commands.UseMedicKit,
    commands.DropLoot,
    commands.UseDoor,
)


class ActivationPlan(Struct, frozen=True):
    """A plan for an activation. All but `command` is replanned after the dice are rolled."""

    command: commands.FigureCommand
    score: float
    """The score without the figure's exposure at its last point, or any attack on `targets`."""
    next_state: State
    """The state in which the figure is at its last point."""
    targets: tuple[Figure, ...] = ()
    """The enemies that the figure would try to attack from that point."""
    attack_estimate: float = 0
    """The score of that attack if nothing obstructs it."""


def choose_activation_command(
    state: State, figure: Figure, assignments: CrewTasks
) -> commands.FigureCommand:
    collision_avoidance = CollisionAvoidance(state, figure, assignments)
    assignment = route_through_doors(state, figure, collision_avoidance.choose_assignment())
    exposure = Exposure(state, figure)
    if find_pending_paired_action(figure) == "power_move":
        candidates = list_move_candidates(
            state, figure, assignment, collision_avoidance, exposure, with_power=True
        )
        plans = [ActivationPlan(commands.EndActivation(figure.id), 0, state)]
        plans += [ActivationPlan(move.command, move.score, move.next_state) for move in candidates]
        if isinstance(command := _select_command(plans, exposure), commands.Move):
            return command
    candidates = (
        list_move_candidates(state, figure, assignment, collision_avoidance, exposure)
        if can_spend_action(figure, "move")
        and not _has_dominant_action(state, figure, assignment, exposure)
        else []
    )
    plans = [plan for move in candidates for plan in _iter_move_first_plans(move, assignment)]
    if not (plans and needs_group_move(state, figure)):
        plans = [*_iter_action_first_plans(state, figure, assignment, candidates, plans), *plans]
    return _select_command(plans, exposure)


def _has_dominant_action(
    state: State, figure: Figure, assignment: TaskAssignment, exposure: Exposure
) -> bool:
    """Return whether an action on loot or an ally beats any move, so that no path is needed."""
    max_progress = score_task_progress(figure, assignment, compute_move_allowance(state, figure))
    best_action = select_best_action(figure, list_contact_plans(state, figure))
    return best_action.score > max_progress + exposure.max_loss


def _iter_move_first_plans(
    move: MoveCandidate, assignment: TaskAssignment
) -> Iterator[ActivationPlan]:
    state = move.next_state
    figure = state.figures[move.command.figure]
    if not figure.standing or not count_remaining_actions(figure):
        yield ActivationPlan(move.command, move.score, state)
        return
    actions = list_contact_plans(state, figure) + _list_door_plans(state, figure, assignment)
    second_score = max(move.next_move_score, select_best_action(figure, actions).score)
    yield ActivationPlan(move.command, move.score + second_score, state)
    if figure.foes or not can_spend_action(figure, "shoot"):
        return
    if estimates := list_shot_estimates(state, figure, second_score):
        # A nearer enemy is less likely to be hidden.
        estimates.sort(key=lambda pair: measure_distance(figure.point, pair[1].point) / pair[0])
        scores, targets = zip(*estimates[:MAX_TARGETS_AFTER_MOVE], strict=True)
        yield ActivationPlan(move.command, move.score, state, targets, max(scores))


def _iter_action_first_plans(
    state: State,
    figure: Figure,
    assignment: TaskAssignment,
    moves: list[MoveCandidate],
    move_first_plans: list[ActivationPlan],
) -> Iterator[ActivationPlan]:
    """Yield plans for the best action now: followed by each of `moves`, and without a move."""
    has_two_actions = count_remaining_actions(figure) > 1
    later_moves = moves if has_two_actions else []
    min_score = max([0, *(plan.score for plan in move_first_plans)]) - max(
        [0, *(move.score for move in later_moves)]
    )
    actions = list_action_plans(state, figure, min_score)
    actions += _list_door_plans(state, figure, assignment)
    actions = [_add_power_move(state, figure, assignment, action) for action in actions]
    best_action = select_best_action(figure, actions)
    yield ActivationPlan(best_action.command, best_action.score, state)
    if not (has_two_actions and actions):
        return
    for move in later_moves:
        yield ActivationPlan(best_action.command, best_action.score + move.score, move.next_state)
    replacements = [
        action for action in actions if type(action.command) in MOVE_REPLACEMENT_COMMANDS
    ]
    main_actions = [action for action in actions if action not in replacements]
    main_action = select_best_action(figure, main_actions)
    for action in replacements:
        yield ActivationPlan(action.command, action.score + main_action.score, state)


def _add_power_move(
    state: State, figure: Figure, assignment: TaskAssignment, action: ActionPlan
) -> ActionPlan:
    """Return `action`, with the score of the free move added if it is a power."""
    if not isinstance(action.command, commands.UsePower) or figure.foes:
        return action
    allowance = compute_move_allowance(state, figure, is_power_move=True)
    move_score = score_task_progress(figure, assignment, allowance)
    return ActionPlan(action.score + move_score, action.command)


def _list_door_plans(state: State, figure: Figure, assignment: TaskAssignment) -> list[ActionPlan]:
    """Return the plan to open `assignment`'s door, if legal, scored as the move it allows."""
    if assignment.door_id is None or find_refusal(
        state, figure.seat, commands.UseDoor(figure.id, assignment.door_id)
    ):
        return []
    score = score_task_progress(figure, assignment, figure.profile.move * INCH)
    return [ActionPlan(score, commands.UseDoor(figure.id, assignment.door_id))]


def _select_command(plans: list[ActivationPlan], exposure: Exposure) -> commands.FigureCommand:
    """Return the command of the best of `plans`. The earlier plan wins a tie."""
    best_score = max(plan.score for plan in plans)
    # An estimate is negative for a figure whose stats make it worth less than nothing.
    contenders = [
        plan
        for plan in plans
        if plan.score + max(0, plan.attack_estimate + exposure.estimate_gain(plan.next_state))
        >= best_score
    ]
    if all(plan.command == contenders[0].command for plan in contenders):
        return contenders[0].command
    point_pairs = [pair for plan in contenders for pair in _iter_point_pairs(plan, exposure)]
    trace_terrain_sights(get_geometry(contenders[0].next_state), point_pairs)
    return max(
        contenders,
        key=lambda plan: (
            plan.score + _score_attack_after_move(plan) - exposure.compute_loss(plan.next_state)
        ),
    ).command


def _iter_point_pairs(plan: ActivationPlan, exposure: Exposure) -> Iterator[PointPair]:
    """Yield the viewer and target points of the sight lines that complete the score of `plan`."""
    figure = plan.next_state.figures[plan.command.figure]
    yield from ((enemy.point, figure.point) for enemy in exposure.list_threats(plan.next_state))
    yield from ((figure.point, enemy.point) for enemy in plan.targets)


def _score_attack_after_move(plan: ActivationPlan) -> float:
    if not plan.targets:
        return 0
    state = plan.next_state
    figure = state.figures[plan.command.figure]
    area_attacks = islice(iter_area_attack_commands(state, figure), MAX_TARGETS_AFTER_MOVE)
    return max(
        select_best_action(figure, iter_scored_actions(state, figure, area_attacks)).score,
        *(score_clear_shot(state, figure, target) for target in plan.targets),
    )
