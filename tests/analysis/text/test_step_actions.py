"""The split of a step's commentary into actions, each with its side and its own dice."""

from itertools import pairwise

from skirmish_analysis.text.events import describe_events
from skirmish_rules.commands import (
    ActFor,
    Adjust,
    EndActivation,
    EndRound,
    FollowUp,
    Move,
    PassPhase,
    Shoot,
)
from skirmish_rules.events import DiceRolled, FigureMoved
from skirmish_rules.mission import Mission
from skirmish_rules.state import CREATURES, GM
from tests.support.ascii_board import make_point, make_weapons, parse_board

ANIMAL = {"weapons": make_weapons("hand weapon")}


def list_actions(board, sender="red"):
    """Return `(side, first line, die faces)` for each action in the latest step of `board`."""
    lines = describe_events(board.events, board.state, sender)
    first_lines = [line for line in lines if line.first_event is not None]
    bounds = pairwise([*(line.first_event for line in first_lines), None])
    return [
        (line.side, line.text, list_faces(board.events[start_index:end_index]))
        for line, (start_index, end_index) in zip(first_lines, bounds, strict=True)
    ]


def list_faces(events):
    return [face for event in events if isinstance(event, DiceRolled) for face in event.faces]


def make_mission_board(diagram, **overrides):
    board = parse_board(diagram, include_reserves=False, **overrides)
    return board.update_state(mission=Mission(1, ()))


def test_each_creature_action_has_its_own_dice():
    board = make_mission_board("G . . 1 . 2 # 3", **{"1": ANIMAL, "2": ANIMAL | {"move": 0}})
    assert list_actions(board.end_phase(12, 9, 3)) == [
        ("red", "Red passes the rest of the phase.", []),
        (None, "Creature phase", []),
        (CREATURES, '1 moves 2".', []),
        (CREATURES, "1 fights G (red): 1 wins by 3.", [12, 9]),
        (CREATURES, '3 wanders 6".', [3]),
        (None, "Round 2", []),
        (None, "Soldier phase", []),
    ]


def test_creature_phase_that_resumes_after_choice_is_separate_from_choice():
    board = make_mission_board("G 1 . . . . . . . . 2", **{"1": ANIMAL}).end_phase(9, 12)
    assert list_actions(board.play_command(FollowUp("G", "push"), 2, 19))[:2] == [
        ("red", "1 is pushed back.", []),
        (CREATURES, "2 shoots at G (red): a miss.", [2, 19]),
    ]


def test_initiative_dice_including_rerolls_belong_to_new_round():
    board = parse_board("G . r").end_phase(7, 7, 3, 20)
    assert list_actions(board, "blue") == [
        ("blue", "Blue passes the rest of the phase.", []),
        (None, "Round 2", [7, 7, 3, 20]),
        (None, "Soldier phase", []),
    ]


def test_last_step_separates_shot_loot_salvage_survival_and_result():
    board = parse_board("G . r $", include_reserves=False, G={"carrying": "data"})
    assert list_actions(board.play_command(Shoot("G", "r"), 20, 2, 15, 10)) == [
        ("red", "G (red) shoots at r (blue): a critical hit by 18.", [20, 2]),
        ("red", "Red secures data loot.", []),
        ("red", "Red finds a token left behind.", [15]),
        ("blue", "r (blue) recovers after the match.", [10]),
        (None, "Red wins.", []),
    ]


def test_carrying_loot_off_table_is_one_action():
    board = parse_board("G . r $", G={"carrying": "data"}).play_command(Move("G", (0, 500)))
    assert len(list_actions(board)) == 1


def test_death_at_round_end_is_separate_from_pass():
    board = parse_board("G H . r", "lethality", H={"status": "dying", "dies": 1}).end_phase(20, 1)
    assert list_actions(board, "blue")[1] == ("red", "H (red) dies.", [])


def test_ruling_is_one_action_of_no_side():
    board = parse_board("G . r").play_command(Move("G", make_point(0, 1)))
    board.play_command(Adjust("Cheated", "G", status="dead"), sender=GM)
    assert list_actions(board, GM) == [(None, "The GM rules: Cheated.", [])]
    assert board.describe_events()[1:] == ["G (red) dies."]


def test_command_that_gm_sends_for_seat_belongs_to_seat():
    board = parse_board("G . r").play_command(
        ActFor("Away", "red", Shoot("G", "r")), 2, 19, sender=GM
    )
    assert list_actions(board, GM) == [("red", "The GM acts for red: Away.", [2, 19])]


def test_pass_names_every_figure_that_loses_its_activation():
    board = parse_board("G H J . r").play_command(EndActivation("H"))
    assert board.describe_events() == ["H (red) is done."]
    assert board.play_command(PassPhase()).describe_events() == [
        "Red passes the rest of the phase.",
        "G, J and Z lose their activations.",
    ]


def test_ending_open_play_round_singles_out_no_figure():
    board = parse_board("G . r", mode="open").play_command(EndRound(), sender=GM)
    assert board.describe_events() == ["Round 2"]


def test_move_over_slow_ground_states_length_and_cost():
    move = FigureMoved("G", ((500, 500), (3500, 500), (3500, 1800)), cost=6000)
    (line,) = describe_events([move], parse_board("G . . . r").state, "red")
    assert line.text == 'G (red) moves 4.3", which costs 6".'
