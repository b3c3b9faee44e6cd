"""The next move's segment of the path to a task's goal."""

from math import dist, inf

from skirmish_bot.chokepoints import find_sampled_path
from skirmish_bot.task_assignment import TaskAssignment
from skirmish_rules.distances import BASE_RADIUS, Point
from skirmish_rules.table.geometry import cache_weakly_by_instance
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.pathfinding import (
    find_move_toward,
    find_path_to_first_reachable,
)


@cache_weakly_by_instance(8)
def get_path_segment(
    constraints: MovementConstraints, assignment: TaskAssignment, /
) -> PathSegment:
    """Return a cached segment: a figure that acts before it moves plans the same move twice."""
    return PathSegment(constraints, assignment)


class PathSegment:
    """The path of one move toward a goal, computed once and used to measure candidate points."""

    def __init__(self, constraints: MovementConstraints, assignment: TaskAssignment) -> None:
        self._start = start = constraints.start
        self.assignment = assignment
        self._needs_detour = constraints.graph.layer.is_segment_blocked(start, assignment.goal)
        # A figure with a `hold` task already has a shot, so skip the search for a detour.
        max_node_count = 0 if assignment.task == "hold" else inf
        self.path = find_move_toward(
            constraints, assignment.goal, assignment.goal_radius, max_node_count
        )
        self._has_arrived = dist(start, assignment.goal) <= assignment.goal_radius and not (
            max_node_count and constraints.geometry.has_wall_between(start, assignment.goal)
        )
        if self.path is None and max_node_count and not self._has_arrived:
            self.path = _find_partial_path(constraints, assignment.goal)
            self._needs_detour |= self.path is not None

    def measure_remaining_distance(self, point: Point) -> float:
        if self._is_blocked:
            return 0
        return max(0, dist(point, self.assignment.goal) - self.assignment.goal_radius)

    def measure_progress(self, point: Point) -> float:
        """Return how much closer to the goal the figure would be at `point`."""
        if self._needs_detour and self.path is not None:
            # Straight-line distance to the goal has a local minimum at the wall.
            end_point = self.path.points[-1]
            return self.path.cost * (
                1 - dist(point, end_point) / (dist(self._start, end_point) or 1)
            )
        if self._is_blocked:
            return -dist(self._start, point)
        return self.measure_remaining_distance(self._start) - self.measure_remaining_distance(point)

    @property
    def _is_blocked(self) -> bool:
        has_no_path = self._needs_detour and self.path is None and not self._has_arrived
        return has_no_path and self.assignment.task != "hold"


def _find_partial_path(constraints: MovementConstraints, goal: Point) -> MovePath | None:
    """Return a move to the furthest reachable waypoint, for a blocked or very long path."""
    sampled_path = find_sampled_path(constraints.geometry, constraints.start, goal)
    waypoints = (
        sampled_path.waypoints[1 : constraints.allowance // BASE_RADIUS + 1] if sampled_path else ()
    )
    return find_path_to_first_reachable(
        constraints, [waypoint.point for waypoint in reversed(waypoints)]
    )
