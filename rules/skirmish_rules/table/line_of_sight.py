"""Line of sight and cover."""

from collections.abc import Iterator, Sequence
from math import dist, inf
from weakref import ref

from msgspec import Struct
from msgspec.structs import replace

from skirmish_rules.commands import Cover
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    INCH,
    Point,
    measure_distance_to_segment,
    measure_gap,
    offset_point_toward,
)
from skirmish_rules.figure import Figure
from skirmish_rules.powers.power import Alteration
from skirmish_rules.state import State
from skirmish_rules.table.geometry import TableGeometry, get_geometry
from skirmish_rules.table.terrain import (
    ROUNDING_TOLERANCE,
    SHOT_BLOCKING_KINDS,
    SIGHT_BLOCKING_KINDS,
    WALL_OVERLAP_TOLERANCE,
    TerrainKind,
)
lazy from skirmish_rules.table.arrays import build_segment_array

COVER_CONTACT_DISTANCE = INCH // 2
"""A base within this distance of a piece or figure counts as touching it, for cover."""

INNER_BASE_RADIUS = BASE_RADIUS - WALL_OVERLAP_TOLERANCE - 2 * ROUNDING_TOLERANCE
"""The radius of the part of a base that never overlaps a wall."""

SIGHT_LINE_COUNT = 5
MIN_LINES_FOR_HALF_COVER = 3

MAX_CACHED_SIGHTS = 4096

KINDS_BY_SOLIDITY: tuple[TerrainKind, ...] = (*SHOT_BLOCKING_KINDS, "solid", "soft")
"""The kinds that affect a sight line."""
_SOLIDITY_RANKS = {kind: rank for rank, kind in enumerate((*KINDS_BY_SOLIDITY, "nothing"))}
_SIGHT_BLOCKING_KIND_SET = frozenset(SIGHT_BLOCKING_KINDS)


class SightLine(Struct, frozen=True):
    """One of the five lines from a viewer's centre to a target's base."""

    to: Point
    """The end of the line on the target's base, in thousandths of an inch."""
    crosses: str
    """The kind of the most solid terrain on this line, or "nothing"."""


class LineOfSight(Struct, frozen=True):
    """Whether a viewer can see a target, and what cover and obstructions lie between them."""

    lines: tuple[SightLine, ...]
    clear: bool
    """Whether the target is visible."""
    cover: Cover
    between: int
    """The number of intervening pieces and figures, excluding the piece that gives cover."""
    barred: bool = False
    """Whether the target is visible only through a barrier."""

    @property
    def has_line_of_fire(self) -> bool:
        return self.clear and not self.barred


type PointPair = tuple[Point, Point]
"""The centres of a viewer and its target."""

_sight_cache: dict[tuple[ref[TableGeometry], PointPair, tuple[TerrainKind, ...]], LineOfSight] = {}
"""Shared by all tables, so that its size does not grow with the number of matches."""


def compute_line_of_sight(state: State, viewer: Figure, target: Figure) -> LineOfSight:
    sight = compute_sight_from_point(state, viewer.point, target)
    if target.ongoing and _is_concealed(state, viewer, target):
        return LineOfSight(sight.lines, False, "none", 0)
    return sight


def can_see_target(state: State, viewer: Figure, target: Figure) -> bool:
    """Return whether `viewer` can see `target`. Skip other figures, which never block sight."""
    is_clear = compute_terrain_sight(get_geometry(state), viewer.point, target.point).clear
    return is_clear and not (target.ongoing and _is_concealed(state, viewer, target))


def _is_concealed(state: State, viewer: Figure, target: Figure) -> bool:
    gap = measure_gap(viewer.point, target.point)
    is_too_far = any(
        0 < effect.unseen_beyond < gap for _, effect in target.list_effects(Alteration)
    )
    return is_too_far and not state.is_allied(viewer, target)


