"""Converting a stored record to the update message that clients receive."""

from msgspec.structs import replace

from skirmish_protocol.event_log.chat import get_chat_entry, is_gallery_record, redact_chat
from skirmish_protocol.event_log.records import Record, StepRecord
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.codec import pack_events
from skirmish_protocol.wire.diffs import RawValue
from skirmish_protocol.wire.messages import Noted, Stepped, UpdateMessage
from skirmish_protocol.wire.record_descriptions import describe_record
from skirmish_rules.state import State


def redact_gallery(record: Record) -> Record:
    """Return `record` as it is sent to a role that may not read the spectators' chat."""
    return redact_chat(record) if is_gallery_record(record) else record


def build_update(
    record: Record, state_diff: RawValue | None = None, room_diff: RawValue | None = None
) -> UpdateMessage:
    if isinstance(record, StepRecord):
        events = pack_events(record.events)
        return Stepped(record.rev, record.epoch, record.seq, record.by, events, state_diff)
    return Noted(
        record.rev,
        record.epoch,
        record.seq,
        record.by,
        record.at,
        record.entry,
        state_diff,
        room_diff,
    )


def add_description(
    update: UpdateMessage, record: Record, state: State, room: Room
) -> UpdateMessage:
    chat_entry = get_chat_entry(record)
    is_redacted = chat_entry is not None and not chat_entry.text
    return replace(update, words=[] if is_redacted else describe_record(record, state, room))
