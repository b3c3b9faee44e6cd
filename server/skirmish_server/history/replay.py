"""Replay of a match's stored log to a past state, with detection of corrupt records."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from itertools import compress

from msgspec import Struct
from msgspec.structs import replace

from skirmish_protocol.event_log.record_hash import is_record_hash_valid
from skirmish_protocol.event_log.records import (
    INITIAL_CHAIN_HASH,
    CorruptRecordError,
    Record,
    StepRecord,
    compute_chain_hash,
    decode_record,
    decode_step_record,
)
from skirmish_rules.events import RoundBegan
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.history.snapshots import (
    InvalidSnapshotError,
    compute_code_version,
    decode_snapshot,
)
from skirmish_server.store.contract import RecordBatch, Store
from skirmish_server.workers.jobs import run_job
from skirmish_server.workers.time_slices import collect_in_slices
from skirmish_server.workers.workload import classify_replay

SCAN_PAGE_SIZE = 20


class HistoricalState(Struct, frozen=True):
    """The `state` after `step`, with the match's `epoch` at the time of reading."""

    epoch: int
    step: StepRecord
    state: State


class CorruptLogError(RefusalError):
    """A step on the live log is missing, does not decode, fails its hash or cannot be applied."""

    def __init__(self, last_valid_seq: int, cause: object) -> None:
        location = f"after event {last_valid_seq}" if last_valid_seq else "at its opening"
        recovery_hint = " The GM can rewind to there." if last_valid_seq else ""
        message = f"This match's stored log is damaged {location} ({cause}).{recovery_hint}"
        super().__init__("match_damaged", message)
        self.last_valid_seq = last_valid_seq
        """The seq of the last valid step, or 0 if there is none."""


async def load_state_at(store: Store, match_id: str, seq: int) -> HistoricalState:
    """Return the state after the last live step that ends at or before `seq`."""
    try:
        record_batch = await store.read_log_until(match_id, seq, compute_code_version())
        return await _run_replay(match_id, record_batch)
    except InvalidSnapshotError:
        # No snapshot has this `code_version`, so the replay starts from the opening step.
        record_batch = await store.read_log_until(match_id, seq, code_version="none")
        return await _run_replay(match_id, record_batch)


async def load_state_in_range(
    store: Store, match_id: str, seq: int, head_seq: int
) -> HistoricalState:
    """Return the state at `seq`. Refuse a `seq` before the opening step or after `head_seq`."""
    if seq > head_seq:
        raise RefusalError("bad_position", f"The log ends at {head_seq}.")
    opening_step = await load_step_at(store, match_id, 1)
    if seq < opening_step.seq:
        raise RefusalError(
            "bad_position", f"The earliest step is the match's opening, {opening_step.seq}."
        )
    return await load_state_at(store, match_id, seq)


async def load_step_at(store: Store, match_id: str, seq: int) -> StepRecord:
    """Return the live step that contains event `seq`."""
    record_batch = await load_live_steps(store, match_id, seq - 1, limit=1)
    if not seq or not record_batch.bodies:
        raise RefusalError("bad_position", f"There is no event {seq} on the live log.")
    try:
        return next(iter_verified_steps(record_batch, seq - 1))
    except CorruptLogError:
        # `seq` may be anywhere in its step, so the error's `last_valid_seq` is not reliable.
        raise RefusalError(
            "match_damaged", f"The step that holds event {seq} is damaged."
        ) from None


async def iter_live_steps(store: Store, match_id: str, after_seq: int) -> AsyncIterator[StepRecord]:
    """Yield the live steps that end after `after_seq`, reading a small page at a time.

    Yield nothing if the match does not exist.
    """
    while bodies := (await store.read_live_steps(match_id, after_seq, SCAN_PAGE_SIZE)).bodies:
        for step in await collect_in_slices(decode_consecutive_steps(bodies, after_seq)):
            yield step
            after_seq = step.seq


async def iter_readable_steps(
    store: Store, match_id: str, after_seq: int, until_seq: int, page_size: int
) -> AsyncIterator[StepRecord]:
    """Yield the live steps with `after_seq < seq <= until_seq`, skipping corrupt ones."""
    while after_seq < until_seq:
        record_batch = await load_live_steps(store, match_id, after_seq, page_size)
        if not record_batch.revs:
            return
        steps = [
            record
            for record in await collect_in_slices(iter_valid_records(record_batch))
            if isinstance(record, StepRecord) and after_seq < record.seq <= until_seq
        ]
        for step in steps:
            yield step
        # Every step has at least one event, so this cannot skip a step that was not read.
        after_seq = steps[-1].seq if steps else after_seq + len(record_batch.revs)


async def iter_setup_steps(store: Store, match_id: str) -> AsyncIterator[StepRecord]:
    """Yield live steps up to and including the first that begins a round."""
    async for step in iter_live_steps(store, match_id, after_seq=0):
        yield step
        if RoundBegan in map(type, step.events):
            return


