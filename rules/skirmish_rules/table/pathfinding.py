"""A figure's path to a goal, and one move along it."""

from collections.abc import Iterator
from itertools import islice
from math import dist, inf

from skirmish_rules.distances import BASE_RADIUS, INCH, Point, measure_distance, offset_point_toward
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.terrain import ROUNDING_TOLERANCE
lazy from skirmish_rules.table.figure_obstacles import OCTAGON_OFFSETS

MAX_FIGURE_DETOUR = 6 * INCH
"""The most that figures may add to a path beyond one move. They will probably move first."""

MAX_APPROACH_POINTS = 2


def find_path(
    constraints: MovementConstraints, goal: Point, max_node_count: float = inf
) -> MovePath | None:
    """Return the cheapest path to `goal`, even if it takes several moves, or None.

    `max_node_count` limits the search beyond one move, and 0 skips it.
    """
    start = constraints.start
    direct_path = constraints.build_path((start, goal))
    if direct_path is not None and direct_path.cost == measure_distance(start, goal):
        return direct_path
    if measure_distance(start, goal) <= constraints.allowance and (
        path := constraints.tree.find_paths([goal])[0]
    ):
        return path
    if not max_node_count or not constraints.is_clear_of_figures(goal):
        return direct_path
    return (
        _find_distant_path(
            constraints, goal, direct_path.cost if direct_path else inf, max_node_count
        )
        or direct_path
        or _find_path_through_exit(constraints, goal, max_node_count)
    )


def find_move_toward(
    constraints: MovementConstraints,
    goal: Point,
    stop_distance: int = 0,
    max_node_count: float = inf,
) -> MovePath | None:
    """Return one move toward `goal` that stops `stop_distance` short of it, or None."""
    if stop_distance and measure_distance(constraints.start, goal) <= stop_distance:
        return None
    for approach_point in _iter_approach_points(constraints, goal, stop_distance):
        if path := find_path(constraints, approach_point, max_node_count):
            return constraints.truncate_path(path)
    return None


def find_path_to_first_reachable(
    constraints: MovementConstraints, destinations: list[Point]
) -> MovePath | None:
    """Return a path to the first of `destinations` at which one move can end, or None."""
    free_points = list(filter(constraints.can_stop_at, destinations))
    paths = constraints.tree.find_paths(free_points) if free_points else ()
    return next((path for path in paths if path and path.cost <= constraints.allowance), None)


def _find_distant_path(
    constraints: MovementConstraints, goal: Point, max_cost: float, max_node_count: float
) -> MovePath | None:
    """Search without the figures, which need many corners, and again only if one is in the way.

    The search does not extend `constraints.tree`, whose paths must not depend on earlier queries.
    """
    start, graph = constraints.start, constraints.graph
    path = graph.find_path(start, [goal], None, (0, max_cost), max_node_count)
    if path and constraints.figures and constraints.figures.is_path_blocked(path.points):
        cost_range = path.cost, min(path.cost + MAX_FIGURE_DETOUR, max_cost)
        path = graph.find_path(start, [goal], constraints.figures, cost_range, max_node_count)
    # A portal can lead through a gap too narrow for the tree, and so beyond the drawn reach.
    return path if path and path.cost > constraints.allowance else None


def _find_path_through_exit(
    constraints: MovementConstraints, goal: Point, max_node_count: float
) -> MovePath | None:
    """Return a path that ends at right angles to the table's edge, as a narrow exit requires."""
    waypoint = constraints.geometry.clamp_to_table(goal)
    if waypoint == goal or not constraints.graph.layer.is_point_free(waypoint):
        return None
    path = find_path(constraints, waypoint, max_node_count)
    return path and constraints.build_path((*path.points, goal))


def _iter_approach_points(
    constraints: MovementConstraints, goal: Point, stop_distance: int
) -> Iterator[Point]:
    """Yield the nearest free points at `stop_distance` from `goal`, or `goal` if that is 0."""
    if not stop_distance:
        yield goal
        return
    start = constraints.start
    direction_points = [start, *((goal[0] + dx, goal[1] + dy) for dx, dy in OCTAGON_OFFSETS)]
    candidates = [
        offset_point_toward(goal, point, stop_distance - ROUNDING_TOLERANCE)
        for point in direction_points
    ]
    # A point across a wall from `goal` is close to it only in straight-line distance.
    is_near_wall = constraints.geometry.has_wall_within(stop_distance + BASE_RADIUS, goal)
    free_points = (
        candidate
        for candidate in sorted(candidates, key=lambda candidate: dist(start, candidate))
        if constraints.can_stop_at(candidate)
        and not (is_near_wall and constraints.graph.layer.is_segment_blocked(candidate, goal))
    )
    # Every candidate has a straight path to `goal`, so only a nearby figure can block just one.
    is_near_figures = dist(start, goal) - stop_distance <= constraints.allowance + MAX_FIGURE_DETOUR
    yield from islice(free_points, MAX_APPROACH_POINTS if is_near_figures else 1)
