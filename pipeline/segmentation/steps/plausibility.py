"""Whether two boundaries and their lids make an open eye. Any search returns its best, even where there is none."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ...eye import Boundary, Eyelids
from ...result import Reason
from .boundary import UNIT_CIRCLE

# Rings to sample, as (share of the pupil's contour, share of the limbus's, and the rest from the pupil's centre).
RINGS = np.array([[0.45, 0], [0.8, 0], [0.88, 0.12], [0.5, 0.5], [0.2, 0.8], [-0.1, 1.1], [-0.25, 1.25]])
SIDES = np.abs(UNIT_CIRCLE[:, 1] - 0.2) < 0.55
RIGHT, LEFT = SIDES & (UNIT_CIRCLE[:, 0] > 0), SIDES & (UNIT_CIRCLE[:, 0] < 0)


class Evidence(NamedTuple):
    pupil_seen: float  # share of the pupil's outline between the lids
    pupil_contrast: float
    pupil_outline: float
    pupil_mottle: float
    iris_mottle: float
    limbus_best: float
    limbus_worst: float
    step: float


def well_formed(pupil: Boundary, iris: Boundary) -> bool:
    """A pupil of a possible size and shape, near the middle of an iris."""
    return (
        0.12 * iris.radius < pupil.radius < 0.82 * iris.radius
        and math.hypot(pupil.x - iris.x, pupil.y - iris.y) < min(0.35 * iris.radius, iris.radius - pupil.radius)
        and all(boundary.semi_minor > 0.5 * boundary.semi_major for boundary in (pupil, iris))
    )


def gather_evidence(grey: np.ndarray, pupil: Boundary, iris: Boundary, eyelids: Eyelids) -> Evidence:
    centre = (pupil.x, pupil.y)
    rings = np.tensordot(RINGS, np.stack([pupil.contour, iris.contour]) - centre, 1) + centre
    levels = cv2.remap(grey, rings.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    levels = levels.astype(float)
    seen = np.ones(rings.shape[:2], bool)
    if eyelids.upper is not None:
        seen &= rings[..., 1] > np.interp(rings[..., 0], *eyelids.upper.T)
    if eyelids.lower is not None:
        seen &= rings[..., 1] < np.interp(rings[..., 0], *eyelids.lower.T)
    low = UNIT_CIRCLE[:, 1] > -0.5
    dark, rim = np.median(levels[1, low]), np.median(levels[2, low])
    step = max(rim - dark, 1)
    outline = (levels[2] - levels[1] > 0.4 * step).mean()
    sides = [np.median((levels[5, s] + levels[6, s]) / 2 - levels[4, s]) / (rim + 10) for s in (LEFT, RIGHT)]
    return Evidence(
        seen[2].mean(),
        (rim - dark) / (rim + 10),
        outline,
        np.median(np.abs(levels[:2] - dark)) / step,
        np.median(np.abs(levels[3, low] - np.median(levels[3, low]))) / step,
        max(sides),
        min(sides),
        step,
    )


def judge(grey: np.ndarray, pupil: Boundary, iris: Boundary, eyelids: Eyelids) -> float | Reason:
    if not well_formed(pupil, iris):
        return Reason.NO_IRIS
    e = gather_evidence(grey, pupil, iris, eyelids)
    return e.pupil_outline if e.pupil_contrast > 0.1 and e.pupil_outline > 0.4 else Reason.NO_IRIS
