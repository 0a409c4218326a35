"""`pull-push`: He, Tan, Sun and Qiu, "Toward Accurate and Fast Iris Segmentation for Iris Biometrics", 2009."""

import numpy as np

from ...eye import Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.eyelids import locate_eyelids
from ..steps.gated import gated_window
from ..steps.lashes import mark_predicted_lashes
from ..steps.occlusions import masked_eye
from .spline import limbus_contour, pupil_contour
from .springs import find_circles


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    window = gated_window(grey, detection)
    circles = find_circles(window.pixels)
    if circles is None:
        return Reason.NOT_CONVERGED
    pupil = window.boundary(pupil_contour(window.pixels, circles[0]))
    iris = window.boundary(limbus_contour(window.pixels, circles[1]))
    eyelids = locate_eyelids(grey, pupil, iris)
    return masked_eye(grey, pupil, iris, eyelids, mark_predicted_lashes)
