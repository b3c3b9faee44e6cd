"""Journal entry types: rewinds, dice keys, seats, disputes and chat. They are never rewound."""

from typing import Literal

from msgspec import Struct

RewindKind = Literal["undo", "takeback", "rewind", "re-resolve", "repair"]
DiceOutlook = Literal[
    "unrolled", "same", "fresh", "typed", "partly_typed", "new", "mixed", "unknown"
]


class KeyCommitted(Struct, frozen=True, tag="KeyCommitted"):
    """The server committed to a new dice secret, before any contribution."""

    key: int
    hash: str
    """SHA-256 of the server's secret."""


class Contributed(Struct, frozen=True, tag="Contributed"):
    """A seat added its contribution to the dice key."""

    seat: str
    value: str


class KeyFixed(Struct, frozen=True, tag="KeyFixed"):
    """The dice key is about to be used for its first roll, and accepts no more contributions."""


class KeyRevealed(Struct, frozen=True, tag="KeyRevealed"):
    """The server published the dice secret, so that every roll can be verified."""

    secret: str


class FreshDice(Struct, frozen=True):
    """Rolls from index `from_roll` onward use dice generation `generation`."""

    generation: int
    from_roll: int


class KeptDice(Struct, frozen=True):
    """The cut rolls with `from_roll <= index < until_roll` keep their `generation`."""

    generation: int
    from_roll: int
    until_roll: int


class Cut(Struct, frozen=True):
    """Steps removed from the live log. They form the branch numbered by the entry's rev."""

    after: int
    until: int
    """The removed events are those with `after < seq <= until`."""
    tip: int
    """The rev of the last removed step."""


class OpenDispute(Struct, frozen=True):
    """An unsettled dispute about the live step that ends at `seq`."""

    number: int
    by: str
    seq: int
    comment: str
    step: int = 0
    """As `Disputed.step`."""


class StandingRuling(Struct, frozen=True):
    """A ruling in the journal that cutting the live event `seq` would overturn."""

    seq: int
    outcome: Literal["upheld", "re-resolved", "restored"]
    reason: str
    dispute: OpenDispute | None = None
    """The dispute that the ruling settled. None for a restore."""


class Rewound(Struct, frozen=True, tag="Rewound"):
    """The live log was truncated, and the cut steps archived as a branch."""

    cut: Cut
    reason: str
    """Empty for a player's undo."""
    fresh: FreshDice | None = None
    kind: RewindKind = "rewind"
    dice: DiceOutlook | None = None
    """Whether the cut rolls repeat, for the same actions in the same order. None in version 0.1.

    `unrolled`: none is cut. `same`: all repeat. `fresh`, `typed` and `new` (an earlier key rolled
    them): none does. `mixed` and `unknown` (steps are damaged): some may not.
    `partly_typed`: the bot's may, and typed ones do not.
    """
    kept: tuple[KeptDice, ...] = ()
    """Set if the cut steps were restored after a rewind with fresh dice."""


class Restored(Struct, frozen=True, tag="Restored"):
    """A branch became the live log again. `cut` is set if that displaced any steps."""

    branch: int
    cut: Cut | None
    reason: str
    seq: int = 0
    """The seq of the last restored step. 0 in an entry of version 0.1."""
    disputes: tuple[OpenDispute, ...] = ()
    """The disputes that were cut with the restored steps, and are open again."""
    rulings: tuple[StandingRuling, ...] = ()
    """The rulings on disputes that were cut with the restored steps, and stand again."""
    tip: int = 0
    """The rev of the last restored step. 0 in an entry of version 0.1."""


class Named(Struct, frozen=True, tag="Named"):
    """A seat set its display name."""

    seat: str
    name: str


class BotSeated(Struct, frozen=True, tag="BotSeated"):
    """A seat was handed to the server's bot, or taken back."""

    seat: str
    bot: bool
    reason: str = ""
    requested: bool = False
    """True if a player or the GM asked for it, and false if the match was created with the bot."""


