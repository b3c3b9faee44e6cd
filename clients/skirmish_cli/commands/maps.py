"""`skirmish map`, and the map file parameters that other commands share."""

from pathlib import Path
from typing import Annotated
lazy from collections import Counter

from typer import Argument, Option
lazy from msgspec import json

from skirmish_cli.commands.parameters import JsonFlag
from skirmish_cli.input.files import read_bytes
from skirmish_cli.output.console import print_json, print_text
from skirmish_rules.refusal import RefusalError
lazy from skirmish_importers.maps.reader import import_map, inspect_map, read_checked_plan
lazy from skirmish_protocol.wire.map_file import MAX_MAP_BYTES, MapFile, Scale
lazy from skirmish_rules.maps.validation import require_playable_table
lazy from skirmish_rules.plurals import format_count

MapPathArgument = Annotated[
    Path, Argument(help="A Universal VTT file, Foundry scene, table file or image.")
]
WidthOption = Annotated[
    float | None, Option(help="The map's width in inches. Required for an image.")
]
HeightOption = Annotated[
    float | None, Option(help="The map's height in inches. By default, proportional to the width.")
]
SquareSizeOption = Annotated[
    float | None, Option("--square", help="Inches per square of the map's grid. By default, 1.")
]
WindowsAsDoorsFlag = Annotated[
    bool, Option("--windows-as-doors", help="Read the map's windows as open doors.")
]


def run_map(
    file: MapPathArgument,
    width: WidthOption = None,
    height: HeightOption = None,
    square_size: SquareSizeOption = None,
    windows_as_doors: WindowsAsDoorsFlag = False,
    seat_count: Annotated[int, Option("--seats", help="The number of crews that need a zone.")] = 2,
    output_path: Annotated[
        Path | None, Option("--save", help="Write the map as a table file, for the editor.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Parse a map without a server, and print its contents and whether it is playable."""
    read_map = inspect_map if output_path is None else import_map
    map_file = load_map_file(file, width, height, square_size, windows_as_doors)
    plan, validation_result = read_map(map_file, seat_count)
    if output_path is not None:
        _write_new_file(output_path, json.encode(plan))
    require_playable_table(validation_result)
    terrain_counts = Counter(terrain.to_piece().name for terrain in plan.terrain)
    if as_json:
        wall_count = sum(
            terrain.kind == "wall" and terrain.name != "object" for terrain in plan.terrain
        )
        print_json(
            {
                "width": plan.width,
                "height": plan.height,
                "name": plan.name,
                "walls": wall_count,
                "objects": terrain_counts["object"],
                "doors": plan.door_count,
                "windows": sum(terrain.kind == "window" for terrain in plan.terrain),
                "segments": plan.segment_count,
                "zones": validation_result.zones,
                "loot": validation_result.loot,
                "creatures": plan.creatures,
                "picture": bool(plan.picture),
                "remarks": validation_result.remarks,
                "terrain": plan.terrain,
            }
        )
        return
    print_text(f'{plan.name}: {plan.width:g}" by {plan.height:g}"', "bold")
    terrain_text = ", ".join(f"{name} x{count}" for name, count in terrain_counts.items())
    print_text(f"Terrain: {terrain_text or 'none'}.")
    print_text(f"It has {'a' if plan.picture else 'no'} picture.")
    loot_text = format_count(len(validation_result.loot), "token")
    creature_text = format_count(len(plan.creatures), "creature")
    crew_text = format_count(seat_count, "crew")
    print_text(f"It can be played by {crew_text}, with {loot_text} and {creature_text}.")
    for warning in validation_result.remarks:
        print_text(warning, "yellow")


def load_map_file(
    path: Path,
    width: float | None,
    height: float | None,
    square_size: float | None,
    windows_as_doors: bool,
) -> MapFile:
    return MapFile(
        read_bytes(path, MAX_MAP_BYTES),
        path.name,
        Scale(width, height, square_size),
        windows_as_doors,
    )


def print_import_remarks(map_file: MapFile, seat_count: int) -> None:
    """Print what importing `map_file` changes, on standard error so that `--json` is unaffected."""
    for remark in read_checked_plan(map_file, seat_count).validation_result.import_remarks:
        print_text(remark, "yellow", use_stderr=True)


def _write_new_file(path: Path, data: bytes) -> None:
    """Write `data` to `path`. Raise `RefusalError` if it already exists or is not writable."""
    try:
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise RefusalError("unwritable", f"Cannot write {path}: {error.strerror}.") from None
