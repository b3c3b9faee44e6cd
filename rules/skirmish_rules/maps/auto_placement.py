"""Automatic placement of deployment zones and loot, for table plans that omit them."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from skirmish_rules.distances import BASE_DIAMETER, INCH, Point
from skirmish_rules.maps.walkable_area import GRID_CELL_SIZE, GridMask, WalkableArea
from skirmish_rules.table.terrain import LootKind, Zone

EDGE_DIRECTIONS = ((0, 1), (0, -1), (-1, 0), (1, 0))
"""The direction of each seat's table edge: south, north, west, east."""

ZONE_DEPTHS_INCHES = (2, 2.5, 3, 3.5, 4, 5, 6, 8)
ZONE_LENGTHS_INCHES = (36, 20, 14, 10, 8, 6, 5, 4, 3)
"""A long, shallow zone is preferred, but an indoor table may have no space for one."""

MIN_STANDING_CELLS = 40
"""A zone with fewer standing points than this is rejected without a trial deployment."""

CENTRING_DIVISOR = 100
"""A zone moves one cell away from its edge to be this many cells nearer the edge's middle."""

PREFERRED_LOOT_SPACING = 3 * INCH
LOOT_PROXIMITY_PENALTY = 5
"""A token moves up to this many inches from its ideal point to gain one inch of spacing."""


def find_deployment_zones(walkable_area: WalkableArea, seat_count: int) -> list[Zone]:
    """Return up to `seat_count` zones that fit a crew, each as close to its edge as possible."""
    table = walkable_area.table
    # On a long, narrow table, crews on the long edges would start too close together.
    x_axis_first_directions = [*EDGE_DIRECTIONS[2:], *EDGE_DIRECTIONS[:2]]
    edge_orders = (
        [x_axis_first_directions, list(EDGE_DIRECTIONS)]
        if table.width > 1.5 * table.height
        else [EDGE_DIRECTIONS, x_axis_first_directions]
    )
    max_length = (
        ZONE_LENGTHS_INCHES[0] * INCH
        if seat_count <= 2
        else min(table.width, table.height) * 5 // 9
    )
    best_zones: list[Zone] = []
    for edge_directions in edge_orders:
        zones: list[Zone] = []
        for edge_direction in edge_directions[:seat_count]:
            deployable_zones = filter(
                walkable_area.can_deploy_crew,
                _list_candidate_zones(walkable_area, edge_direction, max_length, zones),
            )
            zones += [zone] if (zone := next(deployable_zones, None)) else []
        if len(zones) == seat_count:
            return zones
        best_zones = max(best_zones, zones, key=len)
    return best_zones


def distribute_loot(
    walkable_area: WalkableArea, zones: Sequence[Zone]
) -> list[tuple[LootKind, Point]]:
    """Return one central token, and one token of each kind on the side of each of `zones`."""
    points = np.argwhere(walkable_area.standing_mask)[:, ::-1] * GRID_CELL_SIZE
    # The penalty exceeds any distance, so loot goes inside a zone only if there is no other space.
    zone_penalties = _build_zone_mask(walkable_area, zones, 0)[walkable_area.standing_mask] * (
        walkable_area.table.width + walkable_area.table.height
    )
    if not len(points) or not zones:
        return []
    zone_centres = (
        np.array([(zone.west + zone.east, zone.north + zone.south) for zone in zones]) / 2
    )
    centre = zone_centres.mean(axis=0) if len(zones) % 2 == 0 else points.mean(axis=0)
    ideal_placements: list[tuple[LootKind, NDArray[np.float64]]] = [("data", centre)]
    for zone_offset in zone_centres - centre:
        lateral_offset = np.array([-zone_offset[1], zone_offset[0]])
        ideal_placements += [("data", centre + 0.25 * zone_offset + 0.4 * lateral_offset)]
        ideal_placements += [("physical", centre + 0.25 * zone_offset - 0.55 * lateral_offset)]
    # Break ties toward the centre, which favours no seat.
    point_penalties = zone_penalties + np.linalg.norm(points - centre, axis=1) / 1000
    loot: list[tuple[LootKind, Point]] = []
    token_distances = np.full(len(points), np.inf)
    for kind, ideal_point in ideal_placements:
        if token_distances.max() < BASE_DIAMETER:
            break
        spacing_penalties = LOOT_PROXIMITY_PENALTY * np.maximum(
            0, PREFERRED_LOOT_SPACING - token_distances
        ) + np.where(token_distances < BASE_DIAMETER, np.inf, 0)
        x, y = points[
            (
                np.linalg.norm(points - ideal_point, axis=1) + spacing_penalties + point_penalties
            ).argmin()
        ].tolist()
        token_distances = np.minimum(token_distances, np.linalg.norm(points - (x, y), axis=1))
        loot.append((kind, (x, y)))
    return loot


