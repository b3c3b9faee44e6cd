"""The path graph of a table, and searches in it for goals beyond one move."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from math import dist, inf

import numpy as np

from skirmish_rules.distances import BASE_DIAMETER, INCH, Point
from skirmish_rules.table.arrays import SegmentArray, build_segment_array, measure_lengths
from skirmish_rules.table.corners import CornerArray, build_free_corners
from skirmish_rules.table.figure_obstacles import FigureObstacles
from skirmish_rules.table.layer import Layer
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.patch import Edge, Node, Patch
from skirmish_rules.table.path_tree import PathTree
from skirmish_rules.table.segment_trace import SegmentTrace
from skirmish_rules.table.tiles import Tile

DETOUR_STEPS = (3 * INCH // 2, 6 * INCH, inf)
"""The detours that successive searches allow. A small one needs few corners, and usually does."""

TILED_ESTIMATE_WEIGHT = 1.1
"""A path across tiles may cost this many times the least. Among many walls hundreds of paths are
nearly equal, and proving one the cheapest would visit every tile near any of them."""

MAX_STRAIGHTENED_POINTS = 12

ENCLOSURE_NODE_COUNT = 1000
"""After this many nodes, a search tests whether its goals are enclosed in an area of fewer. It
would otherwise visit the whole table to learn that a room's door is closed."""


class PathGraph:
    """The corners of the walkable surfaces of a table, and the edges between them."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer

    @cached_property
    def root_tile(self) -> Tile:
        return Tile.from_layer(self.layer)

    def get_node(self, point: Point) -> Node:
        return *point, self.layer.elevation

    def trace_segments(
        self, figures: FigureObstacles | None, segments: SegmentArray
    ) -> SegmentTrace:
        """Trace `segments` through the terrain and `figures`."""
        trace = self.layer.trace_segments(segments)
        if figures:
            figures.limit_free_fractions(segments, trace.free_fractions)
        return trace

    def build_patch(
        self,
        corner_arrays: list[CornerArray],
        figures: FigureObstacles | None,
        start: Point,
        goals: Sequence[Point],
        max_cost: float,
    ) -> Patch:
        """Return the patch of these corners for paths from `start`, to any of `goals` if given."""
        corners = np.concatenate(corner_arrays)
        endpoint_x, endpoint_y = np.array([start, *goals], float).T[..., None]
        distances = measure_lengths(corners[:, 0] - endpoint_x, corners[:, 1] - endpoint_y)
        remaining_distances = distances[1:].min(0) if goals else np.zeros(len(corners))
        return Patch(
            self.layer.elevation,
            corners,
            partial(self.trace_segments, figures),
            np.array([distances[0], remaining_distances]),
            max_cost,
        )

    def find_path(
        self,
        start: Point,
        goals: Sequence[Point],
        figures: FigureObstacles | None = None,
        cost_range: tuple[float, float] = (0, inf),
        max_node_count: float = inf,
    ) -> MovePath | None:
        """Return the cheapest path from `start` to any of `goals`, or None.

        Its cost must be known to be at least `cost_range[0]`, and may be at most `cost_range[1]`.
        The search gives up after visiting `max_node_count` nodes.
        """
        min_cost, max_cost = cost_range
        if self.root_tile.is_divided:
            path = _GoalSearch(self, start, goals, figures, max_cost).find_path(max_node_count)
            return path and self._remove_needless_portals(path, figures)
        min_cost = max(min_cost, min(dist(start, goal) for goal in goals))
        for cost_limit in sorted({min(min_cost + detour, max_cost) for detour in DETOUR_STEPS}):
            if path := _GoalSearch(self, start, goals, figures, cost_limit).find_path(
                max_node_count
            ):
                return path
        return None

    def _remove_needless_portals(self, path: MovePath, figures: FigureObstacles | None) -> MovePath:
        """Straighten the start of `path`, which is the part that the next move follows."""
        points = path.points[:MAX_STRAIGHTENED_POINTS]
        later_points = path.points[MAX_STRAIGHTENED_POINTS:]
        patch = self.build_patch([build_free_corners(points)], figures, points[0], (), inf)
        tree = PathTree(self.get_node(points[0]), patch.list_edges)
        if (end := tree.extend({self.get_node(points[-1])})) is None:
            return path
        original_cost = (
            self.layer.trace_segments(build_segment_array(pairwise(points))).compute_costs().sum()
        )
        saving = int(original_cost) - tree.costs[end]
        return MovePath((*tree.list_points(end), *later_points), path.cost - saving)


class _GoalSearch:
    """One search. It builds the patch of a tile when it first enters the tile."""

    def __init__(
        self,
        graph: PathGraph,
        start: Point,
        goals: Sequence[Point],
        figures: FigureObstacles | None,
        max_cost: float,
    ) -> None:
        self._graph, self._start, self._goals = graph, start, goals
        self._figures, self._max_cost = figures, max_cost
        self._extra_corners = build_free_corners([start, *goals])
        affected_squares = [(*point, 0) for point in (start, *goals)]
        if figures:
            figure_corners = graph.layer.filter_contained_corners(figures.corners)
            self._extra_corners = np.concatenate([self._extra_corners, figure_corners])
            affected_squares += [(*point, 2 * BASE_DIAMETER) for point in figures.points]
        self._affected_tiles = {
            tile
            for square in affected_squares
            for tile in graph.root_tile.list_leaves_near(*square)
        }
        self._patches: dict[Tile, Patch] = {}
        self._estimate_weight = TILED_ESTIMATE_WEIGHT if graph.root_tile.is_divided else 1

    def find_path(self, max_node_count: float) -> MovePath | None:
        tree, goal_nodes = self._build_tree(), set(map(self._graph.get_node, self._goals))
        goal = tree.extend(goal_nodes, min(max_node_count, ENCLOSURE_NODE_COUNT))
        if goal is None and not (tree.is_complete or all(map(self._is_enclosed, self._goals))):
            goal = tree.extend(goal_nodes, max_node_count)
        return goal and MovePath(tree.list_points(goal), tree.costs[goal])

    def _is_enclosed(self, goal: Point) -> bool:
        """Return whether a short search from `goal` proves that no path joins it to the start."""
        tree = _GoalSearch(self._graph, goal, [self._start], None, inf)._build_tree()
        start_node = tree.extend({self._graph.get_node(self._start)}, ENCLOSURE_NODE_COUNT)
        return start_node is None and tree.is_complete

    def _build_tree(self) -> PathTree:
        return PathTree(
            self._graph.get_node(self._start),
            self._list_edges,
            self._max_cost,
            self._measure_remaining_distance,
            self._estimate_weight,
        )

    def _measure_remaining_distance(self, node: Node) -> float:
        point = node[:2]
        return min([dist(point, goal) for goal in self._goals])

    def _list_edges(self, node: Node) -> list[Edge]:
        edges = []
        for tile in self._graph.root_tile.list_leaves_near(node[0], node[1]):
            edges += self._get_patch(tile).list_edges(node)
        return edges

    def _get_patch(self, tile: Tile) -> Patch:
        if tile not in self._affected_tiles:
            return tile.patch
        if tile not in self._patches:
            self._patches[tile] = self._graph.build_patch(
                [tile.filter_corners(self._extra_corners), tile.corners, tile.portals],
                self._figures,
                self._start,
                self._goals,
                self._max_cost,
            )
        return self._patches[tile]
