"""An accessibility audit of a page, with axe-core."""

from axe_playwright_python.async_playwright import Axe

_AXE_SCRIPT = Axe().axe_script
_LIST_VIOLATIONS_SCRIPT = """async (options) => {
    const results = await axe.run({ resultTypes: ["violations"], preload: false, ...options });
    return results.violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""


async def audit_accessibility(page_object):
    """Assert no serious or critical axe violation in either theme, and no horizontal overflow."""
    page = page_object.page
    # An outdated action list is dimmed on purpose.
    await page_object.wait_for_figure_actions()
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(_AXE_SCRIPT)
    # The themes differ only in colour, so the second needs only the contrast rule.
    for color_scheme, axe_options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        await page.emulate_media(color_scheme=color_scheme)
        assert await page.evaluate(_LIST_VIOLATIONS_SCRIPT, axe_options) == []
    scroll_width = await page.evaluate("document.documentElement.scrollWidth")
    assert scroll_width == page.viewport_size["width"]
