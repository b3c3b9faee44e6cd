"""Parser for Foundry VTT scenes of any version, which Dungeon Alchemist also exports."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil, sqrt
from typing import Annotated

import shapely
from msgspec import Meta, Struct
from msgspec.structs import replace

from skirmish_importers.maps.grid_map import (
    ExportRegion,
    GridPoint,
    Outline,
    describe_external_image,
    require_point_count_within_limit,
)
from skirmish_importers.maps.parsed_map import ParsedMap
from skirmish_importers.maps.remarks import describe_changes
from skirmish_protocol.wire.map_file import Scale
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.maps.table_plan import PlannedPiece, TablePlan
from skirmish_rules.table.terrain import TerrainKind

Pixels = Annotated[float, Meta(ge=-1e8, le=1e8)]
GridSize = Annotated[float, Meta(ge=1, le=1e6)]

HEX_ROW_GRID_TYPES = (2, 3)
HEX_COLUMN_GRID_TYPES = (4, 5)
SECRET_DOOR_TYPE = 2
OPEN_DOOR_STATE, LOCKED_DOOR_STATE = 1, 2

CLEAR_SIGHT_CODES = (0, 30)
"""No restriction, and "proximity", which is how Foundry draws a window."""
LIMITED_SIGHT_CODES = (2, 10)
"""A terrain wall: sight passes one, but not two. The code was 2 before Foundry 9."""


class _Wall(Struct, frozen=True, gc=False):
    c: tuple[Pixels, Pixels, Pixels, Pixels]
    move: int = 20
    sight: int | None = None
    sense: int = 20
    """The name of `sight` before Foundry 9."""
    door: int | None = None
    ds: int | None = None
    """The door's state."""
    dir: int | None = None
    """If not 0, the wall applies from one side only."""

    @property
    def kind(self) -> TerrainKind | None:
        """None for a wall that restricts neither movement nor sight."""
        sight = self.sense if self.sight is None else self.sight
        if self.door:
            return "door"
        if sight in CLEAR_SIGHT_CODES:
            return "window" if self.move else None
        if sight in LIMITED_SIGHT_CODES:
            return "solid" if self.move else "soft"
        return "wall" if self.move else "screen"

    def iter_changes(self) -> Iterator[str]:
        """Yield a description of each property that the table cannot represent."""
        if self.kind is None:
            yield "Left out a wall that stops neither figures nor sight"
        elif self.dir:
            yield "Made a one-way wall work both ways"
        if self.door == SECRET_DOOR_TYPE:
            yield "Made a secret door an ordinary one"
        if self.door and self.ds == LOCKED_DOOR_STATE:
            yield "Unlocked a door"


class _Grid(Struct, frozen=True):
    size: GridSize = 100
    type: int = 1


class _Background(Struct, frozen=True, rename="camel"):
    src: str | None = None
    offset_x: Pixels | None = None
    offset_y: Pixels | None = None


class _Level(Struct, frozen=True):
    background: _Background | None = None


class _CoreFlags(Struct, frozen=True, rename="camel"):
    legacy_hex: bool = False
    """Whether a hex grid is padded like a square one, as all were before Foundry 10."""


class _Flags(Struct, frozen=True):
    core: _CoreFlags = _CoreFlags()


