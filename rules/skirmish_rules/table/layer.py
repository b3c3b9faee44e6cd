"""A layer: one flat walkable surface, with the walls and slow terrain on it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from skirmish_rules.distances import BASE_RADIUS, Point
from skirmish_rules.table.arrays import (
    SegmentArray,
    build_segment_array,
    measure_lengths,
)
from skirmish_rules.table.corners import CornerArray, build_free_corners, extract_corners
from skirmish_rules.table.polygon_index import PolygonIndex
from skirmish_rules.table.segment_trace import SegmentTrace
from skirmish_rules.table.shapes import TerrainShapes
from skirmish_rules.table.terrain import OBSTACLE_MARGIN


class Layer:
    """A surface of `width` by `height`, on which the pieces of `shape_sets` limit movement."""

    elevation = 0
    """The surface's height above the table, which is the third coordinate of its graph nodes."""

    def __init__(
        self, width: int, height: int, shape_sets: Sequence[TerrainShapes], has_slow_terrain: bool
    ) -> None:
        self.width, self.height = width, height
        self._shape_sets = shape_sets
        slow_bodies = [
            body for shapes in shape_sets if has_slow_terrain for body in shapes.slow_bodies
        ]
        # Overlapping slow terrain counts once.
        self._slow_areas = shapely.get_parts(shapely.union_all(slow_bodies))
        self._index = PolygonIndex(
            np.concatenate([self._slow_areas, *(shapes.blocked_areas for shapes in shape_sets)])
        )

    @cached_property
    def corners(self) -> CornerArray:
        """The corners of the walls and slow terrain. Some are inside other walls."""
        slow_outlines = shapely.buffer(self._slow_areas, OBSTACLE_MARGIN, join_style="mitre")
        corner_arrays = [shapes.wall_corners for shapes in self._shape_sets]
        return self.filter_contained_corners(
            np.concatenate([extract_corners(slow_outlines, is_obstacle=False), *corner_arrays])
        )

    def filter_contained_corners(self, corners: CornerArray) -> CornerArray:
        """Return those of `corners` at which a base is entirely on this layer."""
        x, y = corners[:, 0], corners[:, 1]
        margins = np.minimum(np.minimum(x, self.width - x), np.minimum(y, self.height - y))
        return corners[margins >= BASE_RADIUS]

    def filter_unblocked_corners(self, corners: CornerArray) -> CornerArray:
        return corners[self.trace_segments(corners[:, (0, 1, 0, 1)]).free_fractions > 0]

    def trace_segments(self, segments: SegmentArray) -> SegmentTrace:
        segment_indices, shape_indices, fractions, weights = self._index.find_crossings(segments)
        fractions = np.minimum(np.maximum(fractions, 0), 1)
        is_slow = shape_indices < len(self._slow_areas)
        wall_weights = weights * ~is_slow
        entry_indices = (wall_weights * fractions > 0).nonzero()[0]
        # The weights behind a segment's start sum to 0, unless it starts inside a wall.
        start_depths = np.bincount(segment_indices, wall_weights * (fractions == 0), len(segments))
        free_fractions = (start_depths == 0).astype(float)
        np.minimum.at(free_fractions, segment_indices[entry_indices], fractions[entry_indices])
        slow_indices = is_slow.nonzero()[0]
        return SegmentTrace(
            measure_lengths(segments[:, 2] - segments[:, 0], segments[:, 3] - segments[:, 1]),
            free_fractions,
            segment_indices[slow_indices],
            fractions[slow_indices],
            weights[slow_indices],
        )

    def list_blocked_flags(self, segments: Sequence[tuple[Point, Point]]) -> list[bool]:
        """Return whether a base that moves along each of `segments` hits a wall."""
        free_fractions = self.trace_segments(build_segment_array(segments)).free_fractions
        return [fraction < 1 for fraction in free_fractions.tolist()]

    def is_segment_blocked(self, start: Point, end: Point) -> bool:
        return self.list_blocked_flags([(start, end)])[0]

    def is_point_free(self, point: Point) -> bool:
        return len(self.filter_unblocked_corners(build_free_corners([point]))) > 0

    def list_free_intervals(self, start: Point, end: Point) -> list[tuple[float, float]]:
        """Return the intervals of the segment that no wall blocks, as distances from `start`."""
        segments = build_segment_array([(start, end)])
        _, shape_indices, fractions, weights = self._index.find_crossings(segments)
        is_wall = shape_indices >= len(self._slow_areas)
        order = fractions[is_wall].argsort()
        length = float(measure_lengths(*(segments[0, 2:] - segments[0, :2])))
        bounds = np.concatenate([[0], fractions[is_wall][order].clip(0, 1) * length, [length]])
        depths = np.concatenate([[0], weights[is_wall][order].cumsum()])
        is_free = (depths == 0) & (np.diff(bounds) >= 1)
        return list(zip(bounds[:-1][is_free].tolist(), bounds[1:][is_free].tolist(), strict=True))