def compute_sight_from_point(
    state: State, origin: Point, target: Figure, ignored_kinds: tuple[TerrainKind, ...] = ()
) -> LineOfSight:
    """Return the line of sight from `origin` to `target`, ignoring concealment by powers."""
    target_point = target.point
    sight = compute_terrain_sight(get_geometry(state), origin, target_point, ignored_kinds)
    if not sight.clear:
        return sight
    # One cross product rejects most figures, which are far from the line.
    (x, y), dx, dy = origin, target_point[0] - origin[0], target_point[1] - origin[1]
    max_cross_product = BASE_DIAMETER * dist(origin, target_point)
    intervening_figures = [
        figure
        for figure in state.figures.values()
        if (figure_point := figure.at)
        and -max_cross_product
        <= dx * (figure_point[1] - y) - dy * (figure_point[0] - x)
        <= max_cross_product
        and figure_point != origin
        and figure.id != target.id
        and figure.standing
        and _is_intervening(origin, target_point, sight.lines, figure_point)
    ]
    return (
        replace(sight, between=sight.between + len(intervening_figures))
        if intervening_figures
        else sight
    )


def compute_terrain_sight(
    geometry: TableGeometry,
    origin: Point,
    target_point: Point,
    ignored_kinds: tuple[TerrainKind, ...] = (),
) -> LineOfSight:
    """Trace five lines from `origin`, spread across the base at `target_point`, through terrain."""
    return (
        _sight_cache.get((ref(geometry), (origin, target_point), ignored_kinds))
        or trace_terrain_sights(geometry, [(origin, target_point)], ignored_kinds)[0]
    )


def trace_terrain_sights(
    geometry: TableGeometry,
    point_pairs: Sequence[PointPair],
    ignored_kinds: tuple[TerrainKind, ...] = (),
) -> list[LineOfSight]:
    """Return the terrain's sight for each of `point_pairs`, and cache it.

    A batch costs little more than one pair, so call this before querying many pairs one by one.
    """
    reference = ref(geometry)
    sights = {
        pair: sight
        for pair in point_pairs
        if (sight := _sight_cache.get((reference, pair, ignored_kinds)))
    }
    if new_pairs := [pair for pair in dict.fromkeys(point_pairs) if pair not in sights]:
        if len(_sight_cache) > MAX_CACHED_SIGHTS:
            _sight_cache.clear()
        for pair, sight in _iter_traced_sights(geometry, new_pairs, ignored_kinds):
            sights[pair] = _sight_cache[reference, pair, ignored_kinds] = sight
    return [sights[pair] for pair in point_pairs]


def _iter_traced_sights(
    geometry: TableGeometry, point_pairs: list[PointPair], ignored_kinds: tuple[TerrainKind, ...]
) -> Iterator[tuple[PointPair, LineOfSight]]:
    endpoint_lists = [_list_visible_endpoints(geometry, *pair) for pair in point_pairs]
    segments = build_segment_array(
        (origin, endpoint)
        for (origin, _), endpoints in zip(point_pairs, endpoint_lists, strict=True)
        for endpoint in endpoints
    )
    crossing_lists: list[list[tuple[int, int]]] = [[] for _ in point_pairs]
    for segment_index, piece in geometry.list_crossed_pieces(segments):
        kind = geometry.pieces[piece].kind
        if kind in _SOLIDITY_RANKS and kind not in ignored_kinds:
            pair_index, line_index = divmod(segment_index, SIGHT_LINE_COUNT)
            crossing_lists[pair_index].append((line_index, piece))
    for pair, endpoints, crossings in zip(point_pairs, endpoint_lists, crossing_lists, strict=True):
        yield pair, _classify_sight(geometry, *pair, endpoints, crossings)


def _list_visible_endpoints(
    geometry: TableGeometry, origin: Point, target_point: Point
) -> list[Point]:
    """Return the sight lines' endpoints, withdrawn from any wall that the base overlaps."""
    endpoints = _list_sight_line_endpoints(origin, target_point)
    if not (geometry.has_overlappable_walls and geometry.has_thin_wall_near(target_point)):
        return endpoints
    # The edge of a base that overlaps a wall must not be visible from the other side.
    radii = build_segment_array((target_point, endpoint) for endpoint in endpoints)
    return [
        offset_point_toward(target_point, endpoint, INNER_BASE_RADIUS) if is_cut else endpoint
        for endpoint, is_cut in zip(
            endpoints, geometry.list_wall_crossing_flags(radii), strict=True
        )
    ]


