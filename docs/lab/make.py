"""Regenerate the charts of docs/players/lab.md, and every block between its markers."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, starmap
from pathlib import Path
from typing import Annotated

import typer
from charts import Bar, Estimate, Histogram, render_histograms, render_interval_chart
from msgspec.structs import replace

from skirmish_analysis.lab.comparison import DamageDistribution, SystemMetrics, compare_systems
from skirmish_analysis.lab.duel import DuelConfig
from skirmish_analysis.lab.estimates import MeanEstimate, RateEstimate
from skirmish_analysis.lab.series_summary import SeriesSummary, summarize_series
from skirmish_analysis.lab.simulation import SeriesConfig
from skirmish_cli.commands.simulate import play_series
from skirmish_rules.damage import SYSTEMS, System
from skirmish_rules.damage.lethality import Lethality

CHART_DIRECTORY = Path(__file__).parent
PAGE_PATH = CHART_DIRECTORY.parent / "players/lab.md"
REGENERATE_COMMAND = "./run uv run python docs/lab/make.py"

RECRUIT_DUEL = DuelConfig(fight=2, armour=10, health=12)
TROOPER_DUEL = DuelConfig(fight=2, armour=11, health=14)
ARMOURED_TROOPER_DUEL = DuelConfig(fight=4, armour=13, health=14, will=3)
BASELINE_DUEL = replace(RECRUIT_DUEL, shoot=3, lethality=8)

MARGIN_DUELS = {
    "Runner shoots trooper": replace(TROOPER_DUEL, shoot=1),
    "Recruit shoots armoured trooper": replace(ARMOURED_TROOPER_DUEL, shoot=2),
    "Trooper shoots recruit in heavy cover": replace(BASELINE_DUEL, defence=4),
    "Trooper shoots recruit in light cover": replace(BASELINE_DUEL, defence=2),
    "Trooper shoots recruit": BASELINE_DUEL,
    "Sniper shoots recruit": replace(BASELINE_DUEL, shoot=4),
    "Sniper shoots guard dog": DuelConfig(shoot=4, fight=1, armour=8, health=10),
    "Armoured trooper fights hacker": replace(RECRUIT_DUEL, shoot=4, fight=1, melee=True),
}
WOUND_DUELS = {
    "Carbine at recruit": BASELINE_DUEL,
    "Pistol at trooper": replace(TROOPER_DUEL, shoot=2, die=6),
    "Pistol at armoured trooper": replace(ARMOURED_TROOPER_DUEL, shoot=2, die=6),
}
MAX_CHARTED_DAMAGE = 20
MAX_CHARTED_WOUNDS = 8
LIGHT_WOUND_THRESHOLD = 3
"""The number of light wounds whose penalty cancels a good soldier's Shoot."""


def main(
    matches: Annotated[int, typer.Option(min=2, help="Matches under each system.")] = 200,
    workers: Annotated[int | None, typer.Option(min=1, show_default="one for each core")] = None,
    seed: int = 0,
) -> None:
    summaries = {
        name: _simulate_series(SeriesConfig(name, seed), matches, workers) for name in SYSTEMS
    }
    charts = {
        "damage": render_damage_chart(),
        "wounds": render_wounds_chart(),
        "matches": render_matches_chart(summaries),
    }
    for name, chart in charts.items():
        (CHART_DIRECTORY / f"{name}.svg").write_text(chart, encoding="utf-8")
    blocks = {
        "systems": render_systems_table(),
        "swing": render_damage_variance_table(),
        "pace": render_attack_count_table(),
        "wounds": render_wounds_table(),
        "matches": render_matches_table(summaries),
        "penalties": render_penalties_table(summaries["lethality"]),
        "command": f"```sh\n{REGENERATE_COMMAND} --matches {matches} --seed {seed}\n```",
    }
    page_text = PAGE_PATH.read_text(encoding="utf-8")
    for name, block in blocks.items():
        page_text = _replace_block(page_text, name, block)
    PAGE_PATH.write_text(page_text, encoding="utf-8")


def render_systems_table() -> str:
    def build_row(system_name: str) -> list[str]:
        metrics = _compute_metrics(SYSTEMS[system_name], BASELINE_DUEL)
        margin_one_distribution = _get_margin_one_distribution(metrics)
        damage_text = (
            f"{margin_one_distribution.mean:.1f}, "
            f"at worst {margin_one_distribution.outcomes[-1].label}"
        )
        return [
            f"`{system_name}`",
            f"{metrics.attack.kills:.1%}",
            f"{metrics.attack.fells:.1%}",
            damage_text if metrics.unit == "damage" else "as any hit",
            f"{margin_one_distribution.fells:.1%}",
            f"{metrics.endurance.attacks:.2f}",
            f"{metrics.armour_point.attacks_gained:+.2f}",
        ]

    headings = ["System", "One shot kills", "One shot fells", "Damage on losing by 1"]
    headings += ["Losing by 1 fells", "Shots to fell", "Extra shots for +1 Armour"]
    return _render_table(headings, map(build_row, SYSTEMS))


