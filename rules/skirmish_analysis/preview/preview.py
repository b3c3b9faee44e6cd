"""Command previews: the legality and predicted result of a command, without rolling dice."""

from contextlib import suppress
from fractions import Fraction
from math import dist

from msgspec import Struct
from msgspec.structs import replace
lazy import shapely

from skirmish_analysis.preview.forecast import (
    AttackForecast,
    RollForecast,
    TargetForecast,
    forecast_attack,
    forecast_roll,
    forecast_target,
)
from skirmish_analysis.preview.forfeits import describe_forfeit
from skirmish_analysis.preview.labels import describe_command
from skirmish_analysis.text.events import get_display_name
from skirmish_rules import commands
from skirmish_rules.attack.aim_points import clamp_to_throwing_range
from skirmish_rules.attack.areas import build_area_attack
from skirmish_rules.attack.attack import build_attack
from skirmish_rules.attack.breaching import get_breakable_barriers
from skirmish_rules.attack.follow_up import compute_follow_up_move
from skirmish_rules.attack.melee import build_melee_attack
from skirmish_rules.attack.shooting import Shot, build_shots
from skirmish_rules.decide import find_refusal
from skirmish_rules.dice import TypedDice
from skirmish_rules.distances import (
    BASE_DIAMETER,
    BASE_RADIUS,
    CHARGE_STOP_DISTANCE,
    Point,
    format_inches,
    measure_gap,
    offset_point_toward,
)
from skirmish_rules.figure import Figure
from skirmish_rules.odds import compute_hit_probability
from skirmish_rules.powers.control import compute_resistance_bonus
from skirmish_rules.powers.power import Power, Strike, Summons, SureThrow
from skirmish_rules.powers.pregame import find_required_trance
from skirmish_rules.powers.resolution import apply_strain, compute_power_bonus, preview_power_use
from skirmish_rules.powers.targets import require_power
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.geometry import SOLID_KINDS, TableGeometry
from skirmish_rules.table.line_of_sight import LineOfSight, compute_line_of_sight
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.table.pathfinding import find_move_toward
from skirmish_rules.table.terrain import OBSTACLE_MARGIN
from skirmish_rules.turn.candidate_moves import build_move_command
from skirmish_rules.turn.first_aid import compute_treatment_bonus
from skirmish_rules.turn.forced_combat import find_interception
from skirmish_rules.turn.loot import compute_unlock_bonus
from skirmish_rules.turn.movement import build_movement_constraints
lazy from skirmish_rules.table.shapes import build_footprint


class RefusalDetails(Struct, frozen=True):
    """The refusal that a command would receive."""

    code: str
    """The machine-readable refusal code."""
    message: str
    """The explanation for the player."""


class FigureDisplacement(Struct, frozen=True):
    """A figure that would be pushed, step back, force combat or be moved by a power."""

    figure: str
    """The id of the displaced figure."""
    to: Point
    """Its destination, in thousandths of an inch."""


class Preview(Struct, frozen=True):
    """The legality and predicted result of a command that has not been sent."""

    command: commands.Command
    """The command, ready to send. A move or a throw is adjusted to the nearest possible point."""
    label: str
    """A short description of the command, for a menu or a button."""
    objection: RefusalDetails | None
    """The refusal that the command would receive, or None if it is legal. A grenade in open play
    that names no target has `no_target` here, although the rules accept it."""
    path: MovePath | None = None
    """The path of a move. It ends early if an enemy would force combat."""
    allowance: int | None = None
    """The maximum cost of a move, in thousandths of an inch."""
    sight: LineOfSight | None = None
    """The line of sight to a shot's target, in refereed play."""
    range: int | None = None
    """The gap between the attacker's and the target's bases, in thousandths of an inch."""
    attack: AttackForecast | None = None
    """The attack on the command's target, allowing for a shot into melee hitting another figure.
    For a power, it assumes that the activation roll succeeds."""
    roll: RollForecast | None = None
    """The command's roll against a target number, such as to unlock loot or activate a power."""
    template: tuple[Point, ...] | None = None
    """The outline of the area that a command with an `at` covers, in thousandths of an inch."""
    caught: list[TargetForecast] = []
    """Every attack that the command may make. Empty for a single attack on its target."""
    shift: FigureDisplacement | None = None
    """The figure that the command would displace."""
    about: str | None = None
    """A one-line description of a power's effect."""
    resist: RollForecast | None = None
    """The target's roll to resist a power that has activated."""
    forfeit: str | None = None
    """What the command would give up that an undo could not recover, as sentences."""


