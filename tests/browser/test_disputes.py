"""Browser tests of disputes, re-resolved attacks and takebacks."""

import pytest
from playwright.async_api import expect

from skirmish_rules.commands import Shoot, Situation
from tests.support.area_attacks import (
    fetch_defence_modifiers,
    play_flame_attack,
    play_grenade_attack,
)
from tests.support.browser.accessibility import audit_accessibility
from tests.support.browser.disputes import (
    expand_last_shot,
    fetch_synced_state,
    play_shot,
    play_typed_miss,
    submit_reason,
    submit_ruling,
)
from tests.support.browser.match_setup import enter_dice, get_player_link, play_legal_move
from tests.support.browser.page_object import PHONE, SCREENS
from tests.support.match_clients import list_rolled_faces

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def open_dispute_review(gm):
    await gm.open_panel("GM")
    await gm.press_button("Review and rule")


@pytest.mark.parametrize("screen", SCREENS)
async def test_disputed_attack_is_re_resolved_with_same_dice(match_factory, open_page, screen):
    match = await match_factory()
    shooter, _ = await play_shot(match)
    original_review = await match.gm.review(match.gm.position.seq)
    attack_faces = list_rolled_faces((await match.gm.history())[original_review.after :])[0]
    player = await open_page(get_player_link(match, shooter), SCREENS[screen])
    gm = await open_page(match.links.gm, SCREENS[screen])
    log = await expand_last_shot(player)
    await expect(player.page.get_by_role("tab", name="GM")).to_be_hidden()
    await player.press_button("Dispute")
    await submit_ruling(player, "that was <b>heavy</b> cover", "Dispute")
    await expect(log.get_by_text("Disputed", exact=True)).to_be_visible()

    await expect(gm.page.get_by_role("tab", name="GM")).to_contain_text("1 open")
    tab_list = gm.page.get_by_role("tablist")
    assert await tab_list.evaluate("(element) => element.scrollWidth <= element.clientWidth")
    await gm.open_panel("GM")
    await audit_accessibility(gm)
    await gm.press_button("Review and rule")
    await expect(gm.dialog).to_contain_text("that was <b>heavy</b> cover")
    await expect(gm.dialog.locator(".sight-line").first).to_be_attached()
    dice_label = f"attack: d20 {attack_faces[0]}, {attack_faces[1]}"
    await expect(gm.dialog.get_by_role("img", name=dice_label).first).to_be_visible()
    await expect(gm.dialog.get_by_role("region", name="each damage")).to_contain_text("Lethality")
    await gm.dialog.get_by_role("radio", name="Re-resolve").check()
    await gm.dialog.get_by_label("Cover").select_option(label="Heavy")
    await gm.dialog.get_by_label("Other, to attack").fill("-3")
    await audit_accessibility(gm)
    await submit_ruling(gm, "so it was", "Re-resolve")

    await expect(log).to_contain_text("the attack is re-resolved.")
    await expect(log).to_contain_text(f"The GM re-resolves {shooter.role}'s attack: so it was.")
    await expect(log).to_contain_text("the attack now has -3 named modifier")
    assert (await log.inner_text()).count("so it was") == 1
    await expect(gm.page.get_by_role("tab", name="GM")).to_have_text("GM")
    await fetch_synced_state(match)
    corrected_review = await match.gm.review(match.gm.position.seq)
    assert (corrected_review.situation.cover, corrected_review.situation.attack) == ("heavy", -3)
    assert (
        list_rolled_faces((await match.gm.history())[corrected_review.after :])[0] == attack_faces
    )


async def test_dispute_is_withdrawn_upheld_or_rewound(match_factory, open_page):
    match = await match_factory()
    shooter, state_before = await play_shot(match)
    seq = match.gm.position.seq
    player, gm = await open_page(get_player_link(match, shooter)), await open_page(match.links.gm)
    await shooter.dispute(seq, "hmm")
    log = await expand_last_shot(player)
    await player.press_button("Withdraw dispute")
    await expect(log).to_contain_text("it is withdrawn")

    await shooter.dispute(seq, "too far")
    await open_dispute_review(gm)
    await gm.dialog.get_by_role("radio", name="Uphold").check()
    await submit_reason(gm, "  ", "Uphold")
    await expect(gm.dialog.get_by_role("alert")).to_be_visible()
    await submit_ruling(gm, "I measured it", "Uphold")
    await expect(log).to_contain_text("the step stands: I measured it")

    await shooter.dispute(seq, "measure again")
    await open_dispute_review(gm)
    await gm.dialog.get_by_role("radio", name="Rewind").check()
    await expect(gm.dialog).to_contain_text("in the same order roll the same dice")
    await submit_ruling(gm, "my mistake", "Rewind")
    await expect(log).to_contain_text("in the same order: my mistake")
    assert await fetch_synced_state(match) == state_before


