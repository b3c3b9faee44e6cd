"""Printing of what a rewind, takeback, re-resolve or restore would cut and settle."""

from skirmish_cli.output.console import print_text
from skirmish_cli.output.event_log import format_step_prefix
from skirmish_protocol.event_log.journal import Takeback
from skirmish_protocol.wire.messages import CutPreview
from skirmish_protocol.wire.record_descriptions import describe_takeback_request
from skirmish_rules.plurals import format_count


def print_cut_preview(preview: CutPreview, is_takeback: bool) -> None:
    step_count_text = format_count(preview.step_count, "step")
    if preview.damaged_event_count:
        event_count_text = format_count(preview.damaged_event_count, "damaged event")
        print_text(f"This cuts {event_count_text} and {step_count_text}, for good.", "bold")
    elif preview.steps:
        print_text(f"This cuts {step_count_text}, kept as a branch:", "bold")
    else:
        print_text("No step is cut.", "bold")
    for step in preview.steps:
        print_text(f"{format_step_prefix(step.seq)}{'[ruling] ' * step.ruling}{step.text}")
    if unlisted_count := preview.step_count - len(preview.steps):
        print_text(f"{format_step_prefix(None)}{format_count(unlisted_count, 'more step')}.")
    for ruling in preview.rulings:
        print_text(f"This ruling is cut. {ruling}")
    for sentence in preview.disputes:
        print_text(sentence)
    if preview.dice:
        print_text(preview.dice)
    if is_takeback and preview.needs_gm:
        print_text("It cuts a ruling, so the GM must agree.", "bold")


def print_takeback_request(takeback: Takeback) -> None:
    print_text(describe_takeback_request(takeback))
    print_text(f"Waiting for: {', '.join(takeback.waiting_for)}.")
