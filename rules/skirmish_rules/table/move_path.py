"""A figure's path across the table, with its cost."""

from msgspec import Struct

from skirmish_rules.distances import Point


class MovePath(Struct, frozen=True):
    """A polyline that a figure can follow, with its movement cost."""

    points: tuple[Point, ...]
    """The start, each waypoint and the end, in thousandths of an inch."""
    cost: int
    """The length in thousandths of an inch, with slow terrain counted twice."""
