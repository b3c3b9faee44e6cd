"""`skirmish gm`: the GM's rulings and match controls."""

from typing import Annotated, Any

from typer import Argument, Option, Typer

from skirmish_cli.commands.connection import run_and_print_updates, run_with_client
from skirmish_cli.commands.maps import (
    HeightOption,
    MapPathArgument,
    SquareSizeOption,
    WidthOption,
    WindowsAsDoorsFlag,
    load_map_file,
    print_import_remarks,
)
from skirmish_cli.commands.parameters import GmLinkArgument, JsonFlag, ReasonOption
from skirmish_cli.output.links import print_links
lazy from skirmish_cli.input.parsers import (
    convert_input,
    parse_die_faces,
    parse_name_list,
    parse_point,
    parse_wound,
)
lazy from skirmish_client import MatchClient
lazy from skirmish_rules.commands import Adjust, ApplyDamage, EndMatch, RemoveFigure, Ruling

gm_app = Typer(
    help="Make GM rulings. Everyone sees each change and its reason.", no_args_is_help=True
)


def _lowercase_name(name: str | None) -> str | None:
    return name and name.lower()


FigureIdArgument = Annotated[
    str, Argument(help="A figure id, such as r3.", callback=_lowercase_name)
]
SeatArgument = Annotated[str, Argument(help="A seat, such as blue.", callback=_lowercase_name)]
PointOption = Annotated[
    str | None, Option("--at", help="X,Y in inches from the north-west corner.")
]
DiceOption = Annotated[str, Option(help="With typed dice, the faces of any resulting rolls.")]


@gm_app.command("pause")
def run_pause(link: GmLinkArgument, reason: ReasonOption) -> None:
    """Pause the match for players and bots."""
    run_and_print_updates(link, lambda client: client.pause(reason))


@gm_app.command("resume")
def run_resume(link: GmLinkArgument, reason: ReasonOption = "") -> None:
    """Resume a paused match."""
    run_and_print_updates(link, lambda client: client.resume(reason))


@gm_app.command("table")
def run_set_table(
    link: GmLinkArgument,
    file: MapPathArgument,
    reason: ReasonOption,
    width: WidthOption = None,
    height: HeightOption = None,
    square_size: SquareSizeOption = None,
    windows_as_doors: WindowsAsDoorsFlag = False,
) -> None:
    """Replace the table with a map, before the match starts."""
    map_file = load_map_file(file, width, height, square_size, windows_as_doors)

    async def set_table(client: MatchClient) -> None:
        await client.set_table(map_file, reason)
        print_import_remarks(map_file, len(client.state.crews))

    run_and_print_updates(link, set_table)


@gm_app.command("set")
def run_set_figure(
    link: GmLinkArgument,
    figure: FigureIdArgument,
    reason: ReasonOption,
    health: Annotated[int | None, Option(min=0)] = None,
    wounds: Annotated[
        str | None,
        Option(help="The full list of wounds, such as light:torso,disabled:left_arm, or none."),
    ] = None,
    stunned: Annotated[bool | None, Option("--stunned/--not-stunned")] = None,
    wounded: Annotated[bool | None, Option("--wounded/--not-wounded")] = None,
    jammed: Annotated[str | None, Option(help="The full list of jammed guns, or none.")] = None,
    status: Annotated[
        str | None, Option(help="standing, down, dying, out or dead.", callback=_lowercase_name)
    ] = None,
    point_text: PointOption = None,
    dice: DiceOption = "",
) -> None:
    """Set a figure's Health, wounds, conditions or position."""
    fields: dict[str, Any] = {"health": health, "stunned": stunned, "wounded": wounded}
    fields |= {"status": status, "at": parse_point(point_text), "jammed": parse_name_list(jammed)}
    if (wound_names := parse_name_list(wounds)) is not None:
        fields["wounds"] = list(map(parse_wound, wound_names))
    _send_ruling(link, convert_input({"reason": reason, "figure": figure, **fields}, Adjust), dice)


@gm_app.command("damage")
def run_apply_damage(
    link: GmLinkArgument,
    figure: FigureIdArgument,
    amount: Annotated[int, Argument(min=1, max=1000)],
    reason: ReasonOption,
    dice: DiceOption = "",
) -> None:
    """Apply damage to a figure without an attack."""
    _send_ruling(link, ApplyDamage(reason, figure, amount), dice)


@gm_app.command("add")
def run_add_figure(
    link: GmLinkArgument,
    seat: SeatArgument,
    role: Annotated[str, Argument(help="The figure's role, such as Trooper.")],
    reason: ReasonOption,
    name: str = "",
    point_text: PointOption = None,
) -> None:
    """Add a figure to a crew."""
    point = parse_point(point_text)
    run_and_print_updates(link, lambda client: client.add_figure(seat, role, reason, name, point))


@gm_app.command("remove")
def run_remove_figure(
    link: GmLinkArgument, figure: FigureIdArgument, reason: ReasonOption, dice: DiceOption = ""
) -> None:
    """Remove a figure from the match."""
    _send_ruling(link, RemoveFigure(reason, figure), dice)


@gm_app.command("allow")
def run_allow_crew(
    link: GmLinkArgument,
    seat: SeatArgument,
    reason: ReasonOption,
    should_reject: Annotated[bool, Option("--no", help="Reject the crew.")] = False,
) -> None:
    """Allow a seat to play an illegal crew. `skirmish log` lists the crew's faults."""
    run_and_print_updates(link, lambda client: client.judge_crew(seat, not should_reject, reason))


@gm_app.command("bot")
def run_seat_bot(
    link: GmLinkArgument,
    seat: SeatArgument,
    reason: ReasonOption = "",
    should_remove_bot: Annotated[
        bool, Option("--off", help="Remove the bot from the seat.")
    ] = False,
) -> None:
    """Assign a seat to the bot. To act for the seat yourself: skirmish play GM_LINK --for SEAT"""
    run_and_print_updates(link, lambda client: client.seat_bot(seat, not should_remove_bot, reason))


@gm_app.command("links")
def run_list_links(link: GmLinkArgument, as_json: JsonFlag = False) -> None:
    """Print all of the match's links."""
    print_links(run_with_client(link, lambda client: client.links()), as_json)


@gm_app.command("replace-link")
def run_replace_link(
    link: GmLinkArgument,
    role: Annotated[str, Argument(help="A seat, gm or spectator.", callback=_lowercase_name)],
    reason: ReasonOption,
    as_json: JsonFlag = False,
) -> None:
    """Issue a new link for a role, and disconnect everyone who uses the old link."""
    print_links(run_with_client(link, lambda client: client.replace_link(role, reason)), as_json)


@gm_app.command("end")
def run_end_match(
    link: GmLinkArgument,
    reason: ReasonOption,
    winner: Annotated[
        str | None,
        Option(help="The winning seat. By default, the leader.", callback=_lowercase_name),
    ] = None,
    dice: DiceOption = "",
) -> None:
    """End the match."""
    _send_ruling(link, EndMatch(reason, winner), dice)


def _send_ruling(link: str, ruling: Ruling, dice_text: str) -> None:
    faces = parse_die_faces(dice_text)
    run_and_print_updates(link, lambda client: client.send(ruling, faces))
