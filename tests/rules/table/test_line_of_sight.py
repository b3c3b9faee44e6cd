"""Line of sight, cover and intervening obstructions."""

import pytest

from skirmish_rules.commands import Move, Shoot
from skirmish_rules.decide import find_refusal
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import compute_line_of_sight, trace_terrain_sights
from tests.support.ascii_board import make_point, parse_board


def compute_diagram_line_of_sight(diagram, **overrides):
    board = parse_board(diagram, **overrides)
    return compute_line_of_sight(board.state, board["G"], board["r"])


@pytest.mark.parametrize(
    ("diagram", "expected_cover", "obstruction_count"),
    [
        pytest.param("G . . . . r", "none", 0, id="open ground"),
        pytest.param("G . . . = r", "heavy", 0, id="adjacent solid cover"),
        pytest.param("G . . . * r", "light", 0, id="adjacent soft cover"),
        pytest.param("G . . . ~ r", "none", 0, id="rough ground"),
        pytest.param("G . . . : r", "none", 0, id="window"),
        pytest.param("G . . = . r", "none", 1, id="distant cover"),
        pytest.param("G . . . r =", "none", 0, id="cover behind target"),
        pytest.param("G = . . . r", "none", 0, id="cover adjacent to shooter"),
        pytest.param("G = r", "heavy", 0, id="cover adjacent to both"),
        pytest.param("G . * . = . = r", "heavy", 2, id="several pieces"),
        pytest.param("G . H . b . r", "none", 2, id="friend and enemy between"),
        pytest.param("G H . . . r", "none", 0, id="figure adjacent to shooter"),
        pytest.param("G . . . r b", "none", 0, id="figure behind target"),
    ],
)
def test_cover_and_obstruction_count_follow_from_terrain(
    diagram, expected_cover, obstruction_count
):
    line_of_sight = compute_diagram_line_of_sight(diagram)
    assert (line_of_sight.clear, line_of_sight.cover, line_of_sight.between) == (
        True,
        expected_cover,
        obstruction_count,
    )


def test_fallen_figure_is_not_obstruction():
    assert compute_diagram_line_of_sight("G . . b . . r", b={"status": "down"}).between == 0


def test_cover_requires_target_within_half_inch():
    assert compute_diagram_line_of_sight("G . . = r", r={"at": make_point(4.5)}).cover == "heavy"
    assert compute_diagram_line_of_sight("G . . = r", r={"at": make_point(4.501)}).cover == "none"


def test_target_inside_soft_terrain_has_light_cover():
    assert compute_diagram_line_of_sight("G . . * r", r={"at": make_point(3)}).cover == "light"


@pytest.mark.parametrize(
    ("terrain_symbol", "row", "crossed_line_count", "expected_visibility"),
    [
        ("#", 0.0, 5, (False, "none", 0)),
        ("#", 0.1, 4, (True, "heavy", 0)),
        ("#", 0.4, 3, (True, "heavy", 0)),
        ("#", 0.6, 2, (True, "light", 0)),
        ("=", 0.9, 1, (True, "light", 0)),
        ("=", 1.0, 0, (True, "none", 0)),
        ("*", 0.4, 3, (True, "light", 0)),
        ("*", 0.6, 2, (True, "none", 1)),
    ],
)
def test_cover_depends_on_number_of_crossed_sight_lines(
    terrain_symbol, row, crossed_line_count, expected_visibility
):
    diagram = f"G {'. ' * 18} {terrain_symbol} r"
    line_of_sight = compute_diagram_line_of_sight(
        diagram, G={"at": make_point(0, row)}, r={"at": make_point(20, row)}
    )
    assert sum(line.crosses != "nothing" for line in line_of_sight.lines) == crossed_line_count
    assert (line_of_sight.clear, line_of_sight.cover, line_of_sight.between) == expected_visibility


def test_best_adjacent_piece_is_cover_and_other_is_obstruction():
    line_of_sight = compute_diagram_line_of_sight("G . . . . = * r", r={"at": make_point(6.2)})
    assert (line_of_sight.cover, line_of_sight.between) == ("heavy", 1)


def test_one_unblocked_sight_line_gives_line_of_sight():
    lines_of_sight = [
        compute_diagram_line_of_sight("G . . # . r", r={"at": make_point(5, row / 20)})
        for row in range(25)
    ]
    clear_line_counts = [
        sum(line.crosses == "nothing" for line in line_of_sight.lines)
        for line_of_sight in lines_of_sight
    ]
    assert {0, 1} <= set(clear_line_counts)
    assert [line_of_sight.clear for line_of_sight in lines_of_sight] == [
        count > 0 for count in clear_line_counts
    ]


def test_window_passes_shots_but_no_figure():
    board = parse_board("G . : . . r")
    assert find_refusal(board.state, "red", Shoot("G", "r")) is None
    assert board.get_refusal_code(Move("G", make_point(3), (make_point(1),))) == "blocked"


def test_batch_gives_each_pair_its_own_sight():
    board = parse_board("a . # . G . . = b\n.\n.\n. . . . c")
    point_pairs = [(board["G"].point, board[target_id].point) for target_id in "abca"]
    sights = trace_terrain_sights(get_geometry(board.state), point_pairs)
    assert [(sight.clear, sight.cover) for sight in sights] == [
        (False, "none"),
        (True, "heavy"),
        (True, "none"),
        (False, "none"),
    ]
