"""Commentary: the text of a step's events, with one module of formatters per subject."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

# Importing these modules registers their formatters with `describe_event`.
from skirmish_analysis.text.events import attacks, injuries, match, powers, rolls, table  # noqa: F401
from skirmish_analysis.text.events.actions import split_actions
from skirmish_analysis.text.events.description import (
    ActionDescription,
    TextLine,
    describe_event,
    get_display_name,
)
from skirmish_rules.commands import AnyCommand
from skirmish_rules.events import Event
from skirmish_rules.state import CREATURES, State

__all__ = ["TextLine", "describe_events", "get_display_name"]


def describe_events(
    events: Sequence[Event],
    state: State,
    sender: str = "",
    player_names: Mapping[str, str] | None = None,
    command: AnyCommand | None = None,
) -> list[TextLine]:
    """Return the commentary of a step's `events`, marking the first line of each action.

    `state` supplies names, so it may be from any step, but a result is explained only if it is
    `state.result`. `sender` is the role that sent `command`.
    """
    lines: list[TextLine] = []
    for start_index, end_index, actor_id in split_actions(events, sender):
        description = ActionDescription(state, player_names or {}, command)
        for event in events[start_index:end_index]:
            describe_event(event, description)
        match.describe_idle_activation(description)
        if description.lines:
            first_line, *other_lines = description.lines
            side = _find_side(state, actor_id)
            lines += (replace(first_line, first_event=start_index, side=side), *other_lines)
    return lines


def _find_side(state: State, actor_id: str) -> str | None:
    if actor_id in state.crews or actor_id == CREATURES:
        return actor_id
    figure = state.figures.get(actor_id)
    # `seat` would be wrong if the figure is controlled by another crew only in `state`.
    return figure.owner if figure else None
