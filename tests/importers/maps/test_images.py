"""Import of map images: orientation, metadata removal and size limits."""

import json
import random
import struct
import subprocess
import sys
import zlib
from base64 import b64encode
from io import BytesIO

import pytest
from msgspec import UNSET
from PIL import ExifTags, Image, ImageChops

from skirmish_importers.maps.images import MAX_STORED_BYTES, MAX_STORED_SIDE_PIXELS, normalize_image
from skirmish_importers.maps.reader import import_playable_map
from tests.support.importers import get_map_refusal, import_plan
from tests.support.map_fixtures import (
    BLUE_RGB,
    RED_RGB,
    make_exif_photo,
    make_image,
    make_map_file,
    make_table_file,
    make_universal_vtt,
)


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "WEBP", "AVIF", "GIF"])
def test_image_imports_as_table_only_with_width(image_format):
    assert get_map_refusal(make_image(image_format)).code == "size_needed"
    plan = import_plan(make_image(image_format), width=36)
    assert (plan.width, plan.height, Image.open(BytesIO(plan.picture)).format) == (36, 24, "WEBP")
    assert import_plan(make_image(image_format), width=36, height=30).height == 30


@pytest.mark.parametrize("image_format", ["JPEG", "WEBP", "PNG", "AVIF"])
def test_photo_is_rotated_upright_and_stripped_of_metadata(image_format):
    assert Image.open(BytesIO(make_exif_photo(image_format))).getexif()
    plan = import_plan(make_exif_photo(image_format), width=24)
    stored_image = Image.open(BytesIO(plan.picture))
    assert (plan.height, stored_image.size) == (36, (64, 96))
    assert stored_image.getpixel((32, 10)) == pytest.approx(RED_RGB, abs=12)
    assert stored_image.getpixel((32, 86)) == pytest.approx(BLUE_RGB, abs=12)
    assert not stored_image.getexif()
    assert b"Home Street" not in plan.picture


RED_CORNER_BY_ORIENTATION = {1: "NW", 2: "NE", 3: "SE", 4: "SW", 5: "NW", 6: "NE", 7: "SE", 8: "SW"}


@pytest.mark.parametrize("image_format", ["JPEG", "MPO", "WEBP", "PNG", "AVIF"])
@pytest.mark.parametrize("orientation", RED_CORNER_BY_ORIENTATION)
def test_every_exif_orientation_is_applied(image_format, orientation):
    image, exif = Image.new("RGB", (96, 64), BLUE_RGB), Image.Exif()
    image.paste(RED_RGB, (0, 0, 32, 32))
    exif[ExifTags.Base.Orientation] = orientation
    # An iPhone's JPEG contains a second image: its HDR gain map.
    save_options = {"save_all": True, "append_images": [image]} if image_format == "MPO" else {}
    image.save(buffer := BytesIO(), image_format, exif=exif, **save_options)
    plan = import_plan(buffer.getvalue(), width=24)
    stored_image = Image.open(BytesIO(plan.picture))
    assert (plan.height, stored_image.size) == (
        (36, (64, 96)) if orientation > 4 else (16, (96, 64))
    )
    vertical_side, horizontal_side = RED_CORNER_BY_ORIENTATION[orientation]
    corner = (8 if horizontal_side == "W" else -8, 8 if vertical_side == "N" else -8)
    assert stored_image.getpixel(corner) == pytest.approx(RED_RGB, abs=12)


def test_photo_is_rotated_despite_malformed_exif_tags():
    tags = struct.pack(">HHIHH", ExifTags.Base.Orientation, 3, 1, 6, 0)
    tags += struct.pack(">HHI4s", ExifTags.Base.XResolution, 2, 4, b"abc")
    exif = b"Exif\0\0MM\0*" + struct.pack(">IH", 8, 2) + tags + bytes(4)
    plan = import_plan(make_image("JPEG", exif=exif), width=24)
    assert Image.open(BytesIO(plan.picture)).size == (64, 96)


def make_webp_with_chunk(chunk_id):
    body = make_image("WEBP")[8:] + chunk_id + struct.pack("<I", 12) + b"Home Street."
    return b"RIFF" + struct.pack("<I", len(body)) + body


@pytest.mark.parametrize(
    "webp_bytes",
    [
        make_webp_with_chunk(b"EXIF"),
        make_webp_with_chunk(b"PSAI"),
        make_image("WEBP") + b"Home Street.",
    ],
    ids=["undeclared chunk", "proprietary chunk", "trailing data"],
)
def test_small_webp_is_stripped_of_metadata_that_pillow_ignores(webp_bytes):
    assert b"Home Street" not in import_plan(webp_bytes, width=24).picture


@pytest.mark.parametrize("brand", [b"heic", b"heix", b"mif1"])
def test_heic_is_refused_with_advice_to_use_jpeg(brand):
    heic_bytes = b"\0\0\0\x18ftyp" + brand + b"\0\0\0\0mif1heic" + bytes(200)
    for refusal in (
        get_map_refusal(heic_bytes),
        get_map_refusal(heic_bytes, width=36),
        get_map_refusal(make_universal_vtt(image=heic_bytes)),
    ):
        assert "HEIC" in refusal.message
        assert "JPEG" in refusal.message


