"""Runs seeded scenarios on one deployment, and reports the seed and operations of a failure."""

import asyncio
from collections import Counter
from random import Random
from types import SimpleNamespace

from skirmish_client import Refused
from skirmish_server.live import pending_write
from tests.evidence.invariants import check_invariants
from tests.evidence.operations import WEIGHTS_BY_OPERATION, play
from tests.evidence.scenario import Scenario
from tests.support.match_clients import WAIT_TIMEOUT_SECONDS

OPERATIONS_PER_MATCH = 14
FAVOURED_WEIGHT_FACTOR = 15
FAULT_CODES = {"server_error", "malformed", "broken_record", "match_damaged", "not_saved"}


async def run_scenarios(deployment, seeds, counts, monkeypatch):
    """Play a match for each of `seeds`, and add each operation's name to the Counter `counts`."""
    await deployment.start()
    try:
        host_token = deployment.nodes[0].host_link.partition("#")[2]
        for seed in seeds:
            scenario = Scenario(deployment, seed, host_token)
            try:
                async with asyncio.timeout(WAIT_TIMEOUT_SECONDS):
                    await _run_scenario(scenario, seed, _seed_dice_secrets(monkeypatch, seed))
            except BaseException as error:
                error.add_note("\n".join(scenario.operation_log))
                error.add_note(f"To repeat: --evidence-seed {seed} --evidence-matches 1")
                raise
            finally:
                await scenario.close_clients(scenario.tokens)
            host_token = scenario.tokens["host"]
            counts += scenario.counts + Counter(matches=1)
    finally:
        await deployment.stop()


def _seed_dice_secrets(monkeypatch, seed):
    """Derive the servers' dice secrets from `seed`, and return the list to which each is added.

    An import makes its secret in a worker process, so a seed does not determine that key's dice.
    """
    random, dice_secrets = Random(f"secrets {seed}"), []

    def create_secret(byte_count):
        dice_secrets.append(random.randbytes(byte_count).hex())
        return dice_secrets[-1]

    monkeypatch.setattr(pending_write, "secrets", SimpleNamespace(token_hex=create_secret))
    return dice_secrets


async def _run_scenario(scenario, seed, dice_secrets):
    await scenario.connect_clients(["host"])
    await play.create_match(scenario, seed)
    await play.play_steps(scenario)
    await check_invariants(scenario, dice_secrets)
    while scenario.counts["operations"] < OPERATIONS_PER_MATCH:
        operation = _choose_operation(scenario, seed)
        checked_rev = len(scenario.model.records)
        if await _run_operation(scenario, operation):
            scenario.counts.update(["operations", operation.__name__])
        elif await scenario.deployment.wait_until_idle(scenario.match_id) == checked_rev:
            continue
        await check_invariants(scenario, dice_secrets)
    if scenario.model.state.result is None and scenario.model.state.turn.phase != "setup":
        await _run_operation(scenario, play.end_match)
        await check_invariants(scenario, dice_secrets)
    scenario.counts += scenario.model.dice.replayed_claim_counts
    await scenario.delete_match()


def _choose_operation(scenario, seed):
    """Choose by weight. Each seed favours two adjacent operations, so few seeds cover all."""
    operations, weights = list(WEIGHTS_BY_OPERATION), list(WEIGHTS_BY_OPERATION.values())
    for index in (seed % len(operations) - 1, seed % len(operations)):
        if not scenario.counts[operations[index].__name__]:
            weights[index] *= FAVOURED_WEIGHT_FACTOR
    return scenario.random.choices(operations, weights)[0]


async def _run_operation(scenario, operation):
    """Return a true value if `operation` applied and was not refused."""
    try:
        return await operation(scenario)
    except Refused as refusal:
        if refusal.code in FAULT_CODES:
            raise
        scenario.operation_log.append(f"    Refused: {refusal.code}: {refusal.message}")
        scenario.counts["refusals"] += 1
        return False
