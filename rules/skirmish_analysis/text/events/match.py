"""Commentary for setup, rounds, rulings and the end of a match."""

from collections.abc import Iterator

from skirmish_analysis.text.events.description import (
    ActionDescription,
    capitalize_text,
    describe_event,
    format_typed_suffix,
)
from skirmish_analysis.text.events.injuries import AREA_STATE_LABELS
from skirmish_analysis.text.formatting import end_sentence, join_words, split_identifier
from skirmish_analysis.text.result import describe_result, describe_winner
from skirmish_rules import events
from skirmish_rules.commands import EndRound
from skirmish_rules.distances import format_inches
from skirmish_rules.plurals import format_count
from skirmish_rules.state import CREATURES


@describe_event.register
def _describe_match_opened(event: events.MatchOpened, description: ActionDescription) -> None:
    table_text = f"on {event.table.name}" if event.table else "of open play"
    description.add_line(
        f"A match {table_text}, under {event.options.system.name} damage.", is_heading=True
    )
    _describe_mission_goal(event, description)


@describe_event.register
def _describe_table_laid(event: events.TableLaid, description: ActionDescription) -> None:
    description.add_line(f"The table is now {event.table.name}. Every crew deploys afresh.")
    _describe_mission_goal(event, description)


def _describe_mission_goal(
    event: events.MatchOpened | events.TableLaid, description: ActionDescription
) -> None:
    if event.mission is not None:
        description.add_line(
            f"To win, secure {event.mission.goal} of the {len(event.loot)} tokens."
        )


@describe_event.register
def _describe_match_forked(event: events.MatchForked, description: ActionDescription) -> None:
    system_name = event.state.options.system.name
    description.add_line(
        f"Forked from another match at event {event.seq}, under {system_name}.", is_heading=True
    )


@describe_event.register
def _describe_ruling(event: events.Ruled, description: ActionDescription) -> None:
    # Clients may join the next line to this one, so `reason` must end with punctuation.
    reason = end_sentence(event.reason)
    description.add_line(f"The GM {f'acts for {event.seat}' if event.seat else 'rules'}: {reason}")
    description.has_described_action = False


@describe_event.register
def _describe_figure_set(event: events.FigureSet, description: ActionDescription) -> None:
    description.add_subject_line(
        event.figure, f"is set: {', '.join(_iter_adjustment_labels(event))}."
    )


@describe_event.register
def _describe_figure_placed(event: events.FigurePlaced, description: ActionDescription) -> None:
    if event.figure != description.added_figure_id:
        description.add_subject_line(
            event.figure, f"is placed at {', '.join(map(format_inches, event.at))}."
        )


@describe_event.register
def _describe_figure_added(event: events.FigureAdded, description: ActionDescription) -> None:
    if event.seat == CREATURES:
        description.add_line(f"{event.profile.name} appears.")
    else:
        description.add_subject_line(
            event.seat, f"gains {event.profile.name}, {event.profile.role}."
        )
    description.added_figure_id = event.figure


@describe_event.register
def _describe_crew_mustered(event: events.CrewMustered, description: ActionDescription) -> None:
    roster = (f"{profile.name}, {profile.role}" for profile in event.sheet.profiles)
    sheet = event.sheet
    permission_suffix = ", a crew that needs the GM's permission to play" if sheet.faults else ""
    article = "" if sheet.name.lower().startswith("the ") else "the "
    description.add_subject_line(
        event.seat,
        f"fields {article}{sheet.name}{permission_suffix}.",
        *sheet.faults,
        *sheet.remarks,
        *roster,
    )


@describe_event.register
def _describe_crew_judged(event: events.CrewJudged, description: ActionDescription) -> None:
    description.add_subject_line(
        event.seat, "may play its crew." if event.allowed else "must choose another crew."
    )


@describe_event.register
def _describe_crew_deployed(event: events.CrewDeployed, description: ActionDescription) -> None:
    description.add_subject_line(
        event.seat, f"deploys {format_count(len(event.places), 'figure')}."
    )


