"""Grenades: the throw roll, scatter, blast and smoke."""

import pytest
import shapely

from skirmish_analysis.preview.preview import preview_command
from skirmish_rules.commands import Catch, Move, Situation, Throw
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import SeededDice
from skirmish_rules.events import AttackDeclared, GrenadeScattered, RollJudged
from skirmish_rules.legal_actions import list_legal_actions
from skirmish_rules.table.line_of_sight import compute_line_of_sight
from tests.support.ascii_board import list_target_ids, make_point, make_weapons, parse_board

GRENADE_OVERRIDES = {"weapons": make_weapons("grenades", "carbine")}
LAUNCHER_OVERRIDES = {"weapons": make_weapons("grenade launcher")}
THROW_COMMAND, SMOKE_COMMAND = Throw("G", make_point(5)), Throw("G", make_point(3), smoke=True)
MISS_ROLLS = 2, 19


def test_throw_roll_adds_shoot_and_visibility_bonus_against_target_number_twelve():
    board = parse_board("G", G=GRENADE_OVERRIDES).play_command(THROW_COMMAND, 8)
    assert board.get_single_event(RollJudged) == RollJudged((("shoot", 2), ("seen", 2)), 12, True)


def test_throw_over_wall_takes_penalties_for_moving_and_launcher():
    board = (
        parse_board(". G . #", G=LAUNCHER_OVERRIDES)
        .play_command(Move("G", make_point(0)))
        .play_command(Throw("G", make_point(15)), 12)
    )
    assert dict(board.get_single_event(RollJudged).terms) == {
        "shoot": 2,
        "moved": -1,
        "launcher": -1,
    }


def test_blast_has_plus_three_bonus_and_one_and_half_inch_radius():
    board = parse_board("G . . H . . r . b", G=GRENADE_OVERRIDES | {"wounded": True}).play_command(
        THROW_COMMAND, 15, *MISS_ROLLS, *MISS_ROLLS
    )
    assert list_target_ids(board) == ["H", "r"]
    assert {event.attack for event in board.list_events(AttackDeclared)} == {(("blast", 3),)}


def test_blast_cover_is_measured_from_impact_point_and_walls_block_it():
    exposed_board = parse_board("G . = r", G=GRENADE_OVERRIDES).play_command(
        THROW_COMMAND, 15, *MISS_ROLLS
    )
    assert dict(exposed_board.get_single_event(AttackDeclared).defence) == {"fight": 2}
    covered_board = parse_board("G . . . . . = r", G=GRENADE_OVERRIDES).play_command(
        THROW_COMMAND, 15, *MISS_ROLLS
    )
    assert dict(covered_board.get_single_event(AttackDeclared).defence) == {
        "fight": 2,
        "heavy_cover": 4,
    }
    assert (
        list_target_ids(
            parse_board("G . . . . . # r", G=GRENADE_OVERRIDES).play_command(THROW_COMMAND, 15)
        )
        == []
    )


def test_missed_throw_scatters_by_shortfall_and_can_hit_thrower():
    board = parse_board("G . . . . r", G=GRENADE_OVERRIDES | {"health": 1}).play_command(
        THROW_COMMAND, 4, 9, 19, 2
    )
    assert board.get_single_event(GrenadeScattered) == GrenadeScattered(4000, 9, False)
    assert (board["G"].status, board["r"].health) == ("out", 12)


def test_grenade_scattering_beyond_six_inches_or_off_table_is_lost():
    assert (
        parse_board("G", G=GRENADE_OVERRIDES)
        .play_command(THROW_COMMAND, 1)
        .get_single_event(GrenadeScattered)
        .lost
    )
    assert (
        parse_board("G", G=GRENADE_OVERRIDES)
        .play_command(THROW_COMMAND, 7, 12)
        .get_single_event(GrenadeScattered)
        .lost
    )


def test_only_launcher_jams_and_only_on_throw_roll():
    assert parse_board("G", G=LAUNCHER_OVERRIDES).play_command(THROW_COMMAND, 1)["G"].jammed == (
        "grenade launcher",
    )
    assert not parse_board("G", G=GRENADE_OVERRIDES).play_command(THROW_COMMAND, 1)["G"].jammed
    assert (
        not parse_board("G . . . . r", G=LAUNCHER_OVERRIDES)
        .play_command(THROW_COMMAND, 15, 1, 5)["G"]
        .jammed
    )


@pytest.mark.parametrize(
    ("diagram", "thrower_overrides", "throw_command", "expected_code"),
    [
        ("G", {}, THROW_COMMAND, "no_such_weapon"),
        ("G", GRENADE_OVERRIDES, Throw("G", make_point(7)), "out_of_range"),
        ("G", GRENADE_OVERRIDES, Throw("G", make_point(-2)), "off_table"),
        ("G", GRENADE_OVERRIDES, Throw("G", targets=("z",)), "point_needed"),
        ("G r", GRENADE_OVERRIDES, THROW_COMMAND, "engaged"),
    ],
)
def test_illegal_throw_is_refused(diagram, thrower_overrides, throw_command, expected_code):
    assert (
        parse_board(diagram, G=thrower_overrides).get_refusal_code(throw_command) == expected_code
    )


