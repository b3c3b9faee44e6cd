"""The output of `skirmish simulate`: a series' statistics, with 95% confidence intervals."""

from collections.abc import Iterator, Mapping

from skirmish_analysis.lab.estimates import MeanEstimate, RateEstimate
from skirmish_analysis.lab.series_summary import SeriesSummary


def iter_report_lines(summary: SeriesSummary) -> Iterator[str]:
    series_config = summary.series
    yield (
        f"Bot against {series_config.against}: {series_config.system}, {series_config.mode} play, "
        f"{series_config.seats} seats, seed {series_config.seed}"
    )
    endings_text = _format_counts(summary.endings)
    yield f"{summary.finished} of {summary.matches} matches ended: {endings_text}"
    yield f"{summary.replayed} of {summary.matches} replay from their events to the same state"
    yield f"\n{'In a match':<30}{'mean':>7}   95% interval"
    for name, mean in summary.means.items():
        yield _format_mean_row(name.replace("_", " ").capitalize(), mean)
    yield f"\n{'':<18}{'matches':>12}{'share':>7}   95% interval"
    if summary.bot_wins is not None:
        yield _format_rate_row("Won by the bot", summary.bot_wins)
    for name, win_rate in (*summary.wins_by_seat.items(), *summary.wins_by_crew.items()):
        yield _format_rate_row(f"Won by {name}", win_rate)
    yield _format_rate_row("Drawn", summary.draws)
    yield _format_rate_row("Saw a casualty", summary.with_casualty)
    yield _format_rate_row("Saw loot secured", summary.with_loot_secured)
    for penalty, rate in summary.worst_penalties.items():
        yield _format_rate_row(f"Worst penalty {-penalty}", rate)
    yield f"\nThe bot's commands: {_format_counts(summary.commands)}"
    yield f"Never used: {', '.join(summary.unused_commands) or 'none'}"
    if series_config.mixed:
        yield f"Automated powers never tried: {', '.join(summary.unused_powers) or 'none'}"


def _format_rate_row(label: str, rate: RateEstimate) -> str:
    count_text = f"{rate.count} of {rate.of}"
    return f"{label:<18}{count_text:>12}{rate.share:>7.0%}   {rate.low:.0%} to {rate.high:.0%}"


def _format_mean_row(label: str, mean: MeanEstimate) -> str:
    interval = "" if mean.low is None else f"   {mean.low:.1f} to {mean.high:.1f}"
    return f"{label:<30}{mean.mean:>7.1f}{interval}"


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items())
