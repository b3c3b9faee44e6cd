"""The shortest-path tree of one move, from which both its paths and its reach are read."""

from functools import cached_property
from math import dist

import numpy as np

from skirmish_rules.commands import MAX_WAYPOINTS
from skirmish_rules.distances import Point
from skirmish_rules.table.arrays import build_segment_array
from skirmish_rules.table.corners import Sector, build_free_corners, build_sector
from skirmish_rules.table.figure_obstacles import FigureObstacles
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.path_graph import PathGraph
from skirmish_rules.table.path_tree import PathTree

MAX_FREE_TURN_DISTANCE = 100
"""A last segment this short may leave its sector, to reach the wall just beside a corner."""


class MoveTree:
    """The cheapest path from `start` to each corner that costs at most `allowance`.

    Every path ends with a straight segment inside the sector of one of those corners. The reach is
    the union of those sectors, so a point is in it exactly if it has a path within `allowance`.
    """

    def __init__(
        self, graph: PathGraph, figures: FigureObstacles | None, start: Point, allowance: int
    ) -> None:
        self._graph, self._figures = graph, figures
        corner_arrays = [
            tile.corners for tile in graph.root_tile.list_leaves_near(*start, allowance)
        ]
        if figures:
            corner_arrays.append(graph.layer.filter_contained_corners(figures.corners))
        corner_arrays.append(build_free_corners([start]))
        self._patch = graph.build_patch(corner_arrays, figures, start, (), allowance)
        self._tree = PathTree(graph.get_node(start), self._patch.list_edges, allowance)
        self._tree.extend()

    @cached_property
    def branches(self) -> list[tuple[MovePath, Sector]]:
        """The path to the start and to each corner, with the directions that may extend it."""
        tree, corners = self._tree, self._patch.build_corner_map()
        start = tree.root[:2]
        branches = {tree.root: (MovePath((start,), 0), Sector(start))}
        for node, cost in tree.costs.items():
            if (parent := tree.parents.get(node)) not in branches:
                continue
            parent_path, parent_sector = branches[parent]
            if len(parent_path.points) <= MAX_WAYPOINTS:
                is_taut = parent == tree.root or (
                    bool(corners[parent].is_obstacle) and parent_sector.contains_point(node[:2])
                )
                branches[node] = (
                    MovePath((*parent_path.points, node[:2]), cost),
                    build_sector(corners[node], parent[:2], is_taut),
                )
        return list(branches.values())

    def find_paths(self, goals: list[Point]) -> list[MovePath | None]:
        """Return the cheapest path to each of `goals`, or None. It may exceed the allowance."""
        candidates = [
            (goal_index, path)
            for goal_index, goal in enumerate(goals)
            for path, sector in self.branches
            if sector.contains_point(goal) or dist(sector.origin, goal) <= MAX_FREE_TURN_DISTANCE
        ]
        segments = build_segment_array(
            (path.points[-1], goals[goal_index]) for goal_index, path in candidates
        )
        costs = self._graph.trace_segments(self._figures, segments).compute_costs()
        costs += [path.cost for _, path in candidates]
        best_paths: list[MovePath | None] = [None] * len(goals)
        for index in costs.argsort(stable=True)[: np.isfinite(costs).sum()].tolist():
            goal_index, path = candidates[index]
            if best_paths[goal_index] is None:
                best_paths[goal_index] = MovePath(
                    (*path.points, goals[goal_index]), int(costs[index])
                )
        return best_paths
