"""Custom crews, through `skirmish crew`, the SDK and raw uploads."""

import json
import re
from contextlib import AsyncExitStack

import pytest
from msgspec.structs import replace

from skirmish_client import Refused, create_match, host, join, read_crew, verify
from skirmish_rules.commands import Deploy, EndMatch, Ready
from skirmish_server.app import open_server
from tests.support.crew_files import (
    CREW_FILES,
    CREW_POST,
    CREW_TOML,
    ILLEGAL_CREW_CSV,
    ILLEGAL_CREW_VIOLATIONS,
)
from tests.support.match_clients import (
    TEST_LIMITS,
    connect_clients,
    create_connected_match,
    get_refusal_code,
)
from tests.support.raw_client import connect_raw_client
from tests.support.server_process import ServerProcess, run_cli


async def test_legal_crew_is_fielded_with_house_rules_applied(server, exit_stack):
    match = await create_connected_match(
        exit_stack, server.host_link, house_rules="[weapons.shotgun]\ndamage = 3"
    )
    await match.red.bring_crew(read_crew(CREW_FILES["crew.rosz"]).crew)
    await match.complete_setup()
    await match.play_steps(5)
    profile = match.spectator.state.figures["r3"].profile
    assert (profile.name, profile.weapons[0].name, profile.weapons[0].damage) == (
        "Moss",
        "shotgun",
        3,
    )
    await match.assert_states_consistent()


async def test_illegal_crew_is_refused_with_every_violation(connected_match):
    with pytest.raises(Refused) as exc_info:
        await connected_match.red.bring_crew(read_crew(ILLEGAL_CREW_CSV).crew)
    assert exc_info.value.code == "illegal_crew"
    assert exc_info.value.message.split("\n- ")[1:] == list(ILLEGAL_CREW_VIOLATIONS)
    assert connected_match.red.state.crews["red"].name == "Lantern Wardens"


@pytest.mark.parametrize("invalid_fields", [{"move": 10**9}, {"health": 0}, {"name": "x" * 2**20}])
async def test_server_refuses_crew_with_out_of_range_fields(connected_match, invalid_fields):
    crew = read_crew(CREW_TOML).crew
    crew.soldiers[0] = replace(crew.soldiers[0], **invalid_fields)
    assert await get_refusal_code(connected_match.red.bring_crew(crew, ask_gm=True)) == "malformed"


async def test_crew_violations_and_gm_approval_persist_across_restart_and_export(db):
    async with open_server(db, limits=TEST_LIMITS) as server, AsyncExitStack() as stack:
        match = await create_connected_match(stack, server.host_link)
        await match.red.bring_crew(read_crew(ILLEGAL_CREW_CSV).crew, ask_gm=True)
        await match.red.send(Deploy())
        port = server.port
    async with open_server(db, port=port, limits=TEST_LIMITS) as server, AsyncExitStack() as stack:
        match = await connect_clients(stack, match.links)
        assert match.blue.state.crews["red"].faults == ILLEGAL_CREW_VIOLATIONS
        assert await get_refusal_code(match.red.send(Ready())) == "crew_not_allowed"
        assert await get_refusal_code(match.red.judge_crew("red", True, "mine")) == "forbidden"
        await match.gm.judge_crew("red", True, "a campaign crew")
        await match.complete_setup()
        await match.gm.send(EndMatch("time"))
        record = await match.gm.export()
        assert verify(record).status == "verified"
        async with host(server.host_link) as host_client:
            imported_links = await host_client.import_record(record)
        async with join(imported_links.spectator) as spectator:
            assert (spectator.state.crews["red"].faults, spectator.state.crews["red"].allowed) == (
                ILLEGAL_CREW_VIOLATIONS,
                True,
            )


async def test_upload_is_size_limited_for_seat_and_forbidden_for_spectator(connected_match):
    data, chunk = CREW_FILES["crew.rosz"], b" " * 2**17
    async with (
        connect_raw_client(connected_match.links.players[0]) as red,
        connect_raw_client(connected_match.links.spectator) as spectator,
    ):
        await red.send_request(id="a", type="Upload", offset=0, data=data)
        response = await red.send_request(id="a", type="ReadCrew", size=len(data))
        assert response["reading"]["crew"]["name"] == "Salt Kestrels"
        responses = [
            await red.send_request(id="a", type="Upload", offset=index * len(chunk), data=chunk)
            for index in range(17)
        ]
        assert [chunk_response.get("code") for chunk_response in responses] == [None] * 16 + [
            "too_big"
        ]
        assert (await spectator.send_request(id="a", type="Upload", offset=0, data=data))[
            "code"
        ] == "forbidden"


