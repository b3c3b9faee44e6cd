"""`read_crew` across all formats: format detection, encodings, notes, limits and errors."""

import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from skirmish_importers.crews import read_crew
from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crews.random_crew import generate_random_crew_file
from skirmish_rules.crews.validation import check_crew
from skirmish_rules.refusal import RefusalError
from tests.support.crew_files import (
    CREW_FILES,
    CREW_TOML,
    ILLEGAL_CREW_CSV,
    ILLEGAL_CREW_VIOLATIONS,
    encode_json,
    make_sg_save,
    make_zip_archive,
)
from tests.support.importers import get_crew_refusal_message, read_crew_sheet
from tests.support.paths import PROJECT_ROOT

CREW_TEXTS = {
    file_name: data.decode() for file_name, data in CREW_FILES.items() if not data.startswith(b"PK")
}
CREW_TEXTS["crew.json"] = encode_json(tomllib.loads(CREW_TOML)).decode()


def test_toml_crew_imports_with_computed_stats():
    sheet = read_crew_sheet(CREW_TOML)
    assert (sheet.name, sheet.faults, sheet.remarks) == ("Salt Kestrels", (), ())
    assert [
        (profile.name, *(getattr(profile, stat) for stat in STATS)) for profile in sheet.profiles
    ] == [
        ("Zoë Varga", 5, 3, 3, 11, 5, 17),
        ("Tal", 7, 3, 2, 10, 2, 15),
        ("Moss", 5, 2, 3, 11, 0, 14),
        ("Runner 1", 7, 2, 1, 9, 1, 12),
        ("Runner 2", 7, 2, 1, 9, 1, 12),
    ]
    assert [power.activation for power in sheet.profiles[0].powers] == [9, 10, 10, 11, 14]
    assert (sheet.profiles[2].weapons[0].name, sheet.profiles[2].traits) == ("shotgun", ("robot",))


@pytest.mark.parametrize("file_name", CREW_FILES)
def test_every_format_imports_same_crew_without_notes(file_name):
    import_result = read_crew(CREW_FILES[file_name], file_name)
    assert (import_result.appraisal.sheet, import_result.notes) == (read_crew_sheet(CREW_TOML), ())
    assert import_result.crew.leaders == read_crew(CREW_TOML).crew.leaders


TEXT_TRANSFORMS = {
    "surrounding newlines": lambda text: f"\n{text}\n\n",
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252 with CRLF": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "CR line endings": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "american spelling": lambda text: text.replace("rmour", "rmor"),
    "code fence": lambda text: f"```\n{text}\n```",
    "block quote": lambda text: "\n".join(f"> {line}" for line in text.splitlines()),
    "BBCode": lambda text: f"[code]\n{text}\n[/code]",
}


@pytest.mark.parametrize("transform_name", TEXT_TRANSFORMS)
@pytest.mark.parametrize("file_name", CREW_TEXTS)
def test_encoding_and_whitespace_variants_import_same_crew(file_name, transform_name):
    data = TEXT_TRANSFORMS[transform_name](CREW_TEXTS[file_name])
    assert read_crew_sheet(data) == read_crew_sheet(CREW_TOML)


def test_ignored_and_added_content_is_reported_in_notes():
    csv_text = "Name,Role,Helth,Gear\nSoldiers\nPip,Runner,9,Pistol (worn)\n"
    import_result = read_crew(csv_text, "night shift.csv")
    assert import_result.crew.name == "night shift"
    assert import_result.notes == (
        "Row 2 is not a figure, and is left out: “Soldiers”.",
        "The column “Helth” is not used.",
        "Row 3: “Pistol (worn)” is read as pistol.",
        "Row 3 is also given its role's knife.",
    )
    assert read_crew(CREW_TOML.replace("robot =", "robbot =")).notes == (
        "The figures' key “robbot” is not used.",
    )


def test_illegal_crew_imports_with_its_stats_and_all_violations():
    sheet = read_crew_sheet(ILLEGAL_CREW_CSV)
    assert sheet.faults == ILLEGAL_CREW_VIOLATIONS
    assert (sheet.profiles[5].fight, sheet.profiles[5].gear[-1]) == (2, "Lucky coin")
    assert "“Lucky coin”" in sheet.remarks[0]


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_toml_strings_and_comments_are_not_limited(quote):
    dots = "." * 100
    crew = read_crew(f'about = {quote}{dots}{quote} # {dots}\nsoldiers = ["Runner"]').crew
    assert crew.about == dots


