"""The structure of one typed line: whether it lists figures, and which terms belong to each."""

import re

from skirmish_importers.crews.name_lookup import find_field_name, parse_role
from skirmish_importers.crews.posts.markup import PostLine, unwrap_quotes
from skirmish_importers.crews.posts.role_phrases import MAX_CATALOGUE_NAME_WORDS
from skirmish_importers.crews.posts.terms import Term
from skirmish_importers.crews.posts.wording import is_name, is_sentence
from skirmish_importers.crews.quantities import MULTIPLIER_PATTERN, split_role_quantity
from skirmish_rules.catalogue.definitions import STATS, load_roles
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH
from skirmish_rules.crews.validation import LEADER_ROLES, find_close_name


def is_column_header(text: str) -> bool:
    """Return True if `text` only names columns, as above a list that is aligned with spaces."""
    fields = [find_field_name(word) for word in re.findall(r"\w+", text)]
    return all(fields) and "role" in fields and not re.search(r"[:\d]", text)


def is_conversation(line: PostLine, terms: list[Term]) -> bool:
    """Return True if `line` is a sentence, which may mention a role without listing a figure."""
    if not terms or terms[0].kind == "label":
        return False
    first_term, *other_terms = terms
    if first_term.kind == "unknown":
        # `Here is my crew: Captain, 2 Runners` introduces a list.
        if other_terms and other_terms[0].link == "colon" and other_terms[0].kind == "role":
            return line.text.endswith("?")
        if is_sentence(first_term.text):
            return True
        has_role = any(term.kind == "role" for term in terms)
        if has_role and not (line.is_list_item or _is_figure_label(first_term.text, line)):
            return True
    if line.is_list_item:
        return False
    if first_term.kind == "role" and "comment" in first_term.value:
        return not MULTIPLIER_PATTERN.search(first_term.text)
    is_one_clause = all(term.link in ("list", "with") for term in other_terms)
    return (
        is_one_clause
        and not MULTIPLIER_PATTERN.search(line.text)
        and (
            line.text.endswith("?")
            or any(term.kind in ("unknown", "role") and _is_remark(term) for term in terms)
        )
    )


def _is_remark(term: Term) -> bool:
    return is_sentence(term.value.get("comment", "") if term.kind == "role" else term.text)


def split_figures(terms: list[Term]) -> list[list[Term]]:
    """Group `terms`, which include a role, by figure. Each group starts with its role."""
    terms = [
        _convert_counted_role(term, previous)
        for previous, term in zip([None, *terms], terms, strict=False)
    ]
    role_indexes = [index for index, term in enumerate(terms) if term.kind == "role"]
    for index in list(role_indexes):
        if index + 1 in role_indexes and _is_name_before_role(*terms[index : index + 2]):
            role_indexes.remove(index)
            terms[index] = Term("unknown", terms[index].text, link=terms[index].link)
    start_indexes = [0] + [_find_figure_start(terms, index) for index in role_indexes[1:]]
    return [
        [terms[role_index], *terms[start:role_index], *terms[role_index + 1 : end]]
        for role_index, start, end in zip(
            role_indexes, start_indexes, [*start_indexes[1:], len(terms)], strict=True
        )
    ]


def _is_name_before_role(term: Term, next_term: Term) -> bool:
    """Return True if the first of two roles is a name: `Dog (Runner)`, `Gunner Joe - Trooper`."""
    if next_term.link == "bracket":
        return "count" not in next_term.value
    is_named_soldier = "name" in term.value and term.value["role"] not in LEADER_ROLES
    is_bare_role = next_term.value.keys().isdisjoint({"name", "count"})
    return is_named_soldier and is_bare_role and next_term.link in ("dash", "colon")


def find_unlisted_role(line: PostLine, terms: list[Term], is_sibling: bool) -> list[Term] | None:
    """Return `terms` with one of them as a role that is not in the catalogue, if they are a figure.

    They are if the role is a near miss, has a count, a cost or stats, or `is_sibling` is set
    because the line is an item in a list of figures.
    """
    candidate_indexes: list[int] = []
    for index, term in enumerate(terms):
        if term.kind == "unknown" and _is_figure_label(term.text, line):
            candidate_indexes.append(index)
        elif candidate_indexes and term.kind != "label":
            break
    if not candidate_indexes:
        return None
    if terms[0].kind == "unknown" and (role_term := _split_near_miss(terms[0])):
        return [role_term, *terms[1:]]
    near_miss_indexes = [index for index in candidate_indexes if _is_near_miss(terms[index].text)]
    role_index = (near_miss_indexes or candidate_indexes[:2])[-1]
    role_term = _create_role_term(terms[role_index])
    stated_fields = {field for term in terms if term.kind == "field" for field in term.value}
    has_details = not stated_fields.isdisjoint({"cost", "total_cost", "count", "gear", *STATS})
    if near_miss_indexes or has_details or is_sibling or "count" in role_term.value:
        return [*terms[:role_index], role_term, *terms[role_index + 1 :]]
    return None


def _is_figure_label(text: str, line: PostLine) -> bool:
    label = split_role_quantity(unwrap_quotes(text))[0]
    is_short = len(label) <= MAX_LABEL_LENGTH
    return is_short and (is_name(label, line.text.islower()) or _is_near_miss(text))


def _is_near_miss(text: str) -> bool:
    return find_close_name(split_role_quantity(text)[0], load_roles()) is not None


def _split_near_miss(term: Term) -> Term | None:
    """Return a role term for `Capitan Okoro`, whose first words nearly name a leader."""
    words = term.text.split()
    for word_count in range(1, min(len(words), MAX_CATALOGUE_NAME_WORDS + 1)):
        role, name = " ".join(words[:word_count]), " ".join(words[word_count:])
        if find_close_name(role, LEADER_ROLES) and not (parse_role(role) or role.endswith("s")):
            return Term("role", term.text, {"role": role, "name": name}, term.link)
    return None


def _create_role_term(term: Term) -> Term:
    role, count = split_role_quantity(term.text)
    fields = {"role": role} if role == term.text else {"role": role, "count": count}
    return Term("role", term.text, fields, term.link)


def _convert_counted_role(term: Term, previous_term: Term | None) -> Term:
    """Return `term` as a role if it is like the last item of `2 Runners, 2 Gunfighters`."""
    if term.kind != "unknown" or term.link not in ("start", "list"):
        return term
    role, _ = split_role_quantity(term.text)
    is_counted = role != term.text and not term.text.lower().startswith(("a ", "an "))
    follows_role = previous_term is not None and previous_term.kind == "role"
    if (is_counted and is_name(role) and (follows_role or previous_term is None)) or (
        (is_counted or follows_role) and _is_near_miss(term.text)
    ):
        return _create_role_term(term)
    return term


def _find_figure_start(terms: list[Term], role_index: int) -> int:
    """Return the index of the name or count that precedes the role, as in `, Pip (Runner)`."""
    previous_term = terms[role_index - 1]
    is_prefix = previous_term.link == "list" and terms[role_index].link != "list"
    return role_index - 1 if is_prefix and previous_term.kind != "role" else role_index
