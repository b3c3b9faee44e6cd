"""Describing steps and journal entries in text, for connections that ask for `words`."""

from time import gmtime, strftime

from msgspec.structs import replace

from skirmish_analysis.text.events import TextLine
from skirmish_analysis.text.events.description import capitalize_text
from skirmish_analysis.text.formatting import end_sentence
from skirmish_analysis.text.result import describe_takeover
from skirmish_protocol.event_log import journal
from skirmish_protocol.event_log.records import Record, StepRecord
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.wire.dice_descriptions import format_dice_suffix
from skirmish_protocol.wire.step_descriptions import describe_step
from skirmish_rules.events import MatchEnded
from skirmish_rules.state import GM, State

REWIND_TEMPLATES = {
    "undo": "{sender} takes back their last action.",
    "takeback": "The players agree to go back{dice}: {reason}",
    "rewind": "{sender} rewinds{dice}: {reason}",
    "repair": "{sender} rewinds past damage to the stored log{dice}: {reason}",
}
SETTLEMENT_DESCRIPTIONS = {
    "upheld": "the step stands",
    "withdrawn": "it is withdrawn",
    "rewound": "the step is rewound",
    "re-resolved": "the attack is re-resolved",
}


def describe_record(record: Record, state: State, room: Room) -> list[TextLine]:
    if isinstance(record, StepRecord):
        room = room.select_ending(record.rev)
        lines = describe_step(record, state, room.player_names)
        if state.result and MatchEnded(state.result) in record.events:
            lines += map(TextLine, map(describe_takeover, room.list_bot_takeovers()))
        return lines
    sender_name = describe_sender(record.by)
    line = _describe_arbitration_entry(sender_name, record.rev, record.entry)
    line = line or _describe_room_entry(sender_name, record.entry)
    lines = [line] if line else []
    match record.entry:
        case journal.Restored() as entry:
            lines += map(TextLine, describe_restored_disputes(entry))
        case journal.TakebackAsked(takeback) if GM in takeback.waiting_for:
            lines.append(TextLine("It would cut a ruling, so it needs the GM's consent."))
    if len(lines) > 1:
        # The first line ends in a user's reason, and a client may join the lines into a paragraph.
        lines[0] = replace(lines[0], text=end_sentence(lines[0].text))
    return lines


def describe_dispute(dispute: journal.OpenDispute) -> str:
    return f"dispute {dispute.number} ({describe_sender(dispute.by)}: {dispute.comment})"


def describe_ruling(ruling: journal.StandingRuling) -> str:
    if ruling.dispute is None:
        return f"The GM restored play up to step {ruling.seq}: {ruling.reason}"
    return (
        f"The GM ruled on {describe_dispute(ruling.dispute)} that "
        f"{SETTLEMENT_DESCRIPTIONS[ruling.outcome]}: {ruling.reason}"
    )


def describe_restored_disputes(entry: journal.Restored) -> list[str]:
    return [
        f"{capitalize_text(describe_dispute(dispute))} is open again." for dispute in entry.disputes
    ] + [
        f"The ruling on {describe_dispute(ruling.dispute)} stands again."
        for ruling in entry.rulings
        if ruling.dispute
    ]


def describe_takeback_request(takeback: journal.Takeback) -> str:
    return (
        f"{describe_sender(takeback.by)} asks to go back to step {takeback.to}"
        f"{format_dice_suffix(takeback.dice, takeback.fresh_dice)}: {takeback.reason}"
    )


def describe_sender(role: str) -> str:
    return "The GM" if role == GM else role.capitalize()


