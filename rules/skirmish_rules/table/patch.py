"""A patch of the path graph: some corners of one layer, and the straight edges that join them."""

from collections import defaultdict
from collections.abc import Callable
from math import inf

import numpy as np

from skirmish_rules.table.arrays import FloatArray, SegmentArray, measure_lengths
from skirmish_rules.table.corners import Corner, CornerArray, build_tangency_matrix
from skirmish_rules.table.segment_trace import SegmentTrace

MAX_PATCH_CORNERS = 1200
"""A patch tests every pair of its corners. Beyond this many, it keeps the most direct."""

MAX_PATCH_EDGES = 100_000
"""Beyond this many, a patch traces only the shortest. Tangency prunes no edge of slow terrain."""

type Node = tuple[int, int, int]
"""A point and its layer's elevation. Patches that contain equal nodes are joined there."""

type Edge = tuple[Node, int]
"""The node that an edge leads to, and its cost."""

type SegmentTracer = Callable[[SegmentArray], SegmentTrace]


class Patch:
    """The edges between `corners` that can be on a path that costs at most `max_cost`.

    `cost_bounds` has two rows, with a lower bound for each corner on the cost before it and on the
    cost after it. All edges are tested in one call of `trace_segments`.
    """

    def __init__(
        self,
        elevation: int,
        corners: CornerArray,
        trace_segments: SegmentTracer,
        cost_bounds: FloatArray | None = None,
        max_cost: float = inf,
    ) -> None:
        if cost_bounds is None:
            cost_bounds = np.zeros((2, len(corners)))
        min_path_costs = cost_bounds[0] + cost_bounds[1]
        corner_indices = (min_path_costs <= max_cost).nonzero()[0]
        if len(corner_indices) > MAX_PATCH_CORNERS:
            corner_indices = np.sort(min_path_costs.argsort(stable=True)[:MAX_PATCH_CORNERS])
        self._corners = corners = corners.take(corner_indices, 0)
        costs_before, costs_after = cost_bounds.take(corner_indices, 1)
        points = corners[:, :2].copy()
        x, y = points.T
        dx, dy = x - x[:, None], y - y[:, None]
        lengths = measure_lengths(dx, dy)
        sources, targets = (
            build_tangency_matrix(corners, dx, dy, lengths)
            & (lengths > 0)
            & (lengths + costs_after <= (max_cost - costs_before)[:, None])
        ).nonzero()
        if len(sources) > MAX_PATCH_EDGES:
            edge_indices = np.sort(lengths[sources, targets].argsort(stable=True)[:MAX_PATCH_EDGES])
            sources, targets = sources[edge_indices], targets[edge_indices]
        segments = np.concatenate([points.take(sources, 0), points.take(targets, 0)], axis=1)
        costs = trace_segments(segments).compute_costs()
        is_open = costs < inf
        self._nodes: list[Node] = [(x, y, elevation) for x, y in points.astype(int).tolist()]
        self._edges: dict[Node, list[Edge]] = defaultdict(list)
        nodes, edges = self._nodes, self._edges
        for source, target, cost in zip(
            sources[is_open].tolist(),
            targets[is_open].tolist(),
            costs[is_open].astype(int).tolist(),
            strict=True,
        ):
            edges[nodes[source]].append((nodes[target], cost))

    def list_edges(self, node: Node) -> list[Edge]:
        return self._edges.get(node, [])

    def build_corner_map(self) -> dict[Node, Corner]:
        return dict(zip(self._nodes, map(Corner._make, self._corners.tolist()), strict=True))
