"""The array types of the table's geometry, and conversions to them.

Importing this module loads numpy, so the modules that open play uses import it lazily.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from skirmish_rules.distances import Point

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type ShapeArray = NDArray[np.object_]
"""Shapely geometries."""

type SegmentArray = FloatArray
"""One row for each segment: `start_x, start_y, end_x, end_y`. The values are whole numbers."""


def build_segment_array(segments: Iterable[tuple[Point, Point]]) -> SegmentArray:
    return np.array([(*start, *end) for start, end in segments], float).reshape(-1, 4)


def measure_lengths(dx: FloatArray, dy: FloatArray) -> FloatArray:
    """Return the length of each vector. Unlike `hypot`, `sqrt` rounds alike on every machine."""
    return np.sqrt(dx * dx + dy * dy)