def test_large_image_is_downscaled_to_storage_limits():
    noise_image = Image.frombytes("RGB", (1600, 1600), random.Random(1).randbytes(3 * 1600**2))
    noise_image.save(buffer := BytesIO(), "JPEG", quality=95)
    assert len(normalize_image(buffer.getvalue())) <= MAX_STORED_BYTES < buffer.tell()
    wide_image = normalize_image(make_image(size=(8192, 64)))
    assert Image.open(BytesIO(wide_image)).size == (MAX_STORED_SIDE_PIXELS, 32)


def test_16_bit_greyscale_is_scaled_without_clipping():
    Image.new("I;16", (64, 64), 2**15).save(buffer := BytesIO(), "PNG")
    pixel = Image.open(BytesIO(normalize_image(buffer.getvalue()))).getpixel((5, 5))
    assert pixel == pytest.approx((128, 128, 128), abs=3)


def test_downscaling_in_strips_leaves_no_seams():
    Image.linear_gradient("L").resize((5000, 1000)).save(buffer := BytesIO(), "PNG")
    result = Image.open(BytesIO(normalize_image(buffer.getvalue()))).convert("L")
    expected = Image.linear_gradient("L").resize(result.size)
    assert ImageChops.difference(result, expected).getextrema()[1] <= 5


def make_blank_png(width, height, colour_type, bit_depth=8, is_interlaced=False, has_pixels=True):
    """Return a PNG without holding its pixels in memory. `colour_type` is PNG's code."""

    def encode_chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    channel_count = {0: 1, 2: 3, 3: 1, 6: 4}[colour_type]
    compressor, row = zlib.compressobj(1), bytes(1 + width * channel_count * bit_depth // 8)
    pixels = b"".join(compressor.compress(row) for _ in range(height * has_pixels))
    header = struct.pack(">IIBBBBB", width, height, bit_depth, colour_type, 0, 0, is_interlaced)
    palette_chunks = [b"PLTE" + bytes(3)] * (colour_type == 3)
    chunks = b"IHDR" + header, *palette_chunks, b"IDAT" + pixels + compressor.flush(), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(encode_chunk, chunks))


def make_jpeg_with_declared_size(width, height, **save_options):
    data = make_image("JPEG", (96, 64), **save_options)
    return data.replace(struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, height, width), 1)


@pytest.mark.parametrize(
    "data",
    [
        make_blank_png(12_500, 12_000, 2, has_pixels=False),
        make_blank_png(12_500, 12_000, 6, 16, is_interlaced=True, has_pixels=False),
        make_jpeg_with_declared_size(12_500, 12_000, progressive=True),
    ],
    ids=["colour", "16-bit interlaced", "progressive"],
)
def test_image_over_memory_limit_is_refused_before_decoding(data):
    for refusal in get_map_refusal(data, width=36), get_map_refusal(make_universal_vtt(image=data)):
        assert refusal.code == "too_big"
        assert "12,500 by 12,000 pixels; the maximum" in refusal.message


def make_large_photo():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return make_image("JPEG", (8064, 6048), exif=exif, progressive=True)


def make_large_map_with_emoji():
    content = make_universal_vtt(image=make_image() + bytes(49_000_000)) | {"note": "🚀"}
    return f"```json\n{json.dumps(content, ensure_ascii=False)}\n```".encode()


PEAK_MEMORY_SCRIPT = """
import sys
from pathlib import Path
from skirmish_importers.maps.reader import MapFile, import_map
plan, _ = import_map(MapFile.at(sys.argv[1], width=36), 2)
print(plan.height, Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Reads peak memory from /proc")
@pytest.mark.parametrize(
    ("make_data", "expected_height"),
    [
        (lambda: make_blank_png(8600, 8600, 6), 36),
        (lambda: make_blank_png(12_500, 12_000, 3), 34.56),
        (make_large_photo, 48),
        (make_large_map_with_emoji, 24),
    ],
    ids=["largest RGBA", "largest palette", "48-megapixel photo", "map with emoji"],
)
def test_large_image_is_read_within_500_megabytes(make_data, expected_height, tmp_path):
    (path := tmp_path / "image").write_bytes(make_data())
    output = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT, path])
    height, peak_kibibytes = map(float, output.split())
    assert height == expected_height
    assert peak_kibibytes * 1024 < 500e6


def import_placed_image(corners):
    content = make_table_file(picture=b64encode(make_image()).decode(), picture_corners=corners)
    return import_playable_map(make_map_file(content), 2)


def test_match_keeps_only_part_of_image_that_is_on_table():
    plan = import_placed_image([[-24, 0], [24, 48]])
    stored_image = Image.open(BytesIO(plan.picture))
    assert (stored_image.size, plan.picture_corners) == ((48, 32), UNSET)
    assert stored_image.getpixel((5, 5)) == pytest.approx(BLUE_RGB, abs=12)
    assert import_placed_image([[6, -6], [18, 6]]).picture_corners == ((6, 0), (18, 6))
    assert import_placed_image([[30, 0], [40, 9]]).picture == b""
