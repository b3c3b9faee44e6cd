"""Statement 1: an honest record verifies and imports, and a forged one does not pass."""

from skirmish_client import Refused, verify
from skirmish_protocol.wire import requests
from tests.evidence.forgery import forge_record


async def check_export(scenario):
    verdict = verify(scenario.export, scenario.model.hashes[-1])
    _check_honest_verdict(scenario.model, verdict)
    links = await import_export(scenario)
    assert links.verdict == verdict
    await scenario.clients["host"].send_request(requests.DeleteMatch, links.match)
    _check_forgery(scenario)


async def import_export(scenario):
    host_client = scenario.clients["host"]
    await host_client.upload_file(scenario.export)
    return await host_client.send_request(requests.ImportMatch, len(scenario.export))


def _check_honest_verdict(model, verdict):
    assert verdict.problem is None
    expected_revs = model.dice.list_unchecked_revs(model.state.result is not None)
    assert verdict.status == ("incomplete" if expected_revs else "verified")
    assert bool(verdict.unchecked) == bool(expected_revs)
    # `verify` may also name a re-resolve whose dice it can trace only to an unchecked version.
    original_revs = model.dice.original_revs
    version_revs = {
        rev
        for unchecked_rev in expected_revs
        for rev, original_rev in original_revs.items()
        if original_rev == original_revs[unchecked_rev] and rev >= unchecked_rev
    }
    assert expected_revs <= set(verdict.unchecked_revs) <= version_revs


def _check_forgery(scenario):
    if (forgery := forge_record(scenario)) is None:
        return
    try:
        verdict = verify(forgery.export)
    except Refused as refusal:
        code = refusal.code
    else:
        assert verdict.status == "failed" or forgery.rev in verdict.unchecked_revs, forgery.changes
        return
    assert code == "newer_record", forgery.changes
