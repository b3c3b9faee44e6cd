"""A figure's exposure to enemy shots at the points where it could end a move."""

from math import dist

from skirmish_bot import weights
from skirmish_bot.attack_scores import estimate_open_shot, score_clear_shot
from skirmish_bot.task_assignment import get_max_weapon_range
from skirmish_rules.distances import Point, measure_gap
from skirmish_rules.figure import Figure
from skirmish_rules.state import State

MAX_THREAT_COUNT = 4


class Exposure:
    """The enemies that most threaten one figure, and the score that it loses to their shots."""

    def __init__(self, state: State, figure: Figure) -> None:
        def measure_surplus_range(enemy: Figure) -> float:
            return get_max_weapon_range(enemy) - dist(enemy.point, figure.point)

        shooters = [enemy for enemy in state.list_enemies(figure) if not enemy.foes]
        self._threats = sorted(shooters, key=measure_surplus_range, reverse=True)[:MAX_THREAT_COUNT]
        self._figure_id = figure.id
        self._losses_by_point: dict[Point | None, float] = {}
        self.max_loss = weights.ENEMY_SHOT_PROBABILITY * sum(
            estimate_open_shot(state, enemy, figure) for enemy in self.list_threats(state)
        )
        """The loss at the figure's current point, estimated as if no shot were obstructed."""
        self.cover_gain = weights.COVER_GAIN_FRACTION * self.max_loss

    def estimate_gain(self, next_state: State) -> float:
        """Estimate how much less the figure could lose in `next_state` than at another point."""
        return self.cover_gain if self.list_threats(next_state) else self.max_loss

    def list_threats(self, state: State) -> list[Figure]:
        """Return the threats that have the figure in range in `state`, and would shoot at it."""
        figure = state.figures[self._figure_id]
        if figure.foes or not figure.standing:
            return []
        return [
            enemy
            for enemy in self._threats
            if measure_gap(enemy.point, figure.point) <= get_max_weapon_range(enemy)
        ]

    def compute_loss(self, state: State) -> float:
        """Return the expected loss to enemy shots at the figure's point in `state`."""
        figure = state.figures[self._figure_id]
        if figure.at not in self._losses_by_point:
            self._losses_by_point[figure.at] = weights.ENEMY_SHOT_PROBABILITY * sum(
                score_clear_shot(state, enemy, figure) for enemy in self.list_threats(state)
            )
        return self._losses_by_point[figure.at]
