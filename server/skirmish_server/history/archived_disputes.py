"""Finds the disputes and rulings that were cut with a branch's steps, and return with them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress

from skirmish_protocol.event_log.journal import OpenDispute, Restored, Rewound, StandingRuling
from skirmish_protocol.event_log.records import (
    CorruptRecordError,
    JournalRecord,
    decode_journal_record,
)
from skirmish_protocol.event_log.room import Room, apply_journal_entry
from skirmish_server.store.contract import BranchIndex


def collect_archived_disputes(
    journal_bodies: Iterable[str], index: BranchIndex, fork_seq: int
) -> tuple[tuple[OpenDispute, ...], tuple[StandingRuling, ...]]:
    """Return the open disputes and the rulings that each step of `index` had when last cut.

    `fork_seq` is the seq at which the first step of `index` starts.
    """

    def is_restored(seq: int, branch_number: int) -> bool:
        return (
            fork_seq < seq <= index.seqs[-1]
            and index.branches[bisect_left(index.seqs, seq)] == branch_number
        )

    disputes: list[OpenDispute] = []
    rulings: list[StandingRuling] = []
    room = Room()
    for record in _iter_decodable_records(journal_bodies):
        if isinstance(record.entry, Rewound | Restored) and (cut := record.entry.cut):
            disputes += (
                dispute
                for dispute in room.list_disputes_after(cut.after)
                if is_restored(dispute.seq, record.rev)
            )
            rulings += (
                ruling
                for ruling in room.list_rulings_after(cut.after)
                if ruling.dispute and is_restored(ruling.seq, record.rev)
            )
        room = apply_journal_entry(room, record.rev, record.entry)
    return tuple(disputes), tuple(rulings)


def _iter_decodable_records(journal_bodies: Iterable[str]) -> Iterator[JournalRecord]:
    for body in journal_bodies:
        with suppress(CorruptRecordError):
            yield decode_journal_record(body)
