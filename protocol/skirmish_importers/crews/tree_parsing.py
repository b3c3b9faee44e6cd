"""Size-limited parsing of JSON and TOML into dicts and lists."""

import json
import re
import tomllib
from collections import Counter
from typing import Any, Literal

from skirmish_importers.crews.errors import (
    create_limit_error,
    create_nesting_error,
    create_parse_error,
)
from skirmish_importers.crews.limits import MAX_ITEMS, MAX_NESTING_DEPTH, MAX_ROWS
from skirmish_rules.quoting import quote_value
from skirmish_rules.validation_errors.syntax_errors import describe_syntax_error

_TOML_TEXT_PATTERN = re.compile(
    r'"{3}(?:\\.|[^\\"]|"(?!""))*+"{0,5}|"(?:\\.|[^\\"\n])*+"?'
    r"|'{3}(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
"""Matches a TOML string of any of the four kinds, closed or not, or a comment."""


def parse_tree(format_name: Literal["TOML", "JSON"], text: str) -> Any:
    """Parse `text` into dicts and lists that are within `MAX_ITEMS` and `MAX_NESTING_DEPTH`."""
    try:
        tree = (
            _parse_toml(text)
            if format_name == "TOML"
            else json.loads(text, object_pairs_hook=_require_unique_keys)
        )
    except RecursionError:
        raise create_nesting_error() from None
    except ValueError as error:
        raise create_parse_error(f"{describe_syntax_error(error, text, format_name)}.") from None
    _validate_tree_size(tree)
    return tree


def _validate_tree_size(tree: Any) -> None:
    containers = [tree]
    for _ in range(MAX_NESTING_DEPTH + 1):
        if (item_count := max(map(len, containers), default=0)) > MAX_ITEMS:
            raise create_limit_error(f"One list in the file has {item_count:,} items", MAX_ITEMS)
        containers = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
            if isinstance(child, dict | list)
        ]
    if containers:
        raise create_nesting_error()


def _parse_toml(text: str) -> dict[str, Any]:
    if (line_count := text.count("\n") + 1) > MAX_ROWS:
        raise create_limit_error(f"The TOML has {line_count:,} lines", MAX_ROWS)
    # `tomllib` takes time and memory quadratic in the length of a dotted key.
    syntax_text = _TOML_TEXT_PATTERN.sub(lambda token: "\n" * token[0].count("\n"), text)
    for line_number, line in enumerate(syntax_text.split("\n"), 1):
        dot_count = max(key.count(".") for key in re.split(r"[=,]", line))
        if dot_count > MAX_NESTING_DEPTH:
            raise create_limit_error(
                f"A key in line {line_number} of the TOML has {dot_count:,} dots", MAX_NESTING_DEPTH
            )
    return tomllib.loads(text)


def _require_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict. Raise on a duplicate key, which would silently drop a figure."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(duplicate_key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise create_parse_error(
            f"The JSON has the key {quote_value(duplicate_key)} twice in one object."
        )
    return mapping
