"""Table plan validation: size limits, errors that prevent play, and warnings."""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress

import shapely
from msgspec.structs import replace

from skirmish_rules.catalogue.definitions import load_creatures
from skirmish_rules.crew import SEATS
from skirmish_rules.distances import INCH, Point, format_inches
from skirmish_rules.maps.auto_placement import distribute_loot, find_deployment_zones
from skirmish_rules.maps.conversion import convert_plan_to_table
from skirmish_rules.maps.doorways import find_blocked_doors
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.maps.table_plan import (
    MAX_DOORS,
    MAX_SEGMENTS,
    MAX_SIDE_INCHES,
    MIN_SIDE_INCHES,
    PlannedLoot,
    PlannedPiece,
    PlannedZone,
    TablePlan,
    TableValidationResult,
    convert_to_inch_point,
    convert_to_point,
)
from skirmish_rules.maps.walkable_area import WalkableArea
from skirmish_rules.plurals import format_count
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.table.terrain import LootKind, Piece, Table, Zone

MAX_ZONE_AREA = 1000
"""In square inches. Limited because automatic deployment examines every point in the zone."""

type LootPlacements = Sequence[tuple[LootKind, Point]]


def check_table_plan(plan: TablePlan, seat_count: int) -> TableValidationResult:
    """Return the zones, loot, errors and warnings of `plan` for `seat_count` seats."""
    if not 1 <= seat_count <= len(SEATS):
        raise RefusalError("bad_seats", f"A match has 1 to {len(SEATS)} seats, not {seat_count}.")
    table = convert_plan_to_table(plan)
    piece_errors = _find_piece_errors(table)
    valid_pieces = (piece for index, piece in enumerate(table.terrain) if index not in piece_errors)
    walkable_area = WalkableArea(replace(table, terrain=tuple(valid_pieces)))
    planned_zones = [zone.to_zone() for zone in plan.zones or ()]
    zones = (
        find_deployment_zones(walkable_area, seat_count) if plan.zones is None else planned_zones
    )
    planned_loot = [(token.kind, convert_to_point(token.at)) for token in plan.loot or ()]
    loot = distribute_loot(walkable_area, zones[:seat_count]) if plan.loot is None else planned_loot
    errors = (
        *piece_errors.values(),
        *_iter_door_errors(walkable_area.table),
        *_iter_missing_zone_errors(plan, len(zones), seat_count),
        *_iter_zone_errors(walkable_area, zones[:seat_count], loot),
        *_iter_marker_errors(walkable_area, plan, zones[:seat_count], loot),
        *_iter_mission_errors(plan, len(loot), seat_count),
    )
    return TableValidationResult(
        tuple(map(PlannedZone.from_zone, zones)),
        tuple(PlannedLoot(kind, convert_to_inch_point(point)) for kind, point in loot),
        errors,
        tuple(_iter_warnings(walkable_area, zones[:seat_count], loot)),
    )


def require_playable_table(validation_result: TableValidationResult) -> None:
    if validation_result.faults:
        raise RefusalError(
            "bad_table", "\n".join(("That table cannot be played.", *validation_result.faults))
        )


def find_limit_error(plan: TablePlan) -> str | None:
    """Return a message if `plan` has too many edges or doors. It builds no geometry."""
    edge_count = max(plan.segment_count, len(plan.terrain))
    for count, limit, label in (
        (edge_count, MAX_SEGMENTS, "wall segments and other edges"),
        (plan.door_count, MAX_DOORS, "doors"),
    ):
        if count > limit:
            return f"That table has {count:,} {label}. The limit is {limit:,}."
    return None


def require_valid_table_size(width: float, height: float) -> None:
    if not all(MIN_SIDE_INCHES <= side <= MAX_SIDE_INCHES for side in (width, height)):
        allowed_range = f'from {MIN_SIDE_INCHES}" to {MAX_SIDE_INCHES}"'
        size_text = f'{width:g}" by {height:g}"'
        raise RefusalError(
            "bad_size", f"That table would be {size_text}. Each side must be {allowed_range}."
        )


def format_location(point: Point) -> str:
    return f"at {format_inches(point[0])}, {format_inches(point[1])}"


def partition_valid_pieces(plan: TablePlan) -> tuple[list[PlannedPiece], list[PlannedPiece]]:
    """Return the pieces of `plan` that have a valid outline on the table, and then the others."""
    errors = _find_piece_errors(convert_plan_to_table(plan))
    valid_pieces = [piece for index, piece in enumerate(plan.terrain) if index not in errors]
    return valid_pieces, [plan.terrain[index] for index in errors]


def _find_piece_errors(table: Table) -> dict[int, str]:
    """Return an error message for each piece with an invalid outline, by ascending index."""
    problems, drawable_pieces = {}, {}
    for index, piece in enumerate(table.terrain):
        if len(set(piece.outline)) < (min_point_count := 2 if piece.thin else 3):
            problems[index] = f"needs at least {min_point_count} different points"
        else:
            drawable_pieces[index] = piece
    shapes = build_outline_shapes(list(drawable_pieces.values()))
    for problem, passes_check in (
        ("has an outline that crosses itself or encloses nothing", shapely.is_valid(shapes)),
        (
            "is off the table",
            shapely.intersects(shapely.box(0, 0, table.width, table.height), shapes),
        ),
    ):
        for index in compress(drawable_pieces, ~passes_check):
            problems.setdefault(index, problem)
    return {
        index: f"{_describe_piece(table.terrain[index])} {problem}."
        for index, problem in sorted(problems.items())
    }


