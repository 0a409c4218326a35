"""The ROI paper's two comparisons: three binarisations (figure 2), and with and without clustering (figure 4).

python -m tools.experiments.roi DATA [--images N]

The paper shows pictures and gives no figures.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from irisgate.pipeline.eye import Segmentation
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.roi_clustering.clusters import reduce_by_clustering
from irisgate.pipeline.segmentation.roi_clustering.method import localise
from irisgate.pipeline.segmentation.roi_clustering.regions import binarise, candidate_regions
from irisgate.pipeline.segmentation.steps.eyelids import locate_eyelids
from irisgate.pipeline.segmentation.steps.lashes import mark_predicted_lashes
from irisgate.pipeline.segmentation.steps.occlusions import masked_eye
from irisgate.pipeline.segmentation.steps.polar import Box
from irisgate.pipeline.segmentation.steps.window import search_window

from ..labelled_eyes import LabelledEye, labelled_eyes
from .measuring import Stopwatch, iou, percent, print_table

Darkness = Callable[[np.ndarray], np.ndarray]
HEADER = ("Binarisation", "Clustering", "Holds the pupil", "Holds 90% of the iris", "Area searched", "IoU", "CPU")


def main(data: Path, images: int | None = None) -> None:
    variants = [
        ("0.65 of the mean", binarise, True),
        ("0.65 of the mean", binarise, False),
        ("Otsu", otsu, True),
        ("Otsu in 16 parts", local_otsu, True),
    ]
    for name in ("interval", "mmu1"):
        eyes = list(labelled_eyes(data / name / "test", images))
        print_table(f"The candidate regions on `{name}/test`.", HEADER, (measure(eyes, *each) for each in variants))


def otsu(enhanced: np.ndarray) -> np.ndarray:
    return cv2.threshold(enhanced, 0, 1, cv2.THRESH_OTSU)[1] == 0


def local_otsu(enhanced: np.ndarray) -> np.ndarray:
    return np.block([[otsu(part) for part in np.array_split(band, 4, axis=1)] for band in np.array_split(enhanced, 4)])


def measure(eyes: list[LabelledEye], name: str, darkness: Darkness, clustering: bool) -> list[Any]:
    watch, rows = Stopwatch(), []
    for grey, label, pupil, _ in eyes:
        boxes, found = watch(run, grey, darkness, clustering)
        inside = np.zeros(grey.shape, bool)
        for corners in boxes:
            left, top, right, bottom = (
                search_window(grey, None).to_frame(np.reshape(corners, (2, 2))).astype(int).ravel()
            )
            inside[top : bottom + 1, left : right + 1] = True
        rows.append(
            (inside[round(pupil.y), round(pupil.x)], inside[label].mean() >= 0.9, inside.mean(), iou(found, label))
        )
    *shares, overlap = np.mean(rows, axis=0)
    return [name, "yes" if clustering else "no", *map(percent, shares), f"{overlap:.3f}", watch]


def run(grey: np.ndarray, darkness: Darkness, clustering: bool) -> tuple[list[Box], Segmentation | Reason]:
    window = search_window(grey, None)
    enhanced = cv2.equalizeHist(window.pixels)
    dark = darkness(enhanced)
    boxes = candidate_regions(enhanced, reduce_by_clustering(dark) if clustering else dark)
    if not boxes:
        return boxes, Reason.NO_IRIS
    pupil, iris = localise(window, boxes)
    return boxes, masked_eye(grey, None, pupil, iris, locate_eyelids(grey, pupil, iris), mark_predicted_lashes)


if __name__ == "__main__":
    typer.run(main)
