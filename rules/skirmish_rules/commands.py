"""Commands: the actions that a player, the GM or the server can request.

Tags are stored, so each is declared explicitly and never changes. A `figure` field is the id of the
acting figure, or in a ruling the affected one. Points are in thousandths of an inch.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skirmish_rules.crew import CrewSheet, Profile
from skirmish_rules.damage.body_areas import Area
from skirmish_rules.distances import Point
from skirmish_rules.figure import Status, Wound
from skirmish_rules.table.terrain import Layout, Table

MAX_WAYPOINTS = 32
MAX_TARGETS = 12
MAX_SITUATION_OVERRIDES = 128

Name = Annotated[str, Meta(max_length=64)]
Count = Annotated[int, Meta(ge=0, le=20)]
Modifier = Annotated[int, Meta(ge=-20, le=20)]
Names = Annotated[tuple[Name, ...], Meta(max_length=MAX_TARGETS)]
Cover = Literal["none", "light", "heavy"]


class _Command(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Base class that sets the encoding options of every command."""


class Situation(_Command, frozen=True):
    """An attack's modifiers: measured on the table, or supplied in open play or by the GM."""

    cover: Cover = "none"
    """The target's cover."""
    between: Count = 0
    """The number of terrain pieces and figures in the way, excluding the one that gives cover."""
    moved: bool = False
    """Whether the attacker has moved in this activation."""
    cleared_jam: bool = False
    """Whether the attacker has cleared a jam in this activation."""
    support: Modifier = 0
    """The number of figures supporting the attacker, minus the number supporting the target."""
    attack: Modifier = 0
    """An extra modifier to the attacker's roll."""
    defence: Modifier = 0
    """An extra modifier to the target's roll."""


Situations = Annotated[dict[Name, Situation], Meta(max_length=MAX_SITUATION_OVERRIDES)]
"""Overrides of a command's `situation` for figures under a blast or flame, by figure id."""


class Deploy(_Command, frozen=True, tag="Deploy"):
    """Place figures in the seat's deployment zone during setup."""

    places: dict[Name, Point] = {}
    """Points by figure id. If empty, every undeployed figure is placed automatically."""


class Ready(_Command, frozen=True, tag="Ready"):
    """Declare the seat's setup complete. The match starts when every crew is ready."""


class Move(_Command, frozen=True, tag="Move"):
    """Move a figure to the point `to`. A loot carrier that reaches an edge leaves the table."""

    figure: Name
    to: Point
    via: Annotated[tuple[Point, ...], Meta(max_length=MAX_WAYPOINTS)] = ()
    """Intermediate waypoints. If empty, the lowest-cost path is used."""
    with_power: bool = False
    """Whether this is the free move that precedes or follows a power."""


class Shoot(_Command, frozen=True, tag="Shoot"):
    """Fire a gun at the enemy figure `target`."""

    figure: Name
    target: Name
    weapon: Name | None = None
    """The gun's name. Defaults to the usable gun in range with the highest damage."""
    situation: Situation | None = None
    called: Area | None = None
    """The body area aimed at, in a damage system with called shots."""
    second: Name | None = None
    """The target of a second shot, for a gun with split fire. May equal `target`."""
    among: Names = ()
    """In open play, the other figures in the target's melee."""
    second_situation: Situation | None = None
    """The second shot's modifiers. Defaults to `situation`."""


class Throw(_Command, frozen=True, tag="Throw"):
    """Throw or launch a grenade at the point `at` or, in open play, at the figures `targets`."""

    figure: Name
    at: Point | None = None
    smoke: bool = False
    """Whether the grenade creates smoke instead of a blast."""
    weapon: Name | None = None
    """The weapon's name. Defaults to the usable grenade weapon in range with the highest damage."""
    targets: Names = ()
    situation: Situation | None = None
    unseen: bool = False
    """In open play, whether the thrower has no line of sight to the aim point."""
    caught: Situations = {}
    """Overrides of `situation`, by figure id."""
    throw: Modifier = 0
    """An extra modifier to the landing roll."""


