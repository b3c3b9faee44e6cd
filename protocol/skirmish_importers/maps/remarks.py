"""Wording of the remarks on what the import of a map changed."""

from collections.abc import Iterable

from skirmish_rules.maps.table_plan import InchPoint, convert_to_point
from skirmish_rules.maps.validation import format_location

MAX_LISTED_POINTS = 3


def describe_changes(change: str, points: Iterable[InchPoint]) -> str:
    """Return a sentence that says `change` was made at `points`, and lists the first few."""
    locations = list(dict.fromkeys(format_location(convert_to_point(point)) for point in points))
    if omitted_count := len(locations[MAX_LISTED_POINTS:]):
        locations[MAX_LISTED_POINTS:] = [f"and at {omitted_count:,} more"]
    return f"{change} {'; '.join(locations)}."
