"""Crew validation, and the GM's approval of illegal crews."""

from random import Random

import pytest
from msgspec import ValidationError, convert
from msgspec.structs import astuple, replace

from skirmish_bot.policy import choose_command
from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.commands import Deploy, JudgeCrew, Muster, Ready
from skirmish_rules.crews.crew_file import (
    CrewFile,
    CrewMember,
    NumberOverrides,
    load_stock_crew_files,
)
from skirmish_rules.crews.validation import check_crew
from skirmish_rules.decide import decide_command, find_refusal
from skirmish_rules.dice import SeededDice
from skirmish_rules.evolve import replay_events
from skirmish_rules.legal_actions import list_legal_actions
from skirmish_rules.refusal import RefusalError

CORE_POWERS = ("Heal", "Dark Energy", "Life Leach", "Void Blade", "Suggestion")
NON_CORE_POWERS = ("Lift", "Drone", "Command")
CAPTAIN = CrewMember(
    "Ash",
    "Captain",
    "Mystic",
    ("move",),
    (),
    CORE_POWERS[:3] + NON_CORE_POWERS[:2],
    CORE_POWERS[:2],
)
FIRST_MATE = CrewMember(
    "Tal", "First mate", "Mystic", ("shoot",), (), CORE_POWERS[:2] + NON_CORE_POWERS[:2]
)


def make_crew_file(*soldiers, captain=CAPTAIN, first_mate=FIRST_MATE):
    members = [
        CrewMember("", soldier) if isinstance(soldier, str) else soldier for soldier in soldiers
    ]
    return CrewFile("Crew", "", [captain, first_mate], members)


def list_violations(*soldiers, **leaders):
    return list(check_crew(make_crew_file(*soldiers, **leaders)).sheet.faults)


@pytest.mark.parametrize("name", load_stock_crew_files())
def test_stock_crew_has_no_violations_or_warnings(name):
    assert check_crew(load_stock_crew_files()[name]).sheet == presets.load_stock_crews()[name]


def test_crew_cost_is_limited_to_400_credits():
    assert list_violations(*["Medic"] * 4) == []
    assert list_violations(*["Medic"] * 4, "Guard dog") == [
        "The crew costs 410 credits, and may cost 400."
    ]


def test_crew_requires_one_captain_and_one_first_mate():
    assert list_violations(first_mate=CAPTAIN) == [
        "The crew must have one captain, and has 2.",
        "The crew must have one first mate, and has none.",
    ]


def test_crew_is_limited_to_8_soldiers():
    assert list_violations(*["Runner"] * 8) == []
    assert list_violations(*["Runner"] * 9) == ["The crew has 9 soldiers, and may have 8."]


def test_crew_is_limited_to_4_specialists():
    assert list_violations(*["Commando"] * 4) == []
    assert list_violations(*["Commando"] * 5) == ["The crew has 5 specialists, and may have 4."]


def test_captain_has_6_slots_first_mate_has_5_and_first_knife_is_free():
    six_slot_gear = ("rapid-fire", "carbine", "deck", "knife")
    assert list_violations(
        captain=replace(CAPTAIN, gear=six_slot_gear),
        first_mate=replace(FIRST_MATE, gear=six_slot_gear),
    ) == ["Tal fills 6 gear slots, and has 5."]
    assert list_violations(captain=replace(CAPTAIN, gear=(*six_slot_gear, "knife"))) == [
        "Ash fills 7 gear slots, and has 6."
    ]


@pytest.mark.parametrize(("armour", "exceeds_limit"), [(14, False), (15, True)])
def test_armour_stat_is_limited_to_14(armour, exceeds_limit):
    violations = list_violations(captain=replace(CAPTAIN, armour=armour))
    assert ("Ash has Armour 15, and the most allowed is 14." in violations) == exceeds_limit


def test_only_best_armour_item_applies():
    captain = replace(CAPTAIN, gear=("light armour", "heavy armour"))
    assert (captain.to_profile().armour, captain.to_profile().move) == (11, 6)
    assert list_violations(captain=captain) == [
        "Ash wears more than one suit of armour: light armour, heavy armour."
    ]


def test_animal_cannot_carry_gear():
    assert list_violations(CrewMember("Rex", "Guard dog", gear=("knife",))) == [
        "Rex is an animal, and can carry no gear: knife."
    ]


@pytest.mark.parametrize(
    "role", [name for name, role in load_roles().items() if "carbine" in role.gear]
)
def test_any_role_can_swap_carbine_for_shotgun(role):
    soldier = CrewMember("Moss", role, gear=("shotgun",))
    weapon_names = [weapon.name for weapon in soldier.to_profile().weapons]
    assert ("shotgun" in weapon_names, "carbine" in weapon_names, list_violations(soldier)) == (
        True,
        False,
        [],
    )


@pytest.mark.parametrize(
    ("role", "gear"), [("Runner", ["shotgun"]), ("Trooper", ["shotgun", "carbine"])]
)
def test_shotgun_without_carbine_swap_is_extra_gear(role, gear):
    assert list_violations(CrewMember("Pip", role, gear=tuple(gear))) == [
        "Pip carries more than its role's gear: shotgun."
    ]


