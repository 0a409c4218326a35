"""Crops that the network must refuse, with the ones that fool the shipped models drawn most often."""

import numpy as np
from numpy.random import Generator

from irisgate.pipeline.gate.cascade import shipped_cascade
from irisgate.pipeline.gate.search import Search
from irisgate.pipeline.segmentation.hybrid.network import CROP_SIZE, CROP_WIDTH, Scene, predict

from .augment import background_crop, drawn_decoy
from .backgrounds import anywhere, beside_the_eye, some_frame
from .examples import Example, draw_examples

MINED_FRAMES = 6000


class Negatives:
    def __init__(
        self, sets: dict[str, list[Example]], backgrounds: list[np.ndarray], rng: Generator, easy_weight: float = 0.02
    ) -> None:
        """A false alarm weighs `easy_weight` plus the chance of an open eye that the shipped network gives it."""
        self._backgrounds, self._rng = backgrounds, rng
        self._alarms: list[tuple[np.ndarray, float, float, float, Scene]] = []
        weights = []
        for example in draw_examples(sets, MINED_FRAMES, rng):
            grey, zoom, eye = some_frame(example, backgrounds, rng)
            for x, y, radius, *_ in Search(grey, shipped_cascade()).everywhere():
                apart = np.hypot(x - zoom * eye.pupil[0], y - zoom * eye.pupil[1]) if eye else np.inf
                on_the_eye = apart < 1.3 * max(radius, zoom * example.radius)
                if example.shut or not on_the_eye:
                    self._alarms.append(
                        (grey, x, y, CROP_WIDTH * radius, Scene.SHUT_EYE if on_the_eye else Scene.NO_EYE)
                    )
                    weights.append(easy_weight + float(predict(grey, x, y, radius).chances[Scene.OPEN_EYE]))
        self._cumulative = np.cumsum(weights) / sum(weights)

    def draw(self, example: Example) -> tuple[np.ndarray, Scene]:
        rng = self._rng
        if rng.random() < 0.55:
            grey, x, y, width, scene = self._alarms[np.searchsorted(self._cumulative, rng.random())]
            x, y = rng.normal((x, y), 0.03 * width)
            return background_crop(grey, x, y, width * rng.lognormal(0, 0.15), CROP_SIZE, rng), scene
        background = self._backgrounds[rng.integers(len(self._backgrounds))]
        place = beside_the_eye(example, rng) if rng.random() < 0.4 else None
        crop = background_crop(
            *((example.grey, *place) if place else (background, *anywhere(background, rng))), CROP_SIZE, rng
        )
        return drawn_decoy(crop, rng) if rng.random() < 0.35 else crop, Scene.NO_EYE
