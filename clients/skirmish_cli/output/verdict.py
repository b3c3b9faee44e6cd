"""Printing of the verdict on a match record."""

from functools import partial

from skirmish_cli.output.console import print_error, print_text
from skirmish_protocol.event_log.verification import Verdict


def print_verdict(verdict: Verdict, use_stderr: bool = False) -> None:
    if verdict.problem:
        print_error(f"Failed. {verdict.problem}")
        return
    print_line = partial(print_text, use_stderr=use_stderr)
    print_line(f"{verdict.status.capitalize()}.", "bold")
    print_line(f"The hash chain is valid, and its head is {verdict.head}.")
    print_line(f"Steps that follow from the rules: {verdict.steps}.")
    print_line(f"Dice that follow from their key: {verdict.dice}.")
    for unchecked_item in verdict.unchecked:
        print_line(f"Not checked: {unchecked_item}", "yellow")
    for warning in verdict.warnings:
        print_line(warning, "yellow")
