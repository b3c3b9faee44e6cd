"""The commands that a test player intends, chosen at random from the rules and not from a page."""

from dataclasses import dataclass

from skirmish_analysis.preview.forfeits import describe_forfeit
from skirmish_analysis.preview.labels import describe_command
from skirmish_rules import commands
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import DiceNeededError, TypedDice
from skirmish_rules.legal_actions import list_legal_actions

SEAT = "red"

_WEIGHTS = {
    commands.Deploy: 1,
    commands.Ready: 1,
    commands.Shoot: 4,
    commands.Fight: 2,
    commands.Throw: 2,
    commands.UsePower: 2,
    commands.Catch: 1,
    commands.Exert: 1,
    commands.Move: 4,
    commands.EndActivation: 1,
    commands.FollowUp: 1,
    commands.EndRound: 1,
}
_PREVIEWED_TYPES = (
    commands.Move,
    commands.Shoot,
    commands.Fight,
    commands.Throw,
    commands.Catch,
    commands.UsePower,
)


@dataclass(frozen=True)
class Intent:
    command: commands.Command
    label: str
    faces: tuple[int, ...]
    """The typed dice. Empty if the command rolls none, or if the server rolls them."""
    has_forfeit: bool

    @property
    def has_preview(self):
        return isinstance(self.command, _PREVIEWED_TYPES)


def choose_intent(state, rng, preferred_types):
    """Choose a command type by weight, from `preferred_types` if possible, and then a candidate."""
    candidates = _list_candidates(state)
    candidates = [
        command for command in candidates if type(command) in preferred_types
    ] or candidates
    weights = {type(command): _WEIGHTS[type(command)] for command in candidates}
    [command_type] = rng.choices(list(weights), list(weights.values()))
    command = rng.choice([command for command in candidates if type(command) is command_type])
    return Intent(
        command,
        "Deploy for me" if command_type is commands.Deploy else describe_command(state, command),
        _roll_faces(state, command, rng) if state.options.typed_dice else (),
        describe_forfeit(state, SEAT, command) is not None,
    )


def _list_candidates(state):
    actions = list_legal_actions(state, SEAT)
    if commands.Deploy() in actions:
        return [commands.Deploy()]
    candidates = [
        command
        for command in actions
        if type(command) in _WEIGHTS and _is_default_choice(state, command, actions)
    ]
    if state.turn.phase != "open" or state.pending:
        return candidates
    # Open play does not limit actions, so allow each figure one before the round ends.
    idle_ids = {
        figure.id
        for figure in state.list_crew_figures(SEAT)
        if not (figure.acts or figure.activated)
    }
    figure_commands = [
        command for command in candidates if getattr(command, "figure", None) in idle_ids
    ]
    return figure_commands or [commands.EndRound()]


def _is_default_choice(state, command, actions):
    """Return whether a player can choose `command` on the page without setting an option."""
    own_actions = (
        action
        for action in actions
        if getattr(action, "figure", None) == getattr(command, "figure", None)
    )
    match command:
        case commands.Shoot(target=target_id):
            # A tap on a figure prepares the first legal action against it.
            return state.figures[target_id].seat in state.crews and command == next(
                action for action in own_actions if getattr(action, "target", None) == target_id
            )
        case commands.Move():
            # The page merges similar moves, but keeps the first unless another extends its label.
            first_move, *other_moves = (
                action for action in own_actions if isinstance(action, commands.Move)
            )
            return command == first_move and not any(
                describe_command(state, move).startswith(f"{describe_command(state, command)},")
                for move in other_moves
            )
        case commands.Fight(target=target_id):
            return state.figures[target_id].seat in state.crews
        case commands.UsePower(power=power_name):
            # A power's button prepares its first use. One before the game has other controls.
            uses = (
                action for action in own_actions if getattr(action, "power", None) == power_name
            )
            return state.turn.phase != "setup" and not command.targets and command == next(uses)
        case commands.Throw():
            throws = (action for action in own_actions if isinstance(action, commands.Throw))
            return not command.smoke and command == next(throws)
        case commands.FollowUp(choice=choice):
            return choice == "stay"
    return True


def _roll_faces(state, command, rng):
    faces = []
    while True:
        try:
            decide_command(state, SEAT, command, TypedDice(faces))
        except DiceNeededError as error:
            faces.append(rng.randint(1, error.sides))
        else:
            return tuple(faces)
