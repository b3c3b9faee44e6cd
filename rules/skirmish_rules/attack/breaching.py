"""The `Breach` command: shooting at a breakable barrier."""

from skirmish_rules.attack.guns import select_ranged_weapon
from skirmish_rules.commands import Breach
from skirmish_rules.distances import BASE_RADIUS, measure_distance, offset_point_toward
from skirmish_rules.events import GunJammed
from skirmish_rules.figure import Figure
from skirmish_rules.powers.ongoing_effects import end_firing_effects
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.terrain import Feature
from skirmish_rules.turn.activation import require_unengaged, spend_action
from skirmish_rules.turn.features import remove_feature


def decide_breach(step: Step, shooter: Figure, command: Breach) -> None:
    """Shoot at a barrier with an unmodified d20, measuring range and sight to its centre."""
    barrier = get_breakable_barriers(step.state).get(command.barrier)
    if barrier is None:
        raise RefusalError(
            "no_such_barrier", f"There is no barrier {quote_value(command.barrier)} to break."
        )
    require_unengaged(shooter, "shoot")
    centre, geometry = barrier.piece.centre, get_geometry(step.state)
    gun = select_ranged_weapon(
        shooter, "shot", None, measure_distance(shooter.point, centre) - BASE_RADIUS
    )
    aim_point = offset_point_toward(centre, shooter.point, BASE_RADIUS)
    if geometry.is_shot_blocked(shooter.point, aim_point):
        raise RefusalError("no_line_of_sight", f"{shooter.name} has no shot at {command.barrier}.")
    spend_action(step, shooter, "shoot")
    die_face, is_broken = step.roll_check(
        "breach", shooter.id, command.barrier, (), barrier.breaks_on
    )
    end_firing_effects(step, shooter, gun)
    if is_broken:
        remove_feature(step, command.barrier)
    elif die_face == 1:
        step.emit_event(GunJammed(shooter.id, gun.name))


def get_breakable_barriers(state: State) -> dict[str, Feature]:
    return {name: feature for name, feature in state.features.items() if feature.breaks_on}
