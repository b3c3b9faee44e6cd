"""Removal of Markdown and BBCode code fences from text pasted from a chat."""

import re

_FENCE = r"(?:```++\w*+|~~~++\w*+|\[/?code(?:=\w++)?\])"
_INLINE_FENCE = rf"(?=[`~\[])(?<![`~]){_FENCE}"
_FLAGS = re.MULTILINE | re.IGNORECASE

_CODE_FENCE_PATTERN = re.compile(rf"^[ \t]*+{_FENCE}[ \t]*+\r?$", _FLAGS)
# JSON that starts with a comment is included, so that its syntax error can name the cause.
_JSON_START_PATTERN = re.compile(rf"(?:\A\s*+`?|{_INLINE_FENCE})\s*+(?=\{{|//)", _FLAGS)
# A fence inside a JSON string has the closing quote after it on the same line.
_JSON_END_PATTERN = re.compile(rf'(?:{_INLINE_FENCE}|`)[^"\n]{{0,200}}+$', _FLAGS)


def strip_code_fences(text: str) -> str:
    """Return `text` with each fence line blanked, so that errors keep their line numbers."""
    return _CODE_FENCE_PATTERN.sub("", text)


def extract_fenced_json(text: str) -> str | None:
    """Return the JSON object that starts `text` or one of its code blocks, or else None.

    Any lines before it are blanked, so that errors keep their line numbers.
    """
    if not (opening := _JSON_START_PATTERN.search(text)):
        return None
    start = opening.end()
    closing = _JSON_END_PATTERN.search(text, start)
    return "\n" * text.count("\n", 0, start) + text[start : closing.start() if closing else None]
