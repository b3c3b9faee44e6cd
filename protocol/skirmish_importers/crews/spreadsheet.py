"""Parser for a crew in spreadsheet rows: CSV, pasted cells or a workbook's sheet."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct

from skirmish_importers.crews.costs import StatedTotal, has_line_totals
from skirmish_importers.crews.count_columns import (
    NumberCell,
    is_ambiguous_heading,
    is_count_column,
    is_number_heading,
)
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.figure_fields import (
    FIGURE_CATEGORIES,
    LIST_FIELDS,
    FigureFields,
    merge_fields,
)
from skirmish_importers.crews.name_lookup import (
    find_canonical_name,
    find_field_name,
    parse_role,
)
from skirmish_importers.crews.normalization import is_blank, normalize_key, normalize_text
from skirmish_importers.crews.quantities import (
    COST_PATTERN,
    find_stated_total,
    is_role_label,
    split_cost,
    split_quantity,
)
from skirmish_importers.crews.sections import SectionHeading, parse_section_heading
from skirmish_importers.crews.sheet_layout import (
    DataRow,
    Row,
    find_column_field,
    find_header_index,
    iter_data_rows,
)
from skirmish_importers.crews.sheet_roles import resolve_role_cells
from skirmish_importers.crews.titles import TitleCandidate, resolve_crew_title
from skirmish_rules.catalogue.definitions import STATS, load_roles
from skirmish_rules.crews.validation import LEADER_ROLES, find_close_name
from skirmish_rules.quoting import quote_value

_TOTAL_LABEL_PATTERN = re.compile(
    r"(\w+ )?((sub-?)?totals?|sum|credits|budget|treasury)"
    r"( (cost|credits|spent|left|remaining))?:?",
    re.IGNORECASE,
)


class _SheetEntry(Struct):
    """A parsed data row, merged with any following rows that continue its lists."""

    location: str
    last_row_number: int
    quoted_text: str
    fields: FigureFields
    """Only the fields that are not blank."""
    unused_headings: list[str]
    has_role_column: bool
    total_credits: int | None
    """The crew's cost, if this is a totals row that states it."""
    section_heading: SectionHeading | None
    has_blank_count: bool

    def is_continued_by(self, next_entry: _SheetEntry) -> bool:
        """Return True if `next_entry` is the next row and only adds to this figure's lists.

        A sheet may list gear and powers one per row, beside a name cell that spans those rows.
        """
        has_only_lists = bool(next_entry.fields) and next_entry.fields.keys() <= set(LIST_FIELDS)
        return (
            has_only_lists
            and next_entry.last_row_number == self.last_row_number + 1
            and _is_figure(self.fields)
        )

    def merge_continuation(self, next_entry: _SheetEntry) -> None:
        self.last_row_number = next_entry.last_row_number
        self.unused_headings += next_entry.unused_headings
        for field, items in next_entry.fields.items():
            self.fields[field] = self.fields.get(field, []) + items

    def is_subheading_for(self, next_entry: _SheetEntry) -> bool:
        """Return True if this row has only a name, such as "Runners", that is the next's role."""
        if not self.has_role_column or self.unused_headings or self.fields.keys() != {"name"}:
            return False
        next_role = parse_role(split_quantity(normalize_text(next_entry.fields.get("role")))[0])
        subheading_role = find_canonical_name("role", self.fields["name"])
        return next_role is not None and next_role.name == subheading_role


def score_sheet(rows: list[Row]) -> int:
    """Return 0 if `rows` has no header, 2 if it also names a catalogue role, and otherwise 1."""
    if find_header_index(rows) < 0:
        return 0
    has_role = any(
        is_role_label(normalize_text(cell))
        for data_row in iter_data_rows(rows)
        for heading, cell in zip(data_row.headings, data_row.cells, strict=False)
        if find_field_name(heading) in ("name", "role")
    )
    return 2 if has_role else 1


