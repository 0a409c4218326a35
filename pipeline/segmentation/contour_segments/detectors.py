"""Four cascades that tell a boundary point from its 17x17 patch (Li 2012, section 2.1)."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

DETECTORS_FILE = Path(__file__).with_name("detectors.npz")
NAMES = ("left_pupil", "right_pupil", "left_limbus", "right_limbus")
PATCH = 17
CHANNELS = 7
BLACK_SHARE = 0.002
DARK_FLOOR = 16.0  # grey levels added before the logarithm, which would magnify noise in the dark


class Detector(NamedTuple):
    """A boosting chain, with a row for each weak learner."""

    features: np.ndarray  # channel, then left, top, right and bottom of a box, and of one to subtract
    bins: np.ndarray  # low and gain: a value falls in bin (value - low) * gain
    tables: np.ndarray  # each bin's vote
    thresholds: np.ndarray  # a point whose sum so far is lower is rejected; -inf within a stage

    def scores(self, integrals: np.ndarray, points: np.ndarray) -> np.ndarray:
        """How far each (x, y) point passes the last stage by, or 0 if it is rejected."""
        return _run_cascade(integrals, points, *self)


@cache
def load_detectors() -> dict[str, Detector]:
    with np.load(DETECTORS_FILE) as stored:
        return {name: Detector(*(stored[f"{name}_{field}"] for field in Detector._fields)) for name in NAMES}


def integrate_channels(pixels: np.ndarray) -> np.ndarray:
    """Integral images of intensity (rank and logarithm), gradient (signed and not) and texture, padded for patches."""
    padded = np.pad(pixels, PATCH // 2, mode="edge")
    black = float(np.quantile(pixels[::4, ::4], BLACK_SHARE))  # cameras differ in their black level
    levels = cv2.LUT(padded, np.log(np.maximum(np.arange(256, dtype=np.float32) - black, 0) + DARK_FLOOR))
    across, down = (cv2.Sobel(levels, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    texture = np.abs(cv2.Laplacian(levels, cv2.CV_32F, ksize=3))
    channels = (
        cv2.equalizeHist(padded),
        levels - np.median(levels[::4, ::4]),
        across,
        down,
        abs(across),
        abs(down),
        texture,
    )
    integrals = np.empty((CHANNELS, padded.shape[0] + 1, padded.shape[1] + 1))
    for channel, integral in zip(channels, integrals, strict=True):
        cv2.integral(channel, integral, cv2.CV_64F)
    return integrals


@njit(cache=True, nogil=True)
def feature_values(integrals: np.ndarray, points: np.ndarray, features: np.ndarray) -> np.ndarray:
    values = np.empty((len(features), len(points)), np.float32)
    for point in range(len(points)):
        for feature in range(len(features)):
            values[feature, point] = _value(integrals, points[point, 0], points[point, 1], features, feature)
    return values


@njit(cache=True, nogil=True)
def _run_cascade(
    integrals: np.ndarray,
    points: np.ndarray,
    features: np.ndarray,
    bins: np.ndarray,
    tables: np.ndarray,
    thresholds: np.ndarray,
) -> np.ndarray:
    scores = np.zeros(len(points))
    for point in range(len(points)):
        total = 0.0
        for learner in range(len(features)):
            value = _value(integrals, points[point, 0], points[point, 1], features, learner)
            total += tables[
                learner, int(min(max((value - bins[learner, 0]) * bins[learner, 1], 0), tables.shape[1] - 1))
            ]
            if total < thresholds[learner]:
                break
        else:
            scores[point] = total - thresholds[-1]
    return scores


@njit(cache=True, nogil=True, inline="always")
def _value(integrals: np.ndarray, x: int, y: int, features: np.ndarray, row: int) -> float:
    value, channel = 0.0, features[row, 0]
    for first, sign in ((1, 1.0), (5, -1.0)):
        left, top = x + features[row, first], y + features[row, first + 1]
        right, bottom = x + features[row, first + 2], y + features[row, first + 3]
        total = integrals[channel, bottom, right] - integrals[channel, top, right]
        total -= integrals[channel, bottom, left] - integrals[channel, top, left]
        value += sign * total / max((right - left) * (bottom - top), 1)
    return value
