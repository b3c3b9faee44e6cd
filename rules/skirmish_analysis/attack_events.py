"""Groups a step's events by attack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skirmish_rules.events import AttackDeclared, Event


class AttackKey(NamedTuple):
    """Identifies an attack in any version of its step."""

    attacker_id: str
    target_id: str
    occurrence: int
    """The number of earlier attacks in the step by the same attacker on the same target."""


def iter_attacks(events: Sequence[Event]) -> Iterator[tuple[AttackDeclared, Sequence[Event]]]:
    """Yield each `AttackDeclared` with the events that follow it, up to the next one."""
    indexed_declarations = [
        (index, event) for index, event in enumerate(events) if isinstance(event, AttackDeclared)
    ]
    end_indices = [index for index, _ in indexed_declarations[1:]] + [len(events)]
    for (start_index, declaration), end_index in zip(
        indexed_declarations, end_indices, strict=False
    ):
        yield declaration, events[start_index + 1 : end_index]


def index_attacks(
    events: Sequence[Event],
) -> dict[AttackKey, tuple[AttackDeclared, Sequence[Event]]]:
    """Return each attack in one step's `events`, with the events that follow its declaration."""
    attacks_by_key, occurrence_counts = {}, Counter[tuple[str, str]]()
    for declaration, subsequent_events in iter_attacks(events):
        figure_ids = declaration.attacker, declaration.target
        key = AttackKey(*figure_ids, occurrence_counts[figure_ids])
        attacks_by_key[key] = declaration, subsequent_events
        occurrence_counts[figure_ids] += 1
    return attacks_by_key
