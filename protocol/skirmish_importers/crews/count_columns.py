"""Whether a column with an ambiguous heading, such as No. or #, holds counts or row numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from skirmish_importers.crews.normalization import normalize_text, strip_bracketed_text
from skirmish_importers.crews.quantities import parse_count
from skirmish_rules.refusal import RefusalError
from skirmish_rules.rulings import MAX_FIGURES_PER_CREW

MIN_SOLDIER_COST = 10

_NUMBER_HEADING_PATTERN = re.compile(r"(#|n|no|nos|nr|nb|num|n[°º]|№|numbers?)\.?", re.IGNORECASE)
_GROUP_HEADING_PATTERN = re.compile(r"models|figures|soldiers|units|size|total", re.IGNORECASE)


class NumberCell(NamedTuple):
    """A figure's cell in a column with an ambiguous heading."""

    text: str
    is_leader: bool
    has_name: bool


def is_number_heading(heading: str) -> bool:
    return bool(_NUMBER_HEADING_PATTERN.fullmatch(strip_bracketed_text(normalize_text(heading))))


def is_ambiguous_heading(heading: str) -> bool:
    """Return True if `heading` may head counts, or else row numbers, roles or costs."""
    return is_number_heading(heading) or bool(_GROUP_HEADING_PATTERN.fullmatch(heading.strip()))


def is_count_column(heading: str, cells: Sequence[NumberCell], is_first_column: bool) -> bool:
    """Return True if `cells`, the non-blank cells under `heading`, are counts of figures."""
    numeric_cells = [
        (cell, value) for cell in cells if (value := _find_count(cell.text)) is not None
    ]
    # A stray value among numbers is refused later, with its row, instead of losing every count.
    if len(numeric_cells) * 2 <= len(cells):
        return False
    values = [value for _, value in numeric_cells]
    if not is_number_heading(heading):
        return 0 < max(values) < MIN_SOLDIER_COST
    # Consecutive row numbers always differ, but a captain and a first mate both have a count of 1.
    if any(value == next_value for value, next_value in pairwise(values)):
        return True
    if any(
        value > (1 if cell.is_leader else MAX_FIGURES_PER_CREW) for cell, value in numeric_cells
    ):
        return False
    is_sequence = len(values) > 1 and values == list(range(1, len(values) + 1))
    is_named = all(cell.has_name for cell in cells)
    if is_sequence:
        return not (is_first_column or is_named)
    return not (is_first_column and is_named and values == sorted(values) and len(values) > 1)


def _find_count(text: str) -> int | None:
    try:
        return parse_count(text, "The count")
    except RefusalError:
        return None
