"""`skirmish play` and its menu, and the commands that create, watch and rewind a match."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.server_process import CLI_COMMAND, ServerProcess, run_cli


@pytest.fixture(scope="module")
def host_link(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server"), "--bot-pause", "0") as server:
        yield server.host_link


def create_match_via_cli(host_link, *flags):
    return json.loads(run_cli("new", host_link, "--json", *flags).stdout)


def run_menu(link, *lines):
    result = run_cli("play", link, stdin_text="".join(f"{line}\n" for line in lines))
    assert result.returncode == 0
    return result.stdout + result.stderr


def start_open_play_match(host_link, *flags):
    links = create_match_via_cli(host_link, "--open", *flags)
    for link in links["players"]:
        run_menu(link, 1)
    return links


def test_new_and_matches_print_every_link(host_link):
    new_result = run_cli(
        "new", host_link, "--seats", 3, "--crew", "lancers", "--system", "rulebook"
    )
    roles = [line.split()[0] for line in new_result.stdout.splitlines()]
    assert roles == ["red", "blue", "green", "gm", "spectator"]
    matches_output = run_cli("matches", host_link).stdout
    assert matches_output.startswith("Iron Lancers v Rust Jackals v Iron Lancers, under rulebook.")
    assert new_result.stdout in matches_output


def test_menu_plays_complete_match(host_link):
    link = create_match_via_cli(host_link, "--bot", "blue", "--rounds", 1)["players"][0]
    with subprocess.Popen(
        [*CLI_COMMAND, "play", link], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        transcript = ""
        for line in process.stdout:
            transcript += line
            if line.startswith("  1. "):
                print(1, file=process.stdin, flush=True)
    assert process.returncode == 0
    for expected_text in (
        "1. Deploy the crew",
        "Choose a figure:",
        "End activation",
        "was the last",
    ):
        assert expected_text in transcript


def test_menu_prints_board_undoes_and_reports_invalid_input(host_link):
    link = create_match_via_cli(host_link)["players"][0]
    output = run_menu(link, "crew Drifters", 1, "board", "undo", 7, "move r1 here", "pass", "what")
    for expected_text in (
        "Red fields the Pale Drifters.",
        "### wall",
        " r10",
        "r1 Vesper: Captain, Health 17/17",
        "Red takes back their last action.",
        "There is no 7 on the menu.",
        "is not a point",
        "The match starts when every crew is ready.",
        "NUMBER MODIFIERS",
    ):
        assert expected_text in output


def test_menu_prepares_and_forgoes_pregame_power_and_lists_ready_first(host_link):
    red_link, blue_link = create_match_via_cli(
        host_link, "--open", "--typed-dice", "--crew", "lancers"
    )["players"]
    output = run_menu(red_link, 2, 2, "forgo R2 armour plates", 2, 2, 1)
    assert "  1. Ready\n  2. Armour Plates: 3" in output
    assert (output.count("prepares Armour Plates."), output.count("forgoes Armour Plates.")) == (
        2,
        1,
    )
    assert "has +2 Armour from Armour Plates." in run_menu(blue_link, 1, 20)


def test_open_play_attack_accepts_modifiers_and_typed_dice(host_link):
    links = start_open_play_match(host_link, "--typed-dice")
    output = run_menu(links["players"][0], 4, "1 fog", "1 heavy moved attack=+1", 19, 3)
    assert "% to hit" in output
    assert "The modifiers are:" in output
    assert "Roll a d20 for the defender's die." in output
    assert "rolled 3 + 3 Fight + 4 heavy cover + 1 shooter moved = 11 (typed)" in output


@pytest.mark.parametrize(
    ("figure_number", "entry_label", "dice"),
    [(2, "Grenade at Hallam", [20]), (1, "Concealed Firearm on Hallam", [20])],
    ids=["grenade", "power"],
)
def test_menu_modifiers_apply_to_grenades_and_powers(host_link, figure_number, entry_label, dice):
    links = create_match_via_cli(
        host_link, "--open", "--typed-dice", "--crew", "drifters", "--crew", "lancers"
    )
    red_link, blue_link = links["players"]
    run_menu(red_link, 1)
    run_menu(blue_link, 1)
    entry_number = re.search(rf"(\d+)\. {entry_label}", run_menu(red_link, figure_number))[1]
    assert "+ 4 heavy cover" in run_menu(
        red_link, figure_number, f"{entry_number} heavy", *dice, 2, 19
    )


def start_refereed_match(host_link):
    """Return red's link, in a match where red has the first turn."""
    red_link, blue_link = create_match_via_cli(host_link, "--typed-dice")["players"]
    run_menu(blue_link, 1, 1)
    run_menu(red_link, 1, 1, "20 1")
    return red_link


