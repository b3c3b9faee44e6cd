"""Crew validation: budget, leader, gear and override violations, and warnings."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skirmish_rules.catalogue.definitions import (
    STATS,
    Training,
    load_backgrounds,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.crew import CrewSheet, Profile
from skirmish_rules.crews.choice_inference import infer_member_choices
from skirmish_rules.crews.crew_file import CrewFile, CrewMember, list_gear_items
from skirmish_rules.distances import INCH
from skirmish_rules.refusal import RefusalError
from skirmish_rules.rulings import MAX_FIGURES_PER_CREW

LEADER_ROLES = ("Captain", "First mate")
SIGNED_STATS = ("fight", "shoot", "will", "constitution")

SuggestionField = Literal["role", "background", "gear", "powers"]


class CrewBudget(Struct, frozen=True):
    """The credits, soldiers and specialists that a crew uses or is allowed."""

    credits: int
    soldiers: int
    """The number of soldiers, including specialists."""
    specialists: int


CREW_BUDGET = CrewBudget(credits=400, soldiers=8, specialists=4)
MAX_ARMOUR = 14
MAX_GEAR_AND_POWERS = 200
"""Per crew. Limited because each is copied into the state, which every client receives."""


class NameSuggestion(Struct, frozen=True):
    """A catalogue name to replace a near miss in one field of a `CrewMember`."""

    field: SuggestionField
    written: str
    """The value of `field`, or the item in that list, as the crew has it."""
    suggested: str
    corrected: CrewMember
    """The figure with the suggested name, to replace it in the crew."""


class MemberValidationResult(Struct, frozen=True):
    """One figure's cost, violations and warnings."""

    credits: int
    slots: int
    """The number of gear slots that its chosen gear uses."""
    faults: tuple[str, ...]
    """Its violations of the crew-building rules."""
    remarks: tuple[str, ...]
    """Warnings, which do not make the crew illegal."""
    suggestions: tuple[NameSuggestion, ...] = ()
    """Corrections for the misspelt names that `faults` and `remarks` mention."""


class CrewValidationResult(Struct, frozen=True):
    """The result of validating a crew file."""

    sheet: CrewSheet
    """The playable crew, with all its violations and warnings."""
    used: CrewBudget
    """The credits, soldiers and specialists that the crew uses."""
    allowance: CrewBudget
    """The maximum that a legal crew may use."""
    entries: tuple[MemberValidationResult, ...]
    """One result per figure, in the order of `sheet.profiles`."""


def check_crew(crew_file: CrewFile) -> CrewValidationResult:
    """Return the sheet, cost, violations and warnings of `crew_file`.

    Raise `RefusalError` only if the crew is unplayable even with the GM's permission.
    """
    if not 1 <= len(crew_file.members) <= MAX_FIGURES_PER_CREW:
        member_count = len(crew_file.members)
        raise RefusalError(
            "bad_crew",
            f"A crew must have 1 to {MAX_FIGURES_PER_CREW} figures. This has {member_count}.",
        )
    if (
        sum(len(member.gear + member.powers + member.honed) for member in crew_file.members)
        > MAX_GEAR_AND_POWERS
    ):
        raise RefusalError(
            "too_big", f"A crew may list at most {MAX_GEAR_AND_POWERS} items and powers."
        )
    sheet = crew_file.to_sheet()
    member_results = tuple(map(_check_member, crew_file.members, sheet.profiles, strict=True))
    soldier_roles = [
        member.role_definition
        for member in crew_file.members
        if member.role_definition.rank == "soldier"
    ]
    used_budget = CrewBudget(
        sum(role.credits for role in soldier_roles),
        len(soldier_roles),
        sum(role.specialist for role in soldier_roles),
    )
    sheet = replace(
        sheet,
        faults=(
            *_iter_crew_violations(crew_file, used_budget),
            *(violation for member_result in member_results for violation in member_result.faults),
        ),
        remarks=tuple(
            warning for member_result in member_results for warning in member_result.remarks
        ),
    )
    return CrewValidationResult(sheet, used_budget, CREW_BUDGET, member_results)


def require_legal_crew(sheet: CrewSheet) -> None:
    if sheet.faults:
        violation_lines = "".join(f"\n- {violation}" for violation in sheet.faults)
        raise RefusalError(
            "illegal_crew", f"{sheet.name} needs the GM's permission to play:{violation_lines}"
        )


def count_used_slots(member: CrewMember) -> int:
    """Return the gear slots that `member`'s chosen gear uses. A leader's first knife is free."""
    chosen_gear = member.list_chosen_gear()
    has_free_knife = "knife" in chosen_gear and member.role_definition.rank != "soldier"
    return (
        sum(load_gear()[name].slots for name in chosen_gear if name in load_gear()) - has_free_knife
    )


