"""`skirmish replace-host-link` and `replace-match-links`: revoke links on a running server."""

from typing import Annotated
lazy import asyncio

from typer import Argument, Option

from skirmish_cli.commands.parameters import HostLinkArgument
from skirmish_cli.commands.webhook import parse_match_id
from skirmish_cli.output.console import print_text
from skirmish_cli.output.links import print_links, print_new_host_link
from skirmish_rules.refusal import RefusalError
lazy from skirmish_client import Refused, host


def run_replace_host_link(host_link: HostLinkArgument) -> None:
    """Revoke the host link, and print a new one. Without the link, use `link --replace`."""

    async def replace_link() -> str:
        async with host(host_link) as host_client:
            return await host_client.replace_host_link()

    print_new_host_link(asyncio.run(replace_link()))


def run_replace_match_links(
    host_link: HostLinkArgument,
    matches: Annotated[
        list[str] | None, Argument(help="Each match's id, or any of its links.")
    ] = None,
    include_all: Annotated[bool, Option("--all", help="Every match on the server.")] = False,
) -> None:
    """Revoke every link of some matches, and print the new ones."""
    if bool(matches) == include_all:
        raise RefusalError("bad_matches", "Name the matches, or pass --all, but not both.")

    async def replace_links() -> None:
        error_lines = []
        async with host(host_link) as host_client:
            match_ids = [parse_match_id(match) for match in matches or ()] or [
                listing.match for listing in await host_client.matches()
            ]
            for match_id in dict.fromkeys(match_ids):
                try:
                    links = await host_client.replace_match_links(match_id)
                except Refused as refusal:
                    error_lines.append(f"Match {match_id} was skipped. {refusal.message}")
                    continue
                print_text(f"Match {match_id}", "bold")
                print_links(links)
                print_text()
        if error_lines:
            raise RefusalError("not_replaced", "\n".join(error_lines))

    asyncio.run(replace_links())
