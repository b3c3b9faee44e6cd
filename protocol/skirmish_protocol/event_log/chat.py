"""Chat privacy: which roles may read a message, and the redacted form that the others receive."""

from hashlib import sha256

from msgspec import json
from msgspec.structs import replace

from skirmish_protocol.event_log.journal import Said
from skirmish_protocol.event_log.records import JournalRecord, Record, decode_journal_record
from skirmish_protocol.links import SPECTATOR
from skirmish_rules.state import GM, State

CHAT_BODY_MARKER = '"entry":{"type":"Said"'
"""Identifies a chat record without decoding it. A JSON string cannot contain a bare quote."""


def can_read_gallery(role: str, state: State) -> bool:
    """Return True if `role` may read the spectators' chat. Every role may read the players'."""
    return role in (GM, SPECTATOR) or state.result is not None


def get_chat_entry(record: Record) -> Said | None:
    if isinstance(record, JournalRecord) and isinstance(record.entry, Said):
        return record.entry
    return None


def decode_chat_record(body: str) -> tuple[JournalRecord, Said] | None:
    """Return the record and its entry if `body` is chat. Raise `CorruptRecordError` if invalid."""
    if CHAT_BODY_MARKER not in body:
        return None
    record = decode_journal_record(body)
    return (record, record.entry) if isinstance(record.entry, Said) else None


def is_gallery_record(record: Record) -> bool:
    entry = get_chat_entry(record)
    return entry is not None and entry.gallery


def is_omitted_chat(record: Record) -> bool:
    """Return True for a redacted message without a digest, whose hash cannot be recomputed."""
    entry = get_chat_entry(record)
    return entry is not None and entry == Said("", "", entry.gallery)


def redact_chat(record: Record) -> Record:
    """Return `record` with a digest instead of any chat message's name, text and salt.

    A message without a salt gets no digest: its hash covers its text.
    """
    entry = get_chat_entry(record)
    if entry is None or not (entry.name or entry.text or entry.salt):
        return record
    digest = sha256(json.encode([entry.salt, entry.name, entry.text])).hexdigest()
    return replace(record, entry=Said("", "", entry.gallery, digest=digest if entry.salt else ""))
