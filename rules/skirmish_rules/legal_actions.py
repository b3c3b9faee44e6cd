"""Enumeration of legal commands.

Candidate actions are filtered with `find_refusal`, so the lists agree with `decide_command`.
"""

from collections.abc import Iterator
from math import dist, inf

from skirmish_rules import commands
from skirmish_rules.attack.aim_points import iter_area_attack_commands, iter_smoke_throws
from skirmish_rules.attack.breaching import get_breakable_barriers
from skirmish_rules.attack.guns import list_ranged_weapons
from skirmish_rules.decide import find_refusal
from skirmish_rules.distances import measure_gap
from skirmish_rules.figure import Figure
from skirmish_rules.powers.pregame import iter_pregame_power_commands
from skirmish_rules.powers.resolution import iter_power_commands
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import Choice, Exertion, Scatter, State, Victory
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import trace_terrain_sights
from skirmish_rules.turn.activation import (
    can_spend_action,
    count_remaining_escorts,
    find_pending_paired_action,
    list_commandable_figures,
)
from skirmish_rules.turn.candidate_moves import build_move_command, iter_candidate_paths
from skirmish_rules.turn.doors import get_doors
from skirmish_rules.turn.first_aid import has_medic_kit
from skirmish_rules.turn.groups import list_group_candidates
from skirmish_rules.turn.movement import build_movement_constraints


def list_legal_actions(state: State, seat: str) -> list[commands.Command]:
    """Return the legal commands of `seat`, excluding `Concede`, `GiveOrder` and `PassPhase`."""
    if seat not in state.crews:
        return []
    actions: list[commands.Command] = []
    for figure in list_commandable_figures(state, seat):
        actions += list_figure_actions(state, figure, include_moves=True)
    return actions + list_crew_actions(state, seat)


def list_figure_actions(
    state: State, figure: Figure, include_moves: bool
) -> list[commands.Command]:
    """Return the legal commands for `figure`, which its seat must be able to command."""
    _cache_sights_to_targets(state, figure)
    actions: list[commands.Command] = [*list_non_move_actions(state, figure)]
    # Anything that forbids `EndActivation`, such as a pending choice, also forbids `Move`.
    end_activation = commands.EndActivation(figure.id)
    if (figure.acts or not figure.activated) and find_refusal(
        state, figure.seat, end_activation
    ) is None:
        if include_moves:
            actions += list_legal_moves(state, figure)
        actions.append(end_activation)
    return actions


def _cache_sights_to_targets(state: State, figure: Figure) -> None:
    """Trace the candidate shots of `figure` in one batch, which costs little more than one shot."""
    if figure.at is None or figure.foes or state.pending or not can_spend_action(figure, "shoot"):
        return
    max_range = max((weapon.range for weapon in list_ranged_weapons(figure, "shot")), default=0)
    point_pairs = [
        (figure.at, enemy.point)
        for enemy in state.list_enemies(figure)
        if measure_gap(figure.at, enemy.point) <= max_range
    ]
    trace_terrain_sights(get_geometry(state), point_pairs)


def list_crew_actions(state: State, seat: str) -> list[commands.Command]:
    """Return the legal commands of `seat` that are not part of a figure's activation."""
    if seat not in state.crews:
        return []
    candidates = (commands.Deploy(), commands.Ready(), commands.EndRound())
    return [
        *(command for command in candidates if find_refusal(state, seat, command) is None),
        *list_legal_preparations(state, seat),
    ]


def list_legal_preparations(state: State, seat: str) -> list[commands.UsePower]:
    """Return the pregame powers that `seat` can still prepare."""
    if state.turn.phase != "setup" or find_refusal(state, seat, commands.Ready()):
        return []
    candidates = (
        command
        for figure in state.list_crew_figures(seat)
        for command in iter_pregame_power_commands(state, figure)
    )
    return [command for command in candidates if find_refusal(state, seat, command) is None]


def list_non_move_actions(state: State, figure: Figure) -> list[commands.FigureCommand]:
    """Return the legal actions of `figure` from its current point."""
    return [
        command
        for command in iter_candidate_actions(state, figure)
        if find_refusal(state, figure.seat, command) is None
    ]


