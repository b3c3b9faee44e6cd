"""Access to recorded steps: their commands, rolls and attacks, and dice to replay them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from skirmish_analysis.attack_events import iter_attacks
from skirmish_rules.attack.declaration import AttackDeclaration
from skirmish_rules.commands import ActFor, AnyCommand
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import RecordedDice, SeededDice
from skirmish_rules.events import DiceRolled, Event
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State


class ReplayableStep(Protocol):
    """The fields of a recorded step that a replay needs."""

    @property
    def seq(self) -> int: ...
    @property
    def by(self) -> str: ...
    @property
    def command(self) -> AnyCommand | None: ...
    @property
    def events(self) -> Sequence[Event]: ...


def get_seat_and_command(step: ReplayableStep) -> tuple[str, AnyCommand | None]:
    """Return the acting seat and its command, unwrapping the GM's `ActFor`."""
    if isinstance(step.command, ActFor):
        return step.command.seat, step.command.command
    return step.by, step.command


def list_rolls(step: ReplayableStep) -> list[DiceRolled]:
    return [event for event in step.events if isinstance(event, DiceRolled)]


def create_replay_dice(recorded_step: ReplayableStep) -> RecordedDice:
    """Create dice that repeat the rolls of `recorded_step`, and seed any others from the step."""
    rolls = list_rolls(recorded_step)
    faces = (face for roll in rolls for face in roll.faces)
    seed = sum(face * 21**index for index, face in enumerate(faces))
    return RecordedDice(rolls, SeededDice(seed * 1_000_003 + recorded_step.seq))


def recover_attack_declarations(
    state: State, recorded_step: ReplayableStep
) -> list[AttackDeclaration]:
    """Return the step's attack declarations by deciding it again from the preceding `state`.

    Events record an attack's modifiers, but not the weapon's stats.
    """
    if recorded_step.command is not None and any(iter_attacks(recorded_step.events)):
        with suppress(RefusalError):
            return decide_command(
                state, recorded_step.by, recorded_step.command, create_replay_dice(recorded_step)
            ).attack_declarations
    return []
