"""The rubber sheet: the iris between its two contours, as a rectangle."""

from functools import cache

import cv2
import numpy as np

from ..eye import CONTOUR_POINTS, USABLE, Segmentation

ROWS, COLUMNS = 32, 256
EVEN_DEPTHS = (np.arange(ROWS, dtype=np.float32) + 0.5) / ROWS
FINEST_RADIUS = 150  # pixels at COLUMNS; a larger iris is smoothed first, or sampling would alias its texture


def unwrap(
    grey: np.ndarray, eye: Segmentation, depths: np.ndarray = EVEN_DEPTHS, columns: int = COLUMNS
) -> tuple[np.ndarray, np.ndarray]:
    """Grey levels, and where they are usable iris.

    There is a row for each of `depths`: 0 is the pupil's edge and 1 the limbus.
    Columns run clockwise on screen from 3 o'clock.
    """
    edges = np.concatenate([eye.pupil.contour.T, eye.iris.contour.T], dtype=np.float32) @ _spreading(columns)
    inner, outer = edges[:2, None], edges[2:, None]
    x, y = inner + (outer - inner) * depths.astype(np.float32)[:, None]
    if (coarseness := eye.iris.radius / FINEST_RADIUS * COLUMNS / columns) > 1:
        grey = cv2.blur(grey, (2 * round(coarseness) + 1,) * 2)
    sheet = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # Rounded before the shift, so that it does not matter where the mask's box begins.
    mask = cv2.remap(eye.mask.pixels, x.round() - eye.mask.left, y.round() - eye.mask.top, cv2.INTER_NEAREST)
    return sheet, mask == USABLE


@cache
def _spreading(columns: int) -> np.ndarray:
    """Interpolates a contour's points to one for each column."""
    known, wanted = np.arange(CONTOUR_POINTS), np.arange(columns) * CONTOUR_POINTS / columns
    return np.array(
        [np.interp(wanted, known, row, period=CONTOUR_POINTS) for row in np.eye(CONTOUR_POINTS)], np.float32
    )
