"""Operations on links, on the server and its backups, and those that continue in a new match."""

from skirmish_protocol.wire import requests
from skirmish_rules.damage import SYSTEMS
from tests.evidence.invariants.records import import_export
from tests.evidence.operations.play import REASON
from tests.evidence.scenario import ROLES, get_role_tokens


async def replace_link(scenario):
    role = scenario.random.choice(ROLES)
    await scenario.send_request("gm", requests.ReplaceLink, role, REASON)
    if role != "gm":
        await scenario.clients[role].wait_until_closed()
    links = await scenario.send_request("gm", requests.GetLinks)
    return await _replace_tokens(scenario, {role: get_role_tokens(links)[role]})


async def replace_match_links(scenario):
    links = await scenario.send_request("host", requests.ReplaceMatchLinks, scenario.match_id)
    for role in ROLES:
        await scenario.clients[role].wait_until_closed()
    return await _replace_tokens(scenario, get_role_tokens(links))


async def replace_host_link(scenario):
    response = await scenario.send_request("host", requests.ReplaceHostLink)
    return await _replace_tokens(scenario, {"host": response.token})


async def restart_servers(scenario):
    await _stop_servers(scenario)
    return await _start_servers(scenario)


async def create_backup(scenario):
    scenario.deployment.create_backup()
    scenario.backup_rev = len(scenario.model.records)
    return True


async def restore_backup(scenario):
    if scenario.backup_rev is None:
        return False
    await _stop_servers(scenario)
    scenario.deployment.restore_backup()
    scenario.truncate_model(scenario.backup_rev)
    scenario.was_match_over |= scenario.model.state.result is not None
    return await _start_servers(scenario)


async def continue_in_fork(scenario):
    step = scenario.choose_recent(scenario.model.live_steps)
    system = scenario.random.choice((None, *SYSTEMS))
    await scenario.switch_match(await scenario.send_request("gm", requests.Fork, step.seq, system))
    scenario.truncate_model(0)
    scenario.shared_moments.clear()
    return True


async def continue_in_import(scenario):
    await scenario.switch_match(await import_export(scenario))
    return True


async def _replace_tokens(scenario, tokens_by_role):
    scenario.revoked_tokens += (scenario.tokens[role] for role in tokens_by_role)
    scenario.tokens |= tokens_by_role
    await scenario.connect_clients(tokens_by_role)
    return True


async def _stop_servers(scenario):
    await scenario.close_clients(scenario.tokens)
    await scenario.deployment.stop()


async def _start_servers(scenario):
    await scenario.deployment.start()
    await scenario.connect_clients(scenario.tokens)
    return True
