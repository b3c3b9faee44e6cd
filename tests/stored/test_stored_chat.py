"""Compatibility test of a format 3 export, with a salted and a redacted message.

Never regenerate its file.
"""

import gzip
from pathlib import Path

from skirmish_client import host, join, verify


async def test_stored_record_with_chat_verifies_with_and_without_it(server):
    record = gzip.decompress(Path(__file__).with_name("with-chat.jsonl.gz").read_bytes())
    assert verify(record).problem is None
    async with host(server.host_link) as host_client:
        links = await host_client.import_record(record)
    async with join(links.gm) as gm:
        assert await gm.export(with_chat=True) == record
        redacted_record = await gm.export()
    assert (b"quoted" in record, b"quoted" in redacted_record) == (True, False)
    assert verify(redacted_record) == verify(record)
