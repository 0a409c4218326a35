"""The least broken curve through a strip, whose rows are angles and columns radii (steps B.2.2 to B.2.6)."""

import cv2
import numpy as np
from numba import njit

OBJECTS = 7  # N


def follow_curve(strip: np.ndarray, threshold: float) -> np.ndarray:
    """A column for each row, from the largest objects above `threshold` times the strip's maximum; NaN in gaps."""
    above = strip > threshold * max(strip.max(), 0)
    count, labels = cv2.connectedComponents(above.view(np.uint8))
    largest = 1 + np.argsort(-np.bincount(labels.ravel())[1:], kind="stable")[:OBJECTS]
    return _join(strip, labels, count, largest)


def bridge(radii: np.ndarray) -> np.ndarray:
    """Straight lines across the NaNs of a closed curve, which must have a point."""
    known = np.flatnonzero(~np.isnan(radii))
    return np.interp(np.arange(len(radii)), known, radii[known], period=len(radii))


@njit(cache=True, nogil=True)
def _join(strip: np.ndarray, labels: np.ndarray, count: int, largest: np.ndarray) -> np.ndarray:
    """Each object's peak in each row is a candidate. From the strongest object on, take the nearest to the last."""
    rows = len(strip)
    heights, places = np.zeros((count, rows)), np.zeros((count, rows))
    for row in range(rows):
        for column in range(strip.shape[1]):
            label = labels[row, column]
            if label > 0 and strip[row, column] > heights[label, row]:
                heights[label, row], places[label, row] = strip[row, column], column
    curve = np.full(rows, np.nan)
    strongest = heights.sum(axis=1).argmax()
    start = heights[strongest].argmax()
    last = places[strongest, start]
    for step in range(rows):
        row, nearest = (start + step) % rows, np.inf
        for candidate in largest:
            if heights[candidate, row] > 0 and abs(places[candidate, row] - last) < nearest:
                curve[row], nearest = places[candidate, row], abs(places[candidate, row] - last)
        last = curve[row] if nearest < np.inf else last
    return curve
