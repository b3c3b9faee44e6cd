"""Loading of a live step's other versions, which re-resolves and restores have archived."""

from contextlib import suppress

from skirmish_protocol.event_log.records import CorruptRecordError, StepRecord, decode_step_record
from skirmish_protocol.event_log.step_versions import list_step_versions
from skirmish_server.history.replay import iter_valid_records, load_predecessor_hashes
from skirmish_server.store.contract import Store
from skirmish_server.workers.time_slices import iter_in_slices


async def load_step_versions(store: Store, match_id: str, step: StepRecord) -> list[StepRecord]:
    """Return every version of the live `step`, oldest first, except any that is corrupt."""
    sibling_batch = await store.read_cut_children(match_id, step.parent)
    siblings = await _decode_readable_steps(sibling_batch.bodies)
    return [
        version
        for version in list_step_versions(step, siblings)
        if version is step or await _is_record_valid(store, match_id, version.rev)
    ]


async def _decode_readable_steps(bodies: list[str]) -> list[StepRecord]:
    steps = []
    async for body in iter_in_slices(bodies):
        with suppress(CorruptRecordError):
            steps.append(decode_step_record(body))
    return steps


async def _is_record_valid(store: Store, match_id: str, rev: int) -> bool:
    record_batch = await store.read_records(match_id, rev - 1, limit=1, include_steps=True)
    return any(iter_valid_records(await load_predecessor_hashes(store, match_id, record_batch)))
