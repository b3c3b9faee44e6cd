"""Messages between nodes, and their signatures. Any message may be lost, delayed or duplicated."""

import hmac
from hashlib import blake2b

from msgspec import DecodeError, Struct, msgpack

from skirmish_protocol.wire.messages import Done, Refused
from skirmish_rules.distances import Point

MAC_BYTES = 16


class _BaseMessage(Struct, frozen=True, array_like=True):
    """Encoded as an array, so tags and field order are the wire format, and names are not."""


class CommitMessage(_BaseMessage, frozen=True, tag="News"):
    """One committed write, from the owner to every node that has the match loaded."""

    rev: int
    bodies: list[str]
    """The records that end at `rev`. Empty if they exceed the bus's payload limit."""
    head_hash: str


class PresenceUpdate(_BaseMessage, frozen=True, tag="Here"):
    """One node's connection count for each role in a match."""

    node_id: str
    presence: dict[str, int]


class TablePing(_BaseMessage, frozen=True, tag="Pointed"):
    """A ping on the table, for the clients of the other nodes."""

    role: str
    point: Point


class NotificationDue(_BaseMessage, frozen=True, tag="Owed"):
    """The roles in `seats` are due a notification, unless the owner has already sent it."""

    seats: frozenset[str]


class RequestOrigin(_BaseMessage, frozen=True, gc=False):
    role: str
    link_version: int
    """How many times the role's link had been replaced when the client connected."""
    is_rate_limited: bool
    connection_id: int
    request_number: int
    """Increases with each request from the connection, but not with each forwarding attempt."""


class ForwardedWrite(_BaseMessage, frozen=True, tag="Forwarded"):
    """A client's write, for the owner. It is ignored unless `fence` is the current fence."""

    match_id: str
    fence: int
    origin: RequestOrigin
    encoded_request: bytes


class HandoverRequest(_BaseMessage, frozen=True, tag="HandOver"):
    """Asks the owner to release the match, for a write that cannot be forwarded, such as a map."""

    match_id: str
    fence: int


class OwnerReply(_BaseMessage, frozen=True, tag="Answered"):
    response: Done | Refused | None
    """None if the node does not own the match, or the request's fence is stale."""
    rev: int = 0
    """The owner's revision when it responded. A refusal also refers to that revision."""


ClusterMessage = (
    CommitMessage
    | PresenceUpdate
    | TablePing
    | NotificationDue
    | ForwardedWrite
    | HandoverRequest
    | OwnerReply
)

_encode_message = msgpack.Encoder().encode
_decode_message = msgpack.Decoder(ClusterMessage).decode


class MessageSigner:
    """Authenticates messages: they assert a role, so NATS access must not suffice to send one."""

    def __init__(self, host_key: bytes) -> None:
        key = hmac.digest(host_key, b"bus", "sha256")
        self.cluster_id = hmac.digest(key, b"name", "sha256").hex()[:12]
        """Identical on every node of one database, and different for every other database."""
        self._keyed_hasher = blake2b(key=key, digest_size=MAC_BYTES)

    def sign_message(self, subject: str, message: ClusterMessage) -> bytes:
        data = _encode_message(message)
        return self._compute_mac(subject, data) + data

    def verify_message(self, subject: str, signed_data: bytes) -> ClusterMessage | None:
        """Return the message, or None if its MAC is invalid or its type is from a newer version."""
        data = signed_data[MAC_BYTES:]
        if not hmac.compare_digest(signed_data[:MAC_BYTES], self._compute_mac(subject, data)):
            return None
        try:
            return _decode_message(data)
        except DecodeError:
            return None

    def _compute_mac(self, subject: str, data: bytes) -> bytes:
        hasher = self._keyed_hasher.copy()
        hasher.update(f"{subject} ".encode() + data)
        return hasher.digest()
