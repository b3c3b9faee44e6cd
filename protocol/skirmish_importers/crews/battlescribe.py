"""Parser for the roster tree of BattleScribe and New Recruit, shared by XML, JSON and HTML."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from skirmish_importers.crews.battlescribe_corrections import correct_battlescribe_stats
from skirmish_importers.crews.costs import StatedTotal
from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.loadout import MAX_ITEM_QUANTITY
from skirmish_importers.crews.name_lookup import (
    find_approximate_name,
    find_canonical_name,
    find_stat_name,
    parse_role,
)
from skirmish_importers.crews.normalization import (
    normalize_key,
    normalize_text,
    parse_integer,
    parse_list,
    require_mapping,
    strip_bracketed_text,
)
from skirmish_rules.crews.validation import LEADER_ROLES
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError

STARGRAVE_GAME_SYSTEM_ID = "b7a1-a7ef-bd2f-c484"
CHARACTERISTIC_FIELDS = {
    "weapon": {"damagemodifier": "damage", "maxrange": "range"},
    "power": {"activation": "activation", "strain": "strain"},
}
"""For each profile kind, the `NumberOverrides` field that each characteristic sets."""


class RosterProfile(Struct, frozen=True):
    """The characteristics of a model, weapon or power.

    `kind` and the keys of `values` are normalized with `normalize_key`.
    """

    kind: str
    name: str
    values: dict[str, str]


class RosterSelection(Struct, frozen=True):
    """A node of the roster tree: a figure, an upgrade, or a group of either."""

    name: str
    quantity: int = 1
    custom_name: str = ""
    is_model: bool = False
    categories: tuple[str, ...] = ()
    profiles: tuple[RosterProfile, ...] = ()
    children: tuple[RosterSelection, ...] = ()
    credits: int | None = None
    """The cost of all `quantity` figures, if the roster states it."""

    def iter_descendants(self) -> Iterator[RosterSelection]:
        for child in self.children:
            yield child
            yield from child.iter_descendants()

    def list_profiles(self, kind: str) -> list[RosterProfile]:
        """Return the profiles of `kind` in this selection and its descendants."""
        return [
            profile
            for selection in (self, *self.iter_descendants())
            for profile in selection.profiles
            if profile.kind == kind
        ]


def parse_roster(raw_document: Any, crew_builder: CrewBuilder) -> None:
    """Parse `tree`, New Recruit's JSON or XML converted to that shape, into `crew_builder`."""
    roster = require_mapping(raw_document, "The roster")
    if roster.get("gameSystemId") != STARGRAVE_GAME_SYSTEM_ID:
        require_stargrave(normalize_text(roster.get("gameSystemName")))
    crew_builder.name = normalize_text(roster.get("name"))
    for selection in _iter_selections(roster):
        import_selection(selection, crew_builder)
    finish_roster(_find_credits(roster), crew_builder)


def finish_roster(total_credits: int | None, crew_builder: CrewBuilder) -> None:
    """Record the roster's stated cost, and correct its stats, once all its figures are added."""
    if total_credits is not None:
        crew_builder.stated_totals.append(StatedTotal("The roster", total_credits))
    correct_battlescribe_stats(crew_builder)


def require_stargrave(game_name: str) -> None:
    if "stargrave" not in normalize_key(game_name):
        game_label = game_name[:100] or "a game that it does not name"
        raise RefusalError("other_game", f"This roster is for {game_label}, not Stargrave.")


def import_selection(selection: RosterSelection, crew_builder: CrewBuilder) -> None:
    """Add `selection` to `crew_builder` if it is a figure, or else the figures nested in it."""
    location = quote_value(selection.custom_name or selection.name)
    if selection.is_model or any(profile.kind == "model" for profile in selection.profiles):
        crew_builder.add_figure(
            location, _parse_identity(selection) | _parse_loadout(location, selection, crew_builder)
        )
    elif selection.children:
        for child in selection.children:
            import_selection(child, crew_builder)
    else:
        crew_builder.notes.add_note(f"{location} is not a figure, and is left out.")


def _iter_selections(force: dict[str, Any]) -> Iterator[RosterSelection]:
    """Yield the top-level selections of `force` and of the forces nested in it."""
    yield from map(_parse_selection, _list_child_nodes(force, "selections"))
    for child_force in _list_child_nodes(force, "forces"):
        yield from _iter_selections(child_force)


def _parse_selection(node: dict[str, Any]) -> RosterSelection:
    name = normalize_text(node.get("name"))
    quantity = parse_integer(node.get("number"), f"The number of {quote_value(name)}")
    categories = _list_child_nodes(node, "categories")
    return RosterSelection(
        name=name,
        quantity=1 if quantity is None else quantity,
        custom_name=normalize_text(node.get("customName")),
        is_model=node.get("type") == "model",
        categories=tuple(normalize_text(category.get("name")) for category in categories),
        profiles=tuple(map(_parse_profile, _list_child_nodes(node, "profiles"))),
        children=tuple(map(_parse_selection, _list_child_nodes(node, "selections"))),
        credits=_find_credits(node),
    )


