"""Authentication and replacement of the host link, and disconnection of its revoked sessions."""

import asyncio
from contextlib import suppress

from skirmish_protocol.links import Token
from skirmish_server.live.tokens import (
    build_host_keyring,
    create_bad_token_error,
    derive_host_token,
)
from skirmish_server.store.contract import Store, StoreError
from skirmish_server.store.link_versions import compute_next_link_version
from skirmish_server.transport.websocket import WebSocketConnection

REVOCATION_POLL_SECONDS = 1


class HostAccess:
    """Never caches the link's version, as another node or the command line can change it."""

    def __init__(self, store: Store, host_key: bytes) -> None:
        self._store = store
        self._host_key = host_key
        self._link_versions: dict[WebSocketConnection, int] = {}
        """The version of the link that each open host connection holds."""

    async def read_token(self) -> Token:
        return derive_host_token(self._host_key, await self._store.read_host_link_version())

    async def authenticate_websocket(self, websocket: WebSocketConnection, token: Token) -> None:
        """Validate `token`, and track `websocket` until `remove_websocket` is called."""
        version = await self._store.read_host_link_version()
        build_host_keyring(self._host_key, version).validate_token(token)
        if not websocket.is_closed:
            self._link_versions[websocket] = version

    def remove_websocket(self, websocket: WebSocketConnection) -> None:
        self._link_versions.pop(websocket, None)

    async def replace_link(self, websocket: WebSocketConnection) -> Token:
        """Revoke the link that `websocket` holds, and move that connection alone to a new one."""
        previous_version = self._link_versions[websocket]
        # Assign before the commit, or a concurrent poll would disconnect the requester.
        version = self._link_versions[websocket] = compute_next_link_version(previous_version)
        is_replaced = False
        try:
            is_replaced = await self._store.update_host_link_version(previous_version, version)
        finally:
            if not is_replaced and websocket in self._link_versions:
                self._link_versions[websocket] = previous_version
        if not is_replaced:
            raise create_bad_token_error()
        self._disconnect_older_sessions(version)
        return derive_host_token(self._host_key, version)

    async def disconnect_revoked_sessions(self) -> None:
        if self._link_versions:
            self._disconnect_older_sessions(await self._store.read_host_link_version())

    async def run_revocation_checks(self) -> None:
        """Disconnect idle revoked sessions periodically, until cancelled."""
        while True:
            await asyncio.sleep(REVOCATION_POLL_SECONDS)
            with suppress(StoreError):
                await self.disconnect_revoked_sessions()

    def _disconnect_older_sessions(self, current_version: int) -> None:
        for websocket, version in list(self._link_versions.items()):
            if version < current_version:
                websocket.abort_connection()
