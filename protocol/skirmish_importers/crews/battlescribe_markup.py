"""Parsers for BattleScribe rosters in XML (`.ros`) and in exported HTML."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from skirmish_importers.crews.battlescribe import (
    parse_roster,
)
from skirmish_importers.crews.battlescribe_page import PageEntry, parse_roster_page
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import (
    create_limit_error,
    create_nesting_error,
    create_parse_error,
)
from skirmish_importers.crews.limits import MAX_NESTING_DEPTH, MAX_TAGS
from skirmish_rules.quoting import quote_value


def parse_xml_roster(text: str, crew_builder: CrewBuilder) -> None:
    _validate_tag_count(text)
    try:
        root = fromstring(text, forbid_dtd=True)
    except DefusedXmlException:
        raise create_parse_error(
            "The XML has a DOCTYPE or entities, which are not allowed in a roster."
        ) from None
    except ParseError as error:
        raise create_parse_error(f"The XML is invalid: {error}.") from None
    if (root_name := _get_local_name(root)) != "roster":
        raise create_parse_error(f"The XML is a {quote_value(root_name)}, not a roster.")
    parse_roster(_convert_element(root, MAX_NESTING_DEPTH), crew_builder)


def _convert_element(element: Element, remaining_depth: int) -> dict[str, Any]:
    """Convert `element` to the shape of New Recruit's JSON, where each child element is a list."""
    if remaining_depth < 0:
        raise create_nesting_error()
    child_lists = {
        _get_local_name(group): [_convert_element(child, remaining_depth - 2) for child in group]
        for group in element
    }
    return {**element.attrib, "$text": element.text, **child_lists}


def _get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace."""
    return element.tag.rpartition("}")[2]


def parse_html_roster(text: str, crew_builder: CrewBuilder) -> None:
    _validate_tag_count(text)
    try:
        page = BeautifulSoup(text, "html.parser")
    except ParserRejectedMarkup:
        raise create_parse_error("The page's HTML is invalid.") from None
    _validate_html_depth(page)
    heading, entries = page.select_one(".battlescribe h1"), page.select("li.rootselection")
    if heading is None:
        raise create_parse_error(
            "This page is not a roster that BattleScribe or New Recruit exported. "
            "Copy its text and paste it."
        )
    if any(entry.find_parent(class_="rootselection") for entry in entries):
        raise create_parse_error("The page's HTML is invalid: one figure is inside another.")
    parse_roster_page(heading.get_text(), list(map(_extract_entry, entries)), crew_builder)


def _validate_html_depth(page: Tag) -> None:
    tags = [page]
    for _ in range(MAX_NESTING_DEPTH + 1):
        tags = [child for tag in tags for child in tag.children if isinstance(child, Tag)]
    if tags:
        raise create_nesting_error()


def _extract_entry(entry: Tag) -> PageEntry:
    return PageEntry(
        heading=entry.h4.get_text() if entry.h4 else "",
        paragraphs=[paragraph.get_text() for paragraph in entry.find_all("p")],
        tables=[
            [
                _list_cell_texts(table, "th"),
                *(_list_cell_texts(row, "td") for row in table.find_all("tr")),
            ]
            for table in entry.find_all("table")
        ],
    )


def _list_cell_texts(parent: Tag, tag_name: str) -> list[str]:
    return [cell.get_text() for cell in parent.find_all(tag_name)]


def _validate_tag_count(text: str) -> None:
    if (tag_count := text.count("<")) > MAX_TAGS:
        raise create_limit_error(f"The file has {tag_count:,} tags", MAX_TAGS)
