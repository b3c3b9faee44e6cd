"""Backup and restore of a SQLite database file."""

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkstemp
from time import strftime, time_ns
from typing import NamedTuple
lazy import fcntl

from sqlite_utils import Database

from skirmish_server.store.contract import StoreError
from skirmish_server.store.link_versions import NO_LINK_VERSIONS, LinkCarryover
from skirmish_server.store.sqlite import secret_custody
from skirmish_server.store.sqlite.backup_header import get_wal_path, is_backup_file, mark_as_backup
from skirmish_server.store.sqlite.connection import acquire_database_lock
from skirmish_server.store.sqlite.links import carry_over_link_versions, read_link_versions
from skirmish_server.store.sqlite.read_only import UnreadableDatabaseError, open_read_only_database
from skirmish_server.store.sqlite.schema import migrations

CORRUPTION_ERROR_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
UNSUPPORTED_OPERATION_ERRNOS = (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL)


class BackupResult(NamedTuple):
    path: Path
    match_count: int
    replaced_database_path: Path | None = None
    """The path that a restore archived the previous database to."""
    link_carryover: LinkCarryover | None = None
    """Set by a restore."""


def create_backup(
    database_path: Path, destination_path: Path, should_overwrite: bool = False
) -> BackupResult:
    """Back up `database_path` to `destination_path`, or to a timestamped file inside it."""
    with _translate_errors(f"Cannot write {destination_path}"):
        if destination_path.is_dir():
            destination_path = _choose_unused_path(
                destination_path / f"{database_path.stem}-{_format_current_time()}.db"
            )
        if destination_path.exists() and not is_backup_file(destination_path):
            raise StoreError(
                f"{destination_path} exists, and is not a backup. Choose another name."
            )
        if destination_path.exists() and not should_overwrite:
            raise StoreError(
                f"{destination_path} exists. Choose another name, or pass --overwrite."
            )
        with _copy_database(database_path, destination_path) as copied_db:
            return BackupResult(destination_path, copied_db.table("matches").count)


def restore_database(
    backup_path: Path,
    database_path: Path,
    should_replace: bool = False,
    is_original_gone: bool = False,
) -> BackupResult:
    """Copy `backup_path` to `database_path`, archiving any existing database if `should_replace`.

    The archived database's dice secrets become publishable, or all do if `is_original_gone`.
    The links that it had revoked stay revoked.
    """
    with _translate_errors(f"Cannot restore to {database_path}"), ExitStack() as exit_stack:
        if database_path.exists() and backup_path.exists() and database_path.samefile(backup_path):
            raise StoreError(
                f"{backup_path} is both the backup and the database. Pass another --db."
            )
        acquire_database_lock(database_path, exit_stack)
        if database_path.exists() and not should_replace:
            raise StoreError(f"{database_path} exists. Pass --replace to archive and replace it.")
        archive_path, replaced_versions = None, NO_LINK_VERSIONS
        if database_path.exists():
            archive_name = f"{database_path.stem}-replaced-{_format_current_time()}.db"
            archive_path = _choose_unused_path(database_path.with_name(archive_name))
            replaced_versions = read_link_versions(database_path)
        with _copy_database(backup_path, database_path) as copied_db:
            link_carryover = carry_over_link_versions(copied_db, replaced_versions)
            secrets = _archive_database(database_path, archive_path) if archive_path else []
            secret_custody.mark_secrets_publishable(
                copied_db, None if is_original_gone else secrets
            )
            match_count = copied_db.table("matches").count
        get_wal_path(database_path).unlink(missing_ok=True)
        Path(f"{database_path.resolve()}-shm").unlink(missing_ok=True)
        return BackupResult(database_path, match_count, archive_path, link_carryover)


def _archive_database(database_path: Path, destination_path: Path) -> list[str]:
    """Copy `database_path` to a backup at `destination_path`. Return its publishable secrets.

    They are safe to publish because a backup never rolls with them. If the database is too
    corrupt to copy, rename it instead and return no secrets.
    """
    try:
        with _copy_database(database_path, destination_path) as copied_db:
            return secret_custody.list_publishable_secrets(copied_db)
    except UnreadableDatabaseError, sqlite3.Error:
        if get_wal_path(database_path).exists():
            get_wal_path(database_path).rename(get_wal_path(destination_path))
        database_path.resolve().rename(destination_path)
        return []


@contextmanager
def _copy_database(source_path: Path, destination_path: Path) -> Iterator[Database]:
    """Yield a temporary copy of `source_path`, then mark it as a backup, fsync and rename it.

    `destination_path` is replaced atomically, and only if every operation succeeds.
    """
    destination_path, timestamp_ms = destination_path.resolve(), time_ns() // 1_000_000
    with ExitStack() as exit_stack:
        with open_read_only_database(source_path) as source_db:
            descriptor, temporary_name = mkstemp(
                ".partial", f".{destination_path.name}.", destination_path.parent
            )
            temporary_path = Path(temporary_name)
            exit_stack.callback(temporary_path.unlink, missing_ok=True)
            os.close(descriptor)
            try:
                source_db.execute("vacuum into ?", [temporary_name])
            except sqlite3.Error as error:
                # The low byte of an extended result code is its primary result code.
                if error.sqlite_errorcode & 0xFF not in CORRUPTION_ERROR_CODES:
                    raise
                raise UnreadableDatabaseError(f"{source_path} is damaged: {error}.") from None
        with Database(temporary_path, execute_plugins=False) as copied_db:
            migrations.apply(copied_db)
            yield copied_db
            secret_custody.mark_matches_copied(copied_db, timestamp_ms)
            mark_as_backup(copied_db)
        _fsync_path(temporary_path)
        temporary_path.replace(destination_path)
        if sys.platform != "win32":
            _fsync_path(destination_path.parent)


def _fsync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        _flush_drive_cache(descriptor)
    finally:
        os.close(descriptor)


def _flush_drive_cache(descriptor: int) -> None:
    """Flush the drive's write cache on macOS, where `os.fsync` does not."""
    if sys.platform == "darwin":
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            # Some network file systems support only `os.fsync`.
            if error.errno not in UNSUPPORTED_OPERATION_ERRNOS:
                raise


@contextmanager
def _translate_errors(message_prefix: str) -> Iterator[None]:
    """Convert an OS or SQLite error to a `StoreError` that starts with `message_prefix`."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(f"{message_prefix}: {cause}.") from None


def _format_current_time() -> str:
    return strftime("%Y%m%d-%H%M%S")


def _choose_unused_path(path: Path) -> Path:
    """Return `path`, with a numeric suffix on its stem if that file exists."""
    suffix_number, candidate_path = 1, path
    while candidate_path.exists():
        suffix_number += 1
        candidate_path = path.with_stem(f"{path.stem}-{suffix_number}")
    return candidate_path
