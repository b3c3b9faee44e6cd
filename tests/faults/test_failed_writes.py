"""Slow or failed commits, and internal errors in request handlers."""

import asyncio
from unittest.mock import Mock

import pytest

from skirmish_rules.commands import Deploy, EndActivation
from skirmish_server.store.contract import OutcomeUnknownError
from tests.support.match_clients import get_refusal_code
from tests.support.raw_client import connect_raw_client


async def execute_pragma(server, setting):
    writer = server.context.store._writer
    return await writer.run_in_thread(lambda: writer.db.execute(f"pragma {setting}").fetchone()[0])


async def test_step_is_not_broadcast_or_acknowledged_before_commit(
    server, connected_match, monkeypatch
):
    store, commit_started_event, commit_allowed_event = (
        server.context.store,
        asyncio.Event(),
        asyncio.Event(),
    )
    original_commit_write, position = store.commit_write, connected_match.spectator.position

    async def commit_when_allowed(write):
        commit_started_event.set()
        await commit_allowed_event.wait()
        await original_commit_write(write)

    monkeypatch.setattr(store, "commit_write", commit_when_allowed)
    send_task = asyncio.create_task(connected_match.red.send(Deploy()))
    await commit_started_event.wait()
    async with connect_raw_client(connected_match.links.spectator) as late_spectator:
        assert late_spectator.welcome["seq"] == position.seq
    assert (await connected_match.spectator.fetch_actions()).seq == position.seq
    assert (connected_match.spectator.position, send_task.done()) == (position, False)
    commit_allowed_event.set()
    assert await send_task == (0, position.seq + 1)


async def test_commits_are_synced_to_disk(server):
    assert (
        await execute_pragma(server, "journal_mode"),
        await execute_pragma(server, "synchronous"),
    ) == ("wal", 2)


async def test_full_database_refuses_commands_until_space_is_available(server, open_play_match):
    async def fill_database():
        for _ in range(1000):
            await open_play_match.red.send(EndActivation("r1"))

    await execute_pragma(server, f"max_page_count = {await execute_pragma(server, 'page_count')}")
    assert await get_refusal_code(fill_database()) == "not_saved"
    await open_play_match.assert_states_consistent()
    await execute_pragma(server, "max_page_count = 100000")
    await open_play_match.red.send(EndActivation("r2"))
    await open_play_match.assert_states_consistent()


async def test_write_with_unknown_outcome_reloads_match_and_applies_once(
    server, open_play_match, monkeypatch
):
    store, start_seq = server.context.store, open_play_match.red.position.seq
    original_commit_write = store.commit_write

    async def commit_and_raise(write):
        monkeypatch.undo()
        await original_commit_write(write)
        raise OutcomeUnknownError("disk I/O error")

    monkeypatch.setattr(store, "commit_write", commit_and_raise)
    assert await open_play_match.red.send(EndActivation("r1")) == (0, start_seq + 1)
    await open_play_match.assert_states_consistent()
    assert len(await open_play_match.gm.history()) == start_seq + 1


@pytest.mark.parametrize("error_type", [KeyError, StopIteration])
async def test_rules_exception_returns_server_error_and_keeps_connection(
    connected_match, monkeypatch, error_type
):
    monkeypatch.setattr(
        "skirmish_server.handlers.legal_actions.preview_command", Mock(side_effect=error_type)
    )
    assert await get_refusal_code(connected_match.red.preview(Deploy())) == "server_error"
    await connected_match.red.send(Deploy())


async def test_unencodable_response_returns_server_error(connected_match, monkeypatch):
    monkeypatch.setattr(
        "skirmish_server.handlers.legal_actions.preview_command", Mock(return_value=[2**64])
    )
    assert (
        await asyncio.wait_for(get_refusal_code(connected_match.red.preview(Deploy())), 30)
        == "server_error"
    )
    await connected_match.red.send(Deploy())


async def test_unencodable_welcome_returns_server_error(connected_match, monkeypatch):
    monkeypatch.setattr(
        "skirmish_server.live.broadcast.Broadcaster.get_presence", lambda _: {"red": 2**64}
    )
    async with asyncio.timeout(30), connect_raw_client(connected_match.links.gm) as gm:
        assert gm.welcome["code"] == "server_error"
