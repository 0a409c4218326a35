"""The mask: the ring between the contours, cut by the maps of what hides it."""

import numpy as np
from numba import njit

from ...eye import OCCLUDED, USABLE, Boundary, Eyelids, Mask
from ..steps.mask import annulus_mask
from .network import Map, Prediction


def iris_mask(frame_shape: tuple[int, ...], prediction: Prediction, pupil: Boundary, iris: Boundary) -> Mask:
    mask = annulus_mask(frame_shape, pupil, iris, Eyelids())  # the map follows the lids better than parabolas do
    maps, _, scale, (left, top) = prediction
    _cut(mask.pixels, maps[Map.OPENING], maps[Map.OCCLUDED], mask.left - left, mask.top - top, scale)
    return mask


@njit(cache=True, nogil=True, fastmath=True)
def _cut(pixels: np.ndarray, opening: np.ndarray, occluded: np.ndarray, left: float, top: float, scale: float) -> None:
    """The maps are enlarged bilinearly, two of their rows at a time, and never as a whole."""
    height, width = pixels.shape
    columns, rights = np.empty(width, np.uint32), np.empty(width, np.float32)
    for x in range(width):
        columns[x], rights[x] = _between((left + x) / scale, len(opening))
    wide, held = np.empty((2, 2, width), np.float32), -2  # a row of the maps is kept at its number's parity
    for y in range(height):
        row, down = _between((top + y) / scale, len(opening))
        for fresh in range(max(row, held + 2), row + 2):
            for which, line in enumerate((opening[fresh], occluded[fresh])):
                widened = wide[fresh % 2, which]
                for x in range(width):
                    before, after = line[columns[x]], line[np.uint32(columns[x] + 1)]
                    widened[x] = before + (after - before) * rights[x]
        held, upper, lower, out = row, wide[row % 2], wide[1 - row % 2], pixels[y]
        for x in range(width):
            is_open = upper[0, x] + (lower[0, x] - upper[0, x]) * down > 0
            is_clear = upper[1, x] + (lower[1, x] - upper[1, x]) * down < 0
            out[x] &= np.uint8((USABLE if is_clear else OCCLUDED) if is_open else 0)


@njit(cache=True, nogil=True, inline="always")
def _between(place: float, size: int) -> tuple[int, np.float32]:
    place = min(max(place, 0.0), size - 1.001)
    return int(place), np.float32(place - int(place))
