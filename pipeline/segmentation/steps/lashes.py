"""Lashes and shadows by a learned prediction model (He 2009, section 2.4)."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...eye import OCCLUDED, Mask
from .iris_halves import IrisHalves

MODEL_FILE = Path(__file__).with_name("lash_model.json")
LEVELS_PER_BIN = 4  # a small iris has too few pixels to fill 256 bins: noise alone would part the histograms
LID_CONTACT = 0.06  # iris radii: a dark patch that comes this near the upper lid hangs from it


def mark_predicted_lashes(grey: np.ndarray, mask: Mask, halves: IrisHalves) -> None:
    """Mark as OCCLUDED the darkest part of the iris under the upper lid, as much of it as the model predicts."""
    share = predict_share(chi_square(halves.candidate, halves.free))
    threshold = min(int(np.searchsorted(halves.candidate.cumsum(), share)), halves.median)
    rows = slice(0, halves.first_free_row)
    pixels = mask.pixels[rows]
    dark = (grey[mask.box][rows] < threshold) & (pixels > 0)
    if dark.any():
        pixels[_hanging_from_lid(dark, pixels, round(LID_CONTACT * pixels.shape[1] / 2))] = OCCLUDED


def chi_square(first: np.ndarray, second: np.ndarray) -> float:
    """Equation 15, between histograms that each sum to 1."""
    first, second = (histogram.reshape(-1, LEVELS_PER_BIN).sum(axis=1) for histogram in (first, second))
    return float(((first - second) ** 2 / (first + second + 1e-12)).sum())


def predict_share(distance: float) -> float:
    """How much of the candidate region is covered. A cubic means nothing beyond the distances it was fitted on."""
    return float(np.polyval(_model()["cubic"], min(distance, _model()["largest_distance"])))


@cache
def _model() -> dict[str, Any]:
    return json.loads(MODEL_FILE.read_text(encoding="utf-8"))


def _hanging_from_lid(dark: np.ndarray, visible: np.ndarray, contact: int) -> np.ndarray:
    count, labels = cv2.connectedComponents(dark.view(np.uint8))
    labels = np.asarray(labels, np.int32)
    top_rows = np.minimum((visible > 0).argmax(axis=0) + np.arange(contact + 1)[:, None], len(dark) - 1)
    hanging = np.zeros(count, bool)
    hanging[labels[top_rows, np.arange(dark.shape[1])]] = True
    hanging[0] = False
    return hanging.take(labels)
