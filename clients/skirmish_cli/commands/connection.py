"""Running a CLI command against a match, through the SDK."""

from collections.abc import Awaitable, Callable
lazy import asyncio

import typer

from skirmish_cli.output.console import print_error
lazy from skirmish_cli.input.confirmation import CONFIRMATION_PROMPT, can_prompt
lazy from skirmish_cli.output.event_log import EventLogPrinter
lazy from skirmish_client import MatchClient, join

RECONNECT_TIMEOUT_SECONDS = 3600
"""Longer than the SDK's default, since a terminal user sees the outage and can interrupt."""


def run_with_client[T](
    link: str, operation: Callable[[MatchClient], Awaitable[T]], include_text: bool = True
) -> T:
    """Join `link` and return the result of `operation`, warning first if the match is corrupt."""

    async def join_and_run_operation() -> T:
        async with join(link, words=include_text, patience=RECONNECT_TIMEOUT_SECONDS) as client:
            if corrupt_range := client.room.damage:
                print_error(
                    "This match is damaged. "
                    f"Repair it with `skirmish rewind --to {corrupt_range.after}`."
                )
            return await operation(client)

    return asyncio.run(join_and_run_operation())


def show_and_confirm[T](
    link: str, show_subject: Callable[[MatchClient], Awaitable[T]], is_confirmed: bool
) -> T:
    """Return the result of `show_subject`, once the user has confirmed what it printed."""
    subject = run_with_client(link, show_subject)
    if not is_confirmed and can_prompt():
        typer.confirm(CONFIRMATION_PROMPT, abort=True)
    return subject


def run_and_print_updates(link: str, operation: Callable[[MatchClient], Awaitable[object]]) -> None:
    """Join `link`, run `operation`, and print the commentary of the updates that it caused."""

    async def run_and_print_commentary(client: MatchClient) -> None:
        printer = EventLogPrinter(client, after_rev=client.rev)
        await operation(client)
        await printer.print_pending_updates()

    run_with_client(link, run_and_print_commentary)
