"""Crew import from BattleScribe and New Recruit rosters, in XML, HTML, JSON and text."""

import re

import pytest

from skirmish_importers.crews import read_crew
from tests.support.crew_files import (
    CREW_TEXT_EXPORT,
    encode_json,
    encode_roster_html,
    encode_roster_xml,
    make_roster,
    make_selection,
    make_weapon_selection,
)
from tests.support.importers import get_crew_refusal_message, read_crew_sheet, summarize_figures

parametrize_roster_formats = pytest.mark.parametrize(
    "encode_roster",
    [encode_roster_xml, encode_roster_html, lambda roster: encode_json({"roster": roster})],
    ids=["XML", "HTML", "JSON"],
)


@parametrize_roster_formats
def test_custom_weapons_and_powers_are_imported_with_violations(encode_roster):
    roster = make_roster()
    captain_upgrades = roster["forces"][0]["selections"][3]["selections"]
    captain_upgrades[1] = make_weapon_selection("Carbine", "+1", '24"')
    captain_upgrades += [
        make_weapon_selection("Ray Gun", "+2", '18"'),
        make_selection("Hex", "Power", Activation=13, Strain=2),
    ]
    sheet = read_crew_sheet(encode_roster(roster))
    captain = sheet.profiles[0]
    assert [(weapon.name, weapon.damage) for weapon in captain.weapons if weapon.range] == [
        ("carbine", 1),
        ("Ray Gun", 2),
    ]
    assert (captain.powers[-1].activation, captain.powers[-1].strain) == (13, 2)
    assert all(text in " ".join(sheet.faults) for text in ("Hex", "Ray Gun", "carbine damage +1"))


@parametrize_roster_formats
def test_roster_for_other_game_is_refused_with_game_name(encode_roster):
    roster = make_roster() | {"gameSystemId": "0000", "gameSystemName": "Tin Knights (2nd edition)"}
    message = get_crew_refusal_message(encode_roster(roster))
    assert message == "This roster is for Tin Knights (2nd edition), not Stargrave."


def set_model_stat(figure, stat_name, value):
    [characteristic] = (
        cell for cell in figure["profiles"][0]["characteristics"] if cell["name"] == stat_name
    )
    characteristic["$text"] = value


@parametrize_roster_formats
def test_known_data_errors_are_replaced_by_book_stats(encode_roster):
    roster = make_roster()
    _, runner, first_mate, _ = roster["forces"][0]["selections"]
    set_model_stat(runner, "S", "+2")
    first_mate["name"] = "First Mate Tekker"
    first_mate["selections"][4:] = map(
        make_selection, ["+1 Fight", "Drone", "Transport", "Data Knock", "Heal"]
    )
    for stat_name, value in (("F", "+2"), ("W", "+4"), ("H", "14")):
        set_model_stat(first_mate, stat_name, value)
    import_result = read_crew(encode_roster(roster))
    sheet = import_result.appraisal.sheet
    assert (sheet.faults, sheet.profiles[1].fight, sheet.profiles[3].shoot) == ((), 3, 1)
    assert import_result.notes == (
        "BattleScribe gives the Runner Shoot +2. The book's +1 is used.",
        "BattleScribe gives the First mate Fight +2. The book's +3 is used.",
    )


@parametrize_roster_formats
def test_other_stat_differences_remain_violations(encode_roster):
    roster = make_roster()
    set_model_stat(roster["forces"][0]["selections"][0], "F", "+4")
    assert read_crew_sheet(encode_roster(roster)).faults == (
        "Moss has Fight +4 where the book has +2.",
    )


@parametrize_roster_formats
def test_level_and_cost_of_unknown_role_are_kept(encode_roster):
    roster = make_roster()
    trooper, _, _, captain = roster["forces"][0]["selections"]
    trooper |= {"name": "Bruiser", "costs": [{"name": "Cr", "value": 75}]}
    captain["selections"].append(make_selection("Level", count=15))
    import_result = read_crew(encode_roster(roster))
    assert (import_result.crew.leaders[0].level, import_result.appraisal.used.credits) == (15, 75)
    assert import_result.notes == (
        "The roster states a total of 50 credits, and the figures that were read cost 75.",
    )


def test_text_export_with_known_data_error_is_legal():
    import_result = read_crew(CREW_TEXT_EXPORT.replace("S:+1", "S:+2"))
    assert import_result.appraisal.sheet.faults == ()
    assert "Runner Shoot +2" in import_result.notes[0]


def test_new_recruit_text_export_imports():
    text = """\
Standard Crew - Night Shift - [170 Cr]

# ++ Stargrave Crew ++ [170 Cr]
## Captain
Cyborg [2 Gear Slot]: Carbine [2 Gear Slot], 15x Level
• Core Powers: Camouflage, Quick-Step

## Soldiers [70 Cr]
Chiseler [20 Cr]:
• 1x Chiseler: Picks, Knife, Light Armour, Pistol
Bruiser [50 Cr]: Pistol

## Specialists [100 Cr]
Gunner [100 Cr]: is a Robot

Created with newrecruit.eu v30
"""
    import_result = read_crew(text)
    crew, [captain] = import_result.crew, import_result.crew.leaders
    assert summarize_figures(text) == ["Captain", "Chiseler", "Bruiser", "Gunner"]
    assert (crew.name, import_result.appraisal.used.credits) == ("Night Shift", 170)
    assert (captain.background, captain.level, captain.gear) == ("Cyborg", 15, ("carbine",))
    assert (captain.powers, import_result.notes) == (("Camouflage", "Quick-Step"), ())


@pytest.mark.parametrize(
    "text",
    [
        "++ Patrol (Tin Knights) [90pts] ++\n+ HQ +\nCaptain [90pts]: Lance",
        "Tin Knights - My list - [90 pts]\n# ++ Army Roster ++ [90 pts]\nCaptain [90 pts]: Lance",
    ],
    ids=["BattleScribe", "New Recruit"],
)
def test_text_export_for_other_game_is_refused_with_its_name(text):
    assert get_crew_refusal_message(text) == "This roster is for Tin Knights, not Stargrave."


def test_text_copied_from_exported_page_imports_same_crew():
    html = encode_roster_html(make_roster()).decode()
    markup = html.replace("</th></tr>", "</th><th>Ref</th></tr>")
    lines = re.sub(r"</(?:h\d|p|tr)>", "\n", re.sub(r"</t[dh]>", "\t", markup))
    assert read_crew_sheet(re.sub(r"<[^<>]*>", "", lines)) == read_crew_sheet(html)


@pytest.mark.parametrize("title", ["Stargrave - Wrens", "Wrens - Stargrave - Standard Crew"])
def test_roster_name_is_found_beside_game_name(title):
    assert read_crew(f"{title} - [50 Cr]\n# ++ Crew ++ [50 Cr]\nSentry").crew.name == "Wrens"
