"""Sources of die faces: keyed, typed, recorded and seeded dice."""

import hmac
from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random
from typing import Any, Protocol, Self

from skirmish_rules.events import DiceRolled
from skirmish_rules.refusal import RefusalError
from skirmish_rules.roll_ids import RollId, RollIdSequence, index_rolls
from skirmish_rules.rolls import Faces, Roll

MAX_KEYED_SIDES = 256
"""A keyed die takes its face from one byte."""


class Dice(Protocol):
    """A source of die faces."""

    is_typed: bool
    """Whether the most recent faces were entered from physical dice."""

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces: ...


class KeyedDice:
    """One step's dice, derived by HMAC so that anyone can verify them once the key is published."""

    __slots__ = ("_die_counts_by_label", "_key", "_prefix", "has_rolled")
    is_typed = False

    def __init__(self, key: bytes, rolls_before: int, generation: int) -> None:
        self._key = key
        self._prefix = f"{generation}/{rolls_before}"
        self._die_counts_by_label: dict[str, int] = {}
        self.has_rolled = False

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces:
        self.has_rolled = True
        label, indices = self._reserve_indices(actor, target, roll.purpose, roll.die_count)
        keyed_hmac = _get_keyed_hmac(self._key)
        return tuple(
            [_derive_face(keyed_hmac, f"{label}/{index}", roll.sides) for index in indices]
        )

    def skip_rolls(self, rolls: Iterable[DiceRolled]) -> Self:
        """Advance past the dice that `rolls` consumed, so that they are not drawn a second time."""
        for roll in rolls:
            self._reserve_indices(roll.actor, roll.target, roll.purpose, len(roll.faces))
        return self

    def _reserve_indices(
        self, actor: str, target: str, purpose: str, die_count: int
    ) -> tuple[str, range]:
        """Return a roll's HMAC label and the next `die_count` unused indices for that label."""
        label = f"{self._prefix}/{actor}/{target}/{purpose}"
        first_index = self._die_counts_by_label.get(label, 0)
        self._die_counts_by_label[label] = first_index + die_count
        return label, range(first_index, first_index + die_count)


@lru_cache(maxsize=512)
def _get_keyed_hmac(key: bytes) -> hmac.HMAC:
    """Return a cached HMAC for `key`, which a match reuses: keying costs as much as one die."""
    return hmac.new(key, digestmod="sha256")


def _derive_face(keyed_hmac: hmac.HMAC, label: str, sides: int, attempt: int = 0) -> int:
    # The one-shot `hmac.digest` would release the GIL for every die.
    die_hmac = keyed_hmac.copy()
    die_hmac.update(f"{label}/{attempt}".encode())
    return find_unbiased_face(die_hmac.digest(), sides) or _derive_face(
        keyed_hmac, label, sides, attempt + 1
    )


def find_unbiased_face(digest: bytes, sides: int) -> int | None:
    """Return a face from the first usable byte of `digest`, or None if there is none.

    The highest byte values are rejected, because modulo bias would favour the low faces.
    """
    rejection_threshold = 256 - 256 % sides
    for byte in digest:
        if byte < rejection_threshold:
            return byte % sides + 1
    return None


class DiceNeededError(RefusalError):
    """The typed faces are exhausted. The command can be resent with one more face."""

    def __init__(self, die_name: str, sides: int, purpose: str) -> None:
        super().__init__("dice_needed", f"Roll a d{sides} for the {die_name}.")
        self.sides = sides
        self.purpose = purpose


class TypedDice:
    """Faces entered from physical dice, in rolling order. Surplus faces are ignored."""

    is_typed = True

    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = iter(faces)

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces:
        return tuple([self._read_next_face(roll, index) for index in range(roll.die_count)])

    def _read_next_face(self, roll: Roll[Any], index: int) -> int:
        face = next(self._faces, None)
        if face is None:
            raise DiceNeededError(roll.describe_die(index), roll.sides, roll.purpose)
        if not 1 <= face <= roll.sides:
            raise RefusalError(
                "bad_face",
                f"The {roll.describe_die(index)} is a d{roll.sides}, so it cannot show {face}.",
            )
        return face


class RecordedDice:
    """Dice that repeat one step's `rolls`, each for its own attack. Others use `fallback_dice`."""

    def __init__(self, rolls: Iterable[DiceRolled], fallback_dice: Dice) -> None:
        self.is_typed = False
        self._rolls_by_id: Mapping[RollId, DiceRolled] = index_rolls(rolls)
        self._roll_ids = RollIdSequence()
        self._fallback_dice = fallback_dice

    @classmethod
    def from_indexed_rolls(
        cls, rolls_by_id: Mapping[RollId, DiceRolled], fallback_dice: Dice
    ) -> Self:
        dice = cls((), fallback_dice)
        dice._rolls_by_id = rolls_by_id
        return dice

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces:
        roll_id = self._roll_ids.assign_id(roll.purpose, actor, target, roll.sides, roll.die_count)
        if recorded_roll := self._rolls_by_id.get(roll_id):
            self.is_typed = recorded_roll.typed
            return recorded_roll.faces
        faces = self._fallback_dice.roll_faces(roll, actor, target)
        self.is_typed = self._fallback_dice.is_typed
        return faces


class SeededDice:
    """Deterministic pseudorandom dice for simulated matches."""

    is_typed = False

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces:
        return tuple([self._random.randint(1, roll.sides) for _ in range(roll.die_count)])