def decode_consecutive_steps(bodies: Iterable[str], seq: int) -> Iterator[StepRecord]:
    """Decode `bodies`, starting with the step that contains event `seq + 1`.

    Raise `CorruptLogError` if a step does not decode or follows a gap.
    """
    for body in bodies:
        try:
            step = decode_step_record(body)
        except CorruptRecordError:
            raise CorruptLogError(seq, "a step cannot be read") from None
        if step.previous_seq > seq:
            raise CorruptLogError(seq, "a step is missing")
        yield step
        seq = step.seq


def replay_steps(state: State | None, steps: Iterable[StepRecord]) -> tuple[StepRecord, State]:
    """Apply `steps` to `state`, and return the last step and the resulting state."""
    step = None
    for step in steps:
        try:
            state = replay_events(step.events, state)
        except (ValueError, LookupError) as error:
            raise CorruptLogError(step.previous_seq, error) from None
    if step is None or state is None:
        raise CorruptLogError(0, "it has no steps")
    return step, state


async def _run_replay(match_id: str, record_batch: RecordBatch) -> HistoricalState:
    snapshot_body = record_batch.snapshot.state if record_batch.snapshot else ""
    workload = classify_replay([snapshot_body, *record_batch.bodies])
    return await run_job(workload, match_id, _replay_record_batch, record_batch)


def _replay_record_batch(record_batch: RecordBatch) -> HistoricalState:
    if (snapshot := record_batch.snapshot) is None:
        return HistoricalState(
            record_batch.epoch, *replay_steps(None, iter_verified_steps(record_batch, 0))
        )
    # `HistoricalState` needs a step, which a snapshot does not contain.
    if not record_batch.bodies:
        raise InvalidSnapshotError
    record_batch = replace(
        record_batch,
        journal_hashes={record_batch.revs[0] - 1: snapshot.step_hash} | record_batch.journal_hashes,
    )
    # A journal entry between the snapshot and this step may have been lost. Only a replay
    # without the snapshot can distinguish that from a corrupt step.
    if not next(_check_record_hashes(record_batch)):
        raise InvalidSnapshotError
    return HistoricalState(
        record_batch.epoch,
        *replay_steps(decode_snapshot(snapshot), iter_verified_steps(record_batch, snapshot.seq)),
    )


async def load_live_steps(store: Store, match_id: str, after_seq: int, limit: int) -> RecordBatch:
    """Return up to `limit` live steps after `after_seq`, with the hashes needed to verify them."""
    return await load_predecessor_hashes(
        store, match_id, await store.read_live_steps(match_id, after_seq, limit)
    )


async def load_predecessor_hashes(
    store: Store, match_id: str, record_batch: RecordBatch
) -> RecordBatch:
    """Return `record_batch` with the hashes of the records before and between its records."""
    if not record_batch.revs:
        return record_batch
    first_rev, gap_count = (
        record_batch.revs[0],
        record_batch.revs[-1] - record_batch.revs[0] + 1 - len(record_batch.revs),
    )
    predecessor_batches = (
        [await store.read_records(match_id, first_rev - 2, limit=1, include_steps=True)]
        if first_rev > 1
        else []
    )
    if gap_count > 0:
        predecessor_batches.append(
            await store.read_records(match_id, first_rev, gap_count, include_steps=False)
        )
    revs_and_hashes = (
        rev_and_hash
        for predecessor_batch in predecessor_batches
        for rev_and_hash in zip(predecessor_batch.revs, predecessor_batch.hashes, strict=True)
    )
    return replace(record_batch, journal_hashes=dict(revs_and_hashes))


def iter_verified_steps(record_batch: RecordBatch, seq: int) -> Iterator[StepRecord]:
    """Yield the steps after `seq` in `record_batch`, or raise `CorruptLogError` if invalid."""
    for step, is_hash_valid in zip(
        decode_consecutive_steps(record_batch.bodies, seq),
        _check_record_hashes(record_batch),
        strict=True,
    ):
        if not is_hash_valid:
            raise CorruptLogError(seq, "a step does not match its hash")
        yield step
        seq = step.seq


def iter_valid_records(record_batch: RecordBatch) -> Iterator[Record]:
    """Yield the records in `record_batch`, skipping any with a bad hash or invalid JSON.

    A corrupt record is never deleted, so raising would permanently hide the later ones.
    """
    for body in compress(record_batch.bodies, _check_record_hashes(record_batch)):
        with suppress(CorruptRecordError):
            yield decode_record(body)


def _check_record_hashes(record_batch: RecordBatch) -> Iterator[bool]:
    """Yield whether each record matches its hash, since an altered record may still decode.

    A record whose predecessor is missing cannot be checked, and counts as valid.
    """
    hashes_by_rev = {0: INITIAL_CHAIN_HASH, **record_batch.journal_hashes}
    for rev, body, record_hash in zip(
        record_batch.revs, record_batch.bodies, record_batch.hashes, strict=True
    ):
        hashes_by_rev[rev] = record_hash
        previous_hash = hashes_by_rev.get(rev - 1)
        # Only chat is hashed in another form, so most records need no search for it.
        yield (
            previous_hash is None
            or compute_chain_hash(previous_hash, body) == record_hash
            or is_record_hash_valid(previous_hash, body, record_hash)
        )
