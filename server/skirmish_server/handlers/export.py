"""Handler that exports a match record, one page per request."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple, Self

from skirmish_protocol.event_log.chat import (
    CHAT_BODY_MARKER,
    can_read_gallery,
    decode_chat_record,
    redact_chat,
)
from skirmish_protocol.event_log.export import (
    format_head_line,
    format_header_line,
    format_image_line,
    format_record_lines,
    needs_chat_format,
)
from skirmish_protocol.event_log.records import CorruptRecordError, encode_record
from skirmish_protocol.wire.messages import Exported
from skirmish_protocol.wire.requests import Export
from skirmish_rules.refusal import RefusalError
from skirmish_server.live.loader import require_match_row
from skirmish_server.live.match import Match
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.time_slices import collect_in_slices

CURSOR_STRIDE = 2**24


class _ExportCursor(NamedTuple):
    """The progress of an export, which clients hold as one integer."""

    image_number: int
    """0 while records remain, and then the 1-based number of the next image."""
    last_rev: int
    """The head when the export began. A later record might need a newer format than the header."""
    sent_rev: int

    @classmethod
    def from_int(cls, value: int) -> Self:
        high_bits, sent_rev = divmod(value, CURSOR_STRIDE)
        return cls(*divmod(high_bits, CURSOR_STRIDE), sent_rev)

    def to_int(self) -> int:
        return (self.image_number * CURSOR_STRIDE + self.last_rev) * CURSOR_STRIDE + self.sent_rev


class _RecordPage(NamedTuple):
    lines: str
    last_rev: int
    last_hash: str
    has_more: bool


async def handle_export(match: Match, websocket: WebSocketConnection, request: Export) -> Exported:
    """Return the next page of an export: first the records, then one page per image."""
    store, cursor, header_line = match.store, _ExportCursor.from_int(request.after), ""
    redact_body = partial(
        _redact_body,
        include_table_chat=request.with_chat,
        include_gallery=request.with_chat
        and can_read_gallery(websocket.role, match.live_state.state),
    )
    if not request.after:
        cursor = cursor._replace(last_rev=(await require_match_row(store, match.id)).head.rev)
        header_line = await _build_header_line(match, cursor.last_rev, redact_body)
    image_hashes = await store.list_image_hashes(match.id)
    if cursor.image_number > len(image_hashes):
        raise _create_bad_cursor_error()
    # Each image's page reads the last record again for its hash, which ends the file.
    page = await _read_record_page(match, cursor, redact_body)
    if cursor.image_number:
        text = format_image_line(
            await store.find_image(image_hashes[cursor.image_number - 1]) or b""
        )
    else:
        text = header_line + page.lines
        if page.has_more:
            return Exported(request.id, text, cursor._replace(sent_rev=page.last_rev).to_int())
    if cursor.image_number < len(image_hashes):
        next_cursor = _ExportCursor(cursor.image_number + 1, page.last_rev, page.last_rev - 1)
        return Exported(request.id, text, next_cursor.to_int())
    return Exported(request.id, text + format_head_line(page.last_hash), next=None)


async def _build_header_line(match: Match, last_rev: int, redact_body: Callable[[str], str]) -> str:
    journal_bodies = await match.store.read_journal(match.id, last_rev, excluded_kind="")
    has_redactable_chat = any(
        await collect_in_slices(map(needs_chat_format, map(redact_body, journal_bodies)))
    )
    image_hashes = await match.store.list_image_hashes(match.id)
    return format_header_line(bool(image_hashes), has_redactable_chat)


async def _read_record_page(
    match: Match, cursor: _ExportCursor, redact_body: Callable[[str], str]
) -> _RecordPage:
    limit = min(match.limits.page_records + 1, max(cursor.last_rev - cursor.sent_rev, 0))
    record_batch = await match.store.read_records(
        match.id, cursor.sent_rev, limit, include_steps=True
    )
    cumulative_sizes = list(accumulate(map(len, record_batch.bodies)))
    remaining_count = bisect_right(record_batch.revs, cursor.last_rev)
    record_count = min(
        remaining_count,
        match.limits.page_records,
        bisect_left(cumulative_sizes, match.limits.page_bytes) + 1,
    )
    if not record_count:
        raise _create_bad_cursor_error()
    hashes = record_batch.hashes[:record_count]
    lines = format_record_lines(map(redact_body, record_batch.bodies[:record_count]), hashes)
    return _RecordPage(
        lines, record_batch.revs[record_count - 1], hashes[-1], record_count < remaining_count
    )


def _redact_body(body: str, include_table_chat: bool, include_gallery: bool) -> str:
    """Return the stored record `body`, redacted if it is chat that the export excludes."""
    try:
        match decode_chat_record(body):
            case record, entry if not (include_gallery if entry.gallery else include_table_chat):
                return encode_record(redact_chat(record))
    except CorruptRecordError:
        # A corrupt message may still be legible, and its audience is unknown.
        return body if include_gallery else body.partition(CHAT_BODY_MARKER)[0]
    return body


def _create_bad_cursor_error() -> RefusalError:
    return RefusalError("bad_position", "The record has no such part. Start the export again.")
