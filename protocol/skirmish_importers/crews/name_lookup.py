"""Lookup of canonical role, gear, power and field names from players' spellings and aliases."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from skirmish_importers.crews.limits import MAX_COLUMNS
from skirmish_importers.crews.normalization import (
    normalize_key,
    normalize_text,
    strip_bracketed_text,
)
from skirmish_rules.catalogue.definitions import (
    STATS,
    load_backgrounds,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH

type NameKind = Literal["role", "gear", "power", "background", "field", "stat"]

FIELD_ALIASES = {
    "name": "figure name, model name, character, character name, callsign",
    "role": "type, class, rank, position, job, soldier, soldier type, unit, unit type, model",
    "count": "qty, qnty, quant, quantity, amount, amt, cnt, copies, how many, headcount, hired, x",
    "background": "",
    "raised": "raise, raised stats",
    "gear": "equipment, weapon, item, kit, loadout, wargear, weapons gear, weapons and gear",
    "powers": "ability, abilities",
    "honed": "",
    "robot": "is robot, is a robot",
    "move": "m, mv, mov, movement, speed",
    "fight": "f, fighting, melee",
    "shoot": "s, shooting",
    "armour": "a, arm, armour value",
    "will": "w, willpower",
    "health": "h, hp, max health, hit points, wounds",
    "constitution": "con",
    "numbers": "",
    "cost": "credits, cr, price, points, pts, cost each, unit cost, unit price, credit cost",
    "total_cost": "total, subtotal, line total, total credits, total price, total points",
    "level": "lvl, lv",
    "experience": "xp, exp, experience points",
    "injuries": "permanent injuries",
}
"""Comma-separated alternative headings or keys for each field of a figure."""

CATALOGUE_ALIASES = {
    "Captain": "cpt, capt, cap, capn",
    "First mate": "1st mate, mate, fm",
    "Guard dog": "dog",
    "Chiseler": "chiseller",
    "Life Leach": "life leech",
    "Electromagnetic Pulse": "emp",
    "Veteran": "vet",
    "Robotics Expert": "robotic expert",
    "grenades": "grenade frag smoke, grenade smoke frag, grenades frag smoke",
    "medic kit": "med kit, medikit, medical kit",
    "picks": "lock picks",
    "rapid-fire": "rapid fire gun, rapid fire weapon",
    "flamethrower": "flamer",
    "hand weapon": "hw, h weapon, ccw, melee weapon, close combat weapon",
    "light armour": "la, l armour, armour light",
    "heavy armour": "ha, h armour, armour heavy",
    "combat armour": "ca, c armour, armour combat",
    "grenade launcher": "gl, g launcher, launcher",
    "carbine": "carb",
    "shotgun": "shotty",
    "Armoured trooper": "arm trooper",
}
"""Comma-separated alternative names for entries in the catalogue."""

GEAR_WORD_ABBREVIATIONS = {
    "weapon": "wpn, wep, weap, wpon",
    "hand": "hnd, hd",
    "light": "lt, lgt, lght, lite",
    "heavy": "hvy, hv, hev",
    "combat": "cbt, cmbt, comb",
    "armour": "arm, armr, amr",
    "grenade": "gren, grn, nade",
    "launcher": "lnchr, lchr, launch",
    "pistol": "pist, pstl",
    "rapid fire": "rf",
}
"""Comma-separated abbreviations for each word that occurs in the names of gear."""

_COUNT_HEADING_PATTERN = re.compile(
    r"(#|no\.?|num\.?|number|qty\.?|quantity|how many) (of )?"
    r"(model|figure|fig|mini|miniature|soldier|unit|hired|taken|in crew)s?\??"
    r"|(model|figure|soldier|unit) (count|qty|quantity)|\xd7",
    re.IGNORECASE,
)


class ParsedRole(NamedTuple):
    """A role's canonical name, and the qualifier that was written with it, if any."""

    name: str
    background: str = ""
    is_robot: bool = False


