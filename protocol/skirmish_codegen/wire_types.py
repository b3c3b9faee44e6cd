"""The structs that are reachable from the wire messages, with their names and docstrings."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import NODEFAULT
from msgspec import inspect as types

from skirmish_protocol.event_log.journal import JournalEntry
from skirmish_protocol.wire.messages import ServerMessage
from skirmish_protocol.wire.requests import ClientMessage
from skirmish_rules.commands import Command, Cover
from skirmish_rules.damage.body_areas import Area
from skirmish_rules.distances import Point
from skirmish_rules.events import Event
from skirmish_rules.figure import Grade
from skirmish_rules.state import Phase
from skirmish_rules.table.terrain import TerrainKind

GENERATED_NOTICE = "Generated from the protocol's structs by: python -m skirmish_codegen"

_ALIASED_TYPES: dict[str, Any] = {
    "ClientMessage": ClientMessage,
    "ServerMessage": ServerMessage,
    "Command": Command,
    "GameEvent": Event,
    "JournalEntry": JournalEntry,
    "Point": Point,
    "Area": Area,
    "Cover": Cover,
    "Grade": Grade,
    "Phase": Phase,
    "TerrainKind": TerrainKind,
}
ALIASES = {name: types.type_info(annotation) for name, annotation in _ALIASED_TYPES.items()}
"""The unions, tuples and enumerations that generated files refer to by name."""


def find_alias(wire_type: types.Type) -> str | None:
    return next((name for name, aliased in ALIASES.items() if aliased == wire_type), None)


def iter_nested_types(wire_type: types.Type) -> Iterator[types.Type]:
    """Yield `wire_type` and every type inside it, without entering a struct's fields."""
    yield wire_type
    match wire_type:
        case (
            types.Metadata(type=inner_type)
            | types.CollectionType(item_type=inner_type)
            | types.DictType(value_type=inner_type)
        ):
            yield from iter_nested_types(inner_type)
        case types.UnionType(types=inner_types) | types.TupleType(item_types=inner_types):
            for inner_type in inner_types:
                yield from iter_nested_types(inner_type)


def collect_structs(*root_types: types.Type) -> dict[type, types.StructType]:
    """Return every struct that is reachable from `root_types`, by class, in depth-first order."""
    structs: dict[type, types.StructType] = {}

    def visit_type(wire_type: types.Type) -> None:
        for nested_type in iter_nested_types(wire_type):
            if isinstance(nested_type, types.StructType) and nested_type.cls not in structs:
                structs[nested_type.cls] = nested_type
                for field in nested_type.fields:
                    visit_type(field.type)

    for root_type in root_types:
        visit_type(root_type)
    return structs


# Events come first, so that an event keeps its name when a journal entry has the same one.
STRUCTS = collect_structs(ALIASES["GameEvent"], *ALIASES.values())
REQUEST_STRUCTS = collect_structs(ALIASES["ClientMessage"])


@cache
def get_struct_name(struct_class: type) -> str:
    """Return the class's name, prefixed by its module's if an earlier type has the same name."""
    name = struct_class.__name__
    first_class = next(candidate for candidate in STRUCTS if candidate.__name__ == name)
    if first_class is struct_class and name not in ALIASES:
        return name
    return struct_class.__module__.rpartition(".")[2].title().replace("_", "") + name


def is_omitted_by_default(struct: types.StructType, field: types.Field) -> bool:
    """Return whether the server omits `field` when it has its default value."""
    # `msgspec.inspect` reports a default of `UNSET`, which is never encoded, as `NODEFAULT`.
    is_unset = field.default is NODEFAULT and field.default_factory is NODEFAULT
    return not field.required and (is_unset or struct.cls.__struct_config__.omit_defaults)


def is_optional_in_request(struct: types.StructType, field: types.Field) -> bool:
    """Return whether a client may omit `field`, or send nil for it."""
    return struct.cls in REQUEST_STRUCTS and not field.required


def get_struct_description(struct_class: type) -> str:
    return _convert_docstring(struct_class.__doc__ or "")


@cache
def read_field_descriptions(struct_class: type) -> dict[str, str]:
    """Return the docstring of each field, inherited ones included.

    Python discards attribute docstrings, so they are read from the source.
    """
    descriptions = {}
    for base_class in reversed(struct_class.__mro__):
        if base_class.__module__.startswith("skirmish_"):
            class_node = _parse_classes(inspect.getfile(base_class))[base_class.__name__]
            for statements in pairwise(class_node.body):
                match statements:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(docstring))):
                        descriptions[name] = _convert_docstring(docstring)
    return descriptions


def _convert_docstring(docstring: str) -> str:
    """Return `docstring` on one line, with Python's None called null."""
    return re.sub(r"`?\bNone\b`?", "`null`", " ".join(docstring.split()))


@cache
def _parse_classes(path: str) -> dict[str, ast.ClassDef]:
    module = ast.parse(Path(path).read_bytes())
    return {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
