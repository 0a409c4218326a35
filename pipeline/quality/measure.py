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
_TURNS = np.exp(-2j * np.pi * ALL_ROUND / CONTOUR_POINTS)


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
    return Quality._make(round(100 * value) / 100 for value in values)


def measure_openness(eye: Segmentation) -> float:
    heights, lids = eye.iris.contour[:, 1].tolist(), eye.eyelids
    top, bottom = cover = min(heights), max(heights)
    if lids.upper is not None:
        top = max(top, float(np.interp(eye.iris.x, lids.upper[:, 0], lids.upper[:, 1])))
    if lids.lower is not None:
        bottom = min(bottom, float(np.interp(eye.iris.x, lids.lower[:, 0], lids.lower[:, 1])))
    return round(max(bottom - top, 0) / (cover[1] - cover[0]), 3)


def iris_sclera_contrast(pupil: float, iris: float, sclera: float) -> float:
    return 100 * abs(sclera - iris) / (sclera + iris - 2 * pupil) if pupil < min(iris, sclera) else 0.0


def iris_pupil_contrast(pupil: float, iris: float) -> float:
    weber = abs(iris - pupil) / (20 + pupil)
    return 100 * weber / (0.75 + weber) if iris else 0.0


def circularity(pupil: Boundary) -> float:
    return max(100 - _ripple_power(pupil.contour, pupil.x, pupil.y) / CONTOUR_POINTS, 0)


def margin(iris: Boundary, frame_shape: tuple[int, ...]) -> float:
    height, width = frame_shape
    sideways = (min(iris.x, width - 1 - iris.x) - iris.radius) / (0.6 * iris.radius)
    upright = (min(iris.y, height - 1 - iris.y) - iris.radius) / (0.2 * iris.radius)
    return 100 * max(min(sideways, upright, 1), 0)


def _usable_area(eye: Segmentation) -> float:
    annulus = math.pi * (eye.iris.semi_major * eye.iris.semi_minor - eye.pupil.semi_major * eye.pupil.semi_minor)
    return min(100 * cv2.countNonZero(eye.mask.pixels & (USABLE >> 1)) / max(annulus, 1), 100)


@njit(cache=True, nogil=True, fastmath=True)
def _ripple_power(contour: np.ndarray, x: float, y: float) -> float:
    """The power in the first harmonics of the contour's distance from (x, y)."""
    harmonics, power = np.zeros(HARMONICS, np.complex128), 0.0
    for point in range(CONTOUR_POINTS):
        radius = math.sqrt((contour[point, 0] - x) ** 2 + (contour[point, 1] - y) ** 2)
        for harmonic in range(HARMONICS):
            harmonics[harmonic] += radius * _TURNS[(harmonic + 1) * point % CONTOUR_POINTS]
    for harmonic in harmonics:
        power += harmonic.real**2 + harmonic.imag**2
    return power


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
