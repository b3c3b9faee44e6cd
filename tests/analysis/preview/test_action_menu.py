"""A figure's menu, and the incremental conditions, against their complete equivalents."""

from itertools import pairwise

import pytest

from skirmish_analysis.preview.action_menu import (
    build_figure_menu,
    build_full_menu,
    select_menu_figure,
)
from skirmish_analysis.preview.preview import preview_command
from skirmish_analysis.preview.reach import compute_reach
from skirmish_analysis.text.conditions import get_conditions_by_figure, list_changed_figure_ids
from skirmish_bot.policy import choose_command
from skirmish_rules import commands
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import SeededDice
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match

UNSCORED_TYPES = commands.UsePower | commands.Throw | commands.Flame | commands.Catch


@pytest.fixture(scope="module", params=["refereed", "open"])
def match_states(request):
    """The first states of a match between bots."""
    states = [replay_events(create_stock_match(table="random-3", mode=request.param))]
    dice = SeededDice(0)
    while len(states) < 160 and (state := states[-1]).result is None:
        seat, command = next(
            (seat, command) for seat in state.crews if (command := choose_command(state, seat))
        )
        states.append(decide_command(state, seat, command, dice).state)
    return states


def get_previewed_chance(state, seat, command):
    if isinstance(command, UNSCORED_TYPES) or getattr(command, "second", None):
        return None
    preview = preview_command(state, seat, command)
    return preview.attack.hit if preview.attack else preview.roll and preview.roll.chance


def test_figure_menu_agrees_with_full_menu_previews_and_reach(match_states):
    chance_count = 0
    for state in match_states[::10]:
        for seat in state.crews:
            full_menu = build_full_menu(state, seat, True)
            figure_id = select_menu_figure(state, seat, (full_menu.able or [None])[-1])
            menu = build_figure_menu(state, seat, True, figure_id, True, None)
            if state.turn.phase != "setup":
                assert list(zip(menu.actions, menu.labels, strict=True)) == [
                    (action, label)
                    for action, label in zip(full_menu.actions, full_menu.labels, strict=True)
                    if getattr(action, "figure", figure_id) == figure_id
                ]
            assert menu.forfeits == [
                forfeit
                for forfeit in full_menu.forfeits
                if getattr(forfeit.command, "figure", figure_id) == figure_id
            ]
            assert menu.chances == [
                get_previewed_chance(state, seat, action) for action in menu.actions
            ]
            chance_count += sum(map(bool, menu.chances))
            assert bool(menu.reach) == (figure_id in menu.can_move + menu.can_power_move)
            if menu.reach:
                assert (
                    menu.reach.fans == compute_reach(state, figure_id, menu.reach.with_power).fans
                )
            assert build_figure_menu(state, seat, True, figure_id, False, None).actions == [
                action for action in menu.actions if not isinstance(action, commands.Move)
            ]
    assert chance_count


def test_changed_figures_include_all_whose_conditions_differ(match_states):
    for old_state, new_state in (*pairwise(match_states), *pairwise(match_states[::-7])):
        old_conditions, new_conditions = map(get_conditions_by_figure, (old_state, new_state))
        assert set(list_changed_figure_ids(old_state, new_state)) >= {
            figure_id
            for figure_id in old_conditions | new_conditions
            if old_conditions.get(figure_id) != new_conditions.get(figure_id)
        }
