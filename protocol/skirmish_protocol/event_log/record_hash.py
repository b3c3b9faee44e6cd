"""A record's hash in its match's chain. Salted chat is hashed in its redacted form."""

import re

from skirmish_protocol.event_log.chat import decode_chat_record, is_omitted_chat, redact_chat
from skirmish_protocol.event_log.records import (
    CorruptRecordError,
    compute_chain_hash,
    encode_record,
)

_HASH_PATTERN = re.compile("[0-9a-f]{64}")


def compute_record_hash(previous_hash: str, body: str) -> str:
    """Return the hash of the record `body`. Raise `CorruptRecordError` if it is invalid chat."""
    match decode_chat_record(body):
        case record, entry if entry.salt:
            # The redacted form must determine every byte, or an alteration could go undetected.
            if entry.digest or body != encode_record(record):
                raise CorruptRecordError("a chat message is not in its canonical form")
            body = encode_record(redact_chat(record))
    return compute_chain_hash(previous_hash, body)


def is_record_hash_valid(previous_hash: str, body: str, stored_hash: str) -> bool:
    """Return False if `stored_hash` is not the hash of `body` chained to `previous_hash`.

    Any well-formed hash is accepted for omitted chat, which `verify` reports as unchecked.
    """
    try:
        match decode_chat_record(body):
            case record, _ if is_omitted_chat(record):
                return body == encode_record(record) and bool(_HASH_PATTERN.fullmatch(stored_hash))
        return compute_record_hash(previous_hash, body) == stored_hash
    except CorruptRecordError:
        return False
