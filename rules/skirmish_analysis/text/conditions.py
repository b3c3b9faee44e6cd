"""Short labels for a figure's health and conditions."""

from collections.abc import Iterable

from skirmish_analysis.text.formatting import split_identifier
from skirmish_rules.damage.system import HealthSystem
from skirmish_rules.figure import Figure, OngoingEffect
from skirmish_rules.plurals import format_count
from skirmish_rules.powers.power import Alteration, Shield
from skirmish_rules.state import State


def describe_health(state: State, figure: Figure) -> str:
    if isinstance(state.options.system, HealthSystem):
        return f"Health {figure.health}/{figure.profile.health}"
    return format_count(figure.light_wound_count, "light wound")


def list_conditions(state: State, figure: Figure) -> list[str]:
    if not figure.standing:
        return [figure.status]
    flags = {
        "stunned": figure.stunned,
        "wounded": figure.wounded,
        "poisoned": figure.poisoned,
        "engaged": figure.foes,
        "robot": "robot" in figure.profile.traits,
        "in a group": figure.id in state.turn.group and not figure.activated,
        "lets enemies pass": not figure.forces_combat,
    }
    return [
        *(label for label, is_active in flags.items() if is_active),
        *(f"{split_identifier(area)} disabled" for area in figure.disabled_areas),
        *(f"{weapon} jammed" for weapon in figure.jammed),
        *map(_describe_ongoing_effect, figure.ongoing),
        *([f"strain -{sum(figure.strain)}"] if any(figure.strain) else []),
        *([f"{state.loot[figure.loot].kind} loot"] if figure.loot else []),
    ]


def get_conditions_by_figure(
    state: State, figure_ids: Iterable[str] | None = None
) -> dict[str, list[str]]:
    """Return the condition labels by id, of `figure_ids` or all figures. Omit any with none."""
    return {
        figure_id: conditions
        for figure_id in (state.figures if figure_ids is None else figure_ids)
        if (figure := state.figures.get(figure_id))
        and (conditions := list_conditions(state, figure))
    }


def list_changed_figure_ids(old_state: State, new_state: State) -> list[str]:
    """Return the ids of the figures whose conditions may differ between two states of a match."""
    old_figures, new_figures = old_state.figures, new_state.figures
    regrouped_ids = set(old_state.turn.group) ^ set(new_state.turn.group)
    return [
        figure_id
        for figure_id in old_figures | new_figures
        if old_figures.get(figure_id) is not new_figures.get(figure_id)
        or figure_id in regrouped_ids
    ]


def _describe_ongoing_effect(ongoing_effect: OngoingEffect) -> str:
    match ongoing_effect.effect:
        case Alteration(stat=str(stat), by=modifier):
            return f"{ongoing_effect.power} ({modifier:+} {stat.capitalize()})"
        case Alteration(knack=str(ability)):
            return f"{ongoing_effect.power} ({ability.replace('_', '-')})"
        case Alteration(guns=(str(gun),)):
            return f"{ongoing_effect.power} ({gun})"
        case Shield(soaks=remaining_capacity) if remaining_capacity:
            return f"{ongoing_effect.power} ({remaining_capacity})"
    return ongoing_effect.power