class Said(Struct, frozen=True, tag="Said", omit_defaults=True):
    """A chat message. Where it is redacted, its `name` and `text` are empty."""

    name: str
    text: str
    gallery: bool
    """True for spectators' chat, which is separate from the players' chat."""
    salt: str = ""
    """Random, so that the text cannot be guessed from `digest`. Absent where it is redacted."""
    digest: str = ""
    """In a redacted message that had a salt: the SHA-256 of its salt, name and text."""


class GallerySet(Struct, frozen=True, tag="GallerySet"):
    """The GM enabled or disabled the spectators' chat."""

    open: bool


class Disputed(Struct, frozen=True, tag="Disputed"):
    """A seat opened a dispute. The dispute's number is this entry's rev."""

    seat: str
    seq: int
    comment: str
    step: int = 0
    """The rev of the disputed step. 0 in an entry of version 0.1."""


class Settled(Struct, frozen=True, tag="Settled"):
    """A dispute was closed."""

    dispute: int
    outcome: Literal["upheld", "withdrawn", "rewound", "re-resolved"]
    reason: str
    overturned: bool = False
    """True if the GM had already ruled on the dispute, and a cut has removed that ruling."""


class Takeback(Struct, frozen=True):
    """A request to rewind to the seq `to`, which the roles in `waiting_for` have yet to accept."""

    by: str
    to: int
    reason: str
    fresh_dice: bool
    waiting_for: tuple[str, ...]
    """Seats, and "gm" if the rewind would cut a ruling."""
    tip: int = 0
    """The rev of the last step to cut. 0 in an entry of version 0.1."""
    dice: DiceOutlook | None = None
    """As `Rewound.dice`."""


class TakebackAsked(Struct, frozen=True, tag="TakebackAsked"):
    """A seat requested a takeback."""

    takeback: Takeback


class TakebackAgreed(Struct, frozen=True, tag="TakebackAgreed"):
    """A seat or the GM accepted the pending takeback."""

    seat: str


class TakebackEnded(Struct, frozen=True, tag="TakebackEnded"):
    """The takeback ended without a rewind. An approved takeback ends with `Rewound` instead."""

    outcome: Literal["declined", "withdrawn", "lapsed"]


class Paused(Struct, frozen=True, tag="Paused"):
    """The GM paused or resumed the match."""

    paused: bool
    reason: str


class LinkReplaced(Struct, frozen=True, tag="LinkReplaced"):
    """The GM or the host revoked a role's link and issued a new one."""

    role: str
    reason: str
    version: int = 0
    """The new link's version. If 0, it is the number of times that the link has been replaced."""


class Imported(Struct, frozen=True, tag="Imported"):
    """An unfinished match was imported from another server, without its dice secret."""


class Recovered(Struct, frozen=True, tag="Recovered"):
    """The server was restored from a backup. Later records are lost, and their revs are reused."""

    taken: int
    """The backup's Unix time in milliseconds."""
    epoch: int
    """Greater than any epoch that the lost records reached."""
    secrets: tuple[str, ...]
    """The backup's dice secrets that no other server can still use for rolls."""
    link_versions: dict[str, int] = {}
    """The version of each replaced link, including those that the lost records replaced."""


JournalEntry = (
    KeyCommitted
    | Contributed
    | KeyFixed
    | KeyRevealed
    | Rewound
    | Restored
    | Named
    | BotSeated
    | Said
    | GallerySet
    | Disputed
    | Settled
    | TakebackAsked
    | TakebackAgreed
    | TakebackEnded
    | Paused
    | LinkReplaced
    | Imported
    | Recovered
)


def get_journal_kind(entry: JournalEntry | type[JournalEntry]) -> str:
    """Return the stored `kind` of `entry`: its tag, which renaming its class cannot change."""
    return str(entry.__struct_config__.tag)
