"""Statement 5: frames and exports hold only what their role may see, and revocations last."""

from skirmish_protocol.event_log.room import compute_commitment
from skirmish_protocol.wire import requests
from tests.evidence.recording_client import RecordingClient
from tests.evidence.scenario import ROLES, SEATS
from tests.support.match_clients import get_refusal_code


async def check_privacy(scenario, dice_secrets):
    """`dice_secrets` lists the secrets that the servers have generated, outside of imports."""
    if scenario.chat_values["gallery"]:
        after_rev = scenario.random.randrange(len(scenario.model.records))
        await scenario.clients[scenario.random.choice(SEATS)].send_request(
            requests.GetUpdates, after_rev, scenario.draw_chance(0.5)
        )
    is_match_over, chat_values = scenario.model.state.result is not None, scenario.chat_values
    if not scenario.has_exported_chat:
        _assert_absent(scenario.export, chat_values["table"] + chat_values["gallery"])
    elif scenario.export_role in SEATS and not is_match_over:
        _assert_absent(scenario.export, chat_values["gallery"])
    _assert_absent(scenario.export, map(_get_signature, scenario.tokens.values()))
    for role in ROLES:
        data = b"".join(scenario.frames_by_role[role])
        scenario.frames_by_role[role].clear()
        if role in SEATS and not scenario.was_match_over:
            _assert_absent(data, chat_values["gallery"])
        private_roles = ["host"] if role == "gm" else scenario.tokens.keys() - {role, "spectator"}
        _assert_absent(data, (_get_signature(scenario.tokens[other]) for other in private_roles))
        if not is_match_over:
            _assert_absent(data, _list_live_secrets(scenario, dice_secrets))
    scenario.was_match_over = is_match_over
    await _check_revoked_tokens(scenario)


async def _check_revoked_tokens(scenario):
    """Try every revoked token after a reconnect, and otherwise one."""
    tokens = scenario.revoked_tokens
    if tokens and not scenario.has_reconnected:
        tokens = [scenario.random.choice(tokens)]
    scenario.has_reconnected = False
    for token in tokens:
        connection = RecordingClient.open(scenario.choose_port(), token, frames=[])
        assert await get_refusal_code(connection) == "bad_token"


def _list_live_secrets(scenario, dice_secrets):
    key_hash = scenario.room.key.hash
    return [secret for secret in dice_secrets if compute_commitment(secret) == key_hash]


def _get_signature(token):
    return token[-20:]


def _assert_absent(data, private_values):
    leaked_values = [value for value in private_values if value.encode() in data]
    assert not leaked_values
