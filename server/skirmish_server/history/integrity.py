"""The integrity check of a stored match, for `skirmish check`. `verify` checks the rules."""

from collections.abc import AsyncIterator, Awaitable, Callable
from hashlib import sha256

from msgspec import Struct

from skirmish_protocol.event_log.export import iter_image_hashes
from skirmish_protocol.event_log.record_hash import is_record_hash_valid
from skirmish_protocol.event_log.records import (
    INITIAL_CHAIN_HASH,
    CorruptRecordError,
    StepRecord,
    create_decoder,
    decode_record,
)
from skirmish_protocol.event_log.room import compute_commitment
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_protocol.wire.messages import Summary
from skirmish_protocol.wire.requests import Settings
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.history.snapshots import (
    InvalidSnapshotError,
    compute_code_version,
    decode_snapshot,
)
from skirmish_server.store.contract import (
    MatchHead,
    MatchRow,
    RecordBatch,
    SnapshotRow,
    StoreError,
    StoreReader,
)

RECORDS_PAGE_SIZE = 1000

_decode_settings = create_decoder(Settings)
_decode_summary = create_decoder(Summary)


class IntegrityReport(Struct, frozen=True):
    match: str
    problems: list[str]
    last_good_step: int | None
    """The seq of the last valid live step, or None if the opening step is invalid."""
    live_log_whole: bool
    """If True, no rewind is needed: the corruption is outside the live log, as in a branch."""


class _IntegrityError(Exception):
    """One check failed. Its message becomes an item of `IntegrityReport.problems`."""


async def check_match_integrity(store: StoreReader, match_id: str) -> IntegrityReport | None:
    """Return a report if the match is corrupt, or None. The match must not change meanwhile."""
    return await _IntegrityChecker(store, match_id).run_checks()


