"""Detection of doors that no figure can pass through, even when they are open."""

from collections.abc import Sequence

import numpy as np
import shapely

from skirmish_rules.distances import BASE_DIAMETER, BASE_RADIUS
from skirmish_rules.maps.piece_shapes import build_outline_shapes, find_centre_line
from skirmish_rules.maps.walkable_area import WALL_KINDS
from skirmish_rules.table.terrain import ROUNDING_TOLERANCE, WALL_OVERLAP_TOLERANCE, Piece

APPROACH_DISTANCE = BASE_RADIUS - WALL_OVERLAP_TOLERANCE
"""The nearest that a figure's centre can be to a closed door."""


def find_blocked_doors(terrain: Sequence[Piece]) -> list[int]:
    """Return the index of each door that lacks room for a base in it or on either side of it."""
    door_indexes = [index for index, piece in enumerate(terrain) if piece.kind == "door"]
    if not door_indexes:
        return []
    doors = build_outline_shapes([terrain[index] for index in door_indexes])
    walls = [piece for piece in terrain if piece.kind in WALL_KINDS]
    wall_shapes = build_outline_shapes(walls)
    nearby_indexes = np.unique(
        shapely.STRtree(wall_shapes).query(doors, "dwithin", BASE_DIAMETER)[1]
    )
    clearances = [walls[index].clearance - ROUNDING_TOLERANCE for index in nearby_indexes]
    blocked_area = shapely.disjoint_subset_union_all(
        shapely.buffer(wall_shapes[nearby_indexes], clearances, quad_segs=2)
    )
    shapely.prepare(blocked_area)
    centre_lines, half_thicknesses = zip(
        *(find_centre_line(door) if door.area else (door, 0) for door in doors), strict=True
    )
    offsets = np.array(half_thicknesses) + APPROACH_DISTANCE
    lines = [
        centre_lines,
        *(shapely.offset_curve(centre_lines, side * offsets) for side in (1, -1)),
    ]
    is_blocked = shapely.covers(blocked_area, np.array(lines)).any(axis=0)
    return [door_indexes[rank] for rank in np.flatnonzero(is_blocked)]
