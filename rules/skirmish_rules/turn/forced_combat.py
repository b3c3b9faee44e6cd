"""Forced combat: interception of a figure that moves past an enemy."""

from collections.abc import Iterator
from itertools import pairwise
from math import dist

from msgspec import Struct

from skirmish_rules.commands import GiveOrder
from skirmish_rules.distances import (
    BASE_DIAMETER,
    CHARGE_STOP_DISTANCE,
    CONTACT_TOLERANCE,
    Point,
    measure_distance,
    measure_distance_to_segment,
    measure_gap,
    offset_point_toward,
)
from skirmish_rules.events import OrderGiven
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints, get_movement_constraints
from skirmish_rules.turn.encumbrance import compute_move_allowance


class Interception(Struct, frozen=True):
    """A move that an enemy interrupts by moving into base contact."""

    path: MovePath
    """The part of the move that is completed."""
    enemy_id: str
    enemy_destination: Point
    """The point that the enemy moves to."""


def decide_give_order(step: Step, figure: Figure, command: GiveOrder) -> None:
    if not step.state.is_refereed:
        raise RefusalError("open_play", "Open play has no table. Force combat on your own.")
    if figure.forces_combat == command.forces_combat:
        raise RefusalError("no_effect", f"{figure.name} already has that order.")
    step.emit_event(OrderGiven(figure.id, command.forces_combat))


def find_interception(
    state: State, moving_figure: Figure, constraints: MovementConstraints, path: MovePath
) -> Interception | None:
    """Return the first interception of `path` by an enemy with room to reach contact, or None."""
    interception_range = BASE_DIAMETER + state.options.numbers.attack.force_within
    # A path's length never exceeds `path.cost`, so this radius cheaply excludes most enemies.
    start, search_radius = path.points[0], path.cost + interception_range + CONTACT_TOLERANCE
    nearby_enemies = [
        enemy
        for enemy in state.list_enemies(moving_figure)
        if dist(start, enemy.point) <= search_radius
    ]
    interceptors = [
        enemy for enemy in nearby_enemies if _can_intercept(state, enemy, path, interception_range)
    ]
    if (
        not interceptors
        or interception_range == BASE_DIAMETER
        or moving_figure.has_ability("slippery")
    ):
        return None
    previous_point = start
    for waypoints, point in _iter_path_samples(path):
        for enemy in interceptors:
            distance = measure_distance(point, enemy.point)
            if (
                distance <= interception_range
                and distance < measure_distance(previous_point, enemy.point)
                and constraints.can_stop_at(point)
                and _can_move_into_contact(state, enemy, moving_figure, point)
                and (partial_path := constraints.build_path((*waypoints, point)))
            ):
                enemy_destination = offset_point_toward(point, enemy.point, CHARGE_STOP_DISTANCE)
                return Interception(partial_path, enemy.id, enemy_destination)
        previous_point = point
    return None


def _can_intercept(state: State, enemy: Figure, path: MovePath, interception_range: int) -> bool:
    """Return whether `enemy` may intercept `path`. The target of a charge does not intercept it."""
    return (
        enemy.forces_combat
        and not enemy.foes
        and any(
            measure_distance_to_segment(start, end, enemy.point) <= interception_range
            for start, end in pairwise(path.points)
        )
        and measure_gap(path.points[-1], enemy.point) > CONTACT_TOLERANCE
        and compute_move_allowance(state, enemy) > 0
    )


def _iter_path_samples(path: MovePath) -> Iterator[tuple[tuple[Point, ...], Point]]:
    """Yield `(preceding_waypoints, point)` along `path`, at intervals of `CONTACT_TOLERANCE`."""
    for waypoint_count, (start, end) in enumerate(pairwise(path.points), 1):
        for sample_distance in range(
            CONTACT_TOLERANCE, measure_distance(start, end), CONTACT_TOLERANCE
        ):
            yield path.points[:waypoint_count], offset_point_toward(start, end, sample_distance)
        yield path.points[:waypoint_count], end


def _can_move_into_contact(
    state: State, enemy: Figure, moving_figure: Figure, interception_point: Point
) -> bool:
    destination = offset_point_toward(interception_point, enemy.point, CHARGE_STOP_DISTANCE)
    constraints = get_movement_constraints(
        state, enemy, measure_distance(enemy.point, destination), ignored_figure=moving_figure
    )
    return (
        constraints.can_stop_at(destination)
        and constraints.build_path((enemy.point, destination)) is not None
        and constraints.geometry.contains_point(interception_point)
        and not constraints.geometry.has_wall_between(destination, interception_point)
    )
