"""Repair of imported and drawn plans: doorways, duplicate doors and hairline gaps."""

import random

import pytest
from msgspec import convert

from skirmish_client import MapFile
from skirmish_importers.maps.normalization import normalize_plan
from skirmish_importers.maps.reader import import_map, import_playable_map
from skirmish_rules.maps import validation
from skirmish_rules.maps.table_plan import TablePlan, convert_to_point
from skirmish_rules.table.geometry import get_geometry
from tests.support.importers import import_plan, list_outlines
from tests.support.map_fixtures import (
    create_initial_state,
    make_box_piece,
    make_map_file,
    make_table_file,
    make_thin_piece,
    make_universal_vtt,
)

NORTH_POINT, SOUTH_POINT = convert_to_point((10, 5)), convert_to_point((10, 15))


def make_wall(*outline):
    return make_thin_piece("wall", *outline)


def make_door(*outline, **fields):
    return make_thin_piece("door", *outline, **fields)


def import_terrain(*terrain):
    """Return the normalized plan and its remarks, after checking that a second import is equal."""
    plan, validation_result = import_map(make_map_file(make_table_file(terrain=terrain)), 2)
    assert validation_result.faults == ()
    second_plan, second_result = import_map(MapFile.from_plan(plan), 2)
    assert (second_plan, second_result.import_remarks) == (plan, ())
    return plan, validation_result.import_remarks


def build_geometry(*terrain):
    plan = import_playable_map(make_map_file(make_table_file(terrain=terrain)), 2)
    return get_geometry(create_initial_state(plan))


WALLS_UNDER_DOOR = {
    "one line": [make_wall((2, 10), (20, 10))],
    "joint of two lines": [make_wall((2, 10), (10, 10)), make_wall((20, 10), (10, 10))],
    "bend in one line": [make_wall((2, 9), (10, 10.1), (20, 9))],
    "line beside door": [make_wall((2, 10.2), (20, 10.2))],
    "line apart from door": [make_wall((2, 10.4), (20, 10.4))],
    "wall drawn as loop": [make_wall((2, 9.7), (20, 9.7), (20, 10.3), (2, 10.3), (2, 9.7))],
    "double line": [make_wall((2, 9.85), (20, 9.85)), make_wall((2, 10.15), (20, 10.15))],
    "inside box": [make_box_piece(2, 9, 20, 11)],
    "edge of box": [make_box_piece(6, 10, 14, 14)],
    "joint of two boxes": [make_box_piece(2, 9.5, 10, 10.5), make_box_piece(10, 9, 20, 11)],
    "joint of line and box": [make_wall((2, 10), (10, 10)), make_box_piece(10, 9, 20, 11)],
    "window": [make_thin_piece("window", (8, 10), (12, 10))],
}


@pytest.mark.parametrize("case_name", WALLS_UNDER_DOOR)
def test_door_cuts_walls_under_it(case_name):
    walls, door_ends = WALLS_UNDER_DOOR[case_name], [(9.5, 10), (10.5, 10)]
    _, remarks = import_terrain(*walls, make_door(*door_ends))
    assert remarks[0] == 'Cut away the wall under a door or window at 10", 10".'
    open_geometry = build_geometry(*walls, make_door(*door_ends, open=True))
    assert not open_geometry.graph.layer.is_segment_blocked(NORTH_POINT, SOUTH_POINT)
    closed_geometry = build_geometry(*walls, make_door(*door_ends))
    assert closed_geometry.is_sight_blocked(NORTH_POINT, SOUTH_POINT)


def test_wall_beside_door_is_joined_to_its_posts():
    plan, _ = import_terrain(make_wall((2, 10.2), (20, 10.2)), make_door((9, 10), (11, 10)))
    assert list_outlines(plan) == [
        ((2, 10.2), (9, 10.2), (9, 10)),
        ((11, 10), (11, 10.2), (20, 10.2)),
    ]


def test_door_drawn_as_box_cuts_diagonal_wall():
    door = {"kind": "door", "outline": [(9, 8.8), (11, 10.8), (10.8, 11), (8.8, 9)]}
    plan, _ = import_terrain(make_wall((5, 5), (15, 15)), door)
    assert list_outlines(plan) == [((5, 5), (8.9, 8.9)), ((10.9, 10.9), (15, 15))]


def test_window_cuts_wall_and_passes_sight_but_no_figure():
    geometry = build_geometry(
        make_wall((2, 10), (20, 10)), make_thin_piece("window", (9, 10), (11, 10))
    )
    assert not geometry.is_sight_blocked(NORTH_POINT, SOUTH_POINT)
    assert geometry.graph.layer.is_segment_blocked(NORTH_POINT, SOUTH_POINT)


@pytest.mark.parametrize(
    "walls",
    [
        [make_wall((9, 5), (9, 15)), make_wall((11, 5), (11, 15))],
        [make_box_piece(5, 5, 9.1, 15), make_box_piece(10.9, 5, 15, 15)],
        [make_wall((2, 10), (9, 10)), make_wall((11, 10), (20, 10))],
    ],
    ids=["corridor of lines", "posts inside boxes", "existing doorway"],
)
def test_walls_that_only_meet_door_are_unchanged(walls):
    assert import_terrain(*walls, make_door((9, 10), (11, 10)))[1] == ()


@pytest.mark.parametrize(
    ("second_outline", "expected_outline"),
    [
        ([(9, 10), (11, 10)], ((9, 10), (11, 10))),
        ([(10.9, 10.05), (9.1, 10.05)], ((9, 10), (11, 10))),
        ([(9.5, 10), (11.5, 10)], ((9, 10), (11.5, 10))),
    ],
    ids=["equal", "reversed frame", "shifted"],
)
def test_duplicate_doors_merge_into_closed_door(second_outline, expected_outline):
    plan, remarks = import_terrain(
        make_door((9, 10), (11, 10), open=True), make_door(*second_outline)
    )
    assert [(piece.outline, piece.open) for piece in plan.terrain] == [(expected_outline, False)]
    assert remarks[0].startswith("Merged duplicate doors")


