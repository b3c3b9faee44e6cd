"""Client-to-server messages. All but `Hello` and `Ping` get exactly one response."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skirmish_analysis.lab.duel import DuelConfig
from skirmish_protocol import PROTOCOL_VERSION
from skirmish_protocol.wire.map_file import MapFile, Scale
from skirmish_rules.commands import Command, Modifier, Name, Ruling, Situation, Situations
from skirmish_rules.crews.crew_file import CrewFile
from skirmish_rules.distances import Point
from skirmish_rules.options import Mode, RoundLimit

MAX_TYPED_DICE = 256
MAX_PLAYER_NAME_LENGTH = 32
MAX_TEXT_LENGTH = 500
MAX_WEBHOOK_URL_LENGTH = 1000

NonNegativeInt = Annotated[int, Meta(ge=0, lt=2**53)]
TypedFaces = Annotated[tuple[NonNegativeInt, ...], Meta(max_length=MAX_TYPED_DICE)]
PlayerName = Annotated[str, Meta(max_length=MAX_PLAYER_NAME_LENGTH)]
SeatCount = Annotated[int, Meta(ge=1, le=4)]
WebhookUrl = Annotated[str, Meta(max_length=MAX_WEBHOOK_URL_LENGTH)]
ShortText = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
PreviewToken = Annotated[str, Meta(max_length=64)]
CutKind = Literal["rewind", "takeback", "re-resolve", "restore"]


class _ClientStruct(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Base of every struct that a client sends."""


class Hello(_ClientStruct, frozen=True, tag="Hello"):
    """Authenticate the connection. It must be the first frame."""

    token: Annotated[str, Meta(max_length=200)]
    """The link's fragment, up to any `@`."""
    words: bool = False
    """Whether updates and actions also carry text descriptions."""
    protocol: int = PROTOCOL_VERSION
    client: Annotated[str, Meta(max_length=32)] = ""
    """A random id, repeated on reconnecting so that the server closes the old connection."""


class Ping(_ClientStruct, frozen=True, tag="Ping"):
    """Highlight a point on the table for every connection. It is not stored or answered."""

    at: Point


class Request(_ClientStruct, frozen=True):
    """A message that gets exactly one response with the same `id`."""

    id: Annotated[str, Meta(min_length=1, max_length=64)]
    """A write is applied once per id and role, however often it is sent."""


class ExpensiveRequest(Request, frozen=True):
    """A request that may take seconds. Each link runs one at a time, beside other queries."""


class EpochScopedRequest(Request, frozen=True):
    """A write that is refused as `stale` unless `epoch` is the match's current epoch."""

    epoch: NonNegativeInt


class Act(EpochScopedRequest, frozen=True, tag="Act"):
    """Execute a player's command or a GM's ruling."""

    command: Command | Ruling
    dice: TypedFaces = ()
    """The faces rolled so far for this command, in a match with typed dice."""
    seq: NonNegativeInt | None = None
    """The seq at which the command was chosen. It is `stale` after that turn, or if repeated."""
    dry_run: bool = False
    """With typed dice: change nothing, and refuse with `dice_complete` instead of succeeding."""


class AddFigure(EpochScopedRequest, frozen=True, tag="AddFigure"):
    """Add a figure to a seat's crew, as a ruling."""

    seat: Name
    role: Name
    """One of `Catalogue.roles`, such as "Trooper"."""
    name: PlayerName
    reason: ShortText
    at: Point | None = None


class ChooseCrew(EpochScopedRequest, frozen=True, tag="ChooseCrew"):
    """Field a stock crew."""

    crew: Name
    """A key of `Catalogue.crews`."""


class BringCrew(EpochScopedRequest, frozen=True, tag="BringCrew"):
    """Field a custom crew."""

    crew: CrewFile
    ask_gm: bool = False
    """Submit the crew even if it has faults. It then waits for the GM's `JudgeCrew`."""


