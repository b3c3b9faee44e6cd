"""Handlers for queries that need no match: the stock catalogue, house rules and the lab."""

from skirmish_protocol.wire.messages import (
    Catalogue,
    HouseRulesChecked,
    Lab,
    TableChoice,
)
from skirmish_protocol.wire.requests import CheckHouseRules, GetCatalogue, GetLab
from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import load_creatures, load_roles
from skirmish_rules.catalogue.house_rules import find_round_limit
from skirmish_rules.damage import SYSTEMS
from skirmish_server.transport.websocket import WebSocketConnection
from skirmish_server.workers.jobs import run_in_process
from skirmish_server.workers.workload import Workload
lazy from skirmish_analysis.lab.comparison import compare_systems


async def handle_get_catalogue(
    scope: object, websocket: WebSocketConnection, request: GetCatalogue
) -> Catalogue:
    return Catalogue(
        request.id,
        systems={name: system.description for name, system in SYSTEMS.items()},
        crews=presets.load_stock_crews(),
        tables={
            name: TableChoice(table_choice.about, table_choice.table, sorted(table_choice.layouts))
            for name, table_choice in presets.load_table_choices().items()
        },
        roles=list(load_roles()),
        creatures={kind: profile.name for kind, profile in load_creatures().items()},
    )


async def handle_check_house_rules(
    scope: object, websocket: WebSocketConnection, request: CheckHouseRules
) -> HouseRulesChecked:
    round_limit = await run_in_process(
        find_round_limit, request.house_rules, workload=Workload.SHORT
    )
    return HouseRulesChecked(request.id, round_limit)


async def handle_get_lab(scope: object, websocket: WebSocketConnection, request: GetLab) -> Lab:
    return Lab(request.id, await run_in_process(compare_systems, request.fighters))
