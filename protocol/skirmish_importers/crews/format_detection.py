"""Detection of a crew file's format from its content, since pasted text has no file name."""

import re
from pathlib import PurePath
from typing import Any

from bs4 import UnicodeDammit

from skirmish_importers.crews.battlescribe import parse_roster
from skirmish_importers.crews.battlescribe_markup import parse_html_roster, parse_xml_roster
from skirmish_importers.crews.battlescribe_page import is_copied_page, parse_copied_page
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.delimited_text import find_separator, parse_delimited_text
from skirmish_importers.crews.errors import (
    UNSUPPORTED_WORKBOOK_HINT,
    create_limit_error,
    create_parse_error,
    format_mebibytes,
)
from skirmish_importers.crews.limits import MAX_CREW_BYTES
from skirmish_importers.crews.native import parse_native_crew
from skirmish_importers.crews.post_reader import parse_post
from skirmish_importers.crews.posts.markup import (
    BBCODE_PATTERN,
    has_markup_table,
    iter_code_blocks,
    strip_quote_markers,
)
from skirmish_importers.crews.quantities import is_role_label
from skirmish_importers.crews.sg import is_sg_save, parse_sg_save
from skirmish_importers.crews.squad_builder import (
    is_squad_builder_export,
    parse_squad_builder_export,
)
from skirmish_importers.crews.tree_parsing import parse_tree
from skirmish_importers.crews.zip_archive import WORKBOOK_PART_NAME, ZIP_SIGNATURE, extract_archive
from skirmish_protocol.wire.crew_import import CrewImportResult
from skirmish_rules.catalogue.code_fences import strip_code_fences
from skirmish_rules.crews.validation import check_crew

# Importing openpyxl takes longer than parsing a file in any other format.
lazy from skirmish_importers.crews.xlsx import parse_workbook

RTF_SIGNATURE = r"{\rtf"

_TOML_ASSIGNMENT_PATTERN = re.compile(r"(?!sep=)([\w\"'. -]{1,40})= *([\"'\[{]?)", re.IGNORECASE)
_TOML_SECTION_PATTERN = re.compile(r"\[\[? *[\w\"][\w\" .-]*\]\]? *(#|\n)")
_XML_START_PATTERN = re.compile(r"<[?!a-zA-Z]")
_JSON_START_PATTERN = re.compile(r"\{|\[\s*[{\"\]\[]")
_HTML_TAG_PATTERN = re.compile(r"<(html|body|div|table|p)\b", re.IGNORECASE)
_LEADING_COMMENTS_PATTERN = re.compile(r"\A(?:(?:#|//).*+\s*+)*+")


def parse_crew_file(data: bytes | str, file_name: str) -> CrewImportResult:
    """Parse `data` with the parser for its format, and validate the crew."""
    if len(data) > MAX_CREW_BYTES:
        # `len(data)` is a lower bound: a caller may stop reading one byte after the limit.
        raise create_limit_error(
            f"The file is at least {len(data):,} bytes", format_mebibytes(MAX_CREW_BYTES)
        )
    crew_builder = CrewBuilder()
    if isinstance(data, bytes) and data.startswith(ZIP_SIGNATURE):
        format_name = _parse_archive(extract_archive(data), crew_builder)
    else:
        format_name = _parse_text(_normalize_file_text(data), crew_builder)
    crew = crew_builder.build_crew(PurePath(file_name).stem)
    return CrewImportResult(crew, check_crew(crew), format_name, crew_builder.notes.list_notes())


def _parse_archive(parts: dict[str, bytes], crew_builder: CrewBuilder) -> str:
    """Parse a workbook or a zipped roster into `crew_builder`, and return the format's name."""
    if WORKBOOK_PART_NAME in parts:
        parse_workbook(parts, crew_builder)
        return "Excel workbook"
    [roster] = parts.values()
    return _parse_text(_normalize_file_text(roster), crew_builder)