def test_fenced_file_is_read_with_notes_for_surrounding_text():
    import_result = read_crew(f"Here it is:\n```toml\n{CREW_TOML}```")
    assert import_result.crew == read_crew(CREW_TOML).crew
    assert import_result.notes == (
        "Line 1 is not read as a figure, and is left out: “Here it is:”.",
    )


def test_invisible_characters_are_removed_from_name():
    data = r'{"soldiers": [{"role": "Runner", "name": "P\u001bi\u202ep\ud800"}]}'
    assert read_crew_sheet(data).profiles[0].name == "Pip"


def test_legacy_sg_save_imports_with_title_nested_powers_and_no_gear():
    sg_save = make_sg_save()
    sg_save["Title"] = sg_save.pop("ShipName")
    captain = sg_save["Captain"]
    captain["background"] = {"name": "Mystic", "powers": captain.pop("powers")}
    del captain["gear"]
    sheet = read_crew_sheet(encode_json(sg_save))
    assert (sheet.name, sheet.faults, sheet.profiles[0].armour) == ("Salt Kestrels", (), 9)
    assert sheet.profiles[0].powers == read_crew_sheet(CREW_TOML).profiles[0].powers


def test_crew_round_trips_through_json():
    for crew in [*map(generate_random_crew_file, range(20)), read_crew(ILLEGAL_CREW_CSV).crew]:
        assert read_crew(json.encode(crew)).appraisal == check_crew(crew)


@pytest.mark.parametrize(
    "text",
    [
        '{"soldiers": [{"name": "Some<body>", "role": "Runner"}]}',
        'soldiers = [{ name = "Some<body>", role = "Runner" }]',
        "Name,Role\nSome<body>,Runner",
    ],
    ids=["JSON", "TOML", "CSV"],
)
def test_html_tag_in_name_is_not_detected_as_html(text):
    assert read_crew_sheet(text).profiles[0].name == "Some<body>"


