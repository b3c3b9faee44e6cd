"""Inference of raised stats and honed powers from the final numbers in an imported crew."""

from msgspec.structs import asdict, replace

from skirmish_rules.catalogue.definitions import STATS, load_backgrounds, load_powers, load_roles
from skirmish_rules.crews.crew_file import CrewMember, NumberOverrides
from skirmish_rules.distances import INCH


def infer_member_choices(member: CrewMember) -> CrewMember:
    """Return an equivalent of `member` that has only the overrides that no choice explains."""
    member = _infer_honed_powers(_infer_raised_stats(member))
    default_profile = member.strip_overrides().to_profile()
    defaults = {
        weapon.name: NumberOverrides(weapon.damage, weapon.range // INCH)
        for weapon in default_profile.weapons
    }
    for power in default_profile.powers:
        if power.name in load_powers():
            defaults[power.name] = NumberOverrides(activation=power.activation, strain=power.strain)
    overrides_by_name = {
        name: _remove_default_overrides(overrides, defaults.get(name))
        for name, overrides in member.numbers.items()
    }
    # An unknown role keeps its stated stats: its defaults are only a substitute for missing ones.
    stats = (*STATS, "constitution") if member.role in load_roles() else ("constitution",)
    return replace(
        member,
        numbers={
            name: overrides
            for name, overrides in overrides_by_name.items()
            if overrides != NumberOverrides()
        },
        **{stat: None for stat in stats if getattr(member, stat) == getattr(default_profile, stat)},
    )


def _remove_default_overrides(
    overrides: NumberOverrides, defaults: NumberOverrides | None
) -> NumberOverrides:
    redundant_keys = (
        key for key, value in asdict(overrides).items() if value == getattr(defaults, key, None)
    )
    return replace(overrides, **dict.fromkeys(redundant_keys))


def _infer_raised_stats(member: CrewMember) -> CrewMember:
    background, default_profile = (
        load_backgrounds().get(member.background),
        member.strip_overrides().to_profile(),
    )
    if member.raised or background is None or member.role_definition.training is None:
        return member
    profile = member.to_profile()
    raised_stats = [
        stat for stat in background.among if getattr(profile, stat) > getattr(default_profile, stat)
    ]
    return replace(member, raised=tuple(raised_stats[: background.choose]))


def _infer_honed_powers(member: CrewMember) -> CrewMember:
    training = member.role_definition.training
    if member.honed or training is None:
        return member
    power_pairs = zip(
        member.to_profile().powers, member.strip_overrides().to_profile().powers, strict=True
    )
    honed_names = [
        power.name
        for power, default_power in power_pairs
        if power.activation < default_power.activation
    ]
    return replace(member, honed=tuple(honed_names[: training.honed]))
