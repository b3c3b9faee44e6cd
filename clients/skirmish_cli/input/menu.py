"""The interactive menu of `skirmish play`: commentary, numbered actions and typed commands."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from threading import Thread

from msgspec.structs import replace

from skirmish_analysis.review.corrections import AttackCommand
from skirmish_cli.input.confirmation import (
    CONFIRMATION_PROMPT,
    can_prompt,
    show_cut,
    show_pending_takeback,
    show_step,
)
from skirmish_cli.input.parsers import MODIFIERS_HELP, parse_die_faces, parse_point, parse_situation
from skirmish_cli.output.board import describe_figure_status, print_board
from skirmish_cli.output.console import print_error, print_text
from skirmish_cli.output.event_log import EventLogPrinter
from skirmish_client import DiceNeeded, MatchClient, Refused
from skirmish_protocol.wire.messages import Actions
from skirmish_rules import commands
from skirmish_rules.state import GM

HELP_TEXT = f"""\
NUMBER             choose from the menu
NUMBER MODIFIERS   attack in open play: {MODIFIERS_HELP}
move FIGURE X Y    move toward a point, in inches from the north-west corner
board              draw the table and list the crews
back               choose another figure
undo               take back your last action, if it rolled no dice
pass               pass the rest of the phase
crew NAME          change your crew, before you are ready
forgo FIGURE POWER take back a power prepared for before the game
say TEXT           chat
dispute STEP WHY   flag a step for the GM
takeback STEP WHY  ask the others to go back to a step; they agree or decline
rewind STEP WHY    as the GM, go back to a step
concede, quit"""
PREGAME_PROMPT = "Say you are ready, or first choose a leader to try a power before the game:"


class _QuitRequestedError(Exception):
    """The player typed `quit`, or standard input ended."""


class Menu:
    """A terminal session for one client. The GM acts for `proxied_seat`, giving `reason`."""

    def __init__(self, client: MatchClient, proxied_seat: str | None, reason: str) -> None:
        self._client = client
        self._proxied_seat = proxied_seat and client.state.require_seat(proxied_seat)
        self._reason = reason
        self._event_log = EventLogPrinter(client)
        self._input_queue: asyncio.Queue[str] = asyncio.Queue(maxsize=1)
        self._legal_actions: Actions | None = None
        self._menu_cache_key: object = None
        self._has_sent_command = False
        self._selected_figure_id: str | None = None
        self._choices: list[commands.Command | str] = []
        """The menu's entries: commands, or ids of figures that each open a submenu."""

    async def run_input_loop(self) -> None:
        """Print updates and handle input until the player quits or, unless GM, the match ends."""
        Thread(target=self._read_stdin, args=[asyncio.get_running_loop()], daemon=True).start()
        print_text(f"You are {self._client.role}. Type help for the commands.", "bold")
        while True:
            await self._event_log.print_pending_updates()
            if self._client.state.result is not None and self._client.role != GM:
                await self._event_log.print_head_hash()
                return
            await self._refresh_actions()
            line = await self._wait_for_input_or_update()
            try:
                await self._handle_input_line(_raise_if_quit(line or ""))
            except Refused as refusal:
                print_error(refusal.message)
            except _QuitRequestedError:
                return

    def _read_stdin(self, loop: asyncio.AbstractEventLoop) -> None:
        # Runs in a daemon thread, since a blocking read cannot be cancelled when the match ends.
        with open(sys.stdin.fileno(), errors="replace", closefd=False) as stdin:
            for line in stdin:
                asyncio.run_coroutine_threadsafe(self._input_queue.put(line.strip()), loop).result()
        asyncio.run_coroutine_threadsafe(self._input_queue.put("quit"), loop)

    async def _wait_for_input_or_update(self) -> str | None:
        """Return the next input line, or None if an update arrives first."""
        input_task = asyncio.ensure_future(self._input_queue.get())
        update_task = asyncio.ensure_future(self._event_log.wait_for_update())
        await asyncio.wait([input_task, update_task], return_when=asyncio.FIRST_COMPLETED)
        if update_task.cancel() is False:
            update_task.result()
        return None if input_task.cancel() else input_task.result()

    async def _refresh_actions(self) -> None:
        """Fetch the legal actions if the position or the pause has changed."""
        client, previous_actions = self._client, self._legal_actions
        if not client.connected or self._menu_cache_key == (client.position, client.room.paused):
            return
        pause_state = client.room.paused
        self._legal_actions = await client.fetch_actions(self._proxied_seat)
        self._menu_cache_key = _get_log_position(self._legal_actions), pause_state
        # In open play, others act while a player reads, so reprint the menu only when necessary.
        if (
            previous_actions is None
            or previous_actions.actions != self._legal_actions.actions
            or previous_actions.forfeits != self._legal_actions.forfeits
            or self._has_sent_command
        ):
            self._has_sent_command = False
            await self._print_menu()

    async def _print_menu(self) -> None:
        assert self._legal_actions is not None
        state = self._client.state
        actions_by_figure: dict[str | None, list[tuple[commands.Command, str]]] = {}
        for command, label in zip(
            self._legal_actions.actions, self._legal_actions.labels, strict=True
        ):
            forfeit = self._find_listed_forfeit(command)
            actions_by_figure.setdefault(getattr(command, "figure", None), []).append(
                (command, f"{label} ({forfeit})" if forfeit else label)
            )
        figure_ids = [figure_id for figure_id in actions_by_figure if figure_id]
        is_setup = state.turn.phase == "setup"
        sole_figure_id = figure_ids[0] if len(figure_ids) == 1 and not is_setup else None
        selected_id = (
            self._selected_figure_id if self._selected_figure_id in figure_ids else sole_figure_id
        )
        entries: list[tuple[commands.Command | str, str]] = []
        if selected_id:
            print_text(describe_figure_status(state, state.figures[selected_id]), "bold")
            entries += [
                (command, label + await self._fetch_odds_label(command))
                for command, label in actions_by_figure[selected_id]
            ]
        elif figure_ids:
            print_text(PREGAME_PROMPT if is_setup else "Choose a figure:", "bold")
            entries += [
                (figure_id, describe_figure_status(state, state.figures[figure_id]))
                for figure_id in figure_ids
            ]
        crew_entries = actions_by_figure.get(None, [])
        entries = [*crew_entries, *entries] if is_setup else [*entries, *crew_entries]
        self._choices = [choice for choice, _ in entries]
        for number, (_, text) in enumerate(entries, 1):
            print_text(f"{number:>3}. {text}", "cyan")
        if not entries and self._client.role in state.crews:
            print_text(f"Waiting for {state.turn.seat or 'the others'}.", "dim")

    async def _fetch_odds_label(self, command: commands.Command) -> str:
        if isinstance(command, commands.Move | commands.EndActivation):
            return ""
        preview = await self._client.preview(command, self._proxied_seat)
        if preview.attack:
            fell_probability = sum(
                outcome.chance for outcome in preview.attack.dealt if outcome.fells
            )
            return f": {preview.attack.hit:.0%} to hit, {fell_probability:.0%} to fell"
        return f": {preview.roll.chance:.0%}" if preview.roll else ""

    async def _handle_input_line(self, line: str) -> None:
        keyword, _, arguments = line.partition(" ")
        first_argument, _, remaining_text = arguments.strip().partition(" ")
        client = self._client
        handlers: dict[str, Callable[[], Awaitable[object]]] = {
            "move": lambda: self._move_figure(first_argument, remaining_text),
            "back": lambda: self._select_figure(None),
            "undo": client.undo,
            "pass": lambda: self._send_command(commands.PassPhase()),
            "concede": lambda: self._send_command(commands.Concede()),
            "crew": lambda: client.choose_crew(arguments.strip().lower()),
            "forgo": lambda: self._forgo_power(first_argument.lower(), remaining_text),
            "say": lambda: client.say(arguments),
            "dispute": lambda: self._dispute_step(first_argument, remaining_text),
            "takeback": lambda: self._ask_takeback(first_argument, remaining_text),
            "agree": self._agree_to_takeback,
            "decline": lambda: client.answer_takeback(False),
            "rewind": lambda: self._rewind_match(first_argument, remaining_text),
        }
        if keyword.isdecimal():
            await self._select_entry(keyword, arguments.split())
        elif keyword.lower() in handlers:
            await handlers[keyword.lower()]()
        elif keyword.lower() == "board":
            print_board(client.state)
        elif keyword:
            for help_line in HELP_TEXT.splitlines():
                print_text(help_line)

    async def _dispute_step(self, step_text: str, comment: str) -> None:
        rev = await show_step(self._client, seq := _parse_step_number(step_text))
        if await self._ask_confirmation():
            await self._client.dispute(seq, comment, rev=rev)

    async def _ask_takeback(self, step_text: str, reason: str) -> None:
        preview = await show_cut(self._client, "takeback", seq := _parse_step_number(step_text))
        if await self._ask_confirmation():
            await self._client.ask_takeback(seq, reason, preview=preview)

    async def _agree_to_takeback(self) -> None:
        preview = await show_pending_takeback(self._client)
        if await self._ask_confirmation():
            await self._client.answer_takeback(True, preview=preview)

    async def _rewind_match(self, step_text: str, reason: str) -> None:
        preview = await show_cut(self._client, "rewind", seq := _parse_step_number(step_text))
        if await self._ask_confirmation():
            await self._client.rewind(seq, reason, preview=preview)

    async def _ask_confirmation(self) -> bool:
        if not can_prompt():
            return True
        print_text(f"{CONFIRMATION_PROMPT} [y/N]", "bold")
        return _raise_if_quit(await self._input_queue.get()).lower() in ("y", "yes")

    async def _select_entry(self, entry_number: str, modifiers: list[str]) -> None:
        choice = {str(number): entry for number, entry in enumerate(self._choices, 1)}.get(
            entry_number
        )
        if choice is None:
            raise Refused("no_such_choice", f"There is no {entry_number} on the menu.")
        if modifiers:
            if not isinstance(choice, AttackCommand | commands.UsePower):
                raise Refused("not_an_attack", "Only an attack takes modifiers.")
            await self._send_command(replace(choice, situation=parse_situation(modifiers)))
        elif isinstance(choice, str):
            await self._select_figure(choice)
        else:
            await self._send_command(choice)

    async def _select_figure(self, figure_id: str | None) -> None:
        self._selected_figure_id = figure_id
        await self._print_menu()

    async def _forgo_power(self, figure_id: str, power_name: str) -> None:
        canonical_names = {
            power.name.lower(): power.name
            for power in self._client.state.require_figure(figure_id).profile.powers
        }
        await self._send_command(
            commands.Forgo(figure_id, canonical_names.get(power_name.strip().lower(), power_name))
        )

    async def _move_figure(self, figure_id: str, destination_text: str) -> None:
        requested_move = commands.Move(figure_id.lower(), parse_point(destination_text) or (0, 0))
        await self._send_command(
            (await self._client.preview(requested_move, self._proxied_seat)).command
        )

    def _find_listed_forfeit(self, command: commands.Command) -> str | None:
        forfeits = self._legal_actions.forfeits if self._legal_actions else []
        return next((item.description for item in forfeits if item.command == command), None)

    async def _confirm_forfeit(self, command: commands.Command) -> None:
        """Print what `command` forfeits. At a terminal, raise `Refused` unless confirmed."""
        forfeit = (
            (await self._client.preview(command, self._proxied_seat)).forfeit
            if isinstance(command, commands.Move)
            else self._find_listed_forfeit(command)
        )
        if not forfeit:
            return
        print_text(forfeit, "yellow")
        # A script's next line is its next command, so it cannot be asked.
        if sys.stdin.isatty():
            print_text("Type yes to go ahead.", "cyan")
            if _raise_if_quit(await self._input_queue.get()).lower() not in ("y", "yes"):
                raise Refused("cancelled", "Nothing was sent.")

    async def _send_command(self, command: commands.Command) -> None:
        observed_position = _get_log_position(self._legal_actions) if self._legal_actions else None
        await self._confirm_forfeit(command)
        dice: list[int] = []
        outgoing_command = (
            commands.ActFor(self._reason, self._proxied_seat, command)
            if self._proxied_seat
            else command
        )
        while True:
            try:
                await self._client.send(outgoing_command, dice, seen=observed_position)
                self._has_sent_command, self._selected_figure_id = True, None
                return
            except DiceNeeded as refusal:
                print_text(refusal.message, "cyan")
                dice += parse_die_faces(_raise_if_quit(await self._input_queue.get()))


def _raise_if_quit(line: str) -> str:
    if line.lower() == "quit":
        raise _QuitRequestedError
    return line


def _parse_step_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 12:
        raise Refused("bad_position", "Give a step number and a reason, such as: 42 wrong target")
    return int(text)


def _get_log_position(legal_actions: Actions) -> tuple[int, int]:
    return legal_actions.epoch, legal_actions.seq
