"""Train the four boundary detectors of `contour-segments` as boosting chains (Li 2012, section 2.1).

python -m tools.training.boundary_detectors DATA
"""

from pathlib import Path

import cv2
import numpy as np
import typer

from irisgate.pipeline.segmentation.contour_segments import detectors
from irisgate.pipeline.segmentation.contour_segments.detectors import CHANNELS, NAMES, PATCH, Detector
from irisgate.pipeline.segmentation.contour_segments.ellipse_rays import reach
from irisgate.pipeline.segmentation.contour_segments.limbus import RAYS
from irisgate.pipeline.segmentation.contour_segments.segments import edge_map
from irisgate.pipeline.segmentation.steps.limbus import limbus_range

from ..labelled_eyes import LabelledEye
from .boosting import boost, votes
from .varied_eyes import varied_eyes

FEATURES = 400
STAGES = (4, 8, 16, 32, 60)  # weak learners
KEPT = {"pupil": 0.996, "limbus": 0.985}  # share of the positives that passes each stage but the last
FINAL_SCORE = {"pupil": 1.7, "limbus": 1.0}  # to pass the last stage; lower, and lashes join the contour
POSITIVES, NEGATIVES = 16, 160  # from each image for each detector, at the most
STAGE_NEGATIVES = 20_000
ON_PUPIL, OFF_PUPIL = 1.5, 4.0  # pixels
ON_LIMBUS, OFF_LIMBUS = 0.015, 0.07  # of its radius


def main(data: Path, images: int = 1000, seed: int = 0, out: Path = detectors.DETECTORS_FILE) -> None:
    random = np.random.default_rng(seed)
    features = random_features(random)
    eyes, stored = list(varied_eyes(data, images, random)), {}
    for name in NAMES:
        side, boundary = name.split("_")
        positives, negatives = [], []
        for eye in eyes:
            integrals = detectors.integrate_channels(eye.grey)
            points, on, off = pupil_samples(eye) if boundary == "pupil" else limbus_samples(eye, side)
            on &= (points[:, 0] < eye.pupil.x) == (side == "left")
            for values, chosen, most in ((positives, on, POSITIVES), (negatives, off, NEGATIVES)):
                values.append(detectors.feature_values(integrals, random.permutation(points[chosen])[:most], features))
        print(name, end=": ")
        detector = train_chain(features, np.hstack(positives), np.hstack(negatives), boundary, random)
        stored |= {f"{name}_{field}": value for field, value in detector._asdict().items()}
    np.savez_compressed(out, **stored)


def random_features(random: np.random.Generator) -> np.ndarray:
    """A channel's mean over a box; in half of them, less its mean over the box opposite or the whole patch."""
    sizes = random.integers(2, PATCH + 1, (FEATURES, 2)) // random.integers(1, 3, (FEATURES, 1))
    corners = random.integers(0, PATCH - sizes + 1)
    boxes = np.hstack([corners, corners + sizes])
    seconds = np.stack([0 * boxes, 0 * boxes, PATCH - np.roll(boxes, 2, axis=1), 0 * boxes + (0, 0, PATCH, PATCH)])
    rows = np.arange(FEATURES)
    return np.column_stack([rows % CHANNELS, boxes, seconds[rows % len(seconds), rows]])


def pupil_samples(eye: LabelledEye) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edge points; which are the pupil's; which are surely not."""
    points = np.argwhere(edge_map(eye.grey))[:, ::-1]
    miss = np.abs(reach(points, eye.pupil) - 1) * eye.pupil.radius
    return points, (miss < ON_PUPIL) & _beside_iris(eye, points), miss > OFF_PUPIL


def limbus_samples(eye: LabelledEye, side: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rays = RAYS[(RAYS[:, 0] < 0) == (side == "left")]
    along = rays[:, None] * np.arange(*limbus_range(eye.pupil.radius))[:, None] + (eye.pupil.x, eye.pupil.y)
    points = np.rint(along).astype(np.int64).reshape(-1, 2)
    points = points[((points >= 0) & (points < eye.grey.shape[::-1])).all(axis=1)]
    miss = np.abs(reach(points, eye.iris) - 1)
    return points, (miss < ON_LIMBUS) & _beside_iris(eye, points), miss > OFF_LIMBUS


def train_chain(
    features: np.ndarray, positives: np.ndarray, negatives: np.ndarray, boundary: str, random: np.random.Generator
) -> Detector:
    values = np.hstack([positives, negatives])
    positive = np.arange(values.shape[1]) < positives.shape[1]
    scores, alive = np.zeros(len(positive)), np.ones(len(positive), bool)
    learners, thresholds = [], []
    for rounds in STAGES:
        hard = random.permutation(np.flatnonzero(alive & ~positive))[:STAGE_NEGATIVES]
        seen = np.concatenate([np.flatnonzero(alive & positive), hard])
        stage = boost(values.take(seen, axis=1), positive[seen], scores[seen], rounds)
        scores += sum(votes(learner, values) for learner in stage)
        learners += stage
        threshold = np.quantile(scores[alive & positive], 1 - KEPT[boundary])
        thresholds += [-np.inf] * (rounds - 1) + [FINAL_SCORE[boundary] if rounds == STAGES[-1] else threshold]
        alive &= scores >= thresholds[-1]
    print(f"passes {alive[positive].mean():.1%} of {positive.sum()} positives", end=", ")
    print(f"{alive[~positive].mean():.2%} of {(~positive).sum()} negatives")
    chosen, lows, gains, tables = zip(*learners, strict=True)
    return Detector(features[list(chosen)], np.column_stack([lows, gains]), np.array(tables), np.array(thresholds))


def _beside_iris(eye: LabelledEye, points: np.ndarray) -> np.ndarray:
    """A boundary under a lid is not to be learned."""
    return cv2.dilate(eye.mask.view(np.uint8), np.ones((3, 3), np.uint8))[points[:, 1], points[:, 0]] > 0


if __name__ == "__main__":
    typer.run(main)
