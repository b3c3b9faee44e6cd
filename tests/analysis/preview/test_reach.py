"""The reach of a move, checked against its paths on seeded random tables."""

from functools import reduce
from operator import xor
from random import Random

import pytest
import shapely

from skirmish_analysis.preview.reach import compute_reach
from skirmish_rules.distances import INCH
from skirmish_rules.presets import get_scenario
from skirmish_rules.table.pathfinding import find_path
from skirmish_rules.turn.movement import build_movement_constraints
from tests.support.ascii_board import make_point, parse_board
from tests.support.random_terrain import (
    MOVING_FIGURE_ID,
    create_clustered_state,
    create_cluttered_table,
    pick_point_near,
)

TOLERANCE = INCH / 10
TABLE_FACTORIES = {
    "relay-station": lambda rng: get_scenario("relay-station").table,
    "cold-store": lambda rng: get_scenario("cold-store").table,
    "brood-pit": lambda rng: get_scenario("brood-pit").table,
    "random": lambda rng: get_scenario(f"random-{rng.randrange(100)}").table,
    "dense walls": lambda rng: create_cluttered_table(rng, 70, 0),
    "dense walls and slow terrain": lambda rng: create_cluttered_table(rng, 50, 12),
}


def build_reach_polygon(state, figure_id):
    rings = compute_reach(state, figure_id, with_power=False).compute_outline()
    return reduce(xor, map(shapely.Polygon, rings), shapely.Polygon())


def is_reachable(constraints, point):
    path = find_path(constraints, point)
    return path is not None and path.cost <= constraints.allowance


def is_near_unreachable_point(constraints, point):
    circle = shapely.Point(point).buffer(TOLERANCE, quad_segs=4).exterior
    return not all(is_reachable(constraints, (round(x), round(y))) for x, y in circle.coords)


@pytest.mark.parametrize("table_name", TABLE_FACTORIES)
def test_reach_agrees_with_paths_to_a_tenth_of_an_inch(table_name):
    rng, reachable_flags = Random(table_name), []
    for _ in range(6):
        state = create_clustered_state(rng, TABLE_FACTORIES[table_name](rng))
        constraints = build_movement_constraints(state, state.figures[MOVING_FIGURE_ID])
        reach_polygon = build_reach_polygon(state, MOVING_FIGURE_ID)
        # Points just beside the outline are the likeliest to disagree.
        vertices = shapely.get_coordinates(reach_polygon).astype(int).tolist()
        points = [pick_point_near(rng, rng.choice(vertices), 300) for _ in range(80)]
        points += [
            pick_point_near(rng, constraints.start, constraints.allowance) for _ in range(40)
        ]
        for point in filter(constraints.can_stop_at, points):
            if reach_polygon.boundary.distance(shapely.Point(point)) > TOLERANCE:
                reachable_flags.append(is_reachable(constraints, point))
                if shapely.contains_xy(reach_polygon, *point):
                    assert reachable_flags[-1]
                elif reachable_flags[-1]:
                    # A gap narrower than twice the tolerance can fall between two rays.
                    assert is_near_unreachable_point(constraints, point)
    assert 30 < sum(reachable_flags) < len(reachable_flags) - 30


def test_reach_excludes_low_terrain_that_the_move_can_cross():
    board = parse_board("G . = . .")
    reach_polygon = build_reach_polygon(board.state, "G")
    assert not shapely.contains_xy(reach_polygon, *make_point(2))
    assert shapely.contains_xy(reach_polygon, *make_point(4, 0.2))
