"""Movement and line of sight in imported corridors one inch wide."""

import pytest
from msgspec.structs import replace

from skirmish_importers.maps.reader import import_map, import_playable_map
from skirmish_rules.evolve.state_updates import update_figure
from skirmish_rules.table.line_of_sight import can_see_target
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.pathfinding import find_path
from skirmish_rules.turn.doors import compute_door_approach_point
from tests.support.map_fixtures import (
    CORRIDOR_DOORS,
    CORRIDOR_PILLARS,
    CORRIDOR_WALLS,
    create_initial_state,
    make_map_file,
    make_universal_vtt,
)


def create_corridor_state(extra_walls=(), **figure_points):
    state = create_initial_state(
        import_playable_map(
            make_map_file(
                make_universal_vtt((24, 24), [*CORRIDOR_WALLS, *extra_walls], CORRIDOR_DOORS)
            ),
            2,
        )
    )
    for figure_id, point in figure_points.items():
        state = update_figure(state, figure_id, at=point)
    return state


def make_constraints(state):
    return get_movement_constraints(state, state.figures["r1"], 40_000)


def test_corridor_map_imports_without_warnings_and_with_one_zone_per_room():
    _, validation_result = import_map(
        make_map_file(make_universal_vtt((24, 24), CORRIDOR_WALLS, CORRIDOR_DOORS)), 2
    )
    assert (validation_result.faults, validation_result.remarks) == ((), ())
    assert validation_result.zones[1].south <= 6 < 18 <= validation_result.zones[0].north


@pytest.mark.parametrize("extra_walls", [(), CORRIDOR_PILLARS], ids=["few walls", "many walls"])
def test_path_follows_bends_and_passes_between_doors(extra_walls):
    path = find_path(
        make_constraints(create_corridor_state(extra_walls, r1=(14_500, 21_000))), (5_500, 3_000)
    )
    assert 25_000 < path.cost < 27_000


def test_doors_are_reachable_from_corridor():
    state = create_corridor_state(r1=(7_000, 10_500))
    for door in state.features.values():
        assert make_constraints(state).can_stop_at(
            compute_door_approach_point(door.piece, (7_000, 10_500))
        )


def test_enemy_in_corridor_blocks_movement():
    state = create_corridor_state(r1=(14_500, 17_000), b1=(14_500, 14_000))
    assert make_constraints(state).build_path(((14_500, 17_000), (14_500, 12_000))) is None


def test_enemy_behind_wall_can_be_passed_but_not_touched():
    state = create_corridor_state(r1=(14_500, 17_000), b1=(15_380, 14_000))
    assert make_constraints(state).build_path(((14_500, 17_000), (14_500, 12_000))).cost == 5_000
    assert make_constraints(state).build_path(
        ((14_500, 17_000), (14_500, 14_000), (14_500, 12_000))
    )
    assert not make_constraints(state).can_stop_at((14_370, 14_000))
    single_figure_state = replace(state, figures={"r1": state.figures["r1"]})
    assert make_constraints(single_figure_state).can_stop_at((14_370, 14_000))


def test_base_overlapping_wall_is_hidden_from_far_side():
    state = create_corridor_state(r1=(14_600, 17_000), b1=(15_370, 12_000))
    assert not can_see_target(state, state.figures["r1"], state.figures["b1"])
