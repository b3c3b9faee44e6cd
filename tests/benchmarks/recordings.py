"""Recorded refereed matches between bots, cached by a hash of the source that produces them."""

from functools import cache
from hashlib import sha256
from itertools import permutations
from pathlib import Path
from tempfile import NamedTemporaryFile

from msgspec import Struct, json

import skirmish_analysis.lab
import skirmish_bot
import skirmish_rules
from skirmish_bot.policy import choose_command
from skirmish_protocol.wire.requests import SeatPlan, Settings
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import SeededDice
from skirmish_rules.events import DiceRolled
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import DEFAULT_CREWS, RANDOM_TABLE, create_stock_match, load_scenarios
from tests.benchmarks.config import CACHE_DIRECTORY, BenchmarkConfig, log_progress
from tests.benchmarks.load_generator import ScriptedAction

RECORDING_COUNT = 36
"""Every ordered pair of stock crews, on each of three stock tables."""
HASHED_PACKAGES = (skirmish_rules, skirmish_bot, skirmish_analysis.lab)
"""The rules, the bot and the simulation. A change to their source invalidates the cache."""


class MatchRecording(Struct):
    settings: Settings
    """Sets `typed_dice`: with the server's own rolls, the recorded commands would be refused."""
    actions: list[ScriptedAction]
    setup_action_count: int
    """The number of `actions` before the first round."""


def load_recordings(
    config: BenchmarkConfig, match_count: int, use_random_tables: bool = False
) -> list[MatchRecording]:
    """Return `match_count` recordings, which repeat after the scaled `RECORDING_COUNT`."""
    distinct_count = min(match_count, config.scale_count(RECORDING_COUNT))
    recordings = [_load_recording(index, use_random_tables) for index in range(distinct_count)]
    return [recordings[index % distinct_count] for index in range(match_count)]


def load_match_scripts(
    config: BenchmarkConfig, match_count: int, use_random_tables: bool = False
) -> list[tuple[Settings, list[ScriptedAction]]]:
    """Return the settings and the complete script of `match_count` recordings."""
    return [
        (recording.settings, recording.actions)
        for recording in load_recordings(config, match_count, use_random_tables)
    ]


def _load_recording(index: int, use_random_table: bool) -> MatchRecording:
    """Read recording `index` from the cache, recording the match first on a cache miss."""
    file_name = f"{'random-' * use_random_table}{index}.json"
    path = CACHE_DIRECTORY / "recordings" / _compute_source_hash() / file_name
    if not path.exists():
        log_progress(f"  Recording match {index + 1}")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Rename atomically, so that an interrupted or concurrent run leaves no partial file.
        with NamedTemporaryFile(dir=path.parent, delete=False) as temp_file:
            temp_file.write(json.encode(_record_match(index, use_random_table)))
        Path(temp_file.name).replace(path)
    return json.decode(path.read_bytes(), type=MatchRecording)


@cache
def _compute_source_hash() -> str:
    """Hash this module, and the Python and TOML files of `HASHED_PACKAGES`."""
    paths = [Path(__file__)]
    for package in HASHED_PACKAGES:
        directory = Path(package.__path__[0])
        paths += sorted([*directory.rglob("*.py"), *directory.rglob("*.toml")])
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def _record_match(index: int, use_random_table: bool) -> MatchRecording:
    """Play a match between bots. `index` selects the table and the crews, and seeds the dice."""
    tables = [name for name in load_scenarios() if name != RANDOM_TABLE]
    crew_pairs = list(permutations(DEFAULT_CREWS, 2))
    table = f"{RANDOM_TABLE}-{index}" if use_random_table else tables[index % len(tables)]
    crew_names = crew_pairs[index // len(tables) % len(crew_pairs)]
    state = replay_events(create_stock_match(crew_names=crew_names, table=table))
    dice = SeededDice(index)
    actions, setup_action_count = [], 0
    while state.result is None:
        client_index, seat, command = next(
            (client_index, seat, command)
            for client_index, seat in enumerate(("red", "blue"))
            if (command := choose_command(state, seat))
        )
        setup_action_count += state.turn.phase == "setup"
        step = decide_command(state, seat, command, dice)
        rolls = [event.faces for event in step.events if isinstance(event, DiceRolled)]
        actions.append(ScriptedAction(client_index, command, sum(rolls, ()) or None))
        state = step.state
    seats = tuple(SeatPlan(crew_name) for crew_name in crew_names)
    settings = Settings(seats=seats, table=table, typed_dice=True)
    return MatchRecording(settings, actions, setup_action_count)
