"""Looking for irises in one frame: everywhere, or near a known place."""

import math

import cv2
import numpy as np
from numba import njit

from .cascade import SCALE_STEP, WINDOW, WINDOW_WIDTH, Cascade, find_windows
from .reflections import remove_reflections
from .verdict import Detection

BORDER = 0.45  # of the shorter side, added all round so that an iris cut by the frame still fills a window
NEARBY = 0.55  # iris radii that a tracked eye may move between frames
MOST_CANDIDATES = 4


class Search:
    """A frame made ready for the cascade: shrunk, cleared of reflections, bordered and integrated."""

    def __init__(self, grey: np.ndarray, cascade: Cascade, fill_reflections: bool = True) -> None:
        self._cascade = cascade
        self._shrink = _shrink_for(max(grey.shape))
        small = _shrunk(grey, self._shrink)
        self.brightest = int(small.max())
        self._height, self._width = small.shape
        self._border = border = max(round(BORDER * min(small.shape)), WINDOW // 2)
        small = remove_reflections(small) if fill_reflections else small
        self.picture = cv2.copyMakeBorder(small, border, border, border, border, cv2.BORDER_REPLICATE)
        self._integrals = cv2.integral2(self.picture, sdepth=cv2.CV_32S, sqdepth=cv2.CV_64F)

    def everywhere(self) -> list[Detection]:
        return self._detections(self.windows())

    def near(self, last: Detection) -> list[Detection]:
        x, y = ((value + 0.5) / self._shrink + self._border for value in (last.x, last.y))
        radius = last.radius / self._shrink
        reach = NEARBY * radius
        scales = np.maximum(radius * WINDOW_WIDTH / WINDOW * SCALE_STEP ** np.arange(-1.0, 2), 1)
        box = (x - reach, y - reach, x + reach, y + reach)
        return self._detections(find_windows(self._cascade, *self._integrals, box, scales))

    def windows(self) -> np.ndarray:
        """Every window of `picture` that passes the cascade."""
        levels = math.floor(math.log(min(self.picture.shape) / WINDOW, SCALE_STEP)) + 1
        box = (self._border, self._border, self._border + self._width, self._border + self._height)
        return find_windows(self._cascade, *self._integrals, box, SCALE_STEP ** np.arange(float(levels)))

    def locate(self, x: float, y: float, width: float) -> tuple[float, float, float]:
        """The centre and iris radius, in the frame's pixels, of a window of `picture`."""
        shrink = self._shrink
        return (x - self._border) * shrink - 0.5, (y - self._border) * shrink - 0.5, width * shrink / WINDOW_WIDTH

    def _detections(self, windows: np.ndarray) -> list[Detection]:
        return [Detection(*self.locate(x, y, width), score) for x, y, width, score in _merge(windows).tolist()]


def _shrink_for(longer_side: int) -> int:
    """The smallest iris found is about 16 times this many pixels wide: 64 in a VGA frame."""
    return max(min(round(longer_side / 110), 4), round(longer_side / 320), 1)


def _shrunk(grey: np.ndarray, shrink: int) -> np.ndarray:
    height, width = (max(extent // shrink, 1) for extent in grey.shape)
    # Two halvings, because OpenCV's fast path for averaging is for a factor of two.
    twice = cv2.resize(
        grey[: height * shrink, : width * shrink], (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR
    )
    return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)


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
