"""The size limits of a match, and the writes that a full match still accepts."""

from skirmish_analysis.review.step_history import get_seat_and_command
from skirmish_protocol.event_log.export import (
    MAX_RECORD_BYTES,
    format_head_line,
    format_header_line,
)
from skirmish_protocol.event_log.journal import Contributed, LinkReplaced, Rewound, Said
from skirmish_protocol.event_log.records import INITIAL_CHAIN_HASH, Record, StepRecord
from skirmish_rules.commands import Concede, EndMatch, LayTable
from skirmish_rules.refusal import RefusalError
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.store.contract import MatchHead

MAX_DICE_KEYS_WHEN_FULL = 100
MAX_LINK_REPLACEMENTS_WHEN_FULL = 100
TABLE_AND_CHAT_SIZE_FRACTION = 3 / 4
PLAY_SIZE_FRACTION = 7 / 8
HEADER_AND_HEAD_BYTES = len(format_header_line(False) + format_head_line(INITIAL_CHAIN_HASH))


def require_capacity(
    previous_head: MatchHead, pending_write: PendingWrite, max_event_count: int
) -> None:
    """Raise `RefusalError` if the match was full at `previous_head` and the write is not exempt."""
    # The size before the write decides. Otherwise a hit, which has more events than a miss, could
    # be refused where the miss would be accepted.
    is_full = previous_head.rev >= max_event_count or (
        max_event_count <= previous_head.seq < pending_write.write.head.seq
    )
    if is_full and not _is_write_exempt(pending_write):
        raise RefusalError(
            "match_full",
            f"This match has reached its limit of {max_event_count:,} events. "
            "The GM can end it, or fork it and play on.",
        )


def require_export_capacity(previous_size: int, size: int, pending_write: PendingWrite) -> None:
    """Raise `RefusalError` unless the match's record can still be imported after the write.

    Tables and chat stop first, to reserve space for play. Play stops next, to reserve space for
    the exempt writes.
    """
    if size <= MAX_RECORD_BYTES * TABLE_AND_CHAT_SIZE_FRACTION:
        return
    if any(_is_table_or_chat(record) for record, _ in pending_write.record_updates):
        raise RefusalError(
            "match_full",
            "This match's record is so large that it has room only for play. "
            "The GM can fork it, which starts a new record.",
        )
    # As for events, the size before the write decides, so that acceptance cannot depend on dice.
    is_full = previous_size >= MAX_RECORD_BYTES * PLAY_SIZE_FRACTION
    # Only an imported record can leave too little space for the exempt writes.
    is_crossing_limit = is_importable_size(previous_size) and not is_importable_size(size)
    if is_crossing_limit or (is_full and not _is_write_exempt(pending_write)):
        raise RefusalError(
            "match_full",
            f"This match's record is too near its limit of {MAX_RECORD_BYTES >> 20} MiB. "
            "The GM can end it, or fork it and play on.",
        )


def is_importable_size(export_size: int) -> bool:
    return export_size + HEADER_AND_HEAD_BYTES <= MAX_RECORD_BYTES


def _is_table_or_chat(record: Record) -> bool:
    if isinstance(record, StepRecord):
        return isinstance(record.command, LayTable)
    return isinstance(record.entry, Said)


def _is_write_exempt(pending_write: PendingWrite) -> bool:
    return any(_is_exempt(record, pending_write) for record, _ in pending_write.record_updates)


def _is_exempt(record: Record, pending_write: PendingWrite) -> bool:
    """Return True if a full match accepts the write that contains `record`.

    The exempt writes are finite. A rewind shortens the live log, which only an ending lengthens,
    and each dice key has at most one ending and one contribution per seat.
    """
    room = pending_write.room
    if isinstance(record, StepRecord):
        # An attack that happens to end the match is not exempt, or acceptance would depend on dice.
        _, command = get_seat_and_command(record)
        return isinstance(command, EndMatch | Concede) and pending_write.state.result is not None
    match record.entry:
        case Rewound(kind="rewind" | "repair"):
            return room.key.number <= MAX_DICE_KEYS_WHEN_FULL
        case LinkReplaced():
            return sum(room.replaced.values()) <= MAX_LINK_REPLACEMENTS_WHEN_FULL
        case Contributed():
            return True
    return False
