"""Focus, from the usable iris alone and at one scale: sharp lashes and a larger picture do not raise it."""

import numpy as np
from numba import njit

from ..eye import Segmentation
from ..templates.unwrap import sample_rays

PROFILE = np.linspace(-0.12, 0.12, 25, dtype=np.float32)  # iris radii along the normal to the pupil's edge
CLEAR_AT = 20  # the step of the profile that must lie on usable iris
FEWEST_PROFILES = 8
STRONGEST_DETAIL = 8  # grey levels; more than this counts no more, so one unmasked lash cannot pass for texture
TEXTURE_SCALE = 2500  # brings the texture of an iris that is just sharp enough level with its pupil's edge


def focus(grey: np.ndarray, eye: Segmentation, sheet: np.ndarray, usable: np.ndarray) -> float:
    """0 to 100. Noise can pass for texture, and a smooth iris can have a crisp pupil, so both must be sharp."""
    return min(_edge_sharpness(grey, eye), TEXTURE_SCALE * _fine_contrast(sheet, usable), 100)


def _edge_sharpness(grey: np.ndarray, eye: Segmentation) -> float:
    """The percentage of the rise from pupil to iris that is made within 0.04 iris radii."""
    starts, steps = _normals(eye.pupil.contour, eye.pupil.x, eye.pupil.y, eye.iris.radius)
    profiles, usable = sample_rays(grey, eye.mask, starts, steps, PROFILE)
    return _median_steepness(profiles, usable)


@njit(cache=True, nogil=True)
def _normals(contour: np.ndarray, x: float, y: float, length: float) -> tuple[np.ndarray, np.ndarray]:
    starts, steps = np.empty((2, len(contour)), np.float32), np.empty((2, len(contour)), np.float32)
    for k in range(len(contour)):
        dx, dy = contour[k, 0] - x, contour[k, 1] - y
        stretch = length / (np.sqrt(dx * dx + dy * dy) + 1e-9)
        starts[0, k], starts[1, k], steps[0, k], steps[1, k] = contour[k, 0], contour[k, 1], dx * stretch, dy * stretch
    return starts, steps


@njit(cache=True, nogil=True)
def _median_steepness(profiles: np.ndarray, usable: np.ndarray) -> float:
    shares, count = np.empty(profiles.shape[1]), 0
    for ray in range(profiles.shape[1]):
        steepest = whole = 0.0
        for start in range(6, 15):
            steepest = max(steepest, float(profiles[start + 4, ray]) - profiles[start, ray])
        for end in range(5):
            whole += (float(profiles[-1 - end, ray]) - profiles[end, ray]) / 5
        shares[count] = 100 * steepest / max(whole, 5.0)
        count += usable[CLEAR_AT, ray]
    return float(np.median(shares[:count])) if count >= FEWEST_PROFILES else 0.0


@njit(cache=True, nogil=True, fastmath=True)
def _fine_contrast(sheet: np.ndarray, usable: np.ndarray) -> float:
    """Mean curvature around the iris over mean grey, in patches of three rows by two columns."""
    rows, columns = sheet.shape
    strips, clear = np.empty(columns, np.int32), np.empty(columns, np.int32)
    detail = level = 0  # in sums of six pixels
    for row in range(2, rows - 4, 2):
        for at in range(columns):
            strips[at] = np.int32(sheet[row - 1, at]) + sheet[row, at] + sheet[row + 1, at]
            clear[at] = usable[row - 1, at] & usable[row, at] & usable[row + 1, at]
        for at in range(columns - 8):
            counted = np.int32(1)
            for beside in range(9):
                counted &= clear[at + beside]
            patch = strips[at + 3] + strips[at + 4]
            curvature = 2 * patch - strips[at + 1] - strips[at + 2] - strips[at + 5] - strips[at + 6]
            detail, level = detail + counted * min(abs(curvature), 6 * STRONGEST_DETAIL), level + counted * patch
    return detail / level if level else 0.0
