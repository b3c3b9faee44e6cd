"""Events: the recorded outcomes of commands.

An event contains its result and the terms that produced it, so replay needs no rules. Events are
stored by tag and field name but transmitted by field order: add new fields only at the end. Figures
and loot tokens are referenced by id. Points and lengths are in thousandths of an inch.
"""

from typing import Literal

from msgspec import Struct

from skirmish_rules.commands import UsePower
from skirmish_rules.crew import CrewSheet, Profile
from skirmish_rules.damage.body_areas import Area
from skirmish_rules.distances import Point
from skirmish_rules.figure import Action, Grade, Status, Wound
from skirmish_rules.mission import Mission
from skirmish_rules.options import Options
from skirmish_rules.powers.power import Effect
from skirmish_rules.state import Choice, Loot, Phase, Result, State
from skirmish_rules.table.terrain import Feature, Table, Zone
from skirmish_rules.terms import Terms

Winner = Literal["attacker", "defender", "both", "nobody"]
Cause = Literal["forced_combat", "pushed", "stepped_back", "power"]


class MatchOpened(Struct, frozen=True, tag="MatchOpened"):
    """A match was created. This is the first event of every match that is not a fork."""

    options: Options
    table: Table | None
    """None in open play."""
    zones: dict[str, Zone | None]
    """Deployment zones by seat, which are None in open play. The keys are the match's seats."""
    loot: dict[str, Loot]
    mission: Mission | None = None


class MatchForked(Struct, frozen=True, tag="MatchForked"):
    """A match was created from a position in another match. This is the fork's first event."""

    source: str
    """The id of the original match."""
    seq: int
    """The seq in the original match at which `state` was taken."""
    state: State


class TableLaid(Struct, frozen=True, tag="TableLaid"):
    """The table was replaced, clearing its creatures and features. Every crew must deploy again."""

    table: Table
    zones: dict[str, Zone]
    """Deployment zones by seat."""
    loot: dict[str, Loot]
    mission: Mission | None


class CrewMustered(Struct, frozen=True, tag="CrewMustered"):
    """A seat's crew was set to `sheet`, replacing any previous figures."""

    seat: str
    sheet: CrewSheet


class CrewJudged(Struct, frozen=True, tag="CrewJudged"):
    """The GM allowed or rejected a crew that breaks the crew-building rules."""

    seat: str
    allowed: bool


class CrewDeployed(Struct, frozen=True, tag="CrewDeployed"):
    """A seat placed figures on the table during setup."""

    seat: str
    places: dict[str, Point]
    """Points by figure id."""


class CrewReady(Struct, frozen=True, tag="CrewReady"):
    """A seat is ready to start the match or, in open play, to end the round."""

    seat: str


class CrewConceded(Struct, frozen=True, tag="CrewConceded", omit_defaults=True):
    """A seat conceded the match."""

    seat: str
    by_gm: bool = False
    """Whether the GM conceded on the seat's behalf."""


class RoundBegan(Struct, frozen=True, tag="RoundBegan"):
    """A round began, resetting every figure's activation."""

    round: int
    order: tuple[str, ...]
    """The seats in initiative order. Empty in open play."""


class PhaseBegan(Struct, frozen=True, tag="PhaseBegan"):
    """A phase of the round began."""

    phase: Phase
    eligible: tuple[str, ...]
    """The figures that may activate in this phase."""


class TurnBegan(Struct, frozen=True, tag="TurnBegan"):
    """The turn passed to `seat`."""

    seat: str


class PhasePassed(Struct, frozen=True, tag="PhasePassed"):
    """A seat passed, so its figures are no longer eligible in this phase."""

    seat: str


class ActionTaken(Struct, frozen=True, tag="ActionTaken"):
    """A figure spent an action. Open play records only the first of each activation."""

    figure: str
    action: Action
    left: int
    """The number of actions remaining in the activation."""


class ActivationEnded(Struct, frozen=True, tag="ActivationEnded"):
    """A figure's activation ended, clearing its stun and its oldest strain penalty."""

    figure: str


class FigureMoved(Struct, frozen=True, tag="FigureMoved"):
    """A figure moved along `path`."""

    figure: str
    path: tuple[Point, ...]
    """The start point, any waypoints and the end point."""
    cost: int
    """The movement spent, in thousandths of an inch, including terrain penalties."""


