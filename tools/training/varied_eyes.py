"""Labelled eyes as the methods that search a whole picture see them, varied in size, side and exposure."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from irisgate.pipeline.eye import USABLE
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.pull_push.method import segment
from irisgate.pipeline.segmentation.steps.boundary import from_contour
from irisgate.pipeline.segmentation.steps.window import SEARCH_AREA

from ..labelled_eyes import LabelledEye, detect, labelled_eyes, read_grey, spread

# Each set's share of the images.
PUBLISHED = {"interval": 0.35, "mmu1": 0.1}
MODEL_LABELLED = {"lamp": 0.28, "mmu2": 0.15, "inp": 0.08, "thousand": 0.04}
SURE = 0.9  # the confidence at which `pull-push` counts as a label


def varied_eyes(data: Path, count: int, random: np.random.Generator) -> Iterator[LabelledEye]:
    for sets, load in ((PUBLISHED, labelled_eyes), (MODEL_LABELLED, _model_labelled)):
        for name, share in sets.items():
            yield from (_varied(eye, random) for eye in load(data / name / "train", max(round(share * count), 1)))


def _model_labelled(split: Path, count: int) -> Iterator[LabelledEye]:
    for grey in map(read_grey, spread(split, count)):
        for found in (segment(grey, detection) for detection in detect(grey)[:1]):
            if not isinstance(found, Reason) and found.confidence > SURE:
                mask = np.zeros(grey.shape, bool)
                mask[found.mask.box] = found.mask.pixels == USABLE
                yield LabelledEye(grey, mask, found.pupil, found.iris)


def _varied(eye: LabelledEye, random: np.random.Generator) -> LabelledEye:
    height, width = eye.grey.shape
    searched = (SEARCH_AREA / eye.grey.size) ** 0.5
    scale, mirror = searched * np.exp(random.uniform(-0.25, 0.25)), random.choice([-1, 1])
    size = (round(width * min(scale, 1.1 * searched)), round(height * min(scale, 1.1 * searched)))
    stretch = np.diag([mirror * scale, scale * random.uniform(0.9, 1.1)])
    shift = np.array(size) / 2 - stretch @ (width / 2, height / 2)
    soft = cv2.GaussianBlur(eye.grey, (0, 0), (0.3 + random.exponential(0.5)) / scale)
    grey, mask = (
        cv2.warpAffine(layer, np.column_stack([stretch, shift]), size, borderMode=cv2.BORDER_REPLICATE)
        for layer in (soft, eye.mask.view(np.uint8))
    )
    black, white = random.uniform(0, 50), random.uniform(130, 290)
    exposed = black + (white - black) * (grey / 255) ** np.exp(random.uniform(-0.4, 0.7))
    noisy = exposed + random.normal(0, random.uniform(0, 2), grey.shape)
    pupil, iris = (from_contour(each.contour @ stretch + shift) for each in (eye.pupil, eye.iris))
    return LabelledEye(noisy.clip(0, 255).astype(np.uint8), mask > 0, pupil, iris)
