"""Scores for figures, and the fraction of a score that an injury removes."""

from skirmish_bot import weights
from skirmish_rules.damage import System
from skirmish_rules.damage.health import HealthTrack
from skirmish_rules.damage.track_lookup import create_damage_track, get_damage_track
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.terms import sum_terms

DamageProbabilities = dict[int, float]
"""The probability of each amount of harm."""


def score_figure(figure: Figure) -> float:
    profile = figure.profile
    return (
        weights.BASE_FIGURE_SCORE
        + weights.SKILL_POINT_SCORE * (profile.fight + profile.shoot)
        + weights.LEADER_BONUS * (profile.rank != "soldier")
        + weights.CARRIED_LOOT_SCORE * (figure.loot is not None)
    )


def estimate_loss(
    system: System, target: Figure, damage_probabilities: DamageProbabilities, is_shot: bool
) -> float:
    """Return the expected score that `target`'s crew loses to `damage_probabilities`."""
    track = create_damage_track(system)
    loss_fraction = 0.0
    if isinstance(track, HealthTrack):
        for amount, probability in damage_probabilities.items():
            loss_fraction += probability * _compute_health_loss_fraction(
                track, target, amount, is_shot
            )
    else:
        for amount, probability in damage_probabilities.items():
            loss_fraction += probability * weights.WOUND_GRADE_FRACTIONS[amount]
    return loss_fraction * score_figure(target)


def score_recovery(previous_state: State, next_state: State, figure: Figure) -> float:
    """Return the score that a standing `figure` regains in `next_state`. Strain is negative."""
    return (
        _compute_impairment(previous_state, figure.id) - _compute_impairment(next_state, figure.id)
    ) * score_figure(figure)


def _compute_health_loss_fraction(
    track: HealthTrack, target: Figure, damage: int, is_shot: bool
) -> float:
    if not damage:
        return 0
    if damage >= target.health:
        return 1
    is_newly_wounded = not target.wounded and track.is_wounded_at_health(
        target, target.health - damage
    )
    is_newly_stunned = is_shot and not target.stunned and track.is_stunning_damage(damage)
    return (
        weights.FULL_HEALTH_FRACTION * damage / target.profile.health
        + weights.WOUNDED_FRACTION * is_newly_wounded
        + weights.STUNNED_FRACTION * is_newly_stunned
    )


def _compute_impairment(state: State, figure_id: str) -> float:
    """Return the fraction of a figure's score that its injuries and strain remove.

    One formula covers both damage tracks, since neither changes the other's fields.
    """
    figure = state.figures[figure_id]
    strain = sum(figure.strain)
    injury_penalty = -sum_terms(get_damage_track(state).get_penalty_terms(figure)) - strain
    return (
        weights.FULL_HEALTH_FRACTION * (1 - figure.health / figure.profile.health)
        + (
            weights.WOUNDED_FRACTION
            if figure.wounded
            else weights.ROLL_PENALTY_FRACTION * injury_penalty
        )
        + weights.STUNNED_FRACTION * figure.stunned
        + weights.POISONED_FRACTION * figure.poisoned
        + weights.STRAIN_FRACTION * strain
    )