class Engaged(Struct, frozen=True, tag="Engaged"):
    """A figure and `enemy` became engaged in melee with each other."""

    figure: str
    enemy: str


class DiceRolled(Struct, frozen=True, tag="DiceRolled", omit_defaults=True):
    """One or more dice were rolled."""

    purpose: str
    """The kind of roll, such as `attack` or `initiative`."""
    actor: str
    """The id of the figure, seat or feature that the roll is for."""
    target: str
    """The id of the roll's target, or empty if it has none."""
    sides: int
    faces: tuple[int, ...]
    typed: bool = False
    """Whether the faces were entered from physical dice."""


class RollJudged(Struct, frozen=True, tag="RollJudged"):
    """The preceding d20 plus `terms` was compared with the target number `against`."""

    terms: Terms
    against: int
    passed: bool


class AttackDeclared(Struct, frozen=True, tag="AttackDeclared"):
    """An attack was declared, with the modifiers of both sides."""

    attacker: str
    target: str
    weapon: str
    melee: bool
    attack: Terms
    """The modifiers to the attacker's d20."""
    defence: Terms
    """The modifiers to the target's d20."""


class AttackResolved(Struct, frozen=True, tag="AttackResolved"):
    """The opposed roll of the preceding attack was resolved."""

    winner: Winner
    margin: int
    """The winner's total minus the loser's, and at least 0."""
    critical: bool
    """Whether the winner rolled a natural 20."""


class DamageApplied(Struct, frozen=True, tag="DamageApplied", omit_defaults=True):
    """A figure lost Health."""

    figure: str
    amount: int
    """The damage inflicted, which may exceed the Health that the figure had."""
    health: int
    """The figure's Health afterwards."""
    terms: Terms
    """The terms that sum to `amount`."""
    area: Area | None = None
    """The body area hit, in a damage system with hit locations."""


class WoundRolled(Struct, frozen=True, tag="WoundRolled"):
    """A wound roll against a figure was resolved."""

    figure: str
    successes: int
    """The number of dice that rolled below the target number."""
    grade: int
    """`successes` minus any shield: 0 for no wound, then light, disabled and dying."""
    terms: Terms
    """The terms that sum to the target number."""


class WoundInflicted(Struct, frozen=True, tag="WoundInflicted"):
    """A figure took a wound to `area` or, with no `area`, became wounded in a Health system."""

    figure: str
    wound: Grade | Literal["wounded"]
    area: Area | None = None


class Stunned(Struct, frozen=True, tag="Stunned"):
    """A figure became stunned."""

    figure: str


class Strained(Struct, frozen=True, tag="Strained"):
    """In a wound system, a figure took strain, which penalizes it through its next activation."""

    figure: str
    points: int
    """The strain taken."""
    penalty: int
    """The amount subtracted from the figure's rolls."""


class Healed(Struct, frozen=True, tag="Healed"):
    """A figure regained `amount` of Health."""

    figure: str
    amount: int
    health: int
    """The figure's Health afterwards."""


class WoundMended(Struct, frozen=True, tag="WoundMended"):
    """One wound of grade `wound` was removed from a figure's `area`."""

    figure: str
    wound: Grade
    area: Area


class Recovered(Struct, frozen=True, tag="Recovered"):
    """A figure is no longer stunned, wounded or poisoned, as named by `state`."""

    figure: str
    state: Literal["stunned", "wounded", "poisoned"]


class StatusChanged(Struct, frozen=True, tag="StatusChanged", omit_defaults=True):
    """A figure's status changed, ending its engagements."""

    figure: str
    status: Status
    dies: int | None = None
    """For a dying figure, the round at the end of which it dies."""


class GunJammed(Struct, frozen=True, tag="GunJammed"):
    """A figure's `weapon` jammed."""

    figure: str
    weapon: str


class JamCleared(Struct, frozen=True, tag="JamCleared"):
    """A figure's `weapon` is no longer jammed."""

    figure: str
    weapon: str


class PowerTried(Struct, frozen=True, tag="PowerTried"):
    """A figure attempted a power. Its activation roll follows."""

    figure: str
    power: str
    target: str
    option: str = ""
    """The command's `option`: a variant of the power, or the weapon or power to destroy."""


