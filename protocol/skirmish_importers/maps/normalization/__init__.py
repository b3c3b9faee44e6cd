"""Repair of the drawing errors in a table plan, whichever importer or editor produced it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from skirmish_importers.maps.normalization.door_widening import widen_doors
from skirmish_importers.maps.normalization.duplicates import merge_duplicate_openings
from skirmish_importers.maps.normalization.gaps import close_gaps
from skirmish_importers.maps.normalization.shapes import MAX_GAP, PairLimitError, RepairResult
from skirmish_importers.maps.normalization.wall_cutting import cut_polygon_walls, cut_thin_walls
from skirmish_importers.maps.remarks import describe_changes
from skirmish_rules.maps.table_plan import InchPoint, PlannedPiece, TablePlan
from skirmish_rules.maps.validation import partition_valid_pieces

MAX_PASSES = 8
"""One repair can enable another, as when a closed gap lets a door widen along its wall."""

MAX_SCALED_GAP = 0.25
"""In inches. Enlarging a map enlarges its gaps, but a wider one may be an arrow slit."""

_CUT_REMARK = "Cut away the wall under a door or window"
_OVERLAP_REMARK = "Too many walls are drawn over each other to cut doorways or close gaps."


def normalize_plan(plan: TablePlan, square_inches: float = 1) -> tuple[TablePlan, list[str]]:
    """Return `plan` with its terrain repaired, and one remark for each kind of repair.

    The steps repeat until they change nothing, so normalizing the result returns it unchanged.
    Invalid pieces are kept as they are, for validation to report. `square_inches` is the scale at
    which the plan was imported.
    """
    max_gap = min(MAX_GAP * max(square_inches, 1), MAX_SCALED_GAP)
    try:
        return _repair_terrain(plan, max_gap)
    except PairLimitError:
        return plan, [_OVERLAP_REMARK]


def _repair_terrain(plan: TablePlan, max_gap: float) -> tuple[TablePlan, list[str]]:
    remarks_by_step: dict[Callable[[list[PlannedPiece]], RepairResult], str] = {
        merge_duplicate_openings: "Merged duplicate doors or windows",
        cut_polygon_walls: _CUT_REMARK,
        cut_thin_walls: _CUT_REMARK,
        partial(close_gaps, max_gap=max_gap): "Closed a hairline gap between walls",
        widen_doors: "Widened a door to fit a base",
    }
    pieces, invalid_pieces = partition_valid_pieces(plan)
    points_by_remark: defaultdict[str, list[InchPoint]] = defaultdict(list)
    for _ in range(MAX_PASSES):
        previous_pieces, repairs = pieces, []
        for repair_pieces, remark in remarks_by_step.items():
            pieces, points = repair_pieces(pieces)
            repairs.append((remark, points))
        if set(pieces) == set(previous_pieces) and len(pieces) == len(previous_pieces):
            pieces = previous_pieces
            break
        for remark, points in repairs:
            points_by_remark[remark] += points
    remarks = [
        describe_changes(remark, points) for remark, points in points_by_remark.items() if points
    ]
    return replace(plan, terrain=(*pieces, *invalid_pieces)) if remarks else plan, remarks