class Undo(EpochScopedRequest, frozen=True, tag="Undo"):
    """Cut the sender's own latest steps from the live log."""

    to: NonNegativeInt | None = None
    """The seq to truncate the log to. By default, one step is cut."""
    seq: NonNegativeInt | None = None
    """The seq of the latest step to cut. The request is `stale` if the log ends elsewhere."""


class Rewind(EpochScopedRequest, frozen=True, tag="Rewind"):
    """Truncate the live log, archiving the cut steps as a branch."""

    to: NonNegativeInt
    """The seq of the last step to keep."""
    reason: ShortText
    fresh_dice: bool = False
    """Whether later rolls use new dice instead of repeating the cut ones."""
    preview: PreviewToken | None = None
    """The `token` of the confirmed `CutPreview`. The request is `stale` if that is out of date."""


class Restore(EpochScopedRequest, frozen=True, tag="Restore"):
    """Make an archived branch the live log again."""

    branch: NonNegativeInt
    """The rev of the journal entry that cut the branch."""
    reason: ShortText
    preview: PreviewToken | None = None
    """As `Rewind.preview`."""


class Dispute(EpochScopedRequest, frozen=True, tag="Dispute"):
    """Open a dispute about a step."""

    seq: NonNegativeInt
    """The seq of any event in the step."""
    comment: ShortText
    rev: NonNegativeInt | None = None
    """The step's rev. The request is `stale` unless that step is live at `seq`."""


class Settle(Request, frozen=True, tag="Settle"):
    """Close a dispute: the GM upholds the step, or the player who opened it withdraws."""

    dispute: NonNegativeInt
    """The dispute's `number` in `room.disputes`."""
    reason: ShortText = ""
    epoch: NonNegativeInt | None = None
    """Guards against a restored backup, after which `dispute` may name another dispute."""


class ReResolve(EpochScopedRequest, frozen=True, tag="ReResolve"):
    """Rewind to just before an attack, and resolve it again with the same dice."""

    seq: NonNegativeInt
    situation: Situation | None
    """For a shot, a fight, or every figure under a blast or flame. Null keeps the original."""
    reason: ShortText
    dice: TypedFaces = ()
    """Any further faces that the attack needs, in a match with typed dice."""
    second: Situation | None = None
    """For a weapon's second shot. Null keeps the original."""
    caught: Situations = {}
    """Situations for single figures under a blast or flame, by figure id."""
    throw: Modifier | None = None
    """The modifier to a grenade's landing roll. It replaces any earlier correction."""
    dry_run: bool = False
    """As `Act.dry_run`."""
    preview: PreviewToken | None = None
    """As `Rewind.preview`."""


class AskTakeback(EpochScopedRequest, frozen=True, tag="AskTakeback"):
    """Ask the other players to agree to a rewind, and the GM too if it would cut a ruling."""

    to: NonNegativeInt
    """The seq of the last step to keep."""
    reason: ShortText
    fresh_dice: bool = False
    """Whether later rolls use new dice instead of repeating the cut ones."""
    preview: PreviewToken | None = None
    """As `Rewind.preview`."""


class AnswerTakeback(EpochScopedRequest, frozen=True, tag="AnswerTakeback"):
    """Accept or decline a takeback. Its requester withdraws it by declining."""

    takeback: NonNegativeInt
    """The value of `room.takeback_rev`."""
    agree: bool
    preview: PreviewToken | None = None
    """As `Rewind.preview`."""


class Pause(Request, frozen=True, tag="Pause"):
    """Pause or resume the match."""

    paused: bool
    reason: ShortText = ""


class ReplaceLink(Request, frozen=True, tag="ReplaceLink"):
    """Revoke a role's link and issue a new one."""

    role: Name
    reason: ShortText


class Contribute(Request, frozen=True, tag="Contribute"):
    """Add the seat's random contribution to the dice key."""

    key: NonNegativeInt
    """The value of `room.key.number`."""
    value: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    """32 random lower-case hexadecimal digits."""


