"""Verification of a match export: its hash chain, each step by the rules, each die by its key."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby, takewhile, zip_longest
from typing import Literal

from msgspec import Struct

from skirmish_analysis.review.step_history import list_rolls
from skirmish_analysis.text.events import describe_events
from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.chat import is_omitted_chat
from skirmish_protocol.event_log.dice_verification import DiceVerifier, UncheckedDiceReason
from skirmish_protocol.event_log.event_mismatch import describe_event_mismatch
from skirmish_protocol.event_log.export import (
    ChainedRecord,
    CorruptExportError,
    create_newer_record_error,
    iter_chained_records,
)
from skirmish_protocol.event_log.records import JournalRecord, Record, StepRecord
from skirmish_protocol.event_log.timeline import (
    Timeline,
    create_corrupt_export_error,
    require_record_condition,
)
from skirmish_protocol.links import HOST
from skirmish_rules import RULES_VERSION
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import DiceNeededError, RecordedDice, TypedDice
from skirmish_rules.plurals import format_count
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import GM, State

MIN_HEAD_DIGITS = 12

_HEAD_PATTERN = re.compile(f"[0-9a-f]{{{MIN_HEAD_DIGITS},64}}")
_UNCHECKED_DICE_DESCRIPTIONS: dict[UncheckedDiceReason, str] = {
    "typed": "rolled typed dice, which no key can check",
    "secret": "rolled from a key whose secret is not in the record, because the match was still "
    "in play, or left the key behind in an import or a backup",
}
_OLDER_RULES_DESCRIPTION = (
    f"used an older version of the rules, and would differ under this one ({RULES_VERSION})"
)


class Verdict(Struct, frozen=True):
    """The result of `verify`."""

    status: Literal["verified", "incomplete", "failed"]
    steps: int
    """The number of steps that the rules reproduced, including rewound steps."""
    dice: int
    """The number of dice recomputed from a dice key."""
    head: str
    unchecked: list[str]
    """For each reason that steps could not be checked, a sentence that names them."""
    problem: str | None = None
    rev: int | None = None
    """The rev of the first invalid record, if `problem` concerns one record."""
    unchecked_revs: list[int] = []
    """The rev of every record that `unchecked` names, in ascending order."""
    warnings: list[str] = []
    """A sentence for each seat that had no share in a dice key that rolled."""


def verify(data: bytes, head: str | None = None) -> Verdict:
    """Verify the hash chain, steps and dice of the match export `data`.

    `head` is a chain hash that a client received during the match, or at least its first 12
    digits. If it is given, verification fails unless a record has that hash. Raise `RefusalError`
    if `head` is malformed, or `data` is not an export or is newer than this program.
    """
    head_prefix = "" if head is None else _parse_head(head)
    chained_records: list[ChainedRecord] = []
    first_error = None
    try:
        chained_records.extend(iter_chained_records(data))
    except CorruptExportError as error:
        first_error = error
    verifier = _RecordVerifier([chained_record.record for chained_record in chained_records])
    try:
        # An error in the readable records precedes any chain error, so it takes priority.
        verifier.verify_records()
    except CorruptExportError as error:
        first_error = error
    if first_error is None and not chained_records:
        first_error = CorruptExportError("The record holds no steps.")
    if first_error is None and not any(
        chained_record.hash.startswith(head_prefix) for chained_record in chained_records
    ):
        first_error = CorruptExportError(
            f"No record has the hash {head_prefix}. This is not the match that you saw."
        )
    # A failure takes priority, so that a forged version number cannot conceal an altered die.
    if first_error is None and verifier.rules_version > RULES_VERSION:
        raise create_newer_record_error("rules version", verifier.rules_version, RULES_VERSION)
    return verifier.build_verdict(chained_records[-1].hash if chained_records else "", first_error)


def _parse_head(head: str) -> str:
    head_prefix = head.strip().lower()
    if not _HEAD_PATTERN.fullmatch(head_prefix):
        raise RefusalError(
            "bad_head",
            f"The head is {head!r}. Give at least the first {MIN_HEAD_DIGITS} of the hash's 64 "
            "digits (0-9 and a-f): a forged record could match a shorter one.",
        )
    return head_prefix


def _describe_unchecked_steps(
    description: str, steps: Iterable[StepRecord], unchecked_revs: Collection[int]
) -> str:
    step_count_text = format_count(len(unchecked_revs), "step")
    return f"{step_count_text} {description}: {_format_rev_ranges(steps, unchecked_revs)}."


def _format_rev_ranges(records: Iterable[Record], revs: Collection[int]) -> str:
    """Format `revs` as ranges that are consecutive in `records`."""
    range_descriptions = []
    for is_included, group in groupby(records, lambda record: record.rev in revs):
        if is_included:
            first_record, *later_records = group
            range_descriptions.append(
                " to ".join(
                    f"rev {record.rev} (event {record.seq})"
                    for record in (first_record, *later_records[-1:])
                )
            )
    return ", ".join(range_descriptions)


def _describe_omitted_chat(records: list[Record]) -> tuple[list[str], range]:
    """Return the sentences about omitted chat in `records`, and the revs that it leaves unchecked.

    An omitted line's hash is taken on trust. The line could therefore stand for a record of any
    kind, and no later hash depends on the records before it.
    """
    omitted_revs = {record.rev for record in records if is_omitted_chat(record)}
    if not omitted_revs:
        return [], range(0)
    unchained_revs = range(1, max(omitted_revs) + 1)
    sentence = (
        f"{format_count(len(omitted_revs), 'line')} left out as chat from an older Skirmish: "
        f"{_format_rev_ranges(records, omitted_revs)}. Nothing proves what such a line held, so "
        f"the head does not vouch for {_format_rev_ranges(records, unchained_revs)}. "
        "An export with chat from the original match can be checked whole."
    )
    return [sentence], unchained_revs


def _describe_missing_share(seat: str, key_numbers: Collection[int]) -> str:
    noun = "key" if len(key_numbers) == 1 else "keys"
    return (
        f"{seat.capitalize()} had no share in dice {noun} "
        f"{', '.join(map(str, sorted(key_numbers)))}, "
        "and so relies on the server or another seat for the fairness of those rolls."
    )


def _find_rules_violation(parent_state: State, step: StepRecord) -> str | None:
    """Describe how `step` differs from what the current rules make of its command and dice."""
    assert step.command is not None
    dice = RecordedDice(list_rolls(step), TypedDice(()))
    try:
        expected_events = decide_command(parent_state, step.by, step.command, dice).events
    except DiceNeededError as refusal:
        return f"lacks the {refusal.purpose} roll that the rules require"
    except RefusalError as refusal:
        return f"breaks the rules: {refusal.message.rstrip('.')}"
    for expected_event, recorded_event in zip_longest(expected_events, step.events):
        if expected_event != recorded_event:
            return describe_event_mismatch(recorded_event, expected_event)
    return None


class _RecordVerifier:
    """Replays records, and raises `CorruptExportError` at the first invalid record."""

    def __init__(self, records: list[Record]) -> None:
        self.rules_version = 1
        """The rules version of the latest step."""
        self._records = records
        self._timeline = Timeline()
        self._dice_verifier = DiceVerifier(self._timeline, records)
        self._verified_step_count = 0
        self._differing_revs: set[int] = set()

    def verify_records(self) -> None:
        for record in self._records:
            if isinstance(record, JournalRecord):
                self._verify_journal_record(record)
            self._timeline.apply_record(record)
            if isinstance(record, StepRecord):
                self._verify_step(record)

    def build_verdict(self, head_hash: str, error: CorruptExportError | None) -> Verdict:
        dice_verifier, steps = self._dice_verifier, self._timeline.steps_by_rev.values()
        rolled_steps = [step for step in steps if step.rolled]
        unchecked_messages = [
            _describe_unchecked_steps(_UNCHECKED_DICE_DESCRIPTIONS[reason], rolled_steps, revs)
            for reason, revs in dice_verifier.unchecked_revs.items()
        ]
        if self._differing_revs:
            unchecked_messages.append(
                _describe_unchecked_steps(_OLDER_RULES_DESCRIPTION, steps, self._differing_revs)
            )
        omitted_chat_messages, unchained_revs = _describe_omitted_chat(self._records)
        unchecked_messages += omitted_chat_messages
        return Verdict(
            "failed" if error else "incomplete" if unchecked_messages else "verified",
            self._verified_step_count,
            dice_verifier.verified_dice_count,
            head_hash,
            unchecked_messages,
            problem=error.message if error else None,
            rev=error.rev if error else None,
            unchecked_revs=sorted(
                self._differing_revs.union(unchained_revs, *dice_verifier.unchecked_revs.values())
            ),
            warnings=[
                _describe_missing_share(seat, key_numbers)
                for seat, key_numbers in dice_verifier.keys_without_share.items()
            ],
        )

    def _verify_step(self, step: StepRecord) -> None:
        self._dice_verifier.verify_rolls(step)
        require_record_condition(
            step.rules >= self.rules_version,
            step,
            f"goes back from version {self.rules_version} of the rules to version {step.rules}",
        )
        parent_step = self._timeline.steps_by_rev.get(step.parent, step)
        require_record_condition(
            not step.previous_rules or step.previous_rules == parent_step.rules != step.rules,
            step,
            "reports a change of rules version that did not happen",
        )
        self.rules_version = step.rules
        if step.command is not None and step.rules <= RULES_VERSION:
            self._verify_events(step)

    def _verify_events(self, step: StepRecord) -> None:
        violation = _find_rules_violation(self._timeline.states_by_rev[step.parent], step)
        if violation is None:
            self._verified_step_count += 1
            return
        require_record_condition(step.rules < RULES_VERSION, step, violation)
        try:
            describe_events(step.events, self._timeline.state)
        except LookupError, ValueError:
            raise create_corrupt_export_error(
                step, "has events that no rules could have made"
            ) from None
        self._differing_revs.add(step.rev)

    def _verify_journal_record(self, journal_record: JournalRecord) -> None:
        self._dice_verifier.verify_key_entry(journal_record)
        if self._timeline.live_steps:
            require_record_condition(
                self._is_authorized(journal_record), journal_record, "was made without permission"
            )
            self._dice_verifier.verify_rewind_entry(journal_record)

    def _is_authorized(self, journal_record: JournalRecord) -> bool:
        """Return False if the sender may not make this change to the live log or to future dice."""
        room, sender = self._timeline.room, journal_record.by
        match journal_record.entry:
            case journal.Rewound() as rewind_entry:
                return self._can_rewind(
                    sender, rewind_entry
                ) and self._has_expected_dice_generation(rewind_entry)
            case journal.Restored():
                return sender == GM
            case journal.TakebackAsked(takeback):
                required_approvers = room.get_required_approvers(self._timeline.state.crews, sender)
                return takeback.by == sender and takeback.waiting_for in (
                    required_approvers,
                    (*required_approvers, GM),
                )
            case journal.TakebackAgreed(seat):
                return seat == sender
            case journal.BotSeated(seat):
                return sender in (seat, GM) or (
                    sender == HOST and len(self._timeline.steps_by_rev) == 1
                )
        return True

    def _can_rewind(self, sender: str, rewind_entry: journal.Rewound) -> bool:
        timeline, target_seq = self._timeline, rewind_entry.cut.after
        if rewind_entry.kind == "undo":
            rewound_steps = takewhile(
                lambda step: step.seq > target_seq, reversed(timeline.live_steps)
            )
            return all(step.by == sender and step.is_undoable for step in rewound_steps)
        if rewind_entry.kind == "takeback":
            takeback = timeline.room.takeback
            return takeback is not None and takeback.to == target_seq and not takeback.waiting_for
        return sender == GM

    def _has_expected_dice_generation(self, rewind_entry: journal.Rewound) -> bool:
        """Return True if `rewound.fresh` is the value that the earlier records determine.

        A server that could choose the generation, or when one starts, could choose the rolls.
        """
        timeline, room = self._timeline, self._timeline.room
        is_fresh_dice_requested = (
            rewind_entry.kind == "takeback" and room.takeback and room.takeback.fresh_dice
        )
        if not (
            is_fresh_dice_requested
            or timeline.state.result
            or (rewind_entry.kind == "rewind" and rewind_entry.fresh)
        ):
            return rewind_entry.fresh is None
        retained_roll_counts = (
            step.rolls
            for step in reversed(timeline.live_steps)
            if step.seq <= rewind_entry.cut.after
        )
        return rewind_entry.fresh == journal.FreshDice(
            len(room.fresh) + 1, next(retained_roll_counts, 0)
        )
