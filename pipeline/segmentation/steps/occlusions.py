"""From boundaries and lids to a whole segmentation, or to a refusal."""

from collections.abc import Callable

import numpy as np

from ...eye import Boundary, Eyelids, Mask, Segmentation
from ...gate.verdict import Detection
from ...result import Reason
from .iris_halves import IrisHalves, mark_glints, split_iris
from .mask import annulus_mask
from .plausibility import judge

MarkLashes = Callable[[np.ndarray, Mask, IrisHalves], None]


def masked_eye(
    grey: np.ndarray,
    detection: Detection | None,
    pupil: Boundary,
    iris: Boundary,
    eyelids: Eyelids,
    mark_lashes: MarkLashes | None,
) -> Segmentation | Reason:
    confidence = judge(grey, pupil, iris, eyelids, detection)
    if isinstance(confidence, Reason):
        return confidence
    mask = annulus_mask(grey.shape, pupil, iris, eyelids)
    if not mask.pixels.any():
        return Reason.EYE_CLOSED
    halves = split_iris(grey, mask)
    if mark_lashes:
        mark_lashes(grey, mask, halves)
    mark_glints(grey, mask, halves)
    return Segmentation(pupil, iris, eyelids, mask, confidence)
