"""A WebSocket client that keeps every frame that it receives, and never reconnects."""

import asyncio
from contextlib import suppress
from secrets import token_hex

from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from skirmish_client.errors import create_refusal_error
from skirmish_client.replica import StateReplica
from skirmish_protocol.wire import messages, requests
from skirmish_protocol.wire.codec import decode_message, encode_message


class RecordingClient:
    def __init__(self, socket, frames):
        self.replica = StateReplica()
        self._socket, self._frames = socket, frames
        self._responses = asyncio.Queue()
        self._reader_task = asyncio.create_task(self._read_frames())

    @classmethod
    async def open(cls, port, token, frames, include_text=False):
        """Authenticate with `token`, or raise `Refused`. Append each frame received to `frames`."""
        socket = await connect(f"ws://127.0.0.1:{port}/ws", proxy=None, compression=None)
        client = cls(socket, frames)
        try:
            await client._exchange_message(requests.Hello(token, include_text))
        except BaseException:
            await client.close()
            raise
        return client

    async def close(self):
        await self._socket.close()
        await self._reader_task

    async def wait_until_closed(self):
        await self._reader_task

    async def wait_for_rev(self, rev):
        while self.replica.rev < rev:
            assert not self._reader_task.done(), "The server closed the connection."
            await self.replica.change_event.wait()

    async def send_request(self, request_type, *fields, **named_fields):
        """Return the response, or raise `Refused`. `id` and a required `epoch` are filled in."""
        if request_type.__struct_fields__[1:2] == ("epoch",):
            fields = self.replica.position.epoch, *fields
        return await self._exchange_message(request_type(token_hex(8), *fields, **named_fields))

    async def upload_file(self, data):
        await self.send_request(requests.Upload, 0, data)

    async def fetch_export(self, include_chat):
        text, cursor = "", 0
        while cursor is not None:
            page = await self.send_request(requests.Export, cursor, include_chat)
            text, cursor = text + page.text, page.next
        return text.encode()

    async def _exchange_message(self, message):
        await self._socket.send(encode_message(message))
        response = await self._responses.get()
        if isinstance(response, messages.Refused):
            raise create_refusal_error(response)
        return response

    async def _read_frames(self):
        try:
            with suppress(ConnectionClosed):
                while True:
                    self._frames.append(await self._socket.recv())
                    self._dispatch_message(*decode_message(self._frames[-1]))
        finally:
            self._responses.shutdown()
            self.replica.notify_waiters()

    def _dispatch_message(self, message, raw_message):
        self.replica.handle_message(message, raw_message)
        if isinstance(
            message, messages.Response | messages.Refused | messages.Welcome | messages.HostWelcome
        ):
            self._responses.put_nowait(message)
