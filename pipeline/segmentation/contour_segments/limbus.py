"""The limbus from detected and inferred points (Li 2012, section 2.3)."""

import numpy as np

from ...eye import Boundary
from ..steps.boundary import UNIT_CIRCLE
from ..steps.limbus import OFF_CENTRE, limbus_range
from ..steps.polar import side_directions
from .detectors import PATCH, load_detectors
from .ellipse_rays import reach

RAYS = side_directions(60, above=35, below=55)
AGREEMENT = 0.05  # of the radius: a ray's point is this near the circle that most rays point to
LEAST_POINTS = 6
INFERRED = 0.45  # inferred points for each detected one: under half, so that the detected ones rule
UNDER_LIDS = np.flatnonzero(np.abs(UNIT_CIRCLE[:, 1]) > 0.85)


def score_rays(integrals: np.ndarray, pupil: Boundary) -> tuple[np.ndarray, np.ndarray]:
    """The (x, y) pixels along RAYS where a limbus can be, and their scores from the detector of their side."""
    radii = np.arange(*limbus_range(pupil.radius))
    points = np.rint(RAYS[:, None] * radii[:, None] + (pupil.x, pupil.y)).astype(np.int64)
    inside = ((points >= 0) & (points < np.array(integrals.shape[:0:-1]) - PATCH)).all(axis=2)
    scores = np.zeros(inside.shape)
    for name, side in (("right_limbus", RAYS[:, :1] > 0), ("left_limbus", RAYS[:, :1] < 0)):
        scores[inside & side] = load_detectors()[name].scores(integrals, points[inside & side])
    return points, scores


def detect_limbus_points(integrals: np.ndarray, pupil: Boundary) -> np.ndarray | None:
    """One point a ray: the middle of those that the detectors accept, at a distance that the other rays bear out."""
    points, scores = score_rays(integrals, pupil)
    radii = np.arange(*limbus_range(pupil.radius))
    right, left = scores.reshape(2, len(RAYS) // 2, -1).sum(axis=1) @ _near(radii, radii[:, None])
    shift, radius = (radii[:, None] - radii) / 2, (radii[:, None] + radii) / 2
    support = (np.sqrt(right)[:, None] + np.sqrt(left)) * (1 - 0.3 * (shift / radius / OFF_CENTRE) ** 2)
    best = np.unravel_index(support.argmax(), support.shape)
    scores *= np.abs(radii / (radius[best] + shift[best] * RAYS[:, :1]) - 1) < 1.5 * AGREEMENT
    found = scores.any(axis=1)
    if np.count_nonzero(found) < LEAST_POINTS:
        return None
    weights = scores[found, :, None] ** 2
    return (points[found] * weights).sum(axis=1) / weights.sum(axis=1)


def infer_limbus_points(detected: np.ndarray, pupil: Boundary) -> np.ndarray:
    """Points under the lids, on the ellipse of the pupil's centre and shape that best suits the detected ones."""
    sizes, on_right = reach(detected, pupil), detected[:, 0] > pupil.x
    size = np.mean([np.median(sizes[side]) for side in (on_right, ~on_right) if side.any()])
    latent = (pupil.contour[UNDER_LIDS] - (pupil.x, pupil.y)) * size + (pupil.x, pupil.y)
    return latent[np.linspace(0, len(latent) - 1, int(INFERRED * len(detected))).round().astype(int)]


def _near(radii: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum(1 - np.abs(radii / others - 1) / AGREEMENT, 0)
