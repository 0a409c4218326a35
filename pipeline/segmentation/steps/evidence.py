"""Measures of how much the picture along two boundaries looks like an eye, free of its size and brightness."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from ...eye import Boundary
from .boundary import UNIT_CIRCLE

# Closed curves to sample, each a blend of the pupil's contour and the limbus's about the pupil's centre.
RINGS = np.array(
    [[0.45, 0], [0.8, 0], [0.9, 0], *([1 - out, out] for out in (0.07, 0.12, 0.3, 0.5, 0.8, 0.9, 1.1, 1.25))]
)
CORE, INSIDE, JUST_INSIDE, JUST_OUTSIDE, OUTSIDE, IRIS, _, _, RIM, SCLERA, _ = range(len(RINGS))
LOWER = np.flatnonzero(UNIT_CIRCLE[:, 1] > -0.2)  # where lashes do not hang
SIDES = np.flatnonzero(np.abs(UNIT_CIRCLE[:, 1] - 0.2) < 0.55)
SIDES = SIDES[UNIT_CIRCLE[SIDES, 0].argsort()].reshape(2, -1)  # left, right
DARK_FLOOR = 10.0  # grey levels added to the iris's, so that noise in the dark is no contrast
LEAST_STEP = 0.15  # of the iris's level
LEAST_TEXTURE = 0.3  # grey levels between neighbouring points of the iris: a drawn ring has none


class Evidence(NamedTuple):
    """The step is from the pupil's grey level to that of the iris beside it. Spreads and ratios are logarithms."""

    pupil_outline: float  # share of the outline that shows much of the step
    lower_outline: float
    pupil_sharpness: float  # share of the step that is taken at the contour itself
    pupil_mottle: float  # spread of the pupil's levels, in steps
    dark_outside: float  # share of the iris and sclera that is as dark as the pupil
    iris_roughness: float  # change from point to point around the iris, in steps
    limbus_clarity: float  # the limbus's rise over its spread
    limbus_outline: float  # share of both sides that brightens outwards
    better_side: float  # the same, of one side
    worse_side: float  # the other's rise, over the iris's level


def gather_evidence(grey: np.ndarray, pupil: Boundary, iris: Boundary) -> Evidence | None:
    """None where there is no dark pupil, or no texture about it."""
    centre = (pupil.x, pupil.y)
    contours = np.stack([pupil.contour, iris.contour]) - centre
    points = ((RINGS @ contours.reshape(2, -1)).reshape(len(RINGS), -1, 2) + centre).astype(np.float32)
    rings = cv2.remap(grey, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(float)
    lower, limbus = rings[:, LOWER], (rings[SCLERA] - rings[RIM])[SIDES]
    dark, bright = _median(lower[[INSIDE, OUTSIDE]])
    step, level, sides = bright - dark, bright + DARK_FLOOR, _median(limbus)
    texture = np.abs(np.diff(lower[IRIS:RIM])).mean()
    if step < LEAST_STEP * level or texture < LEAST_TEXTURE:
        return None
    return Evidence(
        pupil_outline=share(rings[OUTSIDE] - rings[INSIDE] > 0.4 * step),
        lower_outline=share(lower[OUTSIDE] - lower[INSIDE] > 0.5 * step),
        pupil_sharpness=min(max(_median(lower[JUST_OUTSIDE] - lower[JUST_INSIDE]) / step, 0), 1),
        pupil_mottle=math.log(_median(np.abs(rings[[CORE, INSIDE]] - dark).ravel()) / step + 0.13),
        dark_outside=math.log(share(lower[IRIS:] < dark + 0.3 * step) + 0.03),
        iris_roughness=math.log(texture / step + 0.03),
        limbus_clarity=math.log(max(sides.mean(), 0) / (_median(np.abs(limbus.T - sides).ravel()) + 1) + 0.03),
        limbus_outline=share(limbus > 0.04 * level),
        better_side=max(map(share, limbus > 0.02 * level)),
        worse_side=min(max(sides.min() / level, -0.1), 0.2),
    )


def share(flags: np.ndarray) -> float:
    return int(np.count_nonzero(flags)) / flags.size


def _median(values: np.ndarray) -> Any:
    """Along the last axis. On so few values, `np.median` takes ten times as long."""
    return np.sort(values)[..., values.shape[-1] // 2]
