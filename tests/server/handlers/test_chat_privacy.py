"""Each role receives only the chat that it may read, and a record verifies without its chat."""

import asyncio
import gzip
import json

from skirmish_client import host, join, verify
from skirmish_protocol.wire import messages, requests
from skirmish_rules.commands import EndMatch
from skirmish_server.app import open_server
from tests.support.chat_privacy import (
    GALLERY_TEXT,
    TABLE_TEXT,
    assert_gallery_is_withheld_until_match_ends,
)
from tests.support.match_clients import TEST_LIMITS
from tests.support.match_records import forge_export, mutate_first_die, parse_records
from tests.support.paths import PROJECT_ROOT
from tests.support.server_inspection import assert_database_integrity, execute_sqlite
from tests.support.server_process import run_cli

RELEASED_RECORD = gzip.decompress(
    (PROJECT_ROOT / "tests/stored/rules-2/record.jsonl.gz").read_bytes()
)
RELEASED_CHAT_REV = 6


async def run_cli_async(*arguments):
    result = await asyncio.to_thread(run_cli, *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


async def import_record(server, record):
    async with host(server.host_link) as host_client:
        return await host_client.import_record(record)


def omit_record(export, rev):
    """Replace the record at `rev` with an omitted chat line that keeps its hash."""
    _, *lines = export.split(b"\n")
    line = json.loads(lines[rev - 1])
    record_fields = {key: line["record"][key] for key in ("rev", "epoch", "seq", "at", "by")}
    entry = {"type": "Said", "name": "", "text": "", "gallery": False}
    line["record"] = {"type": "Note", **record_fields, "entry": entry}
    lines[rev - 1] = json.dumps(line, separators=(",", ":")).encode()
    return b"\n".join([b'{"skirmish_record":3}', *lines])


async def test_gallery_is_withheld_from_players(open_play_match):
    await assert_gallery_is_withheld_until_match_ends(
        open_play_match, open_play_match.links.players[1]
    )


async def test_command_line_shows_and_exports_only_permitted_chat(open_play_match, tmp_path):
    await open_play_match.spectator.say(GALLERY_TEXT)
    await open_play_match.red.say(TABLE_TEXT)
    links, record_path = open_play_match.links, tmp_path / "match.jsonl"
    assert await run_cli_async("export", links.gm, "--output", record_path) == ""
    assert record_path.read_bytes() == await open_play_match.gm.export()
    assert TABLE_TEXT not in record_path.read_text()
    play_result = await asyncio.to_thread(run_cli, "play", links.players[1], stdin_text="")
    for output in (
        await run_cli_async("export", links.players[1], "--with-chat"),
        play_result.stdout,
    ):
        assert (TABLE_TEXT in output, GALLERY_TEXT in output) == (True, False)
    assert GALLERY_TEXT in await run_cli_async("export", links.gm, "--with-chat")
    result = await asyncio.to_thread(run_cli, "export", links.gm, "--output", tmp_path)
    assert (result.returncode, "Cannot write" in result.stderr) == (1, True)


async def test_altered_chat_fails_verification(open_play_match):
    await open_play_match.red.say(TABLE_TEXT)
    record = await open_play_match.gm.export(with_chat=True)
    for original_bytes, replacement_bytes in [
        (TABLE_TEXT.encode(), b"I concede"),
        (b'"name":"","text"', b'"name":"GM","text"'),
        (b'"gallery":false', b'"gallery":true'),
        (b'"salt":"', b'"x":1,"salt":"'),
        (b'"}},"hash"', b'","digest":"0"}},"hash"'),
        (b'"skirmish_record":3', b'"skirmish_record":1'),
    ]:
        altered_record = replacement_bytes.join(record.rsplit(original_bytes, 1))
        assert verify(altered_record).rev == open_play_match.red.rev


async def test_chat_during_export_does_not_outdate_its_header(open_play_match):
    await open_play_match.play_steps(TEST_LIMITS.page_records)
    text, cursor = "", 0
    while cursor is not None:
        page = await open_play_match.gm._connection.send_request(
            requests.Export(f"part {cursor}", cursor), messages.Exported
        )
        text, cursor = text + page.text, page.next
        await open_play_match.red.say(TABLE_TEXT)
    assert text.startswith('{"skirmish_record":1}')
    assert verify(text.encode()).problem is None


async def test_corrupt_message_is_not_exported(open_play_match, db):
    await open_play_match.spectator.say(GALLERY_TEXT)
    execute_sqlite(db, "update journal set body = body || 'x' where kind = 'Said'")
    assert GALLERY_TEXT.encode() not in await open_play_match.red.export(with_chat=True)


async def test_released_chat_is_omitted_and_named(server):
    async with join((await import_record(server, RELEASED_RECORD)).gm) as gm:
        record = await gm.export()
        assert await gm.export(with_chat=True) == RELEASED_RECORD
    assert b'"text":"good luck"' not in record
    verdict, full_verdict = verify(record, verify(RELEASED_RECORD).head), verify(RELEASED_RECORD)
    assert (verdict.status, verdict.dice) == ("incomplete", full_verdict.dice)
    assert f"older Skirmish: rev {RELEASED_CHAT_REV} (event 3)." in verdict.unchecked[-1]


async def test_redacted_record_survives_import_backup_and_move_to_postgres(
    server, open_play_match, tmp_path, pg_url
):
    await open_play_match.red.say(TABLE_TEXT)
    await open_play_match.gm.send(EndMatch("time"))
    records = [await open_play_match.gm.export(), omit_record(RELEASED_RECORD, RELEASED_CHAT_REV)]
    source_db, backup_path = tmp_path / "source.db", tmp_path / "backup.db"

    async def assert_matches_are_whole(running_server):
        for record, token in zip(records, tokens, strict=True):
            link = f"{running_server.host_link.partition('#')[0]}#{token}"
            async with join(link, words=True) as gm:
                assert await gm.export() == await gm.export(with_chat=True) == record
                journal = await gm.journal()
                assert [update.words for update in journal if hasattr(update.entry, "text")] == [[]]
                async with join((await gm.fork((await gm.steps())[-3].position.seq)).gm) as fork:
                    assert verify(await fork.export()).status == "verified"

    async with open_server(source_db, limits=TEST_LIMITS) as sqlite_server:
        tokens = [(await import_record(sqlite_server, r)).gm.partition("#")[2] for r in records]
        await assert_matches_are_whole(sqlite_server)
    await run_cli_async("backup", backup_path, "--db", source_db)
    await asyncio.to_thread(assert_database_integrity, backup_path)
    await run_cli_async("move-to-postgres", pg_url, "--db", source_db)
    await asyncio.to_thread(assert_database_integrity, pg_url)
    async with open_server(pg_url, limits=TEST_LIMITS) as postgres_server:
        await assert_matches_are_whole(postgres_server)


def test_record_disguised_as_omitted_chat_fails_or_is_named():
    head = verify(RELEASED_RECORD).head
    for record in parse_records(RELEASED_RECORD):
        verdict = verify(omit_record(RELEASED_RECORD, record["rev"]), head)
        assert verdict.status == "failed" or (
            verdict.status == "incomplete" and record["rev"] in verdict.unchecked_revs
        )


def test_omitted_chat_cannot_conceal_altered_die_or_link_forgery_to_observed_head():
    def forge_with_true_head(mutate_records):
        forged_export, rev = forge_export(RELEASED_RECORD, mutate_records)
        forged_export = forged_export.replace(get_head_bytes(forged_export), head.encode())
        return verify(omit_record(forged_export, last_rev), head), rev

    def get_head_bytes(export):
        return json.loads(export.splitlines()[-1])["head"].encode()

    head, last_rev = verify(RELEASED_RECORD).head, len(parse_records(RELEASED_RECORD))
    verdict, rev = forge_with_true_head(mutate_first_die)
    assert verdict.status == "failed" or rev in verdict.unchecked_revs
    verdict, rev = forge_with_true_head(lambda records: records[0].update(at=0) or records[0])
    assert (verdict.status, rev in verdict.unchecked_revs) == ("incomplete", True)

    forged_export, rev = forge_export(RELEASED_RECORD, mutate_first_die)
    verdict = verify(omit_record(forged_export, RELEASED_CHAT_REV))
    assert (verdict.status, verdict.rev) == ("failed", rev)
