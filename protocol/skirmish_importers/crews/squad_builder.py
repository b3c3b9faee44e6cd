"""Parser for the JSON export of Raunok87's Stargrave Crew Builder."""

from typing import Any

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.name_lookup import find_canonical_name
from skirmish_importers.crews.normalization import (
    normalize_key,
    normalize_keys,
    normalize_text,
    parse_list,
    require_mapping,
)
from skirmish_rules.catalogue.definitions import load_backgrounds
from skirmish_rules.quoting import quote_value

LEADER_ROLES_BY_KEY = {"cap": "Captain", "fm": "First mate"}
SOLDIER_FIELDS_BY_KEY = {
    "customname": "name",
    "n": "role",
    "m": "move",
    "f": "fight",
    "s": "shoot",
    "a": "armour",
    "w": "will",
    "h": "health",
    "c": "cost",
    "note": "gear",
}


def is_squad_builder_export(tree: Any) -> bool:
    keys = set(map(normalize_key, tree)) if isinstance(tree, dict) else set()
    return not keys.isdisjoint({"stargraveversion", "cappw", "fmpw"})


def parse_squad_builder_export(tree: Any, crew_builder: CrewBuilder) -> None:
    raw_crew = normalize_keys(tree, "The file")
    metadata = normalize_keys(raw_crew.get("meta") or {}, "The key “meta”")
    crew_builder.name = normalize_text(metadata.get("crewname") or metadata.get("shipname"))
    crew_builder.description = normalize_text(metadata.get("note"))
    for key, role in LEADER_ROLES_BY_KEY.items():
        if raw_crew.get(key) or raw_crew.get(f"{key}name"):
            fields = {
                "role": role,
                "name": raw_crew.get(f"{key}name"),
                "background": raw_crew.get(key),
                "powers": raw_crew.get(f"{key}pw"),
                "raised": _list_raised_stats(
                    role, raw_crew.get(key), raw_crew.get(f"{key}statchoice"), crew_builder
                ),
            }
            crew_builder.add_figure(role, fields)
    for soldier_number, raw_soldier in enumerate(parse_list(raw_crew.get("crew")), 1):
        location = f"Soldier {soldier_number}"
        crew_builder.add_figure(location, _parse_soldier_fields(location, raw_soldier))
    for name, quantity in require_mapping(raw_crew.get("gear") or {}, "The key “gear”").items():
        if quantity:
            crew_builder.notes.add_note(
                "The file does not say who carries "
                f"{quote_value(f'{quantity}x {name}')}, so it is left out."
            )


def _list_raised_stats(
    role: str, raw_background: Any, raw_choices: Any, crew_builder: CrewBuilder
) -> list[str]:
    """Return the stats in `raw_choices`, whose values index the stats that a background offers."""
    background = load_backgrounds().get(find_canonical_name("background", raw_background) or "")
    stats_by_index = {
        str(index): stat for index, stat in enumerate(background.among if background else ())
    }
    choices = require_mapping(raw_choices or {}, f"{role}: the stat choices")
    indexes = [str(index) for choice in choices.values() for index in parse_list(choice)]
    if not stats_by_index.keys() >= set(indexes):
        crew_builder.notes.add_note(f"{role}: stat choices that are not in the book are left out.")
    return [stats_by_index[index] for index in indexes if index in stats_by_index]


def _parse_soldier_fields(location: str, raw_soldier: Any) -> FigureFields:
    raw_fields = normalize_keys(raw_soldier, location)
    fields = {field: raw_fields.get(key) for key, field in SOLDIER_FIELDS_BY_KEY.items()}
    # The builder saves a free soldier with a negative cost, and an unnamed one under its role.
    if isinstance(fields["cost"], int):
        fields["cost"] = max(0, fields["cost"])
    if fields["name"] == fields["role"]:
        fields["name"] = ""
    return fields
