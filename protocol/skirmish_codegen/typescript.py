"""Generating the page's TypeScript types and constants."""

import json
from typing import get_args

from msgspec import inspect as types

from skirmish_analysis.lab import comparison
from skirmish_codegen.wire_types import (
    ALIASES,
    GENERATED_NOTICE,
    STRUCTS,
    find_alias,
    get_struct_name,
    is_omitted_by_default,
)
from skirmish_importers.crews.limits import MAX_CREW_BYTES
from skirmish_protocol import PROTOCOL_VERSION, links
from skirmish_protocol.wire import codec, diffs, messages, requests
from skirmish_rules import crew, distances, events, options, state
from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crews.crew_file import MAX_DESCRIPTION_LENGTH, MAX_LABEL_LENGTH
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.damage.system import DamageSystem, WoundSystem
from skirmish_rules.maps import table_plan

CONSTANTS: dict[str, object] = {
    "PROTOCOL_VERSION": PROTOCOL_VERSION,
    "SOCKET_PATH": links.SOCKET_PATH,
    "MAX_REQUEST_BYTES": codec.MAX_REQUEST_BYTES,
    "MAX_PLAYER_NAME_LENGTH": requests.MAX_PLAYER_NAME_LENGTH,
    "MAX_TEXT_LENGTH": requests.MAX_TEXT_LENGTH,
    "MAX_WEBHOOK_URL_LENGTH": requests.MAX_WEBHOOK_URL_LENGTH,
    "MAX_CREW_BYTES": MAX_CREW_BYTES,
    "MAX_DESCRIPTION_LENGTH": MAX_DESCRIPTION_LENGTH,
    "MAX_LABEL_LENGTH": MAX_LABEL_LENGTH,
    "STATS": STATS,
    "TRANSIENT_REFUSAL_CODES": messages.TRANSIENT_REFUSAL_CODES,
    "REMOVED_KEYS_FIELD": diffs.REMOVED_KEYS_FIELD,
    "GM": state.GM,
    "CREATURES": state.CREATURES,
    "CREWS": state.CREWS,
    "SPECTATOR": links.SPECTATOR,
    "SEATS": crew.SEATS,
    "INCH": distances.INCH,
    "BASE_RADIUS": distances.BASE_RADIUS,
    "WOUND_SYSTEMS": [name for name, system in SYSTEMS.items() if isinstance(system, WoundSystem)],
    "CALLED_SHOT_SYSTEMS": [
        name
        for name, system in SYSTEMS.items()
        if type(system).get_called_shot_terms != DamageSystem.get_called_shot_terms
    ],
    "MIN_SIDE_INCHES": table_plan.MIN_SIDE_INCHES,
    "MAX_SIDE_INCHES": table_plan.MAX_SIDE_INCHES,
    "MAX_MARKERS": table_plan.MAX_MARKERS,
    "MAX_TABLE_NAME_LENGTH": table_plan.MAX_NAME_LENGTH,
    "MAX_LAB_HEALTH": comparison.MAX_LAB_HEALTH,
    "MAX_ROUND_LIMIT": options.MAX_ROUND_LIMIT,
}
_SCALAR_NAMES: dict[type[types.Type], str] = {
    types.AnyType: "unknown",
    types.BoolType: "boolean",
    types.BytesType: "Uint8Array",
    types.FloatType: "number",
    types.IntType: "number",
    types.NoneType: "null",
    types.StrType: "string",
}


def generate_typescript() -> str:
    constants = [f"export const {name} = {json.dumps(value)};" for name, value in CONSTANTS.items()]
    aliases = [_format_alias(name, wire_type) for name, wire_type in ALIASES.items()]
    interfaces = [_format_interface(STRUCTS[cls]) for cls in sorted(STRUCTS, key=get_struct_name)]
    header = f"// {GENERATED_NOTICE}"
    return "\n\n".join(
        [header, "\n".join(constants), *aliases, *interfaces, _format_event_fields()]
    )


def _format_type(wire_type: types.Type) -> str:
    return find_alias(wire_type) or _expand_type(wire_type)


def _expand_type(wire_type: types.Type) -> str:
    """Format `wire_type` by its structure, even if it has an alias."""
    match wire_type:
        case types.Metadata():
            return _format_type(wire_type.type)
        case types.StructType():
            return get_struct_name(wire_type.cls)
        case types.UnionType():
            return " | ".join(map(_format_type, wire_type.types))
        case types.LiteralType():
            return " | ".join(map(json.dumps, wire_type.values))
        case types.TupleType():
            return f"[{', '.join(map(_format_type, wire_type.item_types))}]"
        case types.CollectionType():
            item_type = _format_type(wire_type.item_type)
            return f"({item_type})[]" if " | " in item_type else f"{item_type}[]"
        case types.DictType():
            return f"Record<string, {_format_type(wire_type.value_type)}>"
    return _SCALAR_NAMES[type(wire_type)]


def _format_interface(struct: types.StructType) -> str:
    lines = [f'  {struct.tag_field}: "{struct.tag}";\n'] if struct.tag else []
    lines += [
        f"  {field.encode_name}{'?' * is_omitted_by_default(struct, field)}: "
        f"{_format_type(field.type)};\n"
        for field in struct.fields
    ]
    return f"export interface {get_struct_name(struct.cls)} {{\n{''.join(lines)}}}"


def _format_alias(name: str, wire_type: types.Type) -> str:
    definition = _expand_type(wire_type)
    if " | " not in definition:
        return f"export type {name} = {definition};"
    members = "".join(f"\n  | {member}" for member in definition.split(" | "))
    return f"export type {name} ={members};"


def _format_event_fields() -> str:
    rows = "".join(
        f"  {event_class.__struct_config__.tag}: {json.dumps(event_class.__struct_fields__)},\n"
        for event_class in get_args(events.Event)
    )
    return (
        "/** An event is encoded as an array: its type, and then these fields in order. */\n"
        f'export const EVENT_FIELDS: Record<GameEvent["type"], string[]> = {{\n{rows}}};\n'
    )
