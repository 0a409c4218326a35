"""From a picture to the few regions that may hold the iris (sections 4.1 and 4.3)."""

import cv2
import numpy as np

from ..steps.polar import Box

DARK = 0.65  # of the mean, equation 2
CANNY_THRESHOLDS = (40, 100)
BIGGEST = 4
TALLEST = 1.6  # height over width. The paper says 1, which refuses every other round pupil
# Of the mean of what binarisation keeps: equation 3, whose 0.7 refuses a region that is mostly pupil.
DIMMEST, BRIGHTEST = 0.3, 1.3


def binarise(enhanced: np.ndarray) -> np.ndarray:
    return enhanced < DARK * cv2.mean(enhanced)[0]


def candidate_regions(enhanced: np.ndarray, dark: np.ndarray) -> list[Box]:
    """The bounding boxes of the regions of `dark` that pass the three rules."""
    if not dark.any():
        return []
    # The background is white, not the paper's black, which would leave a black pupil without an outline.
    semi_binarised = np.where(dark, enhanced, np.uint8(255))
    edges = cv2.Canny(semi_binarised, *CANNY_THRESHOLDS)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.bitwise_or(edges, dark.view(np.uint8)), connectivity=8)
    usual, boxes = enhanced[dark].mean(), []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:BIGGEST]:
        left, top, width, height, _ = stats[label].tolist()
        level = enhanced[labels == label].mean()
        if height <= TALLEST * width and DIMMEST * usual <= level <= BRIGHTEST * usual:
            boxes.append((left, top, left + width - 1, top + height - 1))
    return boxes
