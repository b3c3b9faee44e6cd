"""One legal crew in every importable format, and builders for variants of those files."""

import csv
import json
from io import BytesIO, StringIO
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

CREW_TOML = """\
name = "Salt Kestrels"

soldiers = [
    { name = "Moss", role = "Trooper", gear = ["shotgun"], robot = true },
    { role = "Runner", count = 2 },
]

[[leaders]]
name = "Zoë Varga"
role = "Captain"
background = "Mystic"
raised = ["shoot"]
gear = ["carbine", "heavy armour", "knife"]
powers = ["Heal", "Dark Energy", "Void Blade", "Lift", "Bait and Switch"]
honed = ["Heal", "Lift"]

[[leaders]]
name = "Tal"
role = "First mate"
background = "Veteran"
raised = ["move"]
gear = ["pistol", "light armour", "grenades"]
powers = ["Command", "Fortune", "Armoury", "Data Knock"]
"""
CREW_CSV = """\
Salt Kestrels
Name,Role,Qty,Background,Robot,Move,Fight,Shoot,Armour,Will,Health,Powers,Gear
Zoë Varga,Captain,1,Mystic,no,5,3,3,11,5,17,\
"Heal (9), Dark Energy, Void Blade, Lift (11), Bait and Switch","Carbine, Heavy Armour, Knife"
Tal,First Mate,1,Veteran,no,7,3,2,10,2,15,\
"Command, Fortune, Armoury, Data Knock","Pistol, Light Armour, Grenades"
Moss,Trooper,1,,yes,5,2,3,11,0,14,,"Shotgun, Heavy Armour, Knife"
,Runner,2,,no,7,2,1,9,1,12,,
"""
ILLEGAL_CREW_CSV = CREW_CSV + "Kit,Hacker,1,,no,6,2,1,10,1,12,,Lucky coin\n,Sniper,5,,,,,,,,,,\n"
ILLEGAL_CREW_VIOLATIONS = (
    "The crew costs 570 credits, and may cost 400.",
    "The crew has 9 soldiers, and may have 8.",
    "The crew has 5 specialists, and may have 4.",
    "Kit has Fight +2 where the book has +1.",
)

CAPTAIN_POWERS = {
    "Heal": 9,
    "Dark Energy": 10,
    "Void Blade": 10,
    "Lift": 11,
    "Bait and Switch": 14,
}
FIRST_MATE_POWERS = {"Command": 12, "Fortune": 14, "Armoury": 12, "Data Knock": 16}
STAT_NAMES = ("Move", "Fight", "Shoot", "Armour", "Will", "Health")


def _make_sg_figure(role, stat_line, gear, **extra_fields):
    return {
        "type": role,
        "stats": dict(zip(STAT_NAMES, stat_line, strict=True)),
        "gear": gear,
        **extra_fields,
    }


def _make_sg_leader(role, name, background, stat_line, gear, powers):
    power_entries = [
        {"name": power, "activation": activation} for power, activation in powers.items()
    ]
    gear_entries = [{"name": item, "gearSlots": 1} for item in gear.split(", ")]
    return _make_sg_figure(
        role,
        stat_line,
        gear_entries,
        name=name,
        background=background,
        powers=power_entries,
    )


def make_sg_save():
    """Return the crew as a `.sg` document, in which leaders' stats exclude gear modifiers."""
    captain_fields = (6, 3, 3, 9, 5, 17), "Carbine, Heavy Armour, Knife", CAPTAIN_POWERS
    first_mate_fields = (7, 3, 2, 9, 2, 15), "Pistol, Light Armour, Grenades", FIRST_MATE_POWERS
    return {
        "ShipName": "Salt Kestrels",
        "Credits": 350,
        "Captain": _make_sg_leader("Captain", "Zoë Varga", "Mystic", *captain_fields),
        "FirstMate": _make_sg_leader("FirstMate", "Tal", "Veteran", *first_mate_fields),
        "Soldiers": [
            _make_sg_figure(
                "Robot Trooper", (5, 2, 3, 11, 0, 14), ["Shotgun"], name="Moss", amount=1
            ),
            _make_sg_figure("Runner", (7, 2, 1, 9, 1, 12), ["Pistol", "Knife"], amount=2),
        ],
    }


def make_squad_builder_export():
    """Return another crew, of four figures and 75 credits, as Raunok87's builder exports it."""
    return {
        "stargraveVersion": "1.0",
        "meta": {"crewName": "Night Shift", "shipName": "Late Again", "notes": ""},
        "cap": "Cyborg",
        "capName": "Vex",
        "capPw": ["Camouflage", "Quick Step"],
        "capStatChoices": {"c1": [0, 2]},
        "fm": "Tekker",
        "fmName": "Jax",
        "fmPw": ["Anti-gravity Projection"],
        "fmStatChoices": {"c1": [3]},
        "crew": [
            {"n": "Runner", "customName": "Runner", "c": -1, "note": "Pistol, Knife"},
            {"n": "Bruiser", "customName": "Mo", "f": "+4", "c": 75, "note": "Pistol, Hand Wpn"},
        ],
        "gear": {"Carbine": 2, "Deck": 0},
    }


