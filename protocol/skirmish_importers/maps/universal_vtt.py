"""Parser for Universal VTT maps, as exported by Dungeondraft, Dungeon Alchemist and others."""

from binascii import a2b_base64
from collections.abc import Iterator
from typing import Annotated

import shapely
from msgspec import Meta, Struct

from skirmish_importers.maps.grid_map import (
    ExportRegion,
    Outline,
    describe_external_image,
    require_point_count_within_limit,
)
from skirmish_importers.maps.parsed_map import ParsedMap
from skirmish_protocol.wire.map_file import Scale
from skirmish_rules.maps.table_plan import PlannedPiece, TablePlan
from skirmish_rules.refusal import RefusalError
from skirmish_rules.table.terrain import TerrainKind

GridCoordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]


class _GridPoint(Struct, frozen=True, gc=False):
    x: GridCoordinate
    y: GridCoordinate


class _Resolution(Struct, frozen=True):
    map_size: _GridPoint
    map_origin: _GridPoint = _GridPoint(0, 0)


class _Portal(Struct, frozen=True):
    bounds: list[_GridPoint]
    closed: bool = True

    @property
    def kind(self) -> TerrainKind:
        # Dungeondraft writes a window as not closed, and Arkenforge an open door.
        return "door" if self.closed else "window"


class UniversalVtt(Struct, frozen=True):
    """The fields of a Universal VTT file that are imported. Coordinates are in grid squares."""

    resolution: _Resolution
    line_of_sight: list[list[_GridPoint]] | None = None
    objects_line_of_sight: list[list[_GridPoint]] | None = None
    portals: list[_Portal] | None = None
    image: str | None = None

    def to_parsed_map(self, scale: Scale) -> ParsedMap:
        """Return the map in inches, clipped to the exported region, and remarks on the import."""
        walls, objects = self.line_of_sight or [], self.objects_line_of_sight or []
        portals = self.portals or []
        portal_lines = [portal.bounds for portal in portals]
        require_point_count_within_limit(sum(map(len, [*walls, *objects, *portal_lines])))
        origin, size = self.resolution.map_origin, self.resolution.map_size
        region = ExportRegion((origin.x, origin.y), (size.x, size.y), scale)

        def iter_outlines(polylines: list[list[_GridPoint]]) -> Iterator[tuple[int, Outline]]:
            return region.iter_outlines(
                [[(point.x, point.y) for point in polyline] for polyline in polylines]
            )

        terrain = (
            *(PlannedPiece("wall", line, "wall", thin=True) for _, line in iter_outlines(walls)),
            *(_build_object_piece(line) for _, line in iter_outlines(objects)),
            *(
                PlannedPiece(portals[index].kind, line, portals[index].kind, thin=True)
                for index, line in iter_outlines(portal_lines)
            ),
        )
        image = self.image or ""
        # Base64 has no full stop, and a file name or URL does.
        is_external = "." in image and not image.startswith("data:")
        picture = b"" if is_external else _decode_image(image)
        plan = TablePlan(width=region.width, height=region.height, terrain=terrain, picture=picture)
        remarks = [describe_external_image(image)] if is_external else []
        return ParsedMap(plan, remarks, region.square_inches, has_ambiguous_windows=True)


def _decode_image(image: str) -> bytes:
    try:
        # Some exporters write a data URL.
        return a2b_base64(image.rpartition(",")[2])
    except ValueError as error:
        raise RefusalError("bad_picture", f"The map's image is not base64: {error}.") from None


def _build_object_piece(outline: Outline) -> PlannedPiece:
    """Return an object as a wall: solid if `outline` is a valid polygon, and otherwise thin."""
    # The format has no heights, and lists only the objects that block line of sight.
    if outline[0] == outline[-1] and len(outline) > 3 and shapely.Polygon(outline).is_valid:
        return PlannedPiece("wall", outline[:-1], "object")
    return PlannedPiece("wall", outline, "object", thin=True)
