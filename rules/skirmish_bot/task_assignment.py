"""Task assignment: a goal and a priority for each figure in a crew."""

from collections.abc import Iterator
from math import dist
from typing import Literal

from msgspec import Struct

from skirmish_bot import weights
from skirmish_bot.loot_scores import can_fetch_loot, compute_unlock_probability
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CHARGE_STOP_DISTANCE,
    INCH,
    Point,
    measure_distance,
    measure_gap,
)
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.exits import find_nearest_exit
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import compute_terrain_sight
from skirmish_rules.turn.first_aid import (
    can_use_medic_kit,
    get_aid_range,
    has_medic_kit,
    needs_medic_kit,
)

TaskKind = Literal["give_way", "carry", "fetch", "rescue", "hunt", "advance", "hold"]

TASK_PRIORITIES: dict[TaskKind, float] = {
    "give_way": weights.YIELD_PRIORITY,
    "carry": weights.CARRY_PRIORITY,
    "fetch": weights.FETCH_PRIORITY,
    "rescue": weights.RESCUE_PRIORITY,
    "hunt": weights.PURSUIT_PRIORITY,
    "advance": weights.ADVANCE_PRIORITY,
    "hold": weights.HOLD_PRIORITY,
}

MIN_SHOOTING_DISTANCE = 5 * INCH
"""The closest that a figure with a gun approaches an enemy, unless it charges."""

MAX_PURSUIT_DISTANCE = 20 * INCH
"""A carrier beyond this distance would leave the table before it could be caught."""


class TaskAssignment(Struct, frozen=True):
    task: TaskKind
    goal: Point
    goal_radius: int = 0
    """The distance from `goal` within which the figure has arrived."""
    door_id: str | None = None
    """A door to open at `goal`, when `goal` is an intermediate point on a longer path."""


class CrewTasks:
    """The task of each of `seat`'s standing figures, by figure id. Each is chosen on first use.

    Tasks are reassigned for every command. The result is stable, because each move toward a goal
    lowers that figure's cost for it.
    """

    def __init__(self, state: State, seat: str) -> None:
        self._state = state
        self.figures = [figure for figure in state.list_crew_figures(seat) if figure.standing]
        allies = state.list_allies(self.figures[0]) if self.figures else []
        self._assignments = _assign_loot_tasks(state, [ally for ally in allies if ally.standing])

    def __getitem__(self, figure_id: str) -> TaskAssignment:
        if figure_id not in self._assignments:
            figure = self._state.figures[figure_id]
            self._assignments[figure_id] = _choose_fallback_task(self._state, figure)
        return self._assignments[figure_id]


def sort_by_distance(figure: Figure, other_figures: list[Figure]) -> list[Figure]:
    origin = figure.point
    return sorted(other_figures, key=lambda other_figure: dist(origin, other_figure.point))


def get_max_weapon_range(figure: Figure) -> int:
    return max((weapon.range for weapon in figure.profile.weapons), default=0)


def list_aid_targets(state: State, medic: Figure) -> list[Figure]:
    """Return the allies that `medic` could give first aid to, nearest first."""
    allies = [ally for ally in state.list_allies(medic) if ally.id != medic.id and not ally.foes]
    aid_targets = [
        ally
        for ally in allies
        if ally.is_fallen
        or (
            ally.standing and can_use_medic_kit(state, medic, ally) and needs_medic_kit(state, ally)
        )
    ]
    return sort_by_distance(medic, aid_targets)


def _assign_loot_tasks(state: State, figures: list[Figure]) -> dict[str, TaskAssignment]:
    """Match figures to loot tokens one to one, greedily by fewest estimated rounds."""
    unassigned_loot = state.get_loot_points()
    candidate_pairs = sorted(
        (rounds, figure.id, loot_id)
        for figure in figures
        if unassigned_loot and not figure.foes and can_fetch_loot(state, figure)
        for loot_id, rounds in _iter_fetch_rounds(state, figure, unassigned_loot)
    )
    goal_radius = BASE_RADIUS + state.options.numbers.loot.reach
    loot_tasks: dict[str, TaskAssignment] = {}
    for _, figure_id, loot_id in candidate_pairs:
        if figure_id not in loot_tasks and loot_id in unassigned_loot:
            loot_tasks[figure_id] = TaskAssignment(
                "fetch", unassigned_loot.pop(loot_id), goal_radius
            )
    return loot_tasks


def _iter_fetch_rounds(
    state: State, figure: Figure, loot_points: dict[str, Point]
) -> Iterator[tuple[str, float]]:
    """Yield each id in `loot_points`, with the estimated cost in rounds of fetching that token."""
    start, profile = figure.point, figure.profile
    opportunity_cost = (
        weights.SHOOT_POINT_COST_ROUNDS * profile.shoot
        + weights.LEADER_COST_ROUNDS * (profile.rank != "soldier")
        + weights.MEDIC_COST_ROUNDS * has_medic_kit(state, figure)
    )
    for loot_id, loot_point in loot_points.items():
        loot_token = state.loot[loot_id]
        move_rounds = dist(start, loot_point) / (profile.move * INCH)
        unlock_rounds = (
            1 / compute_unlock_probability(state, figure, loot_token) if loot_token.locked else 0
        )
        yield loot_id, move_rounds + unlock_rounds + opportunity_cost


def _choose_exit(state: State, carrier: Figure) -> Point:
    """Return the exit point with the shortest path from `carrier`."""
    geometry, start = get_geometry(state), carrier.point
    return find_nearest_exit(geometry, start) or geometry.list_edge_points(start)[0]


def _choose_fallback_task(state: State, figure: Figure) -> TaskAssignment:
    if figure.loot is not None:
        return TaskAssignment("carry", _choose_exit(state, figure))
    if has_medic_kit(state, figure) and (aid_targets := list_aid_targets(state, figure)):
        return TaskAssignment(
            "rescue",
            aid_targets[0].point,
            BASE_DIAMETER + get_aid_range(state, figure, aid_targets[0]),
        )
    enemies = sort_by_distance(figure, state.list_enemies(figure))
    if not enemies:
        return TaskAssignment("hold", figure.point)
    goal_radius = MIN_SHOOTING_DISTANCE if get_max_weapon_range(figure) else CHARGE_STOP_DISTANCE
    for enemy in enemies:
        if (
            enemy.loot is not None
            and measure_distance(figure.point, enemy.point) <= MAX_PURSUIT_DISTANCE
        ):
            return TaskAssignment("hunt", enemy.point, goal_radius)
    nearest_enemy_point = enemies[0].point
    is_in_range = measure_gap(figure.point, nearest_enemy_point) <= get_max_weapon_range(figure)
    has_shot = (
        is_in_range
        and compute_terrain_sight(get_geometry(state), figure.point, nearest_enemy_point).clear
    )
    return TaskAssignment("hold" if has_shot else "advance", nearest_enemy_point, goal_radius)