def make_selection(name, profile_type=None, count=1, **characteristics):
    cells = [
        {"name": key.replace("_", " "), "$text": value} for key, value in characteristics.items()
    ]
    profiles = (
        [{"name": name, "typeName": profile_type, "characteristics": cells}] if profile_type else []
    )
    return {"name": name, "type": "upgrade", "number": count, "profiles": profiles}


def make_weapon_selection(name, damage, max_range, count=1):
    return make_selection(name, "Weapon", count, Damage_Modifier=damage, Max_Range=max_range)


def _make_model_selection(name, custom_name, category, stat_line, selections, powers=None, count=1):
    power_selections = [
        make_selection(power, "Power", Activation=activation)
        for power, activation in (powers or {}).items()
    ]
    return make_selection(
        name, "Model", count, **dict(zip("MFSAWH", stat_line.split(), strict=True))
    ) | {
        "type": "model",
        "customName": custom_name,
        "categories": [{"name": "Faction: Stargrave Crew"}, {"name": category}],
        "selections": selections + power_selections,
    }


def make_roster():
    """Return the crew as a roster tree, in the shape of New Recruit's JSON."""
    knife = make_weapon_selection("Knife", "-1", "-")
    heavy_armour = make_selection("Heavy Armour")
    captain_upgrades = [
        make_selection("+1 Shoot"),
        make_weapon_selection("Carbine", "-", '24"'),
        heavy_armour | {"selections": [knife]},
    ]
    grenades = make_weapon_selection("Grenade (Frag/Smoke)", "-", '6"')
    mate_upgrades = [
        make_selection("+1 Move"),
        make_weapon_selection("Pistol", "-", '10"'),
        make_selection("Light Armour"),
        grenades,
    ]
    trooper_upgrades = [
        make_selection("is a Robot"),
        make_weapon_selection("Shotgun", "+1", '12"'),
        heavy_armour,
        knife,
    ]
    runner_upgrades = [make_weapon_selection("Pistol", "-", '10"', 2), knife | {"number": 2}]
    figures = [
        _make_model_selection("Trooper", "Moss", "Soldiers", "5 +2 +3 11 +0 14", trooper_upgrades),
        _make_model_selection(
            "Runner", "", "Soldiers", "7 +2 +1 9 +1 12", runner_upgrades, count=2
        ),
        _make_model_selection(
            "First Mate Veteran",
            "Tal",
            "First Mate",
            "7 +3 +2 10 +2 15",
            mate_upgrades,
            FIRST_MATE_POWERS,
        ),
        _make_model_selection(
            "Mystic", "Zoë Varga", "Captain", "5 +3 +3 11 +5 17", captain_upgrades, CAPTAIN_POWERS
        ),
    ]
    figures[0]["costs"] = [{"name": "Cr", "value": 50}]
    return {
        "name": "Salt Kestrels",
        "costs": [{"name": "Gear Slot", "value": 7}, {"name": "Cr", "value": 50.0}],
        "gameSystemId": "b7a1-a7ef-bd2f-c484",
        "gameSystemName": "Stargrave",
        "forces": [{"name": "Stargrave Crew", "selections": figures}],
    }


def encode_roster_xml(roster):
    def populate_element(element, node):
        for key, value in node.items():
            if isinstance(value, list):
                group, child_tag = SubElement(element, key), key.replace("ies", "ys")[:-1]
                for child in value:
                    populate_element(SubElement(group, child_tag), child)
            elif key == "$text":
                element.text = str(value)
            else:
                element.set(key, str(value))
        return element

    root = Element("roster", xmlns="http://www.battlescribe.net/schema/rosterSchema")
    return tostring(populate_element(root, roster), encoding="utf-8", xml_declaration=True)


def _iter_descendants(selection):
    for child in selection.get("selections", ()):
        yield child
        yield from _iter_descendants(child)


def _format_selection_title(selection):
    return f"{selection['number']}x " * (selection["number"] > 1) + selection["name"]


def _render_profile_table(profile):
    cells = profile["characteristics"]
    headings = "".join(f"<th>{cell['name']}</th>" for cell in cells)
    values = "".join(f"<td>{cell['$text']}</td>" for cell in cells)
    type_name, name = profile["typeName"], profile["name"]
    return (
        f"<table><tr><th>{type_name}</th>{headings}</tr>\n<tr><td>{name}</td>{values}</tr></table>"
    )


