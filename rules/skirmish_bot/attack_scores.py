"""Scores for shots and fights."""

from contextlib import suppress
from functools import lru_cache
from statistics import fmean

from msgspec.structs import replace

from skirmish_bot import weights
from skirmish_bot.figure_scores import DamageProbabilities, estimate_loss
from skirmish_rules.attack.attack import Attack
from skirmish_rules.attack.melee import build_melee_attack
from skirmish_rules.attack.opposed_roll import OpposedRoll
from skirmish_rules.attack.shooting import build_aimed_attack, build_shots
from skirmish_rules.commands import Fight, Shoot
from skirmish_rules.crew import Weapon
from skirmish_rules.damage import System
from skirmish_rules.damage.system import Fighter
from skirmish_rules.figure import Figure
from skirmish_rules.odds import compute_attack_odds
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State

BASELINE_ATTACK_BONUS = 3
BASELINE_DEFENCE_BONUS = 5
BASELINE_HEALTH = 14
SCORE_FACTOR_PER_BONUS_POINT = 1.14
"""The approximate factor by which a shot's score grows per point of bonus over the target's."""

BASELINE_GUN = Weapon("carbine", damage=0, lethality=8, die=8)


def score_attack(state: State, attack: Attack) -> float:
    """Score one shot for the attacker's side. The score is negative if the target is an ally.

    Bonuses differ at every candidate point, and exact odds for all of them would be too slow.
    Instead, scale the cached odds of a baseline shot with the same weapon and armour.
    """
    roll = attack.opposed_roll
    bonus_advantage = (roll.attacker.bonus - BASELINE_ATTACK_BONUS) - (
        roll.target.bonus - BASELINE_DEFENCE_BONUS
    )
    baseline_roll = _normalize_roll(roll, BASELINE_ATTACK_BONUS, BASELINE_DEFENCE_BONUS)
    expected_loss = (
        _estimate_roll_loss(baseline_roll, attack.target)
        * SCORE_FACTOR_PER_BONUS_POINT**bonus_advantage
    )
    return (
        -weights.FRIENDLY_FIRE_FACTOR * expected_loss
        if state.is_allied(attack.attacker, attack.target)
        else expected_loss
    )


def score_shot(state: State, shooter: Figure, command: Shoot) -> float:
    shots = build_shots(state, shooter, command)
    return sum(fmean([score_attack(state, attack) for attack in shot]) for shot in shots)


def score_clear_shot(state: State, shooter: Figure, target: Figure) -> float:
    """Score a shot to compare candidate points. Return 0 if it is impossible or into a melee."""
    if target.foes:
        return 0
    try:
        return score_attack(state, build_aimed_attack(state, shooter, Shoot(shooter.id, target.id)))
    except RefusalError:
        return 0


def estimate_open_shot(state: State, shooter: Figure, target: Figure) -> float:
    """Estimate the score of an unobstructed shot from the stats alone."""
    bonus_advantage = (shooter.profile.shoot - BASELINE_ATTACK_BONUS) - (
        target.profile.fight - BASELINE_DEFENCE_BONUS
    )
    return (
        score_baseline_shot(state.options.system, target)
        * SCORE_FACTOR_PER_BONUS_POINT**bonus_advantage
    )


@lru_cache(maxsize=256)
def score_baseline_shot(system: System, target: Figure) -> float:
    """Score a baseline shot at `target`, to normalize shot scores across damage systems."""
    shooter = Fighter(BASELINE_ATTACK_BONUS, BASELINE_GUN, armour=0)
    defender = Fighter(
        BASELINE_DEFENCE_BONUS, None, target.profile.armour, max_health=BASELINE_HEALTH
    )
    return _estimate_roll_loss(OpposedRoll(system, shooter, defender), target)


def score_fight(
    state: State, figure: Figure, enemy: Figure, figure_at_risk: Figure | None = None
) -> float:
    """Return the expected loss to `enemy` minus the expected loss to `figure`.

    If `figure_at_risk` is given, the harm that `figure` takes is scored against it instead.
    """
    if (roll := _find_melee_roll(state, figure, enemy)) is None:
        return 0
    enemy_loss, figure_loss = (
        _estimate_roll_loss(
            _normalize_roll(strike, strike.attacker.bonus, strike.target.bonus), target
        )
        for strike, target in ((roll, enemy), (_reverse_roll(roll), figure_at_risk or figure))
    )
    return enemy_loss - figure_loss


def _find_melee_roll(state: State, figure: Figure, enemy: Figure) -> OpposedRoll | None:
    """Return the roll of `figure` against `enemy` in a fight that either of them can start."""
    with suppress(RefusalError):
        return build_melee_attack(state, figure, Fight(figure.id, enemy.id)).opposed_roll
    with suppress(RefusalError):
        return _reverse_roll(
            build_melee_attack(state, enemy, Fight(enemy.id, figure.id)).opposed_roll
        )
    return None


def _reverse_roll(melee_roll: OpposedRoll) -> OpposedRoll:
    return replace(melee_roll, attacker=melee_roll.target, target=melee_roll.attacker)


def _normalize_roll(roll: OpposedRoll, attack_bonus: int, defence_bonus: int) -> OpposedRoll:
    """Keep what determines the target's harm, except to limbs, so that many rolls share odds."""
    target = roll.target
    weapon = roll.attacker.weapon and replace(roll.attacker.weapon, name="", range=0, slots=0)
    return replace(
        roll,
        attacker=Fighter(attack_bonus, weapon, armour=0),
        target=Fighter(defence_bonus, None, target.armour, target.constitution, BASELINE_HEALTH),
    )


def _estimate_roll_loss(roll: OpposedRoll, target: Figure) -> float:
    return estimate_loss(roll.system, target, _compute_target_harm(roll), not roll.is_melee)


@lru_cache(maxsize=4096)
def _compute_target_harm(roll: OpposedRoll) -> DamageProbabilities:
    """Return the distribution of the target's harm as floats, which sum faster."""
    target_harm = compute_attack_odds(roll).target_harm
    return {amount: float(probability) for amount, probability in target_harm.items()}
