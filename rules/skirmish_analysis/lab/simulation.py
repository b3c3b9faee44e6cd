"""Simulation of seeded matches between bots or random players."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, permutations
from random import Random
from typing import Literal

from msgspec import Struct, json

from skirmish_bot.policy import choose_command
from skirmish_rules.catalogue.definitions import load_rule_numbers
from skirmish_rules.commands import (
    Command,
    Fight,
    Shoot,
)
from skirmish_rules.crew import SEATS
from skirmish_rules.crews.random_crew import generate_random_crew
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.damage.track_lookup import get_damage_track
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import Dice, SeededDice
from skirmish_rules.events import Event, PowerTried
from skirmish_rules.evolve import replay_events
from skirmish_rules.legal_actions import list_legal_actions
from skirmish_rules.options import Mode, Options
from skirmish_rules.presets import (
    DEFAULT_CREWS,
    RANDOM_TABLE,
    create_stock_match,
    get_scenario,
    load_scenarios,
)
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.turn.setup import build_opening_events

PlayerPolicy = Callable[[State, str], Command | None]
PlayerKind = Literal["bot", "random"]

MAX_STEP_COUNT = 10_000
"""Far above any normal match's step count. A match that reaches it is reported as unfinished."""


class SeriesConfig(Struct, frozen=True):
    """The settings of a series of matches. With a match index, they determine the whole match."""

    system: str
    seed: int
    against: PlayerKind = "bot"
    seats: int = 2
    mode: Mode = "refereed"
    mixed: bool = False
    """Whether to use random legal crews and every table, instead of the default stock ones."""

    def __post_init__(self) -> None:
        # Validate once here, by opening a match, instead of failing in every match of the series.
        if not 2 <= self.seats <= len(SEATS):
            raise RefusalError(
                "bad_seats", f"A match has 2 to {len(SEATS)} seats, not {self.seats}."
            )
        create_stock_match(self.system, mode=self.mode)


class Participant(Struct, frozen=True):
    seat: str
    crew: str
    player_kind: PlayerKind


class MatchSummary(Struct, frozen=True):
    participants: tuple[Participant, ...]
    ending: str
    """The `ending` of the match's result, or "unfinished"."""
    winner: str | None
    rounds: int
    steps: int
    attacks: int
    """The number of `Shoot` and `Fight` commands."""
    casualties: int
    worst_penalty: int
    """The largest roll penalty from injuries, excluding strain, on any standing figure."""
    loot_secured: int
    command_counts: dict[str, int]
    """The commands sent by bots, by type. Random players are excluded: this measures the bot."""
    attempted_powers: list[str]
    is_replayable: bool
    """Whether replaying the events after a JSON round trip reproduces the final state."""


def create_random_player(seed: int) -> PlayerPolicy:
    rng = Random(seed)

    def choose_random_action(state: State, seat: str) -> Command | None:
        actions = list_legal_actions(state, seat)
        return rng.choice(actions) if actions else None

    return choose_random_action


def iter_match_steps(
    state: State, policies_by_seat: Mapping[str, PlayerPolicy], dice: Dice
) -> Iterator[tuple[str, Command, Step]]:
    """Yield (seat, command, step) until no policy in `policies_by_seat` returns a command."""
    seats = list(policies_by_seat)
    while True:
        seat_commands = (
            (seat, command) for seat in seats if (command := policies_by_seat[seat](state, seat))
        )
        if (seat_command := next(seat_commands, None)) is None:
            return
        seat, command = seat_command
        step = decide_command(state, seat, command, dice)
        state = step.state
        yield seat, command, step
        # Rotate the seats, or in open play one crew would make all of its attacks first.
        seats.remove(seat)
        seats.append(seat)


def assign_participants(series_config: SeriesConfig, match_index: int) -> tuple[Participant, ...]:
    """Assign crews and players for `match_index`, cycling through every permutation of crews.

    Against random players, each permutation is repeated with the bot in each seat.
    """
    crew_permutations = list(permutations(DEFAULT_CREWS, series_config.seats))
    permutation_index, bot_seat_index = divmod(
        match_index, series_config.seats if series_config.against == "random" else 1
    )
    return tuple(
        Participant(
            SEATS[index],
            "random crews" if series_config.mixed else crew_name,
            "bot" if index == bot_seat_index else series_config.against,
        )
        for index, crew_name in enumerate(
            crew_permutations[permutation_index % len(crew_permutations)]
        )
    )


def simulate_match(series_config: SeriesConfig, match_index: int) -> MatchSummary:
    seed_generator = Random(f"{series_config.seed}/{match_index}")
    participants = assign_participants(series_config, match_index)
    bot_seats = {
        participant.seat for participant in participants if participant.player_kind == "bot"
    }
    policies_by_seat = {
        participant.seat: choose_command
        if participant.seat in bot_seats
        else create_random_player(seed_generator.getrandbits(64))
        for participant in participants
    }
    event_log = _create_opening_events(series_config, participants, seed_generator)
    state = replay_events(event_log)
    dice = SeededDice(seed_generator.getrandbits(64))
    command_counts: Counter[str] = Counter()
    step_count = attack_count = worst_penalty = 0
    for seat, command, step in islice(
        iter_match_steps(state, policies_by_seat, dice), MAX_STEP_COUNT
    ):
        state = step.state
        event_log += step.events
        step_count += 1
        attack_count += isinstance(command, Shoot | Fight)
        worst_penalty = max(worst_penalty, _compute_worst_penalty(state))
        if seat in bot_seats:
            command_counts[type(command).__name__] += 1
    return MatchSummary(
        participants=participants,
        ending=state.result.ending if state.result else "unfinished",
        winner=state.result.winner if state.result else None,
        rounds=state.turn.round,
        steps=step_count,
        attacks=attack_count,
        casualties=sum(
            figure.status not in ("standing", "left")
            for seat in policies_by_seat
            for figure in state.list_crew_figures(seat)
        ),
        worst_penalty=worst_penalty,
        loot_secured=sum(token.secured_by is not None for token in state.loot.values()),
        command_counts=dict(command_counts),
        attempted_powers=sorted(
            {event.power for event in event_log if isinstance(event, PowerTried)}
        ),
        is_replayable=replay_events(json.decode(json.encode(event_log), type=list[Event])) == state,
    )


def _create_opening_events(
    series_config: SeriesConfig, participants: Sequence[Participant], seed_generator: Random
) -> list[Event]:
    if not series_config.mixed:
        return create_stock_match(
            series_config.system,
            [participant.crew for participant in participants],
            mode=series_config.mode,
        )
    table_name = seed_generator.choice(list(load_scenarios()))
    if table_name == RANDOM_TABLE:
        table_name += f"-{seed_generator.randrange(10**6)}"
    sheets = [generate_random_crew(seed_generator.randrange(10**6)) for _ in participants]
    return build_opening_events(
        Options(SYSTEMS[series_config.system], load_rule_numbers(), series_config.mode),
        get_scenario(table_name),
        sheets,
    )


def _compute_worst_penalty(state: State) -> int:
    track = get_damage_track(state)
    penalties = (
        term for figure in state.list_standing_figures() for term in track.get_penalty_terms(figure)
    )
    return max((-value for code, value in penalties if code != "strain"), default=0)
