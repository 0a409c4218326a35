"""Lashes by statistical inference: a dark population in the upper iris that the lower iris lacks."""

import cv2
import numpy as np

from ...eye import OCCLUDED, Mask
from ..steps.iris_halves import IrisHalves

SIGNIFICANT = 3.0  # standard errors
MOSTLY_LASH = 3.0  # times commoner above than below, for the grey levels that are marked


def mark_inferred_lashes(grey: np.ndarray, mask: Mask, halves: IrisHalves) -> None:
    rows = slice(0, halves.first_free_row)
    upper = mask.pixels[rows]
    threshold = lash_threshold(halves, cv2.countNonZero(upper))
    upper[(grey[mask.box][rows] < threshold) & (upper > 0)] = OCCLUDED


def lash_threshold(halves: IrisHalves, pixels: int) -> int:
    """The level below which the upper part has more pixels than chance explains, or 0."""
    above, below = (histogram.cumsum()[: halves.median] for histogram in (halves.candidate, halves.free))
    standard_error = np.sqrt((above + below) / max(pixels, 1))
    levels = np.flatnonzero((above - below > SIGNIFICANT * standard_error) & (above > MOSTLY_LASH * below))
    return int(levels[-1]) + 1 if len(levels) else 0
