"""Compatibility tests: every release must open the databases and exports of earlier releases.

Add a directory when the schema, the record format or the rules version changes, and never
regenerate one. Its `matches.json` maps each match's GM token to the expected state. Its
`record.jsonl.gz` is the export of the first match, with its chat.
"""

import gzip
import json
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from skirmish_analysis.review.step_history import list_rolls
from skirmish_client import host, join, verify
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_rules import RULES_VERSION
from skirmish_rules.evolve import replay_events
from skirmish_server.app import open_server
from tests.support.match_clients import TEST_LIMITS, connect_clients

FIXTURE_DIRECTORIES = sorted(file.parent for file in Path(__file__).parent.glob("*/matches.json"))

pytestmark = pytest.mark.parametrize(
    "fixture_directory", FIXTURE_DIRECTORIES, ids=lambda directory: directory.name
)


def read_gzip_file(path):
    return gzip.decompress(path.read_bytes())


def read_expected_states(fixture_directory):
    return json.loads((fixture_directory / "matches.json").read_text())


async def summarize_client_state(client):
    events, state = await client.history(), client.state
    assert replay_events(events) == state
    return {
        "events": len(events),
        "position": list(client.position),
        "winner": state.result and state.result.winner,
        "figures": {
            figure_id: f"{figure.status} {figure.health} {len(figure.wounds)} "
            f"{figure.at and figure.at[0]} {figure.at and figure.at[1]}"
            for figure_id, figure in state.figures.items()
        },
    }


async def test_stored_database_loads_expected_state_and_accepts_commands(fixture_directory, db):
    db.write_bytes(read_gzip_file(fixture_directory / "skirmish.db.gz"))
    async with open_server(db, limits=TEST_LIMITS) as server, AsyncExitStack() as stack:
        for token, expected_state in read_expected_states(fixture_directory).items():
            link = f"{server.host_link.partition('#')[0]}#{token}"
            gm = await stack.enter_async_context(join(link, words=True))
            assert await summarize_client_state(gm) == expected_state
            assert (await gm.what_if("rulebook")).attacks
            connected_match = await connect_clients(stack, await gm.links())
            await connected_match.gm.restore((await gm.branches())[0].number, "years later")
            await connected_match.play_steps(10)
            await connected_match.assert_states_consistent()


async def test_stored_record_verifies_imports_and_exports_unchanged(fixture_directory, server):
    record = read_gzip_file(fixture_directory / "record.jsonl.gz")
    verdict, steps = verify(record), Timeline.from_export(record).steps_by_rev
    assert verdict.problem is None
    assert all(steps[rev].rules < RULES_VERSION for rev in verdict.unchecked_revs)
    assert verdict.steps + len(verdict.unchecked_revs) == len(steps) - 1
    assert verdict.dice == sum(
        len(roll.faces)
        for step in steps.values()
        for roll in list_rolls(step)
        if roll not in step.replaced_events
    )
    async with host(server.host_link) as host_client:
        links = await host_client.import_record(record)
    async with join(links.gm) as gm:
        assert await summarize_client_state(gm) == next(
            iter(read_expected_states(fixture_directory).values())
        )
        assert await gm.export(with_chat=True) == record
