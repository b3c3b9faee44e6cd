"""`LiveState`, and `PendingWrite`, which accumulates one write's records until it commits."""

import secrets
from collections.abc import Sequence
from time import time_ns
from typing import Self

from msgspec import Struct

from skirmish_protocol.event_log.export import ChainedRecord
from skirmish_protocol.event_log.journal import (
    JournalEntry,
    KeyCommitted,
    KeyFixed,
    KeyRevealed,
    Recovered,
    Restored,
    Rewound,
    Settled,
    TakebackEnded,
    get_journal_kind,
)
from skirmish_protocol.event_log.record_hash import compute_record_hash
from skirmish_protocol.event_log.records import (
    JournalRecord,
    Record,
    StepRecord,
    encode_record,
)
from skirmish_protocol.event_log.room import Room, apply_journal_entry, compute_commitment
from skirmish_protocol.wire.diffs import compute_diff
from skirmish_protocol.wire.messages import UpdateMessage
from skirmish_protocol.wire.updates import build_update
from skirmish_rules import RULES_VERSION
from skirmish_rules.commands import AnyCommand
from skirmish_rules.dice import KeyedDice
from skirmish_rules.events import Event
from skirmish_rules.state import State
from skirmish_server.history.snapshots import create_snapshot
from skirmish_server.history.summaries import encode_summary, extend_journal_hash
from skirmish_server.store.contract import JournalRow, MatchHead, MatchWrite, StepRow, Truncation


class LogTip(Struct, frozen=True, gc=False):
    """The last step of the live log, without its events, which may contain a whole table."""

    rev: int = 0
    start_seq: int = 0
    seq: int = 0
    roll_count: int = 0
    sender: str = ""
    is_undoable: bool = False
    rules_version: int = RULES_VERSION

    @classmethod
    def from_step(cls, step: StepRecord) -> Self:
        return cls(
            step.rev, step.previous_seq, step.seq, step.rolls, step.by, step.is_undoable, step.rules
        )


class LiveState(Struct, frozen=True):
    """The immutable in-memory state of a match at one revision."""

    head: MatchHead
    tip: LogTip
    state: State
    room: Room
    secret: str
    journal_hash: str = ""
    derived_dice_key: bytes = b""
    """Cached result of `room.key.derive_key(secret)`, or empty if not yet computed."""


def get_timestamp_ms() -> int:
    return time_ns() // 1_000_000


