"""Matches that compute in worker processes keep every guarantee, and delay no other match."""

import asyncio
import os
import sqlite3
import sys
from contextlib import AsyncExitStack, closing
from functools import partial

import psutil
import pytest
from msgspec.structs import replace

from skirmish_client import DiceNeeded, Refused, create_match, join
from skirmish_protocol.event_log.verification import verify
from skirmish_rules.commands import Deploy, EndActivation, EndMatch, Ready
from skirmish_rules.decide import decide_command
from skirmish_rules.events import PhaseBegan
from skirmish_server.app import open_server
from skirmish_server.handlers import reviews
from skirmish_server.history import replay
from skirmish_server.live import bots, execution
from skirmish_server.workers.jobs import POOLS, run_job, stop_idle_workers
from skirmish_server.workers.workload import Workload
from tests.support.in_process_cluster import InProcessCluster
from tests.support.large_maps import build_creature_map, build_scattered_map
from tests.support.match_clients import (
    TEST_LIMITS,
    create_connected_match,
    get_refusal_code,
    wait_until,
)
from tests.support.server_process import ServerProcess
from tests.support.worker_jobs import hold_job

LARGE_MAP = build_scattered_map(wall_count=210)


@pytest.fixture(params=["standalone", "cluster"])
async def host_link(request, db):
    async with AsyncExitStack() as stack:
        if request.param == "standalone":
            server = await stack.enter_async_context(open_server(db, limits=TEST_LIMITS))
        else:
            pg_url, nats = map(request.getfixturevalue, ("pg_url", "nats"))
            server = await InProcessCluster(stack, pg_url, nats.start().url).start_node()
        yield server.host_link


def hold_match_worker(directory, match):
    return hold_job(directory / "job", partial(run_job, Workload.LONG, match.links.match))


async def test_small_match_and_its_bot_play_while_a_large_match_computes(host_link, tmp_path):
    async with AsyncExitStack() as stack:
        large_match = await create_connected_match(stack, host_link, map=LARGE_MAP)
        async with hold_match_worker(tmp_path, large_match):
            deployment = asyncio.ensure_future(large_match.red.send(Deploy()))
            links = await create_match(host_link, bots=["blue"])
            red = await stack.enter_async_context(join(links.players[0]))
            await red.send(Deploy())
            await red.send(Ready())
            await red.wait_until(lambda: red.state.turn.phase != "setup")
            assert await red.reach("r1")
            assert not deployment.done()
        await deployment


async def test_waiting_for_a_worker_is_not_charged_to_the_connection(db, tmp_path, monkeypatch):
    monkeypatch.setattr("skirmish_client.connection.QUERY_RETRY_DELAYS_SECONDS", ())
    budget_seconds = 0.3
    limits = replace(TEST_LIMITS, requests_per_second=1000, query_seconds_per_minute=budget_seconds)
    async with open_server(db, limits=limits) as server, AsyncExitStack() as stack:
        match = await create_connected_match(stack, server.host_link, map=LARGE_MAP)
        async with hold_match_worker(tmp_path, match):
            query = asyncio.ensure_future(match.spectator.table_plan())
            finished_queries, _ = await asyncio.wait([query], timeout=2 * budget_seconds)
            assert not finished_queries
        assert await query == await match.spectator.table_plan()


async def test_keyed_dice_rolled_in_a_worker_verify(server, exit_stack, monkeypatch):
    match = await create_connected_match(exit_stack, server.host_link, map=LARGE_MAP)
    monkeypatch.delattr(execution, "decide_command")
    assert await get_refusal_code(match.red.send(EndActivation("r1"))) == "not_started"
    assert not match.gm.room.key.fixed
    await match.complete_setup()
    assert match.gm.room.key.fixed
    await match.play_steps(4)
    await match.assert_states_consistent()
    await match.gm.send(EndMatch("Time"))
    assert not verify(await match.gm.export()).problem


async def test_worker_asks_for_typed_dice(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, map=LARGE_MAP, typed_dice=True
    )
    for command in (Deploy(), Ready()):
        await match.red.send(command)
    await match.blue.send(Deploy())
    with pytest.raises(DiceNeeded) as exc_info:
        await match.blue.send(Ready())
    assert exc_info.value.sides == 20
    await match.blue.send(Ready(), dice=[20, 1])
    assert match.blue.state.turn.order == ("red", "blue")
    assert not match.blue.room.key.fixed


async def test_creature_phase_is_decided_in_a_worker(server, exit_stack, monkeypatch):
    match = await create_connected_match(exit_stack, server.host_link, map=build_creature_map(12))
    await match.complete_setup()
    inline_events = []

    def decide_inline(*args):
        step = decide_command(*args)
        inline_events.extend(step.events)
        return step

    monkeypatch.setattr(execution, "decide_command", decide_inline)
    while match.gm.state.turn.round == 1:
        await match.play_steps(1)
    phases = {event.phase for event in inline_events if isinstance(event, PhaseBegan)}
    assert inline_events
    assert "creature" not in phases
    await match.assert_states_consistent()


