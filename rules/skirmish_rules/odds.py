"""Exact odds, computed by running the attack resolution code on every outcome of the dice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from math import lcm
from typing import Any

from msgspec import Struct

from skirmish_rules.attack.opposed_roll import AttackOutcome, OpposedRoll, count_hitting_rolls
from skirmish_rules.damage import System
from skirmish_rules.damage.system import Hit
from skirmish_rules.damage.track_lookup import create_damage_track
from skirmish_rules.rolls import Faces, Roll, SumRoll
from skirmish_rules.step import is_check_passed

HarmDistribution = dict[int, Fraction]
"""The probability of each amount of harm, in ascending order of amount. A miss counts as 0."""

D20_PAIRS = tuple(product(range(1, 21), repeat=2))
"""Every `(attack_face, defence_face)` pair."""


class AttackOdds(Struct, frozen=True):
    """The exact probabilities of one attack's results."""

    hit_probability: Fraction
    target_harm: HarmDistribution
    attacker_harm: HarmDistribution
    """The harm that the target inflicts on the attacker."""


@lru_cache(maxsize=4096)
def compute_attack_odds(opposed_roll: OpposedRoll) -> AttackOdds:
    system, outcomes = opposed_roll.system, list_attack_outcomes(opposed_roll)
    hits_on_target = [
        outcome.hit_on_target for outcome in outcomes if outcome.hit_on_target is not None
    ]
    hits_on_attacker = [
        outcome.hit_on_attacker for outcome in outcomes if outcome.hit_on_attacker is not None
    ]
    apply_shield = partial(opposed_roll.apply_shield, create_damage_track(system))
    return AttackOdds(
        hit_probability=compute_hit_probability(opposed_roll),
        target_harm=compute_harm_distribution(system, hits_on_target, len(D20_PAIRS), apply_shield),
        attacker_harm=compute_harm_distribution(system, hits_on_attacker, len(D20_PAIRS)),
    )


def compute_hit_probability(opposed_roll: OpposedRoll) -> Fraction:
    """Return the `hit_probability` of `opposed_roll`, without computing any harm."""
    attacker, target = opposed_roll.attacker, opposed_roll.target
    hit_count = count_hitting_rolls(attacker.bonus - target.bonus, opposed_roll.is_melee)
    return Fraction(0 if attacker.weapon is None else hit_count, len(D20_PAIRS))


@lru_cache(maxsize=256)
def compute_pass_probability(bonus: int, target_number: int) -> Fraction:
    return Fraction(
        sum(is_check_passed(die_face, bonus, target_number) for die_face in range(1, 21)), 20
    )


def list_attack_outcomes(opposed_roll: OpposedRoll) -> list[AttackOutcome]:
    """Return the outcome of `opposed_roll` for each pair in `D20_PAIRS`."""
    compute_outcome = opposed_roll.compute_outcome
    return [compute_outcome(attack_face, defence_face) for attack_face, defence_face in D20_PAIRS]


def group_equivalent_hits(system: System, hits: Iterable[Hit]) -> list[tuple[Hit, int]]:
    """Return `(representative, count)` for each group of `hits` that `system` treats as equal.

    All of `hits` must have the same winner and the same loser.
    """
    reads_die, reads_margin = system.reads_die, system.reads_margin
    if reads_die and reads_margin:
        # Few hits share both the die and the margin, so grouping would cost more than it saves.
        return [(hit, 1) for hit in hits]
    hits_by_key = defaultdict(list)
    for hit in hits:
        hits_by_key[reads_die and hit.die, reads_margin and hit.margin, hit.is_critical].append(hit)
    return [(group[0], len(group)) for group in hits_by_key.values()]


