"""The frames that announce a committed write, as each role may see it."""

from functools import cache, partial

from skirmish_analysis.text.conditions import get_conditions_by_figure, list_changed_figure_ids
from skirmish_protocol.event_log.chat import can_read_gallery, is_gallery_record
from skirmish_protocol.event_log.records import JournalRecord, Record
from skirmish_protocol.wire.diffs import compute_diff
from skirmish_protocol.wire.messages import Described, Heartbeat, UpdateMessage
from skirmish_protocol.wire.updates import add_description, build_update, redact_gallery
from skirmish_rules.state import State
from skirmish_server.live.broadcast import Broadcaster, FrameBuilder
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.transport.websocket import WebSocketConnection, encode_frame


def broadcast_commit(
    broadcaster: Broadcaster,
    previous_state: State,
    pending_write: PendingWrite,
    sender: WebSocketConnection | None,
) -> None:
    """Send the updates of `pending_write`, redacted for each role that may not read the gallery."""
    record_updates = pending_write.record_updates
    build_frames = partial(_build_commit_frames, previous_state, pending_write)
    builders_by_role: dict[str, FrameBuilder] = {}
    if any(is_gallery_record(record) for record, _ in record_updates):
        redacted_updates = [_redact_update(*record_update) for record_update in record_updates]
        build_redacted_frames = cache(partial(build_frames, redacted_updates))
        builders_by_role = {
            role: build_redacted_frames
            for role in broadcaster.get_local_presence()
            if not can_read_gallery(role, pending_write.state)
        }
    broadcaster.broadcast_frames(partial(build_frames, record_updates), sender, builders_by_role)


def _redact_update(record: Record, update: UpdateMessage) -> tuple[Record, UpdateMessage]:
    # Chat changes neither the state nor the room, so its update has no diff to preserve.
    redacted_record = redact_gallery(record)
    return redacted_record, update if redacted_record is record else build_update(redacted_record)


def _build_commit_frames(
    previous_state: State,
    pending_write: PendingWrite,
    record_updates: list[tuple[Record, UpdateMessage]],
    include_text: bool,
) -> bytes:
    frames = [
        encode_frame(
            add_description(update, record, pending_write.state, pending_write.room)
            if include_text
            else update
        )
        for record, update in record_updates
    ]
    # Push changed conditions, or every spectator would query them after every step.
    if include_text and pending_write.state is not previous_state:
        figure_ids = list_changed_figure_ids(previous_state, pending_write.state)
        conditions_diff = compute_diff(
            get_conditions_by_figure(previous_state, figure_ids),
            get_conditions_by_figure(pending_write.state, figure_ids),
        )
        if conditions_diff:
            frames.insert(0, encode_frame(Described(conditions_diff)))
    # A match's final record is a journal entry, and clients need the head hash that follows it.
    if len(record_updates) > 1 or type(record_updates[0][0]) is JournalRecord:
        frames.append(
            encode_frame(Heartbeat(pending_write.write.head.rev, pending_write.write.head.hash))
        )
    return b"".join(frames)