def _normalize_file_text(data: bytes | str) -> str:
    """Return `data` as text with LF line endings and no byte order mark."""
    text = data if isinstance(data, str) else _decode_bytes(data)
    if not text or text.isspace():
        raise create_parse_error("The file is empty.")
    if "\0" in text:
        raise create_parse_error(f"The file is not text. {UNSUPPORTED_WORKBOOK_HINT}")
    if text.startswith(RTF_SIGNATURE):
        raise create_parse_error("The file is rich text. Copy its text and paste it.")
    # Text pasted from a web page or a chat often contains no-break spaces.
    return re.sub(r"[\xa0\u2007\u202f]", " ", re.sub(r"\r\n?", "\n", text)).lstrip("\ufeff")


def _decode_bytes(data: bytes) -> str | None:
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup


def _parse_text(text: str, crew_builder: CrewBuilder) -> str:
    """Parse `text` into `crew_builder`, and return the detected format's name."""
    text = strip_quote_markers(text)
    for code_block in iter_code_blocks(text):
        if format_name := _parse_structured_text(code_block.padded_text, crew_builder):
            for line in code_block.other_lines:
                crew_builder.notes.add_note(line.describe_omission())
            return format_name
    text = strip_code_fences(text)
    if format_name := _parse_structured_text(text, crew_builder):
        return format_name
    if is_copied_page(text):
        parse_copied_page(text, crew_builder)
        return "a copied BattleScribe page"
    if not has_markup_table(text) and (separator := find_separator(text)):
        parse_delimited_text(text, separator, crew_builder)
        return "spreadsheet rows"
    return parse_post(text, crew_builder)


def _parse_structured_text(text: str, crew_builder: CrewBuilder) -> str | None:
    """If `text` is HTML, XML, TOML or JSON, parse it and return the format's name."""
    body = text.strip()
    uncommented_body = _LEADING_COMMENTS_PATTERN.sub("", body, count=1)
    if _is_html(body):
        parse_html_roster(body, crew_builder)
        return "BattleScribe HTML"
    if _XML_START_PATTERN.match(body):
        parse_xml_roster(body, crew_builder)
        return "BattleScribe roster"
    if _is_toml(uncommented_body):
        parse_native_crew(parse_tree("TOML", text), crew_builder)
        return "Skirmish TOML"
    if _JSON_START_PATTERN.match(uncommented_body):
        return _parse_json_tree(parse_tree("JSON", text), crew_builder)
    return None


def _parse_json_tree(tree: Any, crew_builder: CrewBuilder) -> str:
    if isinstance(tree, dict) and ("roster" in tree or "gameSystemId" in tree):
        parse_roster(tree.get("roster", tree), crew_builder)
        return "New Recruit JSON"
    if is_squad_builder_export(tree):
        parse_squad_builder_export(tree, crew_builder)
        return "Stargrave Crew Builder JSON"
    if is_sg_save(tree):
        parse_sg_save(tree, crew_builder)
        return "crew builder .sg"
    parse_native_crew(tree, crew_builder)
    return "Skirmish JSON"


def _is_toml(text: str) -> bool:
    """Return True if `text` starts as TOML, and not as `Sniper = 100cr` or BBCode's `[list]`."""
    if assignment := _TOML_ASSIGNMENT_PATTERN.match(text):
        key, value_opener = assignment.groups()
        return bool(value_opener) or not (" " in key.strip() or is_role_label(key.strip()))
    return (
        bool(_TOML_SECTION_PATTERN.match(text)) and "=" in text and not BBCODE_PATTERN.match(text)
    )


def _is_html(text: str) -> bool:
    # A tag alone is not sufficient: a figure's name may contain one in any format. A leading `<`
    # is not necessary: a pasted page may have plain text before its markup.
    is_markup = text.startswith("<") or "rootselection" in text
    return is_markup and bool(_HTML_TAG_PATTERN.search(text)) and "<roster" not in text
