"""Commands for playing and watching: play, watch, bot and log."""

from typing import Annotated

from typer import Argument, Option

from skirmish_cli.commands.connection import run_with_client
from skirmish_cli.commands.parameters import BriefFlag, MatchLinkArgument, SeatLinkArgument
from skirmish_cli.output.console import print_text
lazy from skirmish_analysis.text.result import describe_full_result
lazy from skirmish_cli.input.menu import Menu
lazy from skirmish_cli.output.event_log import EventLogPrinter, fetch_log, print_updates
lazy from skirmish_client import MatchClient, play_as_bot


def run_play(
    link: Annotated[str, Argument(help="A seat's link, or the GM's.")],
    seat: Annotated[str | None, Option("--for", help="As the GM, a seat to act for.")] = None,
    reason: Annotated[str, Option(help="The reason shown with --for.")] = "the player is away",
) -> None:
    """Play from the terminal, choosing from a numbered menu."""
    run_with_client(link, lambda client: Menu(client, seat, reason).run_input_loop())


def run_watch(link: MatchLinkArgument, is_brief: BriefFlag = False) -> None:
    """Follow a match from its start to its end, with every roll's arithmetic."""
    run_with_client(
        link, lambda client: EventLogPrinter(client, include_details=not is_brief).follow_match()
    )


def run_bot(
    link: SeatLinkArgument,
    pause_seconds: Annotated[
        float, Option("--pause", min=0, help="Seconds to wait before each command.")
    ] = 0,
) -> None:
    """Run the bot for a seat until the match ends."""

    async def play_and_print_result(client: MatchClient) -> None:
        await play_as_bot(client, pause_seconds)
        print_text(
            describe_full_result(
                client.state, client.room.player_names, client.room.list_bot_takeovers()
            )
        )

    run_with_client(link, play_and_print_result, include_text=False)


def run_log(link: MatchLinkArgument, is_brief: BriefFlag = False) -> None:
    """Print the live log and its disputes and cuts, with the step numbers that commands take."""
    print_updates(run_with_client(link, fetch_log), include_details=not is_brief)
