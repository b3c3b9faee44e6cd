"""The `Throw` and `Catch` commands: a grenade's landing roll, scatter, blast and smoke."""

from msgspec import Struct
from msgspec.structs import replace

from skirmish_rules.attack.aiming import get_target_situation, require_aim_point
from skirmish_rules.attack.attack import (
    Attack,
    build_attack,
    compute_roll_bonus,
    require_standing_figures,
    resolve_attack,
)
from skirmish_rules.attack.declaration import DEFAULT_SITUATION, AttackDeclaration
from skirmish_rules.attack.guns import compute_ranged_defence, select_ranged_weapon
from skirmish_rules.commands import Catch, Situation, Throw
from skirmish_rules.crew import Weapon
from skirmish_rules.distances import (
    BASE_RADIUS,
    INCH,
    Point,
    measure_distance,
    offset_point_by_clock_direction,
)
from skirmish_rules.events import (
    ChoiceMade,
    ChoiceOffered,
    GrenadeScattered,
    GrenadeThrown,
    GunJammed,
    TemplateLaid,
)
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.rolls import DIRECTION_ROLL
from skirmish_rules.state import Scatter, State
from skirmish_rules.step import Step
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.templates import AreaTemplate, create_circle_template, list_caught_figures
from skirmish_rules.table.terrain import Piece
from skirmish_rules.terms import Terms, build_terms, sum_terms
from skirmish_rules.turn.activation import require_unengaged, spend_action
from skirmish_rules.turn.features import place_feature


class GrenadeThrow(Struct, frozen=True):
    """A validated throw, with the modifiers to its landing roll in `bonus`."""

    thrower: Figure
    weapon: Weapon
    bonus: Terms
    command: Throw


def decide_throw(step: Step, thrower: Figure, command: Throw) -> None:
    spend_action(step, thrower, "shoot")
    grenade = build_grenade_throw(step.state, thrower, command)
    grenade_numbers = step.state.options.numbers.grenades
    step.emit_event(GrenadeThrown(thrower.id, grenade.weapon.name, command.smoke, command.at))
    die_face, is_on_target = step.roll_check(
        "throw", thrower.id, "", grenade.bonus, grenade_numbers.land
    )
    if die_face == 1 and grenade.weapon.launcher:
        step.emit_event(GunJammed(thrower.id, grenade.weapon.name))
    if is_on_target:
        resolve_detonation(step, grenade, command.at)
    else:
        _resolve_scatter(
            step, grenade, max(1, grenade_numbers.land - die_face - sum_terms(grenade.bonus)) * INCH
        )


def decide_catch(step: Step, thrower: Figure, command: Catch) -> None:
    pending_choice = step.state.pending
    if not isinstance(pending_choice, Scatter) or pending_choice.figure != thrower.id:
        raise RefusalError("nothing_pending", f"No grenade of {thrower.name}'s has gone astray.")
    if command.situation is None:
        overrides = pending_choice.caught | command.caught
        command = replace(command, situation=pending_choice.situation, caught=overrides)
    landed_throw = Throw(
        thrower.id, targets=command.targets, situation=command.situation, caught=command.caught
    )
    step.emit_event(ChoiceMade(thrower.id))
    if not command.targets:
        step.emit_event(GrenadeScattered(pending_choice.distance, None, lost=True))
    resolve_detonation(step, GrenadeThrow(thrower, pending_choice.weapon, (), landed_throw), None)


def build_grenade_throw(state: State, thrower: Figure, command: Throw) -> GrenadeThrow:
    """Validate `command` and return its throw, without checking whose turn it is."""
    require_unengaged(thrower, "throw a grenade")
    grenade_numbers, situation = (
        state.options.numbers.grenades,
        command.situation or DEFAULT_SITUATION,
    )
    if (aim_point := require_aim_point(state, command)) is None:
        require_standing_figures(state, command.targets)
        distance, is_visible, has_moved = 0, not command.unseen, situation.moved
    elif get_geometry(state).contains_point(aim_point, margin=0):
        distance, has_moved = (
            measure_distance(thrower.point, aim_point) - BASE_RADIUS,
            "move" in thrower.acts,
        )
        is_visible = not get_geometry(state).is_sight_blocked(thrower.point, aim_point)
    else:
        raise RefusalError("off_table", "Pick a point on the table.")
    weapon = select_ranged_weapon(thrower, "grenade", command.weapon, distance)
    modifier_terms = build_terms(
        shoot=thrower.effective_profile.shoot,
        seen=grenade_numbers.seen * is_visible,
        moved=grenade_numbers.moved * has_moved,
        launcher=grenade_numbers.launcher * weapon.launcher,
        other=situation.attack + command.throw,
    )
    return GrenadeThrow(
        thrower, weapon, compute_roll_bonus(state, thrower, modifier_terms), command
    )


