"""Move candidates: generating a figure's possible destinations and scoring each."""

from collections.abc import Iterator
from itertools import islice
from math import dist

from msgspec import Struct

from skirmish_bot import weights
from skirmish_bot.attack_scores import score_baseline_shot, score_fight
from skirmish_bot.collision_avoidance import CollisionAvoidance
from skirmish_bot.exposure import Exposure
from skirmish_bot.lookahead import predict_move
from skirmish_bot.loot_scores import can_fetch_loot
from skirmish_bot.path_segment import PathSegment, get_path_segment
from skirmish_bot.task_assignment import (
    TASK_PRIORITIES,
    TaskAssignment,
    list_aid_targets,
    sort_by_distance,
)
from skirmish_rules.commands import Move
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CHARGE_STOP_DISTANCE,
    INCH,
    Point,
    offset_point_toward,
)
from skirmish_rules.events import Engaged
from skirmish_rules.evolve import apply_event
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.table.cover_points import iter_paths_to_cover
from skirmish_rules.table.geometry import cache_weakly_by_instance
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.pathfinding import find_move_toward
from skirmish_rules.table.terrain import ROUNDING_TOLERANCE
from skirmish_rules.turn.activation import count_remaining_actions
from skirmish_rules.turn.candidate_moves import build_move_command
from skirmish_rules.turn.encumbrance import compute_move_allowance
from skirmish_rules.turn.first_aid import get_aid_range
from skirmish_rules.turn.movement import build_movement_constraints

MAX_COVER_CANDIDATES = 3


class MoveCandidate(Struct, frozen=True):
    command: Move
    next_state: State
    score: float
    """The increase in score relative to not moving, apart from the figure's exposure to shots."""
    next_move_score: float
    """The additional gain from a second move toward the same goal."""


def list_move_candidates(
    state: State,
    figure: Figure,
    assignment: TaskAssignment,
    collision_avoidance: CollisionAvoidance,
    exposure: Exposure,
    with_power: bool = False,
) -> list[MoveCandidate]:
    try:
        constraints = build_movement_constraints(state, figure, with_power)
    except RefusalError:
        return []
    segment = get_path_segment(constraints, assignment)

    def build_candidate(path: MovePath) -> MoveCandidate:
        next_state = predict_move(state, figure, constraints, path, with_power)
        moved_figure = next_state.figures[figure.id]
        # An enemy that forces combat stops the move short of its end.
        end_point = moved_figure.at or path.points[-1]
        score = score_task_progress(figure, assignment, segment.measure_progress(end_point))
        score += _score_arrival(next_state, moved_figure, assignment, collision_avoidance)
        next_move_distance = min(
            0 if moved_figure.foes else compute_move_allowance(next_state, moved_figure),
            segment.measure_remaining_distance(end_point),
        )
        return MoveCandidate(
            build_move_command(figure, path, with_power),
            next_state,
            score - weights.MIN_MOVE_GAIN,
            score_task_progress(figure, assignment, next_move_distance),
        )

    candidates = [build_candidate(segment.path)] if segment.path else []
    min_score = max([0, *(candidate.score for candidate in candidates)])
    for path in _iter_alternative_paths(state, figure, constraints, segment, exposure, min_score):
        if path and all(path.points[-1] != candidate.command.to for candidate in candidates):
            candidates.append(build_candidate(path))
    return candidates


def score_task_progress(
    figure: Figure, assignment: TaskAssignment, progress_distance: float
) -> float:
    return TASK_PRIORITIES[assignment.task] * progress_distance / (figure.profile.move * INCH)


def _estimate_charge(state: State, figure: Figure, target: Figure) -> float:
    """Return the score of engaging `target` and then fighting it, without finding a path."""
    next_state = apply_event(state, Engaged(figure.id, target.id))
    figure, target = next_state.figures[figure.id], next_state.figures[target.id]
    fight_score = (
        score_fight(next_state, figure, target) if count_remaining_actions(figure) > 1 else 0
    )
    return _score_engagement(next_state, figure) + max(0, fight_score)


def _score_arrival(
    state: State,
    figure: Figure,
    assignment: TaskAssignment,
    collision_avoidance: CollisionAvoidance,
) -> float:
    """Score the results of the move that `figure` has just made, other than its progress."""
    if not figure.standing:
        return weights.LOOT_SECURED_SCORE
    is_blocking = assignment.task != "give_way" and collision_avoidance.is_blocking_position(
        figure.point
    )
    engagement_score = _score_engagement(state, figure) if figure.foes else 0
    return engagement_score - weights.BLOCKING_PENALTY * is_blocking


