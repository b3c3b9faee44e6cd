"""The SDK retries a query that the server refuses as `too_fast`."""

import pytest

from skirmish_rules.commands import Deploy
from skirmish_rules.refusal import RefusalError
from skirmish_server.handlers import routes
from tests.support.match_clients import get_refusal_code


@pytest.fixture
def refusal_injector(monkeypatch):
    """A function that makes the server refuse `refusal_count` `GetActions` with `code`."""
    monkeypatch.setattr("skirmish_client.connection.QUERY_RETRY_DELAYS_SECONDS", (0, 0))
    require_query_handler, refusal_codes = routes.require_query_handler, []

    def refuse_or_get_handler(*arguments):
        if refusal_codes:
            raise RefusalError(refusal_codes.pop(), "Refused by the test.")
        return require_query_handler(*arguments)

    monkeypatch.setattr(routes, "require_query_handler", refuse_or_get_handler)
    return lambda code, refusal_count: refusal_codes.extend([code] * refusal_count)


async def test_rate_limited_query_is_retried(connected_match, refusal_injector):
    refusal_injector("too_fast", 2)
    assert await connected_match.red.legal_actions() == [Deploy()]


@pytest.mark.parametrize(("code", "refusal_count"), [("too_fast", 3), ("forbidden", 1)])
async def test_persistent_or_permanent_refusal_is_raised(
    connected_match, refusal_injector, code, refusal_count
):
    refusal_injector(code, refusal_count)
    assert await get_refusal_code(connected_match.red.legal_actions()) == code
