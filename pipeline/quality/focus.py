"""Focus, from the usable iris alone and at one scale: sharp lashes and a larger picture do not raise it."""

import cv2
import numpy as np
from numba import njit

from ..eye import USABLE, Segmentation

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
    pupil, mask = eye.pupil, eye.mask
    normals = (pupil.contour - (pupil.x, pupil.y)).T
    reach = normals * (eye.iris.radius / np.hypot(*normals))
    x, y = (pupil.contour.T[:, :, None] + reach[:, :, None] * PROFILE).astype(np.float32)
    profiles = cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    clear = cv2.remap(mask.pixels, x - mask.left, y - mask.top, cv2.INTER_NEAREST)[:, CLEAR_AT] == USABLE
    return _median_steepness(profiles[clear]) if np.count_nonzero(clear) >= FEWEST_PROFILES else 0.0


@njit(cache=True, nogil=True)
def _median_steepness(profiles: np.ndarray) -> float:
    shares = np.empty(len(profiles))
    for k, profile in enumerate(profiles):
        steepest = whole = 0.0
        for start in range(6, 15):
            steepest = max(steepest, float(profile[start + 4]) - profile[start])
        for end in range(5):
            whole += (float(profile[-1 - end]) - profile[end]) / 5
        shares[k] = 100 * steepest / max(whole, 5.0)
    return float(np.median(shares))


@njit(cache=True, nogil=True, fastmath=True)
def _fine_contrast(sheet: np.ndarray, usable: np.ndarray) -> float:
    """Mean curvature around the iris over mean grey, in patches of three rows by two columns."""
    rows, columns = sheet.shape
    patches = np.empty(columns)
    detail = level = 0.0
    for row in range(2, rows - 4, 2):
        clear, before = 0, 0.0
        for end in range(columns):
            strip = float(sheet[row - 1, end]) + sheet[row, end] + sheet[row + 1, end]
            patches[end], before = (strip + before) / 6, strip
            clear = clear + 1 if usable[row - 1, end] and usable[row, end] and usable[row + 1, end] else 0
            if clear >= 9:
                at = end - 4
                detail += min(abs(2 * patches[at] - patches[at - 2] - patches[at + 2]), STRONGEST_DETAIL)
                level += patches[at]
    return detail / level if level else 0.0
