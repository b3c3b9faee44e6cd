"""The bot's choice of command in each kind of match state."""

from itertools import islice

import pytest
from msgspec.structs import replace

from skirmish_analysis.lab.simulation import create_random_player, iter_match_steps
from skirmish_bot.policy import choose_command
from skirmish_bot.task_assignment import CrewTasks
from skirmish_rules.commands import (
    ActivateGroup,
    Deploy,
    DropLoot,
    EndActivation,
    EndRound,
    Exert,
    Fight,
    Flame,
    FollowUp,
    GiveOrder,
    PassPhase,
    PickUp,
    Ready,
    Shoot,
    Throw,
    Treat,
    Unlock,
    UseDoor,
    UseMedicKit,
    UsePower,
)
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import SeededDice
from skirmish_rules.evolve import replay_events
from skirmish_rules.legal_actions import list_legal_actions
from skirmish_rules.presets import DEFAULT_CREWS, create_stock_match
from skirmish_rules.state import Loot
from skirmish_rules.table.line_of_sight import compute_line_of_sight
from tests.support.ascii_board import (
    HEAL_POWER,
    SHIELD_POWER,
    make_disabling_wounds,
    make_light_wounds,
    make_point,
    make_weapons,
    parse_board,
)

parametrize_systems = pytest.mark.parametrize("system", SYSTEMS)


def choose_red_command(board, *figure_ids):
    """Make `figure_ids` the only eligible red figures, and return the red bot's command."""
    turn = replace(board.state.turn, eligible=(*figure_ids, "z"))
    board.state = replace(board.state, turn=turn)
    return choose_command(board.state, "red")


def test_bot_deploys_readies_and_then_waits():
    state = replay_events(create_stock_match())
    for expected_command in (Deploy(), Ready()):
        assert choose_command(state, "red") == expected_command
        state = decide_command(state, "red", expected_command, SeededDice(0)).state
    assert choose_command(state, "red") is None


def test_bot_has_no_command_out_of_turn_or_without_seat():
    state = parse_board("G . . . r").state
    assert choose_command(state, "blue") is None
    assert choose_command(state, "gm") is None


def test_loot_is_assigned_to_figure_with_matching_unlock_gear():
    board = parse_board("$ . . . D . P . . . ?", D={"gear": ("deck",)}, P={"gear": ("picks",)})
    assignments = CrewTasks(board.state, "red")
    assert (assignments["D"].goal, assignments["P"].goal) == (make_point(10), make_point(0))


def test_animal_is_not_assigned_loot():
    board = parse_board("D . $", D={"traits": ("animal",), "weapons": ()})
    assert CrewTasks(board.state, "red")["D"].task != "fetch"


def test_bot_approaches_and_unlocks_loot():
    board = parse_board("G . . . . . $")
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == Unlock("G", "$")


def test_bot_moves_around_wall_to_reach_loot():
    board = parse_board("""
        . . # . .
        G . # . $
        . . # . .
        . . # . .
        . . # . .
    """)
    assert choose_red_command(board, "G").to[1] > make_point(0, 4)[1]


def test_bot_picks_up_unlocked_loot():
    board = parse_board("G ?")
    board.state = replace(board.state, loot={"?": Loot("data", make_point(1), locked=False)})
    assert choose_red_command(board, "G") == PickUp("G", "?")


def test_bot_picks_up_loot_in_reach_that_is_assigned_to_ally():
    board = parse_board("G . . . . ? F")
    board.update_state(loot={"?": Loot("data", make_point(5), locked=False)})
    assert CrewTasks(board.state, "red")["F"].task == "fetch"
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == PickUp("G", "?")


def test_bot_moves_away_from_enemy_to_unlock_guarded_loot():
    board = parse_board(
        """
        . . . . .
        . . G . .
        . . $ r .
        . . . . .
        """,
        G={"gear": ("picks",), "weapons": ()},
    )
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == Unlock("G", "$")


def test_carrier_leaves_by_nearest_edge():
    board = parse_board("G . . . . . . . r", G={"carrying": "data", "weapons": ()})
    board.play_command(choose_red_command(board, "G"))
    assert board.state.loot["G's"].secured_by == "red"


@parametrize_systems
def test_bot_prefers_target_without_cover(system):
    board = parse_board(
        """
        G . . . . . . . = a
        . . . . . . . . . .
        . . . . . . . . . .
        . . . . . . . . . b
        """,
        system,
    )
    assert choose_red_command(board, "G") == Shoot("G", "b")


def test_bot_prefers_target_carrying_loot():
    board = parse_board(
        """
        G . . . . . . . . a
        . . . . . . . . . .
        . . . . . . . . . b
        """,
        b={"carrying": "data"},
    )
    assert choose_red_command(board, "G") == Shoot("G", "b")


