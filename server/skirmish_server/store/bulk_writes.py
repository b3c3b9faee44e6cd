"""Detection and paging of writes that are large enough to delay other matches' commits."""

from collections.abc import Iterator

from msgspec.structs import replace

from skirmish_server.store.contract import MatchWrite

ROW_FIELDS = ("steps", "cut_steps", "journal_rows", "snapshots")
"""The lists in `MatchWrite` that grow with the length of an imported log."""

MAX_PAGE_ROWS = 500
MAX_PAGE_CHARACTERS = 2**19
MIN_BULK_TRUNCATION_EVENTS = 2000


def is_bulk_import(write: MatchWrite) -> bool:
    """Return True if `write` creates a match with more rows than one page holds."""
    return (
        write.new_match_row is not None
        and sum(len(getattr(write, field_name)) for field_name in ROW_FIELDS) > MAX_PAGE_ROWS
    )


def is_bulk_truncation(write: MatchWrite) -> bool:
    truncation = write.truncation
    return truncation is not None and truncation.event_count >= MIN_BULK_TRUNCATION_EVENTS


def omit_rows(write: MatchWrite) -> MatchWrite:
    return replace(write, **{field_name: [] for field_name in ROW_FIELDS})


def iter_row_pages(write: MatchWrite) -> Iterator[MatchWrite]:
    """Yield copies of `write` that each hold one page of its rows, and no image."""
    empty_write = replace(omit_rows(write), images={})
    for field_name in ROW_FIELDS:
        rows: list[object] = []
        character_count = 0
        for row in getattr(write, field_name):
            if len(rows) >= MAX_PAGE_ROWS or character_count >= MAX_PAGE_CHARACTERS:
                yield replace(empty_write, **{field_name: rows})
                rows, character_count = [], 0
            rows.append(row)
            character_count += len(row.state if field_name == "snapshots" else row.body)
        if rows:
            yield replace(empty_write, **{field_name: rows})
