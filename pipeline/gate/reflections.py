"""Specular reflection removal by bilinear filling (He 2009, section 2.1.1)."""

import numpy as np
from numba import njit

BRIGHTEST_SHARE = 0.05
ENVELOPE_GAP = 2  # pixels between a reflection and the points that fill it: the paper's L
LONGEST_RUN = 0.25  # of the picture's shorter side; anything wider is overexposed skin, and stays


def remove_reflections(grey: np.ndarray) -> np.ndarray:
    """A copy with the bright spots filled in from around them. Meant for a downsampled picture or a crop."""
    return _fill(np.require(grey, requirements=("C", "W")), max(int(LONGEST_RUN * min(grey.shape)), 1))


@njit(cache=True, nogil=True)
def _fill(grey: np.ndarray, longest: int) -> np.ndarray:
    height, width = grey.shape
    counts = np.zeros(256, np.int32)
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            counts[grey[y, x]] += 1
    threshold, brighter, enough = 255, counts[255], BRIGHTEST_SHARE * counts.sum()
    while threshold > 1 and brighter + counts[threshold - 1] <= enough:
        threshold -= 1
        brighter += counts[threshold]

    filled = grey.copy()
    for y in range(height):
        x = 0
        while x < width:
            if grey[y, x] < threshold:
                x += 1
                continue
            start = x
            while x < width and grey[y, x] >= threshold:
                x += 1
            left, right = start - ENVELOPE_GAP, x - 1 + ENVELOPE_GAP
            if x - start > longest or left < 0 or right >= width:
                continue
            for column in range(start, x):
                top = bottom = y
                while top > 0 and y - top < longest and grey[top - 1, column] >= threshold:
                    top -= 1
                while bottom < height - 1 and bottom - top < longest and grey[bottom + 1, column] >= threshold:
                    bottom += 1
                too_tall = bottom - top >= longest
                top, bottom = top - ENVELOPE_GAP, bottom + ENVELOPE_GAP
                if not too_tall and top >= 0 and bottom < height:  # equation 5
                    across = (grey[y, left] * (right - column) + grey[y, right] * (column - left)) / (right - left)
                    down = (grey[top, column] * (bottom - y) + grey[bottom, column] * (y - top)) / (bottom - top)
                    filled[y, column] = (across + down) / 2 + 0.5
    return filled
