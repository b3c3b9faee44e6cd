"""Browser tests that the crew lists, the toolbar and the latest step fit on small screens."""

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import Adjust
from skirmish_rules.figure import Wound
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.figure_setup import start_typed_dice_match
from tests.support.browser.match_setup import play_legal_move
from tests.support.browser.page_object import DESKTOP, LANDSCAPE_PHONE, PHONE

pytestmark = pytest.mark.asyncio(loop_scope="session")

PHONES = [pytest.param(PHONE, id="portrait"), pytest.param(LANDSCAPE_PHONE, id="landscape")]
SEVEN_WOUNDS = (
    *[Wound("light", "torso")] * 5,
    Wound("disabled", "left_leg"),
    Wound("disabled", "right_arm"),
)

_LIST_UNREADABLE_WORDS_SCRIPT = r"""(crewLists) => {
    const unreadableWords = [], range = new Range();
    const walker = document.createTreeWalker(crewLists, NodeFilter.SHOW_TEXT);
    for (let node; node = walker.nextNode();) {
        if (node.parentElement.closest("svg, .visually-hidden")) continue;
        const maxRight = Math.min(
            crewLists.getBoundingClientRect().right,
            node.parentElement.closest("li, section").getBoundingClientRect().right,
        );
        for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            const lines = range.getClientRects();
            if (lines.length > 1 || lines[0].right > maxRight) unreadableWords.push(word);
        }
    }
    return unreadableWords;
}"""
_LIST_BOXES_SCRIPT = "(elements) => elements.map((element) => element.getBoundingClientRect())"


async def list_boxes(page_object, selector):
    boxes = await page_object.page.locator(selector).evaluate_all(_LIST_BOXES_SCRIPT)
    assert boxes
    return boxes


def has_overlap(first, second):
    return all(
        min(first[end], second[end]) - max(first[start], second[start]) >= 1
        for start, end in (("left", "right"), ("top", "bottom"))
    )


@pytest.mark.parametrize("screen", [*PHONES, pytest.param(DESKTOP, id="desktop")])
@pytest.mark.parametrize("mode", ["open", "refereed"])
async def test_crew_lists_are_readable_with_seven_wounds(match_factory, open_page, screen, mode):
    match = await match_factory(mode=mode, system="lethality")
    await match.complete_setup()
    figure = match.gm.state.list_crew_figures("red")[2]
    await match.gm.send(Adjust("test", figure.id, wounds=SEVEN_WOUNDS))
    red = await open_page(match.links.players[0], screen)
    await red.open_panel("Crews")
    await expect(red.get_figure_row(figure)).to_contain_text("left leg disabled")
    assert await red.page.locator(".crew-lists").evaluate(_LIST_UNREADABLE_WORDS_SCRIPT) == []
    await expect(red.get_figure_row(figure)).to_contain_text("5 light wounds")
    await audit_accessibility(red)
    severe_wounds = tuple(wound for wound in SEVEN_WOUNDS if wound.grade != "light")
    await match.gm.send(Adjust("test", figure.id, wounds=severe_wounds))
    await expect(red.get_figure_row(figure)).to_contain_text("Badly hurt")


@pytest.mark.parametrize("screen", PHONES)
async def test_tool_buttons_are_large_and_beside_table(match_factory, open_page, screen):
    red = await open_page((await match_factory()).links.players[0], screen)
    await expect(red.table).to_be_visible()
    [viewport_box] = await list_boxes(red, ".viewport")
    for button_box in await list_boxes(red, ".toolbar button"):
        assert min(button_box["width"], button_box["height"]) >= 44
        assert not has_overlap(button_box, viewport_box)


@pytest.mark.parametrize("screen", PHONES)
async def test_long_latest_step_covers_neither_table_nor_controls(match_factory, open_page, screen):
    match = await start_typed_dice_match(match_factory)
    red = await open_page(match.links.players[0], screen)
    await expect(red.table).to_be_visible()
    seq = match.gm.position.seq
    await play_legal_move(match)
    await match.gm.rewind(seq, "a long reason " * 14)
    await expect(red.page.get_by_role("status", name="Latest")).to_contain_text("a long reason")
    [latest_step_box] = await list_boxes(red, ".latest-step > div")
    for box in await list_boxes(red, ".viewport, .toolbar, .tab-panel, .turn-banner"):
        assert not has_overlap(latest_step_box, box)
    await audit_accessibility(red)
