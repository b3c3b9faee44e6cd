"""CLI commands for disputes, rewinds, GM rulings, reports and records.

Most run in the test's process, for speed, against a server subprocess.
"""

import asyncio
import json
import re
from contextlib import AsyncExitStack
from functools import partial

import pytest
from typer.testing import CliRunner

from skirmish_cli.main import app
from skirmish_client import Refused
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_rules.commands import Shoot
from skirmish_rules.events import DiceRolled
from tests.support.area_attacks import play_flame_attack, play_grenade_attack
from tests.support.match_clients import create_connected_match
from tests.support.match_records import forge_export, mutate_first_die, set_rules_version
from tests.support.server_process import ServerProcess, run_cli


@pytest.fixture(scope="module")
def host_link(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server"), "--bot-pause", "0") as server:
        yield server.host_link


def invoke_cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def make_reason_option(reason="because"):
    return "--reason", reason


@pytest.fixture(scope="module")
def finished_match(host_link):
    """The links of a finished bot match, and the output of `watch` for it."""
    flags = "--bot", "red", "--bot", "blue", "--rounds", 4, "--json"
    links = json.loads(invoke_cli("new", host_link, *flags))
    return links, invoke_cli("watch", links["spectator"])


def is_single_roll_shot(step):
    """Return whether `step` is a shot with no roll other than the attack roll."""
    roll_purposes = [event.purpose for event in step.events if isinstance(event, DiceRolled)]
    return isinstance(step.command, Shoot) and roll_purposes == ["attack"]


@pytest.fixture
def rewound_match(host_link, finished_match, tmp_path):
    """A copy of the finished match, rewound to its first shot: GM, red and blue links, and seq."""
    (tmp_path / "match.jsonl").write_text(invoke_cli("export", finished_match[0]["gm"]))
    links = json.loads(invoke_cli("import", tmp_path / "match.jsonl", host_link, "--json"))
    steps = Timeline.from_export((tmp_path / "match.jsonl").read_bytes()).live_steps
    shot_seq = next(step.seq for step in steps if is_single_roll_shot(step))
    for seat in ("red", "blue"):
        invoke_cli("gm", "bot", links["gm"], seat, "--off")
    invoke_cli("rewind", links["gm"], "--to", shot_seq, *make_reason_option("to the first shot"))
    return links["gm"], *links["players"], shot_seq


def test_disputed_step_is_reviewed_upheld_and_re_resolved(rewound_match):
    gm_link, red_link, _, shot_seq = rewound_match
    dispute_output = invoke_cli("dispute", red_link, "--step", shot_seq, "--comment", "cover?")
    assert f"by red, of step {shot_seq}: cover?" in invoke_cli("disputes", gm_link)
    review_output = invoke_cli("review", gm_link, "--step", shot_seq)
    for expected_text in (
        "### wall",
        "five sight lines",
        "Chance to hit",
        "rolled",
        "Under lethality",
    ):
        assert expected_text in review_output
    dispute_number = re.search(r"dispute (\d+)", dispute_output)[1]
    assert "the step stands: no" in invoke_cli(
        "settle", gm_link, "--dispute", dispute_number, *make_reason_option("no")
    )
    assert invoke_cli("disputes", gm_link) == "Nothing is in dispute.\n"
    re_resolve_output = invoke_cli(
        "re-resolve", gm_link, "--step", shot_seq, "--reason", "a recount", "heavy", "between=9"
    )
    assert "+ 9 in the way + 4 heavy cover" in re_resolve_output
    assert "Each attack keeps its dice." in re_resolve_output
    for output in (re_resolve_output, invoke_cli("log", gm_link)):
        assert output.count("attack: a recount. ") == output.count("a recount") == 1
        assert "the defence now has +9 in the way" in output
        assert "acts for" not in output
    assert (
        re.findall(r"rolled \d+", re_resolve_output)[:2]
        == re.findall(r"rolled \d+", review_output)[:2]
    )


def make_re_resolve_command(host_link, play_attack):
    """Play `play_attack` in a new match, and return a function that runs `re-resolve` on it."""

    async def play_match():
        async with AsyncExitStack() as stack:
            match = await create_connected_match(stack, host_link, typed_dice=True)
            return match.links.gm, await play_attack(match)

    gm_link, seq = asyncio.run(play_match())
    return partial(invoke_cli, "re-resolve", gm_link, "--step", seq, *make_reason_option())


@pytest.mark.parametrize("play_attack", [play_flame_attack, play_grenade_attack])
def test_area_attack_is_re_resolved_for_one_target_or_all(host_link, play_attack):
    run_re_resolve = make_re_resolve_command(host_link, play_attack)
    with pytest.raises(Refused, match="It caught b3, b4"):
        run_re_resolve("heavy", "--target", "b5")
    assert run_re_resolve("heavy", "--target", "B3").count("+ 4 heavy cover") == 1
    output = run_re_resolve("between=2")
    assert (output.count("+ 4 heavy cover"), output.count("+ 2 in the way")) == (1, 2)


def test_re_resolve_corrects_grenade_throw(host_link):
    run_re_resolve = make_re_resolve_command(host_link, play_grenade_attack)
    assert "modifiers are required" in run_re_resolve()
    with pytest.raises(Refused, match="No grenade"):
        make_re_resolve_command(host_link, play_flame_attack)("--throw", 1)
    assert "- 20" in run_re_resolve("--throw", -20)


def test_takeback_requires_opponent_agreement(rewound_match):
    _, red_link, blue_link, _ = rewound_match
    assert "asks to go back to step 4" in invoke_cli(
        "takeback", red_link, "--to", 4, *make_reason_option()
    )
    assert "declined" in invoke_cli("takeback", blue_link, "--decline")
    run_cli("play", red_link, stdin_text="takeback 4 please\n")
    assert "agree to go back" in invoke_cli("takeback", blue_link, "--agree")
    assert "either --to" in invoke_cli("takeback", red_link)


def test_branch_is_listed_printed_and_restored(rewound_match):
    gm_link = rewound_match[0]
    branch_number = re.match(r"Branch (\d+): .*to the first shot", invoke_cli("branches", gm_link))[
        1
    ]
    assert "rolled" in invoke_cli("branches", gm_link, "--show", branch_number)
    assert "secret is published" in invoke_cli(
        "restore", gm_link, "--branch", branch_number, *make_reason_option()
    )
    assert "live log again" in invoke_cli("branches", gm_link, "--show", branch_number)


def test_gm_commands_print_each_change(rewound_match):
    gm_link = rewound_match[0]
    for arguments, expected_message in [
        (("pause", gm_link), "pauses the match: because"),
        (("set", gm_link, "r9", "--health", 3, "--stunned", "--at", "3, 33"), "Health 3, stunned"),
        (
            ("set", gm_link, "r9", "--wounds", "disabled:left_arm", "--jammed", "Pistol"),
            "pistol jammed",
        ),
        (("damage", gm_link, "R9", 1), "takes 1 damage: Health 2"),
        (("add", gm_link, "blue", "Sniper", "--name", "Late", "--at", "3,3"), "gains Late, Sniper"),
        (("remove", gm_link, "b11"), "is removed"),
        (("bot", gm_link, "blue"), "The bot takes blue's seat: because"),
        (("bot", gm_link, "blue", "--off"), "gives up"),
        (("resume", gm_link), "resumes"),
        (("end", gm_link, "--winner", "blue"), "Blue wins.\n         The GM has ended the match."),
    ]:
        assert expected_message in invoke_cli("gm", *arguments, *make_reason_option())
    with pytest.raises(Refused, match="“light:elbow” is not a wound"):
        invoke_cli("gm", "set", gm_link, "r9", "--wounds", "light:elbow", *make_reason_option())


def test_gm_acts_for_seat_from_menu(host_link):
    gm_link = json.loads(invoke_cli("new", host_link, "--json"))["gm"]
    output = run_cli(
        "play", gm_link, "--for", "blue", *make_reason_option("late"), stdin_text="1\n"
    ).stdout
    assert "The GM acts for blue: late" in output
    assert "Blue deploys 10 figures." in output


def test_gm_replaces_link_and_forks_match(rewound_match):
    gm_link, red_link, _, shot_seq = rewound_match
    assert red_link in invoke_cli("gm", "links", gm_link)
    assert red_link not in invoke_cli("gm", "replace-link", gm_link, "red", *make_reason_option())
    fork_links = json.loads(
        invoke_cli("fork", gm_link, "--step", shot_seq, "--system", "lethality", "--json")
    )
    assert f"at event {shot_seq}, under lethality" in invoke_cli("log", fork_links["spectator"])


def test_replay_output_matches_server_what_if_and_report(finished_match, tmp_path):
    link, record_path = finished_match[0]["spectator"], tmp_path / "match.jsonl"
    record_path.write_text(invoke_cli("export", link))
    what_if_output = invoke_cli("what-if", link, "--system", "lethality")
    assert "Under lethality" in what_if_output
    assert invoke_cli("replay", record_path, "--system", "lethality") == what_if_output
    assert "Hits (expected)" in invoke_cli("report", link)
    assert invoke_cli("replay", record_path).endswith(invoke_cli("report", link))
    full_replay = json.loads(invoke_cli("replay", record_path, "--json"))
    assert full_replay["report"] == json.loads(invoke_cli("report", link, "--json"))
    partial_replay = json.loads(invoke_cli("replay", record_path, "--to", 4, "--json"))
    assert (partial_replay["seq"], partial_replay["state"]["turn"]["phase"]) == (4, "setup")


def test_verify_exit_code_distinguishes_verified_incomplete_and_failed(
    host_link, finished_match, tmp_path
):
    def run_verify(text, *flags):
        (tmp_path / "x.jsonl").write_text(text)
        result = run_cli("verify", tmp_path / "x.jsonl", *flags)
        return result.returncode, (result.stdout + result.stderr).split(".")[0]

    def forge_die_under_older_rules(records):
        set_rules_version(records, 2)
        return mutate_first_die(records)

    record, head = run_cli("export", finished_match[0]["gm"]).stdout, finished_match[1].split()[-1]
    assert run_verify(record, "--head", head) == (0, "Verified")
    assert run_verify(record, "--head", "f" * 64) == (1, "Failed")
    short_head_result = run_cli("verify", tmp_path / "x.jsonl", "--head", head[0])
    assert (short_head_result.returncode, short_head_result.stdout) == (1, "")
    assert "at least the first 12" in short_head_result.stderr
    forged_record, _ = forge_export(record.encode(), forge_die_under_older_rules)
    assert run_verify(forged_record.decode()) == (1, "Failed")
    assert run_verify(record.replace('"critical":false', '"critical":true', 1)) == (1, "Failed")
    unfinished_links = json.loads(invoke_cli("new", host_link, "--json"))
    for link in unfinished_links["players"]:
        run_cli("play", link, stdin_text="1\n1\n")
    assert run_verify(invoke_cli("export", unfinished_links["gm"])) == (3, "Incomplete")
    assert "Cannot read" in run_cli("verify", tmp_path / "missing").stderr
