"""The listening socket: its address, TLS certificate and file descriptor limit."""

import asyncio
import errno
import os
import socket
import ssl
import sys
from contextlib import suppress
from functools import partial
lazy import resource

from skirmish_protocol.links import Link, Token
from skirmish_rules.refusal import RefusalError
from skirmish_server.limits import Limits
from skirmish_server.net.gateway import MAX_EXCESS_CONNECTIONS, Gateway, NetworkConfig
from skirmish_server.net.handshake import HandshakeProtocol

WILDCARD_ADDRESSES = ("0.0.0.0", "::", "")
RESERVED_FILE_DESCRIPTORS = 128
"""For the database, the log, workers and webhooks."""


async def start_listener(
    gateway: Gateway, limits: Limits, host: str, port: int, tls_context: ssl.SSLContext | None
) -> asyncio.Server:
    try:
        return await asyncio.get_running_loop().create_server(
            partial(HandshakeProtocol, gateway, limits),
            host,
            port,
            backlog=socket.SOMAXCONN,
            ssl=tls_context,
            ssl_handshake_timeout=limits.hello_seconds if tls_context else None,
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is already in use. Stop what is using it, or pass --port."
            raise RefusalError("port_in_use", message) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        message = f"Cannot listen on {host}:{port}: {cause or error}."
        raise RefusalError("cannot_listen", message) from None


def create_tls_context(certificate_path: str, key_path: str | None) -> ssl.SSLContext:
    tls_context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    _load_certificate(tls_context, certificate_path, key_path)
    return tls_context


def reload_certificate(
    tls_context: ssl.SSLContext, certificate_path: str, key_path: str | None
) -> None:
    """Reload the certificate, validated first: a partial load would corrupt `tls_context`."""
    create_tls_context(certificate_path, key_path)
    _load_certificate(tls_context, certificate_path, key_path)


def _load_certificate(
    tls_context: ssl.SSLContext, certificate_path: str, key_path: str | None
) -> None:
    try:
        tls_context.load_cert_chain(certificate_path, key_path, password="")
    except OSError as error:
        paths_text = f"{certificate_path} and {key_path}" if key_path else certificate_path
        cause = error.strerror
        if isinstance(error, ssl.SSLError):
            cause = "it takes a PEM certificate and its own unencrypted key"
        raise RefusalError(
            "bad_certificate", f"Cannot use {paths_text} for TLS: {cause}."
        ) from None


def raise_connection_limit(requested_count: int) -> int:
    """Raise RLIMIT_NOFILE, often only 1,024, to fit `requested_count` connections.

    Return the connection count that the resulting limit allows.
    """
    if sys.platform == "win32":
        return requested_count
    reserved_count = RESERVED_FILE_DESCRIPTORS + MAX_EXCESS_CONNECTIONS
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    target_limit = (
        requested_count + reserved_count
        if hard_limit == resource.RLIM_INFINITY
        else min(requested_count + reserved_count, hard_limit)
    )
    if 0 <= soft_limit < target_limit:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (target_limit, hard_limit))
        except ValueError, OSError:
            target_limit = soft_limit
    return max(1, target_limit - reserved_count)


def build_host_link(
    host_token: Token, network_config: NetworkConfig, host: str, port: int, is_secure: bool
) -> str:
    base_url = network_config.public_url or _build_base_url(host, port, is_secure)
    return str(Link(base_url.rstrip("/") + "/", host_token))


def _build_base_url(host: str, port: int, is_secure: bool) -> str:
    hostname = _detect_lan_address() if host in WILDCARD_ADDRESSES else host
    return f"http{'s' * is_secure}://{f'[{hostname}]' if ':' in hostname else hostname}:{port}/"


def _detect_lan_address() -> str:
    """Return this machine's LAN address, because phones often cannot resolve its hostname."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as udp_socket:
        # Connecting a UDP socket sends nothing. It only selects the source address.
        udp_socket.connect(("192.0.2.1", 9))
        return str(udp_socket.getsockname()[0])
    return socket.gethostname()
