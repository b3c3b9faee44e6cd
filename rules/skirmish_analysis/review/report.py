"""Match reports: per-figure statistics, final statuses and dice statistics."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt

from msgspec import Struct

from skirmish_analysis.attack_events import iter_attacks
from skirmish_analysis.text.result import BotTakeover, describe_full_result, list_result_notes
from skirmish_rules.attack.opposed_roll import count_hitting_rolls
from skirmish_rules.events import (
    ActionTaken,
    AttackDeclared,
    AttackResolved,
    DamageApplied,
    DiceRolled,
    Event,
    Exerted,
    LootSecured,
    LootUnlocked,
    PowerTried,
    Ruled,
    StatusChanged,
    WoundInflicted,
)
from skirmish_rules.figure import Figure
from skirmish_rules.odds import D20_PAIRS
from skirmish_rules.state import Result, State
from skirmish_rules.terms import sum_terms

D20_MEAN = 10.5
D20_STANDARD_DEVIATION = sqrt((20**2 - 1) / 12)

FINAL_STATUS_LABELS = {
    "standing": "survives",
    "left": "got away",
    "dead": "dies",
    "removed": "removed",
}


class FigureStats(Struct, frozen=True):
    """One figure's totals over a match."""

    figure: str
    """The figure's id."""
    seat: str
    name: str
    role: str
    fate: str
    """Its final status as display text, such as "survives", or its raw status until the end."""
    attacks: int = 0
    """The number of attacks that it made."""
    hits: int = 0
    """The number of its attacks that hit."""
    damage: int = 0
    """The total damage that it inflicted, including as the target of a fight."""
    wounds: int = 0
    """The number of wounds to a body area that it inflicted."""
    felled: int = 0
    """The number of times that it left an opponent down, dying or out."""
    unlocked: int = 0
    """The number of loot tokens that it unlocked."""
    secured: int = 0
    """The number of loot tokens that it secured."""
    powers: int = 0
    """The number of powers that it attempted."""


class DiceStats(Struct, frozen=True):
    """Statistics of one seat's d20s: attack, defence and every roll of a single d20."""

    rolls: int
    """The number of d20s rolled."""
    mean: float
    """The mean face, or `expected_mean` if there were no rolls."""
    expected_mean: float
    """The mean of a fair d20, 10.5."""
    deviations: float
    """The z-score: the number of standard errors by which `mean` exceeds `expected_mean`."""
    twenties: int
    """The number of natural 20s."""
    ones: int
    """The number of natural 1s."""
    hits: int
    """The number of the seat's attacks that hit."""
    expected_hits: float
    """The sum of the hit probabilities of the seat's attacks."""


class MatchReport(Struct, frozen=True):
    """The result and statistics of a match, finished or not."""

    headline: str
    """Who won, why, and the score, as display text."""
    system: str
    """The damage system's name."""
    rounds: int
    """The number of the current or final round."""
    result: Result | None
    """None until the match is over."""
    figures: list[FigureStats]
    luck: dict[str, DiceStats]
    """The dice statistics, by seat."""
    notes: list[str] = []
    """The sentences of `headline` that mark an ending by the GM, a no-show or a bot's takeover."""


def build_match_report(
    events: Sequence[Event],
    state: State,
    player_names: Mapping[str, str] | None = None,
    takeovers: Sequence[BotTakeover] = (),
) -> MatchReport:
    """Build the report from `events` and the `state` after them. The match need not be over."""
    stats_by_figure: dict[str, Counter[str]] = defaultdict(Counter)
    expected_hits_by_figure: dict[str, float] = defaultdict(float)
    for declaration, subsequent_events in iter_attacks(events):
        _accumulate_attack_stats(stats_by_figure, declaration, subsequent_events)
        bonus_difference = sum_terms(declaration.attack) - sum_terms(declaration.defence)
        hit_count = count_hitting_rolls(bonus_difference, declaration.melee)
        expected_hits_by_figure[declaration.attacker] += hit_count / len(D20_PAIRS)
    d20_faces: dict[str, list[int]] = defaultdict(list)
    for event in events:
        match event:
            case LootUnlocked(figure_id):
                stats_by_figure[figure_id]["unlocked"] += 1
            case LootSecured(figure=str(figure_id)):
                stats_by_figure[figure_id]["secured"] += 1
            case PowerTried(figure_id):
                stats_by_figure[figure_id]["powers"] += 1
            case DiceRolled("attack", actor_id, target_id, _, (attack_face, defence_face)):
                d20_faces[actor_id].append(attack_face)
                d20_faces[target_id].append(defence_face)
            case DiceRolled(actor=actor_id, sides=20, faces=(face,)):
                d20_faces[actor_id].append(face)

    def compute_seat_dice_stats(seat: str) -> DiceStats:
        actor_ids = [seat, *(figure.id for figure in state.list_crew_figures(seat))]
        hit_count = sum(stats_by_figure[actor_id]["hits"] for actor_id in actor_ids)
        return _compute_dice_stats(
            [face for actor_id in actor_ids for face in d20_faces[actor_id]],
            hit_count,
            sum(expected_hits_by_figure[actor_id] for actor_id in actor_ids),
        )

    result = state.result
    return MatchReport(
        describe_full_result(state, player_names or {}, takeovers)
        if result
        else "The match is not over.",
        state.options.system.name,
        state.turn.round,
        result,
        [
            FigureStats(
                figure.id,
                figure.seat,
                figure.name,
                figure.profile.role,
                _describe_final_status(state, figure),
                **stats_by_figure[figure.id],
            )
            for figure in state.figures.values()
        ],
        {seat: compute_seat_dice_stats(seat) for seat in state.crews},
        list_result_notes(state, takeovers),
    )


def _accumulate_attack_stats(
    stats_by_figure: dict[str, Counter[str]],
    declaration: AttackDeclared,
    subsequent_events: Sequence[Event],
) -> None:
    opponent_ids = {
        declaration.target: declaration.attacker,
        declaration.attacker: declaration.target,
    }
    stats_by_figure[declaration.attacker]["attacks"] += 1
    for event in subsequent_events:
        # These events begin a later step, whose strain or ruling is not a result of the attack.
        if isinstance(event, PowerTried | Exerted | Ruled | ActionTaken):
            return
        opponent_stats = stats_by_figure[opponent_ids.get(getattr(event, "figure", ""), "")]
        match event:
            case AttackResolved("attacker" | "both"):
                stats_by_figure[declaration.attacker]["hits"] += 1
            case DamageApplied():
                opponent_stats["damage"] += event.amount
            case WoundInflicted(area=str()):
                opponent_stats["wounds"] += 1
            case StatusChanged(status="down" | "dying" | "out"):
                opponent_stats["felled"] += 1


def _compute_dice_stats(faces: list[int], hit_count: int, expected_hit_count: float) -> DiceStats:
    mean = sum(faces) / len(faces) if faces else D20_MEAN
    z_score = (mean - D20_MEAN) * sqrt(len(faces)) / D20_STANDARD_DEVIATION
    twenty_count, one_count = faces.count(20), faces.count(1)
    return DiceStats(
        len(faces), mean, D20_MEAN, z_score, twenty_count, one_count, hit_count, expected_hit_count
    )


def _describe_final_status(state: State, figure: Figure) -> str:
    if state.result is None:
        return figure.status
    if figure.seat not in state.crews and not figure.standing:
        return "slain"
    return (
        "left dying"
        if figure.status == "dying"
        else FINAL_STATUS_LABELS.get(figure.status, "recovers")
    )
