"""The room (seats, disputes, takeback and dice key) and its reducer over journal entries."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import astuple, replace

from skirmish_analysis.text.result import BotTakeover
from skirmish_protocol.event_log import journal

_UNASSIGNED_SEQ = 0
"""The seq of a re-resolve's ruling, until the `Rewound` entry of the same write assigns it."""


class DiceKey(Struct, frozen=True):
    """The public parts of the current dice key. Once `fixed`, it takes no contribution."""

    number: int = 0
    hash: str = ""
    contributions: dict[str, str] = {}
    fixed: bool = False
    secret: str | None = None
    """Published when the match ends."""
    rev: int = 0
    """The rev of its `KeyCommitted` entry. Earlier steps rolled from another key."""

    def derive_key(self, secret: str) -> bytes:
        """Return the key for rolls: the SHA-256 of `secret` and every seat's contribution."""
        parts = [
            secret,
            *(
                f"{seat}={contribution}"
                for seat, contribution in sorted(self.contributions.items())
            ),
        ]
        return sha256("/".join(parts).encode()).digest()


def compute_commitment(secret: str) -> str:
    """Return the hash that commits the server to `secret` before any roll."""
    return sha256(secret.encode()).hexdigest()


class Recovery(Struct, frozen=True):
    """One restore from a backup: the rev of its `Recovered` entry, and the new epoch."""

    rev: int
    epoch: int


class GenerationChange(Struct, frozen=True):
    """After the rewind `rev`, the rolls from index `from_roll` use dice generation `generation`."""

    rev: int
    generation: int
    from_roll: int
    until_roll: int | None = None
    """The first index that is not affected, if there is one."""

    def has_roll(self, roll_index: int) -> bool:
        return self.from_roll <= roll_index and (
            self.until_roll is None or roll_index < self.until_roll
        )


class Ending(Struct, frozen=True):
    """The room's `bots` and `shared_seats` when the step `step` ended the match."""

    step: int
    bots: tuple[str, ...]
    shared_seats: tuple[str, ...]


