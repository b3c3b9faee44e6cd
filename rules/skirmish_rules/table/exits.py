"""The points at which a loot carrier can leave the table."""

from collections.abc import Iterator

from skirmish_rules.distances import BASE_RADIUS, Point, offset_point_toward
from skirmish_rules.table.geometry import TableGeometry, cache_weakly_by_instance


@cache_weakly_by_instance(256)
def find_nearest_exit(geometry: TableGeometry, start: Point, /) -> Point | None:
    """Return the point on an edge with the shortest path from `start`, ignoring doors, or None."""
    graph, nearest_edge_point = geometry.static_wall_graph, geometry.list_edge_points(start)[0]
    if not graph.layer.is_segment_blocked(start, nearest_edge_point):
        return nearest_edge_point
    segments = [
        (geometry.clamp_to_table(point), point) for point in _iter_gap_points(geometry, start)
    ]
    exits_by_waypoint = {
        waypoint: exit_point
        for (waypoint, exit_point), is_blocked in zip(
            segments, graph.layer.list_blocked_flags(segments), strict=True
        )
        if not is_blocked and geometry.can_stand_at(exit_point)
    }
    path = graph.find_path(start, list(exits_by_waypoint)) if exits_by_waypoint else None
    return exits_by_waypoint[path.points[-1]] if path else None


def _iter_gap_points(geometry: TableGeometry, start: Point) -> Iterator[Point]:
    """Yield the point nearest to `start` in each gap between the walls along the table's edges."""
    width, height, layer = geometry.width, geometry.height, geometry.static_wall_graph.layer
    edges = [((BASE_RADIUS, y), (width - BASE_RADIUS, y)) for y in (0, height)]
    edges += [((x, BASE_RADIUS), (x, height - BASE_RADIUS)) for x in (0, width)]
    for a, b in edges:
        nearest_distance = start[0] - a[0] if a[1] == b[1] else start[1] - a[1]
        # A wall can narrow the gap at the edge itself, or where the base first touches the edge.
        for gap_start, gap_end in (
            *layer.list_free_intervals(a, b),
            *layer.list_free_intervals(geometry.clamp_to_table(a), geometry.clamp_to_table(b)),
        ):
            inset = min(BASE_RADIUS / 2, (gap_end - gap_start) / 2)
            distance = min(max(nearest_distance, gap_start + inset), gap_end - inset)
            yield offset_point_toward(a, b, distance)
