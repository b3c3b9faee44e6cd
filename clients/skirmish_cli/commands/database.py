"""Commands that access a server's database directly: backup, restore, check, link and import."""

import shlex
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
lazy import asyncio

from typer import Argument, Exit, Option
lazy from rich.console import Console
lazy from rich.progress import track

from skirmish_cli.commands.parameters import JsonFlag
from skirmish_cli.output.console import print_json, print_text
from skirmish_cli.output.links import print_new_host_link
from skirmish_rules.refusal import RefusalError
lazy from skirmish_protocol.links import Token
lazy from skirmish_server.history.integrity import IntegrityReport, check_match_integrity
lazy from skirmish_server.live.tokens import derive_host_token
lazy from skirmish_server.net.gateway import NetworkConfig
lazy from skirmish_server.net.listener import build_host_link
lazy from skirmish_server.store.contract import ReadOnlyStore, StoreError
lazy from skirmish_server.store.database_url import (
    is_database_url,
    redact_database_url,
    require_postgres_url,
)
lazy from skirmish_server.store.link_versions import NO_LINK_VERSIONS, LinkCarryover, LinkVersions
lazy from skirmish_server.store.postgres.restore import mark_database_restored
lazy from skirmish_server.store.postgres.sqlite_import import import_sqlite_database
lazy from skirmish_server.store.sqlite.backup import create_backup, restore_database
lazy from skirmish_server.store_factory import open_read_only_store, replace_stored_host_link

DatabaseOption = Annotated[str, Option(envvar="SKIRMISH_DB", help="As given to serve.")]
OriginalGoneFlag = Annotated[
    bool,
    Option(
        "--original-gone",
        help="The database that was backed up will never run again, so publish its dice "
        "secrets and let earlier rolls be checked. Never use it for a test restore.",
    ),
]
DEFAULT_DB_PATH = "skirmish.db"
POSTGRES_BACKUP_MESSAGE = (
    "Back PostgreSQL up with pg_dump, and restore it with pg_restore. After any restore, run "
    "`skirmish mark-restored` before starting a node, so that matches in play get new dice keys."
)
MAX_LISTED_MATCH_IDS = 10
CORRUPTION_EXIT_CODE = 3
"""Distinct from 1 (a refusal) and 2 (a usage error)."""


def run_backup(
    to: Annotated[str, Argument(help="A new file, or a directory for a timestamped file.")],
    db: DatabaseOption = DEFAULT_DB_PATH,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier backup of that name.")
    ] = False,
) -> None:
    """Copy the database, whether or not the server is running."""
    # `Path` drops a trailing slash, so it would create a file where a directory was intended.
    if to.endswith(("/", "\\")) and not Path(to).is_dir():
        raise RefusalError("no_such_folder", f"There is no directory {to}.")
    with _translate_store_errors():
        result = create_backup(
            _require_sqlite_path(db, POSTGRES_BACKUP_MESSAGE), Path(to), overwrite
        )
    print_text(f"Backed up {_format_match_count(result.match_count)} to {result.path}.")
    print_text("It holds every link, so keep it private.")


def run_restore_backup(
    backup: Annotated[Path, Argument(help="A file that `skirmish backup` made.")],
    db: DatabaseOption = DEFAULT_DB_PATH,
    replace: Annotated[
        bool, Option("--replace", help="Archive and replace an existing database.")
    ] = False,
    original_gone: OriginalGoneFlag = False,
) -> None:
    """Restore the server's database from a backup. The server must be stopped."""
    with _translate_store_errors():
        result = restore_database(
            backup, _require_sqlite_path(db, POSTGRES_BACKUP_MESSAGE), replace, original_gone
        )
    if result.replaced_database_path:
        print_text(f"The previous database is now {result.replaced_database_path}.")
    print_text(
        f"Restored {_format_match_count(result.match_count)} to {db}. "
        "Those in play will get new dice keys."
    )
    assert result.link_carryover is not None
    _print_link_carryover(result.link_carryover, result.match_count, shlex.quote(db))


