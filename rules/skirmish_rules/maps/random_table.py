"""Seeded random tables: one quarter is generated, then rotated to face each edge."""

from math import cos, pi, sin
from random import Random

from msgspec.structs import replace
lazy import shapely
lazy from shapely.geometry.base import BaseGeometry

from skirmish_rules.distances import INCH
from skirmish_rules.maps.stock_tables import (
    QUARTER_TURNS,
    ZONE_DEPTH_INCHES,
    LootEntry,
    PieceEntry,
    TableFile,
)
from skirmish_rules.table.terrain import LootKind, Scenario, TerrainKind
lazy from skirmish_rules.table.shapes import build_piece_polygons

MIN_CLEARANCE_INCHES = 1.4
"""The gap around each piece and token. It exceeds a base, so that nothing can be enclosed."""

MAX_PLACEMENT_ATTEMPTS = 60
"""Per piece. A piece is omitted if every attempt fails."""

PIECE_SPECS: tuple[tuple[TerrainKind, str, float, float], ...] = (
    ("wall", "blockhouse", 4.5, 3),
    ("wall", "container", 4.5, 1.6),
    ("wall", "ruined wall", 4, 0.5),
    ("solid", "barricade", 3, 0.5),
    ("solid", "crates", 1.8, 1.6),
    ("soft", "thicket", 3, 2.6),
    ("rough", "rubble", 3.4, 2.6),
    ("solid", "drums", 2, 1),
)
"""The pieces of each quarter, largest first: kind, name, and nominal length and width in inches."""


def generate_random_table(seed: int) -> Scenario:
    # Only `Random.random` is guaranteed to produce the same sequence in every Python version.
    rng = Random(seed)
    table_file = _generate_empty_table_file(seed, rng)
    loot_points = [point for _, point in table_file.to_scenario().layouts[4].loot]
    obstacles: list[BaseGeometry] = [shapely.MultiPoint(loot_points)]
    for spec in PIECE_SPECS:
        for _ in range(MAX_PLACEMENT_ATTEMPTS):
            entry = _generate_piece(rng, table_file.size, *spec)
            pieces = [table_file.build_piece(entry, turn_count) for turn_count in QUARTER_TURNS]
            shapes = list(build_piece_polygons(pieces))
            if _can_place_piece(table_file.size, shapes, obstacles):
                table_file = replace(table_file, terrain=[*table_file.terrain, entry])
                obstacles += shapes
                break
    return table_file.to_scenario()


def generate_empty_table(seed: int) -> Scenario:
    """Return the random table for `seed` without its terrain, whose placement needs shapely."""
    return _generate_empty_table_file(seed, Random(seed)).to_scenario()


def _generate_empty_table_file(seed: int, rng: Random) -> TableFile:
    size = 30 if rng.random() < 0.5 else 36
    kinds: list[LootKind] = ["data", "physical"]
    return TableFile(
        name=f"Random table {seed}",
        about="Scattered afresh from a seed, and the same from all four edges.",
        size=size,
        central_loot=kinds[rng.random() < 0.5],
        loot=[
            LootEntry(
                kind,
                (
                    _sample_uniform(rng, min_x_fraction, min_x_fraction + 0.1) * size,
                    _sample_loot_depth(rng) * size,
                ),
            )
            for kind, min_x_fraction in zip(kinds, (0.3, 0.74), strict=True)
        ],
        terrain=[],
    )


def _sample_uniform(rng: Random, low: float, high: float) -> float:
    return low + (high - low) * rng.random()


def _sample_loot_depth(rng: Random) -> float:
    """Return a token's y as a fraction of the table size: in its crew's half, near the centre."""
    return _sample_uniform(rng, 0.56, 0.6)


def _generate_piece(
    rng: Random, table_size: int, kind: TerrainKind, name: str, length: float, width: float
) -> PieceEntry:
    x, y = _sample_uniform(rng, 0, table_size), _sample_uniform(rng, table_size / 2, table_size)
    scale, angle = _sample_uniform(rng, 0.4, 0.55), int(_sample_uniform(rng, 0, 8)) * pi / 8
    if kind in ("soft", "rough"):
        unit_outline = [(cos(i * pi / 3), sin(i * pi / 3)) for i in range(6)]
    else:
        unit_outline = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    offsets = [(u * length * scale, v * width * scale) for u, v in unit_outline]
    rotated_offsets = [
        (u * cos(angle) - v * sin(angle), u * sin(angle) + v * cos(angle)) for u, v in offsets
    ]
    return PieceEntry(
        kind, name, outline=tuple((round(x + u, 1), round(y + v, 1)) for u, v in rotated_offsets)
    )


def _can_place_piece(
    table_size: int, shapes: list[BaseGeometry], obstacles: list[BaseGeometry]
) -> bool:
    """Return whether `shapes[0]` is clear of the zones, its other rotations and `obstacles`."""
    shape, *rotated_shapes = shapes
    low, high = (ZONE_DEPTH_INCHES + 1) * INCH, (table_size - ZONE_DEPTH_INCHES - 1) * INCH
    return (
        shapely.box(low, low, high, high).contains(shape)
        and not shapely.dwithin(
            shape, rotated_shapes + obstacles, MIN_CLEARANCE_INCHES * INCH
        ).any()
    )
