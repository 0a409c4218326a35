"""Eyelids by trying every parabola, as the two classic methods do."""

import numpy as np
from numba import njit

from ...eye import Eyelids
from .lid_region import COLUMNS, LidRegion
from .window import IRIS_RADIUS

# Of a lower lid, in pixels at one iris radius from the middle; an upper lid is the mirror image.
BENDS, TILTS = -np.linspace(0.08, 0.44, 7) * IRIS_RADIUS, np.linspace(-0.27, 0.27, 10) * IRIS_RADIUS
PARABOLAS = np.array([(bend, tilt, 0.0) for bend in BENDS for tilt in TILTS])
OFFSETS = np.rint(PARABOLAS @ np.vander(COLUMNS, 3).T).astype(np.int64)
LEAST_OPENING = 6  # pixels from the pupil's centre to a lid's apex
MARGIN = 1.5  # pixels from the edge that is seen, on the lash line, in to the lid's margin


def best_arcs(region: LidRegion, evidence: np.ndarray, least: float) -> Eyelids:
    """The arcs above and below the pupil along which the mean of `evidence` is furthest from 0, and past `least`."""
    evidence, last = (evidence * region.clear).astype(np.float32), len(evidence) - 1
    upper = _lower_arc(evidence[::-1].copy(), last - region.pupil_row, least)
    lower = _lower_arc(evidence, region.pupil_row, least)
    return region.eyelids(None if upper is None else np.array([0, 0, last]) - upper, lower)


def _lower_arc(evidence: np.ndarray, pupil_row: int, least: float) -> np.ndarray | None:
    first = pupil_row + LEAST_OPENING
    means = np.abs(_arc_sums(evidence, OFFSETS, first, len(evidence) + IRIS_RADIUS // 4 - first)) / len(COLUMNS)
    parabola, apex = np.unravel_index(means.argmax(), means.shape)
    return PARABOLAS[parabola] + (0, 0, first + apex - MARGIN) if means[parabola, apex] > least else None


@njit(cache=True, nogil=True)
def _arc_sums(evidence: np.ndarray, offsets: np.ndarray, first: int, count: int) -> np.ndarray:
    sums = np.zeros((len(offsets), count), np.float32)
    for arc in range(len(offsets)):
        for column in range(evidence.shape[1]):
            start = first + offsets[arc, column]
            for apex in range(max(-start, 0), min(count, len(evidence) - start)):
                sums[arc, apex] += evidence[start + apex, column]
    return sums
