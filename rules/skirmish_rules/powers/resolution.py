"""Power resolution: the activation roll, exertion, strain and the resistance roll."""

from collections.abc import Iterator
from contextlib import suppress

from skirmish_rules.commands import Exert, UsePower
from skirmish_rules.damage.track_lookup import get_damage_track
from skirmish_rules.events import ChoiceOffered, Exerted, PowerTried
from skirmish_rules.figure import Figure
from skirmish_rules.powers.control import compute_resistance_bonus
from skirmish_rules.powers.effect_dispatch import EffectPreview, PowerUse
from skirmish_rules.powers.effects import iter_effect_commands, preview_effect, resolve_effect
from skirmish_rules.powers.power import Power
from skirmish_rules.powers.targets import build_power_use, iter_target_ids
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import Exertion, State
from skirmish_rules.step import Step
from skirmish_rules.terms import Terms, build_terms, sum_terms
from skirmish_rules.turn.activation import find_pending_paired_action, spend_action


def decide_use_power(step: Step, user: Figure, command: UsePower) -> None:
    power_use, preview = preview_power_use(step.state, user, command)
    spend_action(step, user, "power")
    has_passed, shortfall = roll_power_activation(step, power_use)
    if has_passed:
        resolve_power(step, power_use, preview, exertion=0)
    elif shortfall:
        target_id = command.target or user.id
        step.emit_event(
            ChoiceOffered(Exertion(user.id, power_use.power.name, target_id, shortfall, command))
        )


def roll_power_activation(step: Step, power_use: PowerUse) -> tuple[bool, int]:
    """Return whether the roll passed, and the exertion needed to pass it (0 if unavailable)."""
    user, power, target_id = (
        power_use.user,
        power_use.power,
        power_use.command.target or power_use.user.id,
    )
    step.emit_event(PowerTried(user.id, power.name, target_id, power_use.command.option))
    bonus_terms = compute_power_bonus(step.state, user, power)
    die_face, has_passed = step.roll_check(
        "power", user.id, target_id, bonus_terms, power.activation
    )
    shortfall = power.activation - die_face - sum_terms(bonus_terms)
    can_exert = (
        not has_passed
        and die_face != 1
        and get_damage_track(step.state).can_take_strain(user, power.strain, shortfall)
    )
    return has_passed, shortfall if can_exert else 0


def decide_exert(step: Step, user: Figure, command: Exert) -> None:
    pending_choice = step.state.pending
    if not isinstance(pending_choice, Exertion) or pending_choice.figure != user.id:
        raise RefusalError("nothing_pending", f"{user.name} has no failed power to exert for.")
    if command.points not in (0, pending_choice.shortfall):
        raise RefusalError(
            "bad_exertion", f"Exert {pending_choice.shortfall} to succeed, or 0 to fail."
        )
    step.emit_event(Exerted(user.id, command.points))
    if command.points:
        # Validate the target again: its crew may have conceded while the choice was pending.
        resolve_power(
            step, *preview_power_use(step.state, user, pending_choice.power_command), command.points
        )


def preview_power_use(
    state: State, user: Figure, command: UsePower
) -> tuple[PowerUse, EffectPreview]:
    """Return the use and predicted result of `command` if its roll passes, ignoring turn order."""
    power_use = build_power_use(state, user, command)
    if not get_damage_track(state).can_take_strain(user, power_use.power.strain, 0):
        raise RefusalError(
            "too_weak", f"The strain of {power_use.power.name} would put {user.name} out."
        )
    return power_use, preview_effect(power_use.power.effect, state, power_use)


def iter_power_commands(state: State, user: Figure) -> Iterator[UsePower]:
    """Yield commands for each power of `user` and each target in range. Some may have no effect."""
    for power in user.profile.powers:
        yield from iter_commands_for_power(state, user, power)


def iter_commands_for_power(state: State, user: Figure, power: Power) -> Iterator[UsePower]:
    for target_id in iter_target_ids(state, user, power):
        yield from iter_commands_for_target(state, user, power, target_id)


def iter_commands_for_target(
    state: State, user: Figure, power: Power, target_id: str
) -> Iterator[UsePower]:
    for option in [variant.name for variant in power.variants] or [""]:
        with suppress(RefusalError):
            power_use = build_power_use(
                state, user, UsePower(user.id, power.name, target_id, option=option)
            )
            yield from dict.fromkeys(iter_effect_commands(power_use.power.effect, state, power_use))


def require_no_pending_power(state: State, seat: str) -> None:
    """Raise `RefusalError` if the active figure took the free move and can still use a power."""
    user = state.figures.get(state.turn.active or "")
    if user is None or user.seat != seat or find_pending_paired_action(user) != "power":
        return
    for command in iter_power_commands(state, user):
        try:
            preview_power_use(state, user, command)
        except RefusalError:
            continue
        raise RefusalError("power_owed", f"{user.name} took a power's move, and must try a power.")


def compute_power_bonus(state: State, user: Figure, power: Power) -> Terms:
    penalties_by_gear = state.options.numbers.powers.interference
    armour_penalty = min((penalties_by_gear.get(item, 0) for item in user.profile.gear), default=0)
    return build_terms(armour=armour_penalty * power.armour_interferes) + get_damage_track(
        state
    ).get_penalty_terms(user)


def apply_strain(step: Step, power_use: PowerUse, exertion: int) -> None:
    if strain_terms := build_terms(strain=power_use.power.strain, exertion=exertion):
        get_damage_track(step.state).apply_direct_damage(
            step, step.get_current_figure(power_use.user), strain_terms
        )


def resolve_power(step: Step, power_use: PowerUse, preview: EffectPreview, exertion: int) -> None:
    apply_strain(step, power_use, exertion)
    if not roll_resistance(step, power_use):
        resolve_effect(power_use.power.effect, step, power_use, preview)


def roll_resistance(step: Step, power_use: PowerUse) -> bool:
    """Return whether the target resists the power, rolling only if it is entitled to."""
    resistance = power_use.get_resistance(step.state)
    if resistance is None:
        return False
    bonus_terms = compute_resistance_bonus(step.state, power_use.target, resistance.stat)
    return step.roll_check(
        "resist", power_use.target.id, power_use.user.id, bonus_terms, resistance.against
    )[1]
