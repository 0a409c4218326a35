"""`roi-clustering`: regions of interest by binarisation and clustering, then Daugman's operator inside them."""

import cv2
import numpy as np

from ...eye import Boundary, Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from ..steps.eyelids import locate_eyelids
from ..steps.integrodifferential import find_limbus, find_pupil
from ..steps.lashes import mark_predicted_lashes
from ..steps.occlusions import masked_eye
from ..steps.polar import Box
from ..steps.window import SEARCH_PUPIL_RADII, Window, search_window
from .clusters import reduce_by_clustering
from .regions import binarise, candidate_regions

DISC, SQUARE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)), np.ones((3, 3), np.uint8)
SPOT = np.ones((15, 15), np.uint8)  # wider than any reflection
SPOT_LEVEL = 90  # grey levels above its surroundings
COARSE_STEP = 4  # pixels between the centres that are tried first


def segment(grey: np.ndarray, detection: Detection | None) -> Segmentation | Reason:
    window = search_window(grey, detection)
    enhanced = cv2.equalizeHist(window.pixels)
    dark = reduce_by_clustering(binarise(enhanced))
    regions = candidate_regions(enhanced, dark)
    if not regions:
        return Reason.NO_IRIS
    pupil, iris = localise(window, regions)
    return masked_eye(grey, detection, pupil, iris, locate_eyelids(grey, pupil, iris), mark_predicted_lashes)


def localise(window: Window, regions: list[Box]) -> tuple[Boundary, Boundary]:
    """The best pupil that is centred in any of the regions, and the limbus about it (section 4.4)."""
    pixels = fill_reflections(window.pixels)
    pupils = [find_pupil(pixels, region, _radii_within(region), COARSE_STEP) for region in regions]
    circle, _ = max(pupils, key=lambda found: found[1])
    return window.boundary(circle.contour), window.boundary(find_limbus(pixels, circle).contour)


def fill_reflections(pixels: np.ndarray) -> np.ndarray:
    """Dilate the dark by a disc and erode it by a square. Only bright spots take the result: it moves edges."""
    filled = cv2.dilate(cv2.erode(pixels, DISC), SQUARE)
    return np.where(cv2.morphologyEx(pixels, cv2.MORPH_TOPHAT, SPOT) > SPOT_LEVEL, filled, pixels)


def _radii_within(region: Box) -> tuple[float, float]:
    left, _, right, _ = region
    return SEARCH_PUPIL_RADII[0], min(SEARCH_PUPIL_RADII[1], 0.6 * (right - left))
