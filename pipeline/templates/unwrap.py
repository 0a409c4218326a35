"""The rubber sheet: the iris between its two contours, as a rectangle."""

from functools import cache

import cv2
import numpy as np

from ..eye import CONTOUR_POINTS, USABLE, Mask, Segmentation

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
    if (coarseness := eye.iris.radius / FINEST_RADIUS * COLUMNS / columns) > 1:
        grey = cv2.blur(grey, (2 * round(coarseness) + 1,) * 2)
    return sample_rays(grey, eye.mask, edges[:2], edges[2:] - edges[:2], depths)


def sample_rays(
    grey: np.ndarray, mask: Mask, starts: np.ndarray, steps: np.ndarray, depths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same along any rays, a column for each. `starts` and `steps` are float32 rows of x and of y."""
    places = steps[:, None] * depths.astype(np.float32, copy=False)[:, None]
    places += starts[:, None]
    levels = cv2.remap(grey, places[0], places[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.rint(places, out=places)  # before the shift, so that it does not matter where the mask's box begins
    return levels, cv2.remap(mask.pixels, places[0] - mask.left, places[1] - mask.top, cv2.INTER_NEAREST) == USABLE


@cache
def _spreading(columns: int) -> np.ndarray:
    """Interpolates a contour's points to one for each column."""
    known, wanted = np.arange(CONTOUR_POINTS), np.arange(columns) * CONTOUR_POINTS / columns
    return np.array(
        [np.interp(wanted, known, row, period=CONTOUR_POINTS) for row in np.eye(CONTOUR_POINTS)], np.float32
    )
