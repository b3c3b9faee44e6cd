"""Commentary for a re-resolved step: how its modifiers and outcomes changed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from skirmish_analysis.attack_events import AttackKey, index_attacks
from skirmish_analysis.text.events import get_display_name
from skirmish_analysis.text.formatting import end_sentence, get_term_label, join_words
from skirmish_analysis.text.outcomes import describe_attack_outcome
from skirmish_rules.events import DiceRolled, Event, RollJudged, Ruled
from skirmish_rules.state import State
from skirmish_rules.terms import Terms


class _Resolution(NamedTuple):
    """One attack or grenade throw in one version of a step."""

    subject: str
    terms_by_roll_name: dict[str, Terms]
    outcome: str


def describe_correction(
    ruling: Ruled, replaced_events: Sequence[Event], events: Sequence[Event], state: State
) -> str:
    """Return the GM's reason, then a sentence for each attack or throw that changed.

    If `replaced_events` is empty, the changes are unknown and are omitted.
    """
    sentences = [f"The GM re-resolves {ruling.seat}'s attack: {end_sentence(ruling.reason)}"]
    if replaced_events:
        sentences += list(_iter_changes(replaced_events, events, state)) or ["Nothing changes."]
    return " ".join(sentences)


def _iter_changes(
    replaced_events: Sequence[Event], events: Sequence[Event], state: State
) -> Iterator[str]:
    old_resolutions = dict(_iter_resolutions(replaced_events, state))
    new_resolutions = dict(_iter_resolutions(events, state))
    for key, resolution in (old_resolutions | new_resolutions).items():
        old, new = old_resolutions.get(key), new_resolutions.get(key)
        if old != new:
            clauses = [
                *(_iter_modifier_changes(old, new) if old and new else ()),
                _describe_outcome_change(old, new),
            ]
            yield f"{resolution.subject}: {'; '.join(clauses)}."


def _iter_resolutions(
    events: Sequence[Event], state: State
) -> Iterator[tuple[AttackKey | None, _Resolution]]:
    for event_pair in pairwise(events):
        match event_pair:
            case DiceRolled("throw", thrower_id), RollJudged(terms, passed=is_on_target):
                subject = f"The grenade of {get_display_name(state, thrower_id)}"
                outcome = "on the mark" if is_on_target else "wide"
                yield None, _Resolution(subject, {"throw": terms}, outcome)
    for key, (declaration, subsequent_events) in index_attacks(events).items():
        subject = (
            f"{get_display_name(state, key.attacker_id)} against "
            f"{get_display_name(state, key.target_id)}{', again' * bool(key.occurrence)}"
        )
        terms_by_roll_name = {"attack": declaration.attack, "defence": declaration.defence}
        outcome = describe_attack_outcome(state, declaration, subsequent_events)
        yield key, _Resolution(subject, terms_by_roll_name, outcome)


def _iter_modifier_changes(old: _Resolution, new: _Resolution) -> Iterator[str]:
    for roll_name, new_terms in new.terms_by_roll_name.items():
        old_terms = old.terms_by_roll_name[roll_name]
        added_text = _format_terms_difference(new_terms, old_terms)
        removed_text = _format_terms_difference(old_terms, new_terms)
        if added_text and removed_text:
            yield f"the {roll_name} now has {added_text} instead of {removed_text}"
        elif added_text:
            yield f"the {roll_name} now has {added_text}"
        elif removed_text:
            yield f"the {roll_name} no longer has {removed_text}"


def _format_terms_difference(terms: Terms, excluded_terms: Terms) -> str:
    return join_words(
        [
            f"{value:+} {get_term_label(code)}"
            for code, value in terms
            if (code, value) not in excluded_terms
        ]
    )


def _describe_outcome_change(old: _Resolution | None, new: _Resolution | None) -> str:
    old_outcome, new_outcome = (
        resolution.outcome if resolution else "no attack" for resolution in (old, new)
    )
    if old_outcome == new_outcome:
        return f"the result is still “{new_outcome}”"
    return f"the result was “{old_outcome}” and is now “{new_outcome}”"