class ChoiceOffered(Struct, frozen=True, tag="ChoiceOffered"):
    """A choice became pending, and must be resolved before play continues."""

    choice: Choice


class Exerted(Struct, frozen=True, tag="Exerted"):
    """A pending `Exertion` was resolved."""

    figure: str
    points: int
    """The shortfall paid, or 0 if the power was allowed to fail."""


class EffectBegan(Struct, frozen=True, tag="EffectBegan"):
    """An ongoing effect of `power` was added to a figure."""

    figure: str
    power: str
    effect: Effect
    by: str = ""
    """The figure that used the power."""
    activations: int = 0
    """The number of the figure's activations that the effect lasts, or 0 for no limit."""


class EffectEnded(Struct, frozen=True, tag="EffectEnded"):
    """Every ongoing effect of `power` was removed from a figure."""

    figure: str
    power: str


class LootUnlocked(Struct, frozen=True, tag="LootUnlocked"):
    """A figure unlocked a loot token."""

    figure: str
    loot: str


class LootPickedUp(Struct, frozen=True, tag="LootPickedUp"):
    """A figure picked up a loot token."""

    figure: str
    loot: str


class LootDropped(Struct, frozen=True, tag="LootDropped"):
    """A figure dropped its loot token at the point `at`."""

    figure: str
    loot: str
    at: Point


class LootSecured(Struct, frozen=True, tag="LootSecured"):
    """A seat scored a loot token."""

    seat: str
    loot: str
    figure: str | None = None
    """The figure that carried the token, or None if the end-of-match roll secured it."""


class Ruled(Struct, frozen=True, tag="Ruled"):
    """The remaining events of this step result from a GM ruling."""

    reason: str
    seat: str | None = None
    """The seat on whose behalf the GM acted, if any."""


class FigureSet(Struct, frozen=True, tag="FigureSet", omit_defaults=True):
    """The GM overwrote a figure's condition. A field that is omitted or null is unchanged."""

    figure: str
    health: int | None = None
    wounds: tuple[Wound, ...] | None = None
    stunned: bool | None = None
    wounded: bool | None = None
    jammed: tuple[str, ...] | None = None
    """The names of the figure's jammed weapons."""


class FigurePlaced(Struct, frozen=True, tag="FigurePlaced"):
    """A figure was placed at the point `at` without moving along a path, ending its engagements."""

    figure: str
    at: Point


class FigureAdded(Struct, frozen=True, tag="FigureAdded"):
    """A figure joined `seat`, and is not yet on the table."""

    figure: str
    seat: str
    profile: Profile


class GroupFormed(Struct, frozen=True, tag="GroupFormed"):
    """A leader and soldiers began a group activation."""

    members: tuple[str, ...]
    """The figures in the group, starting with the leader."""


class ActivationPaused(Struct, frozen=True, tag="ActivationPaused"):
    """A group member moved, and keeps its remaining action until the others have moved."""

    figure: str


class OrderGiven(Struct, frozen=True, tag="OrderGiven"):
    """A figure's standing order changed."""

    figure: str
    forces_combat: bool
    """Whether the figure intercepts enemies that move past it."""


class FigureShifted(Struct, frozen=True, tag="FigureShifted"):
    """A figure moved straight to `to` without spending an action, ending its engagements."""

    figure: str
    to: Point
    cause: Cause


class ChoiceMade(Struct, frozen=True, tag="ChoiceMade"):
    """The pending choice was cleared. The following events record its result."""

    figure: str


class HeldGround(Struct, frozen=True, tag="HeldGround"):
    """The winner of a melee chose to stay."""

    figure: str


class VictimDrawn(Struct, frozen=True, tag="VictimDrawn"):
    """The preceding die selected which figure in a melee a shot attacks."""

    among: tuple[str, ...]
    """The candidates, in the order of the die's faces."""
    victim: str


class GrenadeThrown(Struct, frozen=True, tag="GrenadeThrown"):
    """A figure threw or launched a grenade. Its landing roll follows."""

    figure: str
    weapon: str
    smoke: bool
    at: Point | None
    """The aim point, or None in open play."""


class GrenadeScattered(Struct, frozen=True, tag="GrenadeScattered"):
    """A grenade missed its aim point."""

    distance: int
    """The distance from the aim point, in thousandths of an inch."""
    hour: int | None
    """The direction, as a clock hour with 12 pointing north. None if no direction was rolled."""
    lost: bool
    """Whether the grenade has no effect."""


