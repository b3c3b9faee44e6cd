"""The points at which a base touches cover, and straight moves to them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from math import dist, inf

lazy import shapely

from skirmish_rules.distances import (
    BASE_DIAMETER,
    INCH,
    Point,
    measure_distance,
    offset_point_toward,
    snap_point,
)
from skirmish_rules.table.geometry import TableGeometry, cache_weakly_by_instance
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.terrain import Piece
lazy from skirmish_rules.table.shapes import build_offset_outlines, build_piece_polygons

COVER_POINT_SPACING = 3 * BASE_DIAMETER // 2

CELL_SIZE = 3 * INCH
"""The moves that start in a square of this size share one list of cover points."""

type CoverPoint = tuple[Point, Point]
"""Where a base touches a piece, and a vector from there into the piece."""


def iter_paths_to_cover(
    constraints: MovementConstraints,
    threat_point: Point,
    sort_key: Callable[[Point], float],
    max_key: float = inf,
) -> Iterator[MovePath]:
    """Yield straight moves to points that terrain screens from `threat_point`, by `sort_key`.

    Points whose `sort_key` exceeds `max_key` are skipped without being traced.
    """
    geometry, start, allowance = constraints.geometry, constraints.start, constraints.allowance
    (threat_x, threat_y), cell_centre = threat_point, snap_point(start, CELL_SIZE)
    points = [
        point
        for point, (dx, dy) in _list_cover_points_near(geometry, cell_centre, allowance)
        if 0 < dist(point, start) <= allowance
        and dx * (threat_x - point[0]) + dy * (threat_y - point[1]) > 0
        and sort_key(point) <= max_key
    ]
    points.sort(key=sort_key)
    costs = constraints.compute_segment_costs([(start, point) for point in points])
    for point, cost in zip(points, costs, strict=True):
        if cost <= allowance and constraints.can_stop_at(point):
            yield MovePath((start, point), int(cost))


@cache_weakly_by_instance(512)
def _list_cover_points_near(
    geometry: TableGeometry, cell_centre: Point, allowance: int, /
) -> list[CoverPoint]:
    max_distance = allowance + CELL_SIZE
    return [
        cover_point
        for piece in geometry.list_pieces_in_square(cell_centre, max_distance)
        if piece.kind in ("wall", "solid")
        for cover_point in _list_cover_points(piece)
        if dist(cover_point[0], cell_centre) <= max_distance
        and geometry.contains_point(cover_point[0])
    ]


@lru_cache(maxsize=1024)
def _list_cover_points(piece: Piece) -> list[CoverPoint]:
    """Return points around `piece`, about `COVER_POINT_SPACING` apart. Some may be obstructed."""
    outlines = build_offset_outlines(build_piece_polygons([piece]), [piece.clearance])
    cover_points = []
    for ring in shapely.get_rings(shapely.orient_polygons(shapely.get_parts(outlines))):
        vertices = [(round(x), round(y)) for x, y in shapely.get_coordinates(ring).tolist()]
        for a, b in pairwise(vertices):
            length, inward_normal = measure_distance(a, b), (a[1] - b[1], b[0] - a[0])
            point_count = round(length / COVER_POINT_SPACING)
            cover_points += [
                (offset_point_toward(a, b, length * (i + 0.5) / point_count), inward_normal)
                for i in range(point_count)
            ]
    return cover_points
