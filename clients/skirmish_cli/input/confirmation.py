"""Shows what a cut or a dispute applies to, so that the user can confirm it."""

import sys

from skirmish_cli.output.cut_preview import print_cut_preview, print_takeback_request
from skirmish_cli.output.event_log import print_updates
from skirmish_client import MatchClient, Refused
from skirmish_protocol.wire.messages import CutPreview
from skirmish_protocol.wire.requests import CutKind

CONFIRMATION_PROMPT = "Go ahead?"


def can_prompt() -> bool:
    """Return False in a script, whose input holds no answer to a prompt."""
    return sys.stdin.isatty()


async def show_cut(
    client: MatchClient, kind: CutKind, target: int, use_fresh_dice: bool = False
) -> CutPreview:
    preview = await client.preview_cut(kind, target, use_fresh_dice)
    print_cut_preview(preview, is_takeback=kind == "takeback")
    return preview


async def show_pending_takeback(client: MatchClient) -> CutPreview:
    if (takeback := client.room.takeback) is None:
        raise Refused("no_takeback", "Nobody is asking for a takeback.")
    print_takeback_request(takeback)
    return await show_cut(client, "takeback", takeback.to, takeback.fresh_dice)


async def show_step(client: MatchClient, seq: int) -> int:
    """Print the live step that contains event `seq`, and return its rev."""
    step = await client.step(seq)
    print_updates([step], include_details=False)
    return step.rev
