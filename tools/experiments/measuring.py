"""What the experiments share: timing, scoring and printing."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from irisgate.capture.frame import Frame
from irisgate.configs.pipeline import MethodName, PipelineSettings
from irisgate.evaluation.match_errors import match_errors
from irisgate.evaluation.pairs import score_rows, tally_pairs
from irisgate.pipeline.eye import Segmentation
from irisgate.pipeline.process import process
from irisgate.pipeline.result import Reason
from irisgate.pipeline.templates.template import Template

Value = TypeVar("Value")

cv2.setNumThreads(1)


class Stopwatch(list[float]):
    """The CPU times of the calls made through it. Their median is free of the first call's loading."""

    def __call__(self, function: Callable[..., Value], *arguments: Any) -> Value:
        start = time.thread_time()
        value = function(*arguments)
        self.append(time.thread_time() - start)
        return value

    def __str__(self) -> str:
        return f"{1000 * np.median(self):.1f} ms"


def find_eye(grey: np.ndarray, method: MethodName) -> Segmentation | None:
    """As `irisgate segment` does, with the gate if the method needs it, and the quality metrics."""
    return next(iter(process(Frame(grey), PipelineSettings(method=method, encoder="none")).eyes), None)


def region(eye: Segmentation | Reason | None, shape: tuple[int, ...]) -> np.ndarray:
    found = np.zeros(shape, bool)
    if isinstance(eye, Segmentation):
        found[eye.mask.box] = eye.mask.pixels > 0
    return found


def iou(eye: Segmentation | Reason | None, label: np.ndarray) -> float:
    found = region(eye, label.shape)
    return np.count_nonzero(found & label) / np.count_nonzero(found | label)


def recognition(templates: Sequence[Template | None], paths: Sequence[Path]) -> dict[str, float]:
    pairs = tally_pairs(score_rows(templates, 1), paths)
    return match_errors(pairs.genuine, pairs.impostor)


def percent(shares: Any, decimals: int = 1) -> str:
    return f"{np.mean(shares):.{decimals}%}"


def print_table(title: str, header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
    """As Markdown, each row as soon as it is ready."""
    names = list(header)
    print(f"\n{title}\n")
    for cells in chain([names, ["---"] * len(names)], rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
