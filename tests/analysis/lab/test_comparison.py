"""Damage system comparison, checked against closed-form values and simulated attacks."""

from functools import cache

import pytest
from msgspec import json
from msgspec.structs import replace

from skirmish_analysis.lab.comparison import SystemComparison, compare_systems
from skirmish_analysis.lab.duel import (
    ATTACKER_ID,
    TARGET_ID,
    DuelConfig,
    create_duel,
    prepare_duel_attack,
)
from skirmish_analysis.lab.estimates import estimate_mean
from skirmish_rules.attack.attack import resolve_attack
from skirmish_rules.damage import SYSTEMS, HitLocation, Lethality, Margin
from skirmish_rules.damage.body_areas import Location
from skirmish_rules.dice import SeededDice
from skirmish_rules.refusal import RefusalError
from skirmish_rules.step import Step

EXAMPLE_DUEL_CONFIG = DuelConfig(shoot=3, damage=2, fight=2)


@cache
def compute_metrics(system, duel_config=EXAMPLE_DUEL_CONFIG, **options):
    [metrics] = compare_systems(
        duel_config, {"tested": SYSTEMS.get(system, system)}, **options
    ).systems
    return metrics


def count_attacks_until_felled(system, duel_config, dice):
    initial_state, attack = create_duel(system, duel_config)
    state, attack_count = initial_state, 0
    while state.figures[TARGET_ID].standing:
        step = Step(state, dice)
        resolve_attack(step, prepare_duel_attack(state, duel_config))
        target = replace(step.state.figures[TARGET_ID], stunned=False)
        state = replace(initial_state, figures={ATTACKER_ID: attack.attacker, TARGET_ID: target})
        attack_count += 1
    return attack_count


@pytest.mark.parametrize(
    "duel_config",
    [
        DuelConfig(shoot=5, fight=2, lethality=4, health=10, psychic_shield=True),
        DuelConfig(shoot=4, fight=3, lethality=5, health=9, will=-3, melee=True),
    ],
    ids=["shot", "melee"],
)
@pytest.mark.parametrize("system", SYSTEMS)
def test_expected_attack_count_matches_simulation(system, duel_config):
    dice = SeededDice(1)
    estimate = estimate_mean(
        [count_attacks_until_felled(SYSTEMS[system], duel_config, dice) for _ in range(400)]
    )
    tolerance = estimate.high - estimate.low  # About four standard errors.
    assert compute_metrics(system, duel_config).endurance.attacks == pytest.approx(
        estimate.mean, abs=tolerance
    )


def test_one_health_target_is_felled_by_first_hit():
    metrics = compute_metrics("hit-points", DuelConfig(health=1))
    assert metrics.attack.kills == pytest.approx(metrics.hit)
    assert metrics.endurance.attacks == pytest.approx(1 / metrics.hit)


def test_wounded_state_raises_hit_probability():
    one_damage_system = Margin(flat_cap=1)
    unwounded_hit_probability, wounded_hit_probability = (
        compute_metrics(one_damage_system, DuelConfig(health=health)).hit for health in (6, 4)
    )
    endurance = compute_metrics(one_damage_system, DuelConfig(health=6)).endurance
    assert wounded_hit_probability > unwounded_hit_probability
    assert (endurance.attacks, endurance.exact) == (
        pytest.approx(2 / unwounded_hit_probability + 4 / wounded_hit_probability),
        True,
    )


def test_light_wounds_reduce_endurance_unless_penalty_is_capped():
    duel_config = DuelConfig(lethality=4)
    uncapped_endurance, capped_endurance = (
        compute_metrics(Lethality(penalty_cap=penalty_cap), duel_config).endurance
        for penalty_cap in (None, 0)
    )
    assert uncapped_endurance.attacks < capped_endurance.attacks
    assert capped_endurance.attacks == pytest.approx(
        1 / compute_metrics("lethality", duel_config).attack.fells
    )
    assert sum(uncapped_endurance.light_wounds) == pytest.approx(1)


def test_endurance_is_unbounded_when_all_hits_strike_one_limb():
    arm_only_system = HitLocation(locations=(Location(18, "left_arm"),))
    endurance = compute_metrics(arm_only_system).endurance
    assert (endurance.attacks, endurance.falls) == (None, 0)


def test_target_falls_once_both_half_health_limbs_are_disabled():
    legs_only_system = HitLocation(locations=(Location(10, "left_leg"), Location(18, "right_leg")))
    duel_config = DuelConfig(shoot=10, fight=-30, damage=30)
    # The first hit disables one leg; each later hit strikes the other with probability 1/2.
    assert compute_metrics(legs_only_system, duel_config).endurance.attacks == pytest.approx(
        3 * 400 / 361
    )


def test_merging_rare_states_changes_endurance_by_under_half_percent():
    duel_config = DuelConfig(health=9, armour=11)
    approximate_endurance, exact_endurance = (
        compute_metrics("hit-location", duel_config, **options).endurance
        for options in ({}, {"merge_threshold": 0})
    )
    assert (approximate_endurance.exact, exact_endurance.exact) == (False, True)
    assert approximate_endurance.attacks == pytest.approx(exact_endurance.attacks, rel=0.005)


@pytest.mark.parametrize("system", ["lethality", "rulebook", "damage-roll", "hit-location"])
def test_impenetrable_armour_gives_unbounded_endurance(system):
    metrics = compute_metrics(system, DuelConfig(armour=60))
    assert (metrics.endurance.attacks, metrics.armour_point.attacks_gained) == (None, None)


def test_knockdown_fells_without_killing():
    metrics = compute_metrics("hit-location", DuelConfig(shoot=-5, health=24, called="head"))
    assert metrics.attack.kills == 0 < metrics.attack.fells


def test_losing_by_one_can_kill_under_rulebook_but_not_under_margin():
    margin_metrics, rulebook_metrics = (
        compute_metrics("margin").lost_by_one,
        compute_metrics("rulebook").lost_by_one,
    )
    assert (margin_metrics.outcomes[-1].amount, margin_metrics.kills) == (10 + 1 + 3 + 2 - 2 - 9, 0)
    # The target loses by 1 on the 18 equal rolls from 2 to 19. The 4 rolls from 16 to 19 deal at
    # least 12 damage, which kills it.
    assert rulebook_metrics.kills == pytest.approx(4 / 18)


def test_lost_by_one_is_none_when_bonuses_are_far_apart():
    assert compute_metrics("margin", DuelConfig(shoot=10, fight=-20)).lost_by_one is None


def test_armour_point_saves_one_damage_per_damaging_hit():
    metrics = compute_metrics("rulebook")
    assert metrics.armour_point.harm_saved == pytest.approx(1 - metrics.attack.outcomes[0].chance)
    armoured_attack_count = compute_metrics(
        "rulebook", replace(EXAMPLE_DUEL_CONFIG, armour=10)
    ).endurance.attacks
    assert metrics.armour_point.attacks_gained == pytest.approx(
        armoured_attack_count - metrics.endurance.attacks
    )


def test_comparison_round_trips_through_json_and_calls_shots_only_where_supported():
    comparison = compare_systems(DuelConfig(called="torso"))
    assert json.decode(json.encode(comparison), type=SystemComparison) == comparison
    assert [metrics.system for metrics in comparison.systems if metrics.called] == ["hit-location"]


def test_health_above_maximum_is_refused():
    with pytest.raises(RefusalError, match="Health of up to"):
        compare_systems(DuelConfig(health=25))
