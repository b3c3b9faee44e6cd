"""Pathfinding, reach and geometry caching on tables with many wall vertices."""

import gc
import weakref
from math import dist
from random import Random

import shapely
from msgspec import convert, to_builtins
from msgspec.structs import replace

from skirmish_analysis.preview.reach import compute_reach
from skirmish_rules.distances import BASE_RADIUS
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match
from skirmish_rules.table import patch, shapes
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.pathfinding import find_move_toward, find_path
from skirmish_rules.table.shapes import build_piece_polygon
from skirmish_rules.table.terrain import (
    ROUNDING_TOLERANCE,
    WALL_OVERLAP_TOLERANCE,
    Feature,
    Piece,
    Table,
)
from skirmish_rules.turn.candidate_moves import iter_candidate_paths
from skirmish_rules.turn.movement import build_movement_constraints

TABLE_SIZE = 24_000
MOVE_ALLOWANCE = 6_000


def make_jittered_wall(rng, start, end, segment_length=400):
    """Return a wall of short, randomly offset segments, like one traced over an image."""
    points = shapely.get_coordinates(
        shapely.segmentize(shapely.LineString([start, end]), segment_length)
    )
    jittered_points = ((x + rng.randint(-40, 40), y + rng.randint(-40, 40)) for x, y in points)
    return Piece("wall", "wall", tuple((round(x), round(y)) for x, y in jittered_points), thin=True)


def make_maze_walls(seed=0):
    """Return three long parallel walls with gaps at alternating ends."""
    rng = Random(seed)
    wall_spans = ((0, 20_000), (4_000, TABLE_SIZE), (0, 20_000))
    return [
        make_jittered_wall(rng, (x, min_y), (x, max_y))
        for x, (min_y, max_y) in zip((6_000, 12_000, 18_000), wall_spans, strict=True)
    ]


def create_single_figure_state(pieces, point, features=None):
    state = replay_events(create_stock_match())
    figure = replace(state.figures["r1"], at=point)
    table = Table("maze", TABLE_SIZE, TABLE_SIZE, tuple(pieces))
    return replace(state, table=table, figures={"r1": figure}, features=features or {})


def make_constraints(state):
    return get_movement_constraints(state, state.figures["r1"], MOVE_ALLOWANCE)


def pick_random_point(rng):
    min_coordinate, max_coordinate = BASE_RADIUS, TABLE_SIZE - BASE_RADIUS
    return rng.randrange(min_coordinate, max_coordinate), rng.randrange(
        min_coordinate, max_coordinate
    )


def test_successive_moves_reach_end_of_maze():
    walls, point, goal = make_maze_walls(), (2_000, 2_000), (22_000, 2_000)
    wall_union = shapely.union_all([build_piece_polygon(wall) for wall in walls])
    move_count = 0
    while point != goal and move_count < 20:
        path = find_move_toward(make_constraints(create_single_figure_state(walls, point)), goal)
        assert path.cost <= MOVE_ALLOWANCE
        assert shapely.LineString(path.points).distance(wall_union) > 0.9 * BASE_RADIUS
        point, move_count = path.points[-1], move_count + 1
    assert (point, move_count) == (goal, 13)
    assert get_geometry(create_single_figure_state(walls, point)).graph.root_tile.is_divided


def test_closed_door_blocks_only_path_and_opening_it_reuses_static_shapes():
    door = Piece("door", "door", ((12_000, 0), (12_000, 4_100)), thin=True)
    closed_state = create_single_figure_state(
        make_maze_walls(), (2_000, 2_000), {"door 1": Feature(door)}
    )
    open_state = replace(closed_state, features={"door 1": Feature(door, open=True)})
    assert find_path(make_constraints(closed_state), (22_000, 2_000)) is None
    assert find_path(make_constraints(open_state), (22_000, 2_000)) is not None
    assert get_geometry(closed_state).static_shapes is get_geometry(open_state).static_shapes


def test_reach_extends_around_wall_but_not_through_it():
    state = create_single_figure_state(make_maze_walls(), (5_000, 19_000))
    rings = compute_reach(state, "r1", with_power=False).compute_outline()
    [reach_polygon] = map(shapely.Polygon, rings)
    assert shapely.contains_xy(reach_polygon, 7_000, 18_500)
    assert not shapely.contains_xy(reach_polygon, 7_000, 16_000)


def make_pillars(spacing):
    """Return a grid of twelve-sided pillars, as a map editor exports them."""
    coordinates = range(spacing, TABLE_SIZE - 1_000, spacing)
    rings = (
        shapely.Point(x, y).buffer(400, quad_segs=3).exterior
        for x in coordinates
        for y in coordinates
    )
    outlines = (tuple((round(x), round(y)) for x, y in ring.coords) for ring in rings)
    return [
        Piece("wall", "wall", outline, thin=True, give=WALL_OVERLAP_TOLERANCE)
        for outline in outlines
    ]


