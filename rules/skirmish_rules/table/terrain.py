"""Stored table data: terrain pieces, features, deployment zones and scenarios."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from msgspec import Struct

from skirmish_rules.distances import BASE_RADIUS, Point, measure_distance_to_segment
from skirmish_rules.mission import Arrival, Mission

TerrainKind = Literal["wall", "solid", "soft", "rough", "door", "screen", "barrier", "window"]
"""A `screen`, such as smoke, blocks only sight. A `barrier` blocks everything except sight.
A `window` blocks only figures."""

SIGHT_BLOCKING_KINDS: tuple[TerrainKind, ...] = ("wall", "door", "screen")
IMPASSABLE_KINDS: tuple[TerrainKind, ...] = ("wall", "door", "barrier", "window")
"""The kinds that block movement and base contact."""
SHOT_BLOCKING_KINDS: tuple[TerrainKind, ...] = (*SIGHT_BLOCKING_KINDS, "barrier")
SLOW_KINDS: tuple[TerrainKind, ...] = ("solid", "soft", "rough")

ROUNDING_TOLERANCE = 2
"""Absorbs integer rounding, so that a base touching an obstacle never counts as overlapping it."""

OBSTACLE_MARGIN = 20
"""The gap that computed paths and standing points leave between a base and an obstacle."""

THIN_PIECE_THICKNESS = 20
"""The width to which a thin piece is buffered, so that every piece is a polygon."""

WALL_OVERLAP_TOLERANCE = 150
"""How far a base may overlap a thin wall: imported corridors can be exactly one base wide."""

LARGE_TABLE_VERTEX_COUNT = 400
"""Above this many vertices, building and searching a table's geometry can take noticeable time."""

LootKind = Literal["data", "physical"]


class Piece(Struct, frozen=True, cache_hash=True):
    """One piece of terrain: a polygon, or a polyline if `thin`."""

    kind: TerrainKind
    name: str
    outline: tuple[Point, ...]
    """The vertices, in thousandths of an inch."""
    thin: bool = False
    """Whether `outline` is an open polyline, such as a partition or a door."""
    give: int = 0
    """How far a base may overlap the piece, in thousandths of an inch."""

    @property
    def clearance(self) -> int:
        """The minimum distance from the piece to a figure's centre."""
        return BASE_RADIUS - self.give

    @property
    def centre(self) -> Point:
        """The mean of the vertices."""
        xs, ys = zip(*self.outline, strict=True)
        return sum(xs) // len(xs), sum(ys) // len(ys)

    def measure_distance_to(self, point: Point) -> int:
        """Return the distance from `point` to `outline`, read as an open polyline."""
        return min(measure_distance_to_segment(a, b, point) for a, b in pairwise(self.outline))

    def is_crossed_by(self, start: Point, end: Point) -> bool:
        """Return whether the segment `start`-`end` crosses `outline`, read as an open polyline."""
        return any(
            _compute_orientation(start, end, a) * _compute_orientation(start, end, b) < 0
            and _compute_orientation(a, b, start) * _compute_orientation(a, b, end) <= 0
            for a, b in pairwise(self.outline)
        )


def _compute_orientation(a: Point, b: Point, point: Point) -> int:
    """Return a cross product whose sign gives the side of the line `a`-`b` that `point` is on."""
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


class Feature(Struct, frozen=True):
    """Terrain that can change during a match: a door, smoke or a power's wall."""

    piece: Piece
    open: bool = False
    """Whether it is an open door, which blocks nothing."""
    lapses_on: int = 0
    """It is removed on a d20 roll of this or lower, made at the end of each round after `since`."""
    since: int = 0
    """The round in which it was placed."""
    breaks_on: int = 0
    """A shot destroys it on a d20 roll of this or higher. 0 means that it cannot be destroyed."""
    by: str = ""
    """The id of the figure whose power created it, if any."""


class Table(Struct, frozen=True, cache_hash=True, dict=True, weakref=True):
    """The playing area and its static terrain."""

    name: str
    width: int
    """From west to east, in thousandths of an inch."""
    height: int
    """From north to south, in thousandths of an inch."""
    terrain: tuple[Piece, ...]
    picture: str = ""
    """The hex SHA-256 of the background image, which is stored separately. Empty for no image."""
    picture_corners: tuple[Point, Point] | None = None
    """The image's north-west and south-east corners. If None, they are the table's."""

    @cached_property
    def is_large(self) -> bool:
        return sum(len(piece.outline) for piece in self.terrain) > LARGE_TABLE_VERTEX_COUNT

    @cached_property
    def geometry_cache(self) -> dict[tuple[Piece, ...], Any]:
        """The cache of `get_geometry`, stored here so that it has the lifetime of the match."""
        return {}


class Zone(Struct, frozen=True):
    """A crew's rectangular deployment zone, with its edges in thousandths of an inch."""

    west: int
    north: int
    east: int
    south: int

    def contains_base(self, point: Point) -> bool:
        """Return whether a base centred on `point` is entirely inside the zone."""
        x, y = point
        return (
            self.west + BASE_RADIUS <= x <= self.east - BASE_RADIUS
            and self.north + BASE_RADIUS <= y <= self.south - BASE_RADIUS
        )


class Layout(Struct, frozen=True):
    """The deployment zones, loot and creatures of a table, for one seat count."""

    zones: tuple[Zone, ...]
    loot: tuple[tuple[LootKind, Point], ...]
    mission: Mission | None = None
    creatures: tuple[Arrival, ...] = ()
    """Used without a `mission`: they start on the table and are hostile to every crew."""
    open_doors: tuple[Piece, ...] = ()


class Scenario(Struct, frozen=True):
    """A table with a layout for each seat count that it supports."""

    table: Table
    """Its doors become features when a match opens."""
    layouts: dict[int, Layout]
    """Keyed by seat count."""
    about: str = ""
