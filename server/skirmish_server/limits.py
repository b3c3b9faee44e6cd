"""Every configurable limit and timeout. docs/hosts/hosting.md lists them by `--limit` key."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, ValidationError, convert, field
from msgspec.structs import fields, replace

from skirmish_protocol.event_log.export import MAX_RECORD_BYTES
from skirmish_protocol.wire.codec import MAX_REQUEST_BYTES
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.validation_errors import describe_validation_error


class Limits(Struct, frozen=True):
    """A field's `--limit` key is its `name=` if it has one, and otherwise its own name."""

    frame_bytes: int = MAX_REQUEST_BYTES
    receive_buffer_bytes: int = 2**19
    """Reading from a connection pauses while its queued requests exceed this size."""
    send_buffer_bytes: int = 2 * 2**20
    """A connection with more unsent data than this is aborted. It resyncs on reconnecting."""
    upload_bytes: int = MAX_RECORD_BYTES
    all_uploads_bytes: int = 256 * 2**20
    upload_seconds: float = 900
    """An upload that receives no chunk for this long is discarded."""

    requests_per_second: float = 200
    """Per connection, with a 1 s burst. 0 also disables the next two limits."""
    chat_per_minute: float = 60
    """Per link, with a 30 s burst."""
    query_seconds_per_minute: float = field(default=20, name="work_seconds_per_minute")
    """CPU time of queries per connection, with a 60 s burst."""
    query_timeout_seconds: float = field(default=60, name="question_seconds")

    workers: int = 4
    """Worker processes for long jobs. As many again, up to one per core, run short jobs."""
    worker_seconds: float = 300
    """Timeout of any job in a worker process, including a command or the bot's choice."""
    worker_idle_seconds: float = 300
    """A worker process is stopped after this long without a job."""

    connections: int = 20_000
    connections_per_address: int = 500
    hello_seconds: float = 10
    download_seconds: float = 120
    connection_idle_seconds: float = field(default=60, name="silence_seconds")
    """An idle connection is pinged after half of this time, and aborted after all of it."""
    close_seconds: float = 2

    matches: int = 50_000
    match_events: int = 250_000
    """Also limits records, rewound steps included. Chat stops at half, to reserve capacity."""
    open_disputes: int = 10
    """Per seat."""
    idle_seconds: float = 60
    idle_matches: int = 200
    """A match with no connection is unloaded after `idle_seconds`, or when this many are newer."""

    lease_seconds: float = 5
    """A cluster node that does not renew its lease for this long loses its matches."""
    forward_timeout_seconds: float = field(default=30, name="waiting_seconds")
    """Total wait for a match's owner. The client is then disconnected, and retries elsewhere."""
    owner_seconds: float = 1
    """Timeout of one request to an owner. It is then resent to the current owner."""
    database_seconds: float = 5
    """Timeout for acquiring a PostgreSQL connection, and separately for each query."""
    database_long_seconds: float = 60
    """Timeout for a query that processes a whole match, or every match's row."""
    bus_seconds: float = 3
    """NATS response timeout. The node then reconnects, to another server if it has one."""
    bus_buffer_bytes: int = 16 * 2**20
    """Size of the NATS send queue, and of each subscription's receive queue."""
    cached_refusals: int = field(default=256, name="kept_refusals")
    """Per role in a match. The owner answers a delayed attempt with the cached refusal."""

    webhook_grace_seconds: float = 5
    """Delay before a turn notification: time for an undo, or for a client to reconnect."""
    webhook_seconds: float = 10
    webhook_attempts: int = field(default=4, name="webhook_tries")
    webhook_retry_seconds: float = 2
    """First retry delay. Each is five times the previous one, up to the next limit."""
    webhook_max_retry_seconds: float = field(default=120, name="webhook_longest_pause_seconds")
    """A message is dropped if the service's Retry-After exceeds this."""
    webhook_messages: int = 5
    """Queued messages per match."""
    webhook_matches: int = 100
    """Matches with a delivery in progress."""

    unbatched_connections: int = field(default=16, name="front_row")
    """Spectators who join a match that has this many connections get batched updates."""
    spectator_batch_seconds: float = field(default=0.05, name="crowd_seconds")
    heartbeat_seconds: float = 10
    presence_seconds: float = 0.25
    """Presence changes are coalesced for this long, or n arrivals would cost n² messages."""
    bot_seconds: float = 0.8
    """The bot's delay before each command, so that people can follow its play."""
    page_records: int = 200
    page_bytes: int = 2**19
    """A page also ends at the record that exceeds this size. A whole map is one record."""
    page_matches: int = 50
    snapshot_events: int = 500

    def apply_overrides(self, overrides: Iterable[str]) -> Self:
        """Return a copy with each `NAME=NUMBER` in `overrides` applied."""
        fields_by_key = {field_info.encode_name: field_info for field_info in fields(self)}
        values_by_field = {}
        for assignment in overrides:
            key, _, raw_value = assignment.strip().lower().replace("-", "_").partition("=")
            if key not in fields_by_key:
                closest_key = get_close_matches(key, fields_by_key, n=1, cutoff=0)[0]
                raise RefusalError(
                    "bad_limit",
                    f"There is no limit {quote_value(key)}. Did you mean {closest_key}?",
                )
            field_name, field_type = fields_by_key[key].name, fields_by_key[key].type
            limit_type: Any = Annotated[field_type, Meta(gt=0, le=2**53)]
            try:
                values_by_field[field_name] = convert(raw_value, limit_type, strict=False)
            except ValidationError as error:
                cause = describe_validation_error(error, raw_value, limit_type, f"The limit {key}")
                raise RefusalError(
                    "bad_limit", f"{cause}. Give {key}=NUMBER, with a number above 0."
                ) from None
        return replace(self, **values_by_field)