class FoundryScene(Struct, frozen=True, rename="camel"):
    """The fields of a scene that are imported. Coordinates are pixels on the padded canvas.

    Foundry 10 made `grid` an object, and moved `img` and the shifts into `background`.
    Foundry 14 moved the shifts back, and the image into `levels`.
    """

    width: Pixels
    height: Pixels
    name: str | None = None
    padding: Annotated[float, Meta(ge=0, le=1)] = 0.25
    grid: _Grid | GridSize = _Grid()
    shift_x: Pixels | None = None
    shift_y: Pixels | None = None
    img: str | None = None
    background: _Background | None = None
    levels: list[_Level] = []
    walls: list[_Wall] = []
    flags: _Flags = _Flags()

    def to_parsed_map(self, scale: Scale) -> ParsedMap:
        """Return the scene in inches, without its padding, and remarks on the import."""
        require_point_count_within_limit(2 * len(self.walls))
        grid = self.grid if isinstance(self.grid, _Grid) else _Grid(self.grid)

        def convert_to_squares(x: float, y: float) -> GridPoint:
            return x / grid.size, y / grid.size

        region = ExportRegion(
            convert_to_squares(*self._compute_origin(grid)),
            convert_to_squares(self.width, self.height),
            scale,
        )
        segments = [
            [convert_to_squares(*wall.c[:2]), convert_to_squares(*wall.c[2:])]
            for wall in self.walls
        ]
        walls = [(self.walls[index], line) for index, line in region.iter_outlines(segments)]
        terrain = _convert_enclosing_terrain_walls(
            [
                PlannedPiece(
                    kind, line, thin=True, open=kind == "door" and wall.ds == OPEN_DOOR_STATE
                )
                for wall, line in walls
                if (kind := wall.kind)
            ]
        )
        plan = TablePlan(
            name=self.name or "", width=region.width, height=region.height, terrain=tuple(terrain)
        )
        return ParsedMap(plan, list(self._iter_remarks(walls)), region.square_inches)

    def _compute_origin(self, grid: _Grid) -> tuple[float, float]:
        """Return the image's north-west corner: after the padding, rounded up to whole cells."""
        hex_stride = grid.size * sqrt(3) / 2
        is_current_hex = not self.flags.core.legacy_hex
        has_rows = is_current_hex and grid.type in HEX_ROW_GRID_TYPES
        has_columns = is_current_hex and grid.type in HEX_COLUMN_GRID_TYPES
        stride_x = hex_stride if has_columns else grid.size
        stride_y = hex_stride if has_rows else grid.size
        # Multiply by the reciprocal as Foundry does: division can round to another cell.
        column_count = ceil(self.padding * self.width * (1 / stride_x))
        row_count = ceil(self.padding * self.height * (1 / stride_y))
        # An odd number of hex rows or columns offsets the other axis by half a cell.
        x = stride_x * (column_count + has_rows * (row_count % 2) / 2)
        y = stride_y * (row_count + has_columns * (column_count % 2) / 2)
        background = self.background or _Background()
        return (
            x - (background.offset_x or self.shift_x or 0),
            y - (background.offset_y or self.shift_y or 0),
        )

    def _iter_remarks(self, walls: list[tuple[_Wall, Outline]]) -> Iterator[str]:
        backgrounds = [self.background, *(level.background for level in self.levels)]
        image_paths = [self.img, *(background.src for background in backgrounds if background)]
        if image_path := next(filter(None, image_paths), None):
            yield describe_external_image(image_path)
        if len(self.levels) > 1:
            yield f"The scene has {len(self.levels)} levels, and the table has the walls of all."
        if any(wall.kind == "solid" for wall, _ in walls):
            yield "Terrain walls are low and solid, or full walls where they enclose something."
        outlines_by_change = defaultdict(list)
        for wall, outline in walls:
            for change in wall.iter_changes():
                outlines_by_change[change].append(outline)
        for change, outlines in outlines_by_change.items():
            yield describe_changes(change, (outline[0] for outline in outlines))


def _convert_enclosing_terrain_walls(pieces: list[PlannedPiece]) -> list[PlannedPiece]:
    """Make a wall of each terrain wall in a closed loop, since sight through a loop passes two."""
    indexes = [index for index, piece in enumerate(pieces) if piece.kind == "solid"]
    lines = build_outline_shapes([pieces[index] for index in indexes])
    loops = shapely.boundary(shapely.get_parts(shapely.polygonize(lines)))
    enclosing_ranks = shapely.STRtree(lines).query(loops, "covers")[1].tolist()
    enclosing_indexes = {indexes[rank] for rank in enclosing_ranks}
    return [
        replace(piece, kind="wall") if index in enclosing_indexes else piece
        for index, piece in enumerate(pieces)
    ]
