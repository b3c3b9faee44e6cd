"""Bulk conversion of terrain pieces to shapely geometry, in the pieces' own units."""

from collections.abc import Sequence
from math import dist

import numpy as np
import shapely

from skirmish_rules.maps.table_plan import PlannedPiece
from skirmish_rules.table.arrays import ShapeArray
from skirmish_rules.table.shapes import build_polylines, close_polylines
from skirmish_rules.table.terrain import Piece


def build_outline_shapes(pieces: Sequence[Piece | PlannedPiece]) -> ShapeArray:
    """Return a `LineString` for each thin piece, and a `Polygon` for each other piece."""
    shapes = build_polylines([piece.outline for piece in pieces])
    is_polygon = np.array([not piece.thin for piece in pieces], bool)
    shapes[is_polygon] = close_polylines(shapes[is_polygon])
    return shapes


def find_centre_line(polygon: shapely.Polygon) -> tuple[shapely.LineString, float]:
    """Return the long axis of `polygon`'s smallest enclosing rectangle, and its half thickness."""
    a, b, c, d = shapely.get_coordinates(shapely.oriented_envelope(polygon))[:4]
    if dist(a, b) < dist(b, c):
        a, b, c, d = b, c, d, a
    return shapely.LineString([(a + d) / 2, (b + c) / 2]), dist(b, c) / 2