class TakeName(Request, frozen=True, tag="TakeName"):
    """Set the display name of the sender's seat."""

    name: PlayerName


class SeatBot(Request, frozen=True, tag="SeatBot"):
    """Hand a seat to the server's bot, or take it back."""

    seat: Name
    bot: bool = True
    reason: ShortText = ""


class Say(Request, frozen=True, tag="Say"):
    """Send a chat message."""

    text: ShortText
    name: PlayerName = ""
    """A spectator's display name, since all spectators share one link."""
    gallery: bool = False
    """For the GM: whether to write to the spectators' chat instead of the players'."""


class SetGallery(Request, frozen=True, tag="SetGallery"):
    """Enable or disable the spectators' chat."""

    open: bool


class MenuOptions(_ClientStruct, frozen=True):
    """Limits `Actions` to one figure and its crew, and adds that figure's odds and reach."""

    figure: Name | None = None
    """If it is omitted or cannot be given a command, the first figure that can is listed."""
    moves: bool = False
    """Whether to list suggested moves, which cost more than all the other commands."""
    with_power: bool | None = None
    """Which reach to compute for a figure that has both moves. By default, the power move's only
    after the power."""


class GetActions(Request, frozen=True, tag="GetActions"):
    """List the legal commands of the sender's seat."""

    seat: Name | None = None
    """For the GM: the seat to list commands for."""
    menu: MenuOptions | None = None
    """If it is omitted, the commands of every figure are listed."""


class GetPreview(Request, frozen=True, tag="GetPreview"):
    """Compute a command's odds, modifiers, sight lines or path, without rolling dice."""

    command: Command
    seat: Name | None = None
    """For the GM: the seat that would send the command."""


class GetReach(Request, frozen=True, tag="GetReach"):
    """Compute the area in which a figure's next move can end."""

    figure: Name
    with_power: bool = False


class GetState(Request, frozen=True, tag="GetState"):
    """Fetch the state after the last step that ends at or before `seq`."""

    seq: NonNegativeInt
    rev: NonNegativeInt | None = None
    """The rev of the step that ends at `seq`. It selects that step even if it has been cut."""
    epoch: NonNegativeInt | None = None
    """With `rev`: the step's own epoch, because a restored backup reuses revs."""


class GetHistory(Request, frozen=True, tag="GetHistory"):
    """Fetch a page of the live log's steps."""

    after: NonNegativeInt = 0
    """Include only steps that end after this seq."""
    until: NonNegativeInt | None = None
    """Include only steps that end at or before this seq."""


class GetUpdates(Request, frozen=True, tag="GetUpdates"):
    """Fetch a page of all records in rev order, cut steps included."""

    after: NonNegativeInt = 0
    """Include only records after this rev."""
    steps: bool = True
    """False returns only journal entries."""
    until: NonNegativeInt | None = None
    """Include only records up to this rev."""


class GetBranch(Request, frozen=True, tag="GetBranch"):
    """Fetch a page of the steps that restoring a branch would bring back."""

    branch: NonNegativeInt
    after: NonNegativeInt = 0
    """Include only steps that end after this seq."""


class GetCutPreview(Request, frozen=True, tag="GetCutPreview"):
    """Fetch what a rewind, takeback, re-resolve or restore would cut and settle."""

    epoch: NonNegativeInt
    """The request is `stale` unless this is the match's current epoch."""
    kind: CutKind
    """All but "takeback" are for the GM."""
    target: NonNegativeInt
    """`Rewind.to`, `AskTakeback.to`, `ReResolve.seq` or `Restore.branch`, according to `kind`."""
    fresh_dice: bool = False
    """As in `Rewind` and `AskTakeback`."""


class GetReview(Request, frozen=True, tag="GetReview"):
    """Fetch the details of one step."""

    seq: NonNegativeInt
    """The seq of any event in the step."""


class GetWhatIf(ExpensiveRequest, frozen=True, tag="GetWhatIf"):
    """Replay the match under another damage system, with the same dice."""

    system: Name


