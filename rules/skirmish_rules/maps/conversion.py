"""Conversion between a `TablePlan` and the `Table` and `Scenario` that a match uses."""

from hashlib import sha256

from msgspec import UNSET

from skirmish_rules.catalogue.definitions import load_creatures
from skirmish_rules.maps.stock_tables import build_numbered_arrivals
from skirmish_rules.maps.table_plan import (
    PlannedCreature,
    PlannedLoot,
    PlannedPiece,
    PlannedZone,
    TablePlan,
    convert_to_inch_point,
    convert_to_point,
    sanitize_name,
)
from skirmish_rules.mission import Arrival, Mission
from skirmish_rules.state import CREATURES, State
from skirmish_rules.table.terrain import Layout, Scenario, Table

DEFAULT_TABLE_NAME = "Unnamed table"


def convert_plan_to_table(plan: TablePlan) -> Table:
    pieces = tuple(piece.to_piece() for piece in plan.terrain)
    image_hash = sha256(plan.picture).hexdigest() if plan.picture else ""
    corners = plan.picture and plan.picture_corners
    return Table(
        sanitize_name(plan.name) or DEFAULT_TABLE_NAME,
        *convert_to_point((plan.width, plan.height)),
        pieces,
        image_hash,
        (convert_to_point(corners[0]), convert_to_point(corners[1])) if corners else None,
    )


def convert_plan_to_scenario(plan: TablePlan, seat_count: int) -> Scenario:
    """Return the scenario for `plan`, which must have its zones and loot and no errors."""
    zones = tuple(zone.to_zone() for zone in (plan.zones or ())[:seat_count])
    loot = tuple((token.kind, convert_to_point(token.at)) for token in plan.loot or ())
    arrivals = _build_arrivals(plan)
    mission = Mission(plan.goal, arrivals) if plan.goal else None
    open_doors = tuple(
        piece.to_piece() for piece in plan.terrain if piece.open and piece.kind == "door"
    )
    layout = Layout(zones, loot, mission, () if mission else arrivals, open_doors)
    return Scenario(convert_plan_to_table(plan), {len(zones): layout})


def convert_state_to_plan(state: State, image: bytes = b"") -> TablePlan:
    """Return a plan of the current table in `state`, which must be a refereed match."""
    table = state.table
    assert table is not None
    doors = [feature for feature in state.features.values() if feature.piece.kind == "door"]
    loot = tuple(
        PlannedLoot(token.kind, convert_to_inch_point(token.at))
        for token in state.loot.values()
        if token.at
    )
    current_creatures = [
        Arrival(0, figure.profile, figure.at)
        for figure in state.list_crew_figures(CREATURES)
        if figure.at
    ]
    kinds_by_name = {profile.name: kind for kind, profile in load_creatures().items()}
    width, height = convert_to_inch_point((table.width, table.height))
    corners = table.picture_corners
    return TablePlan(
        name=table.name,
        width=width,
        height=height,
        terrain=(
            *map(PlannedPiece.from_piece, table.terrain),
            *(PlannedPiece.from_piece(door.piece, door.open) for door in doors),
        ),
        zones=tuple(PlannedZone.from_zone(crew.zone) for crew in state.crews.values() if crew.zone),
        # A carried or secured token has no point, so fall back to automatic placement.
        loot=loot if len(loot) == len(state.loot) else None,
        creatures=tuple(
            PlannedCreature(kind, convert_to_inch_point(arrival.at), arrival.round)
            for arrival in (state.mission.arrivals if state.mission else current_creatures)
            if (kind := kinds_by_name.get(arrival.profile.name.rpartition(" ")[0]))
        ),
        goal=state.mission.goal if state.mission else 0,
        picture=image,
        picture_corners=(
            (convert_to_inch_point(corners[0]), convert_to_inch_point(corners[1]))
            if corners
            else UNSET
        ),
    )


def _build_arrivals(plan: TablePlan) -> tuple[Arrival, ...]:
    return build_numbered_arrivals(
        [
            (creature.round, creature.kind, convert_to_point(creature.at))
            for creature in plan.creatures
        ]
    )
