"""Separable filters on the unwrapped iris, as matrices: one mixes rows into rings, one runs around each ring."""

from typing import NamedTuple

import numpy as np

from .unwrap import COLUMNS, ROWS

RINGS, DIRECTIONS = 16, 128  # where each filter is read: four filters make a word for each direction
OFFSETS = np.arange(COLUMNS) - COLUMNS // 2  # the columns that a kernel's taps lie at


class Filter(NamedTuple):
    radial: np.ndarray  # (RINGS, ROWS)
    angular: np.ndarray  # (COLUMNS, DIRECTIONS)

    def apply(self, sheet: np.ndarray) -> np.ndarray:
        return self.radial @ sheet @ self.angular


def bell(offsets: np.ndarray, sigma: float) -> np.ndarray:
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    return weights / weights.sum(-1, keepdims=True)


def separable(radial_sigma: float, kernel: np.ndarray) -> Filter:
    """A Gaussian across the rows, and `kernel`, given at OFFSETS, around the iris."""
    ring_rows = (np.arange(RINGS) + 0.5) * ROWS / RINGS - 0.5
    radial = bell(np.arange(ROWS) - ring_rows[:, None], radial_sigma)
    angular = np.column_stack([np.roll(kernel, at - COLUMNS // 2) for at in range(0, COLUMNS, COLUMNS // DIRECTIONS)])
    # Taps this small are subnormal numbers or soon make them, and those are very slow to multiply.
    return Filter(*(np.where(abs(matrix) > 1e-7, matrix, 0).astype(np.float32) for matrix in (radial, angular)))
