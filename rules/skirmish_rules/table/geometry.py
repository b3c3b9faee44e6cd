"""Geometric queries on a table's current terrain: its static pieces, doors, smoke and barriers."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property, lru_cache, wraps
from typing import Any, cast
from weakref import WeakValueDictionary, ref

# These load shapely and numpy, which open play never needs.
lazy import numpy as np
lazy import shapely

from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CONTACT_TOLERANCE,
    Point,
    clamp_base_to_area,
    measure_distance,
)
from skirmish_rules.state import State
from skirmish_rules.table.terrain import (
    IMPASSABLE_KINDS,
    ROUNDING_TOLERANCE,
    SHOT_BLOCKING_KINDS,
    SIGHT_BLOCKING_KINDS,
    SLOW_KINDS,
    Piece,
    Table,
    TerrainKind,
)
lazy from skirmish_rules.table.arrays import SegmentArray, build_segment_array
lazy from skirmish_rules.table.layer import Layer
lazy from skirmish_rules.table.path_graph import PathGraph
lazy from skirmish_rules.table.polygon_index import PolygonIndex
lazy from skirmish_rules.table.shapes import TerrainShapes, get_terrain_shapes

NEARBY_DISTANCE = BASE_DIAMETER + CONTACT_TOLERANCE + ROUNDING_TOLERANCE
"""No rule about where a figure stands depends on a piece that is further from its centre."""

BUFFER_TOLERANCE = BASE_RADIUS // 50
"""Exceeds how much too far shapely's buffer, which simplifies its input, can extend."""

SOLID_KINDS: tuple[TerrainKind, ...] = (*IMPASSABLE_KINDS, "solid")
"""The kinds that a base cannot stop on."""

MAX_CACHED_GEOMETRIES = 4
"""Per match. More than one, since the bot and previews also query with other doors open."""


def cache_weakly_by_instance[F: Callable[..., Any]](max_size: int) -> Callable[[F], F]:
    """Return an LRU cache decorator that references the function's first argument weakly.

    That argument is a table's entire geometry, which the cache must not keep alive.
    """

    def decorate_function(function: F) -> F:
        call_cached = lru_cache(max_size)(lambda reference, *args: function(reference(), *args))
        return cast(F, wraps(function)(lambda instance, *args: call_cached(ref(instance), *args)))

    return decorate_function


