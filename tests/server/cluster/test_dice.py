"""Re-resolves and rewinds keep their dice when different nodes take part."""

from skirmish_client import verify
from skirmish_rules.commands import EndMatch, Shoot
from tests.support.re_resolves import (
    BURST_SETTINGS,
    HIT,
    MISS,
    add_gunner,
    fetch_faces_by_attack,
    play_keyed_miss_and_hit,
    re_resolve_last_step,
)


async def test_attack_keeps_its_dice_in_every_re_resolve(cluster):
    match = await cluster.create_distributed_match(**BURST_SETTINGS)
    await add_gunner(match)
    _, second_shot = await play_keyed_miss_and_hit(match)
    shots = await re_resolve_last_step(match, HIT)
    played_branch = (await match.gm.branches())[-1].number
    assert shots[1] == second_shot
    await re_resolve_last_step(match, MISS, MISS)
    await match.gm.restore(played_branch, "as played")
    assert await re_resolve_last_step(match, HIT) == shots
    await match.gm.send(EndMatch("time"))
    assert verify(await match.gm.export()).status == "verified"


async def test_restored_step_repeats_its_dice_after_fresh_dice_rewind(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    await match.red.send(Shoot("r4", "b4"))
    faces = await fetch_faces_by_attack(match.red)
    await match.sync_clients()
    await match.gm.rewind(start_seq, "new dice", fresh_dice=True)
    await match.gm.restore((await match.gm.branches())[0].number, "as played")
    await match.sync_clients()
    assert "roll the same dice" in (await match.blue.preview_cut("takeback", start_seq)).dice
    await match.gm.rewind(start_seq, "again")
    await match.sync_clients()
    await match.red.send(Shoot("r4", "b4"))
    assert await fetch_faces_by_attack(match.red) == faces
