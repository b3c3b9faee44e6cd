"""A page object for the web client, which locates elements by ARIA role and accessible name."""

import re

from playwright.async_api import expect

from tests.support.browser.press_guard import press_deliberately, send_double_tap

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
LANDSCAPE_PHONE = {**PHONE, "viewport": {"width": 667, "height": 375}}
SCREENS = {"desktop": DESKTOP, "phone": PHONE}

TIMEOUT_MS = 30_000

_TO_PIXEL_SCRIPT = """(camera, [x, y]) => {
    const pixel = new DOMPoint(x, y).matrixTransform(camera.getScreenCTM());
    return [pixel.x, pixel.y];
}"""
_OBSERVE_SELECTOR_SCRIPT = """(selector) => ({
    text: new Promise((resolve) => new MutationObserver(() => {
        const element = document.querySelector(selector);
        if (element) resolve(element.textContent);
    }).observe(document.body, { subtree: true, childList: true })),
})"""
_TOKEN_POINTS_SCRIPT = """(tokens) => Object.fromEntries(tokens.map((token) => {
    const { e, f } = new DOMMatrix(token.style.transform);
    return [token.dataset.figure, [e, f]];
}))"""


class PageObject:
    """Locators and user actions for one Playwright page. Collects the page's console errors."""

    def __init__(self, page, screen):
        self.page = page
        self.is_mobile = screen.get("is_mobile", False)
        self.expects_outage = False
        self._console_errors = []
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: self._console_errors.append(str(error)))
        page.on("console", self._handle_console_message)
        self.banner = page.get_by_role("heading", level=1)
        self.connection_status = page.get_by_role("status", name="Connection")
        self.dialog = page.get_by_role("dialog")
        self.preview = page.get_by_role("region", name="Preview")
        self.seat_list = page.get_by_role("list", name="Who is here")
        self.table = page.get_by_role("application", name="Table")

    def _handle_console_message(self, message):
        if message.type == "error":
            self._console_errors.append(message.text)

    def list_console_errors(self):
        """Return the console errors, omitting failed WebSocket connections if `expects_outage`."""
        # Chromium itself logs each failed connection, and a page cannot suppress that.
        ignored_prefix = "WebSocket connection to" if self.expects_outage else ()
        return [error for error in self._console_errors if not error.startswith(ignored_prefix)]

    def clear_console_errors(self):
        """Discard the errors so far, in a test that causes them deliberately."""
        self._console_errors.clear()

    def get_button(self, name, container=None):
        return (container or self.page).get_by_role("button", name=name, exact=True)

    async def press_button(self, name, container=None):
        await self.click_element(self.get_button(name, container))

    async def click_element(self, element):
        await (element.tap() if self.is_mobile else element.click())

    async def press_key(self, key):
        await press_deliberately(self.page, lambda: self.page.keyboard.press(key))

    async def double_tap(self, element, wait_between_taps=None):
        """Tap the centre of `element`, and 250 ms later whatever is then at that pixel."""
        await expect(element).to_be_enabled()
        await element.hover(trial=True)
        box = await element.bounding_box()
        pixel = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        await send_double_tap(self.page, pixel, self.is_mobile, wait_between_taps)

    async def open_panel(self, panel_name):
        """Select the tab `panel_name` if it exists. On a desktop, always-open panels have none."""
        await expect(self.page.get_by_role("tablist")).to_be_visible()
        tab = self.page.get_by_role("tab", name=panel_name)
        if await tab.count():
            await self.click_element(tab)

    async def open_log(self):
        await self.open_panel("Log")
        return self.page.get_by_role("log", name="Log")

    async def send_chat(self, text):
        await self.page.get_by_label("Message").fill(text)
        await self.press_button("Send")

    def get_token(self, figure_id):
        return self.page.locator(f'[data-figure="{figure_id}"]')

    def get_figure_row(self, figure):
        crew = self.page.get_by_role("region", name=f"{figure.seat} crew")
        return crew.get_by_role("button", name=re.compile(rf"^{figure.name}\b"))

    async def convert_to_pixel(self, point, container=None):
        """Convert `point` from table coordinates to viewport pixels."""
        return (
            await (container or self.page)
            .locator(".camera-transform")
            .evaluate(_TO_PIXEL_SCRIPT, list(point))
        )

    async def click_point(self, point, container=None):
        x, y = await self.convert_to_pixel(point, container)
        send_press = self.page.touchscreen.tap if self.is_mobile else self.page.mouse.click
        await press_deliberately(self.page, lambda: send_press(x, y))

    async def drag_mouse(self, start, end):
        await self.page.mouse.move(*start)
        await self.page.mouse.down()
        await self.page.mouse.move(*end, steps=4)
        await self.page.mouse.up()

    async def select_figure(self, figure):
        """Select `figure`, which must belong to this player and be able to act."""
        await self.open_panel("Orders")
        await expect(self.get_token(figure.id)).to_have_attribute(
            "data-ring", re.compile("actionable|selected")
        )
        if await self.get_token(figure.id).get_attribute("data-ring") != "selected":
            await self.press_button(
                figure.name, self.page.get_by_role("group", name="that can act")
            )
        await expect(self.get_token(figure.id)).to_have_attribute("data-ring", "selected")
        await self.wait_for_figure_actions()

    async def wait_for_figure_actions(self):
        await expect(self.page.locator(".action-list[aria-busy=true]")).to_have_count(0)

    async def expand_suggested_moves(self):
        """Expand the selected figure's suggested moves, unless they are, and wait for them."""
        toggle = self.page.get_by_role("button", name="Suggested moves")
        if await toggle.get_attribute("aria-expanded") == "false":
            await self.click_element(toggle)
        await expect(toggle.locator("+ :not([role=status])")).to_be_visible()

    async def observe_selector(self, selector):
        """Return an awaitable for the text of the next element that matches `selector`.

        Uses a MutationObserver, for elements that are removed too quickly to poll for.
        """
        observer = await self.page.evaluate_handle(_OBSERVE_SELECTOR_SCRIPT, selector)
        return observer.evaluate("(observer) => observer.text")

    async def expect_figure_positions(self, state):
        """Wait until the page draws exactly the figures placed in `state`, each at its point."""
        expected_points = {
            figure.id: list(figure.at) for figure in state.figures.values() if figure.at
        }
        tokens = self.page.locator("[data-figure]")
        await expect(self.table).to_be_visible()
        await expect(tokens).to_have_count(len(expected_points))
        if await tokens.evaluate_all(_TOKEN_POINTS_SCRIPT) != expected_points:
            for figure_id, (x, y) in expected_points.items():
                expected_style = re.compile(re.escape(f"translate({x}px, {y}px)"))
                await expect(self.get_token(figure_id)).to_have_attribute("style", expected_style)
