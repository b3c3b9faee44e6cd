"""Tokenization of a typed line into terms: roles, gear, powers, stats, counts and costs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple, cast

from skirmish_importers.crews.name_lookup import (
    find_approximate_name,
    find_canonical_name,
    find_field_name,
)
from skirmish_importers.crews.normalization import DATE_REGEX
from skirmish_importers.crews.posts.numeric_fields import extract_numeric_fields
from skirmish_importers.crews.posts.role_phrases import parse_role_phrase
from skirmish_importers.crews.posts.separators import insert_separators
from skirmish_importers.crews.quantities import (
    COUNT_REGEX,
    MULTIPLIER_PATTERN,
    convert_count,
    split_quantity,
)

type TermKind = Literal["role", "field", "label", "number", "subset", "annotation", "unknown"]
type Link = Literal["start", "list", "colon", "bracket", "with", "dash"]


_IGNORED_PATTERN = re.compile(
    r"\b\d{1,2}(?:/\d)? ?(?:gear )?slots?\b|\bM\W+F\W+S\W+A\W+W\W+H\b|\bstat(?:s| ?line):"
    r"|\bmove\W+fight\W+shoot\W+armou?r\W+will\W+health\b"
    r"|\((?:standard|specialist)(?:, [\w ]{1,20})?\)|(?<=powers) \(\d/\d\)"
    r"|(?<=grenade)s? \((?:frag|smoke|[ /&,]|and)+\)|\b(?:TN|activation):?(?= \d)"
    rf"|(?<![\w/+.]){DATE_REGEX}(?![\w/])",
    re.IGNORECASE,
)
"""Matches text that adds nothing to the terms: gear slots, stat headings, categories and dates."""
_SEPARATOR_PATTERN = re.compile(
    r"(?P<with>(?<!\w)(?:(?:armed |equipped )?with |w/ ?|carrying ))"
    r"|(?P<list>[,;•·&+/]|(?<!\w)(?:and|plus) |(?<=\w{5})\. )|(?P<colon>:)|(?P<bracket>[(\[{])"
    r"|(?P<dash>\.{2,}+|…|(?<!\S)-+>?|-(?!\S)|[\N{EN DASH}\N{EM DASH}=|\t)\]}]"
    r"|(?<!\w)(?:named|called|aka) )"
    r"|\0(?P<extracted>\d+)\0|(?P<end>\Z)",
    re.IGNORECASE,
)
_JOINED_NAME_PATTERN = re.compile(r"\b(bait) (?:and|&) (switch)\b", re.IGNORECASE)
_ROBOT_PATTERN = re.compile(
    rf"(?:({COUNT_REGEX})x? (?:of them )?)??(?:(?:is|are|as|all|both) )*(?:an? )?robot(?:ic|s)?",
    re.IGNORECASE,
)
_LABELS = {
    "name",
    "role",
    "background",
    "gear",
    "powers",
    "honed",
    "raised",
    "injuries",
    "cost",
    "count",
}
_HEADING_LABEL_PATTERN = re.compile(
    r"gear|equipment|weapons?|loadout|powers?|injuries|cost|price|qty", re.IGNORECASE
)
"""Matches the labels that need no colon. Others, such as Kit, may be a figure's name."""


class Term(NamedTuple):
    """One unit of meaning in a line.

    A `subset` is the "one" of `one with a shotgun`. An `annotation` is unknown text in brackets
    after an item.
    """

    kind: TermKind
    text: str
    value: Any = None
    """`FigureFields` for a role or a field, a field's name for a label, or else an integer."""
    link: Link = "start"
    """The separator between the previous term and this one."""

    @property
    def is_item(self) -> bool:
        """Whether it is a power or an item of gear in the catalogue."""
        return self.has_field("gear") or self.has_field("powers")

    def has_field(self, field: str) -> bool:
        return self.kind == "field" and field in self.value


def parse_terms(text: str) -> list[Term]:
    """Return the terms of the line `text`, in order."""
    is_lowercase = text.islower()
    text = _JOINED_NAME_PATTERN.sub(r"\1_and_\2", _IGNORED_PATTERN.sub("", text))
    text, extracted_fields = extract_numeric_fields(insert_separators(text))
    terms: list[Term] = []
    link: Link = "start"
    start_index, is_annotation = 0, False
    for separator in _SEPARATOR_PATTERN.finditer(text):
        segment = text[start_index : separator.start()].strip(" .*").replace("_and_", " and ")
        start_index = separator.end()
        if re.search(r"[^\W_]", segment):
            for term in _classify_segment(segment, separator.lastgroup, is_lowercase):
                kind = "annotation" if is_annotation and term.kind == "unknown" else term.kind
                terms.append(Term(kind, term.text, term.value, link))
            link = "dash"
        if separator["extracted"]:
            terms.append(Term("field", "", extracted_fields[int(separator["extracted"])], link))
            link = "dash"
        elif terms and link != "list" and separator.lastgroup != "end":
            link = cast(Link, separator.lastgroup)
        if separator["bracket"]:
            is_annotation = bool(terms) and terms[-1].is_item
        elif separator[0] in ")]}":
            is_annotation = False
    return _resolve_labels(terms)


def _resolve_labels(terms: list[Term]) -> list[Term]:
    """Return `terms`, reading `Role: Gunfighter` as a role and `Kit: Runner` as a name."""
    resolved_terms = list(terms)
    for index, (label, term) in enumerate(pairwise(terms)):
        if label.kind == "label" and label.value == "role" and term.kind == "unknown":
            resolved_terms[index + 1] = term._replace(kind="role", value={"role": term.text})
        elif label.kind == "label" and label.value == "gear" and term.kind == "role":
            resolved_terms[index] = label._replace(kind="unknown", value=None)
    return resolved_terms


def _classify_segment(segment: str, next_link: str | None, is_lowercase: bool) -> Iterator[Term]:
    """Yield the terms of `segment`, the text between two separators."""
    field = find_field_name(segment)
    if field in _LABELS and (next_link == "colon" or _HEADING_LABEL_PATTERN.fullmatch(segment)):
        yield Term("label", segment, field)
    elif robot_match := _ROBOT_PATTERN.fullmatch(segment):
        if robot_match[1]:
            yield Term("subset", segment, convert_count(robot_match[1]))
        yield Term("field", segment, {"robot": True})
    elif count_match := re.fullmatch(rf"({COUNT_REGEX})(?: of them)?", segment, re.IGNORECASE):
        kind: TermKind = "subset" if next_link == "with" else "number"
        yield Term(kind, segment, convert_count(count_match[1]))
    elif count_match := MULTIPLIER_PATTERN.fullmatch(segment):
        yield Term("field", segment, {"count": int(count_match[1] or count_match[2])})
    elif fields := _find_catalogue_fields(segment):
        yield Term("field", segment, fields)
    elif fields := parse_role_phrase(segment, is_lowercase):
        yield Term("role", segment, fields)
    else:
        yield Term("unknown", segment)


def _find_catalogue_fields(segment: str) -> dict[str, Any] | None:
    """Return the fields that `segment` sets, if it is a background, a power or an item of gear."""
    if segment.lower() == "free":
        return {"cost": 0}
    if background := find_canonical_name("background", re.sub(r"(?i)^(an?|the) ", "", segment)):
        return {"background": background}
    if find_canonical_name("power", re.sub(r" \d\d?$", "", segment)):
        return {"powers": [segment]}
    if find_approximate_name("gear", split_quantity(segment)[0]):
        return {"gear": [segment]}
    return None
