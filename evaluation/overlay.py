"""A result drawn on its picture, in the display's colours."""

import cv2
import numpy as np

from ..pipeline.eye import OCCLUDED, USABLE
from ..pipeline.result import Result

# Blue, green, red.
IRIS, PUPIL, LID, COVERED = (191, 212, 45), (36, 191, 251), (255, 180, 147), (133, 113, 251)
FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point


def draw_overlay(grey: np.ndarray, result: Result, tinted: bool = True) -> np.ndarray:
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    for eye in result.eyes:
        if tinted:
            tint(picture[eye.mask.box], eye.mask.pixels == USABLE, IRIS, 0.17)
            tint(picture[eye.mask.box], eye.mask.pixels == OCCLUDED, COVERED, 0.55)
        thickness = max(round(eye.iris.radius / 120), 1)
        lids = [(lid, LID, False) for lid in (eye.eyelids.upper, eye.eyelids.lower) if lid is not None]
        for points, colour, closed in [*lids, (eye.iris.contour, IRIS, True), (eye.pupil.contour, PUPIL, True)]:
            fixed = np.rint(points * 2**FRACTION_BITS).astype(np.int32)
            cv2.polylines(picture, [fixed], closed, colour, thickness, cv2.LINE_AA, FRACTION_BITS)
    if result.reason:
        cv2.putText(picture, result.reason.value, (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, COVERED, 2, cv2.LINE_AA)
    return picture


def tint(picture: np.ndarray, where: np.ndarray, colour: tuple[int, int, int], strength: float) -> None:
    picture[where] = picture[where] * (1 - strength) + np.multiply(colour, strength)
