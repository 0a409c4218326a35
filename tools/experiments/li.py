"""Li 2012's experiment: accuracy rate against threshold (figure 4), and overlays on eyes behind glasses (figure 5).

python -m tools.experiments.li DATA [--images N] [--overlays FOLDER]

An image counts if both centres and both radii are off by less than the threshold times their true radius.
"""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from irisgate.configs.pipeline import MethodName
from irisgate.evaluation.overlay import draw_overlay
from irisgate.pipeline.eye import Boundary
from irisgate.pipeline.process import segment
from irisgate.pipeline.segmentation.contour_segments.assembly import pupil_points
from irisgate.pipeline.segmentation.contour_segments.detectors import integrate_channels
from irisgate.pipeline.segmentation.contour_segments.limbus import score_rays
from irisgate.pipeline.segmentation.contour_segments.segments import EDGES
from irisgate.pipeline.segmentation.steps.boundary import circle
from irisgate.pipeline.segmentation.steps.hough import canny, hough_circle, log_levels, oriented_points
from irisgate.pipeline.segmentation.steps.limbus import limbus_centres, limbus_range
from irisgate.pipeline.segmentation.steps.window import SEARCH_PUPIL_RADII, search_window

from ..labelled_eyes import LabelledEye, labelled_eyes, read_grey, spread
from .measuring import Stopwatch, find_eye, percent, print_table

THRESHOLDS = (0.03, 0.05, 0.075, 0.1, 0.15, 0.2)
PAPER_TIMES = {"contour-segments": "2.2 s", "hough": "2.1 s", "pull-push": "faster"}
NAMES = {"contour-segments": "`contour-segments`", "hough": "Its detectors, then Hough", "pull-push": "`pull-push`"}


def main(data: Path, images: int | None = None, overlays: Path | None = None) -> None:
    for name in ("interval", "mmu1"):
        eyes = list(labelled_eyes(data / name / "test", images))
        print_table(
            f"Accuracy rate on `{name}/test` ({len(eyes)} images). The paper has `contour-segments` first throughout.",
            ("Threshold", *THRESHOLDS, "CPU", "The paper's time"),
            (accuracy_rates(method, eyes) for method in NAMES),
        )
    if overlays:
        overlays.mkdir(mode=0o700)
        for path in spread(data / "thousand/test", images):
            grey = read_grey(path)
            pair = [draw_overlay(grey, segment(grey, method)) for method in ("pull-push", "contour-segments")]
            (overlays / f"{path.stem}.png").write_bytes(cv2.imencode(".png", np.hstack(pair))[1].tobytes())


def accuracy_rates(method: Any, eyes: list[LabelledEye]) -> list[Any]:
    watch, differences = Stopwatch(), np.full(len(eyes), np.inf)
    for index, eye in enumerate(eyes):
        if found := watch(hough_on_detections, eye.grey) if method == "hough" else watch(_boundaries, eye.grey, method):
            differences[index] = max(map(_difference, found, (eye.pupil, eye.iris)))
    return [NAMES[method], *(percent(differences < limit) for limit in THRESHOLDS), watch, PAPER_TIMES[method]]


def hough_on_detections(grey: np.ndarray) -> tuple[Boundary, Boundary] | None:
    """The paper's CasLBD_HT: each point that a cascade accepts has one vote."""
    window = search_window(grey, None)
    integrals, edges = integrate_channels(window.pixels), oriented_points(*canny(log_levels(window.pixels), *EDGES))
    voters = edges[pupil_points(integrals, edges[:, :2].astype(np.int64))]
    pupil = len(voters) and hough_circle(voters, (*voters[:, :2].min(0), *voters[:, :2].max(0)), SEARCH_PUPIL_RADII)
    if not pupil:
        return None
    points, scores = score_rays(integrals, circle(*pupil))
    offsets = points[scores > 0] - pupil[:2]
    if not len(offsets):
        return None
    distances = np.linalg.norm(offsets, axis=1, keepdims=True)
    voters = np.hstack([points[scores > 0], offsets / distances]).astype(np.float32)
    limbus = hough_circle(voters, limbus_centres(pupil, float(np.median(distances))), limbus_range(pupil.radius))
    return limbus and (window.boundary(pupil.contour), window.boundary(limbus.contour))


def _boundaries(grey: np.ndarray, method: MethodName) -> tuple[Boundary, Boundary] | None:
    eye = find_eye(grey, method)
    return eye and (eye.pupil, eye.iris)


def _difference(found: Boundary, true: Boundary) -> float:
    return max(math.hypot(found.x - true.x, found.y - true.y), abs(found.radius - true.radius)) / true.radius


if __name__ == "__main__":
    typer.run(main)
