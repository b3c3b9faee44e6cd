"""The record of a long match, built without a server, where every shot would wait for a commit."""

from itertools import chain

from skirmish_protocol.event_log.export import (
    format_head_line,
    format_header_line,
    format_record_lines,
)
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.links import HOST
from skirmish_rules.commands import Adjust, AnyCommand, ClearJam, Ready, Shoot
from skirmish_rules.decide import decide_command
from skirmish_rules.evolve import replay_events
from skirmish_rules.presets import create_stock_match
from skirmish_rules.state import GM
from skirmish_server.handlers.match_creation import EMPTY_HEAD
from skirmish_server.limits import Limits
from skirmish_server.live.pending_write import LiveState, LogTip, PendingWrite


def build_long_record(event_count: int) -> bytes:
    """Return the export of an open-play match whose shots total at least `event_count` events."""
    events = create_stock_match(mode="open")
    live_state = LiveState(EMPTY_HEAD, LogTip(), replay_events(events), Room(), secret="")
    pending_write = PendingWrite("", live_state, HOST, "", Limits().match_events)
    pending_write.append_step(None, events, live_state.state, has_rolled=False)
    _append_command(pending_write, "red", Ready())
    _append_command(pending_write, "blue", Ready())
    _append_command(pending_write, GM, Adjust("A target that lasts", "b4", health=1_000_000))
    while pending_write.tip.seq < event_count:
        is_jammed = pending_write.state.figures["r4"].jammed
        _append_command(pending_write, "red", ClearJam("r4") if is_jammed else Shoot("r4", "b4"))
    write = pending_write.write
    rows = sorted((row.rev, row.body, row.hash) for row in chain(write.steps, write.journal_rows))
    _, bodies, hashes = zip(*rows, strict=True)
    lines = format_header_line(has_images=False) + format_record_lines(bodies, hashes)
    return (lines + format_head_line(write.head.hash)).encode()


def _append_command(pending_write: PendingWrite, sender: str, command: AnyCommand) -> None:
    pending_write.sender = sender
    step = decide_command(pending_write.state, sender, command, pending_write.create_keyed_dice())
    pending_write.append_step(command, step.events, step.state, step.has_rolled)
    pending_write.record_updates.clear()
