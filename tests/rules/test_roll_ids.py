"""Replaying a step gives each attack its own dice, whichever of the other attacks hit."""

import pytest

from skirmish_rules.commands import Fight, Flame, Shoot, Situation
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import RecordedDice, SeededDice
from skirmish_rules.events import DiceRolled
from skirmish_rules.roll_ids import ATTACK_PURPOSE, HARM_PURPOSES, index_rolls
from tests.support.ascii_board import make_weapons, parse_board
from tests.support.re_resolves import HIT, MISS, list_faces_by_attack

COMMAND_FACTORIES = {
    "burst at one target": lambda first, second: Shoot(
        "G", "r", second="r", situation=first, second_situation=second
    ),
    "burst at two targets": lambda first, second: Shoot(
        "G", "r", second="s", situation=first, second_situation=second
    ),
    "flame": lambda first, second: Flame("G", targets=("r", "s"), caught={"r": first, "s": second}),
}


def create_state(system):
    weapons = make_weapons("rapid-fire", "flamethrower")
    return parse_board("G . r s", system, "open", G={"weapons": weapons}).state


def list_rolls(step):
    return [event for event in step.events if isinstance(event, DiceRolled)]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("create_command", COMMAND_FACTORIES.values(), ids=COMMAND_FACTORIES)
@pytest.mark.parametrize(("played", "corrected"), [(MISS, HIT), (HIT, MISS)])
def test_second_attack_keeps_its_dice_when_first_changes(system, create_command, played, corrected):
    state = create_state(system)
    for seed in range(20):
        step = decide_command(state, "red", create_command(played, Situation()), SeededDice(seed))
        dice = RecordedDice(list_rolls(step), SeededDice(-1 - seed))
        replay = decide_command(state, "red", create_command(corrected, Situation()), dice)
        for shot, replayed_shot in zip(
            list_faces_by_attack(step.events), list_faces_by_attack(replay.events), strict=False
        ):
            assert all(
                shot[purpose] == replayed_shot[purpose] for purpose in shot.keys() & replayed_shot
            )


@pytest.mark.parametrize("system", SYSTEMS)
def test_harm_purposes_cover_every_roll_of_hit(system):
    for seed in range(40):
        step = decide_command(create_state(system), "red", Fight("G", "r"), SeededDice(seed))
        assert {roll.purpose for roll in list_rolls(step)} <= {ATTACK_PURPOSE, *HARM_PURPOSES}


def test_creature_attack_and_initiative_keep_their_ids_when_earlier_attack_changes():
    fight = DiceRolled("attack", "r1", "c1", 20, (9, 9))
    counter_blow = DiceRolled("wound", "c1", "r1", 10, (1, 1, 1))
    later_rolls = [
        DiceRolled("attack", "c1", "r1", 20, (15, 2)),
        DiceRolled("wound", "c1", "r1", 10, (2, 2, 2)),
        DiceRolled("initiative", "red", "", 20, (7,)),
    ]
    rolls_by_id = index_rolls([fight, *later_rolls])
    assert rolls_by_id.items() < index_rolls([fight, counter_blow, *later_rolls]).items()
