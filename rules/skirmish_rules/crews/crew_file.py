"""The crew file format, and its conversion to a `CrewSheet` using the catalogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from skirmish_rules.catalogue.definitions import (
    STATS,
    CrewRole,
    GearItem,
    Stat,
    load_backgrounds,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.catalogue.loader import load_toml_directory
from skirmish_rules.crew import CrewSheet, Profile, Weapon
from skirmish_rules.distances import INCH
from skirmish_rules.powers.power import Power
from skirmish_rules.rulings import MAX_FIGURES_PER_CREW

MAX_LABEL_LENGTH = 64
MAX_DESCRIPTION_LENGTH = 500
MAX_LIST_LENGTH = 20
"""Applies separately to one figure's gear, powers, honed powers and injuries."""
MAX_COST = 10_000
MAX_LEVEL = 1_000
MAX_EXPERIENCE = 100_000
PRINTABLE_PATTERN = r"\A[^\x00-\x1f\x7f-\x9f\ud800-\udfff]*\Z"

Label = Annotated[str, Meta(max_length=MAX_LABEL_LENGTH, pattern=PRINTABLE_PATTERN)]
Labels = Annotated[
    tuple[Annotated[Label, Meta(min_length=1)], ...], Meta(max_length=MAX_LIST_LENGTH)
]
Bonus = Annotated[int, Meta(ge=-10, le=10)]

CUSTOM_POWER_TEMPLATE = Power(
    name="",
    activation=10,
    strain=0,
    kind="self",
    targets=("self",),
    about="Not in the book. It is rolled for, and then left to a ruling.",
)