def test_crew_json_has_effective_stats_and_round_trips():
    output = run_cli("crew", "-", "--json", stdin_text=ILLEGAL_CREW_CSV).stdout
    crew = json.loads(output)
    assert (crew["name"], len(crew["figures"]), crew["faults"]) == (
        "Salt Kestrels",
        11,
        [*ILLEGAL_CREW_VIOLATIONS],
    )
    expected_stats = {"move": 5, "fight": 3, "shoot": 3, "armour": 11, "will": 5, "health": 17}
    expected_captain = {
        "name": "Zoë Varga",
        **expected_stats,
        "gear": ["carbine", "knife", "heavy armour"],
    }
    assert expected_captain.items() <= crew["figures"][0].items()
    assert read_crew(output).appraisal == read_crew(ILLEGAL_CREW_CSV).appraisal


def test_ascii_terminal_replaces_non_ascii_characters_except_in_json(tmp_path, monkeypatch):
    (crew_path := tmp_path / "crew.toml").write_bytes(CREW_FILES["crew.toml"])
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zo? Varga" in run_cli("crew", crew_path).stdout
    assert "Zoë Varga" in run_cli("crew", crew_path, "--json").stdout


def test_invalid_crew_file_prints_one_line_error():
    result = run_cli("crew", "-", "--json", stdin_text="Name,Role,Move\nPip,Runner,fast")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "Row 2: Move is “fast”, which is not one whole number.\n"


def test_illegal_crew_is_submitted_and_approved_through_cli(tmp_path):
    (crew_path := tmp_path / "crew.csv").write_text(ILLEGAL_CREW_CSV, encoding="utf-8")
    with ServerProcess(tmp_path) as server:
        links = json.loads(run_cli("new", server.host_link, "--json").stdout)
        crew_arguments = "crew", crew_path, "--seat", links["players"][0]
        refused_result = run_cli(*crew_arguments)
        assert refused_result.returncode == 1
        assert all(
            violation in refused_result.stdout and violation in refused_result.stderr
            for violation in ILLEGAL_CREW_VIOLATIONS
        )
        assert "once the GM allows it" in run_cli(*crew_arguments, "--ask-gm").stdout
        run_cli("gm", "allow", links["gm"], "red", "--reason", "A campaign crew")
        log_output = run_cli("log", links["spectator"]).stdout
    assert all(
        line in log_output
        for line in (*ILLEGAL_CREW_VIOLATIONS, "A campaign crew", "may play its crew")
    )


def test_crew_command_reads_xlsx_workbook(tmp_path):
    (crew_path := tmp_path / "crew.xlsx").write_bytes(CREW_FILES["crew.xlsx"])
    result = run_cli("crew", crew_path)
    assert result.stdout.startswith("Salt Kestrels, read as Excel workbook")
    assert result.stderr == ""


def test_crew_json_of_post_has_costs_campaign_fields_and_notes():
    post = "Captain Vex, level 19, 40 XP\nInjuries: Lost Eye\n2x Bruiser (150cr)\nThoughts?"
    output = run_cli("crew", "-", "--json", stdin_text=post).stdout
    crew = json.loads(output)
    captain, bruiser, _ = crew["figures"]
    assert (captain["level"], captain["experience"], captain["injuries"]) == (19, 40, ["Lost Eye"])
    assert (bruiser["cost"], crew["credits"]) == (75, 150)
    assert any("“Thoughts?”" in note for note in crew["notes"])
    assert read_crew(output).appraisal == read_crew(post).appraisal


def test_new_match_takes_crew_files_beside_stock_crews(tmp_path):
    (legal_path := tmp_path / "post.txt").write_text(CREW_POST, encoding="utf-8")
    (illegal_path := tmp_path / "strays.txt").write_text("2x Runner", encoding="utf-8")
    with ServerProcess(tmp_path) as server:
        result = run_cli(
            *("new", server.host_link, "--json"),
            *("--crew", legal_path, "--crew", "lancers", "--crew", illegal_path),
        )
        missing_result = run_cli("new", server.host_link, "--crew", tmp_path / "missing.csv")
        listing = run_cli("matches", server.host_link).stdout
    assert len(json.loads(result.stdout)["players"]) == 3
    assert "strays needs the GM's permission" in result.stderr
    assert (missing_result.returncode, missing_result.stderr[:11]) == (1, "Cannot read")
    assert re.findall(r"(.+) v .*Lancers v (.+), under", listing) == [("Salt Kestrels", "strays")]


async def test_bot_with_illegal_crew_from_creation_waits_for_gm(server):
    links = await create_match(
        server.host_link,
        crews=[read_crew(CREW_POST).crew, read_crew(ILLEGAL_CREW_CSV).crew],
        bots=["blue"],
        house_rules="[weapons.shotgun]\ndamage = 3",
    )
    async with join(links.gm) as gm:
        assert gm.state.figures["r3"].profile.weapons[0].damage == 3
        assert gm.state.crews["blue"].faults == ILLEGAL_CREW_VIOLATIONS
        await gm.wait_until(lambda: gm.state.figures["b1"].at is not None)
        assert not gm.state.crews["blue"].ready
        await gm.judge_crew("blue", True, "A campaign crew")
        await gm.wait_until(lambda: gm.state.crews["blue"].ready)
