"""Table files at the limits: thousands of walls in three arrangements, and 100 creatures."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, product
from math import ceil, cos, isqrt, sin, tau
from random import Random

from msgspec import json
from msgspec.structs import replace

from skirmish_protocol.wire.map_file import MapFile
from skirmish_rules.maps.table_plan import (
    InchPoint,
    PlannedCreature,
    PlannedPiece,
    PlannedZone,
    TablePlan,
)

WALL_COUNT = 9000
WALLS_PER_PILLAR = 12
MARGIN_INCHES = 6
"""The depth of the open strips, along the north and south edges, in which the crews deploy."""

type Polyline = tuple[InchPoint, ...]


def build_scattered_map(wall_count: int) -> MapFile:
    random, size = Random(1), 2 * max(isqrt(wall_count), 12)

    def build_wall() -> Polyline:
        x, y = random.uniform(1, size - 1), random.uniform(1, size - 1)
        angle = random.uniform(0, tau)
        return (x, y), (x + 0.4 * cos(angle), y + 0.4 * sin(angle))

    return _encode_plan(_build_plan(size, (build_wall() for _ in range(wall_count))))


def build_pillar_map(wall_count: int) -> MapFile:
    grid_size = max(isqrt(wall_count // WALLS_PER_PILLAR), 1)
    angles = [tau * index / WALLS_PER_PILLAR for index in range(WALLS_PER_PILLAR)]
    pillars = (
        tuple((x + 0.4 * cos(angle), y + 0.4 * sin(angle)) for angle in (*angles, 0))
        for x, y in product([2.25 * (index + 0.5) for index in range(grid_size)], repeat=2)
    )
    return _encode_plan(_build_plan(max(ceil(2.25 * grid_size), 24), pillars))


def build_maze_map(wall_count: int) -> MapFile:
    cell_count = max(isqrt(wall_count), 3)
    return _encode_plan(_build_plan(max(2 * cell_count, 24), _iter_maze_walls(cell_count)))


WALL_MAP_BUILDERS: dict[str, Callable[[int], MapFile]] = {
    "scattered walls": build_scattered_map,
    "a maze": build_maze_map,
    "pillars": build_pillar_map,
}


def build_creature_map(creature_count: int) -> MapFile:
    """Return a table with a few walls, and `creature_count` creatures between the crews."""
    walls = (((x, y), (x + 3, y)) for x in range(2, 34, 6) for y in (2, 34))
    points = list(product(range(4, 34, 3), repeat=2))[:creature_count]
    creatures = tuple(PlannedCreature("skitter", (x, y + MARGIN_INCHES)) for x, y in points)
    return _encode_plan(replace(_build_plan(36, walls), creatures=creatures))


def _iter_maze_walls(cell_count: int) -> Iterator[Polyline]:
    """Yield the inner walls of a depth-first maze of 2" cells, which has one wall per cell."""
    random, cells = Random(2), set(product(range(cell_count), repeat=2))
    unvisited_cells, stack, passages = cells - {(0, 0)}, [(0, 0)], set()
    while stack:
        x, y = stack[-1]
        if neighbours := sorted({(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & unvisited_cells):
            stack.append(random.choice(neighbours))
            unvisited_cells.remove(stack[-1])
            passages.add(frozenset(stack[-2:]))
        else:
            stack.pop()
    for (index, next_index), row in product(pairwise(range(cell_count)), range(cell_count)):
        if frozenset({(index, row), (next_index, row)}) not in passages:
            yield (2 * next_index, 2 * row), (2 * next_index, 2 * row + 2)
        if frozenset({(row, index), (row, next_index)}) not in passages:
            yield (2 * row, 2 * next_index), (2 * row + 2, 2 * next_index)


def _build_plan(size: int, walls: Iterable[Polyline]) -> TablePlan:
    """Return a plan with `walls` in a square of `size` inches, between two deployment strips."""
    height, west, east = size + 2 * MARGIN_INCHES, size / 2 - 10, size / 2 + 10
    return TablePlan(
        width=size,
        height=height,
        terrain=tuple(
            PlannedPiece("wall", tuple((x, y + MARGIN_INCHES) for x, y in wall), thin=True)
            for wall in walls
        ),
        zones=(PlannedZone(west, 0, east, 4), PlannedZone(west, height - 4, east, height)),
    )


def _encode_plan(plan: TablePlan) -> MapFile:
    return MapFile(json.encode(plan), "table.json")
