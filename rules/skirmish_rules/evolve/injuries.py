"""Reducers for damage, wounds, healing, status changes and jams."""

from itertools import zip_longest

from msgspec.structs import asdict, replace

from skirmish_rules import events
from skirmish_rules.evolve.state_updates import (
    clear_engagements,
    register_reducer,
    remove_first_occurrence,
    replace_figure,
    update_figure,
)
from skirmish_rules.figure import Wound
from skirmish_rules.state import State


@register_reducer
def _apply_damage_applied(state: State, event: events.DamageApplied) -> State:
    if event.area is not None:
        injuries = dict(state.figures[event.figure].injuries)
        injuries[event.area] = injuries.get(event.area, 0) + event.amount
        state = update_figure(state, event.figure, injuries=tuple(injuries.items()))
    return replace_figure(state, replace(state.figures[event.figure], health=event.health))


@register_reducer
def _apply_wound_inflicted(state: State, event: events.WoundInflicted) -> State:
    if event.wound == "wounded" or event.area is None:
        return update_figure(state, event.figure, wounded=True)
    wounds = (*state.figures[event.figure].wounds, Wound(event.wound, event.area))
    return update_figure(state, event.figure, wounds=wounds)


@register_reducer
def _apply_stunned(state: State, event: events.Stunned) -> State:
    return update_figure(state, event.figure, stunned=True)


@register_reducer
def _apply_strained(state: State, event: events.Strained) -> State:
    figure = state.figures[event.figure]
    # The penalty lasts through the figure's next activation, so it must outlast one in progress.
    added_strain = (0, event.penalty) if figure.acts else (event.penalty,)
    strain = tuple(map(sum, zip_longest(figure.strain, added_strain, fillvalue=0)))
    return update_figure(state, event.figure, strain=strain)


@register_reducer
def _apply_healed(state: State, event: events.Healed) -> State:
    return replace_figure(state, replace(state.figures[event.figure], health=event.health))


@register_reducer
def _apply_wound_mended(state: State, event: events.WoundMended) -> State:
    wounds = remove_first_occurrence(
        state.figures[event.figure].wounds, Wound(event.wound, event.area)
    )
    return update_figure(state, event.figure, wounds=wounds)


@register_reducer
def _apply_recovered(state: State, event: events.Recovered) -> State:
    return update_figure(state, event.figure, **{event.state: False})


@register_reducer
def _apply_status_changed(state: State, event: events.StatusChanged) -> State:
    point = (
        state.figures[event.figure].at if event.status in ("standing", "down", "dying") else None
    )
    state = clear_engagements(state, event.figure)
    return update_figure(state, event.figure, status=event.status, dies=event.dies, at=point)


@register_reducer
def _apply_figure_set(state: State, event: events.FigureSet) -> State:
    changes = {name: value for name, value in asdict(event).items() if value is not None}
    if event.wounds is not None:
        # Reset the accumulated damage of each area that the GM restores.
        figure = state.figures[event.figure]
        restored_areas = set(figure.disabled_areas) - {wound.area for wound in event.wounds}
        changes["injuries"] = tuple(
            injury for injury in figure.injuries if injury[0] not in restored_areas
        )
    return update_figure(state, changes.pop("figure"), **changes)


@register_reducer
def _apply_gun_jammed(state: State, event: events.GunJammed) -> State:
    return update_figure(
        state, event.figure, jammed=(*state.figures[event.figure].jammed, event.weapon)
    )


@register_reducer
def _apply_jam_cleared(state: State, event: events.JamCleared) -> State:
    jammed_weapons = remove_first_occurrence(state.figures[event.figure].jammed, event.weapon)
    return update_figure(state, event.figure, jammed=jammed_weapons)
