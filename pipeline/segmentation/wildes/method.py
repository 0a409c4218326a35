"""`wildes`: edge maps tuned by orientation, and Hough transforms for two circles and two parabolas."""

import cv2
import numpy as np

from ...eye import Boundary, Eyelids, Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.gated import PUPIL_CENTRES, PUPIL_RADII, gated_window
from ..steps.hough import canny, hough_circle, log_levels, oriented_points
from ..steps.lid_arcs import best_arcs
from ..steps.lid_region import LidRegion
from ..steps.limbus import limbus_centres, limbus_range
from ..steps.occlusions import masked_eye
from ..steps.polar import Circle
from ..steps.window import IRIS_RADIUS

# For each edge map: its blur in pixels, and the share of the picture that is steep enough to start an edge.
PUPIL_EDGES, LIMBUS_EDGES, LID_EDGES = (1.2, 0.05), (2.5, 0.55), (1.5, 0.3)
UPRIGHT = 0.6  # the least share of a limbus edge's gradient that runs across
LEAST_LID = 0.25  # share of an arc's columns that must vote for it


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    window = gated_window(grey, detection)
    pupil_circle = vote_for_pupil(window.pixels)
    limbus_circle = pupil_circle and vote_for_limbus(window.pixels, pupil_circle)
    if pupil_circle is None or limbus_circle is None:
        return Reason.NO_IRIS
    pupil, iris = window.boundary(pupil_circle.contour), window.boundary(limbus_circle.contour)
    eyelids = vote_for_eyelids(grey, pupil, iris)
    return masked_eye(grey, detection, pupil, iris, eyelids, mark_lashes=None)


def vote_for_pupil(pixels: np.ndarray) -> Circle | None:
    """Edges of every orientation."""
    return hough_circle(oriented_points(*canny(log_levels(pixels), *PUPIL_EDGES)), PUPIL_CENTRES, PUPIL_RADII)


def vote_for_limbus(pixels: np.ndarray, pupil: Circle) -> Circle | None:
    """Upright edges only, since the lids' lie flat."""
    points = oriented_points(*canny(pixels, *LIMBUS_EDGES))
    upright = points[np.abs(points[:, 2]) > UPRIGHT]
    return hough_circle(upright, limbus_centres(pupil, IRIS_RADIUS), limbus_range(pupil.radius, IRIS_RADIUS))


def vote_for_eyelids(grey: np.ndarray, pupil: Boundary, iris: Boundary) -> Eyelids:
    """Flat edges only. Each votes for the arcs that pass within a pixel, with the sign of its gradient."""
    region = LidRegion.around(grey, pupil, iris)
    edges, gradient = canny(region.window.pixels, *LID_EDGES)
    across, down = gradient[..., 0], gradient[..., 1]
    votes = np.sign(down) * ((edges > 0) & (np.abs(down) > np.abs(across)))
    return best_arcs(region, cv2.filter2D(votes, -1, np.array([0.7, 1, 0.7])), LEAST_LID)