class GetReport(ExpensiveRequest, frozen=True, tag="GetReport"):
    """Fetch the match's statistics."""


class Export(Request, frozen=True, tag="Export"):
    """Fetch one part of the match record."""

    after: NonNegativeInt = 0
    """0 for the first part, and then the previous response's `next`."""
    with_chat: bool = False
    """Whether to include the chat that this role may read. The same for every part."""


class Fork(ExpensiveRequest, frozen=True, tag="Fork"):
    """Create a new match from the state at `seq`."""

    epoch: NonNegativeInt
    seq: NonNegativeInt
    system: Name | None = None
    """The new match's damage system. By default, this match's."""


class GetLinks(Request, frozen=True, tag="GetLinks"):
    """Fetch the token of every role."""


class GetSpectatorLink(Request, frozen=True, tag="GetSpectatorLink"):
    """Fetch the spectator token, so that any role can share the match without its own link."""


class GetCatalogue(Request, frozen=True, tag="GetCatalogue"):
    """List the damage systems, stock crews, stock tables and roles."""


class GetCrewBook(Request, frozen=True, tag="GetCrewBook"):
    """Fetch the definitions from which a crew is built."""


class GetFieldedCrew(Request, frozen=True, tag="GetFieldedCrew"):
    """Fetch the crew of the sender's seat, as a crew file."""


class CheckCrew(Request, frozen=True, tag="CheckCrew"):
    """Validate a crew and compute its cost."""

    crew: CrewFile


class CheckHouseRules(Request, frozen=True, tag="CheckHouseRules"):
    """Validate house rules, and report the settings of a new match that they override."""

    house_rules: str
    """The text of a house rules TOML file."""


class ReadCrew(ExpensiveRequest, frozen=True, tag="ReadCrew"):
    """Parse the uploaded crew file."""

    size: NonNegativeInt
    """The upload's length in bytes."""
    name: ShortText = ""
    """The file name."""


class GetLab(ExpensiveRequest, frozen=True, tag="GetLab"):
    """Compare every damage system for two fighters."""

    fighters: DuelConfig


class SeatPlan(_ClientStruct, frozen=True):
    """One seat of a new match."""

    crew: Name | None = None
    """A stock crew's name. By default, each seat has a different one."""
    bot: bool = False


class Settings(_ClientStruct, frozen=True):
    """The settings of a new match."""

    system: Name = "margin"
    seats: tuple[SeatPlan, ...] = (SeatPlan(), SeatPlan())
    table: Name | None = None
    mode: Mode = "refereed"
    typed_dice: bool = False
    round_limit: RoundLimit = 10
    house_rules: str = ""
    """The text of a house rules TOML file."""


class MapUpload(_ClientStruct, frozen=True):
    """A reference to the map file that this connection has uploaded."""

    size: NonNegativeInt
    """The upload's length in bytes."""
    name: ShortText = ""
    """The file name."""
    scale: Scale = Scale()
    windows_as_doors: bool = False
    """Whether to import every window as an open door."""
    strict: bool = False
    """Whether a door that leads nowhere, or unreachable loot, is a fault instead of repaired."""

    @classmethod
    def from_file(cls, map_file: MapFile) -> MapUpload:
        return cls(
            len(map_file.data),
            map_file.name,
            map_file.scale,
            map_file.windows_as_doors,
            map_file.strict,
        )


class ReadMap(ExpensiveRequest, frozen=True, tag="ReadMap"):
    """Parse and validate the uploaded map. Nothing is stored."""

    map: MapUpload
    seats: SeatCount = 2


class GetStockPlan(Request, frozen=True, tag="GetStockPlan"):
    """Fetch a stock table as a table plan."""

    table: Name
    seats: SeatCount = 2


class GetPlan(Request, frozen=True, tag="GetPlan"):
    """Fetch the match's table as a table plan."""


class SetTable(ExpensiveRequest, frozen=True, tag="SetTable"):
    """Replace the match's table with the uploaded map, during set-up."""

    map: MapUpload
    reason: ShortText


