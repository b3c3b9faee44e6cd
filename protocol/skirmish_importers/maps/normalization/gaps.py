"""Closing of hairline gaps between walls, through which sight and shots would pass."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from msgspec.structs import replace

from skirmish_importers.maps.normalization.shapes import (
    Axis,
    RepairResult,
    find_nearby_pairs,
    round_point,
)
from skirmish_rules.maps.table_plan import InchPoint, PlannedPiece
from skirmish_rules.table.arrays import ShapeArray

SEALED_KINDS = ("wall", "door", "barrier")

CONTACT_DISTANCE = 0.00075
"""In inches: the farthest that rounding moves a point off the edge that it was on."""


class _EdgeGraph:
    """The edges of the pieces of `SEALED_KINDS`, and which of them are in contact."""

    def __init__(self, pieces: list[PlannedPiece]) -> None:
        self.piece_indexes: list[int] = []
        endpoints: list[tuple[InchPoint, InchPoint]] = []
        for index, piece in enumerate(pieces):
            if piece.kind in SEALED_KINDS:
                outline = piece.outline if piece.thin else (*piece.outline, piece.outline[0])
                endpoints += pairwise(outline)
                self.piece_indexes += [index] * piece.segment_count
        self.coordinates = np.array(endpoints, float).reshape(-1, 2, 2).round(3)
        self.edges: ShapeArray = np.asarray(shapely.linestrings(self.coordinates))
        self._neighbours: defaultdict[int, set[int]] = defaultdict(set)

    def list_vertices_near_gaps(
        self, max_gap: float
    ) -> list[tuple[InchPoint, set[int], list[int]]]:
        """Return each vertex that is near an edge that it does not touch.

        Each comes with the edges that it touches, and the other nearby edges, nearest first.
        """
        coordinates = np.unique(self.coordinates.reshape(-1, 2), axis=0)
        vertices = np.asarray(shapely.points(coordinates))
        pairs = find_nearby_pairs(vertices, self.edges, max_gap)
        distances = shapely.distance(vertices[pairs[:, 0]], self.edges[pairs[:, 1]])
        is_relevant = np.isin(pairs[:, 0], pairs[distances > CONTACT_DISTANCE, 0])
        pairs, distances = pairs[is_relevant], distances[is_relevant]
        self._find_contacts(np.unique(pairs[:, 1]))
        touched_edges, nearby_edges = defaultdict(set), defaultdict(list)
        for distance, (vertex, edge) in sorted(
            zip(distances.tolist(), pairs.tolist(), strict=True)
        ):
            if distance > CONTACT_DISTANCE:
                nearby_edges[vertex].append(edge)
            else:
                touched_edges[vertex].add(edge)
        return [
            (round_point(coordinates[vertex]), touched_edges[vertex], edges)
            for vertex, edges in sorted(nearby_edges.items())
        ]

    def find_connected_edges(self, start_edges: set[int], allowed_edges: set[int]) -> set[int]:
        """Return the edges that connect to `start_edges` through `allowed_edges` alone."""
        connected_edges, pending_edges = set(start_edges), list(start_edges)
        while pending_edges:
            new_edges = (self._neighbours[pending_edges.pop()] & allowed_edges) - connected_edges
            connected_edges |= new_edges
            pending_edges += new_edges
        return connected_edges

    def connect_edges(self, edge: int, other_edge: int) -> None:
        self._neighbours[edge].add(other_edge)
        self._neighbours[other_edge].add(edge)

    def _find_contacts(self, edge_indexes: np.ndarray) -> None:
        edges = self.edges[edge_indexes]
        contacts = edge_indexes[find_nearby_pairs(edges, edges, CONTACT_DISTANCE)]
        for edge, other_edge in contacts.tolist():
            self._neighbours[edge].add(other_edge)


def close_gaps(pieces: list[PlannedPiece], max_gap: float) -> RepairResult:
    """Join each vertex to the edges within `max_gap` that no other nearby edge connects it to."""
    graph = _EdgeGraph(pieces)
    new_pieces, points = list(pieces), []
    for vertex, touched_edges, nearby_edges in graph.list_vertices_near_gaps(max_gap):
        local_edges = touched_edges.union(nearby_edges)
        connected_edges = graph.find_connected_edges(touched_edges, local_edges)
        touched_indexes = {graph.piece_indexes[edge] for edge in touched_edges}
        for edge in nearby_edges:
            target_index = graph.piece_indexes[edge]
            is_own_polygon = target_index in touched_indexes and not pieces[target_index].thin
            if edge in connected_edges or is_own_polygon:
                continue
            bridge = shapely.shortest_line(shapely.Point(vertex), graph.edges[edge])
            target = round_point(shapely.get_coordinates(bridge)[1])
            _add_bridge(new_pieces, [*sorted(touched_indexes), target_index], vertex, target)
            points.append(vertex)
            for touched_edge in touched_edges:
                graph.connect_edges(touched_edge, edge)
            connected_edges = graph.find_connected_edges(touched_edges, local_edges)
    return new_pieces, points


def _add_bridge(
    pieces: list[PlannedPiece], joined_indexes: list[int], start: InchPoint, end: InchPoint
) -> None:
    """Extend a thin wall that ends at `start` or `end` across the gap, or else append a new one."""
    extensions = [
        (len(outline) - len(pieces[index].outline), index, outline)
        for index in joined_indexes
        if pieces[index].thin and pieces[index].kind != "door"
        for outline in _iter_extended_outlines(pieces[index].outline, start, end)
    ]
    if extensions:
        # Prefer a straight extension, which adds no edge.
        _, index, outline = min(extensions)
        pieces[index] = replace(pieces[index], outline=outline)
        return
    is_transparent = any(pieces[index].kind == "barrier" for index in joined_indexes)
    pieces.append(PlannedPiece("barrier" if is_transparent else "wall", (start, end), thin=True))


def _iter_extended_outlines(
    outline: tuple[InchPoint, ...], start: InchPoint, end: InchPoint
) -> Iterator[tuple[InchPoint, ...]]:
    """Yield each way to continue `outline`, from either of its ends, over `start`-`end`."""
    for endpoint, new_endpoint in (start, end), (end, start):
        if round_point(outline[-1]) == endpoint:
            yield _extend_polyline(outline, new_endpoint)
        if round_point(outline[0]) == endpoint:
            yield _extend_polyline(outline[::-1], new_endpoint)[::-1]


def _extend_polyline(outline: tuple[InchPoint, ...], point: InchPoint) -> tuple[InchPoint, ...]:
    """Return `outline` continued to `point`: by lengthening its last edge, or by a new one."""
    if outline[-2] != point:
        axis = Axis(outline[-2], point)
        x, y = axis.to_local(outline[-1])
        if 0 <= x <= axis.length and abs(y) < CONTACT_DISTANCE:
            return *outline[:-1], point
    return *outline, point