def preview_command(state: State, sender: str, command: commands.Command) -> Preview:
    """Preview `command` from `sender`. An attack out of turn has both a refusal and its odds."""
    preview = _preview_result(state, sender, command)
    return replace(preview, forfeit=describe_forfeit(state, sender, preview.command))


def compute_success_chance(state: State, command: commands.Command) -> float | None:
    """Return the `attack.hit` or `roll.chance` of the preview of the legal `command`, cheaply.

    Return None if it makes no roll, or if it is a power, an area attack or split fire, whose odds
    are more than one number.
    """
    match command:
        case commands.Shoot(second=None):
            shot = build_shots(state, state.figures[command.figure], command)[0]
            return float(compute_hit_probability(shot[0].opposed_roll) / len(shot))
        case commands.Fight():
            attack = build_melee_attack(state, state.figures[command.figure], command)
            return float(compute_hit_probability(attack.opposed_roll))
        case commands.Unlock() | commands.Treat() | commands.Breach():
            roll = _forecast_command_roll(state, state.figures[command.figure], command)
            return roll.chance if roll else None
    return None


def _preview_result(state: State, sender: str, command: commands.Command) -> Preview:
    if isinstance(command, commands.Move):
        return _preview_move(state, sender, command)
    if (
        isinstance(command, commands.Throw)
        and command.at
        and state.require_figure(command.figure).at
    ):
        command = replace(
            command, at=clamp_to_throwing_range(state.require_figure(command.figure), command.at)
        )
    base_preview = Preview(
        command, describe_command(state, command), _find_refusal_details(state, sender, command)
    )
    if not isinstance(command, commands.FigureCommand):
        return base_preview
    figure = state.require_figure(command.figure)
    if isinstance(command, commands.Shoot | commands.Fight):
        return _preview_attack(state, figure, command, base_preview)
    with suppress(RefusalError):
        if isinstance(command, commands.Throw | commands.Flame):
            return _preview_area_attack(state, figure, command, base_preview)
        if isinstance(command, commands.UsePower):
            return _preview_power(state, figure, command, base_preview)
        if isinstance(command, commands.FollowUp) and (
            follow_up_move := compute_follow_up_move(state, figure, command)
        ):
            moved_figure, destination = follow_up_move
            return replace(base_preview, shift=FigureDisplacement(moved_figure.id, destination))
        return replace(base_preview, roll=_forecast_command_roll(state, figure, command))
    return base_preview


def _find_refusal_details(
    state: State, sender: str, command: commands.Command
) -> RefusalDetails | None:
    refusal = find_refusal(state, sender, command)
    if refusal:
        # A power's refusal states only its range, which reads as a description in a preview.
        is_power_range = refusal.code == "out_of_range" and isinstance(command, commands.UsePower)
        return RefusalDetails(refusal.code, "Out of range. " * is_power_range + refusal.message)
    if _is_blast_without_targets(state, command):
        return RefusalDetails("no_target", "The grenade would catch nobody.")
    return None


def _is_blast_without_targets(state: State, command: commands.Command) -> bool:
    """Return whether the legal `command` throws a grenade at no figure in open play."""
    if state.turn.phase != "open":
        return False
    match command:
        case commands.Throw(targets=(), smoke=False):
            return True
        case commands.UsePower(targets=()):
            power = require_power(state.figures[command.figure], command.power)
            effect = power.select_variant(command.option).effect
            return isinstance(effect, SureThrow) and not effect.smoke
    return False


