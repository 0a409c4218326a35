"""Everything in front of the rendered eyeball: skin, brow, lids and lashes. Lengths are pixels of the canvas."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from .rendered_iris import ramp, smooth_noise

WIDTH, HEIGHT = 768, 600  # the canvas is larger than a frame, so that the head can move
CENTRE_X, CENTRE_Y = 384, 310
HALF_WIDTH = 245  # from the centre to each corner of the eye
X = np.arange(WIDTH, dtype=np.float32) - CENTRE_X
Y = np.arange(HEIGHT, dtype=np.float32)[:, None] - CENTRE_Y
SUBPIXEL_BITS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """The picture is `eyeball * clear + cover`."""

    clear: np.ndarray
    cover: np.ndarray
    upper: np.ndarray  # each lid's edge: its y in each column, from the centre
    lower: np.ndarray
    lashes: np.ndarray  # the share of light that they take, 0 to 1


@lru_cache(maxsize=16)
def face(person: int, openness: float) -> Face:
    upper, lower = _lid_edges(person, openness)
    above, below = upper - Y, Y - lower
    between_corners = ramp(HALF_WIDTH - np.abs(X) - 12, 50)
    opening = ramp(-above, 2.0) * ramp(-below, 2.0) * np.clip(lower - upper, 0, 1)

    lash_line = 0.66 * _bell(above - 4, 7) + 0.2 * _bell(above - 14, 20)
    wet_rim = 0.13 * _bell(below - 7, 5) - 0.17 * _bell(below, 2.5) - 0.12 * _bell(below - 19, 7)
    skin = _skin(person) * (1 + (wet_rim * (0.3 + 0.7 * openness) - lash_line) * between_corners)
    lid_shadow = (1 - 0.5 * _bell(above, 13) - 0.12 * _bell(above, 45)) * (1 - 0.14 * _bell(below, 9))

    lashes = _lashes(person, upper, lower, openness)
    light = _lighting() * (1 - lashes)
    return Face(opening * lid_shadow * light, (1 - opening) * skin * light, upper, lower, lashes)


@lru_cache(maxsize=8)
def sclera(person: int) -> np.ndarray:
    random = np.random.default_rng([person, 2])
    vessels = _bell(smooth_noise(random, (HEIGHT, WIDTH), (9, 26)), 0.07) * ramp(np.abs(X) - 160, 90)
    ball = 200 - 62 * (X / HALF_WIDTH) ** 2 - 14 * (Y / 100) ** 2 - 7 * vessels
    caruncle = ramp(X - 203 - 0.006 * (Y - 22) ** 2, 12)
    return (ball + caruncle * (128 + 6 * smooth_noise(random, (HEIGHT, WIDTH), (3, 3)) - ball)).astype(np.float32)


def _lid_edges(person: int, openness: float) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng([person, 3])
    across = np.clip(X / HALF_WIDTH, -1, 1)
    arch, corners = 1 - across**2, 20 + 9 * across
    upper = corners - random.uniform(106, 114) * arch * (1 + 0.06 * across + 0.16 * across**2)
    lower = corners + random.uniform(78, 84) * arch * (1 - 0.16 * across)
    shut = corners + 42 * arch  # the upper lid does most of the travel
    return shut + openness * (upper - shut), shut + openness * (lower - shut)


@lru_cache(maxsize=8)
def _skin(person: int) -> np.ndarray:
    random = np.random.default_rng([person, 4])

    def noise(down: float, across: float) -> np.ndarray:
        return smooth_noise(random, (HEIGHT, WIDTH), (down, across))

    upper, lower = _lid_edges(person, 1.0)
    upper, lower = (cv2.GaussianBlur(lid[None], (0, 0), 14) for lid in (upper, lower))
    fold = upper - Y - random.uniform(40, 52) + 14 * (X / HALF_WIDTH) ** 2 + 1.2 * noise(40, 25)
    bag = Y - lower - 66 + 2.5 * noise(40, 30)
    over_eye = ramp(HALF_WIDTH - np.abs(X) + 10, 110)
    shape = (
        1
        - over_eye * (0.2 * _bell(fold, 3.5) + 0.15 * _bell(fold - 6, 20) + 0.07 * _bell(bag, 13))
        + 0.1 * over_eye * _bell(bag + 28, 18)
        + 0.12 * _bell(X + 10, 130) * _bell(Y + 10, 70)  # the eyeball's bulge, seen when the lids close
        + 0.13 * _bell(X + 40, 240) * _bell(Y - 250, 75)  # the cheek
        - 0.24 * _bell(X - 262, 62) * _bell(Y + 10, 120)  # the hollow beside the nose
        - 0.27 * _bell(X + 262, 52) * _bell(Y - 12, 42)
    )
    wrinkles = cv2.remap(
        noise(1.3, 13), X + CENTRE_X + 0 * Y, Y + CENTRE_Y - 0.6 * np.where(Y > 0, lower, upper), cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_WRAP,
    )  # fmt: skip
    grain = 0.012 * noise(0.9, 1.1) + 0.008 * noise(3, 3) + 0.012 * noise(22, 22) + 0.013 * wrinkles * over_eye
    return (random.uniform(165, 178) * shape * (1 + grain) * (1 - _brow(random))).astype(np.float32)


def _brow(random: np.random.Generator) -> np.ndarray:
    x = random.uniform(-340, 290, 700)
    offset = random.normal(0, 17, x.size)
    y = -250 + 0.0007 * (x + 30) ** 2 + offset
    heading = np.radians(192 + 0.11 * x + 0.6 * offset + random.normal(0, 8, x.size))
    hairs = _hairs(x, y, heading, random.uniform(25, 55, x.size), np.full(x.size, -0.35))
    return 0.36 * cv2.GaussianBlur(hairs, (0, 0), 1.1) + 0.22 * cv2.GaussianBlur(hairs, (0, 0), 9)


def _lashes(person: int, upper: np.ndarray, lower: np.ndarray, openness: float) -> np.ndarray:
    random = np.random.default_rng([person, 5])

    def row(count: int, edge: np.ndarray, longest: float, rise: float) -> np.ndarray:
        """`rise` is 1 for lashes that point up and -1 for those that point down."""
        x = random.uniform(-0.96, 0.8, count) * HALF_WIDTH
        fan = 0.0042 * (x - 25) + 0.2 * np.sin(x / 5) + random.normal(0, 0.13, count)  # the sine gathers them in tufts
        length = longest * random.uniform(0.4, 1, count) * (1 - 0.5 * ((x + 50) / HALF_WIDTH) ** 2)
        roots = np.interp(x, X, edge) + random.normal(0, 2, count)
        lift = rise * np.cos(fan)
        heading = np.arctan2(-lift, np.sin(fan))
        return _hairs(x, roots, heading, length * np.hypot(lift, np.sin(fan)), -0.8 * np.sign(rise) * fan)

    long = row(150, upper - 5, 58, float(np.clip(2.4 * openness - 1.4, -1, 1)))
    drooping = row(34, upper - 5, 26, -0.9)
    short = row(55, lower + 14, 34, -1)
    return cv2.GaussianBlur(np.maximum(0.8 * np.maximum(long, drooping), 0.55 * short), (0, 0), 0.7)


def _hairs(x: np.ndarray, y: np.ndarray, heading: np.ndarray, length: np.ndarray, curl: np.ndarray) -> np.ndarray:
    """Curved strokes that fade towards their tips, as cover from 0 to 1."""
    segments = 5
    turns = heading[:, None] + curl[:, None] * np.linspace(-0.5, 0.5, segments)
    steps = np.exp(1j * turns) * (length / segments)[:, None]
    path = np.cumsum(np.column_stack([x + CENTRE_X + 1j * (y + CENTRE_Y), steps]), axis=1)
    points = np.rint(np.dstack([path.real, path.imag]) * 2**SUBPIXEL_BITS).astype(np.int32)
    canvas = np.zeros((HEIGHT, WIDTH), np.uint8)
    for tip in range(segments, 0, -1):
        strokes = list(np.ascontiguousarray(points[:, tip - 1 : tip + 1]))
        cv2.polylines(canvas, strokes, False, 255 - 6 * (tip - 1) ** 2, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    return canvas.astype(np.float32) / 255


@lru_cache(maxsize=1)
def _lighting() -> np.ndarray:
    return 0.42 + 0.6 * _bell(X - 15, 400) * _bell(Y - 30, 400)


def _bell(distance: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.minimum((distance / width) ** 2, 30))  # the cap keeps clear of slow subnormal numbers
