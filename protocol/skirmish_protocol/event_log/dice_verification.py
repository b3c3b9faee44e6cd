"""Verification of a record's dice keys and dice. It runs none of the rules."""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import takewhile
from typing import Literal

from msgspec.structs import replace

from skirmish_analysis.review.step_history import list_rolls
from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.event_mismatch import describe_event_mismatch
from skirmish_protocol.event_log.records import JournalRecord, Record, StepRecord
from skirmish_protocol.event_log.rewind_dice import (
    RewindDice,
    find_fixed_outlook,
    predict_keyed_dice,
)
from skirmish_protocol.event_log.room import compute_commitment
from skirmish_protocol.event_log.step_versions import collect_reusable_rolls, list_step_versions
from skirmish_protocol.event_log.timeline import (
    Timeline,
    create_corrupt_export_error,
    require_record_condition,
)
from skirmish_rules.dice import MAX_KEYED_SIDES, KeyedDice
from skirmish_rules.events import DiceRolled
from skirmish_rules.roll_ids import RollId, index_rolls
from skirmish_rules.rolls import SumRoll
from skirmish_rules.state import GM

type UncheckedDiceReason = Literal["typed", "secret"]

LAST_OLD_DICE_RULES_VERSION = 3
"""Up to this version, a rewind stated no outlook, and a re-resolve reused rolls in order."""


