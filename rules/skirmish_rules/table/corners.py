"""Corners: the points at which a path may turn, and the directions in which it may then go."""

from collections.abc import Sequence
from math import atan2, pi, remainder, tau
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from skirmish_rules.distances import BASE_DIAMETER, Point
from skirmish_rules.table.arrays import FloatArray, ShapeArray, measure_lengths
from skirmish_rules.table.polygon_index import extract_rings
from skirmish_rules.table.terrain import OBSTACLE_MARGIN

TANGENT_TOLERANCE = 4 * OBSTACLE_MARGIN
"""How far a segment may point into an obstacle's outline of corners, and still be tangent."""

MAX_UNPRUNED_LENGTH = BASE_DIAMETER
"""An edge this short need not be tangent. A base that touches an obstacle is inside its outline of
corners, where no tangent exists, and at most this far from one of those corners."""

SECTOR_OVERLAP = 0.03
"""The angle, in radians, by which a sector overlaps the one before it on the path."""

OBSTACLE_OVERLAP = pi / 4
"""A ray that turns this far past an obstacle's outline of corners soon hits the obstacle."""

MAX_TURN = 3 * pi / 4


class Corner(NamedTuple):
    """A convex vertex of an outline, with the outward unit normals of its two edges."""

    x: float
    y: float
    incoming_x: float = 0
    incoming_y: float = 0
    outgoing_x: float = 0
    outgoing_y: float = 0
    is_obstacle: float = 0
    """1 for a wall or a base. 0 for slow terrain, which a path may enter, and for a free point."""


type CornerArray = FloatArray
"""One row for each corner, with the fields of `Corner`."""


def build_free_corners(points: Sequence[Point]) -> CornerArray:
    """Return corners that belong to no outline, so that a path may turn there in any direction."""
    return np.array([Corner(*point) for point in points], float).reshape(-1, len(Corner._fields))


def extract_corners(shapes: ShapeArray, is_obstacle: bool) -> CornerArray:
    """Return the convex vertices of `shapes`, rounded to whole numbers."""
    vertices, ring_indices, _ = extract_rings(shapely.get_parts(shapes))
    is_edge = ring_indices[:-1] == ring_indices[1:]
    points, incoming_edges = vertices[1:][is_edge], np.diff(vertices, axis=0)[is_edge]
    ring_indices, next_indices = ring_indices[1:][is_edge], np.arange(1, len(points) + 1)
    is_last_edge = np.diff(ring_indices, append=-1) != 0
    next_indices[is_last_edge] = np.searchsorted(ring_indices, ring_indices[is_last_edge])
    edges = np.hstack([incoming_edges, incoming_edges[next_indices]])
    is_convex = edges[:, 0] * edges[:, 3] > edges[:, 1] * edges[:, 2]
    dx, dy = edges[is_convex, ::2], edges[is_convex, 1::2]
    normals = np.stack([dy, -dx], axis=2) / measure_lengths(dx, dy)[:, :, None]
    return np.column_stack(
        [points[is_convex].round(), normals.reshape(-1, 4), np.full(len(dx), float(is_obstacle))]
    )


def build_tangency_matrix(
    corners: CornerArray, dx: FloatArray, dy: FloatArray, lengths: FloatArray
) -> NDArray[np.bool_]:
    """Return whether a cheapest path could join each pair of `corners`.

    Such a path is tangent to each obstacle at which it turns. `dx[i, j]` and `dy[i, j]` are the
    offsets from corner `i` to corner `j`, and `lengths[i, j]` is their distance.
    """
    incoming_x, incoming_y, outgoing_x, outgoing_y = (corners[:, 2:6] * corners[:, 6:]).T[..., None]
    incoming_offsets = dx * incoming_x + dy * incoming_y
    outgoing_offsets = dx * outgoing_x + dy * outgoing_y
    is_tangent = (np.maximum(incoming_offsets, outgoing_offsets) >= -TANGENT_TOLERANCE) & (
        np.minimum(incoming_offsets, outgoing_offsets) <= TANGENT_TOLERANCE
    )
    return np.asarray((is_tangent & is_tangent.T) | (lengths <= MAX_UNPRUNED_LENGTH))


class Sector(NamedTuple):
    """The directions in which a path that has reached `origin` may continue. Angles are radians."""

    origin: Point
    heading: float = 0
    turn_range: tuple[float, float] = (-pi, pi)
    """The least and the greatest turn from `heading`."""
    open_range: tuple[float, float] = (-pi, pi)
    """The part of `turn_range` that does not run straight into the corner's own obstacle."""

    def measure_turn(self, point: Point) -> float:
        return remainder(_measure_bearing(self.origin, point) - self.heading, tau)

    def contains_point(self, point: Point) -> bool:
        return self.turn_range[0] <= self.measure_turn(point) <= self.turn_range[1]


def build_sector(corner: Corner, previous_point: Point, is_taut: bool) -> Sector:
    """Return the sector of a path that arrives at `corner` from `previous_point`.

    If the path `is_taut`, the sector at `previous_point` covers everything but the shadow of the
    corner's outline, so the result is only that shadow.
    """
    origin = int(corner.x), int(corner.y)
    heading = _measure_bearing(previous_point, origin)
    dx, dy = previous_point[0] - corner.x, previous_point[1] - corner.y
    incoming_offset = dx * corner.incoming_x + dy * corner.incoming_y
    outgoing_offset = dx * corner.outgoing_x + dy * corner.outgoing_y
    far_offset, near_offset = sorted((incoming_offset, outgoing_offset))
    is_tangent = far_offset <= TANGENT_TOLERANCE and near_offset >= -TANGENT_TOLERANCE
    if not (is_taut and is_tangent and near_offset - far_offset > TANGENT_TOLERANCE):
        return Sector(origin, heading, (-MAX_TURN, MAX_TURN), (-MAX_TURN, MAX_TURN))
    side, far_normal = (
        (1, atan2(corner.outgoing_y, corner.outgoing_x))
        if incoming_offset > outgoing_offset
        else (-1, atan2(corner.incoming_y, corner.incoming_x))
    )
    far_edge_turn = max(0, remainder(side * (far_normal - heading) + pi / 2, tau))
    open_turn = min(far_edge_turn + OBSTACLE_OVERLAP, MAX_TURN) if corner.is_obstacle else MAX_TURN
    if side > 0:
        return Sector(origin, heading, (-SECTOR_OVERLAP, MAX_TURN), (-SECTOR_OVERLAP, open_turn))
    return Sector(origin, heading, (-MAX_TURN, SECTOR_OVERLAP), (-open_turn, SECTOR_OVERLAP))


def _measure_bearing(start: Point, end: Point) -> float:
    return atan2(end[1] - start[1], end[0] - start[0])
