"""Descriptions of JSON and TOML syntax errors."""

import json
import tomllib

import msgspec
import pytest

from skirmish_rules.validation_errors.syntax_errors import describe_syntax_error


def describe_parse_failure(parse_text, text, format_name):
    with pytest.raises((ValueError, msgspec.DecodeError)) as exc_info:
        parse_text(text)
    return describe_syntax_error(exc_info.value, text, format_name)


@pytest.mark.parametrize("parse_text", [json.loads, msgspec.json.decode], ids=["json", "msgspec"])
@pytest.mark.parametrize(
    ("text", "expected_description"),
    [
        ('{\n"a": 1\n"b": 2}', 'line 3, “"b": 2}”: a comma or a closing bracket is missing'),
        ('{\n"a": [1,]}', 'line 2, “"a": [1,]}”: there is a comma after the last item'),
        ("{“a”: 1}", "line 1, “{“a”: 1}”: curly quotes must be straight ones"),
        ('{\n"a": [1\n\n', 'line 2, “"a": [1”: it ends too soon'),
        ("[" + "1, " * 100 + "wall]", "1, 1, wall]”: a value is missing"),
    ],
    ids=["missing comma", "trailing comma", "curly quotes", "truncated", "long line"],
)
def test_json_error_names_and_shows_line(parse_text, text, expected_description):
    assert expected_description in describe_parse_failure(parse_text, text, "JSON")


@pytest.mark.parametrize(
    ("line", "expected_cause"),
    [
        ("role = Runner", "a value is missing, or is text without quotes"),
        ('role = "Runner', "a closing quote is missing"),
        ("size = 2", "a key is given twice"),
    ],
)
def test_toml_error_names_and_shows_line(line, expected_cause):
    description = describe_parse_failure(tomllib.loads, f"size = 1\n{line}\n", "TOML")
    assert description == f"The TOML is invalid at line 2, “{line}”: {expected_cause}"
