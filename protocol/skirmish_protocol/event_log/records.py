"""Stored records (steps and journal entries): their JSON encoding, decoding and hash chain."""

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple, TypeForm

from msgspec import DecodeError, Struct, ValidationError, json

from skirmish_protocol.event_log.journal import JournalEntry
from skirmish_rules.commands import AnyCommand
from skirmish_rules.events import Event, MatchEnded
from skirmish_rules.validation_errors import describe_json_validation_error

INITIAL_CHAIN_HASH = "0" * 64


class CorruptRecordError(DecodeError):
    """Stored JSON is malformed, nested too deeply or does not match its expected type."""


class Position(NamedTuple):
    """A point in a match's history. Later positions compare greater.

    A rewind reuses `seq` values and increments `epoch`.
    """

    epoch: int
    seq: int


class StepRecord(Struct, frozen=True, tag="Step", omit_defaults=True):
    """One command and the events that it produced."""

    rev: int
    epoch: int
    seq: int
    """The seq of the step's last event."""
    parent: int
    """The rev of the preceding step, or 0 for the opening step."""
    at: int
    """Unix time in milliseconds."""
    by: str
    command: AnyCommand | None
    """None for the step that opens the match."""
    rules: int
    rolls: int
    """The number of steps that rolled dice, among this step and its ancestors."""
    rolled: bool
    events: tuple[Event, ...]
    dice_from: int = 0
    """For an attack that the GM re-resolved, the rev of the step whose dice it reuses."""
    replaced_events: tuple[Event, ...] = ()
    """The events of step `dice_from`, to describe what changed. Empty before rules version 4."""
    previous_rules: int = 0
    """The parent's rules version, on the first step after an upgrade changed it."""

    @property
    def previous_seq(self) -> int:
        """The seq of the event that precedes this step."""
        return self.seq - len(self.events)

    @property
    def is_undoable(self) -> bool:
        """True if its sender may undo it: it rolled no dice and did not open or end the match."""
        return self.parent > 0 and not self.rolled and type(self.events[-1]) is not MatchEnded


class JournalRecord(Struct, frozen=True, tag="Note"):
    """A journal entry with its position, timestamp and sender."""

    rev: int
    epoch: int
    seq: int
    """With `epoch`, the position after the entry has been applied."""
    at: int
    by: str
    entry: JournalEntry


Record = StepRecord | JournalRecord


def create_decoder[T](target_type: TypeForm[T]) -> Callable[[str], T]:
    """Return a function that decodes JSON as `target_type` or raises `CorruptRecordError`."""
    decode_json = json.Decoder(target_type).decode

    def decode_text(text: str) -> T:
        try:
            value: T = decode_json(text)
        except ValidationError as error:
            cause = describe_json_validation_error(error, text, target_type)
            raise CorruptRecordError(cause) from None
        except (DecodeError, RecursionError) as error:
            raise CorruptRecordError(str(error)) from None
        return value

    return decode_text


decode_record = create_decoder(Record)
decode_step_record = create_decoder(StepRecord)
decode_journal_record = create_decoder(JournalRecord)
_encode_json = json.Encoder().encode


def encode_record(record: Record) -> str:
    return _encode_json(record).decode()


def compute_chain_hash(previous_hash: str, body: str) -> str:
    return sha256((previous_hash + body).encode()).hexdigest()


def is_chain_hash_valid(previous_hash: str, body: str, stored_hash: str) -> bool:
    """Return True if `stored_hash` is the hash of `body` chained to `previous_hash`."""
    return compute_chain_hash(previous_hash, body) == stored_hash
