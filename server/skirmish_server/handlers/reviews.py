"""Handlers that analyze past play: step reviews, what-if comparisons and match reports."""

from msgspec.structs import replace

from skirmish_analysis.preview.preview import preview_command
from skirmish_analysis.review.corrections import get_step_modifiers
from skirmish_analysis.review.report import MatchReport, build_match_report
from skirmish_analysis.review.step_history import get_seat_and_command
from skirmish_analysis.review.what_if import (
    WhatIfReport,
    build_what_if_report,
    describe_step_by_system,
)
from skirmish_protocol.event_log.records import CorruptRecordError, StepRecord, decode_step_record
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.messages import Compared, Reported, Review
from skirmish_protocol.wire.requests import GetReport, GetReview, GetWhatIf
from skirmish_protocol.wire.step_descriptions import describe_step
from skirmish_rules import presets
from skirmish_rules.commands import FigureCommand
from skirmish_rules.damage import System
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_server.history.replay import (
    iter_verified_steps,
    load_live_steps,
    load_state_at,
    load_step_at,
)
from skirmish_server.live.match import Match
from skirmish_server.store.contract import RecordBatch
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process
from skirmish_server.workers.serialization import Serialized, preencode_field
from skirmish_server.workers.workload import Workload

LOG_PAGE_SIZE = 500


async def handle_get_review(
    match: Match, websocket: WebSocketConnection, request: GetReview
) -> Review:
    epoch = match.live_state.head.epoch
    step = await load_step_at(match.store, match.id, request.seq)
    historical_state = await load_state_at(match.store, match.id, step.previous_seq or step.seq)
    if historical_state.epoch != epoch:
        raise RefusalError("stale", "The match has been rewound. Look at the log and try again.")
    player_names = match.live_state.room.player_names
    return await match.compute(
        _build_review,
        historical_state.state,
        request.id,
        step,
        player_names,
        min_workload=Workload.SHORT,
    )


async def handle_get_what_if(
    match: Match, websocket: WebSocketConnection, request: GetWhatIf
) -> Compared:
    system = presets.require_choice(
        "system", presets.get_available_systems(match.live_state.state.options), request.system
    )
    return Compared(
        request.id,
        await run_in_process(_compute_what_if_from_log, await _load_full_log(match), system),
    )


async def handle_get_report(
    match: Match, websocket: WebSocketConnection, request: GetReport
) -> Reported:
    pages, room = await _load_full_log(match), match.live_state.room
    return Reported(request.id, await run_in_process(_build_report_from_log, pages, room))


def _build_review(
    previous_state: State, request_id: str, step: StepRecord, player_names: dict[str, str]
) -> Review:
    seat, command = get_seat_and_command(step)
    preview = None
    if isinstance(command, FigureCommand):
        preview = replace(preview_command(previous_state, seat, command), objection=None)
    modifiers = get_step_modifiers(previous_state, step)
    system_outcomes = describe_step_by_system(
        previous_state, step, list(presets.get_available_systems(previous_state.options).values())
    )
    text_lines = describe_step(
        step,
        previous_state if step.command is None else replay_events(step.events, previous_state),
        player_names,
    )
    return Review(
        request_id,
        step.previous_seq,
        step.seq,
        previous_state,
        text_lines,
        preview,
        modifiers.situation,
        modifiers.second,
        system_outcomes,
        modifiers.caught,
        modifiers.throw,
    )


def _compute_what_if_from_log(pages: list[Serialized[RecordBatch]], system: System) -> WhatIfReport:
    return preencode_field(build_what_if_report(_decode_steps(pages), system))


def _build_report_from_log(pages: list[Serialized[RecordBatch]], room: Room) -> MatchReport:
    events = [event for step in _decode_steps(pages) for event in step.events]
    report = build_match_report(
        events, replay_events(events), room.player_names, room.list_bot_takeovers()
    )
    return preencode_field(report)


def _decode_steps(pages: list[Serialized[RecordBatch]]) -> list[StepRecord]:
    steps: list[StepRecord] = []
    for page in pages:
        steps += iter_verified_steps(page.load_value(), steps[-1].seq if steps else 0)
    return steps


async def _load_full_log(match: Match) -> list[Serialized[RecordBatch]]:
    """Read the live log in pages: one query would delay every other match's reads."""
    pages: list[Serialized[RecordBatch]] = []
    after_seq, epochs = 0, set()
    while True:
        record_batch = await load_live_steps(match.store, match.id, after_seq, LOG_PAGE_SIZE)
        epochs.add(record_batch.epoch)
        if len(epochs) > 1:
            raise RefusalError("stale", "The match has just been rewound. Try again.")
        pages.append(Serialized.from_value(record_batch))
        if len(record_batch.bodies) < LOG_PAGE_SIZE:
            return pages
        try:
            last_seq = decode_step_record(record_batch.bodies[-1]).seq
        except CorruptRecordError:
            last_seq = 0
        # The last step is corrupt. The worker reports the first such step, which may be earlier.
        if last_seq <= after_seq:
            return pages
        after_seq = last_seq
