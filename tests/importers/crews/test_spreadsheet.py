"""Crew import from CSV and pasted spreadsheet rows."""

import csv
from io import StringIO

import pytest
from msgspec import json

from skirmish_importers.crews import read_crew
from tests.support.crew_files import (
    CREW_CSV,
    CREW_TOML,
)
from tests.support.importers import get_crew_refusal_message, read_crew_sheet, summarize_figures

CSV_ROWS = list(csv.reader(StringIO(CREW_CSV)))


def encode_csv(rows, separator=","):
    csv.writer(buffer := StringIO(), delimiter=separator).writerows(rows)
    return buffer.getvalue()


EQUIVALENT_CSV_TEXTS = {
    "semicolons": encode_csv(CSV_ROWS, ";"),
    "tabs": encode_csv(CSV_ROWS, "\t"),
    "markdown table": "\n".join(
        f"| {' | '.join(row)} |" for row in [*CSV_ROWS[:2], ["--"], *CSV_ROWS[2:]]
    ),
    "excel separator line": "sep=;\n" + encode_csv(CSV_ROWS, ";"),
    "empty rows and columns": encode_csv(
        ["", *cells, ""] for row in CSV_ROWS for cells in (row, [""])
    ),
    "columns reversed": encode_csv(row[::-1] for row in CSV_ROWS),
    "labelled title": CREW_CSV.replace("Salt Kestrels", "Spring league\nCrew name:,Salt Kestrels"),
    "short headings": CREW_CSV.replace("Move,Fight,Shoot,Armour,Will,Health", "M (in),f,s ,A,W,HP"),
    "signs and inches": CREW_CSV.replace("5,3,3,11,5,17", "5\", +3,'+3,11.0,+ 5,17").replace(
        "7,", "7″,"
    ),
    "unquoted last list": CREW_CSV.replace(
        '"Carbine, Heavy Armour, Knife"', "carbine,heavy armor,KNIFE"
    ),
    "exponents": CREW_CSV.replace("11,5,17", "1.1E+01,5E+00,17.00"),
    "list with ampersand": CREW_CSV.replace("Heavy Armour, Knife", "Heavy Armour & Knife"),
    "count in role": CREW_CSV.replace("Runner,2", "2x Runners,"),
    "background in role": CREW_CSV.replace("First Mate,1,Veteran", "1st mate (veteran),1,"),
    "gear in armour column": CREW_CSV.replace("2,10,2", "2,Light,2").replace("Light Armour, ", ""),
    "headings repeated": encode_csv([*CSV_ROWS[:4], CSV_ROWS[1], *CSV_ROWS[4:]]),
    "subheadings and totals": encode_csv(
        [*CSV_ROWS[:4], ["Soldiers"], *CSV_ROWS[4:], ["Total", "", "5"]]
    ),
    "roles as subheadings": encode_csv(
        [*CSV_ROWS[:2], ["CAPTAIN"], *CSV_ROWS[2:5], ["Runners"], CSV_ROWS[5]]
    ),
    "budget rows": CREW_CSV + "Credits left,350\nCrew total,,5,,,,,,,,70\nTotal cost:,50 cr\n",
    "formulas filled down": CREW_CSV + ",,,,FALSE,0,0,0,0,0,0\n,,,,FALSE,#N/A,#N/A\n",
    "longer headings": CREW_CSV.replace(
        "Fight,Shoot,Armour,Will,Health", "Melee,Shooting,Armour value,Willpower,Wounds"
    ),
    "count headed Number": CREW_CSV.replace("Qty", "Number"),
    "numbered rows": encode_csv(
        [
            CSV_ROWS[0],
            ["No.", *CSV_ROWS[1]],
            *([number, *row] for number, row in enumerate(CSV_ROWS[2:], 1)),
        ]
    ),
    "count with x": CREW_CSV.replace("Runner,2", "Runner,x2"),
    "count in name": CREW_CSV.replace(",Runner,2", "2 Runners,,"),
    "rank and class columns": CREW_CSV.replace("Role,Qty,Background", "Rank,Qty,Class").replace(
        "Trooper,1,", "Soldier,1,Trooper"
    ),
    "german booleans": CREW_CSV.replace(",no,", ",FALSCH,").replace(",yes,", ",WAHR,"),
    "one gear item per row": CREW_CSV.replace(
        '"Pistol, Light Armour, Grenades"', f"Pistol\n{',' * 12}Light Armour\n{',' * 12}Grenades"
    ),
}


