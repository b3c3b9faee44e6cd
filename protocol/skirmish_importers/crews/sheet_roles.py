"""Recovery of a sheet row's role from cells that mix it with a name, a count or gear."""

import re

from skirmish_importers.crews.figure_fields import FIGURE_CATEGORIES, LIST_FIELDS, FigureFields
from skirmish_importers.crews.name_lookup import find_canonical_name
from skirmish_importers.crews.normalization import normalize_key, normalize_text
from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.posts.figure_draft import FigureDraft
from skirmish_importers.crews.posts.markup import PostLine
from skirmish_importers.crews.posts.terms import parse_terms
from skirmish_importers.crews.quantities import is_role_label
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH
from skirmish_rules.crews.validation import LEADER_ROLES

_GROUP_NAME_PATTERN = re.compile(r"(\D+s) \(?[x\xd7] ?(\d\d?)\)?")
"""Matches `Grunts x3`. A name that is not plural, such as `Unit x3`, may be one figure's."""


def resolve_role_cells(fields: FigureFields) -> FigureFields:
    """Return a row's `fields`, with whatever its name and role cells state in the right field."""
    name, role = normalize_text(fields.get("name")), normalize_text(fields.get("role"))
    if max(len(name), len(role)) > MAX_LABEL_LENGTH:
        return fields
    if is_role_label(role):
        group_match = "count" not in fields and _GROUP_NAME_PATTERN.fullmatch(name)
        return fields | {"name": group_match[1], "count": group_match[2]} if group_match else fields
    background = find_canonical_name("background", role)
    if role and not (background or normalize_key(role) in FIGURE_CATEGORIES):
        return _merge_role_phrase(fields, role) or fields
    # The Type column is blank or only classifies the figure, so its name may state its role.
    other_fields = {field: fields[field] for field in fields.keys() - {"name", "role"}}
    if not (role or other_fields):
        return fields
    if background:
        other_fields.setdefault("background", background)
    named_fields = (
        other_fields | {"role": name}
        if is_role_label(name)
        else _merge_role_phrase(other_fields, name)
    )
    # A Veteran that is named Sniper is a role from another book.
    is_leader = named_fields and find_canonical_name("role", named_fields["role"]) in LEADER_ROLES
    return named_fields if named_fields and (is_leader or not background) else fields


def _merge_role_phrase(fields: FigureFields, phrase: str) -> FigureFields | None:
    """Return `fields` with those that `phrase` states, or None if they conflict or it has none."""
    phrase_fields = _parse_role_cell(phrase)
    if phrase_fields is None:
        return None
    merged_fields = fields | {"role": phrase_fields.pop("role")}
    for field, value in phrase_fields.items():
        if field in LIST_FIELDS:
            items = fields.get(field, [])
            keys = set(map(normalize_key, items))
            merged_fields[field] = items + [
                item for item in value if normalize_key(item) not in keys
            ]
        elif normalize_key(merged_fields.setdefault(field, value)) != normalize_key(value):
            return None
    return merged_fields


def _parse_role_cell(text: str) -> FigureFields | None:
    """Parse `Pip (Runner)` or `Trooper 2` as a typed line, if all of it describes one role."""
    terms = parse_terms(text.replace("#", ""))
    role_terms = [term for term in terms if term.kind == "role"]
    if len(role_terms) != 1:
        return None
    [role_term] = role_terms
    line, notes = PostLine(0, text), ImportNotes()
    draft = FigureDraft(line, role_term.value["role"], notes)
    for term in (role_term, *(term for term in terms if term is not role_term)):
        draft.add_term(term, line)
    # `Captain Vex` is a named leader, but `Sniper Drone` is a role from another book.
    is_other_role = "name" in role_term.value and not draft.is_leader
    if is_other_role or notes.list_notes() or len(draft.names) > 1 or draft.has_subsets:
        return None
    return draft.fields | {"role": draft.role} | ({"name": draft.names[0]} if draft.names else {})
