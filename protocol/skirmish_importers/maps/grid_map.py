"""The parts of an import that the grid-based formats, Universal VTT and Foundry, share."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import shapely

from skirmish_protocol.wire.map_file import Scale
from skirmish_rules.maps.table_plan import InchPoint
from skirmish_rules.maps.validation import require_valid_table_size
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.table.shapes import build_polylines

type GridPoint = tuple[float, float]
type Outline = tuple[InchPoint, ...]

MAX_POINTS = 200_000
"""Counted in the file, before the polylines are clipped and simplified."""

SIMPLIFY_TOLERANCE = 0.03
"""In inches. Caves and statues are traced with far more points than affect play."""


class ExportRegion:
    """The rectangle of a drawing that becomes the table. A file also has the walls outside it."""

    def __init__(self, origin: GridPoint, size: GridPoint, scale: Scale) -> None:
        """`origin` and `size` are in grid squares."""
        if min(size) <= 0:
            raise RefusalError(
                "bad_map",
                f"That map is {size[0]:g} by {size[1]:g} squares; each side must be more than 0.",
            )
        self.width, self.height = scale.compute_table_size(*size)
        require_valid_table_size(self.width, self.height)
        self.square_inches = self.width / size[0]
        self._origin = np.array(origin)
        self._scale_factors = np.array([self.width, self.height]) / size

    def iter_outlines(
        self, polylines: Sequence[Sequence[GridPoint]]
    ) -> Iterator[tuple[int, Outline]]:
        """Yield the parts of `polylines` that are in the region, simplified and in inches.

        Each comes with the index of its polyline.
        """
        indexes = [index for index, polyline in enumerate(polylines) if len(polyline) > 1]
        lines = shapely.transform(
            build_polylines([polylines[index] for index in indexes]),
            lambda points: ((points - self._origin) * self._scale_factors).round(6),
        )
        bounding_box = shapely.box(0, 0, self.width, self.height)
        needs_clipping = ~shapely.covers(bounding_box, lines)
        lines[needs_clipping] = shapely.line_merge(
            shapely.intersection(lines[needs_clipping], bounding_box)
        )
        parts, line_ranks = shapely.get_parts(lines, return_index=True)
        parts = shapely.simplify(parts, SIMPLIFY_TOLERANCE)
        coordinates = ((x, y) for x, y in shapely.get_coordinates(parts).round(3).tolist())
        for rank, point_count, length in zip(
            line_ranks.tolist(),
            shapely.get_num_coordinates(parts).tolist(),
            shapely.length(parts).tolist(),
            strict=True,
        ):
            outline = tuple(islice(coordinates, point_count))
            if length > SIMPLIFY_TOLERANCE / 10:
                yield indexes[rank], outline


def require_point_count_within_limit(point_count: int) -> None:
    if point_count > MAX_POINTS:
        raise RefusalError(
            "too_big", f"That map has {point_count:,} points; the maximum is {MAX_POINTS:,}."
        )


def describe_external_image(path: str) -> str:
    return f"The map's picture is a separate file, {quote_value(path)}, so the table has none."
