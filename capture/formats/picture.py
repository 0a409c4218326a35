"""Image files, decoded into upright arrays with all their bits."""

import warnings
from collections.abc import Generator
from contextlib import contextmanager
from itertools import count
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from ...errors import InputError
from ..pixels import MAX_PIXELS, check_size

FORMATS = ("PNG", "BMP", "JPEG", "TIFF", "PPM", "JPEG2000", "WEBP", "GIF")
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "F", "I;16", "I;16L", "I;16B")


def decode_pages(file: BinaryIO) -> Generator[np.ndarray]:
    with _opened(file) as image:
        for page in count():
            with _explained():
                if page and not _turn_to(image, page):
                    return
                check_size(*image.size)
                pixels = _deep_colour(file, page) if _would_lose_bits(image) else _upright(image)
            yield pixels


def count_pages(file: BinaryIO) -> int:
    with _opened(file) as image, _explained():
        return next(page for page in count(1) if not _turn_to(image, page))


def _opened(file: BinaryIO) -> ImageFile.ImageFile:
    with _explained():
        return Image.open(file, formats=FORMATS)


def _turn_to(image: ImageFile.ImageFile, page: int) -> bool:
    if image.format == "MPO":  # a phone's JPEG, whose further pictures are previews and depth maps
        return False
    try:
        image.seek(page)
    except EOFError:
        return False
    return True


def _upright(image: ImageFile.ImageFile) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    return np.array(image if image.mode in PLAIN_MODES else image.convert("RGB"))


def _would_lose_bits(image: ImageFile.ImageFile) -> bool:
    """Pillow keeps only the top 8 bits of colour, which leaves a 10-bit picture black."""
    if image.mode not in ("RGB", "RGBA", "LA"):
        return False
    return image.format in ("JPEG2000", "PPM") or any(";16" in str(tile.args) for tile in image.tile)


def _deep_colour(file: BinaryIO, page: int) -> np.ndarray:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    file.seek(0)
    encoded = np.frombuffer(file.read(), np.uint8)
    _, pages = cv2.imdecodemulti(encoded, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR, None, (page, page + 1))
    if not pages:
        raise InputError("the image is cut off or damaged")
    return pages[0]


@contextmanager
def _explained() -> Generator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about metadata, and about sizes that we refuse anyway
            yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is over the limit of {MAX_PIXELS // 10**6} megapixels a frame") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("not an image, or its header is damaged; for a video, use irisgate run") from error
    except Exception as error:  # Pillow's decoders report bad bytes with exceptions of every kind
        raise InputError(f"the image is cut off or damaged ({error})") from error
