"""Inspect a server process from outside: its database, memory, open files and health check."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from skirmish_protocol.event_log.export import (
    format_head_line,
    format_header_line,
    format_record_lines,
)
from skirmish_protocol.event_log.timeline import Timeline
from skirmish_protocol.event_log.verification import verify
from tests.support.server_process import run_cli
from tests.support.services import Postgres

ALL_RECORDS_QUERY = " union all ".join(
    f"select body, hash, rev from {table} where match = ?1"
    for table in ("steps", "cut_steps", "journal")
)


def execute_sqlite(db, statement, *parameters):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def read_record_rows(db, match_id):
    """Return each record's `(body, hash, rev)`. `db` is a SQLite path or a `Postgres`."""
    query = f"{ALL_RECORDS_QUERY} order by rev"
    if not isinstance(db, Postgres):
        return execute_sqlite(db, query, match_id)
    query = query.replace("from ", "from skirmish.").replace("?1", f"'{match_id}'")
    rows = (line.rsplit("|", 2) for line in db.execute_sql(query).splitlines())
    return [(body, digest, int(rev)) for body, digest, rev in rows]


def load_verified_timeline(db, match_id):
    """Verify the stored records of `match_id` and return their `Timeline`.

    Verification decides every step again from its command, so a partly written step fails.
    """
    bodies, hashes, _ = zip(*read_record_rows(db, match_id), strict=True)
    export = (
        format_header_line(has_images=False, has_redactable_chat=True)
        + format_record_lines(bodies, hashes)
        + format_head_line(hashes[-1])
    ).encode()
    assert verify(export).problem is None
    return Timeline.from_export(export)


def assert_database_integrity(db):
    result = run_cli("check", "--db", db)
    assert result.returncode == 0, result.stdout + result.stderr


def read_rss_kib(server):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1])


def count_open_files(server):
    return len(list(Path(f"/proc/{server.pid}/fd").iterdir()))


def fetch_health_status(server):
    try:
        with build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{server.port}/healthz"
        ) as response:
            return response.status
    except HTTPError as error:
        with error:
            return error.code
