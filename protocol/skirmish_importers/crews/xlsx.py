"""Parser for Excel workbooks (`.xlsx`) that have a crew on one of their sheets."""

import re
import warnings
from collections.abc import Iterable
from io import BytesIO
from typing import override
from zipfile import ZipFile

from openpyxl import load_workbook

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import (
    create_limit_error,
    create_parse_error,
    format_mebibytes,
)
from skirmish_importers.crews.limits import MAX_CELLS, MAX_COLUMNS, MAX_CREW_BYTES, MAX_ROWS
from skirmish_importers.crews.sheet_layout import MISSING_HEADER_HINT, Row
from skirmish_importers.crews.spreadsheet import parse_sheet, score_sheet
from skirmish_importers.crews.zip_archive import WORKBOOK_PART_NAME
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError

MAX_READ_PASSES = 4
"""The total bytes that openpyxl may read, as a multiple of the uncompressed archive's size."""
MAX_REPORTED_SHEETS = 10

_UNEVALUATED_FORMULA_PATTERN = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'
)


def parse_workbook(parts: dict[str, bytes], crew_builder: CrewBuilder) -> None:
    """Parse the workbook whose ZIP members are `parts` into `crew_builder`."""
    # openpyxl's streaming parser would expand entities. Removing NUL bytes also matches UTF-16.
    if any(b"<!DOCTYPE" in part.replace(b"\0", b"") for part in parts.values()):
        raise create_parse_error("The workbook has a DOCTYPE or entities, which are not allowed.")
    # openpyxl loads a Strict Open XML workbook as having no sheets, without an error.
    if b"//purl.oclc.org/ooxml/" in parts[WORKBOOK_PART_NAME]:
        raise create_parse_error(
            "The workbook is Strict Open XML. Save it as a plain Excel Workbook."
        )
    sheets = _read_visible_sheets(_ReadLimitedArchive(parts))
    crew_sheet_name = _select_crew_sheet(sheets)
    for sheet_name in sheets:
        if sheet_name != crew_sheet_name:
            crew_builder.notes.add_note(f"The sheet {quote_value(sheet_name)} is not used.")
    if any(map(_UNEVALUATED_FORMULA_PATTERN.search, parts.values())):
        crew_builder.notes.add_note(
            "Some formulas were saved without their results, and are read as empty. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    parse_sheet(sheets[crew_sheet_name], crew_builder)


def _select_crew_sheet(sheets: dict[str, list[Row]]) -> str:
    """Return the name of the sheet with the highest score. Raise if that is 0 or is tied."""
    scores_by_sheet = {name: score_sheet(rows) for name, rows in sheets.items()}
    if not (best_score := max(scores_by_sheet.values(), default=0)):
        raise create_parse_error(
            f"No visible sheet of the workbook has a crew. It {MISSING_HEADER_HINT}"
        )
    candidate_names = [name for name, score in scores_by_sheet.items() if score == best_score]
    if len(candidate_names) > 1:
        quoted_names = ", ".join(map(quote_value, candidate_names[:MAX_REPORTED_SHEETS]))
        raise create_parse_error(
            f"{len(candidate_names)} sheets could be the crew: {quoted_names}. "
            "Hide the others and save the workbook again, or copy the crew's rows and paste them."
        )
    return candidate_names[0]


def _read_visible_sheets(file: BytesIO) -> dict[str, list[Row]]:
    """Return the rows of each visible, non-empty sheet, keyed by the sheet's name."""
    sheets, sheet_reader = {}, _BoundedSheetReader()
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    # A sheet's declared dimensions are often too small or too large.
                    sheet.reset_dimensions()
                    sheets[sheet.title] = sheet_reader.read_rows(sheet.iter_rows(values_only=True))
    except RefusalError:
        raise
    except Exception as error:
        # openpyxl has no base exception class: a corrupt file can raise any type.
        raise create_parse_error(
            f"The workbook is damaged: {quote_value(error.__cause__ or error)}."
        ) from None
    return {name: rows for name, rows in sheets.items() if rows}


class _BoundedSheetReader:
    """Reads sheets, limiting the total cell count and text length of the workbook.

    The file size bounds neither: a few bytes can address a distant cell or repeat a shared string.
    """

    def __init__(self) -> None:
        self._cell_count = self._character_count = 0

    def read_rows(self, sheet: Iterable[tuple[object, ...]]) -> list[Row]:
        """Return the rows of `sheet` as text, up to the last that is not empty."""
        rows: list[Row] = []
        for row_index, values in enumerate(sheet):
            self._cell_count += len(values) or 1
            if self._cell_count > MAX_CELLS:
                raise create_limit_error(
                    f"The workbook has at least {self._cell_count:,} cells, counting empty ones",
                    MAX_CELLS,
                )
            if values.count(None) == len(values):
                continue
            _validate_row_bounds(row_index + 1, values)
            row = [_format_cell(value) for value in values[:MAX_COLUMNS]]
            self._character_count += sum(map(len, row))
            if self._character_count > MAX_CREW_BYTES:
                raise create_limit_error(
                    f"The workbook's cells hold at least {self._character_count:,} characters",
                    f"{format_mebibytes(MAX_CREW_BYTES)} of text",
                )
            # Pad with empty rows, so that row numbers in messages match the spreadsheet's.
            rows += [*([] for _ in range(row_index - len(rows))), row]
        return rows


def _validate_row_bounds(row_number: int, values: tuple[object, ...]) -> None:
    """Raise if a non-empty row is beyond `MAX_ROWS` or has a value beyond `MAX_COLUMNS`."""
    if row_number > MAX_ROWS:
        raise create_limit_error(f"A sheet has a value in row {row_number:,}", f"{MAX_ROWS:,} rows")
    for column_number, value in enumerate(values[MAX_COLUMNS:], MAX_COLUMNS + 1):
        if value is not None:
            raise create_limit_error(
                f"Row {row_number} has a value in column {column_number:,}",
                f"{MAX_COLUMNS} columns",
            )


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        # Spreadsheets display 15 significant digits, which hides formulas' rounding errors.
        return f"{value:.15g}"
    return "" if value is None else str(value).replace("\xa0", " ")


class _ReadLimitedArchive(BytesIO):
    """A ZIP of the size-checked `parts`, whose total reads are limited by `MAX_READ_PASSES`.

    Without the limit, thousands of sheets could all reference one large part.
    """

    def __init__(self, parts: dict[str, bytes]) -> None:
        super().__init__()
        with ZipFile(self, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, part)
        self._remaining_bytes = MAX_READ_PASSES * self.tell()

    @override
    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._remaining_bytes -= len(data)
        if self._remaining_bytes < 0:
            raise create_parse_error("The workbook is damaged: its sheets share their contents.")
        return data
