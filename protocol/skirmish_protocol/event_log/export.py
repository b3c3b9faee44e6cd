"""The match export format: JSON Lines with a header, stored records, images and the head hash."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from json import detect_encoding, loads
from typing import NamedTuple

from msgspec import Raw, Struct, json

from skirmish_protocol.event_log.chat import decode_chat_record, is_omitted_chat
from skirmish_protocol.event_log.record_hash import is_record_hash_valid
from skirmish_protocol.event_log.records import (
    INITIAL_CHAIN_HASH,
    CorruptRecordError,
    Record,
    StepRecord,
    create_decoder,
    decode_record,
)
from skirmish_rules import RULES_VERSION
from skirmish_rules.events import MatchForked, MatchOpened, TableLaid
from skirmish_rules.refusal import RefusalError

IMAGE_FORMAT_VERSION = 2
CHAT_FORMAT_VERSION = 3
RECORD_FORMAT_VERSION = CHAT_FORMAT_VERSION
MAX_RECORD_BYTES = 64 * 2**20

_LONG_NUMBER_PATTERN = re.compile(r"[0-9]{16}")


class _ExportHeader(Struct, frozen=True):
    skirmish_record: int


class _ExportLine(Struct, frozen=True, forbid_unknown_fields=True):
    """A line after the header: a record with its hash, an image with its hash, or the head."""

    hash: str = ""
    record: Raw = Raw()
    head: str = ""
    picture: bytes = b""


class _VersionedRecord(Struct, frozen=True):
    rules: int


class _VersionedLine(Struct, frozen=True):
    """The only part of a step's line that every rules version can decode."""

    record: _VersionedRecord


_decode_versioned_line = create_decoder(_VersionedLine)
_decode_header = create_decoder(_ExportHeader)
_decode_raw_fields = create_decoder(dict[str, Raw])
_decode_line = create_decoder(_ExportLine)


class ChainedRecord(NamedTuple):
    """A decoded record with its stored JSON text and its chain hash."""

    record: Record
    body: str
    hash: str


class CorruptExportError(RefusalError):
    """The file is a match export, but differs from any that a server could have written."""

    def __init__(self, message: str, rev: int | None = None) -> None:
        super().__init__("broken_record", message)
        self.rev = rev
        """The rev of the first invalid record, if the error concerns one record."""


def create_record_size_error() -> RefusalError:
    return RefusalError("too_big", f"A match record may be at most {MAX_RECORD_BYTES >> 20} MiB.")


def create_newer_record_error(version_name: str, version: int, max_version: int) -> RefusalError:
    return RefusalError(
        "newer_record",
        f"That record is from a newer Skirmish: its {version_name} is {version}, and "
        f"the maximum is {max_version}. Upgrade to open it.",
    )


def needs_chat_format(body: str) -> bool:
    """Return True if `body` is salted or redacted chat, which earlier formats cannot verify."""
    with suppress(CorruptRecordError):
        match decode_chat_record(body):
            case record, entry:
                return bool(entry.salt or entry.digest) or is_omitted_chat(record)
    return False


def format_header_line(has_images: bool, has_redactable_chat: bool = False) -> str:
    """Return the header with the lowest sufficient format, so that older releases can read it."""
    version = max(1, IMAGE_FORMAT_VERSION * has_images, CHAT_FORMAT_VERSION * has_redactable_chat)
    return f'{{"skirmish_record":{version}}}\n'


def format_image_line(image: bytes) -> str:
    return json.encode({"picture": image, "hash": sha256(image).hexdigest()}).decode() + "\n"


def format_record_lines(bodies: Iterable[str], hashes: Iterable[str]) -> str:
    # Embed each body verbatim: encoding it again could change the bytes that were hashed.
    bodies_and_hashes = zip(bodies, hashes, strict=True)
    return "".join(
        f'{{"record":{body},"hash":"{record_hash}"}}\n' for body, record_hash in bodies_and_hashes
    )


def format_head_line(head_hash: str) -> str:
    return f'{{"head":"{head_hash}"}}\n'


def iter_chained_records(
    data: bytes, images: dict[str, bytes] | None = None
) -> Iterator[ChainedRecord]:
    """Yield the records of the export `data`, checking each hash first and the head last.

    Add the images that the records reference to `images`, by hash. Raise `CorruptExportError`
    if a check fails or a referenced image is missing.
    """
    embedded_images: dict[str, bytes] = {}
    revs_by_image_hash: dict[str, int] = {}
    for chained_record in _iter_hash_chain(data, embedded_images):
        revs_by_image_hash |= dict.fromkeys(
            iter_image_hashes(chained_record.record), chained_record.record.rev
        )
        yield chained_record
    for image_hash, rev in revs_by_image_hash.items():
        if image_hash not in embedded_images:
            raise CorruptExportError(f"The picture of the table at rev {rev} is missing.", rev)
        if images is not None:
            images[image_hash] = embedded_images[image_hash]