class Room(Struct, frozen=True):
    """A match's state outside the game, derived from its journal."""

    names: dict[str, str] = {}
    bots: tuple[str, ...] = ()
    """The seats that the server's bot plays."""
    key: DiceKey = DiceKey()
    fresh: tuple[journal.FreshDice, ...] = ()
    gallery: bool = True
    """Whether spectators may chat."""
    paused: str | None = None
    """The GM's reason, while the match is paused."""
    disputes: tuple[journal.OpenDispute, ...] = ()
    takeback: journal.Takeback | None = None
    takeback_rev: int = 0
    """The rev of `takeback`. A response quotes it, so it cannot apply to a later request."""
    replaced: dict[str, int] = {}
    """How many times each role's link has been replaced."""
    recoveries: tuple[Recovery, ...] = ()
    """Each restore from a backup. A new one invalidates a client's records from its `rev` on."""
    damage: journal.Cut | None = None
    """The corrupt steps at the end of the live log, until a rewind removes them."""
    link_versions: dict[str, int] = {}
    """The version of each role's link, if it has been replaced. A later link's is greater."""
    shared_seats: tuple[str, ...] = ()
    """The seats that have passed between a person and the bot during play."""
    ending: Ending | None = None
    """The live log's ending, or null while the match is in play."""
    endings: tuple[Ending, ...] = ()
    """Every ending, including those that have been cut."""
    rulings: tuple[journal.StandingRuling, ...] = ()
    """The GM's settlements and restores of live steps. Other rulings are steps by the GM."""
    takeback_tip: int = 0
    """The `tip` of the latest takeback request."""
    takeback_requesters: tuple[str, ...] = ()
    """The seat of each takeback request that was made at `takeback_tip`."""
    generation_changes: tuple[GenerationChange, ...] = ()
    """Each `Rewound.fresh` and `Rewound.kept`, oldest first."""

    @property
    def player_names(self) -> dict[str, str]:
        """`names`, with "bot" for each seat that the bot plays, or played at the end."""
        bot_seats = (self.ending or self).bots
        return self.names | dict.fromkeys(bot_seats, "bot")

    def list_bot_takeovers(self) -> list[BotTakeover]:
        """Return the seats of a finished match that both a person and the bot have held."""
        final_bots = self.ending.bots if self.ending else ()
        # A name also shows that a person held the seat, for an entry that lacks `requested`.
        named_bot_seats = (seat for seat in final_bots if seat in self.names)
        return [
            BotTakeover(seat, self.names.get(seat, ""), seat in final_bots)
            for seat in dict.fromkeys((*(self.ending or self).shared_seats, *named_bot_seats))
        ]

    def select_ending(self, step_rev: int) -> Room:
        """Return the room with the ending of the step `step_rev`, if that step ended the match."""
        ending = next((ending for ending in self.endings if ending.step == step_rev), None)
        return replace(self, ending=ending) if ending else self

    def has_recovered_since(self, epoch: int) -> bool:
        return any(recovery.epoch > epoch for recovery in self.recoveries)

    def has_dispute(self, dispute: journal.OpenDispute) -> bool:
        """Return True if `dispute` is open, or a ruling on it stands."""
        return dispute in self.disputes or any(ruling.dispute == dispute for ruling in self.rulings)

    def list_disputes_after(self, seq: int) -> list[journal.OpenDispute]:
        """Return the disputes that a cut after `seq` closes, or that its re-resolve has settled."""
        return [dispute for dispute in self.disputes if dispute.seq > seq] + [
            ruling.dispute
            for ruling in self.rulings
            if ruling.dispute and ruling.seq == _UNASSIGNED_SEQ
        ]

    def list_rulings_after(self, seq: int) -> list[journal.StandingRuling]:
        """Return the `rulings` that a cut after `seq` overturns."""
        return [ruling for ruling in self.rulings if ruling.seq > seq]

    def count_takeback_requests(self, seat: str, tip_rev: int) -> int:
        """Count the consecutive requests that `seat` has made with `tip_rev` as the last step."""
        return self.takeback_requesters.count(seat) if tip_rev == self.takeback_tip else 0

    def get_required_approvers(self, seats: Iterable[str], requester: str) -> tuple[str, ...]:
        """Return the `seats` that must approve a takeback: all except `requester` and bots.

        A crew that has conceded is included, since the rewind may return it to play.
        """
        return tuple(seat for seat in seats if seat != requester and seat not in self.bots)

    def get_dice_generation(self, roll_index: int, rev: int | None = None) -> int:
        """Return the generation of roll `roll_index`: now, or when the step `rev` was played."""
        for change in reversed(self.generation_changes):
            if change.has_roll(roll_index) and (rev is None or change.rev < rev):
                return change.generation
        return 0


def apply_journal_entry(room: Room, rev: int, entry: journal.JournalEntry) -> Room:
    if (dice_key := _apply_key_entry(room.key, rev, entry)) is not room.key:
        return _update_ending(replace(room, key=dice_key), rev)
    room = _apply_dispute_entry(room, rev, entry)
    return _apply_participant_entry(_apply_arbitration_entry(room, rev, entry), entry)


def _update_ending(room: Room, rev: int) -> Room:
    # The secret is published by the record after the last step, and a rewind commits a new one.
    if room.key.secret is None:
        return replace(room, ending=None)
    if room.ending is not None:
        return room
    ending = Ending(rev - 1, room.bots, room.shared_seats)
    return replace(room, ending=ending, endings=(*room.endings, ending))


def _apply_key_entry(dice_key: DiceKey, rev: int, entry: journal.JournalEntry) -> DiceKey:
    match entry:
        case journal.KeyCommitted(key_number, commitment):
            return DiceKey(key_number, commitment, rev=rev)
        case journal.Contributed(seat, contribution):
            return replace(dice_key, contributions={**dice_key.contributions, seat: contribution})
        case journal.KeyFixed():
            return replace(dice_key, fixed=True)
        case journal.KeyRevealed(secret):
            return replace(dice_key, fixed=True, secret=secret)
    return dice_key


def _apply_dispute_entry(room: Room, rev: int, entry: journal.JournalEntry) -> Room:
    match entry:
        case journal.Disputed(seat, seq, comment, step_rev):
            dispute = journal.OpenDispute(rev, seat, seq, comment, step_rev)
            return replace(room, disputes=(*room.disputes, dispute))
        case journal.Settled():
            return _apply_settlement(room, entry)
        case journal.Rewound(cut):
            return _apply_cut(room, cut)
        case journal.Restored(cut=cut):
            return _apply_restore(_apply_cut(room, cut) if cut else room, entry)
    return room


