"""Parser for CSV and pasted cells: detection of the separator, and validation of quoting."""

import csv
from io import StringIO
from itertools import islice

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import create_limit_error, create_parse_error
from skirmish_importers.crews.figure_fields import LIST_FIELDS
from skirmish_importers.crews.limits import MAX_ROWS
from skirmish_importers.crews.name_lookup import find_canonical_name
from skirmish_importers.crews.sheet_layout import (
    MAX_HEADER_SEARCH_ROWS,
    Row,
    collect_field_names,
    find_column_field,
    find_header_index,
    iter_data_rows,
)
from skirmish_importers.crews.spreadsheet import parse_sheet

SEPARATORS = ",;\t|"


def find_separator(text: str) -> str | None:
    """Return the one of `SEPARATORS` that splits `text` into rows under a header, if any does."""
    # Score by headings, not by frequency: a semicolon-separated file often has more commas, in
    # its gear lists, than semicolons.
    (_, header_index), separator = max(
        (_score_separator(text, candidate_separator), candidate_separator)
        for candidate_separator in SEPARATORS
    )
    return separator if header_index >= 0 else None


def parse_delimited_text(text: str, separator: str, crew_builder: CrewBuilder) -> None:
    rows = _parse_csv_rows(text, separator, MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise create_limit_error(f"The file has at least {len(rows):,} rows", MAX_ROWS)
    _validate_quoting(rows, separator)
    parse_sheet(rows, crew_builder)


def _validate_quoting(rows: list[Row], separator: str) -> None:
    """Raise if an unclosed quote has merged rows, or an unquoted list has added cells to a row."""
    for row_number, headings, cells in iter_data_rows(rows):
        if any(_has_embedded_rows(cell, separator) for cell in cells):
            raise create_parse_error(f"Row {row_number} has a quote that is never closed.")
        if len(cells) > len(headings) and find_column_field(headings[-1]) not in LIST_FIELDS:
            raise create_parse_error(
                f"Row {row_number} has {len(cells)} cells under {len(headings)} headings. "
                "A list with commas in it needs quotes around it."
            )


def _parse_csv_rows(text: str, separator: str, max_rows: int) -> list[Row]:
    reader = csv.reader(StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice(reader, max_rows))
    except csv.Error as error:
        raise create_parse_error(
            f"Line {reader.line_num} cannot be read as a row: {error}."
        ) from None


def _score_separator(text: str, separator: str) -> tuple[int, int]:
    """Return the field count and index of the header that `separator` yields, or `(0, -1)`."""
    rows = _parse_csv_rows(text, separator, MAX_HEADER_SEARCH_ROWS)
    if (header_index := find_header_index(rows)) < 0:
        return 0, header_index
    return len(collect_field_names(rows[header_index])), header_index


def _has_embedded_rows(cell: str, separator: str) -> bool:
    """Return True if `cell` has several lines, and one of them parses as a row with a role.

    A list may also span several lines, but it contains no role.
    """
    lines = cell.split("\n") if "\n" in cell else []
    values = (value for line in lines if separator in line for value in line.split(separator))
    return any(find_canonical_name("role", value) for value in values)
