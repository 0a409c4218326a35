"""`agents`: a swarm finds the pupil (MAPL), and the boundaries are fused from several viewpoints (MVBR)."""

import cv2
import numpy as np

from ...eye import Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.eyelids import locate_eyelids
from ..steps.hough import log_levels
from ..steps.lashes import mark_predicted_lashes
from ..steps.limbus import rough_limbus
from ..steps.occlusions import masked_eye
from ..steps.window import search_window
from .refining import INNER, OUTER, contour, refine, rough_pupil, under_lids
from .swarm import gather_agents, vote_for_centre
from .viewpoints import layout

GLINT = np.ones((11, 11), np.uint8)  # wider than a glint
DARK_FLOOR = 8.0  # grey levels


def segment(grey: np.ndarray, detection: Detection | None) -> Segmentation | Reason:
    window = search_window(grey, detection)
    stretched, levels = enhance(window.pixels)
    centre = vote_for_centre(gather_agents(levels))
    expected = rough_pupil(levels, centre)
    viewpoints = layout(centre, expected.radius)
    inner = refine(stretched, viewpoints, expected, INNER)
    outer = refine(stretched, viewpoints, rough_limbus(stretched, expected), OUTER)
    if inner is None or outer is None:
        return Reason.NO_IRIS
    pupil, iris = window.boundary(contour(centre, inner)), window.boundary(contour(centre, under_lids(outer)))
    return masked_eye(grey, detection, pupil, iris, locate_eyelids(grey, pupil, iris), mark_predicted_lashes)


def enhance(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture with its histogram stretched; and, for the agents, without glints and on a log scale."""
    stretched = cv2.normalize(pixels, np.empty_like(pixels), 0, 255, cv2.NORM_MINMAX)
    return stretched, log_levels(cv2.morphologyEx(stretched, cv2.MORPH_OPEN, GLINT), DARK_FLOOR)