def _classify_sight(
    geometry: TableGeometry,
    origin: Point,
    target_point: Point,
    endpoints: list[Point],
    crossings: list[tuple[int, int]],
) -> LineOfSight:
    """Derive visibility and cover from `crossings`, which are `(line_index, piece_index)`."""
    lines_by_piece: dict[int, set[int]] = {}
    line_kinds: list[str] = ["nothing"] * SIGHT_LINE_COUNT
    for line_index, piece in crossings:
        lines_by_piece.setdefault(piece, set()).add(line_index)
        kind = geometry.pieces[piece].kind
        if _SOLIDITY_RANKS[kind] < _SOLIDITY_RANKS[line_kinds[line_index]]:
            line_kinds[line_index] = kind
    lines = tuple(map(SightLine, endpoints, line_kinds, strict=True))
    if not lines_by_piece:
        return LineOfSight(lines, True, "none", 0)
    if _SIGHT_BLOCKING_KIND_SET.issuperset(line_kinds):
        return LineOfSight(lines, False, "none", 0)
    is_blocked_by_barrier = all(kind in SHOT_BLOCKING_KINDS for kind in line_kinds)

    covers_by_piece = {
        piece: _get_cover_grade(geometry.pieces[piece].kind, len(crossed_lines))
        for piece, crossed_lines in lines_by_piece.items()
        if _is_touching_piece(geometry, piece, target_point)
    }
    intervening_pieces = {
        piece for piece in lines_by_piece if not _is_touching_piece(geometry, piece, origin)
    }
    intervening_pieces |= {piece for piece, cover in covers_by_piece.items() if cover == "none"}
    for cover_grade in ("heavy", "light"):
        if covering_pieces := [
            piece for piece, cover in covers_by_piece.items() if cover == cover_grade
        ]:
            # Among equal covers, choose one that touches the viewer: that maximizes `between`.
            cover_piece = min(covering_pieces, key=lambda piece: piece in intervening_pieces)
            return LineOfSight(
                lines,
                True,
                covers_by_piece[cover_piece],
                len(intervening_pieces - {cover_piece}),
                is_blocked_by_barrier,
            )
    return LineOfSight(lines, True, "none", len(intervening_pieces), is_blocked_by_barrier)


def _get_cover_grade(kind: TerrainKind, crossed_line_count: int) -> Cover:
    if kind == "screen":
        return "none"
    if kind == "soft":
        return "light" if crossed_line_count >= MIN_LINES_FOR_HALF_COVER else "none"
    return "heavy" if crossed_line_count >= MIN_LINES_FOR_HALF_COVER else "light"


def _is_touching_piece(geometry: TableGeometry, piece_index: int, point: Point) -> bool:
    distance = geometry.measure_nearby_pieces(point).get(piece_index, inf)
    return distance <= BASE_RADIUS + COVER_CONTACT_DISTANCE


def _list_sight_line_endpoints(origin: Point, target_point: Point) -> list[Point]:
    length = dist(origin, target_point) or 1
    # Stop just inside the base, so that a wall beside the target does not count as intervening.
    scale = (BASE_RADIUS - 2 * ROUNDING_TOLERANCE) / length
    dx, dy = (origin[1] - target_point[1]) * scale, (target_point[0] - origin[0]) * scale
    return [
        (round(target_point[0] + dx * i / 2), round(target_point[1] + dy * i / 2))
        for i in range(-2, 3)
    ]


def _is_intervening(
    origin: Point, target_point: Point, lines: tuple[SightLine, ...], figure_point: Point
) -> bool:
    if (
        measure_distance_to_segment(origin, target_point, figure_point) >= BASE_DIAMETER
        or measure_gap(origin, figure_point) <= COVER_CONTACT_DISTANCE
    ):
        return False
    return any(
        measure_distance_to_segment(origin, line.to, figure_point) < BASE_RADIUS for line in lines
    )
