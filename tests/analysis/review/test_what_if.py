"""What-if reports under other damage systems, and the match report."""

from functools import cache

import pytest

from skirmish_analysis.review.report import build_match_report
from skirmish_analysis.review.what_if import Casualty, build_what_if_report, describe_step_by_system
from skirmish_bot.policy import choose_command
from skirmish_rules.catalogue.definitions import load_powers
from skirmish_rules.commands import (
    Adjust,
    Concede,
    EndActivation,
    Move,
    PassPhase,
    Ready,
    Reinforce,
    Shoot,
)
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.damage.lethality import Lethality
from skirmish_rules.decide import decide_command, find_refusal
from skirmish_rules.dice import SeededDice, TypedDice
from skirmish_rules.events import AttackDeclared, MatchForked
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match
from tests.support.ascii_board import make_point
from tests.support.power_fixtures import create_power_board, make_power_command
from tests.support.recorded_steps import RecordedStep


class StepLog(list):
    def __init__(self, opening_events):
        super().__init__([RecordedStep(len(opening_events), "host", None, opening_events)])
        self.state = replay_events(opening_events)

    def play_command(self, seat, command, dice):
        step = decide_command(self.state, seat, command, dice)
        self.append(RecordedStep(self[-1].seq + len(step.events), seat, command, step.events))
        self.state = step.state

    @property
    def events(self):
        return [event for step in self for event in step.events]


@cache
def play_bot_match(system):
    step_log, dice = StepLog(create_stock_match(system, round_limit=4)), SeededDice(3)
    while step_log.state.result is None:
        seat, command = next(
            (seat, bot_command)
            for seat in step_log.state.crews
            if (bot_command := choose_command(step_log.state, seat))
        )
        step_log.play_command(seat, command, dice)
    return step_log


def play_scripted_match(*scripted_steps, system="margin"):
    step_log = StepLog(create_stock_match(system, mode="open"))
    for seat, command, *faces in (("red", Ready()), ("blue", Ready()), *scripted_steps):
        step_log.play_command(seat, command, TypedDice(faces))
    return step_log


def play_three_shots():
    """Play three shots. The first reduces b10 to 0 Health under `rulebook`, but not `margin`."""
    return play_scripted_match(
        ("red", Shoot("r4", "b10"), 15, 16),
        ("red", Shoot("r5", "b10"), 3, 15),
        ("blue", Shoot("b4", "r10"), 20, 2),
    )


@pytest.mark.parametrize("system", ["margin", "lethality"])
def test_what_if_under_played_system_does_not_diverge(system):
    report = build_what_if_report(play_bot_match(system), SYSTEMS[system])
    assert (report.parting, bool(report.attacks)) == (None, True)
    assert all(
        comparison.played == comparison.other for comparison in (*report.attacks, *report.falls)
    )


@pytest.mark.parametrize("played_system", ["margin", "lethality"])
@pytest.mark.parametrize("other_system", SYSTEMS)
def test_what_if_compares_every_attack_deterministically(played_system, other_system):
    step_log = play_bot_match(played_system)
    report = build_what_if_report(step_log, SYSTEMS[other_system])
    assert len(report.attacks) == sum(
        isinstance(event, AttackDeclared) for event in step_log.events
    )
    assert sum(attack.other != "could not be made" for attack in report.attacks) > 5
    assert report == build_what_if_report(step_log, SYSTEMS[other_system])


def test_what_if_reports_casualties_and_first_refused_command():
    step_log = play_three_shots()
    report = build_what_if_report(step_log, SYSTEMS["rulebook"])
    assert [(attack.played, attack.other) for attack in report.attacks] == [
        ("5 damage, stunned", "10 damage, out"),
        ("miss", "could not be made"),
        ("20 damage, out", "19 damage, out"),
    ]
    assert report.parting.seq == step_log[4].seq
    assert "Scrap is out" in report.parting.why_not
    dog_casualty = next(casualty for casualty in report.falls if casualty.figure == "b10")
    assert (dog_casualty.played, dog_casualty.other) == (None, Casualty(step_log[3].seq, 1, "out"))


def test_ruling_after_divergence_applies_under_both_systems():
    step_log = play_three_shots()
    step_log.play_command("gm", Adjust("fell in the pit", "b5", status="out"), TypedDice([]))
    casualty = build_what_if_report(step_log, SYSTEMS["rulebook"]).falls[-1]
    assert (casualty.figure, casualty.other) == ("b5", casualty.played)


