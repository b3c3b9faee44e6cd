"""A match's stored summary and settings, used to list it and check tokens without loading it."""

import logging

from msgspec import field, json

from skirmish_analysis.text.result import list_result_notes
from skirmish_protocol.event_log.journal import Said, get_journal_kind
from skirmish_protocol.event_log.records import (
    CorruptRecordError,
    compute_chain_hash,
    create_decoder,
)
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.messages import Summary
from skirmish_protocol.wire.requests import Settings
from skirmish_rules.state import State
from skirmish_server.store.contract import MatchRow

log = logging.getLogger(__name__)

UNHASHED_ENTRY_KIND = get_journal_kind(Said)
"""Chat is not needed to load a match, so it is excluded from the journal hash."""


class StoredSummary(Summary, frozen=True):
    journal_hash: str | None = field(default=None, name="seal")
    """A separate chain: checking the journal by the main hash chain would read every step."""
    link_versions: dict[str, int] = field(default_factory=dict)
    """A restore from a backup can raise these above the journal's."""
    export_checkpoint: tuple[int, int] | None = None
    """A rev, and the bytes in the export's record and image lines up to it."""

    def get_link_versions(self) -> dict[str, int]:
        """Return `link_versions`, with the count in `replaced` for a link that has no version."""
        return self.replaced | self.link_versions


_decode_summary_json = create_decoder(StoredSummary)
_decode_settings_json = create_decoder(Settings)


def encode_summary(
    state: State, room: Room, journal_hash: str, export_checkpoint: tuple[int, int] | None
) -> str:
    crew_names = {seat: crew.name for seat, crew in state.crews.items()}
    summary = StoredSummary(
        crew_names,
        room.names,
        state.turn.round,
        state.result,
        room.replaced,
        tuple(list_result_notes(state, room.list_bot_takeovers())),
        journal_hash=journal_hash,
        link_versions=room.link_versions,
        export_checkpoint=export_checkpoint,
    )
    return json.encode(summary).decode()


def extend_journal_hash(journal_hash: str, kind: str, body: str) -> str:
    """Return `journal_hash` chained with `body`, or unchanged for `UNHASHED_ENTRY_KIND`."""
    return journal_hash if kind == UNHASHED_ENTRY_KIND else compute_chain_hash(journal_hash, body)


def decode_summary(row: MatchRow) -> StoredSummary:
    """Decode `row.summary`. If it is corrupt, log a warning and return an empty summary.

    The match's next write of its summary repairs it.
    """
    try:
        return _decode_summary_json(row.summary)
    except CorruptRecordError as error:
        _log_corrupt_column(row, "summary", error)
        return StoredSummary({}, {}, 0, None, {})


def decode_settings(row: MatchRow) -> Settings:
    """Decode `row.settings`. If they are corrupt, log a warning and return the defaults.

    One corrupt match must not prevent listing the others, and the host may want to delete it.
    """
    try:
        return _decode_settings_json(row.settings)
    except CorruptRecordError as error:
        _log_corrupt_column(row, "settings", error)
        return Settings()


def _log_corrupt_column(row: MatchRow, column: str, error: CorruptRecordError) -> None:
    log.warning(
        "A corrupt column was read as its default",
        extra={"match": row.id, "column": column, "cause": str(error)},
    )