def find_close_name(name: str, known_names: Iterable[str]) -> str | None:
    """Return the one of `known_names` that `name` is probably a misspelling of."""
    names_by_lowercase = {known_name.lower(): known_name for known_name in known_names}
    close_matches = get_close_matches(name.lower(), names_by_lowercase, n=1, cutoff=0.8)
    return names_by_lowercase[close_matches[0]] if close_matches else None


def format_stat(stat: str, value: int) -> str:
    return f"{value:+}" if stat in SIGNED_STATS else str(value)


def _iter_crew_violations(crew_file: CrewFile, used_budget: CrewBudget) -> Iterator[str]:
    for leader_role in LEADER_ROLES:
        leader_count = sum(member.role == leader_role for member in crew_file.members)
        if leader_count != 1:
            yield f"The crew must have one {leader_role.lower()}, and has {leader_count or 'none'}."
    if used_budget.credits > CREW_BUDGET.credits:
        yield f"The crew costs {used_budget.credits} credits, and may cost {CREW_BUDGET.credits}."
    if used_budget.soldiers > CREW_BUDGET.soldiers:
        yield f"The crew has {used_budget.soldiers} soldiers, and may have {CREW_BUDGET.soldiers}."
    if used_budget.specialists > CREW_BUDGET.specialists:
        yield (
            f"The crew has {used_budget.specialists} specialists, "
            f"and may have {CREW_BUDGET.specialists}."
        )


def _check_member(member: CrewMember, profile: Profile) -> MemberValidationResult:
    role, default_profile = member.role_definition, member.strip_overrides().to_profile()
    violations = [
        *(
            _iter_leader_violations(member, role.training)
            if role.training
            else _iter_soldier_violations(member)
        ),
        *_iter_gear_violations(member, profile),
        *_iter_override_violations(profile, default_profile),
    ]
    return MemberValidationResult(
        role.credits,
        count_used_slots(member),
        tuple(f"{profile.name} {violation}" for violation in violations),
        tuple(
            f"{profile.name} {warning}"
            for warning in _iter_warnings(member, profile, default_profile)
        ),
        tuple(_iter_suggestions(member)),
    )


def _iter_suggestions(member: CrewMember) -> Iterator[NameSuggestion]:
    fields: tuple[tuple[SuggestionField, Iterable[str], Collection[str]], ...] = (
        ("role", [member.role], load_roles()),
        ("background", [member.background], load_backgrounds()),
        ("gear", member.gear, load_gear()),
        ("powers", member.powers, load_powers()),
    )
    for field, names, known_names in fields:
        for name in dict.fromkeys(names):
            if name not in known_names and (close_name := find_close_name(name, known_names)):
                corrected_member = _correct_name(member, field, name, close_name)
                yield NameSuggestion(field, name, close_name, corrected_member)


