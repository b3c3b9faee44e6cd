"""Parsing of a phrase that names a role, such as `2 robot Troopers` or `Veteran Captain Okoro`."""

import re

from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.name_lookup import NameKind, find_canonical_name
from skirmish_importers.crews.posts.markup import unwrap_quotes
from skirmish_importers.crews.posts.wording import MAX_NAME_WORDS, is_name
from skirmish_importers.crews.quantities import MULTIPLIER_PATTERN, split_role_quantity
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.crews.validation import LEADER_ROLES

MAX_CATALOGUE_NAME_WORDS = 2

_VERB_PATTERN = re.compile(
    r"(?:is|are|was|were|has|have|seems?|looks?|feels?|can|[cw]ould|should)\b"
)
_POSSESSIVE_PATTERN = re.compile(r"['\N{RIGHT SINGLE QUOTATION MARK}]s\b", re.IGNORECASE)


def parse_role_phrase(phrase: str, is_line_lowercase: bool) -> FigureFields | None:
    """Return the fields that `phrase` states, or None if it is not a figure of a catalogue role.

    Besides a figure's fields, `is_plural` marks `Runners`, `number` is the 2 in `Runner 2`, and
    `comment` is the rest of `2x Runner for the loot`.
    """
    label, quantity = split_role_quantity(phrase)
    words = label.split()
    if len(words) > 2 * MAX_NAME_WORDS or (role_span := _find_role_span(words)) is None:
        return None
    prefix, role_words, suffix = words[: role_span.start], words[role_span], words[role_span.stop :]
    role = str(find_canonical_name("role", " ".join(role_words)))
    is_plural = role_words[-1].lower().endswith("s")
    fields: FigureFields = {"role": role, "is_plural": is_plural}
    if label != phrase:
        # `20 Hacker` starts with the role's cost.
        is_cost = phrase == f"{quantity} {label}" and 0 < quantity == load_roles()[role].credits
        fields["total_cost" if is_cost and not is_plural else "count"] = quantity
    prefix, suffix = _extract_qualifiers(prefix, fields), _extract_qualifiers(suffix, fields)
    if len(suffix) == 1 and re.fullmatch(r"#?\d{1,4}", suffix[0]):
        number = suffix.pop()
        fields |= {"name": f"{role} {number[1:]}"} if "#" in number else {"number": int(number)}
    has_article = bool(prefix) and prefix[-1].lower() == "the"
    if has_article:
        prefix.pop()
    # `Dust Runners` is a crew's name, and `Shock Trooper` is a role from another book.
    is_named_figure = not (suffix or is_plural or prefix[-1:] == ["of"])
    if prefix and not (is_named_figure and (has_article or _is_name_prefix(role, prefix))):
        return None
    if (has_article and is_plural) or _POSSESSIVE_PATTERN.search(label):
        return None
    name = unwrap_quotes(" ".join(prefix or suffix).removesuffix(" the"))
    if is_name(name, is_line_lowercase):
        fields["name"] = name
    elif prefix or _VERB_PATTERN.match(name):
        return None
    elif name:
        fields["comment"] = name
    return fields


def _find_role_span(words: list[str]) -> slice | None:
    """Return the span of the first role in `words`, preferring Medic in `Dog the Medic`."""
    spans = [
        slice(start, start + length)
        for start in range(len(words))
        for length in range(min(MAX_CATALOGUE_NAME_WORDS, len(words) - start), 0, -1)
        if find_canonical_name("role", " ".join(words[start : start + length]))
    ]
    spans.sort(key=lambda span: not (span.start and words[span.start - 1] == "the"))
    return spans[0] if spans else None


def _is_name_prefix(role: str, prefix: list[str]) -> bool:
    text = " ".join(prefix)
    return role in LEADER_ROLES or unwrap_quotes(text) != text


def _extract_qualifiers(words: list[str], fields: FigureFields) -> list[str]:
    """Move any background, gear, count and "robot" from `words` to `fields`. Return the rest."""
    kinds: tuple[NameKind, ...] = ("background", "gear")
    other_words, index = [], 0
    while index < len(words):
        for length in range(MAX_CATALOGUE_NAME_WORDS, 0, -1):
            text = " ".join(words[index : index + length])
            background, gear = (find_canonical_name(kind, text) for kind in kinds)
            if background and fields["role"] in LEADER_ROLES and "background" not in fields:
                fields["background"] = background
            # A short abbreviation, such as `La`, is more likely part of a name.
            elif gear and len(text) > len("carb"):
                fields["gear"] = [*fields.get("gear", []), text]
            elif "count" not in fields and (count_match := MULTIPLIER_PATTERN.fullmatch(text)):
                fields["count"] = int(count_match[1] or count_match[2])
            elif re.fullmatch(r"robot(ic|s)?", text, re.IGNORECASE):
                fields["robot"] = True
            else:
                continue
            index += length
            break
        else:
            other_words.append(words[index])
            index += 1
    return other_words
