"""Simulated bot matches and the confidence intervals that summarize them."""

from collections import Counter

import pytest

from skirmish_analysis.lab import simulation
from skirmish_analysis.lab.estimates import estimate_mean, estimate_rate
from skirmish_analysis.lab.series_summary import summarize_series
from skirmish_analysis.lab.simulation import SeriesConfig, assign_participants, simulate_match
from skirmish_rules.damage import SYSTEMS
from tests.support.ascii_board import make_light_wounds, parse_board

parametrize_systems = pytest.mark.parametrize("system", SYSTEMS)


@parametrize_systems
def test_bot_match_ends_with_casualties_and_secured_loot(system):
    match_summary = simulate_match(SeriesConfig(system, seed=1), 0)
    assert match_summary.ending != "unfinished"
    assert match_summary.casualties
    assert match_summary.loot_secured


@parametrize_systems
def test_bot_beats_random_player(system):
    match_summary = simulate_match(SeriesConfig(system, seed=1, against="random"), 1)
    assert [
        participant.player_kind
        for participant in match_summary.participants
        if participant.seat == match_summary.winner
    ] == ["bot"]


@parametrize_systems
def test_open_play_bot_match_ends(system):
    match_summary = simulate_match(SeriesConfig(system, seed=1, mode="open"), 0)
    assert match_summary.ending != "unfinished"
    assert match_summary.command_counts["EndRound"]


def test_three_seat_bot_match_ends():
    assert simulate_match(SeriesConfig("margin", seed=1, seats=3), 0).ending != "unfinished"


def test_match_is_determined_by_seed_and_index():
    series_config = SeriesConfig("margin", seed=1, mode="open")
    assert simulate_match(series_config, 0) == simulate_match(series_config, 0)
    assert simulate_match(series_config, 0) != simulate_match(
        SeriesConfig("margin", seed=2, mode="open"), 0
    )


def test_bot_is_assigned_every_crew_and_seat_equally_often():
    series_config = SeriesConfig("margin", seed=1, against="random")
    lineups = [assign_participants(series_config, match_index) for match_index in range(24)]
    assignment_counts = Counter(
        participant
        for lineup in lineups
        for participant in lineup
        if participant.player_kind == "bot"
    )
    assert list(assignment_counts.values()) == [3] * 8


def test_match_exceeding_step_limit_is_unfinished_not_drawn(monkeypatch):
    monkeypatch.setattr(simulation, "MAX_STEP_COUNT", 4)
    series_config = SeriesConfig("margin", seed=1)
    series_summary = summarize_series(series_config, [simulate_match(series_config, 0)])
    assert (series_summary.finished, series_summary.draws.count) == (0, 0)
    assert series_summary.commands == {"Deploy": 2, "Ready": 2}
    assert "Shoot" in series_summary.unused_commands


@pytest.mark.parametrize(
    ("success_count", "trial_count", "expected_lower_bound", "expected_upper_bound"),
    [(0, 10, 0, 0.2775), (5, 10, 0.2366, 0.7634), (10, 10, 0.7225, 1)],
)
def test_rate_estimate_has_wilson_interval(
    success_count, trial_count, expected_lower_bound, expected_upper_bound
):
    assert (
        estimate_rate(success_count, trial_count).low,
        estimate_rate(success_count, trial_count).high,
    ) == pytest.approx((expected_lower_bound, expected_upper_bound), abs=1e-4)


@pytest.mark.parametrize(
    ("samples", "expected_lower_bound", "expected_upper_bound"),
    [
        ([4], None, None),
        ([8, 10, 12], 5.031, 14.969),
        ([9, 11] * 10, 9.520, 10.480),
        ([0, 1], 0, 6.853),
    ],
)
def test_mean_estimate_has_student_t_interval(samples, expected_lower_bound, expected_upper_bound):
    assert (estimate_mean(samples).low, estimate_mean(samples).high) == pytest.approx(
        (expected_lower_bound, expected_upper_bound), abs=1e-3
    )


@pytest.mark.parametrize(("system", "expected_penalty"), [("margin", 2), ("hit-points", 0)])
def test_worst_penalty_in_health_systems_is_wounded_penalty(system, expected_penalty):
    assert (
        simulate_match(SeriesConfig(system, seed=1, mode="open"), 0).worst_penalty
        == expected_penalty
    )


def test_worst_penalty_counts_light_wounds_but_not_strain():
    board = parse_board("G . r", "lethality", G={"wounds": make_light_wounds(3), "strain": (4,)})
    assert simulation._compute_worst_penalty(board.state) == 3


@pytest.mark.parametrize(("match_index", "system"), list(enumerate(SYSTEMS)))
def test_mixed_series_match_finishes_and_replays(match_index, system):
    match_summary = simulate_match(SeriesConfig(system, seed=2, mixed=True), match_index)
    assert (
        match_summary.ending != "unfinished",
        match_summary.is_replayable,
        bool(match_summary.attempted_powers),
    ) == (
        True,
        True,
        True,
    )
