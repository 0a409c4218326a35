"""A labelled eye, and the work folder that holds them between the steps of training."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

STORED_RADIUS = 56  # pixels: a little finer than the network sees, so that augmentation can zoom in
# How often each set is drawn. Published masks count most; a video is one eye however many frames it has.
SHARES = {"interval": 42, "mmu1": 24, "lamp": 16, "mmu2": 5, "thousand": 1.5, "inp": 2, "rendered": 2}
VIDEO_SHARE = 2.3


@dataclass(frozen=True)
class Example:
    grey: np.ndarray  # the whole frame
    pupil: np.ndarray  # x, y, semi-major, semi-minor, angle in degrees
    iris: np.ndarray
    maps: np.ndarray  # (height, width, 4), 0 to 255: between the lids; not usable; and where each of those is known
    shut: bool = False  # the ellipses then say where the eye was last seen

    @property
    def radius(self) -> float:
        return float(self.iris[2] + self.iris[3]) / 2

    def shrunk(self) -> "Example":
        scale = min(STORED_RADIUS / self.radius, 1)
        grey, maps = (
            cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for image in (self.grey, self.maps)
        )
        shift = np.array([0.5, 0.5, 0, 0, 0])
        pupil, iris = ((shape + shift) * [scale, scale, scale, scale, 1] - shift for shape in (self.pupil, self.iris))
        return Example(grey, pupil, iris, maps, self.shut)


def label_maps(*layers: np.ndarray) -> np.ndarray:
    """Layers from 0 to 1 as `Example.maps`. Without the last two, everything is known."""
    known = [np.ones_like(layers[0])] * (4 - len(layers))
    return (np.dstack([*layers, *known]) * np.float32(255)).astype(np.uint8)


def save_examples(work: Path, name: str, examples: Iterable[Example]) -> None:
    stored = [example.shrunk() for example in examples]
    work.mkdir(parents=True, exist_ok=True)
    np.savez(
        work / f"{name}.npz",
        pixels=np.concatenate([np.dstack([example.grey, example.maps]).ravel() for example in stored]),
        rows=[[*example.grey.shape, example.shut, *example.pupil, *example.iris] for example in stored],
    )
    print(f"{name}: {len(stored)} examples, {sum(example.shut for example in stored)} of them shut")


def load_examples(work: Path) -> dict[str, list[Example]]:
    return {path.stem: _load(path) for path in sorted(work.glob("*.npz"))}


def draw_examples(sets: dict[str, list[Example]], count: int, rng: Generator) -> list[Example]:
    shares = np.array([SHARES.get(name, VIDEO_SHARE) for name in sets], float)
    return [
        sets[name][rng.integers(len(sets[name]))] for name in rng.choice(list(sets), count, p=shares / shares.sum())
    ]


def _load(path: Path) -> list[Example]:
    with np.load(path) as stored:
        pixels, rows = stored["pixels"], stored["rows"]
    examples = []
    for row, block in zip(rows, np.split(pixels, np.cumsum(5 * rows[:-1, 0] * rows[:-1, 1]).astype(int)), strict=True):
        layers = block.reshape(int(row[0]), int(row[1]), 5)
        examples.append(Example(layers[..., 0].copy(), row[3:8], row[8:13], layers[..., 1:].copy(), bool(row[2])))
    return examples


def stretch_of(ellipse: np.ndarray) -> np.ndarray:
    """The matrix that takes the unit circle to the ellipse."""
    cos, sin = np.cos(np.radians(ellipse[4])), np.sin(np.radians(ellipse[4]))
    turn = np.array([[cos, -sin], [sin, cos]])
    return turn * ellipse[2:4] @ turn.T


def radial_field(shape: tuple[int, ...], centre: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    """For each pixel, 0 at the ellipse's centre and 1 on its edge."""
    (a, b), (c, d) = np.linalg.inv(stretch).tolist()
    x = np.arange(shape[1], dtype=np.float32) - float(centre[0])
    y = np.arange(shape[0], dtype=np.float32)[:, None] - float(centre[1])
    return cv2.magnitude(a * x + b * y, c * x + d * y)
