"""Parsing of the corrected modifiers that `skirmish re-resolve` applies to a reviewed step."""

from typer import BadParameter

from skirmish_analysis.review.corrections import StepModifiers
from skirmish_cli.input.parsers import parse_situation
from skirmish_protocol.wire.messages import Review


def parse_correction(
    tokens: list[str], review: Review, is_second_shot: bool, target_ids: list[str] | None
) -> StepModifiers:
    """Apply `tokens` to the second shot, to the figures under a blast, or else to the attack."""
    if is_second_shot and not review.second:
        raise BadParameter(f"--second was given, but step {review.seq} has no second shot")
    if target_ids or review.caught or review.throw is not None:
        figure_ids = (
            [figure_id.lower() for figure_id in target_ids or review.caught] if tokens else []
        )
        if tokens and not figure_ids:
            raise BadParameter(
                f"the grenade in step {review.seq} caught no figure; use only --throw"
            )
        return StepModifiers(
            caught={
                figure_id: parse_situation(tokens, review.caught.get(figure_id))
                for figure_id in figure_ids
            }
        )
    if is_second_shot:
        return StepModifiers(review.situation, parse_situation(tokens, review.second))
    return StepModifiers(parse_situation(tokens, review.situation))