XML_WITH_ENTITIES = '<!DOCTYPE roster [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><roster name="&b;"/>'
NESTING_MESSAGE = "nested too deeply; the maximum is 64 levels"
INVALID_FILES = {
    "file size": (b" " * (2 * 2**20 + 1), "at least 2,097,153 bytes; the maximum is 2 MiB"),
    "unzipped size": (
        make_zip_archive(b" " * 2**24),
        "“crew.ros” is unzipped; the maximum is 2 MiB",
    ),
    "XML entities": (XML_WITH_ENTITIES, "DOCTYPE or entities"),
    "XML depth": ("<roster>" + "<a>" * 70 + "</a>" * 70 + "</roster>", NESTING_MESSAGE),
    "JSON depth": ("[" * 100_000, NESTING_MESSAGE),
    "TOML depth": ("a = " + "[" * 70 + "]" * 70, NESTING_MESSAGE),
    "HTML depth": ("<html>" + "<div>" * 70, NESTING_MESSAGE),
    "TOML dotted key": (
        "a = 1\n" + "b." * 100_000 + "b = 1",
        "A key in line 2 of the TOML has 100,000 dots; the maximum is 64",
    ),
    "list length": (
        encode_json({"soldiers": [{"role": "Runner", "count": 0}] * 501}),
        "501 items; the maximum is 500",
    ),
    "JSON comment": ("// mine\n{}", "JSON is invalid"),
    "tag count": ("<roster>" + "<a/>" * 40_000 + "</roster>", "40,002 tags; the maximum is 40,000"),
    "row count": ("Name,Role" + "\n" * 5_000 + "Pip,Runner", "5,001 rows; the maximum is 5,000"),
    "figure count": ("Name,Role\n" + "Pip,Runner\n" * 31, "31 figures; the maximum is 30"),
    "gear per figure": ("Role,Gear\nCaptain,21x knife", "21 items of gear; the maximum is 20"),
    "gear per crew": ("Role,Gear\n30x Captain,7x knife", "200 items and powers"),
    "raised stat count": (
        "Role,Raised\nCaptain" + ",move" * 7,
        "Row 2: Raised has 7 entries; the maximum is 6.",
    ),
    "weapon damage": (
        'soldiers = [{ role = "Runner", numbers = { knife.damage = 1, pistol.damage = 11 } }]',
        "Damage (in numbers “pistol”) is 11; the maximum is 10.",
    ),
    "long item name": (
        encode_json([{"role": "Runner", "gear": [{"name": "x" * 2**20, "damage": "high"}]}]),
        f"the damage of “{'x' * 40}…” is “high”",
    ),
    "blank item name": (
        encode_json([{"role": "Runner", "gear": ["knife", {"name": "none"}]}]),
        "Gear entry 2 has 0 characters; the minimum is 1.",
    ),
    "long override name": (
        encode_json([{"role": "Runner", "numbers": {"x" * 65: {"damage": 1}}}]),
        "has 65 characters; the maximum is 64.",
    ),
    "empty": (b"", "is empty"),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
    "ods workbook": (make_zip_archive(b"", "content.xml"), "save it as CSV"),
    "xls workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504), ".xlsx with no password"),
    "corrupt workbook": (make_zip_archive(b"", "xl/workbook.xml"), "workbook is damaged"),
    "truncated ZIP": (CREW_FILES["crew.rosz"][:200], "cannot be opened"),
    "no header": ("Pip,7,2,1,9,1,12", "row of headings"),
    "shopping list": ("- Milk\n- Bread\n- 2x Eggs", "not a crew in any known format"),
    "long line": ("Runner\n" + "a " * 1_001, "Line 2 has 2,002 characters; the maximum is 2,000"),
    "long post": ("Runner\n" * 8_000, "56,000 characters; the maximum is 50,000"),
    "duplicate key": ('{"soldiers": ["Runner"], "soldiers": ["Medic"]}', "“soldiers” twice"),
    "TOML syntax": ('name = "A"\nsoldiers = Runner', "line 2, “soldiers = Runner”"),
    "JSON syntax": ('```\n{"soldiers": [\n"Runner",]}\n```', 'line 3, “"Runner",]}”'),
}


@pytest.mark.parametrize("case_name", INVALID_FILES)
def test_invalid_or_oversized_file_is_refused_with_cause(case_name):
    data, expected_message = INVALID_FILES[case_name]
    assert expected_message in get_crew_refusal_message(data)


def iter_container_keys(node):
    """Yield `(container, key)` for every value nested in the dict or list `node`."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from iter_container_keys(node[key])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["crew.json", "crew.sg", "roster.json"]),
    st.integers(0, 10**6),
    st.sampled_from([None, True, -1, 1e300, "", "x" * 300, [], [[]], [None], {}, {"name": {}}]),
)
def test_value_of_wrong_type_is_imported_or_refused(file_name, key_index, value):
    tree = json.decode(CREW_TEXTS[file_name])
    container_keys = list(iter_container_keys(tree))
    container, key = container_keys[key_index % len(container_keys)]
    container[key] = value
    try:
        import_result = read_crew(encode_json(tree))
    except RefusalError:
        return
    assert json.decode(json.encode(import_result), type=type(import_result)) == import_result


def test_documented_examples_import():
    markdown = (PROJECT_ROOT / "docs/players/crews.md").read_text()
    toml_sheet, csv_sheet, list_sheet = (
        read_crew_sheet(re.search(f"```{language}\n(.*?)```", markdown, re.DOTALL)[1])
        for language in ("toml", "csv", "text")
    )
    assert (list_sheet.name, len(list_sheet.profiles)) == ("Dust Runners", 9)
    assert (len(toml_sheet.profiles), toml_sheet.faults) == (5, ())
    assert (csv_sheet.name, csv_sheet.profiles[0].background, csv_sheet.profiles[1].move) == (
        "Dust Runners",
        "Mystic",
        7,
    )


@pytest.mark.parametrize("text", [r"{\rtf1\ansi 2x Runner}", "<table><tr><td>Runner</table>"])
def test_rich_text_is_refused_with_advice(text):
    assert "Copy its text and paste it" in get_crew_refusal_message(text)
