"""What one agent sees, and the move that it makes of it (section II.B)."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from ..steps.polar import directions, radial_gradient, sample_rays
from ..steps.window import SEARCH_PUPIL_RADII
from .curves import bridge, follow_curve

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
LAYERS = (12, 5, 1)
RAYS = directions(np.linspace(0, 360, 60, endpoint=False) - 90)  # the ends, where a polynomial is worst, under the lid
STRIDE = 2  # pixels between samples along a ray
SAMPLES = round(1.2 * SEARCH_PUPIL_RADII[1] / STRIDE)
BLUR, NEIGHBOURS = 0.8, 3  # samples along a ray; K, the mean filter's length in rays
THRESHOLD = 0.1  # T, of the strip's maximum
LEAST_SEEN = 0.6  # share of the rays that must cross a boundary
UNBROKEN = 3  # samples between a boundary's radii on neighbouring rays
CENTRED = 0.6  # radii from the middle of what the agent sees
ROUND, LEAST_ROUND = 0.12, 0.55  # radii from the median; share of the rays
DEGREE = 3
# Legendre's polynomials span the same curves as powers do, and their coefficients are of one size.
FIT = np.linalg.pinv(np.polynomial.legendre.legvander(np.linspace(-1, 1, len(RAYS)), DEGREE))
UNIT = 20.0  # pixels, of the networks' inputs and outputs


def observe(levels: np.ndarray, x: float, y: float) -> np.ndarray | None:
    """The polynomial of the boundary about (x, y), or None if there is no boundary in sight."""
    profiles = sample_rays(levels, x, y, RAYS * STRIDE, 0.0, SAMPLES)
    curve = follow_curve(radial_gradient(profiles, BLUR, NEIGHBOURS), THRESHOLD)
    if np.count_nonzero(np.abs(np.diff(curve)) < UNBROKEN) < LEAST_SEEN * len(RAYS):
        return None
    radii = bridge(curve)
    return None if _is_trap(curve, radii) else FIT @ radii * (STRIDE / UNIT)


def _is_trap(curve: np.ndarray, radii: np.ndarray) -> bool:
    """Near the middle of a dark patch that is not round, such as the corner of the eye, an agent would stay."""
    offset = 2 * radii @ RAYS / len(RAYS)
    about_middle = curve - RAYS @ offset
    usual = np.sort(radii - RAYS @ offset)[len(RAYS) // 2]
    on_circle = np.count_nonzero(np.abs(about_middle - usual) <= max(ROUND * usual, 1))
    return bool(np.hypot(*offset) < CENTRED * usual and on_circle < LEAST_ROUND * len(RAYS))


def displacements(polynomials: np.ndarray) -> np.ndarray:
    """The (x, y) from each agent to the pupil's centre, by one network for x and one for y."""
    signals = polynomials
    for layer, (weights, biases) in enumerate(load_networks()):
        signals = (expit(signals) if layer else signals) @ weights + biases
    return signals[..., 0].T * UNIT


@cache
def load_networks() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and biases, the two networks stacked."""
    with np.load(NETWORKS_FILE) as stored:
        return [(stored[f"weights_{layer}"], stored[f"biases_{layer}"]) for layer in range(len(LAYERS))]
