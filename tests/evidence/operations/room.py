"""Operations that add no step: chat, disputes, pauses, seats, and queries of the history."""

from skirmish_protocol.wire import requests
from skirmish_protocol.wire.codec import decode_message
from skirmish_rules.damage import SYSTEMS
from tests.evidence.operations.play import REASON
from tests.evidence.scenario import ROLES, SEATS


async def chat_at_table(scenario):
    return await _send_chat(scenario, scenario.random.choice((*SEATS, "gm")), "table")


async def chat_in_gallery(scenario):
    return await _send_chat(scenario, scenario.random.choice(("spectator", "gm")), "gallery")


async def toggle_gallery(scenario):
    return await scenario.send_request("gm", requests.SetGallery, not scenario.room.gallery)


async def toggle_pause(scenario):
    return await scenario.send_request("gm", requests.Pause, scenario.room.paused is None, REASON)


async def toggle_bot(scenario):
    role = scenario.random.choice(("gm", "blue"))
    return await scenario.send_request(role, requests.SeatBot, "blue", not scenario.room.bots)


async def open_dispute(scenario):
    seat, step = scenario.random.choice(SEATS), scenario.choose_recent(scenario.model.live_steps)
    response = await scenario.send_request(seat, requests.Dispute, step.seq, "a comment", step.rev)
    await scenario.sync_model()
    assert scenario.model.build_live_view().open_disputes[response.rev] == step
    scenario.share_moment(step)
    return True


async def uphold_dispute(scenario):
    if not scenario.room.disputes:
        return False
    dispute = scenario.random.choice(scenario.room.disputes)
    return await scenario.send_request("gm", requests.Settle, dispute.number, REASON)


async def withdraw_dispute(scenario):
    if not scenario.room.disputes:
        return False
    dispute = scenario.random.choice(scenario.room.disputes)
    return await scenario.send_request(dispute.by, requests.Settle, dispute.number)


async def share_moment(scenario):
    scenario.share_moment(scenario.choose_recent(scenario.model.live_steps))
    return True


async def run_what_if(scenario):
    role, system = scenario.random.choice(ROLES), scenario.random.choice(list(SYSTEMS))
    await scenario.send_request(role, requests.GetWhatIf, system)
    await scenario.sync_clients()
    assert scenario.clients[role].replica.rev == len(scenario.model.records)
    return True


async def _send_chat(scenario, role, audience):
    text, name = (scenario.random.randbytes(12).hex() for _ in range(2))
    scenario.chat_values[audience] += text, name
    await scenario.send_request(role, requests.Say, text, name, audience == "gallery")
    await scenario.sync_clients()
    # The salt is as private as the text, which could otherwise be guessed from the digest.
    frame = next(frame for frame in scenario.frames_by_role["gm"] if text.encode() in frame)
    scenario.chat_values[audience].append(decode_message(frame)[0].entry.salt)
    return True
