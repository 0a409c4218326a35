"""Boundaries from circles, ellipses, edge points and radii."""

import math

import cv2
import numpy as np
from numba import njit

from ...eye import CONTOUR_POINTS, DECIMALS, Boundary

CONTOUR_ANGLES = np.linspace(0, 2 * np.pi, CONTOUR_POINTS, endpoint=False)
UNIT_CIRCLE = np.column_stack([np.cos(CONTOUR_ANGLES), np.sin(CONTOUR_ANGLES)])


def circle(x: float, y: float, radius: float) -> Boundary:
    return ellipse(x, y, radius, radius, 0.0)


def ellipse(x: float, y: float, along: float, across: float, angle: float) -> Boundary:
    """`along` is the semi-axis in the direction of `angle`, in degrees."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    # A circle stretched without turning, as an eye looking aside is: contour points keep to the same tissue.
    shear = (along - across) * cos * sin
    wide, tall = along * cos * cos + across * sin * sin, along * sin * sin + across * cos * cos
    return _rounded(
        x, y, along, across, angle, _stretched_circle(float(x), float(y), float(wide), float(tall), float(shear))
    )


def fit_ellipse(points: np.ndarray) -> Boundary:
    """The least-squares ellipse through five or more (x, y) points."""
    return ellipse(*_fit(points))


def from_contour(contour: np.ndarray) -> Boundary:
    return _rounded(*_fit(contour), contour)


def from_radii(x: float, y: float, radii: np.ndarray) -> Boundary:
    """The closed curve that lies `radii` from (x, y) at CONTOUR_ANGLES."""
    return from_contour(UNIT_CIRCLE * radii[:, None] + (x, y))


@njit(cache=True, nogil=True)
def _stretched_circle(x: float, y: float, wide: float, tall: float, shear: float) -> np.ndarray:
    contour = np.empty(UNIT_CIRCLE.shape)
    for k in range(len(contour)):
        cos, sin = UNIT_CIRCLE[k, 0], UNIT_CIRCLE[k, 1]
        contour[k, 0], contour[k, 1] = x + wide * cos + shear * sin, y + shear * cos + tall * sin
    return contour


def _fit(points: np.ndarray) -> tuple[float, float, float, float, float]:
    # Unlike `fitEllipse`, the direct method never answers a perfect circle with random jitter.
    (x, y), (width, height), angle = cv2.fitEllipseDirect(points.astype(np.float32))
    return x, y, width / 2, height / 2, angle


def _rounded(x: float, y: float, along: float, across: float, angle: float, contour: np.ndarray) -> Boundary:
    if along < across:
        along, across, angle = across, along, angle + 90
    shape = (round(float(value), DECIMALS) for value in (x, y, along, across, angle % 180))
    return Boundary(*shape, contour=contour.round(DECIMALS))
