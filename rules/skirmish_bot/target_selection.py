"""Shortlists of the targets that are worth scoring exactly, for shots and for powers."""

from skirmish_bot.attack_scores import estimate_open_shot
from skirmish_bot.figure_scores import score_figure
from skirmish_bot.task_assignment import get_max_weapon_range
from skirmish_rules.distances import measure_gap
from skirmish_rules.figure import Figure
from skirmish_rules.powers.power import Power
from skirmish_rules.powers.targets import iter_target_ids, list_drones
from skirmish_rules.state import State
from skirmish_rules.table.geometry import get_geometry
from skirmish_rules.table.line_of_sight import trace_terrain_sights

MAX_SHOT_TARGETS = 5

MAX_WEAPON_FACTOR = 2
"""About how much the best guns score, relative to the baseline gun that estimates assume."""


def list_shot_estimates(
    state: State, shooter: Figure, min_score: float
) -> list[tuple[float, Figure]]:
    """Return `(estimate, enemy)` for each enemy in range with an estimate above `min_score`."""
    max_range = get_max_weapon_range(shooter)
    return [
        (estimate, enemy)
        for enemy in state.list_enemies(shooter)
        if measure_gap(shooter.point, enemy.point) <= max_range
        and (estimate := estimate_open_shot(state, shooter, enemy)) > min_score
    ]


def list_visible_targets(state: State, shooter: Figure, min_score: float) -> list[Figure]:
    """Return the most promising enemies that terrain does not hide from `shooter`."""
    if not state.is_refereed:
        return state.list_enemies(shooter)
    estimates = list_shot_estimates(state, shooter, min_score / MAX_WEAPON_FACTOR)
    estimates.sort(key=lambda pair: -pair[0])
    point_pairs = [(shooter.point, enemy.point) for _, enemy in estimates]
    sights = trace_terrain_sights(get_geometry(state), point_pairs)
    return [
        enemy for (_, enemy), sight in zip(estimates, sights, strict=True) if sight.has_line_of_fire
    ][:MAX_SHOT_TARGETS]


def list_power_target_ids(state: State, user: Figure, power: Power) -> list[str]:
    """Return the ids of the targets of `power`: other kinds first, then figures by score."""
    target_ids = list(iter_target_ids(state, user, power))
    figures = [state.figures[target_id] for target_id in target_ids if target_id in state.figures]
    if state.is_refereed:
        viewers = [user, *list_drones(state, user)]
        figures = [
            figure
            for figure in figures
            if not figure.at
            or any(measure_gap(viewer.point, figure.at) <= power.range for viewer in viewers)
        ]
        point_pairs = [
            (user.point, figure.at) for figure in figures if figure.at and figure is not user
        ]
        trace_terrain_sights(get_geometry(state), point_pairs)
    return [
        *(target_id for target_id in target_ids if target_id not in state.figures),
        *(figure.id for figure in sorted(figures, key=score_figure, reverse=True)),
    ]
