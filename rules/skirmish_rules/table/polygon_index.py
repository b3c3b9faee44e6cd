"""A spatial index of polygons, which tests a batch of segments against them at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from skirmish_rules.distances import BASE_DIAMETER, Point
from skirmish_rules.table.arrays import FloatArray, IndexArray, SegmentArray, ShapeArray

MAX_PART_VERTICES = 48
"""Larger polygons are subdivided, so that a batch is tested only against the parts near it."""

VERTEX_SUBDIVISIONS = 16
"""Vertices are rounded to this fraction of a unit. Every product in `find_crossings` is then exact,
so its result does not depend on the machine, or on which segments share a batch."""

MAX_UNINDEXED_TESTS = 16_000
"""Up to this many pairs of a vertex and a segment, testing all is faster than using the index."""

MAX_BATCH_TESTS = 100_000
"""A batch with more pairs is halved, which bounds its memory and narrows each half's bounds."""

CELL_SIZE = 3 * BASE_DIAMETER
"""The points in one square of this size share their list of nearby parts."""


class Crossings(NamedTuple):
    """The points at which the infinite lines through some segments cross polygons' edges."""

    segment_indices: IndexArray
    shape_indices: IndexArray
    fractions: FloatArray
    """The position along the segment, which runs from 0 to 1."""
    weights: FloatArray
    """1 where the line enters the polygon and -1 where it leaves, or half that at a vertex.

    The weights of one line and one polygon therefore sum to 0.
    """


class PolygonIndex:
    """An immutable index of `shapes`. Results identify a shape by its index in `shapes`."""

    def __init__(self, shapes: ShapeArray) -> None:
        parts, self._part_shape_indices = _subdivide_shapes(shapes)
        self._tree = shapely.STRtree(parts)
        vertices, ring_indices, part_indices = extract_rings(parts)
        x, y = (np.round(vertices * VERTEX_SUBDIVISIONS) / VERTEX_SUBDIVISIONS).T
        dx, dy = np.roll(x, -1) - x, np.roll(y, -1) - y
        self._vertices = np.column_stack([x, y, np.ones(len(x))])
        # The coefficients of the line from each vertex to the next.
        self._edge_lines = np.array([-dy, dx, x * dy - y * dx])
        self._starts_edge = (np.diff(ring_indices, append=-1) == 0).astype(np.int8)[:, None]
        self._vertex_shape_indices = self._part_shape_indices[part_indices]
        self._part_offsets = np.searchsorted(part_indices, np.arange(len(parts) + 1))
        self._parts_by_cell: dict[tuple[int, int, float], list[tuple[int, shapely.Polygon]]] = {}

    def find_crossings(self, segments: SegmentArray) -> Crossings:
        """Return every crossing with each polygon that may touch one of `segments`."""
        segment_count = len(segments)
        vertices, starts_edge, vertex_indices = self._vertices, self._starts_edge, None
        if segment_count * len(vertices) > MAX_UNINDEXED_TESTS:
            vertex_indices = self._select_vertices(segments)
            if segment_count > 1 and segment_count * len(vertex_indices) > MAX_BATCH_TESTS:
                return self._find_crossings_by_halves(segments)
            vertices, starts_edge = vertices.take(vertex_indices, 0), starts_edge[vertex_indices]
        start_x, start_y, end_x, end_y = segments.T
        dx, dy = end_x - start_x, end_y - start_y
        # A segment of no length defines no line, so it is tested as one of unit length.
        dx += (dx == 0) & (dy == 0)
        # A line crosses an edge if the edge's two vertices are on different sides of it.
        sides = vertices @ np.array([-dy, dx, dy * start_x - dx * start_y])
        signs = (sides > 0).view(np.int8) - (sides < 0).view(np.int8)
        sign_changes = ((signs[:-1] - signs[1:]) * starts_edge[:-1]).ravel()
        flat_indices = sign_changes.astype(bool).nonzero()[0]
        edge_indices, segment_indices = np.divmod(flat_indices, segment_count or 1)
        if vertex_indices is not None:
            edge_indices = vertex_indices[edge_indices]
        a, b, c = self._edge_lines.take(edge_indices, 1)
        return Crossings(
            segment_indices,
            self._vertex_shape_indices[edge_indices],
            (a * start_x[segment_indices] + b * start_y[segment_indices] + c)
            / (sides.take(flat_indices + segment_count) - sides.take(flat_indices)),
            sign_changes[flat_indices] / 2,
        )

    def list_touched_shapes(self, segments: SegmentArray) -> list[tuple[int, int]]:
        """Return `(segment_index, shape_index)` for each pair that has a point in common."""
        totals: dict[tuple[int, int], float] = {}
        columns = (column.tolist() for column in self.find_crossings(segments))
        for segment_index, shape_index, fraction, weight in zip(*columns, strict=True):
            if fraction <= 1:
                # The weights before a segment's start sum to more than 0 if it starts inside.
                pair = segment_index, shape_index
                totals[pair] = totals.get(pair, 0) + (weight if fraction < 0 else 1)
        return [pair for pair, total in totals.items() if total]

    def list_intersecting_shapes(self, area: BaseGeometry) -> list[int]:
        return sorted(set(self._part_shape_indices[self._tree.query(area, "intersects")].tolist()))

    def measure_distances(self, point: Point, max_distance: float) -> dict[int, float]:
        """Return the distance from `point` of each shape within `max_distance`, by shape index."""
        cell = point[0] // CELL_SIZE, point[1] // CELL_SIZE, max_distance
        if (parts := self._parts_by_cell.get(cell)) is None:
            parts = self._parts_by_cell[cell] = self._list_parts_near_cell(*cell)
        distances: dict[int, float] = {}
        origin = shapely.Point(point) if parts else None
        for shape_index, part in parts:
            if (distance := part.distance(origin)) <= distances.get(shape_index, max_distance):
                distances[shape_index] = distance
        return distances

    def _list_parts_near_cell(
        self, column: int, row: int, max_distance: float
    ) -> list[tuple[int, shapely.Polygon]]:
        min_x, min_y = column * CELL_SIZE - max_distance, row * CELL_SIZE - max_distance
        size = CELL_SIZE + 2 * max_distance
        part_indices = self._tree.query(shapely.box(min_x, min_y, min_x + size, min_y + size))
        shape_indices = self._part_shape_indices[part_indices].tolist()
        return list(zip(shape_indices, self._tree.geometries[part_indices], strict=True))

    def _select_vertices(self, segments: SegmentArray) -> IndexArray:
        """Return the indices of all vertices of the parts that overlap the bounds of `segments`."""
        coordinates = segments.T.copy()
        minima, maxima = coordinates.min(1).tolist(), coordinates.max(1).tolist()
        bounds = shapely.box(
            min(minima[::2]), min(minima[1::2]), max(maxima[::2]), max(maxima[1::2])
        )
        part_indices = self._tree.query(bounds)
        end_offsets = self._part_offsets[part_indices + 1]
        counts = end_offsets - self._part_offsets[part_indices]
        first_indices = (end_offsets - counts.cumsum()).repeat(counts)
        return first_indices + np.arange(len(first_indices))

    def _find_crossings_by_halves(self, segments: SegmentArray) -> Crossings:
        middle = len(segments) // 2
        first_half, second_half = map(self.find_crossings, (segments[:middle], segments[middle:]))
        second_half = second_half._replace(segment_indices=second_half.segment_indices + middle)
        return Crossings(*map(np.concatenate, zip(first_half, second_half, strict=True)))


