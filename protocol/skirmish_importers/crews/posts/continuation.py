"""Whether a line of a typed list continues the figure on an earlier line."""

from skirmish_importers.crews.posts.figure_draft import FigureDraft
from skirmish_importers.crews.posts.line_structure import find_unlisted_role
from skirmish_importers.crews.posts.markup import PostLine
from skirmish_importers.crews.posts.terms import Term
from skirmish_importers.crews.posts.wording import is_name


def is_continuation(draft: FigureDraft, line: PostLine, terms: list[Term]) -> bool:
    """Return True if `line`, whose `terms` have no role, gives details of `draft`."""
    if not terms:
        return False
    match terms[0].kind:
        case "label":
            return True
        case "field":
            return not terms[0].has_field("count")
        case "unknown":
            return _is_name_line(draft, line, terms) or _is_item_line(draft, line, terms)
    return False


def is_heading_for(draft: FigureDraft, role: str, line: PostLine) -> bool:
    """Return True if `draft` is only a heading, such as `Captain`, for the figure on `line`."""
    if draft.role != role or not draft.is_bare:
        return False
    is_above_line = (draft.line.is_heading and not line.is_heading) or (
        line.depth > draft.line.depth and (draft.is_heading or line.is_list_item)
    )
    return is_above_line or draft.is_leader or (draft.is_plural and not draft.has_count)


def _is_name_line(draft: FigureDraft, line: PostLine, terms: list[Term]) -> bool:
    """Return True if `line` names a figure whose role is on the line above it."""
    if not (draft.needs_name and is_name(terms[0].text, line.text.islower())):
        return False
    if draft.is_leader and any(term.has_field("background") for term in terms):
        return True
    if draft.is_plural:
        return draft.is_heading or line.depth > draft.line.depth
    is_leader_name = draft.is_leader and not (
        draft.line.is_list_item or find_unlisted_role(line, terms, is_sibling=False)
    )
    return draft.is_bare and (draft.is_heading or is_leader_name)


def _is_item_line(draft: FigureDraft, line: PostLine, terms: list[Term]) -> bool:
    """Return True if `line` lists gear or powers, the first of which is not in the catalogue."""
    if line.is_heading:
        return False
    if line.depth > draft.line.depth:
        # A list of soldiers may follow a leader's line, with no heading.
        return bool(draft.label) or not find_unlisted_role(line, terms, is_sibling=False)
    return any(term.is_item and term.link == "list" for term in terms[1:2])
