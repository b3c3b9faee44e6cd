"""What-if replay of a match under another damage system, with the same commands and attack dice.

Rolls that the match never made come from a seed, so the result is deterministic.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from skirmish_analysis.attack_events import index_attacks
from skirmish_analysis.review.counterfactual import approximate_step, replay_attacks
from skirmish_analysis.review.step_history import (
    ReplayableStep,
    create_replay_dice,
    get_seat_and_command,
    recover_attack_declarations,
)
from skirmish_analysis.text.events import TextLine, describe_events, get_display_name
from skirmish_analysis.text.outcomes import describe_attack_outcome
from skirmish_rules.commands import EndActivation
from skirmish_rules.conversion import convert_damage_system
from skirmish_rules.damage import System
from skirmish_rules.decide import decide_command
from skirmish_rules.events import Event, StatusChanged
from skirmish_rules.evolve import replay_events
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step

FELLED_STATUSES = ("down", "dying", "out")


class AttackComparison(Struct, frozen=True):
    """The outcome of one attack under the match's damage system and under the alternative."""

    seq: int
    """The seq of the step that contains the attack."""
    round: int
    attack: str
    """The attacker and the target, as display text."""
    played: str
    """The recorded outcome, as display text."""
    other: str
    """The outcome under the alternative system, as display text."""


class Casualty(Struct, frozen=True):
    """The first time that a figure was felled."""

    seq: int
    """The seq of the step in which it was felled."""
    round: int
    status: str
    """Its status after that step: `down`, `dying` or `out`."""


class CasualtyComparison(Struct, frozen=True):
    """When one figure was felled under the match's damage system and under the alternative."""

    figure: str
    """The figure's id."""
    name: str
    """The figure's display name."""
    played: Casualty | None
    """None if it was never felled in the recorded match."""
    other: Casualty | None
    """None if it is never felled under the alternative system."""


class ReplayDivergence(Struct, frozen=True):
    """The first recorded command that would be refused under the alternative system."""

    seq: int
    """The seq of the command's step."""
    round: int
    played: str
    """The first line of the recorded step's commentary."""
    why_not: str
    """The refusal message."""


class WhatIfReport(Struct, frozen=True):
    """A match compared with its replay under another damage system."""

    played: str
    """The name of the match's damage system."""
    other: str
    """The name of the alternative damage system."""
    attacks: list[AttackComparison]
    """Every recorded attack, in order."""
    falls: list[CasualtyComparison]
    """Every figure that is felled under either system."""
    parting: ReplayDivergence | None
    """The step from which the replay is approximate. None if it is exact throughout."""


def build_what_if_report(steps: Sequence[ReplayableStep], system: System) -> WhatIfReport:
    """Replay `steps` under `system`: exactly until a command is refused, then approximately."""
    actual_state = replay_events(steps[0].events)
    alternative_state, divergence = convert_damage_system(actual_state, system), None
    attack_comparisons: list[AttackComparison] = []
    actual_casualties: dict[str, Casualty] = {}
    alternative_casualties: dict[str, Casualty] = {}
    for recorded_step in steps[1:]:
        round_number = actual_state.turn.round
        next_actual_state = replay_events(recorded_step.events, actual_state)
        if divergence is None:
            try:
                step = _replay_step(alternative_state, actual_state, recorded_step)
                _require_same_identities(step.state, next_actual_state)
            except RefusalError as refusal:
                divergence = ReplayDivergence(
                    recorded_step.seq,
                    round_number,
                    _summarize_step(recorded_step, actual_state),
                    refusal.message,
                )
        if divergence is not None:
            step = approximate_step(alternative_state, actual_state, recorded_step)
        alternative_state, actual_state = step.state, next_actual_state
        attack_comparisons += _iter_attack_comparisons(
            actual_state, recorded_step, step.events, round_number
        )
        for casualties, events in (
            (actual_casualties, recorded_step.events),
            (alternative_casualties, step.events),
        ):
            for event in events:
                if isinstance(event, StatusChanged) and event.status in FELLED_STATUSES:
                    casualties.setdefault(
                        event.figure, Casualty(recorded_step.seq, round_number, event.status)
                    )
    sorted_casualties = sorted(
        (actual_casualties | alternative_casualties).items(), key=lambda item: item[1].seq
    )
    casualty_comparisons = [
        CasualtyComparison(
            figure_id,
            get_display_name(actual_state, figure_id),
            actual_casualties.get(figure_id),
            alternative_casualties.get(figure_id),
        )
        for figure_id, _ in sorted_casualties
    ]
    return WhatIfReport(
        actual_state.options.system.name,
        system.name,
        attack_comparisons,
        casualty_comparisons,
        divergence,
    )


