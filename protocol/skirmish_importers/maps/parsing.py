"""Format detection and parsing of a map: Universal VTT, Foundry, an image or a table file."""

from pathlib import PureWindowsPath

from msgspec import Raw, Struct
from msgspec.structs import replace

from skirmish_importers.maps.foundry import FoundryScene
from skirmish_importers.maps.image_decoding import IMAGE_FORMATS
from skirmish_importers.maps.images import is_image, read_image_size
from skirmish_importers.maps.json_document import decode_json_document, find_json_document
from skirmish_importers.maps.parsed_map import ParsedMap
from skirmish_importers.maps.universal_vtt import UniversalVtt
from skirmish_protocol.wire.map_file import MapFile, Scale
from skirmish_rules.maps.table_plan import MAX_NAME_LENGTH, TablePlan, sanitize_name
from skirmish_rules.maps.validation import require_valid_table_size
from skirmish_rules.refusal import RefusalError

MAX_TABLE_FILE_VERSION = 1

NOT_A_MAP_MESSAGE = (
    "That is not a map. Use a Universal VTT file (.dd2vtt, .df2vtt or .uvtt), a Foundry scene, "
    f"a table file, or an image ({', '.join(IMAGE_FORMATS)})."
)


class _FormatMarkers(Struct, frozen=True):
    """The top-level JSON keys that identify a table file, Universal VTT and a Foundry scene."""

    skirmish_table: int | None = None
    resolution: Raw = Raw()
    walls: Raw = Raw()
    grid: Raw = Raw()


def parse_map_file(map_file: MapFile) -> ParsedMap:
    """Return the plan in `map_file` as it was drawn, named after the file if it has no name."""
    parsed_map = (
        ParsedMap(_parse_image_map(map_file.data, map_file.scale), [])
        if is_image(map_file.data)
        else _parse_json_map(map_file)
    )
    plan = parsed_map.plan
    stem = PureWindowsPath(map_file.name).stem.removesuffix(".table")
    name = sanitize_name(plan.name) or sanitize_name(stem.replace("_", " ").replace("-", " "))
    return parsed_map._replace(plan=replace(plan, name=name[:MAX_NAME_LENGTH].rstrip()))


def _parse_image_map(image: bytes, scale: Scale) -> TablePlan:
    # Read the size first, so that an unreadable image is refused before a width is requested.
    pixel_width, pixel_height = read_image_size(image)
    if scale.width is None and scale.height is None:
        raise RefusalError(
            "size_needed", "An image has no scale. Give the table's width in inches."
        )
    width, height = scale.compute_table_size(pixel_width, pixel_height)
    require_valid_table_size(width, height)
    return TablePlan(width=width, height=height, picture=image)


def _parse_json_map(map_file: MapFile) -> ParsedMap:
    if (document := find_json_document(map_file.data)) is None:
        raise RefusalError("not_a_map", NOT_A_MAP_MESSAGE)
    markers = decode_json_document(document, _FormatMarkers, "map")
    if markers.resolution:
        universal_vtt = decode_json_document(document, UniversalVtt, "Universal VTT map")
        return universal_vtt.to_parsed_map(map_file.scale)
    if markers.skirmish_table is None:
        if markers.walls or markers.grid:
            scene = decode_json_document(document, FoundryScene, "Foundry scene")
            return scene.to_parsed_map(map_file.scale)
        raise RefusalError("not_a_map", NOT_A_MAP_MESSAGE)
    if markers.skirmish_table > MAX_TABLE_FILE_VERSION:
        raise RefusalError(
            "newer_table",
            f"That table is from a newer Skirmish: its format is {markers.skirmish_table!s:.20}, "
            f"and the maximum is {MAX_TABLE_FILE_VERSION}. Upgrade to open it.",
        )
    if map_file.scale != Scale():
        raise RefusalError("bad_size", "A table file has its own size. Change that in the editor.")
    plan = decode_json_document(document, TablePlan, "table file")
    require_valid_table_size(plan.width, plan.height)
    return ParsedMap(plan, [])
