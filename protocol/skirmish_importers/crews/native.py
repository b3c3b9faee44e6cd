"""Parser for Skirmish's native crew format, in TOML or JSON."""

from typing import Any

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.errors import create_parse_error
from skirmish_importers.crews.figure_fields import FigureFields, merge_fields
from skirmish_importers.crews.name_lookup import find_canonical_name, find_field_name
from skirmish_importers.crews.normalization import (
    is_blank,
    normalize_key,
    normalize_text,
    parse_list,
    require_mapping,
)
from skirmish_rules.quoting import quote_value

FIGURE_GROUP_KEYS = {"leader", "soldier", "specialist", "figure", "member", "crew"}
DERIVED_KEYS = {"credit", "slot", "legal", "fault", "remark", "note", "format"}
"""Keys that `skirmish crew --json` adds. Import ignores them and recomputes their values."""


def parse_native_crew(tree: Any, crew_builder: CrewBuilder) -> None:
    """Parse `tree`, a crew's mapping or a bare list of figures, into `crew_builder`."""
    raw_crew = {"figures": tree} if isinstance(tree, list) else require_mapping(tree, "The file")
    for raw_key, value in raw_crew.items():
        key, role = normalize_key(raw_key), find_canonical_name("role", raw_key)
        if key in {"name", "crewname"} and not isinstance(value, dict | list):
            crew_builder.name = normalize_text(value)
        elif key in {"about", "description"}:
            crew_builder.description = normalize_text(value)
        elif key == "crew" and isinstance(value, dict):
            parse_native_crew(value, crew_builder)
        elif key in FIGURE_GROUP_KEYS or role:
            for figure_number, raw_figure in enumerate(parse_list(value), 1):
                location = f"{quote_value(raw_key)} {figure_number}"
                fields = (
                    {"role": raw_figure}
                    if isinstance(raw_figure, str)
                    else _parse_figure_fields(location, raw_figure, crew_builder)
                )
                crew_builder.add_figure(
                    _format_figure_location(location, fields), {"role": role} | fields
                )
        elif key not in DERIVED_KEYS:
            crew_builder.notes.add_note(f"The key {quote_value(raw_key)} is not used.")
    if not crew_builder.members:
        raise create_parse_error("The file has no figures. List them under leaders and soldiers.")


def _parse_figure_fields(location: str, raw_figure: Any, crew_builder: CrewBuilder) -> FigureFields:
    pairs = []
    for raw_key, value in require_mapping(raw_figure, location).items():
        if field := find_field_name(raw_key):
            pairs.append((field, value))
        elif normalize_key(raw_key) == "stat":
            pairs += _parse_figure_fields(location, value, crew_builder).items()
        elif normalize_key(raw_key) not in DERIVED_KEYS - {"note"}:
            crew_builder.notes.add_note(f"The figures' key {quote_value(raw_key)} is not used.")
    return merge_fields(location, pairs)


def _format_figure_location(default_location: str, fields: FigureFields) -> str:
    """Return the figure's quoted name, or `default_location` if it has none."""
    name = fields.get("name")
    return default_location if is_blank(name) else quote_value(normalize_text(name))
