"""Separable filters on the unwrapped iris: a matrix mixes rows into rings, and a kernel runs around each ring."""

from typing import NamedTuple

import numpy as np
from numba import njit

from .unwrap import COLUMNS, ROWS

RINGS, DIRECTIONS = 16, 128  # where each filter is read: four filters make a word for each direction
OFFSETS = np.arange(COLUMNS) - COLUMNS // 2  # the columns that a kernel's taps lie at
LEAST_TAP = 1e-5


class Filter(NamedTuple):
    radial: np.ndarray  # (RINGS, ROWS)
    taps: np.ndarray  # an odd number of them, centred on the column that is read

    def apply(self, sheet: np.ndarray) -> np.ndarray:
        """(RINGS, DIRECTIONS) responses to a float32 sheet."""
        return _around(self.radial @ sheet, self.taps)


def bell(offsets: np.ndarray, sigma: float) -> np.ndarray:
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    return weights / weights.sum(-1, keepdims=True)


def separable(radial_sigma: float, kernel: np.ndarray) -> Filter:
    """A Gaussian across the rows, and `kernel`, given at OFFSETS, around the iris."""
    ring_rows = (np.arange(RINGS) + 0.5) * ROWS / RINGS - 0.5
    radial = bell(np.arange(ROWS) - ring_rows[:, None], radial_sigma)
    reach = abs(OFFSETS[abs(kernel) > LEAST_TAP]).max()
    # Weights near zero are subnormal numbers or soon make them, and those are very slow to multiply.
    return Filter((radial * (radial > LEAST_TAP)).astype(np.float32), kernel[abs(OFFSETS) <= reach].astype(np.float32))


@njit(cache=True, nogil=True, fastmath=True)
def _around(rings: np.ndarray, taps: np.ndarray) -> np.ndarray:
    # Every other column is read. With the even and the odd ones apart, each tap is one run through memory.
    reach = len(taps) // 2
    halves, responses = np.empty((2, DIRECTIONS + reach + 1), np.float32), np.zeros((RINGS, DIRECTIONS), np.float32)
    for ring in range(RINGS):
        for k in range(halves.shape[1]):
            for parity in range(2):
                halves[parity, k] = rings[ring, np.uint32(2 * k + parity - reach + COLUMNS) % np.uint32(COLUMNS)]
        response = responses[ring]
        for tap in range(len(taps)):
            weight, run = taps[tap], halves[tap % 2, tap // 2 :]
            for direction in range(DIRECTIONS):
                response[direction] += weight * run[direction]
    return responses