def _preview_move(state: State, sender: str, command: commands.Move) -> Preview:
    figure, path, allowance = state.require_figure(command.figure), None, None
    if figure.standing and state.turn.phase not in ("setup", "over"):
        with suppress(RefusalError):
            constraints = build_movement_constraints(state, figure, command.with_power)
            path = _find_nearest_path(state, figure, constraints, command.to)
            allowance = constraints.allowance
    if path is None:
        return Preview(
            command, "Move", _find_refusal_details(state, sender, command), allowance=allowance
        )
    move = build_move_command(figure, path, command.with_power)
    preview = Preview(
        move,
        describe_command(state, move),
        _find_refusal_details(state, sender, move),
        path,
        allowance,
    )
    if interception := find_interception(state, figure, constraints, path):
        label = (
            f"{preview.label}: {get_display_name(state, interception.enemy_id)} forces combat "
            f"after {format_inches(interception.path.cost)}"
        )
        return replace(
            preview,
            label=label,
            path=interception.path,
            shift=FigureDisplacement(interception.enemy_id, interception.enemy_destination),
        )
    return preview


def _find_nearest_path(
    state: State, figure: Figure, constraints: MovementConstraints, requested_point: Point
) -> MovePath | None:
    """Return the path of one move toward `requested_point`.

    A point on another figure means base contact with it. For a carrier, a point outside the table
    means leaving by the nearest edge.
    """
    for other_figure in state.list_standing_figures():
        if (
            other_figure.id != figure.id
            and dist(other_figure.point, requested_point) < BASE_DIAMETER
        ):
            return find_move_toward(constraints, other_figure.point, CHARGE_STOP_DISTANCE)
    geometry = constraints.geometry
    margin = (
        0
        if constraints.can_leave_table and not geometry.contains_point(requested_point)
        else BASE_RADIUS
    )
    goal = (
        min(max(requested_point[0], margin), geometry.width - margin),
        min(max(requested_point[1], margin), geometry.height - margin),
    )
    if margin == 0:
        goal = geometry.list_edge_points(goal)[0]
    return find_move_toward(
        constraints,
        goal if geometry.can_stand_at(goal) else _find_nearest_free_point(geometry, goal),
    )


def _find_nearest_free_point(geometry: TableGeometry, point: Point) -> Point:
    """Return the nearest point outside solid terrain to `point`, which is inside it."""
    search_radius = BASE_DIAMETER
    while True:
        pieces = geometry.list_pieces_in_square(point, search_radius + BASE_RADIUS)
        solid_area = shapely.union_all(
            [build_footprint(piece) for piece in pieces if piece.kind in SOLID_KINDS]
        )
        x, y = shapely.shortest_line(solid_area.boundary, shapely.Point(point)).coords[0]
        # Omitted footprints are beyond `search_radius`, so they cannot cover a nearer boundary.
        if dist(point, (x, y)) < search_radius:
            boundary_point = round(x), round(y)
            return offset_point_toward(
                point, boundary_point, dist(point, boundary_point) + OBSTACLE_MARGIN
            )
        search_radius *= 2


def _preview_attack(
    state: State, figure: Figure, command: commands.Shoot | commands.Fight, base_preview: Preview
) -> Preview:
    target = state.require_figure(command.target)
    if state.is_refereed:
        if figure.at is None or target.at is None:
            return base_preview
        base_preview = replace(base_preview, range=max(0, measure_gap(figure.at, target.at)))
        if isinstance(command, commands.Shoot):
            base_preview = replace(base_preview, sight=compute_line_of_sight(state, figure, target))
    try:
        if isinstance(command, commands.Shoot):
            return _preview_shots(state, build_shots(state, figure, command), base_preview)
        return replace(
            base_preview, attack=forecast_attack(state, build_melee_attack(state, figure, command))
        )
    except RefusalError as refusal:
        # The reason that the attack is impossible is more useful than an out-of-turn refusal.
        return replace(base_preview, objection=RefusalDetails(refusal.code, refusal.message))


