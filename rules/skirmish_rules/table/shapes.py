"""The polygons of terrain pieces, and those that a base's radius adds around them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from weakref import WeakValueDictionary

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from skirmish_rules.distances import CONTACT_TOLERANCE
from skirmish_rules.table.arrays import ShapeArray
from skirmish_rules.table.corners import CornerArray, extract_corners
from skirmish_rules.table.terrain import (
    IMPASSABLE_KINDS,
    OBSTACLE_MARGIN,
    ROUNDING_TOLERANCE,
    SLOW_KINDS,
    THIN_PIECE_THICKNESS,
    Piece,
)

type PolygonalShape = Polygon | MultiPolygon


def build_polylines(outlines: Sequence[Sequence[tuple[float, float]]]) -> ShapeArray:
    """Return a `LineString` for each of `outlines`, which must have at least two points."""
    if not outlines:
        return np.empty(0, object)
    coordinates = np.fromiter(chain.from_iterable(chain.from_iterable(outlines)), float)
    indices = np.arange(len(outlines)).repeat([len(outline) for outline in outlines])
    return np.asarray(shapely.linestrings(coordinates.reshape(-1, 2), indices=indices))


def close_polylines(polylines: ShapeArray) -> ShapeArray:
    """Return the polygon that each of `polylines` encloses."""
    if not len(polylines):
        return polylines
    coordinates, indices = shapely.get_coordinates(polylines, return_index=True)
    return np.asarray(shapely.polygons(shapely.linearrings(coordinates, indices=indices)))


def build_piece_polygons(pieces: Sequence[Piece]) -> ShapeArray:
    shapes = build_polylines([piece.outline for piece in pieces])
    is_thin = np.array([piece.thin for piece in pieces], bool)
    shapes[is_thin] = shapely.buffer(
        shapes[is_thin], THIN_PIECE_THICKNESS / 2, cap_style="flat", join_style="bevel"
    )
    shapes[~is_thin] = close_polylines(shapes[~is_thin])
    return shapes


def build_piece_polygon(piece: Piece) -> PolygonalShape:
    polygon: PolygonalShape = build_piece_polygons([piece])[0]
    return polygon


def build_footprint(piece: Piece) -> PolygonalShape:
    """Return the area in which a figure's centre cannot stop, because its base overlaps `piece`."""
    return build_piece_polygon(piece).buffer(piece.clearance - ROUNDING_TOLERANCE)


def build_offset_outlines(shapes: ShapeArray, clearances: Sequence[int]) -> ShapeArray:
    """Return, for each of `shapes`, a polygon whose boundary a base can follow without contact."""
    offsets = np.add(clearances, OBSTACLE_MARGIN)
    return shapely.buffer(shapes, offsets, join_style="mitre", mitre_limit=1)


class TerrainShapes:
    """The polygons of `pieces`. Each kind is built on first use, for all pieces at once."""

    def __init__(self, pieces: tuple[Piece, ...]) -> None:
        self.bodies = build_piece_polygons(pieces)
        self.slow_bodies = self.bodies[[piece.kind in SLOW_KINDS for piece in pieces]]
        self._walls = [piece for piece in pieces if piece.kind in IMPASSABLE_KINDS]
        self._wall_bodies = self.bodies[[piece.kind in IMPASSABLE_KINDS for piece in pieces]]

    @cached_property
    def blocked_areas(self) -> ShapeArray:
        """The area around each wall that a figure's centre cannot cross, with coarse arcs."""
        radii = [wall.clearance - ROUNDING_TOLERANCE for wall in self._walls]
        return shapely.buffer(self._wall_bodies, radii, quad_segs=2)

    @cached_property
    def wall_corners(self) -> CornerArray:
        clearances = [wall.clearance for wall in self._walls]
        outlines = build_offset_outlines(self._wall_bodies, clearances)
        return extract_corners(outlines, is_obstacle=True)

    @cached_property
    def has_overlappable_walls(self) -> bool:
        return any(wall.give for wall in self._walls)

    @cached_property
    def has_thin_walls(self) -> bool:
        """Whether two bases can touch through a wall. A polygon can be narrow too, or taper."""
        if any(wall.thin or wall.give for wall in self._walls):
            return True
        eroded_bodies = shapely.buffer(self._wall_bodies, -CONTACT_TOLERANCE, join_style="mitre")
        thick_parts = shapely.buffer(
            eroded_bodies, CONTACT_TOLERANCE + ROUNDING_TOLERANCE, join_style="mitre", mitre_limit=2
        )
        return not shapely.covers(thick_parts, self._wall_bodies).all()


_shapes_by_pieces: WeakValueDictionary[tuple[Piece, ...], TerrainShapes] = WeakValueDictionary()


@lru_cache(maxsize=4)
def get_terrain_shapes(pieces: tuple[Piece, ...]) -> TerrainShapes:
    """Return the shapes of `pieces`, which matches on equal tables share.

    Except for the four most recently used, they are freed once no match references them.
    """
    shapes = _shapes_by_pieces[pieces] = _shapes_by_pieces.get(pieces) or TerrainShapes(pieces)
    return shapes
