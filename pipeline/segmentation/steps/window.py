"""A part of the frame at a standard scale, so that one set of lengths serves every camera."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ...eye import Boundary
from ...gate.verdict import Detection
from .boundary import from_contour

IRIS_RADIUS = 60  # pixels, in a window about an iris
REACH = 1.6  # iris radii from the middle to the side: the gate's radius may be a fifth short, and off centre
SEARCH_AREA = 320 * 280  # pixels of a window to be searched: a CASIA-Interval image, whose lengths the papers give
SEARCH_IRIS_RADII = (55, 100)  # pixels: an iris outside this range is resampled to its nearer end
SEARCH_PUPIL_RADII = (6, 80)
SHARPEST_STEP = 0.55  # bilinear sampling at a smaller scale than this skips pixels


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    pixels: np.ndarray
    left: float  # where the first pixel's centre is in the frame
    top: float
    scale: float  # window pixels to a frame pixel

    @property
    def middle(self) -> tuple[float, float]:
        height, width = self.pixels.shape
        return (width - 1) / 2, (height - 1) / 2

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        return points / self.scale + (self.left, self.top)

    def from_frame(self, points: np.ndarray) -> np.ndarray:
        return (points - (self.left, self.top)) * self.scale

    def boundary(self, contour: np.ndarray) -> Boundary:
        """A contour found in this window, as a boundary in the frame."""
        return from_contour(self.to_frame(contour))


def iris_window(grey: np.ndarray, x: float, y: float, radius: float, reach: float = REACH) -> Window:
    """A square centred on (x, y) in which `radius` measures IRIS_RADIUS. Past the frame, the edge is repeated."""
    scale, half = IRIS_RADIUS / radius, round(reach * IRIS_RADIUS)
    return _resample(grey, x - half / scale, y - half / scale, scale, 2 * half + 1, 2 * half + 1)


def search_window(grey: np.ndarray, detection: Detection | None) -> Window:
    """What a method that finds the eye itself looks at: the whole still, or one eye's part of a stream's frame."""
    height, width = grey.shape
    left, top, right, bottom = 0.0, 0.0, float(width), float(height)
    scale = math.sqrt(SEARCH_AREA / grey.size)
    if detection is not None:
        reach, scale = REACH * detection.radius, float(np.clip(detection.radius, *SEARCH_IRIS_RADII)) / detection.radius
        left, top, right, bottom = detection.x - reach, detection.y - reach, detection.x + reach, detection.y + reach
    return _resample(grey, left, top, scale, math.ceil((right - left) * scale), math.ceil((bottom - top) * scale))


def _resample(grey: np.ndarray, left: float, top: float, scale: float, width: int, height: int) -> Window:
    first_column, first_row = (
        min(max(int(at), 0), size - 1) for at, size in zip((left, top), grey.shape[::-1], strict=True)
    )
    part = grey[first_row:, first_column:][: math.ceil(height / scale) + 2, : math.ceil(width / scale) + 2]
    shrunk = 1
    while scale * shrunk < SHARPEST_STEP:
        part, shrunk = cv2.pyrDown(part), shrunk * 2
    to_part = np.array([[1 / scale, 0, left - first_column], [0, 1 / scale, top - first_row]]) / shrunk
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return Window(cv2.warpAffine(part, to_part, (width, height), None, flags, cv2.BORDER_REPLICATE), left, top, scale)