@pytest.mark.parametrize("variant", EQUIVALENT_CSV_TEXTS)
def test_layout_variants_import_same_crew(variant):
    assert read_crew_sheet(EQUIVALENT_CSV_TEXTS[variant]) == read_crew_sheet(CREW_TOML)


def test_role_and_cost_columns_are_sufficient():
    profiles = read_crew_sheet("Soldier,Cost\nRunner,0\nTrooper,50\n").profiles
    assert [profile.role for profile in profiles] == ["Runner", "Trooper"]


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("Pip,Runner,10 (11)", "Row 2: Move is “10 (11)”, which is not one whole number."),
        ("Pip,Runner,6.5", "Row 2: Move is “6.5”, which is not one whole number."),
        ("Pip,Runner,1000000000", "Row 2: Move is 1,000,000,000; the maximum is 20."),
        ("Pip,Runner,6,0", "Row 2: Health is 0; the minimum is 1."),
        ("Pip,,6,12", "Row 2 has no role."),
        ("Pip,Jr,Runner,6,12", "Row 2 has 5 cells under 4 headings."),
        ('"Pip,Runner,6,12\nKit,Hacker,6,12', "Row 2 has a quote that is never closed."),
        ("x" * 65 + ",Runner", "has 65 characters; the maximum is 64."),
        ("x" * 2**20 + ",Runner", "Line 2 cannot be read as a row"),
        (
            "Pip,999999999x Runner",
            "Row 2 brings the crew to 999,999,999 figures; the maximum is 30.",
        ),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_row_is_refused_with_row_number_and_cause(row, expected_message):
    assert expected_message in get_crew_refusal_message(f"Name,Role,Move,Health\n{row}\n")


@pytest.mark.parametrize(
    "heading",
    ["Number", "No.", "#", "Num", "Qty.", "How many?", "Models", "No. of figures", "x", "Total"],
)
@pytest.mark.parametrize("row_format", ["{role},{count}", "{count},{role}"])
def test_count_column_is_read_under_any_usual_heading(heading, row_format):
    rows = [("Role", heading), ("Captain", 1), ("Sentry", 3), ("Bruiser", "two")]
    text = "\n".join(row_format.format(role=role, count=count) for role, count in rows)
    assert summarize_figures(text) == ["Captain", *["Sentry"] * 3, *["Bruiser"] * 2]


@pytest.mark.parametrize(
    "text",
    [
        "#,Role\n1,Captain\n2,Sentry\n3,Medic",
        "Role,#\nSentry,1\nMedic,2\nCaptain,3",
        "Name,Role,#\nVex,Captain,1\nAl,Sentry,2\nMo,Medic,3",
    ],
)
def test_row_numbers_are_not_counts_and_get_note(text):
    import_result = read_crew(text)
    assert len(import_result.crew.members) == 3
    assert "read as numbering the rows" in import_result.notes[0]


@pytest.mark.parametrize(
    ("gear_text", "expected_gear"),
    [
        ("Hand Wpn, Lt. Armor, Med-kit", ("hand weapon", "light armour", "medic kit")),
        ("HW, Hvy Arm., GL", ("hand weapon", "heavy armour", "grenade launcher")),
        ("two pistols and a knife", ("pistol", "pistol", "knife")),
        ("2 knives, Pistol (2)", ("knife", "knife", "pistol", "pistol")),
        ("pair of pistols, deck\xd72", ("pistol", "pistol", "deck", "deck")),
        ("Carbine (2)", ("carbine",)),
        ("Frag Grenades, Smoke Grenades", ("grenades",)),
        ("Grenades (frag), smoke & frag nades", ("grenades",)),
        ("7 League Boots", ("7 League Boots",)),
    ],
)
def test_abbreviated_and_counted_gear_is_read(gear_text, expected_gear):
    assert read_crew(f'Role,Gear\nCaptain,"{gear_text}"').crew.leaders[0].gear == expected_gear