class Catch(_Command, frozen=True, tag="Catch"):
    """Resolve a pending `Scatter` by naming the figures in the grenade's blast as `targets`."""

    figure: Name
    targets: Names = ()
    situation: Situation | None = None
    """If omitted, the throw's `situation` and its overrides apply."""
    caught: Situations = {}
    """Overrides of `situation`, by figure id."""


class Flame(_Command, frozen=True, tag="Flame"):
    """Fire a flamethrower toward the point `at` or, in open play, at the figures `targets`."""

    figure: Name
    at: Point | None = None
    targets: Names = ()
    situation: Situation | None = None
    caught: Situations = {}
    """Overrides of `situation`, by figure id."""


class Fight(_Command, frozen=True, tag="Fight"):
    """Attack the enemy figure `target` in melee."""

    figure: Name
    target: Name
    situation: Situation | None = None


class FollowUp(_Command, frozen=True, tag="FollowUp"):
    """Resolve a pending `Victory`: the winner stays, steps back or pushes the loser."""

    figure: Name
    choice: Literal["stay", "step_back", "push"]


class ActivateGroup(_Command, frozen=True, tag="ActivateGroup"):
    """Activate a leader with `soldiers`: all of them move, then each takes its second action."""

    figure: Name
    soldiers: Names


class GiveOrder(_Command, frozen=True, tag="GiveOrder"):
    """Set a figure's standing order. It costs no action and is allowed out of turn."""

    figure: Name
    forces_combat: bool
    """Whether the figure intercepts enemies that move past it."""


class UseDoor(_Command, frozen=True, tag="UseDoor"):
    """Open `door` if it is closed, or close it if it is open."""

    figure: Name
    door: Name
    """The door's key in `State.features`."""


class ClearJam(_Command, frozen=True, tag="ClearJam"):
    """Clear the first of a figure's jammed guns."""

    figure: Name


class Unlock(_Command, frozen=True, tag="Unlock"):
    """Roll to unlock the loot token `loot`."""

    figure: Name
    loot: Name


class PickUp(_Command, frozen=True, tag="PickUp"):
    """Pick up the unlocked loot token `loot`."""

    figure: Name
    loot: Name


class DropLoot(_Command, frozen=True, tag="DropLoot"):
    """Drop the loot token that a figure is carrying."""

    figure: Name


class Treat(_Command, frozen=True, tag="Treat"):
    """Roll to treat the allied figure `target`, which must be down or dying."""

    figure: Name
    target: Name


class UseMedicKit(_Command, frozen=True, tag="UseMedicKit"):
    """Use a medic kit on the allied figure `target`, which must be standing."""

    figure: Name
    target: Name


class UsePower(_Command, frozen=True, tag="UsePower"):
    """Use a power or, during setup, prepare it to be attempted when the match starts."""

    figure: Name
    power: Name
    """The power's name. Its effect determines which of the following fields are required.

    `list_legal_actions` returns commands with those fields filled in.
    """
    target: Name = ""
    """The id of a figure, uncarried loot token or feature. Empty for the user or a point."""
    at: Point | None = None
    other: Name | None = None
    """A second figure: the one that `target` shoots, passes loot to or shares the power with."""
    option: Name = ""
    """The power's variant, or the name of the weapon or power that it destroys."""
    targets: Names = ()
    """In open play, the figures under the template, or the other figures in a melee."""
    situation: Situation | None = None


class Forgo(_Command, frozen=True, tag="Forgo"):
    """Cancel a prepared power during setup."""

    figure: Name
    power: Name


class Breach(_Command, frozen=True, tag="Breach"):
    """Shoot at a breakable barrier."""

    figure: Name
    barrier: Name
    """The barrier's key in `State.features`."""


