"""Automatic placement and validation of imported maps."""

from itertools import count

import pytest
from msgspec.structs import replace

from skirmish_bot.policy import choose_command
from skirmish_client import MapFile
from skirmish_importers.maps.reader import import_map, import_playable_map
from skirmish_rules import presets
from skirmish_rules.decide import decide_command
from skirmish_rules.dice import KeyedDice
from skirmish_rules.events import AttackDeclared
from skirmish_rules.evolve import replay_events
from skirmish_rules.evolve.state_updates import update_figure
from skirmish_rules.maps.conversion import convert_state_to_plan
from skirmish_rules.refusal import RefusalError
from tests.support.map_fixtures import (
    create_initial_state,
    make_box_piece,
    make_bulkhead_map,
    make_map_file,
    make_table_file,
    make_thin_piece,
    make_universal_vtt,
)


def make_closed_rectangle(min_x, min_y, max_x, max_y):
    return [(min_x, min_y), (max_x, min_y), (max_x, max_y), (min_x, max_y), (min_x, min_y)]


def make_zone(*bounds):
    return dict(zip(("west", "north", "east", "south"), bounds, strict=True))


def iter_bot_steps(state):
    """Play the match from `state` with a bot in every seat, yielding each step."""
    for step_index in count():
        if state.result is not None:
            return
        seat, command = next(
            (seat, bot_command)
            for seat in state.crews
            if (bot_command := choose_command(state, seat))
        )
        yield (step := decide_command(state, seat, command, KeyedDice(b"key", step_index, 0)))
        state = step.state


@pytest.mark.parametrize("seat_count", [2, 3, 4])
def test_empty_table_gets_default_zones_and_loot(seat_count):
    plan = import_playable_map(make_map_file(make_universal_vtt((36, 36))), seat_count)
    stock_layout = presets.get_scenario(presets.DEFAULT_TABLE).layouts[seat_count]
    assert tuple(zone_plan.to_zone() for zone_plan in plan.zones) == stock_layout.zones
    assert (
        sorted(token.kind for token in plan.loot)
        == ["data"] * (seat_count + 1) + ["physical"] * seat_count
    )


def test_empty_table_loot_is_symmetric():
    points = {
        token.at
        for token in import_playable_map(make_map_file(make_universal_vtt((36, 36))), 2).loot
    }
    assert points == {(36 - x, 36 - y) for x, y in points}


def test_zones_are_at_ends_of_long_table():
    red_zone, blue_zone = import_playable_map(make_map_file(make_universal_vtt((60, 12))), 2).zones
    assert (red_zone.west, red_zone.east, blue_zone.west, blue_zone.east) == (0, 2, 58, 60)


def test_zones_and_loot_are_placed_inside_enclosed_area():
    walls = [make_closed_rectangle(20, 20, 38, 40), [(20, 30), (28, 30)], [(30, 30), (38, 30)]]
    plan, validation_result = import_map(
        make_map_file(make_universal_vtt((44, 44), walls, [[(28, 30), (30, 30)]])), 2
    )
    corners = [
        point
        for zone in validation_result.zones
        for point in ((zone.west, zone.north), (zone.east, zone.south))
    ]
    points = corners + [token.at for token in validation_result.loot]
    assert (len(points), validation_result.faults, plan.zones) == (9, (), None)
    assert all(20 <= x <= 38 and 20 <= y <= 40 for x, y in points)
    assert "No crew can walk off the table" in validation_result.remarks[0]


def test_gap_narrower_than_base_adds_warning():
    walls = [[(0, 20), (10, 20)], [(10.7, 20), (24, 20)]]
    [warning] = import_map(make_map_file(make_universal_vtt((24, 24), walls)), 2)[1].remarks
    assert "too narrow" in warning


def test_bots_pass_through_imported_door():
    walls = [[(0, 4), (11, 4)], [(12, 4), (24, 4)]]
    content = make_universal_vtt(walls=walls, doors=[[(11, 4), (12, 4)]])
    state = create_initial_state(import_playable_map(make_map_file(content), 2))
    assert (
        state.crews["blue"].zone.south <= 4000 < min(y for _, y in state.get_loot_points().values())
    )
    # Disarm every figure and slow red: otherwise red could shoot or engage blue in the doorway.
    for figure_id, figure in state.figures.items():
        move = figure.profile.move if figure.seat == "blue" else 1
        unarmed_profile = replace(figure.profile, weapons=(), powers=(), move=move)
        state = update_figure(state, figure_id, profile=unarmed_profile)
    blue_figures = (
        figure for step in iter_bot_steps(state) for figure in step.state.list_crew_figures("blue")
    )
    assert any(figure.at and figure.at[1] > 5000 for figure in blue_figures)


def test_creatures_can_be_placed_in_competitive_match():
    creatures = [{"kind": "spitter", "at": [12, 12]}]
    state = create_initial_state(
        import_playable_map(make_map_file(make_table_file(creatures=creatures)), 2)
    )
    assert not state.is_allied(state.figures["r1"], state.figures["b1"])
    assert state.figures["c1"].name == "Spitter 1"
    attacks = [
        event
        for step in iter_bot_steps(state)
        for event in step.events
        if isinstance(event, AttackDeclared)
    ]
    assert any("c1" in (attack.attacker, attack.target) for attack in attacks)


