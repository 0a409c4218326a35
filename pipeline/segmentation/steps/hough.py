"""Edge points, and the circle that most of them vote for."""

import cv2
import numpy as np
from numba import njit

from .polar import Box, Circle

FACING = 0.9  # cosine: a point votes only for centres that its edge brightens away from
SIZE_BIAS = 0.6  # votes are divided by this power of the radius; at 1, any speck would be a whole circle


def log_levels(pixels: np.ndarray, floor: float = 20.0) -> np.ndarray:
    """A scale on which a pupil's edge is not outdone by a bright sclera's. `floor` keeps noise in the dark down."""
    return 64 * np.log(pixels - pixels.min() + np.float32(floor))


def canny(pixels: np.ndarray, blur: float, share: float) -> tuple[np.ndarray, np.ndarray]:
    """An edge map, and the (height, width, 2) gradient. Edges start in the steepest `share` of the picture."""
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), blur)
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, *order, scale=8) for order in ((1, 0), (0, 1)))
    high = float(np.quantile(cv2.magnitude(across, down)[::3, ::3], 1 - share)) + 1
    edges = cv2.Canny(across.astype(np.int16), down.astype(np.int16), high / 2, high, L2gradient=True)
    return edges, np.dstack([across, down])


def oriented_points(edges: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """A row for each edge pixel: x, y and the unit vector in which the picture brightens."""
    rows, columns = np.nonzero(edges)
    slopes = gradient[rows, columns]
    return np.column_stack([columns, rows, slopes / np.linalg.norm(slopes, axis=1, keepdims=True)]).astype(np.float32)


def hough_circle(points: np.ndarray, centres: Box, radii: tuple[float, float]) -> Circle | None:
    """None if no point votes for any circle with its centre in the box."""
    left, top, right, bottom = map(round, centres)
    x, y, radius = _most_voted(points, left, top, right, bottom, max(round(radii[0]), 2), round(radii[1]))
    return Circle(x, y, radius) if radius else None


@njit(cache=True, nogil=True, fastmath=True)
def _most_voted(
    points: np.ndarray, left: int, top: int, right: int, bottom: int, least: int, most: int
) -> tuple[float, float, float]:
    best, best_score = (0.0, 0.0, 0.0), 0.0
    votes, worth = np.zeros(most + 2), np.arange(1.0, most + 3) ** -SIZE_BIAS
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            votes[:] = 0
            for point in range(len(points)):
                across, down = points[point, 0] - np.float32(x), points[point, 1] - np.float32(y)
                distance = np.sqrt(across * across + down * down)
                if distance < most + 1 and across * points[point, 2] + down * points[point, 3] > FACING * distance:
                    votes[int(distance + 0.5)] += 1
            for radius in range(least, most + 1):
                inner, on, outer = votes[radius - 1], votes[radius], votes[radius + 1]
                score = (on + 0.7 * (inner + outer)) * worth[radius]  # no boundary is round to within a pixel
                if score > best_score:
                    best, best_score = (float(x), float(y), radius + (outer - inner) / (inner + on + outer)), score
    return best