class Exert(_Command, frozen=True, tag="Exert"):
    """Resolve a pending `Exertion` by paying its shortfall or letting the power fail."""

    figure: Name
    points: Count
    """Either `Exertion.shortfall`, to succeed, or 0, to fail."""


class EndActivation(_Command, frozen=True, tag="EndActivation"):
    """End a figure's activation, forfeiting its remaining actions."""

    figure: Name


class PassPhase(_Command, frozen=True, tag="PassPhase"):
    """End the seat's turn in the current phase without activating its remaining figures."""


class EndRound(_Command, frozen=True, tag="EndRound"):
    """In open play, vote to end the round or, as the GM, end it immediately."""


class Concede(_Command, frozen=True, tag="Concede"):
    """Withdraw the seat's crew from the match."""


class Muster(_Command, frozen=True, tag="Muster"):
    """Replace a seat's crew. `sheet` is trusted, so only the server creates this command."""

    sheet: CrewSheet


FigureCommand = (
    Move
    | Shoot
    | Fight
    | ClearJam
    | Unlock
    | PickUp
    | DropLoot
    | Treat
    | UseMedicKit
    | UsePower
    | Exert
    | EndActivation
    | Throw
    | Catch
    | Flame
    | FollowUp
    | ActivateGroup
    | GiveOrder
    | UseDoor
    | Breach
    | Forgo
)
Command = FigureCommand | Deploy | Ready | PassPhase | EndRound | Concede


class _Ruling(_Command, frozen=True):
    """Base class of the commands that only the GM can send."""

    reason: Annotated[str, Meta(max_length=500)]
    """The GM's explanation, shown to everyone in the match. Must not be blank."""


class ActFor(_Ruling, frozen=True, tag="ActFor"):
    """Run `command` on behalf of `seat`. An attack may set `situation` even in refereed play."""

    seat: Name
    command: Command


class Adjust(_Ruling, frozen=True, tag="Adjust"):
    """Overwrite a figure's condition or point. A field that is omitted or null is unchanged."""

    figure: Name
    health: Annotated[int, Meta(ge=0, le=10**6)] | None = None
    wounds: Annotated[tuple[Wound, ...], Meta(max_length=30)] | None = None
    stunned: bool | None = None
    wounded: bool | None = None
    jammed: tuple[Name, ...] | None = None
    """The names of the figure's jammed weapons."""
    status: Status | None = None
    at: Point | None = None


class ApplyDamage(_Ruling, frozen=True, tag="ApplyDamage"):
    """Apply `amount` of direct damage to a standing figure, or strain in a wound system."""

    figure: Name
    amount: Annotated[int, Meta(ge=1, le=1000)]


class RemoveFigure(_Ruling, frozen=True, tag="RemoveFigure"):
    """Remove a figure from play, setting its status to `removed`."""

    figure: Name


class EndMatch(_Ruling, frozen=True, tag="EndMatch"):
    """End the match immediately."""

    winner: Name | None = None
    """The winning seat. By default the scores determine the winner."""


class JudgeCrew(_Ruling, frozen=True, tag="JudgeCrew"):
    """Allow or reject a crew that breaks the crew-building rules."""

    seat: Name
    petition: int
    """Must equal the current `Crew.petition`, so that the ruling cannot apply to a newer crew."""
    allow: bool


class Reinforce(_Ruling, frozen=True, tag="Reinforce"):
    """Add a figure to a crew. `profile` is trusted, so only the server creates this command."""

    seat: str
    profile: Profile
    at: Point | None = None


class LayTable(_Ruling, frozen=True, tag="LayTable"):
    """Replace the table during setup. It is trusted, so only the server creates this command."""

    table: Table
    layout: Layout


Ruling = ActFor | Adjust | ApplyDamage | RemoveFigure | EndMatch | JudgeCrew
AnyCommand = Command | Ruling | Muster | Reinforce | LayTable
"""Every command type that a stored step can contain."""
