"""Insertion of the separators that a typed line implies or writes without spaces."""

import re

from skirmish_importers.crews.name_lookup import NameKind, find_canonical_name
from skirmish_importers.crews.quantities import COST_PATTERN

_LEADING_COUNT_GAP_PATTERN = re.compile(r"(?<=[^\W\d]{3}) (?=\d{1,2} ?[x\xd7]? ((\w+)(?: \w+)?))")
_TRAILING_COUNT_GAP_PATTERN = re.compile(r"(?<=\w [x\xd7]\d) (?=((\w+)(?: \w+)?))")
_PROXY_PATTERN = re.compile(r"(?<!\w)(?:counts? )?as (?:an? )?(?=((\w+)(?: \w+)?))", re.IGNORECASE)
_HYPHEN_PATTERN = re.compile(r"\b(?P<left>\w++)-(?=(?P<right>(?P<word>\w+)(?: \w+)?))")


def insert_separators(text: str) -> str:
    """Separate the terms of `2x Trooper 1x Medic`, `Boba as Commando` and `Sniper-100cr`."""
    gap_pattern = _LEADING_COUNT_GAP_PATTERN if text[:1].isdigit() else _TRAILING_COUNT_GAP_PATTERN
    text = _replace_before_role(gap_pattern, ", ", text)
    return _HYPHEN_PATTERN.sub(_space_hyphen, _replace_before_role(_PROXY_PATTERN, " - ", text))


def _replace_before_role(pattern: re.Pattern[str], separator: str, text: str) -> str:
    """Replace with `separator` each match of `pattern` that has a role in one of its groups."""
    return pattern.sub(lambda gap: separator if _has_name("role", *gap.groups()) else gap[0], text)


def _space_hyphen(hyphen_match: re.Match[str]) -> str:
    """Add spaces to a hyphen between two terms, and not to one in a name such as `Las-pistol`."""
    left_word, right_words, right_word = hyphen_match.groups()
    starts_term = _has_name("background", right_words, right_word) or COST_PATTERN.match(
        right_words
    )
    follows_term = _has_name("role", left_word) or _has_name("background", left_word)
    is_detail = re.fullmatch(r"x?\d+x?", right_word) or _has_name("gear", right_words, right_word)
    return f"{left_word} - " if starts_term or (follows_term and is_detail) else hyphen_match[0]


def _has_name(kind: NameKind, *texts: str) -> bool:
    return any(find_canonical_name(kind, text) for text in texts)