def render_damage_variance_table() -> str:
    def build_row(duel_name: str, duel_config: DuelConfig) -> list[str]:
        rulebook_metrics, margin_metrics = _compute_rulebook_and_margin_metrics(duel_config)
        rulebook_max_damage = _get_margin_one_distribution(rulebook_metrics).outcomes[-1].amount
        margin_max_damage = _get_margin_one_distribution(margin_metrics).outcomes[-1].amount
        return [
            duel_name,
            f"{rulebook_max_damage} → {margin_max_damage}",
            f"{rulebook_metrics.attack.kills:.1%} → {margin_metrics.attack.kills:.1%}",
            f"{rulebook_metrics.when_hit.spread:.1f} → {margin_metrics.when_hit.spread:.1f}",
        ]

    headings = ["`rulebook` → `margin`", "Worst damage on losing by 1", "One attack kills"]
    headings += ["Deviation of a hit"]
    return _render_table(headings, starmap(build_row, MARGIN_DUELS.items()))


def render_attack_count_table() -> str:
    def build_row(duel_name: str, duel_config: DuelConfig) -> list[str]:
        rulebook_metrics, margin_metrics = _compute_rulebook_and_margin_metrics(duel_config)
        rulebook_attack_count, margin_attack_count = (
            rulebook_metrics.endurance.attacks,
            margin_metrics.endurance.attacks,
        )
        assert rulebook_attack_count is not None
        assert margin_attack_count is not None
        return [
            duel_name,
            f"{rulebook_attack_count:.2f}",
            f"{margin_attack_count:.2f}",
            f"{margin_attack_count / rulebook_attack_count - 1:+.0%}",
        ]

    headings = ["Attacks to fell", "`rulebook`", "`margin`", "Change"]
    return _render_table(headings, starmap(build_row, MARGIN_DUELS.items()))


def render_wounds_table() -> str:
    def build_row(duel_name: str, duel_config: DuelConfig) -> list[str]:
        endurance = _compute_metrics(Lethality(), duel_config).endurance
        capped_system = Lethality(penalty_cap=LIGHT_WOUND_THRESHOLD)
        capped_endurance = _compute_metrics(capped_system, duel_config).endurance
        median_wound_count = bisect_left(list(accumulate(endurance.light_wounds)), 0.5)
        tail_probability = sum(endurance.light_wounds[LIGHT_WOUND_THRESHOLD:])
        return [
            duel_name,
            str(median_wound_count),
            f"{tail_probability:.0%}",
            f"{endurance.attacks:.1f}",
            f"{capped_endurance.attacks:.1f}",
        ]

    headings = ["", "Median light wounds when felled", f"{LIGHT_WOUND_THRESHOLD} or more"]
    headings += ["Shots to fell", f"With `penalty_cap = {LIGHT_WOUND_THRESHOLD}`"]
    return _render_table(headings, starmap(build_row, WOUND_DUELS.items()))


def render_matches_table(summaries: dict[str, SeriesSummary]) -> str:
    field_names = ("rounds", "attacks", "casualties", "worst_penalty")
    return _render_table(
        ["System", "Ended", "Rounds", "Attacks", "Casualties", "Worst penalty", "Red wins"],
        (
            [
                f"`{system_name}`",
                f"{summary.finished} of {summary.matches}",
                *(_format_mean(summary.means[field_name]) for field_name in field_names),
                _format_rate(summary.wins_by_seat["red"]),
            ]
            for system_name, summary in summaries.items()
        ),
    )


def render_penalties_table(summary: SeriesSummary) -> str:
    rates = summary.worst_penalties
    return _render_table(
        ["Worst penalty in the match", *(str(-penalty) for penalty in rates)],
        [[f"Matches, of {summary.matches}", *(str(rate.count) for rate in rates.values())]],
    )