def _apply_settlement(room: Room, entry: journal.Settled) -> Room:
    dispute = next((dispute for dispute in room.disputes if dispute.number == entry.dispute), None)
    if dispute is None:
        return room
    rulings = room.rulings
    if entry.outcome == "upheld" or entry.outcome == "re-resolved":
        seq = dispute.seq if entry.outcome == "upheld" else _UNASSIGNED_SEQ
        rulings += (journal.StandingRuling(seq, entry.outcome, entry.reason, dispute),)
    disputes = tuple(other for other in room.disputes if other is not dispute)
    return replace(room, disputes=disputes, rulings=rulings)


def _apply_cut(room: Room, cut: journal.Cut) -> Room:
    # A re-resolve's ruling belongs to the corrected step, which is the first after the cut.
    rulings = tuple(
        replace(ruling, seq=cut.after + 1) if ruling.seq == _UNASSIGNED_SEQ else ruling
        for ruling in room.rulings
        if ruling.seq <= cut.after
    )
    return replace(room, rulings=rulings)


def _apply_restore(room: Room, entry: journal.Restored) -> Room:
    settled_numbers = {ruling.dispute.number for ruling in entry.rulings if ruling.dispute}
    disputes = tuple(dispute for dispute in room.disputes if dispute.number not in settled_numbers)
    rulings = room.rulings + entry.rulings
    if entry.seq:
        rulings += (journal.StandingRuling(entry.seq, "restored", entry.reason),)
    room = replace(room, disputes=disputes + entry.disputes, rulings=rulings)
    return room.select_ending(entry.tip)


def _apply_arbitration_entry(room: Room, rev: int, entry: journal.JournalEntry) -> Room:
    match entry:
        case journal.TakebackAsked(takeback):
            requesters = room.takeback_requesters if takeback.tip == room.takeback_tip else ()
            return replace(
                room,
                takeback=takeback,
                takeback_rev=rev,
                takeback_tip=takeback.tip,
                takeback_requesters=(*requesters, takeback.by),
            )
        case journal.TakebackAgreed(seat) | journal.BotSeated(seat, True) if room.takeback:
            remaining_seats = tuple(
                waiting_seat for waiting_seat in room.takeback.waiting_for if waiting_seat != seat
            )
            return replace(room, takeback=replace(room.takeback, waiting_for=remaining_seats))
        case journal.TakebackEnded():
            return replace(room, takeback=None)
        case journal.Rewound():
            return replace(_apply_generations(room, rev, entry), takeback=None, damage=None)
        case journal.Paused(is_paused, reason):
            return replace(room, paused=reason if is_paused else None)
        case journal.Recovered(epoch=epoch, link_versions=link_versions):
            return replace(
                room,
                recoveries=(*room.recoveries, Recovery(rev, epoch)),
                link_versions=room.link_versions | link_versions,
            )
    return room


def _apply_generations(room: Room, rev: int, entry: journal.Rewound) -> Room:
    fresh = (entry.fresh,) if entry.fresh else ()
    changes = tuple(GenerationChange(rev, *astuple(dice)) for dice in (*fresh, *entry.kept))
    return replace(
        room, fresh=room.fresh + fresh, generation_changes=room.generation_changes + changes
    )


def _apply_participant_entry(room: Room, entry: journal.JournalEntry) -> Room:
    match entry:
        case journal.Named(seat, name):
            return replace(room, names={**room.names, seat: name})
        case journal.BotSeated(seat, is_bot):
            room = _record_shared_seat(room, entry)
            other_bot_seats = tuple(bot_seat for bot_seat in room.bots if bot_seat != seat)
            return replace(room, bots=(*other_bot_seats, seat) if is_bot else other_bot_seats)
        case journal.GallerySet(is_open):
            return replace(room, gallery=is_open)
        case journal.LinkReplaced(role, version=version):
            replacement_count = room.replaced.get(role, 0) + 1
            return replace(
                room,
                replaced={**room.replaced, role: replacement_count},
                link_versions={**room.link_versions, role: version or replacement_count},
            )
    return room


def _record_shared_seat(room: Room, entry: journal.BotSeated) -> Room:
    was_bot = entry.seat in room.bots
    is_handover = entry.bot != was_bot and (entry.requested or was_bot)
    if not is_handover or room.ending is not None or entry.seat in room.shared_seats:
        return room
    return replace(room, shared_seats=(*room.shared_seats, entry.seat))
