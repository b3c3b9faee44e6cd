"""Exporting, importing and verifying match records."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from skirmish_analysis.review.what_if import build_what_if_report
from skirmish_client import Refused, host, join, verify
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_rules import RULES_VERSION
from skirmish_rules.commands import Concede, EndMatch, Shoot, Situation
from skirmish_rules.damage import SYSTEMS
from skirmish_server.app import open_server
from tests.support.match_clients import (
    TEST_LIMITS,
    connect_clients,
    create_connected_match,
    get_refusal_code,
    list_rolled_faces,
)
from tests.support.match_records import (
    forge_export,
    mutate_event,
    mutate_first_die,
    parse_records,
    play_varied_history,
    set_rules_version,
)
from tests.support.raw_client import connect_raw_client
from tests.support.server_process import run_cli


@pytest.fixture(scope="module")
def export_bytes(tmp_path_factory):
    async def play_and_export_match():
        db = tmp_path_factory.mktemp("first") / "skirmish.db"
        async with open_server(db, limits=TEST_LIMITS) as server, AsyncExitStack() as stack:
            match = await create_connected_match(
                stack, server.host_link, system="lethality", mode="open"
            )
            await play_varied_history(match)
            await match.gm.send(EndMatch("time"))
            await match.sync_clients()
            return await match.spectator.export()

    return asyncio.run(play_and_export_match())


def mutate_entry(records, entry_type, author=None, **changes):
    journal_record = next(
        record for record in records if record.get("entry", {}).get("type") == entry_type
    )
    journal_record["entry"].update(changes)
    journal_record["by"] = author or journal_record["by"]
    return journal_record


def mutate_takeback(records, **changes):
    journal_record = mutate_entry(records, "TakebackAsked")
    journal_record["entry"]["takeback"].update(changes)
    return journal_record


def inject_fresh_dice(records, rewind_kind, generation):
    journal_record = [
        record for record in records if record.get("entry", {}).get("kind") == rewind_kind
    ][-1]
    preceding_steps = [
        record
        for record in records[: journal_record["rev"]]
        if record["seq"] == journal_record["seq"] and "rolls" in record
    ]
    journal_record["entry"]["fresh"] = {
        "generation": generation,
        "from_roll": preceding_steps[-1]["rolls"],
    }
    return journal_record


def reuse_own_dice(records):
    step = next(record for record in records if "dice_from" in record)
    step["dice_from"] = step["rev"]
    return mutate_first_die([step])


def add_die_to_opening_step(records):
    opening_step = records[0]
    roll = next(
        event
        for record in records
        for event in record.get("events", ())
        if event["type"] == "DiceRolled"
    )
    opening_step["events"].append(roll)
    opening_step.update(seq=opening_step["seq"] + 1, rolls=1, rolled=True)
    return opening_step


def test_finished_match_verifies_dice_on_every_branch(export_bytes):
    verdict, steps = (
        verify(export_bytes),
        [record for record in parse_records(export_bytes) if "events" in record],
    )
    rolls = [
        event["faces"]
        for step in steps
        for event in step["events"]
        if event["type"] == "DiceRolled"
    ]
    assert (verdict.status, verdict.unchecked, verdict.steps) == ("verified", [], len(steps) - 1)
    assert (verdict.unchecked_revs, verdict.warnings) == ([], [])
    # The re-resolved shot reuses its two d20s, which are verified only at their first roll.
    assert sum(map(len, rolls)) - 8 <= verdict.dice <= sum(map(len, rolls)) - 2


@pytest.mark.parametrize(
    ("mutate_records", "expected_problem"),
    [
        (mutate_first_die, "its key gives"),
        (lambda records: mutate_event(records, "AttackResolved", margin=99), "the rules give"),
        (
            lambda records: mutate_event(records, "AttackDeclared", attack=[["shoot", 9]]),
            "the rules give",
        ),
        (lambda records: mutate_event(records, "DiceRolled", typed=True), "typed dice"),
        (lambda records: mutate_event(records, "DiceRolled", faces=[21, 1]), "impossible dice"),
        (lambda records: mutate_event(records, "ActivationEnded", figure="x9"), "cannot apply"),
        (lambda records: mutate_entry(records, "KeyRevealed", secret="00"), "wrong secret"),
        (lambda records: mutate_entry(records, "Contributed", author="gm"), "out of turn"),
        (lambda records: mutate_entry(records, "Rewound", author="red"), "without permission"),
        (
            lambda records: mutate_entry(records, "TakebackAgreed", author="red"),
            "without permission",
        ),
        (lambda records: mutate_takeback(records, waiting_for=[]), "without permission"),
        (
            lambda records: inject_fresh_dice(records, "takeback", generation=2),
            "without permission",
        ),
        (
            lambda records: inject_fresh_dice(records, "rewind", generation=1061),
            "without permission",
        ),
        (lambda records: mutate_entry(records, "Restored", branch=2), "never cut"),
        (reuse_own_dice, "a step that it does not replace"),
        (
            lambda records: mutate_first_die([step for step in records if "dice_from" in step]),
            "the step that it replaces has",
        ),
        (add_die_to_opening_step, "without a secret key"),
        (lambda records: mutate_event(records, "DiceRolled", sides=300), "impossible dice"),
        (
            lambda records: set_rules_version([mutate_event(records, "AttackResolved")], 2),
            "to version 2",
        ),
    ],
)
def test_rehashed_forgery_fails_at_first_invalid_record(
    export_bytes, mutate_records, expected_problem
):
    forged_export, rev = forge_export(export_bytes, mutate_records)
    verdict = verify(forged_export)
    assert (verdict.status, verdict.rev) == ("failed", rev)
    assert expected_problem in verdict.problem


def test_forgery_with_legal_steps_is_detected_only_by_observed_head(export_bytes):
    forged_export, _ = forge_export(
        export_bytes, lambda records: mutate_entry(records, "Said", digest="0" * 64)
    )
    observed_head = verify(export_bytes).head
    assert (
        verify(forged_export).status
        == verify(export_bytes, observed_head[:12].upper()).status
        == "verified"
    )
    assert "not the match that you saw" in verify(forged_export, observed_head).problem


@pytest.mark.parametrize(
    ("corrupt_lines", "expected_problem"),
    [
        (
            lambda lines: [*lines[:9], lines[9].replace(b'"at":1', b'"at":2'), *lines[10:]],
            "line 10",
        ),
        (lambda lines: lines[:9] + lines[10:], "Line 10 should be rev 9"),
        (lambda lines: [*lines[:9], lines[9][:40], *lines[10:]], "Line 10 is not a record"),
        (lambda lines: lines[:-2], "cut short"),
        (lambda lines: [*lines[:9], lines[9][:40]], "cut short"),
        (lambda lines: [b'{"skirmish_record":0}', *lines[1:]], "header"),
        (lambda lines: [b'{"skirmish_record":2}', *lines[1:]], "header"),
        (lambda lines: [b'{"skirmish_record":1,"x":1}', *lines[1:]], "header"),
        (lambda lines: [lines[0], lines[1][:-1] + b',"x":1}', *lines[2:]], "Line 2"),
        (lambda lines: [*lines[:-3], lines[-2]], "not the last record's hash"),
        (lambda lines: lines + lines[1:2], "after the head"),
    ],
)
def test_corrupt_export_error_names_location(export_bytes, corrupt_lines, expected_problem):
    assert expected_problem in verify(b"\n".join(corrupt_lines(export_bytes.split(b"\n")))).problem


@pytest.mark.parametrize(
    "encode_text",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"\n{text.replace(chr(10), ' ' + 2 * chr(10))}".encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["CRLF", "BOM", "PowerShell", "blank lines", "no last newline"],
)
def test_verification_ignores_encoding_and_line_endings(export_bytes, encode_text):
    assert verify(encode_text(export_bytes.decode())) == verify(export_bytes)


@pytest.mark.parametrize(
    ("data", "expected_code"),
    [
        (b"", "not_a_record"),
        (b"\x89PNG\r\n\xff", "not_a_record"),
        (b"[" * 100_000, "not_a_record"),
        (b'{"skirmish_record":4,"match":"m"}', "newer_record"),
        (bytes(64 * 2**20 + 1), "too_big"),
    ],
    ids=["empty", "image", "nested", "newer", "oversized"],
)
def test_verify_refuses_unsupported_data(data, expected_code):
    with pytest.raises(Refused) as exc_info:
        verify(data)
    assert exc_info.value.code == expected_code


@pytest.mark.parametrize("version", [2, 999])
@pytest.mark.parametrize("is_every_step_relabelled", [False, True])
async def test_forged_die_fails_under_every_rules_version(
    server, export_bytes, version, is_every_step_relabelled
):
    def forge_die_and_version(records):
        step = mutate_first_die(records)
        set_rules_version(records if is_every_step_relabelled else [step], version)
        return step

    forged_export, rev = forge_export(export_bytes, forge_die_and_version)
    verdict = verify(forged_export)
    assert (verdict.status, verdict.rev) == ("failed", rev)
    assert "its key gives" in verdict.problem
    async with host(server.host_link) as host_client:
        assert await get_refusal_code(host_client.import_record(forged_export)) == "broken_record"


def test_older_step_is_unchecked_only_if_current_rules_differ(export_bytes):
    older_export, _ = forge_export(export_bytes, lambda records: set_rules_version(records, 2))
    assert verify(older_export).status == "verified"
    differing_export, rev = forge_export(
        older_export, lambda records: mutate_event(records, "AttackResolved", margin=99)
    )
    verdict = verify(differing_export)
    assert (verdict.status, verdict.unchecked_revs) == ("incomplete", [rev])
    assert "older version of the rules" in verdict.unchecked[0]
    assert f": rev {rev} " in verdict.unchecked[0]


@pytest.mark.parametrize("event_type", ["AttackResolved", "EventOfNewerRules"])
async def test_record_of_newer_rules_is_refused(server, export_bytes, event_type):
    def upgrade_rules(records):
        step = mutate_event(records, "AttackResolved", type=event_type)
        return set_rules_version(records[step["rev"] - 1 :], RULES_VERSION + 1)

    newer_export, _ = forge_export(export_bytes, upgrade_rules)
    with pytest.raises(Refused, match=f"rules version is {RULES_VERSION + 1}"):
        verify(newer_export)
    async with host(server.host_link) as host_client:
        assert await get_refusal_code(host_client.import_record(newer_export)) == "newer_record"


def test_impossible_events_fail_under_older_rules_version(export_bytes):
    def set_impossible_events(records):
        step = mutate_event(records, "AttackResolved")
        roll_judged_event = {"type": "RollJudged", "terms": [], "against": 1, "passed": True}
        set_rules_version(records, 1)
        step["events"] = [roll_judged_event] * len(step["events"])
        step["rolls"], step["rolled"] = step["rolls"] - 1, False
        return step

    forged_export, rev = forge_export(export_bytes, set_impossible_events)
    assert f"rev {rev} " in verify(forged_export).problem
    assert "no rules could have made" in verify(forged_export).problem


async def test_typed_dice_and_unrevealed_secret_are_reported_as_unchecked(
    server, exit_stack, open_play_match
):
    await open_play_match.red.send(Shoot("r4", "b4"))
    typed_dice_match = await create_connected_match(
        exit_stack, server.host_link, mode="open", typed_dice=True
    )
    await typed_dice_match.complete_setup()
    await typed_dice_match.red.send(Shoot("r4", "b4"), [5, 15])
    await typed_dice_match.red.send(Concede())
    for match, expected_reason in (
        (open_play_match, "secret"),
        (typed_dice_match, "typed dice"),
    ):
        verdict = verify(await match.gm.export())
        assert (verdict.status, len(verdict.unchecked)) == ("incomplete", 1)
        assert expected_reason in verdict.unchecked[0]


async def test_typed_miss_re_resolved_to_hit_is_incomplete_and_imports(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, system="lethality", mode="open", typed_dice=True
    )
    await match.complete_setup()
    miss_position = await match.red.send(Shoot("r4", "b4"), [10, 15])
    await match.gm.re_resolve(miss_position.seq, Situation(attack=15), "hit", dice=[4] * 9)
    await match.gm.send(EndMatch("time"), [10] * 9)
    record = await match.gm.export()
    rolled_steps = [step for step in parse_records(record) if step.get("rolled")]
    assert "WoundRolled" in [event["type"] for event in rolled_steps[1]["events"]]
    verdict = verify(record)
    assert (verdict.status, verdict.problem) == ("incomplete", None)
    assert verdict.unchecked_revs == [step["rev"] for step in rolled_steps]
    assert verdict.unchecked[0].endswith(
        ": rev {0[rev]} (event {0[seq]}) to rev {1[rev]} (event {1[seq]}).".format(
            rolled_steps[0], rolled_steps[-1]
        )
    )
    async with host(server.host_link) as host_client:
        links = await host_client.import_record(record)
    async with join(links.gm) as gm:
        assert gm.state == match.gm.state


async def test_verdict_names_seat_without_share_in_key_that_rolled(open_play_match, tmp_path):
    links = await open_play_match.gm.fork(open_play_match.gm.position.seq)
    async with join(links.players[0]) as red:
        assert verify(await red.export()).warnings == []
        await red.send(Shoot("r4", "b4"))
        await red.send(Concede())
        record = await red.export()
    verdict = verify(record)
    assert (verdict.status, len(verdict.warnings)) == ("verified", 1)
    assert verdict.warnings[0].startswith("Blue had no share in dice key 1,")
    (tmp_path / "fork.jsonl").write_bytes(record)
    result = await asyncio.to_thread(run_cli, "verify", tmp_path / "fork.jsonl")
    assert (result.returncode, "Blue had no share" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    "select_head", [lambda head: head[:11], lambda head: "", lambda head: f"{head[:12]}z"]
)
async def test_short_or_malformed_head_is_refused(server, export_bytes, select_head):
    head = select_head(verify(export_bytes).head)
    with pytest.raises(Refused, match="at least the first 12") as exc_info:
        verify(export_bytes, head)
    async with connect_raw_client(server.host_link) as host_client:
        await host_client.send_request(type="Upload", id="1", offset=0, data=export_bytes)
        response = await host_client.send_request(
            type="VerifyRecord", id="2", size=len(export_bytes), head=head
        )
    assert response["code"] == exc_info.value.code == "bad_head"


async def test_client_head_equals_export_head(open_play_match):
    await open_play_match.blue.send(Concede())
    spectator = open_play_match.spectator
    await spectator.wait_until(
        lambda: spectator.room.key.secret and spectator.head[0] == spectator.rev
    )
    assert verify(await spectator.export()).head == spectator.head[1]


async def test_import_preserves_all_bytes_and_branches(server, exit_stack, export_bytes):
    async with host(server.host_link) as host_client:
        match = await connect_clients(exit_stack, await host_client.import_record(export_bytes))
        assert (await host_client.matches())[0].settings.system == "lethality"
    timeline, second_export = Timeline.from_export(export_bytes), await match.spectator.export()
    assert match.spectator.state == timeline.state
    assert second_export == export_bytes
    assert verify(second_export, verify(export_bytes).head).status == "verified"
    await match.gm.restore((await match.gm.branches())[1].number, "on the new server")
    await match.play_steps(5)
    await match.assert_states_consistent()


async def test_imported_unfinished_match_continues_with_new_key(
    server, exit_stack, open_play_match
):
    await play_varied_history(open_play_match)
    async with host(server.host_link) as host_client:
        match = await connect_clients(
            exit_stack, await host_client.import_record(await open_play_match.gm.export())
        )
    assert match.gm.state == open_play_match.gm.state
    assert (match.gm.room.key.number, len(match.gm.room.key.contributions)) == (2, 2)
    start_seq = match.gm.position.seq
    await match.play_steps(6)
    await match.gm.send(EndMatch("time"))
    verdict = verify(await match.gm.export())
    assert verdict.status == "incomplete"
    assert (
        verdict.dice == sum(map(len, list_rolled_faces((await match.gm.history())[start_seq:]))) > 0
    )


async def test_import_command_prints_verdict_apart_from_links(server, open_play_match, tmp_path):
    await open_play_match.red.send(Shoot("r4", "b4"))
    record_path = tmp_path / "match.jsonl"
    record_path.write_bytes(await open_play_match.gm.export())
    result = await asyncio.to_thread(run_cli, "import", record_path, server.host_link)
    assert result.stderr.startswith("Incomplete.\n")
    assert "Not checked: 1 step" in result.stderr
    assert all("#" in line for line in result.stdout.splitlines())


async def test_import_refuses_forgery(server, export_bytes):
    async with host(server.host_link) as host_client:
        assert (
            await get_refusal_code(
                host_client.import_record(forge_export(export_bytes, mutate_first_die)[0])
            )
            == "broken_record"
        )
        assert await host_client.matches() == []


async def test_import_refuses_unsafe_integer(server, export_bytes):
    def set_unsafe_integer(records):
        step = mutate_event(records, "AttackResolved", margin=-(2**53))
        step["rules"] = 0
        return step

    forged_export, rev = forge_export(export_bytes, set_unsafe_integer)
    assert f"Line {rev + 1} is not a record" in verify(forged_export).problem
    async with host(server.host_link) as host_client:
        assert await get_refusal_code(host_client.import_record(forged_export)) == "broken_record"


async def test_record_larger_than_frame_is_uploaded_in_chunks(server, export_bytes):
    async with host(server.host_link) as host_client:
        links = await host_client.import_record(export_bytes + b"\n" * 3 * TEST_LIMITS.frame_bytes)
        assert host_client.links((await host_client.matches())[0]) == links


async def test_what_if_and_report_are_deterministic_and_read_only(
    open_play_match,
):
    await open_play_match.play_steps(40)
    gm, rev = open_play_match.gm, open_play_match.gm.rev
    assert await gm.what_if("lethality") == await open_play_match.spectator.what_if("lethality")
    assert sum(figure_stats.attacks for figure_stats in (await gm.report()).figures) > 0
    assert await get_refusal_code(gm.what_if("gurps")) == "no_such_system"
    assert gm.rev == rev


def test_changing_deleting_or_moving_any_line_fails_verification(export_bytes):
    lines = export_bytes.split(b"\n")[:-1]
    for index, line in enumerate(lines[1:], 1):
        changed_line = line.replace(b'":', b'x":', 3) if index % 2 else line[:-3] + b"x" + line[-2:]
        preceding_lines, following_lines = lines[:index], lines[index + 1 :]
        for corrupt_lines in (
            [*preceding_lines, changed_line, *following_lines],
            preceding_lines + following_lines,
            [*preceding_lines[:-1], line, preceding_lines[-1], *following_lines],
        ):
            if corrupt_lines[0] == lines[0]:
                assert verify(b"\n".join(corrupt_lines)).status == "failed"


async def test_import_refuses_truncated_foreign_or_newer_record(server, export_bytes):
    async with host(server.host_link) as host_client:
        for data, expected_code in [
            (export_bytes[: len(export_bytes) // 2], "broken_record"),
            (export_bytes.partition(b"\n")[2], "not_a_record"),
            (b'{"game": "chess"}', "not_a_record"),
            (export_bytes.replace(b":3}", b":4}", 1), "newer_record"),
        ]:
            assert await get_refusal_code(host_client.import_record(data)) == expected_code
        assert await host_client.matches() == []


async def test_host_can_verify_upload(server, export_bytes):
    async with connect_raw_client(server.host_link) as host_client:
        await host_client.send_request(type="Upload", id="1", offset=0, data=export_bytes)
        response = await host_client.send_request(
            type="VerifyRecord", id="2", size=len(export_bytes)
        )
        assert response["verdict"]["status"] == "verified"
        response = await host_client.send_request(type="VerifyRecord", id="3", size=5)
        assert response["code"] == "upload_lost"


async def test_what_if_does_not_depend_on_dice_secret(open_play_match):
    await open_play_match.play_steps(40)
    steps = Timeline.from_export(await open_play_match.spectator.export()).live_steps
    assert await open_play_match.spectator.what_if("lethality") == build_what_if_report(
        steps, SYSTEMS["lethality"]
    )
