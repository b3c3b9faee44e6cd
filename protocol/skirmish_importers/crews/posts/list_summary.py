"""The lines of a typed list that describe the whole crew: its title and its totals."""

import re

from skirmish_importers.crews.costs import StatedTotal
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.posts.markup import PostLine
from skirmish_importers.crews.quantities import (
    AMOUNT_REGEX,
    CURRENCY_REGEX,
    convert_amount,
    find_stated_total,
)
from skirmish_importers.crews.titles import TitleCandidate, resolve_crew_title

_BARE_TOTAL_PATTERN = re.compile(
    rf"(?:cost|credits|points)?\W*({AMOUNT_REGEX}) ?(?:{CURRENCY_REGEX}|(?:{CURRENCY_REGEX} ?)?"
    rf"(?:/|of|out of) ?\d+ ?{CURRENCY_REGEX}?)\W*",
    re.IGNORECASE,
)
_BUDGET_PATTERN = re.compile(
    r"\b(?:sub-?totals?|totals?|budget|left(?:over)?|remaining|spare|unspent|banked|treasury|upgrades?)\b"
    r"|^credits\b",
    re.IGNORECASE,
)
_FIGURE_COUNT_PATTERN = re.compile(r"\b(\d{1,3}) (?:figures|models|minis)\b", re.IGNORECASE)


class ListSummary:
    """Collects titles and totals, which can be resolved only once every figure is known."""

    def __init__(self, crew_builder: CrewBuilder) -> None:
        self._crew_builder, self._notes = crew_builder, crew_builder.notes
        self._title_lines: list[PostLine] = []
        self._figure_count_lines: list[tuple[PostLine, int]] = []

    def add_title_line(self, line: PostLine) -> None:
        self._title_lines.append(line)

    def parse_total(self, line: PostLine, is_figure_cost: bool) -> bool:
        """Record or note `line` and return True, if it is about the crew's total or its budget.

        With `is_figure_cost`, a line that is only a cost is not a total.
        """
        credits = find_stated_total(line.text)
        bare_match = _BARE_TOTAL_PATTERN.fullmatch(line.text)
        if credits is None and bare_match and not is_figure_cost:
            credits = convert_amount(bare_match[1])
        if count_match := _FIGURE_COUNT_PATTERN.search(line.text):
            self._figure_count_lines.append((line, int(count_match[1])))
        if credits is not None:
            self._crew_builder.stated_totals.append(StatedTotal(line.location, credits))
        elif _BUDGET_PATTERN.search(line.text) and re.search(r"\d", line.text):
            self._notes.add_note(line.describe_omission())
        elif not count_match:
            return False
        return True

    def resolve_summary(self) -> None:
        """Choose the crew's title, and check any stated number of figures."""
        headings_first = sorted(self._title_lines, key=lambda line: not line.is_heading)
        candidates = (
            TitleCandidate(
                line.location, line.text.rstrip(":"), line.describe_omission(), is_prominent=True
            )
            for line in headings_first
        )
        resolve_crew_title(candidates, self._crew_builder)
        member_count = len(self._crew_builder.members)
        for line, stated_count in self._figure_count_lines:
            if stated_count != member_count:
                self._notes.add_note(
                    f"{line.location} states {stated_count} figures, "
                    f"and the list has {member_count}."
                )
