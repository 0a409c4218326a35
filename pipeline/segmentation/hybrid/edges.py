"""Edge points, to a fraction of a pixel: in the network's maps, and then in the picture itself."""

import math

import numpy as np
from numba import njit

from ...eye import CONTOUR_POINTS

HIDDEN_WEIGHT = 0.1  # of a point under a lid, where the network can only guess
LEAP = 4  # map pixels that a ray takes at a time while it is well inside
EDGE_REACH = 1.3  # map pixels each way in which the picture's own edge is looked for
EDGE_SHIFT = 0.2  # map pixels outside the steepest rise at which the published masks put the pupil's edge
_APART = (np.arange(CONTOUR_POINTS)[:, None] - np.arange(CONTOUR_POINTS) + CONTOUR_POINTS // 2) % CONTOUR_POINTS
_NEIGHBOURS = np.exp(-0.5 * ((_APART - CONTOUR_POINTS // 2) / 2.5) ** 2)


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
        dx, dy, reach = directions[ray, 0], directions[ray, 1], start
        while reach < size and _sample(disc, x + (reach + LEAP) * dx, y + (reach + LEAP) * dy) > 0:
            reach += LEAP
        before = _sample(disc, x + reach * dx, y + reach * dy)
        while before > 0 and 1 <= x + reach * dx < size - 2 and 1 <= y + reach * dy < size - 2:
            after = _sample(disc, x + (reach + 1) * dx, y + (reach + 1) * dy)
            if after <= 0:
                reach += before / (before - after)
                points[ray, 0], points[ray, 1] = x + reach * dx, y + reach * dy
                weights[ray] = 1.0 if _sample(opening, points[ray, 0], points[ray, 1]) > 0 else HIDDEN_WEIGHT
            reach, before = reach + 1, after
    return points, weights


@njit(cache=True, nogil=True, fastmath=True)
def trace_lids(
    iris: np.ndarray, opening: np.ndarray, origin: tuple[float, float], scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """The (x, y) points of the frame at which the upper and the lower lid cross the iris's disc."""
    size = len(iris)
    points, counts = np.empty((2, size, 2)), np.zeros(2, np.int64)
    for x in range(0, size, 2):
        first = last = -1
        for y in range(2, size - 2):
            if iris[y, x] > 0 and opening[y, x] > 0:
                first, last = (y if first < 0 else first), y
        for lid, (y, outward) in enumerate(((first, -1), (last, 1))):
            if first >= 0 and iris[y + 2 * outward, x] > 0 >= opening[y + outward, x]:
                crossing = y + outward * opening[y, x] / (opening[y, x] - opening[y + outward, x])
                points[lid, counts[lid], 0] = origin[0] + x * scale
                points[lid, counts[lid], 1] = origin[1] + crossing * scale
                counts[lid] += 1
    return points[0, : counts[0]], points[1, : counts[1]]


@njit(cache=True, nogil=True, fastmath=True)
def onto_edge(
    grey: np.ndarray,
    contour: np.ndarray,
    centre: tuple[float, float],
    opening: np.ndarray,
    occluded: np.ndarray,
    origin: tuple[float, float],
    scale: float,
) -> np.ndarray:
    """The contour, moved smoothly towards the picture's own edge wherever that is under neither a lid nor a lash."""
    count = len(contour)
    normals, offsets, rises = np.empty((count, 2)), np.zeros(count), np.zeros(count)
    for k in range(count):
        x, y = contour[k, 0], contour[k, 1]
        length = math.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2) + 1e-9
        dx, dy = normals[k, 0], normals[k, 1] = (x - centre[0]) / length, (y - centre[1]) / length
        column, row = (x - origin[0]) / scale, (y - origin[1]) / scale
        if _sample(opening, column, row) > 1 and _sample(occluded, column, row) < 0:
            offsets[k], rises[k] = _steepest_rise(grey, x, y, dx, dy, EDGE_REACH * scale)
    typical = np.inf  # the upper quartile
    for rise in rises:
        lesser = 0
        for other in rises:
            lesser += other <= rise
        typical = min(typical, rise + 1) if lesser > count * 3 // 4 else typical
    for k in range(count):
        rises[k] = min(rises[k] / typical, 1.0) * (rises[k] < 2 * typical)  # a far steeper rise is a glint
    moved = np.empty((count, 2))
    for k in range(count):
        shift, weight = 0.0, 0.5
        for other in range(count):
            shift += _NEIGHBOURS[k, other] * rises[other] * (offsets[other] + EDGE_SHIFT * scale)
            weight += _NEIGHBOURS[k, other] * rises[other]
        for axis in range(2):
            moved[k, axis] = contour[k, axis] + normals[k, axis] * shift / weight
    return moved


@njit(cache=True, nogil=True, fastmath=True)
def _steepest_rise(grey: np.ndarray, x: float, y: float, dx: float, dy: float, reach: float) -> tuple[float, float]:
    """How far along (dx, dy), within `reach` pixels, the picture brightens fastest; and by how much, or 0."""
    steps, span = 4, 2  # searched each way; and each way that a slope is taken over
    step = reach / steps
    profile = np.zeros(2 * (steps + span) + 1)
    for i in range(len(profile)):
        along = (i - steps - span) * step
        for aside in (-2 * step, 0.0, 2 * step):
            profile[i] += _sample(grey, x + along * dx - aside * dy, y + along * dy + aside * dx) / 3
    slopes, best = profile, 0  # each slope takes the place of a sample that is done with
    for i in range(2 * steps + 1):
        slopes[i] = profile[i + 4] + profile[i + 3] - profile[i + 1] - profile[i]
        best = i if slopes[i] > slopes[best] else best
    if not 0 < best < 2 * steps or slopes[best] <= 0:
        return 0.0, 0.0
    before, peak, after = slopes[best - 1], slopes[best], slopes[best + 1]
    return (best - steps + (after - before) / (2 * (2 * peak - before - after) + 1e-9)) * step, peak / 2


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _sample(image: np.ndarray, x: float, y: float) -> float:
    x, y = min(max(x, 0.0), image.shape[1] - 1.001), min(max(y, 0.0), image.shape[0] - 1.001)
    # Unsigned places spare numba its check for negative indices.
    column, row, next_column, next_row = np.uint32(x), np.uint32(y), np.uint32(x + 1), np.uint32(y + 1)
    right, down = x - column, y - row
    upper = image[row, column] * (1 - right) + image[row, next_column] * right
    lower = image[next_row, column] * (1 - right) + image[next_row, next_column] * right
    return upper * (1 - down) + lower * down
