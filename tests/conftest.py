"""Shared fixtures: services, an in-process server, and matches with connected clients."""

import os
from contextlib import AsyncExitStack

import pytest

from skirmish_server.app import open_server
from tests.support.match_clients import TEST_LIMITS, create_connected_match
from tests.support.services import Nats, Postgres

pytest.register_assert_rewrite("tests.evidence")


def pytest_addoption(parser):
    parser.addoption("--evidence-seed", type=int, help="The first seed of tests/evidence.")
    parser.addoption("--evidence-matches", type=int, help="The match count of tests/evidence.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Turn a skipped test into a failure when the environment variable `CI` is "true"."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server per pytest worker. A test that stops it must restart it."""
    with Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def nats():
    """A NATS server per pytest worker. A test that stops it must restart it."""
    with Nats() as service:
        yield service


@pytest.fixture
def pg_url(postgres):
    """The URL of an empty PostgreSQL database, which is dropped after the test."""
    url = postgres.create_database()
    yield url
    postgres.start().execute_sql(f"drop database {url.rpartition('/')[2]} with (force)")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "skirmish.db"


@pytest.fixture
async def server(db):
    """A real server on loopback, in this process so that tests can inspect its internals."""
    async with open_server(db, limits=TEST_LIMITS) as running_server:
        yield running_server


@pytest.fixture
async def exit_stack(server):
    """An exit stack for clients. It depends on `server`, so they close before the server does."""
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def connected_match(server, exit_stack):
    """A refereed match in its setup phase, with a client connected for every role."""
    return await create_connected_match(exit_stack, server.host_link)


@pytest.fixture
async def open_play_match(server, exit_stack):
    """An open-play match in its first round, with a client connected for every role."""
    match = await create_connected_match(exit_stack, server.host_link, mode="open")
    await match.complete_setup()
    return match