class CreateMatch(Request, frozen=True, tag="CreateMatch"):
    """Create a match. The same `id` always gives the same match."""

    settings: Settings = Settings()
    map: MapUpload | None = None
    table_from: Name | None = None
    """The id of a match whose table is reused."""
    webhook: WebhookUrl | None = None
    """The URL is a secret, so it is not part of `settings`, which are listed and copied."""
    crews_from: Name | None = None
    """The id of a match whose crews, as first mustered, take the same seats."""
    crews: dict[Name, CrewFile] = {}
    """Players' own crews, by seat. One with faults needs the GM's approval before it is ready."""


class Upload(Request, frozen=True, tag="Upload"):
    """Append a chunk to this connection's upload."""

    offset: NonNegativeInt
    """The chunk's offset in bytes. 0 starts a new upload."""
    data: bytes


class ImportMatch(ExpensiveRequest, frozen=True, tag="ImportMatch"):
    """Create a match from the uploaded match record."""

    size: NonNegativeInt
    """The upload's length in bytes."""


class VerifyRecord(ExpensiveRequest, frozen=True, tag="VerifyRecord"):
    """Verify the uploaded match record."""

    size: NonNegativeInt
    """The upload's length in bytes."""
    head: Name | None = None
    """A hash, or at least its first 12 digits, that the record's chain must contain."""


class ListMatches(Request, frozen=True, tag="ListMatches"):
    """Fetch a page of the server's matches, newest first."""

    skip: NonNegativeInt = 0
    """The number of matches to skip."""


class DeleteMatch(Request, frozen=True, tag="DeleteMatch"):
    """Delete a match permanently."""

    match: Name


class ReplaceHostLink(Request, frozen=True, tag="ReplaceHostLink"):
    """Revoke the host link and issue a new one. Only this connection stays open."""


class ReplaceMatchLinks(Request, frozen=True, tag="ReplaceMatchLinks"):
    """Revoke every link of a match and issue new ones."""

    match: Name


class SetWebhook(Request, frozen=True, tag="SetWebhook"):
    """Set or remove a match's webhook."""

    match: Name
    url: WebhookUrl | None = None
    """Null removes the webhook."""


class GetWebhook(Request, frozen=True, tag="GetWebhook"):
    """Fetch the status of a match's webhook."""

    match: Name


class TestWebhook(ExpensiveRequest, frozen=True, tag="TestWebhook"):
    """Post a test message to a match's webhook."""

    match: Name


WriteRequest = (
    Act
    | AddFigure
    | SetTable
    | Dispute
    | Settle
    | ReResolve
    | AskTakeback
    | AnswerTakeback
    | Pause
    | ReplaceLink
    | ChooseCrew
    | BringCrew
    | Undo
    | Rewind
    | Restore
    | Contribute
    | TakeName
    | SeatBot
    | Say
    | SetGallery
)
CutRequest = Rewind | Restore | ReResolve | AskTakeback | AnswerTakeback
QueryRequest = (
    GetActions
    | GetPreview
    | GetReach
    | GetState
    | GetHistory
    | GetUpdates
    | GetBranch
    | GetCutPreview
    | GetReview
    | GetWhatIf
    | GetReport
    | GetCrewBook
    | GetFieldedCrew
    | CheckCrew
    | CheckHouseRules
    | ReadCrew
    | Export
    | Fork
    | GetLinks
    | GetSpectatorLink
    | GetCatalogue
    | GetLab
    | ReadMap
    | GetPlan
    | GetStockPlan
)
HostRequest = (
    CreateMatch
    | Upload
    | ImportMatch
    | VerifyRecord
    | ListMatches
    | DeleteMatch
    | ReplaceHostLink
    | ReplaceMatchLinks
    | SetWebhook
    | GetWebhook
    | TestWebhook
)
ClientMessage = Hello | Ping | WriteRequest | QueryRequest | HostRequest