def parse_sheet(
    rows: list[Row], crew_builder: CrewBuilder, line_numbers: Sequence[int] = ()
) -> None:
    """Parse `rows`, which must include a header row, into `crew_builder`.

    `line_numbers` locates each row in messages, for a table that is part of a longer text.
    """
    _parse_preamble(rows[: find_header_index(rows)], crew_builder)
    data_rows = list(iter_data_rows(rows))
    count_headings = _find_count_headings(data_rows)
    entries: list[_SheetEntry] = []
    for data_row in data_rows:
        row_number = data_row.row_number
        location = f"Line {line_numbers[row_number - 1]}" if line_numbers else f"Row {row_number}"
        entry = _parse_entry(location, data_row, count_headings)
        if entries and entries[-1].is_continued_by(entry):
            entries[-1].merge_continuation(entry)
        else:
            entries.append(entry)
    if has_line_totals(entry.fields for entry in entries):
        for entry in entries:
            if "cost" in entry.fields:
                entry.fields.setdefault("total_cost", entry.fields.pop("cost"))
    has_counts = any("count" in entry.fields for entry in entries)
    for entry, next_entry in zip_longest(entries, entries[1:]):
        if entry.section_heading:
            crew_builder.add_section(entry.location, entry.section_heading)
        if _is_figure(entry.fields) and not (next_entry and entry.is_subheading_for(next_entry)):
            for heading in entry.unused_headings:
                crew_builder.notes.add_note(_describe_unused_column(heading))
            if has_counts and entry.has_blank_count:
                crew_builder.notes.add_note(
                    f"{entry.location} has no count, and is read as 1 figure."
                )
            crew_builder.add_figure(entry.location, entry.fields)
        elif entry.total_credits is not None:
            crew_builder.stated_totals.append(StatedTotal(entry.location, entry.total_credits))
        else:
            crew_builder.notes.add_note(
                f"{entry.location} is not a figure, and is left out: {entry.quoted_text}."
            )


def _find_count_headings(data_rows: list[DataRow]) -> set[str]:
    """Return the ambiguous headings, such as No. or Models, whose columns hold counts."""
    cells_by_heading: dict[str, list[NumberCell]] = {}
    for _, headings, cells in data_rows:
        texts_by_field = dict(zip(map(find_column_field, headings), cells, strict=False))
        labels = [normalize_text(cell) for cell in cells]
        if "count" in map(find_field_name, headings) or any(
            map(_TOTAL_LABEL_PATTERN.fullmatch, labels)
        ):
            continue
        is_leader = any(role and role.name in LEADER_ROLES for role in map(parse_role, labels))
        name = normalize_text(texts_by_field.get("name"))
        for heading, label in zip(headings, labels, strict=False):
            if is_ambiguous_heading(heading) and not is_blank(label) and any(labels[1:]):
                cell = NumberCell(label, is_leader, has_name=bool(name) and not is_role_label(name))
                cells_by_heading.setdefault(heading, []).append(cell)
    first_headings = {next(filter(str.strip, data_row.headings)) for data_row in data_rows}
    return {
        heading
        for heading, cells in cells_by_heading.items()
        if is_count_column(heading, cells, heading in first_headings)
    }


def _parse_preamble(rows: list[Row], crew_builder: CrewBuilder) -> None:
    """Parse the `rows` above the header, which may name the crew or count its first section."""
    candidates = []
    for row_number, row in enumerate(rows, 1):
        location, text = f"Row {row_number}", "\t".join(filter(None, map(normalize_text, row)))
        heading = parse_section_heading(text)
        if heading and heading.figure_count is not None:
            crew_builder.add_section(location, heading)
        elif text and not text.lower().startswith("sep="):
            note = f"{location} is above the headings, and is left out: {quote_value(text)}."
            candidates.append(TitleCandidate(location, text, note))
    resolve_crew_title(candidates, crew_builder)


