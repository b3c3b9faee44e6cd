"""Import of Foundry VTT scenes, in the layouts of old and current versions."""

import pytest

from skirmish_importers.maps.reader import import_map
from tests.support.importers import get_map_refusal, import_plan, list_outlines
from tests.support.map_fixtures import make_foundry_scene, make_map_file

WALL_PIXELS = [500, 400, 700, 400]


@pytest.mark.parametrize(
    ("fields", "expected_start"),
    [
        ({"grid": 50}, (10, 8)),
        ({"grid": {"size": 50, "type": 0}}, (10, 8)),
        # The padding is 2.6 by 2 squares, which rounds up to 3 by 2.
        ({"padding": 0.1}, (7, 6)),
        ({"padding": 0.1, "grid": 50, "shiftX": 25, "shiftY": -50}, (7.5, 5)),
        ({"padding": 0.1, "background": {"offsetX": 25, "offsetY": -50}}, (7.5, 5)),
        ({"padding": 0.1, "grid": {"size": 50, "type": 2}}, (6.5, 5.402)),
        (
            {
                "padding": 0.1,
                "grid": {"size": 50, "type": 2},
                "flags": {"core": {"legacyHex": True}},
            },
            (7, 6),
        ),
    ],
    ids=["old grid", "gridless", "padding", "old shift", "offset", "hex rows", "legacy hex"],
)
def test_walls_are_positioned_relative_to_image(fields, expected_start):
    plan = import_plan(make_foundry_scene({"c": WALL_PIXELS}, **fields))
    assert (plan.name, plan.width, plan.height) == ("Pump house", 26, 20)
    [(start, end)] = list_outlines(plan)
    assert (start, end[0] - start[0]) == (expected_start, 4)


@pytest.mark.parametrize(
    ("fields", "expected_kinds", "expected_remark"),
    [
        ({"move": 1, "sense": 1, "door": 0}, ["wall"], None),
        ({"move": 20, "sight": 20, "light": 0}, ["wall"], None),
        ({"move": 1.0, "sense": 0.0}, ["window"], "1 window"),
        ({"move": 20, "sight": 30}, ["window"], "1 window"),
        ({"move": 1, "sense": 2}, ["solid"], "Terrain walls"),
        ({"move": 20, "sight": 10}, ["solid"], "Terrain walls"),
        ({"move": 0, "sight": 10}, ["soft"], None),
        ({"move": 0, "sight": 20}, ["screen"], None),
        ({"move": 0, "sight": 0}, [], "Left out"),
        ({"dir": 1}, ["wall"], "one-way"),
        ({"door": 1, "ds": 0}, ["door"], None),
        ({"door": 1, "ds": 1}, ["open door"], None),
        ({"door": 1, "ds": 2}, ["door"], "Unlocked"),
        ({"door": 2}, ["door"], "secret"),
    ],
)
def test_wall_restrictions_determine_kind(fields, expected_kinds, expected_remark):
    plan, result = import_map(make_map_file(make_foundry_scene({"c": WALL_PIXELS, **fields})), 2)
    assert ["open " * piece.open + piece.kind for piece in plan.terrain] == expected_kinds
    assert [expected_remark in remark for remark in result.remarks] == [True] * bool(
        expected_remark
    )


def test_loop_of_terrain_walls_blocks_sight():
    segments = [
        [500, 400, 700, 400],
        [700, 400, 600, 600],
        [500, 400, 600, 600],
        [700, 400, 900, 400],
    ]
    plan = import_plan(make_foundry_scene(*({"c": segment, "sight": 10} for segment in segments)))
    assert [piece.kind for piece in plan.terrain] == ["wall", "wall", "wall", "solid"]


@pytest.mark.parametrize(
    "fields",
    [
        {"img": "maps/pump.webp"},
        {"background": {"src": "maps/pump.webp"}},
        {"levels": [{"background": {"src": "maps/pump.webp"}}]},
    ],
)
def test_image_path_gives_remark(fields):
    plan, result = import_map(make_map_file(make_foundry_scene(**fields)), 2)
    assert (plan.picture, "maps/pump.webp" in result.remarks[0]) == (b"", True)


def test_scene_is_scaled_and_clipped():
    plan = import_plan(make_foundry_scene({"c": [-100, 400, 700, 400]}), square=2)
    assert (plan.width, list_outlines(plan)) == (52, [((0, 16), (28, 16))])


def test_invalid_scene_is_refused_with_cause():
    assert (
        "Foundry scene has a mistake: Width"
        in get_map_refusal(make_foundry_scene(width=None)).message
    )
