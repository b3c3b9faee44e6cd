"""Map files and images, in the formats that map editors and phone cameras save."""

import json
from base64 import b64encode
from io import BytesIO

from PIL import ExifTags, Image

from skirmish_client import MapFile
from skirmish_protocol.wire.map_file import Scale
from skirmish_rules import presets
from skirmish_rules.evolve import replay_events
from skirmish_rules.maps.conversion import convert_plan_to_scenario

MAP_ORIGIN = (5, 7)
RED_RGB, BLUE_RGB = (220, 30, 30), (30, 30, 220)


def make_image(image_format="PNG", size=(96, 64), **save_options):
    """Return an encoded image whose left half is red and whose right half is blue."""
    image = Image.new("RGB", size, RED_RGB)
    image.paste(BLUE_RGB, (size[0] // 2, 0, *size))
    image.save(buffer := BytesIO(), image_format, **save_options)
    return buffer.getvalue()


def make_exif_photo(image_format="JPEG"):
    """Return an image with GPS metadata and EXIF orientation 6, a 90° clockwise rotation."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "Home Street"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    return make_image(image_format, exif=exif, xmp=b"<place>Home Street</place>")


def make_universal_vtt(size=(24, 16), walls=(), doors=(), objects=(), image=b"", windows=()):
    """Return a Universal VTT document. Input points are relative to `MAP_ORIGIN`."""

    def encode_polyline(polyline):
        return [{"x": x + MAP_ORIGIN[0], "y": y + MAP_ORIGIN[1]} for x, y in polyline]

    return {
        "format": 0.3,
        "resolution": {
            "map_origin": {"x": MAP_ORIGIN[0], "y": MAP_ORIGIN[1]},
            "map_size": {"x": size[0], "y": size[1]},
            "pixels_per_grid": 4,
        },
        "line_of_sight": list(map(encode_polyline, walls)),
        "objects_line_of_sight": list(map(encode_polyline, objects)),
        "portals": [
            {"bounds": encode_polyline(door), "rotation": 0, "closed": door not in windows}
            for door in (*doors, *windows)
        ],
        "lights": [],
        "image": b64encode(image).decode(),
    }


def make_bulkhead_map():
    """Return a 24" by 16" map, divided by a west-east wall with one closed door 1" wide."""
    walls = [[(-3, 8), (18, 8)], [(19, 8), (30, 8)]]
    return make_universal_vtt(walls=walls, doors=[[(18, 8), (19, 8)]], image=make_image())


def make_room_grid_map(rooms_per_side=26):
    """Return a grid of 4" rooms with a doorway in every side: about 2,800 walls by default."""
    size = 4 * rooms_per_side
    wall_spans = [(x + offset, x + offset + 1) for x in range(0, size, 4) for offset in (0, 3)]
    horizontal_walls = [
        [(min_x, y), (max_x, y)] for y in range(0, size + 1, 4) for min_x, max_x in wall_spans
    ]
    walls = horizontal_walls + [[(y, x) for x, y in wall] for wall in horizontal_walls]
    return make_universal_vtt((size, size), walls, image=make_image())


def make_table_file(**fields):
    return {"skirmish_table": 1, "name": "Yard", "width": 24, "height": 24, **fields}


def make_thin_piece(kind, *outline, **fields):
    return {"kind": kind, "thin": True, "outline": outline, **fields}


def make_box_piece(west, north, east, south, kind="wall"):
    return {"kind": kind, "outline": [(west, north), (east, north), (east, south), (west, south)]}


def make_map_file(content, filename="bulkhead.dd2vtt", windows_as_doors=False, **scale):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return MapFile(data, filename, Scale(**scale), windows_as_doors)


# Two rooms joined by a bent corridor, which has a closed door on each side.
CORRIDOR_WALLS = [
    [(0, 6), (5, 6), (5, 11), (9, 11)],
    [(10, 11), (14, 11), (14, 18), (0, 18)],
    [(24, 6), (6, 6), (6, 10), (9, 10)],
    [(10, 10), (15, 10), (15, 18), (24, 18)],
]
CORRIDOR_DOORS = [[(9, 10), (10, 10)], [(9, 11), (10, 11)]]
CORRIDOR_PILLARS = [[(x / 4, 0.2), (x / 4 + 0.1, 0.2)] for x in range(70)]


def create_initial_state(table_plan, seat_count=2):
    crew_names = presets.DEFAULT_CREWS[:seat_count]
    return replay_events(
        presets.create_stock_match(
            "margin", crew_names, convert_plan_to_scenario(table_plan, seat_count), round_limit=3
        )
    )


def make_foundry_scene(*walls, **fields):
    """Return a Foundry scene of 26 by 20 squares, each 50 pixels wide."""
    scene = {"name": "Pump house", "width": 1300, "height": 1000, "padding": 0}
    return scene | {"grid": {"size": 50, "type": 1}, "walls": walls, "tokens": []} | fields