async def test_only_a_large_table_starts_a_worker_before_any_request(server, exit_stack):
    stop_idle_workers()
    match = await create_connected_match(exit_stack, server.host_link)
    await match.complete_setup()
    await match.red.reach("r1")
    assert not any(pool.worker_count for pool in POOLS.values())
    links = await create_match(server.host_link, map=LARGE_MAP)
    await wait_until(lambda: stop_idle_workers() or not POOLS[Workload.LONG].worker_count)
    async with join(links.spectator):
        await wait_until(lambda: POOLS[Workload.LONG].worker_count)


async def test_report_is_the_same_from_a_log_in_many_pages(open_play_match, monkeypatch):
    await open_play_match.play_steps(8)
    report = await open_play_match.gm.report()
    monkeypatch.setattr(reviews, "LOG_PAGE_SIZE", 2)
    assert await open_play_match.gm.report() == report


@pytest.mark.parametrize("stop_method", ["stop", "kill"])
async def test_workers_exit_with_the_server(tmp_path, stop_method):
    with ServerProcess(tmp_path) as server:
        await create_match(server.host_link, map=LARGE_MAP)
        workers = psutil.Process(server.pid).children()
        assert workers
        getattr(server, stop_method)()
        await wait_until(lambda: not any(map(is_alive, workers)))
        assert not server.error_lines


async def test_busy_worker_exits_when_its_server_is_killed(tmp_path):
    script = """
import asyncio, pathlib, sys
from skirmish_server.workers.jobs import run_in_process
from tests.support.worker_jobs import wait_for_file
asyncio.run(run_in_process(wait_for_file, *map(pathlib.Path, sys.argv[1:])))
"""
    started_path, release_path = tmp_path / "started", tmp_path / "release"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, started_path, release_path, env=environment
    )
    try:
        await wait_until(lambda: started_path.exists() and started_path.read_text())
        worker = psutil.Process(int(started_path.read_text()))
        server.kill()
        await wait_until(lambda: not is_alive(worker))
    finally:
        release_path.touch()
        await server.wait()


async def test_bot_resumes_after_its_worker_times_out(server, exit_stack, monkeypatch, caplog):
    monkeypatch.setattr(bots, "RETRY_DELAY_SECONDS", 0.01)
    stop_idle_workers()
    with monkeypatch.context() as patch:
        patch.setattr(POOLS[Workload.SHORT], "limits", replace(TEST_LIMITS, worker_seconds=1e-6))
        links = await create_match(server.host_link, bots=["blue"])
        spectator = await exit_stack.enter_async_context(join(links.spectator))
        start_seq = spectator.position.seq
        await wait_until(lambda: "timed out" in caplog.text)
    await wait_until(lambda: spectator.position.seq > start_seq)


async def test_worker_replays_without_an_invalid_snapshot(db, monkeypatch):
    limits = replace(TEST_LIMITS, snapshot_events=1)
    async with open_server(db, limits=limits) as server, AsyncExitStack() as stack:
        match = await create_connected_match(stack, server.host_link)
        await match.complete_setup()
        expected_state = await match.gm.state_at(match.gm.position.seq)
        with closing(sqlite3.connect(db)) as connection, connection:
            assert connection.execute("update snapshots set state = '{'").rowcount
        monkeypatch.setattr(replay, "classify_replay", lambda _: Workload.SHORT)
        assert await match.gm.state_at(match.gm.position.seq) == expected_state


async def test_worker_failure_while_joining_is_transient(server, monkeypatch):
    links = await create_match(server.host_link)
    stop_idle_workers()
    monkeypatch.setattr(replay, "classify_replay", lambda _: Workload.SHORT)
    monkeypatch.setattr(POOLS[Workload.SHORT], "limits", replace(TEST_LIMITS, worker_seconds=1e-6))
    with pytest.raises(Refused) as exc_info:
        async with join(links.spectator):
            pass
    assert exc_info.value.code == "unavailable"


async def test_worker_failure_is_not_mistaken_for_a_corrupt_branch(
    open_play_match, exit_stack, monkeypatch
):
    gm = await exit_stack.enter_async_context(join(open_play_match.links.gm, words=True))
    start_seq = gm.position.seq
    await open_play_match.play_steps(2)
    await gm.rewind(start_seq, "Again")
    branch_number = (await gm.branches())[-1].number
    stop_idle_workers()
    monkeypatch.setattr("skirmish_client.connection.QUERY_RETRY_DELAYS_SECONDS", ())
    monkeypatch.setattr(replay, "classify_replay", lambda _: Workload.SHORT)
    monkeypatch.setattr(POOLS[Workload.SHORT], "limits", replace(TEST_LIMITS, worker_seconds=1e-6))
    assert await get_refusal_code(gm.branch(branch_number)) == "busy"


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
