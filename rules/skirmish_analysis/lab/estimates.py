"""Estimates of rates and means, with 95% confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

from msgspec import Struct

Z_95 = 1.959964
T_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)
"""Student's t for 1 to 9 degrees of freedom. Above 9, a series in `Z_95` is within 0.005."""


class RateEstimate(Struct, frozen=True):
    """A proportion, with its 95% Wilson interval."""

    count: int
    of: int
    """The number of trials."""
    share: float
    low: float
    high: float


class MeanEstimate(Struct, frozen=True):
    """A mean over matches, with its 95% Student's t interval. The bounds are None for one match."""

    mean: float
    low: float | None
    high: float | None


def estimate_rate(count: int, trial_count: int) -> RateEstimate:
    """Return `count / trial_count` with its 95% Wilson interval.

    Unlike the normal approximation, it is accurate near 0 and 1, where the bot's win rate lies.
    """
    centre = (count + Z_95**2 / 2) / (trial_count + Z_95**2)
    half_width = (
        Z_95
        * sqrt(count * (trial_count - count) / trial_count + Z_95**2 / 4)
        / (trial_count + Z_95**2)
    )
    return RateEstimate(
        count,
        trial_count,
        count / trial_count,
        max(0.0, centre - half_width),
        min(1.0, centre + half_width),
    )


def estimate_mean(samples: Sequence[int]) -> MeanEstimate:
    mean, degrees_of_freedom = fmean(samples), len(samples) - 1
    if not degrees_of_freedom:
        return MeanEstimate(mean, None, None)
    half_width = _compute_t_critical_value(degrees_of_freedom) * stdev(samples) / sqrt(len(samples))
    return MeanEstimate(mean, max(0.0, mean - half_width), mean + half_width)


def _compute_t_critical_value(degrees_of_freedom: int) -> float:
    if degrees_of_freedom <= len(T_95):
        return T_95[degrees_of_freedom - 1]
    z = Z_95
    return (
        z
        + (z**3 + z) / (4 * degrees_of_freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees_of_freedom**2)
    )