def _list_candidate_zones(
    walkable_area: WalkableArea, edge_direction: Point, max_length: int, assigned_zones: list[Zone]
) -> list[Zone]:
    """Return the best zone of each size, sorted by how close its front is to the table edge."""
    standing_sums, excluded_sums = (
        _build_summed_area_table(walkable_area.standing_mask),
        _build_summed_area_table(
            walkable_area.disconnected_mask
            | _build_zone_mask(walkable_area, assigned_zones, BASE_DIAMETER)
        ),
    )
    candidates: list[tuple[float, Zone]] = []
    for column_count, row_count in _iter_zone_sizes(walkable_area, edge_direction, max_length):
        is_valid = (
            _count_interior_cells(standing_sums, column_count, row_count) >= MIN_STANDING_CELLS
        ) & (_count_interior_cells(excluded_sums, column_count, row_count) == 0)
        if not is_valid.any():
            continue
        min_ys, min_xs = np.nonzero(_select_nearest_to_edge(is_valid, edge_direction))
        dx = min_xs + (column_count - walkable_area.table.width / GRID_CELL_SIZE) / 2
        dy = min_ys + (row_count - walkable_area.table.height / GRID_CELL_SIZE) / 2
        front_offsets = (
            dx * edge_direction[0]
            + dy * edge_direction[1]
            - (column_count if edge_direction[0] else row_count) / 2
        )
        scores = front_offsets - abs(dy if edge_direction[0] else dx) / CENTRING_DIVISOR
        min_x, min_y = int(min_xs[best_index := scores.argmax()]), int(min_ys[best_index])
        candidates.append(
            (
                front_offsets[best_index],
                _trim_zone(walkable_area.standing_mask, min_x, min_y, column_count, row_count),
            )
        )
    return [zone for _, zone in sorted(candidates, key=lambda candidate: -candidate[0])]


def _select_nearest_to_edge(mask: GridMask, edge_direction: Point) -> GridMask:
    """Return `mask` without the points that are too far from the edge to score best."""
    lateral_axis = 0 if edge_direction[0] else 1
    is_occupied = mask.any(axis=lateral_axis)
    offsets = np.arange(len(is_occupied)) * sum(edge_direction)
    min_offset = offsets[is_occupied].max() - mask.shape[lateral_axis] / CENTRING_DIVISOR
    return mask & np.expand_dims(offsets >= min_offset, lateral_axis)


def _trim_zone(
    standing_mask: GridMask, min_x: int, min_y: int, column_count: int, row_count: int
) -> Zone:
    """Return the zone at the given grid rectangle, without margins in which no figure can stand."""
    ys, xs = np.nonzero(
        standing_mask[min_y + 1 : min_y + row_count, min_x + 1 : min_x + column_count]
    )
    bounds = min_x + xs.min(), min_y + ys.min(), min_x + xs.max() + 2, min_y + ys.max() + 2
    return Zone(*(GRID_CELL_SIZE * int(bound) for bound in bounds))


def _iter_zone_sizes(
    walkable_area: WalkableArea, edge_direction: Point, max_length: int
) -> Iterator[tuple[int, int]]:
    """Yield each candidate zone size as a column count and a row count."""
    grid_size = (
        walkable_area.table.width // GRID_CELL_SIZE,
        walkable_area.table.height // GRID_CELL_SIZE,
    )
    edge_cell_count, max_depth_cells = reversed(grid_size) if edge_direction[0] else grid_size
    lengths = {
        min(length * INCH // GRID_CELL_SIZE, max_length // GRID_CELL_SIZE, edge_cell_count)
        for length in ZONE_LENGTHS_INCHES
    }
    for length, depth in product(sorted(lengths, reverse=True), ZONE_DEPTHS_INCHES):
        if (depth_cells := int(depth * INCH // GRID_CELL_SIZE)) <= max_depth_cells:
            yield (depth_cells, length) if edge_direction[0] else (length, depth_cells)


def _build_zone_mask(walkable_area: WalkableArea, zones: Sequence[Zone], margin: int) -> GridMask:
    grid = np.zeros_like(walkable_area.standing_mask)
    for zone in zones:
        min_x, min_y = (
            max(0, (bound - margin) // GRID_CELL_SIZE) for bound in (zone.west, zone.north)
        )
        max_x, max_y = (
            max(0, (bound + margin) // GRID_CELL_SIZE + 1) for bound in (zone.east, zone.south)
        )
        grid[min_y:max_y, min_x:max_x] = True
    return grid


def _build_summed_area_table(grid: GridMask) -> NDArray[np.int32]:
    return grid.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


def _count_interior_cells(
    summed_area_table: NDArray[np.int32], column_count: int, row_count: int
) -> NDArray[np.int32]:
    """Return the count of set points strictly inside each rectangle, by its minimum corner."""
    rows = summed_area_table[row_count - 1 : -1] - summed_area_table[:-row_count]
    return np.asarray(rows[:, column_count - 1 : -1] - rows[:, :-column_count])
