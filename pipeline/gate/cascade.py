"""The Real AdaBoost cascade of Haar features (He 2009, section 2.1.2), run over the windows of a small picture."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

MODEL = Path(__file__).with_name("cascade.npz")
WINDOW = 24  # units a side; at the smallest scale a unit is a pixel
WINDOW_WIDTH = 2.6  # iris radii
STRIDE = 2  # units
SCALE_STEP = 1.2
LEAST_SPREAD = 2.0  # grey levels; a flatter window holds nothing
Place = np.uint32  # in a flattened integral; unsigned, which spares numba its check for negative indices


class Cascade(NamedTuple):
    """One row for each feature, in the order they are tried."""

    rectangles: np.ndarray  # (n, 2, 4) left, top, right, bottom; the feature is one's mean less the other's
    lows: np.ndarray  # with `gains`, maps a feature to its bin
    gains: np.ndarray
    tables: np.ndarray  # (n, bins) votes
    floors: np.ndarray  # a window whose votes so far fall below this is dropped


@cache
def shipped_cascade() -> Cascade:
    with np.load(MODEL) as stored:
        return Cascade(**stored)


def find_windows(cascade: Cascade, picture: np.ndarray, centres: tuple[float, ...], scales: np.ndarray) -> np.ndarray:
    """Rows of x, y, width and score for the windows that pass.

    `centres` is the left, top, right and bottom of the box in which windows are centred.
    """
    sums, squares = cv2.integral2(picture, sdepth=cv2.CV_32S, sqdepth=cv2.CV_64F)
    return _scan(sums, squares, np.array(centres, float), scales, *cascade)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _scan(
    sums: np.ndarray,
    squares: np.ndarray,
    centres: np.ndarray,
    scales: np.ndarray,
    rectangles: np.ndarray,
    lows: np.ndarray,
    gains: np.ndarray,
    tables: np.ndarray,
    floors: np.ndarray,
) -> np.ndarray:
    height, pitch = sums.shape
    flat, flat_squares = sums.ravel(), squares.ravel()
    room = (height // STRIDE + 1) * (pitch // STRIDE + 1)
    places, contrasts, scores = np.empty(room, Place), np.empty(room, np.float32), np.empty(room, np.float32)
    offsets = np.empty(pitch, Place)
    # As one run of numbers, so that scaling them all vectorises.
    units, edges = rectangles.ravel(), np.empty(rectangles.size, np.int32)
    last_bin = np.float32(tables.shape[1] - 1)
    passed = []
    for scale in scales:
        size, step = round(WINDOW * scale), STRIDE * scale
        left, top = max(centres[0] - size / 2, 0.0), max(centres[1] - size / 2, 0.0)
        right, bottom = min(centres[2] - size / 2, pitch - 2.0 - size), min(centres[3] - size / 2, height - 2.0 - size)
        alive, columns = 0, math.floor((right - left) / step) + 1
        for column in range(columns):
            offsets[column] = int(left + column * step + 0.5)
        for row in range(math.floor((bottom - top) / step) + 1):
            first_place = Place(int(top + row * step + 0.5) * pitch)
            for column in range(columns):
                a = first_place + offsets[column]
                b, c, d = a + Place(size), a + Place(size * pitch), a + Place(size * pitch + size)
                mean = (flat[a] - flat[b] - flat[c] + flat[d]) * (1 / size**2)
                variance = (flat_squares[a] - flat_squares[b] - flat_squares[c] + flat_squares[d]) * (1 / size**2)
                variance -= mean * mean
                places[alive], contrasts[alive] = a, variance
                alive += variance > LEAST_SPREAD**2
        for k in range(alive):
            contrasts[k], scores[k] = np.float32(1) / np.sqrt(contrasts[k]), 0

        for k in range(len(units)):
            edges[k] = np.int32(np.rint(units[k] * scale))

        # Feature by feature rather than window by window: the survivors are packed without a branch to mispredict.
        for feature in range(len(floors)):
            if alive == 0:
                break
            a, b, c, d, first_share = _corners(edges, 8 * feature, pitch, gains[feature])
            e, f, g, h, second_share = _corners(edges, 8 * feature + 4, pitch, gains[feature])
            start, floor = lows[feature] * gains[feature], floors[feature]
            kept = np.uint32(0)
            for k in range(alive):
                at, contrast = places[k], contrasts[k]
                first = np.float32(flat[at + a] - flat[at + b] - flat[at + c] + flat[at + d])
                second = np.float32(flat[at + e] - flat[at + f] - flat[at + g] + flat[at + h])
                value = (first * first_share - second * second_share) * contrast - start
                score = scores[k] + tables[feature, np.uint32(min(max(value, np.float32(0)), last_bin))]
                places[kept], contrasts[kept], scores[kept] = at, contrast, score
                kept += np.uint32(score >= floor)
            alive = int(kept)
        for k in range(alive):
            passed.append((places[k] % pitch + size / 2, places[k] // pitch + size / 2, float(size), float(scores[k])))

    windows = np.empty((len(passed), 4))
    for k, window in enumerate(passed):
        windows[k, 0], windows[k, 1], windows[k, 2], windows[k, 3] = window
    return windows


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _corners(edges: np.ndarray, at: int, pitch: int, gain: float) -> tuple[Place, Place, Place, Place, np.float32]:
    """A rectangle's corners in the integral, from a window's first; and the gain for each of its pixels."""
    left, top, right, bottom = edges[at], edges[at + 1], edges[at + 2], edges[at + 3]
    upper, lower, share = top * pitch, bottom * pitch, np.float32(gain) / np.float32((right - left) * (bottom - top))
    return Place(upper + left), Place(upper + right), Place(lower + left), Place(lower + right), share
