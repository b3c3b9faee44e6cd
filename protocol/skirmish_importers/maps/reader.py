"""Import of a map file: parsing, normalization, validation and conversion of its image."""

from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from skirmish_importers.maps.fault_removal import (
    convert_blocked_doors_to_walls,
    move_unreachable_loot,
)
from skirmish_importers.maps.images import CropBox, normalize_image, validate_image
from skirmish_importers.maps.normalization import normalize_plan
from skirmish_importers.maps.parsed_map import ParsedMap
from skirmish_importers.maps.parsing import parse_map_file
from skirmish_protocol.wire.map_file import MapFile
from skirmish_rules.maps.table_plan import PlannedPiece, TablePlan, TableValidationResult
from skirmish_rules.maps.validation import (
    check_table_plan,
    find_limit_error,
    require_playable_table,
)
from skirmish_rules.plurals import format_count
from skirmish_rules.refusal import RefusalError

_WINDOWS_AS_DOORS_REMARK = "Read the windows as open doors, or the crews would have no room."


class CheckedPlan(NamedTuple):
    plan: TablePlan
    """With every repair. Its image is unconverted."""
    validation_result: TableValidationResult
    drawn_terrain: tuple[PlannedPiece, ...]

    @property
    def editable_plan(self) -> TablePlan:
        """`plan`, without its repairs if they would make it too large to import again."""
        is_too_large = find_limit_error(self.plan) is not None
        return replace(self.plan, terrain=self.drawn_terrain) if is_too_large else self.plan


def import_map(map_file: MapFile, seat_count: int) -> tuple[TablePlan, TableValidationResult]:
    """Return the plan in `map_file`, with its image normalized, and its validation result."""
    checked_plan = read_checked_plan(map_file, seat_count)
    plan = checked_plan.editable_plan
    # Converting the image is the slowest step, so it follows all other validation.
    image = plan.picture and normalize_image(plan.picture)
    return replace(plan, picture=image), checked_plan.validation_result


def inspect_map(map_file: MapFile, seat_count: int) -> tuple[TablePlan, TableValidationResult]:
    """Like `import_map`, but only validate the image. Use it for a plan that is not stored."""
    plan, validation_result, _ = read_checked_plan(map_file, seat_count)
    if plan.picture:
        validate_image(plan.picture)
    return plan, validation_result


def import_playable_map(map_file: MapFile, seat_count: int) -> TablePlan:
    """Return the plan in `map_file`, with deployment zones and loot for `seat_count` seats.

    Raise `RefusalError`, listing every fault, if the plan is not playable.
    """
    plan, result, _ = read_checked_plan(map_file, seat_count)
    require_playable_table(result)
    return _crop_image_to_table(replace(plan, zones=result.zones, loot=result.loot))


def read_checked_plan(map_file: MapFile, seat_count: int) -> CheckedPlan:
    """Parse, repair and validate `map_file`. The limits apply to the plan before its repairs."""
    parsed_map = parse_map_file(map_file)
    checked_plan = _repair_and_check_plan(parsed_map, map_file, seat_count)
    if (
        checked_plan.validation_result.faults
        and parsed_map.has_ambiguous_windows
        and _count_windows(checked_plan.plan)
    ):
        door_map = parsed_map._replace(
            plan=_convert_windows_to_doors(parsed_map.plan),
            remarks=[*parsed_map.remarks, _WINDOWS_AS_DOORS_REMARK],
        )
        if not find_limit_error(door_map.plan):
            door_plan = _repair_and_check_plan(door_map, map_file, seat_count)
            return checked_plan if door_plan.validation_result.faults else door_plan
    return checked_plan


def _repair_and_check_plan(
    parsed_map: ParsedMap, map_file: MapFile, seat_count: int
) -> CheckedPlan:
    drawn_plan, square_inches = parsed_map.plan, parsed_map.square_inches
    if map_file.windows_as_doors:
        drawn_plan = _convert_windows_to_doors(drawn_plan)
    if limit_error := find_limit_error(drawn_plan):
        raise RefusalError("too_big", limit_error)
    plan, repair_remarks = normalize_plan(drawn_plan, square_inches or 1)
    remarks = parsed_map.remarks + repair_remarks
    if not map_file.strict or map_file.windows_as_doors:
        plan, door_remarks = convert_blocked_doors_to_walls(plan)
        remarks += door_remarks
    result = check_table_plan(plan, seat_count)
    if result.faults and not map_file.strict:
        plan, loot_remarks = move_unreachable_loot(plan, result.zones[:seat_count])
        remarks += loot_remarks
        result = check_table_plan(plan, seat_count) if loot_remarks else result
    if square_inches and (window_count := _count_windows(plan)):
        remarks.append(
            f"The map has {format_count(window_count, 'window')}: sight and shots pass, and "
            "figures do not. If open doors were meant, turn the windows into doors."
        )
    result = replace(result, remarks=(*remarks, *result.remarks), import_remarks=tuple(remarks))
    return CheckedPlan(plan, result, drawn_plan.terrain)


def _count_windows(plan: TablePlan) -> int:
    return sum(piece.kind == "window" for piece in plan.terrain)


def _convert_windows_to_doors(plan: TablePlan) -> TablePlan:
    terrain = (
        replace(piece, kind="door", name="door", open=True) if piece.kind == "window" else piece
        for piece in plan.terrain
    )
    return replace(plan, terrain=tuple(terrain))


def _crop_image_to_table(plan: TablePlan) -> TablePlan:
    """Normalize the image, and discard what is off the table, which every player could fetch."""
    whole_table = (0, 0), (plan.width, plan.height)
    (west, north), (east, south) = plan.picture_corners or whole_table
    min_x, min_y = max(west, 0), max(north, 0)
    max_x, max_y = min(east, plan.width), min(south, plan.height)
    if not plan.picture or min_x >= max_x or min_y >= max_y:
        return replace(plan, picture=b"", picture_corners=UNSET)
    crop_box = CropBox(
        (min_x - west) / (east - west),
        (min_y - north) / (south - north),
        (max_x - west) / (east - west),
        (max_y - north) / (south - north),
    )
    corners = (min_x, min_y), (max_x, max_y)
    return replace(
        plan,
        picture=normalize_image(plan.picture, crop_box),
        picture_corners=UNSET if corners == whole_table else corners,
    )
