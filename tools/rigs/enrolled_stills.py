"""Folders of stills, one for each eye, put through the very attempts that `enroll` and `identify` run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from irisgate.capture.frame import Frame
from irisgate.capture.sources.images import STILLS_RATE, list_images, read_image
from irisgate.configs.settings import Settings
from irisgate.evaluation.pool import map_stills
from irisgate.pipeline.process import process
from irisgate.pipeline.result import Result

NO_PIXELS = np.zeros((1, 1), np.uint8)  # attempts need pixels only to write ISO records


def results_by_eye(split: Path, settings: Settings, count: int | None = None) -> dict[str, list[Result]]:
    """Of the first `count` eyes, or of all."""
    paths = [path for eye in sorted((split / "images").iterdir())[:count] for path in list_images(eye)]
    eyes: dict[str, list[Result]] = {}
    for path, result in zip(paths, map_stills(partial(_process, settings), paths), strict=True):
        eyes.setdefault(path.parent.name, []).append(result)
    return eyes


def as_frames(results: Sequence[Result]) -> list[tuple[Frame, Result]]:
    blank = Frame(NO_PIXELS)
    return [(replace(blank, number=n, time=n / STILLS_RATE), result) for n, result in enumerate(results)]


def _process(settings: Settings, path: Path) -> Result:
    return process(read_image(path), settings.pipeline)
