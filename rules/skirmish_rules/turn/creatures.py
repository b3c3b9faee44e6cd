"""Creature spawning and automatic creature activations."""

from contextlib import suppress

from skirmish_rules.attack.melee import build_melee_attack, decide_fight
from skirmish_rules.attack.shooting import build_aimed_attack, decide_clear_jam, decide_shoot
from skirmish_rules.commands import ClearJam, Fight, Shoot
from skirmish_rules.distances import (
    CHARGE_STOP_DISTANCE,
    measure_distance,
    offset_point_by_clock_direction,
)
from skirmish_rules.events import ActivationEnded
from skirmish_rules.figure import Figure
from skirmish_rules.mission import Arrival
from skirmish_rules.refusal import RefusalError
from skirmish_rules.rolls import DIRECTION_ROLL
from skirmish_rules.state import CREATURES, State
from skirmish_rules.step import Step
from skirmish_rules.table.line_of_sight import can_see_target
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints, get_movement_constraints
from skirmish_rules.table.pathfinding import find_move_toward
from skirmish_rules.turn.activation import count_remaining_actions, spend_action
from skirmish_rules.turn.encumbrance import compute_move_allowance
from skirmish_rules.turn.movement import resolve_movement
from skirmish_rules.turn.reinforcements import find_free_point_near, spawn_figure


def activate_creature(step: Step, creature: Figure) -> None:
    """Run the activation of `creature`.

    This must not raise `RefusalError`, because the step may already have rolled dice.
    """
    for _ in range(count_remaining_actions(creature)):
        if not _resolve_creature_action(step, step.get_current_figure(creature)):
            break
    if not step.get_current_figure(creature).activated:
        step.emit_event(ActivationEnded(creature.id))


def spawn_due_creatures(step: Step, default_arrivals: tuple[Arrival, ...] = ()) -> None:
    """Spawn the creatures scheduled for the end of the current round.

    `default_arrivals` is the schedule if the match has no mission.
    """
    mission = step.state.mission
    for arrival in mission.arrivals if mission else default_arrivals:
        if arrival.round == step.state.turn.round and (
            spawn_point := find_free_point_near(step.state, arrival.at)
        ):
            spawn_figure(step, CREATURES, arrival.profile, spawn_point)


def _resolve_creature_action(step: Step, creature: Figure) -> bool:
    """Take one action with `creature`, and return whether its activation should continue."""
    state = step.state
    if creature.foes:
        if fight_command := _find_fight_command(state, creature):
            decide_fight(step, creature, fight_command)
        return False
    if creature.jammed:
        decide_clear_jam(step, creature, ClearJam(creature.id))
        return True
    visible_enemies = _list_visible_enemies(state, creature)
    if shoot_command := _find_shoot_command(state, creature, visible_enemies):
        decide_shoot(step, creature, shoot_command)
        return False
    constraints = get_movement_constraints(state, creature, compute_move_allowance(state, creature))
    if not constraints.allowance:
        return False
    path = (
        find_move_toward(constraints, visible_enemies[0].point, CHARGE_STOP_DISTANCE)
        if visible_enemies
        else _roll_random_path(step, creature, constraints)
    )
    if path is None:
        return False
    spend_action(step, creature, "move")
    resolve_movement(step, creature, constraints, path)
    return bool(
        visible_enemies or _list_visible_enemies(step.state, step.get_current_figure(creature))
    )


def _list_visible_enemies(state: State, creature: Figure) -> list[Figure]:
    """Return the enemies in line of sight of `creature`, nearest first."""
    visible_enemies = (
        enemy for enemy in state.list_enemies(creature) if can_see_target(state, creature, enemy)
    )
    return sorted(visible_enemies, key=lambda enemy: measure_distance(creature.point, enemy.point))


def _find_fight_command(state: State, creature: Figure) -> Fight | None:
    """Return a `Fight` against the enemy that engaged `creature` first, or None if illegal."""
    fight_command = Fight(creature.id, creature.foes[0])
    with suppress(RefusalError):
        build_melee_attack(state, creature, fight_command)
        return fight_command
    return None


def _find_shoot_command(
    state: State, creature: Figure, visible_enemies: list[Figure]
) -> Shoot | None:
    """Return a legal `Shoot` at the first unengaged figure in `visible_enemies`, or None."""
    for shoot_command in (
        Shoot(creature.id, enemy.id) for enemy in visible_enemies if not enemy.foes
    ):
        with suppress(RefusalError):
            build_aimed_attack(state, creature, shoot_command)
            return shoot_command
    return None


def _roll_random_path(
    step: Step, creature: Figure, constraints: MovementConstraints
) -> MovePath | None:
    overshoot_distance = 2 * constraints.allowance
    end_point = offset_point_by_clock_direction(
        creature.point, step.roll_dice(DIRECTION_ROLL, creature.id), overshoot_distance
    )
    return constraints.truncate_path(MovePath((creature.point, end_point), overshoot_distance))
