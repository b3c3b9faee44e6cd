"""The result of parsing a map file of any format."""

from typing import NamedTuple

from skirmish_rules.maps.table_plan import TablePlan


class ParsedMap(NamedTuple):
    plan: TablePlan
    remarks: list[str]
    """What the plan could not include."""
    square_inches: float | None = None
    """The side of a grid square, or None for a table file or an image, which have no grid."""
    has_ambiguous_windows: bool = False
    """Whether the format writes a window and an open door alike."""
