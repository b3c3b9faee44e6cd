"""Server startup and shutdown: builds the standalone or cluster backend and the listener."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from ssl import SSLContext
from typing import NamedTuple

from msgspec import Struct

from skirmish_rules.refusal import RefusalError
from skirmish_server.handlers.dispatcher import LocalDispatcher, RequestDispatcher
from skirmish_server.limits import Limits
from skirmish_server.live.context import ServerContext
from skirmish_server.live.match_factory import LocalMatchFactory
from skirmish_server.live.registry import MatchRegistry
from skirmish_server.net.gateway import Gateway, NetworkConfig
from skirmish_server.net.listener import build_host_link, start_listener
from skirmish_server.store.contract import StoreError
from skirmish_server.store.database_url import (
    is_database_url,
    require_cluster_extra,
    require_postgres_url,
)
from skirmish_server.store.sqlite.store import SqliteStore
from skirmish_server.workers.jobs import configure_pools
lazy from skirmish_server.cluster.context import NodeContext
lazy from skirmish_server.cluster.forwarding import ForwardingDispatcher
lazy from skirmish_server.cluster.match_factory import ClusterMatchFactory
lazy from skirmish_server.cluster.node import ClusterNode
lazy from skirmish_server.store.postgres import PostgresStore

# An alias is evaluated lazily. A field's annotation would import the cluster's libraries.
type OptionalClusterNode = ClusterNode | None


class RunningServer(Struct, frozen=True):
    host_link: str
    port: int
    context: ServerContext
    registry: MatchRegistry
    gateway: Gateway
    cluster_node: OptionalClusterNode


class _Backend(NamedTuple):
    context: ServerContext
    registry: MatchRegistry
    dispatcher: RequestDispatcher
    cluster_node: OptionalClusterNode = None


@asynccontextmanager
async def open_server(
    db: str | Path,
    host: str = "127.0.0.1",
    port: int = 0,
    limits: Limits = Limits(),  # noqa: B008 (it is immutable)
    network_config: NetworkConfig = NetworkConfig(),  # noqa: B008
    tls_context: SSLContext | None = None,
    bus_url: str | None = None,
) -> AsyncIterator[RunningServer]:
    """Run a server until the context exits. A `port` of 0 binds any free port."""
    configure_pools(limits)
    start_backend = _start_cluster_backend if is_database_url(db) else _start_standalone_backend
    async with AsyncExitStack() as exit_stack:
        try:
            context, registry, dispatcher, cluster_node = await start_backend(
                exit_stack, db, bus_url, limits
            )
        except StoreError as error:
            raise RefusalError("bad_database", str(error)) from None
        # The tasks below can start bots, so they are cancelled before the context closes.
        exit_stack.push_async_callback(context.close)
        if cluster_node:
            _start_task(exit_stack, cluster_node.run_periodic_jobs())
        _start_task(exit_stack, registry.run_maintenance())
        _start_task(exit_stack, context.host_access.run_revocation_checks())
        gateway = Gateway(context, registry, dispatcher, network_config)
        _start_task(exit_stack, gateway.run_idle_checks())
        exit_stack.push_async_callback(gateway.close)
        host_token = await context.host_access.read_token()
        server = await start_listener(gateway, limits, host, port, tls_context)
        exit_stack.callback(server.close)
        port = server.sockets[0].getsockname()[1]
        host_link = build_host_link(
            host_token, network_config, host, port, is_secure=tls_context is not None
        )
        yield RunningServer(host_link, port, context, registry, gateway, cluster_node)


async def _start_standalone_backend(
    exit_stack: AsyncExitStack, db: str | Path, bus_url: str | None, limits: Limits
) -> _Backend:
    if bus_url:
        raise RefusalError(
            "bad_bus", "--bus joins nodes that share a database: --db postgresql://..."
        )
    store = await SqliteStore.open(Path(db))
    exit_stack.push_async_callback(store.close)
    context = ServerContext(store, await store.read_host_key(), limits)
    registry = MatchRegistry(context, LocalMatchFactory(store, limits))
    return _Backend(context, registry, LocalDispatcher(context, registry))


async def _start_cluster_backend(
    exit_stack: AsyncExitStack, db: str | Path, bus_url: str | None, limits: Limits
) -> _Backend:
    url = require_postgres_url(db)
    require_cluster_extra("nats")
    store = await PostgresStore.open(url, limits)
    exit_stack.push_async_callback(store.close)
    context = ServerContext(store, await store.read_host_key(), limits)
    node_context = NodeContext(store, context.host_key, limits)
    match_factory = ClusterMatchFactory(node_context, limits)
    registry = MatchRegistry(context, match_factory)
    node = ClusterNode(context, node_context, registry, match_factory.ownerships)
    exit_stack.push_async_callback(node.leave_cluster)
    await node.join_cluster(bus_url)
    dispatcher = ForwardingDispatcher(context, node_context, registry, match_factory.ownerships)
    return _Backend(context, registry, dispatcher, node)


def _start_task(exit_stack: AsyncExitStack, coroutine: Coroutine[None, None, None]) -> None:
    """Run `coroutine` in a task that is cancelled when `exit_stack` unwinds."""
    exit_stack.push_async_callback(_cancel_task, asyncio.create_task(coroutine))


async def _cancel_task(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
