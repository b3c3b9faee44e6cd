"""The builder that accumulates an action's commentary, and the `describe_event` dispatcher."""

from collections.abc import Mapping
from functools import singledispatch

from msgspec import Struct

from skirmish_analysis.text.formatting import split_identifier
from skirmish_rules.commands import ActFor, AnyCommand
from skirmish_rules.events import AttackDeclared, DiceRolled, Event, GrenadeThrown
from skirmish_rules.state import CREATURES, State


class TextLine(Struct, frozen=True, omit_defaults=True):
    """One line of commentary."""

    text: str
    working: tuple[str, ...] = ()
    """Detail lines, such as the dice and the calculation behind `text`."""
    heading: bool = False
    """Whether the line is a heading, such as the start of a round or phase."""
    first_event: int | None = None
    """On the first line of each action in a step: the index of the action's first event.

    The action's lines and events continue up to the next line that has this field.
    """
    side: str | None = None
    """With `first_event`: the seat that acts, or "creatures". Absent if no side acts."""


def get_display_name(state: State, subject_id: str) -> str:
    """Return the name of a figure or seat. For a crew figure, add its seat, to be unambiguous."""
    figure = state.figures.get(subject_id)
    if figure and figure.seat == CREATURES:
        return figure.name
    return f"{figure.name} ({figure.seat})" if figure else capitalize_text(subject_id)


def capitalize_text(text: str) -> str:
    return text[:1].upper() + text[1:]


class ActionDescription:
    """The commentary lines so far, and the context that later events in the action need."""

    def __init__(
        self, state: State, player_names: Mapping[str, str], command: AnyCommand | None
    ) -> None:
        self.lines: list[TextLine] = []
        self.has_described_action = False
        self.is_after_unlock_roll = False
        self.state = state
        self.player_names = player_names
        self.command = command.command if isinstance(command, ActFor) else command
        """The step's command, without any `ActFor` wrapper, or None if it is not known."""
        self.ended_figure_ids: list[str] = []
        """The figures whose activations have ended in this action."""
        self.pending_rolls: list[DiceRolled] = []
        self.added_figure_id: str | None = None
        self.grenade_event: GrenadeThrown | None = None
        self.attack_event: AttackDeclared | None = None

    def add_line(self, text: str, *details: str, is_heading: bool = False) -> None:
        self.lines.append(TextLine(text, details, is_heading))
        self.has_described_action = True

    def add_subject_line(self, subject_id: str, text: str, *details: str) -> None:
        self.add_line(f"{get_display_name(self.state, subject_id)} {text}", *details)

    def get_figure_name(self, figure_id: str) -> str:
        figure = self.state.figures.get(figure_id)
        return figure.name if figure else figure_id

    def describe_loot(self, loot_id: str) -> str:
        """Return the token's label. A rewound step may refer to a `loot_id` not in `state`."""
        token = self.state.loot.get(loot_id)
        return f"{token.kind} loot" if token else "loot"

    def consume_rolls(
        self, purpose: str | None = None, target: str | None = None
    ) -> list[DiceRolled]:
        """Remove and return the pending rolls that match `purpose` and `target`, where given."""
        matching_rolls = [
            roll
            for roll in self.pending_rolls
            if purpose in (None, roll.purpose) and target in (None, roll.target)
        ]
        self.pending_rolls = [roll for roll in self.pending_rolls if roll not in matching_rolls]
        return matching_rolls

    def format_rolls(self, rolls: list[DiceRolled]) -> list[str]:
        return [
            f"{split_identifier(roll.purpose).capitalize()}: {len(roll.faces)}d{roll.sides} "
            f"rolled {', '.join(map(str, roll.faces))}{format_typed_suffix(roll)}"
            for roll in rolls
        ]

    def get_display_name(self, subject_id: str) -> str:
        return get_display_name(self.state, subject_id)


@singledispatch
def describe_event(event: Event, description: ActionDescription) -> None:
    """Add the commentary of `event` to `description`. Unregistered event types add nothing."""


def format_typed_suffix(roll: DiceRolled) -> str:
    return " (typed)" * roll.typed
