"""Lookahead: dry runs of commands through the rules, to predict the resulting state."""

from skirmish_rules.commands import FigureCommand
from skirmish_rules.decide import dispatch_command
from skirmish_rules.dice import TypedDice
from skirmish_rules.figure import Figure
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import State
from skirmish_rules.step import Step
from skirmish_rules.table.move_path import MovePath
from skirmish_rules.table.movement_constraints import MovementConstraints
from skirmish_rules.turn.activation import spend_action
from skirmish_rules.turn.movement import resolve_movement


def create_dry_run_step(state: State) -> Step:
    """Create a disposable step without dice, in which any roll raises `RefusalError`."""
    return Step(state, TypedDice(()))


def predict_state(state: State, command: FigureCommand) -> State | None:
    """Return the state after `command`, or None if it would be refused or needs a roll."""
    step = create_dry_run_step(state)
    try:
        dispatch_command(step, state.figures[command.figure].seat, command)
    except RefusalError:
        return None
    return step.state


def predict_move(
    state: State, figure: Figure, constraints: MovementConstraints, path: MovePath, with_power: bool
) -> State:
    """Return the state after a move along `path`, which `constraints` have already validated."""
    step = create_dry_run_step(state)
    spend_action(step, figure, "power_move" if with_power else "move")
    resolve_movement(step, figure, constraints, path)
    return step.state
