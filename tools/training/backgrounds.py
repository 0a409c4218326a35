"""Pictures, and parts of pictures, that hold no eye."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from .examples import Example

LONGEST_SIDE = 480  # pixels


def load_backgrounds(data: Path, rng: Generator) -> list[np.ndarray]:
    images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((data / "negatives/train").iterdir()))
    scaled = ((image, min(LONGEST_SIDE / max(image.shape), 1)) for image in images)
    photographs = [cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for image, scale in scaled]
    return photographs + [_clutter(photographs, rng) for _ in range(len(photographs) // 2)]


def _clutter(photographs: list[np.ndarray], rng: Generator) -> np.ndarray:
    """Dark things, their soft shadows and their highlights, on a wall or over a photograph."""
    size = (LONGEST_SIDE, LONGEST_SIDE * 3 // 4)
    wall = cv2.resize(rng.normal(rng.uniform(90, 200), 15, (3, 4)), size, interpolation=cv2.INTER_CUBIC)
    scene = wall if rng.random() < 0.65 else cv2.resize(photographs[rng.integers(len(photographs))], size).astype(float)
    for _ in range(rng.integers(6, 20)):
        ink, place = np.zeros(scene.shape, np.uint8), rng.random(2) * size
        for _ in range(rng.integers(1, 4)):
            box = ((place + rng.normal(0, 12, 2)).tolist(), rng.lognormal(3.2, 0.6, 2).tolist(), rng.uniform(0, 180))
            if rng.random() < 0.5:
                cv2.ellipse(ink, box, 255, -1)
            else:
                cv2.fillConvexPoly(ink, cv2.boxPoints(box).astype(np.int32), 255)
        cover = cv2.GaussianBlur(ink, (0, 0), rng.lognormal(0.7, 0.9)) / 255
        scene = scene * (1 - cover * (rng.uniform(0.1, 0.95) if rng.random() < 0.85 else -0.5))
    return cv2.convertScaleAbs(scene.clip(0) + rng.normal(0, rng.uniform(0, 3), scene.shape))


def some_frame(
    example: Example, backgrounds: list[np.ndarray], rng: Generator
) -> tuple[np.ndarray, float, Example | None]:
    """The example's frame or a background, retoned and enlarged; the zoom; and the example if it was used."""
    grey, eye = (example.grey, example) if rng.random() < 0.5 else (backgrounds[rng.integers(len(backgrounds))], None)
    zoom = rng.uniform(1, 2)
    tone = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.4)) * rng.uniform(0.6, 1.4)
    return cv2.resize(cv2.LUT(grey, tone.clip(0, 255).astype(np.uint8)), None, fx=zoom, fy=zoom), zoom, eye


def anywhere(image: np.ndarray, rng: Generator) -> tuple[float, float, float]:
    """The centre and width of a crop; often the middle, where a photograph's round subject is."""
    height, width = image.shape
    if rng.random() < 0.35:
        return width * rng.normal(0.5, 0.04), height * rng.normal(0.5, 0.04), min(height, width) * rng.uniform(0.8, 2)
    return *_darkest_of_some(image, rng), min(height, width) * rng.uniform(0.15, 0.9)


def beside_the_eye(example: Example, rng: Generator) -> tuple[float, float, float] | None:
    """Brows, corners, lashes and rims: a dark place far enough from the pupil that no method could start there."""
    x, y = _darkest_of_some(example.grey, rng)
    width = example.radius * rng.uniform(1.2, 4.5)
    distance = np.hypot(x - example.pupil[0], y - example.pupil[1])
    return (x, y, width) if distance > max(0.42 * width, 1.1 * example.radius) else None


def _darkest_of_some(image: np.ndarray, rng: Generator) -> tuple[float, float]:
    rows, columns = (rng.integers(0, extent, 4) for extent in image.shape)
    darkest = image[rows, columns].argmin()
    return float(columns[darkest]), float(rows[darkest])
