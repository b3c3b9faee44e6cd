"""The polygon index and segment costs, checked against shapely on seeded random cases."""

from random import Random

import numpy as np
import pytest
import shapely

from skirmish_rules.table import polygon_index
from skirmish_rules.table.arrays import build_segment_array
from skirmish_rules.table.layer import Layer
from skirmish_rules.table.polygon_index import PolygonIndex
from skirmish_rules.table.shapes import TerrainShapes
from skirmish_rules.table.terrain import SLOW_KINDS
from tests.support.random_terrain import (
    build_terrain_union,
    create_cluttered_table,
    pick_point_near,
)


def pick_random_point(rng):
    return pick_point_near(rng, (8_000, 8_000), 7_500)


def pick_random_segments(rng, count):
    return [(pick_random_point(rng), pick_random_point(rng)) for _ in range(count)]


def make_perforated_shapes(rng):
    """Return concave shapes with holes, and with enough vertices to be subdivided."""
    return np.array(
        [
            shapely.MultiPoint([pick_random_point(rng) for _ in range(5)]).convex_hull
            - shapely.MultiPoint([pick_random_point(rng) for _ in range(12)]).buffer(900)
            for _ in range(3)
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_touched_shapes_and_distances_match_shapely(seed):
    rng = Random(seed)
    shapes, segments = make_perforated_shapes(rng), pick_random_segments(rng, 200)
    index = PolygonIndex(shapes)
    expected_pairs = np.argwhere(shapely.intersects(shapely.linestrings(segments)[:, None], shapes))
    pairs = index.list_touched_shapes(build_segment_array(segments))
    assert sorted(map(list, pairs)) == expected_pairs.tolist()
    for point, _ in segments:
        distances = enumerate(shapely.distance(shapely.Point(point), shapes))
        expected_distances = {index: distance for index, distance in distances if distance <= 1000}
        assert index.measure_distances(point, 1000) == pytest.approx(expected_distances)


@pytest.mark.parametrize(
    ("segment", "is_touching"),
    [
        pytest.param(((0, 2000), (2000, 0)), True, id="through a vertex"),
        pytest.param(((2000, 0), (0, 2000)), True, id="through a vertex, reversed"),
        pytest.param(((200, 1000), (800, 1000)), True, id="along an edge"),
        pytest.param(((500, 500), (500, 500)), True, id="a point inside"),
        pytest.param(((1500, 500), (1500, 500)), False, id="a point outside"),
        pytest.param(((0, 2001), (2001, 0)), False, id="just past a vertex"),
        pytest.param(((1001, 500), (3000, 500)), False, id="away from an edge"),
    ],
)
def test_boundary_counts_as_touching(segment, is_touching):
    index = PolygonIndex(np.array([shapely.box(0, 0, 1000, 1000)]))
    assert bool(index.list_touched_shapes(build_segment_array([segment]))) == is_touching


@pytest.mark.parametrize("seed", range(3))
def test_cost_matches_shapely_however_segments_are_batched(seed, monkeypatch):
    rng = Random(seed)
    table = create_cluttered_table(rng, wall_count=6, slow_piece_count=10)
    shapes, segments = TerrainShapes(table.terrain), pick_random_segments(rng, 200)
    layer = Layer(table.width, table.height, [shapes], has_slow_terrain=True)
    lines = shapely.linestrings(segments)
    slow_lengths = shapely.length(lines & build_terrain_union(table, *SLOW_KINDS))
    is_blocked = shapely.intersects(lines, shapely.union_all(shapes.blocked_areas))
    expected_costs = np.where(is_blocked, np.inf, shapely.length(lines) + slow_lengths)

    costs = layer.trace_segments(build_segment_array(segments)).compute_costs().tolist()
    assert costs == pytest.approx(expected_costs.tolist(), abs=1.5)
    assert 20 < is_blocked.sum() < 180
    monkeypatch.setattr(polygon_index, "MAX_UNINDEXED_TESTS", 0)
    monkeypatch.setattr(polygon_index, "MAX_BATCH_TESTS", 0)
    assert layer.trace_segments(build_segment_array(segments)).compute_costs().tolist() == costs


def test_max_distance_spends_exactly_the_given_cost():
    rng = Random(5)
    table = create_cluttered_table(rng, wall_count=0, slow_piece_count=14)
    layer = Layer(table.width, table.height, [TerrainShapes(table.terrain)], has_slow_terrain=True)
    segments = pick_random_segments(rng, 100)
    trace = layer.trace_segments(build_segment_array(segments))
    max_costs = trace.compute_costs() * [rng.random() for _ in segments]
    ends = shapely.line_interpolate_point(
        shapely.linestrings(segments), trace.compute_max_distances(max_costs)
    )
    prefixes = shapely.shortest_line(shapely.points([start for start, _ in segments]), ends)
    slow_lengths = shapely.length(prefixes & build_terrain_union(table, *SLOW_KINDS))
    assert shapely.length(prefixes) + slow_lengths == pytest.approx(max_costs, abs=1.5)
