"""Fit the logistic regression by which every method but `hybrid` tells an eye from its best guess at one.

python -m tools.training.plausibility DATA

Eyes are model-labelled: what pulling and pushing finds at the gate's best detection. The rest is what it finds at
the darkest spots of the negatives, and of eye images away from the eye.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.optimize import minimize

from irisgate.pipeline.gate.verdict import Detection
from irisgate.pipeline.segmentation.pull_push.method import find_boundaries
from irisgate.pipeline.segmentation.steps.boundary import circle
from irisgate.pipeline.segmentation.steps.evidence import Evidence, gather_evidence
from irisgate.pipeline.segmentation.steps.plausibility import WEIGHTS_FILE, well_formed

from ..labelled_eyes import detect, read_grey, spread

EYES = {"lamp": 500, "interval": 300, "mmu1": 100, "mmu2": 200, "thousand": 40, "inp": 60}
SPOT_RADII = (0.05, 0.08, 0.12, 0.18, 0.27)  # of the picture's shorter side
WEIGHT_DECAY = 2.0


def main(data: Path, seed: int = 0, out: Path = WEIGHTS_FILE) -> None:
    random, eyes, others = np.random.default_rng(seed), [], []
    for name, count in EYES.items():
        for grey in map(read_grey, spread(data / name / "train", count)):
            for eye in detect(grey)[:1]:
                soft = cv2.GaussianBlur(grey, (0, 0), eye.radius * random.uniform(0.001, 0.025))
                eyes += observe(soft, eye, as_circles=random.random() < 0.3)
                others += observe(grey, darkest_spot(grey, eye.radius * random.uniform(0.4, 1), away_from=eye))
    for grey in map(read_grey, spread(data / "negatives/train", None)):
        for spot in (*detect(grey), *(darkest_spot(grey, size * min(grey.shape)) for size in SPOT_RADII)):
            others += observe(grey, spot)

    values, signs = np.array(eyes + others), np.repeat([1, -1], [len(eyes), len(others)])
    weights, bias = logistic_regression(values, signs)
    model = dict(zip(Evidence._fields, weights.round(3).tolist(), strict=True)) | {"bias": round(bias, 3)}
    out.write_text(json.dumps(model, indent=2) + "\n", encoding="utf-8")
    wrong = signs * (values @ weights + bias) < 0
    print(
        f"refuses {wrong[signs > 0].sum()} of {len(eyes)} eyes; passes {wrong[signs < 0].sum()} of {len(others)} others"
    )


def observe(grey: np.ndarray, detection: Detection, as_circles: bool = False) -> Iterator[Evidence]:
    if found := find_boundaries(grey, detection):
        pupil, iris = (circle(each.x, each.y, each.radius) for each in found) if as_circles else found
        if well_formed(pupil, iris) and (evidence := gather_evidence(grey, pupil, iris)):
            yield evidence


def darkest_spot(grey: np.ndarray, radius: float, away_from: Detection | None = None) -> Detection:
    spot, surround = (cv2.boxFilter(grey, cv2.CV_32F, (round(width * radius) + 1,) * 2) for width in (0.5, 2))
    allowed = np.ones_like(grey)
    if away_from:
        cv2.circle(allowed, (round(away_from.x), round(away_from.y)), round(1.2 * away_from.radius), 0, cv2.FILLED)
    return Detection(*cv2.minMaxLoc(spot - surround, allowed)[2], radius)


def logistic_regression(values: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, float]:
    mean, deviation = values.mean(axis=0), values.std(axis=0)
    terms = np.column_stack([(values - mean) / deviation, np.ones(len(values))]) * signs[:, None]
    fit = minimize(lambda w: np.logaddexp(0, -terms @ w).sum() + WEIGHT_DECAY * w[:-1] @ w[:-1], 0 * terms[0]).x
    weights = fit[:-1] / deviation
    return weights, float(fit[-1] - weights @ mean)


if __name__ == "__main__":
    typer.run(main)
