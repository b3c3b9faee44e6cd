"""Collision tests and movement costs for one figure's move: walls, slow terrain and figures."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat, starmap
from math import dist, inf
from typing import NamedTuple

# These load shapely and numpy, which open play never needs.
lazy import numpy as np

from skirmish_rules.commands import MAX_WAYPOINTS
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CONTACT_TOLERANCE,
    Point,
    measure_gap,
    offset_point_toward,
)
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.geometry import TableGeometry, get_geometry
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.terrain import ROUNDING_TOLERANCE
lazy from skirmish_rules.table.arrays import SegmentArray, build_segment_array
lazy from skirmish_rules.table.figure_obstacles import FigureObstacles
lazy from skirmish_rules.table.move_tree import MoveTree
lazy from skirmish_rules.table.segment_trace import SegmentTrace

type Segment = tuple[Point, Point]

BACKTRACK_DISTANCE = BASE_RADIUS // 2

MAX_CACHED_CONSTRAINTS = 4
"""Per geometry. A move's reach, its previews and the move itself then share one tree."""

MAX_CACHED_SEGMENTS = 64


class Mover(NamedTuple):
    """Everything but the terrain that one move depends on."""

    start: Point
    allowance: int
    can_leave_table: bool
    ignores_slow_terrain: bool
    nearby_figures: tuple[tuple[Point, bool], ...]
    """The point of each other figure, and whether it is an enemy."""


class MovementConstraints:
    """The limits on one move. Obtain them from `get_movement_constraints`."""

    def __init__(self, geometry: TableGeometry, mover: Mover) -> None:
        self.geometry, self.start, self.allowance = geometry, mover.start, mover.allowance
        self.can_leave_table = mover.can_leave_table
        self.graph = geometry.sure_footed_graph if mover.ignores_slow_terrain else geometry.graph
        self.figure_points = [point for point, _ in mover.nearby_figures]
        self._nearby_figures = mover.nearby_figures
        self._costs_by_segment: dict[Segment, float] = {}
        self._last_trace: tuple[tuple[Segment, ...], SegmentTrace] | None = None

    @cached_property
    def figures(self) -> FigureObstacles | None:
        """The nearby figures as obstacles, or None if there are none."""
        if not self._nearby_figures:
            return None
        is_near_wall = any(map(self.geometry.has_thin_wall_near, self.figure_points))
        return FigureObstacles(
            self.start,
            self.figure_points,
            [is_enemy for _, is_enemy in self._nearby_figures],
            self.geometry.list_wall_crossing_flags if is_near_wall else None,
        )

    @cached_property
    def tree(self) -> MoveTree:
        return MoveTree(self.graph, self.figures, self.start, self.allowance)

    def is_on_table(self, point: Point) -> bool:
        return self.geometry.contains_point(point) or (
            self.can_leave_table and self.geometry.is_at_edge(point)
        )

    def is_clear_of_figures(self, point: Point) -> bool:
        return (
            min(map(dist, self.figure_points, repeat(point)), default=BASE_DIAMETER)
            >= BASE_DIAMETER - ROUNDING_TOLERANCE
        )

    def list_touched_enemies(self, point: Point) -> list[Point]:
        """Return the point of each enemy whose base a base at `point` would touch."""
        return [
            figure_point
            for figure_point, is_enemy in self._nearby_figures
            if is_enemy and measure_gap(point, figure_point) <= CONTACT_TOLERANCE
        ]

    def can_stop_at(self, point: Point) -> bool:
        return (
            self.is_on_table(point)
            and self.is_clear_of_figures(point)
            and self.geometry.can_stand_at(point)
            and not (self.geometry.has_thin_walls and self._is_touching_enemy_through_wall(point))
        )

    def trace_segments(self, segments: SegmentArray) -> SegmentTrace:
        return self.graph.trace_segments(self.figures, segments)

    def compute_segment_costs(self, segments: Sequence[Segment]) -> list[float]:
        """Return the movement cost of each of `segments`, or infinity if it is blocked."""
        known_costs = self._costs_by_segment
        if new_segments := [segment for segment in segments if segment not in known_costs]:
            new_costs = self._trace_path(tuple(new_segments)).compute_costs()
            known_costs = known_costs | dict(zip(new_segments, new_costs.tolist(), strict=True))
            self._costs_by_segment = known_costs if len(known_costs) <= MAX_CACHED_SEGMENTS else {}
        return [known_costs[segment] for segment in segments]

    def measure_free_distance(self, end: Point) -> float:
        """Return how far the figure can move straight toward `end` before it hits anything."""
        trace = self._trace_path(((self.start, end),))
        return float(trace.free_fractions[0] * trace.lengths[0])

    def build_path(self, points: tuple[Point, ...]) -> MovePath | None:
        """Return the path through `points` with its cost, or None if it is blocked."""
        if not all(map(self.geometry.contains_point, points[1:-1])):
            return None
        cost = sum(self.compute_segment_costs(list(pairwise(points))))
        return MovePath(points, int(cost)) if cost < inf else None

    def truncate_path(self, path: MovePath) -> MovePath | None:
        """Return the longest prefix of `path` that is a legal move, or None."""
        if (
            path.cost <= self.allowance
            and len(path.points) <= MAX_WAYPOINTS + 2
            and self.can_stop_at(path.points[-1])
        ):
            return path
        for points in self._iter_prefixes(path.points[: MAX_WAYPOINTS + 2]):
            if self.can_stop_at(points[-1]):
                prefix = self.build_path(points)
                if prefix is not None and prefix.cost <= self.allowance:
                    return prefix
        return None

    def _trace_path(self, segments: tuple[Segment, ...]) -> SegmentTrace:
        """Trace `segments`, or reuse the last trace: a path is often built and then truncated."""
        if self._last_trace is None or self._last_trace[0] != segments:
            self._last_trace = segments, self.trace_segments(build_segment_array(segments))
        return self._last_trace[1]

    def _iter_prefixes(self, points: tuple[Point, ...]) -> Iterator[tuple[Point, ...]]:
        """Yield prefixes within `allowance`, longest first, at steps of `BACKTRACK_DISTANCE`."""
        segments = list(pairwise(points))
        # Later segments start beyond `allowance`, and may cross the whole table.
        start_distances = accumulate(starmap(dist, segments), initial=0)
        del segments[sum(distance < self.allowance for distance in start_distances) :]
        trace = self._trace_path(tuple(segments))
        spent_costs = accumulate(trace.compute_costs()[:-1].tolist(), initial=0)
        max_costs = np.array([max(self.allowance - cost, 0) for cost in spent_costs], float)
        max_distances = trace.compute_max_distances(max_costs).tolist()
        for index, max_distance in reversed(list(enumerate(max_distances))):
            start, end = segments[index]
            for distance in range(int(max_distance) - ROUNDING_TOLERANCE, 0, -BACKTRACK_DISTANCE):
                yield *points[: index + 1], offset_point_toward(start, end, distance)

    def _is_touching_enemy_through_wall(self, point: Point) -> bool:
        return any(
            self.geometry.has_wall_between(point, enemy_point)
            for enemy_point in self.list_touched_enemies(point)
        )


