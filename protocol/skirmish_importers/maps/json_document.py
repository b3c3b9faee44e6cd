"""Extraction and decoding of the JSON in a map file, in memory proportional to its byte count.

A `str` with one emoji takes four bytes for every character, so the document stays in UTF-8.
"""

import re
from codecs import iterdecode
from functools import partial
from io import BytesIO
from itertools import accumulate
from json import detect_encoding

from msgspec import DecodeError, ValidationError, json

from skirmish_rules.catalogue.code_fences import extract_fenced_json
from skirmish_rules.refusal import RefusalError
from skirmish_rules.validation_errors import describe_json_validation_error
from skirmish_rules.validation_errors.syntax_errors import describe_syntax_error

MAX_NESTING_DEPTH = 64
CHUNK_BYTES = 2**20
MAX_UNICODE_ERROR_TEXT_BYTES = 2**23
"""An error in a larger document quotes each non-ASCII byte as a question mark."""

_BYTE_TEXT_ENCODING = "latin-1"
"""Maps each byte to one character, so that text functions can scan UTF-8 for ASCII syntax."""
_ASCII_TRANSLATION_TABLE = bytes(range(128)) + b"?" * 128

_NON_BRACKET_PATTERN = re.compile(r"""(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++""")
"""Matches everything in JSON text except the brackets and braces outside strings."""


def find_json_document(data: bytes) -> bytes | None:
    """Return the JSON object in `data`, or in its code block, as UTF-8. None if there is none."""
    byte_text = extract_fenced_json(_transcode_to_utf8(data).decode(_BYTE_TEXT_ENCODING))
    if byte_text is None:
        return None
    document = byte_text.encode(_BYTE_TEXT_ENCODING)
    if (invalid_index := document.find("\N{REPLACEMENT CHARACTER}".encode())) >= 0:
        line_number = document.count(b"\n", 0, invalid_index) + 1
        raise RefusalError(
            "bad_map",
            f"Line {line_number} of that file has an unreadable character. Save it as UTF-8.",
        )
    _validate_nesting_depth(byte_text)
    return document


def decode_json_document[T](document: bytes, target_type: type[T], format_name: str) -> T:
    try:
        return json.decode(document, type=target_type, strict=False)
    except ValidationError as error:
        cause = describe_json_validation_error(error, _decode_error_text(document), target_type)
        raise RefusalError("bad_map", f"That {format_name} has a mistake: {cause}.") from None
    except DecodeError as error:
        cause = describe_syntax_error(error, _decode_error_text(document), "JSON")
        raise RefusalError(
            "bad_map", f"That {format_name} is damaged or cut short. {cause}."
        ) from None


def _transcode_to_utf8(data: bytes) -> bytes:
    """Return `data` up to the chunk with its first invalid character, which makes the rest moot."""
    chunks, output = iter(partial(BytesIO(data).read, CHUNK_BYTES), b""), BytesIO()
    for text in iterdecode(chunks, detect_encoding(data), "replace"):
        # Text that is copied from a web page is indented with no-break spaces.
        output.write(text.replace("\N{NO-BREAK SPACE}", " ").encode())
        if "\N{REPLACEMENT CHARACTER}" in text:
            break
    return output.getvalue()


def _decode_error_text(document: bytes) -> str:
    is_large = len(document) > MAX_UNICODE_ERROR_TEXT_BYTES
    return (document.translate(_ASCII_TRANSLATION_TABLE) if is_large else document).decode()


def _validate_nesting_depth(text: str) -> None:
    brackets = _NON_BRACKET_PATTERN.sub("", text)
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
    if any(depth > MAX_NESTING_DEPTH for depth in depths):
        raise RefusalError(
            "too_big", f"That file is nested too deeply; the maximum is {MAX_NESTING_DEPTH} levels."
        )