class PendingWrite:
    """The rows and resulting state of one write. Nothing is visible until `write` commits."""

    __slots__ = (
        "_derived_dice_key",
        "_secret",
        "_snapshot_interval",
        "journal_hash",
        "keyed_dice",
        "record_updates",
        "room",
        "sender",
        "state",
        "tip",
        "write",
    )

    def __init__(
        self,
        match_id: str,
        live_state: LiveState,
        sender: str,
        request_id: str,
        snapshot_interval: int,
    ) -> None:
        self.sender = sender
        self.tip = live_state.tip
        self.state = live_state.state
        self.room = live_state.room
        self.journal_hash = live_state.journal_hash
        self._secret = live_state.secret
        self._derived_dice_key = live_state.derived_dice_key
        self.write = MatchWrite(match_id, live_state.head.rev, sender, request_id, live_state.head)
        self.record_updates: list[tuple[Record, UpdateMessage]] = []
        self._snapshot_interval = snapshot_interval
        self.keyed_dice: KeyedDice | None = None

    def to_live_state(self) -> LiveState:
        return LiveState(
            self.write.head,
            self.tip,
            self.state,
            self.room,
            self._secret,
            self.journal_hash,
            self._derived_dice_key,
        )

    def build_summary(self, export_size: int | None) -> str:
        checkpoint = None if export_size is None else (self.write.head.rev, export_size)
        return encode_summary(self.state, self.room, self.journal_hash, checkpoint)

    def needs_summary(self, previous_state: State) -> bool:
        """Return whether the stored summary is outdated, or its checkpoint is due."""
        write = self.write
        return (
            self.state.crews is not previous_state.crews
            or self.state.result is not previous_state.result
            or bool(write.journal_rows or write.snapshots or write.images)
        )

    def create_keyed_dice(self) -> KeyedDice:
        roll_count, room = self.tip.roll_count, self.room
        self._derived_dice_key = self._derived_dice_key or room.key.derive_key(self._secret)
        self.keyed_dice = KeyedDice(
            self._derived_dice_key,
            roll_count,
            room.get_dice_generation(roll_count),
        )
        return self.keyed_dice

    def append_step(
        self,
        command: AnyCommand | None,
        events: Sequence[Event],
        state: State,
        has_rolled: bool,
        replaced_step: StepRecord | None = None,
    ) -> None:
        self._expire_takeback()
        if not self.room.key.fixed and self.keyed_dice and self.keyed_dice.has_rolled:
            self.append_journal_entry(KeyFixed())
        write, tip = self.write, self.tip
        previous_rev, epoch, previous_seq, _ = write.head
        rev, seq = previous_rev + 1, previous_seq + len(events)
        step = StepRecord(
            rev,
            epoch,
            seq,
            tip.rev,
            get_timestamp_ms(),
            self.sender,
            command,
            RULES_VERSION,
            tip.roll_count + has_rolled,
            has_rolled,
            tuple(events),
            replaced_step.rev if replaced_step else 0,
            replaced_step.events if replaced_step else (),
            previous_rules=0 if tip.rules_version == RULES_VERSION else tip.rules_version,
        )
        body, record_hash = self._chain_record(step)
        self.tip = LogTip.from_step(step)
        write.steps.append(StepRow(write.match_id, seq, rev, tip.rev, body, record_hash))
        if seq // self._snapshot_interval > previous_seq // self._snapshot_interval:
            write.snapshots.append(create_snapshot(step, record_hash, state))
        self.record_updates.append((step, build_update(step, compute_diff(self.state, state))))
        self.state = state
        self.update_dice_key()

    def append_journal_entry(self, entry: JournalEntry) -> None:
        self._append_journal_record(entry, self.write.head.epoch, self.state)

    def move_log_tip(
        self,
        entry: Rewound | Restored,
        fork_seq: int,
        tip_step: StepRecord,
        state: State,
        restored_revs: Sequence[int] = (),
    ) -> None:
        """Truncate the live log to `fork_seq`, and continue from `tip_step` in a new epoch."""
        head, previous_room = self.write.head, self.room
        event_count = (head.seq - fork_seq) + (tip_step.seq - fork_seq)
        self.write.truncation = Truncation(
            fork_seq, head.rev + 1, tuple(restored_revs), event_count
        )
        self.tip = LogTip.from_step(tip_step)
        self._append_journal_record(entry, head.epoch + 1, state)
        self._expire_takeback()
        # A restore may have reopened one of these disputes, or returned another ruling on it.
        for dispute in previous_room.disputes:
            if dispute.seq > fork_seq and dispute in self.room.disputes:
                self.append_journal_entry(Settled(dispute.number, "rewound", entry.reason))
        for ruling in previous_room.list_rulings_after(fork_seq):
            if ruling.dispute and not self.room.has_dispute(ruling.dispute):
                self.append_journal_entry(
                    Settled(ruling.dispute.number, "rewound", entry.reason, overturned=True)
                )
        self.update_dice_key()

    def append_recovery_entry(self, entry: Recovered) -> None:
        """Append `entry` and replace the dice key, whose rolls since the backup may be known."""
        self._append_journal_record(entry, entry.epoch, self.state)
        self._secret = ""
        self.update_dice_key()

    def apply_replicated_record(
        self, chained_record: ChainedRecord, tip: LogTip, state: State
    ) -> None:
        """Apply a record that another node has committed, with its resulting `tip` and `state`."""
        (record, body, record_hash), room = chained_record, self.room
        if isinstance(record, JournalRecord):
            room = apply_journal_entry(room, record.rev, record.entry)
            self.journal_hash = extend_journal_hash(
                self.journal_hash, get_journal_kind(record.entry), body
            )
        update = build_update(
            record, compute_diff(self.state, state), compute_diff(self.room, room)
        )
        self.record_updates.append((record, update))
        self.write.head = MatchHead(record.rev, record.epoch, record.seq, record_hash)
        self.tip, self.state, self.room, self._derived_dice_key = tip, state, room, b""

    def _append_journal_record(self, entry: JournalEntry, epoch: int, state: State) -> None:
        rev, entry_kind = self.write.head.rev + 1, get_journal_kind(entry)
        record = JournalRecord(rev, epoch, self.tip.seq, get_timestamp_ms(), self.sender, entry)
        body, record_hash = self._chain_record(record)
        self.write.journal_rows.append(
            JournalRow(self.write.match_id, rev, entry_kind, body, record_hash)
        )
        room, self._derived_dice_key = apply_journal_entry(self.room, rev, entry), b""
        update = build_update(
            record, compute_diff(self.state, state), compute_diff(self.room, room)
        )
        self.record_updates.append((record, update))
        self.state, self.room = state, room
        self.journal_hash = extend_journal_hash(self.journal_hash, entry_kind, body)

    def _chain_record(self, record: Record) -> tuple[str, str]:
        body = encode_record(record)
        record_hash = compute_record_hash(self.write.head.hash, body)
        self.write.head = MatchHead(record.rev, record.epoch, record.seq, record_hash)
        return body, record_hash

    def _expire_takeback(self) -> None:
        if self.room.takeback is not None:
            self.append_journal_entry(TakebackEnded("lapsed"))

    def update_dice_key(self) -> None:
        """Commit a secret dice key if a match in play has none, or reveal it if play is over."""
        dice_key, is_over = self.room.key, self.state.result is not None
        has_secret_key = bool(self._secret) and dice_key.secret is None
        if not dice_key.hash or not (is_over or has_secret_key):
            # The pending takeback's `dice` holds only under the key that it was requested with.
            self._expire_takeback()
            self._secret, has_secret_key = secrets.token_hex(32), True
            self.write.secret = dice_key.number + 1, self._secret
            self.append_journal_entry(
                KeyCommitted(dice_key.number + 1, compute_commitment(self._secret))
            )
        if is_over and has_secret_key:
            self.append_journal_entry(KeyRevealed(self._secret))
