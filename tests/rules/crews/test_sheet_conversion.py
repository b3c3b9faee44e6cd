"""Tests that a mustered crew converts back to a file that plays the same and is as legal."""

import pytest
from msgspec.structs import replace

from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import load_gear
from skirmish_rules.crews.crew_file import (
    CrewFile,
    CrewMember,
    NumberOverrides,
    load_stock_crew_files,
)
from skirmish_rules.crews.random_crew import generate_random_crew_file
from skirmish_rules.crews.sheet_conversion import convert_sheet_to_file, find_stock_crew
from skirmish_rules.crews.validation import check_crew
from skirmish_rules.options import HouseRules

CUSTOM_CREW = CrewFile(
    "Strays",
    "Nothing here is in the book.",
    soldiers=[
        CrewMember("", "Trooper", gear=("shotgun",), robot=True, constitution=2),
        CrewMember("", "Trooper", fight=5),
        CrewMember(
            "Ogre",
            "Brute",
            gear=("Ray gun", "lucky coin"),
            powers=("Bellow",),
            health=30,
            numbers={"Ray gun": NumberOverrides(damage=1, range=18)},
        ),
    ],
)
STRONG_CARBINES = HouseRules(weapons=(replace(load_gear()["carbine"], damage=4),))


@pytest.mark.parametrize("house_rules", [HouseRules(), STRONG_CARBINES], ids=["book", "house"])
def test_converted_file_has_same_profiles_and_faults(house_rules):
    random_crews = map(generate_random_crew_file, range(50))
    for crew_file in (*load_stock_crew_files().values(), *random_crews, CUSTOM_CREW):
        sheet = check_crew(crew_file).sheet
        converted_file = convert_sheet_to_file(house_rules.apply_to_crew_sheet(sheet), house_rules)
        assert check_crew(converted_file).sheet == sheet


def test_changed_crew_with_stock_name_is_not_stock():
    sheet = STRONG_CARBINES.apply_to_crew_sheet(presets.load_stock_crews()["lancers"])
    assert find_stock_crew(sheet, STRONG_CARBINES) == "lancers"
    assert find_stock_crew(replace(sheet, profiles=sheet.profiles[:-1]), STRONG_CARBINES) is None
