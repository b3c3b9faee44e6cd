"""Reducers for crew selection, deployment, reinforcement and concession."""

from msgspec.structs import replace

from skirmish_rules import events
from skirmish_rules.evolve.state_updates import register_reducer, update_crew, update_figure
from skirmish_rules.figure import Figure
from skirmish_rules.state import State


@register_reducer
def _apply_crew_mustered(state: State, event: events.CrewMustered) -> State:
    figures = {
        figure_id: figure
        for figure_id, figure in state.figures.items()
        if figure.seat != event.seat
    }
    for figure_number, profile in enumerate(event.sheet.profiles, 1):
        figure_id = f"{event.seat[0]}{figure_number}"
        figures[figure_id] = Figure(figure_id, event.seat, profile, profile.health)
    return update_crew(
        replace(state, figures=figures),
        event.seat,
        name=event.sheet.name,
        faults=event.sheet.faults,
        remarks=event.sheet.remarks,
        allowed=None,
        petition=state.crews[event.seat].petition + bool(event.sheet.faults),
        prepared=(),
    )


@register_reducer
def _apply_crew_judged(state: State, event: events.CrewJudged) -> State:
    return update_crew(state, event.seat, allowed=event.allowed)


@register_reducer
def _apply_crew_deployed(state: State, event: events.CrewDeployed) -> State:
    for figure_id, point in event.places.items():
        state = update_figure(state, figure_id, at=point)
    return state


@register_reducer
def _apply_crew_ready(state: State, event: events.CrewReady) -> State:
    return update_crew(state, event.seat, ready=True)


@register_reducer
def _apply_crew_conceded(state: State, event: events.CrewConceded) -> State:
    return update_crew(state, event.seat, conceded=True, conceded_by_gm=event.by_gm)


@register_reducer
def _apply_figure_added(state: State, event: events.FigureAdded) -> State:
    figure = Figure(event.figure, event.seat, event.profile, event.profile.health)
    return replace(state, figures={**state.figures, figure.id: figure})
