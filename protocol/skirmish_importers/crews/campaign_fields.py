"""Parsing of a figure's level, experience and injuries."""

from skirmish_importers.crews.figure_fields import FigureFields
from skirmish_importers.crews.normalization import normalize_text, parse_integer, parse_list
from skirmish_importers.crews.notes import ImportNotes
from skirmish_rules.crews.crew_file import (
    MAX_EXPERIENCE,
    MAX_LABEL_LENGTH,
    MAX_LEVEL,
    MAX_LIST_LENGTH,
)
from skirmish_rules.quoting import quote_value
from skirmish_rules.refusal import RefusalError


def parse_campaign_fields(location: str, fields: FigureFields, notes: ImportNotes) -> FigureFields:
    """Return the `level`, `experience` and `injuries` fields of a `CrewMember`.

    They have no effect in play, so an invalid value gets a note instead of refusing the crew.
    """
    campaign_fields: FigureFields = {"injuries": []}
    for field, maximum in (("level", MAX_LEVEL), ("experience", MAX_EXPERIENCE)):
        try:
            value = parse_integer(fields.get(field), field)
        except RefusalError:
            value = -1
        if value is None or 0 <= value <= maximum:
            campaign_fields[field] = value
        else:
            notes.add_note(
                f"{location}: the {field} {quote_value(fields[field])} is not a whole number "
                f"from 0 to {maximum:,}, and is left out."
            )
    for injury in map(normalize_text, parse_list(fields.get("injuries"))):
        if len(injury) <= MAX_LABEL_LENGTH and len(campaign_fields["injuries"]) < MAX_LIST_LENGTH:
            campaign_fields["injuries"].append(injury)
        else:
            notes.add_note(
                f"{location}: the injury {quote_value(injury)} is left out. A figure may have "
                f"{MAX_LIST_LENGTH} injuries, of {MAX_LABEL_LENGTH} characters each."
            )
    return campaign_fields