class TableGeometry:
    """The geometry of `table` with `features` on it. Obtain one from `get_geometry`."""

    def __init__(self, table: Table, features: tuple[Piece, ...]) -> None:
        self.width, self.height = table.width, table.height
        self.centre = table.width // 2, table.height // 2
        self.pieces = table.terrain + features
        # Static shapes are shared, so that opening a door buffers no wall again.
        self.static_shapes = get_terrain_shapes(table.terrain)
        self._shape_sets = [self.static_shapes, *([TerrainShapes(features)] if features else ())]
        self.has_overlappable_walls = any(
            shapes.has_overlappable_walls for shapes in self._shape_sets
        )
        """Whether a base may overlap any of the walls."""
        self.has_thin_walls = any(shapes.has_thin_walls for shapes in self._shape_sets)
        """Whether two bases can touch through any of the walls."""
        self.constraints_cache: OrderedDict[tuple[Any, ...], Any] = OrderedDict()
        """The cache of `get_movement_constraints`, stored here so that it has the same lifetime."""

    @cached_property
    def graph(self) -> PathGraph:
        return PathGraph(Layer(self.width, self.height, self._shape_sets, has_slow_terrain=True))

    @cached_property
    def sure_footed_graph(self) -> PathGraph:
        """The graph for a figure that slow terrain does not affect."""
        if not any(piece.kind in SLOW_KINDS for piece in self.pieces):
            return self.graph
        return PathGraph(Layer(self.width, self.height, self._shape_sets, has_slow_terrain=False))

    @cached_property
    def static_wall_graph(self) -> PathGraph:
        """The graph without slow terrain, doors or barriers, for planning several rounds ahead."""
        if len(self._shape_sets) == 1:
            return self.sure_footed_graph
        return _get_static_wall_graph(self.static_shapes, self.width, self.height)

    @cache_weakly_by_instance(4096)
    def measure_nearby_pieces(self, point: Point) -> dict[int, float]:
        """Return the distance of each piece within `NEARBY_DISTANCE`, by its index in `pieces`."""
        return self._body_index.measure_distances(point, NEARBY_DISTANCE)

    def can_stand_at(self, point: Point) -> bool:
        """Return whether a base at `point` overlaps no terrain that is solid or impassable."""
        for index, distance in self.measure_nearby_pieces(point).items():
            piece = self.pieces[index]
            gap = distance - piece.clearance + ROUNDING_TOLERANCE
            if piece.kind in SOLID_KINDS and (
                gap < 0 or (gap < BUFFER_TOLERANCE and not self.graph.layer.is_point_free(point))
            ):
                return False
        return True

    def has_thin_wall_near(self, point: Point) -> bool:
        """Return whether a base at `point` could touch another base through a wall."""
        return self.has_thin_walls and any(
            self.pieces[index].kind in IMPASSABLE_KINDS
            for index in self.measure_nearby_pieces(point)
        )

    def has_wall_within(self, max_distance: int, point: Point) -> bool:
        distances = self._body_index.measure_distances(point, max_distance)
        return any(self.pieces[index].kind in IMPASSABLE_KINDS for index in distances)

    def list_pieces_in_square(self, centre: Point, half_width: int) -> list[Piece]:
        x, y = centre
        square = shapely.box(x - half_width, y - half_width, x + half_width, y + half_width)
        return [self.pieces[index] for index in self._body_index.list_intersecting_shapes(square)]

    def list_crossed_pieces(self, segments: SegmentArray) -> list[tuple[int, int]]:
        """Return `(segment_index, piece_index)` for each piece that a segment touches."""
        return self._body_index.list_touched_shapes(segments)

    def list_wall_crossing_flags(
        self, segments: SegmentArray, kinds: tuple[TerrainKind, ...] = IMPASSABLE_KINDS
    ) -> list[bool]:
        """Return whether each of `segments` touches a piece of one of `kinds`."""
        flags = [False] * len(segments)
        for segment_index, piece_index in self.list_crossed_pieces(segments):
            flags[segment_index] |= self.pieces[piece_index].kind in kinds
        return flags

    def has_wall_between(self, a: Point, b: Point) -> bool:
        return self._is_crossing_terrain(a, b, IMPASSABLE_KINDS)

    def has_thin_wall_between(self, a: Point, b: Point) -> bool:
        """Return whether a wall separates bases at `a` and `b`, which are close enough to touch."""
        return self.has_thin_walls and self.has_wall_between(a, b)

    def is_sight_blocked(self, origin: Point, point: Point) -> bool:
        return self._is_crossing_terrain(origin, point, SIGHT_BLOCKING_KINDS)

    def is_shot_blocked(self, origin: Point, point: Point) -> bool:
        return self._is_crossing_terrain(origin, point, SHOT_BLOCKING_KINDS)

    def contains_point(self, point: Point, margin: int = BASE_RADIUS) -> bool:
        """Return whether `point` is on the table, at least `margin` from every edge."""
        x, y = point
        return margin <= x <= self.width - margin and margin <= y <= self.height - margin

    def is_at_edge(self, point: Point) -> bool:
        return self.contains_point(point, margin=0) and not self.contains_point(point, margin=1)

    def clamp_to_table(self, point: Point) -> Point:
        """Return the point nearest to `point` at which a base is entirely on the table.

        The result is a waypoint on paths through a narrow exit.
        """
        return clamp_base_to_area(point, self.width, self.height)

    def list_edge_points(self, point: Point) -> list[Point]:
        """Return the projection of `point` onto each table edge, nearest first."""
        x, y = point
        edge_points = [(x, 0), (x, self.height), (0, y), (self.width, y)]
        return sorted(edge_points, key=lambda edge_point: measure_distance(point, edge_point))

    @cached_property
    def _body_index(self) -> PolygonIndex:
        return PolygonIndex(np.concatenate([shapes.bodies for shapes in self._shape_sets]))

    @cache_weakly_by_instance(1024)
    def _is_crossing_terrain(self, a: Point, b: Point, kinds: tuple[TerrainKind, ...]) -> bool:
        return self.list_wall_crossing_flags(build_segment_array([(a, b)]), kinds)[0]


@lru_cache(maxsize=4)
def _get_static_wall_graph(shapes: TerrainShapes, width: int, height: int) -> PathGraph:
    return PathGraph(Layer(width, height, [shapes], has_slow_terrain=False))


_geometry_cache: WeakValueDictionary[tuple[Any, ...], TableGeometry] = WeakValueDictionary()


def get_geometry(state: State) -> TableGeometry:
    """Return the geometry of the table in `state`, with its current features.

    Matches on equal tables share one instance, which lives while any of them references it.
    """
    table = state.table
    assert table is not None
    feature_pieces = tuple(
        [feature.piece for feature in state.features.values() if not feature.open]
    )
    geometry: TableGeometry | None = table.geometry_cache.get(feature_pieces)
    if geometry is None:
        # `table` cannot be the key: it references the geometry, which would then never be freed.
        cache_key = table.width, table.height, table.terrain, feature_pieces
        geometry = _geometry_cache[cache_key] = _geometry_cache.get(cache_key) or TableGeometry(
            table, feature_pieces
        )
        if len(table.geometry_cache) >= MAX_CACHED_GEOMETRIES:
            table.geometry_cache.clear()
        table.geometry_cache[feature_pieces] = geometry
    return geometry
