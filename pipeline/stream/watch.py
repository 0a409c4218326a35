"""A source's frames with their results, for code that acts on them in its own process."""

from collections.abc import Generator
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from ...capture.frame import Frame
from ...configs.settings import Settings
from ..result import Result
from .run import Run

TICK_SECONDS = 0.25


class Sighting(NamedTuple):
    """With no frame it is a tick, so that the reader's own timeouts run while nothing arrives."""

    frame: Frame | None = None
    result: Result | None = None
    problem: str | None = None  # why a live source gives nothing


def watch(spec: str, settings: Settings) -> Generator[Sighting, None, None]:
    """Lossless for a file and fresh for a live source, which is reopened if it fails. Keep it on one thread."""
    with Run(spec, settings) as run:
        run.keep_masks = True
        run.prepare()
        last = monotonic()
        while not run.done:
            for outcome in run.step():
                frame = replace(outcome.frame, pixels=outcome.frame.pixels.copy())
                yield Sighting(frame, outcome.to_result(), run.status.source_problem)
                last = monotonic()
            if monotonic() - last >= TICK_SECONDS:
                yield Sighting(problem=run.status.source_problem)
                last = monotonic()
