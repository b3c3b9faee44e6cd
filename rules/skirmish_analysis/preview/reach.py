"""Reach: the area in which a figure's next move can end, for display."""

from bisect import insort
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate, chain, repeat
from math import ceil, cos, sin, tau
from typing import NamedTuple

lazy import numpy as np
lazy import shapely

from skirmish_rules.commands import EndActivation
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import BASE_DIAMETER, BASE_RADIUS, Point
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.table.geometry import cache_weakly_by_instance
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.terrain import Piece
from skirmish_rules.turn.activation import can_spend_action, needs_group_move
from skirmish_rules.turn.movement import build_movement_constraints, require_move_allowance
lazy from skirmish_rules.table.arrays import FloatArray, ShapeArray
lazy from skirmish_rules.table.corners import Sector
lazy from skirmish_rules.table.shapes import build_footprint

RAY_SPACING = 150
"""The greatest distance between two adjacent rays of a fan: twice the error that it allows."""

SIMPLIFY_TOLERANCE = 15
"""With `RAY_SPACING`, this keeps the outline within 0.1" of where the paths end."""

MIN_FAN_RADIUS = 2 * SIMPLIFY_TOLERANCE

_BASE_OFFSETS = [
    (round(BASE_DIAMETER * cos(i * tau / 16)), round(BASE_DIAMETER * sin(i * tau / 16)))
    for i in range(16)
]

type Ring = list[Point]


class ReachArea(NamedTuple):
    """The points that are inside any of `fans`, and inside none of `holes`."""

    allowance: int
    fans: list[Ring]
    """One for the start and for each corner that the move can turn at. They overlap."""
    holes: list[Ring]
    """Where the move can pass but not end: on low terrain, or overlapping another base."""

    def compute_outline(self) -> list[Ring]:
        """Return the rings of the area, to fill by the even-odd rule. This costs several fans."""
        area = shapely.difference(
            _compute_union(self.fans), _compute_union(self.holes), grid_size=1
        )
        return _convert_to_rings(shapely.get_rings(shapely.get_parts(area)))


def has_move_available(state: State, figure: Figure, with_power: bool) -> bool:
    """Return True if `figure` can now make a move, or a power move if `with_power` is set."""
    try:
        require_move_allowance(state, figure, with_power)
    except RefusalError:
        return False
    if with_power and needs_group_move(state, figure):
        return False
    can_act = find_refusal(state, figure.seat, EndActivation(figure.id)) is None
    return can_act and can_spend_action(figure, "power_move" if with_power else "move")


def compute_reach(state: State, figure_id: str, with_power: bool) -> ReachArea:
    figure = state.require_figure(figure_id)
    if state.is_refereed and (figure.at is None or not figure.standing):
        raise RefusalError("not_standing", f"{figure.name} is not standing on the table.")
    return _compute_reach_area(build_movement_constraints(state, figure, with_power))


@cache_weakly_by_instance(32)
def _compute_reach_area(constraints: MovementConstraints, /) -> ReachArea:
    """Cached, because a figure that shoots before it moves has the same reach twice."""
    return ReachArea(constraints.allowance, _build_fans(constraints), _list_holes(constraints))


