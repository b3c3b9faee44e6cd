"""Translation of JSON and TOML syntax errors into sentences that name and show the line."""

import json
from tomllib import TOMLDecodeError
from typing import Literal

from skirmish_rules.quoting import MAX_QUOTED_LENGTH, quote_unless_secret

_CAUSES_BY_MESSAGE_PREFIX = {
    "Expecting ',' delimiter": "a comma or a closing bracket is missing",
    "Expecting ':' delimiter": "a colon is missing after a key",
    "Expecting property name": "a key must be in double quotes",
    "Expecting value": "a value is missing, or is text without double quotes",
    "Extra data": "more text follows the last closing bracket",
    "Illegal trailing comma": "there is a comma after the last item",
    "Invalid control character": "a closing quote is missing",
    "Invalid \\": "a backslash in text must be doubled",
    "Unterminated string": "a closing quote is missing",
    "Cannot declare": "a section is given twice",
    "Cannot overwrite": "a key is given twice",
    "Cannot mutate": "a key is given twice",
    "Duplicate inline table key": "a key is given twice",
    "Expected '='": "an equals sign is missing after a key, or the key needs quotes",
    "Expected ']": "a section's closing bracket is missing",
    "Expected newline": "more text follows the value",
    "Illegal character '\\n'": "a closing quote is missing",
    "Invalid initial character": "a key is missing, or needs quotes",
    "Invalid statement": "a line must be a [section] or key = value",
    "Invalid value": "a value is missing, or is text without quotes",
    "Unclosed": "a comma or a closing bracket is missing",
    "Unescaped '\\'": "a backslash in text must be doubled",
}
"""The keys are the messages of `json` and then of `tomllib`."""

_CURLY_QUOTES = tuple("“”„\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}")


def describe_syntax_error(error: Exception, text: str, format_name: Literal["JSON", "TOML"]) -> str:
    """Return a sentence, with no full stop, on where and why parsing `text` raised `error`.

    `error` may come from `tomllib`, `json` or `msgspec.json`.
    """
    if format_name == "JSON" and not isinstance(error, json.JSONDecodeError):
        # msgspec reports no line, and no position at all for truncated text.
        error = _find_json_error(text) or error
    if not isinstance(error, json.JSONDecodeError | TOMLDecodeError):
        return f"The {format_name} is invalid: {error!s:.200}"
    text, end_offset = error.doc, len(error.doc.rstrip())
    offset = min(error.pos, end_offset)
    line_number = text.count("\n", 0, offset) + 1
    cause = (
        "it ends too soon, so a value, a closing quote or a bracket is missing"
        if error.pos >= end_offset and format_name == "JSON"
        else _describe_cause(error.msg, text[offset : offset + 1])
    )
    return (
        f"The {format_name} is invalid at line {line_number}, "
        f"{_quote_line_at(text, offset)}: {cause}"
    )


def _find_json_error(text: str) -> Exception | None:
    try:
        # Discarding each object bounds the memory that a large file takes.
        json.loads(text, object_pairs_hook=lambda _: None)
    except (ValueError, RecursionError) as error:
        return error
    return None


def _describe_cause(parser_message: str, character: str) -> str:
    if character in _CURLY_QUOTES:
        return 'curly quotes must be straight ones (")'
    if character == "/" and parser_message.startswith("Expecting"):
        return "comments are not allowed"
    for prefix, cause in _CAUSES_BY_MESSAGE_PREFIX.items():
        if parser_message.startswith(prefix):
            return cause
    return f"{parser_message[:1].lower()}{parser_message[1:100]}"


def _quote_line_at(text: str, offset: int) -> str:
    """Quote the line that contains `offset`, or the part around `offset` if the line is long."""
    line_start = text.rfind("\n", 0, offset) + 1
    start = max(line_start, offset - MAX_QUOTED_LENGTH * 3 // 4)
    excerpt = text[start : offset + 2 * MAX_QUOTED_LENGTH].partition("\n")[0]
    return quote_unless_secret(f"…{excerpt}" if text[line_start:start].strip() else excerpt)