class NumberOverrides(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Overrides for one weapon or power in a crew file; omitted fields use the catalogue value."""

    damage: Bonus | None = None
    """A weapon's damage modifier."""
    range: Annotated[int, Meta(ge=0, le=72)] | None = None
    """A weapon's range in inches. 0 makes it a melee weapon."""
    activation: Annotated[int, Meta(ge=1, le=30)] | None = None
    """A power's activation number."""
    strain: Annotated[int, Meta(ge=0, le=10)] | None = None
    """A power's strain."""

    @property
    def has_weapon_overrides(self) -> bool:
        return self.damage is not None or self.range is not None


class CrewMember(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One figure in a crew file; any value within the field bounds is playable, legal or not."""

    name: Label
    role: Label
    background: Label = ""
    """A leader's background, which determines its stat bonuses and core powers."""
    raised: Annotated[tuple[Stat, ...], Meta(max_length=len(STATS))] = ()
    """The stats raised by 1, chosen from those that the background offers."""
    gear: Labels = ()
    """Added to the role's gear. A shotgun listed here replaces the role's carbine."""
    powers: Labels = ()
    honed: Labels = ()
    """The powers whose activation number a captain lowers by 1."""
    robot: bool = False
    move: Annotated[int, Meta(ge=1, le=20)] | None = None
    """In inches. Each stat given here overrides the computed value, and includes gear modifiers."""
    fight: Bonus | None = None
    shoot: Bonus | None = None
    armour: Annotated[int, Meta(ge=1, le=20)] | None = None
    will: Bonus | None = None
    health: Annotated[int, Meta(ge=1, le=50)] | None = None
    constitution: Annotated[int, Meta(ge=-3, le=3)] | None = None
    """In the lethality system, subtracted from the lethality of each hit on the figure."""
    numbers: Annotated[dict[Label, NumberOverrides], Meta(max_length=2 * MAX_LIST_LENGTH)] = {}
    """Overrides, keyed by the name of a weapon or power."""
    cost: Annotated[int, Meta(ge=0, le=MAX_COST)] | None = None
    """In credits, for a role that is not in the catalogue. Any other role has the book's cost."""
    level: Annotated[int, Meta(ge=0, le=MAX_LEVEL)] | None = None
    """From a campaign. It has no effect in play, and nor do `experience` and `injuries`."""
    experience: Annotated[int, Meta(ge=0, le=MAX_EXPERIENCE)] | None = None
    injuries: Labels = ()

    @property
    def role_definition(self) -> CrewRole:
        """The catalogue entry for `role`. An unknown role has a recruit's stats and no gear."""
        recruit_line = load_roles()["Recruit"].line
        return load_roles().get(self.role) or CrewRole(recruit_line, credits=self.cost or 0)

    def list_role_gear(self) -> list[str]:
        """Return the role's gear, with a shotgun in place of the carbine if `gear` selects it."""
        should_swap_carbine = "shotgun" in self.gear and "carbine" not in self.gear
        return [
            "shotgun" if should_swap_carbine and name == "carbine" else name
            for name in self.role_definition.gear
        ]

    def list_chosen_gear(self) -> list[str]:
        """Return `gear` without the role's gear and the items built into armour."""
        included_gear = self.list_role_gear() + list_built_in_gear(
            {*self.list_role_gear(), *self.gear}
        )
        return list((Counter(self.gear) - Counter(included_gear)).elements())

    def strip_overrides(self) -> CrewMember:
        """Return a copy with the same choices and no stat, weapon or power overrides."""
        return replace(self, **dict.fromkeys(STATS), constitution=None, numbers={})

    def to_profile(self) -> Profile:
        role, carried_gear = self.role_definition, self.list_role_gear() + self.list_chosen_gear()
        gear_names = dict.fromkeys(carried_gear + list_built_in_gear(carried_gear))
        weapons = {name: weapon for name in gear_names if (weapon := self._build_weapon(name))}
        default_stats = self._compute_default_stats()
        return Profile(
            name=self.name or self.role,
            role=self.role,
            rank=role.rank,
            move=_get_override_or_default(self.move, default_stats["move"]),
            fight=_get_override_or_default(self.fight, default_stats["fight"]),
            shoot=_get_override_or_default(self.shoot, default_stats["shoot"]),
            armour=_get_override_or_default(self.armour, default_stats["armour"]),
            will=_get_override_or_default(self.will, default_stats["will"]),
            health=_get_override_or_default(self.health, default_stats["health"]),
            constitution=_get_override_or_default(self.constitution, role.constitution),
            weapons=tuple(weapons.values()),
            gear=tuple(name for name in gear_names if name not in weapons),
            powers=tuple(map(self._build_power, dict.fromkeys(self.powers))),
            traits=(*role.traits, "robot") if self.robot else role.traits,
            background=self.background,
        )

    def _compute_default_stats(self) -> Counter[str]:
        stats = Counter[str](dict(zip(STATS, self.role_definition.line, strict=True)))
        if self.background in load_backgrounds():
            stats.update(load_backgrounds()[self.background].fixed)
        stats.update(self.raised)
        stats.subtract(compute_gear_modifiers(self.list_role_gear()))
        stats.update(compute_gear_modifiers(self.list_role_gear() + self.list_chosen_gear()))
        return stats

    def _build_weapon(self, name: str) -> Weapon | None:
        overrides, definition = self.numbers.get(name, NumberOverrides()), load_gear().get(name)
        if definition is None and overrides.has_weapon_overrides:
            base_weapon = load_gear()["carbine" if overrides.range else "hand weapon"]
            definition = replace(base_weapon, name=name)
        if not isinstance(definition, Weapon):
            return None
        weapon = replace(
            definition,
            damage=_get_override_or_default(overrides.damage, definition.damage),
            range=definition.range if overrides.range is None else overrides.range * INCH,
        )
        # A melee weapon has no fire mode: a template or a throw with no range could not be aimed.
        return weapon if weapon.range else replace(weapon, fires="shot", split=None, launcher=False)

    def _build_power(self, name: str) -> Power:
        """Return the power `name`, with this figure's activation number and strain."""
        power = load_powers().get(name) or replace(CUSTOM_POWER_TEMPLATE, name=name)
        activation = power.activation - (name in self.honed)
        if training := self.role_definition.training:
            background = load_backgrounds().get(self.background)
            is_core = background is not None and name in background.core
            activation += training.core_penalty if is_core else training.other_penalty
        overrides = self.numbers.get(name, NumberOverrides())
        activation, strain = (
            _get_override_or_default(overrides.activation, activation),
            _get_override_or_default(overrides.strain, power.strain),
        )
        return replace(power, activation=activation, strain=strain)


def list_gear_items(gear_names: Iterable[str]) -> list[GearItem]:
    return [item for name in gear_names if isinstance(item := load_gear().get(name), GearItem)]


def list_built_in_gear(gear_names: Iterable[str]) -> list[str]:
    return [name for item in list_gear_items(gear_names) for name in item.built_in]


def compute_gear_modifiers(gear_names: Sequence[str]) -> dict[str, int]:
    """Return the Armour and Move modifiers of `gear_names`. Only the best armour counts."""
    best_armour = max(
        list_gear_items(gear_names), key=lambda item: item.armour, default=GearItem("", 0)
    )
    has_bulky_weapon = any(
        isinstance(gear := load_gear().get(name), Weapon) and gear.bulky for name in gear_names
    )
    return {
        "armour": best_armour.armour,
        "move": best_armour.move - (has_bulky_weapon and not best_armour.braces),
    }


def _get_override_or_default(override: int | None, default: int) -> int:
    return default if override is None else override


class CrewFile(Struct, frozen=True, forbid_unknown_fields=True):
    """A crew as its player wrote it: choices and overrides, before catalogue lookup."""

    name: Label
    about: Annotated[str, Meta(max_length=MAX_DESCRIPTION_LENGTH, pattern=PRINTABLE_PATTERN)] = ""
    """A description of the crew."""
    leaders: Annotated[list[CrewMember], Meta(max_length=MAX_FIGURES_PER_CREW)] = []
    soldiers: Annotated[list[CrewMember], Meta(max_length=MAX_FIGURES_PER_CREW)] = []

    @property
    def members(self) -> list[CrewMember]:
        return [*self.leaders, *self.soldiers]

    def to_sheet(self) -> CrewSheet:
        """Return the crew's sheet, numbering duplicate names. `check_crew` also validates it."""
        profiles = [member.to_profile() for member in self.members]
        name_counts = Counter(profile.name for profile in profiles)
        last_suffixes: Counter[str] = Counter()
        for index, profile in enumerate(profiles):
            if name_counts[profile.name] > 1:
                last_suffixes[profile.name] += 1
                profiles[index] = replace(
                    profile, name=f"{profile.name} {last_suffixes[profile.name]}"
                )
        return CrewSheet(self.name.strip() or "Unnamed crew", tuple(profiles), self.about)


@cache
def load_stock_crew_files() -> dict[str, CrewFile]:
    return load_toml_directory("crews/stock", CrewFile)