def test_soldier_can_list_default_gear_explicitly():
    soldier = CrewMember("X", "Armoured trooper", gear=("carbine", "combat armour", "pistol"))
    assert soldier.to_profile() == CrewMember("X", "Armoured trooper").to_profile()
    assert list_violations(soldier) == []


def test_constitution_override_replaces_default_and_adds_warning():
    sheet = check_crew(
        make_crew_file(
            CrewMember("Moss", "Trooper", constitution=2),
            first_mate=replace(FIRST_MATE, constitution=0),
        )
    ).sheet
    assert [profile.constitution for profile in sheet.profiles] == [1, 0, 2]
    assert (sheet.faults, sheet.remarks) == (
        (),
        ("Tal has its own constitution, +0.", "Moss has its own constitution, +2."),
    )


@pytest.mark.parametrize("raised_stats", [(), ("will",), ("move", "fight")])
def test_raised_stats_must_match_background_choices(raised_stats):
    [violation] = list_violations(first_mate=replace(FIRST_MATE, raised=raised_stats))
    assert violation.startswith("Tal must raise 1 of Move, Fight, Shoot, and raises ")


@pytest.mark.parametrize(("core_count", "non_core_count"), [(2, 3), (5, 0), (3, 1), (4, 2)])
def test_captain_requires_5_powers_including_3_or_4_core_powers(core_count, non_core_count):
    [violation] = list_violations(
        captain=replace(CAPTAIN, powers=CORE_POWERS[:core_count] + NON_CORE_POWERS[:non_core_count])
    )
    assert (
        "3 or 4 core" if core_count + non_core_count == 5 else "5 different powers"
    ) in violation


@pytest.mark.parametrize(("core_count", "non_core_count"), [(1, 3), (4, 0), (2, 1), (3, 2)])
def test_first_mate_requires_4_powers_including_2_or_3_core_powers(core_count, non_core_count):
    [violation] = list_violations(
        first_mate=replace(
            FIRST_MATE, powers=CORE_POWERS[:core_count] + NON_CORE_POWERS[:non_core_count]
        )
    )
    assert (
        "2 or 3 core" if core_count + non_core_count == 4 else "4 different powers"
    ) in violation


def test_honing_is_optional_and_limited_to_captain():
    validation_result = check_crew(
        make_crew_file(
            captain=replace(CAPTAIN, honed=()), first_mate=replace(FIRST_MATE, honed=("Heal",))
        )
    )
    assert validation_result.sheet.faults == ("Tal may hone no powers, and hones 1.",)
    assert validation_result.sheet.remarks == (
        "Ash could hone 2 more of its powers, making each 1 easier.",
    )


def test_entries_outside_catalogue_are_preserved_and_reported():
    captain = replace(
        CAPTAIN,
        gear=("carbin", "Ray gun"),
        powers=(*CAPTAIN.powers[:4], "Hex"),
        numbers={
            "Ray gun": NumberOverrides(damage=3, range=18),
            "Heal": NumberOverrides(activation=6),
        },
    )
    sheet = check_crew(make_crew_file(captain=captain)).sheet
    profile = sheet.profiles[0]
    assert [(weapon.name, weapon.damage, weapon.range) for weapon in profile.weapons] == [
        ("Ray gun", 3, 18_000)
    ]
    assert (profile.gear, profile.powers[0].activation, profile.powers[4].name) == (
        ("carbin",),
        6,
        "Hex",
    )
    assert sheet.faults == (
        "Ash has powers that are not in the book, and would be left to a ruling: “Hex”.",
        'Ash has a weapon not in the book: Ray gun (18", +3).',
        "Ash has Heal at 6 where the book has 9.",
    )
    assert "“carbin” (did you mean carbine?)" in sheet.remarks[0]


def test_validation_reports_all_violations():
    violations = list_violations(
        *["Sniper"] * 8,
        CrewMember("Kit", "Hacker", fight=2),
        first_mate=replace(FIRST_MATE, raised=()),
    )
    assert len(violations) == 5
    assert violations[-1] == "Kit has Fight +2 where the book has +1."


@pytest.mark.parametrize(
    "invalid_fields", [{"move": 10**9}, {"health": 0}, {"name": "x" * 2**20}, {"name": "\x1b[2J"}]
)
def test_out_of_bounds_member_fields_fail_decoding(invalid_fields):
    with pytest.raises(ValidationError):
        convert({"name": "X", "role": "Runner"} | invalid_fields, CrewMember)


@pytest.mark.parametrize("figure_count", [0, 31])
def test_crew_size_outside_1_to_30_is_refused(figure_count):
    with pytest.raises(RefusalError, match="1 to 30 figures"):
        check_crew(CrewFile("Crew", soldiers=[CrewMember("", "Runner")] * figure_count))


def muster_and_deploy_crew(crew_file, state=None, system="margin"):
    state = state or replay_events(presets.create_stock_match(system, round_limit=2))
    for command in (Muster(check_crew(crew_file).sheet), Deploy()):
        state = decide_command(state, "red", command, SeededDice(0)).state
    return state