class TemplateLaid(Struct, frozen=True, tag="TemplateLaid"):
    """A blast or flame covered the area `outline`. Its attacks follow."""

    figure: str
    weapon: str
    outline: tuple[Point, ...]


class FeaturePlaced(Struct, frozen=True, tag="FeaturePlaced"):
    """A feature, such as a door, smoke or a barrier, was added to the table as `name`."""

    name: str
    feature: Feature


class FeatureRemoved(Struct, frozen=True, tag="FeatureRemoved"):
    """The feature `name` was removed from the table."""

    name: str


class DoorUsed(Struct, frozen=True, tag="DoorUsed"):
    """A figure opened or closed a door."""

    figure: str
    door: str
    open: bool
    """Whether the door is open afterwards."""


class LeftToRuling(Struct, frozen=True, tag="LeftToRuling"):
    """A power succeeded, and the GM or the players must apply its effect manually."""

    figure: str
    power: str
    about: str
    """The power's description."""


class ShieldWorn(Struct, frozen=True, tag="ShieldWorn"):
    """A figure's shield absorbed damage and remains active."""

    figure: str
    power: str
    soaks: int
    """The damage that the shield can still absorb."""


class Poisoned(Struct, frozen=True, tag="Poisoned"):
    """A figure became poisoned."""

    figure: str


class ActionGained(Struct, frozen=True, tag="ActionGained"):
    """A figure gained extra actions during its activation."""

    figure: str
    left: int
    """The number of actions remaining in the activation."""


class FigureCalled(Struct, frozen=True, tag="FigureCalled"):
    """A figure became eligible in this phase, without counting toward a leader's escort limit."""

    figure: str


class SideChanged(Struct, frozen=True, tag="SideChanged"):
    """A figure came under the control of `seat`, ending its engagements."""

    figure: str
    seat: str
    home: str | None
    """The seat that owns the figure, or None if control has returned to that seat."""


class WeaponLost(Struct, frozen=True, tag="WeaponLost"):
    """A weapon was removed from a figure's profile."""

    figure: str
    weapon: str


class LootMoved(Struct, frozen=True, tag="LootMoved"):
    """An uncarried loot token moved to the point `to`."""

    loot: str
    to: Point


class PowerPrepared(Struct, frozen=True, tag="PowerPrepared"):
    """A power was prepared during setup, to be attempted when the match starts."""

    use: UsePower
    """The command that will be run."""


class PowerForgone(Struct, frozen=True, tag="PowerForgone"):
    """A prepared power was cancelled, or was no longer legal when the match started."""

    figure: str
    power: str


class MatchEnded(Struct, frozen=True, tag="MatchEnded"):
    """The match ended with `result`."""

    result: Result


Event = (
    MatchOpened
    | MatchForked
    | TableLaid
    | CrewMustered
    | CrewJudged
    | CrewDeployed
    | CrewReady
    | CrewConceded
    | RoundBegan
    | PhaseBegan
    | TurnBegan
    | PhasePassed
    | ActionTaken
    | ActivationEnded
    | FigureMoved
    | Engaged
    | DiceRolled
    | RollJudged
    | AttackDeclared
    | AttackResolved
    | DamageApplied
    | WoundRolled
    | WoundInflicted
    | Stunned
    | Strained
    | Healed
    | WoundMended
    | Recovered
    | StatusChanged
    | GunJammed
    | JamCleared
    | PowerTried
    | ChoiceOffered
    | Exerted
    | EffectBegan
    | EffectEnded
    | LootUnlocked
    | LootPickedUp
    | LootDropped
    | LootSecured
    | Ruled
    | FigureSet
    | FigurePlaced
    | FigureAdded
    | MatchEnded
    | GroupFormed
    | ActivationPaused
    | OrderGiven
    | FigureShifted
    | ChoiceMade
    | HeldGround
    | VictimDrawn
    | GrenadeThrown
    | GrenadeScattered
    | TemplateLaid
    | FeaturePlaced
    | FeatureRemoved
    | DoorUsed
    | LeftToRuling
    | ShieldWorn
    | Poisoned
    | ActionGained
    | FigureCalled
    | SideChanged
    | WeaponLost
    | LootMoved
    | PowerPrepared
    | PowerForgone
)
