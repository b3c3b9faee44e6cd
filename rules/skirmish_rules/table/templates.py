"""Area templates (circle, cone and fan) and the figures that they cover."""

from math import atan2, cos, dist, hypot, sin

from msgspec import Struct
lazy import shapely
lazy from shapely.geometry.base import BaseGeometry

from skirmish_rules.distances import BASE_RADIUS, Point, offset_point_toward
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import (
    LineOfSight,
    compute_sight_from_point,
    trace_terrain_sights,
)
from skirmish_rules.table.terrain import TerrainKind


class AreaTemplate(Struct, frozen=True):
    """The area within `radius` of the convex hull of `core`, which may be a single point."""

    origin: Point
    """The point from which line of sight and cover are traced."""
    core: tuple[Point, ...]
    radius: int = 0

    @property
    def outline(self) -> tuple[Point, ...]:
        if not self.radius:
            return self.core
        area = _compute_convex_hull(self.core).buffer(self.radius, quad_segs=6)
        return tuple((round(x), round(y)) for x, y in shapely.get_coordinates(area)[:-1].tolist())

    def filter_touched_figures(self, figures: list[Figure]) -> list[Figure]:
        """Return those of `figures` with any part of their base under the template."""
        contact_distance = self.radius + BASE_RADIUS
        max_distance = contact_distance + max(dist(self.origin, corner) for corner in self.core)
        nearby_figures = [
            figure for figure in figures if dist(self.origin, figure.point) <= max_distance
        ]
        if not nearby_figures or self.core == (self.origin,):
            return nearby_figures
        hull = _compute_convex_hull(self.core)
        return [
            figure
            for figure in nearby_figures
            if hull.distance(_compute_convex_hull((figure.point,))) <= contact_distance
        ]


def _compute_convex_hull(points: tuple[Point, ...]) -> BaseGeometry:
    return shapely.multipoints(points).convex_hull


def create_circle_template(centre: Point, radius: int) -> AreaTemplate:
    return AreaTemplate(centre, (centre,), radius)


def create_cone_template(origin: Point, aim_point: Point, length: int, width: int) -> AreaTemplate:
    """Return a cone toward `aim_point`, with its apex on the edge of the base at `origin`."""
    apex, (x, y) = (
        offset_point_toward(origin, aim_point, BASE_RADIUS),
        offset_point_toward(origin, aim_point, BASE_RADIUS + length),
    )
    slope = width / 2 / length
    dx, dy = round((apex[1] - y) * slope), round((x - apex[0]) * slope)
    return AreaTemplate(origin, (apex, (x + dx, y + dy), (x - dx, y - dy)))


def create_fan_template(
    origin: Point, aim_point: Point, length: int, width: int, cone_count: int
) -> AreaTemplate:
    """Return `cone_count` adjacent cones that share one apex, centred on `aim_point`."""
    x, y = apex = offset_point_toward(origin, aim_point, BASE_RADIUS)
    heading = atan2(aim_point[1] - origin[1], aim_point[0] - origin[0])
    cone_angle, side_length = 2 * atan2(width / 2, length), hypot(width / 2, length)
    angles = (
        heading + cone_angle * (edge_index - cone_count / 2) for edge_index in range(cone_count + 1)
    )
    corners = (
        (round(x + side_length * cos(angle)), round(y + side_length * sin(angle)))
        for angle in angles
    )
    return AreaTemplate(origin, (apex, *corners))


def list_caught_figures(
    state: State, template: AreaTemplate, ignored_kinds: tuple[TerrainKind, ...] = ()
) -> list[tuple[Figure, LineOfSight]]:
    """Return the figures of any side under `template` that no wall shields. Smoke is ignored."""
    ignored_kinds = ("screen", *ignored_kinds)
    figures = template.filter_touched_figures(state.list_standing_figures())
    point_pairs = [(template.origin, figure.point) for figure in figures]
    trace_terrain_sights(get_geometry(state), point_pairs, ignored_kinds)
    sights = (
        (figure, compute_sight_from_point(state, template.origin, figure, ignored_kinds))
        for figure in figures
    )
    return [(figure, sight) for figure, sight in sights if sight.has_line_of_fire]