class DiceVerifier:
    """Checks key entries and rolls, and raises `CorruptExportError` at the first invalid one."""

    def __init__(self, timeline: Timeline, records: Iterable[Record]) -> None:
        self.verified_dice_count = 0
        self.unchecked_revs: defaultdict[UncheckedDiceReason, set[int]] = defaultdict(set)
        self.keys_without_share: defaultdict[str, set[int]] = defaultdict(set)
        """Maps a seat to the number of each key that rolled without its contribution."""
        self._timeline = timeline
        self._is_key_abandoned = False
        self._is_re_resolving = False
        self._steps_by_parent: defaultdict[int, list[StepRecord]] = defaultdict(list)
        self._commitments: set[str] = set()
        self._secrets_by_commitment = {
            compute_commitment(secret): secret
            for record in records
            if isinstance(record, JournalRecord)
            for secret in _get_published_secrets(record.entry)
        }

    def verify_key_entry(self, journal_record: JournalRecord) -> None:
        """Verify `journal_record` if it concerns the key. Call before the timeline applies it."""
        dice_key = self._timeline.room.key
        match journal_record.entry:
            case journal.KeyCommitted(key_number, commitment):
                # Otherwise a server could discard a key to prevent verification of its rolls.
                is_previous_key_closed = (
                    dice_key.number == 0 or dice_key.secret is not None or self._is_key_abandoned
                )
                require_record_condition(
                    is_previous_key_closed and key_number == dice_key.number + 1,
                    journal_record,
                    "replaces a dice key that was never published",
                )
                require_record_condition(
                    commitment not in self._commitments,
                    journal_record,
                    "reuses the secret of an earlier dice key",
                )
                self._commitments.add(commitment)
                self._is_key_abandoned = False
            case journal.Contributed(seat):
                is_allowed = (
                    seat == journal_record.by
                    and not dice_key.fixed
                    and seat not in dice_key.contributions
                )
                require_record_condition(
                    is_allowed, journal_record, "changes the dice key out of turn"
                )
            case journal.KeyRevealed(secret):
                require_record_condition(
                    compute_commitment(secret) == dice_key.hash,
                    journal_record,
                    "publishes the wrong secret",
                )
            case journal.Imported() | journal.Recovered():
                self._is_key_abandoned = True

    def verify_rewind_entry(self, journal_record: JournalRecord) -> None:
        """Verify what a rewind or takeback states about dice. Call before it is applied."""
        match journal_record.entry:
            case journal.Rewound(cut, _, fresh_dice, kind, outlook, kept):
                self._is_re_resolving = kind == "re-resolve"
                expected_dice = self._predict_rewind_dice(cut.after, kind, fresh_dice is not None)
                self._require_expected_dice(journal_record, outlook, kept, expected_dice)
            case journal.TakebackAsked(takeback):
                outlook, _ = self._predict_rewind_dice(takeback.to, "takeback", takeback.fresh_dice)
                self._require_expected_dice(journal_record, takeback.dice, (), RewindDice(outlook))

    def _predict_rewind_dice(
        self, target_seq: int, kind: journal.RewindKind, use_fresh_dice: bool
    ) -> RewindDice:
        timeline = self._timeline
        if outlook := find_fixed_outlook(timeline.state, timeline.room, kind, use_fresh_dice):
            return RewindDice(outlook)
        cut_steps = takewhile(lambda step: step.seq > target_seq, reversed(timeline.live_steps))
        rolled_steps = [step for step in cut_steps if step.rolled][::-1]
        versions_by_rev = {
            step.rev: self._list_versions(step) for step in rolled_steps if step.dice_from
        }
        return predict_keyed_dice(timeline.room, kind, target_seq, rolled_steps, versions_by_rev)

    def _require_expected_dice(
        self,
        journal_record: JournalRecord,
        outlook: journal.DiceOutlook | None,
        kept: tuple[journal.KeptDice, ...],
        expected_dice: RewindDice,
    ) -> None:
        """Check a stated outlook. A server that could choose `kept` could choose the rolls."""
        is_old_entry = (
            outlook is None
            and not kept
            and self._timeline.live_steps[-1].rules <= LAST_OLD_DICE_RULES_VERSION
        )
        require_record_condition(
            is_old_entry or (outlook, kept) == expected_dice,
            journal_record,
            "misstates what happens to the dice",
        )

    def verify_rolls(self, step: StepRecord) -> None:
        """Verify every die of `step`, or add it to `unchecked_revs`. Call after it is applied."""
        rolls = list_rolls(step)
        are_faces_in_range = all(1 <= face <= roll.sides for roll in rolls for face in roll.faces)
        require_record_condition(
            are_faces_in_range and step.rolled == bool(rolls), step, "has impossible dice"
        )
        require_record_condition(
            step.dice_from or not (self._is_re_resolving or step.replaced_events),
            step,
            "re-resolves an attack without its dice",
        )
        self._is_re_resolving = False
        new_rolls, skipped_rolls = (
            self._verify_reused_rolls(step) if step.dice_from else (rolls, [])
        )
        self._steps_by_parent[step.parent].append(step)
        if any(roll.typed for roll in new_rolls):
            is_allowed = self._timeline.state.options.typed_dice and all(
                roll.typed for roll in new_rolls
            )
            require_record_condition(is_allowed, step, "has typed dice where none are allowed")
            self.unchecked_revs["typed"].add(step.rev)
        elif new_rolls:
            self._verify_keyed_rolls(step, new_rolls, skipped_rolls)

    def _verify_reused_rolls(self, step: StepRecord) -> tuple[list[DiceRolled], list[DiceRolled]]:
        """Verify the rolls that the re-resolved `step` shares with its earlier versions.

        Return its new rolls, and the earlier rolls whose indices those skip.
        """
        replaced_step = self._require_replaced_step(step)
        rolls_by_id = index_rolls(list_rolls(step))
        if step.replaced_events:
            versions = self._list_versions(replaced_step)
            reusable_rolls = collect_reusable_rolls(replaced_step, versions)
            skipped_rolls = list(reusable_rolls.values())
        else:
            versions, skipped_rolls = [replaced_step], list_rolls(replaced_step)
            reusable_rolls = _match_rolls_in_order(rolls_by_id, skipped_rolls)
        new_rolls = []
        for roll_id, roll in rolls_by_id.items():
            if (original_roll := reusable_rolls.get(roll_id)) is None:
                new_rolls.append(roll)
                continue
            _require_expected_roll(step, roll, original_roll, "the step that it replaces has")
            # A reused die is checked only if every version that holds it was.
            source_revs = [version.rev for version in versions if roll in version.events]
            for revs in self.unchecked_revs.values():
                if not revs.isdisjoint(source_revs):
                    revs.add(step.rev)
        return new_rolls, skipped_rolls

    def _require_replaced_step(self, step: StepRecord) -> StepRecord:
        require_record_condition(
            step.by == GM and self._timeline.is_replacement(step, step.dice_from),
            step,
            "reuses the dice of a step that it does not replace",
        )
        replaced_step = self._timeline.steps_by_rev[step.dice_from]
        require_record_condition(
            step.replaced_events == replaced_step.events
            or (not step.replaced_events and step.rules <= LAST_OLD_DICE_RULES_VERSION),
            step,
            "misquotes the step that it replaces",
        )
        return replaced_step

    def _list_versions(self, step: StepRecord) -> list[StepRecord]:
        return list_step_versions(step, self._steps_by_parent[step.parent])

    def _verify_keyed_rolls(
        self, step: StepRecord, rolls: list[DiceRolled], skipped_rolls: list[DiceRolled]
    ) -> None:
        room = self._timeline.room
        is_key_secret = room.key.secret is None and not self._is_key_abandoned
        require_record_condition(
            room.key.fixed and is_key_secret, step, "rolled without a secret key"
        )
        require_record_condition(
            all(roll.sides <= MAX_KEYED_SIDES for roll in rolls), step, "has impossible dice"
        )
        for seat in self._timeline.state.crews:
            if seat not in room.key.contributions:
                self.keys_without_share[seat].add(room.key.number)
        secret = self._secrets_by_commitment.get(room.key.hash)
        if secret is None:
            self.unchecked_revs["secret"].add(step.rev)
            return
        roll_index = step.rolls - 1
        dice = KeyedDice(
            room.key.derive_key(secret), roll_index, room.get_dice_generation(roll_index)
        ).skip_rolls(skipped_rolls)
        for roll in rolls:
            faces = dice.roll_faces(_build_roll_definition(roll), roll.actor, roll.target)
            _require_expected_roll(step, roll, replace(roll, faces=faces), "its key gives")
            self.verified_dice_count += len(faces)


def _match_rolls_in_order(
    roll_ids: Iterable[RollId], original_rolls: Iterable[DiceRolled]
) -> dict[RollId, DiceRolled]:
    """Pair each id with the first unused roll of its kind, whichever attack that belongs to."""
    queues: defaultdict[tuple[object, ...], deque[DiceRolled]] = defaultdict(deque)
    for roll in original_rolls:
        queues[roll.purpose, roll.actor, roll.target, roll.sides, len(roll.faces)].append(roll)
    return {
        roll_id: queue.popleft()
        for roll_id in roll_ids
        if (queue := queues[*roll_id[:3], roll_id.sides, roll_id.die_count])
    }


def _get_published_secrets(entry: journal.JournalEntry) -> tuple[str, ...]:
    if isinstance(entry, journal.KeyRevealed):
        return (entry.secret,)
    return entry.secrets if isinstance(entry, journal.Recovered) else ()


def _build_roll_definition(roll: DiceRolled) -> SumRoll:
    return SumRoll(roll.purpose, len(roll.faces), roll.sides)


def _require_expected_roll(
    step: StepRecord, roll: DiceRolled, expected_roll: DiceRolled, source_description: str
) -> None:
    if roll != expected_roll:
        raise create_corrupt_export_error(
            step, describe_event_mismatch(roll, expected_roll, source_description)
        )
