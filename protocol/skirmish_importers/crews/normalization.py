"""Normalization and lenient parsing of typed text, integers, booleans and lists."""

import re
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from skirmish_importers.crews.errors import create_parse_error
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH
from skirmish_rules.quoting import quote_value

BLANK_VALUES = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "none", "n/a", "na", "null", "#n/a"}

# A spreadsheet program exports booleans in the language of its locale.
TRUE_LITERALS = ("true", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro")
FALSE_LITERALS = ("false", "falsch", "faux", "falso", "onwaar")

DATE_REGEX = r"(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.](?:\d\d){1,2})"
TIME_REGEX = r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"

_INVISIBLE_CHARACTER_PATTERN = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_NUMBER_PATTERN = re.compile(
    r"""['=]?([+-]?) ?(\d{1,12}(?:[.,]\d{1,2})?|\d(?:[.,]\d{1,15})?e\+?0?\d)"""
    r""" ?(?:["”“]|['\u2032]{2}|in\.?|inch(?:es)?)?"""
)
_DASH_TRANSLATION = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_LIST_ITEM_PATTERN = re.compile(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^,;|\n•])+")


def normalize_text(value: Any) -> str:
    """Return `value` as one line of NFC text, without control or invisible characters."""
    text = "" if value is None else str(value)
    return normalize("NFC", _INVISIBLE_CHARACTER_PATTERN.sub("", " ".join(text.split()))).strip()


def is_blank(value: Any) -> bool:
    """Return True if `value` is empty or a placeholder, such as `-` or `n/a`."""
    return normalize_text(value).lower() in BLANK_VALUES


def normalize_key(value: Any) -> str:
    """Return a lookup key that ignores case, spacing, punctuation, plurals and "armor"/"armour"."""
    alphanumerics = re.sub(r"[\W_]", "", normalize("NFKC", str(value)).casefold())
    spelling = alphanumerics.replace("armor", "armour").replace("knives", "knife")
    return re.sub(r"(?<=..)s$", "", re.sub(r"(?<=..)ies$", "y", spelling))


def normalize_keys(value: Any, description: str) -> dict[str, Any]:
    """Apply `normalize_key` to the keys of `value`. Raise `RefusalError` unless it is a dict."""
    return {normalize_key(key): item for key, item in require_mapping(value, description).items()}


def require_mapping(value: Any, description: str) -> dict[str, Any]:
    """Return `value` if it is a dict. Otherwise raise an error that starts with `description`."""
    if not isinstance(value, dict):
        raise create_parse_error(
            f"{description} should have keys and values, and is {quote_value(value)}."
        )
    return value


def strip_bracketed_text(name: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", name).strip()


def parse_label(location: str, field_name: str, value: Any) -> str:
    """Return `value` as text. A placeholder such as "none" becomes empty, except in a name."""
    if isinstance(value, dict | list):
        raise create_parse_error(
            f"{location}: the {field_name} should be text, and is {quote_value(value)}."
        )
    label = normalize_text(value)
    if len(label) > MAX_LABEL_LENGTH:
        raise create_parse_error(
            f"{location}: the {field_name} {quote_value(label)} has {len(label):,} characters; "
            f"the maximum is {MAX_LABEL_LENGTH}."
        )
    return "" if field_name != "name" and is_blank(label) else label


def parse_integer(value: Any, description: str) -> int | None:
    """Parse an integer such as `+3`, `6"`, `11,0` or `1.1E+01`. Return None if `value` is blank.

    Raise `RefusalError`, with a message that starts with `description`, for any other value.
    """
    if is_blank(value):
        return None
    number_match = _NUMBER_PATTERN.fullmatch(
        normalize("NFKC", normalize_text(value)).translate(_DASH_TRANSLATION).lower()
    )
    number = Decimal(number_match[1] + number_match[2].replace(",", ".")) if number_match else None
    if number is None or number != int(number):
        raise create_parse_error(
            f"{description} is {quote_value(value)}, which is not one whole number."
        )
    return int(number)


def parse_boolean(value: Any, description: str) -> bool:
    """Parse a yes/no `value`, where blank is False. An error starts with `description`."""
    text = normalize_text(value).lower()
    if text in {"yes", "y", "1", "x", "✓", "✔", "robot", *TRUE_LITERALS}:
        return True
    if text in {"no", "n", "0", *FALSE_LITERALS, *BLANK_VALUES}:
        return False
    raise create_parse_error(f"{description} is {quote_value(value)}. Write yes or no.")


def parse_list(value: Any) -> list[Any]:
    """Return the non-blank items of `value`, which is a list, a string or a single item.

    A string is split at each comma, semicolon, `|`, bullet or newline outside brackets.
    """
    if isinstance(value, str):
        value = _LIST_ITEM_PATTERN.findall(value)
    elif not isinstance(value, list):
        value = [value]
    return [item for item in value if not is_blank(item)]
