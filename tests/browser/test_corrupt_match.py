"""Browser tests of the GM's repair of a match with a corrupt step or journal."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import fetch_synced_state, submit_ruling
from tests.support.browser.page_object import DESKTOP, PHONE
from tests.support.match_clients import create_connected_match
from tests.support.server_inspection import execute_sqlite
from tests.support.server_process import ServerProcess

pytestmark = pytest.mark.asyncio(loop_scope="session")

CORRUPT_LAST_STEP_SQL = "update steps set body = 'torn' where seq = (select max(seq) from steps)"
CORRUPT_JOURNAL_SQL = "delete from journal where kind = 'KeyCommitted'"


@pytest.mark.parametrize(
    ("corruption_sql", "expected_warning", "screen"),
    [
        (CORRUPT_LAST_STEP_SQL, "cannot be restored", DESKTOP),
        (CORRUPT_JOURNAL_SQL, "every step is kept", PHONE),
    ],
    ids=["step", "journal"],
)
async def test_gm_repairs_corrupt_match(
    dedicated_server, exit_stack, open_page, corruption_sql, expected_warning, screen
):
    match = await create_connected_match(exit_stack, dedicated_server.host_link)
    await match.complete_setup()
    state_before = match.gm.state
    await match.play_steps(1)
    expected_state = state_before if corruption_sql == CORRUPT_LAST_STEP_SQL else match.gm.state
    await exit_stack.aclose()
    dedicated_server.stop()
    execute_sqlite(dedicated_server.db, corruption_sql)
    dedicated_server.start()

    red = await open_page(match.links.players[0])
    await expect(red.page.get_by_role("main")).to_contain_text("The GM's link still opens it")
    await expect(red.banner).to_have_text("This match needs repair")
    gm = await open_page(match.links.gm, screen)
    await gm.expect_figure_positions(expected_state)
    await audit_accessibility(gm)
    await gm.press_button("Rewind to the last good step")
    await expect(gm.dialog).to_contain_text(expected_warning)
    await gm.dialog.get_by_label("Reason").fill("A bad disk")
    await gm.press_button("Rewind", gm.dialog)
    await expect(gm.page.get_by_role("region", name="Damage")).to_have_count(0)
    await red.page.reload()
    await red.expect_figure_positions(expected_state)
    await expect(await red.open_log()).to_contain_text("rewinds past damage")


async def test_corruption_before_snapshot_is_reported_and_repaired_by_rewind(
    tmp_path, exit_stack, open_page
):
    with ServerProcess(tmp_path, "--limit", "snapshot_events=1") as server:
        match = await create_connected_match(exit_stack, server.host_link)
        await match.complete_setup()
        last_valid_seq = match.gm.position.seq
        await match.play_steps(1)
        execute_sqlite(server.db, CORRUPT_LAST_STEP_SQL)
        await match.play_steps(3)
        gm = await open_page(match.links.gm)
        await expect(gm.page.get_by_role("alert")).to_contain_text(
            f"damaged after event {last_valid_seq}"
        )
        await expect(await gm.open_log()).to_contain_text("Initiative")
        await gm.expect_figure_positions(match.gm.state)
        await audit_accessibility(gm)
        await gm.press_button("Rewind to the last good step")
        await expect(gm.dialog).to_contain_text("takes back 3 steps and")
        await submit_ruling(gm, "A bad disk", "Rewind")
        await expect(gm.page.get_by_role("region", name="Damage")).to_have_count(0)
        await fetch_synced_state(match)
        assert match.gm.position.seq == last_valid_seq
        await expect(await gm.open_log()).to_contain_text(re.compile("GM rewinds[^:]*: A bad disk"))
        await gm.page.close()