def test_bot_shoots_and_then_takes_cover():
    board = parse_board("""
        G . . . . . . . . . . . . . . . r
        . . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . . .
        . . . . = . . . . . . . . . . . .
        . . . . = . . . . . . . . . . . .
    """)
    assert choose_red_command(board, "G") == Shoot("G", "r")
    board.play_command(Shoot("G", "r"), 2, 19)
    board.play_command(choose_red_command(board, "G"))
    assert compute_line_of_sight(board.state, board["r"], board["G"]).cover == "heavy"


def test_bot_moves_first_to_bring_target_into_range():
    board = parse_board("G . . . . . . . . . . . . . r", G={"weapons": make_weapons("pistol")})
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == Shoot("G", "r")


@parametrize_systems
def test_melee_figure_charges_and_ranged_figure_shoots(system):
    melee_overrides = {"fight": 7, "shoot": 0, "weapons": make_weapons("pistol", "hand weapon")}
    melee_board = parse_board(
        "G . . . r", system, G=melee_overrides, r={"weapons": make_weapons("pistol")}
    )
    melee_board.play_command(choose_red_command(melee_board, "G"))
    assert choose_red_command(melee_board, "G") == Fight("G", "r")

    ranged_board = parse_board("G . . . r", system, G={"fight": 0, "shoot": 4})
    assert choose_red_command(ranged_board, "G") == Shoot("G", "r")


def test_bot_avoids_fight_that_it_expects_to_lose():
    board = parse_board("G r", r={"fight": 6})
    assert choose_red_command(board, "G") == EndActivation("G")


def test_bot_clears_jam_and_then_shoots():
    board = parse_board("G . . . . . . . . . r", G={"jammed": ("carbine",)})
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == Shoot("G", "r")


def test_bot_approaches_and_treats_downed_friend():
    board = parse_board(
        "M . . . . . F",
        "lethality",
        M={"gear": ("medic kit",)},
        F={"status": "down", "wounds": make_disabling_wounds("torso")},
    )
    board.play_command(choose_red_command(board, "M"))
    assert choose_red_command(board, "M") == Treat("M", "F")


@pytest.mark.parametrize(
    ("system", "injury_overrides"),
    [
        ("margin", {"health_lost": 9, "wounded": True}),
        ("lethality", {"wounds": make_light_wounds(1)}),
    ],
)
def test_bot_heals_friend_with_medic_kit_or_power(system, injury_overrides):
    medic_board = parse_board("M . F", system, M={"gear": ("medic kit",)}, F=injury_overrides)
    assert choose_red_command(medic_board, "M", "F") == UseMedicKit("M", "F")

    mystic_board = parse_board("M . F", system, M={"powers": (HEAL_POWER,)}, F=injury_overrides)
    assert choose_red_command(mystic_board, "M") == UsePower("M", "Heal", "F")


def test_bot_shields_carrier_and_takes_free_move():
    board = parse_board("M . F", M={"powers": (SHIELD_POWER,)}, F={"carrying": "data"})
    assert choose_red_command(board, "M") == UsePower("M", SHIELD_POWER.name, "F")
    board.play_command(UsePower("M", SHIELD_POWER.name, "F"), 15)
    assert choose_red_command(board, "M").with_power


@pytest.mark.parametrize(("activation_roll", "expected_exertion"), [(9, 1), (2, 0)])
def test_bot_exerts_only_for_small_shortfall(activation_roll, expected_exertion):
    board = parse_board("M . F", M={"powers": (HEAL_POWER,)}, F={"health_lost": 5})
    board.play_command(UsePower("M", "Heal", "F"), activation_roll)
    assert choose_command(board.state, "red") == Exert("M", expected_exertion)
    assert choose_command(board.state, "blue") is None


@pytest.mark.parametrize(
    ("loot_kind", "round_limit", "should_drop"),
    [("physical", 10, True), ("data", 10, False), ("physical", 1, False)],
)
def test_bot_drops_physical_loot_to_fight_if_rounds_remain(loot_kind, round_limit, should_drop):
    board = parse_board("G r", round_limit=round_limit, G={"carrying": loot_kind, "fight": 4})
    assert (choose_red_command(board, "G") == DropLoot("G")) == should_drop


def test_immobile_carrier_drops_loot_for_friend():
    carrier_overrides = {
        "carrying": "data",
        "wounds": make_disabling_wounds("left_leg", "right_leg"),
    }
    board = parse_board("G . . F", "lethality", G=carrier_overrides)
    assert choose_red_command(board, "G") == DropLoot("G")
    board.play_command(DropLoot("G"))
    assert choose_red_command(board, "G") == EndActivation("G")
    assert CrewTasks(board.state, "red")["F"].task == "fetch"


