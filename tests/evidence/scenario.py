"""One seeded run: a match's connections and model, and the values that the invariants need."""

from collections import Counter, defaultdict
from random import Random

from msgspec import Raw, Struct, json

from skirmish_protocol.event_log.records import decode_record
from skirmish_protocol.wire import requests
from tests.evidence.model import MatchModel
from tests.evidence.recording_client import RecordingClient

SEATS = ("red", "blue")
ROLES = (*SEATS, "gm", "spectator")
TEXT_ROLES = ("blue", "spectator")
"""The roles that also receive descriptions."""


class _ExportLine(Struct):
    record: Raw
    hash: str


def get_role_tokens(links):
    return {**links.tokens.seats, "gm": links.tokens.gm, "spectator": links.tokens.spectator}


class Scenario:
    def __init__(self, deployment, seed, host_token):
        self.deployment, self.random = deployment, Random(seed)
        self.operation_log, self.counts = [], Counter()
        self.match_id, self.tokens, self.revoked_tokens = None, {"host": host_token}, []
        self.clients, self.frames_by_role = {}, defaultdict(list)
        self.model, self.backup_rev = MatchModel(), None
        self.export, self.export_role, self.has_exported_chat = b"", None, False
        self.chat_values = {"table": [], "gallery": []}
        self.was_match_over = False
        """Whether the match has been over since the frames were last checked."""
        self.shared_moments, self.descriptions_by_rev = {}, {}
        self.checked_epoch, self.has_reconnected = None, False

    @property
    def room(self):
        return self.clients["gm"].replica.room

    def draw_chance(self, probability):
        return self.random.random() < probability

    def choose_recent(self, values):
        """Return one of `values`, usually one of the last few."""
        return values[-1 - int(self.random.expovariate(0.4)) % len(values)]

    def choose_port(self):
        return self.random.choice(self.deployment.nodes).port

    async def send_request(self, role, request_type, *fields, **named_fields):
        self.operation_log.append(f"{role} {request_type.__name__} {fields} {named_fields}")
        return await self.clients[role].send_request(request_type, *fields, **named_fields)

    async def connect_clients(self, roles):
        for role in roles:
            await self.close_clients([role])
            self.clients[role] = await RecordingClient.open(
                self.choose_port(), self.tokens[role], self.frames_by_role[role], role in TEXT_ROLES
            )
        self.checked_epoch, self.has_reconnected = None, True

    async def close_clients(self, roles):
        for role in roles:
            if client := self.clients.pop(role, None):
                await client.close()

    async def switch_match(self, links):
        """Continue in the match of `links`, and delete the previous one."""
        await self.delete_match()
        self.match_id, self.backup_rev = links.match, None
        self.tokens |= get_role_tokens(links)
        await self.connect_clients(ROLES)

    async def delete_match(self):
        await self.close_clients(ROLES)
        if self.match_id:
            await self.clients["host"].send_request(requests.DeleteMatch, self.match_id)
            self.revoked_tokens = [
                token for token in self.revoked_tokens if self.match_id not in token
            ]

    async def sync_clients(self):
        """Wait for the bot and for every client, and contribute to a new dice key."""
        rev = await self.deployment.wait_until_idle(self.match_id)
        for role in ROLES:
            await self.clients[role].wait_for_rev(rev)
        key = self.room.key
        for seat in SEATS:
            if not key.fixed and seat not in (*key.contributions, *self.room.bots):
                value = self.random.randbytes(16).hex()
                await self.clients[seat].send_request(requests.Contribute, key.number, value)
                await self.sync_clients()
                return

    async def sync_model(self):
        """Export the match as a random role, and apply the new records to the model."""
        await self.sync_clients()
        self.export_role, self.has_exported_chat = self.random.choice(ROLES), self.draw_chance(0.5)
        self.export = await self.clients[self.export_role].fetch_export(self.has_exported_chat)
        lines = [json.decode(line, type=_ExportLine) for line in self.export.split(b"\n")[1:-2]]
        known_count = len(self.model.hashes)
        assert [line.hash for line in lines[:known_count]] == self.model.hashes
        for line in lines[known_count:]:
            self.model.apply_record(decode_record(bytes(line.record)), line.hash)
            self.was_match_over |= self.model.state.result is not None
        assert self.clients["gm"].replica.state.decoded_state == self.model.state

    def truncate_model(self, rev):
        """Discard the model's records after `rev`."""
        previous_model, self.model = self.model, MatchModel()
        for record, record_hash in zip(previous_model.records[:rev], previous_model.hashes):  # noqa: B905
            self.model.apply_record(record, record_hash)
        self.descriptions_by_rev = {
            key: lines for key, lines in self.descriptions_by_rev.items() if key <= rev
        }

    def share_moment(self, step):
        """Keep a link to `step`, with the state that it must always open."""
        self.shared_moments[step.seq, step.rev, step.epoch] = self.model.states_by_rev[step.rev]
