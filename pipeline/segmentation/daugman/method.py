"""`daugman`: integro-differential circles and lids, Fourier-series contours and statistical lash detection."""

import cv2
import numpy as np

from ...eye import Boundary, Eyelids, Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.gated import PUPIL_CENTRES, PUPIL_RADII, gated_window
from ..steps.integrodifferential import find_limbus, find_pupil
from ..steps.lid_arcs import best_arcs
from ..steps.lid_region import LidRegion
from ..steps.occlusions import masked_eye
from ..steps.polar import radial_gradient
from ..steps.window import IRIS_RADIUS
from .fourier import limbus_contour, pupil_contour
from .lashes import mark_inferred_lashes

LID_BLUR = 1.0  # pixels
LEAST_LID = 0.008  # change a pixel, as a share of the picture's brightness


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    window = gated_window(grey, detection)
    pupil_circle, _ = find_pupil(window.pixels, PUPIL_CENTRES, PUPIL_RADII, step=2)
    limbus_circle = find_limbus(window.pixels, pupil_circle, IRIS_RADIUS)
    pupil = window.boundary(pupil_contour(window.pixels, pupil_circle))
    iris = window.boundary(limbus_contour(window.pixels, limbus_circle))
    eyelids = integrate_eyelids(grey, pupil, iris)
    return masked_eye(grey, detection, pupil, iris, eyelids, mark_inferred_lashes)


def integrate_eyelids(grey: np.ndarray, pupil: Boundary, iris: Boundary) -> Eyelids:
    """The same operator, along arcs instead of circles."""
    region = LidRegion.around(grey, pupil, iris)
    downwards = radial_gradient(cv2.transpose(region.window.pixels), LID_BLUR).T
    return best_arcs(region, downwards, LEAST_LID * cv2.mean(region.window.pixels)[0])
