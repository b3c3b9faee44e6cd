"""The immutable state of a match. Successive states share their unchanged parts."""

from typing import Literal

from msgspec import Struct

from skirmish_rules.commands import Situation, Situations, UsePower
from skirmish_rules.crew import Weapon
from skirmish_rules.distances import Point
from skirmish_rules.figure import Figure
from skirmish_rules.mission import Mission
from skirmish_rules.options import Options
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError
from skirmish_rules.table.terrain import Feature, LootKind, Table, Zone

GM = "gm"
CREATURES = "creatures"
"""The seat of figures that no player controls. It is never a key of `State.crews`."""
CREWS = "crews"
"""The value of `Result.winner` when several seats win a mission together."""

Phase = Literal["setup", "captain", "first_mate", "soldier", "creature", "open", "over"]
Ending = Literal["loot_gone", "last_crew", "round_limit", "called", "no_crew"]


class Crew(Struct, frozen=True):
    """The state of one seat's crew, excluding its figures."""

    name: str
    zone: Zone | None = None
    """The deployment zone, or None in open play."""
    ready: bool = False
    """Whether the seat is ready to start the match or, in open play, to end the round."""
    conceded: bool = False
    faults: tuple[str, ...] = ()
    """The crew's violations of the crew-building rules."""
    remarks: tuple[str, ...] = ()
    """Notes on choices that are legal but unusual."""
    allowed: bool | None = None
    """The GM's ruling on `faults`, or None if there is none yet."""
    petition: int = 0
    """The number of illegal crews that the seat has submitted. A ruling references one by it."""
    prepared: tuple[UsePower, ...] = ()
    """The powers that the crew's leaders will attempt when the match starts."""
    conceded_by_gm: bool = False
    """With `conceded`: whether the GM conceded on the seat's behalf."""


class Loot(Struct, frozen=True):
    """The state of one loot token."""

    kind: LootKind
    at: Point | None
    """The token's point, or None while it is carried and after it is secured."""
    locked: bool = True
    secured_by: str | None = None
    """The seat that scored the token."""


class Turn(Struct, frozen=True, gc=False):
    """The current round, phase and activation."""

    round: int = 0
    """The round number, from 1, or 0 during setup."""
    phase: Phase = "setup"
    order: tuple[str, ...] = ()
    """The seats in initiative order."""
    seat: str | None = None
    """The seat whose turn it is."""
    eligible: tuple[str, ...] = ()
    """The ids of the figures that may activate in this phase, including those that have."""
    active: str | None = None
    """The id of the figure whose activation is in progress."""
    group: tuple[str, ...] = ()
    """The figure ids of the most recent group activation in this phase."""
    called: tuple[str, ...] = ()
    """The ids of the figures that a power made eligible in this phase."""


class Exertion(Struct, frozen=True, tag="Exertion"):
    """A pending choice: whether a figure exerts itself to pass a failed power roll."""

    figure: str
    power: str
    target: str
    shortfall: int
    """The target number minus the roll's total, which is the cost of exerting."""
    command: UsePower | None = None
    """The command that attempted the power. None only in matches stored before this field."""

    @property
    def power_command(self) -> UsePower:
        return self.command or UsePower(self.figure, self.power, self.target)


class Victory(Struct, frozen=True, tag="Victory"):
    """A pending choice: whether the sole winner of a melee stays, steps back or pushes `loser`."""

    figure: str
    loser: str


class Scatter(Struct, frozen=True, tag="Scatter"):
    """A pending choice in open play: which figures are in the blast of a scattered grenade."""

    figure: str
    weapon: Weapon
    targets: tuple[str, ...]
    """The ids of the figures that the grenade was aimed at."""
    distance: int
    """The distance from the aim point, in thousandths of an inch."""
    situation: Situation | None = None
    """The modifiers that were declared for the throw."""
    caught: Situations = {}
    """The throw's overrides of `situation`, by figure id."""


Choice = Exertion | Victory | Scatter


class Score(Struct, frozen=True):
    """One seat's final score."""

    loot: int
    """The number of loot tokens secured."""
    figures: int
    """The number of surviving figures, excluding drones. It breaks ties."""


class Result(Struct, frozen=True):
    """The outcome of a finished match."""

    ending: Ending
    """The condition that ended the match."""
    winner: str | None
    """A seat, or None for a draw. In a mission it can also be `CREWS` or `CREATURES`."""
    scores: dict[str, Score]
    """Scores by seat."""
    together: tuple[str, ...] = ()
    """The seats that won a mission."""


class State(Struct, frozen=True, gc=False):
    """The complete game state at one position in a match."""

    options: Options
    table: Table | None
    """None in open play."""
    crews: dict[str, Crew]
    """Crews by seat."""
    figures: dict[str, Figure]
    """Figures by id."""
    loot: dict[str, Loot]
    """Loot tokens by id."""
    turn: Turn
    pending: Choice | None = None
    """A choice that must be resolved before play continues."""
    result: Result | None = None
    """None until the match ends."""
    features: dict[str, Feature] = {}
    """Doors, smoke and barriers by name."""
    mission: Mission | None = None
    """If set, all crews are allied."""

    @property
    def is_refereed(self) -> bool:
        return self.table is not None

    def require_figure(self, figure_id: str) -> Figure:
        if figure_id not in self.figures:
            raise RefusalError(
                "no_such_figure", f"There is no figure {quote_value(figure_id)} in this match."
            )
        return self.figures[figure_id]

    def require_seat(self, seat: str) -> str:
        if seat not in self.crews:
            seats = ", ".join(self.crews)
            raise RefusalError(
                "no_such_seat", f"There is no seat {quote_value(seat)}. Choose from: {seats}."
            )
        return seat

    def list_crew_figures(self, seat: str) -> list[Figure]:
        return [figure for figure in self.figures.values() if figure.seat == seat]

    def list_standing_figures(self) -> list[Figure]:
        return [figure for figure in self.figures.values() if figure.status == "standing"]

    def is_allied(self, figure: Figure, other_figure: Figure) -> bool:
        return other_figure.seat in self._get_allied_seats(figure.seat)

    def list_allies(self, figure: Figure) -> list[Figure]:
        """Return every figure allied with `figure`, including itself and those not standing."""
        seats = self._get_allied_seats(figure.seat)
        return [ally for ally in self.figures.values() if ally.seat in seats]

    def list_enemies(self, figure: Figure) -> list[Figure]:
        """Return the standing figures that are not allied with `figure`."""
        seats = self._get_allied_seats(figure.seat)
        return [
            enemy
            for enemy in self.figures.values()
            if enemy.seat not in seats and enemy.status == "standing"
        ]

    def _get_allied_seats(self, seat: str) -> tuple[str, ...]:
        return self.mission.allies if self.mission and seat in self.mission.allies else (seat,)

    def get_loot_points(self) -> dict[str, Point]:
        """Return the point of each uncarried, unsecured loot token, by id."""
        return {loot_id: loot.at for loot_id, loot in self.loot.items() if loot.at is not None}

    def list_remaining_seats(self) -> list[str]:
        """Return the seats that have at least one standing figure."""
        seats = {figure.seat for figure in self.figures.values() if figure.status == "standing"}
        return [seat for seat in self.crews if seat in seats]
