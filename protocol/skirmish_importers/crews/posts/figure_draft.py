"""A figure of a typed list, which accumulates the terms of its own line and of later ones."""

import re
from collections.abc import Iterator

from skirmish_importers.crews.count_columns import MIN_SOLDIER_COST
from skirmish_importers.crews.figure_fields import LIST_FIELDS, FigureFields
from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.posts.markup import PostLine, unwrap_quotes
from skirmish_importers.crews.posts.terms import Term
from skirmish_importers.crews.posts.wording import is_name, is_sentence
from skirmish_importers.crews.quantities import split_quantity
from skirmish_rules.catalogue.definitions import (
    load_backgrounds,
    load_gear,
    load_powers,
    load_roles,
)
from skirmish_rules.crews.crew_file import MAX_LABEL_LENGTH
from skirmish_rules.crews.validation import LEADER_ROLES, find_close_name
from skirmish_rules.quoting import quote_value


class FigureDraft:
    """One or more figures of the same role, such as `3x Trooper (one with a shotgun)`."""

    def __init__(self, line: PostLine, role: str, notes: ImportNotes) -> None:
        self.line, self.role, self._notes = line, role, notes
        self.fields: FigureFields = {}
        self.names: list[str] = []
        self.is_plural = False
        self.number: int | None = None
        """A bare number beside the role: a count, or an ordinal as in `Runner 1` and `Runner 2`."""
        self.label: str | None = None
        """The field that the latest label, such as `Powers:`, names."""
        self._subsets: list[FigureFields] = []
        self._previous_term: Term | None = None

    @property
    def is_leader(self) -> bool:
        """Whether the role is a leader's, or a near miss for one."""
        return find_close_name(self.role, LEADER_ROLES) is not None

    @property
    def is_bare(self) -> bool:
        """Whether only the role is known, so that the line may be a heading."""
        return not (self.names or self.fields.keys() - {"count", "total_cost"})

    @property
    def is_heading(self) -> bool:
        return self.line.is_heading or self.line.text.endswith(":")

    @property
    def has_count(self) -> bool:
        return self.number is not None or "count" in self.fields

    @property
    def has_items(self) -> bool:
        return not self.fields.keys().isdisjoint({"gear", "powers"})

    @property
    def has_subsets(self) -> bool:
        return bool(self._subsets)

    @property
    def needs_name(self) -> bool:
        count = self.fields.get("count") or self.number
        if count is None:
            return self.is_plural or not self.names
        return len(self.names) < count

    def add_term(self, term: Term, line: PostLine) -> None:
        match term.kind:
            case "role":
                self._add_role_fields(dict(term.value), line)
            case "label":
                self.label = term.value
            case "subset" if term.value < self.fields.get("count", 1):
                self._subsets.append({"count": term.value})
            case "field" if self._is_counted_loadout(term):
                gear_name, count = split_quantity(term.text)
                self._add_fields({"gear": [gear_name], "count": count}, line)
            case "field":
                self._add_fields(term.value, line)
            case "number":
                self._add_number(term, line)
            case "annotation":
                self._note_omission(term.text, line)
            case "unknown":
                self._add_unknown_text(unwrap_quotes(term.text), line)
        if term.kind != "annotation":
            self._previous_term = term

    def iter_figure_fields(self) -> Iterator[FigureFields]:
        """Yield the fields of each named figure, of each subset, and of the other figures."""
        count = self.fields.get("count", max(1, len(self.names)))
        fields = self.fields | {"role": self.role, "count": count, "group_size": count}
        if count > 1 and "gear" in fields:
            fields["gear"] = [_divide_quantity(item, count) for item in fields["gear"]]
        names, remaining_count = iter(self.names), count
        for subset in (*self._subsets, {"count": count}):
            subset_fields = (
                fields | subset | {"gear": fields.get("gear", []) + subset.get("gear", [])}
            )
            subset_count = min(subset["count"], remaining_count)
            remaining_count -= subset_count
            while subset_count and (name := next(names, None)):
                yield subset_fields | {"name": name, "count": 1}
                subset_count -= 1
            if subset_count or not count:
                yield subset_fields | {"count": subset_count}
        for name in names:
            self._note_omission(name, self.line)

    def _is_counted_loadout(self, term: Term) -> bool:
        """Return True for the end of `Trooper with shotgun x2`: a soldier has only one of each."""
        is_soldier = self.role in load_roles() and not self.is_leader
        has_multiplier = term.has_field("gear") and re.search(r" [xX\xd7] ?\d+$", term.text)
        return is_soldier and bool(has_multiplier) and term.link == "with" and not self.has_count

    def _add_role_fields(self, fields: FigureFields, line: PostLine) -> None:
        del fields["role"]
        self.is_plural = fields.pop("is_plural", False)
        if comment := fields.pop("comment", None):
            self._note_omission(comment, line)
        if name := fields.pop("name", None):
            self.names.append(name)
        self._add_fields({key: value for key, value in fields.items() if key != "number"}, line)
        if "number" in fields:
            self._add_number(Term("number", str(fields["number"]), fields["number"]), line)

    def _add_fields(self, fields: FigureFields, line: PostLine) -> None:
        for field, value in fields.items():
            if self.label in ("honed", "injuries") and field in ("gear", "powers"):
                field = self.label
            # No leader has a stat as low as +1, so `Shoot +1` is the stat that it raises.
            elif self.is_leader and value == "+1":
                field, value = "raised", [field]
            target = (
                self._subsets[-1] if self._subsets and field in ("gear", "robot") else self.fields
            )
            if field in LIST_FIELDS:
                target[field] = [*target.get(field, []), *value]
            elif target.setdefault(field, value) != value:
                if field == "total_cost" and "cost" not in target:
                    target["cost"], target[field] = sorted((target[field], value))
                else:
                    self._note_omission(f"{field.replace('_', ' ')} {value}", line)

    def _add_number(self, term: Term, line: PostLine) -> None:
        previous_term = self._previous_term
        previous_fields = (
            previous_term.value if previous_term and previous_term.kind == "field" else {}
        )
        item_field = next((field for field in ("powers", "gear") if field in previous_fields), None)
        if previous_term and previous_term.kind == "label" and self.label in ("cost", "count"):
            self._add_fields({self.label: term.value}, line)
        elif item_field in self.fields and _is_item_number(item_field, term):
            self.fields[item_field][-1] += f" ({term.value})"
        elif term.value == 0 or term.value >= MIN_SOLDIER_COST:
            self._add_fields({"total_cost": term.value}, line)
        elif not self.has_count and line is self.line:
            self.number = term.value
        else:
            self._note_omission(term.text, line)

    def _add_unknown_text(self, text: str, line: PostLine) -> None:
        """Add `text` to the field that its label, its spelling or its position implies."""
        is_capitalized = is_name(text, line.text.islower())
        needs_background = self.is_leader and "background" not in self.fields
        if self.label == "name" and self.needs_name:
            self.names.append(text)
        elif len(text) > MAX_LABEL_LENGTH or (self.label != "injuries" and is_sentence(text)):
            self._note_omission(text, line)
        elif self.label in ("gear", "powers", "honed", "injuries"):
            self._add_fields({self.label: [text]}, line)
        elif needs_background and (
            self.label == "background" or find_close_name(text, load_backgrounds())
        ):
            self.fields["background"] = text
        elif self.is_leader and find_close_name(text, load_powers()):
            self._add_fields({"powers": [text]}, line)
        elif self.has_items or find_close_name(text, load_gear()):
            is_power = "powers" in self.fields and list(self.fields)[-1] == "powers"
            self._add_fields({"powers" if is_power else "gear": [text]}, line)
        elif is_capitalized and self.needs_name:
            self.names.append(text)
        elif is_capitalized and needs_background:
            self.fields["background"] = text
        else:
            self._note_omission(text, line)

    def _note_omission(self, text: str, line: PostLine) -> None:
        self._notes.add_note(
            f"{line.location}: {quote_value(text)} is not understood, and is left out."
        )


def _is_item_number(item_field: str, term: Term) -> bool:
    """Return True if `term` is the activation number or the quantity of the item before it."""
    if item_field == "powers":
        return bool(term.value)
    return term.link == "bracket" and 0 < term.value < MIN_SOLDIER_COST


def _divide_quantity(item: str, figure_count: int) -> str:
    """Return each figure's share of `item`: `2x Runner: 2x Pistol` is one pistol each."""
    name, quantity = split_quantity(item)
    return item if quantity % figure_count else f"{quantity // figure_count}x {name}"
