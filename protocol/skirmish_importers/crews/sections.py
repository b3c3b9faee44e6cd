"""Section headings, such as `Soldiers (8)`, and the checking of the counts that they state."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.quantities import split_cost
from skirmish_rules.crews.crew_file import CrewMember
from skirmish_rules.plurals import format_count
from skirmish_rules.rulings import MAX_FIGURES_PER_CREW

_HEADING_PATTERN = re.compile(
    r"(?P<prefix>\d\d? ?[x\xd7]? )?(?:(?:the|my|standard|regular|basic|specialist) )?"
    r"(?:leaders?|leadership|officers|heroes|soldiers|specialists?|standard|troops|grunts"
    r"|crew(?: ?members| list)?|roster|list)"
    r"(?P<annotation> ?[(\[][^()\[\]]*[)\]]| [x\xd7] ?\d\d?)?"
    r"(?:$|[ \t]?(?::|[-\N{EN DASH}\N{EM DASH}] )\s?)",
    re.IGNORECASE,
)
_COUNT_PATTERN = re.compile(
    r"[ (\[,x\xd7]*+(\d\d?)(?: ?(?:/|of) ?\d\d?)? ?(?:[x\xd7]|figures|models|minis)?[ )\],]*+",
    re.IGNORECASE,
)


class SectionHeading(NamedTuple):
    """What a heading states about the figures under it."""

    figure_count: int | None = None
    credits: int | None = None
    remainder: str = ""
    """Any other text after the heading, as in `Specialists: Sniper, Medic`."""


class Section(NamedTuple):
    """A heading's position among the figures, and the count that it states."""

    location: str
    start_index: int
    """The index of the section's first figure."""
    figure_count: int | None


def parse_section_heading(text: str) -> SectionHeading | None:
    """Return the heading that `text` starts with, or None if it has none."""
    heading_match = _HEADING_PATTERN.match(text)
    if heading_match is None:
        return None
    suffix = text[heading_match.end() :]
    figure_count, credits, other_text = _parse_annotation(suffix)
    if other_text:
        figure_count = credits = None
    for annotation in filter(None, heading_match.group("prefix", "annotation")):
        stated_count, stated_credits, _ = _parse_annotation(annotation)
        figure_count = figure_count if stated_count is None else stated_count
        credits = stated_credits if credits is None else credits
    return SectionHeading(figure_count, credits, suffix if other_text else "")


def check_section_counts(
    sections: Sequence[Section], members: Sequence[CrewMember], notes: ImportNotes
) -> None:
    """Add a note for each of `sections` whose count disagrees with `members`, in file order."""
    boundaries = sorted({len(members), *(section.start_index for section in sections)})
    for location, start_index, stated_count in sections:
        if stated_count is None:
            continue
        # A section may contain other sections, so it can end at any later heading.
        candidates = [members[start_index:end] for end in boundaries if end > start_index] or [[]]
        if not any(stated_count in _list_valid_counts(figures) for figures in candidates):
            notes.add_note(
                f"{location} states {format_count(stated_count, 'figure')}, "
                f"and has {len(candidates[0])} under it."
            )


def _list_valid_counts(figures: Sequence[CrewMember]) -> list[int]:
    """Return the counts of all `figures`, of the soldiers and of the leaders."""
    soldier_count = sum(figure.role_definition.rank == "soldier" for figure in figures)
    return [len(figures), soldier_count, len(figures) - soldier_count]


def _parse_annotation(text: str) -> SectionHeading:
    """Parse a count and a cost, as in `(3/8, 200cr)`. Any other text is the `remainder`."""
    remainder, credits = split_cost(text)
    count_match = _COUNT_PATTERN.fullmatch(remainder)
    if count_match and int(count_match[1]) <= MAX_FIGURES_PER_CREW:
        return SectionHeading(int(count_match[1]), credits)
    return SectionHeading(None, credits, remainder)