@describe_event.register
def _describe_crew_ready(event: events.CrewReady, description: ActionDescription) -> None:
    is_vote = isinstance(description.command, EndRound)
    description.add_subject_line(event.seat, "votes to end the round." if is_vote else "is ready.")


@describe_event.register
def _describe_crew_conceded(event: events.CrewConceded, description: ActionDescription) -> None:
    if event.by_gm:
        description.add_line(f"The GM concedes for {event.seat.capitalize()}.")
    else:
        description.add_subject_line(event.seat, "concedes.")


@describe_event.register
def _describe_round_began(event: events.RoundBegan, description: ActionDescription) -> None:
    description.add_line(f"Round {event.round}", is_heading=True)
    if event.order:
        rolls = description.consume_rolls("initiative")
        roll_lines = (
            f"{roll.actor}: rolled {roll.faces[0]}{format_typed_suffix(roll)}" for roll in rolls
        )
        description.add_line(f"Initiative: {', then '.join(event.order)}.", *roll_lines)


@describe_event.register
def _describe_phase_began(event: events.PhaseBegan, description: ActionDescription) -> None:
    if event.eligible:
        description.add_line(f"{split_identifier(event.phase).capitalize()} phase", is_heading=True)


@describe_event.register
def _describe_phase_passed(event: events.PhasePassed, description: ActionDescription) -> None:
    description.add_subject_line(event.seat, "passes the rest of the phase.")
    if names := list(map(description.get_figure_name, description.ended_figure_ids)):
        loss = "loses an activation" if len(names) == 1 else "lose their activations"
        description.add_line(f"{join_words(names)} {loss}.")


@describe_event.register
def _describe_activation_ended(
    event: events.ActivationEnded, description: ActionDescription
) -> None:
    if direction_roll_lines := description.format_rolls(description.consume_rolls("direction")):
        description.add_subject_line(event.figure, "finds its way blocked.", *direction_roll_lines)
    description.ended_figure_ids.append(event.figure)


def describe_idle_activation(description: ActionDescription) -> None:
    """Complete the description of an action that did nothing but end one activation."""
    if not description.has_described_action and len(description.ended_figure_ids) == 1:
        description.add_subject_line(description.ended_figure_ids[0], "is done.")


@describe_event.register
def _describe_match_ended(event: events.MatchEnded, description: ActionDescription) -> None:
    state, player_names = description.state, description.player_names
    score_lines = [
        f"{seat}: {format_count(score.loot, 'token')}, "
        f"{format_count(score.figures, 'figure')} not out"
        for seat, score in event.result.scores.items()
    ]
    if state.result == event.result:
        headline, reason, score_text = describe_result(state, player_names)
        description.add_line(headline, is_heading=True)
        description.add_line(reason)
        description.add_line(score_text, *score_lines)
    else:
        # A rewind has cut this step, so `state` would give another position's reason.
        description.add_line(describe_winner(event.result, player_names), is_heading=True)
        description.add_line("The match is over.")
        description.add_line(f"{'; '.join(map(capitalize_text, score_lines))}.")


@describe_event.register
def _describe_group_formed(event: events.GroupFormed, description: ActionDescription) -> None:
    leader_id, *soldier_ids = event.members
    description.add_subject_line(
        leader_id, f"leads a group: {', '.join(map(description.get_figure_name, soldier_ids))}."
    )


def _iter_adjustment_labels(event: events.FigureSet) -> Iterator[str]:
    if event.health is not None:
        yield f"Health {event.health}"
    if event.wounds is not None:
        wounds = (
            f"{split_identifier(wound.area)} {AREA_STATE_LABELS[wound.grade]}"
            for wound in event.wounds
        )
        yield ", ".join(wounds) or "no wounds"
    for condition, is_active in (("stunned", event.stunned), ("wounded", event.wounded)):
        if is_active is not None:
            yield condition if is_active else f"not {condition}"
    if event.jammed is not None:
        yield f"{' and '.join(event.jammed) or 'nothing'} jammed"
