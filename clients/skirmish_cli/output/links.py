"""Printing of links: a match's, one role per line, and a new host link."""

from skirmish_cli.output.console import print_json, print_text
lazy from skirmish_client import MatchLinks
lazy from skirmish_rules.crew import SEATS


def print_links(links: MatchLinks, as_json: bool = False) -> None:
    if as_json:
        print_json(links)
        return
    seat_links = zip(SEATS, links.players, strict=False)
    for role, link in (*seat_links, ("gm", links.gm), ("spectator", links.spectator)):
        print_text(f"{role:<10} {link}")


def print_new_host_link(host_link: str) -> None:
    print_text(host_link)
    print_text(
        "The old host link no longer works, but whoever had it could read every match's links. "
        "To replace those too, run: skirmish replace-match-links HOST_LINK --all"
    )
