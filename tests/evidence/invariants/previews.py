"""Statement 3: a cut does what its preview said. `DiceModel` checks the dice that follow."""

import re

from skirmish_protocol.event_log.journal import Rewound

CLAIMS_BY_PHRASE = {
    "roll the same dice": "same",
    "nobody has seen": "fresh",
    "rolled anew": "new",
    "are typed, so": "typed",
    "bot's rolls may repeat": "partly_typed",
    "No roll is taken back": "unrolled",
    "may not repeat": "mixed",
}


def check_preview(preview, entry, previous_view, view):
    """Check `preview` against the cut `entry`, which changed `previous_view` to `view`."""
    cut_steps = previous_view.list_cut_steps(view)
    assert preview.step_count == len(cut_steps)
    assert [(step.rev, step.seq, step.ruling) for step in preview.steps] == [
        (step.rev, step.seq, step.by == "gm") for step in cut_steps
    ]
    assert preview.needs_gm == previous_view.has_cut_ruling(view)
    assert _list_dispute_numbers(preview.rulings) == sorted(
        ruling.dispute_number or 0 for ruling in previous_view.list_overturned_rulings(view)
    )
    changed_numbers = previous_view.open_disputes.keys() ^ view.open_disputes.keys()
    changed_numbers |= {
        ruling.dispute_number
        for ruling in view.rulings
        if ruling.dispute_number and ruling not in previous_view.rulings
    }
    # A dispute that is open on two versions of a step moves from one to the other.
    moved_numbers = {
        number
        for number, step in view.open_disputes.items()
        if previous_view.open_disputes.get(number, step) != step
    }
    assert _list_dispute_numbers(preview.disputes) == sorted(changed_numbers | moved_numbers)
    claims = [claim for phrase, claim in CLAIMS_BY_PHRASE.items() if phrase in preview.dice]
    if not isinstance(entry, Rewound):
        assert not preview.dice
    elif claims or entry.kind != "re-resolve":
        assert claims == [entry.dice]


def _list_dispute_numbers(sentences):
    """Return the number of the dispute that each of `sentences` names, or 0, in ascending order."""
    matches = (re.search(r"[Dd]ispute (\d+)", sentence) for sentence in sentences)
    return sorted(int(match[1]) if match else 0 for match in matches)
