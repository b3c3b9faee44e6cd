"""End conditions, concession, scoring and selection of the winner."""

from skirmish_rules.commands import Concede
from skirmish_rules.damage.track import change_figure_status
from skirmish_rules.events import (
    ActivationEnded,
    ChoiceMade,
    CrewConceded,
    LootSecured,
    MatchEnded,
    Ruled,
    SideChanged,
    StatusChanged,
)
from skirmish_rules.powers.control import release_control
from skirmish_rules.state import CREATURES, CREWS, Choice, Ending, Result, Score, State, Victory
from skirmish_rules.step import Step

CASUALTY_STATUSES = ("out", "dying", "saved", "dead", "removed")
"""The statuses that do not score.

`dying` is included like `saved`: otherwise saving a figure could cost its crew the tie-break.
"""

_DECISIVE_EVENT_TYPES = frozenset({StatusChanged, SideChanged})


def decide_concede(step: Step, seat: str, command: Concede) -> None:
    """Withdraw the crew of `seat`, which drops its loot and cannot win. Other crews continue."""
    is_by_gm = any(isinstance(event, Ruled) for event in step.events)
    step.emit_event(CrewConceded(seat, is_by_gm))
    pending_choice = step.state.pending
    if pending_choice is not None and _is_seat_involved(step.state, pending_choice, seat):
        step.emit_event(ChoiceMade(pending_choice.figure))
    for figure in step.state.figures.values():
        if figure.home and seat in (figure.home, figure.seat):
            release_control(step, step.get_current_figure(figure))
    for figure in step.state.list_crew_figures(seat):
        if figure.acts:
            step.emit_event(ActivationEnded(figure.id))
        if figure.standing:
            change_figure_status(step, figure, "left")
    end_match_if_decided(step)


def end_match_if_decided(step: Step) -> None:
    # Only a change of status or side can end a match, and most steps contain neither.
    if step.state.result or _DECISIVE_EVENT_TYPES.isdisjoint(map(type, step.events)):
        return
    loot_tokens = step.state.loot.values()
    if loot_tokens and all(loot_token.secured_by for loot_token in loot_tokens):
        end_match(step, "loot_gone")
    elif step.state.mission is not None:
        if not step.state.list_remaining_seats():
            end_match(step, "no_crew")
    elif len(step.state.list_remaining_seats()) <= 1:
        end_match(step, "last_crew")


def end_match(step: Step, ending: Ending, winner: str | None = None) -> None:
    """Secure carried loot, roll for unclaimed loot and survival, and emit `MatchEnded`.

    `winner` overrides the result that the scores would give.
    """
    for figure in step.state.list_standing_figures():
        if figure.loot is not None:
            step.emit_event(LootSecured(figure.seat, figure.loot, figure.id))
    if ending == "last_crew" and step.state.turn.phase != "setup":
        _roll_unclaimed_loot(step)
    scores = {seat: _compute_score(step.state, seat) for seat in step.state.crews}
    _roll_survival(step)
    mission = step.state.mission
    if mission is None:
        result = Result(ending, winner or find_winner(step.state, scores, ending), scores)
    elif winner or sum(score.loot for score in scores.values()) >= mission.goal:
        winning_seats = tuple(seat for seat, crew in step.state.crews.items() if not crew.conceded)
        result = Result(ending, _get_mission_winner(winning_seats), scores, winning_seats)
    else:
        result = Result(ending, CREATURES, scores)
    step.emit_event(MatchEnded(result))


def _get_mission_winner(seats: tuple[str, ...]) -> str:
    """Return `Result.winner` for a mission won by `seats`: `CREATURES` if every seat conceded."""
    return CREWS if len(seats) > 1 else seats[0] if seats else CREATURES


def _is_seat_involved(state: State, choice: Choice, seat: str) -> bool:
    figure_ids = (choice.figure, choice.loser) if isinstance(choice, Victory) else (choice.figure,)
    return any(
        seat in (state.figures[figure_id].seat, state.figures[figure_id].home)
        for figure_id in figure_ids
    )


def _roll_unclaimed_loot(step: Step) -> None:
    target_number = step.state.options.numbers.loot.salvage
    for seat in step.state.list_remaining_seats():
        for loot_id in step.state.get_loot_points():
            _, is_secured = step.roll_check("salvage", seat, loot_id, (), target_number)
            if is_secured:
                step.emit_event(LootSecured(seat, loot_id))


def _roll_survival(step: Step) -> None:
    death_thresholds = step.state.options.numbers.round.dies_on
    for figure in step.state.figures.values():
        if figure.status == "out" and figure.seat != CREATURES:
            _, has_survived = step.roll_check(
                "survival", figure.id, "", (), death_thresholds[figure.profile.rank] + 1
            )
            if not has_survived:
                step.emit_event(StatusChanged(figure.id, "dead"))


def _compute_score(state: State, seat: str) -> Score:
    return Score(
        loot=sum(loot_token.secured_by == seat for loot_token in state.loot.values()),
        figures=sum(
            figure.owner == seat
            and figure.status not in CASUALTY_STATUSES
            and "drone" not in figure.profile.traits
            for figure in state.figures.values()
        ),
    )


def list_contenders(state: State, ending: Ending) -> list[str]:
    """Return the seats whose scores are compared to find the winner."""
    contenders = [seat for seat, crew in state.crews.items() if not crew.conceded]
    if ending == "last_crew" and not state.is_refereed:
        # Open play has no loot, so fallen figures could otherwise outscore the last standing crew.
        return state.list_remaining_seats() or contenders
    return contenders


def find_winner(state: State, scores: dict[str, Score], ending: Ending) -> str | None:
    """Return the seat with the most loot and then the most figures, or None for a draw."""
    contenders = list_contenders(state, ending)
    sort_keys = {seat: (scores[seat].loot, scores[seat].figures) for seat in contenders}
    leading_seats = [seat for seat in contenders if sort_keys[seat] == max(sort_keys.values())]
    return leading_seats[0] if len(leading_seats) == 1 else None