def iter_image_hashes(record: Record) -> Iterator[str]:
    """Yield the hash of each table image that `record` references."""
    for event in record.events if isinstance(record, StepRecord) else ():
        if isinstance(event, MatchOpened | MatchForked | TableLaid):
            table = event.state.table if isinstance(event, MatchForked) else event.table
            if table and table.picture:
                yield table.picture


def _iter_hash_chain(data: bytes, images: dict[str, bytes]) -> Iterator[ChainedRecord]:
    """Yield the hash-checked records of `data`, and add its hash-checked images to `images`."""
    lines = _split_numbered_lines(data)
    format_version = _parse_format_version(next(lines, (0, ""))[1])
    head_hash, rev = INITIAL_CHAIN_HASH, 0
    for line_number, text in lines:
        try:
            line = _decode_line(text)
            if line.head:
                _require_final_head_line(
                    line == _ExportLine(head=head_hash), next(lines, None), line_number
                )
                if format_version == IMAGE_FORMAT_VERSION and not images:
                    raise CorruptExportError("The header promises a picture, and it is missing.")
                return
            if line.picture:
                if line != _ExportLine(sha256(line.picture).hexdigest(), picture=line.picture):
                    raise CorruptExportError(f"The picture on line {line_number} has been altered.")
                images[line.hash] = line.picture
                continue
            body = bytes(line.record).decode()
            record = decode_record(body)
            if _LONG_NUMBER_PATTERN.search(body):
                loads(body, parse_int=_require_safe_integer)
        # `loads` raises the last two.
        except (CorruptRecordError, OverflowError, RecursionError) as error:
            is_truncated = not text.rstrip().endswith("}") and next(lines, None) is None
            if is_truncated:
                break
            _require_supported_rules(text)
            raise CorruptExportError(
                f"Line {line_number} is not a record: {error}.", rev + 1
            ) from None
        rev += 1
        if record.rev != rev:
            raise CorruptExportError(
                f"Line {line_number} should be rev {rev}, and is {record.rev}.", rev
            )
        if format_version < CHAT_FORMAT_VERSION and needs_chat_format(body):
            raise CorruptExportError(
                f"The header gives format {format_version}, and the chat on line {line_number} "
                f"needs format {CHAT_FORMAT_VERSION}.",
                rev,
            )
        if not is_record_hash_valid(head_hash, body, line.hash):
            location = f"Rev {rev} (event {record.seq}, line {line_number})"
            raise CorruptExportError(
                f"{location} has been altered or reformatted: its hash is wrong.", rev
            )
        head_hash = line.hash
        yield ChainedRecord(record, body, head_hash)
    raise CorruptExportError(
        f"The record stops after rev {rev}, with no head. It has been cut short."
    )


def _require_supported_rules(line_text: str) -> None:
    """Raise `RefusalError` if `line_text` is a step of newer rules, whose events may be unknown."""
    with suppress(CorruptRecordError):
        if (version := _decode_versioned_line(line_text).record.rules) > RULES_VERSION:
            raise create_newer_record_error("rules version", version, RULES_VERSION)


def _require_safe_integer(digits: str) -> None:
    """Raise `OverflowError` if `digits` exceeds 53 bits, the limit for integers sent to clients."""
    # `int` itself raises `ValueError` for thousands of digits, so the length is checked first.
    if len(digits) > len(str(-(2**53))) or abs(int(digits)) >= 2**53:
        raise OverflowError("it holds a number of more than 53 bits")


def _split_numbered_lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Return the non-blank lines of `data`, each with its 1-based line number."""
    if len(data) > MAX_RECORD_BYTES:
        raise create_record_size_error()
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError:
        raise RefusalError(
            "not_a_record", "That is not a match record: it is not Unicode."
        ) from None
    # Not `splitlines`: it also splits at characters, such as U+2028, that chat may contain.
    return (
        (line_number, line) for line_number, line in enumerate(text.split("\n"), 1) if line.strip()
    )


def _parse_format_version(header_text: str) -> int:
    try:
        header = _decode_header(header_text)
    except CorruptRecordError:
        message = "That is not a match record. Make one with: skirmish export LINK"
        raise RefusalError("not_a_record", message) from None
    if header.skirmish_record > RECORD_FORMAT_VERSION:
        raise create_newer_record_error("format", header.skirmish_record, RECORD_FORMAT_VERSION)
    if header.skirmish_record < 1 or len(_decode_raw_fields(header_text)) > 1:
        raise CorruptExportError("The header has been altered.")
    return header.skirmish_record


def _require_final_head_line(
    is_head_valid: bool, next_line: tuple[int, str] | None, line_number: int
) -> None:
    if not is_head_valid:
        raise CorruptExportError(f"The head on line {line_number} is not the last record's hash.")
    if next_line is not None:
        raise CorruptExportError(f"Line {next_line[0]} comes after the head.")
