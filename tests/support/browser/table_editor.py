"""A page object for the table editor, and actions on the new match form's map picker."""

import json

from playwright.async_api import expect

from skirmish_client import host, join
from tests.support.browser.figure_setup import convert_inches_to_point


class EditorPageObject:
    """A page object for the table editor dialog. Its methods take points in inches."""

    def __init__(self, page_object):
        self.page_object, self.page = page_object, page_object.page
        self.dialog = self.page.get_by_role("dialog", name="Table editor")
        self.validation_status = self.dialog.get_by_role("status", name="Check")

    async def press_button(self, name):
        await self.page_object.press_button(name, self.dialog)

    async def convert_to_pixel(self, point_inches):
        return await self.page_object.convert_to_pixel(
            convert_inches_to_point(*point_inches), self.dialog
        )

    async def click_points(self, *points_inches):
        for point_inches in points_inches:
            await self.page_object.click_point(convert_inches_to_point(*point_inches), self.dialog)

    async def drag_mouse(self, start, end):
        await self.page_object.drag_mouse(
            await self.convert_to_pixel(start), await self.convert_to_pixel(end)
        )

    async def select_option(self, label, option):
        await self.dialog.get_by_label(label, exact=True).select_option(label=option)

    async def press_keys(self, keys):
        for key in keys.split():
            await self.page.keyboard.press(key)

    async def draw_shape(self, tool_name, *points_inches):
        await self.press_button(tool_name)
        await self.click_points(*points_inches)

    async def start_download(self):
        async with self.page.expect_download() as download_info:
            await self.press_button("Save to a file")
        return await download_info.value

    async def download_file(self):
        """Save the table to a file, and return the download's path."""
        return await (await self.start_download()).path()

    async def download_plan(self):
        return json.loads((await self.download_file()).read_text())

    async def download_terrain(self):
        """Return the kind and outline of each terrain piece in the saved table."""
        return [
            (piece["kind"], piece["outline"]) for piece in (await self.download_plan())["terrain"]
        ]


async def open_editor(server, open_page, *screen, **options):
    page_object = await open_page(server.host_link, *screen, **options)
    await page_object.press_button("Open the table editor")
    editor = EditorPageObject(page_object)
    await expect(editor.validation_status).to_contain_text("Ready to play")
    return editor


async def open_match_form(page_object):
    await page_object.click_element(page_object.page.get_by_role("button", name="Set up a match"))
    return page_object.page.get_by_role("dialog", name="Set up a match")


async def choose_map_file(container, filename, data):
    file = {"name": filename, "mimeType": "application/octet-stream", "buffer": data}
    await container.get_by_label("Choose a map").set_input_files(file)


async def submit_match_form(page_object, server, exit_stack):
    """Submit the match form, and return a GM client for the new match."""
    await page_object.press_button("Create the match")
    await expect(page_object.page.get_by_role("dialog", name="Your match is ready")).to_be_visible()
    return await join_newest_match(server, exit_stack)


async def join_newest_match(server, exit_stack):
    async with host(server.host_link) as host_client:
        links = host_client.links((await host_client.matches())[0])
    return await exit_stack.enter_async_context(join(links.gm))