def build_mover(
    state: State, figure: Figure, allowance: int, ignored_figure: Figure | None = None
) -> Mover:
    start, ignored_ids = figure.point, (figure.id, ignored_figure.id if ignored_figure else None)
    max_distance = allowance + BASE_DIAMETER + CONTACT_TOLERANCE
    nearby_figures = [
        (other_figure.at, not state.is_allied(figure, other_figure))
        for other_figure in state.figures.values()
        if other_figure.at
        and round(dist(other_figure.at, start)) <= max_distance
        and other_figure.standing
        and other_figure.id not in ignored_ids
    ]
    is_carrier, is_sure_footed = figure.loot is not None, figure.has_ability("sure_footed")
    return Mover(start, allowance, is_carrier, is_sure_footed, tuple(nearby_figures))


def get_movement_constraints(
    state: State, figure: Figure, allowance: int, ignored_figure: Figure | None = None
) -> MovementConstraints:
    """Return the limits on a move by `figure` with `allowance`, without `ignored_figure`."""
    geometry, mover = get_geometry(state), build_mover(state, figure, allowance, ignored_figure)
    cache = geometry.constraints_cache
    constraints: MovementConstraints = cache.pop(mover, None) or MovementConstraints(
        geometry, mover
    )
    cache[mover] = constraints
    if len(cache) > MAX_CACHED_CONSTRAINTS:
        cache.popitem(last=False)
    return constraints
