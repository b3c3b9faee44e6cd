"""The table file format: an editable description of a table, in inches, stored as JSON."""

import re
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import force_setattr

from skirmish_rules.distances import INCH, Point
from skirmish_rules.table.terrain import (
    IMPASSABLE_KINDS,
    WALL_OVERLAP_TOLERANCE,
    LootKind,
    Piece,
    TerrainKind,
    Zone,
)

MIN_SIDE_INCHES = 6
MAX_SIDE_INCHES = 300
MAX_SEGMENTS = 10_000
MAX_DOORS = 500
MAX_MARKERS = 100
"""Applies separately to loot tokens and to creatures."""
MAX_NAME_LENGTH = 60

_TERMINAL_CODE_PATTERN = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # Control sequences, such as colours
    r"|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"  # Titles and links
    r"|\x1b[ -/]*[0-~]"  # Other escapes, such as character sets
)

Inches = Annotated[float, Meta(ge=-1000, le=1000)]
InchPoint = tuple[Inches, Inches]
Label = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]


def convert_to_point(inch_point: InchPoint) -> Point:
    return round(inch_point[0] * INCH), round(inch_point[1] * INCH)


def convert_to_inch_point(point: Point) -> InchPoint:
    return point[0] / INCH, point[1] / INCH


def sanitize_name(name: str) -> str:
    """Return `name` without terminal codes, and with one space for each unprintable run."""
    if name.isprintable():
        return " ".join(name.split())
    # Keep U+200C and U+200D: emoji and Persian need these joiners, which `isprintable` rejects.
    characters = (
        character if character.isprintable() or character in "\u200c\u200d" else " "
        for character in _TERMINAL_CODE_PATTERN.sub("", name)
    )
    return " ".join("".join(characters).split())


class _PlanStruct(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class PlannedPiece(_PlanStruct, frozen=True):
    """One piece of terrain in a table plan."""

    kind: TerrainKind
    outline: tuple[InchPoint, ...]
    """The vertices, in inches from the table's north-west corner."""
    name: Label = ""
    """Defaults to `kind`."""
    thin: bool = False
    """Whether `outline` is an open polyline instead of a polygon."""
    open: bool = False
    """For a door: whether it is open at the start of the match."""
    firm: bool = False
    """For a thin wall, door or barrier: whether to forbid the slight overlap allowed to bases."""

    @property
    def segment_count(self) -> int:
        return len(self.outline) - self.thin

    def to_piece(self) -> Piece:
        name = sanitize_name(self.name) or self.kind
        overlap_tolerance = (
            WALL_OVERLAP_TOLERANCE
            if self.thin and self.kind in IMPASSABLE_KINDS and not self.firm
            else 0
        )
        return Piece(
            self.kind,
            name,
            tuple(map(convert_to_point, self.outline)),
            self.thin,
            overlap_tolerance,
        )

    @classmethod
    def from_piece(cls, piece: Piece, is_open: bool = False) -> PlannedPiece:
        outline = tuple(map(convert_to_inch_point, piece.outline))
        forbids_overlap = piece.thin and piece.kind in IMPASSABLE_KINDS and not piece.give
        return cls(piece.kind, outline, piece.name, piece.thin, is_open, forbids_overlap)


class PlannedZone(_PlanStruct, frozen=True):
    """A rectangular deployment zone in a table plan, with its edges in inches."""

    west: Inches
    north: Inches
    east: Inches
    south: Inches

    @classmethod
    def from_zone(cls, zone: Zone) -> PlannedZone:
        return cls(
            *convert_to_inch_point((zone.west, zone.north)),
            *convert_to_inch_point((zone.east, zone.south)),
        )

    def to_zone(self) -> Zone:
        return Zone(
            *convert_to_point((self.west, self.north)), *convert_to_point((self.east, self.south))
        )


class PlannedLoot(_PlanStruct, frozen=True):
    """A loot token in a table plan."""

    kind: LootKind
    at: InchPoint
    """In inches from the table's north-west corner."""


class PlannedCreature(_PlanStruct, frozen=True):
    """A creature in a table plan, with its arrival point and round."""

    kind: Label
    """The creature's key in the catalogue, such as "skitter". It is converted to lower case."""
    at: InchPoint
    """In inches from the table's north-west corner."""
    round: Annotated[int, Meta(ge=0, le=1000)] = 0
    """It arrives at the end of this round. 0 means that it starts on the table."""

    def __post_init__(self) -> None:
        force_setattr(self, "kind", sanitize_name(self.kind).lower())


class TablePlan(_PlanStruct, frozen=True, kw_only=True):
    """An editable description of a table, in inches; its JSON encoding is the table file."""

    skirmish_table: Annotated[int, Meta(ge=1, le=1)] = 1
    """The version of the file format."""
    name: Label = ""
    width: Inches
    """From west to east, in inches."""
    height: Inches
    """From north to south, in inches."""
    terrain: tuple[PlannedPiece, ...] = ()
    zones: Annotated[tuple[PlannedZone, ...], Meta(max_length=4)] | None = None
    """In seat order. If None, zones are placed automatically for the match's seat count."""
    loot: Annotated[tuple[PlannedLoot, ...], Meta(max_length=MAX_MARKERS)] | None = None
    """If None, loot is distributed automatically between the zones."""
    creatures: Annotated[tuple[PlannedCreature, ...], Meta(max_length=MAX_MARKERS)] = ()
    goal: Annotated[int, Meta(ge=0, le=MAX_MARKERS)] = 0
    """If above 0, the crews are allied and must secure this many tokens in total."""
    picture: bytes = b""
    """The background image, which is stretched between `picture_corners`."""
    # Omitted rather than null, because released clients reject a plan with an unknown field.
    picture_corners: tuple[InchPoint, InchPoint] | UnsetType = UNSET
    """The image's north-west and south-east corners, in inches. By default, they are the table's.

    Any part of the image that is off the table is cropped.
    """

    def __post_init__(self) -> None:
        if self.picture_corners:
            (west, north), (east, south) = self.picture_corners
            if west >= east or north >= south:
                raise ValueError("picture_corners must be north-west and then south-east")

    @property
    def segment_count(self) -> int:
        return sum(piece.segment_count for piece in self.terrain)

    @property
    def door_count(self) -> int:
        return sum(piece.kind == "door" for piece in self.terrain)


class TableValidationResult(Struct, frozen=True):
    """The result of validating a table plan for a given seat count."""

    zones: tuple[PlannedZone, ...]
    """The plan's zones, or the automatically placed ones."""
    loot: tuple[PlannedLoot, ...]
    """The plan's loot, or the automatically placed tokens."""
    faults: tuple[str, ...]
    """The errors that make the table unplayable."""
    remarks: tuple[str, ...]
    """Warnings for the players, which do not prevent play."""
    import_remarks: tuple[str, ...] = ()
    """The `remarks` on what was changed on import, which checking the plan again omits."""
