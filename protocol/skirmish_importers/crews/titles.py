"""Selection of a crew's name from the lines above a sheet's headings or a typed list's figures."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from skirmish_importers.crews.costs import StatedTotal
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.normalization import DATE_REGEX, TIME_REGEX
from skirmish_importers.crews.quantities import split_cost
from skirmish_rules.quoting import quote_value

MAX_TITLE_LENGTH = 999

TITLE_LABEL_PATTERN = re.compile(
    r"(?:(?P<owner>crew|ship)(?:'s)?(?: ?name:?|:|(?=\t))|name:?)\s+", re.IGNORECASE
)
_TITLE_SUFFIX_PATTERN = re.compile(
    r"[ :-]+(crew (sheet|list|roster)|roster|\| ship:.*)$", re.IGNORECASE
)
_METADATA_PATTERN = re.compile(
    r"(?:(?:last |date )?(?:exported|generated|created|printed|saved|updated|modified|posted)"
    r"(?:$| ?:| (?:on|at|by|with|from)\b| \d)"
    r"|(?:player(?: name)?|owner|author|date|version|game(?: system)?|system|campaign|event|source"
    r"|notes?|credits|budget|treasury|ship(?: name)?)(?:$| ?:)"
    rf"|(?:{DATE_REGEX}|{TIME_REGEX})(?![ \w]*[a-z]{{3}})"
    # A row of headings, too few of which are known for it to be read as one.
    r"|(?:name|role|type) ?[,;|])",
    re.IGNORECASE,
)


class TitleCandidate(NamedTuple):
    """A line that may name the crew."""

    location: str
    text: str
    """A tab separates cells."""
    omission_note: str
    """The note to add if the line does not name the crew."""
    is_prominent: bool = False
    """Whether it is preferred to the ship's name and to other unlabelled lines."""


def is_metadata(text: str) -> bool:
    """Return True if `text` describes the file or its owner, as `Exported: 2026-01-03` does."""
    return bool(_METADATA_PATTERN.match(text.partition("\t")[0]))


def resolve_crew_title(candidates: Iterable[TitleCandidate], crew_builder: CrewBuilder) -> None:
    """Name an unnamed crew after the best of `candidates`, and add a note for each other one."""
    for candidate in sorted(candidates, key=_rank_candidate):
        label_match = TITLE_LABEL_PATTERN.match(candidate.text)
        if crew_builder.name or (is_metadata(candidate.text) and not label_match):
            crew_builder.notes.add_note(candidate.omission_note)
        else:
            text = candidate.text[label_match.end() if label_match else 0 :]
            _set_crew_title(candidate.location, text.lstrip("# "), crew_builder)


def _rank_candidate(candidate: TitleCandidate) -> int:
    """Rank the crew's labelled name first, then a prominent line, its ship's name and the rest."""
    if label_match := TITLE_LABEL_PATTERN.match(candidate.text):
        return 2 if (label_match["owner"] or "").lower() == "ship" else 0
    return 1 if candidate.is_prominent else 3


def _set_crew_title(location: str, text: str, crew_builder: CrewBuilder) -> None:
    """Name the crew after `text`, without any cells of metadata or its cost, a stated total."""
    first_cell, *other_cells = text[:MAX_TITLE_LENGTH].split("\t")
    title_cells = list(takewhile(lambda cell: not is_metadata(cell), other_cells))
    if metadata := " ".join(other_cells[len(title_cells) :]):
        crew_builder.notes.add_note(f"{location}: {quote_value(metadata)} is left out.")
    title, total_credits = split_cost(" ".join([first_cell, *title_cells]))
    crew_builder.name = _TITLE_SUFFIX_PATTERN.sub("", title)
    if total_credits is not None:
        crew_builder.stated_totals.append(StatedTotal(location, total_credits))
