"""Widening of doors that are too narrow for a figure's base."""

import shapely
from msgspec.structs import replace

from skirmish_importers.maps.normalization.shapes import (
    MIN_OVERLAP,
    Axis,
    RepairResult,
    find_nearby_pairs,
)
from skirmish_importers.maps.normalization.wall_cutting import cut_thin_walls
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.maps.table_plan import PlannedPiece

MIN_DOOR_WIDTH = 0.9
"""In inches."""

COLLINEAR_TOLERANCE = 0.02
"""The maximum distance, in inches, between a door's line and a wall that is collinear with it."""


def widen_doors(pieces: list[PlannedPiece]) -> RepairResult:
    """Extend each narrow door over its collinear walls.

    While the doors are closed, the result blocks exactly the same lines as the input.
    """
    axes_by_index = {
        index: axis
        for index, piece in enumerate(pieces)
        if piece.kind == "door"
        and len(piece.outline) == 2
        and (axis := Axis(piece.outline[0], piece.outline[1])).length < MIN_DOOR_WIDTH - MIN_OVERLAP
    }
    if not axes_by_index:
        return pieces, []
    doors = build_outline_shapes([pieces[index] for index in axes_by_index])
    walls = build_outline_shapes([piece for piece in pieces if piece.kind == "wall" and piece.thin])
    pairs = find_nearby_pairs(doors, walls, MIN_DOOR_WIDTH)
    new_pieces, points = list(pieces), []
    for rank, (index, axis) in enumerate(axes_by_index.items()):
        nearby_walls = shapely.MultiLineString(list(walls[pairs[pairs[:, 0] == rank, 1]]))
        if nearby_walls and (widened_axis := _widen_axis(axis, nearby_walls)):
            outline = widened_axis.start, widened_axis.end
            new_pieces[index] = replace(pieces[index], outline=outline)
            points.append(axis.midpoint)
    return cut_thin_walls(new_pieces)[0] if points else pieces, points


def _widen_axis(axis: Axis, walls: shapely.Geometry) -> Axis | None:
    """Return `axis` extended to `MIN_DOOR_WIDTH`: at both ends or, in a corner, at the other end.

    Return None if it cannot extend along `walls`.
    """

    def build_axis(start_offset: float, end_offset: float) -> Axis:
        return Axis(axis.to_table((start_offset, 0)), axis.to_table((end_offset, 0)))

    local_walls = shapely.intersection(
        walls, build_axis(-MIN_DOOR_WIDTH, 2 * MIN_DOOR_WIDTH).build_rectangle(MIN_DOOR_WIDTH)
    )
    blocked_line = shapely.buffer(
        shapely.union(local_walls, shapely.LineString([axis.start, axis.end])),
        COLLINEAR_TOLERANCE,
        quad_segs=2,
    )
    missing_width = MIN_DOOR_WIDTH - axis.length
    for start_extension in (missing_width / 2, 0, missing_width):
        start_offset, end_offset = -start_extension, MIN_DOOR_WIDTH - start_extension
        widened_axis = build_axis(start_offset, end_offset)
        opening = build_axis(start_offset + COLLINEAR_TOLERANCE, end_offset - COLLINEAR_TOLERANCE)
        approach_area = opening.build_rectangle(MIN_DOOR_WIDTH / 4).difference(
            widened_axis.build_rectangle(COLLINEAR_TOLERANCE)
        )
        is_along_walls = blocked_line.covers(
            shapely.LineString([widened_axis.start, widened_axis.end])
        )
        if is_along_walls and not approach_area.intersects(local_walls):
            return widened_axis
    return None