def _describe_arbitration_entry(
    sender_name: str, rev: int, entry: journal.JournalEntry
) -> TextLine | None:
    match entry:
        # The step that follows a re-resolve's entries gives its reason.
        case journal.Rewound(cut, kind="re-resolve"):
            return TextLine("The attack as it stood is set aside.", (_describe_cut(rev, cut),))
        case journal.Settled(dispute_number, "re-resolved"):
            return TextLine(f"Dispute {dispute_number} is settled, and the attack is re-resolved.")
        case journal.Rewound(cut, reason, fresh_dice, kind, outlook):
            dice_suffix = format_dice_suffix(outlook, fresh_dice is not None)
            text = REWIND_TEMPLATES[kind].format(
                sender=sender_name, dice=dice_suffix, reason=reason
            )
            return TextLine(text, (_describe_cut(rev, cut),))
        case journal.Restored(branch, cut, reason):
            return TextLine(
                f"{sender_name} restores branch {branch}: {reason}",
                (_describe_cut(rev, cut),) if cut else (),
            )
        case journal.Disputed(_, seq, comment):
            return TextLine(f"{sender_name} disputes step {seq} (dispute {rev}): {comment}")
        case journal.Settled(dispute_number, overturned=True):
            return TextLine(
                f"The ruling on dispute {dispute_number} no longer stands: its step is cut."
            )
        case journal.Settled(dispute_number, outcome, reason):
            return TextLine(
                f"Dispute {dispute_number} is settled, and "
                f"{SETTLEMENT_DESCRIPTIONS[outcome]}{_format_reason_suffix(reason)}"
            )
        case journal.TakebackAsked(takeback):
            return TextLine(describe_takeback_request(takeback))
        case journal.TakebackAgreed():
            return TextLine(f"{sender_name} agrees to the takeback.")
        case journal.TakebackEnded("lapsed"):
            return TextLine("The takeback has lapsed.")
        case journal.TakebackEnded(outcome):
            return TextLine(f"{sender_name} has {outcome} the takeback.")
        case journal.Paused(is_paused, reason):
            verb = "pauses" if is_paused else "resumes"
            return TextLine(f"{sender_name} {verb} the match{_format_reason_suffix(reason)}")
    return None


def _describe_room_entry(sender_name: str, entry: journal.JournalEntry) -> TextLine | None:
    match entry:
        case journal.KeyCommitted(key_number, digest):
            text = (
                "The dice are committed."
                if key_number == 1
                else "The dice are committed anew, so no earlier roll will repeat."
            )
            return TextLine(text, (f"SHA-256 of the secret: {digest}",))
        case journal.KeyRevealed(secret):
            return TextLine("The dice secret is published.", (secret,))
        case journal.Named(seat, name):
            return TextLine(f"{name} plays {seat}.")
        case journal.BotSeated(seat, is_bot, reason):
            verb = "takes" if is_bot else "gives up"
            return TextLine(f"The bot {verb} {seat}'s seat{_format_reason_suffix(reason)}")
        case journal.Said(name, text, is_gallery):
            return TextLine(f"{name or sender_name}{' (gallery)' * is_gallery}: {text}")
        case journal.GallerySet(is_open):
            return TextLine(f"{sender_name} turns spectators' chat {'on' if is_open else 'off'}.")
        case journal.LinkReplaced(role, reason):
            return TextLine(f"{sender_name} replaces the {role} link: {reason}")
        case journal.Imported():
            return TextLine("The match was imported from a record.")
        case journal.Recovered(timestamp_ms, _, secrets):
            # An imported record can hold any timestamp, so it is clamped to what `gmtime` accepts.
            timestamp = min(max(timestamp_ms, 0) // 1000, 2**32)
            backup_time = strftime("%Y-%m-%d %H:%M UTC", gmtime(timestamp))
            return TextLine(
                f"The server was restored from a backup of {backup_time}. "
                "Any play after that is lost.",
                tuple(f"An earlier dice secret: {secret}" for secret in secrets),
            )
    return None


def _format_reason_suffix(reason: str) -> str:
    return f": {reason}" if reason else "."


def _describe_cut(branch: int, cut: journal.Cut) -> str:
    if cut.after == cut.until:
        return "No step is cut."
    return f"Events {cut.after + 1} to {cut.until} are archived as branch {branch}."