def list_legal_moves(state: State, figure: Figure) -> list[commands.Move]:
    """Return a sample of useful moves. A power's free move is offered only after the power."""
    is_power_move = find_pending_paired_action(figure) == "power_move"
    if state.pending is not None or not (is_power_move or can_spend_action(figure, "move")):
        return []
    try:
        constraints = build_movement_constraints(state, figure, is_power_move)
    except RefusalError:
        return []
    paths = {
        path.points[-1]: path for path in iter_candidate_paths(state, figure, constraints) if path
    }
    return [build_move_command(figure, path, is_power_move) for path in paths.values()]


def list_choice_responses(choice: Choice) -> list[commands.FigureCommand]:
    """Return the candidate responses to `choice`, some of which may be illegal on this table."""
    figure_id = choice.figure
    match choice:
        case Exertion():
            return [commands.Exert(figure_id, choice.shortfall), commands.Exert(figure_id, 0)]
        case Victory():
            return [
                commands.FollowUp(figure_id, response) for response in ("stay", "step_back", "push")
            ]
        case Scatter():
            return [
                commands.Catch(figure_id, response, choice.situation, choice.caught)
                for response in dict.fromkeys([(), choice.targets])
            ]


def iter_candidate_actions(state: State, figure: Figure) -> Iterator[commands.FigureCommand]:
    """Yield the candidate non-move actions of `figure`, without checking their legality."""
    figure_id = figure.id
    if state.pending is not None:
        yield from list_choice_responses(state.pending)
        return
    if not state.is_refereed or can_spend_action(figure, "shoot"):
        yield from iter_candidate_shots(state, figure, state.list_enemies(figure))
        yield from iter_area_attack_commands(state, figure)
        yield from iter_smoke_throws(state, figure)
        yield from (
            commands.Breach(figure_id, barrier_id) for barrier_id in get_breakable_barriers(state)
        )
    yield from iter_contact_actions(state, figure)
    if not state.is_refereed or can_spend_action(figure, "power"):
        yield from iter_power_commands(state, figure)
    yield from (commands.UseDoor(figure_id, door_id) for door_id in get_doors(state))
    yield from (commands.ClearJam(figure_id), commands.DropLoot(figure_id))
    if figure.profile.rank == state.turn.phase != "soldier":
        soldiers = list_group_candidates(state, figure)[
            : count_remaining_escorts(state, figure.seat)
        ]
        yield commands.ActivateGroup(figure_id, tuple(soldier.id for soldier in soldiers))


def iter_contact_actions(
    state: State, figure: Figure, max_distance: float = inf
) -> Iterator[commands.FigureCommand]:
    """Yield candidate fights, and actions on the loot and allies within `max_distance`."""
    figure_id, origin = figure.id, figure.at
    if figure.foes or not state.is_refereed:
        for enemy in state.list_enemies(figure):
            if not state.is_refereed or enemy.id in figure.foes:
                yield commands.Fight(figure_id, enemy.id)
    for loot_id, loot_point in state.get_loot_points().items():
        if not origin or dist(origin, loot_point) <= max_distance:
            is_locked = state.loot[loot_id].locked
            yield (commands.Unlock if is_locked else commands.PickUp)(figure_id, loot_id)
    is_medic = has_medic_kit(state, figure)
    for ally in state.list_allies(figure):
        if (is_medic or ally.is_fallen) and (
            not (origin and ally.at) or dist(origin, ally.at) <= max_distance
        ):
            yield (commands.Treat if ally.is_fallen else commands.UseMedicKit)(figure_id, ally.id)


def iter_candidate_shots(
    state: State, figure: Figure, enemies: list[Figure]
) -> Iterator[commands.Shoot]:
    """Yield a shot at each of `enemies`, and the split-fire combinations.

    Open play has no distances between figures, so both shots of split fire have the same target.
    """
    enemy_ids = [enemy.id for enemy in enemies]
    has_split_fire = any(weapon.split for weapon in figure.profile.weapons)
    for index, target_id in enumerate(enemy_ids):
        yield commands.Shoot(figure.id, target_id)
        if has_split_fire:
            second_target_ids = enemy_ids[index:] if state.is_refereed else [target_id]
            yield from (
                commands.Shoot(figure.id, target_id, second=second_id)
                for second_id in second_target_ids
            )
