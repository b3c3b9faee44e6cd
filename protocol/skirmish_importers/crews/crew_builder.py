"""Construction of a `CrewFile` from raw figure fields, which every format's parser shares."""

from msgspec import ValidationError, convert

from skirmish_importers.crews.campaign_fields import parse_campaign_fields
from skirmish_importers.crews.costs import StatedTotal, check_stated_total, resolve_cost
from skirmish_importers.crews.errors import create_limit_error, create_parse_error
from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.loadout import parse_loadout
from skirmish_importers.crews.name_lookup import (
    find_canonical_name,
    parse_role,
)
from skirmish_importers.crews.normalization import (
    is_blank,
    normalize_text,
    parse_boolean,
    parse_integer,
    parse_label,
)
from skirmish_importers.crews.notes import ImportNotes
from skirmish_importers.crews.quantities import (
    is_role_label,
    parse_count,
    split_cost,
    split_quantity,
    split_role_quantity,
)
from skirmish_importers.crews.sections import Section, SectionHeading, check_section_counts
from skirmish_rules.catalogue.definitions import STATS
from skirmish_rules.crews.choice_inference import infer_member_choices
from skirmish_rules.crews.crew_file import (
    MAX_DESCRIPTION_LENGTH,
    MAX_LABEL_LENGTH,
    CrewFile,
    CrewMember,
    compute_gear_modifiers,
)
from skirmish_rules.rulings import MAX_FIGURES_PER_CREW
from skirmish_rules.validation_errors import describe_validation_error


class CrewBuilder:
    """Accumulates a crew's figures, and notes on the input that was ignored or reinterpreted."""

    def __init__(self) -> None:
        self.name = self.description = ""
        self.members: list[CrewMember] = []
        self.stated_totals: list[StatedTotal] = []
        self.notes = ImportNotes()
        self._sections: list[Section] = []

    def build_crew(self, fallback_name: str) -> CrewFile:
        if not self.members:
            raise create_parse_error("The file has no figures in it.")
        name = self._truncate_text(
            "name", normalize_text(self.name) or normalize_text(fallback_name), MAX_LABEL_LENGTH
        )
        description = self._truncate_text(
            "description", normalize_text(self.description), MAX_DESCRIPTION_LENGTH
        )
        for stated_total in self.stated_totals:
            check_stated_total(stated_total, self.members, self.notes)
        check_section_counts(self._sections, self.members, self.notes)
        leaders = [member for member in self.members if member.role_definition.rank != "soldier"]
        soldiers = [member for member in self.members if member.role_definition.rank == "soldier"]
        leaders.sort(key=lambda leader: leader.role)
        return CrewFile(name, description, leaders, soldiers)

    def add_section(self, location: str, heading: SectionHeading) -> None:
        """Start a section, whose figures are checked against what its `heading` states."""
        start_index = len(self.members)
        self._sections.append(Section(location, start_index, heading.figure_count))
        if heading.credits is not None:
            self.stated_totals.append(StatedTotal(location, heading.credits, start_index))

    def add_figure(
        self, location: str, fields: FigureFields, should_apply_gear_modifiers: bool = False
    ) -> None:
        """Add the figure that `fields` describes, repeated as often as its count says.

        `location` identifies the figure in errors and notes, for example "Row 3". Set
        `should_apply_gear_modifiers` if the stats in `fields` do not include those modifiers.
        """
        if is_blank(fields.get("role")) and is_role_label(normalize_text(fields.get("name"))):
            fields = fields | {"name": "", "role": fields["name"]}
        role_label, role_cost = split_cost(parse_label(location, "role", fields.get("role")))
        # A number before an unknown role is a count only if the role is plural.
        split_label = split_role_quantity if role_label.endswith("s") else split_quantity
        role, role_count = split_label(role_label)
        explicit_count = parse_count(fields.get("count"), f"{location}: the count")
        figure_count = role_count if explicit_count is None else explicit_count
        if role_count not in (1, figure_count):
            self.notes.add_note(
                f"{location} has two counts, {role_count} and {figure_count}. The second is used."
            )
        if figure_count < 1:
            self.notes.add_note(f"{location} has a count of {figure_count}, and is left out.")
            return
        if (crew_size := len(self.members) + figure_count) > MAX_FIGURES_PER_CREW:
            raise create_limit_error(
                f"{location} brings the crew to {crew_size:,} figures", MAX_FIGURES_PER_CREW
            )
        raw_member = (
            _parse_identity(location, role, fields)
            | parse_loadout(location, fields, self.notes)
            | parse_campaign_fields(location, fields, self.notes)
        )
        raw_member["cost"] = resolve_cost(
            location,
            raw_member["role"],
            fields.get("group_size", figure_count),
            {"total_cost": role_cost} | fields,
            self.notes,
        )
        modifiers = (
            compute_gear_modifiers(raw_member["gear"]) if should_apply_gear_modifiers else {}
        )
        for stat in (*STATS, "constitution"):
            value = parse_integer(fields.get(stat), f"{location}: {stat.capitalize()}")
            raw_member[stat] = None if value is None else value + modifiers.get(stat, 0)
        member = infer_member_choices(_convert_member(location, raw_member))
        unlisted_gear = [name for name in member.list_role_gear() if name not in member.gear]
        if unlisted_gear and set(member.gear) - {"shotgun"}:
            self.notes.add_note(f"{location} is also given its role's {', '.join(unlisted_gear)}.")
        self.members += [member] * figure_count

    def _truncate_text(self, field_name: str, text: str, max_length: int) -> str:
        if len(text) > max_length:
            self.notes.add_note(f"The crew's {field_name} is cut to {max_length} characters.")
        return text[:max_length]


def _parse_identity(location: str, role: str, fields: FigureFields) -> FigureFields:
    """Return the `name`, `role`, `background` and `robot` fields of a `CrewMember`."""
    name = parse_label(location, "name", fields.get("name"))
    background = parse_label(location, "background", fields.get("background"))
    is_robot = parse_boolean(fields.get("robot"), f"{location}: Robot")
    if not role:
        raise create_parse_error(
            f"{location} has no role. Give it one, such as Captain or Trooper."
        )
    if parsed_role := parse_role(role):
        role = parsed_role.name
        background = background or parsed_role.background
        is_robot = is_robot or parsed_role.is_robot
    background = find_canonical_name("background", background) or background
    return {"name": name, "role": role, "background": background, "robot": is_robot}


def _convert_member(location: str, raw_member: FigureFields) -> CrewMember:
    try:
        return convert(raw_member, CrewMember)
    except ValidationError as error:
        cause = describe_validation_error(error, raw_member, CrewMember)
        raise create_parse_error(f"{location}: {cause}.") from None
