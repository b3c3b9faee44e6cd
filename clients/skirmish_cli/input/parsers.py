"""Parsers for typed input: die faces, points, name lists, wounds and attack modifiers."""

import re
from typing import Any, get_args

from msgspec import ValidationError, convert
from msgspec.structs import asdict

from skirmish_rules.commands import Situation
from skirmish_rules.damage.body_areas import Area
from skirmish_rules.distances import INCH, MAX_COORDINATE, Point
from skirmish_rules.figure import Grade
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.validation_errors import describe_validation_error

MODIFIERS_HELP = "clear, light, heavy, moved, jam, between=N, support=N, attack=N, defence=N"

_MODIFIER_FLAGS: dict[str, dict[str, Any]] = {
    "clear": {"cover": "none"},
    "light": {"cover": "light"},
    "heavy": {"cover": "heavy"},
    "moved": {"moved": True},
    "jam": {"cleared_jam": True},
}


def parse_die_faces(text: str) -> list[int]:
    """Parse faces separated by whitespace, commas or semicolons, such as "19,13"."""
    tokens = re.findall(r"[^\s,;]+", text)
    for token in tokens:
        if not re.fullmatch(r"\d{1,4}", token):
            raise RefusalError(
                "bad_face", f"{quote_value(token)} is not a die. Give numbers, such as 19,13."
            )
    return [int(token) for token in tokens]


def parse_situation(tokens: list[str], defaults: Situation | None = None) -> Situation:
    """Parse modifiers such as `heavy between=1`, taking omitted fields from `defaults`."""
    fields: dict[str, Any] = asdict(defaults) if defaults else {}
    for token in re.findall(r"[^\s,]+", " ".join(tokens).lower()):
        name, _, value = token.partition("=")
        flag_fields = {} if value else _MODIFIER_FLAGS.get(name)
        fields |= flag_fields or {"cleared_jam" if name == "jam" else name: value.removeprefix("+")}
    return convert_input(fields, Situation, f" The modifiers are: {MODIFIERS_HELP}.")


def parse_point(text: str | None) -> Point | None:
    """Convert "X,Y" in inches to a `Point`, in thousandths of an inch."""
    if text is None:
        return None
    try:
        x, y = (round(float(part) * INCH) for part in re.findall(r'[^\s,"]+', text))
    except ValueError, OverflowError:
        raise RefusalError(
            "bad_point", f"{quote_value(text)} is not a point. Give inches, such as 12,27.5"
        ) from None
    if max(abs(x), abs(y)) > MAX_COORDINATE:
        raise RefusalError(
            "bad_point",
            f"{quote_value(text)} is out of range. "
            f"A coordinate is at most {MAX_COORDINATE // INCH} inches from the north-west corner.",
        )
    return x, y


def parse_name_list(text: str | None) -> list[str] | None:
    """Split `text` at commas into lower-case names. "none" gives an empty list."""
    if text is None:
        return None
    return [name for part in text.lower().split(",") if (name := part.strip()) not in ("", "none")]


def parse_wound(text: str) -> dict[str, str]:
    """Parse "GRADE:AREA", such as "light:torso", into the fields of a wound."""
    grade, _, area = re.sub(r"[\s-]+", "_", text.replace(": ", ":")).partition(":")
    if grade not in get_args(Grade) or area not in get_args(Area):
        valid_values = (
            f"{', '.join(get_args(Grade))}; then a colon; then {', '.join(get_args(Area))}"
        )
        raise RefusalError(
            "bad_wound", f"{quote_value(text)} is not a wound. Give one of {valid_values}."
        )
    return {"grade": grade, "area": area}


def convert_input[T](raw_value: object, target_type: type[T], hint: str = "") -> T:
    """Coerce `raw_value` to `target_type`, or raise a `RefusalError` that ends with `hint`."""
    try:
        return convert(raw_value, target_type, strict=False)
    except ValidationError as error:
        cause = describe_validation_error(error, raw_value, target_type)
        raise RefusalError("malformed", f"{cause}.{hint}") from None
