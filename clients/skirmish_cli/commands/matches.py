"""`skirmish new` and `skirmish matches`: create and list matches."""

from pathlib import Path
from typing import Annotated
lazy import asyncio

from typer import Option

from skirmish_cli.commands.crews import load_crew_argument
from skirmish_cli.commands.maps import (
    HeightOption,
    SquareSizeOption,
    WidthOption,
    WindowsAsDoorsFlag,
    load_map_file,
    print_import_remarks,
)
from skirmish_cli.commands.parameters import HostLinkArgument, JsonFlag, SystemOption
from skirmish_cli.commands.webhook import WebhookOption
from skirmish_cli.input.files import read_text
from skirmish_cli.output.console import print_text
from skirmish_cli.output.links import print_links
from skirmish_rules.refusal import RefusalError
lazy from skirmish_analysis.text.result import describe_winner
lazy from skirmish_client import create_match, host
lazy from skirmish_rules.catalogue.house_rules import MAX_CHARACTERS


def run_new_match(
    host_link: HostLinkArgument,
    system: SystemOption = "margin",
    seat_count: Annotated[
        int, Option("--seats", help="The number of seats: 2 to 4, or 1 against creatures.")
    ] = 2,
    crew_arguments: Annotated[
        list[str] | None,
        Option("--crew", help="A stock crew's name, or a crew file. Repeat it in seat order."),
    ] = None,
    bot_seats: Annotated[
        list[str] | None, Option("--bot", help="A seat for the bot, such as blue. Repeatable.")
    ] = None,
    table: Annotated[str | None, Option(help="A stock table, random, or random-SEED.")] = None,
    map_path: Annotated[
        Path | None, Option("--map", help="A map file to use instead of --table.")
    ] = None,
    width: WidthOption = None,
    height: HeightOption = None,
    square_size: SquareSizeOption = None,
    windows_as_doors: WindowsAsDoorsFlag = False,
    is_open_play: Annotated[
        bool, Option("--open", help="Open play: there is no map, and players enter modifiers.")
    ] = False,
    typed_dice: Annotated[bool, Option("--typed-dice", help="Players roll real dice.")] = False,
    round_limit: Annotated[int, Option("--rounds", min=1, max=1000, help="The round limit.")] = 10,
    rules_path: Annotated[
        Path | None, Option("--rules", help="A TOML file of house rules.")
    ] = None,
    webhook: WebhookOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a match, and print a link for each role."""
    if map_path is None and (width, height, square_size) != (None, None, None):
        raise RefusalError("bad_size", "--width, --height and --square require --map.")
    if map_path is None and windows_as_doors:
        raise RefusalError("bad_map", "--windows-as-doors requires --map.")
    map_file = (
        load_map_file(map_path, width, height, square_size, windows_as_doors) if map_path else None
    )
    links = asyncio.run(
        create_match(
            host_link,
            system,
            mode="open" if is_open_play else "refereed",
            seats=seat_count,
            crews=[load_crew_argument(argument) for argument in crew_arguments or ()],
            bots=bot_seats or (),
            table=table,
            map=map_file,
            typed_dice=typed_dice,
            round_limit=round_limit,
            webhook=webhook,
            house_rules=read_text(rules_path, 4 * MAX_CHARACTERS) if rules_path else "",
        )
    )
    print_links(links, as_json)
    if map_file:
        print_import_remarks(map_file, len(links.players))


def run_list_matches(host_link: HostLinkArgument) -> None:
    """List the server's matches, with their links."""

    async def print_matches() -> None:
        async with host(host_link) as host_client:
            listings = await host_client.matches()
            for listing in listings:
                summary = listing.summary
                progress_text = f"Round {summary.round}." if summary.round else "Setting up."
                status_text = (
                    " ".join((describe_winner(summary.result, summary.names), *summary.notes))
                    if summary.result
                    else progress_text
                )
                crews_text = " v ".join(summary.crews.values())
                print_text(f"{crews_text}, under {listing.settings.system}. {status_text}", "bold")
                print_links(host_client.links(listing))
                print_text()
            if not listings:
                print_text("There are no matches yet. Create one with: skirmish new HOST_LINK")

    asyncio.run(print_matches())
