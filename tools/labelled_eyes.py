"""The images that have published masks, with the pupil and limbus that those masks imply."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from irisgate.capture.frame import Frame
from irisgate.capture.sources.images import list_images
from irisgate.configs.pipeline import PipelineSettings
from irisgate.pipeline.eye import Boundary
from irisgate.pipeline.gate.tracking import Gate
from irisgate.pipeline.gate.verdict import Detection
from irisgate.pipeline.segmentation.steps.boundary import ellipse

from .training.labels_from_masks import label


class LabelledEye(NamedTuple):
    grey: np.ndarray
    mask: np.ndarray  # bool
    pupil: Boundary
    iris: Boundary


def spread(split: Path, count: int | None) -> list[Path]:
    """`count` images taken evenly through a split, so that every person is among them; all if None."""
    paths = list_images(split / "images" if (split / "masks").is_dir() else split, recursive=True)
    return [paths[index] for index in np.linspace(0, len(paths) - 1, min(count or len(paths), len(paths)), dtype=int)]


def first_eyes(split: Path, count: int | None) -> list[Path]:
    """The first `count` images, or more if it takes more to reach a second eye: matching needs both kinds of pair."""
    paths = spread(split, None)
    second_eye = next(index for index, path in enumerate(paths) if path.parent != paths[0].parent)
    return paths[: count and max(count, second_eye + 1)]


def read_grey(path: Path) -> np.ndarray:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)


def detect(grey: np.ndarray) -> tuple[Detection, ...]:
    return Gate(PipelineSettings()).check(Frame(grey)).detections


def masked_images(split: Path, count: int | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    masks = {path.stem: path for path in list_images(split / "masks", recursive=True)}
    for path in spread(split, count):
        yield read_grey(path), read_grey(masks[path.stem]) > 127


def labelled_eyes(split: Path, count: int | None = None) -> Iterator[LabelledEye]:
    """A mask that no pair of ellipses explains is left out."""
    for grey, mask in masked_images(split, count):
        if example := label(grey, mask.view(np.uint8), lashes_cut_out=True):
            yield LabelledEye(grey, mask, ellipse(*example.pupil), ellipse(*example.iris))
