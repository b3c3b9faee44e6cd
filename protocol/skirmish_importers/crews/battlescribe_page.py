"""Parser for the page that BattleScribe exports, from its HTML or from text copied off it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skirmish_importers.crews.battlescribe import (
    RosterProfile,
    RosterSelection,
    finish_roster,
    import_selection,
    require_stargrave,
)
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import create_limit_error
from skirmish_importers.crews.limits import MAX_ITEMS
from skirmish_importers.crews.name_lookup import find_canonical_name, parse_role
from skirmish_importers.crews.normalization import normalize_key, normalize_text, parse_list
from skirmish_importers.crews.quantities import split_cost, split_quantity
from skirmish_importers.crews.titles import MAX_TITLE_LENGTH

SELECTIONS_LABEL, CATEGORIES_LABEL = "Selections:", "Categories:"

_HEADING_PATTERN = re.compile(r"(.*?)\(((?:[^()]|\([^()]*\))*)\)")
"""Matches `Crew name (Game name)`. The game's name may itself contain parentheses."""
_COPIED_TABLE_HEADER_PATTERN = re.compile(r"\t *+Ref[ \t]*+$", re.MULTILINE)


class PageEntry(NamedTuple):
    """The text of one figure's entry on the page."""

    heading: str
    paragraphs: list[str]
    tables: list[list[list[str]]]
    """The rows of each table of profiles, starting with its headings."""


def is_copied_page(text: str) -> bool:
    return CATEGORIES_LABEL in text and bool(_COPIED_TABLE_HEADER_PATTERN.search(text))


def parse_copied_page(text: str, crew_builder: CrewBuilder) -> None:
    """Parse text copied from the page, which has a line for each paragraph and table row."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    entries: list[PageEntry] = []
    labels = (SELECTIONS_LABEL, CATEGORIES_LABEL)
    for previous_line, line in zip(["", *lines], lines, strict=False):
        if line.startswith(labels):
            if not (entries and previous_line.startswith(labels)):
                entries.append(PageEntry(previous_line, [], []))
            entries[-1].paragraphs.append(line)
        elif entries and _COPIED_TABLE_HEADER_PATTERN.search(line):
            entries[-1].tables.append([line.split("\t")])
        elif entries and entries[-1].tables and "\t" in line:
            entries[-1].tables[-1].append(line.split("\t"))
    # The copied text may start below the page's heading, which names the game.
    has_heading = "(Stargrave" in lines[0] or "Stargrave" not in text
    parse_roster_page(lines[0] if has_heading else "(Stargrave)", entries, crew_builder)


def parse_roster_page(
    heading: str, entries: Sequence[PageEntry], crew_builder: CrewBuilder
) -> None:
    heading_match = _HEADING_PATTERN.fullmatch(_strip_cost_suffix(heading[:MAX_TITLE_LENGTH]))
    crew_builder.name, game_name = heading_match.groups() if heading_match else ("", "")
    require_stargrave(game_name)
    if len(entries) > MAX_ITEMS:
        raise create_limit_error(f"The roster has {len(entries):,} entries", MAX_ITEMS)
    for entry in entries:
        import_selection(_parse_entry(entry), crew_builder)
    finish_roster(_find_suffix_credits(heading), crew_builder)


def _parse_entry(entry: PageEntry) -> RosterSelection:
    """Parse one figure's `entry`. The export flattens all its descendants into one list."""
    title, quantity = split_quantity(_strip_cost_suffix(entry.heading))
    custom_name, _, name = title.rpartition(" - ")
    if _is_role_or_background(custom_name) and not _is_role_or_background(name):
        custom_name, name = name, custom_name
    return RosterSelection(
        name=name,
        quantity=quantity,
        custom_name=custom_name,
        is_model=_is_role_or_background(name),
        categories=tuple(_list_labelled_items(entry, CATEGORIES_LABEL)),
        profiles=tuple(profile for table in entry.tables for profile in _parse_profiles(*table)),
        children=tuple(
            RosterSelection(*split_quantity(_strip_cost_suffix(item)))
            for item in _list_labelled_items(entry, SELECTIONS_LABEL)
        ),
        credits=_find_suffix_credits(entry.heading),
    )


def _is_role_or_background(name: str) -> bool:
    return bool(parse_role(name) or find_canonical_name("background", name))


def _list_labelled_items(entry: PageEntry, label: str) -> list[str]:
    """Return the items listed in the paragraphs of `entry` that start with `label`."""
    return [
        normalize_text(item)
        for paragraph in map(normalize_text, entry.paragraphs)
        if paragraph.startswith(label)
        for item in parse_list(paragraph.removeprefix(label))
    ]


def _parse_profiles(headings: list[str], *rows: list[str]) -> list[RosterProfile]:
    """Return one profile for each of `rows`. The first of `headings` is the profiles' kind."""
    keys = list(map(normalize_key, headings))
    return [
        RosterProfile(keys[0], cells[0], dict(zip(keys, cells, strict=False)))
        for cells in (list(map(normalize_text, row)) for row in rows)
        if cells and keys
    ]


def _strip_cost_suffix(title: str) -> str:
    return re.sub(r" ?\[[^\[\]]*\]$", "", normalize_text(title))


def _find_suffix_credits(title: str) -> int | None:
    _, bracket, suffix = normalize_text(title).rpartition("[")
    return split_cost(suffix)[1] if bracket else None
