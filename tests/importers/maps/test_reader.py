"""Map import across formats: encodings, table files, limits and errors."""

import json
import re
import struct
import zlib

import pytest

from skirmish_client import MapFile
from skirmish_importers.maps.reader import import_playable_map
from tests.support.importers import get_map_refusal, import_plan
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_image,
    make_map_file,
    make_table_file,
    make_universal_vtt,
)
from tests.support.paths import PROJECT_ROOT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content", [make_bulkhead_map(), make_table_file(name="Cañón")], ids=["vtt", "table"]
)
def test_encoding_and_line_endings_do_not_affect_import(content, encoding):
    text = "\r\n" + json.dumps(content, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert import_plan(text.encode(encoding)) == import_plan(content)


def test_table_file_numbers_and_names_are_normalized():
    canonical_file = make_table_file(name="Old yard", creatures=[{"kind": "spitter", "at": [9, 9]}])
    lenient_file = canonical_file | {"skirmish_table": 1.0, "width": "24", "name": " Old\nyard\0"}
    lenient_file["creatures"] = [{"kind": "Spitter ", "at": ["9", 9.0]}]
    assert import_plan(lenient_file) == import_plan(canonical_file)


def test_terminal_codes_are_removed_from_names():
    name = "\x1b[1;31mOld\x1b(B\x1b[0m \x1b]0;title\x07yard\x07"
    assert import_plan(make_table_file(name=name)).name == "Old yard"


@pytest.mark.parametrize(
    "template",
    [
        "```json\n{}\n```",
        "\r\n```\r\n{}\r\n```\r\n",
        "```json {}```",
        "```{}```",
        "`{}`",
        "[code]{}[/code]",
        "{}\n```",
        'My "yard":\n~~~json\n{}\n~~~\nAny {{ideas}}?',
    ],
)
def test_table_file_opens_inside_code_fence(template):
    content = make_table_file(name="``` {Cañón} ```")
    text = template.format(json.dumps(content, ensure_ascii=False))
    assert import_plan(text.encode()) == import_plan(content)


def test_table_file_opens_with_no_break_spaces():
    text = json.dumps(make_table_file(), indent="\N{NO-BREAK SPACE}")
    assert import_plan(text.encode()) == import_plan(make_table_file())


def test_unnamed_table_is_named_after_file_without_its_suffixes():
    map_file = make_map_file(make_table_file(name=""), "old_yard.table.json")
    assert import_playable_map(map_file, 2).name == "old yard"


def test_maximum_nesting_is_accepted_and_ignores_brackets_in_strings():
    nested_lists = json.loads("[" * 63 + "]" * 63)
    content = make_bulkhead_map() | {"lights": nested_lists, "note": '"' + "[" * 99}
    assert import_plan(content) == import_plan(make_bulkhead_map())


def test_documented_table_file_is_playable():
    markdown = (PROJECT_ROOT / "docs/players/maps.md").read_text()
    example = re.search(r"```json\n(.*?)```", markdown, re.DOTALL)[1]
    assert import_playable_map(make_map_file(example.encode()), 2).door_count == 1


def test_saved_table_round_trips_with_identical_image():
    plan = import_playable_map(make_map_file(make_bulkhead_map()), 2)
    assert import_playable_map(MapFile.from_plan(plan), 2) == plan


def make_png_with_declared_size(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + make_image()[24:29]
    return make_image()[:12] + header + struct.pack(">I", zlib.crc32(header)) + make_image()[33:]


SVG_BYTES = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
ZIGZAG_OUTLINE = [(1 + i % 2, i / 1000) for i in range(10_002)]
INVALID_MAPS = {
    "empty": (b"", "not_a_map", "Universal VTT"),
    "svg": (SVG_BYTES, "not_a_map", "PNG"),
    "binary": (b"PK\x03\x04\xff`{\xfe", "not_a_map", "Universal VTT"),
    "other json": ({"name": "crew"}, "not_a_map", "table file"),
    "truncated json": (json.dumps(make_bulkhead_map()).encode()[:-9], "bad_map", "cut short"),
    "trailing comma": (b'{"skirmish_table": 1,\n"width": 24,}', "bad_map", "line 2"),
    "comment": (b'// Yard\n{"skirmish_table": 1}', "bad_map", "line 1"),
    "cp1252": ('{"name": "Cañón"}'.encode("cp1252"), "bad_map", "UTF-8"),
    "embedded svg": (make_universal_vtt(image=SVG_BYTES), "not_a_picture", "PNG"),
    "truncated image": (make_universal_vtt(image=make_image()[:90]), "bad_picture", "cut short"),
    "not base64": (make_universal_vtt() | {"image": "é"}, "bad_picture", "base64"),
    "pixel count": (
        make_universal_vtt(image=make_png_with_declared_size(13_000, 13_000)),
        "too_big",
        "150,000,000",
    ),
    "pixel count over Pillow limit": (
        make_universal_vtt(image=make_png_with_declared_size(90_000, 90_000)),
        "too_big",
        "150,000,000",
    ),
    "unclosed nesting": (b'{"lights":' + b"[" * 100_000, "too_big", "nested"),
    "depth 65": (b'{"lights":' + b"[" * 64 + b"]" * 64 + b"}", "too_big", "maximum is 64 levels"),
    "point count": (make_universal_vtt(walls=[[(1, 1)] * 200_001]), "too_big", "200,000"),
    "segment count": (
        make_table_file(terrain=[{"kind": "wall", "thin": True, "outline": ZIGZAG_OUTLINE}]),
        "too_big",
        "10,000",
    ),
    "door count": (make_universal_vtt(doors=[[(1, 1), (3, 1)]] * 501), "too_big", "500"),
    "zero width": (make_universal_vtt((0, 10)), "bad_map", "0 by 10"),
    "oversized table": (make_universal_vtt((301, 10)), "bad_size", '300"'),
    "non-numeric width": (
        make_table_file(width="wide"),
        "bad_map",
        "Width is “wide”; it must be a number",
    ),
    "reversed image corners": (
        make_table_file(picture_corners=[[9, 9], [0, 0]]),
        "bad_map",
        "north-west and then south-east",
    ),
    "unknown field": (make_table_file(terain=[]), "bad_map", "terain"),
    "newer version": (make_table_file(skirmish_table=2), "newer_table", "Upgrade"),
}


@pytest.mark.parametrize("case_name", INVALID_MAPS)
def test_invalid_map_is_refused_with_code_and_cause(case_name):
    content, expected_code, expected_message = INVALID_MAPS[case_name]
    refusal = get_map_refusal(content)
    assert refusal.code == expected_code
    assert expected_message in refusal.message


@pytest.mark.parametrize(
    ("content", "scale"),
    [
        (make_bulkhead_map(), {"square": 0}),
        (make_bulkhead_map(), {"width": float("nan")}),
        (make_bulkhead_map(), {"width": 30, "square": 2}),
        (make_image(), {"width": 900}),
        (make_table_file(), {"width": 30}),
    ],
    ids=["zero square", "nan width", "width and square", "oversized image", "scaled table file"],
)
def test_invalid_scale_is_refused(content, scale):
    assert get_map_refusal(content, **scale).code == "bad_size"
