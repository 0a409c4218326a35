"""Eyelids by rank filter, histogram filter and parabola (He 2009, section 2.3)."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numba import njit

from ...eye import Boundary, Eyelids
from .lid_region import COLUMNS, LidRegion
from .polar import peaks, radial_gradient

SHAPES_FILE = Path(__file__).with_name("eyelid_shapes.npz")
RANK_LENGTH = 7  # the paper's L; its rank p is 2
EDGE_BLUR, EDGE_COLUMNS = 1.0, 3  # pixels, down and across
LEAST_EDGE = 0.5  # grey levels a pixel
PEAK_WIDTH = 2.0  # pixels: the smoothing of the histograms
NEAR_PEAK = 4.0  # pixels
LEAST_POINTS = 20  # columns that must agree on a lid
LEAST_CONTRAST = 0.03  # a pixel, as a share of the picture's brightness: the iris's own texture is fainter
SHAPE_WEIGHT = 0.02
UPPER_MARGIN, LOWER_MARGIN = 2.0, 1.0  # pixels from the edge that is seen, on the lash line, in to the lid's margin
POWERS = np.vander(COLUMNS, 3)


def locate_eyelids(grey: np.ndarray, pupil: Boundary, iris: Boundary) -> Eyelids:
    region = LidRegion.around(grey, pupil, iris)
    ranked = rank_filter(region.window.pixels)
    # Rows of the transposed picture run down the columns. A lid may be brighter or darker than the iris.
    edges = np.abs(radial_gradient(cv2.transpose(ranked), EDGE_BLUR, EDGE_COLUMNS))
    clear, split, faintest = cv2.transpose(region.clear), region.pupil_row, LEAST_CONTRAST * cv2.mean(ranked)[0]
    upper_shapes, lower_shapes = learned_shapes()
    upper = _lid(edges[:, :split], clear[:, :split], upper_shapes, faintest, UPPER_MARGIN)
    lower = _lid(edges[:, split:], clear[:, split:], lower_shapes, faintest, split - LOWER_MARGIN)
    return region.eyelids(upper, lower)


@cache
def learned_shapes() -> tuple[np.ndarray, np.ndarray]:
    """Three upper and three lower lids, as rows at COLUMNS, each about its own mean."""
    with np.load(SHAPES_FILE) as shapes:
        return shapes["upper"], shapes["lower"]


@njit(cache=True, nogil=True)
def rank_filter(pixels: np.ndarray) -> np.ndarray:
    """The second brightest of each RANK_LENGTH pixels across, which erases thin dark lashes."""
    ranked = pixels.copy()
    for row in range(pixels.shape[0]):
        for start in range(pixels.shape[1] - RANK_LENGTH + 1):
            first, second = np.uint8(0), np.uint8(0)
            for step in range(RANK_LENGTH):
                value = pixels[row, start + step]
                first, second = max(first, value), max(second, min(first, value))
            ranked[row, start + RANK_LENGTH // 2] = second
    return ranked


@njit(cache=True, nogil=True)
def histogram_filter(rows: np.ndarray, found: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Which edge points follow the shape whose differences from them pile up into the highest peak."""
    best_height, best = 0.0, np.zeros_like(found)
    reach = int(2 * PEAK_WIDTH)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / PEAK_WIDTH) ** 2)
    for shape in shapes:
        differences = rows - shape
        differences -= differences.min()
        histogram = np.zeros(int(differences.max()) + 2 * reach + 2)
        for difference in differences[found]:
            histogram[round(difference) : round(difference) + len(bell)] += bell
        if histogram.max() > best_height:
            best_height = histogram.max()
            best = found & (np.abs(differences - (histogram.argmax() - reach)) < NEAR_PEAK)
    return best


def _lid(edges: np.ndarray, clear: np.ndarray, shapes: np.ndarray, faintest: float, shift: float) -> np.ndarray | None:
    rows, heights = peaks(edges, clear)
    genuine = histogram_filter(rows, heights > LEAST_EDGE, shapes)
    if np.count_nonzero(genuine) < LEAST_POINTS or heights[genuine].mean() < faintest:
        return None
    return _fit_parabola(rows + shift, genuine, shapes.mean(axis=0))


def _fit_parabola(rows: np.ndarray, genuine: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Columns with no genuine point lean slightly on the usual shape, or a short run could bend any way."""
    guess = shape + (rows - shape)[genuine].mean()
    weighted = POWERS.T * np.where(genuine, 1.0, SHAPE_WEIGHT)
    return np.linalg.solve(weighted @ POWERS, weighted @ np.where(genuine, rows, guess))