def run_mark_restored(
    db: DatabaseOption = DEFAULT_DB_PATH,
    original_gone: OriginalGoneFlag = False,
    replaced_db: Annotated[
        str | None,
        Option(
            "--replaces", help="The database that this one replaces. Its revoked links stay so."
        ),
    ] = None,
) -> None:
    """Mark a PostgreSQL database as restored, so that it replaces its dice keys."""
    if not is_database_url(db):
        raise RefusalError(
            "bad_database",
            "--db must be a PostgreSQL URL. For SQLite, use `restore-backup`.",
        )
    if replaced_db == db:
        raise RefusalError("bad_database", "--replaces must name another database than --db.")
    replaced_versions = (
        _run_with_read_only_store(replaced_db, _read_link_versions)
        if replaced_db
        else NO_LINK_VERSIONS
    )
    with _translate_store_errors():
        url = require_postgres_url(db)
        match_count, link_carryover = asyncio.run(
            mark_database_restored(url, original_gone, replaced_versions)
        )
    print_text(
        f"Marked {_format_match_count(match_count)} as restored. "
        "Those in play will get new dice keys."
    )
    _print_link_carryover(link_carryover, match_count, "URL")
    if not replaced_db:
        print_text("If the replaced database is readable, run this again with --replaces instead.")


def run_move_to_postgres(
    url: Annotated[str, Argument(help="postgresql://USER:PASSWORD@HOST/DATABASE")],
    db: Annotated[str, Option(envvar="SKIRMISH_DB", help="The SQLite file.")] = DEFAULT_DB_PATH,
    merge: Annotated[
        bool, Option("--merge", help="Add to a database that is in use, and keep its host link.")
    ] = False,
) -> None:
    """Copy a stopped server's matches into PostgreSQL, links intact. It can be run again."""
    path = _require_sqlite_path(db, "--db must be the SQLite file to copy from, not a URL.")
    with _translate_store_errors():
        url = require_postgres_url(url)
        result = asyncio.run(import_sqlite_database(path, url, merge, _track_progress))
    print_text(
        f"Moved {_format_match_count(result.imported_count)} to {redact_database_url(url)}, "
        "and checked each row."
    )
    if result.existing_count:
        print_text(f"Found {_format_match_count(result.existing_count)} there already.")
    if result.has_same_host_link:
        print_text("Every link works there, the host link too.")
    else:
        print_text("Every match's links work there. The host link is that database's own.")
    if result.errors_by_match_id:
        error_lines = (
            f"Match {match_id} was not moved. {reason}"
            for match_id, reason in result.errors_by_match_id.items()
        )
        raise RefusalError("not_moved", "\n".join(error_lines))


def run_integrity_check(db: DatabaseOption = DEFAULT_DB_PATH, as_json: JsonFlag = False) -> None:
    """Check a database or a backup for corruption, read-only. Exits 3 if there is any."""
    file_errors, match_count, reports = _run_with_read_only_store(db, _check_database)
    is_intact = not file_errors and not reports
    if as_json:
        print_json(
            {"ok": is_intact, "file": file_errors, "matches": match_count, "damaged": reports}
        )
    else:
        for file_error in file_errors:
            print_text(f"The file is damaged: {file_error}", "red")
        for report in reports:
            _print_integrity_report(report)
        outcome_text = "no damage found" if is_intact else f"{len(reports)} damaged"
        print_text(f"Checked {_format_match_count(match_count)}: {outcome_text}.")
    if not is_intact:
        raise Exit(CORRUPTION_EXIT_CODE)


def run_host_link(
    db: DatabaseOption = DEFAULT_DB_PATH,
    public_url: Annotated[
        str | None, Option(envvar="SKIRMISH_PUBLIC_URL", help="As given to serve.")
    ] = None,
    host: Annotated[str, Option(envvar="SKIRMISH_HOST", help="As given to serve.")] = "127.0.0.1",
    port: Annotated[
        int, Option(envvar="SKIRMISH_PORT", min=1, max=65535, help="As given to serve.")
    ] = 8765,
    tls_cert: Annotated[
        Path | None, Option(envvar="SKIRMISH_TLS_CERT", help="As given to serve.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Revoke it and print a new one. The server may be running.")
    ] = False,
) -> None:
    """Print the host link, for a server whose output you cannot see."""
    network_config = NetworkConfig.from_options(
        public_url, origins=[], proxies=[], metrics_token=None
    )
    if replace:
        with _translate_store_errors():
            asyncio.run(replace_stored_host_link(db))
    host_token = _run_with_read_only_store(db, _read_host_token)
    host_link = build_host_link(host_token, network_config, host, port, is_secure=bool(tls_cert))
    (print_new_host_link if replace else print_text)(host_link)


