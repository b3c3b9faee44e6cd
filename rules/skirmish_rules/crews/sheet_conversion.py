"""Conversion of a mustered `CrewSheet` back to a crew file that a player can edit."""

from collections import Counter

from msgspec.structs import replace

from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crew import CrewSheet, Profile
from skirmish_rules.crews.choice_inference import infer_member_choices
from skirmish_rules.crews.crew_file import (
    MAX_LABEL_LENGTH,
    CrewFile,
    CrewMember,
    NumberOverrides,
    list_built_in_gear,
    load_stock_crew_files,
)
from skirmish_rules.distances import INCH
from skirmish_rules.options import HouseRules


def find_stock_crew(sheet: CrewSheet, house_rules: HouseRules) -> str | None:
    """Return the key of the stock crew that has the name and the figures of `sheet`."""
    for key, crew_file in load_stock_crew_files().items():
        stock_sheet = house_rules.apply_to_crew_sheet(crew_file.to_sheet())
        if (stock_sheet.name, stock_sheet.profiles) == (sheet.name, sheet.profiles):
            return key
    return None


def convert_sheet_to_file(sheet: CrewSheet, house_rules: HouseRules) -> CrewFile:
    """Return a crew file that musters as `sheet` under `house_rules`.

    A sheet has only what affects play, so the file has no spare gear, cost or campaign record.
    """
    members = [_convert_profile_to_member(profile, house_rules) for profile in sheet.profiles]
    return CrewFile(
        sheet.name,
        sheet.about,
        leaders=[member for member in members if member.role_definition.rank != "soldier"],
        soldiers=[member for member in members if member.role_definition.rank == "soldier"],
    )


def _convert_profile_to_member(profile: Profile, house_rules: HouseRules) -> CrewMember:
    # `to_sheet` numbers duplicate names, which can take a name past the limit.
    name = "" if profile.name == profile.role else profile.name[-MAX_LABEL_LENGTH:]
    member = CrewMember(name, profile.role, profile.background)
    role = member.role_definition
    gear_names = [*(weapon.name for weapon in profile.weapons), *profile.gear]
    included_gear = [*role.gear, *list_built_in_gear(gear_names)]
    weapon_overrides = {
        weapon.name: NumberOverrides(damage=weapon.damage, range=weapon.range // INCH)
        for weapon in profile.weapons
        if weapon not in house_rules.weapons
    }
    power_overrides = {
        power.name: NumberOverrides(activation=power.activation, strain=power.strain)
        for power in profile.powers
    }
    return infer_member_choices(
        replace(
            member,
            gear=tuple(Counter(gear_names) - Counter(included_gear)),
            powers=tuple(power_overrides),
            robot=profile.traits != tuple(role.traits),
            constitution=profile.constitution,
            numbers=weapon_overrides | power_overrides,
            **{stat: getattr(profile, stat) for stat in STATS},
        )
    )