def _build_alias_index(names: Iterable[str], aliases: dict[str, str]) -> dict[str, str]:
    return {
        normalize_key(spelling): name
        for name in names
        for spelling in (name, *aliases.get(name, "").split(","))
        if spelling
    }


@cache
def _get_name_indexes() -> dict[NameKind, dict[str, str]]:
    return {
        "role": _build_alias_index(load_roles(), CATALOGUE_ALIASES),
        "gear": _build_alias_index(load_gear(), CATALOGUE_ALIASES),
        "power": _build_alias_index(load_powers(), CATALOGUE_ALIASES),
        "background": _build_alias_index(load_backgrounds(), CATALOGUE_ALIASES),
        "field": _build_alias_index(FIELD_ALIASES, FIELD_ALIASES),
        "stat": _build_alias_index(STATS, FIELD_ALIASES),
    }


def find_canonical_name(kind: NameKind, raw_name: Any) -> str | None:
    """Return the name of `kind` that `raw_name` is a spelling or an alias of."""
    index = _get_name_indexes()[kind]
    name = index.get(normalize_key(raw_name))
    if name is None and kind == "gear":
        return index.get(normalize_key(_expand_abbreviations(str(raw_name))))
    return name


def _expand_abbreviations(gear_name: str) -> str:
    words = re.findall(r"\w+", gear_name)
    return " ".join(_get_abbreviation_index().get(normalize_key(word), word) for word in words)


@cache
def _get_abbreviation_index() -> dict[str, str]:
    return _build_alias_index(GEAR_WORD_ABBREVIATIONS, GEAR_WORD_ABBREVIATIONS)


def find_approximate_name(kind: NameKind, raw_name: str) -> str | None:
    """Return the canonical name for `raw_name`, ignoring bracketed text and grenade types."""
    # The catalogue has a single grenades item, which is thrown as fragmentation or as smoke.
    if kind == "gear" and re.fullmatch(
        r"(smoke|frag(mentation|s)?+|grenades?+)(smokes?+|frag(mentation|s)?+|grenades?+|and|or)*+",
        normalize_key(_expand_abbreviations(raw_name)),
    ):
        return "grenades"
    return find_canonical_name(kind, strip_bracketed_text(raw_name))


# A sheet looks up the same headings for each of its rows.
@lru_cache(maxsize=2 * MAX_COLUMNS)
def find_field_name(heading: str) -> str | None:
    """Return the field for `heading`, ignoring a unit or an index: `Move (in)`, `Gear 2`."""
    label = strip_bracketed_text(normalize_text(heading)).rstrip("0123456789")
    if _COUNT_HEADING_PATTERN.fullmatch(label):
        return "count"
    return find_canonical_name("field", label)


def find_armour_name(value: Any) -> str | None:
    """Return the gear that `value` names, with or without the word "armour"."""
    return find_canonical_name("gear", value) or find_canonical_name("gear", f"{value} armour")


def find_stat_name(value: Any) -> str | None:
    """Return the stat that `value` names, ignoring the bonus in `+1 Shoot`."""
    return find_canonical_name("stat", normalize_text(value).replace("+1", ""))


def parse_role(raw_name: str) -> ParsedRole | None:
    """Parse `Trooper`, `Robot Trooper` or `First Mate (Veteran)`. Return None if it has no role."""
    if role := find_canonical_name("role", raw_name):
        return ParsedRole(role)
    words = re.findall(r"\w+", raw_name[:MAX_LABEL_LENGTH])
    for split_index in range(1, len(words)):
        prefix, suffix = " ".join(words[:split_index]), " ".join(words[split_index:])
        for role_text, qualifier in ((prefix, suffix), (suffix, prefix)):
            role = find_canonical_name("role", role_text)
            background = find_canonical_name("background", qualifier)
            if role and (background or normalize_key(qualifier) == "robot"):
                return ParsedRole(role, background or "", is_robot=not background)
    return None
