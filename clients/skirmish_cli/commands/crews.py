"""`skirmish crew`: validate a crew file, and submit the crew to a seat."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skirmish_cli.commands.connection import run_with_client
from skirmish_cli.commands.parameters import JsonFlag
from skirmish_cli.input.files import read_bytes
from skirmish_cli.output.console import print_error, print_json, print_text
from skirmish_rules.refusal import RefusalError
lazy from skirmish_cli.output.crew_sheet import build_crew_json, print_crew
lazy from skirmish_importers.crews import read_crew
lazy from skirmish_importers.crews.limits import MAX_CREW_BYTES
lazy from skirmish_protocol.wire.crew_import import CrewImportResult
lazy from skirmish_rules.crews.crew_file import CrewFile
lazy from skirmish_rules.presets import DEFAULT_CREWS

FILE_FORMATS_HELP = (
    "A typed list, Markdown, TOML, JSON, CSV, .xlsx, .sg, or an export of BattleScribe or "
    "New Recruit. - is standard input."
)


def run_crew(
    file: Annotated[Path, Argument(help=FILE_FORMATS_HELP)],
    seat_link: Annotated[
        str, Option("--seat", metavar="LINK", help="Submit the crew to the seat with this link.")
    ] = "",
    ask_gm: Annotated[
        bool, Option("--ask-gm", help="Submit the crew even if illegal, for the GM to judge.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Parse a crew file, and print the crew and every rule that it breaks."""
    if ask_gm and not seat_link:
        raise RefusalError("seat_needed", "--ask-gm needs --seat LINK.")
    import_result = _read_crew_file(file)
    if as_json:
        print_json(build_crew_json(import_result))
    else:
        print_crew(import_result)
    if seat_link:
        _submit_crew(import_result, seat_link, ask_gm, is_quiet=as_json)


def load_crew_argument(argument: str) -> str | CrewFile:
    """Return the crew in the file `argument`, or `argument` itself if it is a stock crew's name.

    A file's faults and notes go to standard error, which keeps `--json` output parseable.
    """
    path = Path(argument)
    is_file = argument == "-" or path.suffix or path.name != argument or path.is_file()
    if argument in DEFAULT_CREWS or not is_file:
        return argument
    import_result = _read_crew_file(path)
    sheet = import_result.appraisal.sheet
    if sheet.faults:
        print_error(f"{sheet.name} needs the GM's permission to play: use `skirmish gm allow`.")
    for message in (*sheet.faults, *sheet.remarks, *import_result.notes):
        print_error(f"{path.name}: {message}")
    return import_result.crew


def _read_crew_file(path: Path) -> CrewImportResult:
    if str(path) == "-":
        return read_crew(sys.stdin.buffer.read(MAX_CREW_BYTES + 1))
    return read_crew(read_bytes(path, MAX_CREW_BYTES), path.name)


def _submit_crew(import_result: CrewImportResult, link: str, ask_gm: bool, is_quiet: bool) -> None:
    violations = import_result.appraisal.sheet.faults
    if violations and not ask_gm:
        error_hint = "Correct the crew, or add --ask-gm to submit it for the GM to judge."
        raise RefusalError("illegal_crew", f"{' '.join(violations)} {error_hint}")
    run_with_client(
        link,
        lambda client: client.bring_crew(import_result.crew, ask_gm=ask_gm),
        include_text=False,
    )
    if not is_quiet:
        approval_note = (
            " You can say that you are ready once the GM allows it." if violations else ""
        )
        print_text(f"The crew is at your seat.{approval_note}", "bold")
