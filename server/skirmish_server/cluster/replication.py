"""Replication: applies records that another node committed to this node's instance of a match."""

from collections.abc import Sequence
from contextlib import suppress

from skirmish_protocol.event_log.export import ChainedRecord
from skirmish_protocol.event_log.journal import Restored, Rewound
from skirmish_protocol.event_log.record_hash import compute_record_hash
from skirmish_protocol.event_log.records import (
    CorruptRecordError,
    StepRecord,
    decode_record,
)
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_server.cluster.messages import CommitMessage
from skirmish_server.history.replay import load_state_at
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import LogTip, PendingWrite
from skirmish_server.store.contract import Store, StoreError
from skirmish_server.workers.time_slices import iter_in_slices


class ReplicaDivergedError(Exception):
    """The records do not follow from this replica's state."""


async def apply_commit_message(match: Match, commit_message: CommitMessage) -> None:
    """Apply the records in `commit_message` if they are next, or else read up to its `rev`."""
    if commit_message.rev <= match.live_state.head.rev:
        return
    async with match.write_lock:
        if (
            commit_message.bodies
            and commit_message.rev - len(commit_message.bodies) == match.live_state.head.rev
        ):
            await _publish_records(match, commit_message.bodies, commit_message.head_hash)
            return
    with suppress(StoreError):
        await replicate_to_rev(match, commit_message.rev)


async def refresh_from_store(match: Match) -> None:
    """Replicate every committed record, so that no client has received a later rev."""
    if not match.is_owned:
        # If the store is unavailable, the replica is still correct for its own revision.
        with suppress(StoreError):
            row = await match.store.find_match(match.id)
            if row is None:
                match.mark_unloaded()
            else:
                await replicate_to_rev(match, row.head.rev)


async def replicate_to_rev(match: Match, rev: int) -> None:
    """Read from the store any records up to `rev` that the bus has not delivered."""
    if match.live_state.head.rev < rev:
        async with match.write_lock:
            while match.live_state.head.rev < rev and await replicate_next_page(match):
                pass


async def replicate_next_page(match: Match) -> bool:
    """Apply the next page of records, and return whether there was one. Hold `write_lock`."""
    if match.is_unloaded:
        return False
    record_batch = await match.store.read_records(
        match.id, match.live_state.head.rev, match.limits.page_records, include_steps=True
    )
    if record_batch.bodies:
        await _publish_records(match, record_batch.bodies, record_batch.hashes[-1])
    return bool(record_batch.bodies)


async def _publish_records(match: Match, bodies: list[str], last_hash: str) -> None:
    pending_write = PendingWrite(match.id, match.live_state, "", "", match.limits.snapshot_events)
    try:
        await _apply_records(match.store, pending_write, bodies, last_hash)
    except ReplicaDivergedError, RefusalError, CorruptRecordError, StoreError:
        # Reloading is always correct. The clients reconnect.
        match.mark_unloaded()
    else:
        # Writes on other nodes must not keep an idle replica loaded.
        last_used_time = match.last_used_time
        match.publish_commit(pending_write, None)
        match.last_used_time = last_used_time


async def _apply_records(
    store: Store, pending_write: PendingWrite, bodies: Sequence[str], last_hash: str
) -> None:
    chain_hash = pending_write.write.head.hash
    hashes = [chain_hash := compute_record_hash(chain_hash, body) for body in bodies]
    if chain_hash != last_hash:
        raise ReplicaDivergedError
    async for body, record_hash in iter_in_slices(zip(bodies, hashes, strict=True)):
        chained_record = ChainedRecord(record := decode_record(body), body, record_hash)
        if isinstance(record, StepRecord):
            pending_write.apply_replicated_record(
                chained_record,
                LogTip.from_step(record),
                replay_events(record.events, pending_write.state),
            )
        elif isinstance(record.entry, Rewound | Restored):
            historical_state = await load_state_at(store, pending_write.write.match_id, record.seq)
            # After a second rewind, the live log no longer contains the first rewind's state.
            if historical_state.epoch != record.epoch:
                raise ReplicaDivergedError
            pending_write.apply_replicated_record(
                chained_record, LogTip.from_step(historical_state.step), historical_state.state
            )
        else:
            pending_write.apply_replicated_record(
                chained_record, pending_write.tip, pending_write.state
            )
