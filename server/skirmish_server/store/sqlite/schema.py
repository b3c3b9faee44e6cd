"""The SQLite schema's migrations. Never edit a released migration: add a new one."""

import secrets

from sqlite_utils import Database
from sqlite_utils.migrations import Migrations

migrations = Migrations("skirmish")

_STEP_COLUMN_TYPES = {"match": str, "seq": int, "rev": int, "parent": int, "body": str, "hash": str}


@migrations(name="001_matches")
def _create_match_tables(db: Database) -> None:
    def create_table(name: str, columns: dict[str, type], *primary_key: str) -> None:
        db.create_table(name, columns, pk=primary_key, not_null=list(columns), strict=True)

    create_table("server", {"name": str, "value": bytes}, "name")
    db.table("server").insert({"name": "host_key", "value": secrets.token_bytes(32)})

    head_columns = {"rev": int, "epoch": int, "seq": int}
    match_columns = {"id": str, "created": int, "link_key": bytes, "settings": str, "summary": str}
    create_table("matches", {**match_columns, **head_columns, "hash": str}, "id")
    db.table("matches").create_index(["created"])

    create_table("steps", _STEP_COLUMN_TYPES, "match", "seq")
    db.table("steps").create_index(["match", "rev"], unique=True)
    create_table("cut_steps", {**_STEP_COLUMN_TYPES, "branch": int}, "match", "rev")
    journal_columns = {"match": str, "rev": int, "kind": str, "body": str, "hash": str}
    create_table("journal", journal_columns, "match", "rev")
    create_table(
        "receipts",
        {"match": str, "sender": str, "id": str, **head_columns},
        "match",
        "sender",
        "id",
    )
    create_table("secrets", {"match": str, "key": int, "secret": str}, "match", "key")
    snapshot_columns = {"match": str, "seq": int, "step_hash": str, "code": str, "state": str}
    create_table("snapshots", snapshot_columns, "match", "seq", "step_hash")

    # This view is for inspection with sqlite-utils or Datasette. The server reads only `steps`.
    db.create_view(
        "events",
        """
        select steps.match,
               steps.seq - json_array_length(steps.body, '$.events') + event.key + 1 as seq,
               steps.rev,
               json_extract(steps.body, '$.by') as sender,
               json_extract(event.value, '$.type') as type,
               event.value as event
        from steps, json_each(steps.body, '$.events') as event
        """,
    )


@migrations(name="002_pictures")
def _create_image_tables(db: Database) -> None:
    db.create_table(
        "pictures", {"hash": str, "body": bytes}, pk="hash", not_null=["hash", "body"], strict=True
    )
    reference_columns = {"match": str, "hash": str}
    db.create_table(
        "picture_uses",
        reference_columns,
        pk=("match", "hash"),
        not_null=list(reference_columns),
        strict=True,
    )
    db.table("picture_uses").create_index(["hash"])


@migrations(name="003_fewer_pages")
def _drop_secondary_indexes(db: Database) -> None:
    """Drop two indexes. Each adds a page write per match to a commit, which dominates its cost."""
    db.execute("drop index idx_steps_match_rev")
    db.execute("alter table receipts rename to old_receipts")
    db.execute(
        """
        create table receipts (
            match text, sender text, id text,
            rev integer not null, epoch integer not null, seq integer not null,
            primary key (match, sender, id)
        ) strict, without rowid
        """
    )
    db.execute("insert into receipts select match, sender, id, rev, epoch, seq from old_receipts")
    db.execute("drop table old_receipts")


@migrations(name="004_webhooks_and_copies")
def _create_webhook_and_backup_tables(db: Database) -> None:
    tables: dict[str, dict[str, type]] = {
        "webhooks": {"match": str, "url": str},
        "copies": {"match": str, "epoch": int, "taken": int},
    }
    for name, columns in tables.items():
        db.create_table(name, columns, pk="match", not_null=list(columns), strict=True)
    db.execute("alter table secrets add column custody text not null default 'own'")


@migrations(name="005_host_link_and_webhook_failures")
def _add_host_link_version_and_webhook_failure(db: Database) -> None:
    db.create_table("host_link", {"version": int}, not_null=["version"], strict=True)
    db.table("host_link").insert({"version": 0})
    db.execute("alter table webhooks add column failure text")


@migrations(name="006_staged_matches")
def _create_staging_table(db: Database) -> None:
    columns = {"match": str, "id": str}
    db.create_table("staged_matches", columns, pk="match", not_null=list(columns), strict=True)


MATCH_TABLES = (
    "steps",
    "cut_steps",
    "journal",
    "receipts",
    "secrets",
    "snapshots",
    "webhooks",
    "copies",
)
"""The tables keyed by a `match` column, except `picture_uses`, which needs separate handling."""