def _find_credits(node: dict[str, Any]) -> int | None:
    """Return the cost of `node` in credits. Its other costs, such as gear slots, are ignored."""
    for cost in _list_child_nodes(node, "costs"):
        if find_canonical_name("field", cost.get("name")) == "cost":
            return parse_integer(cost.get("value"), f"The cost of {quote_value(node.get('name'))}")
    return None


def _parse_profile(node: dict[str, Any]) -> RosterProfile:
    values = {
        normalize_key(characteristic.get("name")): normalize_text(characteristic.get("$text"))
        for characteristic in _list_child_nodes(node, "characteristics")
    }
    return RosterProfile(
        normalize_key(node.get("typeName")), normalize_text(node.get("name")), values
    )


def _list_child_nodes(node: dict[str, Any], key: str) -> list[dict[str, Any]]:
    children = parse_list(node.get(key) or [])
    return [require_mapping(child, f"Each of the roster's {key}") for child in children]


def _parse_identity(figure: RosterSelection) -> FigureFields:
    """Return the name, role, count, cost, background and stats of `figure`."""
    fields: FigureFields = {
        "name": figure.custom_name,
        "role": figure.name,
        "count": figure.quantity,
        "total_cost": figure.credits,
    }
    category_roles = (find_canonical_name("role", category) for category in figure.categories)
    leader_role = next((role for role in category_roles if role in LEADER_ROLES), None)
    if leader_role and not parse_role(figure.name):
        background = figure.name.removeprefix(leader_role).removeprefix(leader_role.title()).strip()
        fields |= {"role": leader_role, "background": background}
    # A power may add a drone's model profile, so prefer a profile named after the figure.
    name_prefixes = normalize_key(figure.name), normalize_key(leader_role or figure.name)
    model_profiles = figure.list_profiles("model")
    model_profiles.sort(
        key=lambda profile: not normalize_key(profile.name).startswith(name_prefixes)
    )
    for key, value in model_profiles[0].values.items() if model_profiles else ():
        if stat := find_canonical_name("stat", key):
            fields[stat] = value
    return fields


def _parse_loadout(
    location: str, figure: RosterSelection, crew_builder: CrewBuilder
) -> FigureFields:
    """Return the fields set by the upgrades of `figure`, such as gear and powers."""
    fields: FigureFields = {"gear": [], "powers": [], "raised": []}
    overrides = {
        (kind, _normalize_profile_name(profile.name)): _parse_number_overrides(
            location, profile, crew_builder
        )
        for kind in CHARACTERISTIC_FIELDS
        for profile in figure.list_profiles(kind)
    }
    for upgrade in figure.iter_descendants():
        name, profile_name = upgrade.name, _normalize_profile_name(upgrade.name)
        # An upgrade's quantity is the total for all the figures of the selection.
        quantity = min(max(1, upgrade.quantity // max(1, figure.quantity)), MAX_ITEM_QUANTITY)
        field = find_canonical_name("field", name)
        if field == "robot":
            fields["robot"] = True
        elif field in ("level", "experience"):
            fields[field] = fields.get(field, 0) + upgrade.quantity
        elif "+1" in name and find_stat_name(name):
            fields["raised"] += [name] * quantity
        elif find_canonical_name("background", name):
            fields["background"] = name
        elif ("power", profile_name) in overrides or find_approximate_name("power", name):
            fields["powers"].append({"name": name} | overrides.get(("power", profile_name), {}))
        elif upgrade.children and not (upgrade.profiles or find_approximate_name("gear", name)):
            crew_builder.notes.add_note(
                f"{quote_value(name)} is read as a heading for what it holds."
            )
        else:
            gear_item = {"name": name} | overrides.get(("weapon", profile_name), {})
            fields["gear"] += [gear_item] * quantity
    return fields


def _normalize_profile_name(name: str) -> str:
    """Return a key that matches a profile to its selection: they differ only in bracketed text."""
    return normalize_key(strip_bracketed_text(name))


def _parse_number_overrides(
    location: str, profile: RosterProfile, crew_builder: CrewBuilder
) -> FigureFields:
    """Return the `NumberOverrides` fields in `profile`, omitting values that are not integers."""
    overrides: FigureFields = {"damage": 0} if profile.kind == "weapon" else {}
    for key, field in CHARACTERISTIC_FIELDS[profile.kind].items():
        raw_value = profile.values.get(key, "")
        try:
            value = parse_integer(raw_value, field)
        except RefusalError:
            overrides.pop(field, None)
            if normalize_key(raw_value) != "template":
                crew_builder.notes.add_note(
                    f"{location}: the {field} of {quote_value(profile.name)} is "
                    f"{quote_value(raw_value)}, so the book's is used."
                )
        else:
            if value is not None:
                overrides[field] = value
    return overrides
