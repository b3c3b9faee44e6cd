"""Detection of the narrow gaps near which a figure may block its allies."""

import pytest

from skirmish_bot.chokepoints import is_near_narrow_gap
from skirmish_rules.table.geometry import TableGeometry
from skirmish_rules.table.terrain import Piece, Table


@pytest.mark.parametrize(
    ("polylines", "is_expected"),
    [
        pytest.param([], False, id="open ground"),
        pytest.param([[(9, 0), (9, 20)]], False, id="straight wall"),
        pytest.param([[(9, 11), (9, 9), (11, 9)]], False, id="concave corner"),
        pytest.param([[(9, 0), (9, 8)], [(9, 12), (9, 20)]], False, id="wide doorway"),
        pytest.param([[(9, 0), (9, 9)], [(9, 11), (9, 20)]], True, id="narrow doorway"),
        pytest.param([[(1, 9), (19, 9), (19, 11), (1, 11)]], True, id="corridor of one piece"),
    ],
)
def test_narrow_gap_is_detected_only_where_two_bases_cannot_pass(polylines, is_expected):
    walls = tuple(
        Piece("wall", "wall", tuple((x * 1000, y * 1000) for x, y in polyline), thin=True)
        for polyline in polylines
    )
    geometry = TableGeometry(Table("map", 20_000, 20_000, walls), ())
    assert is_near_narrow_gap(geometry, (10_000, 10_000)) == is_expected
