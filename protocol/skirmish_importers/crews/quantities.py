"""Parsing of counts and costs as players write them, such as `x3`, `two` and `100cr`."""

import re
from typing import Any

from skirmish_importers.crews.name_lookup import find_approximate_name, parse_role
from skirmish_importers.crews.normalization import normalize_text, parse_integer
from skirmish_rules.catalogue.definitions import load_gear

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
COUNTS_BY_WORD = {
    **{word: count for count, word in enumerate(_NUMBER_WORDS.split(), 1)},
    **dict.fromkeys(("a pair of", "pair of", "a couple of", "a brace of", "twin", "dual"), 2),
    **dict.fromkeys(("a", "an", "another"), 1),
}
COUNT_REGEX = rf"(?:\d{{1,9}}|{'|'.join(COUNTS_BY_WORD)})"
AMOUNT_REGEX = r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.0{1,2})?"
CURRENCY_REGEX = r"(?:(?:credits?|creds?|crs?|points|pts?|(?<!\b[1-9])c)\b\.?|[¢₡$])"
COST_PATTERN = re.compile(
    rf"(?<![\w.-])({AMOUNT_REGEX}) ?{CURRENCY_REGEX}|(?:\bcr\.? ?|[¢₡$])({AMOUNT_REGEX})",
    re.IGNORECASE,
)
MULTIPLIER_PATTERN = re.compile(r"[xX\xd7] ?(\d{1,9})|(\d{1,9}) ?[xX\xd7]")

_MULTIPLIED_NAME_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<count>\d{1,9})(?:x ?| x | ?[\xd7*] ?)(?P<name>\D.*)",
        # In `X1 Drone`, a capital X is part of the name.
        r"(?:(?-i:x)|\xd7|x(?=.*s$)) ?(?P<count>\d{1,9}) (?P<name>.+)",
        r"(?P<name>.+?)(?: ?[(\[][x\xd7]| x| ?[\xd7*]) ?(?P<count>\d{1,9})[)\]]?",
        r"(?P<name>.+?) [(\[]?(?P<count>\d{1,9})[x\xd7][)\]]?",
    )
]
_LEADING_COUNT_PATTERN = re.compile(rf"(?:x ?(?=\d))?({COUNT_REGEX}) (.+)", re.IGNORECASE)
_BRACKETED_COUNT_PATTERN = re.compile(r"(.+?) ?[(\[]([1-9])[)\]]")
_STATED_TOTAL_PATTERN = re.compile(
    rf"\b(?:total|spent|sum)\b(?: cost| credits| spent| points)?\W{{0,9}}({AMOUNT_REGEX})"
    rf"(?! ?(?:\d|figure|model|soldier|mini))"
    rf"|({AMOUNT_REGEX}) ?{CURRENCY_REGEX}?(?: ?(?:/|of|out of) ?\d+ ?{CURRENCY_REGEX}?)?"
    r" (?:in )?(?:total|spent)\b",
    re.IGNORECASE,
)


def split_quantity(label: str) -> tuple[str, int]:
    """Split `2x Runner`, `Runner x2`, `two pistols` or `Runner (2)` into a name and a quantity.

    A number with no multiplication sign is a quantity only beside a role or gear in the catalogue.
    """
    for pattern in _MULTIPLIED_NAME_PATTERNS:
        if label_match := pattern.fullmatch(label):
            return label_match["name"], int(label_match["count"])
    if (label_match := _LEADING_COUNT_PATTERN.fullmatch(label)) and (
        parse_role(label_match[2]) or find_approximate_name("gear", label_match[2])
    ):
        return label_match[2], convert_count(label_match[1])
    if label_match := _BRACKETED_COUNT_PATTERN.fullmatch(label):
        name, quantity = label_match[1], int(label_match[2])
        gear_name = find_approximate_name("gear", name)
        # `Carbine (2)` states the item's gear slots.
        if parse_role(name) or (gear_name and load_gear()[gear_name].slots != quantity):
            return name, quantity
    return label, 1


def split_role_quantity(label: str) -> tuple[str, int]:
    """As `split_quantity`, for a `label` that is known to be a role, such as `2 Gunfighters`."""
    name, quantity = split_quantity(label)
    if name == label and (label_match := _LEADING_COUNT_PATTERN.fullmatch(label)):
        return label_match[2], convert_count(label_match[1])
    return name, quantity


def is_role_label(label: str) -> bool:
    """Return True if `label` names a role, with or without a quantity and a cost."""
    return parse_role(split_quantity(split_cost(label)[0])[0]) is not None


def convert_count(text: str) -> int:
    """Return the value of `text`, which matches `COUNT_REGEX`."""
    return int(text) if text.isdecimal() else COUNTS_BY_WORD[text.casefold()]


def convert_amount(text: str) -> int:
    """Return the value of `text`, which matches `AMOUNT_REGEX`."""
    return int(text.replace(",", "").partition(".")[0])


def parse_count(value: Any, description: str) -> int | None:
    """As `parse_integer`, and also accept `x2`, `2x` and `two`."""
    text = normalize_text(value).strip("xX\xd7 ")
    return COUNTS_BY_WORD.get(text.lower()) or parse_integer(text, description)


def parse_cost(value: Any, description: str) -> int | None:
    """As `parse_integer`, and also accept `100cr` and `free`."""
    text = normalize_text(value)
    remainder, cost = split_cost(text)
    if cost is not None and not remainder:
        return cost
    return 0 if text.lower() == "free" else parse_integer(text, description)


def split_cost(label: str) -> tuple[str, int | None]:
    """Split `Sniper (100cr)` into `Sniper` and 100. The cost is None if `label` states none."""
    cost_match = COST_PATTERN.search(label)
    if cost_match is None:
        return label, None
    before, after = label[: cost_match.start()], label[cost_match.end() :]
    remainder = f"{before.rstrip(' ([-:,@=')} {after.lstrip(' )]')}".strip()
    return remainder, convert_amount(cost_match[1] or cost_match[2])


def find_stated_total(text: str) -> int | None:
    """Return the credits that `text` says a crew costs, as in `Total: 395/400` or `395cr spent`."""
    total_match = _STATED_TOTAL_PATTERN.search(text)
    return convert_amount(total_match[1] or total_match[2]) if total_match else None
