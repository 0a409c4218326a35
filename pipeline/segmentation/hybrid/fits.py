"""Ellipses and parabolas through noisy, partial edges."""

import math

import numpy as np
from numba import njit

Ellipse = tuple[float, float, float, float, float]  # x, y, semi-major, semi-minor, angle in degrees

REWEIGHTINGS = 5
STIFFNESS = 0.02  # a short stretch of lid says little about its curve, so curvature is held back


@njit(cache=True, nogil=True, fastmath=True)
def fit_robustly(points: np.ndarray, weights: np.ndarray, tolerance: float, roundness: float) -> Ellipse:
    """Fit weighted (x, y) points, ignoring those more than `tolerance` radii off the curve.

    `roundness` pulls towards a circle, as a share of the points' weight; it decides when much of the edge is hidden.
    The axes are 0 when there is no ellipse.
    """
    nothing = (0.0, 0.0, 0.0, 0.0, 0.0)
    total = x0 = y0 = squares = 0.0
    for k in range(len(points)):
        x, y, weight = points[k, 0], points[k, 1], weights[k]
        total, x0, y0, squares = total + weight, x0 + weight * x, y0 + weight * y, squares + weight * (x * x + y * y)
    if total < 5:
        return nothing
    x0, y0 = x0 / total, y0 / total
    scale = math.sqrt(max(squares / total - x0 * x0 - y0 * y0, 0.0)) + 1e-9

    # x² + y² = a (x² - y²) + 2b xy + c x + d y + e is linear in its unknowns, and a circle when a = b = 0.
    terms = np.empty((len(points), 6))
    for k in range(len(points)):
        x, y = (points[k, 0] - x0) / scale, (points[k, 1] - y0) / scale
        terms[k, 0], terms[k, 1], terms[k, 2] = x * x - y * y, 2 * x * y, x
        terms[k, 3], terms[k, 4], terms[k, 5] = y, 1.0, x * x + y * y
    a = b = c = d = e = 0.0
    for step in range(REWEIGHTINGS + 1):
        cutoff = tolerance * 1.6 ** max(REWEIGHTINGS - 1 - step, 0)
        system = np.zeros((5, 6))
        for k in range(len(points)):
            t = terms[k]
            miss = (t[5] - a * t[0] - b * t[1] - c * t[2] - d * t[3] - e) / 2 if step else 0.0
            weight = weights[k] * max(1 - (miss / cutoff) ** 2, 0.0) ** 2  # Tukey's biweight
            for row in range(5):
                for column in range(6):
                    system[row, column] += weight * t[row] * t[column]
        system[0, 0] += roundness * total
        system[1, 1] += roundness * total
        if not _solve(system):
            return nothing
        a, b, c, d, e = system[0, 5], system[1, 5], system[2, 5], system[3, 5], system[4, 5]

    flattening = math.hypot(a, b)
    if flattening >= 0.95:
        return nothing
    determinant = 2 * (1 - flattening**2)
    x, y = ((1 + a) * c + b * d) / determinant, (b * c + (1 - a) * d) / determinant
    size = max(e + (c * x + d * y) / 2, 0.0)
    major, minor = scale * math.sqrt(size / (1 - flattening)), scale * math.sqrt(size / (1 + flattening))
    return x0 + scale * x, y0 + scale * y, major, minor, math.degrees(math.atan2(b, a) / 2)


@njit(cache=True, nogil=True)
def fit_parabola(points: np.ndarray, middle: float, reach: float, count: int) -> np.ndarray:
    """`count` (x, y) points of the parabola through `points`, evenly spaced within `reach` of x = `middle`."""
    system = np.zeros((3, 4))
    system[0, 0] = STIFFNESS
    for k in range(len(points)):
        along = (points[k, 0] - middle) / reach
        terms = (along * along, along, 1.0, points[k, 1])
        for row in range(3):
            for column in range(4):
                system[row, column] += terms[row] * terms[column]
    _solve(system)
    curve = np.empty((count, 2))
    for k in range(count):
        along = 2 * k / (count - 1) - 1
        curve[k, 0], curve[k, 1] = middle + along * reach, (system[0, 3] * along + system[1, 3]) * along + system[2, 3]
    return curve


@njit(cache=True, nogil=True)
def _solve(system: np.ndarray) -> bool:
    """Reduce augmented normal equations in place. At this size a call into LAPACK costs more than the work."""
    for pivot in range(len(system)):
        lead = system[pivot, pivot]
        if lead < 1e-9:
            return False
        for column in range(system.shape[1]):
            system[pivot, column] /= lead
        for row in range(len(system)):
            factor = system[row, pivot] if row != pivot else 0.0
            for column in range(system.shape[1]):
                system[row, column] -= factor * system[pivot, column]
    return True
