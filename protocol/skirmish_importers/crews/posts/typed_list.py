"""Parser for a typed list: each line is a figure, its details, a heading, a total or a remark."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.normalization import TIME_REGEX
from skirmish_importers.crews.posts.continuation import is_continuation, is_heading_for
from skirmish_importers.crews.posts.figure_draft import FigureDraft
from skirmish_importers.crews.posts.line_structure import (
    find_unlisted_role,
    is_column_header,
    is_conversation,
    split_figures,
)
from skirmish_importers.crews.posts.list_summary import ListSummary
from skirmish_importers.crews.posts.markup import PostLine
from skirmish_importers.crews.posts.terms import Term, parse_terms
from skirmish_importers.crews.posts.wording import is_sentence
from skirmish_importers.crews.quantities import (
    COUNTS_BY_WORD,
    split_cost,
)
from skirmish_importers.crews.sections import SectionHeading, parse_section_heading
from skirmish_importers.crews.titles import TITLE_LABEL_PATTERN, is_metadata
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.crews.validation import LEADER_ROLES
from skirmish_rules.plurals import format_count
from skirmish_rules.quoting import quote_value


class TypedListParser:
    """Adds the figures of a list to a `CrewBuilder`, with a note for each line that it omits."""

    def __init__(self, crew_builder: CrewBuilder, summary: ListSummary) -> None:
        self._summary = summary
        self._crew_builder, self._notes = crew_builder, crew_builder.notes
        self._draft: FigureDraft | None = None
        self._last_numbers_by_role: dict[str, int] = {}

    def parse_lines(self, lines: Sequence[PostLine]) -> None:
        for line, next_line in zip_longest(lines, lines[1:]):
            self._parse_line(line, next_line)
        self._add_draft()

    def _parse_line(self, line: PostLine, next_line: PostLine | None) -> None:
        text = self._parse_section_heading(line)
        if not text or is_column_header(text):
            return
        terms = parse_terms(text)
        has_role = any(term.kind == "role" for term in terms)
        if self._is_labelled_title(line, has_role):
            self._summary.add_title_line(line)
        elif not has_role and self._summary.parse_total(line, self._is_figure_cost(line)):
            return
        elif is_conversation(line, terms) or (is_metadata(line.text) and not has_role):
            self._notes.add_note(line.describe_omission())
        elif has_role:
            self._parse_figures(line, terms)
        elif self._draft and is_continuation(self._draft, line, terms):
            self._add_details(self._draft, line, terms)
        elif self._is_title(line, next_line, terms):
            self._summary.add_title_line(line)
        elif figure_terms := find_unlisted_role(line, terms, self._is_sibling(line, next_line)):
            self._parse_figures(line, figure_terms)
        elif terms:
            self._notes.add_note(line.describe_omission())

    def _parse_section_heading(self, line: PostLine) -> str:
        """Return the text of `line` after any section heading, such as `Soldiers (70cr):`."""
        heading = parse_section_heading(line.text)
        if heading is None:
            return line.text
        self._add_draft()
        self._crew_builder.add_section(line.location, heading)
        return heading.remainder

    def _is_figure_cost(self, line: PostLine) -> bool:
        """Return True if a cost on `line`, with no label, would be the current figure's."""
        draft, (_, credits) = self._draft, split_cost(line.text)
        if draft is None or draft.fields.keys() & {"cost", "total_cost"}:
            return False
        role = load_roles().get(draft.role)
        return line.depth > draft.line.depth or role is None or role.credits == credits

    def _is_labelled_title(self, line: PostLine, has_role: bool) -> bool:
        """Return True for `Crew: X` or `Ship: X` anywhere, and for `Name: X` above every figure."""
        label_match = TITLE_LABEL_PATTERN.match(line.text)
        if label_match is None or has_role:
            return False
        # Below the leaders, `Crew: Gunfighter` lists soldiers.
        is_crew_section = parse_section_heading(line.text) is not None
        has_figures = bool(self._draft or self._crew_builder.members)
        return not has_figures or (bool(label_match["owner"]) and not is_crew_section)

    def _is_title(self, line: PostLine, next_line: PostLine | None, terms: list[Term]) -> bool:
        """Return True if `line` precedes every figure, and is only a name and perhaps a total."""
        if self._draft or self._crew_builder.members or re.search(TIME_REGEX, line.text):
            return False
        title, credits = split_cost(line.text)
        if is_sentence(title) or not terms or terms[0].kind == "label":
            return False
        if line.is_heading:
            return True
        other_terms = [term for term in terms if not term.has_field("total_cost")]
        # A count in words, as in `Seven Samurai`, is not enough to make the first line a figure.
        has_count_word = title.partition(" ")[0].lower() in COUNTS_BY_WORD
        if not has_count_word and find_unlisted_role(
            line, other_terms, self._is_sibling(line, next_line)
        ):
            return False
        is_set_apart = next_line is not None and (
            next_line.number > line.number + 1 or next_line.depth != line.depth
        )
        max_role_cost = max(role.credits for role in load_roles().values())
        return credits is None or credits > max_role_cost or is_set_apart

    def _is_sibling(self, line: PostLine, next_line: PostLine | None) -> bool:
        """Return True if `line` is an item of the same list as a figure."""
        is_adjacent = next_line and (next_line.number, next_line.depth) == (
            line.number + 1,
            line.depth,
        )
        next_terms = parse_terms(next_line.text) if next_line and is_adjacent else []
        roles_below = [term.value["role"] for term in next_terms if term.kind == "role"]
        if self._draft is None:
            # A list starts with its leaders, so an item above them is its title.
            return line.is_list_item and any(role not in LEADER_ROLES for role in roles_below)
        figure_line = self._draft.line
        is_aligned = (figure_line.depth, figure_line.is_list_item) == (
            line.depth,
            line.is_list_item,
        )
        is_between_figures = bool(roles_below) and figure_line.number == line.number - 1
        return is_aligned and (line.is_list_item or is_between_figures)

    def _add_details(self, draft: FigureDraft, line: PostLine, terms: list[Term]) -> None:
        if draft.is_plural and draft.names and not draft.has_count and terms[0].kind == "unknown":
            # Under a heading such as `Troopers:`, each line names a figure with its own gear.
            self._add_draft()
            self._draft = draft = FigureDraft(draft.line, draft.role, self._notes)
            draft.is_plural = True
        for term in terms:
            draft.add_term(term, line)
        # A label on a line of its own also applies to the lines under it.
        if terms[-1].kind != "label" and any(term.kind == "label" for term in terms):
            draft.label = None

    def _parse_figures(self, line: PostLine, terms: list[Term]) -> None:
        for index, (role_term, *other_terms) in enumerate(split_figures(terms)):
            role, draft = role_term.value["role"], self._draft
            if index or draft is None or not is_heading_for(draft, role, line):
                self._add_draft()
            elif draft.has_count:
                self._notes.add_note(draft.line.describe_omission())
            elif "total_cost" in draft.fields:
                heading = SectionHeading(credits=draft.fields["total_cost"])
                self._crew_builder.add_section(draft.line.location, heading)
            self._draft = draft = FigureDraft(line, role, self._notes)
            for term in (role_term, *other_terms):
                draft.add_term(term, line)
            draft.label = None

    def _add_draft(self) -> None:
        """Add the figures of the current draft, if any, to the crew."""
        draft, self._draft = self._draft, None
        if draft is None:
            return
        location, quoted_text = draft.line.location, quote_value(draft.line.text)
        if draft.number is not None:
            is_ordinal = self._last_numbers_by_role.get(draft.role) == draft.number - 1
            if draft.number == 1 or (is_ordinal and not draft.is_plural):
                self._last_numbers_by_role[draft.role] = draft.number
            else:
                draft.fields["count"] = draft.number
                if not draft.is_plural and f"({draft.number})" not in draft.line.text:
                    count_text = format_count(draft.number, "figure")
                    self._notes.add_note(f"{location}: {quoted_text} is read as {count_text}.")
        elif draft.is_plural and not draft.names and "count" not in draft.fields:
            self._notes.add_note(
                f"{location}: {quoted_text} has no count, and is read as 1 figure."
            )
        for fields in draft.iter_figure_fields():
            self._crew_builder.add_figure(location, fields)
