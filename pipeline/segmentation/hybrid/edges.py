"""Edge points, to a fraction of a pixel: in the network's maps, and then in the picture itself."""

import math

import numpy as np
from numba import njit

HIDDEN_WEIGHT = 0.1  # of a point under a lid, where the network can only guess


@njit(cache=True, nogil=True, fastmath=True)
def trace_disc(disc: np.ndarray, opening: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where rays from the middle of the disc's map leave it, and how far each such point is to be trusted."""
    size = len(disc)
    points, weights = np.zeros((len(directions), 2)), np.zeros(len(directions))
    area = x = y = 0.0
    for row in range(0, size, 2):
        for column in range(0, size, 2):
            if disc[row, column] > 0:
                area, x, y = area + 1, x + column, y + row
    if area == 0 or _sample(disc, x / area, y / area) <= 0:
        return points, weights
    x, y = x / area, y / area
    start = 0.4 * math.sqrt(4 * area / math.pi)
    for ray in range(len(directions)):
        dx, dy = directions[ray]
        reach, before = start, _sample(disc, x + start * dx, y + start * dy)
        while before > 0 and 1 <= x + reach * dx < size - 2 and 1 <= y + reach * dy < size - 2:
            after = _sample(disc, x + (reach + 1) * dx, y + (reach + 1) * dy)
            if after <= 0:
                reach += before / (before - after)
                points[ray, 0], points[ray, 1] = x + reach * dx, y + reach * dy
                weights[ray] = 1.0 if _sample(opening, points[ray, 0], points[ray, 1]) > 0 else HIDDEN_WEIGHT
            reach, before = reach + 1, after
    return points, weights


@njit(cache=True, nogil=True, fastmath=True)
def trace_lids(iris: np.ndarray, opening: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (x, y) points at which the upper and the lower lid cross the iris's disc."""
    size = len(iris)
    points, counts = np.empty((2, size, 2)), np.zeros(2, np.int64)
    for x in range(0, size, 2):
        first = last = -1
        for y in range(2, size - 2):
            if iris[y, x] > 0 and opening[y, x] > 0:
                first, last = (y if first < 0 else first), y
        for lid, (y, outward) in enumerate(((first, -1), (last, 1))):
            if first >= 0 and iris[y + 2 * outward, x] > 0 >= opening[y + outward, x]:
                points[lid, counts[lid], 0] = x
                points[lid, counts[lid], 1] = y + outward * opening[y, x] / (opening[y, x] - opening[y + outward, x])
                counts[lid] += 1
    return points[0, : counts[0]], points[1, : counts[1]]


@njit(cache=True, nogil=True, fastmath=True)
def clear_at(opening: np.ndarray, occluded: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which points of the maps are under neither a lid nor a lash."""
    clear = np.empty(len(points), np.bool_)
    for k in range(len(points)):
        x, y = points[k]
        clear[k] = _sample(opening, x, y) > 1 and _sample(occluded, x, y) < 0
    return clear


@njit(cache=True, nogil=True, fastmath=True)
def steepest_rises(
    grey: np.ndarray, points: np.ndarray, normals: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """How far along each normal, within `reach` pixels, the picture brightens fastest; and by how much, or 0."""
    steps, span = 4, 2  # searched each way; and each way that a slope is taken over
    step = reach / steps
    offsets, rises = np.zeros(len(points)), np.zeros(len(points))
    profile, slopes = np.empty(2 * (steps + span) + 1), np.empty(2 * steps + 1)
    for k in range(len(points)):
        (x, y), (dx, dy) = points[k], normals[k]
        for i in range(len(profile)):
            along = (i - steps - span) * step
            profile[i] = 0
            for aside in (-2 * step, 0.0, 2 * step):
                profile[i] += _sample(grey, x + along * dx - aside * dy, y + along * dy + aside * dx) / 3
        for i in range(len(slopes)):
            slopes[i] = profile[i + 4] + profile[i + 3] - profile[i + 1] - profile[i]
        best = slopes.argmax()
        if 0 < best < 2 * steps and slopes[best] > 0:
            before, peak, after = slopes[best - 1], slopes[best], slopes[best + 1]
            offsets[k] = (best - steps + (after - before) / (2 * (2 * peak - before - after) + 1e-9)) * step
            rises[k] = peak / 2
    return offsets, rises


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _sample(image: np.ndarray, x: float, y: float) -> float:
    x, y = min(max(x, 0.0), image.shape[1] - 1.001), min(max(y, 0.0), image.shape[0] - 1.001)
    column, row = int(x), int(y)
    right, down = x - column, y - row
    upper = image[row, column] * (1 - right) + image[row, column + 1] * right
    lower = image[row + 1, column] * (1 - right) + image[row + 1, column + 1] * right
    return upper * (1 - down) + lower * down
