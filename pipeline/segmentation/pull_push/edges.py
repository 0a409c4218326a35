"""One edge point on each ray, and which of them can be trusted (He 2009, section 2.2.2)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..steps.polar import Circle, edges_near, lasting, sample_rays
from ..steps.window import IRIS_RADIUS

PUPIL_REACH = round(1.5 * IRIS_RADIUS)  # across the widest pupil from a start at its very edge
PUPIL_NOISE = 18.0  # grey levels by which the inside of a pupil varies
GLINT_WIDTH = 17  # pixels, halo and all
LIMBUS_BAND = 0.13  # of the radius, each way
LIMBUS_BLUR = 2.0  # pixels
# How far from their circle edge points may lie, in its radii. A pupil seen from aside is far from round.
PUPIL_TOLERANCE, LIMBUS_TOLERANCE = 0.1, 0.05


class Edges(NamedTuple):
    radii: np.ndarray  # from the centre that the rays left
    valid: np.ndarray


def pupil_edges(pixels: np.ndarray, about: Circle, rays: np.ndarray) -> Edges:
    """Where each ray first climbs out of the dark. The radius of `about` plays no part."""
    profiles = sample_rays(pixels, about.x, about.y, rays, 0.0, PUPIL_REACH)
    radii, heights = _first_rises(lasting(profiles, GLINT_WIDTH))
    return Edges(radii, _on_one_circle(radii, heights, rays, PUPIL_TOLERANCE))


def limbus_edges(pixels: np.ndarray, about: Circle, rays: np.ndarray) -> Edges:
    """The steepest brightening on each ray near the circle `about`."""
    radii, heights = edges_near(pixels, about, rays, LIMBUS_BAND, LIMBUS_BLUR)
    return Edges(radii, (heights > 0) & (np.abs(radii - about.radius) < LIMBUS_TOLERANCE * about.radius))


@njit(cache=True, nogil=True)
def _first_rises(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rise on each ray that is largest beside how far the ray had already climbed."""
    radii, heights = np.ones(len(profiles)), np.zeros(len(profiles))
    dark = np.median(profiles[:, 2])
    for ray, profile in enumerate(profiles):
        rises = profile[4:] + profile[3:-1] - profile[1:-3] - profile[:-4]  # rises[i] is centred on sample i + 2
        climbed, best = 0.0, 0.0
        for at in range(1, len(rises) - 1):
            climbed = max(climbed, profile[at - 1] - dark)
            before, here, after = rises[at - 1], rises[at], rises[at + 1]
            if before < here >= after and here > best * (climbed + PUPIL_NOISE):
                best, heights[ray] = here / (climbed + PUPIL_NOISE), here
                radii[ray] = at + 2 + 0.5 * (after - before) / (2 * here - before - after)
    return radii, heights


@njit(cache=True, nogil=True)
def _on_one_circle(radii: np.ndarray, heights: np.ndarray, rays: np.ndarray, tolerance: float) -> np.ndarray:
    """The points near the circle, through three of them, that suits the most. Lids and lashes make the rest."""
    count = len(radii)
    xs, ys = radii * rays[:, 0], radii * rays[:, 1]
    best, best_support = (0.0, 0.0, -1.0), 0.0
    limit = tolerance * np.median(radii)
    for stride in (count // 3, count // 4, count // 6):
        for a in range(count - 2 * stride):
            b, c = a + stride, a + 2 * stride
            bx, by, cx, cy = xs[b] - xs[a], ys[b] - ys[a], xs[c] - xs[a], ys[c] - ys[a]
            area = 2 * (bx * cy - by * cx)
            if area < 1e-6:
                continue
            x = (cy * (bx * bx + by * by) - by * (cx * cx + cy * cy)) / area
            y = (bx * (cx * cx + cy * cy) - cx * (bx * bx + by * by)) / area
            radius = np.sqrt(x * x + y * y)
            x, y, support = x + xs[a], y + ys[a], 0.0
            if x * x + y * y > 1.2 * radius * radius or radius > PUPIL_REACH:
                continue  # the rays did not start inside it, or it is a lid's flat edge
            for point in range(count):
                miss = (np.sqrt((xs[point] - x) ** 2 + (ys[point] - y) ** 2) - radius) / limit
                support += max(1 - miss * miss, 0.0) * (heights[point] > 0)
            if support > best_support:
                best, best_support = (x, y, radius), support
    x, y, radius = best
    return (np.abs(np.sqrt((xs - x) ** 2 + (ys - y) ** 2) - radius) < limit) & (heights > 0)
