"""Parse an ASCII diagram into a match state, so that a rules test shows its table layout.

Each symbol is one square inch, and the diagram is the north-west corner of a 36" table.

    A-Y  a red figure      #  wall            $  physical loot
    a-y  a blue figure     =  low and solid   ?  data loot
    .    open ground       *  soft            ~  rough ground
    1-9  a creature        |  thin wall       +  door (both north to south)
                           %  smoke           !  barrier
                           :  window (north to south)

Enemies drawn side by side are engaged. It is the soldier phase of round 1, and red's turn.
"""

import pytest
import shapely
from msgspec.structs import replace

from skirmish_analysis.text.events import describe_events
from skirmish_rules.catalogue.definitions import load_gear, load_powers, load_rule_numbers
from skirmish_rules.commands import PassPhase
from skirmish_rules.crew import SEATS, Profile
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.decide import decide_command, find_refusal
from skirmish_rules.dice import TypedDice
from skirmish_rules.distances import INCH, measure_gap
from skirmish_rules.events import AttackDeclared, DamageApplied
from skirmish_rules.figure import Figure, OngoingEffect, Wound
from skirmish_rules.options import Options
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import CREATURES, Crew, Loot, State, Turn
from skirmish_rules.table.terrain import Feature, Piece, Table

TABLE_SIZE = 36 * INCH
TERRAIN_SYMBOLS = {"#": "wall", "=": "solid", "*": "soft", "~": "rough"}
FEATURE_SYMBOLS = {"%": "screen", "!": "barrier"}
LOOT_SYMBOLS = {"$": "physical", "?": "data"}

HEAL_POWER, SHIELD_POWER = load_powers()["Heal"], load_powers()["Psychic Shield"]
SHIELD_EFFECTS = (OngoingEffect(SHIELD_POWER.name, SHIELD_POWER.effect, by="G"),)
DEFAULT_STATS = {"move": 6, "fight": 2, "shoot": 2, "armour": 10, "will": 0, "health": 12}


def make_point(column, row=0):
    """Return the centre of the diagram cell at `column` and `row`, which may be fractional."""
    return round((column + 0.5) * INCH), round((row + 0.5) * INCH)


def make_weapons(*names):
    return tuple(load_gear()[name] for name in names)


def make_light_wounds(count):
    return (Wound("light", "torso"),) * count


def make_disabling_wounds(*areas):
    return tuple(Wound("disabled", area) for area in areas)


class Board:
    """A match state and the events of its latest step. Indexing by id returns a figure."""

    def __init__(self, state):
        self.state = state
        self.events = []

    def __getitem__(self, figure_id):
        return self.state.figures[figure_id]

    def play_command(self, command, *faces, sender=None):
        """Play `command` with typed dice, asserting that it consumes exactly `faces`."""
        unused_faces = iter(faces)
        step = decide_command(
            self.state, self._get_sender(command, sender), command, TypedDice(unused_faces)
        )
        assert list(unused_faces) == []
        self.state, self.events = step.state, step.events
        return self

    def get_refusal_code(self, command, sender=None):
        """Return the code with which `command` is refused.

        No dice are supplied, so a refusal raised after a roll is reported as `dice_needed`.
        """
        with pytest.raises(RefusalError) as refusal:
            decide_command(self.state, self._get_sender(command, sender), command, TypedDice([]))
        return refusal.value.code

    def is_legal(self, command, sender=None):
        return find_refusal(self.state, self._get_sender(command, sender), command) is None

    def list_events(self, event_type):
        return [event for event in self.events if isinstance(event, event_type)]

    def get_single_event(self, event_type):
        [event] = self.list_events(event_type)
        return event

    def update_state(self, **overrides):
        self.state = replace(self.state, **overrides)
        return self

    def end_phase(self, *faces):
        """Pass the phase for every seat. The last pass must consume exactly `faces`."""
        *earlier_seats, last_seat = self.state.turn.order
        for seat in earlier_seats:
            self.play_command(PassPhase(), sender=seat)
        return self.play_command(PassPhase(), *faces, sender=last_seat)

    def describe_events(self):
        return [line.text for line in describe_events(self.events, self.state)]

    def advance_round(self):
        """Pass phases until the round or the match ends. Red wins the next initiative."""
        initial_round = self.state.turn.round
        while self.state.turn.round == initial_round and self.state.result is None:
            step = decide_command(
                self.state, self.state.turn.seat, PassPhase(), TypedDice([20, 3, 2, 1])
            )
            self.state, self.events = step.state, step.events
        return self

    def _get_sender(self, command, sender):
        figure = self.state.figures.get(getattr(command, "figure", None))
        return sender or (figure.seat if figure else "red")


def list_target_ids(board):
    return [event.target for event in board.list_events(AttackDeclared)]


