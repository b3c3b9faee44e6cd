"""Merging of doors or windows that were drawn twice, such as a door and its frame."""

import shapely
from msgspec.structs import replace

from skirmish_importers.maps.normalization.shapes import (
    MAX_GAP,
    OPENING_KINDS,
    Axis,
    RepairResult,
    find_nearby_pairs,
    list_axes,
    replace_pieces,
)
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.maps.table_plan import PlannedPiece

MIN_FRAME_COVERAGE = 0.7
"""A window is a door's frame if the door covers this fraction of its length."""


def merge_duplicate_openings(pieces: list[PlannedPiece]) -> RepairResult:
    """Merge each door or window into a longer duplicate, and each door into its frame."""
    indexes = [index for index, piece in enumerate(pieces) if piece.kind in OPENING_KINDS]
    lengths = shapely.length(build_outline_shapes([pieces[index] for index in indexes]))
    indexes = [index for _, index in sorted(zip(-lengths.round(3), indexes, strict=True))]
    shapes = build_outline_shapes([pieces[index] for index in indexes])
    replacements = {index: [pieces[index]] for index in indexes}
    points = []
    for longer_rank, shorter_rank in find_nearby_pairs(shapes, shapes, MAX_GAP).tolist():
        longer, shorter = replacements[indexes[longer_rank]], replacements[indexes[shorter_rank]]
        if (
            longer_rank < shorter_rank
            and longer
            and shorter
            and (merged_opening := _merge_openings(longer[0], shorter[0]))
        ):
            is_open = shorter[0].open and (longer[0].open or longer[0].kind == "window")
            longer[0] = replace(merged_opening, open=is_open)
            shorter.clear()
            points.append(list_axes(merged_opening)[0].midpoint)
    return replace_pieces(pieces, replacements), points


def _merge_openings(longer: PlannedPiece, shorter: PlannedPiece) -> PlannedPiece | None:
    """Return one piece that spans `longer` and `shorter`, or None if they are not duplicates."""
    is_frame = (longer.kind, shorter.kind) == ("window", "door") and len(longer.outline) == 2
    if longer.kind != shorter.kind and not is_frame:
        return None
    if len(longer.outline) > 2:
        longer_shape, shorter_shape = build_outline_shapes([longer, shorter])
        return longer if longer_shape.buffer(MAX_GAP).covers(shorter_shape) else None
    axis = Axis(longer.outline[0], longer.outline[1])
    xs, ys = zip(*map(axis.to_local, shorter.outline), strict=True)
    overlap = min(max(xs), axis.length) - max(min(xs), 0)
    if max(map(abs, ys)) > MAX_GAP or overlap <= (max(xs) - min(xs)) / 2:
        return None
    if is_frame and overlap < MIN_FRAME_COVERAGE * axis.length:
        return None
    ends = (min(*xs, 0), 0), (max(*xs, axis.length), 0)
    return replace(
        shorter if is_frame else longer, outline=tuple(map(axis.to_table, ends)), thin=True
    )