async def test_miss_re_resolved_as_hit_prompts_for_missing_dice(match_factory, open_page):
    match = await match_factory(mode="open", system="lethality", typed_dice=True)
    await play_typed_miss(match)
    gm = await open_page(match.links.gm)
    await expand_last_shot(gm)
    await gm.press_button("Review")
    await gm.dialog.get_by_role("radio", name="Re-resolve").check()
    await gm.dialog.get_by_label("Other, to attack").fill("8")
    await submit_reason(gm, "point blank", "Re-resolve")
    await enter_dice(gm, 1, 1, 10, 4, 4, 4)
    await expect(gm.dialog).to_have_count(0)
    assert list_rolled_faces(await match.gm.history()) == [(10, 16), (1, 1, 10), (4, 4, 4)]


async def test_rapid_fire_shots_are_corrected_independently(match_factory, open_page):
    match = await match_factory(mode="open", crews=["jackals", "jackals"], typed_dice=True)
    await match.complete_setup()
    crew, enemies = (
        match.gm.state.list_crew_figures("red"),
        match.gm.state.list_crew_figures("blue"),
    )
    gunner = next(
        figure
        for figure in crew
        if any(weapon.name == "rapid-fire" for weapon in figure.profile.weapons)
    )
    situations = {"situation": Situation(between=2), "second_situation": Situation(between=3)}
    shot = Shoot(gunner.id, enemies[0].id, "rapid-fire", second=enemies[1].id, **situations)
    await match.red.send(shot, dice=[2, 19, 2, 19])
    gm = await open_page(match.links.gm)
    await expand_last_shot(gm)
    await gm.press_button("Review")
    await gm.dialog.get_by_role("radio", name="Re-resolve").check()
    first_fieldset, second_fieldset = (
        gm.dialog.get_by_role("group", name=f"The {ordinal} shot")
        for ordinal in ("first", "second")
    )
    await expect(first_fieldset.get_by_label("Things in the way")).to_have_value("2")
    await expect(second_fieldset.get_by_label("Things in the way")).to_have_value("3")
    await second_fieldset.get_by_label("Things in the way").fill("1")
    await submit_ruling(gm, "one crate only", "Re-resolve")
    await fetch_synced_state(match)
    corrected_review = await match.gm.review(match.gm.position.seq)
    assert (corrected_review.situation.between, corrected_review.second.between) == (2, 1)


async def test_takeback_is_withdrawn_declined_or_agreed(match_factory, open_page):
    match = await match_factory()
    await match.complete_setup()
    state_before = match.gm.state
    await play_legal_move(match)
    red = await open_page(match.links.players[0])
    blue = await open_page(match.links.players[1], PHONE)
    spectator = await open_page(match.links.spectator)
    takeback_banner, log = (
        spectator.page.get_by_role("region", name="Takeback"),
        await spectator.open_log(),
    )
    await expect(await red.open_log()).to_contain_text("moves")

    for responder, button_name, expected_text in (
        (red, "Withdraw", "Red has withdrawn"),
        (blue, "Decline", "Blue has declined"),
        (blue, "Agree", "agree to go back: a slip"),
    ):
        await red.press_button("Previous step")
        await red.press_button("Ask to go back here")
        await submit_ruling(red, "a slip", "Ask")
        await expect(takeback_banner).to_contain_text("Red asks to take back 1 step")
        await expect(spectator.get_button("Agree")).to_be_hidden()
        if button_name == "Agree":
            await audit_accessibility(blue)
        await responder.press_button(button_name)
        await expect(log).to_contain_text(expected_text)
        await expect(takeback_banner).to_be_hidden()
    await spectator.expect_figure_positions(state_before)


@pytest.mark.parametrize(
    ("play_attack", "screen"), [(play_flame_attack, "desktop"), (play_grenade_attack, "phone")]
)
async def test_area_attack_modifiers_are_corrected_per_target(
    match_factory, open_page, play_attack, screen
):
    match = await match_factory(typed_dice=True)
    await play_attack(match)
    modifiers_before = await fetch_defence_modifiers(match.gm)
    gm = await open_page(match.links.gm, SCREENS[screen])
    await gm.open_panel("History")
    await expect(gm.page.locator(".timeline-caption")).not_to_be_empty()
    await gm.press_button("Review this step")
    await gm.dialog.get_by_role("radio", name="Re-resolve").check()
    target_fieldset = gm.dialog.get_by_role("group", name="(b4)")
    await target_fieldset.get_by_label("Cover").select_option(label="Heavy")
    if is_grenade := play_attack is play_grenade_attack:
        await gm.dialog.get_by_label("Other, to the throw").fill("3")
    await audit_accessibility(gm)
    await submit_ruling(gm, "a wall", "Re-resolve")
    await fetch_synced_state(match)
    assert await fetch_defence_modifiers(match.gm) == modifiers_before | {
        "b4": modifiers_before["b4"] | {"heavy_cover": 4}
    }
    assert (await match.gm.review(match.gm.position.seq)).throw == (3 if is_grenade else None)