def _preview_shots(
    state: State, shots: list[Shot], base_preview: Preview, attack_probability: float = 1
) -> Preview:
    first_shot = shots[0]
    preview = replace(
        base_preview, attack=forecast_attack(state, first_shot[0], Fraction(1, len(first_shot)))
    )
    if len(shots) == len(first_shot) == 1:
        return preview
    target_forecasts = [
        forecast_target(state, attack, attack_probability / len(shot))
        for shot in shots
        for attack in shot
    ]
    return replace(preview, caught=target_forecasts)


def _preview_area_attack(
    state: State, figure: Figure, command: commands.Throw | commands.Flame, base_preview: Preview
) -> Preview:
    if state.is_refereed and (figure.at is None or state.turn.phase == "setup"):
        return base_preview
    area_attack = build_area_attack(state, figure, command)
    roll_forecast = forecast_roll(*area_attack.landing_check) if area_attack.landing_check else None
    return replace(
        base_preview,
        roll=roll_forecast,
        template=area_attack.template.outline if area_attack.template else None,
        caught=[
            forecast_target(state, attack, roll_forecast.chance if roll_forecast else 1)
            for attack in area_attack.attacks
        ],
    )


def _preview_power(
    state: State, user: Figure, command: commands.UsePower, base_preview: Preview
) -> Preview:
    """Preview the use of a power.

    `attack` assumes that it activates. `caught` includes the activation roll, without exertion.
    """
    power = require_power(user, command.power)
    roll_forecast = forecast_roll(compute_power_bonus(state, user, power), power.activation)
    preview = replace(base_preview, roll=roll_forecast, about=power.about or None)
    if state.turn.phase == "setup":
        return _preview_pregame_power(state, user, power, preview, roll_forecast)
    if not user.standing:
        return preview
    try:
        power_use, effect_preview = preview_power_use(state, user, command)
    except RefusalError:
        return preview
    if resistance := power_use.get_resistance(state):
        bonus_terms = compute_resistance_bonus(state, power_use.target, resistance.stat)
        preview = replace(preview, resist=forecast_roll(bonus_terms, resistance.against))
    if (
        effect_preview.destination
        and not effect_preview.outline
        and not isinstance(power_use.power.effect, Summons)
    ):
        preview = replace(
            preview, shift=FigureDisplacement(power_use.target.id, effect_preview.destination)
        )
    # Strain is applied first, and may modify the attack.
    strain_step = Step(state, TypedDice(()))
    apply_strain(strain_step, power_use, 0)
    shots = [
        [build_attack(strain_step.state, declaration) for declaration in shot]
        for shot in effect_preview.shots
    ]
    if isinstance(power_use.power.effect, Strike):
        return _preview_shots(state, shots, preview, roll_forecast.chance)
    target_forecasts = [
        forecast_target(state, attack, roll_forecast.chance) for shot in shots for attack in shot
    ]
    return replace(preview, template=effect_preview.outline, caught=target_forecasts)


def _preview_pregame_power(
    state: State, user: Figure, power: Power, base_preview: Preview, roll_forecast: RollForecast
) -> Preview:
    """Multiply the probability of `roll` by that of the trance that `power` requires, if any."""
    if (trance := find_required_trance(user, power)) is None:
        return base_preview
    trance_forecast = forecast_roll(compute_power_bonus(state, user, trance), trance.activation)
    return replace(
        base_preview,
        roll=replace(roll_forecast, chance=roll_forecast.chance * trance_forecast.chance),
        about=f"{power.about} {trance.name} must work first.",
    )


def _forecast_command_roll(
    state: State, figure: Figure, command: commands.Command
) -> RollForecast | None:
    rule_numbers = state.options.numbers
    match command:
        case commands.Unlock() if command.loot in state.loot:
            bonus_terms = compute_unlock_bonus(state, figure, state.loot[command.loot])
            target_number = rule_numbers.loot.unlock
        case commands.Treat():
            bonus_terms = compute_treatment_bonus(
                state, figure, state.require_figure(command.target)
            )
            target_number = rule_numbers.aid.treat
        case commands.Breach() if command.barrier in get_breakable_barriers(state):
            bonus_terms, target_number = (), state.features[command.barrier].breaks_on
        case _:
            return None
    return forecast_roll(bonus_terms, target_number)
