"""Movement that costs no action, such as pushes, follow-ups and moves caused by powers."""

from skirmish_rules.attack.melee import engage_adjacent_enemies
from skirmish_rules.distances import CONTACT_TOLERANCE, Point, offset_point_toward
from skirmish_rules.events import Cause, FigureShifted
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.geometry import TableGeometry, cache_weakly_by_instance, get_geometry
from skirmish_rules.table.movement_constraints import (
    MovementConstraints,
    Mover,
    build_mover,
    get_movement_constraints,
)
from skirmish_rules.table.terrain import ROUNDING_TOLERANCE


def compute_slide_destination(
    state: State, figure: Figure, target_point: Point, max_distance: int
) -> Point:
    """Return the end point of a straight move of up to `max_distance` toward `target_point`.

    A negative `max_distance` moves away from it. Walls, figures and the table's edge stop the
    move, and rough ground has no effect.
    """
    mover = build_mover(state, figure, abs(max_distance))
    return _find_slide_end(get_geometry(state), mover, target_point, max_distance)


@cache_weakly_by_instance(512)
def _find_slide_end(
    geometry: TableGeometry, mover: Mover, target_point: Point, max_distance: int, /
) -> Point:
    """Cached, because every list of a figure's powers and their labels asks again."""
    constraints = MovementConstraints(geometry, mover)
    start, direction = mover.start, 1 if max_distance > 0 else -1
    free_distance = constraints.measure_free_distance(
        offset_point_toward(start, target_point, max_distance)
    )
    for distance in range(abs(max_distance), 0, -CONTACT_TOLERANCE):
        end_point = offset_point_toward(start, target_point, direction * distance)
        # A move that ends in contact with an enemy can go further than one that passes it.
        if (
            (
                distance <= free_distance + ROUNDING_TOLERANCE
                or constraints.list_touched_enemies(end_point)
            )
            and constraints.geometry.contains_point(end_point)
            and constraints.can_stop_at(end_point)
            and constraints.build_path((start, end_point))
        ):
            return end_point
    return start


def compute_jump_destination(
    state: State, figure: Figure, target_point: Point, max_distance: int
) -> Point:
    """Return the farthest free point within `max_distance` toward `target_point`.

    Obstacles along the segment are ignored.
    """
    constraints = get_movement_constraints(state, figure, max_distance)
    end_points = (
        offset_point_toward(figure.point, target_point, distance)
        for distance in range(max_distance, 0, -CONTACT_TOLERANCE)
    )
    free_points = (
        end_point
        for end_point in end_points
        if constraints.geometry.contains_point(end_point) and constraints.can_stop_at(end_point)
    )
    return next(free_points, figure.point)


def shift_figure(step: Step, figure: Figure, destination: Point, cause: Cause) -> None:
    """Move `figure` to `destination`, ending its engagements and engaging adjacent enemies."""
    step.emit_event(FigureShifted(figure.id, destination, cause))
    engage_adjacent_enemies(step, step.get_current_figure(figure))
