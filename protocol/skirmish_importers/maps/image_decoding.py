"""Opening of images, with a pixel limit that keeps decoding within a fixed memory budget."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import ceil

from PIL import Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from skirmish_rules.refusal import RefusalError

IMAGE_FORMATS = ("PNG", "JPEG", "WebP", "AVIF", "GIF")
MAX_PIXELS = 150_000_000
MAX_SIDE_PIXELS = 65_535

MAX_DECODING_BYTES = 310_000_000
"""What remains of 500 MB after the process itself and the downscaled copy of the image."""

FILE_COPY_COUNT = 3
"""The file is in memory too. An embedded one is there both decoded and in base64."""

MIN_DRAFT_SIDE_PIXELS = 3072
"""A JPEG is decoded at a half, quarter or eighth of its size if its long side keeps this many."""

_BYTES_PER_PIXEL_BY_FORMAT = {"WEBP": 17, "AVIF": 18, "GIF": 3}
"""Measured peaks. These decoders hold several full-size buffers."""
_BYTES_PER_PIXEL_BY_MODE = {"1": 1, "L": 1, "P": 1, "I;16": 2}
_START_OF_SCAN_MARKER = b"\xff\xda"
_HEIC_SIGNATURE_PATTERN = re.compile(rb".{4}ftyp(?:.{4}){0,8}hei[cx]", re.DOTALL)

HEIC_UNSUPPORTED_MESSAGE = (
    "That photo is HEIC, which cannot be read. Export it as JPEG, or use a screenshot of it. "
    "An iPhone takes JPEGs with Settings > Camera > Formats > Most Compatible."
)


@contextmanager
def open_image(data: bytes) -> Iterator[Image.Image]:
    """Open `data`, and convert Pillow's errors in the `with` block to `RefusalError`.

    Opening reads only the header, so an image that is too large is refused without being decoded.
    """
    if _HEIC_SIGNATURE_PATTERN.match(data):
        raise RefusalError("bad_picture", HEIC_UNSUPPORTED_MESSAGE)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(BytesIO(data), formats=[name.upper() for name in IMAGE_FORMATS])
            _require_decodable_size(image, data)
            yield image
    except Image.DecompressionBombError as error:
        # Pillow applies its own, higher limit first, and reports the size only in its message.
        pixel_count = int(re.findall(r"\d+", str(error))[0])
        raise RefusalError(
            "too_big", f"The image has {pixel_count:,} pixels; the maximum is {MAX_PIXELS:,}."
        ) from None
    except UnidentifiedImageError:
        raise RefusalError(
            "not_a_picture", f"The image must be one of: {', '.join(IMAGE_FORMATS)}."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise RefusalError(
            "bad_picture", f"The image is damaged or cut short: {error!s:.200}."
        ) from None


def select_draft_size(image: Image.Image) -> None:
    """Make a large JPEG decode at a reduced size. Other formats are unaffected."""
    scale = min(1, MIN_DRAFT_SIDE_PIXELS / max(image.size))
    image.draft(None, (ceil(image.width * scale), ceil(image.height * scale)))


def _require_decodable_size(image: ImageFile, data: bytes) -> None:
    size_text = f"The image is {image.width:,} by {image.height:,} pixels"
    if max(image.size) > MAX_SIDE_PIXELS:
        raise RefusalError("too_big", f"{size_text}; the maximum is {MAX_SIDE_PIXELS:,} a side.")
    if image.width * image.height > MAX_PIXELS:
        raise RefusalError("too_big", f"{size_text}; the maximum is {MAX_PIXELS:,} in total.")
    available_bytes = MAX_DECODING_BYTES - FILE_COPY_COUNT * len(data)
    max_pixels = int(available_bytes / _estimate_bytes_per_pixel(image, data))
    if image.width * image.height > max_pixels:
        raise RefusalError(
            "too_big",
            f"{size_text}; the maximum for this {image.format} file is {max_pixels:,} in total. "
            "Make it smaller, or save it as a JPEG that is not progressive.",
        )


def _estimate_bytes_per_pixel(image: ImageFile, data: bytes) -> float:
    """Return the peak memory that decoding `image` takes, for each of its pixels."""
    if bytes_per_pixel := _BYTES_PER_PIXEL_BY_FORMAT.get(image.format or ""):
        return bytes_per_pixel
    bytes_per_pixel = _BYTES_PER_PIXEL_BY_MODE.get(image.mode, 4)
    if isinstance(image, JpegImageFile):
        draft_divisor = 2 if max(image.size) >= 2 * MIN_DRAFT_SIDE_PIXELS else 1
        return bytes_per_pixel / draft_divisor**2 + _estimate_coefficient_bytes(image, data)
    # An animation also keeps a canvas with which to undo its first frame.
    return bytes_per_pixel * (1 if image.get_format_mimetype() == "image/png" else 3)


def _estimate_coefficient_bytes(image: JpegImageFile, data: bytes) -> float:
    """Return the bytes per pixel that libjpeg buffers for a JPEG of several scans, or else 0."""
    # Opening stops after the first scan's header, whose length depends on its component count.
    assert image.fp
    has_all_components = data.startswith(
        _START_OF_SCAN_MARKER, image.fp.tell() - 8 - 2 * image.layers
    )
    if has_all_components and not image.info.get("progressive"):
        return 0
    sample_counts = [columns * rows for _, columns, rows, _ in image.layer]
    return 2 * sum(sample_counts) / max([1, *sample_counts])
