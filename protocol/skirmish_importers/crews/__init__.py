"""Crew import from TOML, JSON, spreadsheets, typed lists and other crew builders."""

from skirmish_protocol.wire.crew_import import CrewImportResult

# The parsers are slow to import, and most programs never call `read_crew`.
lazy from skirmish_importers.crews.format_detection import parse_crew_file


def read_crew(data: bytes | str, file_name: str = "") -> CrewImportResult:
    """Import the crew in `data`, detecting the format from the content.

    Raise `RefusalError` if `data` cannot be parsed. An illegal crew is returned with its faults.
    `file_name` only supplies the crew's name, if `data` has none.
    """
    return parse_crew_file(data, file_name)
