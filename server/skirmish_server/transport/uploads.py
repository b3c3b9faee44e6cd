"""Buffers for chunked uploads: one per connection, with a shared limit on their total size."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic

from skirmish_rules.refusal import RefusalError
from skirmish_server.limits import Limits

MIN_CHUNK_BYTES = 4096


@dataclass(slots=True)
class _Upload:
    chunks: list[bytes] = field(default_factory=list)
    size: int = 0
    last_chunk_time: float = 0


class UploadBuffers:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._uploads: dict[object, _Upload] = {}
        """By owner."""

    def append_chunk(self, owner: object, offset: int, chunk: bytes, max_bytes: int) -> None:
        """Append `chunk` to `owner`'s upload. An `offset` of 0 restarts the upload."""
        upload = self._uploads.pop(owner, None)
        if upload is None or offset == 0:
            upload = _Upload()
        if offset != upload.size:
            raise _create_upload_lost_error()
        upload.size, upload.last_chunk_time = offset + len(chunk), monotonic()
        if upload.size > max_bytes:
            raise RefusalError("too_big", f"A file may be at most {max_bytes >> 20} MiB.")
        self._uploads = {
            other_owner: other_upload
            for other_owner, other_upload in self._uploads.items()
            if upload.last_chunk_time - other_upload.last_chunk_time < self._limits.upload_seconds
        }
        other_uploads_bytes = sum(other_upload.size for other_upload in self._uploads.values())
        if other_uploads_bytes + upload.size > self._limits.all_uploads_bytes:
            raise RefusalError("busy", "The server is receiving too many files. Try again shortly.")
        # Merge small chunks, whose overhead in memory the limits would not count.
        if upload.chunks and len(upload.chunks[-1]) < MIN_CHUNK_BYTES:
            chunk = upload.chunks.pop() + chunk
        upload.chunks.append(chunk)
        self._uploads[owner] = upload

    async def take_upload(self, owner: object, size: int) -> bytes:
        """Remove and return `owner`'s upload. Raise `RefusalError` unless it is `size` bytes."""
        upload = self._uploads.pop(owner, _Upload())
        if size != upload.size:
            raise _create_upload_lost_error()
        # Copying the largest upload takes tens of milliseconds, during which `join` frees the GIL.
        return await asyncio.to_thread(b"".join, upload.chunks)

    def discard_upload(self, owner: object) -> None:
        self._uploads.pop(owner, None)


def _create_upload_lost_error() -> RefusalError:
    return RefusalError(
        "upload_lost", "Part of the file did not arrive. Send it again from the start."
    )