class ExhaustiveDice:
    """Dice that enumerate every outcome over repeated runs of a rule.

    The enumeration is a depth-first search with one stack level per roll. A level is pushed when
    the rule first reaches that roll, so later rolls may depend on earlier outcomes.
    """

    __slots__ = ("_branch_stack", "_depth", "_favourable_count", "_possible_count")
    is_typed = False

    def __init__(self) -> None:
        self._branch_stack: list[list[_RollBranch]] = []
        self._depth = 0
        self._favourable_count = self._possible_count = 1

    def iter_results[CaseT, ResultT](
        self,
        rule: Callable[[CaseT, ExhaustiveDice], ResultT],
        weighted_cases: Iterable[tuple[CaseT, int]],
    ) -> Iterator[tuple[ResultT, int, int]]:
        """Yield `(result, favourable_count, possible_count)` for each branch of each case.

        `favourable_count` includes the case's weight.
        """
        branch_stack = self._branch_stack
        for case, weight in weighted_cases:
            while True:
                self._depth, self._favourable_count, self._possible_count = 0, weight, 1
                yield rule(case, self), self._favourable_count, self._possible_count
                while branch_stack and len(branch_stack[-1]) == 1:
                    branch_stack.pop()
                if not branch_stack:
                    break
                branch_stack[-1].pop()

    def __call__[Outcome](self, roll: Roll[Outcome], /) -> Outcome:
        outcome: Outcome = self._select_branch(roll).outcome
        return outcome

    def roll_faces(self, roll: Roll[Any], actor: str, target: str) -> Faces:
        return self._select_branch(roll).faces

    def _select_branch(self, roll: Roll[Any]) -> _RollBranch:
        if self._depth == len(self._branch_stack):
            self._branch_stack.append(list(_enumerate_branches(roll)))
        branch = self._branch_stack[self._depth][-1]
        self._depth += 1
        self._favourable_count *= branch.favourable_count
        self._possible_count *= branch.possible_count
        return branch


def compute_harm_distribution(
    system: System, hits: list[Hit], roll_count: int, adjust_amount: Callable[[int], int] = int
) -> HarmDistribution:
    """Return the harm distribution of `roll_count` equally likely rolls that produce `hits`.

    The remaining rolls miss. `adjust_amount` maps each amount of harm, such as through a shield.
    """
    # Accumulate integer counts: adding `Fraction`s would dominate the running time.
    favourable_counts = defaultdict(int, {(0, 1): roll_count - len(hits)})
    for harm, favourable_count, possible_count in ExhaustiveDice().iter_results(
        system.resolve_hit, group_equivalent_hits(system, hits)
    ):
        favourable_counts[harm.amount, possible_count] += favourable_count
    common_denominator = lcm(*{possible_count for _, possible_count in favourable_counts})
    counts_by_amount: dict[int, int] = defaultdict(int)
    for (amount, possible_count), favourable_count in favourable_counts.items():
        counts_by_amount[adjust_amount(amount)] += (
            favourable_count * common_denominator // possible_count
        )
    total_count = common_denominator * roll_count
    return {
        amount: Fraction(counts_by_amount[amount], total_count)
        for amount in sorted(counts_by_amount)
        if counts_by_amount[amount]
    }


class _RollBranch(Struct, frozen=True):
    """One outcome of a roll, with its count of face combinations and one example in `faces`."""

    outcome: Any
    favourable_count: int
    possible_count: int
    faces: Faces


@lru_cache(maxsize=256)
def _enumerate_branches(roll: Roll[Any]) -> tuple[_RollBranch, ...]:
    """Return one branch for each distinct outcome of `roll`."""
    face_values = range(1, roll.sides + 1)
    weighted_faces: Iterable[tuple[Faces, int]]
    if isinstance(roll, SumRoll) and roll.die_count > 1:
        # Add one die at a time: 6d12 has three million face combinations but only 67 totals.
        partial_branches = _enumerate_branches(
            SumRoll(roll.purpose, roll.die_count - 1, roll.sides)
        )
        weighted_faces = (
            ((*branch.faces, face), branch.favourable_count)
            for branch in partial_branches
            for face in face_values
        )
    else:
        weighted_faces = ((faces, 1) for faces in product(face_values, repeat=roll.die_count))
    counts_by_outcome: Counter[Any] = Counter()
    faces_by_outcome = {}
    for faces, weight in weighted_faces:
        outcome = roll.evaluate_faces(faces)
        counts_by_outcome[outcome] += weight
        faces_by_outcome[outcome] = faces
    possible_count = roll.sides**roll.die_count
    return tuple(
        _RollBranch(outcome, counts_by_outcome[outcome], possible_count, faces)
        for outcome, faces in faces_by_outcome.items()
    )
