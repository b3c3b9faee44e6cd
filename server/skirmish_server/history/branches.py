"""Reading of branches and of steps by rev, a page at a time, whether live or cut."""

from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterator, Iterable

from skirmish_protocol.event_log.journal import Restored, Rewound
from skirmish_protocol.event_log.records import JournalRecord, Record, StepRecord
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.history.replay import (
    CorruptLogError,
    iter_valid_records,
    load_predecessor_hashes,
    load_state_at,
    replay_steps,
)
from skirmish_server.store.contract import BranchIndex, Store
from skirmish_server.workers.pool import WorkerFailedError
from skirmish_server.workers.time_slices import collect_in_slices, iter_in_slices

MAX_CACHED_READS = 4
"""The number of concurrent readers of one match whose next page needs no replay."""


class BranchReader:
    """Reads one match's branches. Its caches make paging through one linear in its length."""

    def __init__(self, store: Store, match_id: str, page_size: int) -> None:
        self._store = store
        self._match_id = match_id
        self._page_size = page_size
        self._indexes_by_branch: dict[int, BranchIndex] = {}
        self._states_by_rev: dict[int, State] = {}

    async def find_record(self, rev: int) -> Record | None:
        """Return the record `rev`, or None if it is missing or corrupt."""
        records = await self._load_records(rev, limit=1)
        return records[0] if records and records[0].rev == rev else None

    async def load_step(self, rev: int) -> StepRecord:
        step = await self.find_record(rev)
        if not isinstance(step, StepRecord):
            raise create_unknown_step_error()
        return step

    async def load_index(self, branch_number: int, epoch: int) -> BranchIndex:
        """Return the steps that restoring the branch would bring back, in `epoch` or later."""
        index = self._indexes_by_branch.get(branch_number)
        if index is not None and index.epoch == epoch:
            return index
        record = await self.find_record(branch_number)
        entry = record.entry if isinstance(record, JournalRecord) else None
        if not isinstance(entry, Rewound | Restored) or entry.cut is None:
            raise RefusalError("no_such_branch", f"There is no branch {branch_number}.")
        if isinstance(entry, Rewound) and entry.kind == "repair":
            raise _create_corrupt_branch_error(branch_number)
        index = await self._store.read_branch_index(self._match_id, entry.cut.tip)
        _cache_value(self._indexes_by_branch, branch_number, index)
        return index

    async def iter_pages(
        self, index: BranchIndex, after_seq: int = 0
    ) -> AsyncIterator[list[StepRecord]]:
        """Yield the steps of `index` that end after `after_seq`, in non-empty pages."""
        start = bisect_right(index.seqs, after_seq)
        while start < len(index.revs):
            end = bisect_left(index.revs, index.revs[start] + self._page_size)
            revs = index.revs[start:end]
            records = await self._load_records(revs[0], limit=revs[-1] - revs[0] + 1)
            steps_by_rev = {step.rev: step for step in records if isinstance(step, StepRecord)}
            if not steps_by_rev.keys() >= set(revs):
                raise _create_corrupt_branch_error(index.branches[start])
            yield [steps_by_rev[rev] for rev in revs]
            start = end

    async def load_state_after(self, rev: int, seq: int) -> State:
        """Return the state after the step `rev`, which ends at `seq`."""
        if (state := self._states_by_rev.get(rev)) is None:
            state = await self.replay_index(
                await self._store.read_branch_index(self._match_id, rev), rev, seq
            )
            _cache_value(self._states_by_rev, rev, state)
        return state

    async def replay_index(self, index: BranchIndex, rev: int, seq: int) -> State:
        """Return the state after the step `rev`, which is the last of `index` or else is live."""
        state = None
        async for steps in self.iter_pages(index):
            state = state or await self._load_live_state(
                index, steps[0].parent, steps[0].previous_seq
            )
            async for step in iter_in_slices(steps):
                _, state = replay_steps(state, [step])
        return state or await self._load_live_state(index, rev, seq)

    async def load_states(self, steps: Iterable[StepRecord]) -> dict[int, State]:
        """Return the state after each of `steps` by rev, omitting any that follow corruption."""
        states_by_rev: dict[int, State] = {}
        unreadable_revs = set()
        async for step in iter_in_slices(steps):
            if step.parent not in unreadable_revs:
                try:
                    state = states_by_rev.get(step.parent)
                    if state is None and step.parent:
                        state = await self.load_state_after(step.parent, step.previous_seq)
                    _, states_by_rev[step.rev] = replay_steps(state, [step])
                    continue
                except RefusalError as refusal:
                    if isinstance(refusal, WorkerFailedError):
                        raise
            unreadable_revs.add(step.rev)
        if states_by_rev:
            _cache_value(self._states_by_rev, *next(reversed(states_by_rev.items())))
        return states_by_rev

    async def _load_live_state(self, index: BranchIndex, rev: int, seq: int) -> State:
        historical_state = await load_state_at(self._store, self._match_id, seq)
        if historical_state.step.rev == rev:
            return historical_state.state
        if historical_state.epoch != index.epoch:
            raise RefusalError("stale", "The match has just been rewound. Try again.")
        raise CorruptLogError(historical_state.step.seq, "a step is missing")

    async def _load_records(self, first_rev: int, limit: int) -> list[Record]:
        store, match_id = self._store, self._match_id
        record_batch = await load_predecessor_hashes(
            store, match_id, await store.read_records(match_id, first_rev - 1, limit, True)
        )
        return await collect_in_slices(iter_valid_records(record_batch))


def create_unknown_step_error() -> RefusalError:
    return RefusalError(
        "bad_position", "That moment is not in this match. It may have been lost with a backup."
    )


def _cache_value[T](cache: dict[int, T], key: int, value: T) -> None:
    cache.pop(key, None)
    cache[key] = value
    if len(cache) > MAX_CACHED_READS:
        del cache[next(iter(cache))]


def _create_corrupt_branch_error(branch_number: int) -> RefusalError:
    return RefusalError(
        "match_damaged", f"Branch {branch_number} holds damaged steps, or follows from them."
    )