def judge_red_crew(state, is_allowed):
    ruling = JudgeCrew("club night", "red", state.crews["red"].petition, is_allowed)
    return decide_command(state, "gm", ruling, SeededDice(0)).state


def test_illegal_crew_cannot_ready_until_gm_approves():
    state = muster_and_deploy_crew(make_crew_file(*["Sniper"] * 5))
    assert find_refusal(state, "red", Ready()).code == "crew_not_allowed"
    assert choose_command(state, "red") is None
    assert find_refusal(state, "red", JudgeCrew("mine", "red", 1, True)).code == "forbidden"
    assert "turned it down" in find_refusal(judge_red_crew(state, False), "red", Ready()).message
    assert find_refusal(judge_red_crew(state, True), "red", Ready()) is None


def test_gm_approval_applies_only_to_reviewed_crew():
    state = muster_and_deploy_crew(
        make_crew_file(*["Sniper"] * 8),
        judge_red_crew(muster_and_deploy_crew(make_crew_file(*["Sniper"] * 5)), True),
    )
    assert find_refusal(state, "red", Ready()).code == "crew_not_allowed"
    assert find_refusal(state, "gm", JudgeCrew("fine", "red", 1, True)).code == "stale"
    assert find_refusal(state, "gm", JudgeCrew("fine", "blue", 0, True)).code == "bad_ruling"


@pytest.mark.parametrize("system", ["margin", "lethality", "hit-location", "hit-points"])
def test_crew_with_extreme_stats_completes_match(system):
    weapon_names = ("knife", "flamethrower", "grenades", "rapid-fire", "Ray gun")
    stats = {"move": 1, "fight": -10, "shoot": -10, "armour": 1, "will": -10, "health": 1}
    min_stats_member = CrewMember(
        "", "Wisp", gear=weapon_names, powers=("Hex", "Fling"), constitution=-3, **stats
    )
    min_stats_member = replace(
        min_stats_member, numbers={name: NumberOverrides(-10, 0) for name in weapon_names}
    )
    stats = {"move": 20, "fight": 10, "shoot": 10, "armour": 20, "will": 10, "health": 50}
    max_stats_member = replace(min_stats_member, role="Captain", constitution=3, **stats)
    max_stats_member = replace(
        max_stats_member, numbers={name: NumberOverrides(10, 72) for name in weapon_names}
    )
    state = judge_red_crew(
        muster_and_deploy_crew(
            CrewFile("Odd", "", [max_stats_member, max_stats_member], [min_stats_member] * 2),
            system=system,
        ),
        True,
    )
    rng, dice = Random(1), SeededDice(1)
    while state.result is None:
        legal_actions = [
            (seat, action) for seat in state.crews for action in list_legal_actions(state, seat)
        ]
        seat, command = rng.choice(legal_actions)
        state = decide_command(
            state, seat, rng.choice([command, choose_command(state, seat)]), dice
        ).state
    assert state.turn.round >= 1


def test_near_misses_have_structured_suggestions():
    captain = replace(CAPTAIN, background="Mistic", gear=("carbin", "Ray gun"), powers=("Heall",))
    entries = check_crew(make_crew_file("Troper", "Gunfighter", captain=captain)).entries
    assert [[astuple(suggestion)[:3] for suggestion in entry.suggestions] for entry in entries] == [
        [
            ("background", "Mistic", "Mystic"),
            ("gear", "carbin", "carbine"),
            ("powers", "Heall", "Heal"),
        ],
        [],
        [("role", "Troper", "Trooper")],
        [],
    ]


@pytest.mark.parametrize(
    "misspelling",
    [
        {"role": "Capitan", "raised": (), "move": 7},
        {"background": "Mistic"},
        {"powers": ("Heall", *CAPTAIN.powers[1:]), "honed": ("Heall", *CAPTAIN.honed[1:])},
    ],
    ids=["role", "background", "honed power"],
)
def test_suggestion_holds_corrected_figure(misspelling):
    captain = replace(CAPTAIN, **misspelling)
    (suggestion,) = check_crew(make_crew_file(captain=captain)).entries[0].suggestions
    assert suggestion.corrected == CAPTAIN


def test_stated_cost_counts_only_for_unknown_role():
    soldiers = CrewMember("", "Gunfighter", cost=100), CrewMember("", "Trooper", cost=1)
    assert check_crew(make_crew_file(*soldiers)).used.credits == 150


@pytest.mark.parametrize("name", ["carbine", "rapid-fire", "flamethrower", "grenade launcher"])
def test_range_of_zero_makes_catalogue_weapon_melee(name):
    captain = replace(CAPTAIN, gear=(name,), numbers={name: NumberOverrides(range=0)})
    sheet = check_crew(make_crew_file(captain=captain)).sheet
    [weapon] = sheet.profiles[0].weapons
    assert (weapon.range, weapon.fires, weapon.split, weapon.launcher) == (0, "shot", None, False)
    assert f'{name} range 0" where the book has' in sheet.faults[0]
