"""Correction of the stats that BattleScribe's Stargrave data has differently from the book."""

from msgspec.structs import replace

from skirmish_importers.crews.crew_builder import CrewBuilder
from skirmish_rules.catalogue.definitions import STATS, Stat
from skirmish_rules.crews.crew_file import CrewMember
from skirmish_rules.crews.validation import format_stat

INCORRECT_SOLDIER_STATS: dict[str, tuple[Stat, int]] = {
    "Runner": ("shoot", 2),
    "Hacker": ("fight", 2),
}
"""For each role, the stat that is incorrect and the value that BattleScribe gives it."""
INCORRECT_FIRST_MATE_RAISES = {"Tekker": {"fight", "shoot"}, "Robotics Expert": {"fight"}}
"""For each background, the raised stats for which BattleScribe shows an incorrect stat line."""


def correct_battlescribe_stats(crew_builder: CrewBuilder) -> None:
    """Replace BattleScribe's known errors in `crew_builder` with the book's stats, with notes."""
    for index, member in enumerate(crew_builder.members):
        book_profile, incorrect_stats = (
            member.strip_overrides().to_profile(),
            _list_incorrect_stats(member),
        )
        for stat in incorrect_stats:
            crew_builder.notes.add_note(
                f"BattleScribe gives the {member.role} {stat.capitalize()} "
                f"{format_stat(stat, getattr(member, stat))}. "
                f"The book's {format_stat(stat, getattr(book_profile, stat))} is used."
            )
        crew_builder.members[index] = replace(member, **dict.fromkeys(incorrect_stats))


def _list_incorrect_stats(member: CrewMember) -> list[Stat]:
    if member.role in INCORRECT_SOLDIER_STATS:
        stat, value = INCORRECT_SOLDIER_STATS[member.role]
        return [stat] if getattr(member, stat) == value else []
    incorrect_raises = INCORRECT_FIRST_MATE_RAISES.get(member.background, set())
    if member.role == "First mate" and incorrect_raises.intersection(member.raised):
        return [stat for stat in STATS if getattr(member, stat) is not None]
    return []
