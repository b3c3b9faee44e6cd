"""Stock and seeded random tables: symmetry, doors, missions and loot."""

import pytest
import shapely
from msgspec.structs import replace

from skirmish_rules import presets
from skirmish_rules.distances import measure_distance
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import CREATURES
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.pathfinding import find_path
from skirmish_rules.table.shapes import build_piece_polygon
from tests.support.ascii_board import parse_board

parametrize_scenarios = pytest.mark.parametrize(
    "scenario", presets.load_scenarios().values(), ids=presets.load_scenarios()
)


@parametrize_scenarios
def test_stock_table_is_invariant_under_90_degree_rotation(scenario):
    table_size = scenario.table.width
    pieces = {(piece.kind, frozenset(piece.outline)) for piece in scenario.table.terrain}
    assert {
        (kind, frozenset((table_size - y, x) for x, y in outline)) for kind, outline in pieces
    } == pieces
    assert all(build_piece_polygon(piece).is_valid for piece in scenario.table.terrain)


@parametrize_scenarios
@pytest.mark.parametrize("seat_count", [2, 3, 4])
def test_zones_are_disjoint_and_equidistant_from_loot(scenario, seat_count):
    layout = scenario.layouts[seat_count]
    central_token, *seat_tokens = layout.loot
    assert central_token[1] == (scenario.table.width // 2, scenario.table.height // 2)
    assert [kind for kind, _ in seat_tokens] == ["data", "physical"] * (
        4 if layout.mission else seat_count
    )
    zone_centres = [
        ((zone.west + zone.east) // 2, (zone.north + zone.south) // 2) for zone in layout.zones
    ]
    distance_tuples = {
        tuple(
            measure_distance(centre, point)
            for _, point in (central_token, *seat_tokens[2 * seat_index : 2 * seat_index + 2])
        )
        for seat_index, centre in enumerate(zone_centres)
    }
    assert len(distance_tuples) == 1
    zone_polygons = [
        shapely.box(zone.west, zone.north, zone.east, zone.south) for zone in layout.zones
    ]
    assert shapely.union_all(zone_polygons).area == seat_count * zone_polygons[0].area


def test_every_loot_token_is_reachable():
    state = replay_events(presets.create_stock_match(crew_names=presets.DEFAULT_CREWS))
    constraints = get_movement_constraints(
        replace(state, figures={}), parse_board("G", G={"at": (18_000, 35_000)})["G"], 0
    )
    for point in state.get_loot_points().values():
        assert get_geometry(state).can_stand_at(point)
        assert find_path(constraints, point) is not None


def test_random_table_is_determined_by_name():
    assert (
        presets.get_scenario("random-42")
        == presets.get_scenario("random-42")
        != presets.get_scenario("random-43")
    )
    assert presets.get_scenario("random") == presets.get_scenario("random-0")
    with pytest.raises(RefusalError, match="no table"):
        presets.get_scenario("random-x")


@pytest.mark.parametrize("seed", range(12))
def test_random_table_is_rotationally_symmetric_with_passable_gaps(seed):
    scenario = presets.get_scenario(f"random-{seed}")
    table_size, terrain = scenario.table.width, scenario.table.terrain
    pieces = {(piece.kind, frozenset(piece.outline)) for piece in terrain}
    assert {
        (kind, frozenset((table_size - y, x) for x, y in outline)) for kind, outline in pieces
    } == pieces
    assert len(terrain) >= 16
    token_points = [shapely.Point(point) for _, point in scenario.layouts[4].loot]
    shapes = [*map(build_piece_polygon, terrain), *token_points]
    assert all(
        shape.distance(other_shape) > 1200
        for index, shape in enumerate(shapes)
        for other_shape in shapes[:index]
    )


def test_stock_doors_become_closed_features():
    state = replay_events(presets.create_stock_match(table="cold-store"))
    assert [door.open for door in state.features.values()] == [False] * 8
    assert all(piece.kind != "door" for piece in state.table.terrain)


def test_single_seat_match_requires_refereed_mission():
    state = replay_events(presets.create_stock_match(crew_names=["wardens"], table="brood-pit"))
    assert list(state.crews) == ["red"]
    assert len(state.list_crew_figures(CREATURES)) == sum(
        not arrival.round for arrival in state.mission.arrivals
    )
    for options in ({}, {"table": "brood-pit", "mode": "open"}):
        with pytest.raises(RefusalError, match="2 to 4 seats"):
            presets.create_stock_match(crew_names=["wardens"], **options)


@pytest.mark.parametrize("table_name", presets.load_scenarios())
def test_every_loot_token_is_on_open_ground(table_name):
    state = replay_events(
        presets.create_stock_match(crew_names=presets.DEFAULT_CREWS, table=table_name)
    )
    assert all(map(get_geometry(state).can_stand_at, state.get_loot_points().values()))


@pytest.mark.parametrize("name", [*presets.load_scenarios(), "random-1", "random-2"])
def test_table_is_thirty_or_thirty_six_inches_square(name):
    table = presets.get_scenario(name).table
    assert (table.width, table.height) in {(30_000, 30_000), (36_000, 36_000)}


@pytest.mark.parametrize("seat_count", [2, 3, 4])
def test_loot_is_one_central_token_and_one_of_each_kind_per_crew(seat_count):
    central_token, *seat_tokens = replay_events(
        presets.create_stock_match(crew_names=presets.DEFAULT_CREWS[:seat_count])
    ).loot.values()
    assert central_token.at == (18_000, 18_000)
    assert (
        sorted(token.kind for token in seat_tokens)
        == ["data"] * seat_count + ["physical"] * seat_count
    )
