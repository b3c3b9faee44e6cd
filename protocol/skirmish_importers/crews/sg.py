"""Parser for the `.sg` save files of Labernator's Stargrave crew builder."""

from typing import Any

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.figure_fields import FigureFields, merge_fields
from skirmish_importers.crews.name_lookup import find_field_name
from skirmish_importers.crews.normalization import (
    normalize_key,
    normalize_keys,
    normalize_text,
    parse_list,
)
from skirmish_rules.crews.validation import LEADER_ROLES
from skirmish_rules.quoting import quote_value


def is_sg_save(tree: Any) -> bool:
    keys = set(map(normalize_key, tree)) if isinstance(tree, dict) else set()
    return bool(keys & {"shipname", "title"} and keys & {"captain", "firstmate"})


def parse_sg_save(tree: Any, crew_builder: CrewBuilder) -> None:
    raw_crew = normalize_keys(tree, "The file")
    crew_builder.name = normalize_text(raw_crew.get("shipname") or raw_crew.get("title"))
    for role in LEADER_ROLES:
        if raw_leader := raw_crew.get(normalize_key(role)):
            fields = _parse_figure_fields(role, raw_leader, crew_builder) | {"role": role}
            # A leader's saved stats exclude gear modifiers, whereas a soldier's include them.
            crew_builder.add_figure(role, fields, should_apply_gear_modifiers=True)
    for soldier_number, raw_soldier in enumerate(parse_list(raw_crew.get("soldier")), 1):
        location = f"Soldier {soldier_number}"
        crew_builder.add_figure(location, _parse_figure_fields(location, raw_soldier, crew_builder))


def _parse_figure_fields(location: str, raw_figure: Any, crew_builder: CrewBuilder) -> FigureFields:
    raw_fields = normalize_keys(raw_figure, location)
    # Older saves store the background as an object that also holds the powers.
    if isinstance(raw_fields.get("background"), dict):
        background = normalize_keys(raw_fields["background"], location)
        raw_fields["background"] = background.get("name")
        raw_fields["power"] = raw_fields.get("power") or background.get("power")
    raw_stats = normalize_keys(raw_fields.get("stat") or {}, f"{location}: stats")
    for key in raw_stats:
        if not find_field_name(key):
            crew_builder.notes.add_note(f"The stat {quote_value(key)} is not used.")
    pairs = (*raw_fields.items(), *raw_stats.items())
    return merge_fields(
        location, ((field, value) for key, value in pairs if (field := find_field_name(key)))
    )
