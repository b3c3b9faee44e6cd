"""Identifies each roll within its step, so that a replay gives every attack its own dice."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from skirmish_rules.events import DiceRolled

ATTACK_PURPOSE = "attack"
HARM_PURPOSES = frozenset({"wound", "area", "location", "damage", "knockdown"})
"""The rolls that belong to the preceding attack roll. They occur only if that attack hits."""


class RollId(NamedTuple):
    """A roll's identity. It does not depend on whether the step's other attacks hit."""

    purpose: str
    actor: str
    target: str
    attack: RollId | None
    """For a roll in `HARM_PURPOSES`, the attack roll that caused it."""
    occurrence: int
    """The number of earlier rolls in the step that have the same four preceding fields."""
    sides: int
    die_count: int


class RollIdSequence:
    """Assigns ids to one step's rolls, in rolling order."""

    def __init__(self) -> None:
        self._attack_id: RollId | None = None
        self._occurrence_counts = Counter[tuple[str, str, str, RollId | None]]()

    def assign_id(
        self, purpose: str, actor: str, target: str, sides: int, die_count: int
    ) -> RollId:
        key = purpose, actor, target, self._attack_id if purpose in HARM_PURPOSES else None
        roll_id = RollId(*key, self._occurrence_counts[key], sides, die_count)
        self._occurrence_counts[key] += 1
        if purpose == ATTACK_PURPOSE:
            self._attack_id = roll_id
        return roll_id


def index_rolls(rolls: Iterable[DiceRolled]) -> dict[RollId, DiceRolled]:
    """Return one step's `rolls` by id, in rolling order."""
    ids = RollIdSequence()
    return {
        ids.assign_id(roll.purpose, roll.actor, roll.target, roll.sides, len(roll.faces)): roll
        for roll in rolls
    }
