"""Reduction of BattleScribe's and New Recruit's text exports to the lines of a typed list."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from skirmish_importers.crews.battlescribe import require_stargrave
from skirmish_importers.crews.costs import StatedTotal
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.name_lookup import find_field_name
from skirmish_importers.crews.normalization import strip_bracketed_text
from skirmish_importers.crews.posts.markup import PostLine
from skirmish_importers.crews.quantities import split_cost

_FORCE_PATTERN = re.compile(r"\+\+ [^\n]{0,200}\[[^\[\]\n]{0,80}\]|\+\+ ?\[\d")
_FOOTER_PATTERN = re.compile(
    r"(?:created|exported) with \W?(?:battlescribe|new ?recruit)", re.IGNORECASE
)
_STARGRAVE_PATTERN = re.compile(r"stargrave|standard crew|\d ?cr\b|first mate", re.IGNORECASE)
_FORCE_TITLE_PATTERN = re.compile(r"([^()]*)\((.*)\)[^()]*")
_LIST_TITLE_PATTERN = re.compile(r"(?:(.*) - )?.*? - \[[^\[\]]*\]")
_GENERIC_TITLE_PATTERN = re.compile(
    r"stargrave|(?:stargrave |standard |army )?(?:crew|roster)", re.IGNORECASE
)
_METADATA_PATTERN = re.compile(r"(?:categories|rules|profiles):", re.IGNORECASE)
_PROFILE_PATTERN = re.compile(r"(?:model|weapon|equipment|power):", re.IGNORECASE)
_MODEL_STATS_PATTERN = re.compile(r"\bM: ?\d.*\bH: ?\d+")


def is_battlescribe_text(text: str) -> bool:
    return bool(_FORCE_PATTERN.search(text) or _FOOTER_PATTERN.search(text))


def iter_list_lines(lines: Sequence[PostLine], crew_builder: CrewBuilder) -> Iterator[PostLine]:
    """Yield the sections, figures and selections in `lines`, and record the roster's title.

    Raise `RefusalError` if the roster is for another game.
    """
    is_stargrave = any(_STARGRAVE_PATTERN.search(line.text) for line in lines)
    has_selections_line = is_in_header = True
    for line in lines:
        is_in_header = is_in_header and not (line.is_heading and _is_section(line))
        if is_in_header and (title := _parse_title(line)):
            name, game_name = title
            if not is_stargrave:
                require_stargrave(game_name)
            if not (crew_builder.name or _GENERIC_TITLE_PATTERN.fullmatch(name)):
                crew_builder.name = name
            if (credits := split_cost(line.text)[1]) is not None:
                crew_builder.stated_totals.append(StatedTotal(line.location, credits))
        elif stats_match := _MODEL_STATS_PATTERN.search(line.text):
            yield line._replace(text=stats_match[0]) if line.is_list_item else line
        elif line.text.lower().startswith("selections:"):
            has_selections_line = True
            yield line._replace(text=line.text.partition(":")[2].strip())
        elif _PROFILE_PATTERN.match(line.text) and (has_selections_line or line.cells):
            # Profiles repeat the selections.
            continue
        elif not (_METADATA_PATTERN.match(line.text) or _FOOTER_PATTERN.match(line.text)):
            if not line.is_list_item:
                has_selections_line = bool(line.text.partition(":")[2])
            # An export has no conversation, so each of its lines is an item of the list.
            yield _strip_group_name(line)._replace(is_list_item=not line.is_heading)


def _is_section(line: PostLine) -> bool:
    return _parse_title(line) is None


def _parse_title(line: PostLine) -> tuple[str, str] | None:
    """Return the roster's or force's name in `line`, and the game or catalogue named with it."""
    if list_match := _LIST_TITLE_PATTERN.fullmatch(line.text):
        # The roster's name may be before or after those of the game and the catalogue.
        names = reversed(line.text.split(" - ")[:-1])
        return next(filterfalse(_GENERIC_TITLE_PATTERN.fullmatch, names), ""), list_match[1] or ""
    if line.is_heading and (force_match := _FORCE_TITLE_PATTERN.fullmatch(line.text)):
        return force_match[1].strip(), force_match[2]
    name = strip_bracketed_text(line.text).strip("+ ")
    return (name, "") if "++" in line.text or _GENERIC_TITLE_PATTERN.fullmatch(name) else None


def _strip_group_name(line: PostLine) -> PostLine:
    """Remove the name of a group of selections, as in `• Core Powers: Heal, Lift`."""
    group_name, colon, selections = line.text.partition(":")
    last_word = strip_bracketed_text(group_name).rpartition(" ")[2]
    field = find_field_name(last_word) if line.is_list_item and colon else None
    if field in ("gear", "powers", "armour"):
        return line._replace(text=f"{'powers' if field == 'powers' else 'gear'}:{selections}")
    return line
