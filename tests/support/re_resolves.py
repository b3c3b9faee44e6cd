"""Rapid-fire bursts under `lethality`, and checks of the dice that each shot keeps."""

from skirmish_analysis.attack_events import iter_attacks
from skirmish_rules.commands import Shoot, Situation
from skirmish_rules.events import DiceRolled

HIT, MISS = Situation(defence=-20), Situation(attack=-20)
BURST_SETTINGS = {
    "mode": "open",
    "system": "lethality",
    "house_rules": "[lethality]\nunarmoured=0",
}


async def add_gunner(match):
    """Start `match`, and add the figure r11, which has a rapid-fire."""
    await match.complete_setup()
    await match.gm.add_figure("red", "Gunner", "for the test")
    await match.sync_clients()


def make_burst(first_situation, second_situation):
    return Shoot(
        "r11", "b4", second="b4", situation=first_situation, second_situation=second_situation
    )


def list_faces_by_attack(events):
    """Return, for each attack in `events`, a dict from a roll's purpose to its faces."""
    return [
        {event.purpose: event.faces for event in attack_events if isinstance(event, DiceRolled)}
        for _, attack_events in iter_attacks(events)
    ]


async def fetch_faces_by_attack(client):
    return list_faces_by_attack((await client.steps())[-1].events)


async def re_resolve_last_step(match, first_situation, second_situation=None, dice=()):
    """Re-resolve the last step, and return the faces of each of its attacks."""
    gm = match.gm
    await gm.re_resolve(gm.position.seq, first_situation, "recount", dice, second_situation)
    await match.sync_clients()
    return await fetch_faces_by_attack(gm)


async def play_keyed_miss_and_hit(match):
    """Play a burst that misses and then hits, and return the faces of each shot.

    A natural 1 or 20 ignores the modifiers, so it needs another try with fresh dice.
    """
    start_seq = match.gm.position.seq
    while True:
        await match.red.send(make_burst(MISS, HIT))
        await match.sync_clients()
        shots = await fetch_faces_by_attack(match.gm)
        if all({1, 20}.isdisjoint(shot["attack"]) for shot in shots):
            return shots
        await match.gm.rewind(start_seq, "again", fresh_dice=True)
        await match.sync_clients()
