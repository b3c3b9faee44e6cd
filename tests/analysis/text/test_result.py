"""The explanation of a match's result, for each way that a match can end and be decided."""

import pytest

from skirmish_analysis.text.events import describe_events
from skirmish_analysis.text.result import describe_result, list_result_notes
from skirmish_rules.commands import ActFor, Concede, EndMatch, Move, Shoot
from skirmish_rules.mission import Mission
from skirmish_rules.state import GM
from tests.support.ascii_board import parse_board

PLAYER_NAMES = {"red": "Ann", "blue": "Bob"}
CARRIER = {"carrying": "data"}
DEAD = {"status": "dead"}
EXIT_MOVE = Move("G", (0, 500))


def describe_board(board):
    return describe_result(board.state, PLAYER_NAMES)


def end_by_ruling(board, winner=None):
    return board.play_command(EndMatch("Time", winner), sender=GM)


def test_crew_leaves_table_while_ahead_on_loot():
    board = parse_board("G . r $", include_reserves=False, G=CARRIER).play_command(EXIT_MOVE, 14)
    assert describe_board(board) == (
        "Red (Ann) wins.",
        "Red has left the table. Red secured more loot than Blue.",
        "Loot: Red (Ann) 1, Blue (Bob) 0.",
    )


def test_crew_with_casualties_leaves_table():
    board = parse_board("G H r $", include_reserves=False, G=CARRIER, H=DEAD)
    reason = describe_board(board.play_command(EXIT_MOVE, 14)).reason
    assert reason.startswith("Red's figures have all left the table or fallen.")


def test_crew_concedes_while_ahead_on_loot():
    board = parse_board("G . r $", G=CARRIER).play_command(EXIT_MOVE).play_command(Concede(), 2)
    assert describe_board(board) == (
        "Blue (Bob) wins.",
        "Red has conceded.",
        "Loot: Red (Ann) 1, Blue (Bob) 0.",
    )


def test_concession_by_gm_is_not_attributed_to_player():
    board = parse_board("G . r . g", g={"seat": "green"})
    board.play_command(ActFor("Absent", "red", Concede()), sender=GM)
    lines = [line.text for line in describe_events(board.events, board.state, GM)]
    assert lines[:2] == ["The GM acts for red: Absent.", "The GM concedes for Red."]
    board.play_command(Concede(), sender="green")
    assert describe_board(board).reason == "Green has conceded. The GM has conceded for Red."
    assert list_result_notes(board.state, []) == ["The GM has conceded for Red."]


def test_tie_break_at_round_limit():
    board = parse_board("G H . r b $", round_limit=1, b=DEAD).advance_round()
    assert describe_board(board) == (
        "Red (Ann) wins.",
        "Round 1 was the last. Red and Blue are tied on loot, "
        "and Red wins the tie-break with more figures not out.",
        "Loot: Red (Ann) 0, Blue (Bob) 0. Figures not out: Red (Ann) 3, Blue (Bob) 2.",
    )


def test_all_loot_gone():
    board = parse_board("G . . r", G=CARRIER).play_command(EXIT_MOVE)
    expected_reason = "The last loot has left the table. Red secured more loot than Blue."
    assert describe_board(board).reason == expected_reason


@pytest.mark.parametrize(
    ("named_winner", "headline", "decision"),
    [
        (None, "Red (Ann) wins.", "Red secured more loot than Blue."),
        ("blue", "Blue (Bob) wins.", "The GM awards it to Blue."),
    ],
)
def test_gm_ends_match(named_winner, headline, decision):
    board = end_by_ruling(parse_board("G . r $", G=CARRIER), named_winner)
    assert describe_board(board)[:2] == (headline, f"The GM has ended the match. {decision}")


def test_open_play_result_does_not_mention_loot():
    board = parse_board("G . r", mode="open", include_reserves=False)
    assert describe_board(board.play_command(Shoot("G", "r"), 20, 2, 10)) == (
        "Red (Ann) wins.",
        "Blue has no figure standing.",
        "Figures not out: Red (Ann) 1, Blue (Bob) 0.",
    )
    board = end_by_ruling(parse_board("G H . r", mode="open"))
    assert describe_board(board).reason.endswith("Red has more figures not out.")


def test_draw_among_four_seats_names_only_tied_seats():
    overrides = {"G": CARRIER, "r": CARRIER, "g": {"seat": "green"}, "y": {"seat": "yellow"}}
    assert describe_board(end_by_ruling(parse_board("G . r . g . y", **overrides)))[:2] == (
        "It is a draw.",
        "The GM has ended the match. Red and Blue are tied on loot and on figures not out.",
    )


def test_conceded_seat_is_not_compared_with_winner():
    board = parse_board("G . r . g $", G=CARRIER, g={"seat": "green", **CARRIER})
    board.play_command(EXIT_MOVE).play_command(Concede())
    assert describe_board(end_by_ruling(board)) == (
        "Green wins.",
        "Red has conceded. The GM has ended the match. Green secured more loot than Blue.",
        "Loot: Red (Ann) 1, Blue (Bob) 0, Green 1.",
    )


@pytest.mark.parametrize(
    ("goal", "named_winner", "headline", "decision"),
    [
        (1, None, "Red (Ann) and Blue (Bob) win.", "needed 1."),
        (2, None, "The creatures win.", "needed 2."),
        (2, "red", "Red (Ann) and Blue (Bob) win.", "needed 2, but the GM awards the win."),
    ],
)
def test_mission_result_compares_loot_with_goal(goal, named_winner, headline, decision):
    board = parse_board("G . r $", G=CARRIER).update_state(mission=Mission(goal, ()))
    assert describe_board(end_by_ruling(board, named_winner))[:2] == (
        headline,
        f"The GM has ended the match. The crews secured 1 token and {decision}",
    )


def test_rewound_ending_takes_no_reason_from_later_state():
    board = parse_board("G . r")
    rewound_state = board.state
    lines = describe_events(board.play_command(Concede()).events, rewound_state)
    assert [line.text for line in lines[-3:-1]] == ["Blue wins.", "The match is over."]
