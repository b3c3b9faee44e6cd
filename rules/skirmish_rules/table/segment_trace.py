"""The result of moving a base along each of a batch of segments: collisions and costs."""

from typing import NamedTuple

import numpy as np

from skirmish_rules.table.arrays import FloatArray, IndexArray

TIE_BREAK = 1e-6
"""Added before rounding a cost, so that floating-point error cannot decide an exact half."""


class SegmentTrace(NamedTuple):
    """What each segment meets. The last three fields are its crossings with slow terrain."""

    lengths: FloatArray
    free_fractions: FloatArray
    """The fraction of each segment before its first collision, or 1 if it has none."""
    segment_indices: IndexArray
    fractions: FloatArray
    """Clipped to the range from 0 to 1."""
    weights: FloatArray

    def compute_costs(self) -> FloatArray:
        """Return each segment's length with slow terrain counted twice, or infinity if blocked."""
        costs = np.rint(self.lengths * (1 + self._compute_slow_fractions()) + TIE_BREAK)
        costs[self.free_fractions < 1] = np.inf
        return costs

    def compute_max_distances(self, max_costs: FloatArray) -> FloatArray:
        """Return the distance along each segment that its cost covers, up to any collision."""
        free_distances = self.free_fractions * self.lengths
        if not len(self.weights):
            return np.minimum(max_costs, free_distances)
        order = (self.segment_indices + self.fractions / 2).argsort()
        segment_indices = self.segment_indices[order]
        distances = self.fractions[order] * self.lengths[segment_indices]
        # Each pair of consecutive crossings bounds an interval. A segment's weights sum to 0, so
        # the interval between two segments has no surcharge.
        surcharge_rates = self.weights[order].cumsum()[:-1]
        surcharges = surcharge_rates * (distances[1:] - distances[:-1])
        segment_indices, segment_count = segment_indices[:-1], len(self.lengths)
        totals = np.bincount(segment_indices, surcharges, segment_count)
        earlier_surcharges = (
            surcharges.cumsum() - surcharges - (totals.cumsum() - totals)[segment_indices]
        )
        remaining_costs = max_costs[segment_indices] - distances[:-1] - earlier_surcharges
        surcharge_rates = np.maximum(surcharge_rates, 0)
        paid_surcharges = np.minimum(
            np.maximum(remaining_costs, 0) * surcharge_rates / (1 + surcharge_rates), surcharges
        )
        return np.minimum(
            max_costs - np.bincount(segment_indices, paid_surcharges, segment_count),
            free_distances,
        )

    def _compute_slow_fractions(self) -> FloatArray:
        weighted_fractions = self.fractions * self.weights
        return -np.bincount(self.segment_indices, weighted_fractions, len(self.lengths))
