"""House rule parsing: a TOML document that overrides rule numbers, weapons and damage systems."""

import re
import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Annotated, Any, get_args
from unicodedata import normalize

from msgspec import Meta, Struct, ValidationError, convert, to_builtins
from msgspec.structs import asdict, fields, replace

from skirmish_rules.catalogue.code_fences import strip_code_fences
from skirmish_rules.catalogue.definitions import load_gear, load_rule_numbers
from skirmish_rules.crew import Weapon
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.distances import INCH, Length
from skirmish_rules.options import HouseRules, Numbers, Options, RoundLimit
from skirmish_rules.refusal import RefusalError
from skirmish_rules.validation_errors import describe_validation_error
from skirmish_rules.validation_errors.syntax_errors import describe_syntax_error

MAX_CHARACTERS = 16_000
MAX_ABSOLUTE_VALUE = 100
"""The maximum magnitude of any integer, or of any length in inches."""

READ_ONLY_KEYS = ("name", "fires", "boost")
"""Keys that identify an object, which other rules depend on."""

type KeyPath = tuple[str, ...]

_BoundedInteger = Annotated[int, Meta(ge=-MAX_ABSOLUTE_VALUE, le=MAX_ABSOLUTE_VALUE)]
_BoundedInches = Annotated[float, Meta(ge=0, le=MAX_ABSOLUTE_VALUE)]


def apply_house_rules(options: Options, text: str) -> Options:
    """Return `options` with the overrides in `text`. Raise `RefusalError` if any is invalid.

    Every section is validated, including those of damage systems that the match does not use.
    """
    weapons, number_sections = _load_weapons(), asdict(options.numbers)
    merged_values = _merge_document(text, options.numbers, options.round_limit)
    house_rules = HouseRules(
        text,
        tuple(
            merged_values[name] for name, system in SYSTEMS.items() if merged_values[name] != system
        ),
        tuple(
            weapon for name, weapon in merged_values["weapons"].items() if weapon != weapons[name]
        ),
    )
    return replace(
        options,
        system=merged_values[options.system.name],
        numbers=replace(options.numbers, **{name: merged_values[name] for name in number_sections}),
        round_limit=merged_values["round_limit"],
        house=house_rules,
    )


def find_round_limit(text: str) -> int | None:
    """Return the round limit that `text` sets, if any. Raise `RefusalError` if it is invalid."""
    round_limit: int | None = _merge_document(text, load_rule_numbers(), None)["round_limit"]
    return round_limit


def _merge_document(text: str, numbers: Numbers, round_limit: int | None) -> dict[str, Any]:
    defaults = {
        "round_limit": round_limit,
        **SYSTEMS,
        "weapons": _load_weapons(),
        **asdict(numbers),
    }
    return _merge_section(defaults, _parse_toml(text), (), {"round_limit": RoundLimit})


def _load_weapons() -> dict[str, Weapon]:
    return {name: weapon for name, weapon in load_gear().items() if isinstance(weapon, Weapon)}


def _parse_toml(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise RefusalError("too_big", f"House rules may be at most {MAX_CHARACTERS:,} characters.")
    # NFKC converts the no-break spaces in text pasted from a web page or a chat.
    text = "\n".join(normalize("NFKC", strip_code_fences(text)).splitlines())
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = describe_syntax_error(error, text, "TOML")
        raise RefusalError("bad_house_rules", f"The house rules cannot be read. {cause}.") from None


def _merge_section(
    defaults: dict[str, Any], overrides: Any, key_path: KeyPath, field_types: dict[str, Any]
) -> dict[str, Any]:
    merged_values = dict(defaults)
    for key, override in _iter_resolved_keys(
        overrides, [key for key in defaults if key not in READ_ONLY_KEYS], key_path
    ):
        merged_values[key] = _merge_value(
            defaults[key], override, (*key_path, key), field_types.get(key, type(defaults[key]))
        )
    return merged_values


def _merge_value(default: Any, override: Any, key_path: KeyPath, value_type: Any) -> Any:
    if isinstance(default, dict):
        return _merge_section(default, override, key_path, {})
    if isinstance(default, Struct):
        field_types = {field.name: field.type for field in fields(default)}
        return _convert_value(
            to_builtins(_merge_section(asdict(default), override, key_path, field_types)),
            type(default),
            key_path,
        )
    if isinstance(default, tuple) and isinstance(override, list):
        # An array of rows, such as the hit location table, is replaced instead of merged.
        columns = get_args(value_type)[0].__struct_fields__
        override = [dict(_iter_resolved_keys(row, columns, key_path)) for row in override]
    elif value_type == Length:
        inches = override.strip(' "') if isinstance(override, str) else override
        return round(_convert_value(inches, _BoundedInches, key_path) * INCH)
    return _convert_value(override, _BoundedInteger if value_type is int else value_type, key_path)


def _iter_resolved_keys(
    overrides: Any, known_keys: Collection[str], key_path: KeyPath
) -> Iterator[tuple[str, Any]]:
    """Yield the items of `overrides`, with each key spelled as in `known_keys`.

    Matching ignores case, and treats spaces, hyphens and underscores as equal.
    """
    if not isinstance(overrides, dict):
        raise _create_house_rule_error(
            key_path, f"is a section, with keys such as {next(iter(known_keys))}"
        )
    keys_by_normalized_key, visited_keys = {_normalize_key(key): key for key in known_keys}, set()
    for raw_key, override in overrides.items():
        key = keys_by_normalized_key.get(_normalize_key(raw_key))
        if key is None:
            close_matches = get_close_matches(_normalize_key(raw_key), keys_by_normalized_key, n=1)
            hint = (
                f"Did you mean {keys_by_normalized_key[close_matches[0]]}?"
                if close_matches
                else f"Try {', '.join(known_keys)}"
            )
            raise _create_house_rule_error((*key_path, raw_key), f"is not known. {hint}")
        if key in visited_keys:
            raise _create_house_rule_error((*key_path, key), "is given twice")
        visited_keys.add(key)
        yield key, override


def _normalize_key(key: str) -> str:
    return re.sub(r"[\s_-]+", "_", key.strip().lower())


def _convert_value(value: Any, value_type: Any, key_path: KeyPath) -> Any:
    try:
        return convert(value, value_type, strict=False)
    except ValidationError as error:
        cause = describe_validation_error(error, value, value_type, _describe_key_path(key_path))
        raise RefusalError("bad_house_rules", f"{cause}.") from None


def _describe_key_path(key_path: KeyPath) -> str:
    return f"The house rule {'.'.join(key_path)}"


def _create_house_rule_error(key_path: KeyPath, error_description: str) -> RefusalError:
    terminator = "" if error_description.endswith("?") else "."
    return RefusalError(
        "bad_house_rules", f"{_describe_key_path(key_path)} {error_description}{terminator}"
    )
