"""The explanation of a match's result: who won, how the match ended, and what decided it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skirmish_analysis.text.formatting import join_words
from skirmish_rules.plurals import format_count
from skirmish_rules.state import CREATURES, Result, State
from skirmish_rules.turn.end_conditions import find_winner, list_contenders


class ResultDescription(NamedTuple):
    """A result as three consecutive passages of text."""

    headline: str
    reason: str
    score: str

    @property
    def text(self) -> str:
        return " ".join(self)


class BotTakeover(NamedTuple):
    """A seat that both a person and the bot held during play."""

    seat: str
    player_name: str
    """Empty if the person gave no name."""
    has_bot_finished: bool


def describe_result(state: State, player_names: Mapping[str, str]) -> ResultDescription:
    """Explain `state.result`, which must be set. `player_names` is by seat, and may omit any."""
    result = state.result
    assert result is not None
    decision = (
        _describe_mission_decision(state, result, state.mission.goal)
        if state.mission
        else _describe_decision(state, result)
    )
    return ResultDescription(
        describe_winner(result, player_names),
        " ".join(filter(None, (*_iter_ending_sentences(state, result), decision))),
        _describe_scores(state, result, player_names),
    )


def describe_full_result(
    state: State, player_names: Mapping[str, str], takeovers: Iterable[BotTakeover]
) -> str:
    """Return `describe_result` as one passage, with a sentence for each of `takeovers`."""
    return " ".join((*describe_result(state, player_names), *map(describe_takeover, takeovers)))


def list_result_notes(state: State, takeovers: Iterable[BotTakeover]) -> list[str]:
    """Return a sentence for each way in which the players did not play a finished match out."""
    if state.result is None:
        return []
    return [*_iter_gm_ending_sentences(state, state.result), *map(describe_takeover, takeovers)]


def describe_takeover(takeover: BotTakeover) -> str:
    label = format_player_label(takeover.seat, {takeover.seat: takeover.player_name})
    if takeover.has_bot_finished:
        return f"The bot finished the match for {label}."
    return f"The bot stood in for {label} for part of the match."


def describe_winner(result: Result, player_names: Mapping[str, str]) -> str:
    if result.winner is None:
        return "It is a draw."
    if result.winner == CREATURES:
        return "The creatures win."
    labels = [
        format_player_label(seat, player_names) for seat in result.together or (result.winner,)
    ]
    return f"{join_words(labels)} {'wins' if len(labels) == 1 else 'win'}."


def format_player_label(seat: str, player_names: Mapping[str, str]) -> str:
    name = player_names.get(seat)
    # The seat comes first, because a chat service could parse a leading name as a list item.
    return f"{seat.capitalize()} ({name})" if name else seat.capitalize()


def _iter_ending_sentences(state: State, result: Result) -> Iterator[str]:
    for seat, crew in state.crews.items():
        if crew.conceded and not crew.conceded_by_gm:
            yield f"{seat.capitalize()} has conceded."
    yield from _iter_gm_ending_sentences(state, result)
    match result.ending:
        case "loot_gone":
            yield "The last loot has left the table."
        case "round_limit":
            yield f"Round {state.turn.round} was the last."
        case "last_crew" | "no_crew":
            remaining_seats = state.list_remaining_seats()
            for seat, crew in state.crews.items():
                if not crew.conceded and seat not in remaining_seats:
                    yield _describe_departure(state, seat)


def _iter_gm_ending_sentences(state: State, result: Result) -> Iterator[str]:
    if conceded_seats := [seat for seat, crew in state.crews.items() if crew.conceded_by_gm]:
        yield f"The GM has conceded for {_join_seats(conceded_seats)}."
    if result.ending != "called":
        return
    yield "The GM has ended the match."
    if state.turn.round == 0:
        seats = [seat for seat, crew in state.crews.items() if not (crew.ready or crew.conceded)]
        cause = f": {_join_seats(seats)} did not get ready" if seats else ""
        yield f"It was not played{cause}."


def _describe_departure(state: State, seat: str) -> str:
    statuses = {figure.status for figure in state.list_crew_figures(seat)}
    if statuses == {"left"}:
        return f"{seat.capitalize()} has left the table."
    if "left" in statuses:
        return f"{seat.capitalize()}'s figures have all left the table or fallen."
    return f"{seat.capitalize()} has no figure standing."


def _describe_decision(state: State, result: Result) -> str:
    """Return what separated the contenders, or an empty string if there was no contest."""
    winner = result.winner
    if winner and winner != find_winner(state, result.scores, result.ending):
        return f"The GM awards it to {winner.capitalize()}."
    contenders = list_contenders(state, result.ending)
    if len(contenders) < 2:
        return ""
    leading_seats = _list_loot_leaders(state, result)
    if winner is None:
        best_count = max(result.scores[seat].figures for seat in leading_seats)
        tied_seats = (seat for seat in leading_seats if result.scores[seat].figures == best_count)
        criteria = "loot and on figures not out" if state.loot else "figures not out"
        return f"{_join_seats(tied_seats)} are tied on {criteria}."
    if len(leading_seats) == 1:
        other_seats = (seat for seat in contenders if seat != winner)
        return f"{winner.capitalize()} secured more loot than {_join_seats(other_seats)}."
    if not state.loot:
        return f"{winner.capitalize()} has more figures not out."
    return (
        f"{_join_seats(leading_seats)} are tied on loot, "
        f"and {winner.capitalize()} wins the tie-break with more figures not out."
    )


def _describe_mission_decision(state: State, result: Result, goal: int) -> str:
    secured_count = sum(score.loot for score in result.scores.values())
    crews_label = "The crews" if len(state.crews) > 1 else "The crew"
    progress = f"{crews_label} secured {format_count(secured_count, 'token')} and needed {goal}"
    is_awarded = result.together and secured_count < goal
    return f"{progress}, but the GM awards the win." if is_awarded else f"{progress}."


def _describe_scores(state: State, result: Result, player_names: Mapping[str, str]) -> str:
    """Return the loot of each seat, and the figures not out if the loot did not decide."""

    def format_counts(field_name: str) -> str:
        return ", ".join(
            f"{format_player_label(seat, player_names)} {getattr(score, field_name)}"
            for seat, score in result.scores.items()
        )

    loot_score = f"Loot: {format_counts('loot')}."
    figure_score = f"Figures not out: {format_counts('figures')}."
    if not state.loot:
        return figure_score
    is_tied_on_loot = not state.mission and len(_list_loot_leaders(state, result)) > 1
    return f"{loot_score} {figure_score}" if is_tied_on_loot else loot_score


def _list_loot_leaders(state: State, result: Result) -> list[str]:
    loot_counts = {seat: result.scores[seat].loot for seat in list_contenders(state, result.ending)}
    return [seat for seat, count in loot_counts.items() if count == max(loot_counts.values())]


def _join_seats(seats: Iterable[str]) -> str:
    return join_words([seat.capitalize() for seat in seats])
