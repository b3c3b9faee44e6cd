"""Replay of all of a match's records into its live log, its branches and each step's state."""

from collections.abc import Iterable
from typing import Self

from skirmish_protocol.event_log.export import CorruptExportError, iter_chained_records
from skirmish_protocol.event_log.journal import Cut, Recovered, Restored, Rewound
from skirmish_protocol.event_log.records import JournalRecord, Record, StepRecord
from skirmish_protocol.event_log.room import Room, apply_journal_entry
from skirmish_rules.evolve import replay_events
from skirmish_rules.quoting import quote_value
from skirmish_rules.state import State


class Timeline:
    """Validates that each record follows from the previous ones. `verify` checks the rules."""

    def __init__(self) -> None:
        self.live_steps: list[StepRecord] = []
        self.steps_by_rev: dict[int, StepRecord] = {}
        self.states_by_rev: dict[int, State] = {}
        self.branches_by_step_rev: dict[int, int] = {}
        """Maps the rev of each rewound step to the rev of the entry that last archived it."""
        self.room = Room()
        self.epoch = 0
        self._cuts_by_branch: dict[int, Cut] = {}

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> Self:
        timeline = cls()
        for record in records:
            timeline.apply_record(record)
        if not timeline.live_steps:
            raise CorruptExportError("The record holds no steps.")
        return timeline

    @classmethod
    def from_export(cls, data: bytes) -> Self:
        return cls.from_records(
            chained_record.record for chained_record in iter_chained_records(data)
        )

    @property
    def state(self) -> State:
        return self.states_by_rev[self.live_steps[-1].rev]

    def is_replacement(self, step: StepRecord, original_rev: int) -> bool:
        """Return True if the latest cut removed `original_rev`, and `step` has the same parent."""
        return (
            original_rev in self.branches_by_step_rev
            and self.branches_by_step_rev[original_rev] == next(reversed(self._cuts_by_branch))
            and self.steps_by_rev[original_rev].parent == step.parent
        )

    def apply_record(self, record: Record) -> None:
        """Append `record`. Raise `CorruptExportError` if it does not follow the last record."""
        if isinstance(record, StepRecord):
            self._apply_step(record)
        else:
            require_record_condition(self.live_steps, record, "comes before the match has opened")
            self._apply_journal_record(record)
        expected_position = self.epoch, self.live_steps[-1].seq
        require_record_condition(
            (record.epoch, record.seq) == expected_position,
            record,
            f"should be at {expected_position}",
        )

    def _apply_step(self, step: StepRecord) -> None:
        tip_step = self.live_steps[-1] if self.live_steps else None
        expected_parent = (tip_step.rev, tip_step.seq, tip_step.rolls) if tip_step else (0, 0, 0)
        recorded_parent = step.parent, step.previous_seq, step.rolls - step.rolled
        require_record_condition(
            step.events and recorded_parent == expected_parent,
            step,
            "does not follow the step before it",
        )
        require_record_condition(
            (step.command is None) == (tip_step is None), step, "has the wrong kind of command"
        )
        try:
            self.states_by_rev[step.rev] = replay_events(
                step.events, self.states_by_rev.get(step.parent)
            )
        except (ValueError, LookupError) as error:
            # The text of a `KeyError` is the repr of its key.
            cause = (
                f"there is no {quote_value(error.args[0])}"
                if isinstance(error, KeyError)
                else error
            )
            raise create_corrupt_export_error(
                step, f"has an event that cannot apply ({cause})"
            ) from None
        self.steps_by_rev[step.rev] = step
        self.live_steps.append(step)

    def _apply_journal_record(self, journal_record: JournalRecord) -> None:
        entry, restored_steps = journal_record.entry, list[StepRecord]()
        self.room = apply_journal_entry(self.room, journal_record.rev, entry)
        if isinstance(entry, Recovered):
            require_record_condition(
                entry.epoch > self.epoch, journal_record, "goes back to an earlier epoch"
            )
            self.epoch = entry.epoch
        if not isinstance(entry, Rewound | Restored):
            return
        if isinstance(entry, Restored):
            require_record_condition(
                entry.branch in self._cuts_by_branch,
                journal_record,
                "restores a branch that was never cut",
            )
            rev = self._cuts_by_branch[entry.branch].tip
            require_record_condition(
                entry.tip in (0, rev), journal_record, "misstates the branch's last step"
            )
            while self.branches_by_step_rev.pop(rev, None):
                restored_steps.append(self.steps_by_rev[rev])
                rev = restored_steps[-1].parent
        if entry.cut is not None:
            self._apply_cut(journal_record, entry.cut)
        is_contiguous = not restored_steps or restored_steps[-1].parent == self.live_steps[-1].rev
        require_record_condition(
            is_contiguous, journal_record, "restores a branch to the wrong place"
        )
        self.live_steps += reversed(restored_steps)
        self.epoch += 1

    def _apply_cut(self, journal_record: JournalRecord, cut: Cut) -> None:
        tip_step = self.live_steps[-1]
        require_record_condition(
            (cut.tip, cut.until) == (tip_step.rev, tip_step.seq),
            journal_record,
            "cuts steps that are not live",
        )
        while len(self.live_steps) > 1 and self.live_steps[-1].seq > cut.after:
            self.branches_by_step_rev[self.live_steps.pop().rev] = journal_record.rev
        require_record_condition(
            self.live_steps[-1].seq == cut.after, journal_record, "cuts in the middle of a step"
        )
        self._cuts_by_branch[journal_record.rev] = cut


def require_record_condition(condition: object, record: Record, problem: str) -> None:
    """Raise `CorruptExportError` for `record`, with the text `problem`, if `condition` is false."""
    if not condition:
        raise create_corrupt_export_error(record, problem)


def create_corrupt_export_error(record: Record, problem: str) -> CorruptExportError:
    record_kind = "step" if isinstance(record, StepRecord) else "journal entry"
    return CorruptExportError(
        f"The {record_kind} at rev {record.rev} (event {record.seq}) {problem}.", record.rev
    )
