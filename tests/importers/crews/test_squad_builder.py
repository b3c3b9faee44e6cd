"""Crew import from the JSON export of Raunok87's Stargrave Crew Builder."""

from skirmish_importers.crews import read_crew
from tests.support.crew_files import encode_json, make_squad_builder_export
from tests.support.importers import summarize_figures


def test_export_imports_leaders_soldiers_and_costs():
    data = encode_json(make_squad_builder_export())
    import_result = read_crew(data)
    crew = import_result.crew
    assert summarize_figures(data) == ["Captain:Vex", "First mate:Jax", "Runner", "Bruiser:Mo"]
    assert (crew.name, import_result.appraisal.used.credits) == ("Night Shift", 75)
    assert [leader.raised for leader in crew.leaders] == [("move", "shoot"), ("health",)]
    assert (crew.soldiers[1].fight, crew.soldiers[1].gear) == (4, ("pistol", "hand weapon"))
    assert import_result.notes == (
        "The file does not say who carries “2x Carbine”, so it is left out.",
    )
