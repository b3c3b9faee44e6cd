"""Collision avoidance: yielding chokepoints to allies with higher-priority tasks."""

from collections.abc import Iterator
from itertools import takewhile
from math import dist

from skirmish_bot.chokepoints import (
    LOOKAHEAD_DISTANCE,
    PASSING_DISTANCE,
    SampledPath,
    Waypoint,
    find_sampled_path,
    is_near_narrow_gap,
    iter_yield_points,
    list_blocked_chokepoints,
)
from skirmish_bot.task_assignment import TASK_PRIORITIES, CrewTasks, TaskAssignment
from skirmish_rules.distances import BASE_DIAMETER, BASE_RADIUS, Point
from skirmish_rules.evolve.state_updates import update_figure
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.pathfinding import find_move_toward
from skirmish_rules.turn.encumbrance import compute_move_allowance


class CollisionAvoidance:
    """Path conflicts between one figure and its crew. Paths are computed on demand."""

    def __init__(self, state: State, figure: Figure, assignments: CrewTasks) -> None:
        self._state, self._figure, self._assignments = state, figure, assignments
        self._geometry = get_geometry(state)

    def choose_assignment(self) -> TaskAssignment:
        """Return a `give_way` task if the figure blocks an ally, or else its assigned task."""
        occupied_points = [
            other_figure.point
            for other_figure in self._state.list_standing_figures()
            if other_figure.id != self._figure.id
        ]
        for path, waypoint in self._iter_blocked_paths(self._figure.point):
            for point in iter_yield_points(self._geometry, path, waypoint):
                if self._geometry.can_stand_at(point) and all(
                    dist(point, occupied_point) > BASE_DIAMETER
                    for occupied_point in occupied_points
                ):
                    return TaskAssignment("give_way", point)
        return self._assignments[self._figure.id]

    def is_blocking_position(self, point: Point) -> bool:
        return any(self._iter_blocked_paths(point))

    def should_wait_for_allies(self, allies: list[Figure]) -> bool:
        """Return True if one of `allies` blocks a chokepoint ahead, and should move first."""
        ally_points = [
            ally.point
            for ally in allies
            if ally.id != self._figure.id and is_near_narrow_gap(self._geometry, ally.point)
        ]
        if (
            not ally_points
            or (path := self._find_task_path(self._figure, self.choose_assignment())) is None
        ):
            return False
        start = self._figure.point
        return any(
            waypoint.has_same_direction(Waypoint(start, ally_point))
            or dist(start, ally_point) > 2 * BASE_DIAMETER
            for ally_point in ally_points
            for waypoint in list_blocked_chokepoints(self._geometry, path, ally_point)
        )

    def _iter_blocked_paths(self, point: Point) -> Iterator[tuple[SampledPath, Waypoint]]:
        """Yield each higher-priority path blocked at `point`, with its last blocked waypoint.

        A path is not blocked if the figure is moving along it in the same direction.
        """
        if not is_near_narrow_gap(self._geometry, point):
            return
        for ally in self._list_higher_priority_figures():
            if dist(ally.point, point) > LOOKAHEAD_DISTANCE:
                continue
            path = self._find_task_path(ally, self._assignments[ally.id])
            if path is None:
                continue
            blocked_waypoints = list_blocked_chokepoints(
                self._geometry, path, point
            ) or self._list_enclosing_waypoints(ally, path, point)
            if blocked_waypoints and not self._is_moving_in_same_direction(blocked_waypoints):
                yield path, blocked_waypoints[-1]

    def _list_enclosing_waypoints(
        self, ally: Figure, path: SampledPath, point: Point
    ) -> list[Waypoint]:
        """Return the waypoints at which a figure at `point` would leave a carrier with no move.

        Figures queued at a door can enclose `ally` without standing in a chokepoint.
        """
        assignment, adjacent_waypoints = (
            self._assignments[ally.id],
            path.waypoints[1 : 2 * BASE_DIAMETER // BASE_RADIUS],
        )
        waypoints = [
            waypoint
            for waypoint in adjacent_waypoints
            if dist(waypoint.point, point) < PASSING_DISTANCE
        ]
        if assignment.task != "carry" or not waypoints:
            return []
        state = update_figure(self._state, self._figure.id, at=point)
        return (
            []
            if find_move_toward(
                get_movement_constraints(state, ally, compute_move_allowance(state, ally)),
                assignment.goal,
            )
            else waypoints
        )

    def _is_moving_in_same_direction(self, waypoints: list[Waypoint]) -> bool:
        """Return True if the figure's path runs parallel to most of the `waypoints` near it."""
        path = self._find_task_path(self._figure, self._assignments[self._figure.id])
        if path is None or not path.waypoints:
            return False
        nearest_pairs = (
            (
                waypoint,
                min(path.waypoints, key=lambda candidate: dist(candidate.point, waypoint.point)),
            )
            for waypoint in waypoints
        )
        direction_matches = [
            waypoint.has_same_direction(nearest_waypoint)
            for waypoint, nearest_waypoint in nearest_pairs
            if dist(waypoint.point, nearest_waypoint.point) < BASE_DIAMETER
        ]
        return 2 * sum(direction_matches) > len(direction_matches)

    def _list_higher_priority_figures(self) -> list[Figure]:
        """Return the figures that this one yields to.

        Ties keep the crew's order, so that of two figures the same one always yields.
        """
        ranked_figures = sorted(
            self._assignments.figures,
            key=lambda figure: -TASK_PRIORITIES[self._assignments[figure.id].task],
        )
        return list(takewhile(lambda figure: figure.id != self._figure.id, ranked_figures))

    def _find_task_path(self, figure: Figure, assignment: TaskAssignment) -> SampledPath | None:
        if (
            assignment.task == "hold"
            or figure.foes
            or not compute_move_allowance(self._state, figure)
        ):
            return None
        return find_sampled_path(self._geometry, figure.point, assignment.goal)
