"""Quoting a user's input in an error message."""

import re

MAX_QUOTED_LENGTH = 40
HIDDEN_VALUE = "“…”"

_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SECRET_PATTERN = re.compile(r"://|\.[\w-]{20}")
"""Matches a URL or a token's signature, which a user may have pasted into any field."""


def quote_value(value: object, max_length: int = MAX_QUOTED_LENGTH) -> str:
    """Return `value` in quotation marks, on one line and truncated to `max_length`."""
    # The round trip through UTF-8 replaces lone surrogates, which no message can encode.
    text = " ".join(str(value)[:200].split()).encode(errors="replace").decode()
    # A terminal would interpret a control character instead of showing it.
    text = _CONTROL_CHARACTER_PATTERN.sub("?", text)
    return f"“{text if len(text) <= max_length else text[:max_length] + '…'}”"


def quote_unless_secret(text: str) -> str:
    """As `quote_value`, but return `HIDDEN_VALUE` if `text` may hold a token or a webhook URL."""
    return HIDDEN_VALUE if _SECRET_PATTERN.search(text) else quote_value(text)
