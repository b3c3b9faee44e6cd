"""Seeded random positions on cluttered tables, for checking the geometry against an oracle."""

from math import cos, sin, tau

import shapely
from msgspec.structs import replace

from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match
from skirmish_rules.table.movement_constraints import get_movement_constraints
from skirmish_rules.table.shapes import build_piece_polygons
from skirmish_rules.table.terrain import WALL_OVERLAP_TOLERANCE, Piece, Table

MOVING_FIGURE_ID = "r4"


def pick_point_near(rng, centre, max_offset):
    return tuple(coordinate + rng.randint(-max_offset, max_offset) for coordinate in centre)


def create_cluttered_table(rng, wall_count, slow_piece_count, size=16_000):
    """Return a table of thin walls, boxes and slow terrain, which may overlap one another."""

    def make_outline(vertex_count, radius):
        (x, y), rotation = pick_point_near(rng, (size // 2, size // 2), size // 2), rng.random()
        angles = [tau * (index / vertex_count + rotation) for index in range(vertex_count)]
        return tuple((round(x + radius * cos(a)), round(y + radius * sin(a))) for a in angles)

    walls = [
        Piece("wall", "wall", make_outline(2, rng.randint(100, 900)), True, WALL_OVERLAP_TOLERANCE)
        if index % 4
        else Piece("wall", "box", make_outline(4, rng.randint(200, 700)))
        for index in range(wall_count)
    ]
    slow_pieces = [
        Piece(
            rng.choice(["rough", "soft", "solid"]), "slow", make_outline(5, rng.randint(500, 2000))
        )
        for _ in range(slow_piece_count)
    ]
    return Table("cluttered", size, size, (*walls, *slow_pieces))


def create_clustered_state(rng, table, figure_ids=("r4", "r5", "r6", "b4", "b5", "b6")):
    """Return a state with these figures, none engaged, around a random point of `table`."""
    state = replace(replay_events(create_stock_match()), table=table, features={})
    centre = pick_point_near(rng, (table.width // 2, table.height // 2), table.width // 5)
    undeployed_figures, state = state.figures, replace(state, figures={})
    for figure_id in figure_ids:
        while True:
            figure = replace(undeployed_figures[figure_id], at=pick_point_near(rng, centre, 4_000))
            constraints = get_movement_constraints(state, figure, 100)
            if constraints.can_stop_at(figure.at) and all(
                shapely.Point(point).distance(shapely.Point(figure.at)) > 1_060
                for point in constraints.figure_points
            ):
                break
        state = replace(state, figures=state.figures | {figure_id: figure})
    return state


def build_terrain_union(table, *kinds):
    return shapely.union_all(
        build_piece_polygons([piece for piece in table.terrain if piece.kind in kinds])
    )
