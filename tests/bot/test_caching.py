"""The amount of geometry that the bot requests, and its independence from what is cached."""

from itertools import islice
from unittest.mock import patch

from skirmish_analysis.lab.simulation import iter_match_steps
from skirmish_bot.policy import choose_command
from skirmish_rules.dice import SeededDice
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match
from skirmish_rules.table.polygon_index import PolygonIndex

STEP_COUNT = 150
MAX_BATCHES_PER_STEP = 12


def list_decisions(seed):
    """Return `(state, seat, command)` for the first `STEP_COUNT` steps of a bot match."""
    state, decisions = replay_events(create_stock_match()), []
    steps = iter_match_steps(state, dict.fromkeys(state.crews, choose_command), SeededDice(seed))
    for seat, command, step in islice(steps, STEP_COUNT):
        decisions.append((state, seat, command))
        state = step.state
    return decisions


def test_commands_do_not_depend_on_order_of_decisions():
    for state, seat, command in reversed(list_decisions(seed=1)):
        assert choose_command(state, seat) == command


def test_step_traces_few_batches_of_segments():
    with patch.object(
        PolygonIndex, "find_crossings", autospec=True, side_effect=PolygonIndex.find_crossings
    ) as spy:
        list_decisions(seed=2)
    assert spy.call_count < MAX_BATCHES_PER_STEP * STEP_COUNT
