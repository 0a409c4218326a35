"""A near-infrared eye that belongs to nobody, with exact ground truth."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from .rendered_face import CENTRE_X, CENTRE_Y, X, Y, face, sclera
from .rendered_iris import paint_iris, ramp

WIDTH, HEIGHT = 640, 480
IRIS_RADIUS = 105.0  # pixels at scale 1
GLINTS = ((-11.0, 13.0), (12.0, 13.0))  # the two lamps' reflections, from the centre of the cornea
GLINT_RADIUS = 4.5
GLINT_LAG = 0.15  # reflections follow a turning eye by a little less than its iris
LASH_COVER = 0.25  # a lash that takes more of the light than this hides the iris
NOISE_SIGMA = 1.8  # grey levels


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


class Pose(NamedTuple):
    x: float = 0.0  # the head's shift from the middle of the frame, in pixels
    y: float = 0.0
    gaze_x: float = 0.0  # the iris's shift between the lids, in pixels at scale 1
    gaze_y: float = 0.0
    dilation: float = 0.38  # pupil radius over iris radius
    roll: float = 0.0  # of the iris: degrees, clockwise on screen
    openness: float = 1.0  # 0 is shut, 1 is relaxed, 1.25 clears the iris
    blur: float = 0.0  # the defocus's sigma in pixels
    scale: float = 1.0
    exposure: float = 1.0
    seed: int = 0  # of the sensor's noise


@dataclass(frozen=True, eq=False)
class RenderedEye:
    person: int
    pose: Pose
    pixels: np.ndarray

    @property
    def iris(self) -> Circle:
        x, y = _to_frame(self.pose) @ (CENTRE_X + self.pose.gaze_x, CENTRE_Y + self.pose.gaze_y, 1)
        return Circle(float(x), float(y), IRIS_RADIUS * self.pose.scale)

    @property
    def pupil(self) -> Circle:
        return self.iris._replace(radius=self.iris.radius * self.pose.dilation)

    @property
    def lids(self) -> tuple[np.ndarray, np.ndarray]:
        """The upper and the lower lid's edge, each as (n, 2) points from left to right."""
        front = face(self.person, self.pose.openness)
        upper, lower = (
            np.column_stack([X + CENTRE_X, edge + CENTRE_Y, np.ones_like(X)]) @ _to_frame(self.pose).T
            for edge in (front.upper, front.lower)
        )
        return upper, lower

    @cached_property
    def mask(self) -> np.ndarray:
        """255 usable iris, 128 iris under a lash or reflection, 0 everything else."""
        rows, columns = np.ogrid[:HEIGHT, :WIDTH]
        distance = np.hypot(columns - self.iris.x, rows - self.iris.y)
        upper, lower = (np.interp(columns, *lid.T) for lid in self.lids)
        visible = (distance >= self.pupil.radius) & (distance <= self.iris.radius) & (rows > upper) & (rows < lower)
        hidden = face(self.person, self.pose.openness).lashes.copy()
        _paint_glints(hidden, self.pose, 1.0)
        return (visible * np.where(_photograph(hidden, self.pose) > LASH_COVER, 128, 255)).astype(np.uint8)


def render_still(person: int = 0, **pose: Any) -> RenderedEye:
    """A 640x480 picture of `person`'s eye. The keywords are the fields of `Pose`."""
    at = Pose(**pose)
    ball, front = sclera(person).copy(), face(person, at.openness)
    x, y = CENTRE_X + at.gaze_x, CENTRE_Y + at.gaze_y
    paint_iris(ball, person, x, y, IRIS_RADIUS * at.dilation, IRIS_RADIUS, at.roll)
    _paint_glints(ball, at, 330.0)  # brighter than the sensor can hold
    ball *= front.clear
    ball += front.cover
    pixels = _photograph(cv2.convertScaleAbs(ball, alpha=at.exposure), at)
    if at.blur > 0:
        pixels = cv2.GaussianBlur(pixels, (0, 0), at.blur)
    top, left = np.random.default_rng([person, at.seed]).integers(HEIGHT, size=2)
    noise = _sensor_noise()[top : top + HEIGHT, left : left + WIDTH]
    return RenderedEye(person, at, cv2.add(pixels, noise, dtype=cv2.CV_8U))


def _to_frame(pose: Pose) -> np.ndarray:
    left, top = WIDTH / 2 + pose.x - pose.scale * CENTRE_X, HEIGHT / 2 + pose.y - pose.scale * CENTRE_Y
    return np.array([[pose.scale, 0, left], [0, pose.scale, top]])


def _photograph(canvas: np.ndarray, pose: Pose) -> np.ndarray:
    return cv2.warpAffine(canvas, _to_frame(pose), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def _paint_glints(canvas: np.ndarray, pose: Pose, level: float) -> None:
    reach = int(2 * GLINT_RADIUS)
    for across, down in GLINTS:
        x, y = across + pose.gaze_x * (1 - GLINT_LAG), down + pose.gaze_y * (1 - GLINT_LAG)
        rows, columns = (slice(int(middle) - reach, int(middle) + reach) for middle in (CENTRE_Y + y, CENTRE_X + x))
        patch = canvas[rows, columns]
        patch += (level - patch) * ramp(GLINT_RADIUS - np.hypot(X[columns] - x, Y[rows] - y), 3.0)


@lru_cache(maxsize=1)
def _sensor_noise() -> np.ndarray:
    """Each frame takes a different window of this, which is far cheaper than fresh noise."""
    noise = np.random.default_rng(0).standard_normal((2 * HEIGHT, WIDTH + HEIGHT), np.float32)
    return np.rint(NOISE_SIGMA * noise).astype(np.int16)
