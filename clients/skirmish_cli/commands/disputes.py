"""Commands for contested turns: dispute, disputes, review, settle, re-resolve and takeback."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from skirmish_cli.commands.connection import (
    run_and_print_updates,
    run_with_client,
    show_and_confirm,
)
from skirmish_cli.commands.parameters import (
    FreshDiceFlag,
    GmLinkArgument,
    JsonFlag,
    MatchLinkArgument,
    ReasonOption,
    SeatLinkArgument,
    StepNumberOption,
    YesFlag,
)
from skirmish_cli.output.console import print_json, print_text
from skirmish_rules.refusal import require_reason
lazy from skirmish_analysis.review.corrections import StepModifiers
lazy from skirmish_cli.input.confirmation import show_cut, show_pending_takeback, show_step
lazy from skirmish_cli.input.corrections import parse_correction
lazy from skirmish_cli.input.parsers import parse_die_faces
lazy from skirmish_cli.output.cut_preview import print_takeback_request
lazy from skirmish_cli.output.reports import print_review
lazy from skirmish_client import MatchClient
lazy from skirmish_protocol.wire.messages import CutPreview

DisputeNumberOption = Annotated[int, Option(min=0, help="The dispute's number.")]


def run_dispute(
    link: SeatLinkArgument,
    step: StepNumberOption,
    comment: Annotated[str, Option(help="What you think went wrong.")],
    is_confirmed: YesFlag = False,
) -> None:
    """Dispute a step, for the GM to rule on."""
    rev = show_and_confirm(link, lambda client: show_step(client, step), is_confirmed)
    run_and_print_updates(link, lambda client: client.dispute(step, comment, rev=rev))


def run_list_disputes(link: MatchLinkArgument) -> None:
    """List the open disputes, and any request for a takeback."""

    async def print_disputes(client: MatchClient) -> None:
        for dispute in client.room.disputes:
            heading = f"Dispute {dispute.number}, by {dispute.by}, of step {dispute.seq}"
            print_text(f"{heading}: {dispute.comment}")
        if not client.room.disputes:
            print_text("Nothing is in dispute.")
        if client.room.takeback:
            print_takeback_request(client.room.takeback)

    run_with_client(link, print_disputes)


def run_review(link: MatchLinkArgument, step: StepNumberOption, as_json: JsonFlag = False) -> None:
    """Print a step's positions, sight lines, modifiers, dice and result under each system."""
    (print_json if as_json else print_review)(
        run_with_client(link, lambda client: client.review(step))
    )


def run_settle(
    link: Annotated[str, Argument(help="The GM's link, or the disputing seat's.")],
    dispute: DisputeNumberOption,
    reason: ReasonOption = "",
) -> None:
    """Close a dispute without changing the step: the GM upholds it, or the player withdraws."""
    run_and_print_updates(link, lambda client: client.settle(dispute, reason))


def run_re_resolve(
    link: GmLinkArgument,
    step: StepNumberOption,
    reason: ReasonOption,
    modifiers: Annotated[
        list[str] | None, Argument(help="Corrected modifiers, such as: heavy between=1 moved=false")
    ] = None,
    dice: Annotated[str, Option(help="With typed dice, any further faces that are needed.")] = "",
    is_second_shot: Annotated[
        bool, Option("--second", help="Correct a gun's second shot.")
    ] = False,
    target_ids: Annotated[
        list[str] | None,
        Option("--target", help="Correct only this figure under a blast or flame. Repeatable."),
    ] = None,
    throw: Annotated[
        int | None, Option(min=-20, max=20, help="The modifier to a grenade's landing roll.")
    ] = None,
    is_confirmed: YesFlag = False,
) -> None:
    """Resolve an attack again, with the same dice and corrected modifiers."""
    tokens = modifiers or []
    if not tokens and (throw is None or target_ids):
        raise BadParameter("modifiers are required, unless --throw is given without --target")
    faces = parse_die_faces(dice)

    async def prepare_correction(client: MatchClient) -> tuple[StepModifiers, CutPreview]:
        correction = parse_correction(tokens, await client.review(step), is_second_shot, target_ids)
        return correction, await show_cut(client, "re-resolve", step)

    correction, preview = show_and_confirm(link, prepare_correction, is_confirmed)
    run_and_print_updates(
        link,
        lambda client: client.re_resolve(
            step,
            correction.situation,
            reason,
            faces,
            correction.second,
            caught=correction.caught,
            throw=throw,
            preview=preview,
        ),
    )


def run_takeback(
    link: Annotated[str, Argument(help="A seat's link, or the GM's to answer.")],
    target_seq: Annotated[
        int | None,
        Option("--to", min=0, help="Request a takeback that keeps this step as the last."),
    ] = None,
    reason: ReasonOption = "",
    fresh_dice: FreshDiceFlag = False,
    agree: Annotated[
        bool | None, Option("--agree/--decline", help="Answer a request, or withdraw your own.")
    ] = None,
    is_confirmed: YesFlag = False,
) -> None:
    """Request or answer a takeback: a rewind that the players agree on. A ruling needs the GM."""
    if target_seq is not None and agree is None:
        require_reason(reason)
        preview = show_and_confirm(
            link, lambda client: show_cut(client, "takeback", target_seq, fresh_dice), is_confirmed
        )
        run_and_print_updates(
            link,
            lambda client: client.ask_takeback(target_seq, reason, fresh_dice, preview=preview),
        )
    elif agree and target_seq is None:
        preview = show_and_confirm(link, show_pending_takeback, is_confirmed)
        run_and_print_updates(link, lambda client: client.answer_takeback(True, preview=preview))
    elif agree is not None and target_seq is None:
        run_and_print_updates(link, lambda client: client.answer_takeback(False))
    else:
        raise BadParameter("give either --to, or --agree or --decline")