def _build_fans(constraints: MovementConstraints) -> list[Ring]:
    """Cast the rays of every sector of the move's tree, in one batch, and join their ends."""
    branches = constraints.tree.branches
    next_points = defaultdict(list)
    for path, _ in branches[1:]:
        next_points[path.points[-2]].append(path.points[-1])
    fan_rows, turn_lists = [], []
    for path, sector in branches:
        if (radius := constraints.allowance - path.cost) >= MIN_FAN_RADIUS:
            fan_rows.append((*sector.origin, radius, sector.heading))
            turn_lists.append(_list_ray_turns(sector, radius, next_points[sector.origin]))
    if not fan_rows:
        return []
    ray_counts = np.array(list(map(len, turn_lists)))
    end_offsets = ray_counts.cumsum()
    x, y, radii, headings = np.array(fan_rows).T.repeat(ray_counts, 1)
    angles = headings + np.fromiter(chain.from_iterable(turn_lists), float)
    dx, dy = np.rint(radii * np.cos(angles)), np.rint(radii * np.sin(angles))
    trace = constraints.trace_segments(np.array([x, y, x + dx, y + dy]).T)
    fractions = np.minimum(
        trace.compute_max_distances(radii) / trace.lengths,
        _compute_fractions_on_table(constraints, x, y, dx, dy),
    )
    fractions[end_offsets - 1] = 0
    # The first fan is a whole circle, which needs no vertex at its origin.
    fractions[end_offsets[0] - 1] = fractions[end_offsets[0] - 2]
    ends = np.array([x + dx * fractions, y + dy * fractions]).T
    fan_indices = np.arange(len(fan_rows)).repeat(ray_counts)
    outlines = np.asarray(shapely.linestrings(ends, indices=fan_indices))
    return _convert_to_rings(
        shapely.simplify(outlines, SIMPLIFY_TOLERANCE, preserve_topology=False)
    )


def _list_ray_turns(sector: Sector, radius: int, next_points: list[Point]) -> list[float]:
    """Return each ray's turn from the heading of `sector`, and a spare one to close the fan."""
    min_turn, max_turn = sector.open_range
    interval_count = ceil((max_turn - min_turn) * radius / RAY_SPACING)
    step = (max_turn - min_turn) / interval_count
    turns = list(accumulate(repeat(step, interval_count + 1), initial=min_turn))
    # A ray through each next corner joins that corner's fan to this one, however narrow the gap.
    for turn in map(sector.measure_turn, next_points):
        if min_turn < turn < max_turn:
            insort(turns, turn)
    return turns


def _compute_fractions_on_table(
    constraints: MovementConstraints, x: FloatArray, y: FloatArray, dx: FloatArray, dy: FloatArray
) -> FloatArray:
    """Return the fraction of each ray, from (`x`, `y`) by (`dx`, `dy`), that is on the table."""
    margin = 0 if constraints.can_leave_table else BASE_RADIUS
    geometry = constraints.geometry
    x_fractions, y_fractions = (
        (np.where(offsets > 0, size - margin - origins, origins - margin) + 0.5)
        / np.maximum(abs(offsets), 1e-9)
        for origins, offsets, size in ((x, dx, geometry.width), (y, dy, geometry.height))
    )
    return np.asarray(np.minimum(x_fractions, y_fractions))


def _list_holes(constraints: MovementConstraints) -> list[Ring]:
    pieces = constraints.geometry.list_pieces_in_square(
        constraints.start, constraints.allowance + BASE_RADIUS
    )
    return [
        *([(x + dx, y + dy) for dx, dy in _BASE_OFFSETS] for x, y in constraints.figure_points),
        *(ring for piece in pieces if piece.kind == "solid" for ring in _list_footprint(piece)),
    ]


@lru_cache(maxsize=1024)
def _list_footprint(piece: Piece) -> list[Ring]:
    """Return rings whose union is the footprint of `piece`."""
    footprint = build_footprint(piece).simplify(SIMPLIFY_TOLERANCE)
    # One ring cannot exclude the free ground that a piece encloses, as a fence does.
    if shapely.get_num_interior_rings(shapely.get_parts(footprint)).any():
        footprint = shapely.constrained_delaunay_triangles(footprint)
    return _convert_to_rings(shapely.get_exterior_ring(shapely.get_parts(footprint)))


def _compute_union(rings: list[Ring]) -> shapely.Geometry:
    polygons = [shapely.Polygon(ring) for ring in rings]
    return shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))


def _convert_to_rings(outlines: ShapeArray) -> list[Ring]:
    coordinates = shapely.get_coordinates(outlines).round().astype(int)
    points = list(zip(*coordinates.T.tolist(), strict=True))
    end_offsets = shapely.get_num_coordinates(outlines).cumsum().tolist()
    rings = (points[start:end] for start, end in zip([0, *end_offsets], end_offsets, strict=False))
    return [ring for ring in rings if len(ring) >= 3]