def test_unknown_role_keeps_stats_and_cost_through_save():
    import_result = read_crew(
        "Role,Qty,M,F,S,A,W,H,Cost\nBruiser,2,6,+4,+1,11,+0,16,75cr\nMedic,1,,,,,,,90\n"
        "Recruit,1,,,,,,,free\nTotal,,,,,,,,240"
    )
    bruiser = import_result.crew.soldiers[0]
    assert (bruiser.move, bruiser.fight, bruiser.health, bruiser.cost) == (6, 4, 16, 75)
    assert import_result.appraisal.used.credits == 250
    assert import_result.notes == (
        "Row 2 is read as 75 credits for each figure.",
        "Row 3 states 90 credits. The book's cost for one medic, 100, is used.",
        "Row 5 states a total of 240 credits, and the figures that were read cost 250.",
    )
    assert read_crew(json.encode(import_result.crew)).crew == import_result.crew


def test_campaign_fields_are_kept_through_save():
    import_result = read_crew(
        'Role,Lvl,XP,Injury\nCaptain,21,60,"Lost Eye, Crushed Arm"\nFirst Mate,high,,'
    )
    captain = import_result.crew.leaders[0]
    assert (captain.level, captain.experience) == (21, 60)
    assert captain.injuries == ("Lost Eye", "Crushed Arm")
    assert "the level “high” is not a whole number" in import_result.notes[0]
    assert read_crew(json.encode(import_result.crew)).crew == import_result.crew


def test_invalid_value_in_number_column_is_refused_with_its_row():
    message = get_crew_refusal_message("Role,Number\nCaptain,1\nSentry,2 or 3\nRunner,2")
    assert message == "Row 3: the count is “2 or 3”, which is not one whole number."


@pytest.mark.parametrize(
    ("preamble", "expected_name"),
    [
        ("Exported: 2027-01-03 14:22", "wrens"),
        ("Player,Sam", "wrens"),
        ("03/01/2027\nNight Shift", "Night Shift"),
        ("Night Shift,,Printed 3 Jan 2027", "Night Shift"),
        ("Ship: Long Odds\nCrew name:,Night Shift", "Night Shift"),
    ],
)
def test_metadata_above_headings_gets_note_and_does_not_name_crew(preamble, expected_name):
    import_result = read_crew(f"{preamble}\nName,Role\nPip,Runner", "wrens.csv")
    assert (import_result.crew.name, len(import_result.notes)) == (expected_name, 1)


@pytest.mark.parametrize(
    ("text", "expected_note"),
    [
        ("Soldiers (8)\nRole,Cost\nSentry,50", "Row 1 states 8 figures, and has 1 under it."),
        ("Role,Cost\nSoldiers (8),400\nSentry,50", "Row 2 states 8 figures, and has 1 under it."),
        ("Role,Qty\nSentry,\nMedic,0", "Row 2 has no count, and is read as 1 figure."),
    ],
)
def test_doubtful_count_gets_note(text, expected_note):
    assert summarize_figures(text) == ["Sentry"]
    assert expected_note in read_crew(text).notes


@pytest.mark.parametrize(
    ("text", "expected_figures"),
    [
        ("Name,Role\nAl,Trooper 2\nBo,Sniper (Specialist)", ["Trooper:Al", "Sniper:Bo"]),
        ("Name,Cost\nCaptain Vex,0\nPip (Runner),0", ["Captain:Vex", "Runner:Pip"]),
        ("Name,Type\nCaptain,Veteran\nSentry x2,Standard", ["Captain", "Sentry", "Sentry"]),
        (
            "Name,Role\nMutts x2,Runner\nUnit x3,Medic",
            ["Runner:Mutts", "Runner:Mutts", "Medic:Unit x3"],
        ),
        (
            "Name,Role,Cost\n,Sniper Drone,30\n,X1 Drone,20\n,Mk 2c,10\nMedic,Veteran,90",
            ["Sniper Drone", "X1 Drone", "Mk 2c", "Veteran:Medic"],
        ),
    ],
)
def test_role_is_separated_from_other_text_in_its_cell(text, expected_figures):
    assert summarize_figures(text) == expected_figures


def test_gear_in_role_cell_is_read_once():
    soldiers = read_crew("Role,Gear\nTrooper (shotgun),\nTrooper (shotgun),Shotgun").crew.soldiers
    assert [soldier.gear for soldier in soldiers] == [("shotgun",), ("shotgun",)]


@pytest.mark.parametrize("rows", ["Bruiser,2,150\nSentry,2,100", "Bruiser,2,75\nSentry,2,50"])
def test_catalogue_roles_show_whether_cost_is_for_whole_row(rows):
    assert read_crew(f"Role,Qty,Cost\n{rows}").appraisal.used.credits == 250
