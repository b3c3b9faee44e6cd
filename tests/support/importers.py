"""Helpers that run the crew and map importers and return their result or refusal."""

import pytest

from skirmish_importers.crews import read_crew
from skirmish_importers.maps.reader import import_map
from skirmish_rules.refusal import RefusalError
from tests.support.map_fixtures import make_map_file


def read_crew_sheet(data):
    return read_crew(data).appraisal.sheet


def get_crew_refusal_message(data):
    with pytest.raises(RefusalError) as refusal:
        read_crew(data)
    return refusal.value.message


def import_plan(content, **scale):
    """Return the two-seat `TablePlan` for `content`, which is bytes or a JSON document."""
    plan, _ = import_map(make_map_file(content, **scale), 2)
    return plan


def get_map_refusal(content, **scale):
    with pytest.raises(RefusalError) as refusal:
        import_plan(content, **scale)
    return refusal.value


def list_outlines(plan, kind="wall"):
    return [piece.outline for piece in plan.terrain if piece.kind == kind]


def summarize_figures(data):
    """Return each imported figure as `Role`, or as `Role:Name` if it has a name."""
    members = read_crew(data).crew.members
    return [":".join(filter(None, (member.role, member.name))) for member in members]
