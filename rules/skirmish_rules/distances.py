"""Lengths and points, in integer thousandths of an inch so that results match on all machines."""

from math import cos, dist, pi, sin
from typing import Annotated

from msgspec import Meta

INCH = 1000
BASE_DIAMETER = INCH
BASE_RADIUS = BASE_DIAMETER // 2

CONTACT_TOLERANCE = 50
"""The largest gap that counts as base contact, since players cannot place figures exactly."""

CHARGE_STOP_DISTANCE = BASE_DIAMETER + CONTACT_TOLERANCE // 2
"""The distance between the centres of a charging figure and its target when the charge ends."""

Length = Annotated[int, Meta(ge=0, le=1000 * INCH)]
"""A length in thousandths of an inch. House rules files specify fields of this type in inches."""

MAX_COORDINATE = 1000 * INCH
Coordinate = Annotated[int, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]
"""An offset from the table's north-west corner: x increases eastward and y southward."""


def measure_distance(a: Point, b: Point) -> int:
    return round(dist(a, b))


def measure_gap(a: Point, b: Point) -> int:
    """Return the distance between the edges of two bases centred on `a` and `b`."""
    return round(dist(a, b)) - BASE_DIAMETER


def clamp_base_to_area(point: Point, width: int, height: int) -> Point:
    """Return the point nearest to `point` at which a base is inside `width` by `height`."""
    x, y = point
    return (
        min(max(x, BASE_RADIUS), width - BASE_RADIUS),
        min(max(y, BASE_RADIUS), height - BASE_RADIUS),
    )


def offset_point_toward(start: Point, end: Point, distance: float) -> Point:
    """Return the point at `distance` from `start` in the direction of `end`."""
    fraction = distance / (dist(start, end) or 1)
    return (
        round(start[0] + (end[0] - start[0]) * fraction),
        round(start[1] + (end[1] - start[1]) * fraction),
    )


def snap_point(point: Point, spacing: int) -> Point:
    """Return the nearest point whose coordinates are multiples of `spacing`."""
    return round(point[0] / spacing) * spacing, round(point[1] / spacing) * spacing


def offset_point_by_clock_direction(start: Point, clock_hour: int, distance: int) -> Point:
    """Return the point at `distance` from `start` toward `clock_hour`, where 12 is north."""
    angle = clock_hour * pi / 6
    return round(start[0] + distance * sin(angle)), round(start[1] - distance * cos(angle))


def measure_distance_to_segment(start: Point, end: Point, point: Point) -> int:
    """Return the distance from `point` to the segment from `start` to `end`."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    fraction = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1)
    fraction = 0 if fraction < 0 else 1 if fraction > 1 else fraction
    return round(dist(point, (start[0] + dx * fraction, start[1] + dy * fraction)))


def format_inches(distance: int, decimal_places: int = 1) -> str:
    return f'{round(distance / INCH, decimal_places):g}"'
