"""The best non-move actions that a figure can take from its current point."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter

from msgspec import Struct

from skirmish_bot.action_scores import score_action
from skirmish_bot.target_selection import list_power_target_ids, list_visible_targets
from skirmish_rules import commands
from skirmish_rules.attack.aim_points import iter_area_attack_commands, iter_smoke_throws
from skirmish_rules.attack.breaching import get_breakable_barriers
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import INCH
from skirmish_rules.figure import Figure
from skirmish_rules.legal_actions import iter_candidate_shots, iter_contact_actions
from skirmish_rules.powers.resolution import iter_commands_for_target
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.turn.activation import can_spend_action

MAX_INTERACTION_DISTANCE = 4 * INCH
"""Loot and allies beyond this distance are skipped without checking legality."""

MAX_USES_PER_POWER = 6
"""A power's targets are scored in order of priority, until this many uses are valid."""


class ActionPlan(Struct, frozen=True):
    score: float
    command: commands.FigureCommand


def select_best_action(figure: Figure, plans: Iterable[ActionPlan]) -> ActionPlan:
    """Return the highest-scoring plan. Ending the activation scores 0 and wins ties."""
    return max([ActionPlan(0, commands.EndActivation(figure.id)), *plans], key=attrgetter("score"))


def list_action_plans(state: State, figure: Figure, min_score: float = 0) -> list[ActionPlan]:
    """Return the legal actions with a positive score, but only the best attack and best power.

    Shots that are unlikely to score above `min_score` are skipped.
    """
    plans = list_contact_plans(state, figure)
    if figure.jammed:
        plans += _list_legal_plans(state, figure, [commands.ClearJam(figure.id)])
    if figure.loot is not None:
        plans += _list_legal_plans(state, figure, [commands.DropLoot(figure.id)])
    if not figure.foes and (not state.is_refereed or can_spend_action(figure, "shoot")):
        plans += _list_best_legal_plan(state, figure, _iter_attack_plans(state, figure, min_score))
    if not state.is_refereed or can_spend_action(figure, "power"):
        plans += _list_best_legal_plan(state, figure, _iter_power_plans(state, figure))
    return [plan for plan in plans if plan.score > 0]


def list_contact_plans(state: State, figure: Figure) -> list[ActionPlan]:
    """Return a plan for each legal fight, and for each legal action on nearby loot or allies."""
    actions = iter_contact_actions(state, figure, MAX_INTERACTION_DISTANCE)
    return _list_legal_plans(state, figure, actions)


def iter_scored_actions(
    state: State, figure: Figure, actions: Iterable[commands.FigureCommand]
) -> Iterator[ActionPlan]:
    """Yield a plan for each of `actions`, except those that scoring finds to be illegal."""
    for action in actions:
        try:
            yield ActionPlan(score_action(state, figure, action), action)
        except RefusalError:
            continue


def _iter_attack_plans(state: State, figure: Figure, min_score: float) -> Iterator[ActionPlan]:
    has_carrier = any(ally.loot is not None for ally in state.list_allies(figure))
    attacks = chain(
        iter_candidate_shots(state, figure, list_visible_targets(state, figure, min_score)),
        iter_area_attack_commands(state, figure),
        iter_smoke_throws(state, figure) if has_carrier else (),
        (commands.Breach(figure.id, barrier_id) for barrier_id in get_breakable_barriers(state)),
    )
    return iter_scored_actions(state, figure, attacks)


def _iter_power_plans(state: State, user: Figure) -> Iterator[ActionPlan]:
    for power in user.profile.powers:
        uses = (
            command
            for target_id in list_power_target_ids(state, user, power)
            for command in iter_commands_for_target(state, user, power, target_id)
        )
        yield from islice(iter_scored_actions(state, user, uses), MAX_USES_PER_POWER)


def _list_legal_plans(
    state: State, figure: Figure, actions: Iterable[commands.FigureCommand]
) -> list[ActionPlan]:
    return [
        ActionPlan(score_action(state, figure, action), action)
        for action in actions
        if find_refusal(state, figure.seat, action) is None
    ]


def _list_best_legal_plan(
    state: State, figure: Figure, plans: Iterable[ActionPlan]
) -> list[ActionPlan]:
    """Validate `plans` from the best down, since scoring has rejected most of the illegal ones."""
    for plan in sorted(plans, key=attrgetter("score"), reverse=True):
        if plan.score > 0 and find_refusal(state, figure.seat, plan.command) is None:
            return [plan]
    return []