def test_smoke_blocks_line_of_sight_but_not_movement():
    board = parse_board("G . . . . . . . r", G=GRENADE_OVERRIDES).play_command(SMOKE_COMMAND, 15)
    assert not compute_line_of_sight(board.state, board["r"], board["G"]).clear
    assert board.is_legal(Move("G", make_point(6)))


def test_smoke_does_not_block_blast():
    assert list_target_ids(
        parse_board("G . . . . . % r", G=GRENADE_OVERRIDES).play_command(
            THROW_COMMAND, 15, *MISS_ROLLS
        )
    ) == ["r"]


@pytest.mark.parametrize(("expiry_roll", "remaining_features"), [(5, []), (6, ["smoke 1"])])
def test_smoke_expires_on_roll_of_one_to_five_at_end_of_later_rounds(
    expiry_roll, remaining_features
):
    board = parse_board("G", G=GRENADE_OVERRIDES).play_command(SMOKE_COMMAND, 15).end_phase(20, 1)
    assert list(board.end_phase(expiry_roll, 20, 1).state.features) == remaining_features


def test_throw_preview_clamps_blast_to_range_and_lists_targets():
    board = parse_board("G . . . . . . r", G=GRENADE_OVERRIDES)
    preview = preview_command(board.state, "red", Throw("G", make_point(20)))
    assert (preview.objection, preview.label) == (None, "Grenade at r (blue)")
    assert shapely.Polygon(preview.template).contains(shapely.Point(make_point(7)))
    assert [(target.figure, target.chance) for target in preview.caught] == [("r", 0.65)]


def test_open_play_thrower_names_targets_again_after_scatter():
    throw_command = Throw("G", targets=("r", "b"))
    board = parse_board("G r b", mode="open", G=GRENADE_OVERRIDES)
    assert list_target_ids(board.play_command(throw_command, 8, *MISS_ROLLS, *MISS_ROLLS)) == [
        "r",
        "b",
    ]
    assert (
        board.play_command(throw_command, 6, 3).get_refusal_code(throw_command) == "choice_pending"
    )
    assert list_target_ids(board.play_command(Catch("G", ("b",)), *MISS_ROLLS)) == ["b"]


@pytest.mark.parametrize(
    ("catch_situation", "expected_covers"),
    [(None, ["heavy", "light"]), (Situation(), ["none", "none"])],
)
def test_scattered_grenade_keeps_declared_cover_unless_restated(catch_situation, expected_covers):
    modifiers = {"situation": Situation("heavy"), "caught": {"b": Situation("light")}}
    board = parse_board("G r b", mode="open", G=GRENADE_OVERRIDES)
    state = board.play_command(Throw("G", targets=("r", "b"), **modifiers), 6, 3).state
    assert Catch("G", ("r", "b"), **modifiers) in list_legal_actions(state, "red")
    step = decide_command(state, "red", Catch("G", ("r", "b"), catch_situation), SeededDice(0))
    assert [attack.situation.cover for attack in step.attack_declarations] == expected_covers


@pytest.mark.parametrize("system", SYSTEMS)
def test_blast_records_declaration_for_each_target(system):
    state = parse_board("G . . H . . r", system, G=GRENADE_OVERRIDES | {"shoot": 10}).state
    step = decide_command(state, "red", THROW_COMMAND, SeededDice(0))
    assert [declaration.target_id for declaration in step.attack_declarations] == ["H", "r"]


@pytest.mark.parametrize(("throw_roll", "is_lost"), [(3, False), (2, True)])
def test_six_inch_scatter_lands_and_seven_inch_scatter_is_lost(throw_roll, is_lost):
    board = parse_board("G", G=GRENADE_OVERRIDES | {"shoot": 1}).play_command(
        THROW_COMMAND, throw_roll, *([] if is_lost else [6])
    )
    scatter_event = board.get_single_event(GrenadeScattered)
    assert (scatter_event.distance, scatter_event.lost) == (7000 if is_lost else 6000, is_lost)


def test_smoke_diameter_is_four_inches():
    [smoke_feature] = (
        parse_board("G", G=GRENADE_OVERRIDES)
        .play_command(Throw("G", make_point(3, 3), smoke=True), 15)
        .state.features.values()
    )
    min_x, min_y, max_x, max_y = shapely.Polygon(smoke_feature.piece.outline).bounds
    assert (max_x - min_x, max_y - min_y) == pytest.approx((4000, 4000), abs=20)
