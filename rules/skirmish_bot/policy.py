"""The bot's entry point: choosing a seat's next command."""

from skirmish_bot.action_plans import list_action_plans, select_best_action
from skirmish_bot.area_scores import choose_scatter_targets
from skirmish_bot.collision_avoidance import CollisionAvoidance
from skirmish_bot.melee import choose_follow_up, choose_group_charge, choose_standing_order
from skirmish_bot.planner import choose_activation_command
from skirmish_bot.power_scores import choose_exertion, choose_pregame_power
from skirmish_bot.task_assignment import CrewTasks, TaskAssignment
from skirmish_rules.commands import Command, Deploy, EndRound, PassPhase, Ready
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import measure_distance
from skirmish_rules.figure import Figure
from skirmish_rules.legal_actions import list_non_move_actions
from skirmish_rules.state import Choice, Exertion, Scatter, State, Victory
from skirmish_rules.turn.activation import list_commandable_figures
from skirmish_rules.turn.first_aid import has_medic_kit


def choose_command(state: State, seat: str) -> Command | None:
    """Return a legal command, or None if `seat` has none to send. It depends only on `state`."""
    if seat not in state.crews:
        return None
    if state.pending is not None:
        return (
            _choose_pending_response(state, state.pending)
            if list_commandable_figures(state, seat)
            else None
        )
    figures = [
        figure
        for figure in list_commandable_figures(state, seat)
        if figure.acts or not figure.activated
    ]
    if not figures:
        if power_command := choose_pregame_power(state, seat):
            return power_command
        crew_commands = (Ready(), Deploy(), EndRound())
        return next(
            (command for command in crew_commands if find_refusal(state, seat, command) is None),
            None,
        )
    if state.is_refereed:
        return choose_standing_order(state, seat) or _choose_refereed_command(state, seat, figures)
    return _choose_open_play_command(state, figures[0])


def _choose_pending_response(state: State, choice: Choice) -> Command:
    match choice:
        case Exertion():
            return choose_exertion(state, choice)
        case Victory():
            return choose_follow_up(state, choice)
        case Scatter():
            return choose_scatter_targets(choice)


def _choose_open_play_command(state: State, figure: Figure) -> Command:
    """Choose one action per figure per round, since open play does not limit actions."""
    return select_best_action(
        figure, [] if figure.acts else list_action_plans(state, figure)
    ).command


def _choose_refereed_command(state: State, seat: str, figures: list[Figure]) -> Command:
    assignments = CrewTasks(state, seat)
    for figure in figures:
        if group_command := choose_group_charge(state, figure, assignments):
            return group_command
    blocked_figures = []
    for figure in sorted(
        figures,
        key=lambda candidate: _get_activation_sort_key(state, candidate, assignments[candidate.id]),
    ):
        if _should_defer_activation(state, figure, assignments[figure.id]):
            continue
        if not CollisionAvoidance(state, figure, assignments).should_wait_for_allies(figures):
            return choose_activation_command(state, figure, assignments)
        blocked_figures.append(figure)
    return (
        choose_activation_command(state, blocked_figures[0], assignments)
        if blocked_figures
        else PassPhase()
    )


def _get_activation_sort_key(
    state: State, figure: Figure, assignment: TaskAssignment
) -> tuple[bool, int]:
    """Sort medics first, to restore allies' actions, then by distance to goal, to clear paths."""
    return not has_medic_kit(state, figure), measure_distance(figure.point, assignment.goal)


def _should_defer_activation(state: State, figure: Figure, assignment: TaskAssignment) -> bool:
    """Return True if `figure` is an escort with an `advance` task and no non-move action."""
    is_escort = state.turn.phase != "soldier" and figure.profile.rank == "soldier"
    is_uncommitted = not figure.acts and figure.id not in state.turn.group
    return (
        is_escort
        and is_uncommitted
        and assignment.task == "advance"
        and not list_non_move_actions(state, figure)
    )
