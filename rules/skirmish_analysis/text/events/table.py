"""Commentary for movement, loot, doors and temporary terrain."""

from itertools import pairwise, starmap

from skirmish_analysis.text.events.description import (
    ActionDescription,
    capitalize_text,
    describe_event,
)
from skirmish_rules import events
from skirmish_rules.distances import INCH, format_inches, measure_distance

MIN_REPORTED_PENALTY = INCH // 10
"""The precision of `format_inches`: a smaller terrain penalty could be invisible."""

FORCED_MOVE_DESCRIPTIONS: dict[events.Cause, str] = {
    "forced_combat": "steps out to force combat.",
    "pushed": "is pushed back.",
    "stepped_back": "steps back.",
    "power": "is moved by the power.",
}


@describe_event.register
def _describe_figure_moved(event: events.FigureMoved, description: ActionDescription) -> None:
    direction_roll_lines = description.format_rolls(description.consume_rolls("direction"))
    description.add_subject_line(
        event.figure,
        f"{'wanders' if direction_roll_lines else 'moves'} {_describe_move_length(event)}.",
        *direction_roll_lines,
    )


def _describe_move_length(event: events.FigureMoved) -> str:
    """Return the length of `event.path`, and `event.cost` if terrain made that greater."""
    length = sum(starmap(measure_distance, pairwise(event.path)))
    if event.cost - length < MIN_REPORTED_PENALTY:
        return format_inches(event.cost)
    return f"{format_inches(length)}, which costs {format_inches(event.cost)}"


@describe_event.register
def _describe_engagement(event: events.Engaged, description: ActionDescription) -> None:
    description.add_subject_line(
        event.figure, f"engages {description.get_display_name(event.enemy)}."
    )


@describe_event.register
def _describe_loot_picked_up(event: events.LootPickedUp, description: ActionDescription) -> None:
    description.add_subject_line(
        event.figure, f"picks up the {description.describe_loot(event.loot)}."
    )


@describe_event.register
def _describe_loot_dropped(event: events.LootDropped, description: ActionDescription) -> None:
    description.add_subject_line(
        event.figure, f"drops the {description.describe_loot(event.loot)}."
    )


@describe_event.register
def _describe_loot_secured(event: events.LootSecured, description: ActionDescription) -> None:
    description.add_subject_line(event.seat, f"secures {description.describe_loot(event.loot)}.")


@describe_event.register
def _describe_figure_shifted(event: events.FigureShifted, description: ActionDescription) -> None:
    description.add_subject_line(event.figure, FORCED_MOVE_DESCRIPTIONS[event.cause])


@describe_event.register
def _describe_order_given(event: events.OrderGiven, description: ActionDescription) -> None:
    order = "force combat on enemies that pass" if event.forces_combat else "let enemies pass"
    description.add_subject_line(event.figure, f"will {order}.")


@describe_event.register
def _describe_door_used(event: events.DoorUsed, description: ActionDescription) -> None:
    description.add_subject_line(
        event.figure, f"{'opens' if event.open else 'shuts'} {event.door}."
    )


@describe_event.register
def _describe_feature_placed(event: events.FeaturePlaced, description: ActionDescription) -> None:
    if event.feature.piece.kind != "door":
        description.add_line(f"{capitalize_text(event.name)} rises.")


@describe_event.register
def _describe_feature_removed(event: events.FeatureRemoved, description: ActionDescription) -> None:
    description.add_line(f"{capitalize_text(event.name)} is gone.")
