"""`hybrid`: a small network says what is where, and the full-resolution picture says exactly where."""

import math

import cv2
import numpy as np

from ...eye import OCCLUDED, USABLE, Boundary, Eyelids, Mask, Segmentation
from ...gate.verdict import SURE, Detection
from ...result import Reason
from ..steps.mask import annulus_mask
from .contours import disc_boundary, eyelids, sharpen
from .network import CROP_SIZE, CROP_WIDTH, Map, Prediction, Scene, chance_of_eye, predict

LOOKS = 3  # at most; one is enough when the gate was close
OFF_CENTRE = 0.25  # iris radii between the crop's centre and the pupil's that call for another look
OFF_SCALE = 0.2  # the same for the logarithm of the size
WORTH_A_LOOK = 0.25  # the screen's chance of an eye
WORTH_ANOTHER_LOOK = 0.03  # chance of an open eye
ACCEPTED = (0.98, 0.6)  # chance of an open eye, where the gate's score is 0 and where it is SURE
DILATIONS = (0.1, 0.87)  # pupil over iris radius; no eye is outside these


def segment(grey: np.ndarray, detection: Detection) -> Segmentation | Reason:
    place = detection.x, detection.y, detection.radius
    doubtful = detection.score < SURE and not detection.remembered
    if doubtful and chance_of_eye(grey, *place) < WORTH_A_LOOK:
        return Reason.NO_IRIS
    found = locate(grey, *place, float(np.interp(detection.score, (0, SURE), ACCEPTED)))
    if isinstance(found, Reason):
        return found
    prediction, pupil, iris = found
    pupil = sharpen(grey, prediction, pupil)
    mask = _mask(grey.shape, prediction, pupil, iris)
    return Segmentation(pupil, iris, eyelids(prediction, iris), mask, float(prediction.chances[Scene.OPEN_EYE]))


def locate(
    grey: np.ndarray, x: float, y: float, radius: float, accepted: float = ACCEPTED[1]
) -> tuple[Prediction, Boundary, Boundary] | Reason:
    """The maps, pupil and limbus from a crop that frames the eye well."""
    for _ in range(LOOKS):
        prediction = predict(grey, x, y, radius)
        open_eye, shut_eye, no_eye = prediction.chances
        refusal = Reason.EYE_CLOSED if shut_eye > no_eye else Reason.NO_IRIS
        if open_eye < WORTH_ANOTHER_LOOK:
            return refusal
        pupil, iris = disc_boundary(prediction, Map.PUPIL), disc_boundary(prediction, Map.IRIS)
        if not pupil or not iris:
            return refusal
        if _well_framed(prediction, pupil, iris):
            return (prediction, pupil, iris) if open_eye >= accepted and _plausible(pupil, iris) else refusal
        x, y, radius = pupil.x, pupil.y, iris.radius
    return Reason.NOT_CONVERGED


def map_in_frame(prediction: Prediction, which: Map, left: int, top: int, shape: tuple[int, ...]) -> np.ndarray:
    """One map's logits over a box of the frame."""
    scale, (x, y) = prediction.scale, prediction.origin
    warp = np.array([[scale, 0, x - left], [0, scale, y - top]])
    return cv2.warpAffine(prediction.maps[which], warp, shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _well_framed(prediction: Prediction, pupil: Boundary, iris: Boundary) -> bool:
    x, y = (start + prediction.scale * (CROP_SIZE - 1) / 2 for start in prediction.origin)
    centred = math.hypot(pupil.x - x, pupil.y - y) < OFF_CENTRE * iris.radius
    return centred and abs(math.log(prediction.scale * CROP_SIZE / CROP_WIDTH / iris.radius)) < OFF_SCALE


def _plausible(pupil: Boundary, iris: Boundary) -> bool:
    inside = math.hypot(pupil.x - iris.x, pupil.y - iris.y) + pupil.semi_minor < iris.semi_major
    return inside and DILATIONS[0] < pupil.radius / iris.radius < DILATIONS[1]


def _mask(frame_shape: tuple[int, ...], prediction: Prediction, pupil: Boundary, iris: Boundary) -> Mask:
    mask = annulus_mask(frame_shape, pupil, iris, Eyelids())  # the map follows the lids better than parabolas do
    pixels = mask.pixels
    opening, occluded = (
        map_in_frame(prediction, which, mask.left, mask.top, pixels.shape) for which in (Map.OPENING, Map.OCCLUDED)
    )
    pixels *= opening > 0
    pixels &= (occluded < 0) * np.uint8(USABLE) | np.uint8(OCCLUDED)
    return mask
