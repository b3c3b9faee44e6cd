"""Classification of work before it runs: on the event loop, or in which class of worker."""

from collections.abc import Sequence
from enum import IntEnum

from skirmish_rules.commands import AnyCommand, LayTable
from skirmish_rules.options import Mode
from skirmish_rules.presets import RANDOM_TABLE
from skirmish_rules.state import CREATURES, State
from skirmish_rules.table.terrain import Scenario

GEOMETRY_MODULES = (
    "skirmish_rules.table.move_tree",
    "skirmish_rules.table.path_graph",
    "skirmish_rules.table.shapes",
)
"""The rules import these lazily, and with them numpy and shapely."""

MAX_INLINE_FIGURES = 50
"""Exceeds the figures of four full crews."""
MAX_INLINE_FEATURES = 40
MAX_INLINE_CREATURES = 1
"""Any command may end a phase, and each creature's activation then costs a path search."""
MIN_WAITING_SOLDIERS = 4
"""One command seldom ends the activations of this many: its own figure's, and its targets'."""
MAX_INLINE_RECORD_BYTES = 256 * 1024
"""Stored records of this size take about 4 ms to verify, decode and replay."""
MAX_SHORT_RECORD_BYTES = 2 * 2**20


class Workload(IntEnum):
    """The expected duration of a job. A `SHORT` job never shares a worker with a `LONG` one."""

    INLINE = 0
    """A few milliseconds. It runs on the event loop."""
    SHORT = 1
    """Up to about 100 ms, such as the bot's choice on an ordinary table."""
    LONG = 2
    """Up to many seconds, such as a search on a large table or the parsing of a file."""


def classify_state(state: State) -> Workload:
    """Return the workload of a query about one figure or command in `state`."""
    has_many_figures = len(state.figures) > MAX_INLINE_FIGURES
    if state.table is None:
        return Workload.SHORT if has_many_figures else Workload.INLINE
    is_large = state.table.is_large or len(state.features) > MAX_INLINE_FEATURES or has_many_figures
    return Workload.LONG if is_large else Workload.INLINE


def classify_command(state: State, command: AnyCommand) -> Workload:
    """Return the workload of executing `command` in `state`, with the phases that follow it."""
    if isinstance(command, LayTable):
        return Workload.LONG
    if state.table is None:
        return Workload.INLINE
    workload = classify_state(state)
    if workload or state.turn.phase == "setup" or not _may_reach_creature_phase(state, command):
        return workload
    creature_count = sum(
        figure.seat == CREATURES and figure.standing for figure in state.figures.values()
    )
    return Workload.SHORT if state.mission or creature_count > MAX_INLINE_CREATURES else workload


def _may_reach_creature_phase(state: State, command: AnyCommand) -> bool:
    """Return False if `command` is one figure's, and other soldiers have yet to activate."""
    turn = state.turn
    if not hasattr(command, "figure") or turn.phase == "creature":
        return True
    waiting_soldier_count = sum(
        figure.profile.rank == "soldier"
        and figure.seat != CREATURES
        and figure.standing
        and not figure.activated
        and (turn.phase != "soldier" or figure.id in turn.eligible)
        for figure in state.figures.values()
    )
    return waiting_soldier_count < MIN_WAITING_SOLDIERS


def classify_table_choice(table: str | Scenario, mode: Mode) -> Workload:
    """Return the workload of setting up a match on `table`, which may be a stock table's name."""
    if not isinstance(table, str):
        return Workload.LONG
    is_generated = mode == "refereed" and table.startswith(RANDOM_TABLE)
    return Workload.SHORT if is_generated else Workload.INLINE


def classify_replay(bodies: Sequence[str]) -> Workload:
    """Return the workload of replaying the stored records or snapshots `bodies`."""
    byte_count = sum(map(len, bodies))
    if byte_count <= MAX_INLINE_RECORD_BYTES:
        return Workload.INLINE
    # Only a large table makes one body this long, and its match already has a worker.
    has_large_table = max(map(len, bodies)) > MAX_INLINE_RECORD_BYTES
    is_long = has_large_table or byte_count > MAX_SHORT_RECORD_BYTES
    return Workload.LONG if is_long else Workload.SHORT
