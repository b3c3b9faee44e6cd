"""Text rendering of the table and the crews."""

from skirmish_analysis.text.conditions import describe_health, list_conditions
from skirmish_cli.output.console import get_side_colour, print_text
from skirmish_rules.distances import INCH, Point
from skirmish_rules.figure import Figure
from skirmish_rules.state import State
from skirmish_rules.table.geometry import TableGeometry, get_geometry

TERRAIN_SYMBOLS = {
    "rough": " ~ ",
    "soft": " % ",
    "screen": ":::",
    "solid": "===",
    "barrier": "!!!",
    "window": "---",
    "door": "+++",
    "wall": "###",
}
"""In ascending priority: a cell that contains several kinds shows the last."""

LEGEND = (
    "North is up, and a dot is an inch.  ### wall  === low solid  % soft  ~ rough  $ loot"
    "  +++ door  --- window  ::: smoke  !!! barrier"
)


def print_board(state: State) -> None:
    """Print the table, in refereed play only, and then the status of every crew's figures."""
    if state.is_refereed:
        for row in _render_rows(state):
            for text, style in row:
                print_text(text, style, end="")
            print_text()
        print_text(LEGEND, "dim")
    for seat, crew in state.crews.items():
        secured_count = sum(token.secured_by == seat for token in state.loot.values())
        print_text(
            f"{seat}: {crew.name}" + f", {secured_count} loot secured" * state.is_refereed,
            f"bold {seat}",
        )
        for figure in state.list_crew_figures(seat):
            print_text(
                f"  {describe_figure_status(state, figure)}", "" if figure.standing else "dim"
            )


def describe_figure_status(state: State, figure: Figure) -> str:
    details = [figure.profile.role, describe_health(state, figure), *list_conditions(state, figure)]
    return f"{figure.id} {figure.name}: {', '.join(details)}"


def _render_rows(state: State) -> list[list[tuple[str, str]]]:
    """Return the table as rows of `(text, style)` cells, each one inch square."""
    geometry = get_geometry(state)
    width, height = -(-geometry.width // INCH), -(-geometry.height // INCH)
    rows = [[_render_terrain_cell(geometry, x, y) for x in range(width)] for y in range(height)]

    def set_cell(point: Point, text: str, style: str) -> None:
        rows[min(point[1] // INCH, height - 1)][min(point[0] // INCH, width - 1)] = text, style

    for point in state.get_loot_points().values():
        set_cell(point, " $ ", "bold magenta")
    for figure in sorted(state.figures.values(), key=lambda figure: figure.standing):
        if figure.at is not None:
            attribute = "bold" if figure.standing else "strikethrough"
            colour = get_side_colour(figure.seat)
            set_cell(figure.at, f"{figure.id:^3}", f"{attribute} {colour}")
    return rows


def _render_terrain_cell(geometry: TableGeometry, x: int, y: int) -> tuple[str, str]:
    centre = x * INCH + INCH // 2, y * INCH + INCH // 2
    kinds = {piece.kind for piece in geometry.list_pieces_in_square(centre, INCH // 2 - INCH // 3)}
    # A thin piece on the edge between two cells misses both centres, so assign it to the second.
    edge_pieces = geometry.list_pieces_in_square((x * INCH, y * INCH), INCH // 3)
    kinds |= {piece.kind for piece in edge_pieces if piece.thin}
    return next(
        ((TERRAIN_SYMBOLS[kind], "") for kind in reversed(TERRAIN_SYMBOLS) if kind in kinds),
        (" . ", "dim"),
    )
