"""A figure's raw fields, and the merging of columns or keys that name the same field."""

from collections.abc import Iterable, Iterator
from typing import Any

from skirmish_importers.crews.errors import create_parse_error
from skirmish_importers.crews.name_lookup import find_armour_name, find_canonical_name, parse_role
from skirmish_importers.crews.normalization import (
    is_blank,
    normalize_key,
    normalize_text,
    parse_list,
)
from skirmish_rules.quoting import quote_value

type FigureFields = dict[str, Any]
"""Unvalidated values, keyed by the field names in `name_lookup.FIELD_ALIASES`.

`group_size` is the number of figures that `total_cost` pays for, if that is more than `count`.
"""

LIST_FIELDS = ("gear", "powers", "honed", "raised", "injuries")
FIGURE_CATEGORIES = {"leader", "officer", "soldier", "standard", "specialist"}


def merge_fields(location: str, pairs: Iterable[tuple[str, Any]]) -> FigureFields:
    """Merge `(field, value)` pairs, concatenating the values of each field in `LIST_FIELDS`.

    Raise `RefusalError` if any other field has two different values.
    """
    fields: FigureFields = {}
    for field, value in _reclassify_role_fields(list(pairs)):
        # An Armour column may hold a gear name, such as "Light", instead of the stat.
        if field == "armour" and (armour_name := find_armour_name(value)):
            field, value = "gear", armour_name
        if field in LIST_FIELDS:
            fields[field] = fields.get(field, []) + parse_list(value)
        elif is_blank(fields.get(field)):
            fields[field] = value
        elif not is_blank(value) and normalize_text(value) != normalize_text(fields[field]):
            raise create_parse_error(
                f"{location} gives its {field} twice, as {quote_value(fields[field])} and "
                f"{quote_value(value)}."
            )
    return fields


def _reclassify_role_fields(pairs: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield `pairs`, resolving the extra `role` fields that a Rank or Class column produces.

    If one `role` value is a known role, a `role` value that names a background is yielded as
    `background`, and one in `FIGURE_CATEGORIES` is dropped.
    """
    has_role = any(field == "role" and parse_role(normalize_text(value)) for field, value in pairs)
    for field, value in pairs:
        if field == "role" and has_role and find_canonical_name("background", value):
            yield "background", value
        elif not (field == "role" and has_role and normalize_key(value) in FIGURE_CATEGORIES):
            yield field, value
