"""`hybrid`: a small network says what is where, and the full-resolution picture says exactly where."""

import math

import numpy as np

from ...eye import Boundary, Segmentation
from ...gate.verdict import SURE, Detection
from ...result import Reason
from .contours import disc_boundary, eyelids, sharpen
from .masking import iris_mask
from .network import CROP_SIZE, CROP_WIDTH, Map, Prediction, Scene, chance_of_eye, predict

LOOKS = 3  # at most; one is enough when the gate was close
OFF_CENTRE = 0.25  # iris radii between the crop's centre and the pupil's that call for another look
OFF_SCALE = 0.2  # the same for the logarithm of the size
WORTH_A_LOOK = 0.25  # the screen's chance of an eye
ACCEPTED = (0.98, 0.6)  # chance of an open eye, where the gate's score is 0 and where it is SURE
DILATIONS = (0.1, 0.87)  # pupil over iris radius; no eye is outside these


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    place = detection.x, detection.y, detection.radius
    doubtful = detection.score < SURE and not detection.remembered
    if doubtful and chance_of_eye(grey, *place) < WORTH_A_LOOK:
        return Reason.NO_IRIS
    sureness = min(max(detection.score / SURE, 0), 1)
    found = locate(grey, *place, ACCEPTED[0] + sureness * (ACCEPTED[1] - ACCEPTED[0]))
    if isinstance(found, Reason):
        return found
    prediction, pupil, iris = found
    pupil = sharpen(grey, prediction, pupil)
    mask = iris_mask(grey.shape, prediction, pupil, iris)
    return Segmentation(pupil, iris, eyelids(prediction, iris), mask, prediction.chances[Scene.OPEN_EYE])


def locate(
    grey: np.ndarray, x: float, y: float, radius: float, accepted: float = ACCEPTED[1]
) -> tuple[Prediction, Boundary, Boundary] | Reason:
    """The maps, pupil and limbus from a crop that frames the eye well."""
    for _ in range(LOOKS):
        prediction = predict(grey, x, y, radius)
        open_eye, shut_eye, no_eye = prediction.chances
        refusal = Reason.EYE_CLOSED if shut_eye > no_eye else Reason.NO_IRIS
        if not prediction.maps.size:
            return refusal
        pupil, iris = disc_boundary(prediction, Map.PUPIL), disc_boundary(prediction, Map.IRIS)
        if not pupil or not iris:
            return refusal
        if _well_framed(prediction, pupil, iris):
            return (prediction, pupil, iris) if open_eye >= accepted and _plausible(pupil, iris) else refusal
        x, y, radius = pupil.x, pupil.y, iris.radius
    return Reason.NOT_CONVERGED


def _well_framed(prediction: Prediction, pupil: Boundary, iris: Boundary) -> bool:
    x, y = (start + prediction.scale * (CROP_SIZE - 1) / 2 for start in prediction.origin)
    centred = math.hypot(pupil.x - x, pupil.y - y) < OFF_CENTRE * iris.radius
    return centred and abs(math.log(prediction.scale * CROP_SIZE / CROP_WIDTH / iris.radius)) < OFF_SCALE


def _plausible(pupil: Boundary, iris: Boundary) -> bool:
    inside = math.hypot(pupil.x - iris.x, pupil.y - iris.y) + pupil.semi_minor < iris.semi_major
    return inside and DILATIONS[0] < pupil.radius / iris.radius < DILATIONS[1]
