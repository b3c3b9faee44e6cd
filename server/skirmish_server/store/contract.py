"""The store's interfaces, row types and errors. Records are passed as the text that was hashed."""

from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from msgspec import Struct


class StoreError(Exception):
    """A store operation failed. The message is one line, suitable for display to the host."""


class SecretMissingError(StoreError):
    def __init__(self, key_number: int) -> None:
        super().__init__(f"The secret of dice key {key_number} is missing.")


class WriteFailedError(StoreError):
    """The write failed, and nothing was stored."""


class OutcomeUnknownError(StoreError):
    """The store may be ahead of the writer's copy of the match, which must be reloaded."""


class FencedError(OutcomeUnknownError):
    """Nothing was stored: the write's `fence` is stale, and a new owner may have written since."""


class MatchHead(NamedTuple):
    """The rev, position and chain hash of a match's latest record."""

    rev: int
    epoch: int
    seq: int
    hash: str


class Receipt(NamedTuple):
    """The match's rev and position after a write, stored so that a retry gets the same response."""

    rev: int
    epoch: int
    seq: int


class DuplicateWriteError(Exception):
    """The write's request id was already committed. `receipt` is the original write's receipt."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


class MatchRow(Struct, frozen=True):
    id: str
    created: int
    link_key: bytes
    settings: str
    summary: str
    head: MatchHead


class StepRow(NamedTuple):
    match: str
    seq: int
    rev: int
    parent: int
    body: str
    hash: str


class CutStepRow(NamedTuple):
    match: str
    seq: int
    rev: int
    parent: int
    body: str
    hash: str
    branch: int


class JournalRow(NamedTuple):
    match: str
    rev: int
    kind: str
    body: str
    hash: str


class SnapshotRow(NamedTuple):
    seq: int
    step_hash: str
    code: str
    state: str


class Truncation(Struct, frozen=True):
    """The change that a rewind or a branch restore makes to the live log."""

    after_seq: int
    """Live steps that end after this seq move to `branch`."""
    branch: int
    restored_revs: tuple[int, ...] = ()
    """The revs of the rewound steps that replace them on the live log."""
    event_count: int = 0
    """The number of events that move in either direction, as an estimate of the cost."""


class MatchWrite(Struct):
    """An atomic change to one match, committed only if the match is still at `expected_rev`."""

    match_id: str
    expected_rev: int
    sender: str
    request_id: str
    head: MatchHead
    steps: list[StepRow] = []
    journal_rows: list[JournalRow] = []
    new_match_row: MatchRow | None = None
    truncation: Truncation | None = None
    secret: tuple[int, str] | None = None
    """The number and the secret of a new dice key."""
    snapshots: list[SnapshotRow] = []
    cut_steps: list[CutStepRow] = []
    """Set only when a match is imported."""
    summary: str | None = None
    images: dict[str, bytes] = {}
    """By SHA-256. An image is stored once, and deleted with the last match that wrote it."""
    fence: int = 0
    """The fencing token of the writer's `Claim` in a cluster, or 0 if the match has had none."""
    staging_id: str | None = None
    """Set by a store that has inserted the new match's rows in earlier transactions."""


class Claim(NamedTuple):
    """The id of the node that owns a match, and the fencing token that its writes must carry."""

    owner: str
    fence: int


class RecordBatch(Struct, frozen=True):
    """Records as parallel lists, read in one transaction with the match's `epoch`."""

    epoch: int
    bodies: list[str]
    hashes: list[str]
    revs: list[int]
    snapshot: SnapshotRow | None = None
    journal_hashes: dict[int, str] = {}
    """By rev, the hashes of the journal entries directly before or between the steps."""


class BranchIndex(NamedTuple):
    """Rewound steps as parallel lists without their bodies, read with the match's `epoch`."""

    epoch: int
    revs: list[int]
    seqs: list[int]
    branches: list[int]
    """The rev of the journal entry that last cut each step."""


class BackupInfo(NamedTuple):
    """A match's epoch and publishable dice secrets in the backup that it was restored from."""

    epoch: int
    timestamp_ms: int
    """The backup's Unix time."""
    publishable_secrets: tuple[str, ...]
    """The dice secrets that no other database can still use for rolls."""


