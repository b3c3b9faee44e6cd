"""Describing a stored step, with what a re-resolve changed and any change of rules version."""

from collections.abc import Mapping

from msgspec.structs import replace

from skirmish_analysis.text.corrections import describe_correction
from skirmish_analysis.text.events import TextLine, describe_events
from skirmish_protocol.event_log.records import StepRecord
from skirmish_rules.events import Ruled
from skirmish_rules.state import State


def describe_step(
    step: StepRecord, state: State, player_names: Mapping[str, str]
) -> list[TextLine]:
    """Return the commentary of `step`. `state` is as for `describe_events`."""
    lines = describe_events(step.events, state, step.by, player_names, step.command)
    if step.dice_from and isinstance(ruling := step.events[0], Ruled):
        text = describe_correction(ruling, step.replaced_events, step.events, state)
        lines[0] = replace(lines[0], text=text)
    if step.previous_rules:
        # Without `first_event`, the line belongs to none of the step's actions.
        notice = (
            f"The server was upgraded: the rules change here from version {step.previous_rules} "
            f"to version {step.rules}."
        )
        lines.insert(0, TextLine(notice))
    return lines
