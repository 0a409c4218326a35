"""Train the gate's cascade on every set in the work folder.

python -m tools.training.cascade DATA WORK
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.random import Generator

from irisgate.pipeline.gate.cascade import MODEL, WINDOW, WINDOW_WIDTH, Cascade
from irisgate.pipeline.gate.reflections import remove_reflections
from irisgate.pipeline.gate.search import Search

from .augment import Framing, eye_crop
from .backgrounds import load_backgrounds, some_frame
from .boosting import BINS, boost, votes
from .examples import Example, draw_examples, load_examples

# Features in each stage, and the share of the augmented positives that it may lose.
STAGES = [
    (3, 0.02),
    (5, 0.015),
    (10, 0.012),
    (20, 0.01),
    (40, 0.008),
    (70, 0.006),
    (80, 0.005),
    (80, 0.005),
    (80, 0.01),
]
POOL = 4000  # features drawn afresh for each stage
# Drawn large and with a rim, since reflections are removed before windows are cut.
RIM = 8
FRAMING = Framing(4 * (WINDOW + RIM), WINDOW_WIDTH * (WINDOW + RIM) / WINDOW, shift=0.055, zoom=0.055)
# Floors are finally lowered by this score, in full from this feature on, for eyes unlike any in the training sets.
GENEROSITY, GENEROUS_FROM = 0.22, 100
PUPIL_SHOWING = 0.55
LEAST_CONTRAST = 6  # grey levels; augmentation can wash an eye out altogether


def main(data: Path, work: Path, samples: int = 16000, seed: int = 0, out: Path = MODEL) -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(seed)
    sets, backgrounds = load_examples(work), load_backgrounds(data, rng)
    positives = _positives(sets, samples, rng)
    cascade = Cascade(np.zeros((0, 2, 4), np.int32), *(np.zeros(shape, np.float32) for shape in (0, 0, (0, BINS), 0)))
    scores = np.zeros(len(positives), np.float32)
    for features, loss in STAGES:
        negatives, negative_scores, per_frame = _mine(cascade, sets, backgrounds, samples, rng)
        print(f"{len(cascade.floors)} features: {len(positives)} positives, {per_frame:.2f} false windows a frame")
        pool = _random_features(rng)
        values = _feature_values(np.concatenate([positives, negatives]), pool)
        positive = np.arange(values.shape[1]) < len(positives)
        learners = boost(values, positive, np.append(scores, negative_scores), features)

        running = scores + np.cumsum([votes(learner, values)[positive] for learner in learners], 0)
        kept = np.ones(len(positives), bool)
        floors = []
        for so_far in running:
            floors.append(np.quantile(so_far[kept], loss / features, method="lower") - 0.01)
            kept &= so_far >= floors[-1]
        positives, scores = positives[kept], running[-1, kept]
        chosen, *columns = zip(*learners, strict=True)
        stage = (pool[list(chosen)], *columns, floors)
        cascade = Cascade(
            *(np.concatenate([old, new], dtype=old.dtype) for old, new in zip(cascade, stage, strict=True))
        )
    np.savez_compressed(out, **_rescaled(cascade, float(np.median(scores)))._asdict())


def _rescaled(cascade: Cascade, typical: float) -> Cascade:
    """Scores run from 0 at the last floor as trained to 1 at `typical`, so thresholds outlast a retraining."""
    least = cascade.floors[-1]
    tables = cascade.tables.copy()
    tables[0] -= least
    slack = GENEROSITY * np.minimum(np.arange(len(tables), dtype=np.float32) / GENEROUS_FROM, 1)
    floors = (cascade.floors - least) / (typical - least) - slack
    return cascade._replace(tables=tables / (typical - least), floors=floors)


def _positives(sets: dict[str, list[Example]], count: int, rng: Generator) -> np.ndarray:
    windows = []
    for example in draw_examples(sets, count * 5 // 4, rng):
        crop = eye_crop(example, FRAMING, rng)
        if crop.pupil_showing > PUPIL_SHOWING and crop.grey.std() > LEAST_CONTRAST:
            halved = cv2.resize(crop.grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            windows.append(_window(remove_reflections(halved)[RIM:-RIM, RIM:-RIM]))
    return np.array(windows)


def _mine(
    cascade: Cascade, sets: dict[str, list[Example]], backgrounds: list[np.ndarray], count: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Windows that pass the cascade so far but are not on an open eye."""
    windows, scores, false, frames = [], [], 0, 0
    for example in draw_examples(sets, count, rng):
        if len(windows) >= count:
            break
        grey, zoom, eye = some_frame(example, backgrounds, rng)
        search = Search(grey, cascade)
        found = search.windows()
        if eye and not eye.shut:
            x, y, radius = (value / zoom for value in search.locate(*found.T[:3]))
            apart = np.hypot(x - eye.pupil[0], y - eye.pupil[1]) / eye.radius
            found = found[(apart > 0.6) | (abs(np.log(radius / eye.radius)) > 0.6)]
        false, frames = false + len(found), frames + 1
        for x, y, width, score in rng.permutation(found)[:8]:
            left, top = round(x - width / 2), round(y - width / 2)
            windows.append(_window(search.picture[top : top + int(width), left : left + int(width)]))
            scores.append(score)
    return np.array(windows), np.array(scores), false / frames


def _window(square: np.ndarray) -> np.ndarray:
    return cv2.resize(square, (WINDOW, WINDOW), interpolation=cv2.INTER_AREA)


def _random_features(rng: Generator) -> np.ndarray:
    """Edge, line, centre-surround and dipole features: a rectangle against its half, band or middle, or another."""
    features = np.empty((POOL, 2, 4), np.int32)
    for whole, part in features:
        size = np.maximum(rng.integers(3, WINDOW + 1, 2) * rng.uniform(0.5, 1), 3).astype(int)
        corner = np.where(rng.random(2) < 0.35, (WINDOW - size) // 2, rng.integers(0, WINDOW - size + 1))
        whole[:] = part[:] = *corner, *(corner + size)
        kind, axis = rng.integers(4), rng.integers(2)
        if kind == 0:
            part[axis] += size[axis] // 2
        if kind == 3:
            size = np.minimum(size, rng.integers(2, 9))
            corner, apart = rng.integers(0, WINDOW - size + 1), (WINDOW - size) // 2
            apart = np.clip((corner if rng.random() < 0.6 else apart) + rng.integers(-5, 6, 2), 0, WINDOW - size)
            whole[:], part[:] = (*corner, *(corner + size)), (*apart, *(apart + size))
        for narrowed in ([], [axis], [0, 1], [])[kind]:
            inset = rng.integers(1, (size[narrowed] + 1) // 2)
            part[narrowed] += inset
            part[narrowed + 2] -= inset
    return features


def _feature_values(windows: np.ndarray, features: np.ndarray) -> np.ndarray:
    pixels = windows.transpose(1, 2, 0).astype(np.float32)
    pixels = (pixels - pixels.mean((0, 1))) / np.maximum(pixels.std((0, 1)), 0.5)
    sums = np.ascontiguousarray(np.pad(pixels.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0))))

    def mean(left: int, top: int, right: int, bottom: int) -> np.ndarray:
        total = sums[top, left] - sums[top, right] - sums[bottom, left] + sums[bottom, right]
        return total / ((right - left) * (bottom - top))

    return np.array([mean(*whole) - mean(*part) for whole, part in features.tolist()])


if __name__ == "__main__":
    typer.run(main)