def test_unplayable_table_is_refused_with_all_errors():
    content = make_table_file(
        terrain=[
            {"kind": "wall", "outline": make_closed_rectangle(10, 10, 14, 14)[:-1]},
            {"kind": "soft", "name": "hedge", "outline": [[1, 5], [3, 7], [3, 5], [1, 7]]},
            {"kind": "door", "thin": True, "outline": [[5, 5], [5, 5]]},
            {"kind": "rough", "outline": make_closed_rectangle(40, 40, 44, 44)[:-1]},
        ],
        zones=[make_zone(0, 22, 25, 24), make_zone(0, 0, 3, 2), make_zone(2, 0, 24, 2)],
        loot=[{"kind": "data", "at": [12, 12]}, {"kind": "physical", "at": [30, 2]}],
        creatures=[{"kind": "dragon", "at": [6, 16], "round": 2}],
    )
    with pytest.raises(RefusalError) as refusal:
        import_playable_map(make_map_file(content), 4)
    assert refusal.value.message.splitlines() == [
        "That table cannot be played.",
        'The hedge at 1", 5" has an outline that crosses itself or encloses nothing.',
        'The door at 5", 5" needs at least 2 different points.',
        'The rough at 40", 40" is off the table.',
        "There is no zone for yellow.",
        "Red's zone runs off the table.",
        "Blue's zone has no room for a whole crew.",
        "The zones of blue and green overlap.",
        'The data loot at 12", 12" is inside a wall.',
        'The physical loot at 30", 2" is off the table.',
        "There is no creature “dragon”. Choose from: skitter, spitter, slagback, watchman.",
        "Creatures arrive after the start only when the crews have a goal together.",
    ]


def make_loot_table(piece):
    return make_table_file(terrain=[piece], loot=[{"kind": "data", "at": [12, 12]}])


def make_door_table(piece):
    wall = make_thin_piece("wall", (4, 10), (16, 10))
    return make_table_file(terrain=[piece, wall, make_thin_piece("door", (9, 10), (10, 10))])


# The loot is within a base's width of the open ground, but only through the cell's west side.
LOOT_CELL = make_closed_rectangle(11.8, 10, 15, 14)
ISOLATED_ZONE_TABLE = make_table_file(
    terrain=[{"kind": "wall", "thin": True, "outline": [[0, 4], [24, 4]]}],
    zones=[make_zone(0, 22, 24, 24), make_zone(0, 0, 24, 2)],
)


@pytest.mark.parametrize(
    ("content", "seat_count", "expected_message"),
    [
        (make_universal_vtt((6, 6)), 2, "no room for 2 crews"),
        (ISOLATED_ZONE_TABLE, 2, "Blue's zone is walled off"),
        (make_loot_table(make_thin_piece("wall", *LOOT_CELL)), 2, "No crew can walk to the data"),
        (make_loot_table(make_thin_piece("window", *LOOT_CELL)), 2, "No crew can walk to the data"),
        (make_loot_table(make_box_piece(9, 9, 15, 15, "solid")), 2, "No crew can walk to the data"),
        (make_door_table(make_box_piece(4, 10.4, 16, 14)), 2, 'door at 9", 10" leads nowhere'),
        (make_door_table(make_thin_piece("wall", (9.5, 5), (9.5, 15))), 2, "leads nowhere"),
        (make_table_file(), 1, "needs a goal"),
        (make_table_file(goal=9), 2, "must secure 9 tokens, and the table has 5"),
    ],
)
def test_single_validation_error_is_reported(content, seat_count, expected_message):
    strict_file = replace(make_map_file(content), strict=True)
    [error_message] = import_map(strict_file, seat_count)[1].faults
    assert expected_message in error_message


@pytest.mark.parametrize(
    ("content", "expected_remark"),
    [
        (make_loot_table(make_thin_piece("wall", *LOOT_CELL)), "Moved loot"),
        (make_loot_table(make_box_piece(9, 9, 15, 15, "solid")), "Moved loot"),
        (make_door_table(make_box_piece(4, 10.4, 16, 14)), "Made a wall of a door"),
        (
            ISOLATED_ZONE_TABLE | {"loot": [{"kind": "data", "at": [12, y]} for y in (3, 9)]},
            "cannot walk to each other",
        ),
    ],
)
def test_table_file_that_earlier_release_accepted_is_playable(content, expected_remark):
    plan, validation_result = import_map(make_map_file(content), 2)
    assert validation_result.faults == ()
    assert expected_remark in validation_result.remarks[-1]
    assert import_map(replace(MapFile.from_plan(plan), strict=True), 2)[1].faults == ()


@pytest.mark.parametrize("name", presets.load_scenarios())
@pytest.mark.parametrize("seat_count", [2, 4])
def test_stock_table_round_trips_through_table_file(name, seat_count):
    crews = presets.DEFAULT_CREWS[:seat_count]
    stock_state = replay_events(presets.create_stock_match("margin", crews, name, round_limit=3))
    assert (
        create_initial_state(
            import_playable_map(MapFile.from_plan(convert_state_to_plan(stock_state)), seat_count),
            seat_count,
        )
        == stock_state
    )


def test_open_door_stays_open_through_import_and_export():
    content = make_bulkhead_map()
    content["portals"][0]["closed"] = False
    map_file = make_map_file(content, windows_as_doors=True)
    state = create_initial_state(import_playable_map(map_file, 2))
    assert state.features["door 1"].open
    assert convert_state_to_plan(state).terrain[-1].open
