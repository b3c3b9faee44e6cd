"""Benchmark metrics and results, and their rendering as Markdown."""

from collections.abc import Iterator, Sequence
from math import floor, inf, log10
from statistics import median

from msgspec import Struct, field
from msgspec.structs import replace


class Metric(Struct, omit_defaults=True):
    """One measured value, with an optional target."""

    name: str
    """Usually "subject: quantity". It identifies the metric when two runs are compared."""
    value: float
    unit: str = ""
    spread: tuple[float, float] | None = None
    """The minimum and maximum of the samples whose median is `value`."""
    at_least: float | None = None
    at_most: float | None = None
    met: bool | None = None
    """Whether `value` is within `at_least` and `at_most`; None if neither is set."""

    @property
    def subject(self) -> str:
        """The part of `name` before the colon."""
        return self.name.partition(":")[0]


class CaseResult(Struct):
    title: str
    method: str
    """How the metrics were measured, in prose."""
    metrics: list[Metric] = field(name="figures")


def summarize_samples(name: str, samples: Sequence[float], unit: str) -> Metric:
    """Return a metric with the median of `samples` and, if there are several, their range."""
    sample_range = (min(samples), max(samples)) if len(samples) > 1 else None
    return Metric(name, median(samples), unit, sample_range)


def apply_upper_bound(metric: Metric, upper_bound: float | None) -> Metric:
    """Return `metric` checked against `upper_bound`, or unchanged if that is None."""
    if upper_bound is None:
        return metric
    return replace(metric, at_most=upper_bound, met=metric.value <= upper_bound)


def compute_ratio(
    name: str,
    numerator: Metric,
    denominator: Metric,
    *,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
) -> Metric:
    """Return the ratio of two metrics, checked against `lower_bound` and `upper_bound`."""
    ratio = numerator.value / denominator.value
    has_target = lower_bound is not None or upper_bound is not None
    is_within_bounds = (lower_bound or 0) <= ratio <= (upper_bound or inf) if has_target else None
    return Metric(name, ratio, "x", at_least=lower_bound, at_most=upper_bound, met=is_within_bounds)


def render_markdown(result: CaseResult) -> str:
    header = ["| Figure | Measured | Range | Target | Met |", "|---|--:|--:|---|---|"]
    rows = (f"| {' | '.join(_iter_cells(metric))} |" for metric in result.metrics)
    return "\n".join([f"## {result.title}", "", result.method, "", *header, *rows, ""])


def _iter_cells(metric: Metric) -> Iterator[str]:
    suffix = metric.unit if metric.unit in ("x", "%", "") else f" {metric.unit}"
    yield metric.name
    yield _format_number(metric.value) + suffix
    yield " to ".join(map(_format_number, metric.spread or ()))
    bounds = {"at least": metric.at_least, "at most": metric.at_most}
    yield ", ".join(f"{label} {bound:g}{suffix}" for label, bound in bounds.items() if bound)
    yield {True: "yes", False: "**no**", None: ""}[metric.met]


def _format_number(value: float) -> str:
    """Format `value` to three significant digits, but never round digits of its integer part."""
    if isinstance(value, int) or not value:
        return f"{value:,.0f}"
    decimal_places = max(0, 2 - floor(log10(abs(value))))
    return f"{value:,.{decimal_places}f}"
