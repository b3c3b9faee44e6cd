"""Paths, checked against a brute-force oracle on seeded random tables."""

from math import cos, inf, radians, sin
from random import Random

import pytest
import shapely
from msgspec.structs import replace

from skirmish_rules.distances import BASE_DIAMETER, CONTACT_TOLERANCE, measure_distance, measure_gap
from skirmish_rules.maps.random_table import generate_random_table
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.path_graph import TILED_ESTIMATE_WEIGHT
from skirmish_rules.table.pathfinding import find_move_toward, find_path
from skirmish_rules.table.shapes import build_piece_polygon
from skirmish_rules.table.terrain import SLOW_KINDS
from tests.support.ascii_board import make_point, parse_board
from tests.support.path_oracle import compute_oracle_costs
from tests.support.random_terrain import (
    MOVING_FIGURE_ID,
    build_terrain_union,
    create_clustered_state,
    create_cluttered_table,
    pick_point_near,
)

ALLOWANCE = 6_000

REFRACTION_TOLERANCE = 1.14
"""The cheapest path bends where it enters slow terrain, and a search of corners does not. The
oracle has more corners, so some happen to lie where it should bend."""


def pick_free_points(rng, constraints, max_offset, count):
    points = (pick_point_near(rng, constraints.start, max_offset) for _ in range(count))
    return list(filter(constraints.can_stop_at, points))


def assert_path_is_legal(state, path):
    """Check `path` and its cost with shapely alone."""
    line = shapely.LineString(path.points)
    slow_length = line.intersection(build_terrain_union(state.table, *SLOW_KINDS)).length
    assert path.cost == pytest.approx(line.length + slow_length, abs=len(path.points))
    for piece in state.table.terrain:
        if piece.kind == "wall":
            # A wall's corners are bevelled, so a base may overlap one slightly.
            assert line.distance(build_piece_polygon(piece)) >= 0.9 * piece.clearance
    walls = build_terrain_union(state.table, "wall")
    for figure in state.figures.values():
        gap_line = shapely.shortest_line(line, shapely.Point(figure.at))
        is_near = measure_distance(figure.at, path.points[0]) <= ALLOWANCE + BASE_DIAMETER
        if figure.id != MOVING_FIGURE_ID and is_near and not gap_line.intersects(walls):
            assert gap_line.length >= BASE_DIAMETER - 3
            if (
                figure.seat == "blue"
                and measure_gap(path.points[-1], figure.at) > CONTACT_TOLERANCE
            ):
                assert gap_line.length >= BASE_DIAMETER + CONTACT_TOLERANCE


def compare_with_oracle(state, goals, max_distance, tolerance):
    """Check the path to each of `goals`, and return how many of those had to turn."""
    constraints = get_movement_constraints(state, state.figures[MOVING_FIGURE_ID], ALLOWANCE)
    oracle_costs = compute_oracle_costs(
        state.table, constraints.start, goals, constraints.figure_points, max_distance
    )
    indirect_count = 0
    for goal, oracle_cost in zip(goals, oracle_costs, strict=True):
        path = find_path(constraints, goal)
        if path is not None:
            assert_path_is_legal(state, path)
            assert constraints.build_path(path.points) == path
            indirect_count += len(path.points) > 2
        if oracle_cost < max_distance:
            assert path is not None
            assert path.cost <= tolerance * oracle_cost + 1
    return indirect_count


@pytest.mark.parametrize(
    ("create_table", "tolerance"),
    [
        pytest.param(lambda rng: create_cluttered_table(rng, 40, 0), 1.005, id="walls"),
        pytest.param(
            lambda rng: create_cluttered_table(rng, 20, 8),
            REFRACTION_TOLERANCE,
            id="walls and slow terrain",
        ),
        pytest.param(
            lambda rng: generate_random_table(rng.randrange(100)).table,
            REFRACTION_TOLERANCE,
            id="random tables",
        ),
    ],
)
def test_path_within_one_move_matches_oracle(create_table, tolerance):
    rng, indirect_count = Random(1), 0
    for _ in range(4):
        state = create_clustered_state(rng, create_table(rng))
        constraints = get_movement_constraints(state, state.figures[MOVING_FIGURE_ID], ALLOWANCE)
        goals = pick_free_points(rng, constraints, ALLOWANCE * 2 // 3, 40)
        indirect_count += compare_with_oracle(state, goals, ALLOWANCE, tolerance)
    assert indirect_count > 20


@pytest.mark.parametrize(
    ("wall_count", "is_tiled", "tolerance"),
    [(25, False, 1.005), (55, True, TILED_ESTIMATE_WEIGHT)],
)
def test_distant_path_matches_oracle(wall_count, is_tiled, tolerance):
    rng = Random(2)
    table = create_cluttered_table(rng, wall_count, 0, size=20_000)
    state = create_clustered_state(rng, table, [MOVING_FIGURE_ID])
    constraints = get_movement_constraints(state, state.figures[MOVING_FIGURE_ID], ALLOWANCE)
    assert constraints.graph.root_tile.is_divided == is_tiled
    goals = pick_free_points(rng, constraints, 14_000, 100)
    assert compare_with_oracle(state, goals, inf, tolerance) > 10


def test_path_does_not_depend_on_earlier_queries():
    def find_paths(goals):
        rng = Random(3)
        state = create_clustered_state(rng, create_cluttered_table(rng, 60, 8))
        constraints = get_movement_constraints(state, state.figures[MOVING_FIGURE_ID], ALLOWANCE)
        constraints.geometry.constraints_cache.clear()
        return {goal: find_path(constraints, goal) for goal in goals}

    goals = [(x, y) for x in range(1_000, 16_000, 3_000) for y in range(1_000, 16_000, 3_000)]
    assert find_paths(goals) == find_paths(reversed(goals))


def test_path_goes_to_another_doorway_if_a_friend_blocks_the_nearest():
    board = parse_board("""
        . . . # . . . . . . . .
        G . . H . . . . . . . .
        . . . # . . . . . . . .
        . . . . . . . . . . . .
        . . . . . . . . . . . .
        . . . # . . . . . . . .
    """)
    path = find_path(get_movement_constraints(board.state, board["G"], 6000), make_point(11, 1))
    assert max(y for _, y in path.points) > make_point(0, 3)[1]


@pytest.mark.parametrize("degrees", range(0, 45, 9))
def test_path_goes_around_a_friend_that_the_figure_touches(degrees):
    board = parse_board("G . H")
    x, y = make_point(10, 10)
    dx, dy = (round(BASE_DIAMETER * function(radians(degrees))) for function in (cos, sin))
    figures = {"G": replace(board["G"], at=(x, y)), "H": replace(board["H"], at=(x + dx, y + dy))}
    state = replace(board.state, figures=figures)
    constraints = get_movement_constraints(state, figures["G"], 6000)
    assert find_path(constraints, (x + 3 * dx, y + 3 * dy)).cost < 4_500


def test_move_toward_distant_goal_uses_full_allowance():
    board = parse_board("G . ~ .")
    path = find_move_toward(get_movement_constraints(board.state, board["G"], 6000), make_point(20))
    assert 5990 <= path.cost <= 6000
    assert path.points[-1][0] > make_point(5)[0]


def test_move_toward_goal_stops_at_requested_distance():
    board = parse_board("G")
    constraints = get_movement_constraints(board.state, board["G"], 6000)
    end_point = find_move_toward(constraints, make_point(5), 1500).points[-1]
    assert 1490 <= measure_distance(end_point, make_point(5)) <= 1500
    assert find_move_toward(constraints, make_point(1), 1500) is None