def _get_credits(figure):
    return sum(cost["value"] for cost in figure.get("costs", ()))


def _render_figure_entry(figure):
    upgrades = list(_iter_descendants(figure))
    title = " - ".join(filter(None, [figure["customName"], _format_selection_title(figure)]))
    upgrade_titles = ", ".join(
        f"{_format_selection_title(upgrade)} [1Gear Slot]" for upgrade in upgrades
    )
    categories = ", ".join(category["name"] for category in figure["categories"])
    tables = "\n".join(
        _render_profile_table(profile)
        for selection in (figure, *upgrades)
        for profile in selection["profiles"]
    )
    return (
        f'<li class="rootselection"><h4>{title} [{_get_credits(figure)}Cr]</h4>\n'
        f"<p><span>Selections:</span> {upgrade_titles}</p>\n"
        f"<p><span>Categories:</span> <span>{categories}</span></p>\n{tables}</li>\n"
    )


def encode_roster_html(roster):
    entries = "".join(map(_render_figure_entry, roster["forces"][0]["selections"]))
    heading = f"<h1>{roster['name']} ({roster['gameSystemName']}) [50Cr]</h1>"
    return f'<html><body class="battlescribe">{heading}<ul>{entries}</ul></body></html>'.encode()


def make_zip_archive(data, filename="crew.ros"):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(filename, data)
    return file.getvalue()


def make_workbook(hidden_sheets=(), **sheets):
    """Return an `.xlsx` file. Each sheet is a list of rows, or a dict keyed by cell address."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, content in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden_sheets else "visible"
        if isinstance(content, dict):
            for address, value in content.items():
                sheet[address] = value
        else:
            for row in content:
                sheet.append(row)
    workbook.save(file := BytesIO())
    return file.getvalue()


def encode_json(tree):
    return json.dumps(tree, ensure_ascii=False).encode()


CREW_POST = """\
**Salt Kestrels** (50cr)

- Captain Zoë Varga (Mystic), +1 Shoot
  - Powers: Heal (9), Dark Energy, Void Blade, Lift (11), Bait and Switch
  - Gear: carbine, hvy armour & knife
- First Mate: Tal - Veteran - 7/+3/+2/10/+2/15 - pistol, lt armour, grenades
  - Command, Fortune, Armoury, Data Knock
- Moss, robot Trooper with shotgun [50cr]
- 2x Runner
"""
CREW_TEXT_EXPORT = """\
+++ Salt Kestrels (Stargrave) [50Cr] +++

++ Stargrave Crew (Standard Crew) [50Cr] ++

+ Captain +

Zoë Varga - Mystic [3Gear Slot]: +1 Shoot, Carbine [2Gear Slot], Heavy Armour, Knife
. Powers: Heal (9), Dark Energy, Void Blade, Lift (11), Bait and Switch

+ First Mate +

Tal - First Mate Veteran [3Gear Slot]
. Categories: First Mate, Faction: Stargrave Crew
. Selections: +1 Move, Pistol, Light Armour, Grenade (Frag/Smoke), Command, Fortune, Armoury, \
Data Knock
. Weapon: Pistol

+ Soldiers [50Cr] +

Moss - Trooper [50Cr]: Shotgun, Heavy Armour, is a Robot, Knife

2x Runner: 2x Pistol, 2x Knife
. Model: Runner: M:7|F:+2|S:+1|A:9|W:+1|H:12

++ Total: [50Cr] ++

Created with BattleScribe
"""
CREW_MARKDOWN_TABLE = "# Salt Kestrels\n\n" + "\n".join(
    f"| **{name}** | {' | '.join(cells)} |".replace("****", "")
    for name, *cells in list(csv.reader(StringIO(CREW_CSV)))[1:]
).replace("\n", "\n" + "|:--" * 13 + "|\n", 1)
CREW_CELLS = [
    [int(cell) if cell.isdigit() else cell or None for cell in row]
    for row in csv.reader(StringIO(CREW_CSV))
]
CREW_FILES = {
    "crew.toml": CREW_TOML.encode(),
    "crew.csv": CREW_CSV.encode(),
    "crew.xlsx": make_workbook(Crew=CREW_CELLS),
    "crew.sg": encode_json(make_sg_save()),
    "crew.ros": encode_roster_xml(make_roster()),
    "crew.rosz": make_zip_archive(encode_roster_xml(make_roster())),
    "roster.json": encode_json({"roster": make_roster()}),
    "crew.html": encode_roster_html(make_roster()),
    "post.txt": CREW_POST.encode(),
    "export.txt": CREW_TEXT_EXPORT.encode(),
    "table.md": CREW_MARKDOWN_TABLE.encode(),
}
