"""The mask of the iris between its boundaries and its lids."""

import math

import cv2
import numpy as np
from numba import njit

from ...eye import USABLE, Boundary, Eyelids, Mask


def annulus_mask(frame_shape: tuple[int, ...], pupil: Boundary, iris: Boundary, eyelids: Eyelids) -> Mask:
    """USABLE inside the limbus, outside the pupil and between the lids. The caller marks what is OCCLUDED."""
    height, width = frame_shape
    left, top, box_width, box_height = cv2.boundingRect(iris.contour.astype(np.float32))
    right, bottom = min(max(left + box_width + 1, 1), width), min(max(top + box_height + 1, 1), height)
    left, top = min(max(left, 0), right - 1), min(max(top, 0), bottom - 1)
    pixels = np.zeros((bottom - top, right - left), np.uint8)
    _fill_convex(pixels, iris.contour, left, top, USABLE)
    _fill_convex(pixels, pupil.contour, left, top, 0)
    columns, rows = np.arange(left, right), np.arange(top, bottom)[:, None]
    if eyelids.upper is not None:
        pixels[rows < np.interp(columns, *eyelids.upper.T)] = 0
    if eyelids.lower is not None:
        pixels[rows > np.interp(columns, *eyelids.lower.T)] = 0
    return Mask(left, top, pixels)


@njit(cache=True, nogil=True)
def _fill_convex(pixels: np.ndarray, contour: np.ndarray, left: int, top: int, value: int) -> None:
    """Fill the pixels whose centres are inside. OpenCV's fill takes in the outline too, which adds half a pixel."""
    height = len(pixels)
    first, last = np.full(height, np.inf), np.full(height, -np.inf)
    for point in range(len(contour)):
        x0, y0 = contour[point - 1, 0] - left, contour[point - 1, 1] - top
        x1, y1 = contour[point, 0] - left, contour[point, 1] - top
        for row in range(max(math.ceil(min(y0, y1)), 0), min(math.ceil(max(y0, y1)), height)):
            x = x0 + (x1 - x0) * (row - y0) / (y1 - y0)
            first[row], last[row] = min(first[row], x), max(last[row], x)
    for row in range(height):
        if first[row] <= last[row] and last[row] >= 0:
            pixels[row, max(math.ceil(first[row]), 0) : math.floor(last[row]) + 1] = value
