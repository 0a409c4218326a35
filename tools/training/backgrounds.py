"""Pictures, and parts of pictures, that hold no eye."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from .examples import Example

LONGEST_SIDE = 480  # pixels


def load_backgrounds(data: Path) -> list[np.ndarray]:
    images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((data / "negatives/train").iterdir()))
    scaled = ((image, min(LONGEST_SIDE / max(image.shape), 1)) for image in images)
    return [cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for image, scale in scaled]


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
