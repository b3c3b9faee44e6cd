"""Parsing of a figure's gear, powers, raised stats and number overrides."""

import re
from typing import Any

from skirmish_importers.crews.errors import create_parse_error
from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.name_lookup import (
    NameKind,
    find_approximate_name,
    find_canonical_name,
    find_stat_name,
)
from skirmish_importers.crews.normalization import (
    normalize_keys,
    normalize_text,
    parse_integer,
    parse_label,
    parse_list,
    require_mapping,
)
from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.quantities import split_quantity
from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH, MAX_LIST_LENGTH, NumberOverrides
from skirmish_rules.quoting import quote_value

MAX_ITEM_NAME_LENGTH = 200
MAX_ITEM_QUANTITY = 99
"""A larger quantity is clamped, to bound the list that is built before its length is checked."""

_ITEM_KIND_BY_FIELD: dict[str, NameKind] = {"gear": "gear", "powers": "power", "honed": "power"}

_ACTIVATION_SUFFIX_PATTERN = re.compile(r"(\D+?)[ :(\[]+(\d\d?)\+?[)\]]?")
"""Matches a power's name followed by its activation number, such as `Heal (9)`."""


def parse_loadout(location: str, fields: FigureFields, notes: ImportNotes) -> FigureFields:
    """Return the `gear`, `powers`, `honed`, `raised` and `numbers` fields of a `CrewMember`."""
    overrides_by_name: dict[str, FigureFields] = {}
    loadout: FigureFields = {}
    has_grenade_types = False
    for field, kind in _ITEM_KIND_BY_FIELD.items():
        loadout[field] = []
        for raw_name, overrides in _parse_items(location, kind, fields.get(field)):
            name = _resolve_item_name(location, kind, raw_name, notes)
            if name == "grenades" and not find_canonical_name(kind, raw_name):
                has_grenade_types = True
            loadout[field].append(name)
            overrides_by_name[name] = overrides_by_name.get(name, {}) | overrides
    # Fragmentation and smoke grenades, listed separately, are one item in the catalogue.
    while has_grenade_types and loadout["gear"].count("grenades") > 1:
        loadout["gear"].remove("grenades")
    raw_numbers = require_mapping(fields.get("numbers") or {}, f"{location}: numbers")
    for raw_name, raw_overrides in raw_numbers.items():
        name = (
            find_canonical_name("gear", raw_name)
            or find_canonical_name("power", raw_name)
            or normalize_text(raw_name)
        )
        if name not in overrides_by_name:
            notes.add_note(
                f"{location} has numbers for {quote_value(name)}, which its lists do not name."
            )
        overrides = _parse_number_overrides(location, name, raw_overrides)
        overrides_by_name[name] = overrides_by_name.get(name, {}) | overrides
    return loadout | {
        "raised": _parse_raised_stats(location, fields.get("raised")),
        "numbers": {name: overrides for name, overrides in overrides_by_name.items() if overrides},
    }


def _resolve_item_name(location: str, kind: NameKind, raw_name: str, notes: ImportNotes) -> str:
    """Return the catalogue's name for `raw_name`, or `raw_name` itself for a custom item."""
    name = find_canonical_name(kind, raw_name)
    if name is None and (name := find_approximate_name(kind, raw_name)):
        notes.add_note(f"{location}: {quote_value(raw_name)} is read as {name}.")
    return name or parse_label(location, kind, raw_name)


def _parse_raised_stats(location: str, value: Any) -> list[str]:
    stat_names = [find_stat_name(item) or normalize_text(item) for item in parse_list(value)]
    for stat_name in stat_names:
        if stat_name not in STATS:
            raise create_parse_error(
                f"{location} raises {quote_value(stat_name)}, which is not one of the stats: "
                f"{', '.join(STATS)}."
            )
    return stat_names


def _parse_items(location: str, kind: NameKind, value: Any) -> list[tuple[str, FigureFields]]:
    """Return the name and number overrides of each gear item or power listed in `value`."""
    items: list[tuple[str, FigureFields]] = []
    for raw_item in parse_list(value):
        name, overrides = normalize_text(raw_item), {}
        if isinstance(raw_item, dict):
            name = normalize_text(normalize_keys(raw_item, location).get("name"))
            overrides = _parse_number_overrides(location, name, raw_item)
        if not 0 < len(name) <= MAX_ITEM_NAME_LENGTH or isinstance(raw_item, list):
            raise create_parse_error(
                f"{location}: {quote_value(raw_item)} is not the name of any {kind}. "
                f"A name is text of 1 to {MAX_LABEL_LENGTH} characters."
            )
        if kind == "power" and (suffix_match := _ACTIVATION_SUFFIX_PATTERN.fullmatch(name)):
            name, overrides = suffix_match[1], {"activation": int(suffix_match[2])} | overrides
        for item_name, quantity in map(split_quantity, _split_compound_name(kind, name)):
            items += [(item_name, overrides)] * min(quantity, MAX_ITEM_QUANTITY)
        if len(items) > MAX_LIST_LENGTH:
            raise create_parse_error(
                f"{location} lists at least {len(items)} "
                f"{'powers' if kind == 'power' else 'items of gear'}; "
                f"the maximum is {MAX_LIST_LENGTH}."
            )
    return items


def _split_compound_name(kind: NameKind, name: str) -> list[str]:
    """Split a `name` such as `Heavy Armour & Knife`, if the catalogue has only its parts."""
    parts = [part.strip() for part in re.split(r"(?:^| )and |[&+/]", name) if part.strip()]
    is_compound = (
        parts
        and not find_canonical_name(kind, name)
        and all(find_approximate_name(kind, split_quantity(part)[0]) for part in parts)
    )
    return parts if is_compound else [name]


def _parse_number_overrides(location: str, name: str, raw_overrides: Any) -> FigureFields:
    """Return the `NumberOverrides` fields that `raw_overrides` sets for the item `name`."""
    quoted_name = quote_value(name)
    raw_values = normalize_keys(raw_overrides, f"{location}: {quoted_name}")
    overrides: FigureFields = {}
    for field in NumberOverrides.__struct_fields__:
        value = parse_integer(raw_values.get(field), f"{location}: the {field} of {quoted_name}")
        if value is not None:
            overrides[field] = value
    return overrides
