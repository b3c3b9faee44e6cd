"""Handlers that write only to the journal: seats, links, pauses, chat and key contributions."""

import secrets

from skirmish_protocol.event_log.journal import (
    BotSeated,
    Contributed,
    GallerySet,
    Named,
    Paused,
    Said,
)
from skirmish_protocol.links import SPECTATOR
from skirmish_protocol.wire.requests import (
    Contribute,
    Pause,
    ReplaceLink,
    Say,
    SeatBot,
    SetGallery,
    TakeName,
)
from skirmish_rules.refusal import RefusalError, require_reason
from skirmish_rules.state import GM
from skirmish_server.handlers.disputes import apply_takeback_if_agreed
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.live.tokens import append_link_replacement
from skirmish_server.rate_limit import create_rate_limit_error

SALT_BYTES = 32
"""As long as the digest that replaces it, so that redaction barely changes an export's size."""


async def handle_contribute(match: Match, pending_write: PendingWrite, request: Contribute) -> None:
    dice_key = pending_write.room.key
    if (
        request.key != dice_key.number
        or dice_key.fixed
        or pending_write.sender in dice_key.contributions
    ):
        raise RefusalError(
            "key_fixed", "That dice key takes no further contribution from this seat."
        )
    pending_write.append_journal_entry(Contributed(pending_write.sender, request.value))


async def handle_take_name(match: Match, pending_write: PendingWrite, request: TakeName) -> None:
    _enforce_chat_limits(match, pending_write)
    pending_write.append_journal_entry(
        Named(pending_write.sender, _require_nonblank_text(request.name, "name"))
    )


async def handle_seat_bot(match: Match, pending_write: PendingWrite, request: SeatBot) -> None:
    pending_write.state.require_seat(request.seat)
    if pending_write.sender not in (GM, request.seat):
        raise RefusalError("forbidden", "Only the GM can give someone else's seat to the bot.")
    pending_write.append_journal_entry(
        BotSeated(request.seat, request.bot, request.reason.strip(), requested=True)
    )
    await apply_takeback_if_agreed(match, pending_write)


async def handle_pause(match: Match, pending_write: PendingWrite, request: Pause) -> None:
    if not request.paused and pending_write.room.paused is None:
        raise RefusalError("not_paused", "The match is not paused.")
    reason = require_reason(request.reason) if request.paused else request.reason.strip()
    pending_write.append_journal_entry(Paused(request.paused, reason))


async def handle_replace_link(
    match: Match, pending_write: PendingWrite, request: ReplaceLink
) -> None:
    if request.role not in (GM, SPECTATOR):
        pending_write.state.require_seat(request.role)
    append_link_replacement(pending_write, request.role, require_reason(request.reason))


async def handle_say(match: Match, pending_write: PendingWrite, request: Say) -> None:
    text = _require_nonblank_text(request.text, "message")
    _enforce_chat_limits(match, pending_write)
    if pending_write.sender != SPECTATOR:
        name = pending_write.room.names.get(pending_write.sender, "")
        is_gallery = request.gallery and pending_write.sender == GM
    elif pending_write.room.gallery:
        name, is_gallery = request.name.strip(), True
    else:
        raise RefusalError("gallery_closed", "The GM has turned spectators' chat off.")
    pending_write.append_journal_entry(Said(name, text, is_gallery, secrets.token_hex(SALT_BYTES)))


async def handle_set_gallery(
    match: Match, pending_write: PendingWrite, request: SetGallery
) -> None:
    pending_write.append_journal_entry(GallerySet(request.open))


def _enforce_chat_limits(match: Match, pending_write: PendingWrite) -> None:
    limits = match.limits
    if pending_write.write.head.rev >= limits.match_events // 2:
        raise RefusalError("match_full", "This match is so long that it has room only for play.")
    if limits.requests_per_second:
        rate_limiter = match.get_rate_limiter(
            pending_write.sender, "chat", limits.chat_per_minute / 60, burst_seconds=30
        )
        if delay_seconds := rate_limiter.get_delay():
            raise create_rate_limit_error(
                f"more than {limits.chat_per_minute:g} messages a minute", delay_seconds
            )
        rate_limiter.consume_tokens()


def _require_nonblank_text(text: str, field_name: str) -> str:
    if not text.strip():
        raise RefusalError("empty", f"The {field_name} is empty.")
    return text.strip()
