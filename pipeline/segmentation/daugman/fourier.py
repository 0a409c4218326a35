"""Contours as a few terms of the Fourier series of the edge's radius (He 2009, equations 2 and 3)."""

import numpy as np

from ..steps.boundary import UNIT_CIRCLE
from ..steps.polar import CLEAR_OF_LIDS, Circle, edges_near

PUPIL_TERMS, LIMBUS_TERMS = 8, 4  # M: a pupil's edge is sharp enough to be followed closely
PUPIL_BAND, LIMBUS_BAND = 0.2, 0.07  # radii, each way from the circle
PUPIL_BLUR, LIMBUS_BLUR = 1.0, 2.0  # pixels
FAINTEST = 0.5  # of the median edge; anything fainter is a gap


def pupil_contour(pixels: np.ndarray, circle: Circle) -> np.ndarray:
    radii, heights = edges_near(pixels, circle, UNIT_CIRCLE, PUPIL_BAND, PUPIL_BLUR)
    return _contour(circle, radii, heights > FAINTEST * np.median(heights), PUPIL_TERMS)


def limbus_contour(pixels: np.ndarray, circle: Circle) -> np.ndarray:
    radii, heights = edges_near(pixels, circle, UNIT_CIRCLE, LIMBUS_BAND, LIMBUS_BLUR)
    return _contour(circle, radii, CLEAR_OF_LIDS & (heights > FAINTEST * np.median(heights)), LIMBUS_TERMS)


def fourier_series(radii: np.ndarray, terms: int) -> np.ndarray:
    return np.fft.irfft(np.fft.rfft(radii)[:terms], len(radii))


def _contour(circle: Circle, radii: np.ndarray, found: np.ndarray, terms: int) -> np.ndarray:
    """The series needs evenly spaced points, so the circle stands in across a gap."""
    return circle.bent(fourier_series(np.where(found, radii, circle.radius), terms))
