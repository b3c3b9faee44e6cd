"""Chokepoint detection: doorways and corridors too narrow for two bases to pass."""

from collections.abc import Iterator
from itertools import pairwise
from math import dist

from msgspec import Struct
lazy import shapely

from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CONTACT_TOLERANCE,
    INCH,
    Point,
    measure_distance,
    offset_point_toward,
    snap_point,
)
from skirmish_rules.table.geometry import TableGeometry, cache_weakly_by_instance
from skirmish_rules.table.terrain import IMPASSABLE_KINDS, ROUNDING_TOLERANCE, Piece

LOOKAHEAD_DISTANCE = 24 * INCH
"""The length of a figure's path that is sampled, and that its allies keep clear."""

PASSING_DISTANCE = BASE_DIAMETER + CONTACT_TOLERANCE
"""The distance between the centres of two bases as one passes the other."""

MAX_NARROW_GAP = 3 * BASE_DIAMETER
"""No base can pass one that stands in the middle of a narrower gap."""

CELL_SIZE = 3 * INCH
"""The points in a square of this size share one test for narrow gaps."""

MAX_TESTED_VERTICES = 24
"""The test for narrow gaps is quadratic, so walls with more vertices are assumed to have one."""


class Waypoint(Struct, frozen=True):
    """A sample point on a path, with the end of its segment to give the direction."""

    point: Point
    segment_end: Point

    def list_lateral_points(self, offset: int) -> list[Point]:
        """Return the two points at `offset` from `point`, perpendicular to the path."""
        (x, y), (end_x, end_y) = self.point, self.segment_end
        return [
            offset_point_toward(self.point, (x + y - end_y, y + end_x - x), sign * offset)
            for sign in (1, -1)
        ]

    def has_same_direction(self, other_waypoint: Waypoint) -> bool:
        (ax, ay), (bx, by) = self.point, self.segment_end
        (cx, cy), (dx, dy) = other_waypoint.point, other_waypoint.segment_end
        return (bx - ax) * (dx - cx) + (by - ay) * (dy - cy) > 0


class SampledPath(Struct, frozen=True):
    """A path to a goal that ignores doors and figures."""

    waypoints: tuple[Waypoint, ...]
    """Samples at intervals of `BASE_RADIUS`, up to `LOOKAHEAD_DISTANCE`."""


@cache_weakly_by_instance(512)
def find_sampled_path(geometry: TableGeometry, start: Point, goal: Point, /) -> SampledPath | None:
    path = geometry.static_wall_graph.find_path(start, [goal])
    return SampledPath(tuple(_sample_waypoints(path.points))) if path else None


@cache_weakly_by_instance(2**13)
def is_chokepoint(geometry: TableGeometry, waypoint: Waypoint, /) -> bool:
    """Return True if walls prevent passing a base at `waypoint` on both sides."""
    segments = [(waypoint.point, point) for point in waypoint.list_lateral_points(PASSING_DISTANCE)]
    return all(geometry.static_wall_graph.layer.list_blocked_flags(segments))


def is_near_narrow_gap(geometry: TableGeometry, point: Point) -> bool:
    """Return False if a base at `point` is too far from any narrow gap to block a chokepoint.

    That is true of most points, so this check avoids most pathfinding.
    """
    return _is_cell_near_narrow_gap(geometry, snap_point(point, CELL_SIZE))


@cache_weakly_by_instance(1024)
def _is_cell_near_narrow_gap(geometry: TableGeometry, cell_centre: Point, /) -> bool:
    pieces = geometry.list_pieces_in_square(cell_centre, CELL_SIZE // 2 + MAX_NARROW_GAP)
    walls = tuple(piece for piece in pieces if piece.kind in IMPASSABLE_KINDS)
    return _has_narrow_gap(geometry, walls)


@cache_weakly_by_instance(1024)
def _has_narrow_gap(geometry: TableGeometry, walls: tuple[Piece, ...], /) -> bool:
    """Return whether a base fits in a gap below `MAX_NARROW_GAP` between a vertex and an edge."""
    vertices = [vertex for wall in walls for vertex in wall.outline]
    if len(vertices) > MAX_TESTED_VERTICES:
        return True
    edges = [
        edge
        for wall in walls
        for edge in pairwise(wall.outline if wall.thin else (*wall.outline, wall.outline[0]))
    ]
    if not edges:
        return False
    outlines = shapely.linestrings(edges)
    gaps = shapely.shortest_line(shapely.points(vertices)[:, None], outlines)
    widths = shapely.length(gaps)
    gaps = gaps[(widths > BASE_RADIUS) & (widths < MAX_NARROW_GAP)]
    midpoints = shapely.centroid(gaps)
    # A line across a concave corner is no gap: its midpoint is nearer to a wall than to its ends.
    clearances = shapely.distance(midpoints, shapely.multilinestrings(outlines))
    midpoints = midpoints[clearances + ROUNDING_TOLERANCE >= shapely.length(gaps) / 2]
    points = [(round(x), round(y)) for x, y in shapely.get_coordinates(midpoints).tolist()]
    return any(map(geometry.static_wall_graph.layer.is_point_free, points))


def list_blocked_chokepoints(
    geometry: TableGeometry, path: SampledPath, point: Point
) -> list[Waypoint]:
    """Return the chokepoints of `path` that a figure at `point` would block."""
    return [
        waypoint
        for waypoint in path.waypoints
        if dist(waypoint.point, point) < PASSING_DISTANCE + BASE_RADIUS
        and is_chokepoint(geometry, waypoint)
        and not geometry.static_wall_graph.layer.is_segment_blocked(waypoint.point, point)
    ]


def iter_yield_points(
    geometry: TableGeometry, path: SampledPath, first_waypoint: Waypoint
) -> Iterator[Point]:
    """Yield points beside `path` that block none of its chokepoints, from `first_waypoint` on."""
    for waypoint in path.waypoints[path.waypoints.index(first_waypoint) :]:
        for point in (
            *waypoint.list_lateral_points(2 * BASE_DIAMETER),
            *waypoint.list_lateral_points(3 * BASE_DIAMETER),
        ):
            is_reachable = geometry.contains_point(
                point
            ) and not geometry.static_wall_graph.layer.is_segment_blocked(waypoint.point, point)
            if is_reachable and not list_blocked_chokepoints(geometry, path, point):
                yield point


def _sample_waypoints(points: tuple[Point, ...]) -> Iterator[Waypoint]:
    cumulative_length = 0
    for start, end in pairwise(points):
        segment_length = measure_distance(start, end)
        for offset in range(
            -cumulative_length % BASE_RADIUS,
            min(segment_length, LOOKAHEAD_DISTANCE - cumulative_length),
            BASE_RADIUS,
        ):
            yield Waypoint(offset_point_toward(start, end, offset), end)
        cumulative_length += segment_length
