"""Melee decisions: follow-up moves, standing orders and group charges."""

from skirmish_bot.attack_scores import score_fight
from skirmish_bot.move_candidates import find_charge_target
from skirmish_bot.planner import choose_activation_command
from skirmish_bot.task_assignment import CrewTasks
from skirmish_rules.commands import ActivateGroup, FollowUp, GiveOrder, Move
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import CONTACT_TOLERANCE, measure_gap
from skirmish_rules.figure import Figure
from skirmish_rules.state import State, Victory
from skirmish_rules.turn.activation import count_remaining_escorts
from skirmish_rules.turn.encumbrance import compute_move_allowance
from skirmish_rules.turn.groups import list_group_candidates


def choose_follow_up(state: State, pending_victory: Victory) -> FollowUp:
    """Stay engaged if the loser carries loot or the fight scores above 0. Else try to disengage."""
    winner, loser = state.figures[pending_victory.figure], state.figures[pending_victory.loser]
    stay_command = FollowUp(winner.id, "stay")
    if winner.loot is None and (loser.loot is not None or score_fight(state, winner, loser) > 0):
        return stay_command
    push_command, step_back_command = FollowUp(winner.id, "push"), FollowUp(winner.id, "step_back")
    follow_ups = (
        (push_command, step_back_command)
        if len(winner.foes) == 1
        else (step_back_command, push_command)
    )
    return next(
        (
            follow_up
            for follow_up in follow_ups
            if find_refusal(state, winner.seat, follow_up) is None
        ),
        stay_command,
    )


def choose_standing_order(state: State, seat: str) -> GiveOrder | None:
    """Return the next order needed so that activated figures force combat, except carriers."""
    for figure in state.list_crew_figures(seat):
        should_force_combat = figure.loot is None
        if figure.standing and figure.activated and figure.forces_combat != should_force_combat:
            return GiveOrder(figure.id, should_force_combat)
    return None


def choose_group_charge(
    state: State, leader: Figure, assignments: CrewTasks
) -> ActivateGroup | None:
    """Group `leader` with the soldiers that would charge its target, for the support bonus."""
    is_leader_phase = leader.profile.rank == state.turn.phase != "soldier"
    if not is_leader_phase or leader.acts or leader.id in state.turn.group:
        return None
    if not _can_charge_enemy(state, leader):
        return None
    candidates = [
        soldier
        for soldier in list_group_candidates(state, leader)
        if _can_charge_enemy(state, soldier)
    ]
    if not candidates or not (target_id := _find_planned_target(state, leader, assignments)):
        return None
    soldier_ids = [
        soldier.id
        for soldier in candidates
        if _find_planned_target(state, soldier, assignments) == target_id
    ]
    group_command = ActivateGroup(
        leader.id, tuple(soldier_ids[: count_remaining_escorts(state, leader.seat)])
    )
    return group_command if find_refusal(state, leader.seat, group_command) is None else None


def _can_charge_enemy(state: State, figure: Figure) -> bool:
    allowance = compute_move_allowance(state, figure)
    return find_charge_target(figure, state.list_enemies(figure), allowance) is not None


def _find_planned_target(state: State, figure: Figure, assignments: CrewTasks) -> str | None:
    command = choose_activation_command(state, figure, assignments)
    if not isinstance(command, Move):
        return None
    return next(
        (
            enemy.id
            for enemy in state.list_enemies(figure)
            if measure_gap(command.to, enemy.point) <= CONTACT_TOLERANCE
        ),
        None,
    )
