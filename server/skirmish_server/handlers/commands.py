"""Handlers for writes that execute a game command and append its step."""

from skirmish_protocol.wire.requests import Act, AddFigure, ChooseCrew
from skirmish_rules import presets
from skirmish_rules.catalogue.definitions import load_roles
from skirmish_rules.commands import Muster, Reinforce
from skirmish_rules.crews.crew_file import CrewMember
from skirmish_server.handlers.staleness import require_current_command
from skirmish_server.live.execution import (
    abort_dry_run,
    execute_command,
    select_dice,
)
from skirmish_server.live.match import Match
from skirmish_server.live.pending_write import PendingWrite


async def handle_act(match: Match, pending_write: PendingWrite, request: Act) -> None:
    if request.seq is not None:
        await require_current_command(match, pending_write.sender, request.command, request.seq)
    await execute_command(
        match,
        pending_write,
        request.command,
        select_dice(pending_write, request.dice, request.dry_run),
    )
    if request.dry_run:
        abort_dry_run()


async def handle_choose_crew(
    match: Match, pending_write: PendingWrite, request: ChooseCrew
) -> None:
    crew_sheet = pending_write.state.options.house.apply_to_crew_sheet(
        presets.require_choice("crew", presets.load_stock_crews(), request.crew)
    )
    await execute_command(
        match, pending_write, Muster(crew_sheet), pending_write.create_keyed_dice()
    )


async def handle_add_figure(match: Match, pending_write: PendingWrite, request: AddFigure) -> None:
    role = presets.require_choice(
        "role", {name.lower(): name for name in load_roles()}, request.role.lower()
    )
    profile = pending_write.state.options.house.apply_to_profile(
        CrewMember(request.name.strip() or role, role).to_profile()
    )
    await execute_command(
        match,
        pending_write,
        Reinforce(request.reason, request.seat, profile, request.at),
        pending_write.create_keyed_dice(),
    )
