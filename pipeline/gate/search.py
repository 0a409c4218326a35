"""Looking for irises in one frame: everywhere, or near a known place."""

import math
from functools import cached_property

import cv2
import numpy as np
from numba import njit

from .cascade import SCALE_STEP, WINDOW, WINDOW_WIDTH, Cascade, find_windows
from .reflections import remove_reflections
from .shrinking import shrink_for, shrunk, square
from .verdict import Detection

BORDER = 0.45  # of the shorter side, added all round so that an iris cut by the frame still fills a window
MOST_CANDIDATES = 4
DARKEST = 16  # grey levels; a frame with nothing brighter was taken with the emitter off
UNCHANGED = 0.05  # of the brightest level: more than noise moves a shrunken pixel, and less than an eye does
NEARBY = 0.55  # iris radii that a tracked eye may move between frames
# A tracked eye is looked for in a square of one size, whatever the sizes of the frame and the eye.
PATCH_SCALES = 2 * SCALE_STEP ** np.arange(-1.0, 2)
PATCH_RADIUS = 2 * WINDOW / WINDOW_WIDTH
PATCH_SIZE = math.ceil(WINDOW * PATCH_SCALES[-1] + 2 * NEARBY * PATCH_RADIUS) + 2


def search_near(grey: np.ndarray, cascade: Cascade, last: Detection) -> Detection | None:
    """The best detection of about that place and size."""
    zoom, middle, reach = last.radius / PATCH_RADIUS, PATCH_SIZE / 2, NEARBY * PATCH_RADIUS
    patch = square(grey, last.x, last.y, PATCH_SIZE * zoom, PATCH_SIZE)
    if patch.max() < DARKEST:
        return None
    box = (middle - reach, middle - reach, middle + reach, middle + reach)
    for x, y, width, score in _merge(find_windows(cascade, remove_reflections(patch), box, PATCH_SCALES)).tolist():
        return Detection(last.x + (x - middle) * zoom, last.y + (y - middle) * zoom, width * zoom / WINDOW_WIDTH, score)
    return None


class Search:
    """A whole frame, shrunk for the cascade."""

    def __init__(self, grey: np.ndarray, cascade: Cascade, fill_reflections: bool = True) -> None:
        self._cascade, self._fill_reflections = cascade, fill_reflections
        self._shrink = shrink_for(max(grey.shape))
        self._small = shrunk(grey, self._shrink)
        self._border = max(round(BORDER * min(self._small.shape)), WINDOW // 2)
        self.brightest = int(self._small.max())

    @cached_property
    def picture(self) -> np.ndarray:
        """Cleared of reflections, and bordered."""
        small = remove_reflections(self._small) if self._fill_reflections else self._small
        return cv2.copyMakeBorder(small, self._border, self._border, self._border, self._border, cv2.BORDER_REPLICATE)

    def shows_the_same_as(self, other: "Search") -> bool:
        if (self._shrink, self._small.shape) != (other._shrink, other._small.shape):
            return False
        return cv2.norm(self._small, other._small, cv2.NORM_INF) <= UNCHANGED * self.brightest

    def everywhere(self) -> list[Detection]:
        return [Detection(*self.locate(x, y, width), score) for x, y, width, score in _merge(self.windows()).tolist()]

    def windows(self) -> np.ndarray:
        """Every window of `picture` that passes the cascade."""
        height, width = self.picture.shape
        levels = math.floor(math.log(min(height, width) / WINDOW, SCALE_STEP)) + 1
        box = (self._border, self._border, width - self._border, height - self._border)
        return find_windows(self._cascade, self.picture, box, SCALE_STEP ** np.arange(float(levels)))

    def locate(self, x: float, y: float, width: float) -> tuple[float, float, float]:
        """The centre and iris radius, in the frame's pixels, of a window of `picture`."""
        shrink = self._shrink
        return (x - self._border) * shrink - 0.5, (y - self._border) * shrink - 0.5, width * shrink / WINDOW_WIDTH


@njit(cache=True, nogil=True)
def _merge(windows: np.ndarray) -> np.ndarray:
    """Best first, each window averaged with the lesser ones that show the same thing."""
    merged = np.empty((MOST_CANDIDATES, 4))
    taken = np.zeros(len(windows), np.bool_)
    for count in range(MOST_CANDIDATES):
        best = -1
        for k in range(len(windows)):
            if not taken[k] and (best < 0 or windows[k, 3] > windows[best, 3]):
                best = k
        if best < 0:
            return merged[:count]
        x, y, width, score = windows[best]
        total = sum_x = sum_y = sum_width = 0.0
        for k in range(len(windows)):
            apart = math.hypot(windows[k, 0] - x, windows[k, 1] - y) / width
            unlike = abs(math.log(windows[k, 2] / width))
            if not taken[k] and apart < 0.15 and unlike < 0.45:
                weight = math.exp(2 * (windows[k, 3] - score))
                total, sum_width = total + weight, sum_width + weight * windows[k, 2]
                sum_x, sum_y = sum_x + weight * windows[k, 0], sum_y + weight * windows[k, 1]
            taken[k] |= apart < 0.3 and unlike < 0.6
        merged[count, 0], merged[count, 1] = sum_x / total, sum_y / total
        merged[count, 2], merged[count, 3] = sum_width / total, score
    return merged
