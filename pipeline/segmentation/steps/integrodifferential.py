"""Daugman's operator: the circle along which the picture's mean changes fastest with the radius."""

import cv2
import numpy as np
from numba import njit

from .limbus import limbus_centres, limbus_range
from .polar import Box, Circle, directions, lasting, peaks, radial_gradient, sample_rays, side_directions

PUPIL_RAYS = directions(np.linspace(-50, 230, 24))
LIMBUS_RAYS = side_directions(32)
PUPIL_BLUR, LIMBUS_BLUR = 1.0, 3.0  # pixels, at the finest step
GLINT_WIDTH = 17  # pixels, halo and all
SIZE_BIAS = 0.35  # the power of the radius that favours a pupil over a speck
UNEVEN = 50.0  # grey levels climbed inside a circle that halve its worth
DARK_FLOOR = 25.0  # grey levels added to the divisor, so that noise in a black area is no edge


def find_pupil(pixels: np.ndarray, centres: Box, radii: tuple[float, float], step: int) -> tuple[Circle, float]:
    """The change is divided by the level inside the circle, or a bright sclera would outdo the pupil."""
    return _coarse_to_fine(pixels, centres, radii, step, PUPIL_RAYS, PUPIL_BLUR, relative=True)


def find_limbus(pixels: np.ndarray, pupil: Circle, expected: float | None = None) -> Circle:
    """Along two side arcs. A first pass about the pupil's own centre tells how far the centre may move."""
    pixels = _without(pixels, pupil)
    radii, centre = limbus_range(pupil.radius, expected), (pupil.x, pupil.y, pupil.x, pupil.y)
    rough = expected or _best(pixels, centre, radii, 1, LIMBUS_RAYS, 2 * LIMBUS_BLUR, False)[0].radius
    return _coarse_to_fine(pixels, limbus_centres(pupil, rough), radii, 2, LIMBUS_RAYS, LIMBUS_BLUR, relative=False)[0]


def _without(pixels: np.ndarray, pupil: Circle) -> np.ndarray:
    """The pupil painted over in the iris's grey: a circle that only grazed its edge would outdo the limbus."""
    radius = 1.1 * pupil.radius + 2
    beside = float(sample_rays(pixels, pupil.x, pupil.y, LIMBUS_RAYS, radius, 3).mean())
    return cv2.circle(pixels.copy(), (round(pupil.x), round(pupil.y)), round(radius), beside, cv2.FILLED)


def _coarse_to_fine(
    pixels: np.ndarray,
    centres: Box,
    radii: tuple[float, float],
    step: int,
    rays: np.ndarray,
    blur: float,
    relative: bool,
) -> tuple[Circle, float]:
    (x, y, radius), worth = _best(pixels, centres, radii, step, rays, max(blur, step / 2), relative)
    centres, radii = (x - step, y - step, x + step, y + step), (max(radius - 2 * step, radii[0]), radius + 2 * step)
    return _best(pixels, centres, radii, 1, rays, blur, relative)[0], worth


def _best(
    pixels: np.ndarray, box: Box, radii: tuple[float, float], step: int, rays: np.ndarray, blur: float, relative: bool
) -> tuple[Circle, float]:
    left, top, right, bottom = map(round, box)
    centres = np.mgrid[left : right + 1 : step, top : bottom + 1 : step].reshape(2, -1).T.copy()
    margin = round(2 * blur)
    steps = np.arange(round(radii[0]) - margin, round(max(radii)) + margin + 1)
    means = _ring_means(pixels, centres, np.rint(steps[:, None, None] * rays).astype(np.int64))
    change = _pupil_change(means, steps, blur, pixels.min()) if relative else radial_gradient(means, blur)
    places, heights = peaks(change[:, margin - 1 :].copy())
    best = heights.argmax()
    x, y = centres[best].astype(float).tolist()
    return Circle(x, y, float(steps[margin - 1] + places[best])), float(heights[best])


def _pupil_change(means: np.ndarray, radii: np.ndarray, blur: float, black: int) -> np.ndarray:
    """The change as a share of the level, and less where the circle's inside is not evenly dark."""
    levels = lasting(means, GLINT_WIDTH) - black
    inside = np.maximum.accumulate(levels, axis=1)[:, np.maximum(np.arange(len(radii)) - round(2 * blur) - 1, 0)]
    worth = np.maximum(radii, 0).astype(np.float32) ** SIZE_BIAS / (1 + (inside - levels[:, :1]) / UNEVEN)
    return radial_gradient(np.log(levels + DARK_FLOOR), blur) * worth


@njit(cache=True, nogil=True)
def _ring_means(pixels: np.ndarray, centres: np.ndarray, rings: np.ndarray) -> np.ndarray:
    height, width = pixels.shape
    means = np.empty((len(centres), len(rings)), np.float32)
    for centre in range(len(centres)):
        x, y = centres[centre, 0], centres[centre, 1]
        for ring in range(len(rings)):
            total = 0
            for point in range(rings.shape[1]):
                column, row = x + rings[ring, point, 0], y + rings[ring, point, 1]
                total += pixels[min(max(row, 0), height - 1), min(max(column, 0), width - 1)]
            means[centre, ring] = total / rings.shape[1]
    return means
