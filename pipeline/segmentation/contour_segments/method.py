"""`contour-segments`: Li, Sun and Tan, "Accurate Iris Localization Using Contour Segments", 2012."""

import numpy as np

from ...eye import Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.boundary import fit_ellipse
from ..steps.eyelids import locate_eyelids
from ..steps.lashes import mark_predicted_lashes
from ..steps.occlusions import masked_eye
from ..steps.window import search_window
from .assembly import assemble, beginning_segment, validate
from .detectors import integrate_channels
from .limbus import detect_limbus_points, infer_limbus_points
from .segments import cut_segments, edge_map


def segment(grey: np.ndarray, detection: Detection | None) -> Segmentation | Reason:
    window = search_window(grey, detection)
    integrals = integrate_channels(window.pixels)
    segments = validate(integrals, cut_segments(edge_map(window.pixels)))
    beginning = beginning_segment(segments)
    if beginning is None:
        return Reason.NO_IRIS
    pupil_ellipse = assemble(segments, beginning)
    detected = detect_limbus_points(integrals, pupil_ellipse)
    if detected is None:
        return Reason.NO_IRIS
    limbus_ellipse = fit_ellipse(np.concatenate([detected, infer_limbus_points(detected, pupil_ellipse)]))
    pupil, iris = window.boundary(pupil_ellipse.contour), window.boundary(limbus_ellipse.contour)
    return masked_eye(grey, detection, pupil, iris, locate_eyelids(grey, pupil, iris), mark_predicted_lashes)
