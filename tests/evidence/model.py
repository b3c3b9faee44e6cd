"""A model of one match: a tree of steps, each with its own disputes and dice.

It shares only the record types and `replay_events` with the product, and uses no seq arithmetic.
"""

from collections import defaultdict
from typing import NamedTuple

from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.records import StepRecord
from skirmish_rules.evolve import replay_events
from tests.evidence.dice_model import DiceModel


class Ruling(NamedTuple):
    step_rev: int
    outcome: str
    dispute_number: int | None


class LiveView(NamedTuple):
    """Everything that a cut can change."""

    steps: list[StepRecord]
    open_disputes: dict[int, StepRecord]
    rulings: list[Ruling]

    def list_cut_steps(self, later_view):
        later_revs = {step.rev for step in later_view.steps}
        return [step for step in self.steps if step.rev not in later_revs]

    def list_overturned_rulings(self, later_view):
        return [ruling for ruling in self.rulings if ruling not in later_view.rulings]

    def has_cut_ruling(self, later_view):
        return bool(self.list_overturned_rulings(later_view)) or any(
            step.by == "gm" for step in self.list_cut_steps(later_view)
        )


class MatchModel:
    def __init__(self):
        self.records, self.hashes = [], []
        self.steps_by_rev, self.states_by_rev, self.tips_by_branch = {}, {}, {}
        self.tip_rev = 0
        self.dice = DiceModel()
        self._outcomes_by_step = defaultdict(dict)
        """For each step's rev, the outcome of each dispute by number, or None while it is open."""
        self._re_resolved_numbers = []
        self._restore_rulings = []
        self._takeback, self._consenting_roles = None, set()

    @property
    def state(self):
        return self.states_by_rev[self.tip_rev]

    @property
    def live_steps(self):
        return self.list_ancestors(self.tip_rev)

    def list_ancestors(self, rev):
        """Return the steps from the opening step to the step `rev`."""
        steps = []
        while rev:
            steps.append(self.steps_by_rev[rev])
            rev = steps[-1].parent
        return steps[::-1]

    def build_live_view(self):
        view = LiveView(self.live_steps, {}, list(self._restore_rulings))
        for step in view.steps:
            for number, outcome in self._outcomes_by_step[step.rev].items():
                if outcome is None:
                    view.open_disputes[number] = step
                else:
                    view.rulings.append(Ruling(step.rev, outcome, number))
        return view

    def apply_record(self, record, record_hash):
        self.records.append(record)
        self.hashes.append(record_hash)
        if isinstance(record, StepRecord):
            self._apply_step(record)
        else:
            self._apply_entry(record)
            self.dice.apply_key_entry(record.entry)

    def _apply_step(self, step):
        assert step.parent == self.tip_rev
        self.steps_by_rev[step.rev], self.tip_rev = step, step.rev
        self.states_by_rev[step.rev] = replay_events(
            step.events, self.states_by_rev.get(step.parent)
        )
        self._outcomes_by_step[step.rev] = dict.fromkeys(self._re_resolved_numbers, "re-resolved")
        self._re_resolved_numbers = []
        self.dice.apply_step(step)

    def _apply_entry(self, record):
        match record.entry:
            case journal.Disputed(step=step_rev):
                self._outcomes_by_step[step_rev][record.rev] = None
            case journal.Settled(number, "re-resolved"):
                self._re_resolved_numbers.append(number)
            case journal.Settled(number, "upheld"):
                self._get_dispute_outcomes(number)[number] = "upheld"
            case journal.Settled(number, "withdrawn"):
                del self._get_dispute_outcomes(number)[number]
            case journal.TakebackAsked(takeback):
                self._takeback, self._consenting_roles = takeback, set()
            case journal.TakebackAgreed():
                self._consenting_roles.add(record.by)
            case journal.Rewound():
                self._apply_rewind(record.rev, record.entry)
            case journal.Restored(branch):
                self._move_tip(record.rev, self.tips_by_branch[branch], record.entry.cut)
                self._restore_rulings.append(Ruling(self.tip_rev, "restored", None))
                self.dice.clear_claim()

    def _get_dispute_outcomes(self, number):
        return self._outcomes_by_step[self.build_live_view().open_disputes[number].rev]

    def _apply_rewind(self, rev, entry):
        previous_view = self.build_live_view()
        [target_step] = (step for step in previous_view.steps if step.seq == entry.cut.after)
        self._move_tip(rev, target_step.rev, entry.cut)
        view = self.build_live_view()
        if entry.kind == "takeback":
            assert (entry.cut.tip, entry.dice) == (self._takeback.tip, self._takeback.dice)
        if entry.kind in ("undo", "takeback") and previous_view.has_cut_ruling(view):
            assert (entry.kind, "gm" in self._consenting_roles) == ("takeback", True)
        self.dice.apply_rewind(entry, previous_view.list_cut_steps(view))

    def _move_tip(self, entry_rev, tip_rev, cut):
        if cut is not None:
            self.tips_by_branch[entry_rev] = self.tip_rev
        self.tip_rev = tip_rev
        live_revs = {step.rev for step in self.live_steps}
        self._restore_rulings = [
            ruling for ruling in self._restore_rulings if ruling.step_rev in live_revs
        ]
