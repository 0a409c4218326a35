"""Focus, from the usable iris alone and at one scale: sharp lashes and a larger picture do not raise it."""

import math

import numpy as np
from numba import njit

FINE, COARSE = 2, 6  # columns of the unwrapped iris over which curvature is taken
FLAT = 0.03  # contrast that an iris with no texture to judge is given, so that noise is not divided by noise


@njit(cache=True, nogil=True, fastmath=True)
def focus(sheet: np.ndarray, usable: np.ndarray) -> float:
    """Fine detail against coarse detail, 0 to 100.

    Each is the product of the curvature in two rows, in which texture agrees and sensor noise does not.
    """
    rows, columns = sheet.shape
    fine = coarse = level = 0.0
    count = 0
    for row in range(2, rows - 6, 2):
        near, far, clear = sheet[row], sheet[row + 2], 0
        for end in range(columns):
            clear = clear + 1 if usable[row, end] and usable[row + 2, end] else 0
            if clear > 2 * COARSE + 4:  # two columns of margin from whatever is masked
                at = end - COARSE - 2
                fine += _agreement(near, far, at, FINE)
                coarse += _agreement(near, far, at, COARSE)
                level += near[at]
                count += 1
    return min(max(100 * fine / (max(coarse, 0.0) + FLAT * level), 0.0), 100.0) if level else 0.0


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _agreement(near: np.ndarray, far: np.ndarray, at: int, reach: int) -> float:
    """A signed root, so that one unmasked lash or glint does not outweigh the texture."""
    first = 2.0 * near[at] - near[at - reach] - near[at + reach]
    second = 2.0 * far[at] - far[at - reach] - far[at + reach]
    return math.copysign(math.sqrt(abs(first * second)), first * second)
