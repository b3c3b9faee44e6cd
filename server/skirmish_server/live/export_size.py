"""The size of a match's export, measured from a checkpoint so that no write reads its whole log."""

from skirmish_protocol.event_log.export import format_image_line, format_record_lines
from skirmish_protocol.event_log.records import INITIAL_CHAIN_HASH
from skirmish_server.history.summaries import decode_summary
from skirmish_server.store.contract import MatchWrite, Store

SCAN_PAGE_SIZE = 200

_LINE_OVERHEAD_BYTES = len(format_record_lines([""], [INITIAL_CHAIN_HASH]))


async def load_export_size(store: Store, match_id: str) -> int:
    """Return the bytes in the export's record and image lines."""
    row = await store.find_match(match_id)
    rev, size = (row and decode_summary(row).export_checkpoint) or (0, 0)
    # A write that adds an image stores a checkpoint, so only records can follow one.
    for image_hash in () if rev else await store.list_image_hashes(match_id):
        size += len(format_image_line(await store.find_image(image_hash) or b""))
    while (
        batch := await store.read_records(match_id, rev, SCAN_PAGE_SIZE, include_steps=True)
    ).revs:
        size, rev = size + sum(map(_measure_record_line, batch.bodies)), batch.revs[-1]
    return size


def measure_written_lines(write: MatchWrite) -> int:
    """Return the number of bytes that `write` adds to its match's export."""
    size = 0
    for rows in (write.steps, write.cut_steps, write.journal_rows):
        for row in rows:
            size += _measure_record_line(row.body)
    for image in write.images.values():
        size += len(format_image_line(image))
    return size


def _measure_record_line(body: str) -> int:
    return len(body.encode()) + _LINE_OVERHEAD_BYTES
