"""Parser for a post, which may mix tables, typed lists and conversation."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from skirmish_importers.crews.battlescribe_corrections import correct_battlescribe_stats
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import create_limit_error, create_parse_error
from skirmish_importers.crews.limits import MAX_POST_CHARACTERS, MAX_POST_LINE_CHARACTERS
from skirmish_importers.crews.name_lookup import find_field_name
from skirmish_importers.crews.posts.battlescribe_text import is_battlescribe_text, iter_list_lines
from skirmish_importers.crews.posts.list_summary import ListSummary
from skirmish_importers.crews.posts.markup import PostLine, parse_post_lines
from skirmish_importers.crews.posts.terms import parse_terms
from skirmish_importers.crews.posts.typed_list import TypedListParser
from skirmish_importers.crews.sheet_layout import MISSING_HEADER_HINT, find_header_index
from skirmish_importers.crews.spreadsheet import parse_sheet
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.crews.validation import find_close_name
from skirmish_rules.quoting import quote_value

MIN_NUMBERED_LINES = 3

_LEADING_NUMBER_PATTERN = re.compile(r"\(?(\d{1,2})(?:\)|\s?[-:\N{EN DASH}])?\s+(?![xX\xd7] )")


def parse_post(text: str, crew_builder: CrewBuilder) -> str:
    """Parse `text` into `crew_builder`, and return the format's name."""
    _validate_post_size(text)
    lines = list(_iter_unstruck_lines(parse_post_lines(text), crew_builder))
    is_export = is_battlescribe_text(text)
    if is_export:
        lines = list(iter_list_lines(lines, crew_builder))
    summary = ListSummary(crew_builder)
    list_parser = TypedListParser(crew_builder, summary)
    format_name = "BattleScribe or New Recruit text" if is_export else "a typed list"
    for is_table, block in _iter_blocks(_strip_line_numbering(lines, crew_builder)):
        if is_table:
            rows = [list(line.cells) for line in block]
            parse_sheet(rows, crew_builder, [line.number for line in block])
            format_name = "a table"
        else:
            list_parser.parse_lines(list(_join_labelled_lines(block)))
    summary.resolve_summary()
    if is_export:
        correct_battlescribe_stats(crew_builder)
    # Any text can have lines that look like unknown roles, such as the items of a shopping list.
    elif format_name != "a table" and not any(
        find_close_name(member.role, load_roles()) or member.cost is not None
        for member in crew_builder.members
    ):
        raise create_parse_error(
            "This is not a crew in any known format. A list needs a role on each line, such as "
            f"“2x Runner”. A spreadsheet {MISSING_HEADER_HINT}"
        )
    return format_name


def _validate_post_size(text: str) -> None:
    if len(text) > MAX_POST_CHARACTERS:
        raise create_limit_error(
            f"The text has no row of headings, so it is read as a list. It has {len(text):,} "
            "characters",
            MAX_POST_CHARACTERS,
        )
    for line_number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_POST_LINE_CHARACTERS:
            raise create_limit_error(
                f"Line {line_number} has {len(line):,} characters", MAX_POST_LINE_CHARACTERS
            )


def _iter_unstruck_lines(lines: list[PostLine], crew_builder: CrewBuilder) -> Iterator[PostLine]:
    for line in lines:
        if line.struck_text:
            crew_builder.notes.add_note(
                f"{line.location}: {quote_value(line.struck_text)} is struck through, "
                "and is left out."
            )
        if re.search(r"\w", line.text):
            yield line


def _iter_blocks(lines: Sequence[PostLine]) -> Iterator[tuple[bool, list[PostLine]]]:
    """Yield `(True, rows)` for each table with a header, and `(False, lines)` for other lines."""
    list_lines: list[PostLine] = []
    for has_cells, line_group in groupby(lines, key=lambda line: bool(line.cells)):
        block = list(line_group)
        header_index = find_header_index([list(line.cells) for line in block]) if has_cells else -1
        if header_index < 0:
            list_lines += [line._replace(text=line.text.strip("| \t")) for line in block]
        else:
            titles = [line._replace(text=line.text.strip("| \t")) for line in block[:header_index]]
            yield False, list_lines + titles
            yield True, block[header_index:]
            list_lines = []
    yield False, list_lines


def _strip_line_numbering(lines: list[PostLine], crew_builder: CrewBuilder) -> list[PostLine]:
    """Remove leading numbers that run 1, 2, 3 before singular roles: they are not counts."""
    number_matches = {
        line: number_match
        for line in lines
        if not line.is_list_item and (number_match := _LEADING_NUMBER_PATTERN.match(line.text))
    }
    numbers = [int(number_match[1]) for number_match in number_matches.values()]
    if len(numbers) < MIN_NUMBERED_LINES or numbers != list(range(1, len(numbers) + 1)):
        return lines
    terms = (term for line in number_matches for term in parse_terms(line.text))
    if any(term.kind == "role" and term.value.get("is_plural") for term in terms):
        return lines
    crew_builder.notes.add_note(
        f"The numbers 1 to {len(numbers)} are read as numbering the lines. Write a count as “2x”."
    )
    return [
        line._replace(text=line.text[number_matches[line].end() :], is_list_item=True)
        if line in number_matches
        else line
        for line in lines
    ]


def _join_labelled_lines(lines: list[PostLine]) -> Iterator[PostLine]:
    """Yield `lines`, joining a `Name: Pip` line to a `Role: Runner` line that follows it."""
    labels = [
        find_field_name(line.text.partition(":")[0]) if ":" in line.text else None for line in lines
    ]
    index = 0
    while index < len(lines):
        line = lines[index]
        if labels[index : index + 2] == ["name", "role"]:
            index += 1
            line = line._replace(text=f"{line.text}\t{lines[index].text}")
        yield line
        index += 1
