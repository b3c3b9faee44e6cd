"""Tiles: a layer divided into rectangles with few corners each, so that a long path is cheap.

A tile is convex, so a path inside it turns only at its own corners. A path leaves a tile through a
portal, which is a point on its boundary that the adjacent tile shares. Every gap between walls has
a portal, so the tiles' patches connect wherever the layer does.
"""

from collections.abc import Iterator
from functools import cached_property
from math import ceil, dist
from typing import Self

import numpy as np

from skirmish_rules.distances import INCH, Point, clamp_base_to_area, offset_point_toward
from skirmish_rules.table.corners import CornerArray, build_free_corners
from skirmish_rules.table.layer import Layer
from skirmish_rules.table.patch import Patch

MAX_UNDIVIDED_CORNERS = 256
"""A layer with no more corners than this is one tile, as every stock and random table is."""

MAX_TILE_CORNERS = 96
MIN_TILE_SIZE = 3 * INCH

MIN_PORTAL_SPACING = 2 * INCH
MAX_PORTALS_PER_GAP = 8

type Bounds = tuple[int, int, int, int]
"""`(min_x, min_y, max_x, max_y)`."""


class Tile:
    """A rectangle of `layer`. With more than `max_corners`, it is halved on first use."""

    def __init__(
        self,
        layer: Layer,
        bounds: Bounds,
        candidate_corners: CornerArray,
        portals: CornerArray,
        max_corners: int = MAX_TILE_CORNERS,
    ) -> None:
        self.layer, self._bounds = layer, bounds
        self._candidate_corners = self.filter_corners(candidate_corners)
        self.portals = self.filter_corners(portals)
        min_x, min_y, max_x, max_y = bounds
        self.is_divided = (
            len(self._candidate_corners) > max_corners
            and max(max_x - min_x, max_y - min_y) > MIN_TILE_SIZE
        )

    @classmethod
    def from_layer(cls, layer: Layer) -> Self:
        bounds = 0, 0, layer.width, layer.height
        return cls(layer, bounds, layer.corners, build_free_corners([]), MAX_UNDIVIDED_CORNERS)

    @cached_property
    def corners(self) -> CornerArray:
        return self.layer.filter_unblocked_corners(self._candidate_corners)

    @cached_property
    def patch(self) -> Patch:
        """The edges between the corners and portals, with no figure in the way."""
        corners = np.concatenate([self.corners, self.portals])
        return Patch(self.layer.elevation, corners, self.layer.trace_segments)

    def filter_corners(self, corners: CornerArray) -> CornerArray:
        """Return those of `corners` that are inside this tile or on its boundary."""
        (min_x, min_y, max_x, max_y), x, y = self._bounds, corners[:, 0], corners[:, 1]
        return corners[(min_x <= x) & (x <= max_x) & (min_y <= y) & (y <= max_y)]

    def list_leaves_near(self, x: float, y: float, max_distance: float = 0) -> list[Tile]:
        """Return the undivided tiles within `max_distance` of (`x`, `y`) on both axes."""
        leaves, tiles = [], [self]
        for tile in tiles:
            if not tile.is_divided:
                leaves.append(tile)
                continue
            axis, position, low_half, high_half = tile._division
            offset = (y if axis else x) - position
            if offset <= max_distance:
                tiles.append(low_half)
            if offset >= -max_distance:
                tiles.append(high_half)
        return leaves

    @cached_property
    def _division(self) -> tuple[int, int, Tile, Tile]:
        """The axis and the coordinate at which this tile is halved, and its two halves."""
        min_x, min_y, max_x, max_y = self._bounds
        x, y = round((min_x + max_x) / 2), round((min_y + max_y) / 2)
        halves: tuple[Bounds, Bounds]
        if max_x - min_x > max_y - min_y:
            axis, position = 0, x
            halves = (min_x, min_y, x, max_y), (x, min_y, max_x, max_y)
        else:
            axis, position = 1, y
            halves = (min_x, min_y, max_x, y), (min_x, y, max_x, max_y)
        start, end = (
            clamp_base_to_area(point, self.layer.width, self.layer.height)
            for point in (halves[1][:2], halves[0][2:])
        )
        portals = np.concatenate(
            [self.portals, build_free_corners(list(self._iter_portals(start, end)))]
        )
        low_half, high_half = (
            Tile(self.layer, bounds, self._candidate_corners, portals) for bounds in halves
        )
        return axis, position, low_half, high_half

    def _iter_portals(self, start: Point, end: Point) -> Iterator[Point]:
        spacing = max(MIN_PORTAL_SPACING, dist(start, end) / MAX_PORTALS_PER_GAP)
        for gap_start, gap_end in self.layer.list_free_intervals(start, end):
            portal_count = ceil((gap_end - gap_start) / spacing)
            for index in range(portal_count):
                distance = gap_start + (gap_end - gap_start) * (index + 0.5) / portal_count
                yield offset_point_toward(start, end, distance)
