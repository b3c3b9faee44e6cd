"""The versions of a step (as played, and as each re-resolve left it) and the dice they share."""

from collections.abc import Iterable

from skirmish_analysis.review.step_history import list_rolls
from skirmish_protocol.event_log.records import StepRecord
from skirmish_rules.events import DiceRolled
from skirmish_rules.roll_ids import RollId, index_rolls


def list_step_versions(step: StepRecord, siblings: Iterable[StepRecord]) -> list[StepRecord]:
    """Return every version of `step`, oldest first. `siblings` are other steps with its parent.

    After a restore, the versions form a tree, and some are newer than `step`.
    """
    steps_by_rev = {sibling.rev: sibling for sibling in (*siblings, step)}
    original_revs: dict[int, int] = {}
    for rev, sibling in sorted(steps_by_rev.items()):
        original_revs[rev] = original_revs.get(sibling.dice_from, sibling.dice_from or rev)
    return [
        steps_by_rev[rev]
        for rev, original_rev in original_revs.items()
        if original_rev == original_revs[step.rev]
    ]


def collect_first_rolls(versions: Iterable[StepRecord]) -> dict[RollId, DiceRolled]:
    """Return each roll of `versions` as it was first made, in the order in which it was made."""
    rolls_by_id: dict[RollId, DiceRolled] = {}
    for version in versions:
        for roll_id, roll in index_rolls(list_rolls(version)).items():
            rolls_by_id.setdefault(roll_id, roll)
    return rolls_by_id


def collect_reusable_rolls(
    step: StepRecord, versions: Iterable[StepRecord]
) -> dict[RollId, DiceRolled]:
    """Return the rolls that a re-resolve of `step` must reuse.

    Versions from before rules version 4 can disagree about a roll. `step` then takes priority.
    """
    return collect_first_rolls((step, *versions))
