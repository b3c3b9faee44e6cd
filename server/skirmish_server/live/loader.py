"""Loading of a match's `LiveState` from the store."""

from functools import lru_cache
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from skirmish_protocol.event_log.journal import Cut
from skirmish_protocol.event_log.records import (
    CorruptRecordError,
    compute_chain_hash,
    decode_journal_record,
)
from skirmish_protocol.event_log.room import DiceKey, Room, apply_journal_entry, compute_commitment
from skirmish_rules.state import State
from skirmish_server.history.replay import CorruptLogError, HistoricalState, load_state_at
from skirmish_server.history.summaries import UNHASHED_ENTRY_KIND, StoredSummary, decode_summary
from skirmish_server.live.match import create_no_such_match_error
from skirmish_server.live.pending_write import LiveState, LogTip
from skirmish_server.store.contract import MatchRow, SecretMissingError, Store
from skirmish_server.workers.time_slices import iter_in_slices

INTERN_CACHE_SIZE = 256
MAX_INTERNED_BYTES = 16 * 1024


async def require_match_row(store: Store, match_id: str) -> MatchRow:
    row = await store.find_match(match_id)
    if row is None:
        raise create_no_such_match_error()
    return row


async def load_live_state(store: Store, row: MatchRow) -> LiveState | None:
    """Return the match at `row.head`, or None if another node has rewound it since `row` was read.

    A corrupt log is loaded up to its last valid step, and `room.damage` records the lost range.
    """
    room, journal_hash, is_journal_valid = await _replay_journal(
        await store.read_journal(row.id, row.head.rev, UNHASHED_ENTRY_KIND), decode_summary(row)
    )
    historical_state = await _load_last_valid_state(store, row)
    if historical_state.epoch != row.head.epoch:
        return None
    if (last_valid_seq := historical_state.step.seq) != row.head.seq:
        corrupt_step_batch = await store.read_live_steps(row.id, last_valid_seq, limit=row.head.seq)
        room = replace(
            room, damage=Cut(last_valid_seq, row.head.seq, max(corrupt_step_batch.revs, default=0))
        )
    secret = await _load_dice_secret(store, row, room.key) if is_journal_valid else ""
    if compute_commitment(secret) != room.key.hash:
        # The lost records may have revealed the key, so the repair creates one with a new number.
        corrupt_range = room.damage or Cut(
            last_valid_seq, last_valid_seq, historical_state.step.rev
        )
        room, secret = (
            replace(room, key=DiceKey(row.head.rev, fixed=True), damage=corrupt_range),
            "",
        )
    head = row.head._replace(seq=last_valid_seq)
    return LiveState(
        head,
        LogTip.from_step(historical_state.step),
        _intern_state(historical_state.state),
        room,
        secret,
        journal_hash,
    )


async def _replay_journal(
    journal_bodies: list[str], stored_summary: StoredSummary
) -> tuple[Room, str, bool]:
    """Return the room, the journal hash, and whether the journal matches `stored_summary`."""
    room, journal_hash, is_decodable = Room(), "", True
    async for body in iter_in_slices(journal_bodies):
        journal_hash = compute_chain_hash(journal_hash, body)
        try:
            record = decode_journal_record(body)
        except CorruptRecordError:
            is_decodable = False
        else:
            room = apply_journal_entry(room, record.rev, record.entry)
    # A replaced link stays revoked, even if its journal entry is corrupt or missing.
    room = replace(
        room,
        replaced=room.replaced | stored_summary.replaced,
        link_versions=room.link_versions | stored_summary.get_link_versions(),
    )
    return (
        room,
        journal_hash,
        is_decodable
        if stored_summary.journal_hash is None
        else journal_hash == stored_summary.journal_hash,
    )


async def _load_dice_secret(store: Store, row: MatchRow, dice_key: DiceKey) -> str:
    try:
        return dice_key.secret or await store.read_secret(row.id, dice_key.number)
    except SecretMissingError:
        return ""


async def _load_last_valid_state(store: Store, row: MatchRow) -> HistoricalState:
    seq = row.head.seq
    while True:
        try:
            return await load_state_at(store, row.id, seq)
        except CorruptLogError as error:
            if not 0 < error.last_valid_seq < seq:
                raise
            seq = error.last_valid_seq


def _intern_state(state: State) -> State:
    """Return `state` with shared instances of its profiles, table, mission and options.

    Most matches use equal values, so this saves memory.
    """
    figures = {
        figure_id: replace(figure, profile=_intern_struct(figure.profile))
        for figure_id, figure in state.figures.items()
    }
    return replace(
        state,
        options=_intern_struct(state.options),
        table=_intern_struct(table) if (table := state.table) and not table.is_large else table,
        mission=state.mission and _intern_struct(state.mission),
        figures=figures,
    )


def _intern_struct[S: Struct](struct: S) -> S:
    encoded_struct = msgpack.encode(struct)
    return (
        _decode_struct_cached(type(struct), encoded_struct)
        if len(encoded_struct) <= MAX_INTERNED_BYTES
        else struct
    )


@lru_cache(INTERN_CACHE_SIZE)
def _decode_struct_cached(struct_type: Any, encoded_struct: bytes) -> Any:
    return msgpack.decode(encoded_struct, type=struct_type)
