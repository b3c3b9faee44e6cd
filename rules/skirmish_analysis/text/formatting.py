"""Formatting of modifier labels, lists and roll calculations."""

from collections.abc import Sequence

from skirmish_rules.terms import Terms, sum_terms

TERM_LABELS = {
    "armour": "Armour",
    "between": "in the way",
    "bonus": "winner's bonus",
    "cap": "over the cap",
    "defence": "loser's bonus",
    "called": "called shot",
    "dice": "between the dice",
    "die": "on the dice",
    "area": "for the area",
    "ruling": "by the GM's ruling",
    "fight": "Fight",
    "floor": "to the minimum",
    "jam": "shooter cleared a jam",
    "kit": "medic kit",
    "large": "large target",
    "loot": "carrying loot",
    "moved": "shooter moved",
    "or_equal": "as equal succeeds",
    "other": "named modifier",
    "power": "from the power",
    "powers": "from powers",
    "seen": "point in sight",
    "shoot": "Shoot",
    "tool": "right tool",
    "will": "Will",
    "wounds": "light wounds",
}
"""Labels by term code. Any other code is displayed with its underscores replaced by spaces."""


def get_term_label(code: str) -> str:
    return TERM_LABELS.get(code) or split_identifier(code)


def split_identifier(identifier: str) -> str:
    return identifier.replace("_", " ")


def end_sentence(text: str) -> str:
    """Return `text` with final punctuation, so that another sentence can follow it."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def join_words(words: Sequence[str]) -> str:
    """Join `words` as in "A, B and C"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def format_calculation(terms: Terms, die_face: int | None = None) -> str:
    """Format `die_face` and `terms` as a sum, such as "rolled 19 + 3 Shoot - 2 wounded = 20"."""
    parts = [
        f"{'-' if value < 0 else '+'} {abs(value)} {get_term_label(code)}" for code, value in terms
    ]
    if die_face is not None:
        parts.insert(0, f"rolled {die_face}")
        if not terms:
            return parts[0]
    return f"{' '.join(parts).removeprefix('+ ') or 0} = {sum_terms(terms) + (die_face or 0)}"
