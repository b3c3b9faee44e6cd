"""Server-to-client messages: responses and broadcast updates."""

from typing import Any

from msgspec import Struct

from skirmish_analysis.lab.comparison import SystemComparison
from skirmish_analysis.preview.action_menu import ReachPolygons
from skirmish_analysis.preview.forfeits import Forfeit
from skirmish_analysis.preview.preview import Preview
from skirmish_analysis.review.report import MatchReport
from skirmish_analysis.review.what_if import WhatIfReport
from skirmish_analysis.text.events import TextLine
from skirmish_protocol.event_log.journal import JournalEntry
from skirmish_protocol.event_log.room import Room
from skirmish_protocol.event_log.verification import Verdict
from skirmish_protocol.wire.crew_import import CrewImportResult
from skirmish_protocol.wire.diffs import RawValue
from skirmish_protocol.wire.requests import Settings
from skirmish_rules.catalogue.definitions import Background, CrewRole
from skirmish_rules.commands import Command, Situation
from skirmish_rules.crew import CrewSheet
from skirmish_rules.crews.crew_file import CrewFile
from skirmish_rules.crews.validation import CrewValidationResult
from skirmish_rules.distances import Point
from skirmish_rules.maps.table_plan import TablePlan, TableValidationResult
from skirmish_rules.powers.power import Power
from skirmish_rules.state import Result, State
from skirmish_rules.table.terrain import Table

TRANSIENT_REFUSAL_CODES = ("server_full", "unavailable", "hello_late")
"""Refusals of a connection after which the client should reconnect."""

PackedEvent = tuple[Any, ...]
"""An event's tag followed by its fields. As maps, events make a shot's frame a third larger."""


class Welcome(Struct, frozen=True, tag="Welcome"):
    """The response to a `Hello` with a match's token: a snapshot of the match."""

    match: str
    """The match's id."""
    role: str
    """A seat, "gm" or "spectator"."""
    rev: int
    epoch: int
    seq: int
    head: str
    """The hash of the record chain at `rev`."""
    state: State
    room: Room
    present: dict[str, int]
    """The number of connections, by role."""
    conditions: dict[str, list[str]] = {}
    """Text descriptions of each figure's condition, by id. Empty without `Hello.words`."""


class HostWelcome(Struct, frozen=True, tag="HostWelcome"):
    """The response to a `Hello` with the host's token."""


class Stepped(Struct, frozen=True, tag="Stepped", omit_defaults=True):
    """A committed step: the events of one command."""

    rev: int
    epoch: int
    seq: int
    by: str
    """The role that sent the command."""
    events: list[PackedEvent]
    diff: RawValue | None = None
    """The diff of the state. Absent in a `Page`."""
    words: list[TextLine] | None = None
    """The step's description. Absent without `Hello.words`."""


class Noted(Struct, frozen=True, tag="Noted", omit_defaults=True):
    """A committed journal entry."""

    rev: int
    epoch: int
    seq: int
    by: str
    """The role that wrote the entry."""
    at: int
    """The time of the entry, in milliseconds since the Unix epoch."""
    entry: JournalEntry
    diff: RawValue | None = None
    """The diff of the state. Absent in a `Page`."""
    room: RawValue | None = None
    """The diff of the room. Absent in a `Page`."""
    words: list[TextLine] | None = None
    """The entry's description. Absent without `Hello.words`."""


class Described(Struct, frozen=True, tag="Described"):
    """A change to `Welcome.conditions`, sent just before the updates that cause it."""

    diff: RawValue
    """The diff of the conditions."""


class Heartbeat(Struct, frozen=True, tag="Heartbeat"):
    """The match's current rev, sent periodically and after journal entries."""

    rev: int
    head: str
    """The hash of the record chain at `rev`."""


class Presence(Struct, frozen=True, tag="Presence"):
    """A change in who is connected."""

    present: dict[str, int]
    """The number of connections, by role."""


class Pinged(Struct, frozen=True, tag="Pinged"):
    """A point that a role highlighted with `Ping`."""

    by: str
    at: Point


class Refused(Struct, frozen=True, tag="Refused", omit_defaults=True):
    """The error response to any frame."""

    id: str | None
    """Null if the frame had no readable id, or if the connection itself is refused."""
    code: str
    """A stable identifier of the cause."""
    message: str
    """An explanation to show to the user."""
    sides: int | None = None
    """With the code `dice_needed`: the number of sides of the die to roll next."""


class Response(Struct, frozen=True):
    """A successful response to the request with the same `id`."""

    id: str


class Done(Response, frozen=True, tag="Done"):
    """The write is on disk, and its updates were sent before this response."""

    rev: int
    epoch: int
    seq: int


