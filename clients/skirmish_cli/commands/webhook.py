"""`skirmish webhook`: manage a match's turn alerts to Discord or Slack."""

from collections.abc import Awaitable, Callable
from typing import Annotated
lazy import asyncio

from typer import Argument, Option, Typer

from skirmish_cli.commands.parameters import HostLinkArgument
from skirmish_cli.output.console import print_text
lazy from skirmish_client import Host, host
lazy from skirmish_protocol.links import Link
lazy from skirmish_protocol.wire.messages import Webhook

webhook_app = Typer(help="Send turn alerts to a Discord or Slack channel.", no_args_is_help=True)

WEBHOOK_URL_HELP = "The webhook URL from Discord or Slack."
WebhookOption = Annotated[
    str | None, Option(help="A Discord or Slack webhook URL for turn alerts.")
]
MatchArgument = Annotated[str, Argument(help="Any of the match's links, or its id.")]


@webhook_app.command("set")
def run_set_webhook(
    host_link: HostLinkArgument,
    match: MatchArgument,
    url: Annotated[str, Argument(envvar="SKIRMISH_WEBHOOK", help=WEBHOOK_URL_HELP)],
) -> None:
    """Set or replace a match's webhook."""
    _send_webhook_request(
        host_link, match, lambda host_client, match_id: host_client.set_webhook(match_id, url)
    )


@webhook_app.command("show")
def run_show_webhook(host_link: HostLinkArgument, match: MatchArgument) -> None:
    """Print a match's webhook service, and the error if the last delivery failed."""
    _send_webhook_request(
        host_link, match, lambda host_client, match_id: host_client.webhook(match_id)
    )


@webhook_app.command("test")
def run_test_webhook(host_link: HostLinkArgument, match: MatchArgument) -> None:
    """Send a test message to a match's webhook."""
    _send_webhook_request(
        host_link, match, lambda host_client, match_id: host_client.test_webhook(match_id)
    )
    print_text("The test message was accepted.")


@webhook_app.command("remove")
def run_remove_webhook(host_link: HostLinkArgument, match: MatchArgument) -> None:
    """Remove a match's webhook."""
    _send_webhook_request(
        host_link, match, lambda host_client, match_id: host_client.set_webhook(match_id, None)
    )


def _send_webhook_request(
    host_link: str, match_reference: str, send_request: Callable[[Host, str], Awaitable[Webhook]]
) -> None:
    """Call `send_request` with a host connection and the match's id, and print the status."""
    match_id = parse_match_id(match_reference)

    async def fetch_status() -> Webhook:
        async with host(host_link) as host_client:
            return await send_request(host_client, match_id)

    webhook_status = asyncio.run(fetch_status())
    print_text(
        f"Messages go to {webhook_status.service}."
        if webhook_status.service
        else "The match has no webhook."
    )
    if webhook_status.failure:
        print_text(f"The last one did not arrive: {webhook_status.failure}", "red")


def parse_match_id(match_reference: str) -> str:
    """Return the id in `match_reference`, which is an id, a token or a link."""
    token = Link.from_string(match_reference).token if "#" in match_reference else match_reference
    return str(token).strip().partition(".")[0]