def render_damage_chart() -> str:
    panels = []
    for system_name, system in SYSTEMS.items():
        metrics = _compute_metrics(system, BASELINE_DUEL)
        if metrics.unit != "damage":
            continue
        distribution = metrics.when_hit
        bins = _bin_probabilities(
            ((outcome.amount, outcome.chance) for outcome in distribution.outcomes),
            MAX_CHARTED_DAMAGE,
        )
        bars = [
            Bar(
                probability,
                _format_tick_label(amount, 4, MAX_CHARTED_DAMAGE),
                is_highlighted=amount >= BASELINE_DUEL.health,
            )
            for amount, probability in enumerate(bins)
        ]
        caption = f"mean {distribution.mean:.1f}, deviation {distribution.spread:.1f}"
        panels.append(Histogram(system_name, caption, bars))
    title = "Damage when a trooper hits a recruit (orange kills)"
    return render_histograms(title, panels, column_count=3)


def render_wounds_chart() -> str:
    panels = []
    for duel_name, duel_config in WOUND_DUELS.items():
        probabilities = _compute_metrics(Lethality(), duel_config).endurance.light_wounds
        bins = _bin_probabilities(enumerate(probabilities), MAX_CHARTED_WOUNDS)
        bars = [
            Bar(
                probability,
                _format_tick_label(wound_count, 1, MAX_CHARTED_WOUNDS),
                is_highlighted=wound_count >= LIGHT_WOUND_THRESHOLD,
            )
            for wound_count, probability in enumerate(bins)
        ]
        tail_probability = sum(probabilities[LIGHT_WOUND_THRESHOLD:])
        caption = f"{LIGHT_WOUND_THRESHOLD} or more: {tail_probability:.0%}"
        panels.append(Histogram(duel_name, caption, bars))
    title = "Light wounds that a figure is carrying when it falls"
    return render_histograms(title, panels, column_count=3)


def render_matches_chart(summaries: dict[str, SeriesSummary]) -> str:
    columns = {
        field_name.capitalize(): [
            _convert_estimate(summary.means[field_name]) for summary in summaries.values()
        ]
        for field_name in ("rounds", "attacks", "casualties")
    }
    title = "The mean bot match (orange is the 95% interval)"
    return render_interval_chart(title, list(summaries), columns)


def _simulate_series(
    series_config: SeriesConfig, match_count: int, worker_count: int | None
) -> SeriesSummary:
    typer.echo(f"Playing {match_count} matches under {series_config.system}", err=True)
    return summarize_series(
        series_config, list(play_series(series_config, match_count, worker_count))
    )


@cache
def _compute_metrics(system: System, duel_config: DuelConfig) -> SystemMetrics:
    """Compute exact metrics, with no merging of rare states."""
    return compare_systems(duel_config, {system.name: system}, merge_threshold=0).systems[0]


def _compute_rulebook_and_margin_metrics(
    duel_config: DuelConfig,
) -> tuple[SystemMetrics, SystemMetrics]:
    return (
        _compute_metrics(SYSTEMS["rulebook"], duel_config),
        _compute_metrics(SYSTEMS["margin"], duel_config),
    )


def _get_margin_one_distribution(metrics: SystemMetrics) -> DamageDistribution:
    assert metrics.lost_by_one is not None
    return metrics.lost_by_one


def _bin_probabilities(probabilities: Iterable[tuple[int, float]], max_value: int) -> list[float]:
    """Sum `probabilities` by value into bins 0 to `max_value`, clamping higher values."""
    bins = [0.0] * (max_value + 1)
    for value, probability in probabilities:
        bins[min(value, max_value)] += probability
    return bins


def _format_tick_label(value: int, tick_interval: int, max_value: int) -> str:
    if value == max_value:
        return f"{max_value}+"
    return "" if value % tick_interval else str(value)


def _convert_estimate(estimate: MeanEstimate) -> Estimate:
    assert estimate.low is not None
    assert estimate.high is not None
    return Estimate(estimate.mean, estimate.low, estimate.high)


def _format_mean(estimate: MeanEstimate) -> str:
    mean, _, high = _convert_estimate(estimate)
    return f"{mean:.1f} ± {high - mean:.1f}"


def _format_rate(rate: RateEstimate) -> str:
    return f"{rate.share:.0%} ({rate.low:.0%} to {rate.high:.0%})"


def _render_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    alignment = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, alignment, *rows))


def _replace_block(page_text: str, marker_name: str, block: str) -> str:
    """Return `page_text` with `block` between the `marker_name` markers, which must exist."""
    start_marker, end_marker = f"<!-- {marker_name} -->", f"<!-- /{marker_name} -->"
    prefix, start_separator, remainder = page_text.partition(start_marker)
    _, end_separator, suffix = remainder.partition(end_marker)
    if not (start_separator and end_separator):
        raise SystemExit(f"{PAGE_PATH} must contain the markers {start_marker} and {end_marker}.")
    return f"{prefix}{start_marker}\n\n{block}\n\n{end_marker}{suffix}"


if __name__ == "__main__":
    typer.run(main)