def _parse_entry(location: str, data_row: DataRow, count_headings: set[str]) -> _SheetEntry:
    row_number, headings, cells = data_row
    column_fields = [
        "count" if heading in count_headings else find_column_field(heading) for heading in headings
    ]
    # Cells beyond the last heading continue the last column, if that is a list.
    extra_cell_count = len(cells) - len(headings)
    extra_field = column_fields[-1] if column_fields[-1] in LIST_FIELDS else None
    column_fields += [extra_field] * extra_cell_count
    headings = headings + [""] * extra_cell_count
    field_value_pairs = [
        (field, cell) for field, cell in zip(column_fields, cells, strict=False) if field
    ]
    unused_headings = [
        heading
        for heading, field, cell in zip(headings, column_fields, cells, strict=False)
        if field is None and not is_blank(cell)
    ]
    fields = {
        field: value
        for field, value in merge_fields(location, field_value_pairs).items()
        if _has_value(value)
    }
    total_credits = _find_total_credits(cells, fields)
    # The label of a totals row may be in any column, including one without a heading.
    has_only_numbers = fields.keys().isdisjoint({"name", "role", *LIST_FIELDS})
    if has_only_numbers and any(
        _TOTAL_LABEL_PATTERN.fullmatch(normalize_text(cell)) for cell in cells
    ):
        fields = {}
    if section_heading := _find_section_heading(cells, fields):
        fields = {}
    fields = resolve_role_cells(fields)
    has_role = "role" in column_fields or "role" in fields
    if not has_role and "name" in fields and fields.keys() & {"cost", "count"}:
        fields["role"] = fields.pop("name")
    return _SheetEntry(
        location=location,
        last_row_number=row_number,
        quoted_text=quote_value(" ".join(cells)),
        fields=fields,
        unused_headings=unused_headings,
        has_role_column="role" in column_fields,
        total_credits=total_credits,
        section_heading=section_heading,
        has_blank_count="count" in column_fields and _needs_count(fields),
    )


def _find_section_heading(cells: Row, fields: FigureFields) -> SectionHeading | None:
    """Return the heading in `cells` if they have no stats and no other text, costs aside."""
    texts = (normalize_text(cell) for cell in cells)
    labels = [text for text in texts if re.search(r"[^\W\d]", split_cost(text)[0])]
    if len(labels) != 1 or not fields.keys().isdisjoint(STATS):
        return None
    heading = parse_section_heading(labels[0])
    return heading if heading and not heading.remainder else None


def _needs_count(fields: FigureFields) -> bool:
    """Return True for an unnamed soldier with no count, which a price list does not hire."""
    role = parse_role(normalize_text(fields.get("role")))
    is_soldier = role is not None and role.name not in LEADER_ROLES
    return is_soldier and fields.keys().isdisjoint({"name", "count"})


def _find_total_credits(cells: Row, fields: FigureFields) -> int | None:
    """Return the crew's cost if `cells` is a totals row. A bare number must be in a cost column."""
    label = normalize_text(next(cell for cell in cells if re.search(r"\w", cell)))
    if cost := fields.get("total_cost") or fields.get("cost"):
        return find_stated_total(f"{label} {normalize_text(cost)}")
    text = normalize_text(" ".join(cells))
    return find_stated_total(text) if COST_PATTERN.search(text) else None


def _describe_unused_column(heading: str) -> str:
    if is_number_heading(heading):
        return (
            f"The column {quote_value(heading)} is read as numbering the rows. "
            "If it counts figures, head it “Count”."
        )
    column_name = quote_value(heading) if heading.strip() else "with no heading"
    return f"The column {column_name} is not used."


def _has_value(value: str | list[str]) -> bool:
    return bool(value) and not is_blank(value)


def _is_figure(fields: FigureFields) -> bool:
    """Return False for a subheading, a total, a footnote or a row of unfilled formulas."""
    name, role = normalize_text(fields.get("name")), normalize_text(fields.get("role"))
    if is_role_label(role or name):
        return True
    is_total = any(map(_TOTAL_LABEL_PATTERN.fullmatch, (name, role)))
    if is_total or (role and not re.search(r"[^\W\d]", role)):
        return False
    is_category = normalize_key(role) in FIGURE_CATEGORIES or find_canonical_name("gear", role)
    if role and not is_category:
        has_role_details = fields.keys() & {"cost", "total_cost", "count", "gear"}
        if has_role_details or find_close_name(split_quantity(role)[0], load_roles()):
            return True
    stat_values = (normalize_text(fields.get(stat)) for stat in STATS)
    return bool(name and role) or any(value not in ("", "0") for value in stat_values)
