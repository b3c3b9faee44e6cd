"""Crew import from typed lists and tables, as players post them in forums and chats."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skirmish_importers.crews import read_crew
from skirmish_rules.refusal import RefusalError
from tests.support.importers import summarize_figures

EXPECTED_FIGURES = ["Captain:Vex", "Sentry", "Sentry", "Sniper"]
EQUIVALENT_POSTS = {
    "plain": "Night Shift\nCaptain Vex\n2x Sentry\nSniper",
    "numbered": "Night Shift\n1. Captain Vex\n2) 2 Sentries\n3.Sniper",
    "one line": "Crew name: Night Shift\nMy crew: Captain Vex, two Sentries and a Sniper.",
    "reddit": "# Night Shift\n\n* **Captain:** Vex\n\n* *Sentry* x2\n\n\\- `Sniper`",
    "discord": "__**Night Shift**__ 🚀\n👑 Vex (Captain)\n:shield: 2\xd7 Sentry\n3️⃣ ||Sniper||",
    "bbcode": (
        "[b][size=150]Night Shift[/size][/b]\n"
        "[list][*][u]Captain[/u] Vex[*]Sentry (2)\n[*][color=red]Sniper[/color][/list]"
    ),
    "quoted fence": "> Night Shift\n> ```\n> Vex   Captain\n> Sentry   x2\n> Sniper\n> ```",
    "aligned columns": (
        "Night Shift\nName  Role     Qty  Cost\nVex   Captain  1    0\n"
        "      Sentry   x2   100\n      Sniper   1    100"
    ),
    "smart quotes": "Night Shift\r\nCaptain\xa0“Vex”\r\n“Sentry\u202fx\xa02”\r\nSniper\r\n",
    "sections": (
        "Night Shift (200cr)\n== Leaders ==\nCaptain\nVex\nSoldiers (100cr):\n"
        "Sentry 1\nSentry 2\nSpecialists: Sniper\nTotal: 200/400"
    ),
    "copied chat": (
        "[03/01/2027, 19:02:11] Sam: Night Shift\n[03/01/2027, 19:02:15] Sam: Captain Vex\n"
        "1/3/27, 7:03\u202fPM - Sam: 2 Sentries\nSniper (12/03/2026)"
    ),
    "bulleted title": "🚀 Night Shift\n👑 Captain Vex\n🔫 Sentry-x2\n🔫 Sniper-100cr",
    "counted sections": (
        "Night Shift\nCrew (4)\nLeaders: 1\nCaptain Vex\n3 Soldiers:\n"
        "Standard (2/8, 100cr)\nSentry\n- 2x Sentry\n1x Specialist\n100 Sniper"
    ),
    "costs": "Night Shift\nCaptain Vex (free)\nSentry x2 @ 50cr\nSniper.....100\n200 credits",
    "labels": "Night Shift\nName: Vex\nRole: Captain\nRole: Sentry\nQty: 2\nRole: Sniper",
    "markdown table": (
        "## Night Shift\nCaptain Vex\n\nRole | No.\n:--|--:\n**Sentry** | 2\nSniper | 1\n"
    ),
    "bbcode table": (
        "Night Shift\n[table][tr][th]Name[/th][th]Role[/th][/tr]\n"
        "[tr]\n[td]Vex[/td]\n[td]Captain[/td]\n[/tr]\n"
        "[tr][td][/td][td]2x Sentry[/td][/tr][tr][td][/td][td]Sniper[/td][/tr][/table]"
    ),
}


@pytest.mark.parametrize("style", EQUIVALENT_POSTS)
def test_post_styles_import_same_crew_without_notes(style):
    import_result = read_crew(EQUIVALENT_POSTS[style])
    assert summarize_figures(EQUIVALENT_POSTS[style]) == EXPECTED_FIGURES
    assert (import_result.crew.name, import_result.notes) == ("Night Shift", ())


@pytest.mark.parametrize(
    "line",
    [
        "Hi all, first post here!",
        "Should I swap the Sniper for a Medic?",
        "I lost 2 Runners last game",
        "Sniper is my favourite",
        "Medic, Gunner and Burner are next on my list",
        "Cheers mate",
        "Good luck, Captain",
        "Bob — Today at 14:02",
        "50cr left",
        "Exported: 2027-01-03",
        "Player: Sam",
        "Ship: Long Odds",
        "Role,Anzahl",
    ],
)
def test_conversation_before_or_after_list_is_quoted_in_note(line):
    post = EQUIVALENT_POSTS["plain"]
    for text in (f"{line}\n{post}", f"{post}\n{line}"):
        import_result = read_crew(text)
        assert (import_result.crew.name, summarize_figures(text)) == (
            "Night Shift",
            EXPECTED_FIGURES,
        )
        [note] = import_result.notes
        assert f"“{line}”" in note


@pytest.mark.parametrize(
    "title",
    ["Dust Runners", "The Troopers", "Hair of the Dog", "Seven Samurai", "Captain Vex's Own"],
)
def test_title_that_resembles_figure_names_crew(title):
    text = f"{title}\nCaptain Vex\n2x Sentry\nSniper"
    assert (read_crew(text).crew.name, summarize_figures(text)) == (title, EXPECTED_FIGURES)


@pytest.mark.parametrize(
    ("text", "expected_figures"),
    [
        ("Pip (Runner), Mo the Medic, Dog (Sentry)", ["Runner:Pip", "Medic:Mo", "Sentry:Dog"]),
        ("3x Runner (Pip, Kit)", ["Runner:Pip", "Runner:Kit", "Runner"]),
        ("Troopers:\n- Mo\n- Kit (shotgun)", ["Trooper:Mo", "Trooper:Kit"]),
        ("Kit: Sniper\nR2-D2 - robot Hacker", ["Sniper:Kit", "Hacker:R2-D2"]),
        ("1 Captain\n2 Sentry\n3 Medic", ["Captain", "Sentry", "Medic"]),
        ("1 Captain\n1 Sentry\n2 Medic", ["Captain", "Sentry", "Medic", "Medic"]),
        ("Medic = 100cr\n2x Runner for the loot", ["Medic", "Runner", "Runner"]),
        ("Capitan Vex\n\nTroper\n\nMedic", ["Capitan:Vex", "Troper", "Medic"]),
        ("- Medic\n- Bruiser\n- Mo - Shock Trooper", ["Medic", "Bruiser", "Shock Trooper:Mo"]),
        ("2 Runners, 2 Bruisers", ["Runner", "Runner", "Bruisers", "Bruisers"]),
        (
            "2x Sentry 1x Medic\nRunner x1 Sniper x1",
            ["Sentry", "Sentry", "Medic", "Runner", "Sniper"],
        ),
        ("Soldiers x2\nRecruit:\nRecruit:", ["Recruit", "Recruit"]),
        ("Gunner Joe - Trooper\nBo (counts as Medic)", ["Trooper:Gunner Joe", "Medic:Bo"]),
        ("Captain Vex-Rogue\nFrist Mate Bo", ["Captain:Vex", "Frist Mate:Bo"]),
        ("Trooper with shotgun x2\n20 Hacker", ["Trooper", "Trooper", "Hacker"]),
        ("Medic\nShip: Long Odds\nSentry", ["Medic", "Sentry"]),
        ("Pip,Runner,7,2,1,9,1,12", ["Runner:Pip"]),
    ],
)
def test_names_counts_and_roles_are_told_apart(text, expected_figures):
    assert summarize_figures(text) == expected_figures


def test_details_on_following_lines_belong_to_figure():
    [captain] = read_crew(
        "## Captain\n**Vex** (Cyborg), level 19, 40 XP\nM7 F+3 S+3 A9 W+3 H18\n"
        "- Two pistols\n- Lucky coin\nPowers:\n- Camouflage (9)\n- Hex\nInjuries: Lost Eye"
    ).crew.members
    assert (captain.name, captain.background, captain.health) == ("Vex", "Cyborg", 18)
    assert (captain.gear, captain.powers) == (
        ("pistol", "pistol", "Lucky coin"),
        ("Camouflage", "Hex"),
    )
    assert (captain.level, captain.experience, captain.injuries) == (19, 40, ("Lost Eye",))


def test_qualifier_with_own_count_applies_to_that_many_figures():
    soldiers = read_crew("3x Trooper (one with a shotgun)\n2 Runners (1 robot)").crew.soldiers
    assert [soldier.gear for soldier in soldiers[:3]] == [("shotgun",), (), ()]
    assert [soldier.robot for soldier in soldiers[3:]] == [True, False]


def test_unknown_role_keeps_stats_and_share_of_cost():
    import_result = read_crew("Medic\n2x Bruiser (150cr) 6/+4/+1/11/+0/16")
    bruiser = import_result.crew.soldiers[1]
    assert (bruiser.fight, bruiser.cost, import_result.appraisal.used.credits) == (4, 75, 250)


@pytest.mark.parametrize(
    ("line", "expected_note"),
    [
        ("Total: 350cr", "states a total of 350 credits, and the figures that were read cost 100"),
        ("350/400", "states a total of 350 credits"),
        ("3 figures", "states 3 figures, and the list has 1"),
        ("Soldiers [70cr]\nSentry", "states 70 credits, which is not what the figures under it"),
        ("Soldiers (8)\n2x Sentry", "states 8 figures, and has 2 under it"),
        ("8 Soldiers:\nSentry\nSpecialists (1)\nSniper", "states 8 figures, and has 1 under it"),
        ("Sentry (60)", "states 60 credits. The book's cost for one sentry, 50, is used"),
        ("Sentry 3", "“Sentry 3” is read as 3 figures"),
        ("Sentries", "“Sentries” has no count"),
        ("~~Sentry~~", "“Sentry” is struck through"),
        ("Sentry (painted red)", "“painted red” is not understood"),
    ],
)
def test_disagreement_or_ambiguity_gets_note(line, expected_note):
    [note] = read_crew(f"Medic\n{line}").notes
    assert note.startswith("Line 2")
    assert expected_note in note


POST_FRAGMENTS = (
    "Captain|Sentries|Runner|Vex|Role:|Name:|Powers:|Heal|pistol|robot|one|with|2x|2|0|50cr|each|"
    "Total|Soldiers|Level|+1 Move|M6|(|)|[|]|,|:|-|##|++|~~|**|[*]|```|\n|\n|\n  - |\t|²|٣"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*POST_FRAGMENTS.split("|"), "|"]), max_size=14))
def test_any_post_is_imported_or_refused(fragments):
    try:
        import_result = read_crew(" ".join(fragments))
    except RefusalError:
        return
    assert import_result.crew.members
