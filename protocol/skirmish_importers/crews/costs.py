"""Reconciliation of the costs and totals that a file states with the catalogue's costs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.name_lookup import find_canonical_name
from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.quantities import parse_cost, parse_count
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.crews.crew_file import MAX_COST, CrewMember
from skirmish_rules.refusal import RefusalError


class StatedTotal(NamedTuple):
    """The credits that a file says its crew, or one section of it, costs."""

    location: str
    credits: int
    section_start_index: int | None = None
    """The index of the section's first figure, or None for the whole crew."""


def resolve_cost(
    location: str, role: str, figure_count: int, fields: FigureFields, notes: ImportNotes
) -> int | None:
    """Return one figure's stated cost if `role` is not in the catalogue, and otherwise None.

    `fields` may state a `cost` for each figure, or a `total_cost` for all `figure_count` of them.
    """
    unit_cost = _parse_stated_cost(location, fields.get("cost"), notes)
    total_cost = _parse_stated_cost(location, fields.get("total_cost"), notes)
    if role in load_roles():
        book_cost = load_roles()[role].credits
        for stated_cost in (unit_cost, total_cost):
            if stated_cost not in (None, book_cost, book_cost * figure_count):
                notes.add_note(
                    f"{location} states {stated_cost:,} credits. "
                    f"The book's cost for one {role.lower()}, {book_cost}, is used."
                )
        return None
    if unit_cost is None and total_cost is not None:
        unit_cost = total_cost if total_cost % figure_count else total_cost // figure_count
    if unit_cost is not None and (figure_count > 1 or total_cost not in (None, unit_cost)):
        notes.add_note(f"{location} is read as {unit_cost:,} credits for each figure.")
    return unit_cost


def has_line_totals(rows: Iterable[FigureFields]) -> bool:
    """Return True if a catalogue role in `rows` shows that `cost` pays for all of a row's count."""
    for fields in rows:
        # An invalid number is reported when its row is added.
        with suppress(RefusalError):
            if role := find_canonical_name("role", fields.get("role")):
                book_cost, count = load_roles()[role].credits, parse_count(fields.get("count"), "")
                if book_cost < book_cost * (count or 1) == parse_cost(fields.get("cost"), ""):
                    return True
    return False


def check_stated_total(
    total: StatedTotal, members: Sequence[CrewMember], notes: ImportNotes
) -> None:
    """Add a note if `total` is not the cost of `members`, which are in the file's order."""
    costs = [member.role_definition.credits for member in members]
    if total.section_start_index is None:
        if total.credits != sum(costs):
            notes.add_note(
                f"{total.location} states a total of {total.credits:,} credits, "
                f"and the figures that were read cost {sum(costs):,}."
            )
    # A section may contain other sections, so it can end at any later figure.
    elif total.credits not in accumulate(costs[total.section_start_index :], initial=0):
        notes.add_note(
            f"{total.location} states {total.credits:,} credits, "
            "which is not what the figures under it cost."
        )


def _parse_stated_cost(location: str, value: object, notes: ImportNotes) -> int | None:
    try:
        cost = parse_cost(value, f"{location}: the cost")
    except RefusalError as error:
        notes.add_note(f"{error.message} It is left out.")
        return None
    if cost is not None and not 0 <= cost <= MAX_COST:
        notes.add_note(f"{location}: the cost, {cost:,}, is not 0 to {MAX_COST:,}. It is left out.")
        return None
    return cost
