"""Model-label the sets that have no masks: the shipped network's mean answer over several views of each eye.

python -m tools.training.labels_from_model DATA SAMPLES WORK
"""

import csv
from collections.abc import Container, Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import typer

from irisgate.capture.sources.opening import open_source
from irisgate.configs.source import SourceSettings
from irisgate.pipeline.eye import Boundary
from irisgate.pipeline.gate.cascade import shipped_cascade
from irisgate.pipeline.gate.search import Search
from irisgate.pipeline.result import Reason
from irisgate.pipeline.segmentation.hybrid.contours import disc_boundary, sharpen
from irisgate.pipeline.segmentation.hybrid.method import locate
from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, Map, Prediction, Scene, predict

from .examples import Example, label_maps, save_examples

ZOOMS = (0.9, 1.0, 1.12)
LEAST_AGREEMENT = 0.88  # mean overlap between each view's discs and the mean's
STILL_SETS = ("lamp", "mmu2", "thousand", "inp")


def main(data: Path, samples: Path, work: Path) -> None:
    cv2.setNumThreads(1)
    for name in STILL_SETS:
        paths = sorted((data / name / "train/images").rglob("*.*"))[:: 3 if name == "inp" else 1]
        save_examples(work, name, filter(None, (label(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) for path in paths)))
    with (data / "videos/pupilcore_jm1.eye0_pupildata.csv").open(newline="") as rows:
        no_pupil = {int(row["frame"]) - 1 for row in csv.DictReader(rows) if float(row["a"]) == 0}
    # Each training video: its iris radius in pixels, every how many frames to take, and where the lids are shut.
    for path, radius, stride, shut in (
        (data / "videos/pupilcore_jm1.avi", 42, 6, {n for n in no_pupil if no_pupil >= set(range(n - 2, n + 3))}),
        (data / "videos/vedb_eye0.avi", 100, 1, ()),
        (data / "videos/ods_goggles.mp4", 35, 8, ()),
        (samples / "deepvog_demo.mp4", 85, 3, range(1081, 1084)),
        (samples / "etvr_demo3.mp4", 37, 3, {*range(678, 713), *range(906, 985), *range(1263, 1285)}),
    ):
        save_examples(work, path.stem, _video_examples(path, radius, stride, shut))


def label(grey: np.ndarray, radius: float | None = None, last: Example | None = None) -> Example | None:
    """None unless an eye is found, of about `radius` if that is given, and the views agree on it."""
    starts = [detection[:3] for detection in Search(grey, shipped_cascade()).everywhere()]
    starts += [(*last.pupil[:2], last.radius)] if last else []
    if radius:
        starts.append((*cv2.minMaxLoc(cv2.blur(grey, (round(radius / 2),) * 2))[2], radius))
    for start in starts:
        found = locate(grey, *start)
        if not isinstance(found, Reason) and abs(np.log(found[2].radius / (radius or found[2].radius))) < 0.3:
            return _from_views(grey, found[1].x, found[1].y, found[2].radius)
    return None


def _from_views(grey: np.ndarray, x: float, y: float, radius: float) -> Example | None:
    reference = predict(grey, x, y, radius)
    views, chances = [], []
    for mirrored, zoom in product((False, True), ZOOMS):
        picture, middle = (cv2.flip(grey, 1), grey.shape[1] - 1 - x) if mirrored else (grey, x)
        view = predict(picture, middle, y, radius * zoom)
        if not view.maps.size:
            return None
        warp = cv2.getRotationMatrix2D(((CROP_SIZE - 1) / 2,) * 2, 0, zoom)
        maps = [cv2.warpAffine(layer, warp, layer.shape, borderMode=cv2.BORDER_REPLICATE) for layer in view.maps]
        views.append(np.flip(maps, 2) if mirrored else np.array(maps))
        chances.append(view.chances[Scene.OPEN_EYE])
    mean = Prediction(np.ascontiguousarray(np.mean(views, 0)), *reference[1:])
    discs, mean_discs = np.array(views)[:, :2] > 0, mean.maps[:2] > 0
    agreement = (discs & mean_discs).sum((2, 3)) / ((discs | mean_discs).sum((2, 3)) + 1)
    pupil, iris = disc_boundary(mean, Map.PUPIL), disc_boundary(mean, Map.IRIS)
    if not pupil or not iris or agreement.mean(0).min() < LEAST_AGREEMENT or np.mean(chances) < 0.5:
        return None
    if (pupil.contour.clip(0, np.array(grey.shape[::-1]) - 1) != pupil.contour).any(1).mean() > 0.25:
        return None  # too much of the pupil is outside the frame for its label to be trusted
    logits = (_map_in_frame(mean, which, grey.shape) for which in (Map.OPENING, Map.OCCLUDED))
    maps = label_maps(*((1 + np.tanh(layer)) / 2 for layer in logits))
    return Example(grey, _shape(sharpen(grey, mean, pupil)), _shape(iris), maps)


def _map_in_frame(prediction: Prediction, which: Map, shape: tuple[int, ...]) -> np.ndarray:
    scale, (x, y) = prediction.scale, prediction.origin
    warp = np.array([[scale, 0, x], [0, scale, y]])
    return cv2.warpAffine(prediction.maps[which], warp, shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _video_examples(path: Path, radius: float, stride: int, shut: Container[int]) -> Iterator[Example]:
    last: dict[int, Example] = {}
    for frame in open_source(str(path), SourceSettings()).frames:
        if frame.number % stride:
            continue
        height, width = frame.pixels.shape
        for eye, grey in enumerate(np.hsplit(frame.grey(), 2 if width > 2 * height else 1)):
            grey = np.ascontiguousarray(grey)
            example = label(grey, radius, last.get(eye))
            if frame.number not in shut and example:
                last[eye] = example
                yield example
            elif frame.number in shut and not example and eye in last:
                yield Example(grey, last[eye].pupil, last[eye].iris, np.zeros((*grey.shape, 4), np.uint8), shut=True)


def _shape(boundary: Boundary) -> np.ndarray:
    return np.array([boundary.x, boundary.y, boundary.semi_major, boundary.semi_minor, boundary.angle])


if __name__ == "__main__":
    typer.run(main)
