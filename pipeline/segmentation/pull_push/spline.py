"""Contours that need not be circles: closed cubic smoothing splines (He 2009, section 2.2.3)."""

import numpy as np
from scipy.linalg import circulant

from ...eye import CONTOUR_POINTS
from ..steps.boundary import CONTOUR_ANGLES, UNIT_CIRCLE
from ..steps.polar import CLEAR_OF_LIDS, Circle
from .edges import limbus_edges, pupil_edges

PUPIL_FIDELITY, LIMBUS_FIDELITY = 0.85, 0.5  # the paper's p, with angles in radians
# Edge points this many radii from one fit join the next: so the curve creeps round an oval, but not onto a lid.
NEAR_SPLINE, REFITS = 0.05, 2
CIRCLE_WEIGHT = 0.02  # of the circle where a ray has no edge: it keeps the spline from swinging across a wide gap

# The integral of the squared second derivative of the closed cubic spline through r is r @ ROUGHNESS @ r.
_cosines, _spacing = np.cos(CONTOUR_ANGLES), 2 * np.pi / CONTOUR_POINTS
ROUGHNESS = circulant(np.fft.ifft(12 * (1 - _cosines) ** 2 / (2 + _cosines) / _spacing**3).real)


def closed_spline(radii: np.ndarray, weights: np.ndarray, fidelity: float) -> np.ndarray:
    """The minimum of equation 14 at CONTOUR_ANGLES. A weight of 0 is a gap, which the spline bridges."""
    return np.linalg.solve(np.diag(weights) + (1 - fidelity) / fidelity * ROUGHNESS, weights * radii)


def pupil_contour(pixels: np.ndarray, circle: Circle) -> np.ndarray:
    radii, valid = pupil_edges(pixels, circle, UNIT_CIRCLE)
    spline = _fit(circle, radii, valid & (UNIT_CIRCLE[:, 1] > -0.7), PUPIL_FIDELITY)
    for _ in range(REFITS):
        spline = _fit(circle, radii, np.abs(radii - spline) < NEAR_SPLINE * circle.radius, PUPIL_FIDELITY)
    return circle.bent(spline)


def limbus_contour(pixels: np.ndarray, circle: Circle) -> np.ndarray:
    radii, valid = limbus_edges(pixels, circle, UNIT_CIRCLE)
    return circle.bent(_fit(circle, radii, valid & CLEAR_OF_LIDS, LIMBUS_FIDELITY))


def _fit(circle: Circle, radii: np.ndarray, valid: np.ndarray, fidelity: float) -> np.ndarray:
    return closed_spline(np.where(valid, radii, circle.radius), np.where(valid, 1.0, CIRCLE_WEIGHT), fidelity)
