"""Link tokens. They are derived from stored keys by HMAC, and are never stored themselves."""

import hmac
from base64 import urlsafe_b64encode
from collections.abc import Iterable

from msgspec import Struct

from skirmish_protocol.event_log.journal import LinkReplaced
from skirmish_protocol.links import HOST, SPECTATOR, Token
from skirmish_protocol.wire.messages import Tokens
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import GM
from skirmish_server.history.summaries import decode_summary
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.store.contract import MatchRow
from skirmish_server.store.link_versions import compute_next_link_version

SIGNATURE_BYTES = 18
TRAILING_PUNCTUATION = "-_"
"""Messengers drop these from the end of a link, so a signature is valid with or without them."""


class Keyring(Struct, frozen=True):
    key: bytes
    match_id: str | None = None
    link_versions: dict[str, int] = {}
    """By role. A link that has never been replaced has version 0."""

    def derive_token(self, role: str) -> Token:
        label = f"link/{role}/{self.link_versions.get(role, 0)}"
        digest = hmac.digest(self.key, label.encode(), "sha256")
        signature = urlsafe_b64encode(digest[:SIGNATURE_BYTES]).decode()
        return Token(self.match_id, role, signature.rstrip(TRAILING_PUNCTUATION))

    def derive_tokens(self, seats: Iterable[str]) -> Tokens:
        seat_tokens = {seat: str(self.derive_token(seat)) for seat in seats}
        return Tokens(str(self.derive_token(GM)), seat_tokens, str(self.derive_token(SPECTATOR)))

    def validate_token(self, token: Token) -> None:
        role = token.role if self.match_id else HOST
        signature = token.signature.rstrip(TRAILING_PUNCTUATION)
        if not hmac.compare_digest(signature, self.derive_token(role).signature):
            raise create_bad_token_error()


def create_bad_token_error() -> RefusalError:
    message = "This link is wrong, or has been replaced. Ask for it to be sent again."
    return RefusalError("bad_token", message)


def derive_host_token(host_key: bytes, version: int) -> Token:
    return build_host_keyring(host_key, version).derive_token(HOST)


def build_host_keyring(host_key: bytes, version: int) -> Keyring:
    return Keyring(host_key, None, {HOST: version})


def build_keyring(row: MatchRow) -> Keyring:
    return Keyring(row.link_key, row.id, decode_summary(row).get_link_versions())


def derive_link_tokens(row: MatchRow) -> Tokens:
    return build_keyring(row).derive_tokens(decode_summary(row).crews)


def append_link_replacement(pending_write: PendingWrite, role: str, reason: str) -> None:
    version = compute_next_link_version(pending_write.room.link_versions.get(role, 0))
    pending_write.append_journal_entry(LinkReplaced(role, reason, version))
