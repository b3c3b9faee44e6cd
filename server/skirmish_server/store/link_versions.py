"""Link versions, and carrying them over from a replaced database to a restored backup."""

from collections.abc import Iterable
from time import time_ns
from typing import Any, NamedTuple, Self

from msgspec import DecodeError, Struct, json

from skirmish_server.store.contract import MatchRow


def compute_next_link_version(current_version: int) -> int:
    """Return the version of the link that replaces the one with `current_version`.

    It is a timestamp, because a counter that a restore has reset would reissue revoked links.
    """
    return max(current_version + 1, time_ns() // 1_000_000)


class _SummaryLinkFields(Struct):
    """The fields of a match's stored summary that determine its links."""

    replaced: dict[str, int]
    link_versions: dict[str, int] = {}


class LinkVersions(NamedTuple):
    """A database's link versions, by the key that the links are derived from."""

    host_versions: dict[bytes, int]
    match_versions: dict[bytes, dict[str, int]]
    """The version of each replaced role. A match with a corrupt summary is omitted."""

    @classmethod
    def from_rows(cls, host_key: bytes, host_version: int, rows: Iterable[MatchRow]) -> Self:
        match_versions = {
            row.link_key: versions
            for row in rows
            if (versions := _decode_link_versions(row)) is not None
        }
        return cls({host_key: host_version}, match_versions)


NO_LINK_VERSIONS = LinkVersions({}, {})


class LinkCarryover(NamedTuple):
    """The changes that keep the links revoked in a replaced database revoked in a restored one."""

    host_version: int | None
    """None if the replaced database's is unknown."""
    summaries_by_match_id: dict[str, str]
    """The new summary of each match with a link that was replaced after the backup."""
    unknown_match_ids: list[str]
    """The matches whose links may have been replaced after the backup, and are not updated."""


def compute_link_carryover(
    host_key: bytes, rows: Iterable[MatchRow], replaced_versions: LinkVersions
) -> LinkCarryover:
    """Compare a restored database's `host_key` and match `rows` with `replaced_versions`."""
    summaries_by_match_id, unknown_match_ids = {}, []
    for row in rows:
        restored_versions = _decode_link_versions(row)
        role_versions = replaced_versions.match_versions.get(row.link_key)
        if restored_versions is None or role_versions is None:
            unknown_match_ids.append(row.id)
            continue
        if newer_versions := {
            role: version
            for role, version in role_versions.items()
            if version > restored_versions.get(role, 0)
        }:
            summary = json.decode(row.summary, type=dict[str, Any])
            summary["link_versions"] = restored_versions | newer_versions
            summaries_by_match_id[row.id] = json.encode(summary).decode()
    return LinkCarryover(
        replaced_versions.host_versions.get(host_key), summaries_by_match_id, unknown_match_ids
    )


def _decode_link_versions(row: MatchRow) -> dict[str, int] | None:
    """Return the version of each replaced role, or None if `row.summary` is corrupt."""
    try:
        fields = json.decode(row.summary, type=_SummaryLinkFields)
    except DecodeError:
        return None
    return fields.replaced | fields.link_versions
