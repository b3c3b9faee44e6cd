"""A slow, obvious pathfinder on shapely alone, with no index, pruning, tiles or sectors."""

from itertools import combinations
from math import inf

import numpy as np
import shapely

from skirmish_rules.distances import BASE_DIAMETER, BASE_RADIUS
from skirmish_rules.table.shapes import build_piece_polygon
from skirmish_rules.table.terrain import SLOW_KINDS
from tests.support.random_terrain import build_terrain_union

FIGURE_CLEARANCE = BASE_DIAMETER + 170
WALL_MARGIN = 80
"""The oracle keeps further from obstacles than the outlines that the real search follows."""


def compute_oracle_costs(table, start, goals, figure_points=(), max_distance=inf):
    """Return the least cost from `start` to each of `goals`, by Bellman-Ford over all vertices."""
    obstacles = shapely.union_all(
        [
            *(
                shapely.Point(point).buffer(FIGURE_CLEARANCE, quad_segs=3)
                for point in figure_points
            ),
            *(
                build_piece_polygon(piece).buffer(piece.clearance + WALL_MARGIN, quad_segs=2)
                for piece in table.terrain
                if piece.kind == "wall"
            ),
        ]
    )
    slow_terrain = build_terrain_union(table, *SLOW_KINDS)
    vertices = shapely.get_coordinates([obstacles.buffer(2, join_style="mitre"), slow_terrain])
    is_on_table = (vertices >= BASE_RADIUS) & (vertices <= table.width - BASE_RADIUS)
    is_near = np.hypot(*(vertices - start).T) <= max_distance
    points = np.vstack([[start], goals, vertices[is_on_table.all(1) & is_near]])
    pairs = np.array(list(combinations(range(len(points)), 2)))
    segments = shapely.linestrings(points[pairs])
    shapely.prepare(obstacles)
    is_clear = ~shapely.intersects(obstacles, segments)
    segments, (sources, targets) = segments[is_clear], pairs[is_clear].T
    edge_costs = np.full((len(points), len(points)), inf)
    edge_costs[sources, targets] = edge_costs[targets, sources] = shapely.length(
        segments
    ) + shapely.length(shapely.intersection(segments, slow_terrain.buffer(-1)))
    # A path may end at a goal, but not turn there.
    edge_costs[1 : len(goals) + 1] = inf
    np.fill_diagonal(edge_costs, 0)
    costs = edge_costs[0]
    while ((relaxed_costs := (costs[:, None] + edge_costs).min(0)) < costs).any():
        costs = relaxed_costs
    return costs[1 : len(goals) + 1].tolist()
