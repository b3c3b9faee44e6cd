"""The layout of a sheet: its rows of headings, and the data rows under each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skirmish_importers.crews.count_columns import is_ambiguous_heading, is_number_heading
from skirmish_importers.crews.errors import create_limit_error
from skirmish_importers.crews.limits import MAX_COLUMNS
from skirmish_importers.crews.name_lookup import find_field_name, parse_role
from skirmish_importers.crews.normalization import normalize_key

MAX_HEADER_SEARCH_ROWS = 50
MAX_HEADING_LENGTH = 200
MISSING_HEADER_HINT = (
    "needs a row of headings above the figures, such as: Name, Role, Move, Fight, Shoot, Armour, "
    "Will, Health, Gear."
)

type Row = list[str]


class DataRow(NamedTuple):
    row_number: int
    headings: Row
    cells: Row


def iter_data_rows(rows: list[Row]) -> Iterator[DataRow]:
    """Yield the non-empty rows below the first header, each with the nearest header above it."""
    header_index = find_header_index(rows)
    headings = _trim_row(rows[header_index])
    for row_number, row in enumerate(map(_trim_row, rows[header_index + 1 :]), header_index + 2):
        if _is_header(row):
            headings = row
        elif any(re.search(r"\w", cell) for cell in row):
            yield DataRow(row_number, headings, row)


def find_header_index(rows: list[Row]) -> int:
    """Return the index of the first header within `MAX_HEADER_SEARCH_ROWS`, or -1."""
    return next(
        (index for index, row in enumerate(rows[:MAX_HEADER_SEARCH_ROWS]) if _is_header(row)), -1
    )


def collect_field_names(row: Row) -> set[str]:
    return {field for cell in _list_labels(row) if (field := find_field_name(cell))}


def _is_header(row: Row) -> bool:
    """Return True if `row` has a name or role heading, another known heading, and no role."""
    labels = _list_labels(row)
    if collect_field_names(labels).isdisjoint({"name", "role"}):
        return False
    has_other_heading = sum(bool(find_field_name(cell)) for cell in labels) > 1 or any(
        normalize_key(cell) == "note" or (is_ambiguous_heading(cell) and not find_field_name(cell))
        for cell in labels
    )
    return has_other_heading and not any(map(parse_role, labels))


def _list_labels(row: Row) -> Row:
    """Return the cells that could be headings or roles. Looking up a long cell is slow."""
    return [cell for cell in row[:MAX_COLUMNS] if 0 < len(cell.strip()) <= MAX_HEADING_LENGTH]


def _trim_row(row: Row) -> Row:
    """Return `row` without trailing empty cells. Raise if more than `MAX_COLUMNS` remain."""
    cells = list(row)
    while cells and not cells[-1].strip():
        cells.pop()
    if len(cells) > MAX_COLUMNS:
        raise create_limit_error(f"A row has {len(cells):,} columns", MAX_COLUMNS)
    return cells


def find_column_field(heading: str) -> str | None:
    # A column headed Number is a quantity or an index, not the `numbers` field.
    return None if is_number_heading(heading) else find_field_name(heading)
