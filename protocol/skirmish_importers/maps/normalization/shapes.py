"""Geometry that the normalization steps share. All lengths are in inches."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import dist

import numpy as np
import shapely
from msgspec import Struct
from numpy.typing import NDArray

from skirmish_rules.maps.piece_shapes import find_centre_line
from skirmish_rules.maps.table_plan import InchPoint, PlannedPiece
from skirmish_rules.table.arrays import ShapeArray

type RepairResult = tuple[list[PlannedPiece], list[InchPoint]]
"""All pieces after a step, and the point of each repair that it made."""

OPENING_KINDS = ("door", "window")

MAX_GAP = 0.1005
"""Pieces up to 0.1" apart look joined when drawn. The excess absorbs floating-point error."""

MIN_OVERLAP = 0.005
"""A shorter overlap is rounding error."""

MAX_NEARBY_PAIRS = 300_000
"""Bounds time and memory, which are quadratic in the number of edges drawn at one point."""

QUERY_BATCH_SIZE = 250


class PairLimitError(Exception):
    """A query found more than `MAX_NEARBY_PAIRS` pairs."""


class Axis(Struct, frozen=True):
    """A segment of a door or window, as a coordinate system: x is along it, and y across it."""

    start: InchPoint
    end: InchPoint
    half_thickness: float = 0

    @property
    def length(self) -> float:
        return dist(self.start, self.end)

    @property
    def midpoint(self) -> InchPoint:
        return self.to_table((self.length / 2, 0))

    def to_local(self, point: InchPoint) -> InchPoint:
        (cos, sin), dx, dy = self._direction, point[0] - self.start[0], point[1] - self.start[1]
        return dx * cos + dy * sin, dy * cos - dx * sin

    def to_table(self, local_point: InchPoint) -> InchPoint:
        (cos, sin), (x, y) = self._direction, local_point
        return round_point((self.start[0] + x * cos - y * sin, self.start[1] + x * sin + y * cos))

    def build_rectangle(self, half_depth: float) -> shapely.Polygon | shapely.MultiPolygon:
        """Return the rectangle that extends `half_depth` to each side of the axis."""
        return shapely.LineString([self.start, self.end]).buffer(half_depth, cap_style="flat")

    @property
    def _direction(self) -> tuple[float, float]:
        length = self.length
        return (self.end[0] - self.start[0]) / length, (self.end[1] - self.start[1]) / length


def list_axes(opening: PlannedPiece) -> list[Axis]:
    """Return the segments of a thin `opening`, or the long centre line of a polygonal one."""
    if opening.thin:
        return [Axis(start, end) for start, end in pairwise(opening.outline) if start != end]
    centre_line, half_thickness = find_centre_line(shapely.Polygon(opening.outline))
    start, end = centre_line.coords
    return [Axis((start[0], start[1]), (end[0], end[1]), half_thickness)]


def round_point(point: Iterable[float]) -> InchPoint:
    """Round `point` to the precision of a match's table."""
    x, y = point
    return round(float(x), 3), round(float(y), 3)


def find_nearby_pairs(
    shapes: ShapeArray, other_shapes: ShapeArray, max_distance: float
) -> NDArray[np.intp]:
    """Return a row of two indexes, into `shapes` and `other_shapes`, for each nearby pair."""
    tree = shapely.STRtree(other_shapes)
    batches, pair_count = [np.empty((0, 2), np.intp)], 0
    for offset in range(0, len(shapes), QUERY_BATCH_SIZE):
        pairs = tree.query(shapes[offset : offset + QUERY_BATCH_SIZE], "dwithin", max_distance).T
        batches.append(pairs + np.array([offset, 0]))
        if (pair_count := pair_count + len(pairs)) > MAX_NEARBY_PAIRS:
            raise PairLimitError
    return np.concatenate(batches)


def replace_pieces(
    pieces: Sequence[PlannedPiece], replacements: Mapping[int, Sequence[PlannedPiece]]
) -> list[PlannedPiece]:
    """Return `pieces`, in order, with each index in `replacements` replaced by its new pieces."""
    return [part for index, piece in enumerate(pieces) for part in replacements.get(index, [piece])]
