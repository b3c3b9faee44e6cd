"""Extraction of the stats, costs and levels in a typed line."""

import re
from typing import Any

from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.name_lookup import find_field_name
from skirmish_importers.crews.quantities import AMOUNT_REGEX, COST_PATTERN, convert_amount
from skirmish_rules.catalogue.definitions import STATS

MIN_ABBREVIATED_STATS = 3
"""With fewer on a line, `A1` or `H4` is part of a name."""

_STAT_VALUE_REGEX = r"([-+\N{MINUS SIGN}]?\d{1,2})(?!\w)(?:[\"”″]|'')?"
_STAT_LINE_PATTERN = re.compile(
    r"(?<![\w+-])" + r"(?: ?[/,;|\t] ?| )".join([_STAT_VALUE_REGEX] * len(STATS))
)
_STAT_PATTERN = re.compile(
    r"(?<!\w)\+1 (?:to )?(?P<raised>move|fight|shoot|will|health)\b"
    r"|\b(?P<label>move|fight|shoot|armou?r|will|health|mv|hp|[mfsawh])[ \t]?[:=]?[ \t]?"
    + _STAT_VALUE_REGEX,
    re.IGNORECASE,
)
"""Matches `+1 Shoot` or `Shoot +2`. One pattern, so that a `+1` between two stats has one owner."""
_CAMPAIGN_PATTERN = re.compile(
    r"\b(?P<label>level|lvl|lv|experience|xp|exp)\b\.?:? ?(?P<value>\d{1,6})\b"
    r"|\b(?P<count>\d{1,6}) ?[x\xd7]? ?(?P<unit>level|xp|exp|experience)\b(?!:? ?\d)",
    re.IGNORECASE,
)
_EACH_COST_PATTERN = re.compile(
    rf"(?:@ ?|\bat )?(?:{COST_PATTERN.pattern}|({AMOUNT_REGEX})) ?(?:each|ea|apiece)\b\.?"
    rf"|@ ?({AMOUNT_REGEX})(?: ?cr\w*)?",
    re.IGNORECASE,
)
_INDEX_ENCODING = str.maketrans("0123456789", "\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19")
"""Hides an index's digits from later patterns. A line has no control characters of its own."""
_INDEX_DECODING = {code: digit for digit, code in _INDEX_ENCODING.items()}


def extract_numeric_fields(text: str) -> tuple[str, list[FigureFields]]:
    """Replace each stat, cost and level in `text` with its index among the returned fields.

    The index is between NUL characters. The fields are extracted before the line is split,
    because they contain separators, as in `6/+3/+2` or `Level: 4`.
    """
    extracted_fields: list[FigureFields] = []

    def store_fields(**fields: Any) -> str:
        extracted_fields.append(fields)
        return f"\0{len(extracted_fields) - 1}\0".translate(_INDEX_ENCODING)

    def store_stat(stat_match: re.Match[str]) -> str:
        raised_stat, label, value = stat_match.groups()
        if raised_stat:
            return store_fields(raised=[raised_stat])
        if len(label) <= len("hp") and stat_count < MIN_ABBREVIATED_STATS:
            return stat_match[0]
        return store_fields(**{str(find_field_name(label)): value})

    def store_campaign_field(field_match: re.Match[str]) -> str:
        field = find_field_name(field_match["label"] or field_match["unit"])
        return store_fields(**{str(field): field_match["value"] or field_match["count"]})

    def get_amount(cost_match: re.Match[str]) -> int:
        return convert_amount(next(filter(None, cost_match.groups())))

    stat_count = len(_STAT_PATTERN.findall(text))
    text = _EACH_COST_PATTERN.sub(lambda cost: store_fields(cost=get_amount(cost)), text)
    text = COST_PATTERN.sub(lambda cost: store_fields(total_cost=get_amount(cost)), text)
    text = _CAMPAIGN_PATTERN.sub(store_campaign_field, text)
    text = _STAT_PATTERN.sub(store_stat, text)
    text = _STAT_LINE_PATTERN.sub(
        lambda line: store_fields(**dict(zip(STATS, line.groups(), strict=True))), text
    )
    return text.translate(_INDEX_DECODING), extracted_fields
