"""Validation of map images, and their conversion to size-limited WebP without metadata."""

from io import BytesIO
from math import ceil, floor
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from skirmish_importers.maps.image_decoding import open_image, select_draft_size
from skirmish_rules.refusal import RefusalError

MAX_STORED_SIDE_PIXELS = 4096
MAX_STORED_BYTES = 1_500_000
"""Fits a connection's send buffer even in base64, so an image is always sent in one message."""

WEBP_QUALITY = 80
DOWNSCALE_FACTOR = 0.9
"""Applied on top of the scale estimated from an oversized image's byte count, as a margin."""

STRIP_PIXELS = 1_000_000
"""An image is converted and resized in strips of this size, so that it is never copied whole."""

_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
_METADATA_KEYS = {"exif", "xmp", "icc_profile"}
_PIXEL_CHUNK_IDS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH")


class CropBox(NamedTuple):
    """The part of an upright image to keep, in fractions of its width and height."""

    left: float = 0
    top: float = 0
    right: float = 1
    bottom: float = 1


WHOLE_IMAGE = CropBox()


def is_image(data: bytes) -> bool:
    """Return True if `data` has an image's signature, even if it is damaged, too large or HEIC."""
    try:
        with open_image(data):
            return True
    except RefusalError as refusal:
        return refusal.code != "not_a_picture"


def read_image_size(data: bytes) -> tuple[int, int]:
    """Return the width and height in pixels, after applying the EXIF orientation."""
    with open_image(data) as image:
        is_transposed = image.getexif().get(ExifTags.Base.Orientation) in _TRANSPOSED_ORIENTATIONS
        return (image.height, image.width) if is_transposed else image.size


def validate_image(data: bytes) -> None:
    """Raise `RefusalError` unless `data` decodes as a supported image."""
    with open_image(data) as image:
        # Draft mode decodes a JPEG at an eighth of its size, which is faster.
        image.draft(None, (1, 1))
        image.load()


def is_normalized_image(data: bytes) -> bool:
    """Return True if `data` is a static WebP within the storage limits, without metadata."""
    with open_image(data) as image:
        is_within_limits = (
            len(data) <= MAX_STORED_BYTES and max(image.size) <= MAX_STORED_SIDE_PIXELS
        )
        is_static = not getattr(image, "is_animated", False)
        if not (image.format == "WEBP" and is_within_limits and is_static):
            return False
        image.load()
        return _METADATA_KEYS.isdisjoint(image.info)


def normalize_image(data: bytes, crop_box: CropBox = WHOLE_IMAGE) -> bytes:
    """Convert `data` to an upright WebP within the storage limits, without metadata.

    A normalized image is returned unchanged, so that saving and loading a table is lossless.
    """
    if crop_box == WHOLE_IMAGE and is_normalized_image(data) and _has_only_pixel_chunks(data):
        return data
    image = _read_downscaled_pixels(data)
    ImageOps.exif_transpose(image, in_place=True)
    left, top, right, bottom = crop_box
    width, height = image.size
    image = image.crop(
        (floor(left * width), floor(top * height), ceil(right * width), ceil(bottom * height))
    )
    return _encode_webp(image)


def _has_only_pixel_chunks(webp_bytes: bytes) -> bool:
    """Return True if `webp` has nothing after its header but chunks in `_PIXEL_CHUNK_IDS`.

    Pillow does not report metadata chunks that the header omits, or data after the RIFF container.
    """
    offset = len(b"RIFF....WEBP")
    for _ in _PIXEL_CHUNK_IDS:
        if webp_bytes[offset : offset + 4] in _PIXEL_CHUNK_IDS:
            chunk_size = int.from_bytes(webp_bytes[offset + 4 : offset + 8], "little")
            offset += 8 + chunk_size + chunk_size % 2
    return offset == len(webp_bytes)


def _read_downscaled_pixels(data: bytes) -> Image.Image:
    """Return RGB or RGBA pixels within `MAX_STORED_SIDE_PIXELS`, with only the orientation tag.

    All other metadata is dropped: a phone records a photo's location, often a home address.
    """
    with open_image(data) as source:
        select_draft_size(source)
        source.load()
        scale = min(1, MAX_STORED_SIDE_PIXELS / max(source.size))
        width, height = (max(1, round(side * scale)) for side in source.size)
        result = Image.new("RGBA" if source.has_transparency_data else "RGB", (width, height))
        row_count = max(1, int(STRIP_PIXELS / source.width * scale))
        for top in range(0, height, row_count):
            rows = range(top, min(top + row_count, height))
            result.paste(_resize_strip(source, result, rows), (0, top))
        orientation = source.getexif().get(ExifTags.Base.Orientation, 1)
        result.getexif()[ExifTags.Base.Orientation] = orientation
        return result


def _resize_strip(source: Image.Image, result: Image.Image, rows: range) -> Image.Image:
    """Return `rows` of `source` as it would be in the size and mode of `result`."""
    top, bottom = (row * source.height / result.height for row in (rows.start, rows.stop))
    # The bicubic filter reads two result rows beyond the strip.
    margin = ceil(2 * source.height / result.height)
    first_row = max(0, floor(top) - margin)
    strip = source.crop((0, first_row, source.width, min(source.height, ceil(bottom) + margin)))
    if strip.mode == "I;16":
        # `convert` alone would clip 16-bit levels to white instead of scaling them.
        strip = strip.point(lambda level: level / 257).convert("L")
    box = 0, top - first_row, source.width, bottom - first_row
    return strip.convert(result.mode).resize((result.width, len(rows)), box=box)


def _encode_webp(image: Image.Image) -> bytes:
    """Encode `image` as WebP, downscaling it until it fits in `MAX_STORED_BYTES`."""
    while True:
        image.save(buffer := BytesIO(), "WEBP", quality=WEBP_QUALITY, method=2)
        if buffer.tell() <= MAX_STORED_BYTES:
            return buffer.getvalue()
        image = ImageOps.scale(image, DOWNSCALE_FACTOR * (MAX_STORED_BYTES / buffer.tell()) ** 0.5)
