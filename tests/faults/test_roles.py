"""The permission matrix by role. A new request or command fails these tests until it is listed."""

from typing import get_args, get_type_hints

import pytest

from skirmish_protocol.wire import requests
from skirmish_rules.commands import AnyCommand
from tests.support.match_clients import create_connected_match
from tests.support.message_fuzzer import CLIENT_MESSAGE_TYPES, build_minimal_message
from tests.support.raw_client import connect_raw_client


def index_roles_by_name(names_by_roles):
    return {
        name: set(roles.split())
        for roles, names in names_by_roles.items()
        for name in names.split()
    }


ROLES_BY_REQUEST = index_roles_by_name(
    {
        "host": """CreateMatch ListMatches DeleteMatch ImportMatch VerifyRecord
            SetWebhook GetWebhook TestWebhook CheckHouseRules ReplaceHostLink ReplaceMatchLinks""",
        "host gm": "ReadMap",
        "host gm red": "Upload ReadCrew",
        "host gm red spectator": "GetCatalogue GetCrewBook CheckCrew GetLab GetStockPlan",
        "gm": """Rewind Restore ReResolve AddFigure SetTable Pause ReplaceLink SetGallery
            Fork GetLinks""",
        "gm red": "Act Settle AnswerTakeback SeatBot Ping",
        "red": "ChooseCrew BringCrew GetFieldedCrew Undo Dispute AskTakeback Contribute TakeName",
        "gm red spectator": """Say GetActions GetPreview GetReach GetState GetHistory GetUpdates
            GetBranch GetCutPreview GetReview GetWhatIf GetReport GetPlan GetSpectatorLink
            Export""",
    }
)
REQUESTS_BLOCKED_BY_PAUSE = {
    "Act",
    "ChooseCrew",
    "BringCrew",
    "Undo",
    "AskTakeback",
}

# Commands that take a figure are sent with one of red's.
ROLES_BY_COMMAND = index_roles_by_name(
    {
        "red": """Move Shoot Fight Throw Catch Flame Breach FollowUp ClearJam Unlock PickUp
            DropLoot Treat UseMedicKit UsePower Exert Forgo ActivateGroup GiveOrder UseDoor
            EndActivation""",
        "red blue": "Deploy Ready PassPhase Concede",
        "red blue gm": "EndRound",
        "gm": "ActFor Adjust ApplyDamage RemoveFigure EndMatch JudgeCrew",
        "": "Muster Reinforce LayTable",
    }
)
PERMISSION_REFUSAL_CODES = {"forbidden", "not_a_player", "not_your_figure"}
REQUEST_TYPES = [
    request_type for request_type in CLIENT_MESSAGE_TYPES if request_type is not requests.Hello
]


async def connect_all_roles(exit_stack, server, match):
    red_link, blue_link = match.links.players
    links_by_role = {
        "host": server.host_link,
        "spectator": match.links.spectator,
        "blue": blue_link,
    }
    links_by_role |= {"red": red_link, "gm": match.links.gm}
    return {
        role: await exit_stack.enter_async_context(connect_raw_client(link, close_timeout=0))
        for role, link in links_by_role.items()
    }


async def get_response_code(client, request_type):
    request = build_minimal_message(request_type, id=request_type.__name__)
    request |= {"epoch": 0} if "epoch" in request else {}
    request |= {
        requests.Act: {"command": {"type": "EndRound"}},
        requests.GetCutPreview: {"kind": "takeback"},
        requests.SeatBot: {"seat": "red", "bot": False},
    }.get(request_type, {})
    if request_type is requests.Ping:
        # Ping gets a response only if refused, so send a second request and see which comes first.
        await client.send_message(**build_minimal_message(request_type))
        first_response = await client.send_request(type="GetCatalogue", id="next")
        if first_response["id"] is None:
            await client.receive_message("Catalogue")
        return first_response.get("code")
    code = (await client.send_request(**request)).get("code")
    assert code not in ("malformed", "server_error")
    return code


async def test_requests_are_allowed_only_for_listed_roles(server, exit_stack, open_play_match):
    clients = await connect_all_roles(exit_stack, server, open_play_match)
    del clients["blue"]
    actual_roles = {
        request_type.__name__: {
            role
            for role, client in clients.items()
            if await get_response_code(client, request_type) != "forbidden"
        }
        for request_type in REQUEST_TYPES
    }
    assert actual_roles == ROLES_BY_REQUEST


async def test_pause_blocks_exactly_listed_player_requests(open_play_match):
    await open_play_match.gm.pause("Tea")
    async with connect_raw_client(open_play_match.links.players[0]) as red:
        blocked_requests = {
            request_type.__name__
            for request_type in REQUEST_TYPES
            if await get_response_code(red, request_type) == "paused"
        }
    assert blocked_requests == REQUESTS_BLOCKED_BY_PAUSE


async def test_requests_before_hello_are_refused(server):
    for request_type in REQUEST_TYPES:
        async with connect_raw_client(server.host_link, should_send_hello=False) as client:
            response = await client.send_request(**build_minimal_message(request_type))
            assert response["code"] == "hello_needed"


def test_permission_matrix_lists_every_command():
    assert {command_type.__name__ for command_type in get_args(AnyCommand)} == set(ROLES_BY_COMMAND)
    sendable_commands = {
        command_type.__name__ for command_type in get_args(get_type_hints(requests.Act)["command"])
    }
    assert sendable_commands == {name for name, roles in ROLES_BY_COMMAND.items() if roles}


@pytest.mark.parametrize("mode", ["open", "refereed"])
async def test_commands_are_allowed_only_for_listed_roles(server, exit_stack, mode):
    started_match, setup_match = [
        await create_connected_match(exit_stack, server.host_link, mode=mode) for _ in range(2)
    ]
    await started_match.complete_setup()
    clients = {
        id(match): await connect_all_roles(exit_stack, server, match)
        for match in (started_match, setup_match)
    }
    actual_roles = {}
    for command_type in get_args(AnyCommand):
        command, allowed_roles = (
            build_minimal_message(command_type),
            actual_roles.setdefault(command_type.__name__, set()),
        )
        command |= {"figure": "r1"} if "figure" in command else {}
        match = setup_match if command_type.__name__ == "Forgo" else started_match
        start_seq = match.gm.position.seq
        for role, client in clients[id(match)].items():
            request_fields = {
                "id": command_type.__name__,
                "epoch": match.gm.position.epoch,
                "command": command,
            }
            response = await client.send_request(type="Act", **request_fields)
            if response.get("code") not in (*PERMISSION_REFUSAL_CODES, "malformed"):
                allowed_roles.add(role)
            if response["type"] == "Done":
                await match.gm.rewind(start_seq, "Next")
    assert actual_roles == ROLES_BY_COMMAND