def extract_rings(polygons: ShapeArray) -> tuple[FloatArray, IndexArray, IndexArray]:
    """Return the vertices of `polygons`, with the index of each one's ring and polygon.

    Each ring ends with its first vertex, and has the polygon's interior on its left.
    """
    rings, polygon_indices = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    vertices, ring_indices = shapely.get_coordinates(rings, return_index=True)
    return vertices, ring_indices, polygon_indices[ring_indices]


def _subdivide_shapes(shapes: ShapeArray) -> tuple[ShapeArray, IndexArray]:
    """Return polygons that together cover `shapes`, with the index of each one's shape."""
    polygons, shape_indices = shapely.get_parts(shapes, return_index=True)
    is_large = shapely.get_num_coordinates(polygons) > MAX_PART_VERTICES
    if not is_large.any():
        return polygons, shape_indices
    part_lists = [list(_subdivide_polygon(polygon)) for polygon in polygons[is_large]]
    return (
        np.concatenate([polygons[~is_large], *map(np.array, part_lists)]),
        np.concatenate(
            [shape_indices[~is_large], shape_indices[is_large].repeat(list(map(len, part_lists)))]
        ),
    )


def _subdivide_polygon(polygon: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """Bisect `polygon` recursively, until each part is small or has few vertices."""
    min_x, min_y, max_x, max_y = polygon.bounds
    width, height = max_x - min_x, max_y - min_y
    if (
        max(width, height) <= 2 * BASE_DIAMETER
        or shapely.get_num_coordinates(polygon) <= MAX_PART_VERTICES
    ):
        yield polygon
        return
    x, y = round(min_x + width / 2), round(min_y + height / 2)
    halves = (
        [shapely.box(min_x, min_y, x, max_y), shapely.box(x, min_y, max_x, max_y)]
        if width > height
        else [shapely.box(min_x, min_y, max_x, y), shapely.box(min_x, y, max_x, max_y)]
    )
    for part in shapely.get_parts(shapely.intersection(polygon, halves)):
        if part.area:
            yield from _subdivide_polygon(part)
