"""The `UseDoor` command: opening and closing doors."""

from itertools import pairwise
from math import dist

from skirmish_rules.commands import UseDoor
from skirmish_rules.distances import BASE_RADIUS, Point, format_inches, offset_point_toward
from skirmish_rules.events import DoorUsed
from skirmish_rules.figure import Figure
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.terrain import THIN_PIECE_THICKNESS, Feature, Piece
from skirmish_rules.turn.activation import require_unengaged, spend_action
from skirmish_rules.turn.features import engage_across_piece, require_no_melee_across

DOOR_APPROACH_DISTANCE = 3 * BASE_RADIUS // 2
"""The distance from a door to the centre of a figure that approaches to open it."""


def decide_use_door(step: Step, figure: Figure, command: UseDoor) -> None:
    state = step.state
    door = get_doors(state).get(command.door)
    if door is None:
        raise RefusalError(
            "no_such_door", f"There is no door {quote_value(command.door)} on the table."
        )
    if not can_use_doors(figure):
        raise RefusalError("animal", f"{figure.name} is an animal, and cannot work a door.")
    require_unengaged(figure, "work a door")
    max_distance = state.options.numbers.doors.reach
    if door.piece.measure_distance_to(figure.point) - BASE_RADIUS > max_distance:
        raise RefusalError(
            "out_of_range", f"Move {figure.name} within {format_inches(max_distance)} of the door."
        )
    if get_geometry(state).has_wall_between(
        figure.point, compute_door_approach_point(door.piece, figure.point)
    ):
        raise RefusalError("blocked", f"A wall stands between {figure.name} and the door.")
    if door.open:
        _require_empty_doorway(state, door.piece)
    spend_action(step, figure, "door")
    step.emit_event(DoorUsed(figure.id, command.door, not door.open))
    if not door.open:
        engage_across_piece(step, door.piece)


def get_doors(state: State) -> dict[str, Feature]:
    return {
        name: feature for name, feature in state.features.items() if feature.piece.kind == "door"
    }


def can_use_doors(figure: Figure) -> bool:
    return "animal" not in figure.profile.traits


def compute_door_approach_point(door: Piece, origin: Point) -> Point:
    """Return the point in front of `door`, on the same side as `origin`."""
    (ax, ay), (bx, by) = max(pairwise(door.outline), key=lambda side: dist(*side))
    x, y = (ax + bx) // 2, (ay + by) // 2
    normal_point = (x + ay - by, y + bx - ax)
    # A door with `give` may face a wall across a corridor that is only one base wide.
    approach_distance = BASE_RADIUS if door.give else DOOR_APPROACH_DISTANCE
    # A polygonal door has a thickness, which lies to one side of that edge.
    depths = [0] + [
        round(((px - ax) * (ay - by) + (py - ay) * (bx - ax)) / dist((ax, ay), (bx, by)))
        for px, py in (() if door.thin else door.outline)
    ]
    approach_points = (
        offset_point_toward((x, y), normal_point, offset)
        for offset in (max(depths) + approach_distance, min(depths) - approach_distance)
    )
    return min(approach_points, key=lambda point: dist(point, origin))


def _require_empty_doorway(state: State, door: Piece) -> None:
    for figure in state.figures.values():
        if (
            figure.at is not None
            and door.measure_distance_to(figure.at) < door.clearance + THIN_PIECE_THICKNESS
        ):
            raise RefusalError("no_room", f"{figure.name} is in the doorway.")
    require_no_melee_across(state, door)
