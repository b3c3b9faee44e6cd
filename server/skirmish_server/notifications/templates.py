"""Notification texts and their recipients. All player input goes through `escape_markdown`."""

import re
from unicodedata import category

from skirmish_analysis.text.result import describe_full_result, format_player_label
from skirmish_protocol.event_log.room import Room
from skirmish_rules.state import GM, State

MAX_NAME_LENGTH = 40
_SAFE_PUNCTUATION = frozenset(".,'\N{RIGHT SINGLE QUOTATION MARK}-!?()&")


def get_awaited_roles(state: State, room: Room) -> frozenset[str]:
    """Return the roles, other than bots' seats, that must act before the match can continue."""
    if room.paused is not None:
        return frozenset()
    if room.takeback is not None:
        return frozenset(room.takeback.waiting_for).difference(room.bots)
    if state.result is not None:
        return frozenset()
    human_seats = frozenset(state.crews).difference(room.bots)
    if state.pending is not None:
        return human_seats & {state.figures[state.pending.figure].seat}
    if state.turn.phase not in ("setup", "open"):
        return human_seats & {state.turn.seat}
    # These phases have no turns, so no seat is awaited until another seat is ready.
    active_seats = {seat for seat in human_seats if not state.crews[seat].conceded}
    unready_seats = frozenset(seat for seat in active_seats if not state.crews[seat].ready)
    return unready_seats if unready_seats != active_seats else frozenset()


def format_turn_notification(state: State, room: Room, roles: frozenset[str]) -> str:
    player_names = _escape_player_names(room)
    recipients = " and ".join(
        "GM" if role == GM else format_player_label(role, player_names)
        for role in (*state.crews, GM)
        if role in roles
    )
    if room.takeback is not None:
        prompt = "a takeback needs your answer"
    elif state.turn.phase == "setup":
        prompt = "it is time to get your crew ready"
    else:
        prompt = "it is your turn"
    round_suffix = f", round {state.turn.round}" if state.turn.round else ""
    return f"{recipients}, {prompt} in {format_match_title(state)}{round_suffix}."


def format_result_notification(state: State, room: Room) -> str:
    takeovers = [
        takeover._replace(player_name=escape_markdown(takeover.player_name))
        for takeover in room.list_bot_takeovers()
    ]
    description = describe_full_result(state, _escape_player_names(room), takeovers)
    return f"The match is over: {format_match_title(state)}. {description}"


def format_test_notification(crew_names: dict[str, str]) -> str:
    title = _format_crew_names(crew_names)
    return f"This is a test. Skirmish will say here whose turn it is in {title}."


def format_match_title(state: State) -> str:
    return _format_crew_names({seat: crew.name for seat, crew in state.crews.items()})


def escape_markdown(text: str) -> str:
    """Replace markup characters in `text` with spaces, and truncate it to `MAX_NAME_LENGTH`.

    Discord and Slack escape differently, so no escape sequence works for both.
    """
    safe_text = "".join(character if _is_safe_character(character) else " " for character in text)
    # Both services turn a bare domain into a link, unless a space follows the dot.
    return " ".join(re.sub(r"\.(?=\S)", ". ", safe_text).split())[:MAX_NAME_LENGTH].strip()


def _is_safe_character(character: str) -> bool:
    unicode_category = category(character)
    return (
        unicode_category[0] in "LMN" or unicode_category == "So" or character in _SAFE_PUNCTUATION
    )


def _escape_player_names(room: Room) -> dict[str, str]:
    return {seat: escape_markdown(name) for seat, name in room.player_names.items()}


def _format_crew_names(crew_names: dict[str, str]) -> str:
    return " v ".join(escape_markdown(name) or seat for seat, name in crew_names.items())
