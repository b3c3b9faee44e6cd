"""The standing figures that a moving figure must avoid: their corners, and collisions with them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from math import cos, pi, sin

import numpy as np
import shapely
from numpy.typing import NDArray

from skirmish_rules.distances import BASE_DIAMETER, CONTACT_TOLERANCE, Point
from skirmish_rules.table.arrays import FloatArray, SegmentArray, build_segment_array
from skirmish_rules.table.corners import CornerArray, extract_corners
from skirmish_rules.table.terrain import OBSTACLE_MARGIN, ROUNDING_TOLERANCE

OCTAGON_OFFSETS = [
    (round(radius * cos(i * pi / 4)), round(radius * sin(i * pi / 4)))
    for radius in [(BASE_DIAMETER + CONTACT_TOLERANCE + OBSTACLE_MARGIN) / cos(pi / 8)]
    for i in range(8)
]
"""The vertices of an octagon around a figure, whose edges a base can follow without contact."""

_OCTAGON_CORNERS = extract_corners(shapely.polygons([OCTAGON_OFFSETS]), is_obstacle=True)

# These three are squared distances between the centres of two bases.
_OVERLAP_THRESHOLD = (BASE_DIAMETER - ROUNDING_TOLERANCE) ** 2
_ENEMY_CLEARANCE = (BASE_DIAMETER + CONTACT_TOLERANCE) ** 2
_CONTACT_THRESHOLD = (BASE_DIAMETER + CONTACT_TOLERANCE + 0.5) ** 2

type WallTest = Callable[[SegmentArray], list[bool]]
"""Returns whether each segment crosses a wall."""


class FigureObstacles:
    """The figures at `points`, as obstacles to a move from `start`.

    `wall_test` is needed only if a base could touch one of them through a wall.
    """

    def __init__(
        self,
        start: Point,
        points: Sequence[Point],
        enemy_flags: Sequence[bool],
        wall_test: WallTest | None,
    ) -> None:
        self.points, self._start, self._wall_test = points, start, wall_test
        self._coordinates = np.array(points, float)
        self._x, self._y = self._coordinates.T[..., None]
        self._is_enemy = np.array(enemy_flags)

    @cached_property
    def corners(self) -> CornerArray:
        corners = _OCTAGON_CORNERS[None].repeat(len(self.points), 0)
        corners[..., :2] += self._coordinates[:, None]
        return corners.reshape(-1, corners.shape[-1])

    def is_path_blocked(self, points: Sequence[Point]) -> bool:
        free_fractions = np.ones(len(points) - 1)
        self.limit_free_fractions(build_segment_array(pairwise(points)), free_fractions)
        return bool(free_fractions.min() < 1)

    def limit_free_fractions(self, segments: SegmentArray, free_fractions: FloatArray) -> None:
        """Reduce each of `free_fractions` to where its segment first hits a figure."""
        start_x, start_y, end_x, end_y = segments.T
        dx, dy = end_x - start_x, end_y - start_y
        offset_x, offset_y = self._x - start_x, self._y - start_y
        squared_lengths = np.maximum(dx * dx + dy * dy, 1)
        projections = offset_x * dx + offset_y * dy
        squared_offsets = offset_x * offset_x + offset_y * offset_y
        nearest_fractions = np.minimum(np.maximum(projections / squared_lengths, 0), 1)
        approaches = nearest_fractions * (2 * projections - nearest_fractions * squared_lengths)
        # Most pairs of a figure and a segment are far apart, and need no exact test.
        pair_indices = (squared_offsets - approaches < _CONTACT_THRESHOLD).ravel().nonzero()[0]
        if not len(pair_indices):
            return
        figure_indices, segment_indices = np.divmod(pair_indices, len(segments))
        segments = segments.take(segment_indices, 0)
        fractions = self._compute_contact_fractions(
            segments,
            self._is_enemy[figure_indices],
            squared_lengths[segment_indices],
            projections.take(pair_indices),
            squared_offsets.take(pair_indices),
        )
        if self._wall_test:
            figure_points = self._coordinates[figure_indices]
            is_behind_wall = _test_wall_at(
                self._wall_test, segments, np.minimum(fractions, 1), figure_points
            ) & _test_wall_at(
                self._wall_test, segments, nearest_fractions.take(pair_indices), figure_points
            )
            fractions[is_behind_wall] = 1
        np.minimum.at(free_fractions, segment_indices, fractions)

    def _compute_contact_fractions(
        self,
        segments: SegmentArray,
        is_enemy: NDArray[np.bool_],
        squared_lengths: FloatArray,
        projections: FloatArray,
        squared_offsets: FloatArray,
    ) -> FloatArray:
        """Return where each of `segments` hits the figure that it is paired with, or at least 1."""
        # Enemy contact ends a move, so a segment may touch an enemy only if its end does.
        ends_apart = squared_offsets - 2 * projections + squared_lengths > _CONTACT_THRESHOLD
        clearances = np.where(is_enemy & ends_apart, _ENEMY_CLEARANCE, _OVERLAP_THRESHOLD)
        discriminants = projections * projections - squared_lengths * (squared_offsets - clearances)
        fractions = np.maximum(projections - np.sqrt(abs(discriminants)), 0) / squared_lengths
        # Moving away is never blocked, so that overlapping figures can separate: one may have
        # stood up underneath the other.
        fractions[(projections <= 0) | (discriminants <= 0)] = 1
        is_waypoint = (segments[:, 0] != self._start[0]) | (segments[:, 1] != self._start[1])
        fractions[is_enemy & is_waypoint & (squared_offsets < _CONTACT_THRESHOLD)] = 0
        return fractions


def _test_wall_at(
    wall_test: WallTest, segments: SegmentArray, fractions: FloatArray, points: FloatArray
) -> NDArray[np.bool_]:
    """Return whether a wall separates each of `points` from its fraction along its segment."""
    starts, ends = segments[:, :2], segments[:, 2:]
    sample_points = (starts + (ends - starts) * fractions[:, None]).round()
    return np.array(wall_test(np.hstack([sample_points, points])))
