"""Side changes caused by `Control` effects, and the rolls that resist or end them."""

from operator import attrgetter

from skirmish_rules.attack.melee import engage_adjacent_enemies
from skirmish_rules.damage.track_lookup import get_damage_track
from skirmish_rules.events import ActivationEnded, EffectEnded, Event, SideChanged
from skirmish_rules.figure import Figure
from skirmish_rules.powers.power import AlterableStat, Control
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.terms import Terms, build_terms


def compute_resistance_bonus(state: State, figure: Figure, stat: AlterableStat) -> Terms:
    return build_terms(**{stat: getattr(figure.effective_profile, stat)}) + get_damage_track(
        state
    ).get_penalty_terms(figure)


def change_side(step: Step, figure: Figure, seat: str) -> None:
    if figure.acts:
        step.emit_event(ActivationEnded(figure.id))
    step.emit_event(SideChanged(figure.id, seat, None if seat == figure.owner else figure.owner))
    if figure.standing and step.state.is_refereed:
        engage_adjacent_enemies(step, step.get_current_figure(figure))


def release_control(step: Step, figure: Figure) -> None:
    for power_name, _ in figure.list_effects(Control):
        step.emit_event(EffectEnded(figure.id, power_name))
    change_side(step, step.get_current_figure(figure), figure.owner)


def resolve_control_checks(step: Step, start_index: int = 0) -> None:
    """Release each controlled figure if it or its controller is not standing, or it resists.

    A figure retests only if it completed an activation in `step.events[start_index:]`.
    """
    for figure in filter(attrgetter("home"), step.state.figures.values()):
        for ongoing_effect in figure.ongoing:
            if not isinstance(ongoing_effect.effect, Control):
                continue
            if not (figure.standing and step.state.figures[ongoing_effect.by].standing):
                release_control(step, figure)
            elif ongoing_effect.effect.retest and _has_completed_activation(
                figure, step.events[start_index:]
            ):
                bonus_terms = compute_resistance_bonus(step.state, figure, "will")
                _, has_resisted = step.roll_check(
                    "resist",
                    figure.id,
                    ongoing_effect.by,
                    bonus_terms,
                    ongoing_effect.effect.retest,
                )
                if has_resisted:
                    release_control(step, figure)


def _has_completed_activation(figure: Figure, events: list[Event]) -> bool:
    """Return whether `events` end an activation of `figure`, other than by changing its side."""
    has_changed_side = any(
        isinstance(event, SideChanged) and event.figure == figure.id for event in events
    )
    return ActivationEnded(figure.id) in events and not has_changed_side
