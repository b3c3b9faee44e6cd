"""The opposed d20 roll as a pure function, shared by matches and exact odds."""

from functools import lru_cache
from itertools import product
from typing import override

from msgspec import Struct

from skirmish_rules.damage import System
from skirmish_rules.damage.system import Fighter, Hit
from skirmish_rules.damage.track import DamageTrack
from skirmish_rules.events import Winner
from skirmish_rules.powers.power import Shield
from skirmish_rules.roll_ids import ATTACK_PURPOSE
from skirmish_rules.rolls import Faces, Roll


class AttackRoll(Roll[tuple[int, int]], frozen=True):
    """The attacker's d20 and the defender's d20."""

    participants: str = ""
    """The attacker's and target's names, when needed to disambiguate the typed dice prompt."""

    @override
    def evaluate_faces(self, faces: Faces) -> tuple[int, int]:
        return faces[0], faces[1]

    @override
    def describe_die(self, index: int) -> str:
        return (
            ("attacker", "defender")[index]
            + "'s die"
            + (self.participants and f" ({self.participants})")
        )


ATTACK_ROLL = AttackRoll(ATTACK_PURPOSE, 2, 20)


class AttackOutcome(Struct, frozen=True, gc=False):
    """The result of an opposed roll, before harm is computed."""

    winner: Winner
    margin: int = 0
    is_critical: bool = False
    hit_on_target: Hit | None = None
    hit_on_attacker: Hit | None = None


MISS = AttackOutcome("nobody")


class OpposedRoll(Struct, frozen=True):
    """All inputs of an attack except the dice. It is hashable, so odds can be cached by it."""

    system: System
    attacker: Fighter
    target: Fighter
    is_melee: bool = False
    shield: Shield | None = None
    """The target's combined shields, if the attack is a shot."""

    def compute_outcome(self, attack_face: int, defence_face: int) -> AttackOutcome:
        attacker, target = self.attacker, self.target
        total_difference = attack_face + attacker.bonus - defence_face - target.bonus
        is_critical = attack_face == 20 or defence_face == 20
        winner = (_get_melee_winner if self.is_melee else _get_shot_winner)(
            attack_face, defence_face, total_difference
        )
        if winner == "nobody":
            return MISS
        if winner == "attacker":
            margin = total_difference if total_difference > 0 else 0
            return AttackOutcome(
                winner, margin, is_critical, _build_hit(attacker, target, attack_face, margin)
            )
        margin = -total_difference if total_difference < 0 and winner == "defender" else 0
        hit_on_target = _build_hit(attacker, target, attack_face, 0) if winner == "both" else None
        hit_on_attacker = _build_hit(target, attacker, defence_face, margin)
        return AttackOutcome(winner, margin, is_critical, hit_on_target, hit_on_attacker)

    def apply_shield(self, track: DamageTrack, amount: int) -> int:
        return track.apply_shield(amount, self.shield) if self.shield else amount

    def is_jam(self, attack_face: int) -> bool:
        return not self.is_melee and attack_face == 1


@lru_cache(maxsize=256)
def count_hitting_rolls(bonus_difference: int, is_melee: bool) -> int:
    """Return how many of the 400 pairs of faces let an armed attacker hit its target."""
    get_winner = _get_melee_winner if is_melee else _get_shot_winner
    return sum(
        get_winner(attack_face, defence_face, attack_face - defence_face + bonus_difference)
        in ("attacker", "both")
        for attack_face, defence_face in product(range(1, 21), repeat=2)
    )


def _get_shot_winner(attack_face: int, defence_face: int, total_difference: int) -> Winner:
    if defence_face == 20 or attack_face == 1:
        return "nobody"
    return "attacker" if attack_face == 20 or total_difference > 0 else "nobody"


def _get_melee_winner(attack_face: int, defence_face: int, total_difference: int) -> Winner:
    if attack_face == 20 or defence_face == 20:
        total_difference = attack_face - defence_face
    return "both" if total_difference == 0 else "attacker" if total_difference > 0 else "defender"


def _build_hit(winner: Fighter, loser: Fighter, winner_face: int, margin: int) -> Hit | None:
    if winner.weapon is None:
        return None
    return Hit(winner, loser, winner.weapon, winner_face, margin, winner_face == 20)
