"""Routing through closed doors, which the pathfinder treats as walls."""

from itertools import pairwise

from msgspec.structs import replace

from skirmish_bot.task_assignment import TaskAssignment
from skirmish_rules.distances import measure_distance
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.pathfinding import find_path
from skirmish_rules.turn.doors import can_use_doors, compute_door_approach_point, get_doors


def route_through_doors(state: State, figure: Figure, assignment: TaskAssignment) -> TaskAssignment:
    """Redirect `assignment` to the first closed door on the shortest path to its goal, if any."""
    closed_doors = {
        feature_id: door for feature_id, door in get_doors(state).items() if not door.open
    }
    if not closed_doors or not can_use_doors(figure) or assignment.task == "hold":
        return assignment
    other_features = {
        feature_id: feature
        for feature_id, feature in state.features.items()
        if feature_id not in closed_doors
    }
    path = find_path(
        get_movement_constraints(replace(state, figures={}, features=other_features), figure, 0),
        assignment.goal,
    )
    for start, end in pairwise(path.points if path else ()):
        crossed_door_ids = [
            feature_id
            for feature_id in closed_doors
            if closed_doors[feature_id].piece.is_crossed_by(start, end)
        ]
        approach_points = {
            feature_id: compute_door_approach_point(closed_doors[feature_id].piece, start)
            for feature_id in crossed_door_ids
        }
        if feature_id := min(
            approach_points,
            key=lambda feature_id: measure_distance(start, approach_points[feature_id]),
            default=None,
        ):
            return TaskAssignment(assignment.task, approach_points[feature_id], door_id=feature_id)
    return assignment
