"""The permission table for match requests: each request type's allowed roles and handler."""

from collections.abc import Awaitable, Callable
from typing import Any

from skirmish_protocol.links import SPECTATOR
from skirmish_protocol.wire import requests
from skirmish_protocol.wire.messages import Response
from skirmish_rules.crew import SEATS
from skirmish_rules.refusal import RefusalError
from skirmish_rules.state import GM
from skirmish_server.handlers import (
    catalogue,
    commands,
    crews,
    cut_previews,
    disputes,
    export,
    history,
    legal_actions,
    links,
    maps,
    match_creation,
    re_resolve,
    reviews,
    rewinds,
    room,
    uploads,
)
from skirmish_server.live.match import Match, WriteOperation
from skirmish_server.live.pending_write import PendingWrite
from skirmish_server.rate_limit import create_request_rate_error
from skirmish_server.transport.websocket import WebSocketConnection

type WriteHandler = Callable[[Match, PendingWrite, Any], Awaitable[None]]
type QueryHandler = Callable[[Match, WebSocketConnection, Any], Awaitable[Response]]

PLAYER_ROLES = frozenset(SEATS)
GM_ROLES = frozenset({GM})
PARTICIPANT_ROLES = PLAYER_ROLES | GM_ROLES
ALL_ROLES = PARTICIPANT_ROLES | {SPECTATOR}

_ROLE_DESCRIPTIONS = {
    PLAYER_ROLES: "a player",
    GM_ROLES: "the GM",
    PARTICIPANT_ROLES: "a player or the GM",
}

WRITE_ROUTES: dict[type, tuple[frozenset[str], WriteHandler]] = {
    requests.Act: (PARTICIPANT_ROLES, commands.handle_act),
    requests.ChooseCrew: (PLAYER_ROLES, commands.handle_choose_crew),
    requests.BringCrew: (PLAYER_ROLES, crews.handle_bring_crew),
    requests.Undo: (PLAYER_ROLES, rewinds.handle_undo),
    requests.Rewind: (GM_ROLES, rewinds.handle_rewind),
    requests.Restore: (GM_ROLES, rewinds.handle_restore),
    requests.AddFigure: (GM_ROLES, commands.handle_add_figure),
    requests.Dispute: (PLAYER_ROLES, disputes.handle_dispute),
    requests.Settle: (PARTICIPANT_ROLES, disputes.handle_settle),
    requests.ReResolve: (GM_ROLES, re_resolve.handle_re_resolve),
    requests.AskTakeback: (PLAYER_ROLES, disputes.handle_ask_takeback),
    requests.AnswerTakeback: (PARTICIPANT_ROLES, disputes.handle_answer_takeback),
    requests.Pause: (GM_ROLES, room.handle_pause),
    requests.ReplaceLink: (GM_ROLES, room.handle_replace_link),
    requests.Contribute: (PLAYER_ROLES, room.handle_contribute),
    requests.TakeName: (PLAYER_ROLES, room.handle_take_name),
    requests.SeatBot: (PARTICIPANT_ROLES, room.handle_seat_bot),
    requests.Say: (ALL_ROLES, room.handle_say),
    requests.SetGallery: (GM_ROLES, room.handle_set_gallery),
}
QUERY_ROUTES: dict[type, tuple[frozenset[str], QueryHandler]] = {
    requests.GetActions: (ALL_ROLES, legal_actions.handle_get_actions),
    requests.GetPreview: (ALL_ROLES, legal_actions.handle_get_preview),
    requests.GetReach: (ALL_ROLES, legal_actions.handle_get_reach),
    requests.GetState: (ALL_ROLES, history.handle_get_state),
    requests.GetHistory: (ALL_ROLES, history.handle_get_history),
    requests.GetUpdates: (ALL_ROLES, history.handle_get_updates),
    requests.GetBranch: (ALL_ROLES, history.handle_get_branch),
    requests.GetCutPreview: (ALL_ROLES, cut_previews.handle_get_cut_preview),
    requests.GetReview: (ALL_ROLES, reviews.handle_get_review),
    requests.GetWhatIf: (ALL_ROLES, reviews.handle_get_what_if),
    requests.GetReport: (ALL_ROLES, reviews.handle_get_report),
    requests.GetCrewBook: (ALL_ROLES, crews.handle_get_crew_book),
    requests.GetFieldedCrew: (PLAYER_ROLES, crews.handle_get_fielded_crew),
    requests.CheckCrew: (ALL_ROLES, crews.handle_check_crew),
    requests.ReadCrew: (PARTICIPANT_ROLES, crews.handle_read_crew),
    requests.Upload: (PARTICIPANT_ROLES, uploads.handle_upload),
    requests.Export: (ALL_ROLES, export.handle_export),
    requests.Fork: (GM_ROLES, match_creation.handle_fork),
    requests.ReadMap: (GM_ROLES, maps.handle_read_map),
    requests.SetTable: (GM_ROLES, maps.handle_set_table),
    requests.GetPlan: (ALL_ROLES, maps.handle_get_plan),
    requests.GetStockPlan: (ALL_ROLES, maps.handle_get_stock_plan),
    requests.GetLinks: (GM_ROLES, links.handle_get_links),
    requests.GetSpectatorLink: (ALL_ROLES, links.handle_get_spectator_link),
    requests.GetLab: (ALL_ROLES, catalogue.handle_get_lab),
    requests.GetCatalogue: (ALL_ROLES, catalogue.handle_get_catalogue),
}


def require_query_handler(role: str, request: requests.Request) -> QueryHandler:
    """Return the handler for `request`. Raise `RefusalError` if `role` may not send it."""
    if type(request) not in QUERY_ROUTES:
        raise RefusalError("forbidden", "That needs the host link.")
    allowed_roles, handler = QUERY_ROUTES[type(request)]
    _require_role(role, allowed_roles)
    return handler


def require_write_permission(role: str, request: requests.Request) -> None:
    _require_role(role, WRITE_ROUTES[type(request)][0])


def build_write_operation(
    match: Match, request: requests.Request, is_rate_limited: bool
) -> WriteOperation:
    def apply_request(pending_write: PendingWrite) -> Awaitable[None]:
        # Check inside the write, so that a duplicate request still finds its receipt.
        if is_rate_limited:
            raise create_request_rate_error(match.limits)
        if isinstance(request, requests.EpochScopedRequest):
            _validate_epoch_and_pause(pending_write, request)
        if isinstance(request, requests.CutRequest):
            cut_previews.require_current_preview(match.live_state, request.preview)
        return WRITE_ROUTES[type(request)][1](match, pending_write, request)

    return apply_request


def _validate_epoch_and_pause(
    pending_write: PendingWrite, request: requests.EpochScopedRequest
) -> None:
    if request.epoch != pending_write.write.head.epoch:
        raise RefusalError("stale", "The match has been rewound. Look at the table and try again.")
    # The GM often pauses to review a dispute, and a pending takeback must remain answerable.
    if (
        pending_write.room.paused is not None
        and pending_write.sender != GM
        and not isinstance(request, requests.Dispute | requests.AnswerTakeback)
    ):
        raise RefusalError("paused", f"The GM has paused the match: {pending_write.room.paused}")


def _require_role(role: str, allowed_roles: frozenset[str]) -> None:
    if role not in allowed_roles:
        raise RefusalError("forbidden", f"Only {_ROLE_DESCRIPTIONS[allowed_roles]} can do that.")
