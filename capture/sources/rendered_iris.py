"""The rendered eye's iris: a seeded texture in polar form, stretched between pupil and limbus as a rubber sheet."""

from functools import lru_cache

import cv2
import numpy as np

RINGS, SPOKES = 96, 720  # the texture's rows, from pupil to limbus, and its columns, clockwise from 3 o'clock
PUPIL_GREY = 17.0
PUPIL_EDGE, LIMBUS_EDGE = 2.0, 9.0  # pixels over which each edge fades; the true circle is at the middle
CRYPTS = 70


def smooth_noise(random: np.random.Generator, shape: tuple[int, int], sigmas: tuple[float, float]) -> np.ndarray:
    """Gaussian noise of unit variance, blurred by `sigmas` down and across, that wraps around at the edges."""
    down, across = np.fft.fftfreq(shape[0])[:, None] * sigmas[0], np.fft.rfftfreq(shape[1]) * sigmas[1]
    spectrum = np.fft.rfft2(random.standard_normal(shape, np.float32))
    noise = np.fft.irfft2(spectrum * np.exp(-2 * np.pi**2 * (down**2 + across**2)).astype(np.float32), shape)
    return (noise - noise.mean()) / noise.std()


def ramp(values: np.ndarray, width: float) -> np.ndarray:
    """From 0 to 1 over `width`, passing one half where the values are zero."""
    return np.clip(values / width + 0.5, 0, 1)


@lru_cache(maxsize=8)
def iris_texture(person: int) -> np.ndarray:
    random = np.random.default_rng([person, 1])

    def noise(radial: float, angular: float) -> np.ndarray:
        return smooth_noise(random, (2 * RINGS, SPOKES), (radial, angular))[:RINGS]  # only the angle may wrap

    depth = np.linspace(0, 1, RINGS, dtype=np.float32)[:, None]
    collarette = depth - random.uniform(0.28, 0.42) - 0.045 * noise(60, 7)
    fibres = (noise(12, 1.3) + 0.9 * noise(7, 3.0)) * (1.15 - 0.7 * depth)
    mottling = noise(2.2, 3.0) + 1.1 * noise(4, 7) + 0.6 * noise(9, 18)
    furrows = np.clip(noise(1.2, 30) - 1.0, 0, 1) * ramp(depth - 0.68, 0.2)
    crypts = _crypts(random) * ramp(noise(2, 2) + 1.4, 2.5)
    relief = 5.0 * fibres + 4.6 * mottling - 9 * furrows - 30 * crypts + 9 * np.exp(-((collarette / 0.045) ** 2))
    shade = 0.9 + 0.1 * ramp(collarette, 0.15) - 0.13 * ramp(depth - 0.9, 0.3) - 0.25 * np.exp(-depth / 0.025)
    return ((random.uniform(112, 126) + relief) * shade).astype(np.float32)


def paint_iris(
    ball: np.ndarray, person: int, x: float, y: float, pupil_radius: float, iris_radius: float, roll: float
) -> None:
    """Paint the iris and pupil onto the sclera."""
    reach = int(iris_radius + LIMBUS_EDGE)
    left, top = int(x) - reach, int(y) - reach
    patch = ball[top : top + 2 * reach, left : left + 2 * reach]
    steps = np.arange(2 * reach, dtype=np.float32)
    distance, angle = cv2.cartToPolar(*np.meshgrid(steps + (left - x), steps + (top - y)), angleInDegrees=True)
    ring = np.clip((distance - pupil_radius) * ((RINGS - 1) / (iris_radius - pupil_radius)), 0, RINGS - 1)
    spoke = (angle - roll % 360) * (SPOKES / 360)
    iris = cv2.remap(iris_texture(person), spoke, ring, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    iris = PUPIL_GREY + (iris - PUPIL_GREY) * ramp(distance - pupil_radius, PUPIL_EDGE)
    patch += (iris - patch) * ramp(iris_radius - distance, LIMBUS_EDGE)


def _crypts(random: np.random.Generator) -> np.ndarray:
    """Dark pits, longer along the radius, and most common around the collarette."""
    pits = np.zeros((RINGS, SPOKES), np.uint8)
    for _ in range(CRYPTS):
        spoke, ring = int(random.integers(SPOKES)), int(random.normal(0.42, 0.2) * RINGS)
        axes, darkness = (int(random.integers(2, 7)), int(random.integers(3, 10))), int(random.integers(90, 256))
        for turn in (-SPOKES, 0, SPOKES):
            cv2.ellipse(pits, (spoke + turn, ring), axes, 0, 0, 360, darkness, cv2.FILLED)
    return cv2.GaussianBlur(pits.astype(np.float32) / 255, (0, 0), 1.3)
