"""Changes that make an imported map playable, where the editor would report a fault instead."""

from collections.abc import Sequence

from msgspec.structs import replace

from skirmish_importers.maps.normalization import normalize_plan
from skirmish_importers.maps.remarks import describe_changes
from skirmish_rules.maps.conversion import convert_plan_to_table
from skirmish_rules.maps.doorways import find_blocked_doors
from skirmish_rules.maps.table_plan import (
    PlannedZone,
    TablePlan,
    convert_to_inch_point,
    convert_to_point,
)
from skirmish_rules.maps.validation import partition_valid_pieces
from skirmish_rules.maps.walkable_area import WalkableArea


def convert_blocked_doors_to_walls(plan: TablePlan) -> tuple[TablePlan, list[str]]:
    """Replace each door that leads nowhere, such as a cupboard's, and return a remark if any."""
    points = []
    # A new wall can block the door beside it.
    while plan.door_count:
        pieces, invalid_pieces = partition_valid_pieces(plan)
        if not (indexes := find_blocked_doors([piece.to_piece() for piece in pieces])):
            break
        for index in indexes:
            points.append(pieces[index].outline[0])
            pieces[index] = replace(pieces[index], kind="wall", name="wall", open=False)
        plan, _ = normalize_plan(replace(plan, terrain=(*pieces, *invalid_pieces)))
    change = "Made a wall of a door that no base fits through at this scale,"
    return plan, [describe_changes(change, points)] if points else []


def move_unreachable_loot(
    plan: TablePlan, zones: Sequence[PlannedZone]
) -> tuple[TablePlan, list[str]]:
    """Move each token that no crew in `zones` can walk to, and return a remark if any."""
    if not plan.loot:
        return plan, []
    pieces, _ = partition_valid_pieces(plan)
    walkable_area = WalkableArea(convert_plan_to_table(replace(plan, terrain=tuple(pieces))))
    regions = walkable_area.get_regions_in_zones(zone.to_zone() for zone in zones)
    loot, points = list(plan.loot), []
    for index, token in enumerate(plan.loot):
        point = convert_to_point(token.at)
        if walkable_area.is_enclosed(point, regions) and (
            new_point := walkable_area.find_nearest_standing_point(point, regions)
        ):
            loot[index] = replace(token, at=convert_to_inch_point(new_point))
            points.append(token.at)
    change = "Moved loot to the nearest point that a crew can walk to. It was"
    return replace(plan, loot=tuple(loot)), [describe_changes(change, points)] if points else []