def test_menu_prints_forfeits_and_asks_only_at_a_terminal(host_link):
    link = start_refereed_match(host_link)
    controller, terminal = os.openpty()
    with os.fdopen(controller, "wb", 0) as keyboard, os.fdopen(terminal) as stdin:
        keyboard.write(b"pass\nno\nmove r1 5000 3\nquit\n")
        result = subprocess.run(
            [*CLI_COMMAND, "play", link], stdin=stdin, capture_output=True, text=True, timeout=60
        )
    assert "loses an activation.\nType yes" in result.stdout
    assert "Nothing was sent." in result.stderr
    assert "at most 1000 inches" in result.stderr
    assert "passes" not in result.stdout
    assert "loses an activation.\n" in run_menu(link, "pass").partition("Red passes")[0]
    assert "Red passes" in run_cli("log", link).stdout


def test_menu_entry_says_what_it_forfeits(host_link):
    red_link, blue_link = create_match_via_cli(host_link, "--crew", "lancers")["players"]
    run_menu(blue_link, 1, 1)
    assert ". Ready (The match starts, and you have prepared no power" in run_menu(red_link, 1)


def test_log_calls_a_vote_to_end_the_round_a_vote(host_link):
    link = start_open_play_match(host_link)["players"][0]
    entry_number = re.search(r"(\d+)\. End the round", run_menu(link))[1]
    output = run_menu(link, entry_number)
    assert (output.count("Red is ready."), output.count("Red votes to end the round.")) == (1, 1)


def test_menu_refuses_modifiers_on_non_attack(host_link):
    output = run_menu(create_match_via_cli(host_link)["players"][0], "1 heavy")
    assert "Only an attack takes modifiers." in output
    assert "Red deploys" not in output


@pytest.mark.parametrize(
    "final_lines", [["Quit", "say still here"], []], ids=["quit", "end of input"]
)
def test_player_can_quit_at_die_prompt(host_link, final_lines):
    output = run_menu(
        start_open_play_match(host_link, "--typed-dice")["players"][0], 4, 1, *final_lines
    )
    assert output.endswith("Roll a d20 for the attacker's die.\n")


def test_only_gm_rewinds_to_step_number_from_log(host_link):
    links = start_open_play_match(host_link)
    assert "    4  Red is ready." in run_cli("log", links["gm"]).stdout
    assert (
        "archived as branch"
        in run_cli("rewind", links["gm"], "--to", 4, "--reason", "not yet").stdout
    )
    assert "Blue is ready" not in run_cli("log", links["gm"]).stdout
    assert "The GM rewinds: nor red" in run_menu(links["gm"], "rewind 3 nor red")
    result = run_cli("rewind", links["players"][0], "--to", 3, "--reason", "please")
    assert (result.returncode, result.stderr) == (1, "Only the GM can do that.\n")


def test_watch_prints_roll_arithmetic_unless_brief(host_link):
    link = create_match_via_cli(
        host_link, "--open", "--bot", "red", "--bot", "blue", "--rounds", 1
    )["spectator"]
    full_output, brief_output = (
        run_cli("watch", link).stdout,
        run_cli("watch", link, "--brief").stdout,
    )
    assert "shoots at" in brief_output
    assert " Shoot = " in full_output
    assert " Shoot = " not in brief_output


def test_chat_prints_without_escape_codes_or_markup_rendering(host_link):
    links = create_match_via_cli(host_link)
    run_menu(links["players"][0], "say \x1b[2J[bold]hello[/bold] :fire:\x07", "concede")
    output = run_cli("watch", links["spectator"]).stdout
    assert "Red:  [2J[bold]hello[/bold] :fire: \n" in output


def test_export_to_full_disk_prints_one_line_error(host_link):
    command = [*CLI_COMMAND, "export", create_match_via_cli(host_link)["gm"]]
    with Path("/dev/full").open("w") as full_device:
        result = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "[Errno 28] No space left on device\n")


def test_bot_requires_seat_link(host_link):
    assert "needs a seat's link" in run_cli("bot", create_match_via_cli(host_link)["gm"]).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_new_reads_house_rules_in_common_encodings(host_link, tmp_path, encoding):
    rules_path = tmp_path / "club.toml"
    rules_path.write_text("# café rules\n[margin]\nbsae = 12\n", encoding, newline="\r\n")
    assert "Did you mean base?" in run_cli("new", host_link, "--rules", rules_path).stderr
