"""Measuring one segmented eye. The formulas are in docs/quality.md."""

import math

import cv2
import numpy as np
from numba import njit

from ..eye import CONTOUR_POINTS, USABLE, Boundary, Segmentation
from ..templates.unwrap import unwrap
from .focus import focus
from .metrics import Quality
from .picture import grey_utilisation, sharpness, sharpness_power

HARMONICS = 16
# Sclera shows between the lids in two sectors of 60 degrees, centred 30 degrees below the horizontal.
_DEGREES = np.arange(CONTOUR_POINTS) * 360 / CONTOUR_POINTS
SIDE_SECTORS = np.flatnonzero((_DEGREES <= 60) | ((_DEGREES >= 120) & (_DEGREES <= 180)))
ALL_ROUND = np.arange(CONTOUR_POINTS)
_DFT = np.exp(-2j * np.pi * np.outer(np.arange(1, HARMONICS + 1), ALL_ROUND) / CONTOUR_POINTS)


def measure_quality(grey: np.ndarray, eye: Segmentation) -> Quality:
    pupil, iris = eye.pupil, eye.iris
    sheet, usable = unwrap(grey, eye)
    pupil_grey = _ring_median(grey, pupil.contour, pupil.x, pupil.y, 0.1, 0.8, ALL_ROUND)
    sclera_grey = _ring_median(grey, iris.contour, iris.x, iris.y, 1.1, 1.2, SIDE_SECTORS)
    rows_per_pixel = len(sheet) / max(iris.radius - pupil.radius, 1)
    middle = len(sheet) // 2
    inner = slice(min(round(0.1 * pupil.radius * rows_per_pixel), middle - 1), middle)
    outer = slice(middle, max(len(sheet) - round(0.1 * iris.radius * rows_per_pixel), middle + 1))
    power = sharpness_power(grey)
    values = Quality(
        usable_area=_usable_area(eye),
        iris_sclera_contrast=iris_sclera_contrast(pupil_grey, _median(sheet[outer], usable[outer]), sclera_grey),
        iris_pupil_contrast=iris_pupil_contrast(pupil_grey, _median(sheet[inner], usable[inner])),
        circularity=circularity(pupil),
        grey_utilisation=grey_utilisation(grey),
        iris_radius=iris.radius,
        dilation=100 * pupil.radius / iris.radius,
        concentricity=100 * max(1 - math.hypot(pupil.x - iris.x, pupil.y - iris.y) / iris.radius, 0),
        margin=margin(iris, grey.shape),
        sharpness=sharpness(power),
        sharpness_power=power,
        focus=focus(grey, eye, sheet, usable),
    )
    return Quality(*np.round(values, 2).tolist())


def measure_openness(eye: Segmentation) -> float:
    iris, lids = eye.iris, eye.eyelids
    top, bottom = cover = float(iris.contour[:, 1].min()), float(iris.contour[:, 1].max())
    if lids.upper is not None:
        top = max(top, float(np.interp(iris.x, *lids.upper.T)))
    if lids.lower is not None:
        bottom = min(bottom, float(np.interp(iris.x, *lids.lower.T)))
    return round(max(bottom - top, 0) / (cover[1] - cover[0]), 3)


def iris_sclera_contrast(pupil: float, iris: float, sclera: float) -> float:
    return 100 * abs(sclera - iris) / (sclera + iris - 2 * pupil) if pupil < min(iris, sclera) else 0.0


def iris_pupil_contrast(pupil: float, iris: float) -> float:
    weber = abs(iris - pupil) / (20 + pupil)
    return 100 * weber / (0.75 + weber) if iris else 0.0


def circularity(pupil: Boundary) -> float:
    harmonics = _DFT @ np.hypot(pupil.contour[:, 0] - pupil.x, pupil.contour[:, 1] - pupil.y)
    return max(100 - float(np.vdot(harmonics, harmonics).real) / CONTOUR_POINTS, 0)


def margin(iris: Boundary, frame_shape: tuple[int, ...]) -> float:
    height, width = frame_shape
    sideways = (min(iris.x, width - 1 - iris.x) - iris.radius) / (0.6 * iris.radius)
    upright = (min(iris.y, height - 1 - iris.y) - iris.radius) / (0.2 * iris.radius)
    return 100 * max(min(sideways, upright, 1), 0)


def _usable_area(eye: Segmentation) -> float:
    annulus = math.pi * (eye.iris.semi_major * eye.iris.semi_minor - eye.pupil.semi_major * eye.pupil.semi_minor)
    return min(100 * cv2.countNonZero(eye.mask.pixels & (USABLE >> 1)) / max(annulus, 1), 100)


@njit(cache=True, nogil=True)
def _ring_median(
    grey: np.ndarray, contour: np.ndarray, x: float, y: float, start: float, stop: float, points: np.ndarray
) -> float:
    """The median grey between two enlargements of a contour about (x, y), sampled evenly by area."""
    samples = np.zeros((8, len(points)), np.uint8)
    inside = np.zeros(samples.shape, np.bool_)
    for ring in range(len(samples)):
        size = math.sqrt(start**2 + (stop**2 - start**2) * (ring + 0.5) / len(samples))
        for k, point in enumerate(points):
            column, row = round(x + size * (contour[point, 0] - x)), round(y + size * (contour[point, 1] - y))
            if 0 <= row < grey.shape[0] and 0 <= column < grey.shape[1]:
                samples[ring, k], inside[ring, k] = grey[row, column], True
    return _median(samples, inside)


@njit(cache=True, nogil=True)
def _median(samples: np.ndarray, wanted: np.ndarray) -> float:
    """0 when nothing is wanted."""
    counts = np.zeros(256, np.int32)
    for row in range(samples.shape[0]):
        for column in range(samples.shape[1]):
            counts[samples[row, column]] += wanted[row, column]
    remaining = counts.sum() / 2
    for level in range(256):
        remaining -= counts[level]
        if remaining <= 0:
            return float(level)
    return 0.0