def _describe_piece(piece: Piece) -> str:
    if not piece.outline:
        return f"A {piece.name}"
    return f"The {piece.name} {format_location(piece.outline[0])}"


def _iter_door_errors(table: Table) -> Iterator[str]:
    for index in find_blocked_doors(table.terrain):
        yield f"{_describe_piece(table.terrain[index])} leads nowhere: no base fits through it."


def _iter_missing_zone_errors(plan: TablePlan, zone_count: int, seat_count: int) -> Iterator[str]:
    if zone_count < seat_count and plan.zones is None:
        crew_count_text = format_count(seat_count, "crew")
        yield f"There is no room for {crew_count_text} to deploy. Make the table larger."
    elif zone_count < seat_count:
        yield from (f"There is no zone for {seat}." for seat in SEATS[zone_count:seat_count])


def _iter_zone_errors(
    walkable_area: WalkableArea, zones: Sequence[Zone], loot: LootPlacements
) -> Iterator[str]:
    table, zones_by_seat = walkable_area.table, dict(zip(SEATS, zones, strict=False))
    zone_regions = [walkable_area.get_regions_in_zone(zone) for zone in zones]
    loot_regions = [walkable_area.get_regions_near(point) for _, point in loot]
    for index, (seat, zone) in enumerate(zones_by_seat.items()):
        target_regions = [*zone_regions[:index], *zone_regions[index + 1 :], *loot_regions]
        subject = f"{seat.capitalize()}'s zone"
        if min(zone.west, zone.north, table.width - zone.east, table.height - zone.south) < 0:
            yield f"{subject} runs off the table."
        elif (zone.east - zone.west) * (zone.south - zone.north) > MAX_ZONE_AREA * INCH**2:
            yield f"{subject} is larger than {MAX_ZONE_AREA:,} square inches."
        elif not walkable_area.can_deploy_crew(zone):
            yield f"{subject} has no room for a whole crew."
        elif target_regions and all(map(zone_regions[index].isdisjoint, target_regions)):
            yield f"{subject} is walled off from all the loot and every other crew."
    for (first_seat, first_zone), (second_seat, second_zone) in combinations(
        zones_by_seat.items(), 2
    ):
        if (
            first_zone.west < second_zone.east
            and second_zone.west < first_zone.east
            and first_zone.north < second_zone.south
            and second_zone.north < first_zone.south
        ):
            yield f"The zones of {first_seat} and {second_seat} overlap."


def _iter_marker_errors(
    walkable_area: WalkableArea, plan: TablePlan, zones: Sequence[Zone], loot: LootPlacements
) -> Iterator[str]:
    reachable_regions = walkable_area.get_regions_in_zones(zones)
    markers = [(f"{kind} loot", point, True) for kind, point in loot]
    markers += [
        (creature.kind, convert_to_point(creature.at), False) for creature in plan.creatures
    ]
    for name, point, is_loot in markers:
        subject = f"{name} {format_location(point)}"
        if not walkable_area.is_on_table(point):
            yield f"The {subject} is off the table."
        elif walkable_area.is_inside_wall(point):
            yield f"The {subject} is inside a wall."
        elif is_loot and walkable_area.is_enclosed(point, reachable_regions):
            yield f"No crew can walk to the {subject}."
    for creature in plan.creatures:
        if creature.kind not in load_creatures():
            known_kinds = ", ".join(load_creatures())
            yield f"There is no creature {quote_value(creature.kind)}. Choose from: {known_kinds}."
        elif not walkable_area.has_free_point_near(point := convert_to_point(creature.at)):
            yield f"The {creature.kind} {format_location(point)} has no room to stand."


def _iter_mission_errors(plan: TablePlan, loot_count: int, seat_count: int) -> Iterator[str]:
    if plan.goal > loot_count:
        goal_text = format_count(plan.goal, "token")
        yield f"The crews must secure {goal_text}, and the table has {loot_count}."
    if not plan.goal and seat_count == 1:
        yield "A crew that plays alone needs a goal: how many tokens it must secure."
    if not plan.goal and any(creature.round for creature in plan.creatures):
        yield "Creatures arrive after the start only when the crews have a goal together."


def _iter_warnings(
    walkable_area: WalkableArea, zones: Sequence[Zone], loot: LootPlacements
) -> Iterator[str]:
    reachable_regions = walkable_area.get_regions_in_zones(zones)
    if reachable_regions and loot and not any(map(walkable_area.has_table_exit, reachable_regions)):
        yield "No crew can walk off the table, so loot counts only if it is held at the end."
    zone_regions = [
        regions for zone in zones if (regions := walkable_area.get_regions_in_zone(zone))
    ]
    if any(first.isdisjoint(second) for first, second in combinations(zone_regions, 2)):
        yield "Some crews cannot walk to each other."
    if walkable_area.has_narrow_gaps():
        yield 'Some ways through are too narrow for a 1" base. Widen them, or use a larger scale.'
