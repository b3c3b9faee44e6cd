"""Doors, screens and barriers."""

import pytest

from skirmish_analysis.preview.labels import describe_command
from skirmish_rules.commands import Move, Shoot, UseDoor
from skirmish_rules.table.line_of_sight import compute_line_of_sight
from skirmish_rules.table.terrain import Piece
from skirmish_rules.turn.doors import compute_door_approach_point
from tests.support.ascii_board import make_point, parse_board

DOOR_DIAGRAM = (
    """
    . . | . .
    . G + . r
    . . + . .
    . . | . .
"""
    + "    . . | . .\n" * 8
)
USE_DOOR_COMMAND = UseDoor("G", "door")


def test_closed_door_blocks_sight_and_movement():
    board = parse_board(DOOR_DIAGRAM)
    assert board.get_refusal_code(Shoot("G", "r")) == "no_line_of_sight"
    assert not board.is_legal(Move("G", make_point(3, 3)))


def test_opening_door_replaces_move_and_unblocks_sight_and_movement():
    board = parse_board(DOOR_DIAGRAM).play_command(USE_DOOR_COMMAND)
    assert board.is_legal(Shoot("G", "r"))
    assert board.is_legal(Move("G", make_point(3, 4)))


@pytest.mark.parametrize(("origin_y", "expected_y"), [(5000, 9250), (15_000, 11_750)])
def test_thick_door_is_approached_from_outside_on_both_sides(origin_y, expected_y):
    outline = (9000, 10_000), (11_000, 10_000), (11_000, 11_000), (9000, 11_000)
    approach_point = compute_door_approach_point(Piece("door", "door", outline), (10_000, origin_y))
    assert approach_point == (10_000, expected_y)


def test_figure_can_shoot_and_then_close_door():
    board = (
        parse_board(DOOR_DIAGRAM)
        .play_command(USE_DOOR_COMMAND)
        .advance_round()
        .play_command(Shoot("G", "r"), 2, 19)
    )
    assert describe_command(board.state, USE_DOOR_COMMAND) == "Shut door"
    assert not compute_line_of_sight(
        board.play_command(USE_DOOR_COMMAND).state, board["r"], board["G"]
    ).clear


def test_door_cannot_close_on_figure():
    assert (
        parse_board(DOOR_DIAGRAM, Z={"at": (2600, 2400)})
        .play_command(USE_DOOR_COMMAND)
        .get_refusal_code(USE_DOOR_COMMAND)
        == "no_room"
    )


def test_using_door_requires_non_animal_within_one_inch():
    assert (
        parse_board(DOOR_DIAGRAM, G={"at": make_point(0, 1)}).get_refusal_code(USE_DOOR_COMMAND)
        == "out_of_range"
    )
    assert (
        parse_board(DOOR_DIAGRAM, G={"traits": ("animal",)}).get_refusal_code(USE_DOOR_COMMAND)
        == "animal"
    )
    assert parse_board("G").get_refusal_code(USE_DOOR_COMMAND) == "no_such_door"


def test_screen_blocks_only_sight_and_barrier_blocks_shots_and_movement():
    direct_move = Move("G", make_point(3), via=(make_point(1),))
    screen_board, barrier_board = parse_board("G . % . . . . r"), parse_board("G . ! . . . . r")
    assert screen_board.get_refusal_code(Shoot("G", "r")) == "no_line_of_sight"
    assert screen_board.is_legal(direct_move)
    assert compute_line_of_sight(barrier_board.state, barrier_board["G"], barrier_board["r"]).clear
    assert (
        barrier_board.get_refusal_code(Shoot("G", "r"))
        == barrier_board.get_refusal_code(direct_move)
        == "blocked"
    )