def _score_engagement(state: State, figure: Figure) -> float:
    """Score the fights that the enemies engaged with `figure` will start, and its lost shots."""
    melee_score = sum(
        score_fight(state, figure, enemy)
        + weights.ENGAGED_CARRIER_PENALTY * (enemy.loot is not None)
        for enemy in map(state.figures.__getitem__, figure.foes)
    )
    lost_shot_score = score_baseline_shot(state.options.system, figure)
    return melee_score - weights.ENGAGEMENT_PENALTY_FACTOR * lost_shot_score


def _iter_alternative_paths(
    state: State,
    figure: Figure,
    constraints: MovementConstraints,
    segment: PathSegment,
    exposure: Exposure,
    min_score: float,
) -> Iterator[MovePath | None]:
    """Yield paths into melee, to an injured ally, to other loot, around a guard and to cover.

    A charge or a move to cover is skipped if it is unlikely to score above `min_score`.
    """
    enemies = sort_by_distance(figure, state.list_enemies(figure))
    score_per_distance = score_task_progress(figure, segment.assignment, 1)

    def score_shortfall(point: Point) -> float:
        return min_score - score_per_distance * segment.measure_progress(point)

    if target := find_charge_target(figure, enemies, constraints.allowance):
        contact_point = offset_point_toward(target.point, figure.point, CHARGE_STOP_DISTANCE)
        charge_score = _estimate_charge(state, figure, target) + exposure.max_loss
        if charge_score > score_shortfall(contact_point):
            yield _find_short_move(constraints, target.point, CHARGE_STOP_DISTANCE)
    for aid_target in list_aid_targets(state, figure)[:1]:
        aid_distance = BASE_DIAMETER + get_aid_range(state, figure, aid_target)
        yield _find_short_move(constraints, aid_target.point, aid_distance)
    if count_remaining_actions(figure) > 1 and can_fetch_loot(state, figure):
        loot_distance = BASE_RADIUS + state.options.numbers.loot.reach
        for loot_point in state.get_loot_points().values():
            if loot_point != segment.assignment.goal:
                yield _find_short_move(constraints, loot_point, loot_distance)
    if not enemies:
        return
    if segment.assignment.task == "fetch" and segment.assignment.door_id is None:
        yield _find_path_around_guard(constraints, segment.assignment, enemies)
    cover_paths = iter_paths_to_cover(
        constraints, enemies[0].point, score_shortfall, exposure.cover_gain
    )
    yield from islice(cover_paths, MAX_COVER_CANDIDATES)


def find_charge_target(figure: Figure, enemies: list[Figure], allowance: int) -> Figure | None:
    """Return the first of `enemies` that may be within a move, preferring loot carriers."""
    max_distance = allowance + CHARGE_STOP_DISTANCE
    targets = [enemy for enemy in enemies if dist(figure.point, enemy.point) <= max_distance]
    return min(targets, key=lambda enemy: enemy.loot is None, default=None)


@cache_weakly_by_instance(16)
def _find_short_move(
    constraints: MovementConstraints, goal: Point, stop_distance: int, /
) -> MovePath | None:
    """Return a move toward `goal` if it may be in reach. It is cached like `PathSegment`."""
    if dist(constraints.start, goal) - stop_distance > constraints.allowance:
        return None
    return find_move_toward(constraints, goal, stop_distance, max_node_count=0)


def _find_path_around_guard(
    constraints: MovementConstraints, assignment: TaskAssignment, enemies: list[Figure]
) -> MovePath | None:
    """Return a path to the far side of the loot from an adjacent enemy, which blocks unlocking."""
    guard_point = min(
        (enemy.point for enemy in enemies), key=lambda point: dist(point, assignment.goal)
    )
    if dist(guard_point, assignment.goal) > 2 * assignment.goal_radius:
        return None
    opposite_point = offset_point_toward(
        assignment.goal, guard_point, ROUNDING_TOLERANCE - assignment.goal_radius
    )
    return (
        _find_short_move(constraints, opposite_point, 0)
        if constraints.can_stop_at(opposite_point)
        else None
    )