def test_double_doors_stay_separate():
    plan, remarks = import_terrain(make_door((9, 10), (10, 10)), make_door((10, 10), (11, 10)))
    assert (plan.door_count, remarks) == (2, ())


PIECES_WITH_GAP = {
    "end to end": [make_wall((2, 10), (9.99, 10)), make_wall((10.01, 10), (20, 10))],
    "end to side": [make_wall((2, 10), (9.95, 10)), make_wall((10.05, 8), (10.05, 12))],
    "wall to door": [make_wall((2, 10), (9.98, 10)), make_door((10.02, 10), (12, 10))],
    "door to door": [make_door((8, 10), (9.98, 10)), make_door((10.02, 10), (12, 10))],
    "two corners": [
        make_wall((8, 8), (9.98, 10), (8, 12)),
        make_wall((12, 8), (10.02, 10), (12, 12)),
    ],
    "two boxes": [make_box_piece(4, 9, 9.98, 11), make_box_piece(10.02, 9, 16, 11)],
    "line to itself": [make_wall((9.99, 10), (8, 10), (8, 18), (12, 18), (12, 10), (10.01, 10))],
}


@pytest.mark.parametrize("case_name", PIECES_WITH_GAP)
def test_hairline_gap_is_closed(case_name):
    [remark] = import_terrain(*PIECES_WITH_GAP[case_name])[1]
    assert remark.startswith("Closed a hairline gap")
    assert build_geometry(*PIECES_WITH_GAP[case_name]).is_sight_blocked(NORTH_POINT, SOUTH_POINT)


def test_arrow_slit_and_finely_traced_curve_are_unchanged():
    curve = make_wall(*((15 + index / 30, 5 + index**2 / 400) for index in range(20)))
    slit_walls = make_wall((2, 10), (9.9, 10)), make_wall((10.1, 10), (20, 10))
    assert import_terrain(curve, *slit_walls)[1] == ()


@pytest.mark.parametrize("seed", range(40))
def test_normalization_is_idempotent_on_inexact_drawings(seed):
    generator = random.Random(seed)

    def make_random_piece():
        x, y, length = generator.randint(4, 9), generator.randint(4, 9), generator.randint(1, 3)
        ends = [(x, y), generator.choice([(x + length, y), (x, y + length), (x + 1, y + 1)])]
        (west, north), (east, south) = (
            [
                round(value + generator.choice([0, 0, generator.uniform(-0.2, 0.2)]), 3)
                for value in end
            ]
            for end in ends
        )
        if kind := generator.choice(["wall", "wall", "door", "window", None]):
            return make_thin_piece(kind, (west, north), (east, south))
        return make_box_piece(west, north, east + 0.5, south + 0.5)

    terrain = [make_random_piece() for _ in range(20)]
    plan, _ = normalize_plan(convert(make_table_file(terrain=terrain), TablePlan))
    assert normalize_plan(plan) == (plan, [])


def test_remark_lists_only_first_locations():
    doors = [make_door((x, 10), (x + 2, 10)) for x in range(1, 20, 4)]
    [remark] = import_terrain(make_wall((0, 10), (24, 10)), *doors)[1]
    assert remark.endswith('at 2", 10"; at 6", 10"; at 10", 10"; and at 2 more.')


def test_imported_door_that_leads_nowhere_becomes_wall():
    cupboard = [(9, 10), (9, 10.5), (11, 10.5), (11, 10)]
    content = make_universal_vtt(walls=[cupboard], doors=[[(9, 10), (11, 10)]])
    plan, validation_result = import_map(make_map_file(content), 2)
    assert (plan.door_count, validation_result.faults) == (0, ())
    assert "no base fits" in validation_result.remarks[0]
    assert import_plan(content, square=2).door_count == 1


def test_thousands_of_stacked_walls_are_kept_without_repair():
    terrain = [make_wall((5, 5 + index / 1e4), (9, 9)) for index in range(1000)]
    plan = convert(make_table_file(terrain=terrain), TablePlan)
    normalized_plan, [remark] = normalize_plan(plan)
    assert normalized_plan == plan
    assert "drawn over each other" in remark


def test_door_merges_with_frame_that_is_written_as_window():
    frame = make_thin_piece("window", (8.8, 10), (11.2, 10))
    plan, _ = import_terrain(frame, make_door((9, 10), (11, 10)))
    assert [(piece.kind, piece.outline) for piece in plan.terrain] == [("door", frame["outline"])]


def test_hairline_gap_is_closed_on_enlarged_map():
    content = make_universal_vtt((8, 8), [[(1, 4), (3.97, 4)], [(4.03, 4), (7, 4)]])
    state = create_initial_state(import_playable_map(make_map_file(content, square=2.5), 2))
    assert get_geometry(state).is_sight_blocked(NORTH_POINT, SOUTH_POINT)


def test_repairs_do_not_count_toward_edge_limit(monkeypatch):
    monkeypatch.setattr(validation, "MAX_SEGMENTS", 2)
    terrain = make_wall((2, 10), (20, 10)), make_door((9, 10), (11, 10))
    map_file = make_map_file(make_table_file(terrain=terrain))
    playable_plan = import_playable_map(map_file, 2)
    assert playable_plan.segment_count == 3
    draft_plan, _ = import_map(map_file, 2)
    assert import_playable_map(MapFile.from_plan(draft_plan), 2) == playable_plan
