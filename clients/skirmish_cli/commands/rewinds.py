"""Commands for rewinds and branches: rewind, branches, restore and fork."""

from typing import Annotated

from typer import Option

from skirmish_cli.commands.connection import (
    run_and_print_updates,
    run_with_client,
    show_and_confirm,
)
from skirmish_cli.commands.parameters import (
    FreshDiceFlag,
    GmLinkArgument,
    JsonFlag,
    MatchLinkArgument,
    ReasonOption,
    StepNumberOption,
    YesFlag,
)
from skirmish_cli.output.console import print_text
from skirmish_cli.output.links import print_links
lazy from skirmish_cli.input.confirmation import show_cut
lazy from skirmish_cli.output.event_log import print_updates


def run_rewind(
    link: GmLinkArgument,
    target_seq: Annotated[int, Option("--to", min=0, help="The number of the last step to keep.")],
    reason: ReasonOption,
    fresh_dice: FreshDiceFlag = False,
    is_confirmed: YesFlag = False,
) -> None:
    """Truncate the live log after a step, archiving the later steps as a branch."""
    preview = show_and_confirm(
        link, lambda client: show_cut(client, "rewind", target_seq, fresh_dice), is_confirmed
    )
    run_and_print_updates(
        link, lambda client: client.rewind(target_seq, reason, fresh_dice, preview=preview)
    )


def run_branches(
    link: MatchLinkArgument,
    branch_number: Annotated[
        int | None, Option("--show", min=0, help="Print the steps of the branch with this number.")
    ] = None,
) -> None:
    """List the archived branches, or print one with its voided rolls."""
    if branch_number is not None:
        steps = run_with_client(link, lambda client: client.branch(branch_number))
        print_updates(steps)
        if not steps:
            print_text("Every step of that branch is on the live log again.")
        return
    branches = run_with_client(link, lambda client: client.branches())
    for branch in branches:
        event_range = f"events {branch.cut.after + 1} to {branch.cut.until}"
        cause = "a takeback" if branch.is_takeback else branch.by
        print_text(
            f"Branch {branch.number}: {event_range}, cut by {cause}: {branch.reason or 'undo'}"
        )
    if not branches:
        print_text("Nothing has been cut.")


def run_restore(
    link: GmLinkArgument,
    branch: Annotated[int, Option(min=0, help="The branch's number.")],
    reason: ReasonOption,
    is_confirmed: YesFlag = False,
) -> None:
    """Make a branch live again. The steps that it replaces are archived as a new branch."""
    preview = show_and_confirm(
        link, lambda client: show_cut(client, "restore", branch), is_confirmed
    )
    run_and_print_updates(link, lambda client: client.restore(branch, reason, preview=preview))


def run_fork(
    link: GmLinkArgument,
    step: StepNumberOption,
    system: Annotated[
        str | None, Option(help="A different damage system for the new match.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a match from the state after a step."""
    print_links(run_with_client(link, lambda client: client.fork(step, system)), as_json)
