"""Candidate moves for the list of legal actions: a finite sample of a continuous space."""

from collections.abc import Iterator
from functools import partial
from math import dist

from skirmish_rules.commands import Move
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CHARGE_STOP_DISTANCE,
    Point,
)
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.cover_points import iter_paths_to_cover
from skirmish_rules.table.exits import find_nearest_exit
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.pathfinding import find_move_toward
from skirmish_rules.turn.doors import can_use_doors, compute_door_approach_point, get_doors
from skirmish_rules.turn.loot import can_handle_loot

MAX_CANDIDATE_NODE_COUNT = 7_000
"""Limits each search, because one list can need four for each figure."""


def iter_candidate_paths(
    state: State, figure: Figure, constraints: MovementConstraints
) -> Iterator[MovePath | None]:
    """Yield a path, or None, toward each kind of goal.

    The goals are an edge (for a loot carrier) or the nearest loot, the nearest enemy, the nearest
    fallen ally, the nearest closed door, and cover.
    """
    rule_numbers = state.options.numbers

    def find_path_to_nearest(goals: list[Point], stop_distance: int) -> MovePath | None:
        goal = min(goals, key=lambda point: dist(point, constraints.start), default=None)
        return goal and find_move_toward(constraints, goal, stop_distance, MAX_CANDIDATE_NODE_COUNT)

    enemy_points = [enemy.point for enemy in state.list_enemies(figure)]
    if figure.loot is not None:
        yield _find_exit_path(constraints)
    elif can_handle_loot(figure):
        yield find_path_to_nearest(
            list(state.get_loot_points().values()), BASE_RADIUS + rule_numbers.loot.reach
        )
    yield find_path_to_nearest(enemy_points, CHARGE_STOP_DISTANCE)
    fallen_ally_points = [ally.point for ally in state.list_allies(figure) if ally.is_fallen]
    yield find_path_to_nearest(fallen_ally_points, BASE_DIAMETER + rule_numbers.aid.reach)
    if can_use_doors(figure):
        closed_doors = [door.piece for door in get_doors(state).values() if not door.open]
        approach_points = [
            compute_door_approach_point(door, constraints.start) for door in closed_doors
        ]
        yield find_path_to_nearest(
            [point for point in approach_points if point != constraints.start], 0
        )
    if threat_point := min(
        enemy_points, key=lambda point: dist(point, constraints.start), default=None
    ):
        yield next(
            iter_paths_to_cover(constraints, threat_point, partial(dist, threat_point)), None
        )


def _find_exit_path(constraints: MovementConstraints) -> MovePath | None:
    """Return a move toward the nearest exit or, if doors or figures block that, toward an edge."""
    geometry, start = constraints.geometry, constraints.start
    exit_points = filter(
        None, [find_nearest_exit(geometry, start), *geometry.list_edge_points(start)]
    )
    paths = (
        find_move_toward(constraints, exit_point, max_node_count=MAX_CANDIDATE_NODE_COUNT)
        for exit_point in dict.fromkeys(exit_points)
    )
    return next(filter(None, paths), None)


def build_move_command(figure: Figure, path: MovePath, is_power_move: bool = False) -> Move:
    return Move(figure.id, path.points[-1], path.points[1:-1], is_power_move)
