"""Handlers for queries on the log: past states, and pages of steps, updates or a branch."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from math import inf

from msgspec.structs import replace

from skirmish_analysis.text.conditions import get_conditions_by_figure
from skirmish_protocol.event_log.chat import can_read_gallery
from skirmish_protocol.event_log.records import Record, StepRecord
from skirmish_protocol.wire.codec import encode_message
from skirmish_protocol.wire.messages import (
    ArchivedStep,
    Page,
    PastState,
    Stepped,
    UpdateMessage,
)
from skirmish_protocol.wire.requests import (
    GetBranch,
    GetHistory,
    GetState,
    GetUpdates,
    Request,
)
from skirmish_protocol.wire.updates import add_description, build_update, redact_gallery
from skirmish_rules.state import State
from skirmish_server.history.branches import create_unknown_step_error
from skirmish_server.history.replay import (
    CorruptLogError,
    iter_valid_records,
    iter_verified_steps,
    load_live_steps,
    load_predecessor_hashes,
    load_state_in_range,
)
from skirmish_server.live.match import Match
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.time_slices import collect_in_slices, iter_in_slices


async def handle_get_state(
    match: Match, websocket: WebSocketConnection, request: GetState
) -> PastState:
    if request.rev is not None:
        return await _load_state_by_rev(match, websocket, request, request.rev)
    historical_state = await load_state_in_range(
        match.store, match.id, request.seq, match.live_state.head.seq
    )
    conditions = get_conditions_by_figure(historical_state.state) if websocket.include_text else {}
    return PastState(
        request.id,
        historical_state.epoch,
        historical_state.step.seq,
        historical_state.state,
        conditions,
    )


async def _load_state_by_rev(
    match: Match, websocket: WebSocketConnection, request: GetState, rev: int
) -> PastState:
    reader = match.branch_reader
    step = await reader.load_step(rev)
    if request.seq != step.seq or request.epoch not in (None, step.epoch):
        raise create_unknown_step_error()
    index = await match.store.read_branch_index(match.id, rev)
    state = await reader.replay_index(index, rev, step.seq)
    archived_step = None
    if index.revs:
        update = _build_page_update(match, websocket, step, state)
        assert isinstance(update, Stepped)
        fork_seq = (await reader.load_step(index.revs[0])).previous_seq
        archived_step = ArchivedStep(update, index.branches[-1], fork_seq)
    conditions = get_conditions_by_figure(state) if websocket.include_text else {}
    return PastState(request.id, index.epoch, step.seq, state, conditions, archived_step)


async def handle_get_history(
    match: Match, websocket: WebSocketConnection, request: GetHistory
) -> Page:
    live_state = match.live_state
    record_batch = await load_live_steps(
        match.store, match.id, request.after, match.limits.page_records + 1
    )
    valid_step_count = (
        bisect_right(record_batch.revs, live_state.tip.rev) if live_state.room.damage else None
    )
    steps = islice(iter_verified_steps(record_batch, request.after), valid_step_count)
    return await _build_page(
        match, websocket, request, record_batch.epoch, _iter_steps_until(request.until, steps)
    )


def _iter_steps_until(until_seq: int | None, steps: Iterator[StepRecord]) -> Iterator[StepRecord]:
    """Yield `steps` up to `until_seq`, without reading the next step, which may be corrupt."""
    for step in steps:
        if until_seq is None or step.seq <= until_seq:
            yield step
        if until_seq is not None and step.seq >= until_seq:
            return


async def handle_get_updates(
    match: Match, websocket: WebSocketConnection, request: GetUpdates
) -> Page:
    limit, after_rev = match.limits.page_records + 1, request.after
    until_rev = inf if request.until is None else request.until
    while True:
        record_batch = await match.store.read_records(match.id, after_rev, limit, request.steps)
        if request.steps:
            record_batch = await load_predecessor_hashes(match.store, match.id, record_batch)
        records = await collect_in_slices(
            takewhile(lambda record: record.rev <= until_rev, iter_valid_records(record_batch)),
        )
        # Only a step from an earlier epoch can have been cut.
        earlier_steps = [
            record
            for record in records[: match.limits.page_records]
            if isinstance(record, StepRecord) and record.epoch < record_batch.epoch
        ]
        states = await _load_own_states(match, websocket, earlier_steps)
        page = await _build_page(
            match, websocket, request, record_batch.epoch, iter(records), states
        )
        has_more = len(record_batch.revs) == limit and record_batch.revs[-1] <= until_rev
        # Skip a page of only corrupt records, which would give the client no rev to resume from.
        if page.updates or not has_more:
            return replace(page, more=has_more or page.more)
        after_rev = record_batch.revs[-1]


async def handle_get_branch(
    match: Match, websocket: WebSocketConnection, request: GetBranch
) -> Page:
    index = await match.branch_reader.load_index(request.branch, match.live_state.head.epoch)
    steps = await anext(match.branch_reader.iter_pages(index, request.after), list[StepRecord]())
    states = await _load_own_states(match, websocket, steps)
    page = await _build_page(match, websocket, request, index.epoch, iter(steps), states)
    return replace(page, more=bool(steps) and page.updates[-1].rev != index.revs[-1])


async def _load_own_states(
    match: Match, websocket: WebSocketConnection, steps: list[StepRecord]
) -> dict[int, State]:
    """Return the states that describe `steps`. The live state may give an id to another figure."""
    return await match.branch_reader.load_states(steps) if websocket.include_text else {}


def _build_page_update(
    match: Match, websocket: WebSocketConnection, record: Record, state: State
) -> UpdateMessage:
    update = build_update(record)
    if not websocket.include_text:
        return update
    return add_description(update, record, state, match.live_state.room)


async def _build_page(
    match: Match,
    websocket: WebSocketConnection,
    request: Request,
    epoch: int,
    records: Iterator[Record],
    states_by_rev: Mapping[int, State] = frozendict(),
) -> Page:
    """Build a page of `records`, each described from its `states_by_rev` or the live state."""
    page_size, live_game_state = match.limits.page_records, match.live_state.state
    if not can_read_gallery(websocket.role, live_game_state):
        records = map(redact_gallery, records)
    updates: list[UpdateMessage] = []
    remaining_bytes = match.limits.page_bytes
    try:
        async for record in iter_in_slices(islice(records, page_size)):
            state = states_by_rev.get(record.rev, live_game_state)
            updates.append(_build_page_update(match, websocket, record, state))
            if (remaining_bytes := remaining_bytes - len(encode_message(updates[-1]))) <= 0:
                break
        has_more = next(records, None) is not None
    except CorruptLogError:
        # Send the valid records first. The request for the next page is then refused.
        if not (has_more := bool(updates)):
            raise
    return Page(request.id, epoch, updates, has_more)