async def _read_host_token(store: ReadOnlyStore) -> Token:
    return derive_host_token(await store.read_host_key(), await store.read_host_link_version())


async def _read_link_versions(store: ReadOnlyStore) -> LinkVersions:
    rows = await store.list_matches(0, await store.count_matches())
    return LinkVersions.from_rows(
        await store.read_host_key(), await store.read_host_link_version(), rows
    )


def _print_link_carryover(carryover: LinkCarryover, match_count: int, db_argument: str) -> None:
    """Print which revocations a restore has kept, and how to repeat those that it could not."""
    if changed_count := len(carryover.summaries_by_match_id):
        print_text(f"Kept the link replacements of {_format_match_count(changed_count)}.")
    if carryover.host_version is None:
        print_text(
            "If the host link was replaced after the backup, the revoked one works again. "
            f"Before starting the server, run: skirmish link --replace --db {db_argument}",
            "yellow",
        )
    if match_ids := carryover.unknown_match_ids:
        is_listed = len(match_ids) <= MAX_LISTED_MATCH_IDS and len(match_ids) < match_count
        arguments = " ".join(match_ids) if is_listed else "--all"
        print_text(
            f"In {_format_match_count(len(match_ids))}, any link revoked after the backup works "
            "again, as no replaced database records it. Have the GM replace it again, or run: "
            f"skirmish replace-match-links HOST_LINK {arguments}",
            "yellow",
        )


async def _check_database(store: ReadOnlyStore) -> tuple[list[str], int, list[IntegrityReport]]:
    """Return the file-level errors, the match count and a report for each corrupt match."""
    with Console(stderr=True).status("Checking the file"):
        file_errors = await store.list_integrity_errors()
    try:
        match_ids = await store.list_match_ids()
    except StoreError as error:
        return [*file_errors, f"The list of matches cannot be read. {error}"], 0, []
    reports = []
    for match_id in _track_progress(match_ids):
        async with store.open_read_transaction():
            # A running server may have deleted the match since it was listed.
            if await store.has_match(match_id) and (
                report := await check_match_integrity(store, match_id)
            ):
                reports.append(report)
    return file_errors, len(match_ids), reports


def _run_with_read_only_store[T](db: str, operation: Callable[[ReadOnlyStore], Awaitable[T]]) -> T:
    async def run_operation() -> T:
        store = await open_read_only_store(db)
        try:
            return await operation(store)
        finally:
            await store.close()

    with _translate_store_errors():
        return asyncio.run(run_operation())


def _require_sqlite_path(db: str, error_message: str) -> Path:
    if is_database_url(db):
        raise RefusalError("bad_database", error_message)
    return Path(db)


def _track_progress(match_ids: list[str]) -> Iterable[str]:
    """Iterate over `match_ids`, with a progress bar if standard error is a terminal."""
    console = Console(stderr=True)
    is_disabled = not console.is_terminal
    return track(match_ids, "Matches", console=console, transient=True, disable=is_disabled)


@contextmanager
def _translate_store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise RefusalError("bad_database", str(error)) from None


def _print_integrity_report(report: IntegrityReport) -> None:
    last_valid_seq = report.last_good_step
    live_log_status = (
        "It has no good step."
        if last_valid_seq is None
        else f"Its last good step is {last_valid_seq}."
    )
    if report.live_log_whole:
        live_log_status = f"Its live log is intact, to step {last_valid_seq}."
    print_text(f"Match {report.match} is damaged. {live_log_status}", "red")
    for problem in report.problems:
        print_text(f"    {problem}")


def _format_match_count(match_count: int) -> str:
    return f"{match_count:,} {'match' if match_count == 1 else 'matches'}"