def describe_step_by_system(
    state: State, recorded_step: ReplayableStep, systems: Sequence[System]
) -> dict[str, list[TextLine]]:
    """Return the commentary of the step's attacks under each of `systems`, by system name.

    `state` is the state before `recorded_step`.
    """
    declarations = recover_attack_declarations(state, recorded_step)
    lines_by_system = {}
    for system in systems if declarations else ():
        step = Step(convert_damage_system(state, system), create_replay_dice(recorded_step))
        replay_attacks(step, declarations)
        lines_by_system[system.name] = describe_events(step.events, step.state, recorded_step.by)
    return lines_by_system


def _replay_step(
    alternative_state: State, actual_state: State, recorded_step: ReplayableStep
) -> Step:
    assert recorded_step.command is not None
    _, command = get_seat_and_command(recorded_step)
    if alternative_state.result is None and alternative_state.turn.round != actual_state.turn.round:
        raise RefusalError("parted", f"It would have been round {alternative_state.turn.round}.")
    for field_name in ("figure", "target"):
        figure = actual_state.figures.get(getattr(command, field_name, ""))
        if figure and figure.id not in alternative_state.figures:
            raise RefusalError("parted", f"{figure.name} would not have been in the match.")
    dice = create_replay_dice(recorded_step)
    if isinstance(command, EndActivation) and alternative_state.is_refereed:
        # An activation that has already ended automatically is not a divergence.
        figure = alternative_state.figures[command.figure]
        if figure.activated and figure.standing:
            return Step(alternative_state, dice)
    return decide_command(alternative_state, recorded_step.by, recorded_step.command, dice)


def _require_same_identities(alternative_state: State, actual_state: State) -> None:
    """Raise `RefusalError` if a figure id means a different figure in each state.

    Ids are assigned in order, so a figure that only one history adds shifts every later id.
    """
    for figure_id, actual_figure in actual_state.figures.items():
        figure = alternative_state.figures.get(figure_id, actual_figure)
        if figure.name != actual_figure.name:
            raise RefusalError(
                "parted", f"{figure.name} would have joined in place of {actual_figure.name}."
            )


def _summarize_step(recorded_step: ReplayableStep, state: State) -> str:
    return next((line.text for line in describe_events(recorded_step.events, state)), "")


def _iter_attack_comparisons(
    state: State,
    recorded_step: ReplayableStep,
    alternative_events: Sequence[Event],
    round_number: int,
) -> Iterator[AttackComparison]:
    alternative_attacks = index_attacks(alternative_events)
    for key, (declaration, subsequent_events) in index_attacks(recorded_step.events).items():
        matching_attack = alternative_attacks.get(key)
        verb = "fights" if declaration.melee else "shoots"
        attacker_name = get_display_name(state, declaration.attacker)
        target_name = get_display_name(state, declaration.target)
        yield AttackComparison(
            recorded_step.seq,
            round_number,
            f"{attacker_name} {verb} {target_name}",
            describe_attack_outcome(state, declaration, subsequent_events),
            describe_attack_outcome(state, *matching_attack)
            if matching_attack
            else "could not be made",
        )
