"""The server process: event loop, signal handlers, logging and interpreter settings."""

import asyncio
import gc
import logging
import os
import signal
import ssl
import sys
from collections.abc import Callable

from msgspec.structs import replace
lazy import uvloop

from skirmish_rules.refusal import RefusalError
from skirmish_server.app import open_server
from skirmish_server.config import ServerConfig
from skirmish_server.limits import Limits
from skirmish_server.logs import configure_logging
from skirmish_server.net.gateway import NetworkConfig
from skirmish_server.net.listener import (
    create_tls_context,
    raise_connection_limit,
    reload_certificate,
)
from skirmish_server.store.database_url import redact_database_url
from skirmish_server.workers.jobs import stop_idle_workers

log = logging.getLogger(__name__)


def run_server(config: ServerConfig) -> None:
    """Serve until SIGINT or SIGTERM."""
    limits = Limits(
        requests_per_second=config.requests_per_second, bot_seconds=config.bot_delay_seconds
    )
    limits = limits.apply_overrides(config.limit_overrides)
    limits = replace(limits, connections=raise_connection_limit(limits.connections))
    network_config = NetworkConfig.from_options(
        config.public_url, config.allowed_origins, config.trusted_proxies, config.metrics_token
    )
    certificate_path, key_path = config.tls_certificate_path, config.tls_key_path
    if key_path and not certificate_path:
        raise RefusalError("bad_certificate", "--tls-key needs --tls-cert.")
    certificate_paths = (certificate_path, key_path) if certificate_path else None
    tls_context = create_tls_context(*certificate_paths) if certificate_paths else None

    async def serve_until_stopped() -> None:
        stop_event = asyncio.Event()
        _register_signal_handler(signal.SIGINT, stop_event.set)
        _register_signal_handler(signal.SIGTERM, stop_event.set)
        if tls_context and certificate_paths and sys.platform != "win32":
            _register_signal_handler(
                signal.SIGHUP, lambda: _handle_certificate_reload(tls_context, certificate_paths)
            )
        async with open_server(
            config.db, config.host, config.port, limits, network_config, tls_context, config.bus_url
        ) as server:
            _print_startup_banner(server.host_link, redact_database_url(config.db))
            log.info("Listening", extra={"port": server.port, "connections": limits.connections})
            # A step allocates hundreds of short-lived objects, so frequent collection is costly.
            gc.freeze()
            gc.set_threshold(50_000)
            await stop_event.wait()
        stop_idle_workers()
        log.info("Stopped")

    # The geometry code does no linear algebra, but OpenBLAS would start a thread per core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # While a thread imports a library or reads rows, each event loop iteration waits this long.
    sys.setswitchinterval(0.001)
    with configure_logging(config.log_level):
        if sys.platform == "win32":
            asyncio.run(serve_until_stopped())
        else:
            uvloop.run(serve_until_stopped())


def _print_startup_banner(host_link: str, db: str) -> None:
    print("Skirmish is running. This host link makes matches, so keep it to yourself:")
    print(f"\n    {host_link}\n")
    print(f"Matches are kept in {db}. Ctrl-C stops the server.", flush=True)


def _register_signal_handler(signal_number: signal.Signals, callback: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    signal.signal(signal_number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(callback))


def _handle_certificate_reload(
    tls_context: ssl.SSLContext, certificate_paths: tuple[str, str | None]
) -> None:
    try:
        reload_certificate(tls_context, *certificate_paths)
    except RefusalError as refusal:
        log.error(refusal.message)
    else:
        log.info("The certificate was reloaded")
