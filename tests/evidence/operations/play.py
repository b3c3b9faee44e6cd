"""Operations that create a match and add steps: play, replays of cut steps, and GM rulings."""

from skirmish_analysis.review.corrections import AttackCommand
from skirmish_bot.policy import choose_command
from skirmish_client.errors import DiceNeeded
from skirmish_protocol.wire import requests
from skirmish_protocol.wire.map_file import MapFile
from skirmish_rules import commands
from skirmish_rules.crews.crew_file import CrewFile, CrewMember
from skirmish_rules.damage import SYSTEMS
from skirmish_rules.legal_actions import list_non_move_actions
from skirmish_rules.maps.table_plan import PlannedPiece, TablePlan
from skirmish_rules.turn.activation import list_commandable_figures
from tests.evidence.dice_model import get_seat_and_command
from tests.evidence.scenario import SEATS

REASON = "a reason"
SOLDIER_ROLES = ("Gunner", "Gunner", "Grenadier", "Burner", "Trooper")
TABLE_FILE = MapFile.from_plan(
    TablePlan(
        name="Yard",
        width=18,
        height=18,
        terrain=(PlannedPiece("solid", ((7, 7), (9, 7), (9, 8), (7, 8))),),
    )
)


async def create_match(scenario, seed):
    """Create a match of small crews, and start it. Consecutive seeds use different systems."""
    random, is_refereed = scenario.random, scenario.draw_chance(0.25)
    settings = requests.Settings(
        system=list(SYSTEMS)[seed % len(SYSTEMS)],
        seats=(requests.SeatPlan(), requests.SeatPlan(bot=scenario.draw_chance(0.2))),
        mode="refereed" if is_refereed else "open",
        typed_dice=scenario.draw_chance(0.25),
        round_limit=random.randint(2, 4),
    )
    crews = {
        seat: CrewFile(
            seat,
            leaders=[CrewMember("", "Captain", gear=("carbine",), powers=("Dark Energy",))],
            soldiers=[CrewMember("", role) for role in random.sample(SOLDIER_ROLES, 2)],
        )
        for seat in SEATS
    }
    links = await scenario.send_request("host", requests.CreateMatch, settings, crews=crews)
    await scenario.switch_match(links)
    await scenario.sync_clients()
    if is_refereed:
        await scenario.clients["gm"].upload_file(TABLE_FILE.data)
        upload = requests.MapUpload.from_file(TABLE_FILE)
        await scenario.send_request("gm", requests.SetTable, upload, REASON)
        await scenario.sync_clients()
    while _get_state(scenario).turn.phase == "setup":
        assert await _play_step(scenario)


async def send_with_dice(scenario, role, request_type, *fields, **named_fields):
    """Send a request, and type a random face for each die that the server asks for."""
    scenario.operation_log.append(f"{role} {request_type.__name__} {fields} {named_fields}")
    faces = ()
    while True:
        try:
            return await scenario.clients[role].send_request(
                request_type, *fields, dice=faces, **named_fields
            )
        except DiceNeeded as refusal:
            faces += (scenario.random.randint(1, refusal.sides),)


async def play_steps(scenario):
    return any([await _play_step(scenario) for _ in range(scenario.random.randint(1, 3))])


async def act_for_seat(scenario):
    return await _play_step(scenario, should_gm_act=True)


async def replay_cut_steps(scenario):
    """Send the commands that the latest rewind cut. The model checks their dice."""
    cut_steps = scenario.model.dice.claimed_steps[:4]
    for step in cut_steps:
        seat, command = get_seat_and_command(step)
        if not isinstance(command, commands.Command | commands.Ruling):
            return False
        await _send_command(scenario, seat, command, isinstance(step.command, commands.ActFor))
    return bool(cut_steps)


async def adjust_figure(scenario):
    figure_id = _choose_figure_id(scenario)
    return await _send_command(scenario, "gm", commands.Adjust(REASON, figure_id, jammed=()))


async def damage_figure(scenario):
    command = commands.ApplyDamage(REASON, _choose_figure_id(scenario), 3)
    return await _send_command(scenario, "gm", command)


async def remove_figure(scenario):
    command = commands.RemoveFigure(REASON, _choose_figure_id(scenario))
    return await _send_command(scenario, "gm", command)


async def add_figure(scenario):
    random = scenario.random
    seat, role = random.choice(SEATS), random.choice(SOLDIER_ROLES)
    point = (random.randrange(1000, 17_000), 11_000) if _get_state(scenario).table else None
    return await scenario.send_request("gm", requests.AddFigure, seat, role, "", REASON, point)


async def end_match(scenario):
    winner = scenario.random.choice((None, *SEATS))
    return await _send_command(scenario, "gm", commands.EndMatch(REASON, winner))


async def concede_match(scenario):
    return await _send_command(scenario, "red", commands.Concede())


def _get_state(scenario):
    return scenario.clients["gm"].replica.state.decoded_state


def _choose_figure_id(scenario):
    return scenario.random.choice(list(_get_state(scenario).figures))


async def _play_step(scenario, should_gm_act=False):
    state = _get_state(scenario)
    for seat, crew in state.crews.items():
        if crew.faults and not crew.allowed:
            ruling = commands.JudgeCrew(REASON, seat, crew.petition, allow=True)
            return await _send_command(scenario, "gm", ruling)
    for seat in scenario.random.sample(SEATS, len(SEATS)):
        if command := _choose_attack(scenario, state, seat) or choose_command(state, seat):
            return await _send_command(scenario, seat, command, should_gm_act)
    return False


def _choose_attack(scenario, state, seat):
    """Usually return a random attack or power, of a random kind, if a random figure has one."""
    figures = list_commandable_figures(state, seat)
    if not figures or state.turn.phase == "setup" or scenario.draw_chance(0.1):
        return None
    figure = scenario.random.choice([figure for figure in figures if figure.acts] or figures)
    attacks_by_kind = {}
    for command in list_non_move_actions(state, figure):
        if isinstance(command, AttackCommand | commands.UsePower):
            kind = type(command), bool(getattr(command, "second", None))
            attacks_by_kind.setdefault(kind, []).append(command)
    if not attacks_by_kind:
        return commands.EndActivation(figure.id) if figure.acts and not state.pending else None
    return scenario.random.choice(scenario.random.choice(list(attacks_by_kind.values())))


async def _send_command(scenario, role, command, should_gm_act=False):
    if role != "gm" and (should_gm_act or scenario.room.paused is not None):
        role, command = "gm", commands.ActFor(REASON, role, command)
    await send_with_dice(scenario, role, requests.Act, command)
    await scenario.sync_clients()
    return True