def resolve_detonation(step: Step, grenade: GrenadeThrow, point: Point | None) -> None:
    """Detonate `grenade` at `point`. All attacks are built before the first is resolved."""
    state, is_smoke = step.state, grenade.command.smoke
    attacks = build_blast_attacks(state, grenade, point)
    if point is not None:
        outline = build_grenade_template(state, point, is_smoke).outline
        if is_smoke:
            expiry_threshold = state.options.numbers.grenades.smoke_clears_on
            place_feature(step, Piece("screen", "smoke", outline), expiry_threshold)
        else:
            step.emit_event(TemplateLaid(grenade.thrower.id, grenade.weapon.name, outline))
    for attack in attacks:
        resolve_attack(step, attack)


def build_grenade_template(state: State, centre: Point, is_smoke: bool) -> AreaTemplate:
    grenade_numbers = state.options.numbers.grenades
    return create_circle_template(
        centre, grenade_numbers.smoke // 2 if is_smoke else grenade_numbers.blast
    )


def build_blast_attacks(state: State, grenade: GrenadeThrow, point: Point | None) -> list[Attack]:
    """Return the attacks of `grenade` if it lands at `point`, with cover measured from there."""
    command = grenade.command
    if command.smoke:
        return []
    if point is None:
        target_situations = [
            (target, DEFAULT_SITUATION)
            for target in require_standing_figures(state, command.targets)
        ]
    else:
        figure_sights = list_caught_figures(
            state, build_grenade_template(state, point, is_smoke=False)
        )
        target_situations = [
            (target, Situation(sight.cover, sight.between)) for target, sight in figure_sights
        ]
    return [
        _build_blast_attack(
            state, grenade, target, get_target_situation(command, target, situation)
        )
        for target, situation in target_situations
    ]


def _build_blast_attack(
    state: State, grenade: GrenadeThrow, target: Figure, situation: Situation
) -> Attack:
    # The thrower's modifiers apply to the landing roll, not to the blast's attacks.
    situation = replace(situation, moved=False, cleared_jam=False, attack=0)
    declaration = AttackDeclaration(
        grenade.thrower.id,
        target.id,
        grenade.weapon,
        build_terms(blast=state.options.numbers.grenades.attack),
        compute_ranged_defence(state, target, situation),
        situation,
        is_indirect=True,
    )
    return build_attack(state, declaration)


def _resolve_scatter(step: Step, grenade: GrenadeThrow, scatter_distance: int) -> None:
    thrower, command = grenade.thrower, grenade.command
    if scatter_distance > step.state.options.numbers.grenades.lost_beyond:
        step.emit_event(GrenadeScattered(scatter_distance, None, lost=True))
        return
    clock_hour = step.roll_dice(DIRECTION_ROLL, thrower.id)
    landing_point = command.at and offset_point_by_clock_direction(
        command.at, clock_hour, scatter_distance
    )
    is_lost = landing_point is not None and not get_geometry(step.state).contains_point(
        landing_point, margin=0
    )
    step.emit_event(GrenadeScattered(scatter_distance, clock_hour, is_lost))
    if landing_point is not None and not is_lost:
        resolve_detonation(step, grenade, landing_point)
    elif landing_point is None and not command.smoke:
        scatter = Scatter(
            thrower.id,
            grenade.weapon,
            command.targets,
            scatter_distance,
            command.situation,
            command.caught,
        )
        step.emit_event(ChoiceOffered(scatter))
