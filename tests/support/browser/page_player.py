"""A player who enters intents through a page, and records what the match's log must contain."""

import re

from playwright.async_api import expect

from skirmish_protocol.event_log.export import iter_chained_records
from skirmish_protocol.event_log.journal import Said
from skirmish_protocol.event_log.records import JournalRecord, StepRecord
from skirmish_rules.commands import Catch, EndActivation, Fight, Move, Shoot, Throw, UsePower
from skirmish_rules.events import DiceRolled
from skirmish_rules.turn.activation import list_commandable_figures
from tests.support.browser.intents import SEAT
from tests.support.browser.match_setup import get_entered_dice
from tests.support.browser.press_guard import is_press_ignored

DOUBLE_TAP_PROBABILITY = 0.3


class PagePlayer:
    """Plays `SEAT` of `match` on `page_object`. Any of its taps may be a double tap."""

    def __init__(self, match, page_object, network, rng):
        self.match = match
        self.page_object = page_object
        self.network = network
        self.rng = rng
        self.command_banner = page_object.page.get_by_role("region", name="Your order")
        self.expected_commands = []
        """The (command, typed faces) pairs that the log must contain for `SEAT`, in order."""
        self.expected_messages = []
        """The (role, text) pairs that the chat must contain, in order."""
        self.completed_disturbances = set()
        self.ignored_tap_count = 0

    @property
    def played_types(self):
        return {type(command) for command, _ in self.expected_commands}

    async def tap_element(self, element):
        if self.rng.random() < DOUBLE_TAP_PROBABILITY:
            await self.double_tap(element)
        else:
            await self.page_object.click_element(element)

    async def double_tap(self, element, wait_between_taps=None):
        print(f"    double tap on {' '.join((await element.inner_text()).split())!r}")
        await self.page_object.double_tap(element, wait_between_taps)
        self.ignored_tap_count += await is_press_ignored(self.page_object.page)

    async def wait_for_turn(self):
        """Wait until `SEAT` can act or the match ends. Return the state."""
        observer = self.match.gm
        await observer.wait_until(lambda: observer.state.result or _can_act(observer.state))
        return observer.state

    async def open_orders(self):
        await self.page_object.open_panel("Orders")
        await self._wait_for_controls()

    async def prepare_command(self, intent):
        """Select the figure of `intent` and open any preview. Return the button that submits it."""
        page_object, command = self.page_object, intent.command
        figures = self.match.gm.state.figures
        if isinstance(command, Move | Shoot | Fight | Throw | UsePower | EndActivation):
            await self._select_figure(figures[command.figure])
        match command:
            case Shoot() | Fight():
                await page_object.open_panel("Crews")
                await self.tap_element(page_object.get_figure_row(figures[command.target]))
                await self._switch_preview(intent.label)
            case Move():
                await page_object.expand_suggested_moves()
                await self.tap_element(page_object.get_button(intent.label))
            case Catch():
                await self.tap_element(page_object.get_button(intent.label))
            case UsePower():
                await self._choose_action(command.power)
            case Throw():
                await self._choose_action("Grenade")
                for target_id in command.targets:
                    await self.tap_element(page_object.get_figure_row(figures[target_id]))
            case _:
                return page_object.get_button(intent.label)
        await expect(page_object.preview.get_by_role("heading").first).to_have_text(intent.label)
        return page_object.preview.locator(".submit-bar .primary")

    async def complete_dialogs(self, intent, button):
        """Go from `button` through any confirmation and typed dice. Return the last, unpressed."""
        page_object = self.page_object
        if intent.has_forfeit:
            await self.tap_element(button)
            button = page_object.get_button(intent.label, page_object.dialog)
        if intent.faces:
            await self.tap_element(button)
            for entered_count, face in enumerate(intent.faces, 1):
                await self.tap_element(page_object.get_button(str(face), page_object.dialog))
                await expect(get_entered_dice(page_object)).to_have_count(entered_count)
            button = page_object.get_button("Confirm dice")
        await expect(button).to_be_enabled()
        return button

    async def reach_final_button(self, intent):
        return await self.complete_dialogs(intent, await self.prepare_command(intent))

    def expect_command(self, intent):
        self.expected_commands.append((intent.command, intent.faces))

    async def commit_by_double_tap(self, intent, button):
        """Delay the second tap until whatever replaces `button` is ready to receive it."""
        observer = self.match.gm
        previous_position = observer.position

        async def wait_for_next_controls():
            await observer.wait_until(lambda: observer.position > previous_position)
            await expect(self.page_object.connection_status).to_have_text("Connected")
            if not (await self.wait_for_turn()).result:
                await self._wait_for_controls()

        self.expect_command(intent)
        await self.double_tap(button, wait_for_next_controls)

    async def dismiss_banner(self, expected_text):
        await expect(self.command_banner).to_contain_text(expected_text)
        await self.tap_element(self.page_object.get_button("OK", self.command_banner))
        await expect(self.command_banner).to_be_hidden()

    async def assert_log_matches(self):
        """Assert that the stored log has exactly the expected commands and chat messages."""
        records = [
            line.record for line in iter_chained_records(await self.match.gm.export(with_chat=True))
        ]
        logged_commands = [
            (record.command, _list_typed_faces(record))
            for record in records
            if isinstance(record, StepRecord) and record.by == SEAT
        ]
        assert logged_commands == self.expected_commands, (
            f"The log has {logged_commands}; expected {self.expected_commands}."
        )
        entries = [(note.by, note.entry) for note in records if isinstance(note, JournalRecord)]
        messages = [(role, entry.text) for role, entry in entries if isinstance(entry, Said)]
        assert messages == self.expected_messages, (
            f"The chat has {messages}; expected {self.expected_messages}."
        )
        # An undo removes no record, so it would show only as a new epoch.
        assert self.match.gm.position.epoch == 0, "A step was undone."

    async def _wait_for_controls(self):
        """Wait until the page has the legal actions of a state in which `SEAT` can act."""
        await expect(self.page_object.banner).to_have_text(
            re.compile(r"Get ready|Your turn|Anyone may act|End the round\?")
        )
        enabled_buttons = self.page_object.page.locator(
            ".action-panel :is([aria-disabled=false], [data-command=Catch])"
        )
        await expect(enabled_buttons.first).to_be_visible()

    async def _choose_action(self, name):
        actions = self.page_object.page.get_by_role("group", name="Actions")
        await self.tap_element(actions.get_by_role("button", name=re.compile(rf"^{name}\b")).first)

    async def _switch_preview(self, label):
        """Follow the open preview's link to the action `label`, unless it already shows it."""
        preview = self.page_object.preview
        await expect(preview).to_have_attribute("aria-busy", "false")
        if await preview.get_by_role("heading").first.text_content() != label:
            await self.tap_element(self.page_object.get_button(label, preview))

    async def _select_figure(self, figure):
        if self.match.gm.state.is_refereed:
            await self.page_object.select_figure(figure)
        else:
            row = self.page_object.get_figure_row(figure)
            await self.tap_element(row)
            await expect(row).to_have_attribute("aria-pressed", "true")
            await self.page_object.wait_for_figure_actions()


def _can_act(state):
    """In the setup, wait for the opponent, so that no other step coincides with a command."""
    if state.turn.phase == "setup":
        return all(crew.ready for seat, crew in state.crews.items() if seat != SEAT)
    return state.turn.phase == "open" or bool(list_commandable_figures(state, SEAT))


def _list_typed_faces(step):
    rolls = (event for event in step.events if isinstance(event, DiceRolled) and event.typed)
    return tuple(face for roll in rolls for face in roll.faces)
