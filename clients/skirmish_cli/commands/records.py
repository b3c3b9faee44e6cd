"""Commands for match records: export, import, verify and replay."""

import sys
from pathlib import Path
from typing import Annotated
lazy import asyncio

from typer import Argument, Exit, Option

from skirmish_cli.commands.connection import run_with_client
from skirmish_cli.commands.parameters import (
    BriefFlag,
    HostLinkArgument,
    JsonFlag,
    MatchLinkArgument,
)
from skirmish_cli.input.files import read_bytes
from skirmish_cli.output.console import print_json, print_lines, print_text
from skirmish_cli.output.links import print_links
from skirmish_rules.refusal import RefusalError
lazy from skirmish_analysis.review.report import build_match_report
lazy from skirmish_analysis.review.what_if import build_what_if_report
lazy from skirmish_cli.output.board import print_board
lazy from skirmish_cli.output.event_log import format_step_prefix
lazy from skirmish_cli.output.reports import print_report, print_what_if
lazy from skirmish_cli.output.verdict import print_verdict
lazy from skirmish_client import MatchLinks, host
lazy from skirmish_protocol.event_log.export import MAX_RECORD_BYTES
lazy from skirmish_protocol.event_log.timeline import Timeline
lazy from skirmish_protocol.event_log.verification import Verdict, verify
lazy from skirmish_protocol.wire.step_descriptions import describe_step
lazy from skirmish_rules.presets import get_available_systems, require_choice

RecordFileArgument = Annotated[Path, Argument(help="A file that `skirmish export` wrote.")]

EXIT_CODES = {"verified": 0, "failed": 1, "incomplete": 3}


def run_export(
    link: MatchLinkArgument,
    output_path: Annotated[
        Path | None,
        Option("--output", metavar="FILE", help="Write to this file, not to standard output."),
    ] = None,
    include_chat: Annotated[
        bool, Option("--with-chat", help="Include the chat that this link may read.")
    ] = False,
) -> None:
    """Write the match's record, with its branches and journal. Chat is left out by default."""
    record = run_with_client(link, lambda client: client.export(include_chat), include_text=False)
    if output_path is None:
        sys.stdout.buffer.write(record)
        return
    try:
        output_path.write_bytes(record)
    except OSError as error:
        raise RefusalError("unwritable", f"Cannot write {output_path}: {error.strerror}.") from None


def run_import(
    file: RecordFileArgument, host_link: HostLinkArgument, as_json: JsonFlag = False
) -> None:
    """Create a match from a record, and print its verdict and new links."""

    async def import_record(record: bytes) -> tuple[MatchLinks, Verdict | None]:
        async with host(host_link) as host_client:
            return await host_client.import_record_with_verdict(record)

    links, verdict = asyncio.run(import_record(_read_record_file(file)))
    if verdict and not as_json:
        print_verdict(verdict, use_stderr=True)  # Scripts parse standard output for the links.
    print_links(links, as_json)


def run_verify(
    file: RecordFileArgument,
    head: Annotated[
        str | None,
        Option(help="A hash from the match (12 digits or more), which the record must contain."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Verify a record's hashes, steps and dice. Exit code: 0 verified, 1 failed, 3 incomplete."""
    verdict = verify(_read_record_file(file), head)
    if as_json:
        print_json(verdict)
    else:
        print_verdict(verdict)
    raise Exit(EXIT_CODES[verdict.status])


def run_replay(
    file: RecordFileArgument,
    target_seq: Annotated[int | None, Option("--to", min=0, help="Stop after this step.")] = None,
    system: Annotated[str | None, Option(help="Compare with this damage system.")] = None,
    is_brief: BriefFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a record's commentary without a server, then its report (or table, if unfinished)."""
    timeline = Timeline.from_export(_read_record_file(file))
    first_seq, last_seq = timeline.live_steps[0].seq, timeline.live_steps[-1].seq
    if target_seq is not None and not first_seq <= target_seq <= last_seq:
        raise RefusalError(
            "bad_position",
            f"--to is {target_seq}; the record's steps are numbered {first_seq} to {last_seq}.",
        )
    steps = [step for step in timeline.live_steps if target_seq is None or step.seq <= target_seq]
    state = timeline.states_by_rev[steps[-1].rev]
    if system is not None:
        what_if_report = build_what_if_report(
            steps, require_choice("system", get_available_systems(state.options), system)
        )
        (print_json if as_json else print_what_if)(what_if_report)
        return
    events = [event for step in steps for event in step.events]
    player_names, takeovers = timeline.room.player_names, timeline.room.list_bot_takeovers()
    if as_json:
        replay_json = {"seq": steps[-1].seq, "state": state, "events": events}
        print_json(
            {**replay_json, "report": build_match_report(events, state, player_names, takeovers)}
        )
        return
    for step in steps:
        print_lines(
            describe_step(step, timeline.states_by_rev[step.rev], player_names),
            format_step_prefix(step.seq),
            not is_brief,
        )
    print_text()
    if state.result is None:
        print_board(state)
    else:
        print_report(build_match_report(events, state, player_names, takeovers))


def _read_record_file(path: Path) -> bytes:
    return read_bytes(path, MAX_RECORD_BYTES)
