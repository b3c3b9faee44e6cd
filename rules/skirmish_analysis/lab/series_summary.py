"""The statistics of a series of simulated matches."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import get_args

from msgspec import Struct

from skirmish_analysis.lab.estimates import MeanEstimate, RateEstimate, estimate_mean, estimate_rate
from skirmish_analysis.lab.simulation import MatchSummary, Participant, SeriesConfig
from skirmish_rules.catalogue.definitions import load_powers
from skirmish_rules.commands import (
    ActivateGroup,
    Catch,
    Command,
    Concede,
    Deploy,
    DropLoot,
    EndRound,
    FollowUp,
    Forgo,
    GiveOrder,
    Move,
    PassPhase,
    PickUp,
    Unlock,
    UseDoor,
)
from skirmish_rules.options import Mode

AVERAGED_FIELDS = ("rounds", "steps", "attacks", "casualties", "worst_penalty", "loot_secured")

_EXCLUDED_COMMANDS: dict[Mode, set[type]] = {
    "refereed": {Concede, Forgo, EndRound, Catch},
    "open": {
        Concede,
        Forgo,
        Deploy,
        Move,
        Unlock,
        PickUp,
        DropLoot,
        PassPhase,
        FollowUp,
        ActivateGroup,
        GiveOrder,
        UseDoor,
    },
}


class SeriesSummary(Struct, frozen=True):
    series: SeriesConfig
    matches: int
    finished: int
    endings: dict[str, int]
    bot_wins: RateEstimate | None
    """None unless the opponents are random players."""
    wins_by_seat: dict[str, RateEstimate]
    wins_by_crew: dict[str, RateEstimate]
    draws: RateEstimate
    with_casualty: RateEstimate
    with_loot_secured: RateEstimate
    means: dict[str, MeanEstimate]
    worst_penalties: dict[int, RateEstimate]
    """The proportion of matches with each value of `worst_penalty`."""
    commands: dict[str, int]
    unused_commands: list[str]
    unused_powers: list[str]
    """The automated powers that were never attempted."""
    replayed: int
    """The number of matches for which `is_replayable` is True."""


def summarize_series(
    series_config: SeriesConfig, match_summaries: Sequence[MatchSummary]
) -> SeriesSummary:
    """Aggregate the statistics of `match_summaries`, which must not be empty."""
    ending_counts = Counter(match_summary.ending for match_summary in match_summaries)
    finished_summaries = [
        match_summary for match_summary in match_summaries if match_summary.ending != "unfinished"
    ]
    command_counts = sum(
        (Counter(match_summary.command_counts) for match_summary in match_summaries), Counter[str]()
    )
    expected_command_types = [
        command_type
        for command_type in get_args(Command)
        if command_type not in _EXCLUDED_COMMANDS[series_config.mode]
    ]
    attempted_powers = {
        power for match_summary in match_summaries for power in match_summary.attempted_powers
    }
    penalty_counts = Counter(match_summary.worst_penalty for match_summary in match_summaries)
    win_rates_by_player_kind = _compute_win_rates(
        match_summaries, lambda participant: participant.player_kind
    )
    return SeriesSummary(
        series=series_config,
        matches=len(match_summaries),
        finished=len(finished_summaries),
        endings=dict(ending_counts.most_common()),
        bot_wins=win_rates_by_player_kind["bot"] if series_config.against == "random" else None,
        wins_by_seat=_compute_win_rates(match_summaries, lambda participant: participant.seat),
        wins_by_crew=_compute_win_rates(match_summaries, lambda participant: participant.crew),
        draws=estimate_rate(
            sum(match_summary.winner is None for match_summary in finished_summaries),
            len(match_summaries),
        ),
        with_casualty=estimate_rate(
            sum(match_summary.casualties > 0 for match_summary in match_summaries),
            len(match_summaries),
        ),
        with_loot_secured=estimate_rate(
            sum(match_summary.loot_secured > 0 for match_summary in match_summaries),
            len(match_summaries),
        ),
        means={
            name: estimate_mean([getattr(match_summary, name) for match_summary in match_summaries])
            for name in AVERAGED_FIELDS
        },
        worst_penalties={
            penalty: estimate_rate(penalty_counts[penalty], len(match_summaries))
            for penalty in sorted(penalty_counts)
        },
        commands=dict(command_counts.most_common()),
        unused_commands=[
            command_type.__name__
            for command_type in expected_command_types
            if command_type.__name__ not in command_counts
        ],
        unused_powers=[
            name
            for name, power in load_powers().items()
            if power.is_automated and name not in attempted_powers
        ],
        replayed=sum(match_summary.is_replayable for match_summary in match_summaries),
    )


def _compute_win_rates(
    match_summaries: Sequence[MatchSummary], get_group_key: Callable[[Participant], str]
) -> dict[str, RateEstimate]:
    match_counts: Counter[str] = Counter()
    win_counts: Counter[str] = Counter()
    for match_summary in match_summaries:
        for participant in match_summary.participants:
            match_counts[get_group_key(participant)] += 1
            win_counts[get_group_key(participant)] += participant.seat == match_summary.winner
    return {
        group_key: estimate_rate(win_counts[group_key], match_count)
        for group_key, match_count in match_counts.items()
    }