class Actions(Response, frozen=True, tag="Actions"):
    """The legal commands of a seat at the position (`epoch`, `seq`)."""

    epoch: int
    seq: int
    actions: list[Command]
    """Each can be sent as `Act.command`. A few suggested moves stand for all moves."""
    labels: list[str]
    """One description for each action. Empty without `Hello.words`."""
    able: list[str]
    """The ids of the figures that can be given a command."""
    can_move: list[str]
    """The ids of the figures that can move."""
    can_power_move: list[str]
    """The ids of the figures that can make a power move."""
    can_undo: bool
    forfeits: list[Forfeit] = []
    """The commands other than moves that deserve a confirmation. Empty without `Hello.words`."""
    figure: str | None = None
    """With `GetActions.menu`: the id of the figure whose commands are listed, if any can act."""
    chances: list[float | None] = []
    """With `GetActions.menu`: for each action, the probability that its attack hits or its roll
    succeeds. None if it has no roll, or is a power, an area attack or split fire."""
    reach: ReachPolygons | None = None
    """With `GetActions.menu`: where the next move of `figure` can end, if it can move."""


class Previewed(Response, frozen=True, tag="Previewed"):
    """The response to `GetPreview`."""

    preview: Preview


class Reach(Response, frozen=True, tag="Reach"):
    """The area in which a figure's next move can end."""

    allowance: int
    """The maximum cost of the move, in thousandths of an inch."""
    rings: list[list[Point]]
    """The closed outlines of the area and of its holes."""


class ArchivedStep(Struct, frozen=True):
    """A step that is no longer on the live log."""

    step: Stepped
    branch: int
    """The branch that holds the step."""
    after: int
    """The seq of its last ancestor on the live log."""


class PastState(Response, frozen=True, tag="PastState"):
    """The state after an earlier step."""

    epoch: int
    seq: int
    state: State
    conditions: dict[str, list[str]] = {}
    """Text descriptions of each figure's condition, by id. Empty without `Hello.words`."""
    archived: ArchivedStep | None = None
    """Set if `GetState.rev` names a step that has been cut."""


class StepSummary(Struct, frozen=True):
    """A step in one line."""

    rev: int
    seq: int
    text: str
    ruling: bool
    """Whether the GM made the step."""


class CutPreview(Response, frozen=True, tag="CutPreview"):
    """What a cut would do now."""

    token: str
    """Send it as the write's `preview`, so that the write does exactly this or is refused."""
    step_count: int
    """The number of live steps that would be cut."""
    steps: list[StepSummary]
    """Those steps, oldest first. Of more than 1,000, rulings are listed in preference."""
    rulings: list[str]
    """Each of `room.rulings` that would be overturned."""
    disputes: list[str]
    """A sentence for each dispute that would be settled or reopened."""
    needs_gm: bool
    """Whether a ruling would be cut, so that a takeback needs the GM's consent."""
    damaged_event_count: int
    """The number of cut events that cannot be read. A branch that has any cannot be restored."""
    dice: str = ""
    """What will happen to the dice. Empty for a restore, which rolls nothing again."""
    can_choose_dice: bool = False
    """Whether `fresh_dice` makes a difference."""


class Page(Response, frozen=True, tag="Page"):
    """A page of stored records, without diffs."""

    epoch: int
    """Pages of the live log are consistent only if they have the same epoch."""
    updates: list[Stepped | Noted]
    more: bool
    """Whether another page follows."""


class Review(Response, frozen=True, tag="Review"):
    """The details of one step."""

    after: int
    """The seq to rewind to in order to cut the step."""
    seq: int
    """The seq of the step's last event."""
    before: State
    """The state before the step."""
    words: list[TextLine]
    preview: Preview | None
    situation: Situation | None
    """Set for a shot or a fight, which can be re-resolved."""
    second: Situation | None
    """The situation of a weapon's second shot."""
    systems: dict[str, list[TextLine]]
    """The outcome of the step's attacks under each damage system, by name."""
    caught: dict[str, Situation]
    """The situation of each figure under a blast or flame, by id. `ReResolve` can set it."""
    throw: int | None
    """Set for a grenade: the current correction to its landing roll."""


class Compared(Response, frozen=True, tag="Compared"):
    """The response to `GetWhatIf`."""

    what_if: WhatIfReport


class Reported(Response, frozen=True, tag="Reported"):
    """The response to `GetReport`."""

    report: MatchReport


class Exported(Response, frozen=True, tag="Exported"):
    """One part of a match record."""

    text: str
    next: int | None
    """The next request's `after`, or null after the last part."""


class Verified(Response, frozen=True, tag="Verified"):
    """The response to `VerifyRecord`."""

    verdict: Verdict


class Uploaded(Response, frozen=True, tag="Uploaded"):
    """The chunk was received."""