def test_escort_activates_in_captain_phase_only_with_useful_action():
    def choose_captain_phase_command(diagram):
        board = parse_board(diagram)
        board.state = replace(board.state, turn=replace(board.state.turn, phase="captain"))
        return choose_red_command(board, "E")

    assert choose_captain_phase_command("E") == PassPhase()
    assert choose_captain_phase_command("E . . . . . . . . . r") == Shoot("E", "r")


def test_open_play_bot_acts_once_per_figure_and_ends_round():
    board = parse_board("G . r", mode="open", include_reserves=False, G={"fight": 0})
    assert choose_command(board.state, "red") == Shoot("G", "r")
    board.play_command(Shoot("G", "r"), 2, 19)
    for expected_command in (EndActivation("G"), EndRound()):
        assert choose_command(board.state, "red") == expected_command
        board.play_command(expected_command)
    assert choose_command(board.state, "red") is None


@pytest.mark.parametrize(("mode", "seat_count"), [("refereed", 2), ("refereed", 4), ("open", 3)])
def test_bot_command_is_legal_and_deterministic_throughout_random_play(mode, seat_count):
    state = replay_events(create_stock_match("lethality", DEFAULT_CREWS[:seat_count], mode=mode))
    players = dict.fromkeys(state.crews, create_random_player(seat_count))
    for _, _, step in islice(iter_match_steps(state, players, SeededDice(seat_count)), 0, 150, 3):
        step_state = step.state
        for seat in step_state.crews:
            if command := choose_command(step_state, seat):
                assert command == choose_command(step_state, seat)
                decide_command(step_state, seat, command, SeededDice(0))
            elif step_state.is_refereed:
                assert list_legal_actions(step_state, seat) == []


CLUSTERED_ENEMIES_DIAGRAM = """
    G . . . . . a
    . . . . . . b
"""


@parametrize_systems
@pytest.mark.parametrize(
    ("weapon_name", "command_type"), [("grenades", Throw), ("flamethrower", Flame)]
)
def test_bot_uses_area_attack_on_clustered_enemies(system, weapon_name, command_type):
    board = parse_board(
        CLUSTERED_ENEMIES_DIAGRAM,
        system,
        G={"weapons": make_weapons(weapon_name, "pistol"), "acts": ("move",), "actions": 1},
    )
    assert isinstance(choose_red_command(board, "G"), command_type)


@parametrize_systems
def test_bot_does_not_fire_into_melee_with_friend(system):
    board = parse_board(
        "G . . . . . r\n. . . . . . H", system, G={"weapons": make_weapons("carbine", "grenades")}
    )
    assert not isinstance(choose_red_command(board, "G"), Shoot | Throw)


def test_bot_throws_smoke_to_screen_carrier():
    thrower_overrides = {"weapons": make_weapons("grenades"), "acts": ("move",), "actions": 1}
    board = parse_board("G F" + " ." * 14 + " r", G=thrower_overrides, F={"carrying": "data"})
    assert choose_red_command(board, "G").smoke


def test_bot_opens_door_on_its_path():
    board = parse_board("G . . . + . . $\n. . . . + . . .\n" + ". . . . | . . .\n" * 9)
    board.play_command(choose_red_command(board, "G"))
    assert choose_red_command(board, "G") == UseDoor("G", "door")


@pytest.mark.parametrize(
    ("winner_overrides", "expected_follow_up"),
    [({"fight": 5}, "stay"), ({"carrying": "data"}, "push")],
)
def test_bot_stays_in_favourable_melee_and_otherwise_pushes(winner_overrides, expected_follow_up):
    board = parse_board("G r", G=winner_overrides, r={"health": 30}).play_command(
        Fight("G", "r"), 12, 9
    )
    assert choose_command(board.state, "red") == FollowUp("G", expected_follow_up)


def test_bot_orders_carrier_not_to_force_combat():
    board = parse_board("G . F", F={"carrying": "data", "activated": True})
    assert choose_red_command(board, "G") == GiveOrder("F", forces_combat=False)


def test_melee_figures_activate_as_group():
    melee_overrides = {"fight": 5, "weapons": make_weapons("hand weapon")}
    board = parse_board(
        "C . . . .\n. . . . r\nE . . . .",
        C=melee_overrides | {"rank": "captain"},
        E=melee_overrides,
    )
    board.update_state(turn=replace(board.state.turn, phase="captain"))
    assert choose_red_command(board, "C", "E") == ActivateGroup("C", ("E",))