class StoreReader(Protocol):
    """The queries that every store supports."""

    async def read_host_key(self) -> bytes: ...

    async def read_host_link_version(self) -> int: ...

    async def find_match(self, match_id: str) -> MatchRow | None: ...

    async def list_matches(self, offset: int, limit: int) -> list[MatchRow]:
        """Return up to `limit` matches, newest first, skipping the first `offset`."""

    async def count_matches(self) -> int: ...

    async def find_receipt(self, match_id: str, sender: str, request_id: str) -> Receipt | None: ...

    async def read_secret(self, match_id: str, key_number: int) -> str:
        """Return the secret of dice key `key_number`, or raise `SecretMissingError`."""

    async def read_log_until(self, match_id: str, seq: int, code_version: str) -> RecordBatch:
        """Return the latest snapshot before `seq`, and the live steps from there to `seq`.

        Only snapshots of live steps made by `code_version` qualify. No other query fills in
        `RecordBatch.journal_hashes`.
        """

    async def read_live_steps(self, match_id: str, after_seq: int, limit: int) -> RecordBatch:
        """Return the first `limit` live steps that end after `after_seq`."""

    async def read_records(
        self, match_id: str, after_rev: int, limit: int, include_steps: bool
    ) -> RecordBatch:
        """Return the first `limit` records after `after_rev`, in rev order.

        These are journal entries and, if `include_steps`, both live and rewound steps.
        """

    async def read_journal(self, match_id: str, until_rev: int, excluded_kind: str) -> list[str]:
        """Return the journal's bodies up to `until_rev` inclusive, except for `excluded_kind`."""

    async def read_branch_index(self, match_id: str, tip_rev: int) -> BranchIndex:
        """Return the rewound step `tip_rev` and its rewound ancestors, oldest first."""

    async def read_cut_children(self, match_id: str, parent_rev: int) -> RecordBatch:
        """Return the rewound steps whose parent is `parent_rev`, oldest first."""

    async def find_image(self, image_hash: str) -> bytes | None: ...

    async def list_image_hashes(self, match_id: str) -> list[str]:
        """Return the sorted hashes of all images that the match has written."""

    async def find_webhook(self, match_id: str) -> str | None:
        """Return the webhook's URL, or None if the match has none or it is disabled."""

    async def find_webhook_failure(self, match_id: str) -> str | None:
        """Return the cause given to `disable_webhook`, until the webhook is next set."""

    async def find_backup_info(self, match_id: str) -> BackupInfo | None:
        """Return None unless the match was restored from a backup."""


class StoreWriter(Protocol):
    """The operations that modify a store."""

    def commit_write(self, write: MatchWrite) -> Awaitable[None]:
        """Queue `write`, and return an awaitable that completes when it is durable.

        At most one write per match may be in flight.
        """

    async def delete_match(self, match_id: str) -> None: ...

    async def set_webhook(self, match_id: str, url: str | None) -> None:
        """Set the webhook, or remove it if `url` is None. Do nothing if the match is missing."""

    async def disable_webhook(self, match_id: str, url: str, cause: str) -> None:
        """Erase the webhook's URL and store `cause`. Do nothing unless the URL is still `url`."""

    async def update_host_link_version(self, expected_version: int, new_version: int) -> bool:
        """Store `new_version` and return True, if the stored version is `expected_version`."""

    async def add_receipt(
        self, match_id: str, sender: str, request_id: str, receipt: Receipt
    ) -> None:
        """Store `receipt` without a write. Do nothing if it exists or the match does not."""


class Store(StoreReader, StoreWriter, Protocol):
    """A server's read-write store."""

    async def check_health(self) -> None:
        """Raise `StoreError` if the store cannot be read, or if its latest commit failed."""

    async def close(self) -> None: ...


class ReadOnlyStore(StoreReader, Protocol):
    """A store for inspecting a database that a server may be writing."""

    def open_read_transaction(self) -> AbstractAsyncContextManager[None]:
        """Return a context manager in which all reads see the same commit."""

    async def list_integrity_errors(self) -> list[str]:
        """Return the errors that the database engine finds in its own files."""

    async def list_match_ids(self) -> list[str]:
        """Return match ids, oldest first, then those that have steps but no `matches` row."""

    async def has_match(self, match_id: str) -> bool:
        """Return True if the match has a `matches` row or a live step."""

    async def close(self) -> None: ...
