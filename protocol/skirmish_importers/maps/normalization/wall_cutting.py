"""Removal of the walls under doors and windows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, groupby, pairwise
from math import dist

import shapely
from msgspec.structs import replace

from skirmish_importers.maps.normalization.shapes import (
    MAX_GAP,
    MIN_OVERLAP,
    OPENING_KINDS,
    Axis,
    RepairResult,
    find_nearby_pairs,
    list_axes,
    replace_pieces,
    round_point,
)
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.maps.table_plan import MAX_SIDE_INCHES, InchPoint, PlannedPiece

CUT_KINDS_BY_OPENING_KIND = {"door": ("wall", "barrier", "window"), "window": ("wall",)}

MAX_WALL_OFFSET = 0.25
"""A thin wall is under an opening if it is at most this many inches to one side of it."""

MAX_DETACHED_OFFSET = 0.5
"""The same, for an opening that touches no wall, and so cannot be the front of a cupboard."""

MAX_WALL_SLOPE = 0.7
"""About 35°. A wall at a steeper angle to an opening meets it, and is not under it."""

MIN_CUT_LENGTH = 0.02
"""In inches. A wall that reaches less far under an opening only meets its post."""

MIN_PASSAGE_WIDTH = 1.1
"""In inches. A base may not overlap a polygon, so it needs more room than between thin walls."""


def cut_thin_walls(pieces: list[PlannedPiece]) -> RepairResult:
    """Remove the parts of thin walls that run along a door or window."""
    replacements: dict[int, list[PlannedPiece]] = {}
    points, detached_indexes = [], _find_detached_openings(pieces)
    for opening_index, wall_indexes in _find_walls_by_opening(pieces, is_thin=True).items():
        is_detached = opening_index in detached_indexes
        for axis in _list_cutting_axes(pieces[opening_index]):
            for index in wall_indexes:
                # A window's join to a distant door would be long enough to cut walls itself.
                is_extended = is_detached and pieces[index].kind != "window"
                max_offset = MAX_DETACHED_OFFSET if is_extended else MAX_WALL_OFFSET
                walls = replacements.get(index, [pieces[index]])
                parts = [part for wall in walls for part in _cut_thin_wall(wall, axis, max_offset)]
                if parts != walls:
                    replacements[index] = parts
                    points.append(axis.midpoint)
    return replace_pieces(pieces, replacements), points


def cut_polygon_walls(pieces: list[PlannedPiece]) -> RepairResult:
    """Cut a straight passage through the polygonal walls that obstruct a door or window."""
    replacements: dict[int, list[PlannedPiece]] = {}
    points = []
    for opening_index, wall_indexes in _find_walls_by_opening(pieces, is_thin=False).items():
        opening = pieces[opening_index]
        for axis in _list_cutting_axes(opening):
            walls = {index: replacements.get(index, [pieces[index]]) for index in wall_indexes}
            wall_area = shapely.union_all(
                build_outline_shapes([wall for parts in walls.values() for wall in parts])
            )
            if not _is_obstructed(axis, wall_area):
                continue
            is_straight_door = opening.kind == "door" and len(opening.outline) == 2
            passage_axis = _extend_axis(axis, MIN_PASSAGE_WIDTH) if is_straight_door else axis
            if not (passage := _find_passage(passage_axis, wall_area)):
                continue
            for index, parts in walls.items():
                replacements[index] = [
                    part for wall in parts for part in _iter_remaining_polygons(wall, passage)
                ]
            if is_straight_door:
                outline = passage_axis.start, passage_axis.end
                replacements[opening_index] = [replace(opening, outline=outline)]
            points.append(axis.midpoint)
    return replace_pieces(pieces, replacements), points


def _list_cutting_axes(opening: PlannedPiece) -> list[Axis]:
    """Return the axes of `opening`, except the short joins that cutting it added to a window."""
    return [axis for axis in list_axes(opening) if axis.length > MAX_WALL_OFFSET + MIN_OVERLAP]


def _find_detached_openings(pieces: list[PlannedPiece]) -> set[int]:
    """Return the index of each door or window that is more than `MAX_GAP` from every wall."""
    indexes = [index for index, piece in enumerate(pieces) if piece.kind in OPENING_KINDS]
    if not indexes:
        return set()
    pairs = find_nearby_pairs(
        build_outline_shapes([pieces[index] for index in indexes]),
        build_outline_shapes([piece for piece in pieces if piece.kind in ("wall", "barrier")]),
        MAX_GAP,
    )
    return set(indexes) - {indexes[rank] for rank in pairs[:, 0].tolist()}


def _find_walls_by_opening(pieces: list[PlannedPiece], is_thin: bool) -> dict[int, list[int]]:
    """Return, by index in `pieces`, the nearby thin or polygonal pieces that each opening cuts."""
    opening_indexes = [index for index, piece in enumerate(pieces) if piece.kind in OPENING_KINDS]
    if not opening_indexes:
        return {}
    wall_indexes = [index for index, piece in enumerate(pieces) if piece.thin == is_thin]
    pairs = find_nearby_pairs(
        build_outline_shapes([pieces[index] for index in opening_indexes]),
        build_outline_shapes([pieces[index] for index in wall_indexes]),
        MAX_DETACHED_OFFSET if is_thin else MAX_WALL_OFFSET,
    )
    walls_by_opening = defaultdict(list)
    for opening_rank, wall_rank in pairs.tolist():
        opening_index, wall_index = opening_indexes[opening_rank], wall_indexes[wall_rank]
        if pieces[wall_index].kind in CUT_KINDS_BY_OPENING_KIND[pieces[opening_index].kind]:
            walls_by_opening[opening_index].append(wall_index)
    return walls_by_opening


def _cut_thin_wall(wall: PlannedPiece, axis: Axis, max_offset: float) -> list[PlannedPiece]:
    """Return the parts of `wall` that are not under `axis`, joined to its ends."""
    segments = list(pairwise(wall.outline))
    spans = [_find_covered_span(start, end, axis, max_offset) for start, end in segments]
    # Keep what `close_gaps` adds, or else the two steps would undo each other.
    if sum(dist(*segment) for segment in compress(segments, spans)) <= MAX_GAP:
        return [wall]
    polylines = [[wall.outline[0]]]
    for (_, end), span in zip(segments, spans, strict=True):
        if span:
            polylines[-1].append(axis.to_table(span[0]))
            polylines.append([axis.to_table(span[1])])
        polylines[-1].append(end)
    parts = []
    for index, polyline in enumerate(polylines):
        if max(dist(polyline[0], point) for point in polyline) >= MIN_OVERLAP:
            # Without these joins, sight would pass between the opening and a wall beside it.
            first_point = _find_post(polyline[0], axis) if index > 0 else polyline[0]
            last_point = (
                _find_post(polyline[-1], axis) if index < len(polylines) - 1 else polyline[-1]
            )
            outline = tuple(point for point, _ in groupby([first_point, *polyline, last_point]))
            parts.append(replace(wall, outline=outline))
    return parts


def _find_post(point: InchPoint, axis: Axis) -> InchPoint:
    """Return the end of `axis` that `point` is level with, or else `point` itself."""
    x, _ = axis.to_local(point)
    if abs(x) < MIN_OVERLAP:
        return round_point(axis.start)
    return round_point(axis.end) if abs(x - axis.length) < MIN_OVERLAP else point


def _find_covered_span(
    start: InchPoint, end: InchPoint, axis: Axis, max_offset: float
) -> tuple[InchPoint, InchPoint] | None:
    """Return the part of the segment `start`-`end` that is under `axis`, in local coordinates."""
    (start_x, start_y), (end_x, end_y) = axis.to_local(start), axis.to_local(end)
    first_x, last_x = (min(max(x, 0), axis.length) for x in (start_x, end_x))
    if abs(last_x - first_x) <= min(MIN_CUT_LENGTH, dist(start, end) / 2):
        return None
    slope = (end_y - start_y) / (end_x - start_x)
    first_y, last_y = (start_y + slope * (x - start_x) for x in (first_x, last_x))
    offset = max(abs(first_y), abs(last_y)) - axis.half_thickness
    if abs(slope) > MAX_WALL_SLOPE or offset > max_offset:
        return None
    return (first_x, first_y), (last_x, last_y)


def _is_obstructed(axis: Axis, wall_area: shapely.Geometry) -> bool:
    """Return whether `wall_area` covers part of `axis`, and leaves no room for a base to pass."""
    covered_length = 0.0
    for part in _list_polygons(axis.build_rectangle(MAX_GAP).intersection(wall_area)):
        xs = [axis.to_local((x, y))[0] for x, y in shapely.get_coordinates(part).tolist()]
        covered_length += max(xs) - min(xs)
    return covered_length > 2 * MIN_OVERLAP and (
        axis.length - covered_length < MIN_PASSAGE_WIDTH or covered_length > axis.length / 2
    )


def _extend_axis(axis: Axis, min_length: float) -> Axis:
    extension = max(0, min_length - axis.length) / 2
    return Axis(axis.to_table((-extension, 0)), axis.to_table((axis.length + extension, 0)))


def _find_passage(axis: Axis, wall_area: shapely.Geometry) -> shapely.Geometry | None:
    """Return the part of `wall_area` that is directly in front of and behind `axis`.

    Return None if `axis` is drawn across a long wall, which the passage would remove entirely.
    """
    strip = axis.build_rectangle(2 * MAX_SIDE_INCHES)
    opening_area = axis.build_rectangle(MAX_GAP)
    passage = shapely.union_all(
        [
            part
            for part in _list_polygons(strip.intersection(wall_area))
            if part.intersects(opening_area)
        ]
    )
    has_jamb = shapely.dwithin(shapely.difference(wall_area, strip), opening_area, MAX_GAP)
    if not has_jamb and passage.area > axis.length**2:
        return None
    # The margin leaves no sliver along the wall's faces, and `strip` keeps the jambs exact.
    return passage.buffer(MIN_OVERLAP, join_style="mitre").intersection(strip)


def _iter_remaining_polygons(
    wall: PlannedPiece, passage: shapely.Geometry
) -> Iterator[PlannedPiece]:
    remainder = shapely.Polygon(wall.outline).difference(passage)
    for part in _list_polygons(shapely.set_precision(remainder, 0.001)):
        yield replace(wall, outline=tuple(map(round_point, part.exterior.coords[:-1])))


def _list_polygons(shape: shapely.Geometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(shape) if part.area > 0]
