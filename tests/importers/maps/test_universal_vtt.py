"""Import of walls, doors and objects from Universal VTT maps."""

import pytest

from skirmish_importers.maps.reader import import_map
from tests.support.importers import import_plan, list_outlines
from tests.support.map_fixtures import (
    make_bulkhead_map,
    make_map_file,
    make_universal_vtt,
)


def test_walls_and_doors_are_translated_to_origin_and_clipped():
    walls = [[(-5, 2), (4, 2), (4, 40)], [(30, 1), (40, 1)], [(0, 0), (24, 0)], [(9, 9), (9, 9)]]
    doors = [[(10, 5), (12, 5)], [(50, 5), (51, 5)]]
    plan = import_plan(make_universal_vtt(walls=walls, doors=doors, windows=[[(10, 9), (12, 9)]]))
    assert (plan.name, plan.width, plan.height, plan.picture) == ("bulkhead", 24, 16, b"")
    assert list_outlines(plan) == [((0, 2), (4, 2), (4, 16)), ((0, 0), (24, 0))]
    assert list_outlines(plan, "door") == [((10, 5), (12, 5))]
    assert list_outlines(plan, "window") == [((10, 9), (12, 9))]


def test_object_is_solid_only_if_outline_is_closed():
    pillar, screen = [(2, 2), (4, 2), (4, 4), (2, 2)], [(6, 6), (8, 6)]
    plan = import_plan(make_universal_vtt(objects=[pillar, screen]))
    assert [(len(piece.outline), piece.thin) for piece in plan.terrain] == [(3, False), (2, True)]


@pytest.mark.parametrize("scale", [{"square": 1.5}, {"width": 36}, {"height": 24}])
def test_scale_resizes_table_and_terrain(scale):
    plan = import_plan(make_bulkhead_map(), **scale)
    assert (plan.width, plan.height) == (36, 24)
    assert list_outlines(plan, "door") == [((27, 12), (28.5, 12))]


def test_map_size_is_only_required_field():
    plan = import_plan({"resolution": {"map_size": {"x": "20", "y": 12}}, "portals": None})
    assert (plan.width, plan.height, plan.terrain) == (20, 12, ())


@pytest.mark.parametrize(
    "path", ["deck.webp", r"C:\maps\deck, upper.png", "https://maps.example/a"]
)
def test_image_path_gives_no_picture_and_remark(path):
    plan, result = import_map(make_map_file(make_universal_vtt() | {"image": path}), 2)
    [remark] = result.remarks
    assert (plan.picture, "separate file" in remark) == (b"", True)


def test_unclosed_portal_is_window_unless_doors_are_requested():
    content = make_universal_vtt(walls=[[(2, 8), (20, 8)]], windows=[[(10, 8), (10.76, 8)]])
    plan, result = import_map(make_map_file(content), 2)
    assert list_outlines(plan, "window") == [((10, 8), (10.76, 8))]
    assert "The map has 1 window" in result.remarks[-1]
    door = import_plan(content, windows_as_doors=True).terrain[-1]
    assert (door.kind, door.open, door.outline) == ("door", True, ((9.93, 8), (10.83, 8)))


def test_windows_are_read_as_open_doors_if_map_is_otherwise_unplayable():
    walls = [[(x, 0), (x, 6)] for x in range(0, 25, 3)]
    content = make_universal_vtt(
        (24, 6), walls, windows=[[(x, 2), (x, 4)] for x in range(3, 24, 3)]
    )
    plan, validation_result = import_map(make_map_file(content), 2)
    assert (plan.door_count, validation_result.faults) == (7, ())
    assert validation_result.remarks[0].startswith("Read the windows as open doors")
