"""Predicts what a rewind does to the dice: the server records it, and `verify` checks it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from skirmish_protocol.event_log.journal import DiceOutlook, KeptDice, RewindKind
from skirmish_protocol.event_log.records import StepRecord
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.event_log.step_versions import collect_first_rolls
from skirmish_rules.events import DiceRolled
from skirmish_rules.roll_ids import RollId
from skirmish_rules.state import State


class RewindDice(NamedTuple):
    """The values of `Rewound.dice` and `Rewound.kept`."""

    outlook: DiceOutlook
    kept: tuple[KeptDice, ...] = ()


def find_fixed_outlook(
    state: State, room: Room, kind: RewindKind, use_fresh_dice: bool
) -> DiceOutlook | None:
    """Return the outlook if it does not depend on the cut steps, else None."""
    is_key_published = room.key.secret is not None
    # The bot rolls from the key even in a match with typed dice. Its first roll fixes the key.
    if state.options.typed_dice and (is_key_published or not room.key.fixed):
        return "typed"
    if use_fresh_dice or is_key_published:
        return "fresh"
    if state.options.typed_dice:
        return "partly_typed"
    return "unknown" if kind == "repair" else None


def predict_keyed_dice(
    room: Room,
    kind: RewindKind,
    target_seq: int,
    rolled_steps: Sequence[StepRecord],
    versions_by_rev: Mapping[int, Sequence[StepRecord]],
) -> RewindDice:
    """Return whether the rolls of the cut `rolled_steps` repeat, and what to keep so that they do.

    `versions_by_rev` has the versions of each re-resolved step among them.
    """
    predictor = KeyedDicePredictor(room, kind, target_seq)
    for step in rolled_steps:
        predictor.add_step(step, versions_by_rev.get(step.rev, (step,)))
    return predictor.get_prediction()


class KeyedDicePredictor:
    """The incremental form of `predict_keyed_dice`, for a caller that reads a long log in pages."""

    def __init__(self, room: Room, kind: RewindKind, target_seq: int) -> None:
        self.step_count = 0
        self._room = room
        self._kind = kind
        self._target_seq = target_seq
        self._kept_ranges: list[KeptDice] = []
        self._outlook: DiceOutlook = "unrolled"
        self._last_rev = 0

    def add_step(self, step: StepRecord, versions: Sequence[StepRecord]) -> None:
        """Add the next cut step that rolled, with all of its `versions`."""
        self.step_count, self._last_rev = self.step_count + 1, step.rev
        generation = _find_repeating_generation(self._room, step, versions)
        if generation is not None and generation != self._room.get_dice_generation(step.rolls - 1):
            self._keep_range(KeptDice(generation, step.rolls - 1, step.rolls))
        # A re-resolved attack keeps its dice in any case, so the outlook is that of later steps.
        if self._kind != "re-resolve" or step.previous_seq > self._target_seq:
            self._outlook = "mixed" if generation is None or self._outlook == "mixed" else "same"

    def get_prediction(self) -> RewindDice:
        has_new_key = self._outlook != "unrolled" and self._last_rev < self._room.key.rev
        return RewindDice("new" if has_new_key else self._outlook, tuple(self._kept_ranges))

    def _keep_range(self, kept: KeptDice) -> None:
        last = self._kept_ranges[-1] if self._kept_ranges else None
        if last and (last.generation, last.until_roll) == (kept.generation, kept.from_roll):
            self._kept_ranges[-1] = replace(last, until_roll=kept.until_roll)
        else:
            self._kept_ranges.append(kept)


def _find_repeating_generation(
    room: Room, step: StepRecord, versions: Sequence[StepRecord]
) -> int | None:
    """Return the generation in which the current key rolls the dice of `step` again, if any."""
    versions = [version for version in versions if version.rev <= step.rev]
    generations = {room.get_dice_generation(step.rolls - 1, version.rev) for version in versions}
    if versions[0].rev < room.key.rev or len(generations) > 1:
        return None
    return generations.pop() if len(versions) == 1 or _is_in_key_order(step, versions) else None


def _is_in_key_order(step: StepRecord, versions: Sequence[StepRecord]) -> bool:
    """Return True if `step` uses each label's dice in the order in which `versions` drew them."""
    drawn_rolls = _group_by_label(collect_first_rolls(versions))
    return all(
        rolls == drawn_rolls[label][: len(rolls)]
        for label, rolls in _group_by_label(collect_first_rolls([step])).items()
    )


def _group_by_label(
    rolls_by_id: Mapping[RollId, DiceRolled],
) -> dict[tuple[str, str, str], list[tuple[RollId, DiceRolled]]]:
    rolls_by_label = defaultdict(list)
    for roll_id, roll in rolls_by_id.items():
        rolls_by_label[roll.actor, roll.target, roll.purpose].append((roll_id, roll))
    return rolls_by_label
