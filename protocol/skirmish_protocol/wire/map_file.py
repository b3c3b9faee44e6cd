"""An unparsed map file and its scale."""

from pathlib import Path
from typing import Annotated, Self

from msgspec import Meta, Struct, json
from msgspec.structs import asdict

from skirmish_rules.maps.table_plan import TablePlan
from skirmish_rules.refusal import RefusalError

MAX_MAP_BYTES = 64 * 2**20

LengthInches = Annotated[float, Meta(gt=0, le=10_000)]


def _validate_map_size(byte_count: int) -> None:
    if byte_count > MAX_MAP_BYTES:
        raise RefusalError(
            "too_big", f"The map is {byte_count:,} bytes; the maximum is {MAX_MAP_BYTES >> 20} MiB."
        )


class Scale(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The size of a map. If only one side is given, the other keeps the aspect ratio."""

    width: LengthInches | None = None
    """The table's west-east size, in inches."""
    height: LengthInches | None = None
    """The table's north-south size, in inches."""
    square: LengthInches | None = None
    """The side of one grid square, in inches. The default is 1."""

    def compute_table_size(self, map_width: float, map_height: float) -> tuple[float, float]:
        """Return the table's size in inches, for a map measured in grid squares or pixels."""
        for name, inches in asdict(self).items():
            if inches is not None and not inches > 0:
                raise RefusalError(
                    "bad_size", f"The {name} is {inches:g} inches; it must be more than 0."
                )
        if self.square and (self.width or self.height):
            raise RefusalError("bad_size", "Give the size of a square or of the table, not both.")
        if self.width:
            inches_per_unit = self.width / map_width
        elif self.height:
            inches_per_unit = self.height / map_height
        else:
            inches_per_unit = self.square or 1
        return round(map_width * inches_per_unit, 3), round(
            self.height or map_height * inches_per_unit, 3
        )


class MapFile(Struct, frozen=True):
    """The bytes of a map file, and the scale at which to import it."""

    data: bytes
    name: str = ""
    """The file name. It names the table if the file itself does not."""
    scale: Scale = Scale()
    windows_as_doors: bool = False
    """Whether to import every window as an open door."""
    strict: bool = False
    """Whether a door that leads nowhere, or unreachable loot, is a fault instead of repaired."""

    def __post_init__(self) -> None:
        _validate_map_size(len(self.data))

    @classmethod
    def from_plan(cls, plan: TablePlan) -> Self:
        return cls(json.encode(plan))

    @classmethod
    def at(
        cls,
        path: str | Path,
        *,
        width: float | None = None,
        height: float | None = None,
        square: float | None = None,
        windows_as_doors: bool = False,
    ) -> Self:
        """Read the map file at `path`. `width`, `height` and `square` are in inches."""
        file_path = Path(path)
        _validate_map_size(file_path.stat().st_size)
        return cls(
            file_path.read_bytes(), file_path.name, Scale(width, height, square), windows_as_doors
        )