class Tokens(Struct, frozen=True):
    """The token of each role. A link is the server's base URL, "#" and a token."""

    gm: str
    seats: dict[str, str]
    spectator: str


class Links(Response, frozen=True, tag="Links", omit_defaults=True):
    """A match's id and tokens."""

    match: str
    tokens: Tokens
    verdict: Verdict | None = None
    """The imported record's verdict. Absent for other requests, and for a retried import."""


class SpectatorLink(Response, frozen=True, tag="SpectatorLink"):
    """The response to `GetSpectatorLink`."""

    token: str


class TableChoice(Struct, frozen=True):
    """A stock table."""

    about: str
    """A description for players."""
    table: Table
    seats: list[int] = []
    """The seat counts that the table supports."""


class Catalogue(Response, frozen=True, tag="Catalogue"):
    """The choices for a new match."""

    systems: dict[str, str]
    """The description of each damage system, by name."""
    crews: dict[str, CrewSheet]
    tables: dict[str, TableChoice]
    roles: list[str]
    creatures: dict[str, str] = {}
    """The display name of each kind of creature."""


class MapRead(Response, frozen=True, tag="MapRead"):
    """A parsed map and its validation result."""

    plan: TablePlan
    survey: TableValidationResult


class Planned(Response, frozen=True, tag="Planned"):
    """The response to `GetPlan` and `GetStockPlan`."""

    plan: TablePlan


class CrewBook(Response, frozen=True, tag="CrewBook"):
    """The definitions from which a crew is built."""

    roles: dict[str, CrewRole]
    backgrounds: dict[str, Background]
    slots: dict[str, int]
    """The number of gear slots that each item takes, by name."""
    powers: dict[str, Power]
    stock: list[CrewFile]


class FieldedCrew(Response, frozen=True, tag="FieldedCrew"):
    """The response to `GetFieldedCrew`."""

    crew: CrewFile
    sheet: CrewSheet
    """The sheet of `crew`, without house rules."""
    stock: str | None
    """The crew's key in `Catalogue.crews`, or None unless it is an unchanged stock crew."""


class Appraised(Response, frozen=True, tag="Appraised"):
    """The response to `CheckCrew`."""

    appraisal: CrewValidationResult


class HouseRulesChecked(Response, frozen=True, tag="HouseRulesChecked"):
    """The response to `CheckHouseRules`."""

    round_limit: int | None
    """None if the house rules do not override `Settings.round_limit`."""


class CrewRead(Response, frozen=True, tag="CrewRead"):
    """The response to `ReadCrew`."""

    reading: CrewImportResult


class Lab(Response, frozen=True, tag="Lab"):
    """The response to `GetLab`."""

    comparison: SystemComparison


class Summary(Struct, frozen=True):
    """A match's progress."""

    crews: dict[str, str]
    """The crew's name, by seat."""
    names: dict[str, str]
    """The player's name, by seat."""
    round: int
    result: Result | None
    replaced: dict[str, int]
    """The number of times that the link was replaced, by role."""
    notes: tuple[str, ...] = ()
    """Sentences that qualify `result`: an ending by the GM, a no-show or a bot's takeover."""


class Listing(Struct, frozen=True):
    """One match in the host's list."""

    match: str
    created: int
    """The creation time, in milliseconds since the Unix epoch."""
    settings: Settings
    summary: Summary
    tokens: Tokens


class Matches(Response, frozen=True, tag="Matches"):
    """A page of the server's matches, newest first."""

    matches: list[Listing]
    more: bool
    """Whether another page follows."""


class Deleted(Response, frozen=True, tag="Deleted"):
    """The response to `DeleteMatch`."""


class HostLink(Response, frozen=True, tag="HostLink"):
    """The response to `ReplaceHostLink`."""

    token: str


class Webhook(Response, frozen=True, tag="Webhook"):
    """The status of a match's webhook."""

    service: str | None
    """The host name of the webhook's URL, or null if the match has no webhook."""
    failure: str | None
    """Why the latest message was not delivered, or null."""


UpdateMessage = Stepped | Noted
ServerMessage = (
    Welcome
    | HostWelcome
    | UpdateMessage
    | Described
    | Heartbeat
    | Presence
    | Pinged
    | Refused
    | Done
    | Actions
    | Previewed
    | Reach
    | PastState
    | CutPreview
    | Page
    | Review
    | Compared
    | Reported
    | CrewBook
    | FieldedCrew
    | Appraised
    | HouseRulesChecked
    | CrewRead
    | Exported
    | Uploaded
    | Verified
    | Links
    | SpectatorLink
    | Catalogue
    | Lab
    | MapRead
    | Planned
    | Matches
    | Deleted
    | HostLink
    | Webhook
)
