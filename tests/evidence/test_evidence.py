"""A stateful property test of the five statements in docs/programmers/architecture.md#evidence."""

from collections import Counter
from itertools import chain, takewhile

import pytest

from tests.evidence.deployments import ClusterDeployment, SqliteDeployment
from tests.evidence.operations import WEIGHTS_BY_OPERATION
from tests.evidence.runner import run_scenarios

SQLITE_SEEDS = range(len(WEIGHTS_BY_OPERATION))
CLUSTER_SEEDS = (26, 30, 32)
"""They favour restores, re-resolves, link replacements, restarts and backups."""
EXTRA_SEEDS = range(100, 170)
"""Used only while a required operation is missing, as dice can make an operation inapplicable."""


@pytest.fixture
def check_deployment(pytestconfig, monkeypatch):
    first_seed = pytestconfig.getoption("--evidence-seed")
    match_count = pytestconfig.getoption("--evidence-matches")

    async def run_seeds(deployment, seeds, required_names):
        """Run `seeds` and assert that they cover `required_names`, unless options choose seeds."""
        if first_seed is not None or match_count is not None:
            start_seed = first_seed or 0
            seeds, required_names = range(start_seed, start_seed + (match_count or 1)), set()
        counts = Counter()
        extra_seeds = takewhile(lambda _: required_names - counts.keys(), EXTRA_SEEDS)
        await run_scenarios(deployment, chain(seeds, extra_seeds), counts, monkeypatch)
        print(dict(sorted(counts.items())))
        assert required_names <= counts.keys()

    return run_seeds


async def test_evidence_holds_on_sqlite(check_deployment, db, tmp_path):
    operation_names = {operation.__name__ for operation in WEIGHTS_BY_OPERATION}
    deployment = SqliteDeployment(db, tmp_path / "backup.db")
    await check_deployment(deployment, SQLITE_SEEDS, {*operation_names, "replayed_same_dice"})


async def test_evidence_holds_on_cluster(check_deployment, postgres, nats, tmp_path):
    deployment = ClusterDeployment(postgres.start(), tmp_path / "backup.dump", nats.start().url)
    await check_deployment(deployment, CLUSTER_SEEDS, {"restart_servers", "restore_backup"})
