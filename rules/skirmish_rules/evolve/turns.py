"""Reducers for rounds, phases, activations and pending choices."""

from msgspec.structs import replace

from skirmish_rules import events
from skirmish_rules.evolve.state_updates import (
    register_reducer,
    replace_figure,
    update_figure,
    update_turn,
)
from skirmish_rules.state import State, Turn


@register_reducer
def _apply_round_began(state: State, event: events.RoundBegan) -> State:
    return replace(
        state,
        crews={seat: replace(crew, ready=False, prepared=()) for seat, crew in state.crews.items()},
        figures={
            figure_id: replace(figure, activated=False)
            for figure_id, figure in state.figures.items()
        },
        turn=Turn(event.round, state.turn.phase, event.order),
    )


@register_reducer
def _apply_phase_began(state: State, event: events.PhaseBegan) -> State:
    return update_turn(
        state, phase=event.phase, eligible=event.eligible, seat=None, group=(), called=()
    )


@register_reducer
def _apply_turn_began(state: State, event: events.TurnBegan) -> State:
    return replace(state, turn=replace(state.turn, seat=event.seat))


@register_reducer
def _apply_phase_passed(state: State, event: events.PhasePassed) -> State:
    eligible_ids = (
        figure_id
        for figure_id in state.turn.eligible
        if state.figures[figure_id].seat != event.seat
    )
    return update_turn(state, eligible=tuple(eligible_ids), group=())


def _set_active_figure(state: State, figure_id: str | None) -> State:
    return replace(state, turn=replace(state.turn, active=figure_id))


@register_reducer
def _apply_action_taken(state: State, event: events.ActionTaken) -> State:
    figure = state.figures[event.figure]
    spent_actions = (*figure.acts, event.action)
    state = replace_figure(state, replace(figure, acts=spent_actions, actions=event.left))
    is_new_activation = state.turn.active != event.figure and state.is_refereed
    return _set_active_figure(state, event.figure) if is_new_activation else state


@register_reducer
def _apply_activation_ended(state: State, event: events.ActivationEnded) -> State:
    figure = state.figures[event.figure]
    if figure.ongoing:
        remaining_effects = (
            replace(ongoing_effect, activations=ongoing_effect.activations - 1)
            if ongoing_effect.activations
            else ongoing_effect
            for ongoing_effect in figure.ongoing
            if ongoing_effect.activations != 1
        )
        figure = replace(figure, ongoing=tuple(remaining_effects))
    strain = figure.strain[1:]
    figure = replace(figure, activated=True, acts=(), actions=0, stunned=False, strain=strain)
    state = replace_figure(state, figure)
    return _set_active_figure(state, None) if state.turn.active == event.figure else state


@register_reducer
def _apply_group_formed(state: State, event: events.GroupFormed) -> State:
    return update_turn(state, group=event.members)


@register_reducer
def _apply_activation_paused(state: State, event: events.ActivationPaused) -> State:
    return _set_active_figure(state, None)


@register_reducer
def _apply_order_given(state: State, event: events.OrderGiven) -> State:
    return update_figure(state, event.figure, forces_combat=event.forces_combat)


@register_reducer
def _apply_choice_offered(state: State, event: events.ChoiceOffered) -> State:
    return replace(state, pending=event.choice)


@register_reducer
def _apply_choice_made(state: State, event: events.ChoiceMade) -> State:
    return replace(state, pending=None)


@register_reducer
def _apply_match_ended(state: State, event: events.MatchEnded) -> State:
    turn = Turn(state.turn.round, "over", state.turn.order)
    return replace(state, turn=turn, pending=None, result=event.result)
