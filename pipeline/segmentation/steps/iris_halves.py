"""The grey levels of the iris where lashes may hang, and where they do not."""

from typing import NamedTuple

import cv2
import numpy as np

from ...eye import OCCLUDED, Mask

GLINT_LEVEL, FAINTEST_GLINT = 0.4, 50  # of the way from the iris's median to white; grey levels above it
GLINT_HALO = np.ones((3, 3), np.uint8)
CANDIDATE_DEPTH = 0.5  # of the visible iris's height, from the top


class IrisHalves(NamedTuple):
    first_free_row: int  # of the mask
    candidate: np.ndarray  # histograms of 256 levels that sum to 1, or to 0 if that part is empty
    free: np.ndarray

    @property
    def median(self) -> int:
        return int(np.searchsorted(self.free.cumsum(), 0.5))


def split_iris(grey: np.ndarray, mask: Mask) -> IrisHalves:
    _, top, _, height = cv2.boundingRect(mask.pixels)
    row, pixels = top + round(CANDIDATE_DEPTH * height), grey[mask.box]
    return IrisHalves(row, _histogram(pixels[:row], mask.pixels[:row]), _histogram(pixels[row:], mask.pixels[row:]))


def mark_glints(grey: np.ndarray, mask: Mask, halves: IrisHalves) -> None:
    bright = grey[mask.box] > halves.median + max(round(GLINT_LEVEL * (255 - halves.median)), FAINTEST_GLINT)
    glints = cv2.dilate(bright.view(np.uint8), GLINT_HALO) & mask.pixels.astype(bool)
    mask.pixels[glints.view(bool)] = OCCLUDED


def _histogram(pixels: np.ndarray, visible: np.ndarray) -> np.ndarray:
    if not pixels.size:
        return np.zeros(256)
    counts = cv2.calcHist([pixels], [0], visible, [256], [0, 256]).ravel()
    return counts / max(counts.sum(), 1)
