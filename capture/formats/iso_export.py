"""One eye of a frame as an ISO/IEC 19794-6:2011 record: framed, masked and compressed as its form asks."""

from datetime import UTC, datetime
from io import BytesIO
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ...configs.source import IsoForm
from ..frame import Side
from .iso_record import ImageFormat, ImageType, pack_record

VGA_SIZE = (640, 480)
CROP_RADII = (3.2, 2.4)  # width and height in iris radii: margins of 0.6 at the sides and 0.2 above and below
EYELID_GREY, SCLERA_GREY = 128, 200
BINOMIAL = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
LOSSY_RATIO = 10  # about that of MOSIP's own authentication sample

Lids = tuple[np.ndarray | None, np.ndarray | None]


class Form(NamedTuple):
    image_type: ImageType
    image_format: ImageFormat
    lossy: bool = False


FORMS: dict[IsoForm, Form] = {
    "vga": Form(ImageType.VGA, ImageFormat.PNG),
    "cropped": Form(ImageType.CROPPED, ImageFormat.PNG),
    "masked": Form(ImageType.MASKED, ImageFormat.PNG),
    "mosip": Form(ImageType.CROPPED, ImageFormat.JPEG2000),
    "mosip-auth": Form(ImageType.MASKED, ImageFormat.JPEG2000, lossy=True),
}


def make_iso_record(
    grey: np.ndarray,
    iris_contour: np.ndarray,
    lids: Lids,
    *,
    side: Side | None,
    quality: float,
    form: IsoForm = "vga",
    captured: datetime | None = None,
) -> bytes:
    """The limbus and the upper and lower lid are (n, 2) points in `grey`; `quality` runs from 0 to 100."""
    image_type, image_format, lossy = FORMS[form]
    centre = iris_contour.mean(axis=0)
    radius = float(np.linalg.norm(iris_contour - centre, axis=1).mean())
    if image_type is ImageType.VGA:
        size, scale, corner = _vga_window(grey, centre, radius)
    else:
        size, scale = (round(CROP_RADII[0] * radius), round(CROP_RADII[1] * radius)), 1.0
        corner = np.rint(centre - np.divide(size, 2))
    pixels = _window(grey, size, scale, corner)
    if image_type is ImageType.MASKED:
        upper, lower = (None if lid is None else lid - corner for lid in lids)
        pixels = mask_surroundings(pixels, iris_contour - corner, (upper, lower))
    x, y = (centre + 0.5) * scale - 0.5 - corner
    return pack_record(
        _encoded(pixels, image_format, lossy),
        size,
        (x, y, radius * scale),
        image_type=image_type,
        image_format=image_format,
        side=side,
        quality=int(np.clip(round(quality), 0, 100)),
        captured=(captured or datetime.now(UTC)).astimezone(UTC),
    )


def _vga_window(grey: np.ndarray, centre: np.ndarray, radius: float) -> tuple[tuple[int, int], float, np.ndarray]:
    """A VGA frame stays as it is. Any other is cut or padded around the iris, and shrunk only if that is too big."""
    scale = min(1.0, VGA_SIZE[0] / (CROP_RADII[0] * radius))
    if scale == 1 and grey.shape[::-1] == VGA_SIZE:
        return VGA_SIZE, scale, np.zeros(2)
    return VGA_SIZE, scale, np.rint(centre * scale - np.divide(VGA_SIZE, 2))


def _window(grey: np.ndarray, size: tuple[int, int], scale: float, corner: np.ndarray) -> np.ndarray:
    if scale < 1:
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.warpAffine(grey, np.column_stack([np.eye(2), -corner]), size, flags=cv2.INTER_NEAREST)


def mask_surroundings(pixels: np.ndarray, iris_contour: np.ndarray, lids: Lids) -> np.ndarray:
    iris = cv2.fillPoly(np.zeros_like(pixels), [np.rint(iris_contour).astype(np.int32)], (1,))
    rows, columns = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    eyelid = np.zeros(pixels.shape, bool)
    for lid, beyond in zip(lids, (np.less, np.greater), strict=True):
        if lid is not None:
            eyelid |= beyond(rows, np.interp(columns, *lid.T))
    masked = np.where(eyelid, EYELID_GREY, np.where(iris, pixels, SCLERA_GREY)).astype(np.uint8)
    regions = np.where(eyelid, 2, iris).astype(np.uint8)
    transitions = cv2.morphologyEx(regions, cv2.MORPH_GRADIENT, np.ones((BINOMIAL.size,) * 2, np.uint8))
    return np.where(transitions, cv2.sepFilter2D(masked, -1, BINOMIAL, BINOMIAL), masked)


def _encoded(pixels: np.ndarray, image_format: ImageFormat, lossy: bool) -> bytes:
    file = BytesIO()
    options = {"irreversible": True, "quality_layers": [LOSSY_RATIO]} if lossy else {}
    Image.fromarray(pixels).save(file, image_format.name, **options)
    return file.getvalue()
