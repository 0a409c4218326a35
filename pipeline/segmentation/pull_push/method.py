"""`pull-push`: He, Tan, Sun and Qiu, "Toward Accurate and Fast Iris Segmentation for Iris Biometrics", 2009."""

import numpy as np

from ...eye import Boundary, Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.eyelids import locate_eyelids
from ..steps.gated import gated_window
from ..steps.lashes import mark_predicted_lashes
from ..steps.occlusions import masked_eye
from .spline import limbus_contour, pupil_contour
from .springs import find_circles


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    boundaries = find_boundaries(grey, detection)
    if boundaries is None:
        return Reason.NOT_CONVERGED
    eyelids = locate_eyelids(grey, *boundaries)
    return masked_eye(grey, detection, *boundaries, eyelids, mark_predicted_lashes)


def find_boundaries(grey: np.ndarray, detection: Detection) -> tuple[Boundary, Boundary] | None:
    """Reflection removal, pulling and pushing, then a spline for the pupil and one for the limbus."""
    window = gated_window(grey, detection)
    circles = find_circles(window.pixels)
    if circles is None:
        return None
    pupil, limbus = circles
    return window.boundary(pupil_contour(window.pixels, pupil)), window.boundary(limbus_contour(window.pixels, limbus))
