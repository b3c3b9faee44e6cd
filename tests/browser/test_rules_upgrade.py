"""The log says where an upgrade changed the rules of a match in play."""

import asyncio

import pytest
from playwright.async_api import expect

from skirmish_client import host, verify
from skirmish_rules import RULES_VERSION
from tests.support.browser.page_object import PHONE
from tests.support.match_clients import connect_clients
from tests.support.match_records import forge_export, set_rules_version
from tests.support.server_process import run_cli

pytestmark = pytest.mark.asyncio(loop_scope="session")

NOTICE = f"the rules change here from version 2 to version {RULES_VERSION}."


async def test_log_reports_change_of_rules_version_once(
    server, exit_stack, match_factory, open_page
):
    original_match = await match_factory(mode="open")
    await original_match.complete_setup()
    older_record, _ = forge_export(
        await original_match.gm.export(), lambda records: set_rules_version(records, 2)
    )
    async with host(server.host_link) as host_client:
        match = await connect_clients(exit_stack, await host_client.import_record(older_record))
    spectator = await open_page(match.links.spectator, PHONE)
    log = await spectator.open_log()
    await expect(log).to_contain_text("imported from a record")
    await match.play_steps(3)
    await expect(log.get_by_text(NOTICE)).to_have_count(1)
    await spectator.page.reload()
    await expect((await spectator.open_log()).get_by_text(NOTICE)).to_have_count(1)
    result = await asyncio.to_thread(run_cli, "log", match.links.spectator)
    assert " ".join(result.stdout.split()).count(NOTICE) == 1

    record = await match.gm.export()
    assert verify(record).problem is None
    relabelled_record, _ = forge_export(record, lambda records: set_rules_version(records, 2))
    assert "change of rules version that did not happen" in verify(relabelled_record).problem
