"""Printing of a match's steps and journal entries as commentary."""

from collections.abc import Iterable

from skirmish_cli.output.console import print_lines, print_text
from skirmish_client import MatchClient, Update
from skirmish_protocol.event_log import journal

ArbitrationEntry = (
    journal.Rewound
    | journal.Restored
    | journal.Disputed
    | journal.Settled
    | journal.TakebackAsked
    | journal.TakebackAgreed
    | journal.TakebackEnded
    | journal.Paused
    | journal.Recovered
)


def format_step_prefix(seq: int | None) -> str:
    """Format the step number `seq`, which a rewind takes, or `*` for a journal entry (None)."""
    return f"{'*' if seq is None else seq:>5}  "


def print_updates(updates: Iterable[Update], include_details: bool = True) -> None:
    for update in updates:
        print_lines(
            update.words,
            format_step_prefix(None if update.entry else update.position.seq),
            include_details,
        )


async def fetch_log(client: MatchClient) -> list[Update]:
    """Fetch the live steps and the journal's disputes, rulings and cuts, in order of rev."""
    entries = [
        update for update in await client.journal() if isinstance(update.entry, ArbitrationEntry)
    ]
    return sorted(await client.steps() + entries, key=lambda update: update.rev)


class EventLogPrinter:
    """Prints a client's updates after `after_rev`, and changes in its connection status."""

    def __init__(
        self, client: MatchClient, include_details: bool = True, after_rev: int = 0
    ) -> None:
        self._client = client
        self._include_details = include_details
        self._updates = client.updates(after_rev)
        self._printed_rev = after_rev
        self._recovery_count = client.recovery_count
        self._was_connected = True

    async def follow_match(self) -> None:
        """Print updates until the match ends, and then the head hash."""
        await self.print_pending_updates()
        while self._client.state.result is None:
            await self.wait_for_update()
            await self.print_pending_updates()
        await self.print_head_hash()

    async def print_head_hash(self) -> None:
        """Wait for the hash of the current rev, and print it for use with `verify --head`."""
        client = self._client
        await client.wait_until(lambda: client.head[0] == client.rev)
        await self.print_pending_updates()
        prefix, head_hash = format_step_prefix(None), client.head[1]
        print_text(f"{prefix}Keep this to check the record with verify --head: {head_hash}")

    async def wait_for_update(self) -> None:
        """Wait until there is an unprinted update, or the connection status changes."""
        client = self._client
        await client.wait_until(
            lambda: self._has_pending_updates() or client.connected != self._was_connected
        )

    async def print_pending_updates(self) -> None:
        if self._client.connected != self._was_connected:
            self._was_connected = self._client.connected
            print_text(
                "Connected again." if self._was_connected else "Connection lost. Retrying.", "red"
            )
        while self._has_pending_updates():
            update = await anext(self._updates)
            print_updates([update], self._include_details)
            self._printed_rev, self._recovery_count = update.rev, self._client.recovery_count

    def _has_pending_updates(self) -> bool:
        return (
            self._printed_rev < self._client.rev
            or self._recovery_count < self._client.recovery_count
        )