def test_reach_among_pillars_matches_pathfinding():
    state, rng = create_single_figure_state(make_pillars(2_500), (11_250, 11_300)), Random(1)
    reach_polygon = shapely.Polygon()
    for ring in compute_reach(state, "r1", with_power=False).compute_outline():
        reach_polygon ^= shapely.Polygon(ring)
    constraints = build_movement_constraints(state, state.figures["r1"])
    points = [
        point
        for point in (pick_random_point(rng) for _ in range(600))
        if constraints.can_stop_at(point)
    ]
    unambiguous_points = [
        point for point in points if reach_polygon.boundary.distance(shapely.Point(point)) > 100
    ]
    nearby_points = [
        point
        for point in unambiguous_points
        if dist(point, constraints.start) < constraints.allowance
    ]
    for point in nearby_points:
        is_reachable = find_path(constraints, point).cost <= constraints.allowance
        assert is_reachable == shapely.contains_xy(reach_polygon, *point)
    assert len(nearby_points) > 30


def make_wall(*outline):
    return Piece("wall", "wall", outline, thin=True, give=WALL_OVERLAP_TOLERANCE)


def make_square_outline(x, y, size):
    return (x, y), (x + size, y), (x + size, y + size), (x, y + size)


def resize_table(state, size):
    return replace(state, table=replace(state.table, width=size, height=size))


def add_figure(state, figure_id, point):
    figure = replace(replay_events(create_stock_match()).figures[figure_id], at=point)
    return replace(state, figures={**state.figures, figure_id: figure})


def test_search_for_enclosed_goal_does_not_visit_whole_table():
    coordinates = range(5_000, 90_000, 3_000)
    walls = [make_wall((x, y), (x + 800, y + 300)) for x in coordinates for y in coordinates]
    room = make_wall(*make_square_outline(600, 600, 2_400), (600, 600))
    state = resize_table(create_single_figure_state([*walls, room], (6_500, 6_800)), 90_000)
    assert find_path(make_constraints(state), (1_800, 1_800)) is None
    tiles = get_geometry(state).graph.root_tile.list_leaves_near(0, 0, 90_000)
    assert sum("patch" in vars(tile) for tile in tiles) < len(tiles) / 2


def test_move_is_suggested_toward_enemy_at_end_of_long_maze():
    size = 90_000
    walls = [
        make_wall((x, y), (x, y + 2_000))
        for index, x in enumerate(range(3_000, size, 3_000))
        for y in range(2_000 * (index % 2), size - 2_000 * (1 - index % 2), 2_000)
    ]
    walls += [
        make_wall((x + 1_400, y), (x + 1_600, y))
        for x in range(0, size, 3_000)
        for y in range(4_000, size - 2_000, 4_000)
    ]
    state = resize_table(create_single_figure_state(walls, (1_000, 1_000)), size)
    state = add_figure(state, "b1", (size - 1_000, 1_000))
    paths = iter_candidate_paths(state, state.figures["r1"], make_constraints(state))
    assert any(path and path.cost > 5_900 for path in paths)


def test_move_among_many_slow_pieces_traces_bounded_number_of_segments(monkeypatch):
    coordinates = range(8_000, 16_000, 500)
    pieces = [
        Piece("rough", "rubble", make_square_outline(x, y, 150))
        for x in coordinates
        for y in coordinates
    ]
    constraints = make_constraints(create_single_figure_state(pieces, (12_300, 12_300)))
    layer, segment_counts = constraints.graph.layer, []
    trace_segments = layer.trace_segments

    def count_segments(segments):
        segment_counts.append(len(segments))
        return trace_segments(segments)

    monkeypatch.setattr(layer, "trace_segments", count_segments)
    assert find_path(constraints, (15_100, 15_100)).cost < 4_500
    assert max(segment_counts) == patch.MAX_PATCH_EDGES


def test_reach_includes_ground_that_a_fence_encloses():
    outline = (*make_square_outline(9_000, 9_000, 6_000), (9_000, 9_000))
    state = create_single_figure_state([Piece("solid", "fence", outline, True)], (12_000, 12_000))
    reach_polygon = shapely.Polygon()
    for ring in compute_reach(state, "r1", with_power=False).compute_outline():
        reach_polygon ^= shapely.Polygon(ring)
    assert shapely.contains_xy(reach_polygon, 13_000, 13_000)
    assert not shapely.contains_xy(reach_polygon, 15_000, 12_000)


def test_queries_on_subdivided_wall_match_shapely():
    rng, walls = Random(4), make_maze_walls()
    geometry = get_geometry(create_single_figure_state(walls, (2_000, 2_000)))
    wall_union = shapely.union_all([build_piece_polygon(wall) for wall in walls])
    footprint = wall_union.buffer(BASE_RADIUS - ROUNDING_TOLERANCE)
    for _ in range(300):
        start, end = pick_random_point(rng), pick_random_point(rng)
        assert geometry.can_stand_at(start) != shapely.contains_xy(footprint, *start)
        assert geometry.is_sight_blocked(start, end) == wall_union.intersects(
            shapely.LineString([start, end])
        )


def test_equal_tables_share_geometry_until_last_state_is_released():
    state = create_single_figure_state(make_maze_walls(77), (2_000, 2_000))
    equal_state = replace(state, table=convert(to_builtins(state.table), Table))
    find_path(make_constraints(state), (22_000, 2_000))
    assert get_geometry(state) is get_geometry(equal_state)
    shapes_ref = weakref.ref(get_geometry(state).static_shapes)
    del state, equal_state
    shapes.get_terrain_shapes.cache_clear()
    gc.collect()
    assert shapes_ref() is None
