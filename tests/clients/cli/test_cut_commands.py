"""The command line's previews of cuts, its prompt on a terminal, and the journal in its log."""

import asyncio
import os
import pty
import sys
from contextlib import asynccontextmanager

from skirmish_rules.commands import Adjust, EndActivation, Shoot


@asynccontextmanager
async def start_cli_on_terminal(*arguments):
    """Yield a `skirmish` process whose standard input is a terminal, and a function to type."""
    controller_fd, terminal_fd = pty.openpty()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "skirmish_cli", *map(str, arguments)),
        stdin=terminal_fd,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        yield process, lambda line: os.write(controller_fd, f"{line}\n".encode())
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
        os.close(controller_fd)
        os.close(terminal_fd)


async def read_until_prompt(process):
    return (await process.stdout.readuntil(b"Go ahead?")).decode()


async def read_remaining_output(process):
    output, _ = await process.communicate()
    return output.decode()


async def test_rewind_is_shown_first_and_refused_if_play_went_on(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    position = await match.gm.send(Adjust("a scratch", "r1", health=9))
    dispute_number = await match.blue.dispute(position.seq, "unfair")
    arguments = "rewind", match.links.gm, "--to", start_seq, "--reason", "again"
    async with start_cli_on_terminal(*arguments) as (process, type_line):
        preview_text = await read_until_prompt(process)
        await match.red.send(EndActivation("r1"))
        type_line("y")
        assert "nothing was cut" in await read_remaining_output(process)
    for expected_text in ("1 step", "[ruling]", "a scratch", f"Dispute {dispute_number} (Blue"):
        assert expected_text in preview_text

    async with start_cli_on_terminal(*arguments, "--yes") as (process, _):
        assert "This cuts 2 steps" in await read_remaining_output(process)
    await match.gm.restore((await match.gm.branches())[0].number, "it stands")
    async with start_cli_on_terminal("log", match.links.gm) as (process, _):
        log_text = await read_remaining_output(process)
    for expected_text in ("Blue disputes step", "restores branch", "unfair) is open again"):
        assert expected_text in log_text


async def test_gm_sees_takeback_in_menu_before_agreeing(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    await match.gm.send(Adjust("a scratch", "r1", health=9))
    await match.red.ask_takeback(start_seq, "please")
    await match.sync_clients()
    await match.blue.answer_takeback(True)
    async with start_cli_on_terminal("play", match.links.gm) as (process, type_line):
        for answer in ("n", "y"):
            type_line("agree")
            assert "the GM must agree" in await read_until_prompt(process)
            assert match.gm.position.epoch == 0
            type_line(answer)
        await match.gm.wait_for((1, start_seq))


async def run_cli_on_terminal(*arguments):
    """Return the output of a command that must finish without an answer to its prompt."""
    async with start_cli_on_terminal(*arguments) as (process, type_line):
        type_line("n")
        return await read_remaining_output(process)


async def test_bad_input_is_refused_before_confirmation(open_play_match):
    links, start_seq = open_play_match.links, open_play_match.gm.position.seq
    shot_seq = (await open_play_match.red.send(Shoot("r4", "b4"))).seq
    re_resolve_arguments = "re-resolve", links.gm, "--reason", "a wall", "--step"
    for arguments, expected_text in (
        ((*re_resolve_arguments, shot_seq, "heavey"), "unknown field"),
        ((*re_resolve_arguments, start_seq, "heavy"), "Rewind instead"),
        (("takeback", links.players[0], "--to", start_seq), "Give a reason"),
    ):
        output = await run_cli_on_terminal(*arguments)
        assert expected_text in output
        assert "This cuts" not in output


async def test_takeback_is_attributed_before_and_after_agreement(open_play_match):
    match, start_seq = open_play_match, open_play_match.gm.position.seq
    blue_link = match.links.players[1]
    await match.red.send(EndActivation("r1"))
    await match.red.ask_takeback(start_seq, "wrong figure")
    request_text = f"Red asks to go back to step {start_seq}: wrong figure\nWaiting for: blue."
    assert request_text in await run_cli_on_terminal("disputes", blue_link)
    async with start_cli_on_terminal("takeback", blue_link, "--agree") as (process, type_line):
        assert request_text in await read_until_prompt(process)
        type_line("y")
        await read_remaining_output(process)
    assert "cut by a takeback: wrong figure" in await run_cli_on_terminal("branches", blue_link)
