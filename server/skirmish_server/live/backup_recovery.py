"""Recovery of a match restored from a backup, before any client connects to it."""

from msgspec.structs import replace

from skirmish_protocol.event_log.journal import Recovered
from skirmish_protocol.links import HOST
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite, get_timestamp_ms


async def recover_from_backup(match: Match) -> None:
    """Start a new epoch and dice key if `match` came from a backup and has not yet done so."""
    backup_info = await match.store.find_backup_info(match.id)
    if backup_info is None or match.live_state.room.has_recovered_since(backup_info.epoch):
        return
    await match.ownership.acquire_ownership()
    # Another node may have loaded and recovered the match concurrently.
    if match.live_state.room.has_recovered_since(backup_info.epoch):
        return
    # Clients may hold any epoch that the original database or an earlier restore has issued since
    # the backup. Those are unknown here, but the current timestamp exceeds all of them.
    epoch = max(get_timestamp_ms(), backup_info.timestamp_ms, match.live_state.head.epoch) + 1
    corrupt_range = match.live_state.room.damage

    async def append_recovery_entry(pending_write: PendingWrite) -> None:
        pending_write.append_recovery_entry(
            Recovered(
                backup_info.timestamp_ms,
                epoch,
                backup_info.publishable_secrets,
                pending_write.room.link_versions,
            )
        )
        if corrupt_range:
            # The stored head must still cover the corrupt steps, until the GM rewinds past them.
            pending_write.write.head = pending_write.write.head._replace(seq=corrupt_range.until)

    await match.execute_write(HOST, f"recovery {epoch}", append_recovery_entry)
    match.live_state = replace(
        match.live_state, head=match.live_state.head._replace(seq=match.live_state.tip.seq)
    )
