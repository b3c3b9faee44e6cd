"""Connectivity analysis of a table: where figures can walk if every door is open."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely
from msgspec.structs import replace
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import load_rule_numbers
from skirmish_rules.commands import Deploy
from skirmish_rules.crew import SEATS
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import BASE_DIAMETER, BASE_RADIUS, Point
from skirmish_rules.evolve import replay_events
from skirmish_rules.maps.piece_shapes import build_outline_shapes
from skirmish_rules.options import Options
from skirmish_rules.state import Crew, State
from skirmish_rules.table.terrain import (
    IMPASSABLE_KINDS,
    OBSTACLE_MARGIN,
    Layout,
    Scenario,
    Table,
    TerrainKind,
    Zone,
)
from skirmish_rules.turn.reinforcements import MAX_SEARCH_RINGS, find_free_point_near
from skirmish_rules.turn.setup import build_opening_events

type GridMask = NDArray[np.bool_]
"""One value per grid point, at intervals of `GRID_CELL_SIZE`, indexed by row and then column."""

GRID_CELL_SIZE = BASE_RADIUS
NARROW_GAP_TOLERANCE = BASE_RADIUS // 5
"""The reduction of the base radius that is used to detect gaps that are almost passable."""

DOOR_WEIGHT = 10

WALL_KINDS = tuple(kind for kind in IMPASSABLE_KINDS if kind != "door")
"""The kinds that no figure can pass, even with every door open."""


class WalkableArea:
    """The connected regions of `table` in which a figure's centre can be."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._shapes = build_outline_shapes(table.terrain)
        self._shape_index = shapely.STRtree(self._shapes)
        self._kinds = np.array([piece.kind for piece in table.terrain], str)
        self._clearances = np.array([piece.clearance for piece in table.terrain], int)
        self.regions = self._compute_regions(OBSTACLE_MARGIN)
        """The connected components: a figure can walk between any two points of one region."""

    @cached_property
    def main_region(self) -> BaseGeometry:
        """The largest region, weighted by door count so that an interior outranks its exterior."""
        door_index = shapely.STRtree(self._shapes[self._kinds == "door"])

        def score_region(region: BaseGeometry) -> float:
            return region.area * (1 + DOOR_WEIGHT * len(door_index.query(region, "intersects")))

        return max(self.regions, key=score_region, default=shapely.Polygon())

    @cached_property
    def standing_mask(self) -> GridMask:
        """The grid points in `main_region` at which a figure can stand."""
        return self._rasterize_area(self.main_region) & ~self._rasterize_area(self._transit_area)

    @cached_property
    def disconnected_mask(self) -> GridMask:
        """The grid points in every region except `main_region`."""
        return self._rasterize_area(
            shapely.MultiPolygon(
                [region for region in self.regions if region is not self.main_region]
            )
        )

    def is_on_table(self, point: Point) -> bool:
        return 0 < point[0] < self.table.width and 0 < point[1] < self.table.height

    def is_enclosed(self, point: Point, region_indexes: set[int]) -> bool:
        """Return whether `point` is valid for a token, but out of reach of all `region_indexes`."""
        return (
            bool(region_indexes)
            and self.is_on_table(point)
            and not self.is_inside_wall(point)
            and region_indexes.isdisjoint(self.get_regions_near(point))
        )

    def find_nearest_standing_point(self, point: Point, region_indexes: set[int]) -> Point | None:
        regions = shapely.MultiPolygon([self.regions[index] for index in sorted(region_indexes)])
        line = shapely.shortest_line(regions.difference(self._transit_area), shapely.Point(point))
        return (round(line.coords[0][0]), round(line.coords[0][1])) if line else None

    def is_inside_wall(self, point: Point) -> bool:
        return bool(len(self._find_pieces_near(shapely.Point(point), 0, IMPASSABLE_KINDS)))

    def get_regions_in_zone(self, zone: Zone) -> set[int]:
        """Return the indices of the regions in which a base fits inside `zone`."""
        inner_zone = shapely.box(zone.west, zone.north, zone.east, zone.south).buffer(
            1 - BASE_RADIUS
        )
        return set(self._region_index.query(inner_zone, "intersects").tolist())

    def get_regions_in_zones(self, zones: Iterable[Zone]) -> set[int]:
        return set[int]().union(*map(self.get_regions_in_zone, zones))

    def get_regions_near(self, point: Point) -> set[int]:
        """Return the indices of the regions from which a figure can touch an object at `point`."""
        target = shapely.Point(point)
        walls = self._shapes[self._find_pieces_near(target, BASE_DIAMETER, WALL_KINDS)]
        solid_indexes = self._find_pieces_near(target, 2 * BASE_DIAMETER, ("solid",))
        reach_area = target.buffer(BASE_DIAMETER).difference(
            self._compute_blocked_area(solid_indexes, 0)
        )

        def can_reach_from(region: BaseGeometry) -> bool:
            local_region = shapely.clip_by_rect(region, *target.buffer(2 * BASE_DIAMETER).bounds)
            standing_areas = shapely.get_parts(
                shapely.make_valid(local_region).intersection(reach_area)
            )
            return any(
                not shapely.intersects(shapely.shortest_line(area, target), walls).any()
                for area in standing_areas
                if not area.is_empty
            )

        candidates = self._region_index.query(reach_area).tolist()
        return {index for index in candidates if can_reach_from(self.regions[index])}

    def has_table_exit(self, region_index: int) -> bool:
        return bool(self.regions[region_index].intersects(self._inner_bounds.boundary))

    def has_narrow_gaps(self) -> bool:
        """Return whether a slightly smaller base could pass between two separate regions."""
        interior_points = [
            region.representative_point()
            for region in self.regions
            if region.area > BASE_DIAMETER**2
        ]
        if len(interior_points) < 2:
            return False
        point_index = shapely.STRtree(interior_points)
        expanded_regions = self._compute_regions(-NARROW_GAP_TOLERANCE)
        return any(len(point_index.query(region, "contains")) > 1 for region in expanded_regions)

    def can_deploy_crew(self, zone: Zone) -> bool:
        """Return whether the rules can deploy the largest stock crew in `zone`."""
        area = shapely.box(zone.west, zone.north, zone.east, zone.south)
        state = replace(
            self._build_trial_state(area, BASE_DIAMETER), crews={SEATS[0]: Crew("", zone)}
        )
        is_wide_enough = min(zone.east - zone.west, zone.south - zone.north) >= BASE_DIAMETER
        return is_wide_enough and find_refusal(state, SEATS[0], Deploy()) is None

    def has_free_point_near(self, point: Point) -> bool:
        state = self._build_trial_state(shapely.Point(point), 2 * MAX_SEARCH_RINGS * BASE_DIAMETER)
        return find_free_point_near(state, point) is not None

    def _build_trial_state(self, area: BaseGeometry, margin: int) -> State:
        """Return a new solo match, with only the terrain within `margin` of `area` for speed."""
        indexes = sorted(self._shape_index.query(area, "dwithin", margin))
        table = replace(self.table, terrain=tuple(self.table.terrain[index] for index in indexes))
        largest_crew = max(
            presets.load_stock_crews().values(), key=lambda sheet: len(sheet.profiles)
        )
        solo_scenario = Scenario(table, {1: Layout((Zone(0, 0, 0, 0),), ())})
        options = Options(SYSTEMS["margin"], load_rule_numbers())
        return replay_events(build_opening_events(options, solo_scenario, [largest_crew]))

    @cached_property
    def _transit_area(self) -> BaseGeometry:
        """The area that a figure can cross but is not placed in: solid terrain and doorways."""
        return self._compute_blocked_area(
            np.isin(self._kinds, ("solid", "door")), OBSTACLE_MARGIN, quad_segs=8
        )

    @cached_property
    def _region_index(self) -> shapely.STRtree:
        return shapely.STRtree(self.regions)

    @property
    def _inner_bounds(self) -> BaseGeometry:
        # One unit beyond the valid base centres, so that points on the boundary count as inside.
        inset = BASE_RADIUS - 1
        return shapely.box(inset, inset, self.table.width - inset, self.table.height - inset)

    def _find_pieces_near(
        self, shape: BaseGeometry, max_distance: int, kinds: tuple[TerrainKind, ...]
    ) -> NDArray[np.intp]:
        indexes = self._shape_index.query(shape, "dwithin", max_distance)
        return indexes[np.isin(self._kinds[indexes], kinds)]

    def _compute_blocked_area(
        self, selection: NDArray[np.intp | np.bool_], margin: int, quad_segs: int = 2
    ) -> BaseGeometry:
        """Return the area in which a base would come within `margin` of a selected piece."""
        distances = self._clearances[selection] + margin
        return shapely.disjoint_subset_union_all(
            shapely.buffer(self._shapes[selection], distances, quad_segs=quad_segs)
        )

    def _compute_regions(self, margin: int) -> list[shapely.Polygon]:
        blocked_area = self._compute_blocked_area(np.isin(self._kinds, WALL_KINDS), margin)
        parts = shapely.get_parts(self._inner_bounds.difference(blocked_area))
        return [part for part in parts if not part.is_empty]

    def _rasterize_area(self, area: BaseGeometry) -> GridMask:
        ys, xs = np.mgrid[
            : self.table.height + 1 : GRID_CELL_SIZE, : self.table.width + 1 : GRID_CELL_SIZE
        ]
        shapely.prepare(area)
        return np.asarray(shapely.contains_xy(area, xs, ys))