class _IntegrityChecker:
    def __init__(self, store: StoreReader, match_id: str) -> None:
        self._store = store
        self._match_id = match_id
        self._timeline = Timeline()
        self._head = MatchHead(0, 0, 0, INITIAL_CHAIN_HASH)
        self._valid_steps_by_hash: dict[str, StepRecord] = {}
        self._last_valid_step: StepRecord | None = None
        self._is_chain_valid = False
        """True if every record has been applied to `_timeline`."""
        self._head_seq: int | None = None
        self._problems: list[str] = []

    async def run_checks(self) -> IntegrityReport | None:
        for run_check in (
            self._check_hash_chain,
            self._check_live_log,
            self._check_snapshots,
            self._check_dice_secret,
            self._check_images,
        ):
            try:
                await run_check()
            except (_IntegrityError, RefusalError, StoreError) as error:
                self._problems.append(str(error))
            except Exception as error:
                # A corrupt page can yield rows of any shape. Other matches must still be checked.
                self._problems.append(f"Part of it cannot be read ({type(error).__name__}).")
        if not self._problems:
            return None
        last_valid_seq = self._last_valid_step.seq if self._last_valid_step else None
        return IntegrityReport(
            self._match_id,
            self._problems,
            last_valid_seq,
            last_valid_seq is not None and last_valid_seq == self._head_seq,
        )

    async def _check_hash_chain(self) -> None:
        """Check every record, continuing after an error, which may be in a rewound step."""

        def read_next_page(page_size: int) -> Awaitable[RecordBatch]:
            return self._store.read_records(
                self._match_id, self._head.rev, page_size, include_steps=True
            )

        async for rev, body, record_hash in _iter_rows(read_next_page):
            try:
                self._check_record(rev, body, record_hash)
            except (_IntegrityError, RefusalError) as error:
                self._problems = self._problems or [str(error)]
                self._head = self._head._replace(rev=rev, hash=record_hash)
        self._is_chain_valid = not self._problems
        self._check_match_row(await self._store.find_match(self._match_id))

    def _check_record(self, rev: int, body: str, record_hash: str) -> None:
        if rev != self._head.rev + 1:
            raise _IntegrityError(f"Rev {self._head.rev + 1} is missing.")
        try:
            record = decode_record(body)
        except CorruptRecordError as error:
            raise _IntegrityError(f"Rev {rev} cannot be read: {error}.") from None
        if record.rev != rev or not is_record_hash_valid(self._head.hash, body, record_hash):
            raise _IntegrityError(f"Rev {rev} (event {record.seq}) does not match its hash.")
        if not self._problems:
            self._timeline.apply_record(record)
        self._head = MatchHead(rev, record.epoch, record.seq, record_hash)
        if isinstance(record, StepRecord):
            self._valid_steps_by_hash[record_hash] = record

    def _check_match_row(self, row: MatchRow | None) -> None:
        if row is None:
            raise _IntegrityError("Its row in the list of matches is missing.")
        self._head_seq = row.head.seq
        if not self._is_chain_valid:
            return
        if row.head.rev != self._head.rev:
            self._is_chain_valid = False
            raise _IntegrityError(
                f"Its head is rev {row.head.rev}, and its log ends at {self._head.rev}."
            )
        if row.head != self._head:
            raise _IntegrityError("Its head does not match its last record.")
        try:
            _decode_settings(row.settings)
            _decode_summary(row.summary)
        except CorruptRecordError as error:
            raise _IntegrityError(f"Its settings or its summary cannot be read: {error}.") from None

    async def _check_live_log(self) -> None:
        """Check that the store's live steps equal the live steps of the replayed `_timeline`."""
        parent_rev, seq, has_diverged, states_by_rev = 0, 0, False, self._timeline.states_by_rev

        def read_next_page(page_size: int) -> Awaitable[RecordBatch]:
            return self._store.read_live_steps(self._match_id, seq, page_size)

        try:
            async for _, _, record_hash in _iter_rows(read_next_page):
                step = self._valid_steps_by_hash.get(record_hash)
                if step is None or step.parent != parent_rev:
                    has_diverged = True
                    break
                if step.rev not in states_by_rev:
                    states_by_rev[step.rev] = replay_events(
                        step.events, states_by_rev.get(parent_rev)
                    )
                self._last_valid_step, parent_rev, seq = step, step.rev, step.seq
        except StoreError:
            has_diverged = True
        # If the chain is broken, `_timeline` is incomplete and cannot be compared with.
        if self._is_chain_valid and (
            has_diverged or self._last_valid_step is not self._timeline.live_steps[-1]
        ):
            raise _IntegrityError(f"Its live log diverges from its records after event {seq}.")

    async def _check_snapshots(self) -> None:
        """Compare snapshots with the replay, except for rewound steps or other code versions."""
        seq = self._last_valid_step.seq + 1 if self._last_valid_step else 0
        while snapshot := (
            await self._store.read_log_until(self._match_id, seq, compute_code_version())
        ).snapshot:
            seq, step = snapshot.seq, self._valid_steps_by_hash.get(snapshot.step_hash)
            if (
                step is None
                or _decode_snapshot_or_none(snapshot) != self._timeline.states_by_rev[step.rev]
            ):
                raise _IntegrityError(
                    f"The snapshot at event {seq} disagrees with the log. It is safe to delete."
                )

    async def _check_dice_secret(self) -> None:
        dice_key = self._timeline.room.key
        # An import omits earlier secrets, so only a valid chain identifies the secret required.
        if not self._is_chain_valid or dice_key.secret is not None:
            return
        secret = await self._store.read_secret(self._match_id, dice_key.number)
        if compute_commitment(secret) != dice_key.hash:
            raise _IntegrityError(
                f"The secret of dice key {dice_key.number} is not the one committed to."
            )

    async def _check_images(self) -> None:
        referenced_hashes = {
            image_hash
            for step in self._valid_steps_by_hash.values()
            for image_hash in iter_image_hashes(step)
        }
        stored_hashes = await self._store.list_image_hashes(self._match_id)
        if missing_hashes := referenced_hashes.difference(stored_hashes):
            raise _IntegrityError(f"Picture {min(missing_hashes)[:12]} is missing.")
        for image_hash in stored_hashes:
            image_bytes = await self._store.find_image(image_hash)
            if image_bytes is None or sha256(image_bytes).hexdigest() != image_hash:
                raise _IntegrityError(
                    f"Picture {image_hash[:12]} is {'altered' if image_bytes else 'missing'}."
                )


async def _iter_rows(
    read_next_page: Callable[[int], Awaitable[RecordBatch]],
) -> AsyncIterator[tuple[int, str, str]]:
    """Yield each record's rev, body and hash.

    `read_next_page(page_size)` must return the records after the last one that was yielded.
    """
    page_size = RECORDS_PAGE_SIZE
    while True:
        try:
            record_batch = await read_next_page(page_size)
        except StoreError:
            # One unreadable row fails its whole page, so halve the page size to isolate that row.
            if page_size == 1:
                raise
            page_size //= 2
            continue
        for row in zip(record_batch.revs, record_batch.bodies, record_batch.hashes, strict=True):
            yield row
        if len(record_batch.bodies) < page_size:
            return


def _decode_snapshot_or_none(snapshot: SnapshotRow) -> State | None:
    try:
        return decode_snapshot(snapshot)
    except InvalidSnapshotError:
        return None
