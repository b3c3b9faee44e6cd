"""Short summaries of attack outcomes, for comparing two versions of a step."""

from collections.abc import Sequence

from skirmish_analysis.text.formatting import split_identifier
from skirmish_rules.events import (
    AttackDeclared,
    DamageApplied,
    Event,
    StatusChanged,
    Stunned,
    WoundInflicted,
    WoundRolled,
)
from skirmish_rules.state import State


def describe_attack_outcome(
    state: State, declaration: AttackDeclared, subsequent_events: Sequence[Event]
) -> str:
    injuries_by_figure: dict[str, list[str]] = {declaration.target: [], declaration.attacker: []}
    for event in subsequent_events:
        if injury := _describe_injury(event):
            injuries_by_figure.get(getattr(event, "figure", ""), []).append(injury)
    if not declaration.melee:
        return ", ".join(injuries_by_figure[declaration.target]) or "miss"
    summaries = (
        f"{_get_figure_name(state, figure_id)}: {', '.join(injuries)}"
        for figure_id, injuries in injuries_by_figure.items()
        if injuries
    )
    return "; ".join(summaries) or "no blow"


def _get_figure_name(state: State, figure_id: str) -> str:
    """Return the figure's name, or its id if only a rewound step added it."""
    figure = state.figures.get(figure_id)
    return figure.name if figure else figure_id


def _describe_injury(event: Event) -> str | None:
    match event:
        case DamageApplied():
            return f"{event.amount} damage"
        case WoundRolled(grade=0):
            return "no wound"
        case WoundInflicted():
            return f"{event.wound} ({split_identifier(event.area)})" if event.area else event.wound
        case Stunned():
            return "stunned"
        case StatusChanged(status="down" | "out"):
            return event.status
    return None