def get_applied_damage(board):
    return board.get_single_event(DamageApplied).amount


def parse_board(
    diagram, system="margin", mode="refereed", include_reserves=True, round_limit=10, **overrides
):
    """Return a `Board` with the figures, loot and terrain in `diagram`.

    `overrides` maps a figure id to profile or state fields: `G={"shoot": 3, "stunned": True}`.
    `health` is the starting Health, `health_lost` is subtracted from it, and `carrying` is the kind
    of loot that the figure carries.
    `include_reserves` adds the distant figures Z and z, so that one casualty does not end the
    match or the turn.
    """
    rows = [line.split() for line in diagram.strip().splitlines()]
    cells = [
        (symbol, make_point(x, y)) for y, row in enumerate(rows) for x, symbol in enumerate(row)
    ]
    if include_reserves:
        cells += [("Z", make_point(0, 35)), ("z", make_point(35, 35))]
    loot = {
        symbol: Loot(LOOT_SYMBOLS[symbol], point)
        for symbol, point in cells
        if symbol in LOOT_SYMBOLS
    }
    figures = {
        symbol: _make_figure(symbol, point, dict(overrides.pop(symbol, {})), loot)
        for symbol, point in cells
        if symbol.isalnum()
    }
    assert not overrides
    seats = tuple(seat for seat in SEATS if any(figure.seat == seat for figure in figures.values()))
    if mode == "open":
        table, turn = None, Turn(1, "open")
        figures = {figure_id: replace(figure, at=None) for figure_id, figure in figures.items()}
    else:
        table = Table(
            "drawn",
            TABLE_SIZE,
            TABLE_SIZE,
            (
                *_iter_area_pieces(cells, TERRAIN_SYMBOLS),
                *_iter_thin_pieces(cells, "|", "wall"),
                *_iter_thin_pieces(cells, ":", "window"),
            ),
        )
        turn = Turn(1, "soldier", seats, "red", tuple(figures))
        figures = {
            figure_id: replace(figure, foes=_list_engaged_enemy_ids(figure, figures))
            for figure_id, figure in figures.items()
        }
    options = Options(SYSTEMS.get(system, system), load_rule_numbers(), mode, True, round_limit)
    crews = {seat: Crew(seat) for seat in seats}
    feature_pieces = (
        *_iter_area_pieces(cells, FEATURE_SYMBOLS),
        *_iter_thin_pieces(cells, "+", "door"),
    )
    features = {piece.name: Feature(piece) for piece in feature_pieces}
    return Board(State(options, table, crews, figures, loot, turn, features=features))


def _make_figure(figure_id, point, overrides, loot):
    profile_fields = {
        "name": figure_id,
        "role": "Test",
        "weapons": make_weapons("carbine", "hand weapon"),
        **DEFAULT_STATS,
    }
    profile_fields |= {
        key: overrides.pop(key) for key in Profile.__struct_fields__ if key in overrides
    }
    if loot_kind := overrides.pop("carrying", None):
        overrides["loot"] = f"{figure_id}'s"
        loot[overrides["loot"]] = Loot(loot_kind, None, locked=False)
    health_lost = overrides.pop("health_lost", 0)
    health = profile_fields["health"] - health_lost
    seat = CREATURES if figure_id.isdigit() else "red" if figure_id.isupper() else "blue"
    return replace(
        Figure(figure_id, seat, Profile(**profile_fields), health, at=point), **overrides
    )


def _list_engaged_enemy_ids(figure, figures):
    return tuple(
        other_figure.id
        for other_figure in figures.values()
        if figure.standing and other_figure.standing and other_figure.seat != figure.seat
        if measure_gap(figure.at, other_figure.at) <= 0
    )


def _iter_area_pieces(cells, kinds_by_symbol):
    half_inch = INCH // 2
    for symbol, kind in kinds_by_symbol.items():
        centres = [point for cell_symbol, point in cells if cell_symbol == symbol]
        squares = [
            shapely.box(x - half_inch, y - half_inch, x + half_inch, y + half_inch)
            for x, y in centres
        ]
        for polygon in shapely.get_parts(shapely.union_all(squares).simplify(0)):
            corners = polygon.exterior.coords[:-1]
            yield Piece(kind, kind, tuple((round(x), round(y)) for x, y in corners))


def _iter_thin_pieces(cells, symbol, kind):
    half_inch = INCH // 2
    segments = [
        [(x, y - half_inch), (x, y + half_inch)]
        for cell_symbol, (x, y) in cells
        if cell_symbol == symbol
    ]
    for line in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(segments))):
        endpoints = line.simplify(0).coords
        yield Piece(kind, kind, tuple((round(x), round(y)) for x, y in endpoints), thin=True)