def _correct_name(
    member: CrewMember, field: SuggestionField, old_name: str, new_name: str
) -> CrewMember:
    """Return `member` with `new_name` for `old_name`, as an import of that spelling would."""
    if field in ("role", "background"):
        return infer_member_choices(replace(member, **{field: new_name}))

    def correct_names(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(new_name if name == old_name else name for name in names)

    return infer_member_choices(
        replace(
            member,
            honed=correct_names(member.honed),
            numbers=dict(zip(correct_names(member.numbers), member.numbers.values(), strict=True)),
            **{field: correct_names(getattr(member, field))},
        )
    )


def _iter_soldier_violations(member: CrewMember) -> Iterator[str]:
    if member.role not in load_roles():
        role_name = _format_with_suggestion(member.role, load_roles())
        yield (
            f"has the role {role_name}, which is not in the book. "
            "Any stat that the crew leaves out is a recruit's."
        )
    if member.background or member.raised:
        yield "has a background or raised stats, which are for leaders."
    if member.powers:
        yield f"has powers, which are for leaders: {_join_names(member.powers)}."
    if "animal" in member.role_definition.traits and member.gear:
        yield f"is an animal, and can carry no gear: {_join_names(member.gear)}."
    elif member.role in load_roles() and (
        extra_gear := [name for name in member.list_chosen_gear() if name in load_gear()]
    ):
        yield f"carries more than its role's gear: {_join_names(extra_gear)}."


def _iter_leader_violations(member: CrewMember, training: Training) -> Iterator[str]:
    power_names = set(member.powers)
    if member.robot:
        yield "is a robot, which only a soldier may be."
    if (slot_count := count_used_slots(member)) > member.role_definition.slots:
        yield f"fills {slot_count} gear slots, and has {member.role_definition.slots}."
    if not member.background:
        yield "has no background."
    elif (background := load_backgrounds().get(member.background)) is None:
        name = _format_with_suggestion(member.background, load_backgrounds())
        yield f"has the background {name}, which is not in the book."
    else:
        raised_stats = member.raised
        if (
            not len(raised_stats)
            == len(set(raised_stats) & set(background.among))
            == background.choose
        ):
            allowed_names = _join_names(map(str.capitalize, background.among))
            raised_names = _join_names(map(str.capitalize, raised_stats)) or "none"
            yield f"must raise {background.choose} of {allowed_names}, and raises {raised_names}."
        core_count = len(power_names.intersection(background.core))
        if power_names and core_count not in training.core:
            allowed_counts = " or ".join(map(str, training.core))
            yield f"must have {allowed_counts} core powers, and has {core_count}."
    if len(power_names) != training.powers:
        yield f"must have {training.powers} different powers, and has {len(power_names) or 'none'}."
    if unknown_powers := [name for name in member.powers if name not in load_powers()]:
        names = _join_names(_format_with_suggestion(name, load_powers()) for name in unknown_powers)
        yield f"has powers that are not in the book, and would be left to a ruling: {names}."
    if len(set(member.honed)) > training.honed:
        yield f"may hone {training.honed or 'no'} powers, and hones {len(set(member.honed))}."
    if missing_powers := [name for name in member.honed if name not in power_names]:
        yield f"hones powers that it does not have: {_join_names(missing_powers)}."


def _iter_gear_violations(member: CrewMember, profile: Profile) -> Iterator[str]:
    armour_names = [
        item.name
        for item in list_gear_items(member.list_role_gear() + member.list_chosen_gear())
        if item.armour
    ]
    if len(armour_names) > 1:
        yield f"wears more than one suit of armour: {_join_names(armour_names)}."
    if profile.armour > MAX_ARMOUR:
        yield f"has Armour {profile.armour}, and the most allowed is {MAX_ARMOUR}."
    for weapon in profile.weapons:
        if weapon.name not in load_gear():
            range_text = f'{weapon.range // INCH}"' if weapon.range else "melee"
            yield f"has a weapon not in the book: {weapon.name} ({range_text}, {weapon.damage:+})."


def _iter_override_violations(profile: Profile, default_profile: Profile) -> Iterator[str]:
    """Yield one violation listing each value in `profile` that differs from `default_profile`."""
    comparisons = [
        (
            stat.capitalize(),
            *(format_stat(stat, getattr(source, stat)) for source in (profile, default_profile)),
        )
        for stat in STATS
        if profile.role in load_roles()
    ]
    weapons = {weapon.name: weapon for weapon in profile.weapons}
    for default_weapon in default_profile.weapons:
        weapon = weapons[default_weapon.name]
        comparisons.append(
            (f"{weapon.name} damage", f"{weapon.damage:+}", f"{default_weapon.damage:+}")
        )
        comparisons.append(
            (f"{weapon.name} range", f'{weapon.range // INCH}"', f'{default_weapon.range // INCH}"')
        )
    for power, default_power in zip(profile.powers, default_profile.powers, strict=True):
        if power.name in load_powers():
            comparisons.append(
                (f"{power.name} at", str(power.activation), str(default_power.activation))
            )
            comparisons.append(
                (f"{power.name} strain", str(power.strain), str(default_power.strain))
            )
    differences = [
        f"{label} {actual_value} where the book has {expected_value}"
        for label, actual_value, expected_value in comparisons
        if actual_value != expected_value
    ]
    if differences:
        yield f"has {'; '.join(differences)}."


def _iter_warnings(member: CrewMember, profile: Profile, default_profile: Profile) -> Iterator[str]:
    if unknown_gear := [name for name in profile.gear if name not in load_gear()]:
        names = _join_names(_format_with_suggestion(name, load_gear()) for name in unknown_gear)
        yield f"has gear that is not in the book, takes no slot and does nothing: {names}."
    if duplicate_gear := [name for name, count in Counter(member.gear).items() if count > 1]:
        yield f"has spares, which add nothing in play: {_join_names(duplicate_gear)}."
    if profile.constitution != default_profile.constitution:
        yield f"has its own constitution, {profile.constitution:+}."
    training = member.role_definition.training
    if (
        training
        and member.powers
        and (unused_hone_count := training.honed - len(set(member.honed))) > 0
    ):
        yield f"could hone {unused_hone_count} more of its powers, making each 1 easier."


def _format_with_suggestion(name: str, known_names: Iterable[str]) -> str:
    close_name = find_close_name(name, known_names)
    return f"“{name}” (did you mean {close_name}?)" if close_name else f"“{name}”"


def _join_names(names: Iterable[str]) -> str:
    return ", ".join(names)
