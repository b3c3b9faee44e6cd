"""The output of `skirmish crew`: an imported crew as a table or as JSON."""

from typing import Any

from skirmish_cli.output.console import print_table, print_text
from skirmish_protocol.wire.crew_import import CrewImportResult
from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crew import Profile
from skirmish_rules.crews.crew_file import CrewMember
from skirmish_rules.crews.validation import format_stat


def print_crew(import_result: CrewImportResult) -> None:
    validation_result, sheet = import_result.appraisal, import_result.appraisal.sheet
    print_text(sheet.name, "bold", end="")
    print_text(f", read as {import_result.format}")
    rows = [
        [
            profile.name,
            _format_role(profile, member),
            *(format_stat(field, getattr(profile, field)) for field in STATS),
            _format_gear_and_powers(profile),
        ]
        for member, profile in zip(import_result.crew.members, sheet.profiles, strict=True)
    ]
    print_table(["Name", "Role", *"MFSAWH", "Gear and powers"], rows)
    budget_fields = ("credits", "soldiers", "specialists")
    budget_usage = (
        f"{getattr(validation_result.used, field)} of "
        f"{getattr(validation_result.allowance, field)} {field}"
        for field in budget_fields
    )
    print_text(f"{', '.join(budget_usage)}.")
    legality_text = (
        "It needs the GM's permission to play:" if sheet.faults else "It is a legal crew."
    )
    print_text(legality_text, "bold yellow" if sheet.faults else "bold green")
    for violation in sheet.faults:
        print_text(f"- {violation}")
    if notes := (*sheet.remarks, *import_result.notes):
        print_text("Also note:", "bold")
        for note in notes:
            print_text(f"- {note}")


def _format_role(profile: Profile, member: CrewMember) -> str:
    labels = (
        profile.role,
        profile.background,
        "robot" if "robot" in profile.traits else "",
        f"level {member.level}" if member.level else "",
        f"{member.experience} XP" if member.experience else "",
        *member.injuries,
    )
    return ", ".join(filter(None, labels))


def _list_gear_names(profile: Profile) -> list[str]:
    return [*(weapon.name for weapon in profile.weapons), *profile.gear]


def _format_gear_and_powers(profile: Profile) -> str:
    powers = (f"{power.name} {power.activation}" for power in profile.powers)
    return ", ".join((*_list_gear_names(profile), *powers))


def build_crew_json(import_result: CrewImportResult) -> dict[str, Any]:
    sheet = import_result.appraisal.sheet
    figures = [
        {
            "name": profile.name,
            "role": profile.role,
            "background": profile.background,
            **{stat: getattr(profile, stat) for stat in (*STATS, "constitution")},
            "gear": _list_gear_names(profile),
            "powers": [
                {"name": power.name, "activation": power.activation, "strain": power.strain}
                for power in profile.powers
            ],
            "robot": "robot" in profile.traits,
            "numbers": member.numbers,
            "cost": member.role_definition.credits,
            "level": member.level,
            "experience": member.experience,
            "injuries": member.injuries,
        }
        for member, profile in zip(import_result.crew.members, sheet.profiles, strict=True)
    ]
    return {
        "name": sheet.name,
        "figures": figures,
        "credits": import_result.appraisal.used.credits,
        "legal": not sheet.faults,
        "faults": sheet.faults,
        "remarks": sheet.remarks,
        "notes": import_result.notes,
    }