def play_marginal_summons():
    """Summon a drone with a roll that passes under `margin`, and fails under `rulebook`.

    There G is wounded, which penalizes the roll, and has too little Health to exert.
    """
    board = create_power_board("G . . . . r", G={"health_lost": 10})
    step_log = StepLog([MatchForked("source", 1, board.state)])
    drone_roll = TypedDice([load_powers()["Drone"].activation])
    step_log.play_command("red", make_power_command("Drone"), drone_roll)
    step_log.play_command("red", EndActivation("G"), TypedDice([]))
    [drone_id] = step_log.state.figures.keys() - board.state.figures.keys()
    return step_log, drone_id


@pytest.mark.parametrize(
    "create_command", [EndActivation, lambda drone_id: Move(drone_id, make_point(2, 2))]
)
def test_histories_part_when_drone_that_was_never_summoned_activates(create_command):
    step_log, drone_id = play_marginal_summons()
    while find_refusal(step_log.state, "red", EndActivation(drone_id)):
        step_log.play_command(step_log.state.turn.seat, PassPhase(), TypedDice([20, 3]))
    step_log.play_command("red", create_command(drone_id), TypedDice([]))
    parting = build_what_if_report(step_log, SYSTEMS["rulebook"]).parting
    assert parting.seq == step_log[-1].seq
    assert parting.why_not == "G's drone would not have been in the match."


def test_histories_part_when_drone_that_was_never_summoned_is_shot():
    step_log, drone_id = play_marginal_summons()
    step_log.play_command("red", PassPhase(), TypedDice([]))
    step_log.play_command("blue", Shoot("r", drone_id), TypedDice([10, 15]))
    parting = build_what_if_report(step_log, SYSTEMS["rulebook"]).parting
    assert parting.seq == step_log[-1].seq
    assert parting.why_not == "G's drone would not have been in the match."


def test_histories_part_when_figure_would_take_id_of_unsummoned_drone():
    step_log, _ = play_marginal_summons()
    step_log.play_command(
        "gm",
        Reinforce("late", "red", step_log.state.figures["Z"].profile, make_point(9, 9)),
        TypedDice([]),
    )
    parting = build_what_if_report(step_log, SYSTEMS["rulebook"]).parting
    assert parting.seq == step_log[-1].seq


def test_step_is_described_under_each_system_with_same_attack_dice():
    step_log = play_three_shots()
    lines_by_system = describe_step_by_system(
        play_scripted_match().state, step_log[3], list(SYSTEMS.values())
    )
    assert list(lines_by_system) == list(SYSTEMS)
    assert all("rolled 15 + 3 Shoot" in lines[0].working[0] for lines in lines_by_system.values())
    assert "10 damage" in lines_by_system["rulebook"][1].text


def test_two_shots_at_one_target_keep_their_own_dice():
    """The gunner's wound makes its first shot miss. With better armour it has none, and hits."""
    torso_faces, fatal_faces = (3, 3, 4), (1, 1, 1)
    step_log = play_scripted_match(
        ("red", Shoot("r4", "b5"), 15, 2, 5, 10, 10, *torso_faces),
        ("blue", Shoot("b5", "r4", second="r4"), 10, 10, 17, 3, *fatal_faces, *torso_faces),
        system="lethality",
    )
    _, *burst = build_what_if_report(step_log, Lethality(unarmoured=7)).attacks
    assert [(shot.played, shot.other) for shot in burst] == [
        ("miss", "light (torso)"),
        ("dying (torso)", "dying (torso)"),
    ]


def test_match_report_has_figure_stats_fates_and_dice_stats():
    step_log = play_three_shots()
    step_log.play_command("blue", Concede(), TypedDice([4]))
    report = build_match_report(step_log.events, step_log.state)
    stats_by_figure = {figure_stats.figure: figure_stats for figure_stats in report.figures}
    assert report.headline.startswith("Red wins.")
    assert (
        stats_by_figure["b4"].hits,
        stats_by_figure["b4"].damage,
        stats_by_figure["b4"].felled,
    ) == (1, 20, 1)
    assert (stats_by_figure["r5"].attacks, stats_by_figure["r5"].hits) == (1, 0)
    assert (
        stats_by_figure["r10"].fate,
        stats_by_figure["r1"].fate,
        stats_by_figure["b1"].fate,
    ) == (
        "dies",
        "survives",
        "got away",
    )
    red_dice_stats, blue_dice_stats = report.luck["red"], report.luck["blue"]
    assert (
        red_dice_stats.rolls,
        red_dice_stats.mean,
        blue_dice_stats.mean,
        blue_dice_stats.twenties,
    ) == (4, 6, 17, 1)
    assert red_dice_stats.deviations < 0 < blue_dice_stats.deviations
    assert blue_dice_stats.expected_hits == 13 / 25
