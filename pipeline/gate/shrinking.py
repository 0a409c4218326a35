"""Small pictures from a frame: the whole of it, or a square of it."""

import cv2
import numpy as np


def shrink_for(longer_side: int) -> int:
    """The smallest iris found is about 16 times this many pixels wide: 64 in a VGA frame."""
    return max(min(round(longer_side / 110), 4), round(longer_side / 320), 1)


def shrunk(grey: np.ndarray, shrink: int) -> np.ndarray:
    height, width = (max(extent // shrink, 1) for extent in grey.shape)
    # Two halvings, because OpenCV's fast path for averaging is for a factor of two.
    twice = cv2.resize(
        grey[: height * shrink, : width * shrink], (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR
    )
    return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)


def square(grey: np.ndarray, x: float, y: float, width: float, size: int) -> np.ndarray:
    """`width` pixels about (x, y), as `size` pixels. Past the frame, the edge is repeated."""
    # Sampled twice as finely and then averaged, so that lashes do not alias.
    step = width / (2 * size)
    warp = np.array([[step, 0, x - step * (size - 0.5)], [0, step, y - step * (size - 0.5)]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(grey, warp, (2 * size, 2 * size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)
